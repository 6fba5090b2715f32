//! Operators with their arguments validated and their defaults filled in.
//!
//! What the descriptor of a result already says (a new shape, a target type, an output size) is not
//! repeated here. Every [`Number`] and `f32` is already cast to the operand's data type.

use super::{BinaryOp, Constant, Number, PoolOp, ReduceOp, UnaryOp, Value};

#[derive(Clone, Debug)]
pub enum Operator {
    Input,
    Constant(Constant),

    Unary {
        op: UnaryOp,
        input: Value,
    },
    /// The operands broadcast to the result.
    Binary {
        op: BinaryOp,
        a: Value,
        b: Value,
    },
    Where {
        condition: Value,
        true_value: Value,
        false_value: Value,
    },
    Cast {
        input: Value,
    },
    /// An absent or NaN bound does not limit.
    Clamp {
        input: Value,
        min: Option<Number>,
        max: Option<Number>,
    },
    QuantizeLinear {
        input: Value,
        scale: Value,
        zero_point: Value,
    },
    DequantizeLinear {
        input: Value,
        scale: Value,
        zero_point: Value,
    },

    Reshape {
        input: Value,
    },
    Expand {
        input: Value,
    },
    Tile {
        input: Value,
    },
    Transpose {
        input: Value,
        permutation: Vec<u32>,
    },
    Reverse {
        input: Value,
        axes: Vec<u32>,
    },
    Slice {
        input: Value,
        starts: Vec<u32>,
        strides: Vec<u32>,
    },
    Split {
        input: Value,
        axis: u32,
    },
    Concat {
        inputs: Vec<Value>,
        axis: u32,
    },
    Pad {
        input: Value,
        beginning: Vec<u32>,
        mode: PaddingMode,
        value: Number,
    },
    Triangular {
        input: Value,
        upper: bool,
        diagonal: i32,
    },
    Resample2d {
        input: Value,
        mode: InterpolationMode,
        axes: [u32; 2],
    },

    Gather {
        input: Value,
        indices: Value,
        axis: u32,
    },
    GatherElements {
        input: Value,
        indices: Value,
        axis: u32,
    },
    GatherNd {
        input: Value,
        indices: Value,
    },
    ScatterElements {
        input: Value,
        indices: Value,
        updates: Value,
        axis: u32,
    },
    ScatterNd {
        input: Value,
        indices: Value,
        updates: Value,
    },

    Reduce {
        op: ReduceOp,
        input: Value,
        axes: Vec<u32>,
    },
    /// Ties go to the lowest index.
    ArgMin {
        input: Value,
        axis: u32,
    },
    ArgMax {
        input: Value,
        axis: u32,
    },
    CumulativeSum {
        input: Value,
        axis: u32,
        exclusive: bool,
        reversed: bool,
    },
    Pool2d {
        op: PoolOp,
        input: Value,
        size: [u32; 2],
        window: Window,
        layout: InputLayout,
    },

    Softmax {
        input: Value,
        axis: u32,
    },
    BatchNormalization {
        input: Value,
        mean: Value,
        variance: Value,
        affine: Affine,
        axis: u32,
        epsilon: f32,
    },
    InstanceNormalization {
        input: Value,
        affine: Affine,
        layout: InputLayout,
        epsilon: f32,
    },
    /// The dimensions of the scale and the bias are in the order of `axes`.
    LayerNormalization {
        input: Value,
        affine: Affine,
        axes: Vec<u32>,
        epsilon: f32,
    },

    Matmul {
        a: Value,
        b: Value,
    },
    Gemm {
        a: Value,
        b: Value,
        c: Option<Value>,
        alpha: f32,
        beta: f32,
        a_transpose: bool,
        b_transpose: bool,
    },
    Conv2d(Convolution<Conv2dFilterLayout>),
    ConvTranspose2d(Convolution<ConvTranspose2dFilterLayout>),

    /// `gru`, or `gruCell` if `cell.sequence` is `None`.
    Gru {
        cell: Recurrence,
        reset_after: bool,
        layout: GruWeightLayout,
        activations: [RecurrentActivation; 2],
    },
    /// `lstm`, or `lstmCell` if `cell.sequence` is `None`.
    Lstm {
        cell: Recurrence,
        cell_state: Option<Value>,
        peephole_weight: Option<Value>,
        layout: LstmWeightLayout,
        activations: [RecurrentActivation; 3],
    },
}

impl Operator {
    /// Every operand that the operator reads, with repeats.
    pub fn operands(&self) -> Vec<Value> {
        self.clone().operands_mut().into_iter().map(|value| *value).collect()
    }

    /// Whether the operator only moves its input's elements, or interpolates between them.
    pub(crate) fn is_view(&self) -> bool {
        use Operator::*;
        matches!(
            self,
            Reshape { .. }
                | Expand { .. }
                | Tile { .. }
                | Transpose { .. }
                | Reverse { .. }
                | Slice { .. }
                | Split { .. }
                | Pad { .. }
                | Resample2d { .. }
        )
    }

    pub(crate) fn operands_mut(&mut self) -> Vec<&mut Value> {
        fn with<'a, const N: usize>(
            required: Vec<&'a mut Value>,
            optional: [&'a mut Option<Value>; N],
        ) -> Vec<&'a mut Value> {
            required.into_iter().chain(optional.into_iter().flatten()).collect()
        }
        match self {
            Self::Input | Self::Constant(_) => vec![],
            Self::Unary { input, .. }
            | Self::Cast { input }
            | Self::Clamp { input, .. }
            | Self::Reshape { input }
            | Self::Expand { input }
            | Self::Tile { input }
            | Self::Transpose { input, .. }
            | Self::Reverse { input, .. }
            | Self::Slice { input, .. }
            | Self::Split { input, .. }
            | Self::Pad { input, .. }
            | Self::Triangular { input, .. }
            | Self::Resample2d { input, .. }
            | Self::Reduce { input, .. }
            | Self::ArgMin { input, .. }
            | Self::ArgMax { input, .. }
            | Self::CumulativeSum { input, .. }
            | Self::Pool2d { input, .. }
            | Self::Softmax { input, .. } => vec![input],
            Self::Binary { a, b, .. } | Self::Matmul { a, b } => vec![a, b],
            Self::Where { condition, true_value, false_value } => vec![condition, true_value, false_value],
            Self::QuantizeLinear { input, scale, zero_point }
            | Self::DequantizeLinear { input, scale, zero_point } => vec![input, scale, zero_point],
            Self::Concat { inputs, .. } => inputs.iter_mut().collect(),
            Self::Gather { input, indices, .. }
            | Self::GatherElements { input, indices, .. }
            | Self::GatherNd { input, indices } => vec![input, indices],
            Self::ScatterElements { input, indices, updates, .. }
            | Self::ScatterNd { input, indices, updates } => vec![input, indices, updates],
            Self::BatchNormalization { input, mean, variance, affine, .. } => {
                with(vec![input, mean, variance], [&mut affine.scale, &mut affine.bias])
            }
            Self::InstanceNormalization { input, affine, .. }
            | Self::LayerNormalization { input, affine, .. } => {
                with(vec![input], [&mut affine.scale, &mut affine.bias])
            }
            Self::Gemm { a, b, c, .. } => with(vec![a, b], [c]),
            Self::Conv2d(Convolution { input, filter, bias, .. })
            | Self::ConvTranspose2d(Convolution { input, filter, bias, .. }) => {
                with(vec![input, filter], [bias])
            }
            Self::Gru { cell, .. } => cell.operands_mut(),
            Self::Lstm { cell, cell_state, peephole_weight, .. } => {
                with(cell.operands_mut(), [cell_state, peephole_weight])
            }
        }
    }
}

/// How a window slides over the height and the width.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Window {
    /// Top, bottom, left, right.
    pub padding: [u32; 4],
    pub strides: [u32; 2],
    pub dilations: [u32; 2],
}

/// The optional scale and bias of a normalisation.
#[derive(Clone, Copy, Debug)]
pub struct Affine {
    pub scale: Option<Value>,
    pub bias: Option<Value>,
}

#[derive(Clone, Copy, Debug)]
pub struct Convolution<FilterLayout> {
    pub input: Value,
    pub filter: Value,
    pub bias: Option<Value>,
    pub window: Window,
    pub groups: u32,
    pub input_layout: InputLayout,
    pub filter_layout: FilterLayout,
}

/// What the recurrent operators have in common.
#[derive(Clone, Copy, Debug)]
pub struct Recurrence {
    pub input: Value,
    pub weight: Value,
    pub recurrent_weight: Value,
    pub bias: Option<Value>,
    pub recurrent_bias: Option<Value>,
    pub hidden_state: Option<Value>,
    /// `None` for a single cell, whose operands have no dimension for steps or directions.
    pub sequence: Option<Sequence>,
}

impl Recurrence {
    fn operands_mut(&mut self) -> Vec<&mut Value> {
        let Self { input, weight, recurrent_weight, bias, recurrent_bias, hidden_state, .. } = self;
        let optional = [bias, recurrent_bias, hidden_state].into_iter().flatten();
        [input, weight, recurrent_weight].into_iter().chain(optional).collect()
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Sequence {
    pub direction: RecurrentDirection,
    pub return_sequence: bool,
}

/// `MLInputOperandLayout`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InputLayout {
    #[default]
    Nchw,
    Nhwc,
}

impl InputLayout {
    /// The axes that hold the batch, the channels, the height and the width.
    pub const fn axes(self) -> [usize; 4] {
        match self {
            Self::Nchw => [0, 1, 2, 3],
            Self::Nhwc => [0, 3, 1, 2],
        }
    }
}

/// `MLConv2dFilterOperandLayout`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Conv2dFilterLayout {
    #[default]
    Oihw,
    Hwio,
    Ohwi,
    Ihwo,
}

impl Conv2dFilterLayout {
    /// The axes that hold the output channels, the input channels, the height and the width.
    pub const fn axes(self) -> [usize; 4] {
        match self {
            Self::Oihw => [0, 1, 2, 3],
            Self::Hwio => [3, 2, 0, 1],
            Self::Ohwi => [0, 3, 1, 2],
            Self::Ihwo => [3, 0, 1, 2],
        }
    }
}

/// `MLConvTranspose2dFilterOperandLayout`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ConvTranspose2dFilterLayout {
    #[default]
    Iohw,
    Hwoi,
    Ohwi,
}

impl ConvTranspose2dFilterLayout {
    /// The axes that hold the output channels, the input channels, the height and the width.
    pub const fn axes(self) -> [usize; 4] {
        match self {
            Self::Iohw => [1, 0, 2, 3],
            Self::Hwoi => [2, 3, 0, 1],
            Self::Ohwi => [0, 3, 1, 2],
        }
    }
}

/// `MLPaddingMode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PaddingMode {
    #[default]
    Constant,
    Edge,
    Reflection,
}

/// `MLInterpolationMode`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum InterpolationMode {
    #[default]
    NearestNeighbor,
    Linear,
}

/// `MLGruWeightLayout`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum GruWeightLayout {
    #[default]
    Zrn,
    Rzn,
}

/// `MLLstmWeightLayout`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum LstmWeightLayout {
    #[default]
    Iofg,
    Ifgo,
}

/// `MLRecurrentNetworkActivation`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RecurrentActivation {
    Relu,
    Sigmoid,
    Tanh,
}

/// `MLRecurrentNetworkDirection`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RecurrentDirection {
    #[default]
    Forward,
    Backward,
    Both,
}

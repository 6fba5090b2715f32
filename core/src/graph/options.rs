//! The specification's option dictionaries. `Default` gives its defaults, and `None` is an absent member.
//!
//! Sequences have no fixed length, so that the builder is the one to report a wrong one. An operator
//! whose only option is its label takes a `&str` instead.

use super::{
    Conv2dFilterLayout, ConvTranspose2dFilterLayout, DataType, GruWeightLayout, InputLayout,
    InterpolationMode, LstmWeightLayout, Number, Operand, PaddingMode, RecurrentActivation,
    RecurrentDirection,
};

/// Declares each struct with a `label`, and with the default beside every field that has its own.
macro_rules! options {
    ($($(#[$doc:meta])* $name:ident { $($(#[$field_doc:meta])* $field:ident: $type:ty $(= $default:expr)?,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Debug)]
        pub struct $name {
            /// Names the operator in errors and in the steps of a graph.
            pub label: String,
            $($(#[$field_doc])* $(#[doc = concat!("Defaults to `", stringify!($default), "`.")])? pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { label: String::new(), $($field: options!(@default $($default)?),)* }
            }
        }
    )*};
    (@default) => { Default::default() };
    (@default $default:expr) => { $default };
}

options! {
    /// `MLArgMinMaxOptions`.
    ArgMinMaxOptions {
        keep_dimensions: bool,
        output_data_type: DataType = DataType::Int32,
    }
    /// `MLGatherOptions`, `MLScatterOptions` and `MLSplitOptions`.
    AxisOptions {
        axis: u32,
    }
    /// `MLBatchNormalizationOptions`.
    BatchNormalizationOptions {
        scale: Option<Operand>,
        bias: Option<Operand>,
        axis: u32 = 1,
        epsilon: f64 = 1e-5,
    }
    /// `MLClampOptions`.
    ClampOptions {
        min_value: Option<Number>,
        max_value: Option<Number>,
    }
    /// `MLConv2dOptions`.
    Conv2dOptions {
        /// Top, bottom, left, right.
        padding: Option<Vec<u32>>,
        strides: Option<Vec<u32>>,
        dilations: Option<Vec<u32>>,
        groups: u32 = 1,
        input_layout: InputLayout,
        filter_layout: Conv2dFilterLayout,
        bias: Option<Operand>,
    }
    /// `MLConvTranspose2dOptions`.
    ConvTranspose2dOptions {
        /// Top, bottom, left, right.
        padding: Option<Vec<u32>>,
        strides: Option<Vec<u32>>,
        dilations: Option<Vec<u32>>,
        output_padding: Option<Vec<u32>>,
        /// Overrides `output_padding`.
        output_sizes: Option<Vec<u32>>,
        groups: u32 = 1,
        input_layout: InputLayout,
        filter_layout: ConvTranspose2dFilterLayout,
        bias: Option<Operand>,
    }
    /// `MLCumulativeSumOptions`.
    CumulativeSumOptions {
        exclusive: bool,
        reversed: bool,
    }
    /// `MLEluOptions`.
    EluOptions {
        alpha: f64 = 1.0,
    }
    /// `MLGemmOptions`.
    GemmOptions {
        c: Option<Operand>,
        alpha: f64 = 1.0,
        beta: f64 = 1.0,
        a_transpose: bool,
        b_transpose: bool,
    }
    /// `MLGruOptions`.
    GruOptions {
        bias: Option<Operand>,
        recurrent_bias: Option<Operand>,
        initial_hidden_state: Option<Operand>,
        reset_after: bool = true,
        return_sequence: bool,
        direction: RecurrentDirection,
        layout: GruWeightLayout,
        /// Sigmoid and tanh if absent.
        activations: Option<Vec<RecurrentActivation>>,
    }
    /// `MLGruCellOptions`.
    GruCellOptions {
        bias: Option<Operand>,
        recurrent_bias: Option<Operand>,
        reset_after: bool = true,
        layout: GruWeightLayout,
        /// Sigmoid and tanh if absent.
        activations: Option<Vec<RecurrentActivation>>,
    }
    /// `MLHardSigmoidOptions`.
    HardSigmoidOptions {
        alpha: f64 = 0.2,
        beta: f64 = 0.5,
    }
    /// `MLInstanceNormalizationOptions`.
    InstanceNormalizationOptions {
        scale: Option<Operand>,
        bias: Option<Operand>,
        epsilon: f64 = 1e-5,
        layout: InputLayout,
    }
    /// `MLLayerNormalizationOptions`.
    LayerNormalizationOptions {
        scale: Option<Operand>,
        bias: Option<Operand>,
        /// All but the first if absent.
        axes: Option<Vec<u32>>,
        epsilon: f64 = 1e-5,
    }
    /// `MLLeakyReluOptions`.
    LeakyReluOptions {
        alpha: f64 = 0.01,
    }
    /// `MLLinearOptions`.
    LinearOptions {
        alpha: f64 = 1.0,
        beta: f64,
    }
    /// `MLLstmOptions`.
    LstmOptions {
        bias: Option<Operand>,
        recurrent_bias: Option<Operand>,
        peephole_weight: Option<Operand>,
        initial_hidden_state: Option<Operand>,
        initial_cell_state: Option<Operand>,
        return_sequence: bool,
        direction: RecurrentDirection,
        layout: LstmWeightLayout,
        /// Sigmoid, tanh and tanh if absent.
        activations: Option<Vec<RecurrentActivation>>,
    }
    /// `MLLstmCellOptions`.
    LstmCellOptions {
        bias: Option<Operand>,
        recurrent_bias: Option<Operand>,
        peephole_weight: Option<Operand>,
        layout: LstmWeightLayout,
        /// Sigmoid, tanh and tanh if absent.
        activations: Option<Vec<RecurrentActivation>>,
    }
    /// `MLPadOptions`.
    PadOptions {
        mode: PaddingMode,
        value: Number = Number::Float(0.0),
    }
    /// `MLPool2dOptions`.
    Pool2dOptions {
        /// The whole image if absent.
        window_dimensions: Option<Vec<u32>>,
        /// Top, bottom, left, right.
        padding: Option<Vec<u32>>,
        strides: Option<Vec<u32>>,
        dilations: Option<Vec<u32>>,
        layout: InputLayout,
        output_shape_rounding: RoundingType,
        /// Overrides `output_shape_rounding`.
        output_sizes: Option<Vec<u32>>,
    }
    /// `MLReduceOptions`.
    ReduceOptions {
        /// All if absent, none if empty.
        axes: Option<Vec<u32>>,
        keep_dimensions: bool,
    }
    /// `MLResample2dOptions`.
    Resample2dOptions {
        mode: InterpolationMode,
        scales: Option<Vec<f32>>,
        /// Overrides `scales`.
        sizes: Option<Vec<u32>>,
        /// 2 and 3 if absent.
        axes: Option<Vec<u32>>,
    }
    /// `MLReverseOptions`.
    ReverseOptions {
        /// All if absent, none if empty.
        axes: Option<Vec<u32>>,
    }
    /// `MLSliceOptions`.
    SliceOptions {
        strides: Option<Vec<u32>>,
    }
    /// `MLTransposeOptions`.
    TransposeOptions {
        /// Reverses the axes if absent.
        permutation: Option<Vec<u32>>,
    }
    /// `MLTriangularOptions`.
    TriangularOptions {
        upper: bool = true,
        diagonal: i32,
    }
}

/// `MLRoundingType`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RoundingType {
    #[default]
    Floor,
    Ceil,
}

/// How `split` cuts its axis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Splits<'a> {
    /// Into this many equal parts.
    Count(u32),
    /// Into parts of these sizes.
    Sizes(&'a [u32]),
}

//! The primitives that operators are lowered to, and that kernels are generated from.
//!
//! A *light* primitive says how to compute one element from a few others, so any kernel can evaluate
//! it on the way in or out. A *heavy* one needs a loop of its own, and picks a kernel's family.

use std::fmt;
use std::ops::Index;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::needed::Needed;
use super::pair::{Pair, Side};
pub(crate) use super::reindex::{AffineRule, Axis, Edge, PackedAxis, Reindex, matching_runs};
use crate::graph::{DataType, Size};

pub(crate) type Shape = SmallVec<[u32; 6]>;

/// Saturates: a window over a tensor may have far more elements than any buffer.
pub(crate) fn count(shape: &[u32]) -> u64 {
    shape.iter().fold(1, |count: u64, &size| count.saturating_mul(size.into()))
}

/// A node of a [`PrimitiveGraph`]. Operands have lower ids than their readers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct NodeId(u32);

impl NodeId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "%{}", self.0)
    }
}

#[derive(Debug, Default)]
pub(crate) struct PrimitiveGraph {
    nodes: Vec<PrimitiveNode>,
    needed: FxHashMap<NodeId, Needed>,
    /// For each heavy node whose loop may end early, the length after which the terms no longer change the
    /// result.
    pub lengths: FxHashMap<NodeId, Size>,
}

impl PrimitiveGraph {
    pub fn push(&mut self, node: PrimitiveNode) -> NodeId {
        self.nodes.push(node);
        NodeId(self.nodes.len() as u32 - 1)
    }

    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// The elements that a dispatch needs, by their row-major positions.
    pub fn needed(&self, id: NodeId) -> Needed {
        self.needed.get(&id).cloned().unwrap_or_else(|| Needed::all(self[id].count()))
    }

    pub fn set_needed(&mut self, id: NodeId, needed: Needed) {
        if !needed.digits.is_empty() {
            self.needed.insert(id, needed);
        }
    }

    /// Whether the node is a view in which each element of its source appears at most once.
    pub fn is_invertible(&self, id: NodeId) -> bool {
        let node = &self[id];
        match &node.op {
            Primitive::Reindex(reindex) => {
                reindex.inverse(&self[node.operands[0]].shape, &node.shape).is_some()
            }
            op => *op == Primitive::Reshape,
        }
    }

    /// Whether the node's values are declared as float16, so that rounding them to float16 is allowed.
    pub fn holds_float16(&self, mut id: NodeId) -> bool {
        while self[id].is_view() && !self[id].fills() || self.widens(id) {
            id = self[id].operands[0];
        }
        self[id].data_type == DataType::Float16
    }

    /// Whether the node only converts float16 to float32.
    pub fn widens(&self, id: NodeId) -> bool {
        let node = &self[id];
        matches!(node.op, Primitive::Map(Func::Cast | Func::Identity))
            && (self[node.operands[0]].data_type, node.data_type) == (DataType::Float16, DataType::Float32)
    }

    /// The axis along which neighbours lie closest in the buffer that `id` is read from.
    pub fn innermost_axis(&self, id: NodeId) -> Option<usize> {
        let node = &self[id];
        if self.widens(id) {
            return self.innermost_axis(node.operands[0]);
        }
        if !node.is_view() {
            return node.shape.iter().rposition(|&size| size > 1);
        }
        let source = node.operands[0];
        let inner = self.innermost_axis(source)?;
        match &node.op {
            Primitive::Reindex(Reindex { axes, .. }) => {
                let innermost = match &axes[inner] {
                    Axis::Packed(axes) => &axes.last()?.rule,
                    rule => rule,
                };
                let Axis::Affine(rule) = innermost else { return None };
                let terms = rule.terms.iter().copied().filter(|&(axis, _)| node.shape[axis] > 1);
                // The smallest stride wins, and of equal strides the longest axis.
                let (axis, _) = terms
                    .min_by_key(|&(axis, factor)| (factor.abs(), std::cmp::Reverse(node.shape[axis])))?;
                Some(axis)
            }
            _ => {
                let runs = matching_runs(&self[source].shape, &node.shape);
                runs.into_iter().find(|[before, _]| before.contains(&inner)).map(|[_, after]| after.end - 1)
            }
        }
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = NodeId> + use<> {
        (0..self.nodes.len() as u32).map(NodeId)
    }
}

impl Index<NodeId> for PrimitiveGraph {
    type Output = PrimitiveNode;

    fn index(&self, id: NodeId) -> &PrimitiveNode {
        &self.nodes[id.index()]
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PrimitiveNode {
    pub op: Primitive,
    pub operands: SmallVec<[NodeId; 3]>,
    /// Both float types are computed as float32 and may be mixed; this says how a result is stored.
    pub data_type: DataType,
    pub shape: Shape,
}

impl PrimitiveNode {
    pub fn count(&self) -> u64 {
        count(&self.shape)
    }

    /// Whether the node only remaps the coordinates of its one operand.
    pub fn is_view(&self) -> bool {
        matches!(self.op, Primitive::Reshape | Primitive::Reindex(_)) && self.operands.len() == 1
    }

    /// Whether the node is a view that may give its fill value.
    pub fn fills(&self) -> bool {
        let fills = |axis: &Axis| matches!(axis, Axis::Affine(AffineRule { edge: Edge::Fill, .. }));
        matches!(&self.op, Primitive::Reindex(reindex) if reindex.axes.iter().any(fills))
    }

    /// The pairs of operands of a contraction.
    pub fn terms(&self) -> Vec<Pair<NodeId>> {
        self.operands.chunks(2).map(|term| Pair::new(term[0], term[1])).collect()
    }

    /// The size of the node in a buffer, in whole words.
    pub fn bytes(&self) -> u64 {
        self.count().saturating_mul(self.data_type.bits().into()).div_ceil(32).saturating_mul(4)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Primitive {
    /// The graph's input with this index.
    Input(usize),
    /// The constant with this id.
    Constant(u64),
    /// Every element has these bits.
    Literal(u64),
    /// Every element is its own coordinate on this axis.
    Iota(usize),
    /// Every element is the value of this size at dispatch.
    Size(Size),

    /// Element by element. The operands have the node's shape.
    Map(Func),
    Reshape,
    /// Reads the first operand at coordinates that follow from the node's.
    Reindex(Reindex),
    /// Like an identity, but always kept in a buffer of its own, which fixes a layout.
    Pin,

    /// Writes the first operand, which has the node's shape, into the `Assemble` that names it.
    Write {
        axes: Vec<Axis>,
        target: Shape,
        /// Axes of the node, each with the length beyond which nothing is written.
        bounds: Vec<(usize, Size)>,
    },
    /// A buffer that its operands, all `Write`s, fill in turn.
    Assemble,

    /// Reduces the last `axes` axes of one operand, or of the product of two.
    Reduce {
        fold: Fold,
        axes: usize,
        overlap: Overlap,
    },
    /// Running sums along the last axis of `[rows, length]`.
    Scan {
        exclusive: bool,
    },
    /// Along the last axis of `[rows, length]`.
    Normalize(Norm),
    /// `[batch, m, n]` from `[batch, m, k..]` and `[batch, n, k..]`, summed over any further such pairs.
    /// Floats give float32, and int8 gives int32.
    Contract(Contraction),
    /// `[batch, m, features]` from queries `[batch, m, k]`, keys `[batch, n, k]` and values
    /// `[batch, features, n]`. Any further operands are `[batch, m, n]`, for the steps.
    Attend(Box<Attention>),
    /// `M x Mᵀ`, where `x` is the first two axes of `[side, side, ..]`. With `pooling`, each 2x2 block of the
    /// result is then reduced.
    Transform {
        matrix: Matrix,
        pooling: Option<Fold>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Contraction {
    /// How the operands lie in memory.
    pub layouts: Pair<Layout>,
    pub pooling: Option<Pooling>,
}

/// Reduces every [`POOLED`] adjacent results along one side of a product to one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pooling {
    pub fold: Fold,
    pub side: Side,
}

pub(crate) const POOLED: u32 = 4;

impl Contraction {
    /// How many rows and columns of the product are pooled into one result.
    pub fn window(self) -> Pair<u32> {
        Pair::from_fn(|side| if self.pooling.is_some_and(|own| own.side == side) { POOLED } else { 1 })
    }

    /// The needed rows and columns of the product, from the needed elements of its result.
    pub fn needed_sides(self, shape: &[u32], needed: &Needed) -> Pair<Needed> {
        let axes = Pair::new(1, 2);
        Pair::from_fn(|side| {
            Needed::of_axes([needed.along(shape, axes[side]), Needed::all(self.window()[side].into())])
        })
    }

    /// The rows and columns of the result, from those of the product.
    pub fn result_sizes(self, sizes: Pair<u32>) -> Pair<u32> {
        Pair::from_fn(|side| sizes[side] / self.window()[side])
    }
}

/// Which results of a reduction read the same elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Overlap {
    None,
    /// The folded axes are a window, which overlaps those of the neighbours along the last two axes.
    Window,
    /// A two-dimensional window whose taps are adjacent in the first operand, and whose `strides` are at most
    /// its size. A second operand is the same for all windows of a plane.
    Sliding {
        strides: [u32; 2],
    },
    /// The result's first axis has size 2, and both halves read all the same elements.
    Halves,
}

impl Overlap {
    pub fn is_window(self) -> bool {
        matches!(self, Self::Window | Self::Sliding { .. })
    }
}

/// `softmax(steps(queries × keys)) × values`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Attention {
    /// The layouts of the queries, the keys and the values.
    pub layouts: [Layout; 3],
    /// What is done to each product, in order, to make it a score.
    pub steps: Vec<ScoreStep>,
    /// Whether all three operands hold float16, and the weights may be rounded to it.
    pub float16: bool,
    /// Whether a query whose softmax is NaN, as when all its keys are masked, gives zeros.
    pub zero_if_undefined: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ScoreStep {
    pub func: Func,
    pub data_type: DataType,
    pub arguments: SmallVec<[Argument; 3]>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Argument {
    /// The result of the step before.
    Score,
    /// The node's operand with this index.
    Operand(usize),
}

/// How an operand of a contraction lies in memory. It is only a hint: a wrong one makes a kernel slow, never
/// incorrect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Layout {
    pub order: MemoryOrder,
    /// The size of an element.
    pub bits: u32,
}

/// The direction in which an operand is contiguous in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MemoryOrder {
    /// The operand is a weight, and has been packed in the order that the device prefers.
    Packed,
    /// Contiguous along its rows, or along its columns if it is the second operand.
    AlongSide,
    AlongK,
    /// Contiguous in both directions: the operand is windows that slide by `stride` along rows of `width`,
    /// with their `taps` innermost in `k`.
    Sliding {
        stride: u32,
        width: u32,
        taps: u32,
    },
    Scattered,
}

impl Primitive {
    /// Whether a kernel can produce the elements without a buffer.
    pub fn is_free(&self) -> bool {
        matches!(self, Self::Literal(_) | Self::Iota(_) | Self::Size(_))
    }

    pub fn is_heavy(&self) -> bool {
        matches!(
            self,
            Self::Reduce { .. }
                | Self::Scan { .. }
                | Self::Normalize(_)
                | Self::Contract(_)
                | Self::Attend(_)
                | Self::Transform { .. }
        )
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Func {
    /// Changes at most which float type a value is stored as.
    Identity,
    /// Rounds to float16, truncates and saturates from floats to integers, and wraps between integers.
    Cast,
    Abs,
    Ceil,
    Cos,
    Erf,
    Exp,
    ExpM1,
    Floor,
    Gelu,
    IsInfinite,
    IsNan,
    Log,
    Neg,
    RoundEven,
    Sigmoid,
    Sign,
    Sin,
    Softplus,
    Sqrt,
    Tan,
    Tanh,
    Add,
    Div,
    Equal,
    Less,
    LessEqual,
    Max,
    Min,
    Mul,
    NotEqual,
    Pow,
    Sub,
    /// `a * b + c`, for floats.
    Fma,
    /// `if a != 0 { b } else { c }`.
    Select,
}

impl Func {
    pub fn arity(self) -> usize {
        use Func::*;
        match self {
            Fma | Select => 3,
            Add | Div | Equal | Less | LessEqual | Max | Min | Mul | NotEqual | Pow | Sub => 2,
            _ => 1,
        }
    }

    /// Whether the function runs a loop, which must never be nested in a kernel's own.
    pub fn loops(self, data_type: DataType) -> bool {
        !data_type.is_float() && (self == Self::Pow || (self == Self::Div && data_type.bits() == 64))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Fold {
    Sum,
    Product,
    Max,
    Min,
}

impl Fold {
    pub fn func(self) -> Func {
        match self {
            Self::Sum => Func::Add,
            Self::Product => Func::Mul,
            Self::Max => Func::Max,
            Self::Min => Func::Min,
        }
    }

    /// The bits of the identity element.
    pub fn neutral(self, data_type: DataType) -> u64 {
        let value = match self {
            Self::Sum => 0.0,
            Self::Product => 1.0,
            Self::Max => f64::NEG_INFINITY,
            Self::Min => f64::INFINITY,
        };
        crate::graph::Number::Float(value).to_bits(data_type)
    }
}

/// Each `epsilon` is the bits of a float32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Norm {
    Softmax,
    /// `(x - mean) / sqrt(variance + epsilon)`.
    Standard {
        epsilon: u32,
    },
    /// `x / sqrt(mean(x²) + epsilon)`.
    RootMeanSquare {
        epsilon: u32,
    },
}

/// The rows of a small matrix, as the bits of float32s.
pub(crate) type Matrix = Vec<Vec<u32>>;

//! Why a call of the builder is refused.

use super::{
    DataType, DataTypes, Descriptor, MAX_DIMENSION, MAX_OPERATORS, MAX_RANK, MAX_TENSOR_COUNT, Number,
};
use crate::{Error, ErrorKind};

pub(crate) type Checked<T> = Result<T, Invalid>;

/// The cause of a refusal. Operands and options go by the specification's names.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Invalid {
    #[error("the builder has already built its graph")]
    AlreadyBuilt,
    #[error("{operand} belongs to another builder")]
    OtherBuilder { operand: String },
    #[error(
        "the graph would have {count} operators, counting each recurrent step and each part of a split, \
         and the limit is {MAX_OPERATORS}"
    )]
    TooManyOperators { count: u64 },
    #[error("{name} gives {count} tensors, but must give 1 to {MAX_TENSOR_COUNT}")]
    TensorCount { name: &'static str, count: usize },

    #[error("rank {rank} is above the limit of {MAX_RANK}")]
    RankTooHigh { rank: usize },
    #[error("dimension {axis} of the shape {shape:?} is not between 1 and {MAX_DIMENSION}")]
    Dimension { shape: Vec<i128>, axis: usize },
    #[error("{descriptor} has more than {MAX_DIMENSION} elements")]
    TooManyElements { descriptor: Descriptor },
    #[error("{descriptor} takes {} bytes, and maxTensorByteLength is {limit}", descriptor.byte_length())]
    TooManyBytes { descriptor: Descriptor, limit: u64 },
    #[error("{descriptor} takes {} bytes, but the data has {actual}", descriptor.byte_length())]
    ByteLength { descriptor: Descriptor, actual: usize },

    #[error("{operand} is {actual}, but must be {allowed}")]
    DataType { operand: String, actual: DataType, allowed: DataTypes },
    #[error("{operand} is {actual}, but {other} is {expected}")]
    MixedDataTypes { operand: String, actual: DataType, other: String, expected: DataType },
    #[error("{operand} has rank {actual}, but must have rank {}", range(*min, *max))]
    Rank { operand: String, actual: usize, min: usize, max: usize },
    #[error("{operand} has the shape {actual:?}, but must have {expected:?}")]
    Shape { operand: &'static str, actual: Vec<u32>, expected: Vec<u32> },
    #[error("the shapes {a:?} and {b:?} do not broadcast together")]
    Broadcast { a: Vec<u32>, b: Vec<u32> },
    #[error("{operand} has the shape {from:?}, which does not broadcast to {to:?}")]
    BroadcastTo { operand: &'static str, from: Vec<u32>, to: Vec<u32> },

    #[error("{name} has {actual} values, but must have {expected}")]
    Length { name: &'static str, actual: usize, expected: usize },
    #[error("{name} must not be 0")]
    Zero { name: &'static str },
    #[error("{name}[{index}] must not be 0")]
    ZeroItem { name: &'static str, index: usize },
    #[error("{name} is {value}, but must be finite")]
    NotFinite { name: &'static str, value: f64 },
    #[error("axis {axis} is out of range for rank {rank}")]
    Axis { axis: u32, rank: usize },
    #[error("{name} holds axis {axis} twice")]
    RepeatedAxis { name: &'static str, axis: u32 },

    #[error("minValue {min} is greater than maxValue {max}")]
    Bounds { min: Number, max: Number },
    #[error("the shape {scale:?} of scale does not divide the shape {input:?} of input into whole blocks")]
    Blocks { scale: Vec<u32>, input: Vec<u32> },
    #[error("input has the shape {from:?}, and newShape {to:?} has another number of elements")]
    Reshape { from: Vec<u32>, to: Vec<u32> },
    #[error("start {start} and size {size} reach past the {extent} elements of axis {axis}")]
    Slice { axis: usize, start: u32, size: u32, extent: u32 },
    #[error("splits add up to {sum}, but axis {axis} has {extent} elements")]
    SplitSum { sum: u64, axis: u32, extent: u32 },
    #[error("inputs[{index}] has the shape {actual:?}, which differs from {first:?} outside axis {axis}")]
    Concat { index: usize, actual: Vec<u32>, first: Vec<u32>, axis: u32 },
    #[error("a reflection of {padding} needs more than the {extent} elements of axis {axis}")]
    Reflection { axis: usize, padding: u32, extent: u32 },
    #[error("scales[{index}] is {value}, but must be positive and finite")]
    Scale { index: usize, value: f32 },
    #[error("indices hold {coordinates} coordinates each, but input has rank {rank}")]
    Coordinates { coordinates: u32, rank: usize },
    #[error("a has {columns} columns, but b has {rows} rows")]
    InnerSize { columns: u32, rows: u32 },
    #[error("{what} ({size}) is not divisible by {by} ({divisor})")]
    Indivisible { what: &'static str, size: u32, by: &'static str, divisor: u32 },
    #[error("filter has {actual} input channels, but {channels} channels in {groups} groups need {expected}")]
    FilterChannels { actual: u32, expected: u32, channels: u32, groups: u32 },
    #[error("the dilated window's {side} is {window}, but the padded input's is only {padded}")]
    WindowTooLarge { side: &'static str, window: i128, padded: i128 },
    #[error("the {side} with its padding is {size}, and the limit is {MAX_DIMENSION}")]
    PaddedTooLarge { side: &'static str, size: i128 },
    #[error("outputPadding {padding:?} must be less than strides {strides:?}")]
    OutputPadding { padding: [u32; 2], strides: [u32; 2] },
    #[error("outputSizes is {actual:?}, but must be from {least:?} to {greatest:?}")]
    OutputSizeRange { actual: [u32; 2], least: [i128; 2], greatest: [i128; 2] },
    #[error("outputSizes is {actual:?}, but must be {floor:?} (rounded down) or {ceil:?} (rounded up)")]
    OutputSizeRounding { actual: [u32; 2], floor: [i128; 2], ceil: [i128; 2] },
    #[error("steps is {steps}, but input holds {actual} steps")]
    Steps { steps: u32, actual: u32 },
    #[error("hiddenSize is {size}, but must be 1 to {limit}")]
    HiddenSize { size: u32, limit: u32 },

    #[error("{what} must have a fixed size, but has {size}, which changes at each dispatch")]
    MustBeFixed { what: &'static str, size: String },
    #[error("{cause}, where {bounds:?} stands for {sizes}, which changes at each dispatch")]
    AtBounds { cause: String, sizes: String, bounds: Vec<u32> },
    #[error("{condition}, which it never does")]
    NeverHolds { condition: String },
    #[error("a size is too long an expression")]
    SizeTooLong,
    #[error("cannot read {text:?}: {cause}")]
    SizeText { text: String, cause: String },
    #[error("the size {size} is neither a number nor one dimension")]
    InputSize { size: String },
    #[error("the dimension {name:?} already has the bound {max}")]
    OtherBound { name: String, max: u32 },
    #[error("no input has a dimension {name:?} with the bound {max}")]
    UnknownDimension { name: String, max: u32 },

    #[error("the name of an {port} is empty")]
    EmptyName { port: &'static str },
    #[error("two {port}s are named \"{name}\"")]
    RepeatedName { port: &'static str, name: String },
    #[error("there are no outputs")]
    NoOutputs,
    #[error("output \"{name}\" is an input or a constant, and must be computed; identity makes a copy")]
    OutputNotComputed { name: String },
    #[error("a state names the {port} \"{name}\", which does not exist")]
    UnknownState { port: &'static str, name: String },
    #[error("two states name the {port} \"{name}\"")]
    RepeatedState { port: &'static str, name: String },
    #[error("the state's input \"{input}\" is {from}, but its output \"{output}\" is {to}")]
    StateMismatch { input: String, from: Descriptor, output: String, to: Descriptor },
}

impl Invalid {
    /// The error of the builder's method `call`, as `call [label]: cause`.
    pub fn in_call(self, call: &str, label: &str) -> Error {
        let kind = if self == Self::AlreadyBuilt { ErrorKind::InvalidState } else { ErrorKind::Type };
        match label {
            "" => Error::new(kind, format_args!("{call}: {self}")),
            _ => Error::new(kind, format_args!("{call} [{label}]: {self}")),
        }
    }
}

fn range(min: usize, max: usize) -> String {
    if min == max { min.to_string() } else { format!("{min} to {max}") }
}

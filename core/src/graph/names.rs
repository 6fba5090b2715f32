//! What the specification calls each operator.

use super::{BinaryOp, Operator, PoolOp, ReduceOp, UnaryOp};

impl Operator {
    /// The name of the builder's method, in the specification's spelling.
    pub const fn name(&self) -> &'static str {
        match self {
            Self::Input => "input",
            Self::Constant(_) => "constant",
            Self::Unary { op, .. } => op.name(),
            Self::Binary { op, .. } => op.name(),
            Self::Where { .. } => "where",
            Self::Cast { .. } => "cast",
            Self::Clamp { .. } => "clamp",
            Self::QuantizeLinear { .. } => "quantizeLinear",
            Self::DequantizeLinear { .. } => "dequantizeLinear",
            Self::Reshape { .. } => "reshape",
            Self::Expand { .. } => "expand",
            Self::Tile { .. } => "tile",
            Self::Transpose { .. } => "transpose",
            Self::Reverse { .. } => "reverse",
            Self::Slice { .. } => "slice",
            Self::Split { .. } => "split",
            Self::Concat { .. } => "concat",
            Self::Pad { .. } => "pad",
            Self::Triangular { .. } => "triangular",
            Self::Resample2d { .. } => "resample2d",
            Self::Gather { .. } => "gather",
            Self::GatherElements { .. } => "gatherElements",
            Self::GatherNd { .. } => "gatherND",
            Self::ScatterElements { .. } => "scatterElements",
            Self::ScatterNd { .. } => "scatterND",
            Self::Reduce { op, .. } => op.name(),
            Self::ArgMin { .. } => "argMin",
            Self::ArgMax { .. } => "argMax",
            Self::CumulativeSum { .. } => "cumulativeSum",
            Self::Pool2d { op, .. } => op.name(),
            Self::Softmax { .. } => "softmax",
            Self::BatchNormalization { .. } => "batchNormalization",
            Self::InstanceNormalization { .. } => "instanceNormalization",
            Self::LayerNormalization { .. } => "layerNormalization",
            Self::Matmul { .. } => "matmul",
            Self::Gemm { .. } => "gemm",
            Self::Conv2d(_) => "conv2d",
            Self::ConvTranspose2d(_) => "convTranspose2d",
            Self::Gru { cell, .. } if cell.sequence.is_none() => "gruCell",
            Self::Gru { .. } => "gru",
            Self::Lstm { cell, .. } if cell.sequence.is_none() => "lstmCell",
            Self::Lstm { .. } => "lstm",
        }
    }
}

impl UnaryOp {
    /// The specification's spelling.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Abs => "abs",
            Self::Ceil => "ceil",
            Self::Cos => "cos",
            Self::Elu { .. } => "elu",
            Self::Erf => "erf",
            Self::Exp => "exp",
            Self::Floor => "floor",
            Self::Gelu => "gelu",
            Self::HardSigmoid { .. } => "hardSigmoid",
            Self::HardSwish => "hardSwish",
            Self::Identity => "identity",
            Self::IsInfinite => "isInfinite",
            Self::IsNan => "isNaN",
            Self::LeakyRelu { .. } => "leakyRelu",
            Self::Linear { .. } => "linear",
            Self::Log => "log",
            Self::LogicalNot => "logicalNot",
            Self::Neg => "neg",
            Self::Reciprocal => "reciprocal",
            Self::Relu => "relu",
            Self::RoundEven => "roundEven",
            Self::Sigmoid => "sigmoid",
            Self::Sign => "sign",
            Self::Sin => "sin",
            Self::Softplus => "softplus",
            Self::Softsign => "softsign",
            Self::Sqrt => "sqrt",
            Self::Tan => "tan",
            Self::Tanh => "tanh",
        }
    }
}

impl BinaryOp {
    /// The specification's spelling.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Add => "add",
            Self::Div => "div",
            Self::Equal => "equal",
            Self::Greater => "greater",
            Self::GreaterOrEqual => "greaterOrEqual",
            Self::Lesser => "lesser",
            Self::LesserOrEqual => "lesserOrEqual",
            Self::LogicalAnd => "logicalAnd",
            Self::LogicalOr => "logicalOr",
            Self::LogicalXor => "logicalXor",
            Self::Max => "max",
            Self::Min => "min",
            Self::Mul => "mul",
            Self::NotEqual => "notEqual",
            Self::Pow => "pow",
            Self::Prelu => "prelu",
            Self::Sub => "sub",
        }
    }
}

impl ReduceOp {
    /// The specification's spelling.
    pub const fn name(self) -> &'static str {
        match self {
            Self::L1 => "reduceL1",
            Self::L2 => "reduceL2",
            Self::LogSum => "reduceLogSum",
            Self::LogSumExp => "reduceLogSumExp",
            Self::Max => "reduceMax",
            Self::Mean => "reduceMean",
            Self::Min => "reduceMin",
            Self::Product => "reduceProduct",
            Self::Sum => "reduceSum",
            Self::SumSquare => "reduceSumSquare",
        }
    }
}

impl PoolOp {
    /// The specification's spelling.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Average => "averagePool2d",
            Self::L2 => "l2Pool2d",
            Self::Max => "maxPool2d",
        }
    }
}

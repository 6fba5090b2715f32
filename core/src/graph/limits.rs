//! The data types and ranks of every operand. The builder validates with them, and `opSupportLimits` reports them.

use super::DataType::{Float16, Float32, Int4, Int8, Int32, Int64, Uint4, Uint8, Uint32, Uint64};
use super::{DataTypes, MAX_RANK, OPERATORS};

/// The most operators that one builder takes. A recurrent operator counts once for each step in each
/// direction, and a split once for each part.
pub const MAX_OPERATORS: u64 = 1 << 20;

/// The most operands that `concat` joins or `split` gives.
pub const MAX_TENSOR_COUNT: usize = 8192;

/// `MLTensorLimits` for one operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OperandLimits {
    /// The specification's spelling.
    pub name: &'static str,
    pub data_types: DataTypes,
    pub min_rank: usize,
    pub max_rank: usize,
    /// The position of the input whose data type this input must share.
    pub typed_as: Option<usize>,
}

/// The operands of one operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The arguments, then the options, in the specification's order. The last stands for any further ones.
    pub inputs: &'static [OperandLimits],
    /// The results. The last stands for any further ones.
    pub outputs: &'static [OperandLimits],
}

impl Signature {
    /// The signature of the operator that the specification calls `operator`.
    pub fn of(operator: &str) -> Option<&'static Self> {
        let index = OPERATORS.binary_search_by_key(&operator, |&(name, _)| name).ok()?;
        Some(&OPERATORS[index].1)
    }

    /// The inputs, then the outputs.
    pub fn operands(&self) -> impl Iterator<Item = &'static OperandLimits> + use<> {
        self.inputs.iter().chain(self.outputs)
    }
}

/// The limits of a graph's own inputs, constants and outputs.
pub static GRAPH_OPERANDS: [OperandLimits; 3] =
    [operand("input", STORABLE), operand("constant", STORABLE), operand("output", STORABLE)];

const BOOLEAN: DataTypes = DataTypes::of(&[Uint8]);
const POSITION: DataTypes = DataTypes::of(&[Int32, Int64]);
const INDEX: DataTypes = POSITION.with(&[Uint32]);
const QUANTIZED: DataTypes = DataTypes::of(&[Int32, Uint32, Int8, Uint8, Int4, Uint4]);
const FLOAT: DataTypes = DataTypes::of(&[Float32, Float16]);
const PIXEL: DataTypes = FLOAT.with(&[Int8, Uint8]);
const SIGNED: DataTypes = FLOAT.with(&[Int32, Int64, Int8]);
const SUMMABLE: DataTypes = FLOAT.with(&[Int32, Uint32, Int64, Uint64]);
/// The specification's data types.
const ANY: DataTypes = SUMMABLE.with(&[Int8, Uint8]);
/// 4-bit integers can be moved, but not computed with.
const STORABLE: DataTypes = ANY.with(&[Int4, Uint4]);

pub(super) const ANY_UNARY: Signature =
    Signature { inputs: &[operand("input", ANY)], outputs: &[operand("output", ANY)] };
pub(super) const ARG: Signature =
    Signature { inputs: &[operand("input", ANY).min_rank(1)], outputs: &[operand("output", POSITION)] };
pub(super) const ARITHMETIC: Signature = Signature {
    inputs: &[operand("a", ANY), operand("b", ANY).typed_as(0)],
    outputs: &[operand("output", ANY)],
};
pub(super) const BATCH_NORMALIZATION: Signature = Signature {
    inputs: &[
        operand("input", FLOAT).min_rank(1),
        operand("mean", FLOAT).rank(1).typed_as(0),
        operand("variance", FLOAT).rank(1).typed_as(0),
        operand("scale", FLOAT).rank(1).typed_as(0),
        operand("bias", FLOAT).rank(1).typed_as(0),
    ],
    outputs: &[operand("output", FLOAT).min_rank(1)],
};
pub(super) const CLASSIFICATION: Signature =
    Signature { inputs: &[operand("a", ANY)], outputs: &[operand("output", BOOLEAN)] };
pub(super) const COMPARISON: Signature = Signature {
    inputs: &[operand("a", ANY), operand("b", ANY).typed_as(0)],
    outputs: &[operand("output", BOOLEAN)],
};
pub(super) const CONCAT: Signature = Signature {
    inputs: &[operand("inputs", STORABLE).min_rank(1).typed_as(0)],
    outputs: &[operand("output", STORABLE).min_rank(1)],
};
pub(super) const CONVOLUTION: Signature = Signature {
    inputs: &[
        operand("input", FLOAT).rank(4),
        operand("filter", FLOAT).rank(4).typed_as(0),
        operand("bias", FLOAT).rank(1).typed_as(0),
    ],
    outputs: &[operand("output", FLOAT).rank(4)],
};
pub(super) const CUMULATIVE_SUM: Signature = Signature {
    inputs: &[operand("input", SUMMABLE).min_rank(1)],
    outputs: &[operand("output", SUMMABLE).min_rank(1)],
};
pub(super) const DEQUANTIZE_LINEAR: Signature = Signature {
    inputs: &[
        operand("input", QUANTIZED),
        operand("scale", FLOAT),
        operand("zeroPoint", QUANTIZED).typed_as(0),
    ],
    outputs: &[operand("output", FLOAT)],
};
pub(super) const FLOAT_POOL: Signature =
    Signature { inputs: &[operand("input", FLOAT).rank(4)], outputs: &[operand("output", FLOAT).rank(4)] };
pub(super) const FLOAT_UNARY: Signature =
    Signature { inputs: &[operand("input", FLOAT)], outputs: &[operand("output", FLOAT)] };
pub(super) const GATHER: Signature = Signature {
    inputs: &[operand("input", STORABLE).min_rank(1), operand("indices", INDEX)],
    outputs: &[operand("output", STORABLE)],
};
pub(super) const GATHER_ELEMENTS: Signature = Signature {
    inputs: &[operand("input", STORABLE).min_rank(1), operand("indices", INDEX).min_rank(1)],
    outputs: &[operand("output", STORABLE).min_rank(1)],
};
pub(super) const GATHER_ND: Signature = Signature {
    inputs: &[operand("input", STORABLE).min_rank(1), operand("indices", INDEX).min_rank(1)],
    outputs: &[operand("output", STORABLE)],
};
pub(super) const GEMM: Signature = Signature {
    inputs: &[
        operand("a", FLOAT).rank(2),
        operand("b", FLOAT).rank(2).typed_as(0),
        operand("c", FLOAT).max_rank(2).typed_as(0),
    ],
    outputs: &[operand("output", FLOAT).rank(2)],
};
pub(super) const GRU: Signature = Signature {
    inputs: &[
        operand("input", FLOAT).rank(3),
        operand("weight", FLOAT).rank(3).typed_as(0),
        operand("recurrentWeight", FLOAT).rank(3).typed_as(0),
        operand("bias", FLOAT).rank(2).typed_as(0),
        operand("recurrentBias", FLOAT).rank(2).typed_as(0),
        operand("initialHiddenState", FLOAT).rank(3).typed_as(0),
    ],
    outputs: &[operand("output0", FLOAT).rank(3), operand("output1", FLOAT).rank(4)],
};
pub(super) const GRU_CELL: Signature = Signature {
    inputs: &[
        operand("input", FLOAT).rank(2),
        operand("weight", FLOAT).rank(2).typed_as(0),
        operand("recurrentWeight", FLOAT).rank(2).typed_as(0),
        operand("hiddenState", FLOAT).rank(2).typed_as(0),
        operand("bias", FLOAT).rank(1).typed_as(0),
        operand("recurrentBias", FLOAT).rank(1).typed_as(0),
    ],
    outputs: &[operand("output", FLOAT).rank(2)],
};
pub(super) const INSTANCE_NORMALIZATION: Signature = Signature {
    inputs: &[
        operand("input", FLOAT).rank(4),
        operand("scale", FLOAT).rank(1).typed_as(0),
        operand("bias", FLOAT).rank(1).typed_as(0),
    ],
    outputs: &[operand("output", FLOAT).rank(4)],
};
pub(super) const LAYER_NORMALIZATION: Signature = Signature {
    inputs: &[
        operand("input", FLOAT),
        operand("scale", FLOAT).typed_as(0),
        operand("bias", FLOAT).typed_as(0),
    ],
    outputs: &[operand("output", FLOAT)],
};
pub(super) const LOGICAL: Signature = Signature {
    inputs: &[operand("a", BOOLEAN), operand("b", BOOLEAN).typed_as(0)],
    outputs: &[operand("output", BOOLEAN)],
};
pub(super) const LOGICAL_NOT: Signature =
    Signature { inputs: &[operand("a", BOOLEAN)], outputs: &[operand("output", BOOLEAN)] };
pub(super) const LSTM: Signature = Signature {
    inputs: &[
        operand("input", FLOAT).rank(3),
        operand("weight", FLOAT).rank(3).typed_as(0),
        operand("recurrentWeight", FLOAT).rank(3).typed_as(0),
        operand("bias", FLOAT).rank(2).typed_as(0),
        operand("recurrentBias", FLOAT).rank(2).typed_as(0),
        operand("peepholeWeight", FLOAT).rank(2).typed_as(0),
        operand("initialHiddenState", FLOAT).rank(3).typed_as(0),
        operand("initialCellState", FLOAT).rank(3).typed_as(0),
    ],
    outputs: &[
        operand("output0", FLOAT).rank(3),
        operand("output1", FLOAT).rank(3),
        operand("output2", FLOAT).rank(4),
    ],
};
pub(super) const LSTM_CELL: Signature = Signature {
    inputs: &[
        operand("input", FLOAT).rank(2),
        operand("weight", FLOAT).rank(2).typed_as(0),
        operand("recurrentWeight", FLOAT).rank(2).typed_as(0),
        operand("hiddenState", FLOAT).rank(2).typed_as(0),
        operand("cellState", FLOAT).rank(2).typed_as(0),
        operand("bias", FLOAT).rank(1).typed_as(0),
        operand("recurrentBias", FLOAT).rank(1).typed_as(0),
        operand("peepholeWeight", FLOAT).rank(1).typed_as(0),
    ],
    outputs: &[operand("output0", FLOAT).rank(2), operand("output1", FLOAT).rank(2)],
};
pub(super) const MATMUL: Signature = Signature {
    inputs: &[operand("a", FLOAT).min_rank(2), operand("b", FLOAT).min_rank(2).typed_as(0)],
    outputs: &[operand("output", FLOAT).min_rank(2)],
};
pub(super) const MAX_POOL2D: Signature =
    Signature { inputs: &[operand("input", ANY).rank(4)], outputs: &[operand("output", ANY).rank(4)] };
pub(super) const MOVEMENT: Signature =
    Signature { inputs: &[operand("input", STORABLE)], outputs: &[operand("output", STORABLE)] };
pub(super) const PRELU: Signature = Signature {
    inputs: &[operand("input", SIGNED), operand("slope", SIGNED).typed_as(0)],
    outputs: &[operand("output", SIGNED)],
};
pub(super) const QUANTIZE_LINEAR: Signature = Signature {
    inputs: &[operand("input", FLOAT), operand("scale", FLOAT).typed_as(0), operand("zeroPoint", QUANTIZED)],
    outputs: &[operand("output", QUANTIZED)],
};
pub(super) const RESAMPLE2D: Signature =
    Signature { inputs: &[operand("input", PIXEL).rank(4)], outputs: &[operand("output", PIXEL).rank(4)] };
pub(super) const SCATTER_ELEMENTS: Signature = Signature {
    inputs: &[
        operand("input", ANY).min_rank(1),
        operand("indices", INDEX).min_rank(1),
        operand("updates", ANY).min_rank(1).typed_as(0),
    ],
    outputs: &[operand("output", ANY).min_rank(1)],
};
pub(super) const SCATTER_ND: Signature = Signature {
    inputs: &[
        operand("input", ANY).min_rank(1),
        operand("indices", INDEX).min_rank(1),
        operand("updates", ANY).typed_as(0),
    ],
    outputs: &[operand("output", ANY).min_rank(1)],
};
pub(super) const SIGNED_UNARY: Signature =
    Signature { inputs: &[operand("input", SIGNED)], outputs: &[operand("output", SIGNED)] };
pub(super) const SOFTMAX: Signature = Signature {
    inputs: &[operand("input", FLOAT).min_rank(1)],
    outputs: &[operand("output", FLOAT).min_rank(1)],
};
pub(super) const SPLIT: Signature = Signature {
    inputs: &[operand("input", STORABLE).min_rank(1)],
    outputs: &[operand("outputs", STORABLE).min_rank(1)],
};
pub(super) const SUM: Signature =
    Signature { inputs: &[operand("input", SUMMABLE)], outputs: &[operand("output", SUMMABLE)] };
pub(super) const TRIANGULAR: Signature = Signature {
    inputs: &[operand("input", ANY).min_rank(2)],
    outputs: &[operand("output", ANY).min_rank(2)],
};
pub(super) const WHERE: Signature = Signature {
    inputs: &[
        operand("condition", BOOLEAN),
        operand("trueValue", ANY),
        operand("falseValue", ANY).typed_as(1),
    ],
    outputs: &[operand("output", ANY)],
};

const fn operand(name: &'static str, data_types: DataTypes) -> OperandLimits {
    OperandLimits { name, data_types, min_rank: 0, max_rank: MAX_RANK, typed_as: None }
}

impl OperandLimits {
    const fn min_rank(self, min_rank: usize) -> Self {
        Self { min_rank, ..self }
    }

    const fn max_rank(self, max_rank: usize) -> Self {
        Self { max_rank, ..self }
    }

    const fn rank(self, rank: usize) -> Self {
        self.min_rank(rank).max_rank(rank)
    }

    const fn typed_as(self, position: usize) -> Self {
        Self { typed_as: Some(position), ..self }
    }
}

//! Data types, shapes, operators and the builder that validates them.
//!
//! Validation happens once, here. A [`Network`] is valid by construction and later layers trust it.

#![forbid(unsafe_code)]

mod builder;
mod catalog;
mod constant;
mod data_type;
mod descriptor;
pub(crate) mod dynamic;
mod invalid;
mod limits;
mod network;
mod number;
mod operand;
mod operator;
mod options;
mod size;
mod size_text;

pub use builder::Builder;
pub use catalog::{BinaryOp, OPERATORS, PoolOp, ReduceOp, UnaryOp};
pub use constant::{Constant, ConstantData};
pub use data_type::{DataType, DataTypes};
pub use descriptor::{Descriptor, MAX_DIMENSION, MAX_RANK};
pub use invalid::Invalid;
pub use limits::{GRAPH_OPERANDS, MAX_OPERATORS, MAX_TENSOR_COUNT, OperandLimits, Signature};
pub use network::{Network, Node, Port, Value};
pub use number::Number;
pub use operand::Operand;
pub use operator::*;
pub use options::*;
pub use size::{Dimension, Size};

pub(crate) use builder::positions;

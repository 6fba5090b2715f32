//! Data types, shapes, operators and the builder that validates them.
//!
//! Validation happens once, here. A [`Network`] is valid by construction and later layers trust it.

#![forbid(unsafe_code)]

mod constant;
mod data_type;
mod descriptor;
mod network;
mod number;
mod operator;

pub use constant::{Constant, ConstantData};
pub use data_type::DataType;
pub use descriptor::{Descriptor, MAX_RANK};
pub use network::{Network, Node, Port, Value};
pub use number::Number;
pub use operator::*;

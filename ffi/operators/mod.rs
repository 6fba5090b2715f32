//! The operators of the graph builder, with their options.

#[macro_use]
pub mod convert;

pub mod dynamic;
pub mod elementwise;
pub mod enums;
pub mod layers;
pub mod movement;
pub mod recurrent;
pub mod reduction;

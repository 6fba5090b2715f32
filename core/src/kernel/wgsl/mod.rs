//! Typed helpers that write WGSL.
//!
//! Generators describe one element at a time. Three things make the result fast: equal expressions
//! are written once, each is placed in the outermost block that can hold it, and indices stay
//! symbolic until they are needed, so that neighbouring accesses merge into wide ones.

mod arithmetic;
mod code;
mod exact;
mod expr;
mod index;
mod launch;
mod library;
mod matrix;
mod memory;
mod scalar;

pub(super) use code::{Body, Code};
pub(super) use expr::{Expr, Fragment, emit, wgsl};
pub(super) use index::Index;
pub(super) use matrix::MatrixPlace;
pub(super) use memory::{ElementStore, StorageBuffer};
pub(super) use scalar::{Scalar, Variable};

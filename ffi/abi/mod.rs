//! The types in which exports receive what C gives them, and the guard that they run under.
//!
//! Each has the layout of its C counterpart, is valid for any bits, and yields a Rust value only
//! through a check. What no check can see (that a pointer that is not null points to what the header
//! says, for the length of the call) is the caller's side of the contract. Safe Rust cannot make one
//! of these values from a stray pointer, which is why reading them is safe.

#[macro_use]
mod scalar;

mod chain;
mod guard;
mod handle;
mod pointer;
mod string;

pub use chain::{Chain, Extension, WNNChainedStruct, WNNSType};
pub use guard::{Outcome, catch, export_name, guard, guard_reporting};
pub use handle::{Handle, Object};
pub use pointer::{Array, In, Out, Userdata, bytes, bytes_mut};
pub use scalar::{CEnum, CFlags, Flags, Unchecked, WNNBool};
pub use string::WNNStringView;
use webnn_core::{Error, ErrorKind, Result};

/// A handle or an [`Out`] for which null is a meaningful value.
#[repr(transparent)]
pub struct Nullable<P>(P);

pub fn type_error(message: impl ToString) -> Error {
    Error::new(ErrorKind::Type, message)
}

pub fn null_error(name: &str) -> Error {
    type_error(format!("{name} is NULL"))
}

/// The entry of a list that the caller asked for by its index.
pub fn item<'a, T>(list: &'a [T], index: usize, plural: &str) -> Result<&'a T> {
    list.get(index)
        .ok_or_else(|| type_error(format!("index is {index}, but there are {} {plural}", list.len())))
}

//! What lives on a device: buffers, tensors and built graphs.
//!
//! A handle holds its device memory in a slot. Submitted work holds the memory itself, so destroying
//! a handle only empties the slot, and the memory goes when the last submission that uses it is done.

#![forbid(unsafe_code)]

mod bind_groups;
mod buffer;
mod graph;
mod memory;
mod scratch;
mod store;
mod tensor;

pub use buffer::{Buffer, BufferDescriptor};
pub(crate) use graph::{Executable, Pipeline};
pub use graph::{Graph, StepInfo};
pub use memory::MemoryTotals;
pub(crate) use memory::{Memory, Named, Purpose, Resource};
pub(crate) use scratch::Block;
pub(crate) use store::Store;
pub use tensor::{Tensor, TensorOptions};

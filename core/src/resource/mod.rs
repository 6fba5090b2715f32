//! What lives on a device: buffers, tensors, textures and built graphs.
//!
//! A handle holds an optional reference to its device memory, and submitted work holds its own reference.
//! Destroying a handle drops only the handle's reference, so the memory is freed when the last submission
//! that uses it is done.

#![forbid(unsafe_code)]

mod bind_groups;
mod buffer;
mod conversion;
mod executable;
mod graph;
mod memory;
mod profile;
mod scratch;
mod sizes;
mod store;
mod tensor;
mod texture;

pub use buffer::{Buffer, BufferDescriptor, ImportOptions};
pub use conversion::{
    ChannelOrder, ChromaSiting, ColorModel, ColorRange, Conversion, ConversionDirection, ConversionOptions,
    ConversionSettings, Filter, Region, Srgb, Ycbcr,
};
pub(crate) use executable::{CompiledShader, Executable};
pub use graph::{Graph, StepInfo};
pub use memory::MemoryTotals;
pub(crate) use memory::{Memory, MemoryKey, Named, Purpose, Resource};
pub use profile::{Profile, StepTime};
pub(crate) use scratch::Block;
pub(crate) use sizes::{DimensionSizes, SizesWriter};
pub use store::FastPathMode;
pub(crate) use store::Store;
pub use tensor::{Tensor, TensorOptions};
pub use texture::Texture;

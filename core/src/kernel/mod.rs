//! WGSL generators, one per family of kernels, and their schedules.

#![forbid(unsafe_code)]

mod shader;
mod target;

pub use shader::{Access, ENTRY_POINT, Shader};
pub use target::{DeviceClass, Target};

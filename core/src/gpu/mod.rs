//! The only code that calls a device.
//!
//! A back end implements [`Device`]. The layers above reach it only through [`Gpu`], which contains
//! its panics, notices its loss, and can withdraw every object at once when the context is destroyed.
//!
//! A *lane* is a hardware queue. Staging memory and serial numbers belong to one lane. Everything else is
//! shared by all lanes.

#![allow(unsafe_code)]

mod capabilities;
mod d3d12;
mod device;
mod dispatch;
mod gate;
mod host;
mod mappings;
mod recycler;
mod vulkan;
mod webgpu;
mod wgpu;
pub(crate) mod wire;

pub(crate) use capabilities::Capabilities;
pub use capabilities::{AdapterInfo, AdapterKind, Backend, Ceiling};
pub use d3d12::{D3d12Texture, HlslCompiler, HlslSettings};
pub(crate) use device::{BufferKind, Device, Entry, Op, Pass, Range, Raw, Synchronization};
pub(crate) use dispatch::{Dispatch, Dispatches};
pub(crate) use gate::{Gpu, Object};
pub use gate::{Loss, LossReason};
pub(crate) use host::{Borrowed, DeviceOptions, Exported, Identity, LoanToken};
pub use host::{
    HostBuffer, HostDevice, HostEncoder, HostTexture, NativeBuffer, Semaphore, Subresource, TextureInfo,
};
pub(crate) use mappings::reserve_mapping;
pub(crate) use recycler::Recycler;
pub use vulkan::{
    GetInstanceProcAddr, MemoryPurpose, QueueLock, VulkanAdapter, VulkanAllocation, VulkanAllocator,
    VulkanBufferRequest, VulkanDevice, VulkanExtraFeatures, VulkanFeatures, VulkanImage, VulkanQueue,
    VulkanRequirements, VulkanSemaphore, VulkanSettings,
};
pub use webgpu::{
    BindingResource, ErrorFilter, Handle, HandleKind, Reply, TextureRegion, WebGpu, WebGpuDevice,
    WebGpuFastPaths,
};
pub use wgpu::Adapter;
pub(crate) use wgpu::Adapters;
pub use wire::Transport;

//! The back end's hooks for a device that takes raw Vulkan commands.

use std::sync::Arc;

use ash::vk::{self, Handle as _};
use wgpu_core::resource::BufferDescriptor;

use super::barriers::Ends;
use super::buffers::Buffers;
use super::image;
use super::intercept::with_full_subgroups;
use super::record::Functions;
use super::submit::Queues;
use crate::Result;
use crate::error::refuse;
use crate::gpu::host::foreign;
use crate::gpu::vulkan::VulkanCommandBuffer;
use crate::gpu::wgpu::interop::Interop;
use crate::gpu::wgpu::{Lane, WgpuBuffer, WgpuPipeline, WgpuTexture};
use crate::gpu::{
    BufferKind, Exported, HostBuffer, HostEncoder, HostTexture, NativeBuffer, Op, Synchronization,
};
use crate::kernel::Features;

pub struct RawVulkan {
    pub functions: Functions,
    pub buffers: Buffers,
    pub queues: Queues,
    /// Whether the device is the caller's. The library's own device has no imports, exports or recording.
    pub is_adopted: bool,
}

impl RawVulkan {
    fn check_adopted(&self) -> Result<()> {
        if self.is_adopted { Ok(()) } else { Err(foreign()) }
    }
}

impl Interop for RawVulkan {
    fn create_buffer(
        &self,
        lanes: &[Lane],
        first_lane: usize,
        kind: BufferKind,
        descriptor: &BufferDescriptor<'_>,
    ) -> Result<WgpuBuffer> {
        let buffer = self.buffers.create(lanes, kind, descriptor)?;
        if kind == BufferKind::Data {
            lanes[first_lane].clear(&buffer);
        }
        Ok(buffer)
    }

    fn create_pipeline(
        &self,
        features: Features,
        create: &dyn Fn() -> Result<WgpuPipeline>,
    ) -> Result<WgpuPipeline> {
        if self.is_adopted && features.matrices.is_some() { with_full_subgroups(create) } else { create() }
    }

    fn import_buffer(&self, lanes: &[Lane], buffer: &HostBuffer) -> Result<Arc<WgpuBuffer>> {
        self.check_adopted()?;
        self.buffers.import(&self.functions.device, lanes, buffer)
    }

    fn import_texture(&self, lane: &Lane, texture: &HostTexture, takes_stores: bool) -> Result<WgpuTexture> {
        self.check_adopted()?;
        image::import(lane, texture, takes_stores)
    }

    fn export_buffer(&self, buffer: Arc<WgpuBuffer>) -> Result<Exported> {
        self.check_adopted()?;
        let shared = self.buffers.lent.share(buffer.handle.as_raw(), || Ok(buffer))?;
        Ok(Exported::Native(NativeBuffer::Vulkan(shared.handle.as_raw())))
    }

    fn record(&self, _lane: &Lane, encoder: &HostEncoder, ops: &[Op]) -> Result<()> {
        self.check_adopted()?;
        let commands = vk::CommandBuffer::from_raw(encoder.0.get::<VulkanCommandBuffer>()?.0 as u64);
        if commands.is_null() {
            refuse!(Type, "the VkCommandBuffer is null");
        }
        // SAFETY: by the contracts of `HostEncoder::vulkan` and `Device::record`.
        unsafe { self.functions.record(commands, ops, Ends::Open) }
    }

    fn submit(
        &self,
        lanes: &[Lane],
        lane: usize,
        ops: &[Op],
        synchronization: &Synchronization<'_>,
    ) -> Result<u64> {
        self.queues.submit(&self.functions, lanes, &lanes[lane], ops, synchronization)
    }

    fn send_held(&self, lanes: &[Lane]) -> Result<()> {
        self.queues.send_held(&self.functions.device, lanes)
    }

    fn wait_idle(&self, lane: usize) {
        self.queues.wait_idle(&self.functions.device, lane);
    }

    fn before_drop(&self, _lane: &Lane) {
        self.queues.discard_held();
    }
}

//! The buffers of a device whose lanes share them: the library's, the allocator's and the imported ones.

use std::sync::Arc;

use ash::vk::{self, Handle as _};
use wgpu_core::resource::{self, BufferDescriptor};
use wgpu_hal::api::Vulkan;
use wgpu_hal::{Device as _, vulkan as hal};
use wgpu_types as wgt;

use super::allocating_unlocked;
use super::intercept::Patch;
use crate::error::refuse;
use crate::gpu::host::foreign;
use crate::gpu::vulkan::VulkanBuffer;
use crate::gpu::wgpu::lent::LentBuffers;
use crate::gpu::wgpu::{Lane, WgpuBuffer, errors};
use crate::gpu::{
    BufferKind, HostBuffer, MemoryPurpose, VulkanAllocation, VulkanAllocator, VulkanBufferRequest,
};
use crate::{Error, Result};

pub struct Buffers {
    /// The distinct queue families that use the library's buffers.
    families: Vec<u32>,
    allocator: Option<Arc<dyn VulkanAllocator>>,
    pub lent: LentBuffers,
}

/// Gives a buffer back to its allocator when it is dropped.
struct Allocated {
    allocator: Arc<dyn VulkanAllocator>,
    allocation: VulkanAllocation,
}

impl Drop for Allocated {
    fn drop(&mut self) {
        self.allocator.destroy_buffer(self.allocation);
    }
}

impl Buffers {
    pub fn new(mut families: Vec<u32>, allocator: Option<Arc<dyn VulkanAllocator>>) -> Self {
        families.sort_unstable();
        families.dedup();
        Self { families, allocator, lent: LentBuffers::default() }
    }

    /// Creates a buffer without wgpu-core, which would zero it at its first use on each lane, even if another
    /// lane had written it.
    pub fn create(
        &self,
        lanes: &[Lane],
        kind: BufferKind,
        descriptor: &BufferDescriptor<'_>,
    ) -> Result<WgpuBuffer> {
        let (handle, aliases) = match &self.allocator {
            Some(allocator) => {
                let owner = Arc::new(self.ask(allocator, kind, descriptor)?);
                let handle = vk::Buffer::from_raw(owner.allocation.buffer);
                // SAFETY: the allocator creates the buffer as described, and `owner` frees it only after the
                // last alias is dropped.
                (handle, unsafe { aliases(lanes, handle, descriptor, owner) }?)
            }
            None => {
                let (handle, owner) = self.allocate(&lanes[0], descriptor)?;
                // SAFETY: the buffer was made from the descriptor, and lives as long as its owner.
                let others = unsafe { aliases(&lanes[1..], handle, descriptor, owner.clone()) }?;
                (handle, [vec![owner], others].concat())
            }
        };
        Ok(WgpuBuffer::new(aliases, handle))
    }

    fn ask(
        &self,
        allocator: &Arc<dyn VulkanAllocator>,
        kind: BufferKind,
        descriptor: &BufferDescriptor<'_>,
    ) -> Result<Allocated> {
        use vk::BufferUsageFlags as Usage;
        let usage = Usage::STORAGE_BUFFER | Usage::UNIFORM_BUFFER | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let mut info = vk::BufferCreateInfo::default().size(descriptor.size).usage(usage);
        if self.families.len() > 1 {
            info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(&self.families);
        }
        let request = VulkanBufferRequest {
            create_info: std::ptr::from_ref(&info).cast(),
            size: descriptor.size,
            purpose: match kind {
                BufferKind::Data => MemoryPurpose::Buffer,
                BufferKind::Weights => MemoryPurpose::Weights,
                _ => MemoryPurpose::Scratch,
            },
            label: descriptor.label.as_deref().unwrap_or_default(),
        };
        match allocator.create_buffer(&request).filter(|allocation| allocation.buffer != 0) {
            Some(allocation) => Ok(Allocated { allocator: allocator.clone(), allocation }),
            None => refuse!(OutOfMemory, "the caller's allocator is out of memory"),
        }
    }

    fn allocate(
        &self,
        lane: &Lane,
        descriptor: &BufferDescriptor<'_>,
    ) -> Result<(vk::Buffer, Arc<resource::Buffer>)> {
        use wgt::BufferUses as Uses;
        let raw_descriptor = wgpu_hal::BufferDescriptor {
            label: descriptor.label.as_deref(),
            size: descriptor.size,
            usage: Uses::STORAGE_READ_WRITE | Uses::UNIFORM | Uses::COPY_SRC | Uses::COPY_DST,
            memory_flags: wgpu_hal::MemoryFlags::empty(),
        };
        let patch = Patch { families: &self.families, ..Patch::default() };
        // SAFETY: the size is within the limits, and the lane takes the buffer over.
        unsafe {
            let device = lane.device.clone().as_hal::<Vulkan>().ok_or_else(foreign)?;
            allocating_unlocked(|| {
                let (raw, _) =
                    patch.apply(|| device.create_buffer(&raw_descriptor)).map_err(errors::from_hal)?;
                Ok::<_, Error>((raw.raw_handle(), wrap(lane, raw, descriptor)?))
            })
        }
    }

    pub fn import(
        &self,
        device: &ash::Device,
        lanes: &[Lane],
        buffer: &HostBuffer,
    ) -> Result<Arc<WgpuBuffer>> {
        let (handle, size) = (vk::Buffer::from_raw(buffer.native.get::<VulkanBuffer>()?.0), buffer.size);
        if handle.is_null() {
            refuse!(Type, "the VkBuffer is null");
        }
        // SAFETY: the caller guarantees that the handle is valid.
        let most = unsafe { device.get_buffer_memory_requirements(handle) }.size;
        if size > most {
            refuse!(Type, "a size of {size} bytes is past the end of the VkBuffer, which has at most {most}");
        }
        // Another import may state a larger size or more usages. The layers above hold each import to the
        // size and usages that it stated.
        let usage = wgt::BufferUsages::STORAGE | wgt::BufferUsages::COPY_SRC | wgt::BufferUsages::COPY_DST;
        let descriptor = BufferDescriptor { label: None, size: most, usage, mapped_at_creation: false };
        self.lent.share(handle.as_raw(), || {
            // SAFETY: the caller guarantees that the buffer stays alive, and that the part which will be used
            // is valid.
            Ok(Arc::new(WgpuBuffer::new(
                unsafe { aliases(lanes, handle, &descriptor, Arc::new(())) }?,
                handle,
            )))
        })
    }
}

/// Makes `buffer` known to each of `lanes`, which will neither destroy nor zero it.
///
/// # Safety
/// `descriptor` describes the buffer, which stays valid as long as `owner`.
unsafe fn aliases(
    lanes: &[Lane],
    buffer: vk::Buffer,
    descriptor: &BufferDescriptor<'_>,
    owner: Arc<dyn Send + Sync>,
) -> Result<Vec<Arc<resource::Buffer>>> {
    let alias = |lane| {
        let owner = owner.clone();
        // SAFETY: by the contract of this function.
        unsafe {
            wrap(lane, hal::Buffer::from_raw_externally_owned(buffer, Box::new(|| drop(owner))), descriptor)
        }
    };
    lanes.iter().map(alias).collect()
}

/// # Safety
/// `descriptor` describes `raw`, a buffer of the lane's `VkDevice`.
unsafe fn wrap(
    lane: &Lane,
    raw: hal::Buffer,
    descriptor: &BufferDescriptor<'_>,
) -> Result<Arc<resource::Buffer>> {
    // SAFETY: by the contract of this function.
    let (buffer, error) = unsafe { lane.device.create_buffer_from_hal(Box::new(raw), descriptor) };
    error.map_or(Ok(buffer), |error| Err(errors::convert(error)))
}

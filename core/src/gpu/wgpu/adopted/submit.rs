//! Buffers and submissions on an adopted device.
//!
//! wgpu-core orders its commands only against those that it knows. A full barrier before and after each
//! submission orders them against the caller's, and against those of our other lanes.

use std::ffi::c_void;
use std::sync::{Arc, Weak};

use ash::vk::{self, Handle as _};
use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use wgpu_core::command::CommandBuffer;
use wgpu_core::resource::{self, BufferDescriptor};
use wgpu_hal::api::Vulkan;
use wgpu_hal::{Device as _, vulkan as hal};
use wgpu_types as wgt;

use super::intercept::{Patch, with_full_subgroups};
use super::relay::with_spare_semaphore;
use super::{allocating_unlocked, image};
use crate::Result;
use crate::error::refuse;
use crate::gpu::host::foreign;
use crate::gpu::vulkan::VulkanBuffer;
use crate::gpu::wgpu::interop::Interop;
use crate::gpu::wgpu::{Buffer, Lane, Pipeline, Texture, errors};
use crate::gpu::{
    BufferKind, HostBuffer, HostTexture, NativeBuffer, QueueLock, Synchronization, VulkanDevice, VulkanQueue,
};
use crate::kernel::Features;

pub struct Adopted {
    device: ash::Device,
    /// The queue of each lane.
    queues: Vec<vk::Queue>,
    /// The timeline semaphore of each lane, whose values are its serial numbers, if there are several.
    fences: Vec<vk::Semaphore>,
    /// Every family that uses our buffers, once.
    families: Vec<u32>,
    lock: Option<Arc<dyn QueueLock>>,
    /// The buffers whose handles the caller has. wgpu-core must know each as one buffer however often it is
    /// imported, or it would put no barrier between a write through one import and a read through another.
    shared: Mutex<FxHashMap<vk::Buffer, Weak<Buffer>>>,
}

impl Adopted {
    /// # Safety
    /// `description` is true of `device`, and each of `lanes` runs on the one of `queues` at its index.
    pub unsafe fn new(
        device: ash::Device,
        description: &VulkanDevice,
        queues: &[VulkanQueue],
        lanes: &[Lane],
    ) -> Result<Self> {
        let mut families: Vec<_> = description.queues.iter().map(|queue| queue.family).collect();
        families.extend(&description.shared_families);
        families.sort_unstable();
        families.dedup();
        // SAFETY: the semaphore is only waited for, and only while its lane lives.
        let fence = |lane: &Lane| match unsafe { lane.device.clone().fence_as_hal::<Vulkan>() }.as_deref() {
            Some(&hal::Fence::TimelineSemaphore(semaphore)) => Ok(semaphore),
            _ => refuse!(
                NotSupported,
                "wgpu avoids timeline semaphores on this driver, so it can use only one VkQueue"
            ),
        };
        let fences = lanes.iter().filter(|_| lanes.len() > 1).map(fence).collect::<Result<_>>()?;
        // SAFETY: the device has these queues.
        let queues = queues
            .iter()
            .map(|queue| unsafe { device.get_device_queue(queue.family, queue.index) })
            .collect();
        Ok(Self {
            device,
            queues,
            fences,
            families,
            lock: description.queue_lock.clone(),
            shared: Mutex::default(),
        })
    }

    fn with_queue<T>(&self, lane: usize, work: impl FnOnce() -> T) -> T {
        struct Unlock<'a>(&'a dyn QueueLock, *mut c_void);
        impl Drop for Unlock<'_> {
            fn drop(&mut self) {
                self.0.unlock(self.1);
            }
        }
        let queue = self.queues[lane].as_raw() as *mut c_void;
        let _unlock = self.lock.as_deref().map(|lock| {
            lock.lock(queue);
            Unlock(lock, queue)
        });
        work()
    }

    /// The buffer that is known by `handle`, or else the one that `make` gives.
    fn share(&self, handle: vk::Buffer, make: impl FnOnce() -> Result<Arc<Buffer>>) -> Result<Arc<Buffer>> {
        let mut shared = self.shared.lock();
        if let Some(known) = shared.get(&handle).and_then(Weak::upgrade) {
            return Ok(known);
        }
        if shared.len() == shared.capacity() {
            shared.retain(|_, buffer| buffer.strong_count() > 0);
            let live = shared.len();
            shared.reserve(live);
        }
        make().inspect(|buffer| drop(shared.insert(handle, Arc::downgrade(buffer))))
    }

    /// A command buffer that makes all earlier writes visible to all that follows, and moves images.
    fn barrier(&self, lane: &Lane, images: &[vk::ImageMemoryBarrier<'_>]) -> Result<Arc<CommandBuffer>> {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stage};
        let memory = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        // SAFETY: the encoder is open and stays so, and the images are valid and in the stated layouts.
        lane.encode(|encoder| unsafe {
            encoder.as_hal_mut::<Vulkan, _, _>(|raw| {
                let Some(raw) = raw else { refuse!(OutOfMemory, "the device is out of memory for commands") };
                let (from, to) = (Stage::ALL_COMMANDS, Stage::ALL_COMMANDS | Stage::HOST);
                self.device.cmd_pipeline_barrier(
                    raw.raw_handle(),
                    from,
                    to,
                    Default::default(),
                    &[memory],
                    &[],
                    images,
                );
                Ok(())
            })
        })
    }
}

/// Makes `buffer` known to `lane`, which will neither destroy nor zero it.
///
/// # Safety
/// `descriptor` is true of the buffer, which stays valid as long as `owner`.
unsafe fn alias(
    lane: &Lane,
    buffer: vk::Buffer,
    descriptor: &BufferDescriptor<'_>,
    owner: Option<Arc<resource::Buffer>>,
) -> Result<Arc<resource::Buffer>> {
    // SAFETY: by the contract of this function.
    unsafe {
        wrap(lane, hal::Buffer::from_raw_externally_owned(buffer, Box::new(|| drop(owner))), descriptor)
    }
}

/// # Safety
/// `descriptor` is true of `raw`, a buffer of the lane's `VkDevice`.
unsafe fn wrap(
    lane: &Lane,
    raw: hal::Buffer,
    descriptor: &BufferDescriptor<'_>,
) -> Result<Arc<resource::Buffer>> {
    // SAFETY: by the contract of this function.
    let (buffer, error) = unsafe { lane.device.create_buffer_from_hal(Box::new(raw), descriptor) };
    error.map_or(Ok(buffer), |error| Err(errors::convert(error)))
}

impl Interop for Adopted {
    /// Goes around wgpu-core, which would zero a buffer on a lane's first use, whoever had written it.
    fn create_buffer(
        &self,
        lanes: &[Lane],
        first_lane: usize,
        kind: BufferKind,
        descriptor: &BufferDescriptor<'_>,
    ) -> Result<Buffer> {
        use wgt::BufferUses as Uses;
        let raw_descriptor = wgpu_hal::BufferDescriptor {
            label: descriptor.label.as_deref(),
            size: descriptor.size,
            usage: Uses::STORAGE_READ_WRITE | Uses::UNIFORM | Uses::COPY_SRC | Uses::COPY_DST,
            memory_flags: wgpu_hal::MemoryFlags::empty(),
        };
        // SAFETY: the size is within the limits, lane 0 takes the buffer over, and each alias holds it.
        let handles = unsafe {
            let device = lanes[0].device.clone().as_hal::<Vulkan>().ok_or_else(foreign)?;
            let patch = Patch { families: &self.families, view_format: None };
            let (handle, owner) = allocating_unlocked(|| {
                let (raw, _) =
                    patch.apply(|| device.create_buffer(&raw_descriptor)).map_err(errors::from_hal)?;
                Ok::<_, crate::Error>((raw.raw_handle(), wrap(&lanes[0], raw, descriptor)?))
            })?;
            let aliases = lanes[1..].iter().map(|lane| alias(lane, handle, descriptor, Some(owner.clone())));
            [Ok(owner.clone())].into_iter().chain(aliases).collect::<Result<Vec<_>>>()?
        };
        if kind == BufferKind::Data {
            lanes[first_lane].clear(&handles[first_lane]);
        }
        Ok(Buffer(handles))
    }

    fn create_pipeline(&self, features: Features, create: &dyn Fn() -> Result<Pipeline>) -> Result<Pipeline> {
        if features.matrices.is_some() { with_full_subgroups(create) } else { create() }
    }

    fn import_buffer(&self, lanes: &[Lane], buffer: &HostBuffer) -> Result<Arc<Buffer>> {
        let (handle, size) = (vk::Buffer::from_raw(buffer.native.get::<VulkanBuffer>()?.0), buffer.size);
        if handle.is_null() {
            refuse!(Type, "the VkBuffer is null");
        }
        // SAFETY: the caller has vouched for the handle.
        let most = unsafe { self.device.get_buffer_memory_requirements(handle) }.size;
        if size > most {
            refuse!(Type, "a size of {size} bytes is past the end of the VkBuffer, which has at most {most}");
        }
        // Another import may state a larger size or more usages. The layers above keep each to its own.
        let usage = wgt::BufferUsages::STORAGE | wgt::BufferUsages::COPY_SRC | wgt::BufferUsages::COPY_DST;
        let descriptor = BufferDescriptor { label: None, size: most, usage, mapped_at_creation: false };
        self.share(handle, || {
            // SAFETY: the caller has vouched for its lifetime, and for the part that will be used.
            let aliases = lanes.iter().map(|lane| unsafe { alias(lane, handle, &descriptor, None) });
            Ok(Arc::new(Buffer(aliases.collect::<Result<_>>()?)))
        })
    }

    fn import_texture(&self, lanes: &[Lane], texture: &HostTexture) -> Result<Texture> {
        image::import(lanes, texture)
    }

    fn export_buffer(&self, buffer: Arc<Buffer>) -> Result<NativeBuffer> {
        // SAFETY: the handle is only read.
        let handle = unsafe { buffer.0[0].clone().as_hal::<Vulkan>().ok_or_else(foreign)?.raw_handle() };
        self.share(handle, || Ok(buffer))?;
        Ok(NativeBuffer::Vulkan(handle.as_raw()))
    }

    fn send(
        &self,
        lanes: &[Lane],
        index: usize,
        commands: Arc<CommandBuffer>,
        synchronization: &Synchronization<'_>,
    ) -> Result<Option<u64>> {
        let lane = &lanes[index];
        let textures =
            synchronization.textures.iter().map(|texture| texture.get()).collect::<Result<Vec<_>>>()?;
        let (arrivals, departures): (Vec<_>, Vec<_>) =
            textures.iter().filter_map(|t| image::barriers(t)).unzip();
        let mut all = vec![self.barrier(lane, &arrivals)?, commands];
        if !textures.is_empty() {
            all.push(image::come_to_rest(lane, index, &textures)?);
        }
        all.push(self.barrier(lane, &departures)?);

        // SAFETY: the semaphores are for the submit that follows, and only this thread is submitting.
        let queue = unsafe { lane.queue.clone().as_hal::<Vulkan>() }.ok_or_else(foreign)?;
        let ours = synchronization.lanes.iter().map(|&(other, serial)| (self.fences[other], serial));
        let theirs =
            synchronization.waits.iter().map(|wait| (vk::Semaphore::from_raw(wait.handle), wait.value));
        for (semaphore, value) in ours.chain(theirs) {
            queue.add_wait_semaphore(semaphore, Some(value), vk::PipelineStageFlags::ALL_COMMANDS);
        }
        for signal in synchronization.signals {
            queue.add_signal_semaphore(vk::Semaphore::from_raw(signal.handle), Some(signal.value));
        }
        let submit = || self.with_queue(index, || lane.queue.submit(&all));
        if lane.has_submitted() { Ok(submit()) } else { with_spare_semaphore(&self.device, submit) }
    }

    fn wait_idle(&self, lane: usize) {
        // SAFETY: the queue is locked. If even this fails, the device is lost and runs nothing.
        let _ = self.with_queue(lane, || unsafe { self.device.queue_wait_idle(self.queues[lane]) });
    }
}

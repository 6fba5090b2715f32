//! One wgpu-core device and its queue: transfers, submission and waiting.
//!
//! Uploads use staging buffers of our own. `Queue::write_buffer` allocates one for each call, and
//! loses the device, which may be the caller's, if that fails.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::Duration;

use parking_lot::Mutex;
use wgpu_core::command::{CommandBuffer, CommandEncoder};
use wgpu_core::device::queue::Queue;
use wgpu_core::device::{Device, WaitIdleError};
use wgpu_core::pipeline::PipelineCache;
use wgpu_core::resource::{Buffer, BufferDescriptor, BufferMapping};
use wgpu_hal::Device as _;
use wgpu_types as wgt;

use super::adopted::allocating_unlocked;
use super::encode::encode;
use super::errors::{self, Errors};
use super::label;
use super::objects::{Unsent, WgpuBuffer};
use crate::Result;
use crate::error::refuse;
use crate::gpu::device::refusal;
use crate::gpu::{Op, Recycler};

/// How often a wait checks whether a held submission has been sent.
const HELD_POLL_INTERVAL: Duration = Duration::from_micros(250);

/// The part of a submission that wgpu-core encodes.
pub(super) struct Batch {
    pub commands: Option<Arc<CommandBuffer>>,
    /// The tokens of the batch's uploads, to be dropped once the batch reaches the queue.
    #[cfg_attr(target_vendor = "apple", expect(dead_code))]
    pub unsent: Vec<Unsent>,
}

struct Upload {
    staging: Arc<Buffer>,
    destination: Arc<Buffer>,
    offset: u64,
    size: u64,
}

impl Upload {
    fn encode(&self, encoder: &Arc<CommandEncoder>) {
        encoder.copy_buffer_to_buffer(
            self.staging.clone(),
            0,
            self.destination.clone(),
            self.offset,
            Some(self.size),
        );
    }
}

#[derive(Default)]
struct Uploads {
    /// New buffers that are to be zeroed, if they are still there.
    clears: Vec<(Weak<Buffer>, Unsent)>,
    pending: Vec<Upload>,
    unsent: Vec<Unsent>,
    /// Staging buffers with the serial numbers of the submissions that read them.
    in_flight: VecDeque<(u64, Arc<Buffer>)>,
    idle: Recycler<Arc<Buffer>>,
}

pub(super) struct Lane {
    pub index: usize,
    uploads: Mutex<Uploads>,
    pub pipeline_cache: OnceLock<Arc<PipelineCache>>,
    pub errors: Errors,
    pub queue: Arc<Queue>,
    pub device: Arc<Device>,
    /// For submissions that were held: the serial number that each was promised, and the one that wgpu-core gave it.
    /// The two drift apart, since wgpu-core also counts each mapping.
    renumbered: Mutex<VecDeque<(u64, u64)>>,
    submitted: AtomicU64,
    completed: AtomicU64,
}

impl Lane {
    pub fn new(index: usize, errors: Errors, device: Arc<Device>, queue: Arc<Queue>) -> Self {
        Self {
            index,
            uploads: Mutex::default(),
            pipeline_cache: OnceLock::new(),
            errors,
            queue,
            device,
            renumbered: Mutex::default(),
            submitted: 0.into(),
            completed: 0.into(),
        }
    }

    pub fn create_buffer(&self, descriptor: &BufferDescriptor<'_>) -> Result<Arc<Buffer>> {
        allocating_unlocked(|| self.device.create_buffer_inner(descriptor).map_err(errors::convert))
    }

    /// Zeroes a new buffer at the start of the next submission.
    #[cfg_attr(target_vendor = "apple", expect(dead_code))]
    pub fn clear(&self, buffer: &WgpuBuffer) {
        let clears = &mut self.uploads.lock().clears;
        if clears.len() == clears.capacity() {
            clears.retain(|(buffer, _)| buffer.strong_count() > 0);
            clears.reserve(clears.len());
        }
        clears.push((Arc::downgrade(&buffer.on(self.index)), buffer.start_upload()));
    }

    pub fn has_clears(&self) -> bool {
        self.uploads.lock().clears.iter().any(|(buffer, _)| buffer.strong_count() > 0)
    }

    /// A staging buffer that holds `data`.
    pub fn stage(&self, data: &[u8]) -> Result<Arc<Buffer>> {
        let size = (data.len() as u64).next_multiple_of(4);
        let capacity = Recycler::<()>::size_for(size, self.device.limits().max_buffer_size);
        let recycled = self.uploads.lock().idle.take(capacity);
        let usage = wgt::BufferUsages::MAP_WRITE | wgt::BufferUsages::COPY_SRC;
        let descriptor =
            BufferDescriptor { label: label("upload"), size: capacity, usage, mapped_at_creation: false };
        let staging = recycled.map_or_else(|| self.create_buffer(&descriptor), Ok)?;
        self.write_in_place(&staging, 0, data)?;
        Ok(staging)
    }

    pub fn write(&self, staging: Arc<Buffer>, destination: &WgpuBuffer, offset: u64, length: usize) {
        let size = (length as u64).next_multiple_of(4);
        let mut uploads = self.uploads.lock();
        uploads.pending.push(Upload { staging, destination: destination.on(self.index), offset, size });
        uploads.unsent.push(destination.start_upload());
    }

    pub fn write_in_place(&self, buffer: &Arc<Buffer>, offset: u64, data: &[u8]) -> Result<()> {
        self.map(buffer, wgt::MapMode::Write, offset, data.len(), |mapping, start| {
            let (mut bytes, mut padding) = mapping.write_slice().into_slice(start..).split_at(data.len());
            bytes.copy_from_slice(data);
            padding.fill(0);
        })
    }

    pub fn read_in_place(&self, buffer: &Arc<Buffer>, offset: u64, data: &mut [u8]) -> Result<()> {
        let length = data.len();
        self.map(buffer, wgt::MapMode::Read, offset, length, |mapping, start| {
            data.copy_from_slice(&mapping.read_slice()[start..start + length]);
        })
    }

    /// Makes wgpu-core zero a new buffer in host memory now, so that no dispatch waits for its pages.
    pub fn commit(&self, buffer: &Arc<Buffer>) -> Result<()> {
        // While it zeroes, wgpu-core holds a lock that a submit needs, so zero in small parts.
        const PART: u64 = 1 << 20;
        (0..buffer.size()).step_by(PART as usize).try_for_each(|offset| {
            self.map(
                buffer,
                wgt::MapMode::Write,
                offset,
                PART.min(buffer.size() - offset) as usize,
                |_, _| {},
            )
        })
    }

    /// Maps an idle buffer for the length of `access`, which is told where `offset` lies in the mapping.
    fn map(
        &self,
        buffer: &Arc<Buffer>,
        mode: wgt::MapMode,
        offset: u64,
        length: usize,
        access: impl FnOnce(&BufferMapping, usize),
    ) -> Result<()> {
        let start = offset - offset % wgt::MAP_ALIGNMENT;
        let size = Some((offset + length as u64).next_multiple_of(4) - start);
        self.errors.capture(|| {
            buffer.map_async(mode, start, size, None);
            // No submission uses the buffer, so one poll maps it.
            self.device.poll(wgt::PollType::Poll).map_err(wait_error)?;
            let mapped = buffer.get_mapped_range(start, size).map_err(errors::convert);
            let result = mapped.map(|mapping| access(&mapping, (offset - start) as usize));
            buffer.unmap();
            result
        })
    }

    /// Makes a command buffer of what `work` encodes.
    pub fn encode(
        &self,
        work: impl FnOnce(&Arc<CommandEncoder>) -> Result<()>,
    ) -> Result<Arc<CommandBuffer>> {
        self.errors.capture(|| {
            let encoder = self.device.create_command_encoder(&wgt::CommandEncoderDescriptor { label: None });
            work(&encoder)?;
            Ok(encoder.finish(&wgt::CommandBufferDescriptor { label: None }))
        })
    }

    /// Encodes the pending uploads and then `ops`. `finish` makes a submission of them, and gives its serial number.
    pub fn submit(&self, ops: &[Op], finish: impl FnOnce(Batch) -> Result<u64>) -> Result<u64> {
        let mut state = self.uploads.lock();
        let Uploads { clears, pending, unsent, .. } = &mut *state;
        let encode_all = |encoder: &Arc<CommandEncoder>| {
            let new_buffers = clears.iter().filter_map(|(buffer, _)| buffer.upgrade());
            new_buffers.for_each(|buffer| encoder.clear_buffer(buffer, 0, None));
            pending.iter().for_each(|upload| upload.encode(encoder));
            encode(encoder, self.index, ops)
        };
        let is_empty = clears.is_empty() && pending.is_empty() && ops.is_empty();
        let commands = (!is_empty).then(|| self.encode(encode_all)).transpose().map_err(|error| {
            // A write to a buffer that the caller has destroyed must not fail the submits that follow.
            pending.retain(|upload| self.can_encode(upload));
            refusal(error)
        })?;
        unsent.extend(clears.drain(..).map(|(_, unsent)| unsent));
        let (uploads, unsent) = (std::mem::take(pending), std::mem::take(unsent));
        drop(state);
        let serial = finish(Batch { commands, unsent })?;
        self.uploads.lock().in_flight.extend(uploads.into_iter().map(|upload| (serial, upload.staging)));
        Ok(serial)
    }

    /// Runs `submit`, which submits to the queue, and returns the serial number that it was `promised` or is given.
    pub fn send(&self, promised: Option<u64>, submit: impl FnOnce() -> Option<u64>) -> Result<u64> {
        self.errors.capture(|| {
            let Some(given) = submit() else { refuse!(Unknown, "the device was lost during a submit") };
            if let Some(promised) = promised {
                let (mut renumbered, completed) =
                    (self.renumbered.lock(), self.completed.load(Ordering::Acquire));
                while renumbered.pop_front_if(|(serial, _)| *serial < completed).is_some() {}
                renumbered.push_back((promised, given));
            }
            let serial = promised.unwrap_or(given);
            self.submitted.store(serial, Ordering::Release);
            Ok(serial)
        })
    }

    /// A value of the lane's fence that is reached once the submission `serial`, which has been sent, is done.
    pub fn fence_value(&self, serial: u64) -> u64 {
        let renumbered = self.renumbered.lock();
        let index = renumbered.partition_point(|&(promised, _)| promised < serial);
        renumbered.get(index).map_or(serial, |&(_, given)| given)
    }

    fn can_encode(&self, upload: &Upload) -> bool {
        let trial = self.encode(|encoder| {
            upload.encode(encoder);
            Ok(())
        });
        trial.is_ok()
    }

    /// Whether the submission `serial` is done within `timeout`. It asks the fence directly, since a poll of
    /// wgpu-core waits for any submit that is under way.
    pub fn wait(&self, serial: u64, timeout: Option<Duration>) -> Result<bool> {
        if serial <= self.completed.load(Ordering::Acquire) {
            return Ok(true);
        }
        if serial > self.submitted.load(Ordering::Acquire) {
            std::thread::sleep(timeout.unwrap_or(Duration::MAX).min(HELD_POLL_INTERVAL));
            return Ok(false);
        }
        let value = self.fence_value(serial);
        #[cfg(target_vendor = "apple")]
        let answer = self.wait_on::<wgpu_hal::api::Metal>(value, timeout);
        #[cfg(not(target_vendor = "apple"))]
        let answer = self.wait_on::<wgpu_hal::api::Vulkan>(value, timeout);
        #[cfg(windows)]
        let answer = answer.or_else(|| self.wait_on::<wgpu_hal::api::Dx12>(value, timeout));
        let is_done = answer.unwrap_or_else(|| {
            match self.device.poll(wgt::PollType::Wait { submission_index: Some(value), timeout }) {
                Err(WaitIdleError::Timeout) => Ok(false),
                polled => polled.map(|_| true).map_err(wait_error),
            }
        })?;
        if is_done {
            #[cfg(windows)]
            super::d3d12::check_removal(&self.device)?;
            self.completed.fetch_max(serial, Ordering::AcqRel);
        }
        Ok(is_done)
    }

    /// `None` if the device is of another back end than `A`, as a caller's may be.
    fn wait_on<A: wgpu_hal::Api>(&self, value: u64, timeout: Option<Duration>) -> Option<Result<bool>> {
        // SAFETY: the fence is the device's, it is only waited for, and `value` has been submitted.
        unsafe {
            let (device, fence) =
                (self.device.clone().as_hal::<A>()?, self.device.clone().fence_as_hal::<A>()?);
            Some(device.wait(&fence, value, timeout).map_err(errors::from_hal))
        }
    }

    pub fn reclaim(&self) -> Result<()> {
        let completed = self.completed.load(Ordering::Acquire);
        self.device.poll(wgt::PollType::Poll).map_err(wait_error)?;
        let mut uploads = self.uploads.lock();
        while let Some((_, staging)) = uploads.in_flight.pop_front_if(|(used, _)| *used <= completed) {
            uploads.idle.give(staging.size(), staging);
        }
        Ok(())
    }

    pub fn has_submitted(&self) -> bool {
        self.submitted.load(Ordering::Acquire) > 0
    }

    /// Waits for all submissions, and returns whether that succeeded. It retries, since a wait that fails for
    /// lack of memory may succeed later.
    pub fn finish(&self) -> bool {
        let serial = self.submitted.load(Ordering::Acquire);
        (0..3).any(|_| self.wait(serial, None).is_ok())
    }
}

fn wait_error(error: WaitIdleError) -> crate::Error {
    match error {
        WaitIdleError::Device(error) => errors::convert(error),
        other => errors::describe(false, &other),
    }
}

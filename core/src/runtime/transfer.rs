//! Writes and reads between the host and the device. Each takes place on the queue that owns the buffer.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::Mutex;

use super::timeline::{Point, TimelineState};
use super::{CallbackMode, Context, Future};
use crate::command::Pins;
use crate::error::refuse;
use crate::gpu::{BufferKind, Gpu, Object, Op, Recycler, Synchronization};
use crate::graph::Descriptor;
use crate::resource::{Buffer, Named, Tensor};
use crate::{Error, ErrorKind, Result};

/// The idle readback buffers of each lane.
pub(super) struct Readbacks {
    gpu: Arc<Gpu>,
    idle: Vec<Mutex<Recycler<Object>>>,
}

/// A copy to a readback buffer that has been submitted.
pub(crate) struct Download {
    readbacks: Arc<Readbacks>,
    readback: Object,
    capacity: u64,
    /// Where the wanted bytes start in it, since a copy covers whole words.
    skip: u64,
    pub point: Point,
}

/// How far a blocking read has come when it leaves the timeline's lock.
enum ReadProgress {
    /// The range was empty, or was read in place.
    Done,
    Submitted(Download),
}

impl Readbacks {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self { gpu: gpu.clone(), idle: (0..gpu.capabilities.lanes).map(|_| Mutex::default()).collect() }
    }

    fn take(&self, lane: usize, capacity: u64) -> Result<Object> {
        let recycled = self.idle[lane].lock().take(capacity);
        let create = || {
            self.gpu.create(|device| device.create_buffer("readback", capacity, BufferKind::Readback, lane))
        };
        recycled.map_or_else(create, Ok)
    }
}

impl Download {
    fn finish(self, data: &mut [u8]) -> Result<()> {
        let (Readbacks { gpu, idle }, lane) = (&*self.readbacks, self.point.lane);
        gpu.call(|device| {
            device.read_in_place(lane, &self.readback, self.skip, data)?;
            idle[lane].lock().give(self.capacity, self.readback);
            Ok(())
        })
    }

    /// Returns the `size` bytes that were downloaded. The submission must be done.
    pub fn into_bytes(self, size: u64) -> Result<Vec<u8>> {
        let mut data = zeroed(size)?;
        self.finish(&mut data).map(|()| data)
    }
}

impl Context {
    /// Creates a tensor that only builders can use, and that the graphs built from it share.
    pub fn create_constant_tensor(
        &self,
        descriptor: &Descriptor,
        data: &[u8],
        label: &str,
    ) -> Result<Tensor> {
        let tensor = self.settled(Tensor::allocate_constant(self.store(), descriptor, label))?;
        check_whole(&tensor, data.len())?;
        self.write(tensor.buffer(), 0, data)?;
        Ok(tensor)
    }

    /// Copies `data` before it returns. Its length and `offset` are multiples of 4.
    pub fn write_buffer(&self, buffer: &Buffer, offset: u64, data: &[u8]) -> Result<()> {
        self.check_buffer(buffer, offset, data.len() as u64, true)?;
        if !offset.is_multiple_of(4) || !data.len().is_multiple_of(4) {
            refuse!(Type, "a write of {} bytes at offset {offset}: both must be multiples of 4", data.len());
        }
        self.write(buffer, offset, data)
    }

    /// Waits for the earlier work of the buffer's queue and reads any range.
    pub fn read_buffer(&self, buffer: &Buffer, offset: u64, data: &mut [u8]) -> Result<()> {
        self.check_buffer(buffer, offset, data.len() as u64, false)?;
        self.read(buffer, offset, data)
    }

    /// The future form of [`Self::read_buffer`]. Destroying the buffer before the callback fails it.
    pub fn read_buffer_async(
        &self,
        buffer: &Buffer,
        offset: u64,
        size: u64,
        mode: CallbackMode,
        callback: impl FnOnce(Result<Vec<u8>>) + Send + 'static,
    ) -> Future {
        let (checked, resource) = (self.check_buffer(buffer, offset, size, false), buffer.resource.clone());
        let alive = move || resource.check(&resource.store);
        self.read_async(checked.map(|()| (buffer, offset, size)), alive, mode, callback)
    }

    /// `writeTensor()`. It copies `data` before it returns.
    pub fn write_tensor(&self, tensor: &Tensor, data: &[u8]) -> Result<()> {
        self.check_tensor(tensor, 0, 0, true)?;
        check_whole(tensor, data.len())?;
        self.write(tensor.buffer(), tensor.offset(), data)
    }

    /// Writes part of a tensor. The range starts at a multiple of 4 bytes, and ends at one or at the tensor's
    /// end.
    pub fn write_tensor_at(&self, tensor: &Tensor, offset: u64, data: &[u8]) -> Result<()> {
        let size = data.len() as u64;
        self.check_tensor(tensor, offset, size, true)?;
        if !offset.is_multiple_of(4) || !(size.is_multiple_of(4) || offset + size == tensor.byte_length()) {
            refuse!(
                Type,
                "a write of {size} bytes at offset {offset} must start at a multiple of 4, and end at one or \
                 at the end of {}",
                tensor.name()
            );
        }
        self.write(tensor.buffer(), tensor.offset() + offset, data)
    }

    /// `readTensor()`, blocking.
    pub fn read_tensor(&self, tensor: &Tensor, data: &mut [u8]) -> Result<()> {
        self.check_tensor(tensor, 0, 0, false)?;
        check_whole(tensor, data.len())?;
        self.read(tensor.buffer(), tensor.offset(), data)
    }

    /// Reads any range of a tensor's bytes.
    pub fn read_tensor_at(&self, tensor: &Tensor, offset: u64, data: &mut [u8]) -> Result<()> {
        self.check_tensor(tensor, offset, data.len() as u64, false)?;
        self.read(tensor.buffer(), tensor.offset() + offset, data)
    }

    /// `readTensor()`. Destroying the tensor before the callback fails it.
    pub fn read_tensor_async(
        &self,
        tensor: &Tensor,
        mode: CallbackMode,
        callback: impl FnOnce(Result<Vec<u8>>) + Send + 'static,
    ) -> Future {
        let range = (tensor.buffer(), tensor.offset(), tensor.byte_length());
        let (checked, tensor) = (self.check_tensor(tensor, 0, 0, false), tensor.clone());
        let alive = move || tensor.check(&tensor.buffer().resource.store);
        self.read_async(checked.map(|()| range), alive, mode, callback)
    }

    fn check_buffer(&self, buffer: &Buffer, offset: u64, size: u64, write: bool) -> Result<()> {
        buffer.resource.check(self.store())?;
        check_access(buffer, buffer.resource.name(), write)?;
        buffer.check_range(offset, size)
    }

    fn check_tensor(&self, tensor: &Tensor, offset: u64, size: u64, write: bool) -> Result<()> {
        tensor.check(self.store())?;
        check_access(tensor.buffer(), tensor.name(), write)?;
        let length = tensor.byte_length();
        if offset.checked_add(size).is_none_or(|end| end > length) {
            refuse!(
                Type,
                "{size} bytes at offset {offset} do not fit in {}, which has {length}",
                tensor.name()
            );
        }
        Ok(())
    }

    fn write(&self, buffer: &Buffer, offset: u64, data: &[u8]) -> Result<()> {
        let (timeline, resource) = (self.timeline(), &buffer.resource);
        timeline.write(|state| state.ownership.read().owner(resource), &resource.pin()?, offset, data)?;
        if resource.is_exposed() {
            timeline.lock(|state| state.flush(resource.queue.load(Relaxed)))?;
        }
        Ok(())
    }

    pub(super) fn read(&self, buffer: &Buffer, offset: u64, data: &mut [u8]) -> Result<()> {
        let (store, timeline, size) = (self.store(), self.timeline(), data.len() as u64);
        let owner = |state: &TimelineState| state.ownership.read().owner(&buffer.resource);
        store.gpu.check_can_wait()?;
        // Waiting and then reading in place saves a submission and a copy, unless more work comes first.
        if store.gpu.capabilities.mapped_memory
            && let Some(last) = timeline.lock_with_room(None, owner, TimelineState::flush)?
        {
            self.settled(store.gpu.wait(last.lane, last.serial, Duration::MAX))?;
        }
        let allocate = |lane| self.readbacks().take(lane, self.capacity(offset, size));
        let read = timeline.lock_for_transfer(owner, allocate, |state, queue, readback| match readback {
            Some(readback) => Ok(Some(ReadProgress::Submitted(
                self.download(state, queue, buffer, offset, size, readback)?,
            ))),
            None if size == 0 => Ok(Some(ReadProgress::Done)),
            None if state.can_map(queue) => {
                let (lane, memory) = (store.lane(queue), buffer.resource.pin()?);
                store.gpu.call(|device| device.read_in_place(lane, &memory.object, offset, data))?;
                Ok(Some(ReadProgress::Done))
            }
            None => Ok(None),
        })?;
        let ReadProgress::Submitted(download) = read else { return Ok(()) };
        timeline.wait(download.point, Duration::MAX)?;
        self.settled(download.finish(data))
    }

    /// Reads `range`, which is a buffer, an offset and a size. `alive` checks at delivery that the source has
    /// not been destroyed.
    pub(super) fn read_async(
        &self,
        range: Result<(&Buffer, u64, u64)>,
        alive: impl FnOnce() -> Result<()> + Send + 'static,
        mode: CallbackMode,
        callback: impl FnOnce(Result<Vec<u8>>) + Send + 'static,
    ) -> Future {
        let interrupted = |cause| {
            Error::new(ErrorKind::InvalidState, format_args!("the read was still pending when {cause}"))
        };
        let callback = move |result: Result<Vec<u8>>| {
            callback(result.and_then(|data| alive().map(|()| data).map_err(interrupted)));
        };
        self.start(mode, callback, |promise| {
            let (buffer, offset, size) = range?;
            let owner = |state: &TimelineState| state.ownership.read().owner(&buffer.resource);
            let allocate = |lane| self.readbacks().take(lane, self.capacity(offset, size));
            self.timeline().lock_for_transfer(owner, allocate, |state, queue, readback| {
                let download = match readback {
                    Some(readback) => Some(self.download(state, queue, buffer, offset, size, readback)?),
                    None if size == 0 => None,
                    None => return Ok(None),
                };
                let (point, promise) = (download.as_ref().map(|download| download.point), promise.take());
                let fetch = move |()| download.map_or(Ok(Vec::new()), |download| download.into_bytes(size));
                state.notify(point, Box::new(|done| promise.complete(done.and_then(fetch))));
                Ok(Some(()))
            })
        })
    }

    /// Submits the copy of a range that is not empty, on the queue that `queue` picks.
    pub(super) fn start_download(
        &self,
        queue: impl Fn(&TimelineState) -> Result<usize>,
        buffer: &Buffer,
        offset: u64,
        size: u64,
    ) -> Result<Download> {
        let allocate = |lane| self.readbacks().take(lane, self.capacity(offset, size));
        self.timeline().lock_for_transfer(queue, allocate, |state, queue, readback| {
            readback.map(|readback| self.download(state, queue, buffer, offset, size, readback)).transpose()
        })
    }

    /// The size of the readback buffer for a range.
    fn capacity(&self, offset: u64, size: u64) -> u64 {
        let words = (offset % 4 + size).next_multiple_of(4);
        Recycler::<()>::size_for(words, self.store().target().max_buffer_bytes).max(words)
    }

    fn download(
        &self,
        state: &mut TimelineState,
        queue: usize,
        buffer: &Buffer,
        offset: u64,
        size: u64,
        readback: &Object,
    ) -> Result<Download> {
        let (readbacks, capacity) = (self.readbacks().clone(), self.capacity(offset, size));
        let (memory, skip) = (buffer.resource.pin()?, offset % 4);
        let source = memory.range(offset - skip, (skip + size).next_multiple_of(4));
        let ops = vec![Op::Download { source, readback: readback.clone() }];
        let point = state.submit(queue, ops, &Synchronization::default(), None, || Pins::of(vec![memory]))?;
        Ok(Download { readbacks, readback: readback.clone(), capacity, skip, point })
    }
}

fn check_access(buffer: &Buffer, name: Named<'_>, write: bool) -> Result<()> {
    let (allowed, flag) =
        if write { (buffer.writable(), "writable") } else { (buffer.readable(), "readable") };
    if !allowed {
        buffer.check_copies(!write, write, "the host transfers data by copying")?;
        refuse!(Type, "{name} was not created {flag}");
    }
    Ok(())
}

fn check_whole(tensor: &Tensor, length: usize) -> Result<()> {
    if length as u64 != tensor.byte_length() {
        let (name, descriptor, needs) = (tensor.name(), tensor.descriptor(), tensor.byte_length());
        refuse!(Type, "{name} is {descriptor}, which has {needs} bytes, but the data has {length}");
    }
    Ok(())
}

fn zeroed(size: u64) -> Result<Vec<u8>> {
    let mut data = Vec::new();
    match usize::try_from(size) {
        Ok(size) if data.try_reserve_exact(size).is_ok() => data.resize(size, 0),
        _ => refuse!(OutOfMemory, "the host has no room for the {size} bytes of a read"),
    }
    Ok(data)
}

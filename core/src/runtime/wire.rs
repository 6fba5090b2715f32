//! What the wire needs of a context: loans for its client, and the queue for its server.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::ownership::Order;
use super::timeline::{Point, TimelineState};
use super::transfer::Download;
use super::{Context, Queue};
use crate::Result;
use crate::command::Pins;
use crate::error::refuse;
use crate::gpu::{Borrowed, Op, Synchronization};
use crate::resource::{Buffer, ImportOptions, Memory, Resource, Texture};

impl Context {
    /// The buffer that this client's server has lent it as `name`. It waits for the server's answer.
    pub fn borrow_buffer(&self, name: &str, options: &ImportOptions<'_>) -> Result<Buffer> {
        self.borrow(name, |borrowed| {
            let Borrowed::Buffer { buffer, is_read_only } = borrowed else {
                refuse!(Type, "the loan {name:?} is a texture")
            };
            let buffer = self.import_buffer(&buffer, &labelled(options, name), ())?;
            buffer.resource.is_read_only.store(is_read_only, Relaxed);
            Ok(buffer)
        })
    }

    /// Like [`Self::borrow_buffer`], for a texture.
    pub fn borrow_texture(&self, name: &str, options: &ImportOptions<'_>) -> Result<Texture> {
        self.borrow(name, |borrowed| {
            let Borrowed::Texture { texture, is_read_only } = borrowed else {
                refuse!(Type, "the loan {name:?} is a buffer")
            };
            let texture = self.import_texture(&texture, &labelled(options, name), ())?;
            texture.resource.is_read_only.store(is_read_only, Relaxed);
            Ok(texture)
        })
    }

    /// Imports inside the gate, so that no remote object outlives the context's destruction.
    fn borrow<T>(&self, name: &str, import: impl FnOnce(Borrowed) -> Result<T>) -> Result<T> {
        self.settled(self.store().gpu.call(|device| import(device.borrow(name)?)))
    }
}

/// A loan's name stands in for a missing label.
fn labelled<'a>(options: &ImportOptions<'a>, name: &'a str) -> ImportOptions<'a> {
    ImportOptions { label: if options.label.is_empty() { name } else { options.label }, ..*options }
}

/// The server has checked all ranges and accesses. These methods only check that the queue owns the host's
/// resources.
impl Queue {
    fn owning(&self, state: &TimelineState, resources: &[Arc<Resource>]) -> Result<usize> {
        let order = Order { queue: self.index, ..Order::default() };
        state.ownership.read().check_uses(&order, resources.iter()).map(|()| self.index)
    }

    pub(crate) fn submit_for_client(
        &self,
        mut ops: Vec<Op>,
        mut memory: Vec<Arc<Memory>>,
        lent: &[Arc<Resource>],
    ) -> Result<Point> {
        let submit = |state: &mut TimelineState, queue| {
            let (ops, pins) = (std::mem::take(&mut ops), || Pins::of(std::mem::take(&mut memory)));
            state.submit(queue, ops, &Synchronization::default(), None, pins)
        };
        self.context.timeline().lock_with_room(None, |state| self.owning(state, lent), submit)
    }

    pub(crate) fn write_for_client(&self, buffer: &Buffer, offset: u64, data: &[u8]) -> Result<()> {
        let owner = |state: &TimelineState| self.owning(state, std::slice::from_ref(&buffer.resource));
        self.context.timeline().write(owner, &buffer.resource.pin()?, offset, data).map(drop)
    }

    pub(crate) fn download_for_client(&self, buffer: &Buffer, offset: u64, size: u64) -> Result<Download> {
        let owner = |state: &TimelineState| self.owning(state, std::slice::from_ref(&buffer.resource));
        self.context.start_download(owner, buffer, offset, size)
    }

    /// Submits any staged writes. Returns the submission after which they are done, unless they already are.
    pub(crate) fn flush_writes(&self) -> Result<Option<Point>> {
        self.context.timeline().lock(|state| state.flush(self.index))
    }

    /// Whether a submission is done within `timeout`, also on a device that the library may not wait for.
    pub(crate) fn reaches(&self, point: Point, timeout: Duration) -> Result<bool> {
        let (timeline, gpu) = (self.context.timeline(), &self.context.store().gpu);
        if gpu.capabilities.can_wait {
            return timeline.wait(point, timeout);
        }
        if !gpu.is_done(point.lane, point.serial)? {
            std::thread::sleep(timeout);
            return Ok(false);
        }
        timeline.poll();
        Ok(true)
    }
}

//! Recording into the caller's encoders, and the tickets that keep resources alive until the caller says what
//! became of an encoder.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use smallvec::SmallVec;

use super::ownership::Order;
use super::{Context, Queue, Timeline};
use crate::Result;
use crate::command::{CommandBuffer, Execution, Pins, Replay};
use crate::error::refuse;
use crate::gpu::{HostEncoder, Synchronization};
use crate::resource::Resource;

impl Queue {
    /// Records passes into the caller's encoder, as work of this queue. The caller must submit the slices of
    /// an execution in the order of these calls. A refusal leaves the encoder as it was.
    ///
    /// With a `VkCommandBuffer` it neither submits nor waits. It therefore refuses a resource whose zeros, latest
    /// write or latest submit have yet to be sent by [`crate::Context::flush`].
    pub fn record(&self, encoder: &HostEncoder, command_buffers: &[&CommandBuffer]) -> Result<Ticket> {
        let (store, timeline) = (self.context.store(), self.context.timeline());
        let upload = &|memory: &_, data: &_| timeline.write(|_| Ok(self.index), memory, 0, data).map(drop);
        let mut replay = self.context.settled(Replay::new(store, self.index, command_buffers, upload))?;
        let recording = match encoder.is_native() {
            true => self.context.settled(self.encode(encoder, &mut replay)),
            false => timeline.lock(|state| {
                state.retire()?;
                state.flush(self.index)?;
                self.encode(encoder, &mut replay)
            }),
        }?;
        Ok(Ticket { queue: self.clone(), recording: Some(recording) })
    }

    fn encode(&self, encoder: &HostEncoder, replay: &mut Replay<'_>) -> Result<Recording> {
        let order = Order { queue: self.index, ..Order::default() };
        self.context.timeline().ownership.read().check_uses(&order, replay.resources())?;
        replay.check()?;
        let gpu = &self.context.store().gpu;
        gpu.call(|device| {
            for resource in replay.resources().filter(|_| encoder.is_native()) {
                let memory = resource.pin()?;
                if device.awaits_upload(&memory.object) || !gpu.has_flushed(memory.flush.load(Relaxed)) {
                    let name = resource.name();
                    refuse!(
                        InvalidState,
                        "{name} has been created, written or submitted since the last flush: flush the context, then record"
                    );
                }
            }
            device.record(encoder, &replay.ops)
        })?;
        let resources: SmallVec<[_; 4]> = replay.resources().cloned().collect();
        for resource in &resources {
            resource.tickets.fetch_add(1, Relaxed);
        }
        let mut pins = replay.commit();
        pins.ops.push(std::mem::take(&mut replay.ops));
        let is_native = encoder.is_native();
        self.context.timeline().recordings.open.fetch_add(is_native.into(), Relaxed);
        Ok(Recording { is_native, pins, resources, executions: replay.executions().cloned().collect() })
    }
}

/// Tracks recordings into native command buffers. Unlike WebGPU's, those keep no object alive themselves.
#[derive(Default)]
pub(super) struct Recordings {
    /// How many tickets are not retired.
    open: AtomicUsize,
    /// The flush that sends the last marker.
    flush: AtomicU64,
}

impl Timeline {
    /// Refuses if a recording may be running whose end the library has no way to wait for.
    fn check_recordings(&self) -> Result<()> {
        let (gpu, Recordings { open, flush }) = (&self.store.gpu, &self.recordings);
        let is_unknown = open.load(Relaxed) > 0 || !gpu.has_flushed(flush.load(Relaxed));
        if is_unknown && gpu.capabilities.holds_submissions && gpu.loss().is_none() {
            refuse!(
                InvalidState,
                "a recording may still be running: retire each ticket as completed or abandoned, or as submitted and then flush"
            );
        }
        Ok(())
    }

    /// Submits a marker behind the recordings that are not retired, so that closing the device waits for them.
    pub(super) fn follow_recordings(self: &Arc<Self>) -> Result<()> {
        self.check_recordings()?;
        for lane in (0..self.store.gpu.capabilities.lanes).filter(|_| self.recordings.open.load(Relaxed) > 0)
        {
            // A failure loses the context, and closing it then waits for the whole queue.
            let _ = self.lock(|state| {
                state.submit(lane, Vec::new(), &Synchronization::default(), None, Pins::default)
            });
        }
        Ok(())
    }
}

impl Context {
    /// Like [`Self::destroy`], but refuses where that would have to leak the device's objects. That is when
    /// the context has its queues only in [`Self::flush`], and a recording is neither known to be done nor
    /// followed by a flushed marker.
    pub fn try_destroy(&self) -> Result<()> {
        self.timeline().check_recordings().map(|()| self.destroy())
    }
}

struct Recording {
    is_native: bool,
    pins: Pins,
    resources: SmallVec<[Arc<Resource>; 4]>,
    executions: Vec<Execution>,
}

/// Holds what a recording uses until the caller says what became of its encoder. Dropping it counts as
/// [`Self::submitted`].
#[must_use]
pub struct Ticket {
    queue: Queue,
    recording: Option<Recording>,
}

impl Ticket {
    /// Says that the encoder has been submitted for the last time. The library submits a marker after it, and lets go
    /// of the resources once that is done.
    pub fn submitted(mut self) -> Result<()> {
        self.follow()
    }

    /// Says that the device has finished with the encoder, which will not be submitted again.
    /// What it uses may be freed at once.
    pub fn completed(mut self) {
        self.let_go(|_| {});
    }

    /// Says that the encoder will never be submitted. The executions that it advanced start over.
    pub fn abandon(mut self) -> Result<()> {
        self.let_go(Execution::reset);
        Ok(())
    }

    fn take(&mut self) -> Option<Recording> {
        let recording = self.recording.take()?;
        for resource in &recording.resources {
            resource.tickets.fetch_sub(1, Relaxed);
        }
        self.queue.context.timeline().recordings.open.fetch_sub(recording.is_native.into(), Relaxed);
        Some(recording)
    }

    fn let_go(&mut self, each_execution: impl FnMut(&Execution)) {
        let Some(recording) = self.take() else { return };
        recording.executions.iter().for_each(each_execution);
        self.queue.context.store().gpu.postpone_releases(|| drop(recording));
    }

    fn follow(&mut self) -> Result<()> {
        let Some(Recording { pins, .. }) = self.take() else { return Ok(()) };
        let timeline = self.queue.context.timeline();
        timeline.recordings.flush.fetch_max(timeline.store.gpu.next_flush(), Relaxed);
        timeline.lock(|state| {
            state.retire()?;
            // This empty submission is the marker. It follows the caller's submission, so it is done only
            // after that.
            state.submit(self.queue.index, Vec::new(), &Synchronization::default(), None, || pins).map(drop)
        })
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        // A failure loses the context, which is how the caller hears of it.
        let _ = self.follow();
    }
}

//! Queues: submission, signals, waits and transfers.

use std::sync::Arc;
use std::time::Duration;

use super::ownership::Order;
use super::timeline::{Point, TimelineState};
use super::{CallbackMode, Context, Future};
use crate::Result;
use crate::command::{CommandBuffer, Replay};
use crate::error::refuse;
use crate::gpu::{Semaphore, Synchronization};
use crate::resource::{Buffer, Named, Resource, Texture};

/// One timeline on the device, and its own fence.
#[derive(Clone)]
pub struct Queue {
    pub(super) context: Context,
    pub(super) index: usize,
}

/// One submission. Its parts take effect in the order of these fields.
#[derive(Clone, Copy, Default)]
pub struct Submit<'a> {
    /// The queues and values to wait for. Each value must have been signalled already.
    pub waits: &'a [(&'a Queue, u64)],
    /// For a context on the caller's `VkDevice`.
    pub wait_semaphores: &'a [Semaphore],
    pub command_buffers: &'a [&'a CommandBuffer],
    pub transfers: &'a [Transfer<'a>],
    /// A value above all that the queue has signalled.
    pub signal: Option<u64>,
    pub signal_semaphores: &'a [Semaphore],
    pub when_full: WhenFull,
}

/// Hands a resource to another queue, which may use it once it has waited, directly or through other
/// queues, for a value that is signalled in this submit or a later one.
#[derive(Clone, Copy)]
pub struct Transfer<'a> {
    pub resource: Transferable<'a>,
    pub to: &'a Queue,
}

/// What belongs to one queue at a time.
#[derive(Clone, Copy, Debug)]
pub enum Transferable<'a> {
    /// A buffer with all its views.
    Buffer(&'a Buffer),
    Texture(&'a Texture),
}

impl<'a> Transferable<'a> {
    fn resource(self) -> &'a Arc<Resource> {
        match self {
            Self::Buffer(buffer) => &buffer.resource,
            Self::Texture(texture) => &texture.resource,
        }
    }
}

/// What a submit does when its queue is at the limit of work in flight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WhenFull {
    #[default]
    Block,
    /// Fail with [`crate::ErrorKind::Busy`].
    Refuse,
}

impl Queue {
    pub fn context(&self) -> &Context {
        &self.context
    }

    /// Its number in its context.
    pub fn index(&self) -> usize {
        self.index
    }

    /// The number of the hardware queue that runs it. Queues that share one run in submission order.
    pub fn hardware_queue(&self) -> usize {
        self.context.store().lane(self.index)
    }

    /// Submits work. A refused submit does nothing and signals nothing.
    pub fn submit(&self, submit: &Submit<'_>) -> Result<()> {
        let order = self.order(submit)?;
        let (store, timeline) = (self.context.store(), self.context.timeline());
        let upload = &|memory: &_, data: &_| timeline.write(|_| Ok(self.index), memory, 0, data).map(drop);
        let mut replay =
            self.context.settled(Replay::new(store, self.index, submit.command_buffers, upload))?;
        let work = |state: &mut TimelineState, queue| {
            let points = order.waits.iter().map(|&(other, value)| timeline.fences.point(store, other, value));
            let points = points.collect::<Result<Vec<_>>>()?;
            state.ownership.read().check(&order)?;
            state.ownership.read().check_uses(&order, replay.resources())?;
            replay.check()?;
            let elsewhere =
                points.iter().filter(|point| point.lane != self.hardware_queue() && point.serial > 0);
            let synchronization = Synchronization {
                lanes: elsewhere.map(|point| (point.lane, point.serial)).collect(),
                waits: submit.wait_semaphores,
                signals: submit.signal_semaphores,
            };
            let ops = std::mem::take(&mut replay.ops);
            state.submit(queue, ops, &synchronization, order.signal, || replay.commit())?;
            state.ownership.write().commit(&order);
            Ok(())
        };
        timeline.lock_with_room(Some(submit.when_full), |_| Ok(self.index), work)
    }

    /// Submits one command buffer.
    pub fn run(&self, commands: &CommandBuffer) -> Result<()> {
        self.submit(&Submit { command_buffers: &[commands], ..Default::default() })
    }

    /// Sets the queue's value once its earlier work is done.
    pub fn signal(&self, value: u64) -> Result<()> {
        self.submit(&Submit { signal: Some(value), ..Default::default() })
    }

    /// Holds back this queue's later work until `other` reaches `value`. The host does not wait.
    pub fn wait(&self, other: &Queue, value: u64) -> Result<()> {
        self.submit(&Submit { waits: &[(other, value)], ..Default::default() })
    }

    /// The highest value whose signal has been submitted.
    pub fn signaled_value(&self) -> u64 {
        self.context.timeline().fences.signaled(self.index)
    }

    /// The highest value that the device has reached. It stops rising if the context is lost.
    pub fn completed_value(&self) -> u64 {
        let timeline = self.context.timeline();
        timeline.pump();
        let value = timeline.fences.completed(&timeline.store, self.index);
        timeline.try_poll();
        value
    }

    /// Whether the device reaches `value`, which must have been signalled, within `timeout`.
    pub fn wait_for_value(&self, value: u64, timeout: Duration) -> Result<bool> {
        let (timeline, gpu) = (self.context.timeline(), &self.context.store().gpu);
        let wait =
            |Point { lane, serial }| Ok(gpu.is_done(lane, serial)? || gpu.wait(lane, serial, timeout)?);
        let is_reached = gpu.check().and_then(|()| self.value_point(value)).and_then(wait);
        if gpu.capabilities.hides_failures && is_reached == Ok(true) {
            timeline.poll();
            return gpu.check().map(|()| true);
        }
        timeline.try_poll();
        is_reached
    }

    /// The future form of [`Self::wait_for_value`].
    pub fn value_async(
        &self,
        value: u64,
        mode: CallbackMode,
        callback: impl FnOnce(Result<()>) + Send + 'static,
    ) -> Future {
        self.notify(mode, callback, |_| self.value_point(value).map(Some))
    }

    /// Waits until all that has been written or submitted so far is done.
    pub fn wait_idle(&self) -> Result<()> {
        let timeline = self.context.timeline();
        let last = timeline.lock(|state| state.retire().and_then(|()| state.flush(self.index)))?;
        last.map_or(Ok(()), |last| timeline.wait(last, Duration::MAX).map(drop))
    }

    /// The future form of [`Self::wait_idle`].
    pub fn work_done_async(
        &self,
        mode: CallbackMode,
        callback: impl FnOnce(Result<()>) + Send + 'static,
    ) -> Future {
        self.notify(mode, callback, |state| state.flush(self.index))
    }

    fn order<'a>(&self, submit: &Submit<'a>) -> Result<Order<'a>> {
        let store = self.context.store();
        let mut semaphores = submit.wait_semaphores.iter().chain(submit.signal_semaphores);
        semaphores.try_for_each(|semaphore| semaphore.check(&store.gpu.capabilities))?;
        let index =
            |other: &Queue| store.check_owns(other.context.store(), Named("queue", "")).map(|()| other.index);
        let transfer = |transfer: &Transfer<'a>| {
            let resource = transfer.resource.resource();
            resource.check(store)?;
            if matches!(transfer.resource, Transferable::Buffer(buffer) if buffer.is_constant()) {
                refuse!(Type, "{} holds a constant tensor, which belongs to no queue", resource.name());
            }
            Ok((resource, index(transfer.to)?))
        };
        Ok(Order {
            queue: self.index,
            waits: submit
                .waits
                .iter()
                .map(|&(other, value)| Ok((index(other)?, value)))
                .collect::<Result<_>>()?,
            transfers: submit.transfers.iter().map(transfer).collect::<Result<_>>()?,
            signal: submit.signal,
        })
    }

    fn value_point(&self, value: u64) -> Result<Point> {
        self.context.timeline().fences.point(self.context.store(), self.index, value)
    }

    fn notify(
        &self,
        mode: CallbackMode,
        callback: impl FnOnce(Result<()>) + Send + 'static,
        find: impl FnOnce(&mut TimelineState) -> Result<Option<Point>>,
    ) -> Future {
        self.context.start(mode, callback, |promise| {
            self.context.timeline().lock(|state| {
                state.retire()?;
                let (point, promise) = (find(state)?, promise.take());
                state.notify(point, Box::new(|result| promise.complete(result)));
                Ok(())
            })
        })
    }
}

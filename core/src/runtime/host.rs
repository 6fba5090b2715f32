//! Sharing with the host that owns the device: its buffers, its textures and its command encoders.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::Context;
use super::ownership::Order;
use crate::Result;
use crate::command::{CommandBuffer, Execution, Pins, Replay};
use crate::error::refuse;
use crate::gpu::{HostBuffer, HostEncoder, HostTexture, LossReason, NativeBuffer, Synchronization};
use crate::resource::{Buffer, ImportOptions, Resource, Texture};

impl Context {
    /// Uses a buffer of the caller's, with its contents. The host can read and write it through the
    /// library if it can be the source and the destination of a copy.
    ///
    /// `loan` is dropped, on any thread, once the library has let go of the buffer and no work uses it.
    pub fn import_buffer(
        &self,
        buffer: &HostBuffer,
        options: &ImportOptions<'_>,
        loan: impl Send + 'static,
    ) -> Result<Buffer> {
        self.settled(Buffer::import(self.store(), buffer, options, Box::new(loan)))
    }

    /// Uses a texture of the caller's. `loan` is as for [`Self::import_buffer`].
    pub fn import_texture(
        &self,
        texture: &HostTexture,
        options: &ImportOptions<'_>,
        loan: impl Send + 'static,
    ) -> Result<Texture> {
        self.settled(Texture::import(self.store(), texture, options, Box::new(loan)))
    }

    /// The handle of `buffer` in the host's API. What the caller submits from now on to the hardware
    /// queue of its owner sees its contents.
    pub fn export_buffer(&self, buffer: &Buffer) -> Result<NativeBuffer> {
        buffer.resource.check(self.store())?;
        if buffer.is_constant() {
            refuse!(Type, "{} holds a constant tensor, which cannot be exported", buffer.resource.name());
        }
        self.timeline().lock(|state| {
            let memory = buffer.resource.pin()?;
            let native = self.store().gpu.call(|device| device.export_buffer(&memory.object))?;
            buffer.resource.identity.get_or_init(|| native.identity());
            if !buffer.resource.shared.swap(true, Relaxed) {
                // Its zeros and the writes to it may not have been submitted yet.
                let queue = buffer.resource.queue.load(Relaxed);
                state.submit(queue, &[], &Synchronization::default(), None, || Pins::of(vec![memory]))?;
            }
            Ok(native)
        })
    }

    /// Records passes into an encoder of the caller's. They count as work of the default queue, and the
    /// caller must submit its encoders in the order of these calls. A refusal leaves the encoder as it was.
    pub fn replay(&self, encoder: &HostEncoder, command_buffers: &[&CommandBuffer]) -> Result<Ticket> {
        let (store, order) = (self.store(), Order::default());
        let upload = &|memory: &_, data: &_| self.timeline().write(|_| Ok(0), memory, 0, data).map(drop);
        let mut replay = self.settled(Replay::new(store, 0, command_buffers, upload))?;
        let frame = self.timeline().lock(|state| {
            state.retire()?;
            let resources: Vec<_> = replay.resources().cloned().collect();
            resources.iter().try_for_each(|resource| state.ownership.check_owner(&order, resource, "use"))?;
            replay.check()?;
            state.flush(0)?;
            store.gpu.call(|device| device.record(encoder, &replay.ops))?;
            for resource in &resources {
                resource.tickets.fetch_add(1, Relaxed);
            }
            Ok(Frame { resources, executions: replay.executions().cloned().collect(), pins: replay.commit() })
        })?;
        Ok(Ticket { context: self.clone(), frame: Some(frame) })
    }

    /// Tells the library that the caller's device is lost, so that it fails all futures and calls it no more,
    /// except to release its objects.
    pub fn lose(&self, message: &str) {
        self.store().gpu.lose(LossReason::Failed, message);
        self.timeline().poll();
    }
}

struct Frame {
    pins: Pins,
    resources: Vec<Arc<Resource>>,
    executions: Vec<Execution>,
}

/// Holds what a replay uses until the caller says what became of its encoder. Dropping it counts as
/// [`Self::submitted`].
#[must_use]
pub struct Ticket {
    context: Context,
    frame: Option<Frame>,
}

impl Ticket {
    /// Says that the encoder has been submitted. The resources are let go once that work is done.
    pub fn submitted(mut self) -> Result<()> {
        self.retire(true)
    }

    /// Says that the encoder will never be submitted. The executions that it advanced start over.
    pub fn abandon(mut self) -> Result<()> {
        self.retire(false)
    }

    fn retire(&mut self, submitted: bool) -> Result<()> {
        let Some(Frame { pins, resources, executions }) = self.frame.take() else { return Ok(()) };
        for resource in resources {
            resource.tickets.fetch_sub(1, Relaxed);
        }
        self.context.timeline().lock(|state| {
            if submitted {
                state.retire()?;
                // A submission of ours that follows the caller's is done only when that is.
                state.submit(0, &[], &Synchronization::default(), None, || pins)?;
            } else {
                executions.iter().for_each(Execution::reset);
                drop(pins);
            }
            Ok(())
        })
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        // A failure loses the context, which is how the caller hears of it.
        let _ = self.retire(true);
    }
}

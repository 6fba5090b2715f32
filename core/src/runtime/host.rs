//! Sharing with the host that owns the device: its buffers, its textures and its queues.

use std::sync::atomic::Ordering::Relaxed;

use super::{Context, Ticket};
use crate::Result;
use crate::command::{CommandBuffer, Pins};
use crate::error::refuse;
use crate::gpu::{
    Exported, Handle, HostBuffer, HostEncoder, HostTexture, LossReason, NativeBuffer, Synchronization,
};
use crate::resource::{Buffer, ImportOptions, Texture};

impl Context {
    /// Imports the caller's buffer, with its contents. The host can read and write it through the library if
    /// it can be the source and the destination of a copy.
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

    /// Imports the caller's texture. `loan` is as for [`Self::import_buffer`].
    pub fn import_texture(
        &self,
        texture: &HostTexture,
        options: &ImportOptions<'_>,
        loan: impl Send + 'static,
    ) -> Result<Texture> {
        self.settled(Texture::import(self.store(), texture, options, Box::new(loan)))
    }

    /// The handle of `buffer` in the host's API. From now on, work that the caller submits to the hardware
    /// queue of the buffer's owner sees its contents.
    pub fn export_buffer(&self, buffer: &Buffer) -> Result<NativeBuffer> {
        match self.export(buffer)? {
            Exported::Native(native) => Ok(native),
            Exported::D3d12(_) => {
                refuse!(Type, "the context is on an ID3D12Device, whose buffers have a function of their own")
            }
        }
    }

    /// Like [`Self::export_buffer`], for an `ID3D12Resource`. It carries no reference.
    pub fn export_d3d12_buffer(&self, buffer: &Buffer) -> Result<Handle> {
        match self.export(buffer)? {
            Exported::D3d12(resource) => Ok(resource),
            Exported::Native(_) => refuse!(Type, "the context is not on an ID3D12Device of the caller's"),
        }
    }

    fn export(&self, buffer: &Buffer) -> Result<Exported> {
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
                state.submit(queue, Vec::new(), &Synchronization::default(), None, || {
                    Pins::of(vec![memory])
                })?;
            }
            Ok(native)
        })
    }

    /// [`crate::Queue::record`] on the default queue.
    pub fn replay(&self, encoder: &HostEncoder, command_buffers: &[&CommandBuffer]) -> Result<Ticket> {
        self.default_queue().record(encoder, command_buffers)
    }

    /// Sends all pending work to the hardware queues: writes, the zeros of new buffers and, on a device that
    /// lends its queues only here, every submission since the last call. With nothing pending, it does not
    /// touch them.
    pub fn flush(&self) -> Result<()> {
        let timeline = self.timeline();
        timeline.lock(|state| state.retire().and_then(|()| state.flush_all()))?;
        self.settled(self.store().gpu.with_queues(|| timeline.run_flush_jobs()))
    }

    /// Tells the library that the caller's device is lost, so that it fails all futures and calls it no more,
    /// except to release its objects.
    pub fn lose(&self, message: &str) {
        self.store().gpu.lose(LossReason::Failed, message);
        self.timeline().poll();
    }
}

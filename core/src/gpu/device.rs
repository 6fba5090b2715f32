//! What a back end implements.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use super::{
    Borrowed, Capabilities, Dispatch, Dispatches, Exported, HostBuffer, HostEncoder, HostTexture, Object,
    Semaphore,
};
use crate::error::refuse;
use crate::kernel::Module;
use crate::{Error, ErrorKind, Result};

/// A back end's own object. Dropping it releases it, but the back end keeps it alive while submitted work
/// uses it.
pub(crate) type Raw = Arc<dyn Any + Send + Sync>;

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BufferKind {
    /// The caller's data. It starts as zeros.
    Data,
    /// Needs no zeros, since it is written before it is read. The same holds for scratch.
    Weights,
    Scratch,
    /// The destination of [`Op::Download`].
    Readback,
    /// The destination of [`Op::ResolveTimestamps`], and a source of copies.
    Timestamps,
}

/// Bytes of a buffer. The offset and the size are multiples of 4.
#[derive(Clone)]
pub(crate) struct Range {
    pub buffer: Object,
    pub offset: u64,
    pub size: u64,
}

impl Range {
    pub fn overlaps(&self, other: &Self) -> bool {
        self.buffer.id() == other.buffer.id()
            && self.offset < other.offset + other.size
            && other.offset < self.offset + self.size
    }
}

/// One binding of a bind group.
pub(crate) enum Entry {
    Buffer { range: Range, is_written: bool },
    Texture { texture: Object, plane: usize, is_written: bool },
}

/// A compute pass.
#[derive(Default)]
pub(crate) struct Pass {
    /// The debug groups around the dispatches. They are opened inside the pass, because wgpu-core starts
    /// a command buffer for each pass, and Mesa 22 crashes on a group that spans two.
    pub groups: Vec<Arc<str>>,
    pub dispatches: Vec<Dispatches>,
    /// A query set, and the first of two queries for when the pass starts and ends.
    pub timestamps: Option<(Object, u32)>,
}

impl Pass {
    /// A pass of dispatches that will not be reused.
    pub fn of(dispatches: Vec<Dispatch>) -> Self {
        Self { dispatches: vec![Dispatches::once(dispatches)], ..Self::default() }
    }

    pub fn each_dispatch(&self) -> impl Iterator<Item = &Dispatch> {
        self.dispatches.iter().flat_map(|part| part.iter())
    }
}

/// One command. The layers above have checked it, so a back end can encode it as it is.
pub(crate) enum Op {
    Pass(Pass),
    /// Copies between two distinct buffers.
    Copy {
        source: Range,
        destination: Object,
        offset: u64,
    },
    /// Copies to the start of a readback buffer, which can be read once the submission is done.
    Download {
        source: Range,
        readback: Object,
    },
    /// Copies rows of texels from the start of a buffer to a rectangle.
    CopyToTexture {
        source: Object,
        row_bytes: u32,
        texture: Object,
        plane: usize,
        origin: [u32; 2],
        size: [u32; 2],
    },
    /// Stores queries at the start of a buffer.
    ResolveTimestamps {
        query_set: Object,
        first: u32,
        count: u32,
        destination: Object,
    },
    Clear(Range),
    /// Writes a few words to the start of a buffer. It needs `inline_writes`.
    Update {
        buffer: Object,
        words: Vec<u32>,
    },
    /// Opens a debug group, which must not enclose a pass. See [`Pass::groups`].
    PushDebugGroup(Arc<str>),
    PopDebugGroup,
}

/// What a submission is ordered with, besides the earlier ones of its lane.
#[derive(Default)]
pub(crate) struct Synchronization<'a> {
    /// Submissions of other lanes to wait for, as lane and serial number.
    pub lanes: Vec<(usize, u64)>,
    pub waits: &'a [Semaphore],
    pub signals: &'a [Semaphore],
}

/// Marks an encoding error as a refusal: one that left the device and its pending writes unchanged. The
/// layers above check all that they can, so the cause is an object that the caller has destroyed or
/// invalidated.
pub(super) fn refusal(error: Error) -> Error {
    match error.kind() {
        ErrorKind::OutOfMemory => error,
        _ => Error::new(ErrorKind::Type, format_args!("the commands cannot be encoded: {error}")),
    }
}

/// A device. No method panics or aborts on a driver error.
///
/// Calls of `write`, `submit` and `reclaim` never overlap.
pub(crate) trait Device: Any + Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// Why the device can take no more work, if so.
    fn loss(&self) -> Option<Error>;

    /// Creates a buffer whose first use is on `lane`. Running out of memory leaves the device usable.
    fn create_buffer(&self, label: &str, size: u64, kind: BufferKind, lane: usize) -> Result<Raw>;

    fn create_pipeline(&self, label: &str, module: &Module) -> Result<Raw>;

    /// Like `create_pipeline`, for a shader that keeps none of a [`crate::kernel::Shader`]'s promises: its accesses
    /// are checked, its loops bounded and its workgroup memory zeroed. The default suits a device that always does so.
    fn create_untrusted_pipeline(&self, module: &Module) -> Result<Raw> {
        self.create_pipeline("", module)
    }

    /// Makes the driver cache the pipelines that it compiles from now on, if it can. The cache starts with
    /// `earlier`, a result of `kept_pipelines`. Only the first success has an effect.
    fn keep_pipelines(&self, _earlier: &[u8]) -> Result<()> {
        Ok(())
    }

    fn kept_pipelines(&self) -> Vec<u8> {
        Vec::new()
    }

    fn create_bind_group(&self, pipeline: &Object, entries: &[Entry]) -> Result<Raw>;

    /// Creates a set of timestamp queries.
    fn create_query_set(&self, count: u32) -> Result<Raw>;

    /// What the server of a remote device has lent under `name`, ready to be imported.
    fn borrow(&self, _name: &str) -> Result<Borrowed> {
        refuse!(Type, "the context is not the client of a server")
    }

    fn import_buffer(&self, buffer: &HostBuffer) -> Result<Raw>;

    fn import_texture(&self, texture: &HostTexture) -> Result<Raw>;

    fn export_buffer(&self, buffer: &Object) -> Result<Exported>;

    /// Encodes into the caller's encoder. The objects of `ops` are kept until that work is done.
    fn record(&self, encoder: &HostEncoder, ops: &[Op]) -> Result<()>;

    /// Whether the zeros of a buffer, or a write to it, have yet to reach a queue. It takes no lock.
    fn awaits_upload(&self, _buffer: &Object) -> bool {
        false
    }

    /// Whether the next submission of `lane` will zero new buffers.
    fn has_clears(&self, _lane: usize) -> bool {
        false
    }

    /// Does the part of a write of `data` that may allocate memory. It may overlap any other call.
    fn stage(&self, _lane: usize, _data: &[u8]) -> Result<Raw> {
        Ok(Arc::new(()))
    }

    /// Writes `data`, padded with zeros to whole words, at the start of the lane's next submission. `staged`
    /// is what `stage` returned for the same data.
    fn write(&self, lane: usize, buffer: &Object, offset: u64, data: &[u8], staged: &Object) -> Result<()>;

    /// Like `write`, but at once. It needs `mapped_memory` and a buffer that no work is using.
    fn write_in_place(&self, lane: usize, buffer: &Object, offset: u64, data: &[u8]) -> Result<()>;

    /// Reads a finished download or, given `mapped_memory`, any buffer that no work is using.
    fn read_in_place(&self, lane: usize, buffer: &Object, offset: u64, data: &mut [u8]) -> Result<()>;

    /// Makes one submission and returns its serial number, which is positive and rises on each lane.
    /// Only a [`refusal`] leaves the contents of buffers known. The objects of `ops` are kept until it is done.
    fn submit(&self, lane: usize, ops: &[Op], synchronization: &Synchronization<'_>) -> Result<u64>;

    /// Sends the held submissions to the hardware queues, on a device that `holds_submissions`. It may
    /// overlap any other call.
    fn send_held(&self) -> Result<()> {
        Ok(())
    }

    /// Whether a submission is done within `timeout`. With a zero timeout, it does not process a WebGPU
    /// host's events. It does not wait for a `submit` that another thread is in.
    fn wait(&self, lane: usize, serial: u64, timeout: Duration) -> Result<bool>;

    /// Checks that a remote device is still connected. It never blocks.
    fn check_connection(&self) -> Result<()> {
        Ok(())
    }

    /// Frees what the back end held for the submissions that `wait` has found done.
    fn reclaim(&self, _lane: usize) -> Result<()> {
        Ok(())
    }

    /// Waits until the objects can be dropped, even if the context has `failed`. It is the last call.
    fn finish(&self, failed: bool);
}

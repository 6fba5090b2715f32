//! What a back end implements.

use std::any::Any;
use std::sync::Arc;
use std::time::Duration;

use super::{Capabilities, Object};
use crate::Result;
use crate::kernel::Shader;

/// A back end's own object. Dropping it releases it, and the back end keeps what work still uses.
pub(crate) type Raw = Arc<dyn Any + Send + Sync>;

/// What a buffer is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BufferKind {
    /// The caller's data. It starts as zeros.
    Data,
    /// Weights and scratch, which are written before they are read.
    Internal,
    /// The destination of [`Op::Download`].
    Readback,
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

pub(crate) struct Dispatch {
    pub pipeline: Object,
    pub bind_group: Object,
    pub workgroups: [u32; 3],
    /// The name of a debug group around it.
    pub label: Option<Arc<str>>,
}

/// A compute pass.
#[derive(Default)]
pub(crate) struct Pass {
    /// The debug groups around the dispatches. They are opened inside the pass, because wgpu-core starts
    /// a command buffer for each pass, and Mesa 22 crashes on a group that spans two.
    pub groups: Vec<Arc<str>>,
    pub dispatches: Vec<Dispatch>,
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
    Clear(Range),
    /// Such a group encloses no pass. See [`Pass::groups`].
    PushDebugGroup(Arc<str>),
    PopDebugGroup,
}

/// What a submission is ordered with, besides the earlier ones of its lane.
#[derive(Default)]
pub(crate) struct Synchronization {
    /// Submissions of other lanes to wait for, as lane and serial number.
    pub lanes: Vec<(usize, u64)>,
}

/// A device. No method panics or aborts on an error of the driver's.
///
/// Calls of `write` and `submit` never overlap.
pub(crate) trait Device: Any + Send + Sync {
    fn capabilities(&self) -> Capabilities;

    /// Whether the device can take no more work.
    fn is_lost(&self) -> bool;

    /// Creates a buffer whose first use is on `lane`. Running out of memory leaves the device usable.
    fn create_buffer(&self, label: &str, size: u64, kind: BufferKind, lane: usize) -> Result<Raw>;

    fn create_pipeline(&self, label: &str, shader: &Shader) -> Result<Raw>;

    fn create_bind_group(&self, lane: usize, pipeline: &Object, entries: &[Range]) -> Result<Raw>;

    /// Writes `data`, padded with zeros to whole words, at the start of the lane's next submission.
    fn write(&self, lane: usize, buffer: &Object, offset: u64, data: &[u8]) -> Result<()>;

    /// Like `write`, but at once. It needs `mapped_memory` and a buffer that no work is using.
    fn write_in_place(&self, lane: usize, buffer: &Object, offset: u64, data: &[u8]) -> Result<()>;

    /// Reads a finished download or, given `mapped_memory`, any buffer that no work is using.
    fn read_in_place(&self, lane: usize, buffer: &Object, offset: u64, data: &mut [u8]) -> Result<()>;

    /// Makes one submission and returns its serial number, which is positive and rises on each lane.
    fn submit(&self, lane: usize, ops: &[Op], synchronization: &Synchronization) -> Result<u64>;

    /// Whether a submission is done within `timeout`. A zero timeout pumps no events of a host's.
    fn wait(&self, lane: usize, serial: u64, timeout: Duration) -> Result<bool>;

    /// Waits until the objects can be dropped, even if the device is lost. It is the last call.
    fn finish(&self);
}

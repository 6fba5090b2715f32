//! A recorded pass, as plain data.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::Execution;
use super::bindings::{BufferSpan, Slot};
use crate::Error;
use crate::resource::{Conversion, DimensionSizes, Graph, Named, Profile, Resource, Store, Tensor};

/// Commands name objects by their index in the lists of the [`RecordedPass`].
pub(super) enum RecordedCommand {
    Run(Run),
    Copy { source: BufferSpan<usize>, destination: BufferSpan<usize> },
    Clear(BufferSpan<usize>),
    Convert { conversion: usize, buffer: usize, texture: usize },
    PushDebugGroup(Arc<str>),
    PopDebugGroup,
}

/// A range of a graph's steps. It covers all steps unless it belongs to an execution.
pub(super) struct Run {
    pub graph: usize,
    pub slots: Range<usize>,
    pub steps: Range<usize>,
    pub sizes: DimensionSizes,
    pub execution: Option<usize>,
    pub profile: Option<RunProfile>,
}

#[derive(Clone, Copy)]
pub(super) struct RunProfile {
    pub profile: usize,
    /// The resource that holds the profile's timestamps.
    pub ticks: usize,
}

/// The commands, and one strong reference to each object that they name.
pub(super) struct RecordedPass {
    pub store: Arc<Store>,
    pub label: String,
    pub commands: Vec<RecordedCommand>,
    pub slots: Vec<Slot<usize>>,
    pub graphs: Vec<Graph>,
    pub tensors: Vec<Tensor>,
    pub resources: Vec<Arc<Resource>>,
    pub executions: Vec<Execution>,
    pub conversions: Vec<Conversion>,
    pub profiles: Vec<Profile>,
    /// The first error of the recording, which makes the pass invalid.
    pub error: Option<Error>,
}

/// A finished pass: immutable, reusable, and usable from any thread.
#[derive(Clone)]
pub struct CommandBuffer(pub(super) Arc<RecordedPass>);

impl CommandBuffer {
    pub fn label(&self) -> &str {
        &self.0.label
    }

    /// The first error of the recording. If there is one, every submit is refused with it.
    pub fn error(&self) -> Option<&Error> {
        self.0.error.as_ref()
    }

    pub(super) fn name(&self) -> Named<'_> {
        Named("command buffer", self.label())
    }
}

impl fmt::Debug for CommandBuffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} commands", self.name(), self.0.commands.len())
    }
}

//! The device time of each step of a graph.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Buffer, BufferDescriptor, Graph, Memory, Named, Purpose, Store};
use crate::Result;
use crate::error::refuse;
use crate::gpu::{self, BufferKind, Object, Op};

/// WebGPU allows 4096 queries in a set, and a step has two.
const STEPS_PER_SET: usize = 2048;
const STEP_BYTES: u64 = 16;

/// When a step started and ended, in nanoseconds on the device's clock. Both are 0 until it has run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StepTime {
    pub start: u64,
    pub end: u64,
}

/// Holds the times of the latest run of each step in the dispatches that name it.
#[derive(Clone)]
pub struct Profile(Arc<ProfileInner>);

struct ProfileInner {
    graph: Graph,
    period: f32,
    query_sets: Vec<Object>,
    /// Queries can be resolved only to aligned offsets, so they are resolved to the start of this buffer and
    /// then copied to `ticks`.
    resolved: Object,
    ticks: Buffer,
}

impl Profile {
    pub(crate) fn new(store: &Arc<Store>, graph: &Graph, label: &str, queue: usize) -> Result<Self> {
        graph.check(store)?;
        let Some(period) = store.gpu.capabilities.timestamp_period else {
            refuse!(NotSupported, "the device has no timestamp queries, or was created without them");
        };
        let (steps, lane) = (graph.steps().len().max(1), store.lane(queue));
        let descriptor =
            BufferDescriptor { label, size: steps as u64 * STEP_BYTES, queue, ..Default::default() };
        let ticks = Buffer::new(store, &descriptor, Purpose::Buffer)?;
        let create_set = |first: usize| {
            store.gpu.create(|device| device.create_query_set(2 * (steps - first).min(STEPS_PER_SET) as u32))
        };
        let query_sets = (0..steps).step_by(STEPS_PER_SET).map(create_set).collect::<Result<_>>()?;
        let size = steps.min(STEPS_PER_SET) as u64 * STEP_BYTES;
        let resolved =
            store.gpu.create(|device| device.create_buffer(label, size, BufferKind::Timestamps, lane))?;
        Ok(Self(Arc::new(ProfileInner { graph: graph.clone(), period, query_sets, resolved, ticks })))
    }

    pub fn label(&self) -> &str {
        self.0.ticks.label()
    }

    pub fn graph(&self) -> &Graph {
        &self.0.graph
    }

    pub(crate) fn name(&self) -> Named<'_> {
        Named("profile", self.label())
    }

    /// Identifies the object: clones have the same address, and no other live object has it.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Two values of the device's clock for each step.
    pub(crate) fn ticks(&self) -> &Buffer {
        &self.0.ticks
    }

    /// The query set of a step, and the first of its two queries.
    pub(crate) fn queries(&self, step: usize) -> (Object, u32) {
        (self.0.query_sets[step / STEPS_PER_SET].clone(), 2 * (step % STEPS_PER_SET) as u32)
    }

    /// The commands that bring the queries of `steps` into `ticks`, the memory of [`Self::ticks`].
    pub(crate) fn resolve(&self, steps: Range<usize>, ticks: &Memory) -> Vec<Op> {
        let (mut ops, mut step) = (Vec::new(), steps.start);
        while step < steps.end {
            let count = (steps.end - step).min(STEPS_PER_SET - step % STEPS_PER_SET);
            let ((query_set, first), resolved) = (self.queries(step), self.0.resolved.clone());
            ops.push(Op::ResolveTimestamps {
                query_set,
                first,
                count: 2 * count as u32,
                destination: resolved.clone(),
            });
            let source = gpu::Range { buffer: resolved, offset: 0, size: count as u64 * STEP_BYTES };
            ops.push(Op::Copy {
                source,
                destination: ticks.object.clone(),
                offset: step as u64 * STEP_BYTES,
            });
            step += count;
        }
        ops
    }

    /// Interprets the contents of [`Self::ticks`].
    pub(crate) fn times(&self, bytes: &[u8]) -> Vec<StepTime> {
        // Use the period in fixed point with 32 fractional bits, since a tick count may be too large for a
        // float to hold exactly.
        let period = (f64::from(self.0.period) * 2f64.powi(32)) as u128;
        let time =
            |ticks: &[u8; 8]| (u128::from(u64::from_le_bytes(*ticks)).wrapping_mul(period) >> 32) as u64;
        let (queries, _) = bytes.as_chunks::<8>();
        let (pairs, _) = queries.as_chunks::<2>();
        let steps = pairs.iter().take(self.graph().steps().len());
        steps.map(|[start, end]| StepTime { start: time(start), end: time(end).max(time(start)) }).collect()
    }
}

impl fmt::Debug for Profile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {:?}", self.name(), self.graph())
    }
}

//! One inference, spread over several passes.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::Bindings;
use super::bindings::{BufferSpan, Role, Route, Slot};
use crate::Result;
use crate::error::refuse;
use crate::resource::{
    Buffer, BufferDescriptor, DimensionSizes, Graph, Named, Profile, Purpose, Store, Tensor,
};

/// Describes a new [`Execution`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ExecutionDescriptor<'a> {
    pub label: &'a str,
    /// If these include no scratch memory, the execution allocates its own.
    pub bindings: Bindings<'a>,
    /// The queue that runs it, which owns the memory that it allocates.
    pub queue: usize,
}

/// A graph with its tensors, its scratch memory and its next step.
///
/// Passes take its steps in turn and must be submitted in that order. After the last step it starts
/// over. Inputs must keep their contents until then, and only then are the outputs complete.
#[derive(Clone)]
pub struct Execution(Arc<ExecutionInner>);

struct ExecutionInner {
    store: Arc<Store>,
    label: String,
    graph: Graph,
    tensors: Vec<Tensor>,
    slots: Vec<Slot<Buffer>>,
    sizes: DimensionSizes,
    profile: Option<Profile>,
    slice_ends: Mutex<Vec<usize>>,
    /// The next step to record.
    recorded: Mutex<usize>,
    /// The next step to submit.
    submitted: AtomicUsize,
}

impl Execution {
    pub(crate) fn new(
        store: &Arc<Store>,
        graph: &Graph,
        descriptor: &ExecutionDescriptor<'_>,
    ) -> Result<Self> {
        let ExecutionDescriptor { label, bindings, queue } = *descriptor;
        store.check_queue(queue)?;
        let allocate = |size| {
            let label = &format!("scratch of {}", Named("execution", label));
            Buffer::new(
                store,
                &BufferDescriptor { label, size, queue, ..Default::default() },
                Purpose::Scratch,
            )
        };
        let (resolved, sizes) = bindings.resolve(store, graph)?;
        let mut slots: Vec<_> = resolved.iter().map(|slot| slot.map(|&buffer| buffer.clone())).collect();
        for slot in &mut slots {
            if matches!(slot.route, Route::Staged) && slot.role != Role::Alias {
                slot.route = Route::StagedIn(allocate(slot.span.size)?);
            }
        }
        for &size in &graph.scratch_blocks()[bindings.scratch.len()..] {
            let span = BufferSpan { buffer: allocate(size)?, offset: 0, size };
            slots.push(Slot { span, role: Role::Scratch, route: Route::InPlace });
        }
        Ok(Self(Arc::new(ExecutionInner {
            store: store.clone(),
            label: label.to_owned(),
            graph: graph.clone(),
            tensors: bindings.tensors().cloned().collect(),
            slots,
            sizes,
            profile: bindings.profile.cloned(),
            slice_ends: Mutex::new(divide(&estimates(graph), graph.slice_count() as usize)),
            recorded: Mutex::new(0),
            submitted: AtomicUsize::new(0),
        })))
    }

    pub fn label(&self) -> &str {
        &self.0.label
    }

    pub fn graph(&self) -> &Graph {
        &self.0.graph
    }

    /// The next step to be recorded. It returns to 0 after the last step.
    pub fn next_step(&self) -> usize {
        *self.0.recorded.lock()
    }

    /// Divides the steps into `count` slices, or one for each step if there are fewer, so that the
    /// costliest slice costs as little as possible. `costs` replaces the estimates, in any unit.
    ///
    /// At first there are as many slices as the graph was built for.
    pub fn set_slices(&self, count: usize, costs: Option<&[u64]>) -> Result<()> {
        let estimates = estimates(self.graph());
        let costs = costs.unwrap_or(&estimates);
        if count == 0 {
            refuse!(Type, "the number of slices is 0");
        }
        if costs.len() != estimates.len() {
            refuse!(Type, "{} costs were given for {} steps", costs.len(), estimates.len());
        }
        *self.0.slice_ends.lock() = divide(costs, count);
        Ok(())
    }

    /// The exclusive end of each slice, as a step number.
    pub fn slice_ends(&self) -> Vec<usize> {
        self.0.slice_ends.lock().clone()
    }

    /// Abandons the inference: the next step to record and to submit is the first.
    pub fn reset(&self) {
        *self.0.recorded.lock() = 0;
        self.0.submitted.store(0, Relaxed);
    }

    pub(super) fn name(&self) -> Named<'_> {
        Named("execution", self.label())
    }

    /// Identifies the object: clones have the same address, and no other live object has it.
    pub(super) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(super) fn check(&self, store: &Store) -> Result<()> {
        store.check_owns(&self.0.store, self.name())?;
        self.0.graph.check(store)?;
        self.0.tensors.iter().try_for_each(|tensor| tensor.check(store))
    }

    pub(super) fn sizes(&self) -> &DimensionSizes {
        &self.0.sizes
    }

    pub(super) fn tensors(&self) -> &[Tensor] {
        &self.0.tensors
    }

    pub(super) fn slots(&self) -> impl Iterator<Item = Slot<&Buffer>> {
        self.0.slots.iter().map(|slot| slot.map(|buffer| buffer))
    }

    pub(super) fn profile(&self) -> Option<&Profile> {
        self.0.profile.as_ref()
    }

    pub(super) fn slice_end(&self, step: usize) -> usize {
        self.0.slice_ends.lock().iter().copied().find(|&end| end > step).unwrap_or(step)
    }

    /// Advances the recording position, and returns the steps that it passed. `end` maps the first of those
    /// steps to the end of the range.
    pub(super) fn take_steps(&self, end: impl FnOnce(usize) -> Result<usize>) -> Result<Range<usize>> {
        let mut next = self.0.recorded.lock();
        let steps = *next..end(*next)?.min(self.graph().steps().len());
        *next = self.step_after(&steps);
        Ok(steps)
    }

    pub(super) fn step_after(&self, steps: &Range<usize>) -> usize {
        if steps.end == self.graph().steps().len() { 0 } else { steps.end }
    }

    /// The next step to submit, which changes under the timeline's lock.
    pub(super) fn submitted(&self) -> &AtomicUsize {
        &self.0.submitted
    }
}

impl fmt::Debug for Execution {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} at step {}", self.name(), self.next_step())
    }
}

fn estimates(graph: &Graph) -> Vec<u64> {
    graph.steps().iter().map(|step| step.cost).collect()
}

/// Divides `costs` into `count` non-empty runs whose largest sum is minimal, and returns the end of each.
fn divide(costs: &[u64], count: usize) -> Vec<usize> {
    let count = count.min(costs.len()).max(1);
    // Fills each run up to `limit`, but leaves a step for each run that is still to come.
    let fill = |limit: u128| {
        let (mut ends, mut sum) = (Vec::new(), 0);
        for (step, &cost) in costs.iter().enumerate() {
            let starved = costs.len() - step < count.saturating_sub(ends.len());
            if step > 0 && (sum + u128::from(cost) > limit || starved) {
                ends.push(step);
                sum = 0;
            }
            sum += u128::from(cost);
        }
        ends.push(costs.len());
        ends
    };
    let mut low = u128::from(costs.iter().copied().max().unwrap_or(0));
    let mut high: u128 = costs.iter().copied().map(u128::from).sum();
    while low < high {
        let middle = low.midpoint(high);
        if fill(middle).len() <= count { high = middle } else { low = middle + 1 }
    }
    fill(low)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::divide;

    fn best(costs: &[u64], count: usize) -> u64 {
        let first = |end: usize| costs[..end].iter().sum::<u64>();
        if count == 1 {
            return first(costs.len());
        }
        (1..=costs.len() - count + 1).map(|end| first(end).max(best(&costs[end..], count - 1))).min().unwrap()
    }

    proptest! {
        #[test]
        fn slices_are_as_even_as_they_can_be(costs in prop::collection::vec(0..20u64, 1..10), count in 1..12usize) {
            let ends = divide(&costs, count);
            let count = count.min(costs.len());
            prop_assert_eq!(ends.len(), count);
            let slices: Vec<_> = [0].iter().chain(&ends).zip(&ends).map(|(&start, &end)| &costs[start..end]).collect();
            prop_assert!(slices.iter().all(|slice| !slice.is_empty()));
            prop_assert_eq!(slices.iter().map(|slice| slice.iter().sum()).max(), Some(best(&costs, count)));
        }
    }
}

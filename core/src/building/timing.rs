//! Times kernels against each other on the default queue, by the host's clock.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::waiting::{Cancelled, await_flush, check_wanted, finish_work};
use crate::Result;
use crate::command::Pins;
use crate::gpu::{Dispatch, Object, Op, Pass, Synchronization};
use crate::resource::{CompiledShader, Memory, Store};
use crate::runtime::Timeline;

/// The kernels are timed in turn for this many rounds, and each one's best time counts.
const ROUNDS: usize = 3;
/// A kernel is repeated until it takes about this long, so that submitting and waiting count for little.
const SAMPLE: Duration = Duration::from_millis(4);
const MAX_REPEATS: u128 = 256;

/// A kernel that is ready to run.
pub(super) struct Contestant {
    pipeline: Arc<CompiledShader>,
    bind_group: Object,
    workgroups: [u32; 3],
    buffers: Vec<Arc<Memory>>,
}

impl Contestant {
    /// It binds each of `buffers` whole, in order.
    pub fn new(
        store: &Store,
        pipeline: Arc<CompiledShader>,
        workgroups: [u32; 3],
        buffers: Vec<Arc<Memory>>,
    ) -> Result<Self> {
        let ranges = buffers.iter().map(|memory| memory.range(0, memory.size)).collect();
        Ok(Self { bind_group: store.bind_ranges(&pipeline, ranges)?, pipeline, workgroups, buffers })
    }

    /// Runs it `repeats` times, and waits.
    pub fn time(
        &self,
        timeline: &Arc<Timeline>,
        repeats: usize,
        cancelled: Cancelled<'_>,
    ) -> Result<Duration> {
        let dispatch = || Dispatch {
            pipeline: self.pipeline.object.clone(),
            bind_group: self.bind_group.clone(),
            workgroups: self.workgroups,
            label: None,
        };
        let dispatches = std::iter::repeat_with(dispatch).take(repeats).collect();
        let ops = vec![Op::Pass(Pass::of(dispatches))];
        let (pins, start) = (|| Pins::of(self.buffers.clone()), Instant::now());
        timeline.lock(|state| state.submit(0, ops, &Synchronization::default(), None, pins))?;
        // If submissions are held until the caller lends its queue, that wait is not part of the kernel's
        // time.
        let start = if await_flush(timeline, cancelled)? { Instant::now() } else { start };
        finish_work(timeline, cancelled).map(|()| start.elapsed())
    }
}

/// Returns the best time of each contestant. All run with the same number of repeats.
pub(super) fn race(
    timeline: &Arc<Timeline>,
    contestants: &[Contestant],
    cancelled: Cancelled<'_>,
) -> Result<Vec<Duration>> {
    let time = |contestant: &Contestant, repeats| {
        check_wanted(&timeline.store, cancelled)?;
        contestant.time(timeline, repeats, cancelled)
    };
    // A driver may finish compiling a kernel on its first dispatch.
    contestants.iter().try_for_each(|contestant| time(contestant, 1).map(drop))?;
    let repeats =
        (SAMPLE.as_nanos() / time(&contestants[0], 1)?.as_nanos().max(1)).clamp(1, MAX_REPEATS) as usize;
    let mut times = vec![Duration::MAX; contestants.len()];
    for _ in 0..ROUNDS {
        for (best, contestant) in times.iter_mut().zip(contestants) {
            *best = time(contestant, repeats)?.min(*best);
        }
    }
    Ok(times)
}

//! Times the schedules of a network's contractions on the device, and keeps the fastest of each.
//!
//! A kernel is timed alone, on buffers of zeros, so that tuning needs no weights. The costliest problems
//! come first. One that the budget cuts short is not recorded, so a later build takes it up again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::LogLevel;
use super::build::{Cancelled, check_wanted, finish_uploads};
use super::pipelines::create_pipelines;
use super::timeline::Timeline;
use crate::command::Pins;
use crate::compile::{Plan, Problem, TrialKernel};
use crate::gpu::{Dispatch, Object, Op, Pass, Synchronization};
use crate::resource::{Memory, Pipeline, Purpose};
use crate::{Error, ErrorKind, Result};

/// The schedules take turns this often, and each counts with its best time.
const ROUNDS: usize = 3;
/// A kernel is repeated until it takes about this long, so that submitting and waiting count for little.
const SAMPLE: Duration = Duration::from_millis(4);
const MAX_REPEATS: u128 = 256;
/// A schedule must beat the estimated best by more than the noise of a measurement.
const MARGIN: f64 = 0.97;

/// A candidate on the device.
struct Contestant {
    pipeline: Arc<Pipeline>,
    bind_group: Object,
    workgroups: [u32; 3],
    buffers: Vec<Arc<Memory>>,
}

struct Tuner<'a> {
    timeline: &'a Arc<Timeline>,
    cancelled: Cancelled<'a>,
    start: Instant,
    budget: Duration,
}

/// Adds to the context's tuning what it lacks for `plan`, as far as the budget goes.
pub(super) fn tune(
    timeline: &Arc<Timeline>,
    plan: &Plan,
    budget: Duration,
    cancelled: Cancelled<'_>,
) -> Result<()> {
    let (tuner, store) = (Tuner { timeline, cancelled, start: Instant::now(), budget }, &timeline.store);
    let mut tuned = 0;
    let known = store.tuning.lock().clone();
    let result = plan.problems(&known).iter().try_for_each(|problem| {
        let schedule = tuner.fastest(plan, problem)?;
        store.tuning.lock().insert(problem.key, schedule);
        tuned += 1;
        Ok::<_, Error>(())
    });
    check_wanted(store, cancelled)?;
    let outcome = match result {
        Ok(()) => "none is left".into(),
        Err(error) if error.kind() == ErrorKind::Cancelled => "the budget is spent".into(),
        // The graph may well build without the schedule or the memory that failed.
        Err(error) => format!("the next failed: {error}"),
    };
    let seconds = tuner.start.elapsed().as_secs_f64();
    timeline.hub.log(LogLevel::Info, &format!("tuned {tuned} kernels in {seconds:.1} s, and {outcome}"));
    Ok(())
}

impl Tuner<'_> {
    fn should_stop(&self) -> bool {
        self.start.elapsed() >= self.budget || (self.cancelled)()
    }

    /// Fails as a cancelled build does once the budget is spent.
    fn check(&self) -> Result<()> {
        check_wanted(&self.timeline.store, &|| self.should_stop())
    }

    fn fastest(&self, plan: &Plan, problem: &Problem) -> Result<u64> {
        self.check()?;
        let candidates = plan.trial_kernels(problem)?;
        let contestants = self.prepare(&candidates)?;
        // A driver may finish compiling a kernel on its first dispatch.
        contestants.iter().try_for_each(|contestant| self.time(contestant, 1).map(drop))?;
        let once = self.time(&contestants[0], 1)?;
        let repeats = (SAMPLE.as_nanos() / once.as_nanos().max(1)).clamp(1, MAX_REPEATS) as usize;
        let mut times = vec![Duration::MAX; contestants.len()];
        for _ in 0..ROUNDS {
            for (best, contestant) in times.iter_mut().zip(&contestants) {
                *best = self.time(contestant, repeats)?.min(*best);
            }
        }
        times[0] = times[0].mul_f64(MARGIN);
        let winner = (0..times.len()).min_by_key(|&index| times[index]).unwrap_or(0);
        Ok(candidates[winner].key)
    }

    fn prepare(&self, candidates: &[TrialKernel]) -> Result<Vec<Contestant>> {
        let store = &self.timeline.store;
        let modules =
            candidates.iter().enumerate().map(|(index, each)| (index, each.module.clone(), "tuning"));
        let pipelines = create_pipelines(store, modules.collect(), &|| self.should_stop())?;
        // The candidates are schedules of one region, so they bind the same buffers.
        let sizes = &candidates[0].sizes;
        let allocate = |&size| Memory::allocate(store, "tuning", size, Purpose::Buffer, 0);
        let buffers = sizes.iter().map(allocate).collect::<Result<Vec<_>>>()?;
        let entries = || buffers.iter().map(|memory| memory.range(0, memory.size)).collect();
        let contestant = |(index, candidate): (usize, &TrialKernel)| {
            let pipeline = pipelines[&index].clone();
            let bind_group = store.bind_ranges(0, &pipeline, entries())?;
            Ok(Contestant {
                pipeline,
                bind_group,
                workgroups: candidate.workgroups,
                buffers: buffers.clone(),
            })
        };
        candidates.iter().enumerate().map(contestant).collect()
    }

    fn time(&self, contestant: &Contestant, repeats: usize) -> Result<Duration> {
        self.check()?;
        let Contestant { pipeline, bind_group, workgroups, buffers } = contestant;
        let dispatch = || Dispatch {
            pipeline: pipeline.object.clone(),
            bind_group: bind_group.clone(),
            workgroups: *workgroups,
            label: None,
        };
        let dispatches = std::iter::repeat_with(dispatch).take(repeats).collect();
        let ops = [Op::Pass(Pass { dispatches, ..Pass::default() })];
        let (pins, start) = (|| Pins::of(buffers.clone()), Instant::now());
        self.timeline.lock(|state| state.submit(0, &ops, &Synchronization::default(), None, pins))?;
        finish_uploads(self.timeline).map(|()| start.elapsed())
    }
}

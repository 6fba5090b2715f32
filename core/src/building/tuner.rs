//! Times the schedules of a network's contractions on the device, and keeps the fastest of each.
//!
//! A kernel is timed alone, on buffers of zeros, so that tuning needs no weights. The costliest problems
//! come first. One that the budget cuts short is not recorded, so a later build takes it up again.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::pipelines::create_pipelines;
use super::timing::{Contestant, race};
use super::waiting::{Cancelled, check_wanted};
use crate::compile::{Plan, TrialKernel};
use crate::resource::{Memory, Purpose};
use crate::runtime::LogLevel;
use crate::runtime::Timeline;
use crate::{Error, ErrorKind, Result};

/// A schedule must beat the estimated best by more than the noise of a measurement.
const MARGIN: f64 = 0.97;

/// Tunes the problems of `plan` that the context has no result for, until the budget is spent.
pub(super) fn tune(
    timeline: &Arc<Timeline>,
    plan: &Plan,
    budget: Duration,
    cancelled: Cancelled<'_>,
) -> Result<()> {
    let (store, start, mut tuned) = (&timeline.store, Instant::now(), 0);
    let should_stop = &|| start.elapsed() >= budget || cancelled();
    let known = store.tuning.lock().clone();
    let result = plan.problems(&known).iter().try_for_each(|problem| {
        check_wanted(store, should_stop)?;
        let schedule = fastest(timeline, &plan.trial_kernels(problem)?, should_stop)?;
        store.tuning.lock().insert(problem.key, schedule);
        tuned += 1;
        Ok::<_, Error>(())
    });
    check_wanted(store, cancelled)?;
    let outcome = match result {
        Ok(()) => "none is left".into(),
        Err(error) if error.kind() == ErrorKind::Cancelled => "the budget is spent".into(),
        // A failed trial is only logged, since the graph may still build without that schedule or that
        // memory.
        Err(error) => format!("the next failed: {error}"),
    };
    let seconds = start.elapsed().as_secs_f64();
    timeline.hub.log(LogLevel::Info, &format!("tuned {tuned} kernels in {seconds:.1} s, and {outcome}"));
    Ok(())
}

/// The key of the fastest candidate.
fn fastest(timeline: &Arc<Timeline>, candidates: &[TrialKernel], should_stop: Cancelled<'_>) -> Result<u64> {
    let store = &timeline.store;
    let modules = candidates.iter().enumerate().map(|(index, each)| (index, each.module.clone(), "tuning"));
    let pipelines = create_pipelines(timeline, modules.collect(), should_stop, &Default::default())?;
    // The candidates are schedules of one region, so they bind the same buffers.
    let allocate = |&size| Memory::allocate(store, "tuning", size, Purpose::Buffer, 0);
    let buffers = candidates[0].sizes.iter().map(allocate).collect::<Result<Vec<_>>>()?;
    let contestants = (candidates.iter().enumerate()).map(|(index, each)| {
        Contestant::new(store, pipelines[&index].clone(), each.workgroups, buffers.clone())
    });
    let mut times = race(timeline, &contestants.collect::<Result<Vec<_>>>()?, should_stop)?;
    times[0] = times[0].mul_f64(MARGIN);
    let winner = (0..times.len()).min_by_key(|&index| times[index]).unwrap_or(0);
    Ok(candidates[winner].key)
}

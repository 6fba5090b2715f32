//! Where a build waits for the device, and where it may stop.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::Result;
use crate::error::refuse;
use crate::resource::Store;
use crate::runtime::{FLUSH_PATIENCE, Timeline};

/// Says whether a build should stop. Any thread may ask.
pub(super) type Cancelled<'a> = &'a (dyn Fn() -> bool + Sync);

pub(super) fn check_wanted(store: &Store, cancelled: Cancelled<'_>) -> Result<()> {
    if cancelled() {
        refuse!(Cancelled, "the build was cancelled");
    }
    store.gpu.check()
}

/// Waits for the default queue. On a host that cannot wait it only flushes: such a host has one hardware
/// queue, which runs later work in order.
pub(super) fn finish_uploads(timeline: &Arc<Timeline>, cancelled: Cancelled<'_>) -> Result<()> {
    await_flush(timeline, cancelled)?;
    finish_work(timeline, cancelled)
}

/// Waits for the default queue, once [`await_flush`] has returned.
pub(super) fn finish_work(timeline: &Arc<Timeline>, cancelled: Cancelled<'_>) -> Result<()> {
    match timeline.lock(|state| state.flush(0))? {
        Some(last) if timeline.store.gpu.capabilities.can_wait => {
            while !timeline.wait(last, Duration::from_millis(100))? {
                check_wanted(&timeline.store, cancelled)?;
            }
            Ok(())
        }
        _ => Ok(()),
    }
}

/// If the device holds submissions back, waits until those made so far have been sent, and returns true.
/// Otherwise returns false.
pub(super) fn await_flush(timeline: &Arc<Timeline>, cancelled: Cancelled<'_>) -> Result<bool> {
    let gpu = &timeline.store.gpu;
    if !gpu.capabilities.holds_submissions {
        return Ok(false);
    }
    let Some(last) = timeline.lock(|state| state.flush(0))? else { return Ok(true) };
    let (flush, mut start) = (gpu.next_flush(), Some(Instant::now()));
    // If this runs inside the caller's flush, `wait` itself sends the submissions.
    while !gpu.wait(last.lane, last.serial, Duration::ZERO)? && !gpu.has_flushed(flush) {
        check_wanted(&timeline.store, cancelled)?;
        if start.take_if(|start| start.elapsed() > FLUSH_PATIENCE).is_some() {
            timeline.warn_of_no_flush();
        }
        std::thread::sleep(Duration::from_micros(100));
    }
    Ok(true)
}

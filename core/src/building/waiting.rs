//! Where a build waits for the device, and where it may stop.

use std::sync::Arc;
use std::time::Duration;

use crate::Result;
use crate::error::refuse;
use crate::resource::Store;
use crate::runtime::Timeline;

/// Says whether a build should stop. Any thread may ask.
pub(super) type Cancelled<'a> = &'a (dyn Fn() -> bool + Sync);

pub(super) fn check_wanted(store: &Store, cancelled: Cancelled<'_>) -> Result<()> {
    if cancelled() {
        refuse!(Cancelled, "the build was cancelled");
    }
    store.gpu.check()
}

/// Waits for the default queue. A host on which we cannot wait has one lane, whose order suffices.
pub(super) fn finish_uploads(timeline: &Arc<Timeline>) -> Result<()> {
    match timeline.lock(|state| state.flush(0))? {
        Some(last) if timeline.store.gpu.capabilities.can_wait => {
            timeline.wait(last, Duration::MAX).map(drop)
        }
        _ => Ok(()),
    }
}

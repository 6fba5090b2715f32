//! Watches and stops builds from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// Reports the progress of builds, and cancels them. Clones share their state. One monitor can watch any
/// number of builds, and sums their counts.
#[derive(Clone, Debug, Default)]
pub struct BuildMonitor(Arc<MonitorInner>);

#[derive(Debug, Default)]
struct MonitorInner {
    cancelled: AtomicBool,
    compiled: AtomicU32,
    needed: AtomicU32,
}

impl BuildMonitor {
    /// Makes its current and future builds fail with [`crate::ErrorKind::Cancelled`]. Shaders that the driver
    /// is already compiling finish first.
    pub fn cancel(&self) {
        self.0.cancelled.store(true, Relaxed);
    }

    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.load(Relaxed)
    }

    /// How many of [`Self::needed_shader_count`] the driver has compiled.
    pub fn compiled_shader_count(&self) -> u32 {
        self.0.compiled.load(Relaxed)
    }

    /// How many new shaders its builds are so far known to need. Shaders that the context already has are not
    /// counted.
    pub fn needed_shader_count(&self) -> u32 {
        self.0.needed.load(Relaxed)
    }

    pub(super) fn expect_shaders(&self, count: usize) {
        self.0.needed.fetch_add(count as u32, Relaxed);
    }

    pub(super) fn count_shader(&self) {
        self.0.compiled.fetch_add(1, Relaxed);
    }
}

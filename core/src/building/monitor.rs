//! Watches and stops builds from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::Relaxed};

/// Clones are one monitor. It serves any number of builds, and adds up their work.
#[derive(Clone, Debug, Default)]
pub struct BuildMonitor(Arc<Inner>);

#[derive(Debug, Default)]
struct Inner {
    cancelled: AtomicBool,
    compiled: AtomicU32,
    needed: AtomicU32,
}

impl BuildMonitor {
    /// Makes its builds, later ones too, fail with [`crate::ErrorKind::Cancelled`] after the shaders in hand.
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

    /// How many shaders its builds have so far found that they need and the context lacks.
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

//! The buffers whose native handles the caller has.

use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::WgpuBuffer;
use crate::Result;

/// Maps each native handle to one buffer, however often it is imported, so that a write through one import
/// counts for all.
#[derive(Default)]
pub(super) struct LentBuffers(Mutex<FxHashMap<u64, Weak<WgpuBuffer>>>);

impl LentBuffers {
    /// The buffer that is known by `handle`, or else the one that `make` gives.
    pub fn share(
        &self,
        handle: u64,
        make: impl FnOnce() -> Result<Arc<WgpuBuffer>>,
    ) -> Result<Arc<WgpuBuffer>> {
        let mut known = self.0.lock();
        if let Some(buffer) = known.get(&handle).and_then(Weak::upgrade) {
            return Ok(buffer);
        }
        if known.len() == known.capacity() {
            known.retain(|_, buffer| buffer.strong_count() > 0);
            let live = known.len();
            known.reserve(live);
        }
        make().inspect(|buffer| drop(known.insert(handle, Arc::downgrade(buffer))))
    }
}

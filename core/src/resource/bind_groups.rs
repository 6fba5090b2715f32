//! A bounded cache of bind groups, each stored as the dispatch that uses it.
//!
//! A bind group keeps its buffers alive inside the back end, so an entry is removed as soon as one of its
//! buffers or its graph is destroyed. Dropping an entry can call back into the library, so entries are only
//! dropped after the lock has been released.

use std::num::NonZeroUsize;

use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::Result;
use crate::gpu::Dispatches;

const MAX_ENTRIES: usize = 512;

/// Identifies the bind groups of some of a graph's steps.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    /// `None` for a conversion, which its uniform buffer identifies.
    pub graph: Option<u64>,
    /// Whether these are the steps that bind an input or an output, or all the others.
    pub outer: bool,
    /// The buffer and offset of each place, other than a weight, that those steps may bind.
    pub places: SmallVec<[(u64, u64); 8]>,
}

pub(super) struct BindGroups(Mutex<LruCache<Key, Dispatches, FxBuildHasher>>);

impl Default for BindGroups {
    fn default() -> Self {
        let capacity = const { NonZeroUsize::new(MAX_ENTRIES).unwrap() };
        Self(Mutex::new(LruCache::with_hasher(capacity, FxBuildHasher)))
    }
}

impl BindGroups {
    pub fn get_or_create(&self, key: Key, create: impl FnOnce() -> Result<Dispatches>) -> Result<Dispatches> {
        if let Some(groups) = self.0.lock().get(&key) {
            return Ok(groups.clone());
        }
        let groups = create()?;
        let evicted = self.0.lock().push(key, groups.clone());
        drop(evicted);
        Ok(groups)
    }

    pub fn forget_buffer(&self, buffer: u64) {
        self.forget(&|key| key.places.iter().any(|(id, _)| *id == buffer));
    }

    pub fn forget_graph(&self, graph: u64) {
        self.forget(&|key| key.graph == Some(graph));
    }

    fn forget(&self, is_stale: &dyn Fn(&Key) -> bool) {
        let mut cache = self.0.lock();
        let stale: Vec<Key> = cache.iter().map(|(key, _)| key).filter(|key| is_stale(key)).cloned().collect();
        let removed: Vec<_> = stale.iter().map(|key| cache.pop(key)).collect();
        drop(cache);
        drop(removed);
    }
}

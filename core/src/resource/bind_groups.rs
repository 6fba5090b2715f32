//! A bounded cache of bind groups, each stored as the dispatch that uses it.
//!
//! A bind group keeps its buffers alive inside the back end, so an entry is removed as soon as one of its
//! buffers or its graph is destroyed. Dropping an entry can call back into the library, so entries are only
//! dropped after the lock has been released.

use lru::LruCache;
use parking_lot::Mutex;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use crate::Result;
use crate::gpu::Dispatches;

const MAX_ENTRIES: usize = 512;
/// The two entries of the last dispatch are kept however large they are.
const MIN_ENTRIES: usize = 2;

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

pub(super) struct BindGroups {
    entries: Mutex<LruCache<Key, Dispatches, FxBuildHasher>>,
    /// The most bind groups in all entries together.
    max_groups: Option<u64>,
}

impl BindGroups {
    /// The cache takes at most half of a device's `max_objects`, so that it does not crowd out objects in use.
    pub fn new(max_objects: Option<u64>) -> Self {
        let entries = Mutex::new(LruCache::unbounded_with_hasher(FxBuildHasher));
        Self { entries, max_groups: max_objects.map(|count| count / 2) }
    }

    pub fn get_or_create(&self, key: Key, create: impl FnOnce() -> Result<Dispatches>) -> Result<Dispatches> {
        if let Some(groups) = self.entries.lock().get(&key) {
            return Ok(groups.clone());
        }
        let groups = create()?;
        let mut entries = self.entries.lock();
        let mut evicted = Vec::from_iter(entries.push(key, groups.clone()));
        while self.is_overfull(&entries) {
            evicted.extend(entries.pop_lru());
        }
        drop(entries);
        drop(evicted);
        Ok(groups)
    }

    fn is_overfull(&self, entries: &LruCache<Key, Dispatches, FxBuildHasher>) -> bool {
        let group_count = || entries.iter().map(|(_, groups)| groups.len() as u64).sum::<u64>();
        entries.len() > MAX_ENTRIES
            || entries.len() > MIN_ENTRIES && self.max_groups.is_some_and(|limit| group_count() > limit)
    }

    pub fn forget_buffer(&self, buffer: u64) {
        self.forget(&|key| key.places.iter().any(|(id, _)| *id == buffer));
    }

    pub fn forget_graph(&self, graph: u64) {
        self.forget(&|key| key.graph == Some(graph));
    }

    fn forget(&self, is_stale: &dyn Fn(&Key) -> bool) {
        let mut cache = self.entries.lock();
        let stale: Vec<Key> = cache.iter().map(|(key, _)| key).filter(|key| is_stale(key)).cloned().collect();
        let removed: Vec<_> = stale.iter().map(|key| cache.pop(key)).collect();
        drop(cache);
        drop(removed);
    }
}

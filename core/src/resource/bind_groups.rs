//! The bounded cache of bind groups, which holds them as the dispatches that use them.
//!
//! A bind group keeps its buffers alive inside the back end, so an entry goes as soon as one of its
//! buffers or its graph does.

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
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

#[derive(Default)]
pub(super) struct BindGroups(Mutex<Cache>);

#[derive(Default)]
struct Cache {
    clock: u64,
    /// Each with the time of its last use.
    entries: FxHashMap<Key, (u64, Dispatches)>,
}

impl BindGroups {
    pub fn get_or_create(&self, key: Key, create: impl FnOnce() -> Result<Dispatches>) -> Result<Dispatches> {
        let mut cache = self.0.lock();
        cache.clock += 1;
        let now = cache.clock;
        if let Some((used, groups)) = cache.entries.get_mut(&key) {
            *used = now;
            return Ok(groups.clone());
        }
        drop(cache);

        let groups = create()?;
        let mut cache = self.0.lock();
        let replaced = cache.entries.insert(key, (now, groups.clone()));
        let full = cache.entries.len() > MAX_ENTRIES;
        let oldest = full.then(|| cache.entries.values().map(|(used, _)| *used).min()).flatten();
        drop((cache, replaced));
        if let Some(oldest) = oldest {
            self.forget(|_, used| used == oldest);
        }
        Ok(groups)
    }

    pub fn forget_buffer(&self, buffer: u64) {
        self.forget(|key, _| key.places.iter().any(|(id, _)| *id == buffer));
    }

    pub fn forget_graph(&self, graph: u64) {
        self.forget(|key, _| key.graph == Some(graph));
    }

    fn forget(&self, stale: impl Fn(&Key, u64) -> bool) {
        let removed: Vec<_> = self.0.lock().entries.extract_if(|key, (used, _)| stale(key, *used)).collect();
        // Releasing an object can call back into the library, so it waits until the lock is gone.
        drop(removed);
    }
}

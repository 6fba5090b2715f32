//! What all the resources of one context share.

use std::borrow::Borrow;
use std::hash::Hash;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::bind_groups::BindGroups;
use super::scratch::Scratch;
use super::{CompiledShader, Memory, Named};
use crate::Result;
use crate::compile::Tuning;
use crate::error::refuse;
use crate::gpu::Gpu;
use crate::kernel::texture::Converter;
use crate::kernel::{Shader, Target};

/// How far a context trusts the fast paths that its device offers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FastPathMode {
    /// The first build that would use a fast path runs a small problem with and without it, and switches it
    /// off if it is wrong or clearly slower.
    #[default]
    Checked,
    /// All are used, whatever a cache says of them.
    Trusted,
    Off,
}

pub(crate) struct Store {
    pub gpu: Arc<Gpu>,
    pub queue_count: usize,
    pub debug_labels: bool,
    pub fast_paths: FastPathMode,
    pub weights: WeakCache<u128, Memory>,
    pub pipelines: WeakCache<Arc<Shader>, CompiledShader>,
    pub tuning: Mutex<Tuning>,
    pub(super) converters: Mutex<FxHashMap<Converter, Arc<CompiledShader>>>,
    pub(super) bind_groups: BindGroups,
    pub(super) scratch: Scratch,
    /// Bytes in use, by `Purpose`.
    pub(super) totals: [AtomicU64; 3],
}

impl Store {
    pub fn new(gpu: Arc<Gpu>, queue_count: usize, debug_labels: bool, fast_paths: FastPathMode) -> Arc<Self> {
        Arc::new(Self {
            bind_groups: BindGroups::new(gpu.capabilities.max_objects),
            gpu,
            queue_count,
            debug_labels,
            fast_paths,
            weights: WeakCache::new(),
            pipelines: WeakCache::new(),
            tuning: Mutex::default(),
            converters: Mutex::default(),
            scratch: Scratch::default(),
            totals: Default::default(),
        })
    }

    pub fn target(&self) -> &Target {
        &self.gpu.capabilities.traits.target
    }

    /// The hardware queue that runs `queue`.
    pub fn lane(&self, queue: usize) -> usize {
        queue % self.gpu.capabilities.lanes
    }

    pub fn check_queue(&self, queue: usize) -> Result<()> {
        if queue >= self.queue_count {
            refuse!(Type, "there is no queue {queue}: the context was created with {}", self.queue_count);
        }
        Ok(())
    }

    /// Checks that `object`, which belongs to `owner`, may be used with this context.
    pub fn check_owns(&self, owner: &Self, object: Named<'_>) -> Result<()> {
        if !std::ptr::eq(self, owner) {
            refuse!(Type, "{object} belongs to another context");
        }
        self.gpu.check()
    }
}

/// A cache of weak references: it finds objects that some graph still holds, and keeps none alive.
pub(crate) struct WeakCache<K, V>(Mutex<FxHashMap<K, Weak<V>>>);

impl<K: Hash + Eq, V> WeakCache<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    pub fn get<Q: Hash + Eq>(&self, key: &Q) -> Option<Arc<V>>
    where
        K: Borrow<Q>,
    {
        self.0.lock().get(key)?.upgrade()
    }

    pub fn insert(&self, key: K, value: &Arc<V>) {
        let mut map = self.0.lock();
        // Sweeping only when the table is full, and leaving half of it free, costs O(1) per insertion.
        if map.len() == map.capacity() {
            map.retain(|_, value| value.strong_count() > 0);
            let live = map.len();
            map.reserve(live);
        }
        map.insert(key, Arc::downgrade(value));
    }
}

//! Device memory, and the slot through which a handle holds it.

use std::fmt;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, OnceLock, Weak};

use parking_lot::Mutex;

use super::Store;
use crate::error::refuse;
use crate::gpu::{BufferKind, Identity, Object, Range};
use crate::{Error, Result};

/// The bytes of device memory that a context has allocated. What was imported is not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct MemoryTotals {
    /// Buffers and tensors.
    pub buffers: u64,
    /// The weights of graphs, each once however many share it, and constant tensors.
    pub weights: u64,
    /// The scratch memory of queues and executions.
    pub scratch: u64,
}

/// Which total an allocation counts toward.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Buffer,
    Weight,
    Scratch,
}

/// One object of the device, which lives as long as any handle or submitted work needs it.
pub(crate) struct Memory {
    pub object: Object,
    pub size: u64,
    purpose: Option<Purpose>,
    store: Weak<Store>,
    /// Whether a cached bind group may refer to it.
    bound: AtomicBool,
    /// The flush that sends the last submission which uses it.
    pub flush: AtomicU64,
}

impl Memory {
    pub fn allocate(
        store: &Arc<Store>,
        label: &str,
        size: u64,
        purpose: Purpose,
        queue: usize,
    ) -> Result<Arc<Self>> {
        let kind = match purpose {
            Purpose::Buffer => BufferKind::Data,
            Purpose::Weight => BufferKind::Weights,
            Purpose::Scratch => BufferKind::Scratch,
        };
        let object = store.gpu.create(|device| device.create_buffer(label, size, kind, store.lane(queue)));
        let object = object.map_err(|error| {
            let what = Named("buffer", label);
            Error::new(error.kind(), format_args!("cannot allocate {size} bytes for {what}: {error}"))
        })?;
        store.totals[purpose as usize].fetch_add(size, Relaxed);
        Ok(Arc::new(Self {
            object,
            size,
            purpose: Some(purpose),
            store: Arc::downgrade(store),
            bound: false.into(),
            flush: 0.into(),
        }))
    }

    /// Wraps the caller's memory, which counts toward no total.
    pub fn borrowed(store: &Arc<Store>, object: Object, size: u64) -> Arc<Self> {
        Arc::new(Self {
            object,
            size,
            purpose: None,
            store: Arc::downgrade(store),
            bound: false.into(),
            flush: 0.into(),
        })
    }

    /// Returns the bind group cache's key for `offset` in this memory, and notes that the cache may now refer
    /// to it.
    pub(super) fn cache_as(&self, offset: u64) -> (u64, u64) {
        self.bound.store(true, Relaxed);
        (self.object.id(), offset)
    }

    pub fn range(&self, offset: u64, size: u64) -> Range {
        Range { buffer: self.object.clone(), offset, size }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        let Some(store) = self.store.upgrade() else { return };
        if let Some(purpose) = self.purpose {
            store.totals[purpose as usize].fetch_sub(self.size, Relaxed);
        }
        if *self.bound.get_mut() {
            store.bind_groups.forget_buffer(self.object.id());
        }
    }
}

impl Store {
    pub fn totals(&self) -> MemoryTotals {
        let [buffers, weights, scratch] = self.totals.each_ref().map(|total| total.load(Relaxed));
        MemoryTotals { buffers, weights, scratch }
    }
}

/// Memory that the caller can name, destroy, and hand from queue to queue.
pub(crate) struct Resource {
    pub store: Arc<Store>,
    kind: &'static str,
    pub label: String,
    memory: Mutex<Option<Arc<Memory>>>,
    /// Set when `memory` is taken, so that recording takes no lock.
    destroyed: AtomicBool,
    /// The queue that owns it or that it is on its way to. It changes under the timeline's lock.
    pub queue: AtomicUsize,
    /// Whether the host has its handle, and so may use it without the library's knowledge.
    pub shared: AtomicBool,
    /// Whether it is a loan from a server that this client may not write.
    pub is_read_only: AtomicBool,
    /// Its identity in the host's API, once it has been imported or exported.
    pub identity: OnceLock<Identity>,
    /// How many uses it has in the caller's encoders whose tickets are not yet retired.
    pub tickets: AtomicUsize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum MemoryKey {
    Handle(u64),
    Address(usize),
}

impl Resource {
    pub fn new(
        store: &Arc<Store>,
        Named(kind, label): Named<'_>,
        memory: Arc<Memory>,
        queue: usize,
    ) -> Arc<Self> {
        Arc::new(Self {
            store: store.clone(),
            kind,
            label: label.to_owned(),
            shared: memory.purpose.is_none().into(),
            is_read_only: false.into(),
            identity: OnceLock::new(),
            tickets: 0.into(),
            memory: Mutex::new(Some(memory)),
            destroyed: false.into(),
            queue: queue.into(),
        })
    }

    pub fn name(&self) -> Named<'_> {
        Named(self.kind, &self.label)
    }

    pub fn destroy(&self) {
        self.destroyed.store(true, Release);
        let memory = self.memory.lock().take();
        self.store.gpu.postpone_releases(|| drop(memory));
    }

    /// Whether work that the library does not submit may be next to use it.
    pub fn is_exposed(&self) -> bool {
        self.shared.load(Relaxed) || self.tickets.load(Relaxed) > 0
    }

    /// Equal for buffers that are the same memory, as two imports of one handle are.
    pub fn memory_key(&self) -> MemoryKey {
        match self.identity.get() {
            Some(identity) => MemoryKey::Handle(identity.handle),
            None => MemoryKey::Address(std::ptr::from_ref(self).addr()),
        }
    }

    pub fn is_destroyed(&self) -> bool {
        self.destroyed.load(Acquire)
    }

    /// Checks that `store`'s context may use it now.
    pub fn check(&self, store: &Store) -> Result<()> {
        store.check_owns(&self.store, self.name())?;
        if self.is_destroyed() {
            refuse!(Type, "{} is destroyed", self.name());
        }
        Ok(())
    }

    pub fn check_writable(&self) -> Result<()> {
        if self.is_read_only.load(Relaxed) {
            refuse!(Type, "{} cannot be written: the host has lent it read-only", self.name());
        }
        Ok(())
    }

    /// Returns a reference to the memory, which keeps it alive even if the resource is destroyed.
    pub fn pin(&self) -> Result<Arc<Memory>> {
        let Some(memory) = self.memory.lock().clone() else { refuse!(Type, "{} is destroyed", self.name()) };
        Ok(memory)
    }
}

/// An object's kind and label, as messages show them.
#[derive(Clone, Copy)]
pub(crate) struct Named<'a>(pub &'static str, pub &'a str);

impl fmt::Display for Named<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self(kind, "") => write!(f, "an unlabelled {kind}"),
            Self(kind, label) => write!(f, "{kind} [{label}]"),
        }
    }
}

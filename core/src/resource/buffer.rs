//! Untyped device bytes.

use std::fmt;
use std::sync::Arc;

use super::{Memory, Named, Purpose, Resource, Store, Tensor};
use crate::Result;
use crate::error::refuse;
use crate::gpu::{HostBuffer, LoanToken};
use crate::graph::Descriptor;

/// Describes a new [`Buffer`].
#[derive(Clone, Copy, Debug, Default)]
pub struct BufferDescriptor<'a> {
    pub label: &'a str,
    /// A positive multiple of 4.
    pub size: u64,
    /// Whether the host may read it and its views.
    pub readable: bool,
    /// Whether the host may write it and its views.
    pub writable: bool,
    /// The queue that owns it at first.
    pub queue: usize,
}

/// Describes the caller's buffer or texture, beyond its handle.
#[derive(Clone, Copy, Debug, Default)]
pub struct ImportOptions<'a> {
    pub label: &'a str,
    /// The queue that owns it at first.
    pub queue: usize,
}

/// Untyped device bytes, over which tensors can be laid.
#[derive(Clone)]
pub struct Buffer {
    pub(crate) resource: Arc<Resource>,
    size: u64,
    readable: bool,
    writable: bool,
    origin: Origin,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Origin {
    Allocated(Purpose),
    Imported,
}

impl Buffer {
    pub(crate) fn new(
        store: &Arc<Store>,
        descriptor: &BufferDescriptor<'_>,
        purpose: Purpose,
    ) -> Result<Self> {
        let BufferDescriptor { label, size, readable, writable, queue } = *descriptor;
        let name = Named("buffer", label);
        check_new(store, name, size, queue)?;
        let memory = Memory::allocate(store, label, size, purpose, queue)?;
        Ok(Self {
            resource: Resource::new(store, name, memory, queue),
            size,
            readable,
            writable,
            origin: Origin::Allocated(purpose),
        })
    }

    pub(crate) fn import(
        store: &Arc<Store>,
        buffer: &HostBuffer,
        options: &ImportOptions<'_>,
        loan: LoanToken,
    ) -> Result<Self> {
        // The library works in whole words, so bytes after the last are out of its reach.
        let (name, size, usage) = (Named("buffer", options.label), buffer.size & !3, buffer.usage);
        check_new(store, name, size, options.queue)?;
        if !usage.storage {
            refuse!(Type, "{name} needs the usage of a storage buffer");
        }
        let object = store.gpu.borrow(Some(loan), |device| device.import_buffer(buffer))?;
        let resource = Resource::new(store, name, Memory::borrowed(store, object, size), options.queue);
        resource.identity.get_or_init(|| buffer.identity);
        Ok(Self {
            resource,
            size,
            readable: usage.copy_source,
            writable: usage.copy_destination,
            origin: Origin::Imported,
        })
    }

    pub fn label(&self) -> &str {
        &self.resource.label
    }

    pub fn size(&self) -> u64 {
        self.size
    }

    pub fn readable(&self) -> bool {
        self.readable
    }

    pub fn writable(&self) -> bool {
        self.writable
    }

    /// Lays a tensor over the bytes from `offset`, a multiple of 4.
    ///
    /// At a multiple of the target's `offset_alignment` graphs use the bytes in place. Elsewhere each
    /// dispatch costs a copy on the device.
    pub fn create_view(&self, offset: u64, descriptor: &Descriptor, label: &str) -> Result<Tensor> {
        Tensor::view(self, offset, descriptor, label)
    }

    /// Frees the memory once submitted work is done. Any later use, also through a view, is an error.
    pub fn destroy(&self) {
        self.resource.destroy();
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.origin == Origin::Allocated(Purpose::Weight)
    }

    /// Checks that the device can copy from it and to it, as asked. Only an imported buffer can lack those
    /// usages.
    pub(crate) fn check_copies(&self, from: bool, to: bool, why: &str) -> Result<()> {
        if to {
            self.resource.check_writable()?;
        }
        if self.origin == Origin::Imported && (from && !self.readable || to && !self.writable) {
            let usage = if from && !self.readable { "source" } else { "destination" };
            refuse!(Type, "{} needs the usage of a copy {usage}, because {why}", self.resource.name());
        }
        Ok(())
    }

    /// Checks that `size` bytes from `offset` lie inside.
    pub(crate) fn check_range(&self, offset: u64, size: u64) -> Result<()> {
        if offset.checked_add(size).is_none_or(|end| end > self.size) {
            let name = self.resource.name();
            refuse!(Type, "{size} bytes at offset {offset} do not fit in {name}, which has {}", self.size);
        }
        Ok(())
    }
}

fn check_new(store: &Store, name: Named<'_>, size: u64, queue: usize) -> Result<()> {
    store.gpu.check()?;
    store.check_queue(queue)?;
    if size == 0 || !size.is_multiple_of(4) {
        refuse!(Type, "the size of {name} is {size}, but must be a positive multiple of 4");
    }
    let limit = store.target().max_buffer_bytes;
    if size > limit {
        refuse!(Type, "the size of {name} is {size}, but the device's limit is {limit}");
    }
    Ok(())
}

impl PartialEq for Buffer {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.resource, &other.resource)
    }
}

impl fmt::Debug for Buffer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} bytes", self.resource.name(), self.size)
    }
}

//! A data type and shape over a range of a buffer.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Buffer, BufferDescriptor, Named, Purpose, Store};
use crate::error::refuse;
use crate::graph::{Constant, ConstantData, Descriptor};
use crate::{Error, ErrorKind, Result};

/// The rest of `MLTensorDescriptor`.
#[derive(Clone, Copy, Debug, Default)]
pub struct TensorOptions<'a> {
    pub label: &'a str,
    pub readable: bool,
    pub writable: bool,
    /// The queue that owns its buffer at first.
    pub queue: usize,
}

/// `MLTensor`. It covers its byte length rounded up to a multiple of 4.
#[derive(Clone)]
pub struct Tensor(Arc<TensorInner>);

struct TensorInner {
    label: String,
    descriptor: Descriptor,
    buffer: Buffer,
    offset: u64,
    byte_length: u64,
    origin: TensorOrigin,
    destroyed: AtomicBool,
}

enum TensorOrigin {
    /// Its buffer was allocated for it and is destroyed with it.
    Allocated,
    View,
    /// A constant tensor. The `Constant` that builders receive wraps the buffer's `Resource`.
    Constant(Constant),
}

impl Tensor {
    pub(crate) fn allocate(
        store: &Arc<Store>,
        descriptor: &Descriptor,
        options: &TensorOptions<'_>,
    ) -> Result<Self> {
        let buffer = own_buffer(store, descriptor, options, Purpose::Buffer)?;
        Ok(Self::new(buffer, 0, descriptor, options.label, TensorOrigin::Allocated))
    }

    /// A constant tensor, which the caller goes on to fill.
    pub(crate) fn allocate_constant(
        store: &Arc<Store>,
        descriptor: &Descriptor,
        label: &str,
    ) -> Result<Self> {
        let buffer =
            own_buffer(store, descriptor, &TensorOptions { label, ..Default::default() }, Purpose::Weight)?;
        let constant = Constant::new(ConstantData::Device(buffer.resource.clone()));
        Ok(Self::new(buffer, 0, descriptor, label, TensorOrigin::Constant(constant)))
    }

    pub(super) fn view(buffer: &Buffer, offset: u64, descriptor: &Descriptor, label: &str) -> Result<Self> {
        let store = &buffer.resource.store;
        buffer.resource.check(store)?;
        check_descriptor(store, descriptor, label)?;
        if buffer.is_constant() {
            refuse!(Type, "{} holds a constant tensor, which has no views", buffer.resource.name());
        }
        if !offset.is_multiple_of(4) {
            refuse!(
                Type,
                "the offset of {} is {offset}, but must be a multiple of 4",
                Named("tensor", label)
            );
        }
        buffer.check_range(offset, descriptor.padded_byte_length())?;
        Ok(Self::new(buffer.clone(), offset, descriptor, label, TensorOrigin::View))
    }

    fn new(buffer: Buffer, offset: u64, descriptor: &Descriptor, label: &str, origin: TensorOrigin) -> Self {
        Self(Arc::new(TensorInner {
            label: label.to_owned(),
            descriptor: descriptor.clone(),
            buffer,
            offset,
            byte_length: descriptor.byte_length(),
            origin,
            destroyed: false.into(),
        }))
    }

    pub fn label(&self) -> &str {
        &self.0.label
    }

    pub fn descriptor(&self) -> &Descriptor {
        &self.0.descriptor
    }

    pub fn buffer(&self) -> &Buffer {
        &self.0.buffer
    }

    /// Where it starts in its buffer.
    pub fn offset(&self) -> u64 {
        self.0.offset
    }

    pub fn byte_length(&self) -> u64 {
        self.0.byte_length
    }

    pub fn readable(&self) -> bool {
        self.0.buffer.readable()
    }

    pub fn writable(&self) -> bool {
        self.0.buffer.writable()
    }

    pub fn is_constant(&self) -> bool {
        self.constant().is_some()
    }

    /// Makes any later use an error and fails pending reads. Unless it is a view, its memory is freed
    /// once submitted work is done.
    pub fn destroy(&self) {
        self.0.destroyed.store(true, Ordering::Release);
        if !matches!(self.0.origin, TensorOrigin::View) {
            self.0.buffer.destroy();
        }
    }

    pub(crate) fn constant(&self) -> Option<&Constant> {
        match &self.0.origin {
            TensorOrigin::Constant(constant) => Some(constant),
            _ => None,
        }
    }

    pub(crate) fn name(&self) -> Named<'_> {
        Named("tensor", self.label())
    }

    /// Identifies the object: clones have the same address, and no other live object has it.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn padded_byte_length(&self) -> u64 {
        self.0.byte_length.next_multiple_of(4)
    }

    /// Checks that `store`'s context may use it now.
    pub(crate) fn check(&self, store: &Store) -> Result<()> {
        let resource = &self.0.buffer.resource;
        store.check_owns(&resource.store, self.name())?;
        if self.0.destroyed.load(Ordering::Acquire) {
            refuse!(Type, "{} is destroyed", self.name());
        }
        if resource.is_destroyed() {
            refuse!(Type, "{} lies in {}, which is destroyed", self.name(), resource.name());
        }
        Ok(())
    }
}

fn check_descriptor(store: &Store, descriptor: &Descriptor, label: &str) -> Result<()> {
    store.gpu.check()?;
    let checked = descriptor.validate(store.target().max_binding_bytes);
    checked.map_err(|cause| Error::new(ErrorKind::Type, format_args!("{}: {cause}", Named("tensor", label))))
}

fn own_buffer(
    store: &Arc<Store>,
    descriptor: &Descriptor,
    options: &TensorOptions<'_>,
    purpose: Purpose,
) -> Result<Buffer> {
    let TensorOptions { label, readable, writable, queue } = *options;
    check_descriptor(store, descriptor, label)?;
    let size = descriptor.padded_byte_length();
    Buffer::new(store, &BufferDescriptor { label, size, readable, writable, queue }, purpose)
}

impl PartialEq for Tensor {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Tensor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name(), self.descriptor())
    }
}

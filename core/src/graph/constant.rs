//! The contents of constant operands.

use std::any::Any;
use std::fmt;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Descriptor;

/// Immutable contents with an identity. Graphs built from clones of one share it on the device.
#[derive(Clone)]
pub struct Constant {
    id: u64,
    data: ConstantData,
}

/// Where the contents of a [`Constant`] are.
#[derive(Clone)]
pub enum ConstantData {
    /// Bytes in host memory, owned or borrowed. They need no alignment.
    Host(Arc<dyn AsRef<[u8]> + Send + Sync>),
    /// A constant tensor. Only the layer that made it knows its type.
    Device(Arc<dyn Any + Send + Sync>),
}

impl Constant {
    pub fn new(data: ConstantData) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self { id: NEXT_ID.fetch_add(1, Ordering::Relaxed), data }
    }

    /// Keeps `bytes` until no builder or build needs them.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + Sync + 'static) -> Self {
        Self::new(ConstantData::Host(Arc::new(bytes)))
    }

    /// Unique in the process, and shared by clones.
    pub fn id(&self) -> u64 {
        self.id
    }

    pub fn data(&self) -> &ConstantData {
        &self.data
    }

    /// The contents, unless they are on the device.
    pub fn host_bytes(&self) -> Option<&[u8]> {
        match &self.data {
            ConstantData::Host(bytes) => Some((**bytes).as_ref()),
            ConstantData::Device(_) => None,
        }
    }

    /// A range of the bytes, or `None` if they are on the device. Equal ranges of one constant have the same
    /// id.
    pub(crate) fn part(&self, range: Range<usize>) -> Option<Self> {
        struct ByteRange(Arc<dyn AsRef<[u8]> + Send + Sync>, Range<usize>);
        impl AsRef<[u8]> for ByteRange {
            fn as_ref(&self) -> &[u8] {
                &(*self.0).as_ref()[self.1.clone()]
            }
        }
        let ConstantData::Host(bytes) = &self.data else { return None };
        // The top bit keeps these ids apart from those that the counter gives.
        let id = BuildHasherDefault::<DefaultHasher>::new().hash_one((self.id, &range)) | 1 << 63;
        Some(Self { id, data: ConstantData::Host(Arc::new(ByteRange(bytes.clone(), range))) })
    }

    /// The bits of its element, if it has only one and that is in host memory.
    pub(crate) fn sole_element(&self, descriptor: &Descriptor) -> Option<u64> {
        let bytes = self.host_bytes().filter(|_| descriptor.element_count() == 1)?;
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        Some(bits & (u64::MAX >> (64 - descriptor.data_type.bits())))
    }
}

impl fmt::Debug for Constant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Constant({})", self.id)
    }
}

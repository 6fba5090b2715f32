//! The data type and shape of an operand or tensor.

use std::fmt;

use super::DataType;

/// The highest rank of an operand or tensor.
pub const MAX_RANK: usize = 8;

/// `MLOperandDescriptor`. Elements are row-major and tightly packed.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Descriptor {
    pub data_type: DataType,
    pub shape: Vec<u32>,
}

impl Descriptor {
    pub fn new(data_type: DataType, shape: impl Into<Vec<u32>>) -> Self {
        Self { data_type, shape: shape.into() }
    }

    pub fn rank(&self) -> usize {
        self.shape.len()
    }

    /// Saturates, so that it is safe to call before validation.
    pub fn element_count(&self) -> u64 {
        self.shape.iter().fold(1, |count: u64, &size| count.saturating_mul(size.into()))
    }

    /// Saturates like [`Self::element_count`].
    pub fn byte_length(&self) -> u64 {
        let bits = u128::from(self.element_count()) * u128::from(self.data_type.bits());
        bits.div_ceil(8).try_into().unwrap_or(u64::MAX)
    }

    /// The bytes that a tensor covers on the device, which works in whole words.
    pub fn padded_byte_length(&self) -> u64 {
        self.byte_length().div_ceil(4).saturating_mul(4)
    }
}

impl fmt::Display for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", self.data_type, self.shape)
    }
}

//! The data type and shape of an operand or tensor.

use std::fmt;

use super::{DataType, Invalid};

/// The highest rank of an operand or tensor.
pub const MAX_RANK: usize = 8;

/// The greatest size of a dimension, and the most elements of an operand or tensor.
pub const MAX_DIMENSION: u32 = i32::MAX as u32;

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

    /// The specification's "check dimensions".
    pub fn validate(&self, max_byte_length: u64) -> Result<(), Invalid> {
        checked_shape(self.shape.iter().copied())?;
        if self.element_count() > MAX_DIMENSION.into() {
            return Err(Invalid::TooManyElements { descriptor: self.clone() });
        }
        if self.byte_length() > max_byte_length {
            return Err(Invalid::TooManyBytes { descriptor: self.clone(), limit: max_byte_length });
        }
        Ok(())
    }
}

/// Converts sizes that were computed in a wider type to `u32`, if they form a valid shape.
pub(super) fn checked_shape(sizes: impl ExactSizeIterator<Item: Into<i128>>) -> Result<Vec<u32>, Invalid> {
    if sizes.len() > MAX_RANK {
        return Err(Invalid::RankTooHigh { rank: sizes.len() });
    }
    let shape: Vec<i128> = sizes.map(Into::into).collect();
    match shape.iter().position(|size| !(1..=MAX_DIMENSION.into()).contains(size)) {
        Some(axis) => Err(Invalid::Dimension { shape, axis }),
        None => Ok(shape.into_iter().map(|size| size as u32).collect()),
    }
}

impl fmt::Display for Descriptor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", self.data_type, self.shape)
    }
}

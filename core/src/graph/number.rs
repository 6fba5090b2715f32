//! Scalar arguments.

use std::fmt;

use half::f16;

use super::DataType;

/// `MLNumber`: a double, which may be infinite or NaN, or a 64-bit integer.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Float(f64),
    Int(i64),
    Uint(u64),
}

impl Number {
    /// The specification's "cast": floats round to nearest, integers saturate and round ties to even.
    pub fn cast(self, data_type: DataType) -> Self {
        let Some((least, greatest)) = data_type.integer_range() else {
            return Self::Float(match (data_type, self) {
                (DataType::Float16, _) => round_to_f16(self.to_f64()).to_f64(),
                (_, Self::Float(value)) => f64::from(value as f32),
                (_, Self::Int(value)) => f64::from(value as f32),
                (_, Self::Uint(value)) => f64::from(value as f32),
            });
        };
        let value = match self {
            Self::Float(value) => value.round_ties_even() as i128,
            Self::Int(value) => value.into(),
            Self::Uint(value) => value.into(),
        };
        let value = value.clamp(least, greatest);
        if least < 0 { Self::Int(value as i64) } else { Self::Uint(value as u64) }
    }

    /// The element of `data_type` that this number casts to, in the low bits.
    pub fn to_bits(self, data_type: DataType) -> u64 {
        match self.cast(data_type) {
            Self::Float(value) if data_type == DataType::Float16 => f16::from_f64(value).to_bits().into(),
            Self::Float(value) => (value as f32).to_bits().into(),
            Self::Int(value) => value as u64 & (u64::MAX >> (64 - data_type.bits())),
            Self::Uint(value) => value,
        }
    }

    /// The element of `data_type` in the low bits of `bits`.
    pub fn from_bits(bits: u64, data_type: DataType) -> Self {
        let unused = 64 - data_type.bits();
        match data_type {
            DataType::Float32 => Self::Float(f32::from_bits(bits as u32).into()),
            DataType::Float16 => Self::Float(f16::from_bits(bits as u16).to_f64()),
            _ if data_type.is_signed_integer() => Self::Int((bits << unused) as i64 >> unused),
            _ => Self::Uint(bits << unused >> unused),
        }
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Float(value) => value,
            Self::Int(value) => value as f64,
            Self::Uint(value) => value as f64,
        }
    }
}

/// Rounds once. `f16::from_f64` may go through `f32`, which breaks near-ties the wrong way.
fn round_to_f16(value: f64) -> f16 {
    let exponent = ((value.to_bits() >> 52 & 0x7ff) as i32 - 1023).clamp(-14, 16);
    let step = 2f64.powi(exponent - 10);
    f16::from_f64((value / step).round_ties_even() * step)
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Int(value) => value.fmt(f),
            Self::Uint(value) => value.fmt(f),
        }
    }
}

impl From<f64> for Number {
    fn from(value: f64) -> Self {
        Self::Float(value)
    }
}

impl From<i64> for Number {
    fn from(value: i64) -> Self {
        Self::Int(value)
    }
}

impl From<u64> for Number {
    fn from(value: u64) -> Self {
        Self::Uint(value)
    }
}

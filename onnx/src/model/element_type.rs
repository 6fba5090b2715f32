//! ONNX's element types.

use std::fmt;

use webnn_core::graph::{DataType, Number};

use crate::fault::{Result, unsupported};

/// The element types that can be imported.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ElementType {
    Float32,
    Float16,
    /// This and the next three have no counterpart on the device.
    Float64,
    Bfloat16,
    Int16,
    Uint16,
    Int32,
    Uint32,
    Int64,
    Uint64,
    Int8,
    Uint8,
    Int4,
    Uint4,
    /// On the device, a uint8 that is 0 or 1.
    Bool,
}

/// The name of each value of `TensorProto.DataType`.
#[rustfmt::skip]
const NAMES: [&str; 29] = [
    "undefined", "float32", "uint8", "int8", "uint16", "int16", "int32", "int64", "string", "bool",
    "float16", "float64", "uint32", "uint64", "complex64", "complex128", "bfloat16", "float8e4m3fn",
    "float8e4m3fnuz", "float8e5m2", "float8e5m2fnuz", "uint4", "int4", "float4e2m1", "float8e8m0",
    "uint2", "int2", "float6e2m3", "float6e3m2",
];

pub fn name_of_code(code: i64) -> &'static str {
    usize::try_from(code).ok().and_then(|code| NAMES.get(code)).unwrap_or(&"unknown")
}

impl ElementType {
    pub fn from_code(code: i64) -> Result<Self> {
        Ok(match code {
            1 => Self::Float32,
            2 => Self::Uint8,
            3 => Self::Int8,
            4 => Self::Uint16,
            5 => Self::Int16,
            6 => Self::Int32,
            7 => Self::Int64,
            9 => Self::Bool,
            10 => Self::Float16,
            11 => Self::Float64,
            12 => Self::Uint32,
            13 => Self::Uint64,
            16 => Self::Bfloat16,
            21 => Self::Uint4,
            22 => Self::Int4,
            _ => unsupported!("WebNN has no data type {}", name_of_code(code)),
        })
    }

    /// How the device stores it.
    pub fn data_type(self) -> Result<DataType> {
        let Some(data_type) = self.storage() else { unsupported!("WebNN has no data type {self}") };
        Ok(data_type)
    }

    /// Whether WebNN lacks it.
    pub fn is_host_only(self) -> bool {
        self.storage().is_none()
    }

    fn storage(self) -> Option<DataType> {
        Some(match self {
            Self::Float32 => DataType::Float32,
            Self::Float16 => DataType::Float16,
            Self::Float64 | Self::Bfloat16 | Self::Int16 | Self::Uint16 => return None,
            Self::Int32 => DataType::Int32,
            Self::Uint32 => DataType::Uint32,
            Self::Int64 => DataType::Int64,
            Self::Uint64 => DataType::Uint64,
            Self::Int8 => DataType::Int8,
            Self::Uint8 | Self::Bool => DataType::Uint8,
            Self::Int4 => DataType::Int4,
            Self::Uint4 => DataType::Uint4,
        })
    }

    pub fn bits(self) -> usize {
        self.storage()
            .map_or(if self == Self::Float64 { 64 } else { 16 }, |data_type| data_type.bits() as usize)
    }

    pub fn is_float(self) -> bool {
        self.integer_range().is_none()
    }

    pub fn is_unsigned(self) -> bool {
        self.integer_range().is_some_and(|(least, _)| least == 0)
    }

    pub fn integer_range(self) -> Option<(i128, i128)> {
        match self {
            Self::Int16 => Some((i16::MIN.into(), i16::MAX.into())),
            Self::Uint16 => Some((0, u16::MAX.into())),
            _ => self.storage()?.integer_range(),
        }
    }

    /// The lowest and the highest value of the type.
    pub fn extremes(self) -> (Number, Number) {
        match self.integer_range() {
            _ if self == Self::Bool => (Number::Uint(0), Number::Uint(1)),
            Some((least, greatest)) => (Number::Int(least as i64), Number::Uint(greatest as u64)),
            None => (f64::NEG_INFINITY.into(), f64::INFINITY.into()),
        }
    }

    /// ONNX's cast to this type, as bits. Integers wrap, and a float becomes an integer as on the device:
    /// it is truncated and saturates, and NaN is 0.
    pub fn encode(self, value: Number) -> u64 {
        let mask = u64::MAX >> (64 - self.bits());
        match (value, self.integer_range(), self.storage()) {
            _ if self == Self::Bool => (value.to_f64() != 0.0).into(),
            (Number::Float(value), Some((least, greatest)), _) => {
                (value as i128).clamp(least, greatest) as u64 & mask
            }
            (Number::Int(value), Some(_), _) => value as u64 & mask,
            (Number::Uint(value), Some(_), _) => value & mask,
            (_, None, Some(data_type)) => value.to_bits(data_type),
            _ if self == Self::Float64 => value.to_f64().to_bits(),
            _ if value.to_f64().is_nan() => 0x7fc0,
            _ => {
                // A bfloat16 is the upper half of a float32, rounded to nearest even.
                let bits = value.to_bits(DataType::Float32);
                (bits + 0x7fff + (bits >> 16 & 1)) >> 16
            }
        }
    }

    pub fn decode(self, bits: u64) -> Number {
        match (self, self.storage()) {
            (_, Some(data_type)) => Number::from_bits(bits, data_type),
            (Self::Bfloat16, _) => Number::from_bits(bits << 16, DataType::Float32),
            (Self::Int16, _) => Number::Int((bits as i16).into()),
            (Self::Uint16, _) => Number::Uint(bits),
            _ => Number::Float(f64::from_bits(bits)),
        }
    }
}

impl From<DataType> for ElementType {
    fn from(data_type: DataType) -> Self {
        match data_type {
            DataType::Float32 => Self::Float32,
            DataType::Float16 => Self::Float16,
            DataType::Int32 => Self::Int32,
            DataType::Uint32 => Self::Uint32,
            DataType::Int64 => Self::Int64,
            DataType::Uint64 => Self::Uint64,
            DataType::Int8 => Self::Int8,
            DataType::Uint8 => Self::Uint8,
            DataType::Int4 => Self::Int4,
            DataType::Uint4 => Self::Uint4,
        }
    }
}

impl fmt::Display for ElementType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.storage() {
            _ if *self == Self::Bool => f.write_str("bool"),
            Some(data_type) => data_type.fmt(f),
            None => f.write_str(match self {
                Self::Bfloat16 => "bfloat16",
                Self::Int16 => "int16",
                Self::Uint16 => "uint16",
                _ => "float64",
            }),
        }
    }
}

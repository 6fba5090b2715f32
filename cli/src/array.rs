//! Arrays in NumPy's element types, and their conversion to and from WebNN's.

use std::fmt;

use anyhow::{Result, bail};
use webnn_core::graph::{DataType, Descriptor, Number};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Int,
    Uint,
    Float,
}

/// A NumPy element type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dtype {
    pub kind: Kind,
    /// In bytes: 1, 2, 4 or 8.
    pub size: usize,
}

impl Dtype {
    /// The type that holds the elements of `data_type`. NumPy has no 4-bit integers, so those get a byte.
    pub fn of(data_type: DataType, is_bool: bool) -> Self {
        let kind = match data_type {
            _ if is_bool => Kind::Bool,
            _ if data_type.is_float() => Kind::Float,
            _ if data_type.is_signed_integer() => Kind::Int,
            _ => Kind::Uint,
        };
        Self { kind, size: data_type.bits().div_ceil(8) as usize }
    }

    fn decode(self, bytes: &[u8]) -> Number {
        let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte));
        let unused = 64 - 8 * self.size;
        match (self.kind, self.size) {
            (Kind::Bool, _) => Number::Uint((bits != 0).into()),
            (Kind::Int, _) => Number::Int((bits << unused) as i64 >> unused),
            (Kind::Uint, _) => Number::Uint(bits),
            (Kind::Float, 2) => Number::from_bits(bits, DataType::Float16),
            (Kind::Float, 4) => Number::from_bits(bits, DataType::Float32),
            (Kind::Float, _) => Number::Float(f64::from_bits(bits)),
        }
    }
}

impl fmt::Display for Dtype {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Kind::Bool => f.write_str("bool"),
            Kind::Int => write!(f, "int{}", 8 * self.size),
            Kind::Uint => write!(f, "uint{}", 8 * self.size),
            Kind::Float => write!(f, "float{}", 8 * self.size),
        }
    }
}

/// Row-major and little-endian.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    pub dtype: Dtype,
    pub shape: Vec<u32>,
    pub bytes: Vec<u8>,
}

impl Array {
    /// Makes an array from the bytes of a tensor.
    pub fn from_tensor(descriptor: &Descriptor, is_bool: bool, mut bytes: Vec<u8>) -> Self {
        let data_type = descriptor.data_type;
        if data_type.bits() == 4 {
            let widen =
                |nibble: u8| Number::from_bits(nibble.into(), data_type).to_bits(DataType::Int8) as u8;
            let nibbles = bytes.iter().flat_map(|byte| [byte & 0xf, byte >> 4]);
            bytes = nibbles.take(descriptor.element_count() as usize).map(widen).collect();
        }
        Self { dtype: Dtype::of(data_type, is_bool), shape: descriptor.shape.clone(), bytes }
    }

    pub fn elements(&self) -> impl Iterator<Item = Number> {
        self.bytes.chunks_exact(self.dtype.size).map(|bytes| self.dtype.decode(bytes))
    }

    /// The bytes of a tensor of `data_type`. Floats are rounded, and any other change of value is an error.
    pub fn into_tensor(self, data_type: DataType, is_bool: bool) -> Result<Vec<u8>> {
        if self.dtype == Dtype::of(data_type, false) && data_type.bits() >= 8 && !is_bool {
            return Ok(self.bytes);
        }
        let range = if is_bool { Some((0, 1)) } else { data_type.integer_range() };
        for (position, element) in self.elements().enumerate() {
            let exact = match element {
                Number::Float(value) => (value.fract() == 0.0).then_some(value as i128),
                Number::Int(value) => Some(value.into()),
                Number::Uint(value) => Some(value.into()),
            };
            let fits = match range {
                Some((least, greatest)) => exact.is_some_and(|value| (least..=greatest).contains(&value)),
                None => element.cast(data_type).to_f64().is_finite() == element.to_f64().is_finite(),
            };
            if !fits {
                let name = if is_bool { "bool" } else { data_type.name() };
                bail!("element {position} is {element}, which {name} cannot hold");
            }
        }
        Ok(pack(data_type, self.elements()))
    }
}

/// The bytes of a tensor with these elements.
pub fn pack(data_type: DataType, elements: impl Iterator<Item = Number>) -> Vec<u8> {
    let size = data_type.bits().div_ceil(8) as usize;
    let bytes = elements.flat_map(|element| element.to_bits(data_type).to_le_bytes().into_iter().take(size));
    let bytes: Vec<u8> = bytes.collect();
    match data_type.bits() {
        4 => bytes.chunks(2).map(|pair| pair[0] + 16 * pair.get(1).unwrap_or(&0)).collect(),
        _ => bytes,
    }
}

impl fmt::Display for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{:?}", self.dtype, self.shape)
    }
}

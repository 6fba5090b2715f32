//! The types of tensor elements.

use std::fmt;

/// `MLOperandDataType`, plus the 4-bit integers that quantised models use.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum DataType {
    Float32,
    Float16,
    Int32,
    Uint32,
    Int64,
    Uint64,
    Int8,
    Uint8,
    Int4,
    Uint4,
}

impl DataType {
    pub const ALL: [Self; 10] = [
        Self::Float32,
        Self::Float16,
        Self::Int32,
        Self::Uint32,
        Self::Int64,
        Self::Uint64,
        Self::Int8,
        Self::Uint8,
        Self::Int4,
        Self::Uint4,
    ];

    /// The size of one element.
    pub const fn bits(self) -> u32 {
        match self {
            Self::Int64 | Self::Uint64 => 64,
            Self::Float32 | Self::Int32 | Self::Uint32 => 32,
            Self::Float16 => 16,
            Self::Int8 | Self::Uint8 => 8,
            Self::Int4 | Self::Uint4 => 4,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, Self::Float32 | Self::Float16)
    }

    pub const fn is_signed_integer(self) -> bool {
        matches!(self, Self::Int64 | Self::Int32 | Self::Int8 | Self::Int4)
    }

    /// The least and the greatest value of an integer type.
    pub const fn integer_range(self) -> Option<(i128, i128)> {
        if self.is_float() {
            None
        } else if self.is_signed_integer() {
            Some((-(1 << (self.bits() - 1)), (1 << (self.bits() - 1)) - 1))
        } else {
            Some((0, (1 << self.bits()) - 1))
        }
    }

    /// The specification's spelling.
    pub const fn name(self) -> &'static str {
        match self {
            Self::Float32 => "float32",
            Self::Float16 => "float16",
            Self::Int32 => "int32",
            Self::Uint32 => "uint32",
            Self::Int64 => "int64",
            Self::Uint64 => "uint64",
            Self::Int8 => "int8",
            Self::Uint8 => "uint8",
            Self::Int4 => "int4",
            Self::Uint4 => "uint4",
        }
    }
}

impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// A set of data types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DataTypes(u16);

impl DataTypes {
    pub const fn of(types: &[DataType]) -> Self {
        Self(0).with(types)
    }

    pub const fn with(self, types: &[DataType]) -> Self {
        match types {
            [] => self,
            [first, rest @ ..] => Self(self.0 | 1 << *first as u16).with(rest),
        }
    }

    pub const fn contains(self, data_type: DataType) -> bool {
        self.0 >> data_type as u16 & 1 == 1
    }

    /// The members, in the order of [`DataType::ALL`].
    pub fn iter(self) -> impl Iterator<Item = DataType> {
        DataType::ALL.into_iter().filter(move |&data_type| self.contains(data_type))
    }
}

impl fmt::Display for DataTypes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names: Vec<_> = self.iter().map(DataType::name).collect();
        match names.as_slice() {
            [rest @ .., last] if !rest.is_empty() => write!(f, "{} or {last}", rest.join(", ")),
            _ => f.write_str(&names.concat()),
        }
    }
}

//! Tensors whose contents are in host memory.

use bytes::Bytes;
use webnn_core::graph::{Constant, Number};

use super::ElementType;
use super::external::ExternalData;
use crate::fault::{Fault, Result, ensure, refuse};
use crate::proto;

/// The most elements of a tensor. The product of two sizes or counts therefore fits an `i64`.
pub const MAX_ELEMENTS: i64 = i32::MAX as i64;

/// The highest rank during import. The builder applies WebNN's lower limit to the tensors that reach it.
const MAX_RANK: usize = 32;

/// Checks a shape and returns its number of elements.
pub fn element_count(shape: &[i64]) -> Result<i64> {
    ensure!(shape.len() <= MAX_RANK, "a rank of {} is too high", shape.len());
    ensure!(shape.iter().all(|&size| size >= 0), "the shape {shape:?} has a negative size");
    let bound = shape.iter().fold(1, |count: i64, &size| count.saturating_mul(size.max(1)));
    if bound > MAX_ELEMENTS {
        return Err(Fault::TooLarge(format!("the shape {shape:?} has more than {MAX_ELEMENTS} elements")));
    }
    Ok(shape.iter().product())
}

/// Contents that have exactly the length that the type and the shape call for.
#[derive(Clone, Debug)]
pub struct Literal {
    pub element_type: ElementType,
    pub shape: Vec<i64>,
    /// Clones share their identity, and so their copy on the device.
    pub contents: Constant,
}

impl Literal {
    pub fn new(element_type: ElementType, shape: Vec<i64>, contents: Constant) -> Result<Self> {
        let expected = (element_count(&shape)? as u64 * element_type.bits() as u64).div_ceil(8);
        let Some(actual) = contents.host_bytes().map(<[u8]>::len) else {
            refuse!("its contents are not in host memory")
        };
        ensure!(actual as u64 == expected, "{element_type}{shape:?} takes {expected} bytes, not {actual}");
        Ok(Self { element_type, shape, contents })
    }

    /// Casts the elements to the type.
    pub fn from_elements(
        element_type: ElementType,
        shape: Vec<i64>,
        elements: impl IntoIterator<Item = Number>,
    ) -> Result<Self> {
        let encoded = elements.into_iter().map(|element| element_type.encode(element));
        let bytes: Vec<u8> = match element_type.bits() {
            4 => {
                let nibbles: Vec<u8> = encoded.map(|bits| bits as u8).collect();
                nibbles.chunks(2).map(|pair| pair[0] | pair.get(1).unwrap_or(&0) << 4).collect()
            }
            width => encoded.flat_map(|bits| bits.to_le_bytes().into_iter().take(width / 8)).collect(),
        };
        Self::new(element_type, shape, Constant::from_bytes(bytes))
    }

    /// The element at a row-major position.
    pub fn get(&self, index: usize) -> Number {
        let bytes = self.contents.host_bytes().unwrap_or_default();
        let mut bits = [0; 8];
        match self.element_type.bits() / 8 {
            0 => bits[0] = bytes[index / 2] >> (index % 2 * 4),
            size => bits[..size].copy_from_slice(&bytes[index * size..][..size]),
        }
        self.element_type.decode(u64::from_le_bytes(bits))
    }

    pub(super) fn from_proto(tensor: proto::TensorProto, external: &mut ExternalData) -> Result<Self> {
        let element_type = ElementType::from_code(tensor.data_type.into())?;
        let bytes = match element_type {
            _ if tensor.data_location == 1 => {
                let length = (element_count(&tensor.dims)? as u64 * element_type.bits() as u64).div_ceil(8);
                external.read(&tensor.external_data, length)?
            }
            _ if !tensor.raw_data.is_empty() => tensor.raw_data,
            ElementType::Float32 => joined(tensor.float_data),
            ElementType::Float64 => joined(tensor.double_data),
            ElementType::Int64 => from_varints(tensor.int64_data, element_type)?,
            ElementType::Uint32 | ElementType::Uint64 => from_varints(tensor.uint64_data, element_type)?,
            _ => from_varints(tensor.int32_data, element_type)?,
        };
        Self::new(element_type, tensor.dims, Constant::from_bytes(bytes))
    }
}

fn joined(mut runs: Vec<Bytes>) -> Bytes {
    if runs.len() == 1 { runs.remove(0) } else { runs.concat().into() }
}

/// Each varint holds the bits of one element, or of two 4-bit elements.
fn from_varints(runs: Vec<Bytes>, element_type: ElementType) -> Result<Bytes> {
    let size = element_type.bits().div_ceil(8);
    let mut varints = joined(runs);
    let mut bytes = Vec::with_capacity(size * varints.iter().filter(|&&byte| byte < 0x80).count());
    while !varints.is_empty() {
        let Ok(bits) = prost::encoding::decode_varint(&mut varints) else { refuse!("its data is damaged") };
        bytes.extend_from_slice(&bits.to_le_bytes()[..size]);
    }
    Ok(bytes.into())
}

//! Operands, valid or not, and the data types, shapes and numbers that describe them.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use webnn_core::graph::{self, DataType, Descriptor, Number};
use webnn_core::{Error, Result};

use crate::abi::{Array, Chain, Handle, Object, Outcome, Unchecked, WNNBool, WNNStringView, item};
use crate::error::WNNError;

/// A value in a graph that is being built. It keeps neither its builder nor any data alive.
pub type WNNOperand = Handle<Operand>;

/// The results of an operator that has several.
pub type WNNOperandList = Handle<OperandList>;

pub type Operand = Validity<graph::Operand>;
pub type OperandList = Validity<Vec<graph::Operand>>;

/// The result of a builder call, or why there is none.
pub struct Validity<T>(pub Result<T, Cause>);

/// The error that made an operand invalid.
#[derive(Clone)]
pub struct Cause {
    /// Lower for an earlier error.
    order: u64,
    error: Arc<Error>,
}

impl Cause {
    fn new(error: &Error) -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self { order: NEXT.fetch_add(1, Ordering::Relaxed), error: Arc::new(error.clone()) }
    }

    pub fn earliest<'a>(causes: impl IntoIterator<Item = Option<&'a Self>>) -> Option<&'a Self> {
        causes.into_iter().flatten().min_by_key(|cause| cause.order)
    }

    pub fn error(&self) -> &Error {
        &self.error
    }
}

impl<T> Validity<T> {
    pub fn cause(&self) -> Option<&Cause> {
        self.0.as_ref().err()
    }

    /// The value, or else its cause as an error.
    pub fn valid(&self) -> Result<&T> {
        self.0.as_ref().map_err(|cause| cause.error().clone())
    }

    fn read<R: Default>(&self, read: impl FnOnce(&T) -> R) -> Result<R> {
        Ok(self.0.as_ref().map(read).unwrap_or_default())
    }
}

impl Object for Operand {
    const NAME: &str = "operand";

    fn invalid(cause: &Error) -> Option<Self> {
        Some(Self(Err(Cause::new(cause))))
    }
}

impl Object for OperandList {
    const NAME: &str = "operandList";

    fn invalid(cause: &Error) -> Option<Self> {
        Some(Self(Err(Cause::new(cause))))
    }
}

c_enum! {
    /// The type of the elements of an operand or a tensor.
    #[mirrors(DataType)]
    pub enum WNNOperandDataType {
        Float32 = 1,
        Float16 = 2,
        Int32 = 3,
        Uint32 = 4,
        Int64 = 5,
        Uint64 = 6,
        Int8 = 7,
        Uint8 = 8,
        /// An extension. Two share a byte, the first in the low bits.
        Int4 = 9,
        /// An extension. Two share a byte, the first in the low bits.
        Uint4 = 10,
    }
}

/// A data type and a shape. Elements are row-major and tightly packed.
#[repr(C)]
pub struct WNNOperandDescriptor {
    next_in_chain: Chain,
    data_type: Unchecked<WNNOperandDataType>,
    /// From 0 to 8 sizes, none of which is 0.
    shape: Array<u32>,
}

impl WNNOperandDescriptor {
    pub fn convert(&self) -> Result<Descriptor> {
        self.next_in_chain.expect_empty("WNNOperandDescriptor")?;
        descriptor(self.data_type, &self.shape)
    }
}

pub fn descriptor(data_type: Unchecked<WNNOperandDataType>, shape: &Array<u32>) -> Result<Descriptor> {
    Ok(Descriptor::new(data_type.get("dataType")?, shape.get("shape")?))
}

/// The shape of an object, which owns the sizes.
#[repr(C)]
pub struct WNNShape {
    rank: usize,
    sizes: *const u32,
}

impl WNNShape {
    pub fn new(sizes: &[u32]) -> Self {
        Self { rank: sizes.len(), sizes: if sizes.is_empty() { ptr::null() } else { sizes.as_ptr() } }
    }
}

impl Default for WNNShape {
    fn default() -> Self {
        Self::new(&[])
    }
}

impl Outcome for WNNShape {
    type Value = Self;

    fn success(shape: Self) -> Self {
        shape
    }

    fn failure(_: &Error) -> Self {
        Self::default()
    }
}

c_enum! {
    /// Which member of a @ref WNNNumber holds its value.
    pub enum WNNNumberType {
        Double = 1,
        Int64 = 2,
        Uint64 = 3,
    }
}

/// `MLNumber`, made by @ref WNN_DOUBLE, @ref WNN_INT64 or @ref WNN_UINT64. It is cast to the data type of the
/// operand that it is used with, and may be infinite. With the type `Undefined` it is absent.
#[repr(C)]
pub struct WNNNumber {
    r#type: Unchecked<WNNNumberType>,
    #[cfg_attr(codegen, selected_by(Double))]
    as_double: f64,
    #[cfg_attr(codegen, selected_by(Int64))]
    as_int64: i64,
    #[cfg_attr(codegen, selected_by(Uint64))]
    as_uint64: u64,
}

impl WNNNumber {
    pub fn optional(&self, name: &str) -> Result<Option<Number>> {
        Ok(self.r#type.optional(&format!("the type of {name}"))?.map(|tag| match tag {
            WNNNumberType::Double => Number::Float(self.as_double),
            WNNNumberType::Int64 => Number::Int(self.as_int64),
            WNNNumberType::Uint64 => Number::Uint(self.as_uint64),
        }))
    }
}

/// The error that made the operand invalid, if it is.
///
/// Ownership: the message is valid as long as the operand.
#[unsafe(no_mangle)]
pub extern "C" fn wnnOperandGetError(operand: WNNOperand) -> WNNError {
    operand.call(|operand| Ok(WNNError::new(operand.cause().map(Cause::error))))
}

/// The data type, which is `Undefined` for an invalid operand.
#[unsafe(no_mangle)]
pub extern "C" fn wnnOperandGetDataType(operand: WNNOperand) -> Unchecked<WNNOperandDataType> {
    operand.call(|operand| operand.read(|operand| Unchecked::new(operand.data_type())))
}

/// The shape, which is empty for an invalid operand.
#[unsafe(no_mangle)]
pub extern "C" fn wnnOperandGetShape(operand: WNNOperand) -> WNNShape {
    operand.call(|operand| operand.read(|operand| WNNShape::new(operand.shape())))
}

/// The name of an input of the graph. It is empty for any other operand.
#[unsafe(no_mangle)]
pub extern "C" fn wnnOperandGetName(operand: WNNOperand) -> WNNStringView {
    operand
        .call(|operand| operand.read(|operand| WNNStringView::new(operand.input_name().unwrap_or_default())))
}

/// Whether the operand was made as a constant.
#[unsafe(no_mangle)]
pub extern "C" fn wnnOperandIsConstant(operand: WNNOperand) -> WNNBool {
    operand.call(|operand| operand.read(graph::Operand::is_constant))
}

/// The error that made the list invalid, if it is.
///
/// Ownership: the message is valid as long as the list.
#[unsafe(no_mangle)]
pub extern "C" fn wnnOperandListGetError(operand_list: WNNOperandList) -> WNNError {
    operand_list.call(|list| Ok(WNNError::new(list.cause().map(Cause::error))))
}

/// The number of operands, which is 0 for an invalid list.
#[unsafe(no_mangle)]
pub extern "C" fn wnnOperandListGetCount(operand_list: WNNOperandList) -> usize {
    operand_list.call(|list| list.read(Vec::len))
}

/// An operand of the list. For any index, an invalid list gives an invalid operand and reports no further
/// error.
#[unsafe(no_mangle)]
pub extern "C" fn wnnOperandListGetOperand(operand_list: WNNOperandList, index: usize) -> WNNOperand {
    operand_list.call(|list| {
        Ok(Validity(match &list.0 {
            Ok(operands) => Ok(item(operands, index, "operands")?.clone()),
            Err(cause) => Err(cause.clone()),
        }))
    })
}

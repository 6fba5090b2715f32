//! Tensors: a data type and a shape over a range of a buffer.

use std::ffi::c_void;

use webnn_core::{Tensor, TensorOptions};

use crate::abi::{Array, Chain, Handle, In, Unchecked, WNNBool, WNNStringView, bytes, bytes_mut};
use crate::buffer::WNNBuffer;
use crate::context::{Child, Named, WNNContext};
use crate::error::WNNStatus;
use crate::future::{WNNFuture, WNNReadCallbackInfo};
use crate::operand::{self, WNNOperandDataType, WNNShape};

/// A data type and a shape over a range of a buffer. Elements are row-major and tightly packed.
pub type WNNTensor = Handle<Child<Tensor>>;

impl Named for Tensor {
    const NAME: &str = "tensor";
}

/// `MLTensorDescriptor`, with a label and a queue.
#[repr(C)]
pub struct WNNTensorDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    data_type: Unchecked<WNNOperandDataType>,
    shape: Array<u32>,
    /// Whether the host may read it.
    readable: WNNBool,
    /// Whether the host may write it.
    writable: WNNBool,
    /// The queue that owns it at first.
    queue_index: u32,
}

/// The argument of wnnContextCreateConstantTensor().
#[repr(C)]
pub struct WNNConstantTensorDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    data_type: Unchecked<WNNOperandDataType>,
    shape: Array<u32>,
}

/// The argument of wnnBufferCreateView().
#[repr(C)]
pub struct WNNBufferViewDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    data_type: Unchecked<WNNOperandDataType>,
    shape: Array<u32>,
    /// In bytes, and a multiple of 4. See `viewOffsetAlignment` in @ref WNNLimits.
    offset: u64,
}

/// Creates a tensor of zeros, with a buffer of its own.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCreateTensor(
    context: WNNContext,
    descriptor: In<WNNTensorDescriptor>,
) -> WNNTensor {
    context.call(|context| {
        let descriptor = descriptor.get("descriptor")?;
        descriptor.next_in_chain.expect_empty("WNNTensorDescriptor")?;
        let options = TensorOptions {
            label: descriptor.label.get("label")?,
            readable: descriptor.readable.get("readable")?,
            writable: descriptor.writable.get("writable")?,
            queue: descriptor.queue_index as usize,
        };
        let descriptor = operand::descriptor(descriptor.data_type, &descriptor.shape)?;
        Ok(Child::new(context, context.create_tensor(&descriptor, &options)?))
    })
}

/// Creates a tensor with a copy of `data`, for wnnGraphBuilderConstantTensor(). It cannot be read,
/// written or bound to a dispatch.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnContextCreateConstantTensor(
    context: WNNContext,
    descriptor: In<WNNConstantTensorDescriptor>,
    data: *const c_void,
    size: usize,
) -> WNNTensor {
    context.call(|context| {
        let descriptor = descriptor.get("descriptor")?;
        descriptor.next_in_chain.expect_empty("WNNConstantTensorDescriptor")?;
        // SAFETY: the caller guarantees that `data` points to `size` bytes.
        let (label, data) = (descriptor.label.get("label")?, unsafe { bytes(data, size) }?);
        let descriptor = operand::descriptor(descriptor.data_type, &descriptor.shape)?;
        Ok(Child::new(context, context.create_constant_tensor(&descriptor, data, label)?))
    })
}

/// Creates a tensor that is a view of part of the buffer. The view covers its byte length rounded up to 4,
/// and never changes a byte outside that range. It is readable or writable if the buffer is.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBufferCreateView(
    buffer: WNNBuffer,
    descriptor: In<WNNBufferViewDescriptor>,
) -> WNNTensor {
    buffer.call(|buffer| {
        let view = descriptor.get("descriptor")?;
        view.next_in_chain.expect_empty("WNNBufferViewDescriptor")?;
        let descriptor = operand::descriptor(view.data_type, &view.shape)?;
        Ok(Child::new(
            &buffer.context,
            buffer.create_view(view.offset, &descriptor, view.label.get("label")?)?,
        ))
    })
}

/// Copies `data`, whose size must be the tensor's byte length, into a writable tensor.
#[cfg_attr(
    codegen,
    timeline(
        queue,
        "the queue that owns the tensor. The data is copied before the call returns, which waits \
         only if that queue is full"
    )
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnContextWriteTensor(
    context: WNNContext,
    tensor: WNNTensor,
    data: *const c_void,
    size: usize,
) -> WNNStatus {
    // SAFETY: the caller guarantees that `data` points to `size` bytes.
    context.call(|context| context.write_tensor(tensor.get("tensor")?, unsafe { bytes(data, size) }?))
}

/// Copies a readable tensor into `data`, whose size must be the tensor's byte length.
///
/// Errors: returned as the status. They include a failure of earlier work on the queue.
#[cfg_attr(codegen, timeline(queue, "the queue that owns the tensor. The call waits for it"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnContextReadTensor(
    context: WNNContext,
    tensor: WNNTensor,
    data: *mut c_void,
    size: usize,
) -> WNNStatus {
    // SAFETY: the caller guarantees that `data` has room for `size` bytes.
    context.call(|context| context.read_tensor(tensor.get("tensor")?, unsafe { bytes_mut(data, size) }?))
}

/// The asynchronous form of wnnContextReadTensor().
#[cfg_attr(codegen, timeline(queue, "the queue that owns the tensor"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextReadTensorAsync(
    context: WNNContext,
    tensor: WNNTensor,
    callback_info: WNNReadCallbackInfo,
) -> WNNFuture {
    context.call(|context| {
        callback_info.start_read(context, |mode, complete| {
            Ok(context.read_tensor_async(tensor.get("tensor")?, mode, complete))
        })
    })
}

/// The label from the descriptor.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorGetLabel(tensor: WNNTensor) -> WNNStringView {
    tensor.call(|tensor| Ok(WNNStringView::new(tensor.label())))
}

/// The type of the elements.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorGetDataType(tensor: WNNTensor) -> Unchecked<WNNOperandDataType> {
    tensor.call(|tensor| Ok(Unchecked::new(tensor.descriptor().data_type)))
}

/// The size of each dimension.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorGetShape(tensor: WNNTensor) -> WNNShape {
    tensor.call(|tensor| Ok(WNNShape::new(&tensor.descriptor().shape)))
}

/// The number of bytes that a read or a write takes.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorGetByteLength(tensor: WNNTensor) -> u64 {
    tensor.call(|tensor| Ok(tensor.descriptor().byte_length()))
}

/// The buffer that the tensor is in. Each call gives a new handle to the same buffer.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorGetBuffer(tensor: WNNTensor) -> WNNBuffer {
    tensor.call(|tensor| Ok(Child::new(&tensor.context, tensor.buffer().clone())))
}

/// Where the tensor starts in its buffer, in bytes.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorGetOffset(tensor: WNNTensor) -> u64 {
    tensor.call(|tensor| Ok(tensor.offset()))
}

/// Whether the host may read the tensor.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorIsReadable(tensor: WNNTensor) -> WNNBool {
    tensor.call(|tensor| Ok(tensor.readable()))
}

/// Whether the host may write the tensor.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorIsWritable(tensor: WNNTensor) -> WNNBool {
    tensor.call(|tensor| Ok(tensor.writable()))
}

/// Whether the tensor is from wnnContextCreateConstantTensor().
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorIsConstant(tensor: WNNTensor) -> WNNBool {
    tensor.call(|tensor| Ok(tensor.is_constant()))
}

/// Destroys the tensor: pending reads fail, and any later use is refused. If the tensor has a buffer of its
/// own, that is freed once the submitted work is done. The buffer of a view is not freed. Destroying it twice
/// is no error.
///
/// Ownership: unchanged. The handle still has to be released.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorDestroy(tensor: WNNTensor) -> WNNStatus {
    tensor.call(|tensor| {
        tensor.destroy();
        Ok(())
    })
}

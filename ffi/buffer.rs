//! Buffers: untyped bytes on the device.

use std::ffi::c_void;

use webnn_core::{Buffer, BufferDescriptor};

use crate::abi::{Chain, Handle, In, WNNBool, WNNStringView, bytes, bytes_mut};
use crate::context::{Child, Named, WNNContext};
use crate::error::WNNStatus;
use crate::future::{WNNFuture, WNNReadCallbackInfo};

/// Untyped bytes on the device. A buffer belongs to one queue at a time.
pub type WNNBuffer = Handle<Child<Buffer>>;

impl Named for Buffer {
    const NAME: &str = "buffer";
}

/// The argument of wnnContextCreateBuffer().
#[repr(C)]
pub struct WNNBufferDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    size: u64,
    /// Whether the host may read it.
    readable: WNNBool,
    /// Whether the host may write it.
    writable: WNNBool,
    /// The queue that owns it at first.
    queue_index: u32,
}

/// Creates a buffer of zeros.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCreateBuffer(
    context: WNNContext,
    descriptor: In<WNNBufferDescriptor>,
) -> WNNBuffer {
    context.call(|context| {
        let descriptor = descriptor.get("descriptor")?;
        descriptor.next_in_chain.expect_empty("WNNBufferDescriptor")?;
        let buffer = context.create_buffer(&BufferDescriptor {
            label: descriptor.label.get("label")?,
            size: descriptor.size,
            readable: descriptor.readable.get("readable")?,
            writable: descriptor.writable.get("writable")?,
            queue: descriptor.queue_index as usize,
        })?;
        Ok(Child::new(context, buffer))
    })
}

/// Copies `data` into a writable buffer, from the byte at `offset`.
#[cfg_attr(
    codegen,
    timeline(
        queue,
        "the queue that owns the buffer. The data is copied before the call returns, which waits \
         only if that queue is full"
    )
)]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnContextWriteBuffer(
    context: WNNContext,
    buffer: WNNBuffer,
    offset: u64,
    data: *const c_void,
    size: usize,
) -> WNNStatus {
    // SAFETY: the caller guarantees that `data` points to `size` bytes.
    context.call(|context| context.write_buffer(buffer.get("buffer")?, offset, unsafe { bytes(data, size) }?))
}

/// Copies bytes of a readable buffer into `data`, from the one at `offset`.
///
/// Errors: returned as the status. They include a failure of earlier work on the queue.
#[cfg_attr(codegen, timeline(queue, "the queue that owns the buffer. The call waits for it"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnContextReadBuffer(
    context: WNNContext,
    buffer: WNNBuffer,
    offset: u64,
    data: *mut c_void,
    size: usize,
) -> WNNStatus {
    // SAFETY: the caller guarantees that `data` has room for `size` bytes.
    context
        .call(|context| context.read_buffer(buffer.get("buffer")?, offset, unsafe { bytes_mut(data, size) }?))
}

/// The asynchronous form of wnnContextReadBuffer().
#[cfg_attr(codegen, timeline(queue, "the queue that owns the buffer"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextReadBufferAsync(
    context: WNNContext,
    buffer: WNNBuffer,
    offset: u64,
    size: u64,
    callback_info: WNNReadCallbackInfo,
) -> WNNFuture {
    context.call(|context| {
        callback_info.start_read(context, |mode, complete| {
            Ok(context.read_buffer_async(buffer.get("buffer")?, offset, size, mode, complete))
        })
    })
}

/// The label from the descriptor.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBufferGetLabel(buffer: WNNBuffer) -> WNNStringView {
    buffer.call(|buffer| Ok(WNNStringView::new(buffer.label())))
}

/// The size in bytes.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBufferGetSize(buffer: WNNBuffer) -> u64 {
    buffer.call(|buffer| Ok(buffer.size()))
}

/// Whether the host may read the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBufferIsReadable(buffer: WNNBuffer) -> WNNBool {
    buffer.call(|buffer| Ok(buffer.readable()))
}

/// Whether the host may write the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBufferIsWritable(buffer: WNNBuffer) -> WNNBool {
    buffer.call(|buffer| Ok(buffer.writable()))
}

/// Frees the buffer's memory once the work that was submitted is done. Pending reads fail, and a later
/// use of the buffer or of a view of it is refused. Destroying it twice is no error.
///
/// Ownership: unchanged. The handle still has to be released.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnBufferDestroy(buffer: WNNBuffer) -> WNNStatus {
    buffer.call(|buffer| {
        buffer.destroy();
        Ok(())
    })
}

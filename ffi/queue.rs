//! Queues: submits, and the signals and waits between them.

use std::time::Duration;

use webnn_core::{Queue, Result, Submit, Transfer, Transferable, WhenFull};

use crate::abi::{Array, Chain, Handle, In, Nullable, Unchecked, WNNSType, type_error};
use crate::buffer::WNNBuffer;
use crate::context::{Child, Named, WNNContext};
use crate::d3d12::WNNSubmitD3D12Fences;
use crate::encoder::WNNCommandBuffer;
use crate::error::WNNStatus;
use crate::future::{WNNDoneCallbackInfo, WNNFuture};
use crate::texture::WNNTexture;
use crate::vulkan::commands::WNNSubmitVulkanSemaphores;

/// One timeline on the device, and its fence: a value that starts at 0 and rises with each signal.
///
/// Nothing orders two queues but the caller's signals and waits.
pub type WNNQueue = Handle<Child<Queue>>;

impl Named for Queue {
    const NAME: &str = "queue";
}

c_enum! {
    /// What a submit does if its queue has `maxSubmitsInFlight` unfinished ones.
    #[mirrors(WhenFull)]
    pub enum WNNWhenFull {
        /// It waits for room.
        Block = 1,
        /// It returns @ref WNNStatus_Busy.
        Refuse = 2,
    }
}

/// A value that another queue must reach before the submit starts. Its signal must have been submitted
/// already.
#[repr(C)]
pub struct WNNSubmitWait {
    next_in_chain: Chain,
    queue: WNNQueue,
    value: u64,
}

/// Transfers a buffer or a texture from the submitting queue to another queue. That queue may use it once it
/// has waited for a signal that follows this submit, directly or through other queues. Until then no queue
/// may use it.
#[repr(C)]
pub struct WNNSubmitTransfer {
    next_in_chain: Chain,
    buffer: Nullable<WNNBuffer>,
    /// Set either this or `buffer`, not both.
    texture: Nullable<WNNTexture>,
    destination: WNNQueue,
}

impl WNNSubmitTransfer {
    fn convert(&self) -> Result<Transfer<'_>> {
        self.next_in_chain.expect_empty("WNNSubmitTransfer")?;
        let resource = match (self.buffer.get(), self.texture.get()) {
            (Some(buffer), None) => Transferable::Buffer(buffer),
            (None, Some(texture)) => Transferable::Texture(texture),
            _ => return Err(type_error("exactly one of buffer and texture must not be NULL")),
        };
        Ok(Transfer { resource, to: self.destination.get("destination")? })
    }
}

/// One submit. Its parts take effect in the order of the fields.
#[cfg_attr(codegen, extensions(WNNSubmitVulkanSemaphores, WNNSubmitD3D12Fences))]
#[repr(C)]
pub struct WNNSubmitDescriptor {
    next_in_chain: Chain,
    waits: Array<WNNSubmitWait>,
    command_buffers: Array<WNNCommandBuffer>,
    transfers: Array<WNNSubmitTransfer>,
    /// The value that the queue reaches after this submit. It must be above every earlier signal. With 0
    /// there is no signal.
    signal_value: u64,
    #[cfg_attr(codegen, default(Block))]
    when_full: Unchecked<WNNWhenFull>,
}

/// The number of queues, from the context's options.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextGetQueueCount(context: WNNContext) -> u32 {
    context.call(|context| Ok(context.queue_count() as u32))
}

/// A queue of the context. The one at index 0 is the default queue. Each call gives a new handle to the
/// same queue, so compare queues by wnnQueueGetIndex().
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextGetQueue(context: WNNContext, index: u32) -> WNNQueue {
    context.call(|context| Ok(Child::new(context, context.queue(index as usize)?)))
}

/// The index of the queue in its context.
#[unsafe(no_mangle)]
pub extern "C" fn wnnQueueGetIndex(queue: WNNQueue) -> u32 {
    queue.call(|queue| Ok(queue.index() as u32))
}

/// The index of the hardware queue that runs this queue. Queues that share one take turns on it, but still
/// need signals, waits and transfers between them.
#[unsafe(no_mangle)]
pub extern "C" fn wnnQueueGetHardwareIndex(queue: WNNQueue) -> u32 {
    queue.call(|queue| Ok(queue.hardware_queue() as u32))
}

/// Submits passes, with their waits, transfers and signal. The queue must own every buffer that they use.
///
/// Ownership: unchanged. What the passes name stays alive until they are done.
/// Errors: returned as the status. A refused submit does nothing, and an accepted one always signals.
#[cfg_attr(
    codegen,
    timeline(
        queue,
        "this queue. Below `maxSubmitsInFlight` the call does not wait for the device, for a \
         build or for an allocation of another thread. At that limit, `whenFull` decides"
    )
)]
#[unsafe(no_mangle)]
pub extern "C" fn wnnQueueSubmit(queue: WNNQueue, descriptor: In<WNNSubmitDescriptor>) -> WNNStatus {
    queue.call(|queue| {
        let submit = descriptor.get("descriptor")?;
        let known = [WNNSType::SubmitVulkanSemaphores, WNNSType::SubmitD3D12Fences];
        let extensions = submit.next_in_chain.accept("WNNSubmitDescriptor", &known)?;
        let [vulkan_waits, vulkan_signals] =
            extensions.get().map(WNNSubmitVulkanSemaphores::convert).transpose()?.unwrap_or_default();
        let [d3d12_waits, d3d12_signals] =
            extensions.get().map(WNNSubmitD3D12Fences::convert).transpose()?.unwrap_or_default();
        let waits = submit.waits.convert("waits", |wait| {
            wait.next_in_chain.expect_empty("WNNSubmitWait")?;
            Ok((&wait.queue.get("queue")?.core, wait.value))
        })?;
        let passes =
            submit.command_buffers.convert("commandBuffers", |pass| Ok(&pass.get("the entry")?.core))?;
        queue.submit(&Submit {
            waits: &waits,
            command_buffers: &passes,
            transfers: &submit.transfers.convert("transfers", WNNSubmitTransfer::convert)?,
            signal: (submit.signal_value != 0).then_some(submit.signal_value),
            when_full: submit.when_full.or_default("whenFull")?,
            wait_semaphores: &[vulkan_waits, d3d12_waits].concat(),
            signal_semaphores: &[vulkan_signals, d3d12_signals].concat(),
        })
    })
}

/// Makes the queue reach `value` once its earlier work is done. Values must rise.
///
/// Errors: returned as the status. A value that does not rise is a @ref WNNStatus_InvalidStateError.
#[cfg_attr(codegen, timeline(queue, "this queue. The call waits only if the queue is full"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnQueueSignal(queue: WNNQueue, value: u64) -> WNNStatus {
    queue.call(|queue| queue.signal(value))
}

/// Holds back the later work of the queue until `other` reaches `value`, whose signal must have been
/// submitted already.
///
/// Errors: returned as the status. A value above wnnQueueGetSignaledValue() of `other` is a
/// @ref WNNStatus_InvalidStateError.
#[cfg_attr(codegen, timeline(queue, "this queue. The call waits only if the queue is full"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnQueueWait(queue: WNNQueue, other: WNNQueue, value: u64) -> WNNStatus {
    queue.call(|queue| queue.wait(other.get("other")?, value))
}

/// The highest value whose signal has been submitted.
#[unsafe(no_mangle)]
pub extern "C" fn wnnQueueGetSignaledValue(queue: WNNQueue) -> u64 {
    queue.call(|queue| Ok(queue.signaled_value()))
}

/// The highest value that the queue has reached. It does not wait, not even for a submit of another thread.
/// It stops rising if the context is lost.
#[unsafe(no_mangle)]
pub extern "C" fn wnnQueueGetCompletedValue(queue: WNNQueue) -> u64 {
    queue.call(|queue| Ok(queue.completed_value()))
}

/// Blocks until the queue reaches `value`, whose signal must have been submitted already. A timeout of 0 polls.
///
/// Errors: returned as the status, which is @ref WNNStatus_TimedOut if the time ran out first. A value above
/// wnnQueueGetSignaledValue() is a @ref WNNStatus_InvalidStateError.
#[cfg_attr(codegen, timeline(queue, "this queue"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnQueueAwaitValue(queue: WNNQueue, value: u64, timeout_ns: u64) -> WNNStatus {
    WNNStatus::of_wait(|finished| {
        queue.call(|queue| {
            *finished = queue.wait_for_value(value, Duration::from_nanos(timeout_ns))?;
            Ok(())
        })
    })
}

/// A future that completes when the queue reaches `value`, whose signal must have been submitted already.
///
/// Errors: passed to the callback. A value above wnnQueueGetSignaledValue() is a
/// @ref WNNStatus_InvalidStateError.
#[cfg_attr(codegen, timeline(queue, "this queue"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnQueueAwaitValueAsync(
    queue: WNNQueue,
    value: u64,
    callback_info: WNNDoneCallbackInfo,
) -> WNNFuture {
    queue.call(|queue| {
        callback_info
            .start_work(&queue.context, |mode, complete| Ok(queue.value_async(value, mode, complete)))
    })
}

/// Blocks until all that was submitted to the queue so far is done.
#[cfg_attr(codegen, timeline(queue, "this queue"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnQueueAwaitWorkDone(queue: WNNQueue) -> WNNStatus {
    queue.call(|queue| queue.wait_idle())
}

/// A future that completes when all that was submitted to the queue so far is done.
#[cfg_attr(codegen, timeline(queue, "this queue"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnQueueAwaitWorkDoneAsync(
    queue: WNNQueue,
    callback_info: WNNDoneCallbackInfo,
) -> WNNFuture {
    queue.call(|queue| {
        callback_info.start_work(&queue.context, |mode, complete| Ok(queue.work_done_async(mode, complete)))
    })
}

/// Submits all pending work to the hardware queues: writes, and the clearing of new buffers. With
/// `onlyInFlush` of @ref WNNVulkanQueueAccess, that includes every submit, read and step of a build since the
/// last flush. If nothing is pending, the queues are not touched.
#[cfg_attr(codegen, timeline(queue, "every queue"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextFlush(context: WNNContext) -> WNNStatus {
    context.call(|context| context.flush())
}

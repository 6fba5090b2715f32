//! Ordering the library's work with the caller's: in its command buffer, or by its semaphores.

use std::ffi::c_void;

use webnn_core::{HostEncoder, Result, VulkanSemaphore};

use crate::abi::{Array, Chain, Extension, WNNChainedStruct, WNNSType, type_error};
use crate::encoder::WNNCommandBuffer;
use crate::queue::WNNQueue;
use crate::ticket::{self, WNNTicket};

/// Records passes into your `VkCommandBuffer`, which must be recording and outside any render pass. It
/// neither submits nor waits. Threads may record into different command buffers at once.
///
/// The commands are dispatches and transfers, with a barrier only where one depends on another. The first
/// command waits for the library's earlier commands, because they share scratch memory.
///
/// - Before: order your own use of the passes' buffers and images with a barrier whose destination has the stages
///   `COMPUTE_SHADER` and `TRANSFER`, with reads and writes of both.
/// - After: order your later use with a barrier whose source has the same stages, with `SHADER_WRITE` and
///   `TRANSFER_WRITE`. Images are in their `layoutAfter`.
/// - Overwritten: the compute pipeline and the compute descriptor sets. Push constants must be set again too.
///   Graphics state is untouched.
///
/// Submit the command buffer to this queue's `VkQueue`, any number of times or never, and then retire the ticket. The slices
/// of an execution have to be submitted in the order in which they were recorded.
///
/// Ownership: the caller releases the result.
/// Errors: reported, and the result is `NULL`. Nothing is then recorded. It is a
/// @ref WNNStatus_InvalidStateError if the passes use a buffer, a tensor or a profile whose buffer has a
/// creation, a write or a submit that still waits for wnnContextFlush().
#[cfg_attr(codegen, timeline(queue, "the queue, at the caller's submit"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnQueueRecordVulkanCommands(
    queue: WNNQueue,
    vulkan_command_buffer: *mut c_void,
    command_buffer_count: usize,
    command_buffers: *const WNNCommandBuffer,
) -> WNNTicket {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says, and keeps to the
    // rules above.
    let (passes, encoder) = unsafe {
        (Array::from_raw(command_buffer_count, command_buffers), HostEncoder::vulkan(vulkan_command_buffer))
    };
    queue.call(|queue| ticket::record(&queue.context, queue, &encoder, &passes))
}

/// The caller's timeline `VkSemaphore`, and a value to wait for or to signal.
#[repr(C)]
pub struct WNNVulkanSemaphore {
    next_in_chain: Chain,
    /// A `VkSemaphore`, which must live until the submit is done.
    semaphore: u64,
    value: u64,
}

/// Extends @ref WNNSubmitDescriptor. Orders a submit with the caller's own work on the device.
#[repr(C)]
pub struct WNNSubmitVulkanSemaphores {
    chain: WNNChainedStruct,
    /// The submit, and all later work on its hardware queue, starts once these values are reached.
    waits: Array<WNNVulkanSemaphore>,
    signals: Array<WNNVulkanSemaphore>,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNSubmitVulkanSemaphores {
    const S_TYPE: WNNSType = WNNSType::SubmitVulkanSemaphores;
}

impl WNNSubmitVulkanSemaphores {
    /// The waits and the signals.
    pub fn convert(&self) -> Result<[Vec<VulkanSemaphore>; 2]> {
        let convert = |entry: &WNNVulkanSemaphore| {
            entry.next_in_chain.expect_empty("WNNVulkanSemaphore")?;
            if entry.semaphore == 0 {
                return Err(type_error("semaphore is null"));
            }
            // SAFETY: the caller gives a timeline semaphore of its device, and values that Vulkan allows.
            Ok(unsafe { VulkanSemaphore::new(entry.semaphore, entry.value) })
        };
        Ok([self.waits.convert("waits", convert)?, self.signals.convert("signals", convert)?])
    }
}

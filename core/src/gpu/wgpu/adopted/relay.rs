//! Takes hal's binary semaphores out of its submissions.
//!
//! Hal makes each submission wait for a binary semaphore that the one before signals. Vulkan allows that wait
//! only once the signal can no longer be held up, so a driver may block in `vkQueueSubmit` until the earlier
//! work is done, and forever if that waits for a timeline value which the caller has yet to signal. The
//! barriers in our command buffers order the submissions of one queue without them.

use std::cell::Cell;
use std::{ptr, slice};

use ash::vk::{self, Handle as _};
use parking_lot::RwLock;

use super::intercept::{borrowed, failure, flagged_queue, forward, lend, real};
use crate::Result;

thread_local! {
    static SPARE: Cell<*const Cell<vk::Semaphore>> = const { Cell::new(ptr::null()) };
}

/// The device of each queue that hal has asked for. An entry is replaced when its handle is used again.
static QUEUES: RwLock<Vec<(vk::Queue, vk::Device)>> = RwLock::new(Vec::new());
/// The binary semaphores that hal holds. Without a swapchain, all of them are *relays*, which order its
/// submissions.
static RELAYS: RwLock<Vec<(vk::Device, vk::Semaphore)>> = RwLock::new(Vec::new());

pub fn install(functions: &mut ash::DeviceFnV1_0) {
    functions.get_device_queue = get_device_queue;
    functions.create_semaphore = create_semaphore;
    functions.destroy_semaphore = destroy_semaphore;
    functions.queue_submit = queue_submit;
}

/// Runs `work` with a binary semaphore created in advance, so that hal's request for one cannot fail. If that
/// request failed in hal's first submit, hal would later destroy another semaphore twice.
pub fn with_spare_semaphore<R>(device: &ash::Device, work: impl FnOnce() -> R) -> Result<R> {
    // SAFETY: the device is valid.
    let spare = unsafe { device.create_semaphore(&vk::SemaphoreCreateInfo::default(), None) };
    let spare = Cell::new(spare.map_err(|result| failure("vkCreateSemaphore", result))?);
    let result = lend(&SPARE, &spare, work);
    // SAFETY: it is null if hal has taken it, and otherwise has never been used.
    unsafe { device.destroy_semaphore(spare.get(), None) };
    Ok(result)
}

unsafe extern "system" fn get_device_queue(
    device: vk::Device,
    family: u32,
    index: u32,
    queue: *mut vk::Queue,
) {
    let Some(real) = real(device, |all| all.get_device_queue) else { return };
    // SAFETY: hal passes valid arguments, and the driver has written the queue.
    let queue = unsafe {
        match flagged_queue() {
            Some((get, flags)) => {
                let info = vk::DeviceQueueInfo2::default()
                    .flags(flags)
                    .queue_family_index(family)
                    .queue_index(index);
                get(device, &info, queue);
            }
            None => real(device, family, index, queue),
        }
        *queue
    };
    let mut queues = QUEUES.write();
    queues.retain(|(other, _)| *other != queue);
    queues.push((queue, device));
}

unsafe extern "system" fn create_semaphore(
    device: vk::Device,
    info: *const vk::SemaphoreCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    semaphore: *mut vk::Semaphore,
) -> vk::Result {
    // SAFETY: hal passes valid arguments. With no chain it asks for a binary semaphore, as the spare one is.
    unsafe {
        let is_binary = (*info).p_next.is_null();
        let spare = is_binary.then(|| borrowed(&SPARE, Cell::take)).flatten();
        let result = match spare.filter(|spare| !spare.is_null()) {
            Some(spare) => {
                semaphore.write(spare);
                vk::Result::SUCCESS
            }
            None => {
                forward(device, |all| all.create_semaphore, |real| real(device, info, allocator, semaphore))
            }
        };
        if is_binary && result == vk::Result::SUCCESS {
            RELAYS.write().push((device, *semaphore));
        }
        result
    }
}

unsafe extern "system" fn destroy_semaphore(
    device: vk::Device,
    semaphore: vk::Semaphore,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    RELAYS.write().retain(|&relay| relay != (device, semaphore));
    if let Some(real) = real(device, |all| all.destroy_semaphore) {
        // SAFETY: hal passes valid arguments.
        unsafe { real(device, semaphore, allocator) };
    }
}

/// The semaphores that stay in one list of a submission, with their values.
#[derive(Default)]
struct Kept {
    semaphores: Vec<vk::Semaphore>,
    values: Vec<u64>,
}

impl Kept {
    /// # Safety
    /// There are `count` semaphores, and as many values unless all of them are binary.
    unsafe fn of(
        device: vk::Device,
        count: u32,
        semaphores: *const vk::Semaphore,
        values: *const u64,
    ) -> Self {
        let (relays, mut kept) = (RELAYS.read(), Self::default());
        for index in 0..count as usize {
            // SAFETY: by the contract of this function. Any semaphore that is not a relay is a timeline
            // semaphore, and so has a value.
            unsafe {
                if !relays.contains(&(device, *semaphores.add(index))) {
                    kept.semaphores.push(*semaphores.add(index));
                    kept.values.push(*values.add(index));
                }
            }
        }
        kept
    }
}

unsafe extern "system" fn queue_submit(
    queue: vk::Queue,
    count: u32,
    infos: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    let device = QUEUES.read().iter().find(|(known, _)| *known == queue).map(|&(_, device)| device);
    // SAFETY: hal passes that many descriptions.
    let (Some(device), [info]) = (device, unsafe { slice::from_raw_parts(infos, count as usize) }) else {
        return vk::Result::ERROR_UNKNOWN;
    };
    // SAFETY: the description is valid, and hal chains only the values of timeline semaphores to it.
    let (waits, signals) = unsafe {
        let values = info.p_next.cast::<vk::TimelineSemaphoreSubmitInfo<'_>>().as_ref();
        let values = values.copied().unwrap_or_default();
        (
            Kept::of(
                device,
                info.wait_semaphore_count,
                info.p_wait_semaphores,
                values.p_wait_semaphore_values,
            ),
            Kept::of(
                device,
                info.signal_semaphore_count,
                info.p_signal_semaphores,
                values.p_signal_semaphore_values,
            ),
        )
    };
    let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; waits.semaphores.len()];
    let mut values = vk::TimelineSemaphoreSubmitInfo::default()
        .wait_semaphore_values(&waits.values)
        .signal_semaphore_values(&signals.values);
    let mut stripped = vk::SubmitInfo { p_next: ptr::null(), ..*info }
        .wait_semaphores(&waits.semaphores)
        .wait_dst_stage_mask(&stages)
        .signal_semaphores(&signals.semaphores);
    if !info.p_next.is_null() {
        stripped = stripped.push_next(&mut values);
    }
    // SAFETY: it is hal's valid submission, less some semaphores that nothing else waits for.
    forward(device, |all| all.queue_submit, |real| unsafe { real(queue, 1, &stripped, fence) })
}

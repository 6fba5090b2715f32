//! Submissions on the queues of an adopted device, or on several of the library's own.
//!
//! A full barrier before and after each orders it against the caller's work and against our other lanes.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::sync::Arc;

use ash::vk::{self, Handle as _};
use parking_lot::Mutex;
use wgpu_core::command::CommandBuffer;
use wgpu_hal::api::Vulkan;
use wgpu_hal::vulkan as hal;

use super::barriers::Ends;
use super::record::Functions;
use super::relay::with_spare_semaphore;
use crate::Result;
use crate::error::refuse;
use crate::gpu::host::foreign;
use crate::gpu::wgpu::Lane;
use crate::gpu::wgpu::objects::Unsent;
use crate::gpu::{Op, QueueLock, Semaphore, Synchronization};

/// Values of timeline semaphores.
type SemaphoreValues = Vec<(vk::Semaphore, u64)>;

struct VulkanSubmission {
    commands: Vec<Arc<CommandBuffer>>,
    /// Submissions of other lanes, by their serial numbers.
    follows: Vec<(usize, u64)>,
    waits: SemaphoreValues,
    signals: SemaphoreValues,
    _unsent: Vec<Unsent>,
}

/// The submissions that wait for the caller to lend its queues.
#[derive(Default)]
struct HeldSubmissions {
    /// Each with its lane and the serial number that it was promised, oldest first.
    waiting: VecDeque<(usize, u64, VulkanSubmission)>,
    /// The last serial number that was promised on each lane.
    serials: Vec<u64>,
}

pub struct Queues {
    /// The queue of each lane.
    queues: Vec<vk::Queue>,
    /// The timeline semaphore of each lane, if there are several.
    fences: Vec<vk::Semaphore>,
    lock: Option<Arc<dyn QueueLock>>,
    held: Option<Mutex<HeldSubmissions>>,
    /// Keeps held submissions in order when two threads send them.
    sending: Mutex<()>,
}

/// The semaphore that counts the submissions of `lane`, unless hal uses fences.
pub fn timeline_of(lane: &Lane) -> Option<vk::Semaphore> {
    // SAFETY: the semaphore is only waited for, and only while its lane lives.
    match unsafe { lane.device.clone().fence_as_hal::<Vulkan>() }.as_deref() {
        Some(&hal::Fence::TimelineSemaphore(semaphore)) => Some(semaphore),
        _ => None,
    }
}

impl Queues {
    pub fn new(lanes: &[Lane], lock: Option<Arc<dyn QueueLock>>, holds_submissions: bool) -> Result<Self> {
        let Some(fences) = lanes.iter().filter(|_| lanes.len() > 1).map(timeline_of).collect() else {
            refuse!(
                NotSupported,
                "wgpu avoids timeline semaphores on this driver, so it can use only one VkQueue"
            )
        };
        let queue = |lane: &Lane| {
            // SAFETY: the handle is only read.
            Ok(unsafe { lane.device.clone().as_hal::<Vulkan>() }.ok_or_else(foreign)?.raw_queue())
        };
        let held = holds_submissions.then(|| {
            Mutex::new(HeldSubmissions { serials: vec![0; lanes.len()], ..HeldSubmissions::default() })
        });
        Ok(Self {
            queues: lanes.iter().map(queue).collect::<Result<_>>()?,
            fences,
            lock,
            held,
            sending: Mutex::new(()),
        })
    }

    pub fn submit(
        &self,
        functions: &Functions,
        lanes: &[Lane],
        lane: &Lane,
        ops: &[Op],
        synchronization: &Synchronization<'_>,
    ) -> Result<u64> {
        // wgpu-core would zero a readback buffer that it has not seen written. A download is submitted alone.
        let (downloads, others) =
            if matches!(ops, [Op::Download { .. }]) { (ops, &[][..]) } else { (&[][..], ops) };
        lane.submit(downloads, |batch| {
            let mut commands = Vec::new();
            if let Some(transfers) = batch.commands {
                commands.extend([record(functions, lane, &[])?, transfers]);
            }
            commands.push(record(functions, lane, others)?);

            let theirs = |semaphore: &Semaphore| (vk::Semaphore::from_raw(semaphore.handle), semaphore.value);
            let submission = VulkanSubmission {
                commands,
                follows: synchronization.lanes.to_vec(),
                waits: synchronization.waits.iter().map(theirs).collect(),
                signals: synchronization.signals.iter().map(theirs).collect(),
                _unsent: batch.unsent,
            };
            let Some(held) = &self.held else {
                return self.send(&functions.device, lanes, lane, None, submission);
            };
            let HeldSubmissions { waiting, serials } = &mut *held.lock();
            serials[lane.index] += 1;
            waiting.push_back((lane.index, serials[lane.index], submission));
            Ok(serials[lane.index])
        })
    }

    pub fn send_held(&self, device: &ash::Device, lanes: &[Lane]) -> Result<()> {
        let _in_order = self.sending.lock();
        for (lane, promised, submission) in self.take_held() {
            self.send(device, lanes, &lanes[lane], Some(promised), submission)?;
        }
        Ok(())
    }

    fn take_held(&self) -> VecDeque<(usize, u64, VulkanSubmission)> {
        self.held.as_ref().map(|held| std::mem::take(&mut held.lock().waiting)).unwrap_or_default()
    }

    pub fn discard_held(&self) {
        self.take_held();
    }

    fn send(
        &self,
        device: &ash::Device,
        lanes: &[Lane],
        lane: &Lane,
        promised: Option<u64>,
        submission: VulkanSubmission,
    ) -> Result<u64> {
        // SAFETY: the semaphores are for the submit that follows, and only this thread is submitting.
        let queue = unsafe { lane.queue.clone().as_hal::<Vulkan>() }.ok_or_else(foreign)?;
        let ours = submission
            .follows
            .iter()
            .map(|&(other, serial)| (self.fences[other], lanes[other].fence_value(serial)));
        for (semaphore, value) in ours.chain(submission.waits) {
            queue.add_wait_semaphore(semaphore, Some(value), vk::PipelineStageFlags::ALL_COMMANDS);
        }
        for &(semaphore, value) in &submission.signals {
            queue.add_signal_semaphore(semaphore, Some(value));
        }
        let submit = || {
            lane.send(promised, || self.with_queue(lane.index, || lane.queue.submit(&submission.commands)))
        };
        if lane.has_submitted() { submit() } else { with_spare_semaphore(device, submit)? }
    }

    pub fn wait_idle(&self, device: &ash::Device, lane: usize) {
        if self.held.is_none() {
            // SAFETY: the queue is locked. If even this fails, the device is lost and runs nothing.
            let _ = self.with_queue(lane, || unsafe { device.queue_wait_idle(self.queues[lane]) });
        }
    }

    fn with_queue<T>(&self, lane: usize, work: impl FnOnce() -> T) -> T {
        struct Unlock<'a>(&'a dyn QueueLock, *mut c_void);
        impl Drop for Unlock<'_> {
            fn drop(&mut self) {
                self.0.unlock(self.1);
            }
        }
        let queue = self.queues[lane].as_raw() as *mut c_void;
        let _unlock = self.lock.as_deref().map(|lock| {
            lock.lock(queue);
            Unlock(lock, queue)
        });
        work()
    }
}

/// A command buffer of `lane` with `ops` between two full barriers, or with a single barrier if `ops` is
/// empty.
fn record(functions: &Functions, lane: &Lane, ops: &[Op]) -> Result<Arc<CommandBuffer>> {
    // SAFETY: the encoder is open and stays so, and `Device::submit` guarantees the rest of the contract of
    // `record`.
    lane.encode(|encoder| unsafe {
        encoder.as_hal_mut::<Vulkan, _, _>(|raw| {
            let Some(raw) = raw else { refuse!(OutOfMemory, "the device is out of memory for commands") };
            functions.record(raw.raw_handle(), ops, Ends::Closed)
        })
    })
}

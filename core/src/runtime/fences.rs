//! The values that the queues have signalled and reached.
//!
//! They have a lock of their own, which is never held during a call to the device. A query therefore does not
//! wait for a submit, however long the driver or the caller's queue lock holds the submit up.

use std::collections::VecDeque;

use parking_lot::Mutex;

use super::timeline::Point;
use crate::Result;
use crate::error::refuse;
use crate::resource::Store;

#[derive(Clone, Copy, Default)]
struct Signal {
    value: u64,
    /// The submission that signals it.
    serial: u64,
}

#[derive(Default)]
struct Fence {
    reached: Signal,
    /// Oldest first.
    pending: VecDeque<Signal>,
}

/// One fence for each queue.
pub(super) struct Fences(Vec<Mutex<Fence>>);

impl Fences {
    pub fn new(queue_count: usize) -> Self {
        Self(std::iter::repeat_with(Mutex::default).take(queue_count).collect())
    }

    /// Notes a signal that the device has taken.
    pub fn signal(&self, queue: usize, value: u64, serial: u64) {
        self.0[queue].lock().pending.push_back(Signal { value, serial });
    }

    /// Notes that the submissions of `queue` are done up to `serial`.
    pub fn reach(&self, queue: usize, serial: u64) {
        let fence = &mut *self.0[queue].lock();
        while let Some(signal) = fence.pending.pop_front_if(|signal| signal.serial <= serial) {
            fence.reached = signal;
        }
    }

    pub fn signaled(&self, queue: usize) -> u64 {
        let fence = self.0[queue].lock();
        fence.pending.back().unwrap_or(&fence.reached).value
    }

    /// Asks the device for the highest value that `queue` has reached. It stops rising once the device is
    /// lost.
    pub fn completed(&self, store: &Store, queue: usize) -> u64 {
        loop {
            let (reached, next) = {
                let fence = self.0[queue].lock();
                (fence.reached.value, fence.pending.front().copied())
            };
            match next {
                // Where failures are hidden, only retiring a submission shows that it has run.
                Some(Signal { serial, .. })
                    if !store.gpu.capabilities.hides_failures
                        && matches!(store.gpu.is_done(store.lane(queue), serial), Ok(true)) =>
                {
                    self.reach(queue, serial);
                }
                _ => return reached,
            }
        }
    }

    /// A submission, done or not, by which `queue` has reached `value`.
    pub fn point(&self, store: &Store, queue: usize, value: u64) -> Result<Point> {
        let fence = self.0[queue].lock();
        let mut signals = [&fence.reached].into_iter().chain(&fence.pending);
        let Some(signal) = signals.find(|signal| signal.value >= value) else {
            let last = fence.pending.back().unwrap_or(&fence.reached).value;
            refuse!(
                InvalidState,
                "cannot wait for value {value} of queue {queue}, which has signalled only {last}: submit \
                 the signal before the wait"
            );
        };
        Ok(Point { lane: store.lane(queue), serial: signal.serial })
    }
}

//! The thread by which a context makes progress while the caller sleeps.
//!
//! It waits on the device only while a future is pending. Otherwise it ticks slowly, so that a loop of
//! dispatches and blocking reads never has to wake it or compete with it.

use std::sync::Arc;
use std::thread::ThreadId;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::Threading;
use super::timeline::Timeline;

const TICK: Duration = Duration::from_millis(20);
/// How long a wait on one lane may keep the thread from noticing another.
const LANE_SLICE: Duration = Duration::from_millis(2);

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Demand {
    #[default]
    None,
    /// Work is in flight, and its memory should be freed before long.
    Retire,
    /// A future is waiting.
    Notify,
}

#[derive(Default)]
struct Control {
    thread: Option<ThreadId>,
    demand: Demand,
    /// Whether the thread is asleep with no tick to come.
    parked: bool,
    /// Whether the thread is at work, and so possibly inside a callback.
    busy: bool,
    stopped: bool,
}

#[derive(Default)]
pub(super) struct Progress {
    control: Mutex<Control>,
    wake: Condvar,
}

impl Timeline {
    pub(super) fn demand_progress(self: &Arc<Self>, demand: Demand) {
        let may_start = self.store.gpu.capabilities.can_wait_in_background
            && matches!(self.hub.threading, Threading::Own);
        if demand == Demand::None || !may_start {
            return;
        }
        let mut control = self.progress.control.lock();
        control.demand = control.demand.max(demand);
        if control.thread.is_none() && !control.stopped {
            let timeline = self.clone();
            // Without the thread, the caller's own calls still make progress.
            control.thread = self.hub.threads.spawn("wnn-progress", move || timeline.run()).ok();
        } else if control.parked || demand == Demand::Notify {
            self.progress.wake.notify_one();
        }
    }

    /// Stops the thread, and joins it if it is idle. A busy thread may be in a callback that waits for our
    /// caller, so it is left for the instance to join.
    pub fn stop_progress(&self) {
        let mut control = self.progress.control.lock();
        control.stopped = true;
        let idle_thread = control.thread.filter(|_| !control.busy);
        drop(control);
        self.progress.wake.notify_one();
        self.hub.threads.join(|handle| Some(handle.thread().id()) == idle_thread);
    }

    fn run(self: Arc<Self>) {
        let Progress { control, wake } = &self.progress;
        let mut control = control.lock();
        while !control.stopped {
            if control.demand == Demand::None {
                control.parked = true;
                wake.wait(&mut control);
                control.parked = false;
                continue;
            }
            if control.demand == Demand::Retire {
                wake.wait_for(&mut control, TICK);
            }
            if !control.stopped {
                (control.demand, control.busy) = (Demand::None, true);
                let left = MutexGuard::unlocked(&mut control, || self.advance());
                (control.demand, control.busy) = (control.demand.max(left), false);
            }
        }
    }

    /// Retires what is done, waits briefly if a future is pending, and returns what is left to do.
    fn advance(self: &Arc<Self>) -> Demand {
        let (demand, awaited) =
            self.lock(|state| state.retire().map(|()| state.outlook())).unwrap_or_default();
        if let Some(point) = awaited {
            // A failure loses the context, which the next round finds.
            let _ = self.wait(point, LANE_SLICE);
        }
        demand
    }
}

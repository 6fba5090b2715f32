//! The work that a context has in flight.
//!
//! One lock orders all of a context's writes and submissions. Whoever next looks at the device, on any
//! thread, retires what is done: it lets go of the memory and then, outside the lock, tells the waiters.
//! Nobody waits for the device or allocates its memory under that lock, and no query waits for the lock.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use parking_lot::{Mutex, ReentrantMutex, ReentrantMutexGuard, RwLock};

use super::events::Promise;
use super::fences::Fences;
use super::instance::Hub;
use super::ownership::Ownership;
use super::progress::{Demand, Progress};
use super::receipts::{Receipt, Receipts};
use super::ticket::Recordings;
use super::{Job, LogLevel, WhenFull};
use crate::Result;
use crate::command::Pins;
use crate::error::refuse;
use crate::gpu::{Loss, LossReason, Object, Op, Synchronization};
use crate::resource::{Memory, Store};

/// Writes are submitted on their own once they hold this much staging memory, or are this many.
const MAX_STAGED_BYTES: usize = 16 << 20;
const MAX_STAGED_WRITES: usize = 256;

/// How long a wait for a held submission lasts before it is logged.
pub(crate) const FLUSH_PATIENCE: Duration = Duration::from_secs(5);

/// Called when a submission is done, or with an error if it never will be.
pub(crate) type Waiter = Box<dyn FnOnce(Result<()>) + Send>;

/// A submission: its lane and its serial number there.
#[derive(Clone, Copy)]
pub(crate) struct Point {
    pub lane: usize,
    pub serial: u64,
}

struct InFlightSubmission {
    serial: u64,
    queue: usize,
    /// The flush that sends it.
    flush: u64,
    receipt: Option<Receipt>,
    _pins: Pins,
    waiters: Vec<Waiter>,
}

#[derive(Default)]
struct LaneWork {
    in_flight: VecDeque<InFlightSubmission>,
    /// The destinations of the writes that the next submission will carry.
    staged: Vec<Arc<Memory>>,
    staged_bytes: usize,
}

/// Everyone who has yet to be told that the context is lost.
struct LossListeners {
    /// Whether the loss is being announced for the first time.
    is_first: bool,
    waiters: Vec<Waiter>,
    promises: Vec<Promise<Loss>>,
}

/// What the timeline's lock protects.
pub(crate) struct TimelineState {
    store: Arc<Store>,
    pub(super) ownership: Arc<RwLock<Ownership>>,
    lanes: Vec<LaneWork>,
    fences: Arc<Fences>,
    receipts: Option<Receipts>,
    /// The number of submissions in flight on each queue.
    loads: Vec<usize>,
    /// Waiters whose submissions are done.
    due: Vec<Waiter>,
    on_loss: Vec<Promise<Loss>>,
    loss_is_known: bool,
    demand: Demand,
}

pub(crate) struct Timeline {
    pub store: Arc<Store>,
    pub hub: Arc<Hub>,
    pub(super) fences: Arc<Fences>,
    /// It changes only under the timeline's lock. It also has a lock of its own, so that a recording never
    /// waits for a submit.
    pub(super) ownership: Arc<RwLock<Ownership>>,
    /// Work that waits for the caller to lend its queues.
    pub(super) flush_jobs: Mutex<Vec<Job>>,
    pub(super) recordings: Recordings,
    max_in_flight: usize,
    /// Reentrant so that a call from one of the device's callbacks is an error rather than a deadlock.
    state: ReentrantMutex<RefCell<TimelineState>>,
    pub(super) progress: Progress,
}

impl Timeline {
    pub fn new(store: Arc<Store>, hub: Arc<Hub>, max_in_flight: usize) -> Result<Arc<Self>> {
        let receipts =
            store.gpu.capabilities.hides_failures.then(|| Receipts::new(&store.gpu)).transpose()?;
        let fences = Arc::new(Fences::new(store.queue_count));
        let ownership = Arc::new(RwLock::new(Ownership::new(store.queue_count)));
        let state = TimelineState {
            store: store.clone(),
            ownership: ownership.clone(),
            lanes: std::iter::repeat_with(LaneWork::default).take(store.gpu.capabilities.lanes).collect(),
            fences: fences.clone(),
            receipts,
            loads: vec![0; store.queue_count],
            due: Vec::new(),
            on_loss: Vec::new(),
            loss_is_known: false,
            demand: Demand::None,
        };
        let state = ReentrantMutex::new(RefCell::new(state));
        Ok(Arc::new(Self {
            store,
            hub,
            fences,
            ownership,
            flush_jobs: Mutex::default(),
            recordings: Recordings::default(),
            max_in_flight,
            state,
            progress: Progress::default(),
        }))
    }

    /// Runs `work` under the lock, and afterwards the callbacks that became due.
    pub fn lock<T>(self: &Arc<Self>, work: impl FnOnce(&mut TimelineState) -> Result<T>) -> Result<T> {
        self.locked(self.state.lock(), work)
    }

    /// Like [`Self::lock`], but gives up if another thread has the lock.
    fn try_lock<T>(self: &Arc<Self>, work: impl FnOnce(&mut TimelineState) -> Result<T>) -> Option<T> {
        self.locked(self.state.try_lock()?, work).ok()
    }

    fn locked<T>(
        self: &Arc<Self>,
        guard: ReentrantMutexGuard<'_, RefCell<TimelineState>>,
        work: impl FnOnce(&mut TimelineState) -> Result<T>,
    ) -> Result<T> {
        let gpu = &self.store.gpu;
        let (result, due, demand, lost) = gpu.postpone_releases(|| {
            // Move the guard in, so that the lock is released before the postponed releases run.
            let guard = guard;
            let Ok(mut state) = guard.try_borrow_mut() else {
                refuse!(
                    InvalidState,
                    "the context was called from a callback that its own call to the device made"
                );
            };
            let result = work(&mut state);
            let lost = gpu.loss().map(|loss| (loss, state.take_loss_listeners()));
            Ok((result, std::mem::take(&mut state.due), std::mem::take(&mut state.demand), lost))
        })?;
        self.demand_progress(demand);
        due.into_iter().for_each(|waiter| waiter(Ok(())));
        if let Some((loss, LossListeners { is_first, waiters, promises })) = lost {
            if is_first && loss.reason == LossReason::Failed {
                self.hub.log(LogLevel::Error, loss.error().message());
            }
            waiters.into_iter().for_each(|waiter| waiter(Err(loss.error())));
            promises.into_iter().for_each(|promise| promise.complete(Ok(loss.clone())));
        }
        result
    }

    /// Like [`Self::lock`], once the queue that `queue` picks has room for one more submission.
    pub fn lock_with_room<T>(
        self: &Arc<Self>,
        when_full: Option<WhenFull>,
        queue: impl Fn(&TimelineState) -> Result<usize>,
        mut work: impl FnMut(&mut TimelineState, usize) -> Result<T>,
    ) -> Result<T> {
        enum Admission<T> {
            Done(T),
            /// The queue is full until this submission is done.
            Full(Point),
        }
        let gpu = &self.store.gpu;
        loop {
            let attempt = self.lock(|state| {
                state.retire()?;
                let queue = queue(state)?;
                let full = state.loads[queue] >= self.max_in_flight;
                // Block only on a submission that has been flushed. A held one may be waiting for a flush by
                // this very thread.
                let may_block = when_full != Some(WhenFull::Refuse);
                let makes_room = |one: &InFlightSubmission| one.queue == queue && (!may_block || gpu.has_flushed(one.flush));
                match (state.first(makes_room).filter(|_| full), when_full) {
                    (Some(oldest), _) if may_block && gpu.capabilities.can_wait => Ok(Admission::Full(oldest)),
                    // Writes, reads and builds have no way to be retried, so they may pass the limit.
                    (None, _) | (_, None) => work(state, queue).map(Admission::Done),
                    (Some(_), Some(_)) => refuse!(
                        Busy,
                        "queue {queue} has {} submissions in flight, which is its limit: submit again once one is done",
                        self.max_in_flight
                    ),
                }
            })?;
            match attempt {
                Admission::Done(value) => return Ok(value),
                Admission::Full(oldest) => self.wait(oldest, Duration::MAX)?,
            };
        }
    }

    /// Like [`Self::lock_with_room`], for a transfer to or from the host. If `work` needs a buffer for that and
    /// has been given none, it returns `None`. It then runs again with what `allocate` makes for its lane.
    pub fn lock_for_transfer<T>(
        self: &Arc<Self>,
        queue: impl Fn(&TimelineState) -> Result<usize>,
        allocate: impl Fn(usize) -> Result<Object>,
        mut work: impl FnMut(&mut TimelineState, usize, Option<&Object>) -> Result<Option<T>>,
    ) -> Result<T> {
        let mut allocated: Option<(usize, Object)> = None;
        loop {
            let (lane, done) = self.lock_with_room(None, &queue, |state, queue| {
                // Another thread may have handed the resource to another lane in the meantime.
                let lane = self.store.lane(queue);
                let buffer = allocated.as_ref().filter(|(own, _)| *own == lane).map(|(_, buffer)| buffer);
                Ok((lane, work(state, queue, buffer)?))
            })?;
            match done {
                Some(value) => return Ok(value),
                None => allocated = Some((lane, allocate(lane).inspect_err(|_| self.poll())?)),
            }
        }
    }

    /// Writes in the order of the queue that `queue` picks. Returns whether that filled a batch, which has been
    /// submitted.
    pub fn write(
        self: &Arc<Self>,
        queue: impl Fn(&TimelineState) -> Result<usize>,
        memory: &Arc<Memory>,
        offset: u64,
        data: &[u8],
    ) -> Result<bool> {
        let gpu = &self.store.gpu;
        let stage = |lane| gpu.create(|device| device.stage(lane, data));
        self.lock_for_transfer(queue, stage, |state, queue, staged| {
            if data.is_empty() {
                return Ok(Some(false));
            }
            let lane = self.store.lane(queue);
            match staged {
                Some(staged) => {
                    gpu.call(|device| device.write(lane, &memory.object, offset, data, staged))?;
                    state.add_write(queue, memory, data.len()).map(Some)
                }
                None if state.can_map(queue) => {
                    gpu.call(|device| device.write_in_place(lane, &memory.object, offset, data))?;
                    Ok(Some(false))
                }
                None => Ok(None),
            }
        })
    }

    /// Retires what is done, and lets everyone know if the context is lost.
    pub fn poll(self: &Arc<Self>) {
        // A failure loses the context, which `lock` announces.
        let _ = self.lock(TimelineState::retire);
    }

    /// Like [`Self::poll`], for a query. If another thread has the lock, the retiring is left to a later call.
    pub fn try_poll(self: &Arc<Self>) {
        self.try_lock(TimelineState::retire);
    }

    /// Lets a device that the progress thread may not wait on report progress, if its host allows that.
    pub fn pump(self: &Arc<Self>) {
        let capabilities = &self.store.gpu.capabilities;
        if capabilities.can_wait
            && !capabilities.can_wait_in_background
            && let Some(Some(point)) = self.try_lock(|state| Ok(state.first(|_| true)))
        {
            let _ = self.store.gpu.wait(point.lane, point.serial, Duration::ZERO);
        }
    }

    /// Whether a submission is done within `timeout`. The calling thread does the waiting itself.
    pub fn wait(self: &Arc<Self>, point: Point, timeout: Duration) -> Result<bool> {
        let (gpu, flush) = (&self.store.gpu, self.store.gpu.next_flush());
        let patience = if flush > 0 { timeout.min(FLUSH_PATIENCE) } else { timeout };
        let mut done = gpu.wait(point.lane, point.serial, patience);
        if done == Ok(false) && patience < timeout {
            if !gpu.has_flushed(flush) {
                self.warn_of_no_flush();
            }
            done = gpu.wait(point.lane, point.serial, timeout - patience);
        }
        self.poll();
        // Retiring it may have shown that it failed.
        done.and_then(
            |done| if gpu.capabilities.hides_failures { gpu.check().map(|()| done) } else { Ok(done) },
        )
    }

    pub fn warn_of_no_flush(&self) {
        self.hub
            .log(LogLevel::Warning, "a call is waiting for work that only a flush of the context can start");
    }

    /// Loses the context, waits for the device, and releases all that is on it.
    pub fn destroy(self: &Arc<Self>) {
        let unawaited = self.follow_recordings();
        self.store.gpu.lose(LossReason::Destroyed, "it was destroyed");
        self.poll();
        self.run_flush_jobs();
        self.stop_progress();
        if let Err(error) = unawaited {
            self.hub.log(LogLevel::Error, &format!("the context's device objects are leaked: {error}"));
            self.store.gpu.leak();
        }
        self.store.gpu.close();
        let _ = self.lock(|state| {
            state.lanes.fill_with(LaneWork::default);
            Ok(())
        });
    }
}

impl TimelineState {
    /// Makes one submission on `queue`, which carries the staged writes of its lane too.
    pub fn submit(
        &mut self,
        queue: usize,
        ops: Vec<Op>,
        synchronization: &Synchronization<'_>,
        signal: Option<u64>,
        pins: impl FnOnce() -> Pins,
    ) -> Result<Point> {
        let index = self.store.lane(queue);
        let (ops, receipt) = match &mut self.receipts {
            Some(receipts) => receipts.guard(ops).map(|(ops, receipt)| (ops, Some(receipt)))?,
            None => (ops, None),
        };
        let serial = self.store.gpu.call_or_lose(|device| device.submit(index, &ops, synchronization))?;
        if let (Some(receipts), Some(receipt)) = (&mut self.receipts, &receipt) {
            receipts.commit(receipt);
        }
        let (lane, mut pins) = (&mut self.lanes[index], pins());
        pins.memory.append(&mut lane.staged);
        let flush = self.store.gpu.next_flush();
        if flush > 0 && !ops.is_empty() {
            pins.memory.iter().for_each(|memory| memory.flush.store(flush, Relaxed));
        }
        pins.ops.push(ops);
        lane.staged_bytes = 0;
        lane.in_flight.push_back(InFlightSubmission {
            serial,
            queue,
            flush,
            receipt,
            _pins: pins,
            waiters: Vec::new(),
        });
        self.loads[queue] += 1;
        if let Some(value) = signal {
            self.fences.signal(queue, value, serial);
        }
        self.demand = self.demand.max(Demand::Retire);
        Ok(Point { lane: index, serial })
    }

    /// Notes a write that the next submission will carry. Returns whether it filled a batch, and so was submitted.
    fn add_write(&mut self, queue: usize, memory: &Arc<Memory>, bytes: usize) -> Result<bool> {
        let lane = &mut self.lanes[self.store.lane(queue)];
        lane.staged.push(memory.clone());
        lane.staged_bytes += bytes;
        let full = lane.staged_bytes >= MAX_STAGED_BYTES || lane.staged.len() >= MAX_STAGED_WRITES;
        if full {
            self.flush(queue)?;
        }
        Ok(full)
    }

    /// Whether the host can now read and write, in place, the buffers that `queue` owns.
    pub fn can_map(&self, queue: usize) -> bool {
        let lane = &self.lanes[self.store.lane(queue)];
        self.store.gpu.capabilities.mapped_memory && lane.in_flight.is_empty() && lane.staged.is_empty()
    }

    /// Submits any staged writes. Returns the submission after which all of `queue`'s work is done.
    pub fn flush(&mut self, queue: usize) -> Result<Option<Point>> {
        let lane = self.store.lane(queue);
        if !self.lanes[lane].staged.is_empty() {
            self.submit(queue, Vec::new(), &Synchronization::default(), None, Pins::default)?;
        }
        Ok(self.lanes[lane].in_flight.back().map(|last| Point { lane, serial: last.serial }))
    }

    /// Submits the staged writes and the zeros of new buffers, on each lane that has any.
    pub fn flush_all(&mut self) -> Result<()> {
        // Queue `i` is the first that runs on lane `i`.
        for lane in 0..self.lanes.len() {
            if !self.lanes[lane].staged.is_empty()
                || self.store.gpu.call(|device| Ok(device.has_clears(lane)))?
            {
                self.submit(lane, Vec::new(), &Synchronization::default(), None, Pins::default)?;
            }
        }
        Ok(())
    }

    /// Tells `waiter` when the submission at `point` is done, or at once if there is none.
    pub fn notify(&mut self, point: Option<Point>, waiter: Waiter) {
        let pending = point.and_then(|Point { lane, serial }| {
            self.lanes[lane].in_flight.iter_mut().rfind(|submission| submission.serial == serial)
        });
        match pending {
            Some(submission) => {
                submission.waiters.push(waiter);
                self.demand = Demand::Notify;
            }
            None => self.due.push(waiter),
        }
    }

    /// Completes `promise` when the context is lost.
    pub fn notify_of_loss(&mut self, promise: Promise<Loss>) {
        // Remove cancelled futures only when the list is full, which costs amortised O(1).
        if self.on_loss.len() == self.on_loss.capacity() {
            self.on_loss.retain(|promise| !promise.is_cancelled());
            self.on_loss.reserve(self.on_loss.len());
        }
        self.on_loss.push(promise);
        // Only polling the connection shows that a server has died.
        if self.store.gpu.capabilities.is_remote {
            self.demand = self.demand.max(Demand::Retire);
        }
    }

    /// What the progress thread has to do, and the submission that it should wait for.
    pub(super) fn outlook(&self) -> (Demand, Option<Point>) {
        match self.first(|submission| !submission.waiters.is_empty()) {
            Some(point) => (Demand::Notify, Some(point)),
            None if self.first(|_| true).is_some() => (Demand::Retire, None),
            None if self.store.gpu.capabilities.is_remote && !self.on_loss.is_empty() => {
                (Demand::Retire, None)
            }
            None => (Demand::None, None),
        }
    }

    pub fn retire(&mut self) -> Result<()> {
        self.store.gpu.check()?;
        if self.store.gpu.capabilities.is_remote && self.first(|_| true).is_none() {
            self.store.gpu.call(|device| device.check_connection())?;
        }
        for (index, lane) in self.lanes.iter_mut().enumerate() {
            let before = lane.in_flight.len();
            while let Some(oldest) = lane.in_flight.front_mut()
                && self.store.gpu.is_done(index, oldest.serial)?
            {
                if let (Some(receipts), Some(receipt)) = (&mut self.receipts, oldest.receipt.take()) {
                    receipts.check(receipt)?;
                }
                let Some(done) = lane.in_flight.pop_front() else { break };
                self.loads[done.queue] -= 1;
                self.fences.reach(done.queue, done.serial);
                self.due.extend(done.waiters);
            }
            if lane.in_flight.len() < before {
                self.store.gpu.call_or_lose(|device| device.reclaim(index))?;
            }
        }
        Ok(())
    }

    fn first(&self, wanted: impl Fn(&InFlightSubmission) -> bool) -> Option<Point> {
        self.lanes.iter().enumerate().find_map(|(lane, LaneWork { in_flight, .. })| {
            in_flight
                .iter()
                .find(|submission| wanted(submission))
                .map(|found| Point { lane, serial: found.serial })
        })
    }

    fn take_loss_listeners(&mut self) -> LossListeners {
        let submissions = self.lanes.iter_mut().flat_map(|lane| &mut lane.in_flight);
        let waiters = submissions.flat_map(|submission| std::mem::take(&mut submission.waiters)).collect();
        let is_first = !std::mem::replace(&mut self.loss_is_known, true);
        LossListeners { is_first, waiters, promises: std::mem::take(&mut self.on_loss) }
    }
}

//! The gate through which every call reaches a device.
//!
//! The gate owns all of the back end's objects, and an [`Object`] is only a claim on one. That gives
//! two guarantees. Once [`Gpu::close`] returns, nothing can reach the device, whatever handles remain.
//! And an object is released, and its lender told, only on a thread that may call the device and
//! holds none of the library's locks.

use std::any::Any;
use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, RwLock};
use rustc_hash::FxHashMap;

use super::{Capabilities, Device, LoanToken, Raw};
use crate::error::{contain_panic, refuse};
use crate::{Error, ErrorKind, Result};

/// A wait leaves the gate this often, so it delays `close` by at most this long.
const WAIT_SLICE: Duration = Duration::from_millis(20);

thread_local! {
    /// How many sections that postpone releases this thread is in.
    static DEPTH: Cell<u32> = const { Cell::new(0) };
    /// The gate whose queues the caller has lent to this thread.
    static LENT_QUEUES: Cell<*const Gpu> = const { Cell::new(std::ptr::null()) };
}

/// Why a context can no longer be used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loss {
    pub reason: LossReason,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LossReason {
    /// The caller destroyed the context.
    Destroyed,
    /// The device failed.
    Failed,
}

impl Loss {
    pub(crate) fn error(&self) -> Error {
        Error::new(ErrorKind::InvalidState, format_args!("the context is lost: {}", self.message))
    }
}

#[derive(Default)]
struct ObjectTable {
    next_id: u64,
    live: FxHashMap<u64, (Raw, Option<LoanToken>)>,
    unclaimed: Vec<u64>,
}

pub(crate) struct Gpu {
    pub capabilities: Capabilities,
    device: RwLock<Option<Box<dyn Device>>>,
    objects: Mutex<ObjectTable>,
    has_unclaimed: AtomicBool,
    loss: OnceLock<Loss>,
    /// How often held submissions have been sent.
    flushes: AtomicU64,
}

impl Gpu {
    pub fn new(device: Box<dyn Device>, capabilities: Capabilities) -> Arc<Self> {
        Arc::new(Self {
            capabilities,
            device: RwLock::new(Some(device)),
            objects: Mutex::default(),
            has_unclaimed: AtomicBool::new(false),
            loss: OnceLock::new(),
            flushes: AtomicU64::new(0),
        })
    }

    pub fn loss(&self) -> Option<&Loss> {
        self.loss.get()
    }

    /// Refuses all further calls. The first cause is the one that is kept.
    pub fn lose(&self, reason: LossReason, message: impl ToString) {
        self.loss.get_or_init(|| Loss { reason, message: message.to_string() });
    }

    pub fn check(&self) -> Result<()> {
        self.loss().map_or(Ok(()), |loss| Err(loss.error()))
    }

    /// Calls the device, unless it is lost.
    pub fn call<T>(&self, work: impl FnOnce(&dyn Device) -> Result<T>) -> Result<T> {
        self.postpone_releases(|| {
            let guard = self.device.read_recursive();
            self.check()?;
            let Some(device) = guard.as_deref() else { refuse!(InvalidState, "the context is destroyed") };
            let result =
                contain_panic(|| work(device)).inspect_err(|panic| self.lose(LossReason::Failed, panic))?;
            if let Some(loss) = device.loss() {
                // Any error but out-of-memory is a consequence of the loss, which another thread may have hit
                // first.
                let error =
                    result.err().filter(|error| error.kind() == ErrorKind::OutOfMemory).unwrap_or(loss);
                self.lose(LossReason::Failed, &error);
                return Err(error);
            }
            result
        })
    }

    /// Calls the device for work whose failure, unless it is a refusal, leaves the contents of buffers unknown.
    pub fn call_or_lose<T>(&self, work: impl FnOnce(&dyn Device) -> Result<T>) -> Result<T> {
        self.call(work).inspect_err(|error| {
            if error.kind() != ErrorKind::Type {
                self.lose(LossReason::Failed, error);
            }
        })
    }

    pub fn create(self: &Arc<Self>, make: impl FnOnce(&dyn Device) -> Result<Raw>) -> Result<Object> {
        self.borrow(None, make)
    }

    /// Creates an object that wraps the caller's buffer or texture. `loan` is dropped after the object.
    pub fn borrow(
        self: &Arc<Self>,
        mut loan: Option<LoanToken>,
        make: impl FnOnce(&dyn Device) -> Result<Raw>,
    ) -> Result<Object> {
        self.call(|device| {
            let raw = make(device)?;
            device.loss().map_or(Ok(()), Err)?;
            let mut objects = self.objects.lock();
            objects.next_id += 1;
            let claim = Claim { gpu: self.clone(), id: objects.next_id, raw: Arc::downgrade(&raw) };
            objects.live.insert(claim.id, (raw, loan.take()));
            Ok(Object(Arc::new(claim)))
        })
    }

    /// Whether a submission is done. It never blocks.
    pub fn is_done(&self, lane: usize, serial: u64) -> Result<bool> {
        self.call_or_lose(|device| device.wait(lane, serial, Duration::ZERO))
    }

    /// Whether a submission is done within `timeout`.
    pub fn wait(&self, lane: usize, serial: u64, timeout: Duration) -> Result<bool> {
        self.check_can_wait()?;
        if std::ptr::eq(LENT_QUEUES.get(), self) {
            self.send_held()?;
        }
        let start = Instant::now();
        loop {
            let slice = timeout.saturating_sub(start.elapsed()).clamp(Duration::from_nanos(1), WAIT_SLICE);
            let done = self.call_or_lose(|device| device.wait(lane, serial, slice))?;
            if done || start.elapsed() >= timeout {
                return Ok(done);
            }
        }
    }

    /// Runs `work` and then sends all held submissions. A wait inside `work` sends them too, since the caller
    /// has lent its queues for that long.
    pub fn with_queues(&self, work: impl FnOnce()) -> Result<()> {
        let outer = LENT_QUEUES.replace(self);
        let result = contain_panic(work);
        LENT_QUEUES.set(outer);
        result.and(self.send_held())
    }

    fn send_held(&self) -> Result<()> {
        self.flushes.fetch_add(1, Ordering::AcqRel);
        self.call_or_lose(|device| device.send_held())
    }

    /// The number of the flush that sends what has been submitted so far. It is 0 on a device that holds nothing.
    pub fn next_flush(&self) -> u64 {
        if self.capabilities.holds_submissions { self.flushes.load(Ordering::Acquire) + 1 } else { 0 }
    }

    pub fn has_flushed(&self, number: u64) -> bool {
        self.flushes.load(Ordering::Acquire) >= number
    }

    pub fn check_can_wait(&self) -> Result<()> {
        if !self.capabilities.can_wait {
            refuse!(
                NotSupported,
                "a blocking call would have to pump the events of the WebGPU host: use its future form, or \
                 allow pumping when creating the context"
            );
        }
        Ok(())
    }

    /// Runs `work`, which may take locks, and only then releases the objects whose last claim was dropped.
    pub fn postpone_releases<T>(&self, work: impl FnOnce() -> T) -> T {
        let result = nested(work);
        self.release_unclaimed();
        result
    }

    fn release_unclaimed(&self) {
        if DEPTH.get() > 0 || !self.has_unclaimed.load(Ordering::Acquire) {
            return;
        }
        let loans = nested(|| {
            let _open = self.device.read_recursive();
            let mut objects = self.objects.lock();
            self.has_unclaimed.store(false, Ordering::Release);
            // Work may still be running on a lost device. `close` waits for it, then releases all.
            if self.loss().is_some() {
                return Vec::new();
            }
            let ObjectTable { live, unclaimed, .. } = &mut *objects;
            let released: Vec<_> = unclaimed.drain(..).filter_map(|id| live.remove(&id)).collect();
            drop(objects);
            release(released)
        });
        drop(loans);
    }

    /// Gives up the device and all objects without releasing any, since work that cannot be waited for may use them.
    pub fn leak(&self) {
        if DEPTH.get() == 0 {
            std::mem::forget((self.device.write().take(), std::mem::take(&mut self.objects.lock().live)));
        }
    }

    /// Waits for the device, then releases it and all objects. The context must already be lost.
    ///
    /// Inside a callback that the device itself is making, that would wait forever, so it is left to
    /// a later call or to the release of the last object.
    pub fn close(&self) {
        if DEPTH.get() > 0 {
            return;
        }
        let loans = nested(|| {
            let mut guard = self.device.write();
            let device = guard.take();
            let failed = self.loss().is_some_and(|loss| loss.reason == LossReason::Failed);
            // A panic here is ignored, since the context is lost already.
            let _ = contain_panic(|| device.as_deref().map(|device| device.finish(failed)));
            let live = std::mem::take(&mut self.objects.lock().live);
            let loans = release(live.into_values());
            let _ = contain_panic(|| drop(device));
            loans
        });
        drop(loans);
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // Nobody else can be inside this gate, so any depth comes from the gates of other contexts.
        let depth = DEPTH.replace(0);
        self.close();
        DEPTH.set(depth);
    }
}

fn nested<T>(work: impl FnOnce() -> T) -> T {
    struct Leave;
    impl Drop for Leave {
        fn drop(&mut self) {
            DEPTH.set(DEPTH.get() - 1);
        }
    }
    DEPTH.set(DEPTH.get() + 1);
    let _leave = Leave;
    work()
}

/// Drops the back end's objects and returns their loan tokens, since dropping those may run the caller's
/// callbacks.
fn release(objects: impl IntoIterator<Item = (Raw, Option<LoanToken>)>) -> Vec<LoanToken> {
    let drop_raw = |(raw, loan)| {
        let _ = contain_panic(|| drop::<Raw>(raw));
        loan
    };
    objects.into_iter().filter_map(drop_raw).collect()
}

/// A claim on a buffer, pipeline or other object of the device.
#[derive(Clone)]
pub(crate) struct Object(Arc<Claim>);

struct Claim {
    gpu: Arc<Gpu>,
    id: u64,
    raw: Weak<dyn Any + Send + Sync>,
}

impl Object {
    /// Unique in its context, and never reused.
    pub fn id(&self) -> u64 {
        self.0.id
    }

    /// The back end's object, for use inside [`Gpu::call`].
    pub(super) fn get<T: Any + Send + Sync>(&self) -> Result<Arc<T>> {
        let raw = self.0.raw.upgrade().and_then(|raw| raw.downcast().ok());
        raw.ok_or_else(of_another_device)
    }

    /// Like [`Self::get`], without the cost of counting a reference.
    ///
    /// # Safety
    /// The result is used only inside a [`Gpu::call`] of the object's own gate.
    #[cfg_attr(target_vendor = "apple", expect(dead_code))]
    pub(super) unsafe fn peek<T: Any>(&self) -> Result<&T> {
        // SAFETY: the gate keeps an object until it is unclaimed, or until `close`, which waits for calls.
        unsafe { &*self.0.raw.as_ptr() }.downcast_ref().ok_or_else(of_another_device)
    }
}

fn of_another_device() -> Error {
    Error::new(ErrorKind::Unknown, "internal error: an object of another device")
}

impl Drop for Claim {
    fn drop(&mut self) {
        self.gpu.objects.lock().unclaimed.push(self.id);
        self.gpu.has_unclaimed.store(true, Ordering::Release);
        if self.gpu.capabilities.thread_safe {
            self.gpu.release_unclaimed();
        }
    }
}

//! Futures, as `webgpu.h` defines them. Every callback runs exactly once, with no lock held.

use std::any::Any;
use std::collections::BTreeMap;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread::{self, ThreadId};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::error::{contain_panic, refuse};
use crate::{Error, ErrorKind, Result};

/// Identifies an asynchronous operation within its instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Future(pub u64);

/// Where a future's callback may run. Each mode also allows what those before it do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallbackMode {
    /// Inside a `wait_any` for this future.
    WaitAnyOnly,
    /// Inside `process_events`.
    AllowProcessEvents,
    /// As soon as the result is known, on any thread, inside any call of the library.
    AllowSpontaneous,
}

type Outcome = Result<Box<dyn Any + Send>>;
type Callback = Box<dyn FnOnce(Outcome) + Send>;

enum Event {
    Waiting {
        mode: CallbackMode,
        callback: Callback,
        outcome: Option<Outcome>,
    },
    /// The callback is running on this thread. The future counts as complete only afterwards, so that a
    /// waiter sees what the callback did.
    Calling(ThreadId),
}

/// Each instance takes ids from a range of its own, so that it can recognise the futures of another instance.
const IDS_PER_INSTANCE: u64 = 1 << 44;

struct EventTable {
    first_id: u64,
    next_id: u64,
    events: BTreeMap<u64, Event>,
    /// Set when the instance is released. After that, nothing is left that could deliver a callback later.
    closed: bool,
}

impl Default for EventTable {
    fn default() -> Self {
        static NEXT_RANGE: AtomicU64 = AtomicU64::new(1);
        let first_id = NEXT_RANGE.fetch_add(IDS_PER_INSTANCE, Ordering::Relaxed);
        Self { first_id, next_id: first_id, events: BTreeMap::new(), closed: false }
    }
}

#[derive(Default)]
pub(crate) struct Events {
    table: Mutex<EventTable>,
    changed: Condvar,
}

/// The duty to complete a future. Dropping it cancels the future.
pub(crate) struct Promise<T> {
    events: Arc<Events>,
    id: u64,
    result: PhantomData<fn(T)>,
}

impl<T: Send + 'static> Promise<T> {
    pub fn future(&self) -> Future {
        Future(self.id)
    }

    /// Whether the future has been cancelled, so that work for it can stop.
    pub fn is_cancelled(&self) -> bool {
        !matches!(self.events.table.lock().events.get(&self.id), Some(Event::Waiting { outcome: None, .. }))
    }

    pub fn complete(self, result: Result<T>) {
        self.events.settle(self.id, || result.map(|value| Box::new(value) as _));
    }
}

impl<T> Drop for Promise<T> {
    fn drop(&mut self) {
        self.events.cancel(Future(self.id));
    }
}

fn cancelled(why: &str) -> Outcome {
    Err(Error::new(ErrorKind::Cancelled, why))
}

impl Events {
    pub fn promise<T: Send + 'static>(
        self: &Arc<Self>,
        mode: CallbackMode,
        callback: impl FnOnce(Result<T>) + Send + 'static,
    ) -> Promise<T> {
        let callback = Box::new(|outcome: Outcome| {
            callback(outcome.map(|value| *value.downcast().expect("a promise has its future's type")));
        });
        let mut table = self.table.lock();
        let (id, closed) = (table.next_id, table.closed);
        table.next_id += 1;
        table.events.insert(id, Event::Waiting { mode, callback, outcome: None });
        drop(table);
        if closed {
            self.close();
        }
        Promise { events: self.clone(), id, result: PhantomData }
    }

    /// A future whose result is already known.
    pub fn ready<T: Send + 'static>(
        self: &Arc<Self>,
        mode: CallbackMode,
        result: Result<T>,
        callback: impl FnOnce(Result<T>) + Send + 'static,
    ) -> Future {
        let promise = self.promise(mode, callback);
        let future = promise.future();
        promise.complete(result);
        future
    }

    pub fn cancel(&self, future: Future) {
        self.settle(future.0, || cancelled("the operation was cancelled"));
    }

    /// Gives a future its outcome, unless it has one.
    fn settle(&self, id: u64, result: impl FnOnce() -> Outcome) {
        let mut table = self.table.lock();
        let Some(Event::Waiting { mode, outcome: outcome @ None, .. }) = table.events.get_mut(&id) else {
            drop(table);
            return;
        };
        *outcome = Some(result());
        let spontaneous = *mode == CallbackMode::AllowSpontaneous;
        drop(table);
        if spontaneous {
            self.deliver(id);
        } else {
            self.changed.notify_all();
        }
    }

    /// Runs the callback of a future if its outcome is known. Returns whether the future is complete.
    pub fn deliver(&self, id: u64) -> bool {
        let mut table = self.table.lock();
        let (callback, outcome) = match table.events.get_mut(&id) {
            None => return true,
            Some(Event::Calling(thread)) => return *thread == thread::current().id(),
            Some(event) => match std::mem::replace(event, Event::Calling(thread::current().id())) {
                Event::Waiting { callback, outcome: Some(outcome), .. } => (callback, outcome),
                pending => {
                    *event = pending;
                    return false;
                }
            },
        };
        drop(table);
        // Ignore a panic. The panic hook has reported it, and unwinding would end one of the library's
        // threads.
        let _ = contain_panic(|| callback(outcome));
        self.table.lock().events.remove(&id);
        self.changed.notify_all();
        true
    }

    /// Runs every callback that `process_events` may run, oldest first.
    pub fn deliver_allowed(&self) {
        let allowed = |(id, event): (&u64, &Event)| match event {
            Event::Waiting { mode: CallbackMode::AllowProcessEvents, outcome: Some(_), .. } => Some(*id),
            _ => None,
        };
        let ids: Vec<_> = self.table.lock().events.iter().filter_map(allowed).collect();
        for id in ids {
            self.deliver(id);
        }
    }

    pub fn check(&self, futures: &[Future]) -> Result<()> {
        let EventTable { first_id, next_id, .. } = *self.table.lock();
        if let Some(Future(id)) = futures.iter().find(|future| !(first_id..next_id).contains(&future.0)) {
            refuse!(Type, "{id} is not a future of this instance");
        }
        Ok(())
    }

    /// Sleeps until one of `futures` may have changed, for at most `timeout`.
    pub fn sleep(&self, futures: &[Future], timeout: Duration) {
        let mut table = self.table.lock();
        let idle = |future: &Future| {
            matches!(
                table.events.get(&future.0),
                Some(Event::Waiting { outcome: None, .. } | Event::Calling(_))
            )
        };
        if futures.iter().all(idle) {
            self.changed.wait_for(&mut table, timeout);
        }
    }

    /// Runs every remaining callback, with a cancellation where there is no outcome yet.
    pub fn close(&self) {
        let mut table = self.table.lock();
        table.closed = true;
        let ids: Vec<_> = table.events.keys().copied().collect();
        drop(table);
        for id in ids {
            self.settle(id, || cancelled("the instance was released"));
            self.deliver(id);
        }
    }
}

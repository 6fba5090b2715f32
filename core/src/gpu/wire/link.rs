//! The client's connection, which any number of threads share.
//!
//! It has no thread of its own. One of the threads that wait for a reply receives for all, and the others
//! sleep.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};
use rustc_hash::FxHashMap;

use super::protocol::{Id, PIECE_BYTES, Request, Response, Terms, Welcome};
use super::{Inbox, Outbox, Transport};
use crate::error::refuse;
use crate::{Error, ErrorKind, Result};

/// The longest wait in the transport's `receive`.
const RECEIVE_SLICE: Duration = Duration::from_millis(20);
/// How long a send may be stuck before the client checks whether the server is stuck in sending, too.
const SEND_SLICE: Duration = Duration::from_millis(1);

/// Where the bytes of a read arrive.
pub(super) type Readback = Mutex<Vec<u8>>;

/// What the server has said so far.
#[derive(Default)]
pub(super) struct Heard {
    pub welcome: Option<Box<Welcome>>,
    /// The results of creations that no thread has collected yet.
    pub created: FxHashMap<Id, Result<Option<Terms>>>,
    pub done: u64,
    pub farewell: bool,
    /// The reads that are not done, by serial number.
    pub reads: VecDeque<(u64, Arc<Readback>)>,
    /// Absent while a thread is receiving.
    inbox: Option<Inbox>,
}

pub(super) struct Link {
    transport: Box<dyn Transport>,
    outbox: Mutex<Outbox>,
    /// The releases that have yet to be sent. They have a lock of their own, so that dropping an object never
    /// waits for a send.
    released: Mutex<Vec<Id>>,
    has_urgent_release: AtomicBool,
    pub heard: Mutex<Heard>,
    changed: Condvar,
    failure: OnceLock<Error>,
}

impl Link {
    pub fn new(transport: Box<dyn Transport>) -> Arc<Self> {
        Arc::new(Self {
            transport,
            outbox: Mutex::default(),
            released: Mutex::default(),
            has_urgent_release: false.into(),
            heard: Mutex::new(Heard { inbox: Some(Inbox::default()), ..Heard::default() }),
            changed: Condvar::new(),
            failure: OnceLock::new(),
        })
    }

    pub fn failure(&self) -> Option<Error> {
        self.failure.get().cloned()
    }

    /// Marks the connection as failed, and returns the first cause of failure.
    pub fn fail(&self, cause: impl std::fmt::Display) -> Error {
        let describe = || Error::new(ErrorKind::InvalidState, format_args!("the server is gone: {cause}"));
        self.failure.get_or_init(describe).clone()
    }

    /// Queues `request`. It goes out with the next request that is sent, or sooner if many bytes are waiting.
    pub fn post(&self, request: &Request<'_>) -> Result<()> {
        self.push(request, PIECE_BYTES)
    }

    /// Returns once the transport has `request`, and all before it.
    pub fn send(&self, request: &Request<'_>) -> Result<()> {
        self.push(request, 0)
    }

    fn push(&self, request: &Request<'_>, most_unsent_bytes: usize) -> Result<()> {
        self.failure().map_or(Ok(()), Err)?;
        let mut outbox = self.outbox.lock();
        self.take_releases(&mut outbox);
        outbox.push(request);
        while outbox.unsent_bytes() > most_unsent_bytes {
            match outbox.send(&*self.transport, SEND_SLICE) {
                Ok(true) => {}
                Ok(false) => self.poll()?,
                // The server's last message may give a better cause.
                Err(cause) => return self.poll().and_then(|()| Err(self.fail(cause))),
            }
        }
        Ok(())
    }

    fn take_releases(&self, outbox: &mut Outbox) {
        self.released.lock().drain(..).for_each(|id| outbox.push(&Request::Release(id)));
    }

    /// Queues the release of an object. It goes out with the next request, or sooner if it is urgent. Every
    /// use of the object has been posted already, since each held a reference to it.
    pub fn release(&self, id: Id, is_urgent: bool) {
        self.released.lock().push(id);
        if is_urgent {
            self.has_urgent_release.store(true, Ordering::Release);
            self.offer_releases();
        }
    }

    /// Sends urgent releases if that needs no waiting. A failure is ignored, since the next request will hit
    /// it again.
    pub fn offer_releases(&self) {
        if self.failure.get().is_none()
            && let Some(mut outbox) = self.outbox.try_lock()
            && self.has_urgent_release.swap(false, Ordering::AcqRel)
        {
            self.take_releases(&mut outbox);
            let _ = outbox.send(&*self.transport, Duration::ZERO);
            self.has_urgent_release.fetch_or(outbox.unsent_bytes() > 0, Ordering::AcqRel);
        }
    }

    /// Takes in the replies that have arrived.
    pub fn poll(&self) -> Result<()> {
        self.wait_for(Duration::ZERO, |_| None::<()>).map(drop)
    }

    /// Waits until `find` has a result. Only a failure of the connection ends that early.
    pub fn expect<T>(&self, find: impl Fn(&mut Heard) -> Option<T>) -> Result<T> {
        self.wait_for(Duration::MAX, find).map(|found| found.expect("the wait has no end"))
    }

    pub fn wait_for<T>(
        &self,
        timeout: Duration,
        find: impl Fn(&mut Heard) -> Option<T>,
    ) -> Result<Option<T>> {
        let (start, mut heard) = (Instant::now(), self.heard.lock());
        let mut may_have_more = true;
        loop {
            if let Some(found) = find(&mut heard) {
                return Ok(Some(found));
            }
            self.failure().map_or(Ok(()), Err)?;
            let slice = timeout.saturating_sub(start.elapsed()).min(RECEIVE_SLICE);
            if slice.is_zero() && !may_have_more {
                return Ok(None);
            }
            let Some(mut inbox) = heard.inbox.take() else {
                self.changed.wait_for(&mut heard, slice);
                may_have_more = false;
                continue;
            };
            let filled = MutexGuard::unlocked(&mut heard, || inbox.fill(&*self.transport, slice));
            may_have_more = filled == Ok(true);
            if let Err(cause) = filled.and_then(|_| heard.take_in(&mut inbox)) {
                self.fail(cause);
            }
            heard.inbox = Some(inbox);
            self.changed.notify_all();
        }
    }
}

impl Heard {
    fn take_in(&mut self, inbox: &mut Inbox) -> Result<()> {
        while let Some(reply) = inbox.take()? {
            match reply {
                Response::End(cause) => refuse!(Unknown, "it has ended the client: {cause}"),
                Response::Welcome(welcome) => self.welcome = Some(welcome),
                Response::Created { id, result } => drop(self.created.insert(id, result.map_err(Into::into))),
                Response::Data { serial, data } => match self.reads.iter().find(|(own, _)| *own == serial) {
                    Some((_, readback)) => readback.lock().extend_from_slice(data),
                    None => refuse!(Unknown, "it has sent data that nobody asked for"),
                },
                Response::Done(serial) => {
                    self.done = serial;
                    while self.reads.pop_front_if(|(own, _)| *own <= serial).is_some() {}
                }
                Response::Farewell => self.farewell = true,
            }
        }
        Ok(())
    }
}

//! The threads of an instance, which are joined by the time that it is released, or the caller's job system
//! in their place.

use std::sync::Arc;
use std::thread::{self, JoinHandle, ThreadId};

use parking_lot::Mutex;

use super::timeline::Timeline;
use crate::error::refuse;
use crate::{Error, ErrorKind, Result};

/// Work that is to be done once. Dropping it cancels what waits for it.
pub type Job = Box<dyn FnOnce() + Send>;

/// The caller's threads. Like the library's own, they need stacks of 8 MiB.
pub trait JobSystem: Send + Sync {
    /// Has `job` run soon, on any thread. A job may take seconds and wait for the device, but never for one that has
    /// yet to start.
    fn start(&self, job: Job);
    /// How many jobs can run at once.
    fn worker_count(&self) -> usize;
}

/// Where an instance does its work. Without threads of its own, it notices that the device is done only in the
/// caller's calls, such as [`crate::Instance::process_events`].
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum Threading {
    #[default]
    Own,
    /// Asynchronous builds and the compiling of shaders are jobs.
    Jobs(Arc<dyn JobSystem>),
    /// An asynchronous build runs inside `process_events` or `wait_any`, or inside [`crate::Context::flush`] if the
    /// context has its queues only there.
    None,
}

impl Timeline {
    /// Schedules `job`, which may wait for the device, to run outside this call. If it gets a thread, `name`
    /// names that.
    pub fn run_later(&self, name: &str, job: Job) -> Result<()> {
        match &self.hub.threading {
            Threading::Own => return self.hub.threads.spawn(name, job).map(drop),
            Threading::Jobs(system) => system.start(job),
            Threading::None if self.store.gpu.capabilities.holds_submissions => {
                self.flush_jobs.lock().push(job)
            }
            Threading::None => self.hub.defer(job),
        }
        Ok(())
    }

    pub(super) fn run_flush_jobs(&self) {
        let jobs = std::mem::take(&mut *self.flush_jobs.lock());
        jobs.into_iter().for_each(|job| job());
    }
}

/// Shader compilers recurse deeply. Naming a size also keeps `std` from reading the environment.
const STACK_BYTES: usize = 8 << 20;

pub(crate) fn thread_builder(name: &str) -> thread::Builder {
    thread::Builder::new().name(name.to_owned()).stack_size(STACK_BYTES)
}

/// The handles, or `None` once the instance is released.
pub(crate) struct Threads(Mutex<Option<Vec<JoinHandle<()>>>>);

impl Threads {
    pub fn new() -> Self {
        Self(Mutex::new(Some(Vec::new())))
    }

    pub fn spawn(&self, name: &str, work: impl FnOnce() + Send + 'static) -> Result<ThreadId> {
        self.join(JoinHandle::is_finished);
        // Dropping `work` may run a callback, so a refusal must not do that under the lock.
        let work = Arc::new(Mutex::new(Some(work)));
        let mut handles = self.0.lock();
        let Some(handles) = handles.as_mut() else { refuse!(Cancelled, "the instance was released") };
        let shared = work.clone();
        let handle = thread_builder(name).spawn(move || {
            let work = shared.lock().take();
            work.into_iter().for_each(|work| work());
        });
        let handle =
            handle.map_err(|e| Error::new(ErrorKind::OutOfMemory, format!("cannot start a thread: {e}")))?;
        let id = handle.thread().id();
        handles.push(handle);
        Ok(id)
    }

    pub fn join(&self, wanted: impl Fn(&JoinHandle<()>) -> bool) {
        let handles = self.0.lock().as_mut().map(|all| all.extract_if(.., |handle| wanted(handle)).collect());
        join_others(handles);
    }

    pub fn close(&self) {
        let handles = self.0.lock().take();
        join_others(handles);
    }
}

/// A thread that gets here from a callback cannot join itself. It ends when the callback returns.
fn join_others(handles: Option<Vec<JoinHandle<()>>>) {
    for handle in handles.into_iter().flatten() {
        if handle.thread().id() != thread::current().id() {
            // The panic hook has reported any failure.
            let _ = handle.join();
        }
    }
}

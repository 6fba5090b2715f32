//! The threads of an instance. All are joined by the time that it is released.

use std::thread::{self, JoinHandle, ThreadId};

use parking_lot::Mutex;

use crate::error::refuse;
use crate::{Error, ErrorKind, Result};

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
        let work = std::sync::Arc::new(Mutex::new(Some(work)));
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

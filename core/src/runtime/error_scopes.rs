//! Routes errors that a binding cannot return: to a scope of the thread, a handler, or the log.

use std::sync::Arc;
use std::thread::{self, ThreadId};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Context, LogLevel};
use crate::error::refuse;
use crate::{Error, ErrorKind, Result};

/// Receives the errors that no scope captures, on the thread that caused them.
pub type ErrorHandler = Arc<dyn Fn(&Error) + Send + Sync>;

struct Scope {
    filter: Option<ErrorKind>,
    first: Option<Error>,
}

#[derive(Default)]
pub(super) struct ErrorScopes {
    /// No stack is empty, so a thread that has ended leaves nothing behind.
    stacks: Mutex<FxHashMap<ThreadId, Vec<Scope>>>,
    handler: Mutex<Option<ErrorHandler>>,
}

impl Context {
    /// Opens a scope that captures what this thread reports: errors of one kind, or all.
    pub fn push_error_scope(&self, filter: Option<ErrorKind>) {
        let scope = Scope { filter, first: None };
        self.error_scopes().stacks.lock().entry(thread::current().id()).or_default().push(scope);
    }

    /// Closes this thread's innermost scope and returns the first error that it captured.
    pub fn pop_error_scope(&self) -> Result<Option<Error>> {
        let (mut stacks, thread) = (self.error_scopes().stacks.lock(), thread::current().id());
        let Some(scope) = stacks.get_mut(&thread).and_then(Vec::pop) else {
            refuse!(InvalidState, "this thread has no open error scope");
        };
        if stacks[&thread].is_empty() {
            stacks.remove(&thread);
        }
        Ok(scope.first)
    }

    /// Sets or removes the handler that takes the place of the log.
    pub fn on_uncaptured_error(&self, handler: Option<ErrorHandler>) {
        let previous = std::mem::replace(&mut *self.error_scopes().handler.lock(), handler);
        drop(previous);
    }

    /// Hands `error` to this thread's innermost matching scope, else the handler, else the log.
    /// The library's Rust functions return their errors and do not report them.
    pub fn report(&self, error: &Error) {
        let mut stacks = self.error_scopes().stacks.lock();
        let mut scopes = stacks.get_mut(&thread::current().id()).into_iter().flatten();
        if let Some(scope) = scopes.rfind(|scope| scope.filter.is_none_or(|kind| kind == error.kind())) {
            scope.first.get_or_insert_with(|| error.clone());
            return;
        }
        drop(stacks);
        let handler = self.error_scopes().handler.lock().clone();
        match handler {
            Some(handler) => handler(error),
            None => self.log(LogLevel::Error, error.message()),
        }
    }
}

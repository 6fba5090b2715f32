//! Handles: counted references that C holds.

use std::ptr;
use std::sync::Arc;

use webnn_core::{Error, Result};

use super::guard::{export_name, guard, guard_reporting};
use super::{Nullable, Outcome, null_error};
use crate::error::log_to_stderr;

/// What a handle points to. `pub type WNNThing = Handle<Thing>;` declares the handle in the header and
/// exports its `AddRef` and `Release`.
pub trait Object: Send + Sync + Sized {
    /// What messages call it.
    const NAME: &str;

    /// Sends the error of a call on this object to where the caller asked for errors.
    fn report(&self, error: &Error) {
        log_to_stderr(error);
    }

    /// What a function that failed returns in place of `NULL`.
    fn invalid(_cause: &Error) -> Option<Self> {
        None
    }
}

/// Null, or a pointer from an `Arc<T>`. It owns no reference: C does the counting.
#[repr(transparent)]
pub struct Handle<T>(*const T);

impl<T: Object> Handle<T> {
    pub const NULL: Self = Self(ptr::null());

    /// A handle whose one reference goes to C.
    pub fn new(object: T) -> Self {
        Self(Arc::into_raw(Arc::new(object)))
    }

    fn object(&self) -> Option<&T> {
        // SAFETY: the caller holds a reference during the call.
        unsafe { self.0.as_ref() }
    }

    pub fn get(&self, name: &str) -> Result<&T> {
        self.object().ok_or_else(|| null_error(name))
    }

    /// Reports to this object, or to stderr if there is none.
    pub fn report(&self, error: &Error) {
        self.object().map_or_else(|| log_to_stderr(error), |object| object.report(error));
    }

    /// Runs the body of a method of this object under the guard.
    pub fn call<R: Outcome>(&self, body: impl FnOnce(&T) -> Result<R::Value>) -> R {
        guard_reporting(export_name(&body), |error| self.report(error), || body(self.get(T::NAME)?))
    }

    pub(crate) fn add_ref(self) {
        if !self.0.is_null() {
            // SAFETY: the pointer is from an `Arc<T>` to which the caller holds a reference.
            unsafe { Arc::increment_strong_count(self.0) }
        }
    }

    pub(crate) fn release(self) {
        guard(|| {
            if !self.0.is_null() {
                // SAFETY: the pointer is from an `Arc<T>`, and the caller gives up its reference.
                unsafe { Arc::decrement_strong_count(self.0) }
            }
            Ok(())
        })
    }
}

impl<T: Object> Nullable<Handle<T>> {
    pub fn get(&self) -> Option<&T> {
        self.0.object()
    }
}

impl<T> From<Handle<T>> for Nullable<Handle<T>> {
    fn from(handle: Handle<T>) -> Self {
        Self(handle)
    }
}

impl<T: Object> Outcome for Handle<T> {
    type Value = T;

    fn success(object: T) -> Self {
        Self::new(object)
    }

    fn failure(error: &Error) -> Self {
        T::invalid(error).map_or(Self::NULL, Self::new)
    }
}

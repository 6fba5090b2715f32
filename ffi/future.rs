//! Futures, and the structs in which callbacks are passed.

use std::ffi::c_void;

use webnn_core::{CallbackMode, Context, Error, Future, Result};

use crate::abi::{Chain, Outcome, Unchecked, Userdata, WNNStringView};
use crate::error::{WNNError, WNNStatus};

c_enum! {
    /// When the callback of a future may run. It runs exactly once.
    #[mirrors(CallbackMode)]
    pub enum WNNCallbackMode {
        /// In wnnInstanceWaitAny() on that future.
        WaitAnyOnly = 1,
        /// In wnnInstanceWaitAny() on that future, or in wnnInstanceProcessEvents().
        AllowProcessEvents = 2,
        /// As soon as it can, on any thread, possibly before the call that starts the work returns.
        AllowSpontaneous = 3,
    }
}

/// Identifies an asynchronous operation. It is a plain value, and is not released.
///
/// A function that is given a `NULL` object or an invalid callback info reports the error and returns the id
/// 0, and its callback never runs. Every other error goes to the callback.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct WNNFuture {
    pub id: u64,
}

impl Outcome for WNNFuture {
    type Value = Future;

    fn success(future: Future) -> Self {
        Self { id: future.0 }
    }

    fn failure(_: &Error) -> Self {
        Self { id: 0 }
    }
}

/// The callback of a future. `pub type WNNThingCallbackInfo = CallbackInfo<WNNThingCallback>;` declares
/// the struct in the header.
#[repr(C)]
pub struct CallbackInfo<F> {
    next_in_chain: Chain,
    mode: Unchecked<WNNCallbackMode>,
    callback: F,
    userdata1: Userdata,
    userdata2: Userdata,
}

/// A callback that belongs to no future, declared like [`CallbackInfo`].
#[repr(C)]
pub struct HandlerInfo<F> {
    next_in_chain: Chain,
    callback: F,
    userdata1: Userdata,
    userdata2: Userdata,
}

/// What a future calls with its result.
pub type Completion<T> = Box<dyn FnOnce(Result<T>) + Send>;

impl<F: Copy + Send + 'static> CallbackInfo<Option<F>> {
    /// Starts a future with `start`, whose own errors go to the callback too. `deliver` passes the
    /// result to the C function, if there is one.
    pub fn start<T: Send + 'static>(
        &self,
        context: &Context,
        deliver: fn(F, Result<T>, Userdata, Userdata),
        start: impl FnOnce(CallbackMode, Completion<T>) -> Result<Future>,
    ) -> Result<Future> {
        self.next_in_chain.expect_empty("the callback info")?;
        let mode = self.mode.get("the callback's mode")?;
        let Self { callback, userdata1, userdata2, .. } = *self;
        let complete =
            move |result| callback.map_or((), |callback| deliver(callback, result, userdata1, userdata2));
        Ok(start(mode, Box::new(complete)).unwrap_or_else(|error| context.ready(mode, Err(error), complete)))
    }
}

impl<F: Copy> HandlerInfo<Option<F>> {
    /// The function and its userdata, if there is a function.
    pub fn get(&self, name: &str) -> Result<Option<(F, Userdata, Userdata)>> {
        self.next_in_chain.expect_empty(name)?;
        Ok(self.unchecked())
    }

    /// Like [`Self::get`] without the check, for a callback that must run even if the call fails.
    pub fn unchecked(&self) -> Option<(F, Userdata, Userdata)> {
        self.callback.map(|callback| (callback, self.userdata1, self.userdata2))
    }
}

/// Says how work without a result ended. The message is valid during the call.
pub type WNNDoneCallback = Option<
    extern "C" fn(status: WNNStatus, message: WNNStringView, userdata1: Userdata, userdata2: Userdata),
>;

/// The callback of a future without a result.
pub type WNNDoneCallbackInfo = CallbackInfo<WNNDoneCallback>;

impl WNNDoneCallbackInfo {
    pub fn start_work(
        &self,
        context: &Context,
        start: impl FnOnce(CallbackMode, Completion<()>) -> Result<Future>,
    ) -> Result<Future> {
        self.start(
            context,
            |callback, result, userdata1, userdata2| {
                let WNNError { status, message } = WNNError::of(&result);
                callback(status, message, userdata1, userdata2);
            },
            start,
        )
    }
}

/// Receives the bytes that were read, or `NULL` after an error. They and the message are valid during
/// the call.
pub type WNNReadCallback = Option<
    extern "C" fn(
        status: WNNStatus,
        data: *const c_void,
        size: usize,
        message: WNNStringView,
        userdata1: Userdata,
        userdata2: Userdata,
    ),
>;

/// The callback of a read.
pub type WNNReadCallbackInfo = CallbackInfo<WNNReadCallback>;

impl WNNReadCallbackInfo {
    pub fn start_read(
        &self,
        context: &Context,
        start: impl FnOnce(CallbackMode, Completion<Vec<u8>>) -> Result<Future>,
    ) -> Result<Future> {
        self.start(
            context,
            |callback, result: Result<Vec<u8>>, userdata1, userdata2| {
                let WNNError { status, message } = WNNError::of(&result);
                let (data, size) =
                    result.as_ref().map_or((std::ptr::null(), 0), |data| (data.as_ptr(), data.len()));
                callback(status, data.cast(), size, message, userdata1, userdata2);
            },
            start,
        )
    }
}

/// Says that the library no longer uses something that it borrowed. It may run on any thread.
pub type WNNReleaseCallback = Option<extern "C" fn(userdata1: Userdata, userdata2: Userdata)>;

/// A callback that runs exactly once, even if the call that received it fails.
pub type WNNReleaseCallbackInfo = HandlerInfo<WNNReleaseCallback>;

/// Runs a release callback when it is dropped.
pub struct Loan(Option<(extern "C" fn(Userdata, Userdata), Userdata, Userdata)>);

impl Loan {
    /// Call this before anything can fail, so that the callback runs in any case. Check `info` afterwards.
    pub fn new(info: &WNNReleaseCallbackInfo) -> Self {
        Self(info.unchecked())
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some((callback, userdata1, userdata2)) = self.0 {
            callback(userdata1, userdata2);
        }
    }
}

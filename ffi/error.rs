//! Statuses, and the last error of each thread.

use std::cell::RefCell;
use std::io::Write;

use webnn_core::{Error, ErrorKind, LogLevel, Result};

use crate::abi::{Outcome, WNNStringView};

c_enum! {
    /// How a call or a future ended. Errors have the names of the specification's exceptions.
    pub enum WNNStatus {
        Success = 1,
        /// An argument is wrong.
        TypeError = 2,
        /// An object is destroyed, lost or already built.
        InvalidStateError = 3,
        /// No adapter or device can do what was asked.
        NotSupportedError = 4,
        /// A valid graph could not be built.
        OperationError = 5,
        /// The device or the library failed.
        UnknownError = 6,
        /// The device or the host has no room.
        OutOfMemory = 7,
        /// The future was cancelled, or its instance released.
        Cancelled = 8,
        /// The queue is full, and the submit was told not to wait. It is not logged.
        Busy = 9,
        /// A wait ran out of time, which is no error.
        TimedOut = 10,
    }
}

const ERROR_KINDS: [(WNNStatus, ErrorKind); 8] = [
    (WNNStatus::TypeError, ErrorKind::Type),
    (WNNStatus::InvalidStateError, ErrorKind::InvalidState),
    (WNNStatus::NotSupportedError, ErrorKind::NotSupported),
    (WNNStatus::OperationError, ErrorKind::Operation),
    (WNNStatus::UnknownError, ErrorKind::Unknown),
    (WNNStatus::OutOfMemory, ErrorKind::OutOfMemory),
    (WNNStatus::Cancelled, ErrorKind::Cancelled),
    (WNNStatus::Busy, ErrorKind::Busy),
];

impl WNNStatus {
    pub fn error_kind(self) -> Option<ErrorKind> {
        ERROR_KINDS.iter().find(|(status, _)| *status == self).map(|&(_, kind)| kind)
    }

    /// Runs a wait. `call` sets its argument if the wait finished. Otherwise its success becomes `TimedOut`.
    pub fn of_wait(call: impl FnOnce(&mut bool) -> Self) -> Self {
        let mut finished = false;
        match call(&mut finished) {
            Self::Success if !finished => Self::TimedOut,
            status => status,
        }
    }
}

impl Outcome for WNNStatus {
    type Value = ();

    fn success((): ()) -> Self {
        Self::Success
    }

    fn failure(error: &Error) -> Self {
        let found = ERROR_KINDS.iter().find(|(_, kind)| *kind == error.kind());
        found.map_or(Self::UnknownError, |&(status, _)| status)
    }
}

/// An error, or @ref WNNStatus_Success with an empty message where there is none.
#[repr(C)]
pub struct WNNError {
    pub status: WNNStatus,
    /// Text for people to read. Its wording may change between versions. It may have several lines. Other
    /// control characters, as in a label or a name, are replaced by escapes.
    pub message: WNNStringView,
}

impl WNNError {
    /// Borrows the message of `error`.
    pub fn new(error: Option<&Error>) -> Self {
        let status = error.map_or(WNNStatus::Success, WNNStatus::failure);
        Self { status, message: WNNStringView::new(error.map_or("", Error::message)) }
    }

    pub fn of<T>(result: &Result<T>) -> Self {
        Self::new(result.as_ref().err())
    }

    /// Keeps the message of `error` until the next call of this function on this thread.
    pub fn lend(error: Option<Error>) -> Self {
        let Self { status, message } = Self::new(error.as_ref());
        let kept = error.is_some() && LENT_ERROR.try_with(|lent| lent.replace(error)).is_ok();
        Self { status, message: if kept { message } else { WNNStringView::default() } }
    }
}

impl Outcome for WNNError {
    type Value = Self;

    fn success(value: Self) -> Self {
        value
    }

    fn failure(error: &Error) -> Self {
        Self::lend(Some(error.clone()))
    }
}

// Calls from the destructors of a thread may come after these are gone, so every access may fail.
thread_local! {
    static LAST_ERROR: RefCell<Option<Error>> = const { RefCell::new(None) };
    static LENT_ERROR: RefCell<Option<Error>> = const { RefCell::new(None) };
}

pub fn set_last_error(error: &Error) {
    let _ = LAST_ERROR.try_with(|last| last.replace(Some(error.clone())));
}

pub fn take_last_error() -> Option<Error> {
    LAST_ERROR.try_with(RefCell::take).ok().flatten()
}

/// For errors that belong to no instance.
pub fn log_to_stderr(error: &Error) {
    write_to_stderr(LogLevel::Error, error.message());
}

/// The log of a caller that has given none.
pub fn write_to_stderr(level: LogLevel, text: &str) {
    if level <= LogLevel::Warning {
        let _ = writeln!(std::io::stderr(), "libwebnn: {}", webnn_core::text::Plain::lines(text));
    }
}

/// Takes the latest error that a call reported on this thread. Calls that succeed leave it in place.
///
/// Ownership: the message is valid until this function or wnnContextPopErrorScope() returns another on this
/// thread.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGetLastError() -> WNNError {
    WNNError::lend(take_last_error())
}

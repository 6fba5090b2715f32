//! Statuses, and the last error of each thread.

use std::cell::RefCell;
use std::io::Write;

use webnn_core::{Error, ErrorKind};

use crate::abi::{Nullable, Out, Outcome, WNNStringView};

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
    }
}

impl WNNStatus {
    /// The status and the message of `error`, or of success.
    pub fn describe(error: Option<&Error>) -> (Self, WNNStringView) {
        error.map_or((Self::Success, WNNStringView::default()), |error| {
            (Self::failure(error), WNNStringView::new(error.message()))
        })
    }

    /// The status of `error`, with its message stored for a caller that wants it.
    pub fn with_message(error: Option<&Error>, message: Nullable<Out<WNNStringView>>) -> Self {
        let (status, text) = Self::describe(error);
        message.write(text);
        status
    }
}

impl Outcome for WNNStatus {
    type Value = ();

    fn success((): ()) -> Self {
        Self::Success
    }

    fn failure(error: &Error) -> Self {
        match error.kind() {
            ErrorKind::Type => Self::TypeError,
            ErrorKind::InvalidState => Self::InvalidStateError,
            ErrorKind::NotSupported => Self::NotSupportedError,
            ErrorKind::Operation => Self::OperationError,
            ErrorKind::OutOfMemory => Self::OutOfMemory,
            _ => Self::UnknownError,
        }
    }
}

thread_local! {
    static LAST_ERROR: RefCell<Option<Error>> = const { RefCell::new(None) };
    /// The error whose message the caller was last lent.
    static LENT_ERROR: RefCell<Option<Error>> = const { RefCell::new(None) };
}

// Calls from the destructors of a thread may come after these are gone, hence `try_with`.

pub fn set_last_error(error: &Error) {
    let _ = LAST_ERROR.try_with(|last| last.replace(Some(error.clone())));
}

pub fn take_last_error() -> Option<Error> {
    LAST_ERROR.try_with(RefCell::take).ok().flatten()
}

/// Returns `error` to C, and keeps its message until this thread is lent another.
pub fn lend_error(error: Option<Error>, message: Nullable<Out<WNNStringView>>) -> WNNStatus {
    let (status, text) = WNNStatus::describe(error.as_ref());
    let kept = LENT_ERROR.try_with(|lent| lent.replace(error)).is_ok();
    message.write(if kept { text } else { WNNStringView::default() });
    status
}

/// For errors that belong to no instance.
pub fn log_to_stderr(error: &Error) {
    let _ = writeln!(std::io::stderr(), "libwebnn: error: {error}");
}

/// Takes the latest error that a call reported on this thread. Calls that succeed leave it in place.
///
/// Ownership: the message is valid until this thread next takes an error or pops an error scope.
/// Errors: none of its own. The result is @ref WNNStatus_Success if there is no error to take.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGetLastError(message: Nullable<Out<WNNStringView>>) -> WNNStatus {
    lend_error(take_last_error(), message)
}

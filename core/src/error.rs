//! The error that every layer reports to the caller.

use crate::text::Plain;

/// The result of any call that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The exception that the specification throws for an error, plus the last three, which are ours.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorKind {
    /// `TypeError`: an argument is wrong.
    Type,
    /// `InvalidStateError`: an object is destroyed, lost or already built.
    InvalidState,
    /// `NotSupportedError`: no adapter or device can do what was asked.
    NotSupported,
    /// `OperationError`: a valid graph could not be built.
    Operation,
    /// `UnknownError`: the device or the library failed.
    Unknown,
    /// The device or the host has no room.
    OutOfMemory,
    /// The future was cancelled, or its instance released.
    Cancelled,
    /// The queue is at its limit of work in flight. The same submit may succeed later.
    Busy,
}

/// A refusal or a failure, with a message that names its cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    /// Messages quote labels and names, which may come from an untrusted model. So every control character but the
    /// line break is replaced by its escape.
    pub fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self { kind, message: Plain::lines(message.to_string()).to_string() }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub fn message(&self) -> &str {
        &self.message
    }
}

/// Returns an error of the given kind, with a formatted message.
macro_rules! refuse {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::Error::new($crate::ErrorKind::$kind, format_args!($($message)+)))
    };
}
pub(crate) use refuse;

/// Runs `work`, turning a panic into an error, for code whose caller cannot be unwound into.
pub(crate) fn contain_panic<T>(work: impl FnOnce() -> T) -> Result<T> {
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(work)).map_err(|payload| {
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied()).unwrap_or("no message");
        // wgpu-core unwraps a few allocations.
        if text.ends_with("OutOfMemory") {
            return Error::new(ErrorKind::OutOfMemory, "the device is out of memory");
        }
        Error::new(ErrorKind::Unknown, format_args!("internal error: {text}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_keeps_its_lines_and_has_its_controls_escaped_once() {
        let cause = Error::new(ErrorKind::Type, "two faults:\n  [a\x1b[2J\r\0]\n  \"\u{202e}é\u{200f}\"");
        let shown = "two faults:\n  [a\\u{1b}[2J\\r\\0]\n  \"\\u{202e}é\\u{200f}\"";
        assert_eq!(cause.message(), shown);
        assert_eq!(Error::new(ErrorKind::Type, cause).message(), shown);
    }
}

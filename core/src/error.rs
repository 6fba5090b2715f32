//! The error that every layer reports to the caller.

/// The result of any call that can be refused.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// The exception that the specification throws for an error, plus `OutOfMemory`.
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
}

/// A refusal or a failure, with a message that names its cause.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

impl Error {
    pub fn new(kind: ErrorKind, message: impl ToString) -> Self {
        Self { kind, message: message.to_string() }
    }

    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub fn message(&self) -> &str {
        &self.message
    }
}

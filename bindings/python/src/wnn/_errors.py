"""The exceptions: one for each status of the library."""


class Error(Exception):
    """Any error of the library, with its message."""


class ArgumentError(Error, TypeError):
    """An argument is wrong. This is the specification's TypeError, and Python's."""


class InvalidStateError(Error):
    """An object is destroyed, lost or already built."""


class NotSupportedError(Error):
    """No adapter or device can do what was asked."""


class OperationError(Error):
    """A valid graph could not be built."""


class UnknownError(Error):
    """The device or the library failed."""


class OutOfMemoryError(Error, MemoryError):
    """The device or the host has no room."""


class CancelledError(Error):
    """The work was cancelled."""


class BusyError(Error):
    """The queue is full, and the submit was told not to wait."""


BY_STATUS: dict[str, type[Error]] = {
    "type-error": ArgumentError,
    "invalid-state-error": InvalidStateError,
    "not-supported-error": NotSupportedError,
    "operation-error": OperationError,
    "unknown-error": UnknownError,
    "out-of-memory": OutOfMemoryError,
    "cancelled": CancelledError,
    "busy": BusyError,
}

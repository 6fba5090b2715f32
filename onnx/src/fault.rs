//! Why one node cannot be imported.

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The node is invalid or beyond WebNN. The import goes on, to find the other such nodes.
    Refused(String),
    /// The node needs a value at import that is computed from the model's input of this index.
    NeedsInput { what: String, input: usize },
    /// The node reads the result of a node whose fault is already recorded.
    Inherited,
    /// The import has used up a limit, and stops.
    Exhausted(String),
}

impl From<webnn_core::Error> for Fault {
    fn from(error: webnn_core::Error) -> Self {
        Self::Refused(error.to_string())
    }
}

/// Returns a [`Fault::Refused`] with a formatted message.
macro_rules! refuse {
    ($($message:tt)+) => {
        return Err($crate::fault::Fault::Refused(format!($($message)+)))
    };
}

/// Refuses unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            $crate::fault::refuse!($($message)+);
        }
    };
}

pub(crate) use {ensure, refuse};

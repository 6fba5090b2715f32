//! Why one node cannot be imported.

pub type Result<T> = std::result::Result<T, Fault>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Fault {
    /// The node is invalid, or WebNN cannot express it. The import continues, to find other such nodes.
    Refused(String),
    /// As `Refused`, where the cause is an operator, an attribute or a type, and so holds at any size.
    Unsupported(String),
    /// As `Refused`, where the node needs a value at import that only the device can compute.
    NeedsDevice(String),
    /// As `Refused`, where shapes that do not fit are known to be the cause, so that no runtime could run it.
    Misfit(String),
    /// As `Refused`, where a value has too many elements.
    TooLarge(String),
    /// The node needs a value at import that is computed from the model's input of this index.
    NeedsInput { what: String, input: usize },
    /// The node reads the result of a node whose fault is already recorded.
    Inherited(Missing),
    /// The import has used up a limit, and stops.
    Exhausted(String),
}

/// What is known about a value that could not be computed because of a fault.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Missing {
    pub dependence: Dependence,
    /// The index of a recorded [`Fault::Misfit`] that the value depends on, if there is one.
    pub misfit: Option<usize>,
}

/// Why the elements of a value are not known at import. The dependence of a result is the maximum over its
/// inputs.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Dependence {
    /// Nothing, as far as can be told.
    #[default]
    Nothing,
    /// The model's input of this index, which the caller could give by value.
    Input(usize),
    /// Work that only the device does.
    Device,
}

impl Dependence {
    /// The fault for a node that needs such a value at import. `what` names the value's role.
    pub fn fault(self, what: &str) -> Fault {
        match self {
            Self::Input(input) => Fault::NeedsInput { what: what.into(), input },
            _ => Fault::NeedsDevice(format!(
                "{what} must be known at import, but only the device can compute it"
            )),
        }
    }
}

impl Fault {
    /// For a value of which nothing is known.
    pub const INHERITED: Self = Self::Inherited(Missing { dependence: Dependence::Nothing, misfit: None });

    pub fn missing(&self) -> Missing {
        if let Self::Inherited(missing) = self { *missing } else { Missing::default() }
    }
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

/// Returns a [`Fault::Unsupported`] with a formatted message.
macro_rules! unsupported {
    ($($message:tt)+) => {
        return Err($crate::fault::Fault::Unsupported(format!($($message)+)))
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

/// Returns a [`Fault::Misfit`] unless the condition on shapes holds.
macro_rules! ensure_fit {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($crate::fault::Fault::Misfit(format!($($message)+)));
        }
    };
}

pub(crate) use {ensure, ensure_fit, refuse, unsupported};

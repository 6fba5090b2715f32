//! Standalone passes: recording them, the resources that they hold, and their replay.
//!
//! Recording validates everything that cannot change later, and appends plain commands to a list. It calls no
//! driver and takes no shared lock. A pass holds one strong reference to each object that it names.
//!
//! Replay checks that no object has been destroyed since, and lowers the commands for the device. The same
//! replay serves the library's queues and the caller's encoders.

#![forbid(unsafe_code)]

mod bindings;
mod encoder;
mod execution;
mod pass;
mod replay;

pub use bindings::Bindings;
pub use encoder::CommandEncoder;
pub use execution::{Execution, ExecutionDescriptor};
pub use pass::CommandBuffer;
pub(crate) use replay::{Pins, Replay};

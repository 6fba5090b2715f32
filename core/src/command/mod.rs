//! Standalone passes: recording them, the resources that they hold, and their replay.
//!
//! Recording checks all that cannot change later and appends plain commands to a list. It calls no
//! driver and takes no shared lock. Replay checks the rest, which is whether an object has since been
//! destroyed, and lowers the commands for the device, whoever submits them.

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

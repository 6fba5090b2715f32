//! Instances, contexts, queues and futures.
//!
//! Locks nest in this order: a timeline's state, its ownership, a store's scratch and caches, the gate of the
//! device. The caller's callbacks never run under any of them.

#![forbid(unsafe_code)]

mod context;
mod error_scopes;
mod events;
mod fences;
mod frame;
mod host;
mod instance;
mod ownership;
mod progress;
mod queue;
mod receipts;
mod threads;
mod ticket;
mod timeline;
mod transfer;
mod wire;

pub use context::{Context, ContextOptions, ContextSettings, PowerPreference};
pub use error_scopes::ErrorHandler;
pub use events::{CallbackMode, Future};
pub use instance::{Instance, InstanceDescriptor, InstanceSettings, LogLevel, Logger};
pub use queue::{Queue, Submit, Transfer, Transferable, WhenFull};
pub(crate) use threads::thread_builder;
pub use threads::{Job, JobSystem, Threading};
pub use ticket::Ticket;
pub(crate) use timeline::{FLUSH_PATIENCE, Point, Timeline};
pub(crate) use transfer::Download;

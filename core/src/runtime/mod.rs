//! Instances, contexts, queues and futures.
//!
//! Locks nest in this order: a timeline's state, a store's scratch and caches, the gate of the device.
//! A callback of the caller's never runs under any of them.

#![forbid(unsafe_code)]

mod build;
mod cache;
mod context;
mod error_scopes;
mod events;
mod fast_paths;
mod fences;
mod frame;
mod host;
mod instance;
mod monitor;
mod ownership;
mod pipelines;
mod progress;
mod queue;
mod threads;
mod timeline;
mod timing;
mod transfer;
mod tuner;
mod weights;

pub use build::{BuildOptions, BuildSettings};
pub use cache::{Cache, UnusableCache};
pub use context::{Context, ContextOptions, ContextSettings, PowerPreference};
pub use error_scopes::ErrorHandler;
pub use events::{CallbackMode, Future};
pub use fast_paths::{FastPathMode, FastPathState};
pub use host::Ticket;
pub use instance::{Instance, InstanceDescriptor, LogLevel, Logger};
pub use monitor::BuildMonitor;
pub use queue::{Queue, Submit, Transfer, Transferable, WhenFull};

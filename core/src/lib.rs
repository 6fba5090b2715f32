//! W3C WebNN on wgpu-core.
//!
//! The modules are layers, listed from the bottom: each uses only those before it.

#![deny(unsafe_code)]

// Public only for the other crates of this project.
#[doc(hidden)]
pub mod text;

mod error;

pub mod graph;

pub mod kernel;

pub mod compile;

mod gpu;

mod resource;

mod command;

mod runtime;

mod building;

mod creation;

mod server;

pub use building::*;
pub use command::*;
pub use error::{Error, ErrorKind, Result};
pub use gpu::*;
pub use resource::*;
pub use runtime::*;
pub use server::{LoanAccess, WireServer, WireServerSettings, WireUsage};

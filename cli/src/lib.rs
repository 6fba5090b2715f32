//! The parts of the `wnn` tool: NumPy's files, and a model that is ready to run on them.

#![forbid(unsafe_code)]

pub mod array;
pub mod files;
mod npy;
mod output;
pub mod session;

/// Tells the user something that is not the command's result.
pub fn note(message: impl std::fmt::Display) {
    use std::io::Write;
    // There is nowhere to report that standard error is closed.
    let _ = writeln!(std::io::stderr(), "wnn: {}", webnn_core::text::Plain::lines(message));
}

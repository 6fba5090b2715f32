//! Reads the declarations in `ffi/` into a [`model::Api`], and writes everything that follows from it.

mod cpp;
mod exports;
mod header;
mod model;
mod python;
mod read;

pub use cpp::cpp;
pub use exports::exports;
pub use header::header;
pub use python::python;
pub use read::read;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

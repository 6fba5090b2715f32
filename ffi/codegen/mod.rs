//! Reads the declarations in `ffi/` into a [`model::Api`], which is saved as `webnn.json`. The headers, the Python
//! operators and the conformance runner's tables are generated from that description alone.

mod conformance;
mod cpp;
mod exports;
mod header;
mod model;
mod names;
mod python;
mod read;
mod text;

pub use conformance::conformance;
pub use cpp::cpp;
pub use exports::exports;
pub use header::header;
pub use python::python;
pub use read::read;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

//! Reads the declarations in `ffi/` into a [`model::Api`], which `webnn.json` holds. The headers and the Python
//! operators are made from that description alone.

mod cpp;
mod exports;
mod header;
mod model;
mod names;
mod python;
mod read;
mod text;

pub use cpp::cpp;
pub use exports::exports;
pub use header::header;
pub use python::python;
pub use read::read;

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

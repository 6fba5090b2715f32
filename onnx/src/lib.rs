//! Imports ONNX models into a WebNN graph builder.
//!
//! ```no_run
//! # fn main() -> webnn_core::Result<()> {
//! # let builder = &mut webnn_core::graph::Builder::new(1 << 27);
//! let model = webnn_onnx::Model::from_path("model.onnx")?;
//! let mut options = webnn_onnx::ImportOptions::default();
//! options.dimensions.insert("batch".into(), 4);
//! let outputs = model.import(builder, &options)?;
//! # Ok(()) }
//! ```
//!
//! The modules are layers, listed from the bottom: `model` decodes a file, `tensor` is an algebra
//! that folds on the host what fixes shapes and calls the builder for the rest, `ops` writes each
//! ONNX operator in that algebra, `import` walks a model's graphs, and `session` chooses what to build.

#![forbid(unsafe_code)]

mod fault;
mod proto;

mod model;

mod tensor;

mod ops;

mod import;

mod session;

pub use import::{
    ImportError, ImportOptions, ImportSettings, Imported, Input, MAX_OPSET, NodeSupport, Output, Verdict,
    Warning,
};
pub use model::{Dimension, Metadata, Model, Port};
pub use session::{Feed, PlannedOutput, Run, RunPlan, Session};

/// Truncates a name from the file, for labels and messages that repeat it.
fn abridged(name: &str) -> &str {
    &name[..name.floor_char_boundary(200)]
}

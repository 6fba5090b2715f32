//! Tests of loading and importing. The results of operators are tested through the `wnn` tool.

mod limits;
mod loading;
mod options;
#[path = "../../src/proto.rs"]
mod proto;
mod refusals;
mod support;
mod writer;

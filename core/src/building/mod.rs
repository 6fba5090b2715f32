//! Builds graphs on a context: pipelines, weights, tuning, the checks of fast paths, and the cache of their
//! results.
//!
//! A build first compiles the network, which needs no device, and then initialises it on the default queue.
//! Once it has finished, a dispatch has nothing left to compile or upload.

#![forbid(unsafe_code)]

mod cache;
mod fast_paths;
mod monitor;
mod pipelines;
mod settings;
mod stages;
mod timing;
mod tuner;
mod waiting;
mod weights;

pub use cache::{Cache, UnusableCache};
pub use fast_paths::FastPathState;
pub use monitor::BuildMonitor;
pub use settings::{BuildOptions, BuildSettings};

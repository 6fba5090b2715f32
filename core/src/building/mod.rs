//! Makes graphs on a context: pipelines, weights, tuning, the checks of fast paths, and the cache of what those learn.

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

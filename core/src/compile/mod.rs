//! Turns a validated network into a program. Pure: it needs no device.
//!
//! No pass recurses along the network, and each takes time in proportion to its size. What depends
//! only on constants is compiled like the rest, but into steps that run once, during the build.

#![forbid(unsafe_code)]

mod dispatches;
mod fuse;
mod link;
mod lower;
mod program;
mod scratch;
mod state;
mod tuning;

pub use program::{Binding, NamedDescriptor, Place, Program, Step, Weight, WeightSource};

pub use tuning::{Trial, Tuning};

use crate::Result;
use crate::graph::Network;
use crate::kernel::Target;

/// Choices that change a program's steps, but never its results.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Into how many slices of equal cost the steps will be divided. Costly kernels are dispatched in
    /// parts to allow it.
    pub slice_count: u32,
    pub tuning: Tuning,
    /// Gives each problem that `tuning` lacks the schedule of this rank, where 0 is the one estimated
    /// to be fastest, and lists in [`Program::trials`] those that have so many.
    pub trial: Option<usize>,
}

pub fn compile(network: &Network, target: &Target) -> Result<Program> {
    compile_with(network, target, &Options::default())
}

pub fn compile_with(network: &Network, target: &Target, options: &Options) -> Result<Program> {
    let lowered = lower::lower(network, target, options);
    let mut regions = fuse::fuse(&lowered, target);
    let places = state::place_ports(&lowered, &mut regions);
    link::link(network, &lowered, &regions, places, target, options)
}

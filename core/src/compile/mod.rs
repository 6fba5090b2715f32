//! Turns a validated network into a program. Pure: it needs no device.
//!
//! No pass recurses along the network, and each takes time in proportion to its size. What depends
//! only on constants is compiled like the rest, but into steps that run once, during the build.

#![forbid(unsafe_code)]

mod fuse;
mod link;
mod lower;
mod program;
mod scratch;
mod state;

pub use program::{Binding, NamedDescriptor, Place, Program, Step, Weight, WeightSource};

use crate::Result;
use crate::graph::Network;
use crate::kernel::Target;

pub fn compile(network: &Network, target: &Target) -> Result<Program> {
    let lowered = lower::lower(network, target);
    let mut regions = fuse::fuse(&lowered, target);
    let places = state::place_ports(&lowered, &mut regions);
    link::link(network, &lowered, &regions, places, target)
}

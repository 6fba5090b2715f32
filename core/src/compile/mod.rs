//! Turns a validated network into a program. Pure: it needs no device.
//!
//! [`Plan::new`] runs the stages that decide what each kernel computes, and [`Plan::finish`] those that
//! decide how. The tuner works between the two.
//!
//! No stage recurses along the network, and each takes time in proportion to its size. What depends
//! only on constants is compiled like the rest, but into steps that run once, during the build.

#![forbid(unsafe_code)]

mod budget;
mod check;
mod demand;
mod fuse;
mod generate;
mod link;
mod lower;
mod naming;
mod print;
mod program;
mod rewrite;
mod sampling;
mod schedule;
mod scratch;
pub(crate) mod sizing;
mod state;
mod tuning;

pub use program::{Binding, NamedDescriptor, Place, Program, Step, Weight, WeightSource};
pub use tuning::{Trial, Tuning};

pub(crate) use tuning::{TrialKernel, fingerprint};

use rustc_hash::FxHashMap;

use crate::Result;
use crate::graph::Network;
use crate::kernel::primitive::NodeId;
use crate::kernel::{Features, Target, Traits};

/// Choices that change a program's steps, but never its results.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Into how many slices of equal cost the steps will be divided. Costly kernels are dispatched in
    /// parts to allow it.
    pub slice_count: u32,
    pub tuning: Tuning,
    /// For tuning: gives each problem that `tuning` lacks the schedule of this rank, where 0 is the one
    /// estimated to be fastest. [`Program::trials`] lists the problems that have a schedule of that rank.
    pub trial: Option<usize>,
}

/// The data types in which a network is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// The types that the network declares.
    #[default]
    Declared,
    /// float16 for the weights and the activations of a float32 network. Its inputs, outputs, statistics,
    /// softmax and sums stay float32.
    Float16,
}

/// Choices that decide what the kernels of a network compute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Choices {
    pub precision: Precision,
    /// The most scratch memory, in bytes. Chains of operators run over bands of their values to meet it.
    pub scratch_budget: Option<u64>,
    /// Rules out the algorithms by which a large or non-finite value reaches results beyond its receptive field.
    pub exact_receptive_fields: bool,
}

pub fn compile(network: &Network, target: &Target) -> Result<Program> {
    compile_with(network, target, &Options::default())
}

pub fn compile_with(network: &Network, target: &Target, options: &Options) -> Result<Program> {
    Plan::new(network, &Traits::new(target.clone()), Precision::Declared).program(options)
}

/// A network cut into kernels, which have yet to be scheduled and written.
pub struct Plan<'a> {
    traits: &'a Traits,
    rewritten: rewrite::Rewritten<'a>,
    lowered: lower::Lowered,
    /// The regions, in the order in which they run.
    regions: Vec<fuse::FusedRegion>,
    /// The nodes that live in the caller's tensors.
    ports: FxHashMap<NodeId, Place>,
    scratch: scratch::ScratchLayout,
    scratch_budget: Option<u64>,
}

/// A program, and the features of each of its shaders.
pub(crate) struct CompiledProgram {
    pub program: Program,
    pub features: Vec<Features>,
    pub sizing: sizing::Sizing,
}

impl<'a> Plan<'a> {
    pub fn new(network: &'a Network, traits: &'a Traits, precision: Precision) -> Self {
        Self::with(network, traits, &Choices { precision, ..Choices::default() })
    }

    pub fn with(network: &'a Network, traits: &'a Traits, choices: &Choices) -> Self {
        budget::plan(rewrite::rewrite(network, traits, choices.precision), traits, choices)
    }

    fn lower(rewritten: rewrite::Rewritten<'a>, traits: &'a Traits, choices: &Choices) -> Self {
        check::in_debug("rewrite", || check::calls(&rewritten));
        let lowered = lower::lower(&rewritten, traits, choices);
        check::in_debug("lower", || check::primitives(&lowered));
        let mut regions = fuse::fuse(&lowered, traits);
        let ports = state::place_ports(&lowered, &mut regions);
        check::in_debug("fuse", || check::regions(&lowered, &regions, &ports, traits));
        let scratch = scratch::lay_out(&lowered, &regions, &ports, &traits.target);
        Self { traits, rewritten, lowered, regions, ports, scratch, scratch_budget: choices.scratch_budget }
    }

    pub fn program(&self, options: &Options) -> Result<Program> {
        self.finish(options).map(|compiled| compiled.program)
    }

    pub(crate) fn finish(&self, options: &Options) -> Result<CompiledProgram> {
        self.check_sizes()?;
        let schedules = schedule::schedule(self, options);
        check::in_debug("schedule", || check::schedules(self, &schedules));
        let generated = generate::generate(self, &schedules, options.slice_count)?;
        let compiled = link::link(self, generated);
        check::in_debug("link", || check::program(&compiled.program, &self.traits.target));
        Ok(compiled)
    }

    /// Whether the region computes a weight, during the build.
    fn runs_once(&self, fused: &fuse::FusedRegion) -> bool {
        self.lowered.is_constant(fused.region.result)
    }
}

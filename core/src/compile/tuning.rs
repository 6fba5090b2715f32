//! Schedules that were measured on a device, and the trials that measure them.
//!
//! All schedules of a contraction sum in the same order, and none changes how other kernels are cut or
//! scheduled, so tuning never changes a result.

use std::collections::BTreeMap;
use std::fmt::Debug;

use super::Plan;
use crate::Result;
use crate::kernel::Module;
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::MemoryOrder;
use crate::kernel::schedule::{Choice, Product, Schedule, Tiling, Unit};

/// How many schedules of one problem the tuner may try.
pub(super) const MAX_CANDIDATES: usize = 8;

/// The fastest schedule for each problem that has been measured. Both are fingerprints of their
/// definitions, so an entry that another version wrote either still applies or matches nothing.
pub type Tuning = BTreeMap<u64, u64>;

/// A step whose time tells how good a schedule is for a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    /// An index into [`super::Program::steps`].
    pub step: usize,
    pub problem: u64,
    pub schedule: u64,
}

/// A contraction that has several schedules, and may occur many times in a plan.
pub(crate) struct Problem {
    pub key: u64,
    /// The estimated total cost of all its occurrences.
    pub cost: u64,
    /// The index of the first region that has it.
    region: usize,
    product: Product,
    /// The candidates, the best estimate first.
    tilings: Vec<Tiling>,
}

/// The kernel of one candidate schedule, which can be timed without a program.
pub(crate) struct TrialKernel {
    pub key: u64,
    pub module: Module,
    pub workgroups: [u32; 3],
    /// The bytes of each of its bindings.
    pub sizes: Vec<u64>,
}

impl Plan<'_> {
    /// The problems that have several schedules and no entry in `tuning`, the costliest first.
    pub(crate) fn problems(&self, tuning: &Tuning) -> Vec<Problem> {
        let mut problems = BTreeMap::<u64, Problem>::new();
        // Networks with varying sizes are not tuned: a timing at one size would say little about the others.
        let is_fixed = self.rewritten.network.dimensions().is_empty();
        for (region, fused) in
            self.regions.iter().enumerate().filter(|(_, fused)| is_fixed && !self.runs_once(fused))
        {
            let Choice::Tilings(product) = self.choice(fused) else { continue };
            let key = problem_key(&product);
            let problem = problems.entry(key).or_insert_with(|| Problem {
                key,
                cost: 0,
                region,
                product,
                tilings: product.tilings(self.traits),
            });
            let cost = self.cost(fused, &Schedule::Contract(problem.tilings[0].clone()));
            problem.cost = problem.cost.saturating_add(cost);
        }
        let is_open = |problem: &Problem| {
            let is_tuned = |tiling| tuning.get(&problem.key) == Some(&schedule_key(&problem.product, tiling));
            problem.tilings.len() > 1 && !problem.tilings.iter().any(is_tuned)
        };
        let mut problems: Vec<Problem> = problems.into_values().filter(is_open).collect();
        problems.sort_by_key(|problem| std::cmp::Reverse(problem.cost));
        problems
    }

    /// The kernels to time for `problem`, the estimated best first.
    pub(crate) fn trial_kernels(&self, problem: &Problem) -> Result<Vec<TrialKernel>> {
        let fused = &self.regions[problem.region];
        let buffers = fused.region.leaves.iter().chain([&fused.region.result]);
        let sizes: Vec<u64> = buffers.map(|&id| self.lowered.graph[id].bytes()).collect();
        let trial = |tiling: &Tiling| {
            let kernel =
                self.kernel(fused, &Schedule::Contract(tiling.clone()), &Default::default(), false)?;
            let module = kernel.template.specialize(&kernel.parameters);
            Ok(TrialKernel {
                key: schedule_key(&problem.product, tiling),
                module,
                workgroups: kernel.workgroups,
                sizes: sizes.clone(),
            })
        };
        problem.tilings.iter().take(MAX_CANDIDATES).map(trial).collect()
    }
}

// Stored caches hold fingerprints of the descriptions in this function and the next, so their wording must
// never change. A new field is appended to the description, and only if it differs from its default.

pub(super) fn problem_key(product: &Product) -> u64 {
    let Product { batch, sizes, k, depth, layouts, unit, integer, stored, pooled, terms, typical } = *product;
    let orders = layouts.into_array().map(|layout| match layout.order {
        MemoryOrder::Sliding { stride, width, .. } => {
            format!("Sliding {{ stride: {stride}, width: {width} }}")
        }
        order => format!("{order:?}"),
    });
    let (sizes, orders, bits) =
        (sizes.into_array(), orders.join(", "), layouts.into_array().map(|layout| layout.bits));
    let more = gained((unit, integer, stored), (Unit::Fma, false, Side::Columns))
        + &gained((pooled, terms, typical), (None, 1, None));
    fingerprint(&format!(
        "Product {{ batch: {batch}, sizes: {sizes:?}, k: {k}, depth: {depth}, orders: [{orders}], bits: {bits:?} }}{more}"
    ))
}

pub(super) fn schedule_key(product: &Product, tiling: &Tiling) -> u64 {
    let Tiling {
        unit,
        split,
        turn,
        slices_adjacent,
        multipliers,
        registers,
        runs,
        band,
        depth,
        sharing,
        passes,
        transposed,
    } = *tiling;
    let [threads, registers, runs] = [multipliers, registers, runs].map(Pair::into_array);
    let layouts = product.layouts.swapped_if(transposed).into_array();
    let (orders, bits) = (layouts.map(|layout| layout.order), layouts.map(|layout| layout.bits));
    let more = gained((unit, split, turn, slices_adjacent, passes), (Unit::Fma, 1, 1, false, 1));
    fingerprint(&format!(
        "Tiling {{ threads: {threads:?}, registers: {registers:?}, runs: {runs:?}, band: {band}, depth: {depth}, \
         sharing: {sharing:?}, orders: {orders:?}, bits: {bits:?}, transposed: {transposed} }}{more}"
    ))
}

fn gained<T: Debug + PartialEq>(fields: T, default: T) -> String {
    if fields == default { String::new() } else { format!(" {fields:?}") }
}

/// FNV-1a. Unlike `Hash`, it is the same on every platform and compiler.
pub(crate) fn fingerprint(description: &str) -> u64 {
    let bytes = description.bytes();
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

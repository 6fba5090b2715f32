//! Gives each region a schedule: the one that was measured to be fastest, or else is estimated to be.

use rustc_hash::FxHashMap;

use super::fuse::FusedRegion;
use super::tuning::{self, MAX_CANDIDATES};
use super::{Options, Plan};
use crate::kernel::schedule::{self, Choice, Product, Schedule, Tiling};

pub(super) struct Scheduled {
    pub schedule: Schedule,
    pub cost: u64,
    /// Present if [`Options::trial`] chose the schedule.
    pub trial: Option<Fingerprints>,
}

#[derive(Clone, Copy)]
pub(super) struct Fingerprints {
    pub problem: u64,
    pub schedule: u64,
}

/// Returns a schedule for each region of `plan`.
pub(super) fn schedule(plan: &Plan, options: &Options) -> Vec<Scheduled> {
    // Networks repeat their products, and ranking the tilings of a product is slow, so each choice is reused.
    let mut chosen = FxHashMap::<Product, _>::default();
    let scheduled = plan.regions.iter().map(|fused| {
        let (schedule, trial) = match plan.choice(fused) {
            Choice::Settled(schedule) => (schedule, None),
            Choice::Tilings(product) => {
                let (tiling, trial) =
                    chosen.entry(product).or_insert_with(|| choose(plan, &product, options));
                (Schedule::Contract(tiling.clone()), trial.filter(|_| !plan.runs_once(fused)))
            }
        };
        Scheduled { cost: plan.cost(fused, &schedule), schedule, trial }
    });
    scheduled.collect()
}

fn choose(plan: &Plan, product: &Product, options: &Options) -> (Tiling, Option<Fingerprints>) {
    let (problem, tilings) = (tuning::problem_key(product), product.tilings(plan.traits));
    let measured = options.tuning.get(&problem);
    if let Some(tuned) =
        measured.and_then(|&best| tilings.iter().find(|own| tuning::schedule_key(product, own) == best))
    {
        return (tuned.clone(), None);
    }
    match options.trial.filter(|&rank| rank < MAX_CANDIDATES).and_then(|rank| tilings.get(rank)) {
        Some(tried) => {
            (tried.clone(), Some(Fingerprints { problem, schedule: tuning::schedule_key(product, tried) }))
        }
        None => (tilings[0].clone(), None),
    }
}

impl Plan<'_> {
    pub(super) fn choice(&self, fused: &FusedRegion) -> Choice {
        schedule::choose(&self.lowered.graph, &fused.region, self.traits, self.runs_once(fused))
    }

    pub(super) fn cost(&self, fused: &FusedRegion, schedule: &Schedule) -> u64 {
        schedule::kernel_cost(&self.lowered.graph, &fused.region, schedule, self.traits)
    }
}

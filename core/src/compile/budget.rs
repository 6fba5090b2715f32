//! Chooses the bands with which a network fits the device's bindings and the caller's scratch budget.

use super::rewrite::{Bands, Rewritten};
use super::{Choices, Plan};
use crate::kernel::Traits;
use crate::kernel::schedule::MAX_WINOGRAD_BYTES;

/// How many times the search halves the size of the largest value that may be stored whole.
const HALVINGS: u32 = 12;

/// Returns the fastest plan that fits. If none fits, returns the closest, which [`Plan::finish`] then
/// refuses.
///
/// The candidates do not depend on the budget, so the scratch size that the refusal reports is a budget that
/// can be met.
pub(super) fn plan<'a>(network: Rewritten<'a>, traits: &'a Traits, choices: &Choices) -> Plan<'a> {
    let binding = traits.target.max_binding_bytes;
    let divided = |bands: Option<Bands>| {
        let mut divided = network.clone();
        bands.map_or(Ok(()), |bands| divided.divide(bands)).ok()?;
        let strip = MAX_WINOGRAD_BYTES.min(bands.map_or(binding, |bands| bands.part));
        divided.divide_into_strips(strip, !choices.exact_receptive_fields).ok()?;
        Some(divided)
    };
    let lowered = |network| Plan::lower(network, traits, choices);
    let mut closest = lowered(divided(None).unwrap_or_else(|| network.clone()));
    if closest.fits() {
        return closest;
    }

    let largest = network.largest_value().next_power_of_two().min(binding);
    let limits = (0..=HALVINGS).map(|halvings| largest >> halvings).filter(|&bytes| bytes >= 16);
    let candidates = limits.flat_map(|whole| {
        [2 * whole, whole, whole / 2, whole / 4].map(|part| Bands {
            whole,
            part: part.min(binding),
            spreads: false,
        })
    });
    let spreading = [1, 2].map(|share| Bands { whole: binding, part: binding / share, spreads: true });
    let candidates = candidates.chain(spreading);
    // Keep only each candidate's estimated cost, since a divided network may be many times the original's
    // size.
    let mut candidates: Vec<(u64, Bands)> =
        candidates.filter_map(|bands| Some((divided(Some(bands))?.effort(), bands))).collect();
    candidates.sort_by_key(|&(effort, _)| effort);
    // Candidates of equal cost are almost certainly the same division.
    candidates.dedup_by_key(|&mut (effort, _)| effort);
    for plan in candidates.into_iter().filter_map(|(_, bands)| divided(Some(bands))).map(lowered) {
        if plan.fits() {
            return plan;
        }
        let distance = |plan: &Plan| (plan.oversized().len(), plan.scratch.bytes());
        if distance(&plan) < distance(&closest) {
            closest = plan;
        }
    }
    closest
}

impl Plan<'_> {
    fn fits(&self) -> bool {
        self.oversized().is_empty() && self.scratch_budget.is_none_or(|budget| self.scratch.bytes() <= budget)
    }
}

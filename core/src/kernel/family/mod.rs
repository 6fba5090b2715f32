//! The loops of the kernel families. All loads and stores go through [`Fused`], so any family takes
//! any element-wise work and index map on either side.

mod contract;
mod map;
mod normalize;
mod reduce;
mod scan;
mod team;
mod transform;

use super::Target;
use super::fused::Fused;
use super::primitive::Op;

/// The size of a workgroup whose invocations do not cooperate.
const WORKGROUP: u32 = 64;

pub(super) fn write(kernel: &mut Fused, target: &Target) {
    let Some(heavy) = kernel.region.heavy else { return map::write(kernel, target) };
    let node = &kernel.graph[heavy];
    match &node.op {
        &Op::Reduce { fold, axes, team, patch } => reduce::write(kernel, node, fold, axes, team, patch),
        &Op::Scan { exclusive } => scan::write(kernel, node, exclusive),
        &Op::Normalize { norm, team } => normalize::write(kernel, node, norm, team),
        Op::Contract(tiling) => contract::write(kernel, node, tiling),
        Op::Transform { matrix, run } => transform::write(kernel, node, matrix, *run),
        light => unreachable!("{light:?} is not heavy"),
    }
}

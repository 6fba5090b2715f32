//! The loops of the kernel families. All loads and stores go through [`Fused`], so any family takes
//! any element-wise work and index map on either side.

mod contract;
mod map;
mod normalize;
mod reduce;
mod scan;
mod team;
mod transform;

use super::fused::Fused;
use super::primitive::Op;
use super::schedule::Schedule;

/// The size of a workgroup whose invocations do not cooperate.
const WORKGROUP: u32 = 64;

pub(super) fn write(kernel: &mut Fused, schedule: &Schedule) {
    let node = &kernel.graph[kernel.region.heavy.unwrap_or(kernel.region.root)];
    match (&node.op, schedule) {
        (_, &Schedule::Map { run }) => map::write(kernel, run),
        (&Op::Reduce { fold, axes, .. }, &Schedule::Reduce { team, patch }) => {
            reduce::write(kernel, node, fold, axes, team, patch);
        }
        (&Op::Scan { exclusive }, Schedule::Scan) => scan::write(kernel, node, exclusive),
        (&Op::Normalize(norm), &Schedule::Normalize(team)) => normalize::write(kernel, node, norm, team),
        (Op::Contract(_), Schedule::Contract(tiling)) => contract::write(kernel, node, tiling),
        (Op::Transform(matrix), &Schedule::Transform { run }) => transform::write(kernel, node, matrix, run),
        (op, _) => unreachable!("{schedule:?} is no schedule for {op:?}"),
    }
}

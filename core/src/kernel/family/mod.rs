//! The loops of the kernel families. All loads and stores go through [`KernelWriter`], so any family takes
//! any element-wise work and index map on either side.

mod attend;
mod contract;
mod map;
mod normalize;
mod product;
mod reduce;
mod scan;
mod slide;
mod team;
mod transform;

use super::fused::KernelWriter;
use super::primitive::{Fold, Overlap, Primitive};
use super::schedule::Schedule;
use super::wgsl::{Code, Scalar};

/// The size of a workgroup whose invocations do not cooperate.
const WORKGROUP: u32 = 64;

pub(super) fn write(kernel: &mut KernelWriter, schedule: &Schedule) {
    let node = &kernel.graph[kernel.region.heavy.unwrap_or(kernel.region.root)];
    match (&node.op, schedule) {
        (_, &Schedule::Map { run }) => map::write(kernel, run),
        (_, Schedule::Transpose(transposition)) => map::write_transposing(kernel, transposition),
        (&Primitive::Reduce { fold, axes, .. }, &Schedule::Reduce { team, patch }) => {
            reduce::write(kernel, node, fold, axes, team, patch);
        }
        (&Primitive::Reduce { fold, overlap: Overlap::Sliding { strides }, .. }, &Schedule::Slide(strip)) => {
            slide::write(kernel, node, fold, strides, strip)
        }
        (&Primitive::Scan { exclusive }, Schedule::Scan) => scan::write(kernel, node, exclusive),
        (&Primitive::Normalize(norm), &Schedule::Normalize(team)) => {
            normalize::write(kernel, node, norm, team)
        }
        (&Primitive::Contract(contraction), Schedule::Contract(tiling)) => {
            contract::write(kernel, node, contraction, tiling)
        }
        (Primitive::Attend(attention), Schedule::Attend(tiling)) => {
            attend::write(kernel, node, attention, tiling)
        }
        (Primitive::Transform { matrix, pooling }, &Schedule::Transform { run }) => {
            transform::write(kernel, node, matrix, *pooling, run)
        }
        (op, _) => unreachable!("{schedule:?} is no schedule for {op:?}"),
    }
}

/// Folds the floats of one pooling window. Without a `fold`, there is just one value.
fn pool(code: &mut Code, fold: Option<Fold>, values: Vec<Scalar>) -> Scalar {
    let combine = |a, b| code.float(fold.expect("there are several values").func(), [&a, &b]);
    values.into_iter().reduce(combine).expect("a window has a value")
}

//! Element-wise work, index maps, gathers and scatters: regions with no heavy primitive.

use super::WORKGROUP;
use crate::kernel::fused::KernelWriter;
use crate::kernel::primitive::Primitive;
use crate::kernel::schedule::Transposition;
use crate::kernel::wgsl::{ElementStore, Index, Scalar};

pub(super) fn write(kernel: &mut KernelWriter, run: u32) {
    let root = &kernel.graph[kernel.region.root];
    let count = root.count();
    let invocation = kernel.code.launch_each(&kernel.needed().in_runs(run.into()), WORKGROUP);
    let stores = (0..run.into()).map(|offset: i64| {
        let position = invocation.clone() * run.into() + offset;
        let coordinates = kernel.code.unflatten(&position, &root.shape);
        let ElementStore { index, value, guard } = kernel.result(&coordinates, None);
        let inside = kernel.code.within(&position, count);
        if matches!(root.op, Primitive::Write { .. }) {
            return ElementStore { index, value, guard: kernel.code.both(inside, guard) };
        }
        // The last word is written whole, with zeros after the last element.
        let value = kernel.code.select(inside.as_ref(), &value, &Scalar::literal(value.data_type, 0));
        ElementStore { index: position, value, guard: None }
    });
    let stores = stores.collect();
    kernel.write(stores);
}

/// Each invocation transposes a small square in its registers, and a workgroup's squares form a large one.
/// Loads and stores therefore both use whole cache lines, and no barrier is needed.
pub(super) fn write_transposing(kernel: &mut KernelWriter, transposition: &Transposition) {
    let Transposition { ref shape, axes, patch, invocations } = *transposition;
    let mut extents = vec![1; shape.len()];
    (0..2).for_each(|at| extents[axes[at]] = patch[at] * invocations[at]);
    let grid: Vec<u32> = shape.iter().zip(&extents).map(|(size, &extent)| size.div_ceil(extent)).collect();
    let (group, local) =
        kernel.code.launch(&kernel.needed().in_tiles(shape, &extents), invocations[0] * invocations[1]);
    let (first, own) = (kernel.code.unflatten(&group, &grid), kernel.code.unflatten(&local, &invocations));
    let root = &kernel.graph[kernel.region.root];
    let mut stores = Vec::new();
    for within in (0..patch[0]).flat_map(|read| (0..patch[1]).map(move |written| [read, written])) {
        let (mut coordinates, mut guard): (Vec<Index>, _) = (first.clone(), None);
        for (at, axis) in axes.into_iter().enumerate() {
            let square = first[axis].clone() * invocations[at].into() + own[at].clone();
            let coordinate = square * patch[at].into() + i64::from(within[at]);
            let inside = kernel.code.within(&coordinate, shape[axis].into());
            guard = kernel.code.both(guard, inside);
            coordinates[axis] = kernel.code.confine(&coordinate, shape[axis].into());
        }
        let coordinates = kernel.reshape(&coordinates, shape, &root.shape);
        stores.push(kernel.result(&coordinates, guard));
    }
    kernel.write(stores);
}

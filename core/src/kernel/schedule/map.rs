//! Schedules for regions with no heavy primitive.

use rustc_hash::FxHashMap;

use super::{SMALL, Schedule};
use crate::kernel::primitive::{Axis, NodeId, Primitive, PrimitiveGraph, Shape};
use crate::kernel::{DeviceClass, KernelRegion, Traits};

/// An element-wise kernel that reads along one axis and writes along another.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Transposition {
    /// The root's elements, in a shape that keeps the two axes apart.
    pub shape: Shape,
    /// The axis that is contiguous when reading, then the one that is contiguous when writing. The next two
    /// fields use the same order.
    pub axes: [usize; 2],
    /// How many elements one invocation takes along each of the two axes.
    pub patch: [u32; 2],
    pub invocations: [u32; 2],
}

pub(super) fn choose(graph: &PrimitiveGraph, region: &KernelRegion, traits: &Traits) -> Schedule {
    match transposition(graph, region, traits) {
        Some(transposition) => Schedule::Transpose(transposition),
        None => Schedule::Map { run: run(graph, region, traits) },
    }
}

/// How many neighbours one invocation computes: at least a whole word.
fn run(graph: &PrimitiveGraph, region: &KernelRegion, traits: &Traits) -> u32 {
    let root = &graph[region.root];
    let word = (32 / root.data_type.bits()).max(1);
    let row = match root.op {
        Primitive::Write { .. } => root.shape.last().map_or(1, |&size| size.into()),
        _ => graph.needed(region.root).digits.first().map_or(root.count(), |lowest| lowest.span()),
    };
    // Chained lookups, as in a binary search, share no work between neighbours. A longer run would only slow
    // compilation.
    let searches = chained_lookups(graph, region, region.root, &mut FxHashMap::default()) > 1;
    let longest = if searches { 1 } else { traits.machine().longest_run };
    let wide = |&run: &u32| run <= longest && root.count() >= SMALL && row.is_multiple_of(run.into());
    [8, 4, 2].into_iter().find(wide).unwrap_or(1).max(word)
}

/// The length of the longest chain of gathers up to `id` in which each computes the indices of the next.
fn chained_lookups(
    graph: &PrimitiveGraph,
    region: &KernelRegion,
    id: NodeId,
    known: &mut FxHashMap<NodeId, u32>,
) -> u32 {
    if region.leaves.contains(&id) || known.contains_key(&id) {
        return known.get(&id).copied().unwrap_or(0);
    }
    let gathers = matches!(graph[id].op, Primitive::Reindex(_));
    let through = |(slot, &operand): (usize, &NodeId)| {
        chained_lookups(graph, region, operand, known) + u32::from(gathers && slot > 0)
    };
    let most = graph[id].operands.iter().enumerate().map(through).max().unwrap_or(0);
    known.insert(id, most);
    most
}

fn transposition(graph: &PrimitiveGraph, region: &KernelRegion, traits: &Traits) -> Option<Transposition> {
    let root = &graph[region.root];
    let scatters = matches!(&root.op, Primitive::Write { axes, .. } if axes.iter().any(Axis::looks_up));
    let view =
        turning_view(graph, region, region.root, 0).filter(|_| !scatters && root.count() >= 16 * SMALL)?;
    let shape = graph[view].shape.clone();
    let axes = [graph.innermost_axis(view)?, shape.iter().rposition(|&size| size > 1)?];
    // Rows that end inside a word would need atomics.
    let word = (32 / root.data_type.bits()).max(1);
    if axes.iter().any(|&axis| shape[axis] < 8) || !shape[axes[1]].is_multiple_of(word) {
        return None;
    }
    let patch = [4, word.max(4)];
    let most = if traits.class() == DeviceClass::Gpu { [8, 8] } else { [2, 4] };
    let invocations = [0, 1].map(|at| shape[axes[at]].div_ceil(patch[at]).next_power_of_two().min(most[at]));
    Some(Transposition { shape, axes, patch, invocations })
}

/// Finds a transposing view: its elements are in the root's order, but its source is not contiguous along its
/// last axis.
fn turning_view(graph: &PrimitiveGraph, region: &KernelRegion, id: NodeId, depth: u32) -> Option<NodeId> {
    const MAX_DEPTH: u32 = 6;
    let node = &graph[id];
    match node.op {
        _ if region.leaves.contains(&id) || depth > MAX_DEPTH => None,
        Primitive::Reindex(_) if node.is_view() => {
            let is_whole = graph[node.operands[0]].count() >= node.count() / 2;
            let last = node.shape.iter().rposition(|&size| size > 1);
            Some(id).filter(|_| is_whole && graph.innermost_axis(id) != last)
        }
        Primitive::Map(_) | Primitive::Reshape | Primitive::Pin | Primitive::Write { .. } => {
            node.operands.iter().find_map(|&operand| turning_view(graph, region, operand, depth + 1))
        }
        _ => None,
    }
}

//! Binds inputs and outputs. A state is updated in place where that gives the same result as updating a copy.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Place;
use super::fuse::FusedRegion;
use super::lower::Lowered;
use crate::kernel::KernelRegion;
use crate::kernel::primitive::{NodeId, Primitive};

/// Returns the places of the nodes that live in the caller's tensors, and removes the copies that an update
/// in place makes unnecessary.
pub(super) fn place_ports(lowered: &Lowered, regions: &mut Vec<FusedRegion>) -> FxHashMap<NodeId, Place> {
    let graph = &lowered.graph;
    let inputs = lowered.inputs.iter().enumerate().map(|(index, &id)| (id, Place::Input(index)));
    let outputs = lowered.outputs.iter().enumerate().map(|(index, &id)| (id, Place::Output(index)));
    let mut places: FxHashMap<NodeId, Place> = inputs.chain(outputs).collect();

    let (mut readers, mut writers) =
        <(FxHashMap<NodeId, Vec<&KernelRegion>>, FxHashMap<NodeId, Vec<&KernelRegion>>)>::default();
    for FusedRegion { region, .. } in regions.iter().filter(|_| !lowered.states.is_empty()) {
        region.leaves.iter().for_each(|&leaf| readers.entry(leaf).or_default().push(region));
        writers.entry(region.result).or_default().push(region);
    }
    let mut idle = FxHashSet::default();
    for state in &lowered.states {
        let (old, new, place) =
            (lowered.inputs[state.input], lowered.outputs[state.output], Place::Input(state.input));
        // A scatter starts by copying its input whole.
        let copies_old = |region: &KernelRegion| {
            let root = &graph[region.root];
            matches!(root.op, Primitive::Write { .. })
                && root.operands[..] == [old]
                && root.shape == graph[new].shape
                || matches!((&root.op, &root.operands[..]), (Primitive::Write { axes, .. }, &[read])
                    if graph[read].operands[..] == [old] && matches!(&graph[read].op, Primitive::Reindex(own) if own.axes == *axes && axes[0].varies()))
        };
        let (copies, writes): (Vec<&KernelRegion>, Vec<&KernelRegion>) =
            writers[&new].iter().partition(|region| copies_old(region));
        let is_copy = |region: &KernelRegion| copies.iter().any(|copy| copy.root == region.root);
        let mut reads = readers.get(&old).into_iter().flatten().filter(|region| !is_copy(region));
        if reads.all(|read| writes.iter().all(|write| read.root < write.root)) {
            places.insert(new, place);
            idle.extend(copies.iter().map(|copy| copy.root).chain([state.commit]));
        } else {
            places.remove(&new);
            places.insert(state.commit, place);
        }
    }
    regions.retain(|fused| !idle.contains(&fused.region.root) && !idle.contains(&fused.region.result));
    places
}

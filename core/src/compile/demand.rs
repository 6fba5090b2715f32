//! Works out which elements of each node a dispatch needs, backwards from the real sizes of the network's values.

use rustc_hash::FxHashMap;

use super::lower::Lowered;
use crate::graph::dynamic::Sizes;
use crate::kernel::needed::Needed;
use crate::kernel::primitive::{AffineRule, Axis, NodeId, Primitive, PrimitiveGraph, PrimitiveNode};

/// Records the needed elements of every node. `real` gives the sizes at dispatch of the nodes whose sizes
/// vary.
pub(super) fn mark(lowered: &mut Lowered, real: &FxHashMap<NodeId, Sizes>) {
    let mut wanted = FxHashMap::<NodeId, Needed>::default();
    let results = lowered.outputs.iter().chain(lowered.states.iter().map(|state| &state.commit));
    wanted.extend(results.map(|&id| (id, Needed::all(lowered.graph[id].count()))));
    for id in lowered.graph.ids().rev() {
        let (graph, node) = (&lowered.graph, &lowered.graph[id]);
        let Some(mut needed) = wanted.remove(&id).filter(|_| !lowered.is_constant(id)) else { continue };
        let source = if let Primitive::Write { .. } = node.op { node.operands[0] } else { id };
        if let Some(sizes) = real.get(&source) {
            needed = Needed::of_axes(
                sizes.iter().zip(&node.shape).map(|(size, &room)| Needed::below(size, room.into())),
            );
        }
        for (slot, &operand) in node.operands.iter().enumerate() {
            let own = of_operand(graph, node, &needed, slot);
            wanted.entry(operand).and_modify(|known| *known = known.union(&own)).or_insert(own);
        }
        lowered.graph.set_needed(id, needed);
    }
}

fn of_operand(graph: &PrimitiveGraph, node: &PrimitiveNode, needed: &Needed, slot: usize) -> Needed {
    let operand = &graph[node.operands[slot]];
    // `own` maps an axis of the operand to the axis of the node that has the same coordinates, if there is
    // one.
    let by_axes = |own: &dyn Fn(usize) -> Option<usize>| {
        Needed::of_axes(operand.shape.iter().enumerate().map(|(axis, &size)| match own(axis) {
            Some(own) => needed.along(&node.shape, own).resized(size.into()),
            None => Needed::all(size.into()),
        }))
    };
    let passed = |rule: &Axis| match rule {
        Axis::Affine(AffineRule { terms, offset: 0, divisor: 1, shift: None, .. }) => {
            if let [(axis, 1)] = terms[..] { Some(axis) } else { None }
        }
        _ => None,
    };
    match &node.op {
        Primitive::Reindex(reindex) if slot == 0 => {
            by_axes(&|axis| passed(&reindex.axes[axis]).filter(|_| !reindex.axes[axis].repeats()))
        }
        Primitive::Map(_)
        | Primitive::Reshape
        | Primitive::Pin
        | Primitive::Write { .. }
        | Primitive::Reindex(_) => needed.clone(),
        Primitive::Assemble => {
            let Primitive::Write { axes, .. } = &operand.op else { unreachable!("it assembles writes") };
            by_axes(&|axis| axes.iter().position(|rule| passed(rule) == Some(axis)))
        }
        Primitive::Reduce { .. } => by_axes(&|axis| (axis < node.shape.len()).then_some(axis)),
        Primitive::Scan { .. } | Primitive::Normalize(_) | Primitive::Attend(_) => {
            by_axes(&|axis| (axis == 0).then_some(0))
        }
        Primitive::Contract(contraction) => by_axes(&|axis| match axis {
            0 => Some(0),
            1 => contraction.pooling.is_none().then_some(1 + slot % 2),
            _ => None,
        }),
        Primitive::Transform { .. } => by_axes(&|axis| (axis >= 2).then_some(axis)),
        Primitive::Input(_)
        | Primitive::Constant(_)
        | Primitive::Literal(_)
        | Primitive::Iota(_)
        | Primitive::Size(_) => {
            unreachable!("it has no operand")
        }
    }
}

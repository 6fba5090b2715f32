//! Lays the weights of contractions out in the order in which kernels read them.
//!
//! The layout depends on the weights and the device alone, never on the other operand or the schedule,
//! so that graphs of different sizes share one copy.

use rustc_hash::FxHashSet;

use super::Lowering;
use crate::compile::rewrite::Rewritten;
use crate::graph::{Operator, Value};
use crate::kernel::primitive::{AffineRule, Edge, NodeId, Primitive, PrimitiveNode};

/// The values that a gather reads, such as embeddings that are also the last layer's weights. They are
/// needed as they are, so a packed copy would double them.
pub(super) fn gathered(network: &Rewritten) -> FxHashSet<Value> {
    let mut gathered = FxHashSet::default();
    for call in network.calls.iter().rev() {
        let Some(operator) = call.operation.as_operator() else { continue };
        match *operator {
            Operator::Gather { input, .. } => gathered.insert(input),
            Operator::DequantizeLinear { input, .. }
            | Operator::Reshape { input }
            | Operator::Cast { input } => gathered.contains(&call.outputs[0]) && gathered.insert(input),
            _ => false,
        };
    }
    gathered
}

impl Lowering<'_> {
    /// Returns an equivalent `[batch, rows, k..]` operand that reads packed data, if `operand` is constant.
    pub(super) fn packed(&mut self, operand: NodeId) -> NodeId {
        if self.out.is_constant(operand) { self.pack_sources(operand, &[]) } else { operand }
    }

    /// Applies `views` (innermost last) to `id`, and packs the data underneath. Dequantised weights stay
    /// quantised: the views are applied before the arithmetic, and only the integers are packed.
    fn pack_sources(&mut self, id: NodeId, views: &[PrimitiveNode]) -> NodeId {
        let node = self.out.graph[id].clone();
        if node.is_view() && !node.fills() {
            return self.pack_sources(node.operands[0], &[views, &[node]].concat());
        }
        if let Primitive::Map(_) = node.op
            && self.out.is_derived(id)
            && self.out.facts[id.index()].map_depth <= 6
        {
            let operands: Vec<NodeId> =
                node.operands.iter().map(|&id| self.pack_sources(id, views)).collect();
            return self.node(node.op, &operands, node.data_type, &self.shape(operands[0]));
        }
        let viewed = views
            .iter()
            .rev()
            .fold(id, |id, view| self.node(view.op.clone(), &[id], node.data_type, &view.shape));
        let repeated = self.out.graph[viewed].count() >= 2 * node.count();
        if repeated
            || self.tables.contains(&id)
            || matches!(node.op, Primitive::Literal(_) | Primitive::Iota(_) | Primitive::Pin)
        {
            viewed
        } else {
            self.pack(viewed)
        }
    }

    /// Stores `[batch, rows, k..]` as `[batch, tile, k.., row in tile, run]`, which a workgroup reads
    /// sequentially. A run is 128 bits along the last axis on devices that prefer that, and one element on
    /// others.
    fn pack(&mut self, weights: NodeId) -> NodeId {
        let (shape, machine) = (self.shape(weights), self.traits.machine());
        let last = shape.len() - 1;
        let extent = machine.packed_rows.min(shape[1].next_power_of_two());
        let widest = if machine.packs_along_k { 128 / self.data_type(weights).bits() } else { 1 };
        let run = widest.min(shape[last].next_power_of_two());
        let runs = self.chop(weights, last, [shape[last].div_ceil(run), run], 0);
        let tiles = self.chop(runs, 1, [shape[1].div_ceil(extent), extent], 0);
        if self.out.graph[tiles].bytes() > self.traits.target.max_binding_bytes {
            return weights;
        }
        let order: Vec<usize> = [0, 1].into_iter().chain(3..=last + 1).chain([2, last + 2]).collect();
        let packed = self.permute(tiles, &order);
        let packed = self.pin(packed);
        let mut rules: Vec<AffineRule> = (0..=last).map(AffineRule::of).collect();
        (rules[1].divisor, rules[last].divisor) = (extent, run);
        self.view(
            packed,
            &shape,
            rules.into_iter().chain([1, last].map(|axis| AffineRule::of(axis).edge(Edge::Wrap))),
        )
    }
}

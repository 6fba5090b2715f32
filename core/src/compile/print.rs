//! Shows the primitives of a plan, kernel by kernel.

use std::fmt::{self, Display, Formatter};

use super::{Options, Plan, schedule};
use crate::kernel::primitive::{
    AffineRule, Axis, Contraction, Edge, Fold, NodeId, Primitive, PrimitiveGraph,
};

/// Lists each kernel with its operators, its default schedule, what it reads and what it computes.
impl Display for Plan<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let graph = &self.lowered.graph;
        for (fused, scheduled) in self.regions.iter().zip(schedule::schedule(self, &Options::default())) {
            let kind = if self.runs_once(fused) { "weight" } else { "kernel" };
            writeln!(f, "{kind} {}: {}", fused.region.result, self.operators(fused).join(", "))?;
            writeln!(f, "  schedule {:?}", scheduled.schedule)?;
            for &leaf in fused.region.leaves.iter().rev() {
                writeln!(f, "  read {leaf}: {} {:?}", graph[leaf].data_type, graph[leaf].shape)?;
            }
            fused.members.iter().rev().try_for_each(|&id| writeln!(f, "  {}", NodeText(graph, id)))?;
        }
        Ok(())
    }
}

/// One node, as `%3: float32 [2, 4] = Add(%1, 0.5)`.
pub(super) struct NodeText<'a>(pub &'a PrimitiveGraph, pub NodeId);

impl Display for NodeText<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Self(graph, id) = *self;
        let node = &graph[id];
        let rules = |axes: &[Axis]| axes.iter().map(rule).collect::<Vec<_>>().join(", ");
        let pooled = |fold: Option<Fold>| fold.map_or(String::new(), |fold| format!(" pooled by {fold:?}"));
        let op = match &node.op {
            Primitive::Map(func) => format!("{func:?}"),
            Primitive::Reindex(reindex) => format!("Reindex[{}]", rules(&reindex.axes)),
            Primitive::Write { axes, .. } => format!("Write[{}]", rules(axes)),
            Primitive::Contract(Contraction { layouts, pooling }) => {
                let orders = layouts.into_array().map(|layout| layout.order);
                format!("Contract{orders:?}{}", pooled(pooling.map(|pooling| pooling.fold)))
            }
            Primitive::Attend(attention) => {
                format!("Attend{:?}", Vec::from_iter(attention.steps.iter().map(|step| step.func)))
            }
            Primitive::Transform { pooling, .. } => format!("Transform{}", pooled(*pooling)),
            other => format!("{other:?}"),
        };
        let operand = |&id: &NodeId| match graph[id].op {
            Primitive::Literal(bits) => {
                crate::graph::Number::from_bits(bits, graph[id].data_type).to_string()
            }
            Primitive::Iota(axis) => format!("i{axis}"),
            Primitive::Size(ref size) => format!("({size})"),
            _ => id.to_string(),
        };
        let operands: Vec<String> = node.operands.iter().map(operand).collect();
        write!(f, "{id}: {} {:?} = {op}({})", node.data_type, node.shape, operands.join(", "))
    }
}

/// `i2` is the node's own coordinate on axis 2.
fn rule(axis: &Axis) -> String {
    let AffineRule { terms, offset, shift, divisor, edge, length } = match axis {
        Axis::Packed(digits) => {
            let digits = Vec::from_iter(
                digits.iter().map(|digit| format!("{} of {}", rule(&digit.rule), digit.length)),
            );
            return format!("Packed({})", digits.join(", "));
        }
        Axis::Affine(affine) => affine,
        Axis::Lookup(operand) => return format!("operand {operand}"),
    };
    let terms = terms.iter().map(|&(axis, factor)| match factor {
        1 => format!("i{axis}"),
        _ => format!("{factor} i{axis}"),
    });
    let mut terms: Vec<String> = terms.collect();
    terms.extend(shift.iter().map(ToString::to_string));
    terms.extend((*offset != 0 || terms.is_empty()).then(|| offset.to_string()));
    let sum = terms.join(" + ").replace("+ -", "- ");
    let quotient = if *divisor == 1 { sum } else { format!("({sum}) / {divisor}") };
    let length = length.as_ref().map_or(String::new(), |length| format!(" of {length}"));
    if *edge == Edge::Inside { quotient } else { format!("{edge:?}({quotient}{length})") }
}

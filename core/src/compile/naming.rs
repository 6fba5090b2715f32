//! Names a kernel by the caller's own operators, in labels and in errors.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ptr;

use super::Plan;
use super::fuse::FusedRegion;
use crate::graph::{Node, Operator, Value};
use crate::kernel::primitive::{NodeId, Primitive};
use crate::{Error, ErrorKind, Result};

impl Plan<'_> {
    /// The values that no binding can hold.
    pub(super) fn oversized(&self) -> BTreeSet<NodeId> {
        let bound =
            self.regions.iter().flat_map(|fused| fused.region.leaves.iter().chain([&fused.region.result]));
        bound
            .copied()
            .filter(|&id| self.lowered.graph[id].bytes() > self.traits.target.max_binding_bytes)
            .collect()
    }

    /// The kernel to blame for storing `id` whole: its reader if it is assembled from bands, and otherwise
    /// its writer.
    fn keeper(&self, id: NodeId) -> &FusedRegion {
        let reader = self.regions.iter().find(|fused| fused.region.leaves.contains(&id));
        let writer = self.regions.iter().find(|fused| fused.region.result == id);
        let is_banded = self.lowered.graph[id].op == Primitive::Assemble;
        if is_banded { reader.or(writer) } else { writer.or(reader) }.expect("a kernel binds it")
    }

    /// Refuses a plan that exceeds a binding, or the budget.
    pub(super) fn check_sizes(&self) -> Result<()> {
        let needs = |id: NodeId| {
            let fused = self.keeper(id);
            let own = if fused.region.result == id { id } else { fused.region.root };
            let operands =
                self.callers_operands(own).or(self.callers_operands(fused.region.root)).unwrap_or_default();
            (fused, format!("{operands}it needs an intermediate of {} bytes", self.lowered.graph[id].bytes()))
        };
        if let Some((fused, need)) = self.oversized().first().copied().map(needs) {
            let limit = self.traits.target.max_binding_bytes;
            return Err(self.refusal(fused, format_args!("{need}, over the limit of {limit}")));
        }
        let least = self.scratch.bytes();
        let Some(budget) = self.scratch_budget.filter(|&budget| least > budget) else { return Ok(()) };
        let results =
            self.regions.iter().filter(|fused| !self.runs_once(fused)).map(|fused| fused.region.result);
        let temporaries = results.filter(|id| !self.lowered.outputs.contains(id));
        let largest = temporaries.max_by_key(|&id| self.lowered.graph[id].bytes()).map(needs);
        let cause = largest.map(|(fused, need)| {
            format!(". The most is taken by {}: {need}", self.operators(fused).join(", "))
        });
        Err(Error::new(
            ErrorKind::Operation,
            format_args!(
                "the scratch budget of {budget} bytes cannot be met: the least that would do is {least} bytes ({} MiB, rounded up){}",
                least.div_ceil(1 << 20),
                cause.unwrap_or_default()
            ),
        ))
    }

    /// Describes the operands of the caller's operator that `id` was lowered from, as in "for float32[2, 3]
    /// ".
    ///
    /// An importer turns one node of a model into several operators with the same label. Only the operands
    /// that come from outside that group exist in the caller's model, so only those are listed.
    fn callers_operands(&self, id: NodeId) -> Option<String> {
        let (network, call) =
            (self.rewritten.network, &self.rewritten.calls[self.lowered.facts[id.index()].origin]);
        let own = &network.nodes()[*call.origins.first()? as usize];
        let is_own = |node: &&Node| ptr::eq(*node, own) || !own.label.is_empty() && node.label == own.label;
        let is_inner = |node: &&Node| is_own(node) || matches!(node.operator, Operator::Constant(_));
        let inner: BTreeSet<&Value> =
            network.nodes().iter().filter(is_inner).flat_map(|node| &node.outputs).collect();
        let read = network.nodes().iter().filter(is_own).flat_map(|node| node.operator.operands());
        let given: BTreeSet<Value> = read.filter(|value| !inner.contains(value)).collect();
        let shapes = Vec::from_iter(given.into_iter().map(|value| network.descriptor(value).to_string()));
        (!shapes.is_empty()).then(|| format!("for {} ", shapes.join(" and ")))
    }

    pub(super) fn refusal(&self, fused: &FusedRegion, reason: impl Display) -> Error {
        let operators = self.operators(fused).join(", ");
        Error::new(ErrorKind::Operation, format_args!("{operators} cannot run on this device: {reason}"))
    }

    /// The operators that a region computes, each as `name` or `name [label]`.
    pub(super) fn operators(&self, fused: &FusedRegion) -> Vec<String> {
        let call = |id: &NodeId| &self.rewritten.calls[self.lowered.facts[id.index()].origin];
        // Operators may share the views of their operands, so a view counts only if its operator does nothing
        // else.
        let telling = |id: &&NodeId| {
            !self.lowered.graph[**id].is_view()
                || call(id)
                    .operation
                    .as_operator()
                    .is_some_and(|own| own.is_view() || matches!(own, Operator::Gather { .. }))
        };
        let origins: BTreeSet<&u32> =
            fused.members.iter().filter(telling).flat_map(|id| &call(id).origins).collect();
        let nodes = origins.into_iter().map(|&origin| &self.rewritten.network.nodes()[origin as usize]);
        nodes
            .filter(|node| !matches!(node.operator, Operator::Input | Operator::Constant(_)))
            .map(|node| match &node.label[..] {
                "" => node.operator.name().to_owned(),
                label => format!("{} [{label}]", node.operator.name()),
            })
            .collect()
    }
}

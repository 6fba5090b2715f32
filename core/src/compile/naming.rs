//! Names a kernel by the caller's own operators, in labels and in errors.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::ptr;

use super::Plan;
use super::fuse::Fused;
use crate::graph::{Node, Operator, Value};
use crate::kernel::primitive::Id;
use crate::{Error, ErrorKind, Result};

impl Plan<'_> {
    /// A value that no binding can hold, and the first kernel that binds it.
    pub(super) fn oversized(&self) -> Option<(&Fused, Id)> {
        let is_oversized = |&&id: &&Id| self.lowered.graph[id].bytes() > self.traits.target.max_binding_bytes;
        self.regions.iter().find_map(|fused| {
            Some((fused, *fused.region.leaves.iter().chain([&fused.region.result]).find(is_oversized)?))
        })
    }

    /// Refuses a plan that exceeds a binding, or the budget.
    pub(super) fn check_sizes(&self) -> Result<()> {
        if let Some((fused, id)) = self.oversized() {
            let (bytes, limit) = (self.lowered.graph[id].bytes(), self.traits.target.max_binding_bytes);
            let operands =
                self.callers_operands(id).or(self.callers_operands(fused.region.root)).unwrap_or_default();
            let reason =
                format!("{operands}it needs an intermediate of {bytes} bytes, over the limit of {limit}");
            return Err(self.refusal(fused, reason));
        }
        match (self.scratch_budget, self.scratch.bytes()) {
            (Some(budget), least) if least > budget => Err(Error::new(
                ErrorKind::Operation,
                format_args!(
                    "the scratch budget of {budget} bytes cannot be met: the least that would do is {least} bytes ({} MiB)",
                    least.div_ceil(1 << 20)
                ),
            )),
            _ => Ok(()),
        }
    }

    /// The shapes that the caller gave to the operator behind `id`, as a phrase. An importer makes several
    /// operators of one node, all with its label, and only what they read from others is in its model.
    fn callers_operands(&self, id: Id) -> Option<String> {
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

    pub(super) fn refusal(&self, fused: &Fused, reason: impl Display) -> Error {
        let operators = self.operators(fused).join(", ");
        Error::new(ErrorKind::Operation, format_args!("{operators} cannot run on this device: {reason}"))
    }

    /// The operators that a region computes, each as `name` or `name [label]`.
    pub(super) fn operators(&self, fused: &Fused) -> Vec<String> {
        let call = |id: &Id| &self.rewritten.calls[self.lowered.facts[id.index()].origin];
        // Several operators may share the views that they make of their operands.
        let telling = |id: &&Id| {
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

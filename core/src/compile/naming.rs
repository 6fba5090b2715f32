//! Names a kernel by the caller's own operators, in labels and in errors.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::Plan;
use super::fuse::Fused;
use crate::graph::Operator;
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
            let call = &self.rewritten.calls[self.lowered.facts[id.index()].origin];
            let result = self.rewritten.descriptor(call.outputs[0]);
            return Err(self.refusal(
                fused,
                format_args!(
                    "for {result} it needs an intermediate of {bytes} bytes, over the limit of {limit}"
                ),
            ));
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

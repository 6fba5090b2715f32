//! Names a kernel by the caller's own operators, in labels and in errors.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::Plan;
use super::fuse::Fused;
use crate::graph::Operator;
use crate::kernel::primitive::Id;
use crate::{Error, ErrorKind, Result};

impl Plan<'_> {
    /// Refuses a value that no binding can hold.
    pub(super) fn check_sizes(&self) -> Result<()> {
        let limit = self.traits.target.max_binding_bytes;
        self.regions.iter().try_for_each(|fused| match self.lowered.graph[fused.region.result].bytes() {
            bytes if bytes > limit => Err(self.refusal(
                fused,
                format_args!("it needs an intermediate of {bytes} bytes, over the limit of {limit}"),
            )),
            _ => Ok(()),
        })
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
            !self.lowered.graph[**id].is_view() || call(id).operation.as_operator().is_some_and(is_view)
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

fn is_view(operator: &Operator) -> bool {
    use Operator::*;
    matches!(
        operator,
        Reshape { .. }
            | Expand { .. }
            | Tile { .. }
            | Transpose { .. }
            | Reverse { .. }
            | Slice { .. }
            | Split { .. }
            | Pad { .. }
            | Resample2d { .. }
    )
}

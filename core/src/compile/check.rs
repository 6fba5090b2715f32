//! Checks what each stage hands to the next, in debug builds. A fault is then reported by the stage that
//! made it, and not as a wrong result or an access out of bounds.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fuse::FusedRegion;
use super::lower::Lowered;
use super::print::NodeText;
use super::rewrite::Rewritten;
use super::schedule::Scheduled;
use super::sizing::SIZES_BYTES;
use super::{Binding, Place, Plan, Program};
use crate::kernel::pair::Pair;
use crate::kernel::primitive::{
    AffineRule, Argument, Axis, Edge, Func, NodeId, Primitive, PrimitiveGraph, PrimitiveNode,
};
use crate::kernel::{Access, MAX_WORKGROUPS, Target, Traits};

type CheckResult = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($fault:tt)+) => {
        if !$condition {
            return Err(format!($($fault)+));
        }
    };
}

pub(super) fn in_debug(stage: &str, check: impl FnOnce() -> CheckResult) {
    if cfg!(debug_assertions)
        && let Err(fault) = check()
    {
        panic!("after the stage `{stage}`, {fault}");
    }
}

pub(super) fn calls(rewritten: &Rewritten) -> CheckResult {
    let mut defined = vec![false; rewritten.value_count()];
    for (index, call) in rewritten.calls.iter().enumerate() {
        let operands = call.operation.operands();
        ensure!(operands.iter().all(|value| defined[value.index()]), "{:?} is too early", call.operation);
        for &value in &call.outputs {
            ensure!(rewritten.producer(value) == index, "{value:?} has two producers");
            defined[value.index()] = true;
        }
    }
    ensure!(rewritten.network.outputs().iter().all(|port| defined[port.value.index()]), "an output is gone");
    Ok(())
}

pub(super) fn primitives(lowered: &Lowered) -> CheckResult {
    let graph = &lowered.graph;
    graph
        .ids()
        .try_for_each(|id| node(graph, id).map_err(|fault| format!("{fault}: {}", NodeText(graph, id))))
}

fn node(graph: &PrimitiveGraph, id: NodeId) -> CheckResult {
    let PrimitiveNode { op, operands, data_type, shape } = &graph[id];
    ensure!(operands.iter().all(|&operand| operand < id), "an operand comes after its reader");
    ensure!(!shape.contains(&0), "a node is empty");
    let operands: Vec<&PrimitiveNode> = operands.iter().map(|&operand| &graph[operand]).collect();
    let have_shape =
        |nodes: &[&PrimitiveNode], shape: &[u32]| nodes.iter().all(|node| node.shape[..] == *shape);
    let keeps_type = operands.first().is_some_and(|first| first.data_type == *data_type);
    let fits = match (op, &operands[..]) {
        (Primitive::Input(_) | Primitive::Constant(_) | Primitive::Literal(_) | Primitive::Size(_), []) => {
            true
        }
        (&Primitive::Iota(axis), []) => axis < shape.len(),
        (&Primitive::Map(func), [.., last]) => {
            let values = &operands[usize::from(func == Func::Select)..];
            let alike = |node: &&PrimitiveNode| {
                node.data_type == last.data_type || node.data_type.is_float() && last.data_type.is_float()
            };
            operands.len() == func.arity() && have_shape(&operands, shape) && values.iter().all(alike)
        }
        (Primitive::Reshape, [source]) => keeps_type && source.count() == graph[id].count(),
        (Primitive::Pin, [_]) => keeps_type && have_shape(&operands, shape),
        (Primitive::Reindex(reindex), [source, indices @ ..]) => {
            rules(&reindex.axes, shape, &source.shape, indices.len())?;
            keeps_type && have_shape(indices, shape)
        }
        (Primitive::Write { axes, target, .. }, [_, indices @ ..]) => {
            rules(axes, shape, target, indices.len())?;
            keeps_type && have_shape(&operands, shape)
        }
        (Primitive::Assemble, [_, ..]) => operands.iter().all(|write| {
            write.data_type == *data_type
                && matches!(&write.op, Primitive::Write { target, .. } if target == shape)
        }),
        (&Primitive::Reduce { axes, .. }, [first] | [first, _]) => {
            have_shape(&operands, &first.shape)
                && first.shape.len() == shape.len() + axes
                && first.shape.starts_with(shape)
        }
        (Primitive::Scan { .. } | Primitive::Normalize(_), [_]) => {
            shape.len() == 2 && have_shape(&operands, shape)
        }
        (Primitive::Contract(contraction), [_, _, ..]) => operands.chunks(2).all(|term| {
            match (&term[0].shape[..], term.get(1).map(|second| &second.shape[..])) {
                ([batch, m, k @ ..], Some([other_batch, n, other_k @ ..])) => {
                    let Pair { rows, columns } = contraction.result_sizes(Pair::new(*m, *n));
                    (batch, k) == (other_batch, other_k)
                        && !k.is_empty()
                        && shape[..] == [*batch, rows, columns]
                }
                _ => false,
            }
        }),
        (Primitive::Attend(attention), [queries, keys, values, further @ ..]) => {
            let mut arguments = attention.steps.iter().flat_map(|step| &step.arguments);
            let is_given = |argument: &Argument| !matches!(*argument, Argument::Operand(at) if !(3..operands.len()).contains(&at));
            match (&shape[..], &keys.shape[..]) {
                (&[batch, m, features], &[own_batch, n, k]) => {
                    own_batch == batch
                        && have_shape(&[queries], &[batch, m, k])
                        && have_shape(&[values], &[batch, features, n])
                        && have_shape(further, &[batch, m, n])
                        && arguments.all(is_given)
                }
                _ => false,
            }
        }
        (Primitive::Transform { matrix, pooling }, [tiles]) => {
            let sides = |size: usize| [size as u32; 2];
            tiles.shape.starts_with(&sides(matrix[0].len()))
                && shape[..]
                    == [&sides(matrix.len() / if pooling.is_some() { 2 } else { 1 }), &tiles.shape[2..]]
                        .concat()
        }
        _ => false,
    };
    ensure!(fits, "the operands do not fit");
    Ok(())
}

/// Checks a view's rules, which map coordinates in the shape `own` to coordinates in the shape `other`.
fn rules(axes: &[Axis], own: &[u32], other: &[u32], lookups: usize) -> CheckResult {
    ensure!(axes.len() == other.len(), "there are {} rules for {} axes", axes.len(), other.len());
    for (axis, &size) in axes.iter().zip(other) {
        let AffineRule { terms, offset, divisor, edge, .. } = match axis {
            Axis::Affine(affine) => affine,
            Axis::Packed(digits) => {
                let (axes, capacities): (Vec<Axis>, Vec<u32>) =
                    digits.iter().map(|digit| (digit.rule.clone(), digit.capacity)).unzip();
                rules(&axes, own, &capacities, lookups)?;
                continue;
            }
            Axis::Lookup(operand) => {
                ensure!((1..=lookups).contains(operand), "there is no operand {operand} to look up");
                continue;
            }
        };
        ensure!(*divisor > 0 && terms.iter().all(|&(axis, _)| axis < own.len()), "a rule is malformed");
        let reaches = || terms.iter().map(|&(axis, factor)| i128::from(factor) * i128::from(own[axis] - 1));
        let low = i128::from(*offset) + reaches().map(|reach| reach.min(0)).sum::<i128>();
        let high = i128::from(*offset) + reaches().map(|reach| reach.max(0)).sum::<i128>();
        let inside = low >= 0 && high / i128::from(*divisor) < size.into();
        ensure!(inside || *edge != Edge::Inside, "a rule reaches from {low} to {high} on an axis of {size}");
    }
    Ok(())
}

pub(super) fn regions(
    lowered: &Lowered,
    regions: &[FusedRegion],
    ports: &FxHashMap<NodeId, Place>,
    traits: &Traits,
) -> CheckResult {
    let (graph, mut written) = (&lowered.graph, FxHashSet::default());
    for FusedRegion { region, members } in regions {
        let root = NodeText(graph, region.root);
        let is_given = |id: &NodeId| matches!(graph[*id].op, Primitive::Input(_) | Primitive::Constant(_));
        let is_unchanged_state = |id: &NodeId| {
            matches!(ports.get(id), Some(Place::Input(_)))
                && regions.iter().all(|fused| fused.region.result != *id)
        };
        let is_ready = |id: &NodeId| is_given(id) || written.contains(id) || is_unchanged_state(id);
        ensure!(region.leaves.iter().all(is_ready), "a kernel reads what is not written yet: {root}");
        let bindings = region.leaves.len() + 1;
        ensure!(
            bindings as u32 <= traits.target.max_storage_buffers,
            "a kernel binds {bindings} buffers: {root}"
        );
        let heavy = members.iter().copied().filter(|&id| graph[id].op.is_heavy());
        ensure!(heavy.eq(region.heavy), "a kernel has several heavy nodes: {root}");
        let is_at_hand =
            |id: &NodeId| members.contains(id) || region.leaves.contains(id) || graph[*id].op.is_free();
        ensure!(
            members.iter().flat_map(|&id| &graph[id].operands).all(is_at_hand),
            "a kernel lacks an operand: {root}"
        );
        ensure!(
            region.epilogue_views.iter().all(|&id| graph.is_invertible(id)),
            "an epilogue has no inverse: {root}"
        );
        written.insert(region.result);
    }
    let is_filled = |(id, place): (&NodeId, &Place)| written.contains(id) || matches!(place, Place::Input(_));
    ensure!(ports.iter().all(is_filled), "an output is never written");
    Ok(())
}

pub(super) fn schedules(plan: &Plan, schedules: &[Scheduled]) -> CheckResult {
    for (fused, Scheduled { schedule, .. }) in plan.regions.iter().zip(schedules) {
        let root = NodeText(&plan.lowered.graph, fused.region.root);
        ensure!(schedule.fits(plan.traits), "{schedule:?} exceeds the device's limits: {root}");
    }
    Ok(())
}

pub(super) fn program(program: &Program, target: &Target) -> CheckResult {
    for step in &program.steps {
        let (declared, operators) = (&program.shaders[step.shader].bindings, &step.operators);
        ensure!(declared.len() == step.bindings.len(), "the bindings are not the shader's: {operators:?}");
        let is_launchable = |&groups: &u32| (1..=MAX_WORKGROUPS).contains(&groups.into());
        ensure!(step.workgroups.iter().all(is_launchable), "{:?} workgroups: {operators:?}", step.workgroups);
        for (index, (&Binding { place, offset, size }, access)) in
            step.bindings.iter().zip(declared).enumerate()
        {
            let room = match place {
                Place::Input(index) => program.inputs[index].descriptor.padded_byte_length(),
                Place::Output(index) => program.outputs[index].descriptor.padded_byte_length(),
                Place::Weight(index) => program.weights[index].byte_length,
                Place::Scratch(index) => program.scratch_blocks.get(index).copied().unwrap_or(SIZES_BYTES),
            };
            let is_aligned = offset.is_multiple_of(target.offset_alignment.into());
            ensure!(is_aligned && offset + size <= room, "binding {index} is misplaced: {operators:?}");
            let overlaps = |other: &Binding| {
                other.place == place && other.offset < offset + size && offset < other.offset + other.size
            };
            let is_alone = *access != Access::ReadWrite || !step.bindings[..index].iter().any(overlaps);
            ensure!(is_alone, "binding {index} overlaps another: {operators:?}");
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::graph::DataType;
    use crate::kernel::primitive::Reindex;

    /// The verdict on a node of `shape` whose operands are all one input of `[4, 6]`.
    fn verdict(op: Primitive, operands: usize, shape: &[u32]) -> CheckResult {
        let (mut graph, data_type) = (PrimitiveGraph::default(), DataType::Float32);
        let input = graph.push(PrimitiveNode {
            op: Primitive::Input(0),
            operands: [][..].into(),
            data_type,
            shape: [4, 6][..].into(),
        });
        let id = graph.push(PrimitiveNode {
            op,
            operands: vec![input; operands].into(),
            data_type,
            shape: shape.into(),
        });
        node(&graph, id)
    }

    #[test]
    fn a_view_may_leave_its_source_only_if_it_says_what_lies_there() {
        let shifted = |edge| {
            let axes = [AffineRule::of(0), AffineRule::new(&[(1, 1)], 1).edge(edge)].map(Axis::Affine).into();
            Primitive::Reindex(Reindex { axes, fill: 0 })
        };
        assert_eq!(verdict(shifted(Edge::Inside), 1, &[4, 5]), Ok(()));
        assert_eq!(verdict(shifted(Edge::Fill), 1, &[4, 6]), Ok(()));
        assert_eq!(
            verdict(shifted(Edge::Inside), 1, &[4, 6]).unwrap_err(),
            "a rule reaches from 1 to 6 on an axis of 6"
        );
    }

    #[test]
    fn operands_must_fit_in_number_and_shape() {
        assert_eq!(verdict(Primitive::Map(Func::Add), 2, &[4, 6]), Ok(()));
        assert!(verdict(Primitive::Map(Func::Add), 1, &[4, 6]).is_err());
        assert!(verdict(Primitive::Map(Func::Add), 2, &[6, 4]).is_err());
        assert!(verdict(Primitive::Reshape, 1, &[25]).is_err());
    }
}

//! Reductions, and the windows of pooling and depthwise convolution.

use super::team::Member;
use crate::kernel::fused::{Element, KernelWriter};
use crate::kernel::primitive::{Fold, PrimitiveNode, count};
use crate::kernel::schedule::{ResultPatch, Team, Unit};
use crate::kernel::wgsl::{Expr, Index, Scalar, Variable};

/// A window of up to this many elements is unrolled, so that neighbouring results share loads.
const UNROLLED_WINDOW: u64 = 25;

pub(super) fn write(
    kernel: &mut KernelWriter,
    node: &PrimitiveNode,
    fold: Fold,
    axes: usize,
    team: Team,
    patch: ResultPatch,
) {
    let shape = &kernel.graph[node.operands[0]].shape;
    let reduced = &shape[shape.len() - axes..];
    let mut extents = vec![1; node.shape.len()];
    extents.iter_mut().rev().zip(patch.into_iter().rev()).for_each(|(extent, size)| *extent = size);
    let patches: Vec<u32> =
        node.shape.iter().zip(&extents).map(|(size, &extent)| size.div_ceil(extent)).collect();
    let needed = kernel.needed().in_tiles(&node.shape, &extents);
    let member = Member::launch(&mut kernel.code, &needed, team);
    let first = kernel.code.unflatten(&member.row, &patches);
    let neutral = Scalar::literal(node.data_type, fold.neutral(node.data_type));
    let results: Vec<(Vec<Index>, Variable)> = (0..count(&extents) as i64)
        .map(|number| {
            let offsets = kernel.code.unflatten(&number.into(), &extents);
            let axes = first.iter().zip(&extents).zip(offsets);
            let coordinates =
                axes.map(|((at, &extent), offset)| at.clone() * extent.into() + offset).collect();
            (coordinates, kernel.code.variable(&neutral))
        })
        .collect();

    let visit = |kernel: &mut KernelWriter, inner: &[Index], valid: Option<&Expr>| {
        for (outer, total) in &results {
            let outer = outer.iter().zip(&node.shape).map(|(at, &size)| kernel.code.confine(at, size.into()));
            let coordinates: Vec<Index> = outer.chain(inner.iter().cloned()).collect();
            let mut load = |operand| {
                let value = kernel.load(operand, &coordinates);
                kernel.code.select(valid, &value, &neutral)
            };
            let values: Vec<Scalar> = node.operands.iter().map(|&operand| load(operand)).collect();
            let code = &mut kernel.code;
            if let [a, b] = &values[..] {
                let pair = (code.value(a), code.value(b));
                code.accumulate(Unit::Fma, total, [pair]);
            } else {
                let before = code.get(total);
                let after = code.apply(fold.func(), node.data_type, &[before, values[0].clone()]);
                code.set(total, &after);
            }
        }
    };
    if team.size == 1 && (reduced.len() > 1 || count(reduced) <= UNROLLED_WINDOW) {
        nest(kernel, &member, reduced, &mut Vec::new(), &visit);
    } else {
        member.walk(kernel, count(reduced) as u32, |kernel, positions| {
            for (position, valid) in positions {
                let inner = kernel.code.unflatten(position, reduced);
                visit(kernel, &inner, valid.as_ref());
            }
        });
    }

    let code = &mut kernel.code;
    let guard = member.leads(code);
    let elements = results.iter().map(|(coordinates, total)| {
        let own = code.get(total);
        let value = member.combine(code, own, |code, a, b| code.apply(fold.func(), node.data_type, &[a, b]));
        Element { coordinates: coordinates.clone(), value, guard: guard.clone() }
    });
    let elements: Vec<_> = elements.collect();
    kernel.store(elements);
}

/// Visits all of `shape` in one invocation, with a loop for each axis rather than divisions.
fn nest(
    kernel: &mut KernelWriter,
    member: &Member,
    shape: &[u32],
    prefix: &mut Vec<Index>,
    visit: &impl Fn(&mut KernelWriter, &[Index], Option<&Expr>),
) {
    let Some((&size, rest)) = shape.split_first() else { return visit(kernel, prefix, None) };
    let mut descend = |kernel: &mut KernelWriter, coordinate: Index| {
        prefix.push(coordinate);
        nest(kernel, member, rest, prefix, visit);
        prefix.pop();
    };
    if count(shape) <= UNROLLED_WINDOW {
        (0..size.into()).for_each(|coordinate: i64| descend(kernel, coordinate.into()));
    } else if rest.is_empty() {
        member.walk(kernel, size, |kernel, positions| {
            positions.iter().for_each(|(position, _)| descend(kernel, position.clone()));
        });
    } else {
        let (counter, open) = kernel.code.begin_loop(size);
        descend(kernel, counter);
        kernel.code.end_loop(open);
    }
}

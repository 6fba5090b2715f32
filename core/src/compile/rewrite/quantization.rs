//! Recognises two patterns of quantised models: a product of dequantised 8-bit integers, which is then
//! computed on the integers, and the minimum and maximum of one tensor, which dynamic quantisation starts
//! from.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::matcher::Matcher;
use super::{IntegerFactor, IntegerProduct, Operation, Rewritten};
use crate::graph::{BinaryOp, DataType, Operator, ReduceOp, Value};

/// No sum of this many products of differences between bytes overflows int32.
const MAX_DEPTH: u32 = i32::MAX as u32 / (255 * 255);

/// A model that needs exact sums writes float products over short ranges of `k`, casts each to int32 and adds
/// them. The product, the cast and the addition are matched in turn, each extending the previous match.
pub(super) fn recognize_products(graph: &mut Rewritten) {
    graph.replace_each(|matcher, result| {
        let data_type = matcher.graph.descriptor(result).data_type;
        let product = matcher.behind(result, |matcher, operator| match (operator, data_type) {
            (&Operator::Matmul { a, b }, DataType::Float32) => {
                Some(IntegerProduct { rows: factor(matcher, a, 1)?, columns: factor(matcher, b, 2)? })
            }
            (&Operator::Cast { input }, DataType::Int32) => integer_product(matcher, input)
                .filter(|product| product.rows.scale.or(product.columns.scale).is_none()),
            (&Operator::Binary { op: BinaryOp::Add, a, b }, DataType::Int32) => {
                let (first, second) = (integer_product(matcher, a)?, integer_product(matcher, b)?);
                let rows = concatenation(matcher.graph, first.rows, &second.rows)?;
                Some(IntegerProduct {
                    rows,
                    columns: concatenation(matcher.graph, first.columns, &second.columns)?,
                })
            }
            _ => None,
        })?;
        let is_worthwhile = product.rows.k.len() <= MAX_DEPTH as usize && !matcher.graph.is_constant(result);
        is_worthwhile.then(|| Operation::IntegerProduct(product.into()))
    });
}

fn integer_product(matcher: &mut Matcher, value: Value) -> Option<IntegerProduct> {
    let Operation::IntegerProduct(product) = matcher.operation(value) else { return None };
    Some((**product).clone()).filter(|_| matcher.graph.readers(value) == 1)
}

/// Matches dequantised bytes whose scale and zero point are constant along `k`. `back` is the position of `k`
/// counted from the end.
fn factor(matcher: &mut Matcher, operand: Value, back: usize) -> Option<IntegerFactor> {
    let graph = matcher.graph;
    let (descriptor, rank) = (graph.descriptor(operand), graph.descriptor(operand).rank());
    let swapped = (0..rank as u32 - 2).chain([rank as u32 - 1, rank as u32 - 2]);
    let untransposed = matcher.behind(operand, |_, operator| match operator {
        Operator::Transpose { input, permutation } if permutation.iter().copied().eq(swapped) => Some(*input),
        _ => None,
    });
    let axis = rank - if untransposed.is_some() { 3 - back } else { back };
    matcher.behind(untransposed.unwrap_or(operand), |matcher, operator| {
        let Operator::DequantizeLinear { input, scale, zero_point } = *operator else { return None };
        let (whole, blocks) = (graph.descriptor(input), &graph.descriptor(scale).shape);
        let broadcasts =
            blocks.iter().zip(&whole.shape).all(|(&blocks, &size)| blocks == 1 || blocks == size);
        if whole.data_type.bits() != 8 || blocks[axis] != 1 || graph.varies(input, axis) || !broadcasts {
            return None;
        }
        let (values, start) = run_of(matcher, input, axis).unwrap_or((input, 0));
        let scale = Some(scale).filter(|&scale| graph.number(scale) != Some(1.0));
        let k = start..start + descriptor.shape[rank - back];
        Some(IntegerFactor { values, k, zero_point, scale, transposed: untransposed.is_some() })
    })
}

/// If `value` is a slice along `axis` only, returns the sliced value and the slice's start.
fn run_of(matcher: &mut Matcher, value: Value, axis: usize) -> Option<(Value, u32)> {
    let graph = matcher.graph;
    matcher.behind(value, |_, operator| {
        let Operator::Slice { input, starts, strides } = operator else { return None };
        let sizes = graph.descriptor(value).shape.iter().zip(&graph.descriptor(*input).shape);
        let keeps_others = sizes.enumerate().all(|(other, (own, whole))| other == axis || own == whole);
        (keeps_others && strides.iter().all(|&stride| stride == 1)).then_some((*input, starts[axis]))
    })
}

/// Joins two ranges of `k` of the same factor, if the second starts where the first ends.
fn concatenation(graph: &Rewritten, first: IntegerFactor, second: &IntegerFactor) -> Option<IntegerFactor> {
    let continues =
        (first.values, first.transposed, first.k.end) == (second.values, second.transposed, second.k.start);
    let k = Range { end: second.k.end, ..first.k };
    (continues && graph.are_equivalent(first.zero_point, second.zero_point))
        .then_some(IntegerFactor { k, ..first })
}

/// Finds the tensors of which both the minimum and the maximum are taken, so that one kernel computes both.
pub(super) fn recognize_ranges(graph: &mut Rewritten) {
    let extreme = |graph: &Rewritten, result: Value| match *graph.operator(result)? {
        Operator::Reduce { op: op @ (ReduceOp::Min | ReduceOp::Max), input, .. }
            if graph.descriptor(result).element_count() == 1
                && graph.descriptor(input).data_type.is_float() =>
        {
            Some((input, op == ReduceOp::Max))
        }
        _ => None,
    };
    let wanted: FxHashSet<_> =
        graph.calls.iter().filter_map(|call| extreme(graph, call.outputs[0])).collect();
    graph.replace_each(|matcher, result| {
        let (input, greatest) = extreme(matcher.graph, result)?;
        matcher.operation(result);
        wanted.contains(&(input, !greatest)).then_some(Operation::EndOfRange { input, greatest })
    });
}

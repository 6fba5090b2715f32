//! Narrows a float32 network to float16, if the caller has asked for that.
//!
//! The operands of products are rounded, and so are the activations that are stored between products. Values
//! that need float32's range or precision stay float32: statistics, sums, softmax, divisors, values that are
//! converted to integers, and values that derive from no product, such as masks and positions.

use super::{Operation, Rewritten};
use crate::compile::Precision;
use crate::graph::{BinaryOp, DataType, Operator, ReduceOp, UnaryOp, Value};

/// Only embedding tables with this many elements are narrowed. A smaller table saves little, and is more
/// likely to hold positions.
const LARGE_TABLE: u64 = 1 << 16;

pub(super) fn narrow(graph: &mut Rewritten) {
    if graph.precision == Precision::Declared {
        return;
    }
    let keeps_float32 = sensitive_values(graph);
    let is_float32 = |graph: &Rewritten, value| graph.descriptor(value).data_type == DataType::Float32;
    let mut is_activation = vec![false; graph.value_count()];
    for index in 0..graph.calls.len() {
        let (operation, result) = (&graph.calls[index].operation, graph.calls[index].outputs[0]);
        let mut starts_activations = false;
        if let Some(factors) =
            factors(operation).filter(|_| is_float32(graph, result) && !graph.is_constant(result))
        {
            let is_quantized = |&value: &Value| {
                matches!(graph.operator(source(graph, value)), Some(Operator::DequantizeLinear { .. }))
            };
            // A product of two quantised operands may stand for an exact one of integers.
            starts_activations =
                factors.iter().all(|&value| fits_float16(graph, value)) && !factors.iter().all(is_quantized);
            graph.calls[index].rounds_factors = starts_activations;
        } else if let Some(&Operator::Gather { input: table, .. }) = operation.as_operator()
            && matches!(graph.operator(table), Some(Operator::Constant(_)))
            && graph.descriptor(table).element_count() >= LARGE_TABLE
            && is_float32(graph, table)
            && !keeps_float32[table.index()]
            && fits_float16(graph, table)
        {
            graph.values[table.index()].narrowed = true;
            starts_activations = true;
        }

        let call = &graph.calls[index];
        let continues = call.operation.operands().iter().any(|value| is_activation[value.index()]);
        let is_tame = starts_activations || keeps_magnitude(&call.operation);
        for value in call.outputs.clone() {
            is_activation[value.index()] = is_tame && (starts_activations || continues);
            let narrows =
                is_activation[value.index()] && is_float32(graph, value) && !keeps_float32[value.index()];
            graph.values[value.index()].narrowed = match moved(&graph.calls[index].operation) {
                Some(input) => graph.values[input.index()].narrowed && !keeps_float32[value.index()],
                None => narrows,
            };
        }
    }
}

/// The operands that an operation multiplies with each other.
fn factors(operation: &Operation) -> Option<Vec<Value>> {
    Some(match operation {
        Operation::Attention(attention) => vec![attention.queries, attention.keys, attention.values],
        Operation::Convolution(fused) => fused.inputs().chain([fused.convolution.filter]).collect(),
        operation => match operation.as_operator()? {
            Operator::Matmul { a, b } | Operator::Gemm { a, b, .. } => vec![*a, *b],
            Operator::Conv2d(convolution) => vec![convolution.input, convolution.filter],
            Operator::ConvTranspose2d(convolution) => vec![convolution.input, convolution.filter],
            _ => return None,
        },
    })
}

/// The operand whose elements an operation only moves.
fn moved(operation: &Operation) -> Option<Value> {
    use Operator::*;
    match *operation.as_operator()? {
        Reshape { input }
        | Expand { input }
        | Tile { input }
        | Transpose { input, .. }
        | Reverse { input, .. }
        | Slice { input, .. }
        | Split { input, .. }
        | Gather { input, .. }
        | Unary { op: UnaryOp::Identity, input } => Some(input),
        _ => None,
    }
}

fn source(graph: &Rewritten, value: Value) -> Value {
    const MAX_VIEWS: usize = 16;
    let views =
        std::iter::successors(Some(value), |&value| moved(&graph.calls[graph.producer(value)].operation));
    views.take(MAX_VIEWS).last().unwrap_or(value)
}

/// Whether the result of an operation on an activation is an activation too: it has a similar magnitude, and
/// is not a statistic.
fn keeps_magnitude(operation: &Operation) -> bool {
    match operation.as_operator() {
        Some(Operator::Unary { op, .. }) => !matches!(op, UnaryOp::Exp | UnaryOp::Reciprocal | UnaryOp::Tan),
        Some(Operator::Binary { op, a, b }) => *op != BinaryOp::Pow && a != b,
        Some(Operator::Reduce { .. } | Operator::CumulativeSum { .. } | Operator::Softmax { .. }) => false,
        Some(_) => factors(operation).is_none(),
        None => matches!(operation, Operation::Normalize { .. }),
    }
}

/// For each value, whether one of its readers needs it in float32.
fn sensitive_values(graph: &Rewritten) -> Vec<bool> {
    let mut sensitive = vec![false; graph.value_count()];
    graph.network.outputs().iter().for_each(|port| sensitive[port.value.index()] = true);
    // A guarded value may contain a small epsilon or a large mask, which float16 would round to zero or
    // infinity.
    let mut guarded = vec![false; graph.value_count()];
    for call in graph.calls.iter().rev() {
        let any_output = |flags: &[bool]| call.outputs.iter().any(|value| flags[value.index()]);
        for operand in guarded_operands(&call.operation, any_output(&guarded)) {
            (guarded[operand.index()], sensitive[operand.index()]) = (true, true);
        }
        let is_integer = !graph.descriptor(call.outputs[0]).data_type.is_float();
        let operand = match call.operation.as_operator() {
            Some(&Operator::QuantizeLinear { input, .. }) => Some(input),
            Some(&Operator::Unary { op: UnaryOp::Floor | UnaryOp::Ceil | UnaryOp::RoundEven, input }) => {
                Some(input)
            }
            Some(&Operator::Cast { input }) if is_integer => Some(input),
            _ => moved(&call.operation).filter(|_| any_output(&sensitive)),
        };
        if let Some(operand) = operand {
            sensitive[operand.index()] = true;
        }
    }
    sensitive
}

/// The operands that may contain an epsilon or a mask. Either the operation is sensitive to those itself, or
/// it passes them on to a result that `is_guarded`.
fn guarded_operands(operation: &Operation, is_guarded: bool) -> Vec<Value> {
    use BinaryOp::{Add, Div, Max, Min, Mul, Pow, Sub};
    match operation.as_operator() {
        Some(&Operator::Softmax { input, .. }) => vec![input],
        Some(&Operator::Unary { op: UnaryOp::Log | UnaryOp::Reciprocal | UnaryOp::Sqrt, input }) => {
            vec![input]
        }
        Some(&Operator::Reduce { op: ReduceOp::LogSum | ReduceOp::LogSumExp, input, .. }) => vec![input],
        Some(&Operator::Binary { op: Div, a, b }) if is_guarded => vec![a, b],
        Some(
            &Operator::Binary { op: Div, b: operand, .. } | &Operator::Binary { op: Pow, a: operand, .. },
        ) => {
            vec![operand]
        }
        Some(
            Operator::Binary { op: Add | Sub | Mul | Max | Min, .. }
            | Operator::Unary {
                op: UnaryOp::Abs | UnaryOp::Neg | UnaryOp::Exp | UnaryOp::Linear { .. }, ..
            }
            | Operator::Clamp { .. }
            | Operator::Where { .. }
            | Operator::Concat { .. }
            | Operator::Reduce { .. },
        ) if is_guarded => operation.operands(),
        _ => moved(operation).filter(|_| is_guarded).into_iter().collect(),
    }
}

/// False if `value` is a constant that has a finite element beyond float16's range.
fn fits_float16(graph: &Rewritten, value: Value) -> bool {
    let source = source(graph, value);
    let pieces = match graph.operator(source) {
        Some(Operator::Concat { inputs, .. }) => &inputs[..],
        _ => std::slice::from_ref(&source),
    };
    pieces.iter().all(|&piece| {
        let Some(Operator::Constant(constant)) = graph.operator(piece) else { return true };
        let (words, _) = constant.host_bytes().unwrap_or_default().as_chunks();
        let mut magnitudes = words.iter().map(|&word| f32::from_le_bytes(word).abs());
        !magnitudes.any(|magnitude| magnitude.is_finite() && magnitude > half::f16::MAX.to_f32())
    })
}

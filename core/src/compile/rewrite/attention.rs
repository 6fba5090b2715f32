//! Recognises decomposed attention: a product, element-wise steps such as a scale and a mask, a softmax, and
//! a second product. Transposes, grouped heads and caches are views of the operands, and need no matching.

use super::matcher::Matcher;
use super::{MatchedAttention, MatchedScoreStep, Operation, Rewritten};
use crate::graph::{BinaryOp, DataType, Operator, UnaryOp, Value};
use crate::kernel::primitive::{Func, count};
use crate::kernel::schedule::Heads;

/// How many operators may stand between the first product and the softmax.
const MAX_STEPS: u32 = 12;

/// With the three operands and the result, these fill WebGPU's eight bindings.
const MAX_FURTHER_OPERANDS: usize = 4;

pub(super) fn recognize(graph: &mut Rewritten) {
    graph.replace_each(|matcher, result| {
        let graph = matcher.graph;
        let [weights, values] = product(matcher, result)?;
        let mut attention = softmax(matcher, weights, values)?;
        for operand in [&mut attention.queries, &mut attention.keys] {
            // A scale on an operand would otherwise be a kernel of its own.
            if graph.readers(*operand) == 1
                && let Some((unscaled, step)) = scale(matcher, *operand, attention.products)
            {
                *operand = unscaled;
                attention.steps.insert(0, step);
            }
        }

        let shape = |value| &graph.descriptor(value).shape[..];
        let (batch, &[queries, features]) = shape(result).split_last_chunk()?;
        let (own_batch, &[rows, keys]) = shape(attention.products).split_last_chunk()?;
        let depth = *shape(attention.queries).last()?;
        let heads = Heads { batch: count(batch) as u32, queries, keys, depth, features };
        let further = attention.steps.iter().flat_map(|step| step.arguments.iter().flatten());
        let fuses = (count(own_batch), rows, Some(&keys)) == (count(batch), queries, shape(weights).last())
            && further.filter(|&&value| graph.number(value).is_none()).count() <= MAX_FURTHER_OPERANDS
            && !graph.is_constant(weights)
            && !graph.varies(attention.queries, shape(attention.queries).len() - 1)
            && heads.are_worth_fusing(graph.traits);
        fuses.then(|| Operation::Attention(attention.into()))
    });

    // Models often cast float16 attention to float32, only so that scores do not overflow and weights do not
    // underflow. Neither can happen in our kernel, whose scores are float32 and whose weights are relative to
    // the running maximum. So the weights may still be rounded to float16.
    for index in 0..graph.calls.len() {
        if let Some(&Operator::Cast { input }) = graph.calls[index].operation.as_operator()
            && graph.descriptor(graph.calls[index].outputs[0]).data_type == DataType::Float16
            && let (producer, 1) = (graph.producer(input), graph.readers(input))
            && let Operation::Attention(attention) = &mut graph.calls[producer].operation
        {
            attention.float16_weights = true;
        }
    }
}

fn product(matcher: &mut Matcher, value: Value) -> Option<[Value; 2]> {
    matcher.behind(value, |_, operator| match *operator {
        Operator::Matmul { a, b } => Some([a, b]),
        _ => None,
    })
}

/// The attention that multiplies `values` by `weights`, if those are a softmax that nothing else needs.
fn softmax(matcher: &mut Matcher, mut weights: Value, values: Value) -> Option<MatchedAttention> {
    let graph = matcher.graph;
    let float16_weights = graph.descriptor(weights).data_type == DataType::Float16;
    let (mut readers, mut zero_if_undefined) = (1, false);
    for _ in 0..MAX_STEPS {
        let operator = matcher
            .behind(weights, |_, operator| Some(operator))
            .filter(|_| graph.readers(weights) == readers)?;
        readers = 1;
        weights = match *operator {
            Operator::Reshape { input } | Operator::Unary { op: UnaryOp::Identity, input } => input,
            Operator::Cast { input } if graph.descriptor(input).data_type.is_float() => input,
            // PyTorch replaces NaN with zero for a query whose keys are all masked.
            Operator::Where { condition, true_value, false_value }
                if graph.number(true_value) == Some(0.0)
                    && graph.readers(condition) == 1
                    && graph.descriptor(false_value) == graph.descriptor(weights)
                    && matcher.unary(condition, UnaryOp::IsNan) == Some(false_value) =>
            {
                (readers, zero_if_undefined) = (2, true);
                false_value
            }
            Operator::Softmax { input, axis } => {
                let (products, [queries, keys], steps) = scores(matcher, input, 0)?;
                let row = &graph.descriptor(input).shape[axis as usize..];
                let is_over_keys = graph.descriptor(products).shape.ends_with(row) && row.len() == 1;
                let attention = MatchedAttention {
                    queries,
                    keys,
                    values,
                    products,
                    steps,
                    float16_weights,
                    zero_if_undefined,
                };
                return is_over_keys.then_some(attention);
            }
            _ => return None,
        };
    }
    None
}

/// Walks back from `value` to the first product. Returns that product, its operands, and the element-wise
/// steps in between.
fn scores(
    matcher: &mut Matcher,
    value: Value,
    depth: u32,
) -> Option<(Value, [Value; 2], Vec<MatchedScoreStep>)> {
    let (graph, descriptor) = (matcher.graph, matcher.graph.descriptor(value));
    if depth > MAX_STEPS || graph.readers(value) != 1 || !descriptor.data_type.is_float() {
        return None;
    }
    matcher.behind(value, |matcher, operator| {
        let func = match *operator {
            Operator::Matmul { a, b } => return Some((value, [a, b], Vec::new())),
            Operator::Reshape { input } | Operator::Unary { op: UnaryOp::Identity, input } => {
                return scores(matcher, input, depth + 1);
            }
            Operator::Cast { .. } => Func::Cast,
            Operator::Unary { op: UnaryOp::Tanh, .. } => Func::Tanh,
            Operator::Binary { op: BinaryOp::Add, .. } => Func::Add,
            Operator::Binary { op: BinaryOp::Sub, .. } => Func::Sub,
            Operator::Binary { op: BinaryOp::Mul, .. } => Func::Mul,
            Operator::Binary { op: BinaryOp::Div, .. } => Func::Div,
            Operator::Binary { op: BinaryOp::Max, .. } => Func::Max,
            Operator::Binary { op: BinaryOp::Min, .. } => Func::Min,
            Operator::Where { .. } => Func::Select,
            _ => return None,
        };
        let operands = operator.operands();
        let whole = operands.iter().filter(|&&operand| graph.descriptor(operand).shape == descriptor.shape);
        whole.into_iter().find_map(|&score| {
            let (products, factors, mut steps) = scores(matcher, score, depth + 1)?;
            let arguments = operands.iter().map(|&operand| (operand != score).then_some(operand)).collect();
            steps.push(MatchedScoreStep { func, arguments, like: value });
            Some((products, factors, steps))
        })
    })
}

/// If `operand` is scaled by a number, returns the unscaled value and a step that applies the scale to
/// `products` instead.
fn scale(matcher: &mut Matcher, operand: Value, products: Value) -> Option<(Value, MatchedScoreStep)> {
    let graph = matcher.graph;
    matcher.behind(operand, |_, operator| {
        let (func, unscaled, factor) = match *operator {
            Operator::Binary { op: BinaryOp::Mul, a, b } if graph.number(a).is_some() => (Func::Mul, b, a),
            Operator::Binary { op: BinaryOp::Mul, a, b } => (Func::Mul, a, b),
            Operator::Binary { op: BinaryOp::Div, a, b } => (Func::Div, a, b),
            _ => return None,
        };
        let is_moderate = graph.number(factor).is_some_and(|factor| (1e-3..=1e3).contains(&factor.abs()));
        let step = MatchedScoreStep { func, arguments: vec![None, Some(factor)], like: products };
        (is_moderate && graph.descriptor(unscaled) == graph.descriptor(operand)).then_some((unscaled, step))
    })
}

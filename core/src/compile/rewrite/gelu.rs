//! Recognises `0.5 * x * (1 + erf(x / √2))`, its three factors in any order.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::Rewritten;
use super::matcher::Matcher;
use crate::graph::{BinaryOp, Operator, UnaryOp, Value};

pub(super) fn recognize(graph: &mut Rewritten) {
    graph.replace_each(|matcher, result| {
        let [a, b] = matcher.binary(result, BinaryOp::Mul)?;
        let input = [(a, b), (b, a)].into_iter().find_map(|(product, third)| {
            matcher.attempt(|matcher| {
                let [first, second] = matcher.binary(product, BinaryOp::Mul)?;
                let orders = [[first, second, third], [second, third, first], [third, first, second]];
                orders.into_iter().find_map(|factors| matcher.attempt(|matcher| argument(matcher, factors)))
            })
        })?;
        let keeps_type = matcher.graph.descriptor(input) == matcher.graph.descriptor(result);
        keeps_type.then(|| Operator::Unary { op: UnaryOp::Gelu, input }.into())
    });
}

/// `x`, if the first factor is `1 + erf(x / √2)` and the others are `x` and one half.
fn argument(matcher: &mut Matcher, [gate, a, b]: [Value; 3]) -> Option<Value> {
    let error = matcher.with(gate, BinaryOp::Add, 1.0)?;
    let scaled = matcher.unary(error, UnaryOp::Erf)?;
    let x = matcher
        .with(scaled, BinaryOp::Div, SQRT_2)
        .or_else(|| matcher.with(scaled, BinaryOp::Mul, FRAC_1_SQRT_2))?;
    let is_half = |value| matcher.graph.number(value) == Some(0.5);
    (a == x && is_half(b) || b == x && is_half(a)).then_some(x)
}

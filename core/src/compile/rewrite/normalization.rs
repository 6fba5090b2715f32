//! Recognises decomposed layer and RMS normalisation: `y / sqrt(mean(y²) + epsilon)`, where `y` may be
//! `x - mean(x)`.

use super::matcher::Matcher;
use super::{Operation, Rewritten};
use crate::graph::{BinaryOp, Operator, ReduceOp, UnaryOp, Value};
use crate::kernel::primitive::Norm;

pub(super) fn recognize(graph: &mut Rewritten) {
    graph.replace_each(|matcher, result| {
        let graph = matcher.graph;
        let [y, root] = matcher.binary(result, BinaryOp::Div).or_else(|| {
            let [a, b] = matcher.binary(result, BinaryOp::Mul)?;
            [(a, b), (b, a)].into_iter().find_map(|(y, scale)| Some([y, reciprocal(matcher, scale)?]))
        })?;
        let padded = matcher.unary(root, UnaryOp::Sqrt)?;
        let (variance, epsilon) = matcher.with_number(padded, BinaryOp::Add, |epsilon| epsilon >= 0.0)?;
        let (squares, axes) = mean(matcher, variance)?;
        let squared = matcher.with(squares, BinaryOp::Pow, 2.0).map(|x| [x, x]);
        let squared = squared.or_else(|| matcher.binary(squares, BinaryOp::Mul))?;
        let keeps_type =
            [squares, y].iter().all(|&value| graph.descriptor(value) == graph.descriptor(result));
        if !keeps_type || !squared.into_iter().all(|factor| are_equal(graph, factor, y)) {
            return None;
        }
        let epsilon = (epsilon as f32).to_bits();
        let uncentred = matcher.attempt(|matcher| {
            let [x, centre] = matcher.binary(y, BinaryOp::Sub)?;
            (mean(matcher, centre)? == (x, axes)).then_some(x)
        });
        let (input, norm) = match uncentred {
            Some(x) => (x, Norm::Standard { epsilon }),
            None => (y, Norm::RootMeanSquare { epsilon }),
        };
        Some(Operation::Normalize { norm, input, axes: axes.to_vec() })
    });
}

/// The operand and the axes of a mean whose result broadcasts back along them.
fn mean<'r>(matcher: &mut Matcher<'r, '_>, value: Value) -> Option<(Value, &'r [u32])> {
    let rank = |value| matcher.graph.descriptor(value).rank();
    let keeps_axes = matches!(*matcher.graph.operator(value)?, Operator::Reduce { input, .. } if rank(input) == rank(value));
    matcher.behind(value, |_, operator| match *operator {
        Operator::Reduce { op: ReduceOp::Mean, input, ref axes } if keeps_axes => Some((input, &axes[..])),
        _ => None,
    })
}

fn reciprocal(matcher: &mut Matcher, value: Value) -> Option<Value> {
    matcher.behind(value, |matcher, operator| match *operator {
        Operator::Unary { op: UnaryOp::Reciprocal, input } => Some(input),
        Operator::Binary { op: BinaryOp::Div, a, b } if matcher.graph.number(a) == Some(1.0) => Some(b),
        _ => None,
    })
}

/// Whether two values are the same, or are both `x - mean(x)`. Exporters often write that subtraction twice,
/// and some the mean too.
fn are_equal(graph: &Rewritten, first: Value, second: Value) -> bool {
    let centred = |value| {
        let matcher = &mut Matcher::new(graph);
        let [x, centre] = matcher.binary(value, BinaryOp::Sub)?;
        Some((x, mean(matcher, centre)?))
    };
    first == second || centred(first).is_some_and(|parts| Some(parts) == centred(second))
}

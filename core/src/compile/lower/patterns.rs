//! Recognises normalisations and GELU that a model spells out in simpler operators.

use std::f64::consts::{FRAC_1_SQRT_2, SQRT_2};

use super::Lowering;
use crate::graph::{BinaryOp, Node, Operator, ReduceOp, UnaryOp, Value};
use crate::kernel::primitive::{Func, Id, Norm};

/// Looks back from an operator through those that lead to it.
struct Matcher<'a, 'b> {
    lowering: &'b Lowering<'a>,
    /// The indices of the operators that have matched.
    matched: Vec<usize>,
}

impl Lowering<'_> {
    /// The node for the whole pattern that `node` ends, if it ends one.
    pub(super) fn end_of_pattern(&mut self, node: &Node) -> Option<Id> {
        let Operator::Binary { op: op @ (BinaryOp::Mul | BinaryOp::Div), a, b } = node.operator else {
            return None;
        };
        let result = self.network.descriptor(node.outputs[0]);
        let keeps = |x: Value| result.data_type.is_float() && self.network.descriptor(x) == result;
        let mut matcher = Matcher { lowering: self, matched: Vec::new() };
        let (id, matched) =
            if let Some((x, norm, axes)) = matcher.normalization(op, a, b).filter(|found| keeps(found.0)) {
                let matched = matcher.matched;
                (self.normalize(norm, self.id(x), &axes), matched)
            } else {
                let x = matcher.gelu(op, a, b).filter(|&x| keeps(x))?;
                let matched = matcher.matched;
                (self.map(Func::Gelu, [self.id(x)]), matched)
            };
        self.out.absorbed.insert(self.origin, matched);
        Some(id)
    }
}

impl<'a> Matcher<'a, '_> {
    /// What `accept` makes of the operator behind `value`. A failure forgets what matched on the way.
    fn behind<T>(
        &mut self,
        value: Value,
        accept: impl FnOnce(&mut Self, &'a Operator) -> Option<T>,
    ) -> Option<T> {
        let (operator, index) = self.lowering.producer(value);
        let before = self.matched.len();
        self.matched.push(index);
        let found = accept(self, operator);
        if found.is_none() {
            self.matched.truncate(before);
        }
        found
    }

    fn unary(&mut self, value: Value, wanted: UnaryOp) -> Option<Value> {
        self.behind(value, |_, operator| match *operator {
            Operator::Unary { op, input } if op == wanted => Some(input),
            _ => None,
        })
    }

    fn binary(&mut self, value: Value, wanted: BinaryOp) -> Option<[Value; 2]> {
        self.behind(value, |_, operator| match *operator {
            Operator::Binary { op, a, b } if op == wanted => Some([a, b]),
            _ => None,
        })
    }

    /// The operand and the number, if `value` is `wanted` of an operand and a number that `fits`.
    fn with_number(
        &mut self,
        value: Value,
        wanted: BinaryOp,
        fits: impl Fn(f64) -> bool,
    ) -> Option<(Value, f64)> {
        self.behind(value, |this, operator| {
            let Operator::Binary { op, a, b } = *operator else { return None };
            let orders =
                if matches!(op, BinaryOp::Add | BinaryOp::Mul) { &[(a, b), (b, a)][..] } else { &[(a, b)] };
            let numbered = orders.iter().find_map(|&(x, number)| Some((x, this.number(number)?)));
            numbered.filter(|&(_, number)| op == wanted && fits(number))
        })
    }

    /// The other operand, if the number is `expected` but for the rounding of its data type.
    fn with(&mut self, value: Value, wanted: BinaryOp, expected: f64) -> Option<Value> {
        let data_type = self.lowering.network.descriptor(value).data_type;
        let expected = crate::graph::Number::Float(expected).cast(data_type).to_f64();
        Some(self.with_number(value, wanted, |number| (number - expected).abs() <= 2e-7 * expected)?.0)
    }

    fn number(&self, value: Value) -> Option<f64> {
        self.lowering.known_value(self.lowering.id(value))
    }

    /// The operand and the axes of a mean whose result broadcasts back along them.
    fn mean(&mut self, value: Value) -> Option<(Value, &'a [u32])> {
        let network = self.lowering.network;
        self.behind(value, |_, operator| match *operator {
            Operator::Reduce { op: ReduceOp::Mean, input, ref axes }
                if network.descriptor(input).rank() == network.descriptor(value).rank() =>
            {
                Some((input, &axes[..]))
            }
            _ => None,
        })
    }

    /// `y / sqrt(mean(y²) + epsilon)`, where `y` may be `x - mean(x)`.
    fn normalization(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<(Value, Norm, Vec<usize>)> {
        let (y, root) = match op {
            BinaryOp::Div => (a, b),
            _ => [(a, b), (b, a)].into_iter().find_map(|(y, scale)| Some((y, self.reciprocal(scale)?)))?,
        };
        let padded = self.unary(root, UnaryOp::Sqrt)?;
        let (variance, epsilon) = self.with_number(padded, BinaryOp::Add, |epsilon| epsilon >= 0.0)?;
        let (squares, axes) = self.mean(variance)?;
        let squared = self.with(squares, BinaryOp::Pow, 2.0).map(|x| [x, x]);
        let squared = squared.or_else(|| self.binary(squares, BinaryOp::Mul))?;
        let shape = |value| &self.lowering.network.descriptor(value).shape;
        let same = |value| self.lowering.id(value) == self.lowering.id(y);
        if !squared.into_iter().all(same) || shape(squares) != shape(y) {
            return None;
        }
        let epsilon = (epsilon as f32).to_bits();
        let uncentred = self.behind(y, |this, operator| match *operator {
            Operator::Binary { op: BinaryOp::Sub, a, b } => (this.mean(b)? == (a, axes)).then_some(a),
            _ => None,
        });
        Some(match uncentred {
            Some(x) => (x, Norm::Standard { epsilon }, super::axes(axes)),
            None => (y, Norm::RootMeanSquare { epsilon }, super::axes(axes)),
        })
    }

    fn reciprocal(&mut self, value: Value) -> Option<Value> {
        self.behind(value, |this, operator| match *operator {
            Operator::Unary { op: UnaryOp::Reciprocal, input } => Some(input),
            Operator::Binary { op: BinaryOp::Div, a, b } if this.number(a) == Some(1.0) => Some(b),
            _ => None,
        })
    }

    /// `0.5 * x * (1 + erf(x / √2))`, its three factors in any order.
    fn gelu(&mut self, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        self.matched.clear();
        let orders = [(a, b), (b, a)].into_iter().filter(|_| op == BinaryOp::Mul);
        orders.into_iter().find_map(|(product, third)| {
            let [first, second] = self.binary(product, BinaryOp::Mul)?;
            let factors = [first, second, third];
            let x = factors.iter().find_map(|&factor| self.gate(factor))?;
            (factors.contains(&x) && factors.iter().any(|&factor| self.number(factor) == Some(0.5)))
                .then_some(x)
        })
    }

    /// `1 + erf(x / √2)`.
    fn gate(&mut self, value: Value) -> Option<Value> {
        let error = self.with(value, BinaryOp::Add, 1.0)?;
        let scaled = self.unary(error, UnaryOp::Erf)?;
        self.with(scaled, BinaryOp::Div, SQRT_2).or_else(|| self.with(scaled, BinaryOp::Mul, FRAC_1_SQRT_2))
    }
}

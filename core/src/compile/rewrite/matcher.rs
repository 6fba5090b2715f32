//! Matches patterns backwards from a value, and records the calls that have matched.

use smallvec::SmallVec;

use super::{Operation, Rewritten};
use crate::graph::{BinaryOp, Number, Operator, UnaryOp, Value};

pub(super) struct Matcher<'r, 'a> {
    pub graph: &'r Rewritten<'a>,
    /// The indices of the calls that have matched.
    matched: Vec<usize>,
}

impl<'r, 'a> Matcher<'r, 'a> {
    pub fn new(graph: &'r Rewritten<'a>) -> Self {
        Self { graph, matched: Vec::new() }
    }

    /// The indices of the network's operators that the matched calls stand for.
    pub fn origins(&self) -> SmallVec<[u32; 2]> {
        self.matched.iter().flat_map(|&call| self.graph.calls[call].origins.iter().copied()).collect()
    }

    /// Runs `find`, and forgets what it matched if it fails.
    pub fn attempt<T>(&mut self, find: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let before = self.matched.len();
        let found = find(self);
        if found.is_none() {
            self.matched.truncate(before);
        }
        found
    }

    /// Returns the operation that produces `value`, and records it as matched.
    pub fn operation(&mut self, value: Value) -> &'r Operation<'a> {
        self.matched.push(self.graph.producer(value));
        &self.graph.calls[self.graph.producer(value)].operation
    }

    /// Calls `accept` with the operator that produces `value`. The operator is recorded as matched if
    /// `accept` returns `Some`.
    pub fn behind<T>(
        &mut self,
        value: Value,
        accept: impl FnOnce(&mut Self, &'r Operator) -> Option<T>,
    ) -> Option<T> {
        self.attempt(|this| {
            let operator = this.operation(value).as_operator()?;
            accept(this, operator)
        })
    }

    pub fn unary(&mut self, value: Value, wanted: UnaryOp) -> Option<Value> {
        self.behind(value, |_, operator| match *operator {
            Operator::Unary { op, input } if op == wanted => Some(input),
            _ => None,
        })
    }

    pub fn binary(&mut self, value: Value, wanted: BinaryOp) -> Option<[Value; 2]> {
        self.behind(value, |_, operator| match *operator {
            Operator::Binary { op, a, b } if op == wanted => Some([a, b]),
            _ => None,
        })
    }

    /// Matches the operator `wanted` applied to an operand and a number for which `fits` holds. Returns both.
    pub fn with_number(
        &mut self,
        value: Value,
        wanted: BinaryOp,
        fits: impl Fn(f64) -> bool,
    ) -> Option<(Value, f64)> {
        self.attempt(|this| {
            let [a, b] = this.binary(value, wanted)?;
            let commutes = matches!(wanted, BinaryOp::Add | BinaryOp::Mul);
            let orders = if commutes { &[(a, b), (b, a)][..] } else { &[(a, b)] };
            let numbered = orders.iter().find_map(|&(x, number)| Some((x, this.graph.number(number)?)));
            numbered.filter(|&(_, number)| fits(number))
        })
    }

    /// Matches the operator `wanted` applied to an operand and the number `expected`, allowing for rounding.
    /// Returns the operand.
    pub fn with(&mut self, value: Value, wanted: BinaryOp, expected: f64) -> Option<Value> {
        let expected = Number::Float(expected).cast(self.graph.descriptor(value).data_type).to_f64();
        Some(self.with_number(value, wanted, |number| (number - expected).abs() <= 2e-7 * expected)?.0)
    }
}

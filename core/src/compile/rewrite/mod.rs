//! Replaces patterns of operators with operations that are cheaper as a whole.
//!
//! Each pass is a file. It looks back from an operation through those that lead to it, and replaces that one
//! alone. Whatever nothing reads any more is dropped after the pass, so a value inside a pattern may have
//! other readers.

mod batch_normalization;
mod gelu;
mod matcher;
mod normalization;
mod operation;

use std::borrow::Cow;

use smallvec::SmallVec;

pub(super) use operation::{FoldedNormalization, Operation};

use crate::graph::{Descriptor, Network, Number, Operator, UnaryOp, Value};

/// In order.
const PASSES: [fn(&mut Rewritten); 3] =
    [normalization::recognize, gelu::recognize, batch_normalization::fold];

/// A network in which operations stand for one or several of its operators.
pub(super) struct Rewritten<'a> {
    pub network: &'a Network,
    /// Each after those that it reads, and all needed.
    pub calls: Vec<Call<'a>>,
    values: Vec<ValueFacts>,
}

pub(super) struct Call<'a> {
    pub operation: Operation<'a>,
    pub outputs: SmallVec<[Value; 1]>,
    /// The indices of the network's operators that it stands for.
    pub origins: SmallVec<[u32; 2]>,
}

#[derive(Clone, Copy, Default)]
struct ValueFacts {
    /// An index into the calls.
    producer: u32,
    /// How many operands and outputs of the graph are this value.
    readers: u32,
    /// Whether it depends on no input.
    constant: bool,
    /// The value that every element has, if that is known on the host.
    number: Option<f64>,
}

pub(super) fn rewrite(network: &Network) -> Rewritten<'_> {
    let calls = (0..).zip(network.nodes()).map(|(origin, node)| Call {
        operation: Operation::Operator(Cow::Borrowed(&node.operator)),
        outputs: node.outputs[..].into(),
        origins: [origin][..].into(),
    });
    let values = vec![ValueFacts::default(); network.value_count()];
    let mut rewritten = Rewritten { network, calls: calls.collect(), values };
    rewritten.tidy();
    for pass in PASSES {
        pass(&mut rewritten);
        rewritten.tidy();
    }
    rewritten
}

impl<'a> Rewritten<'a> {
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn descriptor(&self, value: Value) -> &Descriptor {
        self.network.descriptor(value)
    }

    /// The index of the call that gives `value`.
    pub fn producer(&self, value: Value) -> usize {
        self.values[value.index()].producer as usize
    }

    /// The operator that gives `value`, unless a pattern has replaced it.
    pub fn operator(&self, value: Value) -> Option<&Operator> {
        self.calls[self.producer(value)].operation.as_operator()
    }

    fn readers(&self, value: Value) -> u32 {
        self.values[value.index()].readers
    }

    fn is_constant(&self, value: Value) -> bool {
        self.values[value.index()].constant
    }

    fn number(&self, value: Value) -> Option<f64> {
        self.values[value.index()].number
    }

    /// Replaces each call whose result `recognize` finds to be the end of a pattern.
    fn replace_each(
        &mut self,
        recognize: impl Fn(&mut matcher::Matcher<'_, 'a>, Value) -> Option<Operation<'a>>,
    ) {
        for index in 0..self.calls.len() {
            let mut matcher = matcher::Matcher::new(self);
            if let Some(operation) = recognize(&mut matcher, self.calls[index].outputs[0]) {
                let origins = matcher.origins();
                self.calls[index].operation = operation;
                self.calls[index].origins = origins;
            }
        }
    }

    /// Drops the calls that no output needs, and brings the facts of the values up to date.
    fn tidy(&mut self) {
        self.values.iter_mut().for_each(|facts| facts.readers = 0);
        for port in self.network.outputs() {
            self.values[port.value.index()].readers += 1;
        }
        let is_needed = |call: &Call, values: &[ValueFacts]| {
            matches!(call.operation.as_operator(), Some(Operator::Input))
                || call.outputs.iter().any(|value| values[value.index()].readers > 0)
        };
        for call in self.calls.iter().rev() {
            if is_needed(call, &self.values) {
                call.operation.operands().iter().for_each(|value| self.values[value.index()].readers += 1);
            }
        }
        self.calls.retain(|call| is_needed(call, &self.values));
        (0..self.calls.len()).for_each(|index| self.learn(index));
    }

    /// Records what follows for the results of a call from its operands.
    fn learn(&mut self, index: usize) {
        let call = &self.calls[index];
        let operator = call.operation.as_operator();
        let constant = !matches!(operator, Some(Operator::Input))
            && call.operation.operands().iter().all(|&value| self.is_constant(value));
        let result = self.descriptor(call.outputs[0]);
        let number = match operator {
            Some(Operator::Constant(constant)) => {
                constant.sole_element(result).map(|bits| Number::from_bits(bits, result.data_type).to_f64())
            }
            Some(
                &(Operator::Reshape { input }
                | Operator::Expand { input }
                | Operator::Tile { input }
                | Operator::Transpose { input, .. }
                | Operator::Slice { input, .. }
                | Operator::Unary { op: UnaryOp::Identity, input }),
            ) => self.number(input),
            _ => None,
        };
        for value in &call.outputs {
            let facts = &mut self.values[value.index()];
            *facts = ValueFacts { producer: index as u32, constant, number, ..*facts };
        }
    }
}

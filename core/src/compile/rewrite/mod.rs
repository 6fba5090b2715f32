//! Replaces patterns of operators with operations that are cheaper as a whole.
//!
//! Each pass has its own file. It matches a pattern backwards from an operation, and replaces only that last
//! operation, so a value inside the pattern may have other readers. After each pass, calls that nothing reads
//! are dropped and the rest are put back in topological order.

mod attention;
mod bands;
mod batch_normalization;
mod convolution;
mod gelu;
mod matcher;
mod normalization;
mod operation;
mod precision;
mod quantization;
mod siblings;

use std::borrow::Cow;
use std::collections::BTreeMap;

use smallvec::SmallVec;

pub(super) use bands::Bands;
pub(super) use operation::{
    FoldedNormalization, FusedConvolution, IntegerFactor, IntegerProduct, MatchedAttention, MatchedScoreStep,
    Operation, Resample, Stretch,
};

use super::Precision;
use crate::graph::dynamic::Sizes;
use crate::graph::{Constant, DataType, Descriptor, Network, Number, Operator, Size, UnaryOp, Value};
use crate::kernel::Traits;

/// The passes, in the order in which they run.
const PASSES: [fn(&mut Rewritten); 10] = [
    normalization::recognize,
    gelu::recognize,
    batch_normalization::fold,
    quantization::recognize_ranges,
    quantization::recognize_products,
    attention::recognize,
    siblings::join,
    precision::narrow,
    convolution::take_in_concatenations,
    convolution::take_in_poolings,
];

/// A network in which operations stand for one or several of its operators.
#[derive(Clone)]
pub(super) struct Rewritten<'a> {
    pub network: &'a Network,
    traits: &'a Traits,
    precision: Precision,
    /// The calls in topological order. Between passes, each is an input or is needed by an output.
    pub calls: Vec<OperationCall<'a>>,
    values: Vec<ValueFacts>,
    /// The descriptors of the values that passes have added. Their indices follow those of the network's
    /// values.
    added: Vec<Descriptor>,
    /// The sizes at dispatch of the values whose sizes vary. A value that is internal to one pass may have no
    /// entry, and is then computed only as far as its readers need it.
    sizes: BTreeMap<Value, Sizes>,
}

#[derive(Clone)]
pub(super) struct OperationCall<'a> {
    pub operation: Operation<'a>,
    pub outputs: SmallVec<[Value; 1]>,
    /// The indices of the network's operators that it stands for.
    pub origins: SmallVec<[u32; 2]>,
    /// Whether the float32 operands that it multiplies are to be rounded to float16.
    pub rounds_factors: bool,
}

#[derive(Clone, Copy, Default)]
struct ValueFacts {
    /// The index of the call that produces the value.
    producer: u32,
    /// How many times the value is used, as an operand or as an output of the graph.
    readers: u32,
    /// Whether it depends on no input.
    constant: bool,
    /// The value that every element has, if that is known on the host.
    number: Option<f64>,
    /// Whether it is float32 that is to be stored as float16.
    narrowed: bool,
}

pub(super) fn rewrite<'a>(network: &'a Network, traits: &'a Traits, precision: Precision) -> Rewritten<'a> {
    let calls = (0..).zip(network.nodes()).map(|(origin, node)| OperationCall {
        operation: match network.dynamics.extensions.get(&node.outputs[0]) {
            Some(extension) => Operation::Extension(extension, &node.operator),
            None => Operation::Operator(Cow::Borrowed(&node.operator)),
        },
        outputs: node.outputs[..].into(),
        origins: [origin][..].into(),
        rounds_factors: false,
    });
    let values = vec![ValueFacts::default(); network.value_count()];
    let mut rewritten = Rewritten {
        network,
        traits,
        precision,
        calls: calls.collect(),
        values,
        added: Vec::new(),
        sizes: network.dynamics.sizes.clone(),
    };
    rewritten.drop_unneeded();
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
        match value.index().checked_sub(self.network.value_count()) {
            Some(index) => &self.added[index],
            None => self.network.descriptor(value),
        }
    }

    pub fn sizes(&self, value: Value) -> Option<&Sizes> {
        self.sizes.get(&value)
    }

    pub fn sizes_or_shape(&self, value: Value) -> Vec<Size> {
        let shape = || self.descriptor(value).shape.iter().map(|&size| size.into()).collect();
        self.sizes(value).map_or_else(shape, |sizes| sizes.to_vec())
    }

    /// Whether the size of an axis of `value` is known only at a dispatch.
    fn varies(&self, value: Value, axis: usize) -> bool {
        self.sizes(value).is_some_and(|sizes| !sizes[axis].is_fixed())
    }

    /// The data type that `value` has in a buffer.
    pub fn stored_type(&self, value: Value) -> DataType {
        if self.values[value.index()].narrowed { DataType::Float16 } else { self.descriptor(value).data_type }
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

    pub fn number(&self, value: Value) -> Option<f64> {
        self.values[value.index()].number
    }

    /// Whether two values are known to be equal: they are the same value, the same number, or equal reshapes
    /// of one value.
    fn are_equivalent(&self, first: Value, second: Value) -> bool {
        let source = |value| match self.operator(value) {
            Some(&Operator::Reshape { input }) => input,
            _ => value,
        };
        let is_same_number = self.number(first).is_some() && self.number(first) == self.number(second);
        self.descriptor(first) == self.descriptor(second)
            && (source(first) == source(second) || is_same_number)
    }

    /// Appends a call. [`Self::tidy`] later moves it in front of its readers.
    fn add(&mut self, operation: Operation<'a>, descriptor: Descriptor) -> Value {
        let value = Value(self.values.len() as u32);
        self.values.push(ValueFacts::default());
        self.added.push(descriptor);
        self.calls.push(OperationCall {
            operation,
            outputs: [value].into(),
            origins: SmallVec::new(),
            rounds_factors: false,
        });
        self.learn(self.calls.len() - 1);
        value
    }

    /// Adds a value of `shape` that has the data type, the precision and the origins of `like`.
    fn add_like(&mut self, like: Value, operation: impl Into<Operation<'static>>, shape: Vec<u32>) -> Value {
        let value = self.add(operation.into(), Descriptor::new(self.descriptor(like).data_type, shape));
        let (original, own) = (self.producer(like), self.producer(value));
        self.values[value.index()].narrowed = self.values[like.index()].narrowed;
        self.calls[own].rounds_factors = self.calls[original].rounds_factors;
        self.calls[own].origins = self.calls[original].origins.clone();
        value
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

    /// Restores the invariants after a pass.
    fn tidy(&mut self) {
        self.restore_order();
        self.drop_unneeded();
    }

    /// Sorts the calls topologically, by moving each misplaced call to just before its first reader.
    fn restore_order(&mut self) {
        let (mut positions, mut next) = (vec![None; self.calls.len()], 0u32);
        let mut pending = Vec::from_iter((0..self.calls.len()).rev());
        while let Some(&index) = pending.last() {
            let producers =
                self.calls[index].operation.operands().into_iter().map(|value| self.producer(value));
            let before = pending.len();
            pending.extend(producers.filter(|&producer| positions[producer].is_none()));
            if pending.len() == before {
                pending.pop();
                positions[index].get_or_insert(next);
                next += 1;
            }
        }
        if !positions.is_sorted() {
            self.calls
                .sort_by_cached_key(|call| positions[self.values[call.outputs[0].index()].producer as usize]);
        }
    }

    /// Drops the calls that no output needs, and brings the facts of the values up to date.
    fn drop_unneeded(&mut self) {
        self.values.iter_mut().for_each(|facts| facts.readers = 0);
        for port in self.network.outputs() {
            self.values[port.value.index()].readers += 1;
        }
        let is_needed = |call: &OperationCall, values: &[ValueFacts]| {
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

    /// Derives the facts of a call's results from those of its operands.
    fn learn(&mut self, index: usize) {
        let call = &self.calls[index];
        let operator = call.operation.as_operator();
        let constant = !matches!(operator, Some(Operator::Input))
            && !matches!(call.operation, Operation::Extension(..))
            && self.sizes(call.outputs[0]).is_none()
            && call.operation.operands().iter().all(|&value| self.is_constant(value));
        let result = self.descriptor(call.outputs[0]);
        let number = match operator {
            Some(Operator::Constant(constant)) => uniform_element(constant, result)
                .map(|bits| Number::from_bits(bits, result.data_type).to_f64()),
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

/// The bits of a constant whose elements are all equal. Only scalars and small 8-bit tensors, which may be
/// zero points, are examined.
fn uniform_element(constant: &Constant, descriptor: &Descriptor) -> Option<u64> {
    let bytes =
        constant.host_bytes().filter(|bytes| descriptor.data_type.bits() == 8 && bytes.len() <= 1 << 16);
    match bytes {
        Some([first, rest @ ..]) if rest.iter().all(|byte| byte == first) => Some((*first).into()),
        _ => constant.sole_element(descriptor),
    }
}

//! Reduces large values in two stages, so that the first stage keeps an axis that can be divided into bands.

use super::super::{Operation, Rewritten};
use crate::graph::dynamic::Sizes;
use crate::graph::{
    Affine, BinaryOp, Constant, DataType, Descriptor, MAX_RANK, Operator, PoolOp, ReduceOp, Size, UnaryOp,
    Value,
};
use crate::kernel::primitive::{Norm, count};

pub(super) fn take_in_stages<'a>(
    graph: &mut Rewritten<'a>,
    is_large: impl Fn(&Rewritten<'a>, Value) -> bool,
) {
    for index in 0..graph.calls.len() {
        let (operation, result) = (graph.calls[index].operation.clone(), graph.calls[index].outputs[0]);
        if let Some(&input) = operation.operands().first().filter(|&&input| is_large(graph, input))
            && let Some(last) = (Stages { graph, like: result }).operation(&operation, input)
        {
            graph.calls[index].operation = last.into();
        }
    }
    // Collapse chains of reshapes. If one merged the rows of an image, every band would need all the rows.
    for index in 0..graph.calls.len() {
        if let Some(&Operator::Reshape { input }) = graph.calls[index].operation.as_operator() {
            graph.calls[index].operation = Operator::Reshape { input: before_reshapes(graph, input) }.into();
        }
    }
    graph.tidy();
}

fn before_reshapes(graph: &Rewritten, mut value: Value) -> Value {
    while let Some(&Operator::Reshape { input }) = graph.operator(value) {
        value = input;
    }
    value
}

/// Splits the axes of `shape` at the axis boundaries of `source`, which has the same number of elements.
/// Returns each new size with the axis of `shape` that it came from.
fn refined(shape: &[u32], source: &[u32]) -> Vec<(u32, u32)> {
    let mut factors = Vec::new();
    for axis in 0..shape.len() {
        let (mut outer, inner) = (count(&shape[axis..]), count(&shape[axis + 1..]));
        for end in (1..source.len()).map(|own| count(&source[own..])) {
            if inner < end && end < outer && outer.is_multiple_of(end) && end.is_multiple_of(inner) {
                factors.push(((outer / end) as u32, axis as u32));
                outer = end;
            }
        }
        factors.push(((outer / inner) as u32, axis as u32));
    }
    if factors.len() <= MAX_RANK { factors } else { shape.iter().copied().zip(0..).collect() }
}

/// Adds the stages of one operation. Their float results are float32, whatever the operation's type.
struct Stages<'g, 'a> {
    graph: &'g mut Rewritten<'a>,
    like: Value,
}

impl Stages<'_, '_> {
    /// Adds all stages but the last, and returns the last. Returns `None` if the operation can be banded as
    /// it is.
    fn operation(&mut self, operation: &Operation, input: Value) -> Option<Operator> {
        let shape = self.shape(input);
        let has_few_rows = |axes: &[u32]| {
            let row: u64 = axes.iter().map(|&axis| u64::from(shape[axis as usize])).product();
            row > count(&shape) / row
        };
        if let Operation::Normalize { norm: Norm::Standard { epsilon }, axes, .. } = operation {
            let epsilon = f32::from_bits(*epsilon);
            return has_few_rows(axes)
                .then(|| self.normalization(input, axes, epsilon, Affine { scale: None, bias: None }, &[]));
        }
        match *operation.as_operator()? {
            Operator::Reduce { op, ref axes, .. } => Some(self.reduction(op, input, axes.clone())),
            Operator::Pool2d { op, size, window, layout, .. } => {
                let image = [2, 3].map(|axis| layout.axes()[axis] as u32);
                let is_global = window.padding == [0; 4] && size == image.map(|axis| shape[axis as usize]);
                let op = match op {
                    PoolOp::Average => ReduceOp::Mean,
                    PoolOp::L2 => ReduceOp::L2,
                    PoolOp::Max => ReduceOp::Max,
                };
                is_global.then(|| self.reduction(op, input, image.into()))
            }
            Operator::InstanceNormalization { affine, layout, epsilon, .. } => {
                let [_, channels, height, width] = layout.axes().map(|axis| axis as u32);
                Some(self.normalization(input, &[height, width], epsilon, affine, &[channels]))
            }
            Operator::LayerNormalization { affine, ref axes, epsilon, .. } => (has_few_rows(axes)
                && axes.is_sorted()
                && [affine.scale, affine.bias]
                    .iter()
                    .flatten()
                    .all(|&each| self.graph.sizes(each).is_none()))
            .then(|| self.normalization(input, axes, epsilon, affine, axes)),
            _ => None,
        }
    }

    /// Normalises on the axes that the input had before it was reshaped, because a group normalisation
    /// flattens its image.
    fn normalization(
        &mut self,
        input: Value,
        axes: &[u32],
        epsilon: f32,
        affine: Affine,
        affine_axes: &[u32],
    ) -> Operator {
        let varies = self.graph.sizes(input).is_some();
        let source = if varies { input } else { before_reshapes(self.graph, input) };
        let factors = refined(&self.shape(input), &self.shape(source));
        let shape = factors.iter().map(|&(size, _)| size).collect();
        let input =
            if varies { input } else { self.graph.add_like(input, Operator::Reshape { input }, shape) };
        let own_axes = (0..).zip(&factors).filter(|(_, (_, axis))| axes.contains(axis)).map(|(own, _)| own);
        let mut result = self.standardized(input, &Vec::from_iter(own_axes), epsilon);
        for (op, operand) in [(BinaryOp::Mul, affine.scale), (BinaryOp::Add, affine.bias)] {
            if let Some(operand) = operand {
                let shape =
                    factors.iter().map(|(size, axis)| if affine_axes.contains(axis) { *size } else { 1 });
                let operand = self.add(Operator::Reshape { input: operand }, shape.collect());
                result = self.binary(op, result, operand);
            }
        }
        Operator::Reshape { input: result }
    }

    fn shape(&self, value: Value) -> Vec<u32> {
        self.graph.descriptor(value).shape.clone()
    }

    fn add(&mut self, operator: Operator, shape: Vec<u32>) -> Value {
        let (own, origins) = (
            self.graph.descriptor(self.like).data_type,
            self.graph.calls[self.graph.producer(self.like)].origins.clone(),
        );
        let data_type = if own.is_float() { DataType::Float32 } else { own };
        let source = operator.operands().first().and_then(|&first| self.graph.sizes(first)).cloned();
        let value = self.graph.add(operator.into(), Descriptor::new(data_type, shape.clone()));
        if let Some(source) = source {
            // A stage keeps each axis of its first operand, or reduces it.
            let size = |(size, &own): (&Size, &u32)| if own == 1 { 1.into() } else { size.clone() };
            let sizes: Sizes = source.iter().zip(&shape).map(size).collect();
            if !sizes.iter().all(Size::is_fixed) {
                self.graph.sizes.insert(value, sizes);
            }
        }
        self.graph.calls.last_mut().expect("it has just been added").origins = origins;
        value
    }

    /// `b` broadcasts to `a`.
    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.add(Operator::Binary { op, a, b }, self.shape(a))
    }

    /// Adds the first stage and returns the second. The first reduces all of `axes` except one: the longest
    /// that is not the innermost.
    fn reduction(&mut self, op: ReduceOp, input: Value, axes: Vec<u32>) -> Operator {
        let mut shape = self.shape(input);
        let mut inner: Vec<u32> = axes.iter().copied().filter(|&axis| shape[axis as usize] > 1).collect();
        inner.sort_unstable();
        if inner.len() < 2 {
            return Operator::Reduce { op, input, axes };
        }
        let kept = (0..inner.len() - 1).rev().max_by_key(|&position| shape[inner[position] as usize]);
        inner.remove(kept.expect("there are two"));
        inner.iter().for_each(|&axis| shape[axis as usize] = 1);
        let (first, second) = match op {
            ReduceOp::L1 | ReduceOp::SumSquare => (op, ReduceOp::Sum),
            ReduceOp::LogSum => (ReduceOp::Sum, op),
            _ => (op, op),
        };
        let partial = self.add(Operator::Reduce { op: first, input, axes: inner }, shape);
        Operator::Reduce { op: second, input: partial, axes }
    }

    fn mean(&mut self, input: Value, axes: &[u32]) -> Value {
        let (second, mut shape) = (self.reduction(ReduceOp::Mean, input, axes.into()), self.shape(input));
        axes.iter().for_each(|&axis| shape[axis as usize] = 1);
        self.add(second, shape)
    }

    fn standardized(&mut self, input: Value, axes: &[u32], epsilon: f32) -> Value {
        let mean = self.mean(input, axes);
        let centred = self.binary(BinaryOp::Sub, input, mean);
        let squares = self.binary(BinaryOp::Mul, centred, centred);
        let variance = self.mean(squares, axes);
        let epsilon = self.add(Operator::Constant(Constant::from_bytes(epsilon.to_le_bytes())), vec![]);
        let padded = self.binary(BinaryOp::Add, variance, epsilon);
        let deviation = self.add(Operator::Unary { op: UnaryOp::Sqrt, input: padded }, self.shape(padded));
        self.binary(BinaryOp::Div, centred, deviation)
    }
}

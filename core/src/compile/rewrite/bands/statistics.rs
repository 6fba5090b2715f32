//! Takes the statistics of large values in two stages, so that the first keeps an axis to make bands along.

use super::super::Rewritten;
use crate::graph::{BinaryOp, Constant, DataType, Descriptor, Operator, PoolOp, ReduceOp, UnaryOp, Value};

pub(super) fn take_in_stages<'a>(
    graph: &mut Rewritten<'a>,
    is_large: impl Fn(&Rewritten<'a>, Value) -> bool,
) {
    for index in 0..graph.calls.len() {
        let (call, result) = (&graph.calls[index], graph.calls[index].outputs[0]);
        let Some(operator) = call.operation.as_operator() else { continue };
        let Some(&input) = operator.operands().first().filter(|&&input| is_large(graph, input)) else {
            continue;
        };
        let (operator, mut stages) = (operator.clone(), Stages { graph, like: result });
        let last = match operator {
            Operator::Reduce { op, axes, .. } => stages.reduction(op, input, axes),
            Operator::Pool2d { op, size, window, layout, .. } => {
                let image = [2, 3].map(|axis| layout.axes()[axis] as u32);
                let is_global =
                    window.padding == [0; 4] && size == image.map(|axis| stages.shape(input)[axis as usize]);
                let op = match op {
                    PoolOp::Average => ReduceOp::Mean,
                    PoolOp::L2 => ReduceOp::L2,
                    PoolOp::Max => ReduceOp::Max,
                };
                if !is_global {
                    continue;
                }
                stages.reduction(op, input, image.into())
            }
            Operator::InstanceNormalization { affine, layout, epsilon, .. } => {
                let [_, channels, height, width] = layout.axes();
                let mut result = stages.standardized(input, [height as u32, width as u32], epsilon);
                let mut by_channel = vec![1; 4];
                by_channel[channels] = stages.shape(input)[channels];
                for (op, operand) in [(BinaryOp::Mul, affine.scale), (BinaryOp::Add, affine.bias)] {
                    if let Some(operand) = operand {
                        let operand = stages.add(Operator::Reshape { input: operand }, by_channel.clone());
                        result = stages.binary(op, result, operand);
                    }
                }
                Operator::Unary { op: UnaryOp::Identity, input: result }
            }
            _ => continue,
        };
        graph.calls[index].operation = last.into();
    }
    graph.tidy();
}

/// Adds the steps of one operation. Floats among them keep float32's range and digits.
struct Stages<'g, 'a> {
    graph: &'g mut Rewritten<'a>,
    like: Value,
}

impl Stages<'_, '_> {
    fn shape(&self, value: Value) -> Vec<u32> {
        self.graph.descriptor(value).shape.clone()
    }

    fn add(&mut self, operator: Operator, shape: Vec<u32>) -> Value {
        let (own, origins) = (
            self.graph.descriptor(self.like).data_type,
            self.graph.calls[self.graph.producer(self.like)].origins.clone(),
        );
        let data_type = if own.is_float() { DataType::Float32 } else { own };
        let value = self.graph.add(operator.into(), Descriptor::new(data_type, shape));
        self.graph.calls.last_mut().expect("it has just been added").origins = origins;
        value
    }

    /// `b` broadcasts to `a`.
    fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.add(Operator::Binary { op, a, b }, self.shape(a))
    }

    /// Adds the first stage, which keeps the outermost of `axes`, and gives the second.
    fn reduction(&mut self, op: ReduceOp, input: Value, axes: Vec<u32>) -> Operator {
        let mut shape = self.shape(input);
        let mut inner: Vec<u32> = axes.iter().copied().filter(|&axis| shape[axis as usize] > 1).collect();
        inner.sort_unstable();
        if inner.len() < 2 {
            return Operator::Reduce { op, input, axes };
        }
        inner.remove(0);
        inner.iter().for_each(|&axis| shape[axis as usize] = 1);
        let (first, second) = match op {
            ReduceOp::L1 | ReduceOp::SumSquare => (op, ReduceOp::Sum),
            ReduceOp::LogSum => (ReduceOp::Sum, op),
            _ => (op, op),
        };
        let partial = self.add(Operator::Reduce { op: first, input, axes: inner }, shape);
        Operator::Reduce { op: second, input: partial, axes }
    }

    fn mean(&mut self, input: Value, axes: [u32; 2]) -> Value {
        let (second, mut shape) = (self.reduction(ReduceOp::Mean, input, axes.into()), self.shape(input));
        axes.iter().for_each(|&axis| shape[axis as usize] = 1);
        self.add(second, shape)
    }

    fn standardized(&mut self, input: Value, axes: [u32; 2], epsilon: f32) -> Value {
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

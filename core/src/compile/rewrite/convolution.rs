//! Fuses a convolution with the concatenation before it and the pooling after it, so that neither the
//! concatenated input nor the unpooled result is stored.

use super::{FusedConvolution, Rewritten};
use crate::graph::{Operator, PoolOp, UnaryOp, Value, Window};

/// The most pieces of an input. Each has a loop of its own in the shader.
const MAX_PIECES: u32 = 5;

/// The only pooling window that can be fused. Its size must also be 2x2.
const HALVING: Window = Window { padding: [0; 4], strides: [2, 2], dilations: [1, 1] };

pub(super) fn take_in_concatenations(graph: &mut Rewritten) {
    // A piece and its part of the filter take two bindings, and so do the bias and the result.
    let most = MAX_PIECES.min((graph.traits.target.max_storage_buffers / 2).saturating_sub(1)) as usize;
    for index in 0..graph.calls.len() {
        let Some(mut fused) = graph.dense_convolution(graph.calls[index].outputs[0]) else { continue };
        let joined = fused.convolution.input;
        if let Some(Operator::Concat { inputs, axis }) = graph.operator(joined)
            && *axis as usize == fused.convolution.input_layout.axes()[1]
            && inputs.len() <= most
            && graph.readers(joined) == 1
            && !graph.is_constant(joined)
        {
            (fused.convolution.input, fused.further_inputs) = (inputs[0], inputs[1..].into());
            let origins = graph.calls[graph.producer(joined)].origins.clone();
            graph.calls[index].origins.extend(origins);
            graph.calls[index].operation = fused.into();
        }
    }
}

/// A max pooling commutes with a non-decreasing activation, so it moves in front of it. The activation then
/// has a quarter of the work.
pub(super) fn take_in_poolings(graph: &mut Rewritten) {
    for index in 0..graph.calls.len() {
        let pooled = graph.calls[index].outputs[0];
        let Some(&Operator::Pool2d { op, input, size: [2, 2], window: HALVING, layout }) =
            graph.operator(pooled)
        else {
            continue;
        };
        let activation = graph.operator(input).filter(|&own| op == PoolOp::Max && never_falls(own)).cloned();
        let source = activation.as_ref().map_or(input, |activation| activation.operands()[0]);
        let Some(mut fused) = graph.dense_convolution(source) else { continue };
        let (shape, full) = (graph.descriptor(pooled).shape.clone(), &graph.descriptor(source).shape);
        let [whole, halved] = [source, pooled].map(|value| graph.sizes_or_shape(value));
        let is_inside = |axis: usize| 2 * shape[axis] <= full[axis] && halved[axis] == whole[axis].divided(2);
        let fits = op != PoolOp::L2
            && fused.pooling.is_none()
            && fused.convolution.input_layout == layout
            && layout.axes()[2..].iter().all(|&axis| is_inside(axis))
            && [input, source].iter().all(|&value| graph.readers(value) == 1);
        if !fits {
            continue;
        }
        fused.pooling = Some(op);
        let result = graph.add_like(source, fused, shape);
        let mut last = activation.unwrap_or(Operator::Unary { op: UnaryOp::Identity, input });
        *last.operands_mut()[0] = result;
        let (origins, own) = (graph.calls[graph.producer(input)].origins.clone(), graph.producer(result));
        let pooling = std::mem::replace(&mut graph.calls[index].origins, origins);
        graph.calls[own].origins.extend(pooling);
        graph.calls[index].operation = last.into();
        graph.values[result.index()].readers = 1;
        graph.sizes.extend(graph.sizes(pooled).cloned().map(|sizes| (result, sizes)));
    }
}

fn never_falls(operator: &Operator) -> bool {
    match *operator {
        Operator::Unary {
            op: UnaryOp::Relu | UnaryOp::Sigmoid | UnaryOp::Softplus | UnaryOp::Tanh, ..
        }
        | Operator::Clamp { .. } => true,
        Operator::Unary { op: UnaryOp::Elu { alpha } | UnaryOp::LeakyRelu { alpha }, .. } => alpha > 0.0,
        _ => false,
    }
}

impl Rewritten<'_> {
    /// The convolution that produces `value`, if it has a single group and is not constant.
    fn dense_convolution(&self, value: Value) -> Option<FusedConvolution> {
        let fused = self.calls[self.producer(value)].operation.to_convolution()?;
        (fused.convolution.groups == 1 && !self.is_constant(value)).then_some(fused)
    }
}

//! Keeps the temporaries around a convolution small, whatever the budget, by giving it strips of a large image.

use super::{Divider, TooFine, is_activation};
use crate::compile::rewrite::Rewritten;
use crate::graph::{InterpolationMode, Operator, Value};
use crate::kernel::schedule::Winograd;

impl Rewritten<'_> {
    /// Divides convolutions into strips, so that these temporaries stay within `limit` bytes:
    /// - the buffers of Winograd's method, if `may_spread` allows that method;
    /// - values that cannot be fused: a bilinear upsampling before a convolution, and a result that is only
    ///   pooled.
    pub(in crate::compile) fn divide_into_strips(
        &mut self,
        limit: u64,
        may_spread: bool,
    ) -> Result<(), TooFine> {
        let transient = self.transient_values();
        let load = |graph: &Self, value: Value, shape: &[u32]| {
            let own = if transient[value.index()] { graph.bytes(value, shape) } else { 0 };
            own.max(if may_spread { graph.winograd_bytes(value, shape) } else { 0 }) as f64 / limit as f64
        };
        let is_large = |graph: &Self, value| load(graph, value, &graph.descriptor(value).shape) > 1.0;
        let mut loose: Vec<bool> =
            (0..).zip(&transient).map(|(index, &own)| own && is_large(self, Value(index))).collect();
        // An activation joins the strips, so that it is still fused with the convolution.
        let operators = self.calls.iter().filter_map(|call| call.operation.as_operator());
        for value in operators.filter(|operator| is_activation(operator)).flat_map(Operator::operands) {
            loose[value.index()] |= self.readers(value) == 1 && is_large(self, value);
        }
        Divider { spread: vec![false; loose.len()], loose, load: &load }.run(self, is_large)
    }

    /// For each value, whether it only connects a bilinear resampling to a convolution, or a convolution to a
    /// pooling.
    fn transient_values(&self) -> Vec<bool> {
        let mut transient = vec![false; self.value_count()];
        let is_private = |value: &Value| self.readers(*value) == 1 && !self.is_constant(*value);
        for call in &self.calls {
            if let Some(fused) = call.operation.to_convolution() {
                for input in fused.inputs().filter(is_private) {
                    transient[input.index()] = self.calls[self.producer(input)].operation.interpolation()
                        == Some(InterpolationMode::Linear);
                }
            } else if let Some(&Operator::Pool2d { input, .. }) = call.operation.as_operator() {
                let activation = self.operator(input).filter(|operator| is_activation(operator));
                let source = activation.map_or(input, |activation| activation.operands()[0]);
                if [input, source].iter().all(is_private)
                    && self.calls[self.producer(source)].operation.to_convolution().is_some()
                {
                    (transient[input.index()], transient[source.index()]) = (true, true);
                }
            }
        }
        transient
    }

    /// The largest buffer that Winograd's method would need for a part of `value`, or 0 if it is not used.
    fn winograd_bytes(&self, value: Value, shape: &[u32]) -> u64 {
        let call = &self.calls[self.producer(value)];
        let Some(fused) = call.operation.to_convolution() else { return 0 };
        let (convolution, pooled) = (fused.convolution, fused.pooled());
        let filter = self.descriptor(convolution.filter);
        let [outputs, inputs, height, width] =
            convolution.filter_layout.axes().map(|axis| filter.shape[axis]);
        let [batch, _, rows, columns] = convolution.input_layout.axes().map(|axis| shape[axis]);
        let problem = Winograd {
            taps: [height, width],
            window: convolution.window,
            groups: convolution.groups,
            channels: [inputs, outputs],
            is_float16: call.rounds_factors || filter.data_type.bits() == 16,
        };
        let is_weight = self.is_constant(convolution.filter) && !self.is_constant(value);
        let tile = problem.tile(self.traits).filter(|_| is_weight);
        tile.map_or(0, |tile| problem.bytes(self.traits, tile, [batch, pooled * rows, pooled * columns]))
    }
}

//! Finds the batch normalisations that can be folded into the weights of the convolution before them.

use super::{FoldedNormalization, FusedConvolution, Rewritten};
use crate::graph::{DataType, Operator};

pub(super) fn fold(graph: &mut Rewritten) {
    graph.replace_each(|matcher, result| {
        matcher.behind(result, |matcher, operator| {
            let Operator::BatchNormalization { input, mean, variance, affine, axis, epsilon } = *operator
            else {
                return None;
            };
            let convolution = matcher.behind(input, |_, operator| match operator {
                Operator::Conv2d(convolution) => Some(*convolution),
                _ => None,
            })?;
            let graph = matcher.graph;
            let mut factors = [convolution.filter, variance].into_iter().chain(affine.scale);
            // Rescaled float16 weights would lose precision, so there the normalisation stays an epilogue.
            let folds = graph.descriptor(input).data_type == DataType::Float32
                && graph.readers(input) == 1
                && convolution.input_layout.axes()[1] == axis as usize
                && factors.all(|value| graph.is_constant(value));
            let normalization = Some(FoldedNormalization { mean, variance, affine, epsilon });
            folds.then(|| FusedConvolution { normalization, ..FusedConvolution::new(convolution) }.into())
        })
    });
}

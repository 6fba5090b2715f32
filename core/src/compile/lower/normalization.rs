//! Softmax and the normalisations.

use super::Lowering;
use super::convolution::NchwConvolution;
use super::sizes::Lengths;
use crate::compile::rewrite::FoldedNormalization;
use crate::graph::{Affine, DataType, ReduceOp, Value};
use crate::kernel::primitive::{self, Edge, Fold, Func, NodeId, Norm, Primitive};
use crate::kernel::schedule::Team;

impl Lowering<'_> {
    /// Normalises over `axes`, then applies a scale and a bias that lie along `affine_axes`.
    pub(super) fn standardize(
        &mut self,
        input: Value,
        axes: &[usize],
        epsilon: f32,
        affine: Affine,
        affine_axes: &[usize],
    ) -> NodeId {
        let normal = self.normalize(Norm::Standard { epsilon: epsilon.to_bits() }, input, axes);
        let shape = self.shape(normal);
        let [scale, bias] = [affine.scale, affine.bias]
            .map(|operand| operand.map(|operand| self.spread(self.id(operand), &shape, affine_axes)));
        self.scale_and_shift(normal, scale, bias)
    }

    pub(super) fn normalize(&mut self, norm: Norm, input: Value, axes: &[usize]) -> NodeId {
        let (mut x, lengths) = (self.id(input), self.lengths(input));
        if norm == Norm::Softmax {
            x = self.masked(x, &lengths, axes, Fold::Max.neutral(self.data_type(x)));
        } else if lengths.vary(axes) {
            return self.normalize_in_stages(norm, x, &lengths, axes);
        }
        self.by_rows(x, axes, |this, x| {
            let shape = this.shape(x);
            let (rows, length) = (shape[0].into(), shape[1].into());
            let team = Team::choose(this.traits, rows, length, this.out.graph.innermost_axis(x) == Some(1));
            if team.parts(this.traits, rows, length) <= 8 && team.can_walk(this.traits, length) {
                let real = axes.first().and_then(|&axis| lengths.of(axis));
                this.with_loop_length(real, |this| {
                    this.node(Primitive::Normalize(norm), &[x], DataType::Float32, &shape)
                })
            } else {
                this.normalize_in_stages(norm, x, &Lengths::default(), &[1])
            }
        })
    }

    /// Normalises with separate reductions, for rows that are too long for one team or whose length varies.
    fn normalize_in_stages(&mut self, norm: Norm, x: NodeId, lengths: &Lengths, axes: &[usize]) -> NodeId {
        let (epsilon, centred, again) = match norm {
            Norm::Softmax => {
                let greatest = self.reduce(ReduceOp::Max, x, lengths, axes);
                let shifted = self.map(Func::Sub, [x, greatest]);
                let again = self.recompute(shifted);
                let [weights, again] = [shifted, again].map(|shifted| self.map(Func::Exp, [shifted]));
                let total = self.reduce(ReduceOp::Sum, weights, lengths, axes);
                return self.map(Func::Div, [again, total]);
            }
            Norm::Standard { epsilon } => {
                let mean = self.mean_of_rows(x, lengths, axes);
                let centred = self.map(Func::Sub, [x, mean]);
                (epsilon, centred, self.recompute(centred))
            }
            Norm::RootMeanSquare { epsilon } => (epsilon, x, x),
        };
        let squares = self.map(Func::Mul, [centred, centred]);
        let variance = self.reduce(ReduceOp::Mean, squares, lengths, axes);
        let deviation = self.deviation(variance, f32::from_bits(epsilon));
        self.map(Func::Div, [again, deviation])
    }

    /// The mean of each row. It is exact for a row of equal elements, whose rounding error a tiny epsilon
    /// would otherwise magnify.
    fn mean_of_rows(&mut self, x: NodeId, lengths: &Lengths, axes: &[usize]) -> NodeId {
        let (shape, mut ends) = (self.shape(x), [x, x]);
        for &axis in axes {
            let last = primitive::AffineRule::fixed(i64::from(shape[axis]) - 1);
            let last =
                lengths.of(axis).map_or(last.clone(), |length| last.edge(Edge::Clamp).within(Some(length)));
            ends = [self.narrow(ends[0], axis, 0, 1), self.along(ends[1], axis, 1, last, 0)];
        }
        let (may_be_flat, zero) = (self.map(Func::Equal, ends), self.float(0.0));
        let level = self.map(Func::Select, [may_be_flat, ends[0], zero]);
        let above = self.map(Func::Sub, [x, level]);
        let mean = self.reduce(ReduceOp::Mean, above, lengths, axes);
        self.map(Func::Add, [level, mean])
    }

    fn deviation(&mut self, variance: NodeId, epsilon: f32) -> NodeId {
        let padded = self.map_with(Func::Add, variance, epsilon);
        self.map(Func::Sqrt, [padded])
    }

    /// What a batch normalisation multiplies each channel by.
    fn batch_factor(&mut self, variance: NodeId, affine: Affine, epsilon: f32) -> NodeId {
        let scale = match affine.scale {
            Some(scale) => self.id(scale),
            None => self.float(1.0),
        };
        let deviation = self.deviation(variance, epsilon);
        self.map(Func::Div, [scale, deviation])
    }

    pub(super) fn fold_normalization(
        &mut self,
        convolution: &mut NchwConvolution,
        folded: FoldedNormalization,
    ) {
        let FoldedNormalization { mean, variance, affine, epsilon } = folded;
        let factor = self.batch_factor(self.id(variance), affine, epsilon);
        let by_filter = self.spread(factor, &self.shape(convolution.filter), &[0]);
        convolution.filter = self.map(Func::Mul, [convolution.filter, by_filter]);
        let centred = match convolution.bias {
            Some(own) => self.map(Func::Sub, [own, self.id(mean)]),
            None => self.map(Func::Neg, [self.id(mean)]),
        };
        let bias = affine.bias.map(|bias| self.id(bias));
        convolution.bias = Some(self.scale_and_shift(centred, Some(factor), bias));
    }

    pub(super) fn batch_normalization(
        &mut self,
        input: Value,
        statistics: [Value; 2],
        affine: Affine,
        axis: usize,
        epsilon: f32,
    ) -> NodeId {
        let (x, [mean, variance]) = (self.id(input), statistics.map(|value| self.id(value)));
        let (shape, bias) = (self.shape(x), affine.bias.map(|bias| self.id(bias)));
        let factor = self.batch_factor(variance, affine, epsilon);
        let [mean, factor] = [mean, factor].map(|vector| self.spread(vector, &shape, &[axis]));
        let bias = bias.map(|bias| self.spread(bias, &shape, &[axis]));
        let centred = self.map(Func::Sub, [x, mean]);
        self.scale_and_shift(centred, Some(factor), bias)
    }
}

//! Softmax and the normalisations.

use super::Lowering;
use super::convolution::Convolution;
use crate::compile::rewrite::FoldedNormalization;
use crate::graph::{Affine, DataType, ReduceOp, Value};
use crate::kernel::primitive::{Func, Id, Norm, Op};
use crate::kernel::schedule::Team;

impl Lowering<'_> {
    pub(super) fn softmax(&mut self, x: Id, axis: usize) -> Id {
        self.normalize(Norm::Softmax, x, &[axis])
    }

    /// Normalises over `axes`, then applies a scale and a bias that lie along `affine_axes`.
    pub(super) fn standardize(
        &mut self,
        x: Id,
        axes: &[usize],
        epsilon: f32,
        affine: Affine,
        affine_axes: &[usize],
    ) -> Id {
        let normal = self.normalize(Norm::Standard { epsilon: epsilon.to_bits() }, x, axes);
        let shape = self.shape(x);
        let [scale, bias] = [affine.scale, affine.bias]
            .map(|operand| operand.map(|operand| self.spread(self.id(operand), &shape, affine_axes)));
        self.scale_and_shift(normal, scale, bias)
    }

    pub(super) fn normalize(&mut self, norm: Norm, x: Id, axes: &[usize]) -> Id {
        self.by_rows(x, axes, |this, x| {
            let shape = this.shape(x);
            let (rows, length) = (shape[0].into(), shape[1].into());
            let team = Team::choose(this.traits, rows, length, this.out.graph.innermost_axis(x) == Some(1));
            if team.parts(this.traits, rows, length) <= 8 && team.can_walk(this.traits, length) {
                this.node(Op::Normalize(norm), &[x], DataType::Float32, &shape)
            } else {
                this.normalize_in_stages(norm, x)
            }
        })
    }

    /// For rows too long for one team.
    fn normalize_in_stages(&mut self, norm: Norm, x: Id) -> Id {
        let (epsilon, centred, again) = match norm {
            Norm::Softmax => {
                let greatest = self.reduce(ReduceOp::Max, x, &[1]);
                let shifted = self.map(Func::Sub, [x, greatest]);
                let again = self.recompute(shifted);
                let [weights, again] = [shifted, again].map(|shifted| self.map(Func::Exp, [shifted]));
                let total = self.reduce(ReduceOp::Sum, weights, &[1]);
                return self.map(Func::Div, [again, total]);
            }
            Norm::Standard { epsilon } => {
                let mean = self.mean_of_rows(x);
                let centred = self.map(Func::Sub, [x, mean]);
                (epsilon, centred, self.recompute(centred))
            }
            Norm::RootMeanSquare { epsilon } => (epsilon, x, x),
        };
        let squares = self.map(Func::Mul, [centred, centred]);
        let variance = self.reduce(ReduceOp::Mean, squares, &[1]);
        let deviation = self.deviation(variance, f32::from_bits(epsilon));
        self.map(Func::Div, [again, deviation])
    }

    /// Exact for a flat row, whose rounding error a tiny epsilon would magnify.
    fn mean_of_rows(&mut self, x: Id) -> Id {
        let [first, last] = [0, self.shape(x)[1] - 1].map(|position| self.narrow(x, 1, position, 1));
        let (may_be_flat, zero) = (self.map(Func::Equal, [first, last]), self.float(0.0));
        let level = self.map(Func::Select, [may_be_flat, first, zero]);
        let above = self.map(Func::Sub, [x, level]);
        let mean = self.reduce(ReduceOp::Mean, above, &[1]);
        self.map(Func::Add, [level, mean])
    }

    fn deviation(&mut self, variance: Id, epsilon: f32) -> Id {
        let padded = self.map_with(Func::Add, variance, epsilon);
        self.map(Func::Sqrt, [padded])
    }

    /// What a batch normalisation multiplies each channel by.
    fn batch_factor(&mut self, variance: Id, affine: Affine, epsilon: f32) -> Id {
        let scale = match affine.scale {
            Some(scale) => self.id(scale),
            None => self.float(1.0),
        };
        let deviation = self.deviation(variance, epsilon);
        self.map(Func::Div, [scale, deviation])
    }

    pub(super) fn fold_normalization(&mut self, convolution: &mut Convolution, folded: FoldedNormalization) {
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
    ) -> Id {
        let (x, [mean, variance]) = (self.id(input), statistics.map(|value| self.id(value)));
        let (shape, bias) = (self.shape(x), affine.bias.map(|bias| self.id(bias)));
        let factor = self.batch_factor(variance, affine, epsilon);
        let [mean, factor] = [mean, factor].map(|vector| self.spread(vector, &shape, &[axis]));
        let bias = bias.map(|bias| self.spread(bias, &shape, &[axis]));
        let centred = self.map(Func::Sub, [x, mean]);
        self.scale_and_shift(centred, Some(factor), bias)
    }
}

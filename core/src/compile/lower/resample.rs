//! `resample2d`, as gathers by tables that the host works out.

use super::Lowering;
use crate::compile::rewrite::Resample;
use crate::compile::sampling::Sampling;
use crate::graph::{DataType, InterpolationMode};
use crate::kernel::primitive::{Affine, Func, Id};

impl Lowering<'_> {
    pub(super) fn resample(&mut self, Resample { input, mode, axes }: Resample, shape: &[u32]) -> Id {
        let x = self.id(input);
        let mut axes = Vec::from_iter(axes.into_iter().filter(|(_, sampling)| !sampling.keeps_size()));
        // Shrinking first keeps what lies between the two axes no larger than the input or the result.
        axes.sort_by_key(|(_, sampling)| sampling.enlarges());
        if mode == InterpolationMode::NearestNeighbor || axes.is_empty() {
            return axes.iter().fold(x, |x, &(axis, sampling)| self.nearest(x, axis, sampling, shape[axis]));
        }
        let blended = self.blend(x, &axes, shape);
        if self.data_type(x).is_float() {
            return blended;
        }
        let rounded = self.map(Func::RoundEven, [blended]);
        self.cast(rounded, self.data_type(x))
    }

    fn nearest(&mut self, x: Id, axis: usize, sampling: Sampling, size: u32) -> Id {
        if let Some(repeats) = sampling.repeats(InterpolationMode::NearestNeighbor) {
            return self.along(x, axis, size, Affine::of(axis).divided(repeats), 0);
        }
        let sources = Vec::from_iter((0..size).map(|at| sampling.nearest(at)));
        let sources = self.table(DataType::Uint32, &sources);
        self.gather(x, sources, axis)
    }

    /// Interpolates along `axes`. The corners are gathered first, so that no intermediate is needed.
    fn blend(&mut self, x: Id, axes: &[(usize, Sampling)], shape: &[u32]) -> Id {
        let Some((&(axis, sampling), rest)) = axes.split_first() else {
            return self.cast(x, DataType::Float32);
        };
        let places = Vec::from_iter((0..shape[axis]).map(|at| sampling.between(at)));
        let fractions = Vec::from_iter(places.iter().map(|(_, fraction)| fraction.to_bits()));
        let fraction = self.table(DataType::Float32, &fractions);
        let fraction = self.spread(fraction, shape, &[axis]);
        let [low, high] = [0, 1].map(|side| {
            let sources = Vec::from_iter(places.iter().map(|(sources, _)| sources[side]));
            let sources = self.table(DataType::Uint32, &sources);
            let corner = self.gather(x, sources, axis);
            self.blend(corner, rest, shape)
        });
        let rise = self.map(Func::Sub, [high, low]);
        self.map(Func::Fma, [rise, fraction, low])
    }
}

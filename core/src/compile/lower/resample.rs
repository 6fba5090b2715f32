//! `resample2d`. The host works out each axis's coordinates exactly, in integers.

use super::Lowering;
use crate::graph::{DataType, InterpolationMode};
use crate::kernel::primitive::{Affine, Func, Id};

impl Lowering<'_> {
    pub(super) fn resample(&mut self, x: Id, mode: InterpolationMode, axes: &[usize], shape: &[u32]) -> Id {
        let own = self.shape(x);
        let mut axes: Vec<usize> = axes.iter().copied().filter(|&axis| own[axis] != shape[axis]).collect();
        // Shrinking first keeps what lies between the two axes no larger than the input or the result.
        axes.sort_by_key(|&axis| shape[axis] > own[axis]);
        if mode == InterpolationMode::NearestNeighbor || axes.is_empty() {
            return axes.iter().fold(x, |x, &axis| self.nearest(x, axis, shape[axis]));
        }
        let blended = self.blend(x, &axes, shape);
        if self.data_type(x).is_float() {
            return blended;
        }
        let rounded = self.map(Func::RoundEven, [blended]);
        self.cast(rounded, self.data_type(x))
    }

    fn nearest(&mut self, x: Id, axis: usize, size: u32) -> Id {
        let from = self.shape(x)[axis];
        if size.is_multiple_of(from) {
            return self.along(x, axis, size, Affine::of(axis).divided(size / from), 0);
        }
        let (from, to) = (u64::from(from), u64::from(size));
        let sources: Vec<u32> = (0..to).map(|at| (((2 * at + 1) * from - 1) / (2 * to)) as u32).collect();
        let sources = self.table(DataType::Uint32, &sources);
        self.gather(x, sources, axis)
    }

    /// Interpolates along `axes`. The corners are gathered first, so that no intermediate is needed.
    fn blend(&mut self, x: Id, axes: &[usize], shape: &[u32]) -> Id {
        let Some((&axis, rest)) = axes.split_first() else { return self.cast(x, DataType::Float32) };
        let (from, to) = (u64::from(self.shape(x)[axis]), u64::from(shape[axis]));
        // Positions count in steps of 1 / (2 * to).
        let positions = (0..to).map(|at| ((2 * at + 1) * from).saturating_sub(to).min((from - 1) * 2 * to));
        let below: Vec<u32> = positions.clone().map(|at| (at / (2 * to)) as u32).collect();
        let above: Vec<u32> = positions.clone().map(|at| at.div_ceil(2 * to) as u32).collect();
        let fractions = positions.map(|at| (((at % (2 * to)) as f64 / (2 * to) as f64) as f32).to_bits());
        let fraction = self.table(DataType::Float32, &fractions.collect::<Vec<_>>());
        let fraction = self.spread(fraction, shape, &[axis]);
        let [low, high] = [below, above].map(|sources| {
            let sources = self.table(DataType::Uint32, &sources);
            let corner = self.gather(x, sources, axis);
            self.blend(corner, rest, shape)
        });
        let rise = self.map(Func::Sub, [high, low]);
        self.map(Func::Fma, [rise, fraction, low])
    }
}

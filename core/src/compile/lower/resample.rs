//! `resample2d`, as gathers. The host works out the coordinates, or a kernel does if the ratio of the sizes varies.

use super::Lowering;
use super::sizes::Lengths;
use crate::compile::rewrite::{Resample, Stretch};
use crate::graph::{DataType, InterpolationMode, Size};
use crate::kernel::primitive::{AffineRule, Func, NodeId, Primitive};

impl Lowering<'_> {
    pub(super) fn resample(
        &mut self,
        Resample { input, mode, stretches }: &Resample,
        shape: &[u32],
    ) -> NodeId {
        let (x, mut stretches) = (self.id(*input), stretches.clone());
        // Shrinking before enlarging keeps the intermediate value no larger than the input or the result.
        stretches.sort_by_key(|stretch| stretch.sampling.enlarges());
        if *mode == InterpolationMode::NearestNeighbor || stretches.is_empty() {
            return stretches.iter().fold(x, |x, stretch| self.nearest(x, stretch, shape[stretch.axis]));
        }
        let blended = self.blend(x, &self.lengths(*input), &stretches, shape);
        if self.data_type(x).is_float() {
            return blended;
        }
        let rounded = self.map(Func::RoundEven, [blended]);
        self.cast(rounded, self.data_type(x))
    }

    fn nearest(&mut self, x: NodeId, &Stretch { axis, sampling, ref sizes }: &Stretch, count: u32) -> NodeId {
        let sources = match (sizes, sampling.repeats(InterpolationMode::NearestNeighbor)) {
            (None, Some(repeats)) => {
                return self.along(x, axis, count, AffineRule::of(axis).divided(repeats), 0);
            }
            (None, None) => {
                self.table(DataType::Uint32, &Vec::from_iter((0..count).map(|at| sampling.nearest(at))))
            }
            (Some([from, to]), _) => {
                let centres = self.centres(from, count);
                let before = self.with_size(Func::Sub, centres, 1.into());
                self.with_size(Func::Div, before, to.clone() * 2)
            }
        };
        self.gather(x, sources, axis)
    }

    /// Interpolates along each of `stretches`. The corners are gathered first, so that no intermediate is needed.
    fn blend(&mut self, x: NodeId, lengths: &Lengths, stretches: &[Stretch], shape: &[u32]) -> NodeId {
        let Some((&Stretch { axis, sampling, ref sizes }, rest)) = stretches.split_first() else {
            return self.cast(x, DataType::Float32);
        };
        let (sources, fraction) = match sizes {
            Some([from, to]) => self.neighbours(from, to, shape[axis]),
            None => {
                let places = Vec::from_iter((0..shape[axis]).map(|at| sampling.between(at)));
                let fractions = Vec::from_iter(places.iter().map(|(_, fraction)| fraction.to_bits()));
                let fraction = self.table(DataType::Float32, &fractions);
                let sources = [0, 1].map(|side| {
                    let sources = Vec::from_iter(places.iter().map(|(sources, _)| sources[side]));
                    let sources = self.table(DataType::Uint32, &sources);
                    lengths.of(axis).map_or(sources, |length| self.with_size(Func::Min, sources, length - 1))
                });
                (sources, fraction)
            }
        };
        let fraction = self.spread(fraction, shape, &[axis]);
        let [low, high] = sources.map(|sources| {
            let corner = self.gather(x, sources, axis);
            self.blend(corner, lengths, rest, shape)
        });
        let rise = self.map(Func::Sub, [high, low]);
        self.map(Func::Fma, [rise, fraction, low])
    }

    /// `Sampling::between` for each of `count` results, on the device.
    fn neighbours(&mut self, from: &Size, to: &Size, count: u32) -> ([NodeId; 2], NodeId) {
        let (unit, centres) = (to.clone() * 2, self.centres(from, count));
        let inside = self.with_size(Func::Max, centres, to.clone());
        let positions = self.with_size(Func::Sub, inside, to.clone());
        let positions = self.with_size(Func::Min, positions, (from.clone() - 1) * &unit);
        let next = self.with_size(Func::Add, positions, unit.clone() - 1);
        let sources = [positions, next].map(|position| self.with_size(Func::Div, position, unit.clone()));
        let passed = self.with_size(Func::Mul, sources[0], unit.clone());
        let rest = self.map(Func::Sub, [positions, passed]);
        let rest = self.cast(rest, DataType::Float32);
        (sources, self.with_size(Func::Div, rest, unit))
    }

    /// `Sampling::centre` for each of `count` results, on the device.
    fn centres(&mut self, from: &Size, count: u32) -> NodeId {
        let position = self.node(Primitive::Iota(0), &[], DataType::Uint32, &[count]);
        let start = self.with_size(Func::Mul, position, from.clone() * 2);
        self.with_size(Func::Add, start, from.clone())
    }

    fn with_size(&mut self, func: Func, x: NodeId, size: Size) -> NodeId {
        let size = self.size(size, self.data_type(x));
        self.map(func, [x, size])
    }
}

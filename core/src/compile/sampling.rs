//! The coordinates of `resample2d` along one axis, worked out exactly, in integers.

use std::ops::Range;

use crate::graph::InterpolationMode;

/// Resamples an axis of `from` elements to `to` elements. In a band, sources are counted from `first_source`
/// and results from `first_result`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Sampling {
    from: u64,
    to: u64,
    first_source: u32,
    first_result: u32,
}

impl Sampling {
    pub fn whole(from: u32, to: u32) -> Self {
        Self { from: from.into(), to: to.into(), first_source: 0, first_result: 0 }
    }

    pub fn enlarges(self) -> bool {
        self.to > self.from
    }

    /// How many times each source is repeated, if the resampling is a plain repetition.
    pub fn repeats(self, mode: InterpolationMode) -> Option<u32> {
        let is_copied = mode == InterpolationMode::NearestNeighbor;
        (is_copied && self.to.is_multiple_of(self.from)).then_some((self.to / self.from) as u32)
    }

    pub fn nearest(self, result: u32) -> u32 {
        ((self.centre(result) - 1) / (2 * self.to)) as u32 - self.first_source
    }

    /// The two sources that a result lies between, and the weight of the second.
    pub fn between(self, result: u32) -> ([u32; 2], f32) {
        let unit = 2 * self.to;
        let position = self.centre(result).saturating_sub(self.to).min((self.from - 1) * unit);
        let sources = [position / unit, position.div_ceil(unit)].map(|at| at as u32 - self.first_source);
        (sources, ((position % unit) as f64 / unit as f64) as f32)
    }

    /// Restricts the sampling to a band that contains the results `wanted`. Returns the band's ranges of
    /// results and of sources.
    pub fn narrow(&mut self, mode: InterpolationMode, wanted: &Range<u32>) -> (Range<u32>, Range<u32>) {
        let (first, last) = (wanted.start, wanted.end - 1);
        let sources = match mode {
            InterpolationMode::NearestNeighbor => self.nearest(first)..self.nearest(last) + 1,
            InterpolationMode::Linear => {
                let ([lowest, _], _) = self.between(first);
                let ([_, highest], _) = self.between(last);
                lowest..highest + 1
            }
        };
        let results = match self.repeats(mode) {
            Some(repeats) => sources.start * repeats..sources.end * repeats,
            None => wanted.clone(),
        };
        self.first_source += sources.start;
        self.first_result += results.start;
        (results, sources)
    }

    /// The position of a result's centre from the start of the axis, in units of `1 / (2 * to)` source
    /// elements.
    fn centre(self, result: u32) -> u64 {
        (2 * u64::from(self.first_result + result) + 1) * self.from
    }
}

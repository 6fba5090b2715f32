//! The coordinates of `resample2d` along one axis, worked out exactly, in integers.

use std::ops::Range;

use crate::graph::InterpolationMode;

/// An axis of `from` elements becomes one of `to`. A band has a range of each, from where it counts.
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

    /// How often each source is repeated, if that is all that happens.
    pub fn repeats(self, mode: InterpolationMode) -> Option<u32> {
        let is_copied = mode == InterpolationMode::NearestNeighbor;
        (is_copied && self.to.is_multiple_of(self.from)).then_some((self.to / self.from) as u32)
    }

    pub fn nearest(self, result: u32) -> u32 {
        ((self.centre(result) - 1) / (2 * self.to)) as u32 - self.first_source
    }

    /// The two sources that a result lies between, and the share of the second.
    pub fn between(self, result: u32) -> ([u32; 2], f32) {
        let unit = 2 * self.to;
        let position = self.centre(result).saturating_sub(self.to).min((self.from - 1) * unit);
        let sources = [position / unit, position.div_ceil(unit)].map(|at| at as u32 - self.first_source);
        (sources, ((position % unit) as f64 / unit as f64) as f32)
    }

    /// Becomes the sampling of a band that holds `wanted`. Gives the band's results and its sources.
    pub fn narrow(&mut self, mode: InterpolationMode, wanted: &Range<u32>) -> (Range<u32>, Range<u32>) {
        let (first, last) = (wanted.start, wanted.end - 1);
        let sources = match mode {
            InterpolationMode::NearestNeighbor => self.nearest(first)..self.nearest(last) + 1,
            InterpolationMode::Linear => self.between(first).0[0]..self.between(last).0[1] + 1,
        };
        let results = match self.repeats(mode) {
            Some(repeats) => sources.start * repeats..sources.end * repeats,
            None => wanted.clone(),
        };
        self.first_source += sources.start;
        self.first_result += results.start;
        (results, sources)
    }

    /// In steps of `1 / (2 * to)` of a source, from the edge.
    fn centre(self, result: u32) -> u64 {
        (2 * u64::from(self.first_result + result) + 1) * self.from
    }
}

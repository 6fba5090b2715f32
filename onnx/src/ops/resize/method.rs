//! Where the samples of a resize fall, and how they are weighted.
//!
//! Positions are computed in float32, step for step as ONNX Runtime does. Exact arithmetic would not do:
//! a scale of 1/3 is stored a little too large, and 1 divided by it is 3 only after rounding.

use crate::fault::Result;
use crate::model::element_count;
use crate::tensor::Tensor;

/// How near to the middle between two elements a position must be to count as a tie.
pub const TIE: f32 = 1e-6;

/// What happens to one axis.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub axis: usize,
    pub from: i64,
    pub to: i64,
    pub scale: f32,
    /// The part of the axis that is used, from 0 to 1.
    pub region: [f32; 2],
}

pub struct Method<'g> {
    pub mode: &'g str,
    pub transform: &'g str,
    pub rounding: &'g str,
    pub cubic_coefficient: f64,
    pub antialias: bool,
    pub exclude_outside: bool,
}

impl Method<'_> {
    /// Where a position of the result is in the input.
    pub fn source(&self, stretch: Stretch, position: i64) -> f32 {
        let Stretch { scale, region: [start, end], .. } = stretch;
        let (x, from, to) = (position as f32, stretch.from as f32, stretch.to as f32);
        match (self.transform, stretch.to) {
            _ if scale == 1.0 => x,
            ("align_corners" | "pytorch_half_pixel", 1) => 0.0,
            ("align_corners", _) => x * (from - 1.0) / (to - 1.0),
            ("asymmetric", _) => x / scale,
            ("tf_half_pixel_for_nn", _) => (x + 0.5) / scale,
            ("tf_crop_and_resize", 1) => (start + end) / 2.0 * (from - 1.0),
            ("tf_crop_and_resize", _) => start * (from - 1.0) + x * (end - start) * (from - 1.0) / (to - 1.0),
            ("half_pixel_symmetric", _) => {
                let offset = from / 2.0 * (1.0 - to / (scale * from));
                (f64::from(offset) + (f64::from(x) + 0.5) / f64::from(scale) - 0.5) as f32
            }
            _ => (x + 0.5) / scale - 0.5,
        }
    }

    pub fn nearest(&self, stretch: Stretch, position: i64) -> i64 {
        let source = self.source(stretch, position);
        let is_tie = (source - source.floor() - 0.5).abs() <= TIE;
        let rounded = match self.rounding {
            "round_prefer_floor" | "round_prefer_ceil" if !is_tie => source.round(),
            "round_prefer_ceil" | "ceil" => source.ceil(),
            "toward the smaller size" if stretch.scale < 1.0 => source.ceil(),
            _ => source.floor(),
        };
        (rounded as i64).clamp(0, stretch.from - 1)
    }

    /// Whether `resample2d` samples this axis at the same positions, apart from rounding.
    pub fn is_webnns(&self, stretch: Stretch) -> bool {
        let Stretch { from, to, .. } = stretch;
        let is_centered = |position| {
            let center = (position as f64 + 0.5) * from as f64 / to as f64;
            (f64::from(self.source(stretch, position)) + 0.5 - center).abs()
                <= 2.0 * f64::from(f32::EPSILON) * center.max(1.0)
        };
        match self.mode {
            "nearest" => {
                to % from == 0
                    && (0..to).all(|position| self.nearest(stretch, position) == position / (to / from))
            }
            "linear" if self.antialias && to < from => false,
            "linear" => (0..to).all(is_centered),
            _ => false,
        }
    }

    /// Resamples one axis with weights that have the type of `x`, and add up to `unit`.
    pub fn interpolate<'g>(&self, x: Tensor<'g>, stretch: Stretch, unit: f64) -> Result<Tensor<'g>> {
        let Stretch { axis, from, to, scale, .. } = stretch;
        let sharpness = if self.antialias { f64::from(scale).min(1.0) } else { 1.0 };
        let reach =
            (if self.mode == "cubic" { 2.0 } else { 1.0 } / sharpness).ceil().min(f64::from(i32::MAX)) as i64;
        x.emitter().spend_elements(element_count(&[2 * reach, to])?)?;
        // The input position that a tap reads, and its share.
        let tap = |tap: i64, position| {
            let source = f64::from(self.source(stretch, position));
            let at = (source.floor() as i64).saturating_add(tap);
            let distance = (at as f64 - source).abs() * sharpness;
            let weight = if self.mode == "cubic" {
                cubic(distance, self.cubic_coefficient)
            } else {
                (1.0 - distance).max(0.0)
            };
            (
                at.clamp(0, from - 1),
                if self.exclude_outside && !(0..from).contains(&at) { 0.0 } else { weight },
            )
        };
        let totals: Vec<f64> =
            (0..to).map(|position| (1 - reach..=reach).map(|n| tap(n, position).1).sum()).collect();
        let weight = |n, position| {
            let weight = unit * tap(n, position).1 / totals[position as usize];
            if x.element_type().is_float() { weight } else { weight.round() }
        };
        let term = |n| {
            let weights = x.emitter().generate(x.element_type(), &[to], |position| weight(n, position))?;
            x.gather_by(axis, &[to], |position| tap(n, position).0)?.mul(weights.along(axis, x.rank())?)
        };
        (2 - reach..=reach).try_fold(term(1 - reach)?, |sum, n| sum.add(term(n)?))
    }
}

/// Keys' cubic convolution kernel.
fn cubic(distance: f64, a: f64) -> f64 {
    match distance {
        ..=1.0 => ((a + 2.0) * distance - (a + 3.0)) * distance * distance + 1.0,
        ..2.0 => a * (distance - 1.0) * (distance - 2.0).powi(2),
        _ => 0.0,
    }
}

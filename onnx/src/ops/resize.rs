//! Resize and Upsample.
//!
//! WebNN's `resample2d` has one way to place samples. For the others, each axis is resampled by tables
//! of positions and weights that are computed at import.

use webnn_core::graph::{InterpolationMode, Resample2dOptions};

use super::Operator::{self, One};
use super::call::{Call, required};
use super::elementwise::clamp;
use super::shape::paired_axes;
use crate::fault::{Result, ensure};
use crate::model::ElementType::{Bool, Float32};
use crate::model::element_count;
use crate::tensor::{Tensor, unsigned};

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "Resize" => One(|call| resize(call, call.opset < 11)),
        "Upsample" => One(|call| resize(call, true)),
        _ => return None,
    })
}

const TRANSFORMS: [&str; 7] = [
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "align_corners",
    "asymmetric",
    "tf_half_pixel_for_nn",
    "tf_crop_and_resize",
];

/// What happens to one axis.
#[derive(Clone, Copy)]
struct Stretch {
    axis: usize,
    from: i64,
    to: i64,
    /// The scale as a numerator and a denominator, so that a ratio of sizes is not rounded.
    scale: [f64; 2],
    /// The part of the axis that is used, from 0 to 1.
    region: [f64; 2],
}

struct Method<'g> {
    mode: &'g str,
    transform: &'g str,
    rounding: &'g str,
    cubic_coefficient: f64,
    antialias: bool,
    exclude_outside: bool,
}

/// `is_early` is for the forms from before opset 11, which have only scales and a mode.
fn resize<'g>(call: &Call<'g>, is_early: bool) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let mut method = Method {
        mode: call.choice("mode", &["nearest", "linear", "bilinear", "cubic"])?.trim_start_matches("bi"),
        transform: call.choice("coordinate_transformation_mode", &TRANSFORMS)?,
        rounding: call
            .choice("nearest_mode", &["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"])?,
        cubic_coefficient: call.float("cubic_coeff_a", -0.75)?,
        antialias: call.flag("antialias", false)?,
        exclude_outside: call.flag("exclude_outside", false)?,
    };
    if is_early {
        (method.transform, method.rounding) = ("asymmetric", "toward the smaller size");
    }
    let mut stretches = stretches(call, is_early, method.transform == "tf_crop_and_resize")?;
    let mut shape = x.shape().to_vec();
    stretches.iter().for_each(|stretch| shape[stretch.axis] = stretch.to);
    if element_count(&shape)? == 0 {
        return call.emitter.filled(x.element_type(), &shape, 0.0);
    }
    ensure!(x.count() > 0, "{x} has no elements to resize");
    stretches.retain(|stretch| stretch.scale[0] != stretch.scale[1] || stretch.region != [0.0, 1.0]);
    call.emitter.spend_elements(stretches.iter().map(|stretch| stretch.to).sum())?;

    let is_image =
        x.rank() == 4 && x.element_type().is_float() && stretches.iter().all(|stretch| stretch.axis >= 2);
    if is_image && stretches.iter().all(|&stretch| method.is_webnns(stretch)) {
        let mode = if method.mode == "nearest" {
            InterpolationMode::NearestNeighbor
        } else {
            InterpolationMode::Linear
        };
        let options = Resample2dOptions { mode, sizes: Some(unsigned(&shape[2..])?), ..Default::default() };
        return x.map(|builder, x, label| builder.resample2d(x, &Resample2dOptions { label, ..options }));
    }
    let mut y = if method.mode == "nearest" {
        stretches
            .iter()
            .try_fold(x, |y, &s| y.gather_by(s.axis, &[s.to], |position| method.nearest(s, position)))?
    } else {
        let y = stretches.iter().try_fold(x.cast(Float32)?, |y, &stretch| method.interpolate(y, stretch))?;
        let (least, greatest) = x.element_type().extremes();
        if x.element_type().is_float() { y } else { clamp(y.round_even()?, Some(least), Some(greatest))? }
            .cast(x.element_type())?
    };
    for &stretch in stretches.iter().filter(|_| method.transform == "tf_crop_and_resize") {
        let is_outside = |position| {
            u64::from(!(0.0..=(stretch.from - 1) as f64).contains(&method.source(stretch, position)))
        };
        let outside =
            call.emitter.generate(Bool, &[stretch.to], is_outside)?.along(stretch.axis, x.rank())?;
        y = y.replace(outside, call.float("extrapolation_value", 0.0)?)?;
    }
    Ok(y)
}

fn stretches(call: &Call, is_early: bool, crops: bool) -> Result<Vec<Stretch>> {
    let x = call.input(0)?;
    let floats = |index, what| {
        call.optional(index)?.filter(|list| list.count() > 0).map(|list| list.floats(what)).transpose()
    };
    let scales = floats(if is_early { 1 } else { 2 }, "the input scales")?.or(call.floats("scales")?);
    let sizes = call.list("sizes", 3)?.filter(|sizes| !sizes.is_empty());
    let count = required("scales or sizes", sizes.as_ref().map(Vec::len).or(scales.as_ref().map(Vec::len)))?;
    let axes = paired_axes(x, call.ints("axes")?.or(Some((0..x.rank() as i64).collect())), count)?;
    let regions = if crops { floats(1, "the input roi")? } else { None };
    ensure!(
        regions.as_ref().is_none_or(|regions| regions.len() == 2 * count),
        "roi must have {} values",
        2 * count
    );

    let mut stretches = Vec::new();
    for (n, axis) in axes.into_iter().enumerate() {
        let (from, region) =
            (x.shape()[axis], regions.as_ref().map_or([0.0, 1.0], |all| [all[n], all[count + n]]));
        let (to, scale) = match (&sizes, &scales) {
            (Some(sizes), _) => (sizes[n], [sizes[n] as f64, from as f64]),
            // The product is rounded to float32, as exporters expect: 10 times 0.7 is 7.
            (None, scales) => scales
                .as_ref()
                .map_or((from, [1.0; 2]), |all| ((from as f32 * all[n] as f32) as i64, [all[n], 1.0])),
        };
        stretches.push(Stretch { axis, from, to, scale, region });
    }
    let policy = call.choice("keep_aspect_ratio_policy", &["stretch", "not_larger", "not_smaller"])?;
    if sizes.is_some() && policy != "stretch" {
        let scales = stretches.iter().map(|stretch| stretch.scale[0] / stretch.scale[1]);
        let scale = scales.reduce(if policy == "not_larger" { f64::min } else { f64::max }).unwrap_or(1.0);
        for stretch in &mut stretches {
            (stretch.to, stretch.scale) = ((scale * stretch.from as f64).round() as i64, [scale, 1.0]);
        }
    }
    Ok(stretches)
}

impl Method<'_> {
    /// Where a position of the result is in the input.
    fn source(&self, stretch: Stretch, position: i64) -> f64 {
        let (x, from, to, [start, end]) =
            (position as f64, stretch.from as f64, stretch.to as f64, stretch.region);
        let unscaled = |x: f64| x * stretch.scale[1] / stretch.scale[0];
        match (self.transform, stretch.to) {
            ("align_corners" | "pytorch_half_pixel", 1) => 0.0,
            ("align_corners", _) => x * (from - 1.0) / (to - 1.0),
            ("asymmetric", _) => unscaled(x),
            ("tf_half_pixel_for_nn", _) => unscaled(x + 0.5),
            ("tf_crop_and_resize", 1) => (start + end) / 2.0 * (from - 1.0),
            ("tf_crop_and_resize", _) => start * (from - 1.0) + x * (end - start) * (from - 1.0) / (to - 1.0),
            ("half_pixel_symmetric", _) => (from - 1.0) / 2.0 + unscaled(x - (to - 1.0) / 2.0),
            _ => unscaled(x + 0.5) - 0.5,
        }
    }

    fn nearest(&self, stretch: Stretch, position: i64) -> i64 {
        let source = self.source(stretch, position);
        let rounded = match self.rounding {
            "round_prefer_floor" => (source - 0.5).ceil(),
            "round_prefer_ceil" => (source + 0.5).floor(),
            "ceil" => source.ceil(),
            "toward the smaller size" if stretch.scale[0] < stretch.scale[1] => source.ceil(),
            _ => source.floor(),
        };
        (rounded as i64).clamp(0, stretch.from - 1)
    }

    /// Whether `resample2d` samples this axis in the same places.
    fn is_webnns(&self, stretch: Stretch) -> bool {
        let Stretch { from, to, .. } = stretch;
        let centered = |position| (position as f64 + 0.5) * from as f64 / to as f64 - 0.5;
        match self.mode {
            _ if self.transform == "tf_crop_and_resize" => false,
            "nearest" => {
                to % from == 0
                    && (0..to).all(|position| self.nearest(stretch, position) == position / (to / from))
            }
            "linear" if self.antialias && to < from => false,
            "linear" => {
                (0..to).all(|position| (self.source(stretch, position) - centered(position)).abs() < 1e-9)
            }
            _ => false,
        }
    }

    fn interpolate<'g>(&self, x: Tensor<'g>, stretch: Stretch) -> Result<Tensor<'g>> {
        let Stretch { axis, from, to, scale, .. } = stretch;
        let sharpness = if self.antialias { (scale[0] / scale[1]).min(1.0) } else { 1.0 };
        let reach =
            (if self.mode == "cubic" { 2.0 } else { 1.0 } / sharpness).ceil().min(f64::from(i32::MAX)) as i64;
        x.emitter().spend_elements(element_count(&[2 * reach, to])?)?;
        // The input position that a tap reads, and its share.
        let tap = |tap: i64, position| {
            let source = self.source(stretch, position);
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
        let term = |n| {
            let weights = x
                .emitter()
                .generate(Float32, &[to], |position| tap(n, position).1 / totals[position as usize])?;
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

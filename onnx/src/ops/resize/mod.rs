//! Resize and Upsample.
//!
//! WebNN's `resample2d` has one way to place samples. For the others, each axis is resampled by tables
//! of positions and weights that are computed at import.

mod integers;
mod method;
mod varying;

use webnn_core::graph::{InterpolationMode, Resample2dOptions};

use super::Operator::{self, One};
use super::call::{Call, required};
use super::shape::paired_axes;
use crate::fault::{Result, ensure};
use crate::model::ElementType::Bool;
use crate::model::element_count;
use crate::tensor::{Tensor, unsigned};
use method::{Method, Stretch};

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
    if x.varies() || call.optional(3)?.is_some_and(Tensor::holds_sizes) {
        return varying::resize(call, &method, is_early);
    }
    let mut stretches = stretches(call, is_early, method.transform == "tf_crop_and_resize")?;
    let mut shape = x.shape().to_vec();
    stretches.iter().for_each(|stretch| shape[stretch.axis] = stretch.to);
    if element_count(&shape)? == 0 {
        return call.emitter.filled(x.element_type(), &shape, 0.0);
    }
    ensure!(!x.is_empty(), "{x} has no elements to resize");
    // ONNX Runtime leaves alone a tensor whose shape stays, whatever the scales, and an axis whose scale is 1.
    if shape == x.shape() {
        return Ok(x);
    }
    stretches.retain(|stretch| stretch.scale != 1.0);
    let cropped = if method.transform == "tf_crop_and_resize" { stretches.clone() } else { Vec::new() };
    // With antialiasing, it also leaves alone an axis whose size stays.
    stretches.retain(|stretch| !method.antialias || stretch.to != stretch.from);
    call.emitter.spend_elements(stretches.iter().chain(&cropped).map(|stretch| stretch.to).sum())?;

    let is_image =
        x.rank() == 4 && x.element_type().is_float() && stretches.iter().all(|stretch| stretch.axis >= 2);
    if is_image && cropped.is_empty() && stretches.iter().all(|&stretch| method.is_webnns(stretch)) {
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
    } else if x.element_type().is_float() {
        x.precisely(|x| stretches.iter().try_fold(x, |y, &stretch| method.interpolate(y, stretch, 1.0)))?
    } else {
        integers::interpolate(&method, x, &stretches)?
    };
    for stretch in cropped {
        let is_outside = |position| {
            u64::from(!(0.0..=(stretch.from - 1) as f32).contains(&method.source(stretch, position)))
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
        call.optional(index)?.filter(|list| !list.is_empty()).map(|list| list.floats(what)).transpose()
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
        let from = x.size(axis);
        let region = regions.as_ref().map_or([0.0, 1.0], |all| [all[n] as f32, all[count + n] as f32]);
        let (to, scale) = match (&sizes, &scales) {
            (Some(sizes), _) => (sizes[n], sizes[n] as f32 / from as f32),
            // The product is rounded to float32, as exporters expect: 10 times 0.7 is 7.
            (None, scales) => scales
                .as_ref()
                .map_or((from, 1.0), |all| ((from as f32 * all[n] as f32) as i64, all[n] as f32)),
        };
        stretches.push(Stretch { axis, from, to, scale, region });
    }
    let policy = call.choice("keep_aspect_ratio_policy", &["stretch", "not_larger", "not_smaller"])?;
    if sizes.is_some() && policy != "stretch" {
        let scales = stretches.iter().map(|stretch| stretch.scale);
        let scale = scales.reduce(if policy == "not_larger" { f32::min } else { f32::max }).unwrap_or(1.0);
        for stretch in &mut stretches {
            (stretch.to, stretch.scale) = ((scale * stretch.from as f32).round() as i64, scale);
        }
    }
    Ok(stretches)
}

//! Resizing to or from sizes that vary. Where `resample2d` does not apply, the device computes the sample
//! positions.

use webnn_core::graph::{InterpolationMode, Resample2dOptions, Size};

use super::method::{Method, Stretch, TIE};
use crate::fault::{Result, ensure, refuse};
use crate::model::ElementType::{Bool, Float32, Int32};
use crate::ops::Call;
use crate::ops::call::required;
use crate::ops::shape::paired_axes;
use crate::tensor::{Sizes, Tensor};

/// What happens to one axis. A scale that the model gives need not be the ratio of the sizes.
struct Change {
    axis: usize,
    from: Size,
    to: Size,
    scale: Option<f64>,
}

pub fn resize<'g>(call: &Call<'g>, method: &Method, is_early: bool) -> Result<Tensor<'g>> {
    let (x, changes) = (call.input(0)?, changes(call, is_early)?);
    if changes.iter().all(|change| change.to == change.from) {
        return Ok(x);
    }
    let is_plain = !method.antialias && call.text("keep_aspect_ratio_policy", "stretch")? == "stretch";
    let is_known = method.mode == "nearest" || method.mode == "linear" && x.element_type().is_float();
    ensure!(
        is_plain && is_known && !matches!(method.transform, "tf_crop_and_resize" | "half_pixel_symmetric"),
        "where sizes vary, only plain nearest and linear resizing is supported"
    );
    let is_webnns = |change: &Change| {
        let times = change
            .to
            .divided(&change.from)
            .as_fixed()
            .filter(|&times| change.from.clone() * times == change.to);
        let example =
            |times| Stretch { axis: 0, from: 3, to: 3 * times, scale: times as f32, region: [0.0, 1.0] };
        change.axis >= 2
            && change.scale.is_none_or(|scale| times.is_some_and(|times| times as f64 == scale))
            && method.transform != "align_corners"
            && times.is_some_and(|times| (1..=64).contains(&times) && method.is_webnns(example(times)))
    };
    if x.rank() == 4 && x.element_type().is_float() && changes.iter().all(is_webnns) {
        let mut sizes = x.lengths();
        changes.iter().for_each(|change| sizes[change.axis] = change.to.clone());
        let mode = if method.mode == "nearest" {
            InterpolationMode::NearestNeighbor
        } else {
            InterpolationMode::Linear
        };
        return x.map(|builder, x, label| {
            builder.dynamic_resample2d(
                x,
                &sizes[2..],
                &Resample2dOptions { label, mode, ..Default::default() },
            )
        });
    }
    // ONNX Runtime leaves alone a tensor whose shape stays, whatever the scales.
    let stays = changes.iter().try_fold(call.emitter.scalar(Bool, 1.0)?, |stays, change| {
        stays.and(call.emitter.length(Int32, change.to.clone() - &change.from)?.equal(0.0)?)
    })?;
    let sources = |change| sources(method, stays, change);
    match method.mode {
        "nearest" => {
            changes.iter().try_fold(x, |x, change| nearest(method, x, change.axis, sources(change)?))
        }
        _ => x.precisely(|x| {
            changes.iter().try_fold(x, |x, change| linear(x, change.axis, sources(change)?[0]))
        }),
    }
}

fn changes(call: &Call, is_early: bool) -> Result<Vec<Change>> {
    let x = call.input(0)?;
    let sizes = call.lengths("sizes", 3)?.filter(|sizes| !sizes.is_empty());
    let scales = match call.optional(if is_early { 1 } else { 2 })?.filter(|scales| !scales.is_empty()) {
        Some(scales) => Some(scales.floats("the input scales")?),
        None => call.floats("scales")?,
    };
    let count = required("scales or sizes", sizes.as_ref().map(Vec::len).or(scales.as_ref().map(Vec::len)))?;
    let axes = paired_axes(x, call.ints("axes")?.or(Some((0..x.rank() as i64).collect())), count)?;
    let mut changes = Vec::new();
    for (n, axis) in axes.into_iter().enumerate() {
        let (from, scale) =
            (x.length(axis), scales.as_ref().filter(|_| sizes.is_none()).map(|scales| scales[n]));
        let to = match (&sizes, scale) {
            (Some(sizes), _) => sizes[n].clone(),
            (None, scale) => scaled(call, &from, scale.unwrap_or(1.0))?,
        };
        changes.extend((to != from || scale.is_some_and(|scale| scale != 1.0)).then_some(Change {
            axis,
            from,
            to,
            scale,
        }));
    }
    Ok(changes)
}

fn scaled(call: &Call, size: &Size, scale: f64) -> Result<Size> {
    match (size.as_fixed(), call.emitter.scalar(Float32, scale)?.as_sizes()) {
        (Some(size), _) => Ok(((size as f32 * scale as f32) as i64).into()),
        (_, Some(Sizes { numerators, denominator })) => {
            Ok((size.clone() * &numerators[0]).divided(denominator))
        }
        _ => {
            refuse!("a scale of {scale} rounds differently for each value of {size}; give the sizes instead")
        }
    }
}

/// [`Method::source`] for each result, and the scale.
fn sources<'g>(method: &Method, stays: Tensor<'g>, change: &Change) -> Result<[Tensor<'g>; 2]> {
    let emitter = stays.emitter();
    let (from, to) =
        (emitter.length(Float32, change.from.clone())?, emitter.length(Float32, change.to.clone())?);
    let scale = change.scale.map_or_else(|| to.div(from), |scale| emitter.scalar(Float32, scale))?;
    let x = emitter.positions(&change.to, 1)?.cast(Float32)?;
    let centred = || x.add(0.5)?.div(scale);
    let sources = match method.transform {
        "align_corners" => x.mul(from.sub(1.0)?)?.div(to.sub(1.0)?.max(1.0)?)?,
        "asymmetric" => x.div(scale)?,
        "tf_half_pixel_for_nn" => centred()?,
        "pytorch_half_pixel" => centred()?.sub(0.5)?.replace(to.equal(1.0)?, 0.0)?,
        _ => centred()?.sub(0.5)?,
    };
    Ok([scale.equal(1.0)?.or(stays)?.select(x, sources)?, scale])
}

/// The elements at whole `positions`, or the nearest that there are.
fn elements_at<'g>(x: Tensor<'g>, axis: usize, positions: Tensor<'g>) -> Result<Tensor<'g>> {
    let last = x.emitter().length(Int32, x.length(axis) - 1)?;
    x.gather(axis, positions.max(0.0)?.cast(Int32)?.min(last)?)
}

fn nearest<'g>(
    method: &Method,
    x: Tensor<'g>,
    axis: usize,
    [sources, scale]: [Tensor<'g>; 2],
) -> Result<Tensor<'g>> {
    let past_middle = sources.sub(sources.floor()?)?.sub(0.5)?;
    let rounds_up = match method.rounding {
        "round_prefer_floor" => past_middle.greater(f64::from(TIE))?,
        "round_prefer_ceil" => past_middle.greater_or_equal(-f64::from(TIE))?,
        "toward the smaller size" => scale.lesser(1.0)?,
        "ceil" => return elements_at(x, axis, sources.ceil()?),
        _ => return elements_at(x, axis, sources.floor()?),
    };
    elements_at(x, axis, rounds_up.select(sources.ceil()?, sources.floor()?)?)
}

fn linear<'g>(x: Tensor<'g>, axis: usize, sources: Tensor<'g>) -> Result<Tensor<'g>> {
    let below = sources.floor()?;
    let share = sources.sub(below)?.along(axis, x.rank())?;
    let (low, high) = (elements_at(x, axis, below)?, elements_at(x, axis, below.add(1.0)?)?);
    low.mul(share.subtract_from(1.0)?)?.add(high.mul(share)?)
}

//! Interpolates integers. ONNX does not say how the result is rounded, and ONNX Runtime has three ways.

use super::method::{Method, Stretch};
use crate::fault::Result;
use crate::model::ElementType::{Float32, Int32};
use crate::ops::elementwise::saturated;
use crate::tensor::Tensor;

pub fn interpolate<'g>(method: &Method, x: Tensor<'g>, stretches: &[Stretch]) -> Result<Tensor<'g>> {
    if method.mode == "linear" && !method.antialias {
        return truncated(method, x, stretches);
    }
    let mut stretches = stretches.to_vec();
    stretches.sort_by_key(|stretch| stretch.axis);
    stretches.iter().rev().try_fold(x, |y, &stretch| rounded(method, y, stretch))
}

/// Filters one axis and rounds, for 8 bits in fixed point.
fn rounded<'g>(method: &Method, x: Tensor<'g>, stretch: Stretch) -> Result<Tensor<'g>> {
    const UNIT: f64 = (1 << 22) as f64;
    let y = if x.element_type().bits() == 8 {
        let sums = method.interpolate(x.cast(Int32)?, stretch, UNIT)?.add(UNIT / 2.0)?;
        sums.sub(sums.modulo(UNIT)?)?.div(UNIT)?
    } else {
        let y = method.interpolate(x.cast(Float32)?, stretch, 1.0)?;
        y.add(y.sign()?.mul(0.5)?)?
    };
    saturated(y, x.element_type())?.cast(x.element_type())
}

/// Sums the weighted corners of each cell, and truncates. A sum that should be whole may come out slightly
/// less, so the terms and their order match ONNX Runtime's.
fn truncated<'g>(method: &Method, x: Tensor<'g>, stretches: &[Stretch]) -> Result<Tensor<'g>> {
    let moves = |axis| stretches.iter().find(|stretch| stretch.axis == axis);
    let has_channels_last = x.rank() == 4 && moves(1).is_some();
    let spatial = match x.rank() {
        4 if has_channels_last => 1..3,
        rank @ (4 | 5) => 2..rank,
        rank => 0..rank.min(3),
    };
    let unmoved =
        |axis: usize| Stretch { axis, from: x.size(axis), to: x.size(axis), scale: 1.0, region: [0.0, 1.0] };
    let axes = (0..x.rank()).rev().filter(|axis| spatial.contains(axis) || moves(*axis).is_some());
    let stretches: Vec<_> = axes.map(|axis| moves(axis).copied().unwrap_or(unmoved(axis))).collect();
    // An 8-bit image with its channels last has weights of ten bits on each axis.
    let is_fixed = has_channels_last && x.element_type().bits() == 8 && stretches.len() == 2;
    let (working, unit) = if is_fixed { (Int32, 1024.0) } else { (Float32, 1.0) };

    let mut corners = vec![(x.cast(working)?, x.emitter().scalar(working, 1.0)?)];
    for &stretch in &stretches {
        let side = |is_after| {
            let tap = move |position| neighbour(method, stretch, position, is_after, unit);
            let shares =
                x.emitter().generate(working, &[stretch.to], |position| f64::from(tap(position).1))?;
            let extend = |&(values, weights): &(Tensor<'g>, Tensor<'g>)| {
                let values = values.gather_by(stretch.axis, &[stretch.to], |position| tap(position).0)?;
                Ok((values, weights.mul(shares.along(stretch.axis, x.rank())?)?))
            };
            corners.iter().map(extend).collect::<Result<Vec<_>>>()
        };
        corners = [side(false)?, side(true)?].concat();
    }
    // The minimum changes no product, but keeps a device from fusing it with the sum.
    let term = |&(values, weights): &(Tensor<'g>, Tensor<'g>)| weights.mul(values)?.min(f64::from(f32::MAX));
    let sum = corners[1..].iter().try_fold(term(&corners[0])?, |sum, corner| sum.add(term(corner)?))?;
    if is_fixed { sum.div(f64::from(unit * unit))? } else { sum }.cast(x.element_type())
}

/// The element before or after a sample, and its share of `unit`.
fn neighbour(method: &Method, stretch: Stretch, position: i64, is_after: bool, unit: f32) -> (i64, f32) {
    let last = stretch.from - 1;
    let source = method.source(stretch, position).min(last as f32).max(0.0);
    let before = (source as i64).min(last);
    let after = (before + 1).min(last);
    let (own, other) = if is_after { (after, before) } else { (before, after) };
    let place = if unit == 1.0 { source } else { (source * unit).trunc() };
    (own, if own == other { unit / 2.0 } else { (place - other as f32 * unit).abs() })
}

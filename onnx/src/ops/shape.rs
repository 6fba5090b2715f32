//! Operators that rearrange a tensor in a way that does not depend on its elements.

use webnn_core::graph::{MAX_RANK, Number, PaddingMode, Size, TriangularOptions};

use super::Operator::{self, Many, One};
use super::call::{Call, required};
use crate::fault::{Result, ensure, ensure_fit, refuse};
use crate::model::{ElementType, MAX_ELEMENTS, element_count};
use crate::tensor::{Tensor, VaryingSpan, broadcast_lengths, fixed, resolve_axes, resolve_axis, unsigned};

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "CenterCropPad" => One(center_crop_pad),
        "Concat" => One(concat),
        "DepthToSpace" => One(depth_to_space),
        "Expand" => One(expand),
        "Flatten" => One(flatten),
        "Pad" => One(pad),
        "Reshape" => One(reshape),
        "Slice" | "DynamicSlice" => One(slice),
        "SpaceToDepth" => One(space_to_depth),
        "Split" => Many(split),
        "Squeeze" => One(squeeze),
        "Tile" => One(tile),
        "Transpose" => One(transpose),
        "Trilu" => One(trilu),
        "Unsqueeze" => One(unsqueeze),
        _ => return None,
    })
}

/// The axes that `list` names, or else the first `count`, which must be as many.
pub fn paired_axes(x: Tensor, list: Option<Vec<i64>>, count: usize) -> Result<Vec<usize>> {
    let axes = x.axes(&list.unwrap_or_else(|| (0..count as i64).collect()))?;
    ensure_fit!(axes.len() == count, "it has values for {count} axes, but names {}", axes.len());
    Ok(axes)
}

fn concat<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let parts = call.all()?;
    let widest = required("an input", parts.iter().max_by_key(|part| part.rank()))?;
    Tensor::concat(&parts, call.axis(*widest, 1)?)
}

fn expand<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, shape) = (call.input(0)?, call.required_lengths("shape", 1)?);
    fixed(&shape).as_deref().map(element_count).transpose()?;
    x.expand_to(&broadcast_lengths(&x.lengths(), &shape)?)
}

fn flatten<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let axis = if call.int("axis", 1)? == x.rank() as i64 { x.rank() } else { call.axis(x, 1)? };
    x.reshape_to(&[Size::product(&x.lengths()[..axis]), Size::product(&x.lengths()[axis..])])
}

fn reshape<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, mut shape) = (call.input(0)?, call.required_lengths("shape", 1)?);
    if !call.flag("allowzero", false)? {
        shape
            .iter_mut()
            .zip(x.lengths())
            .filter(|(size, _)| size.as_fixed() == Some(0))
            .for_each(|(size, own)| *size = own);
    }
    if let Some(inferred) = shape.iter().position(|size| size.as_fixed() == Some(-1)) {
        let others = [&shape[..inferred], &shape[inferred + 1..]].concat();
        element_count(&Vec::from_iter(others.iter().filter_map(Size::as_fixed)))?;
        ensure!(
            others.iter().filter(|size| !size.is_fixed()).count() <= MAX_RANK,
            "{shape:?} has too many dimensions"
        );
        let (count, others) = (Size::product(&x.lengths()), Size::product(&others));
        let leaves_rest =
            count.as_fixed().zip(others.as_fixed()).is_some_and(|(count, others)| count % others.max(1) != 0);
        ensure_fit!(others.range().1 > 0 && !leaves_rest, "{x} cannot be reshaped to {shape:?}");
        shape[inferred] = count.exact_quotient(&others).unwrap_or_else(|| count.divided(others));
    }
    x.reshape_to(&shape)
}

fn squeeze<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let axes = call.list("axes", 1)?.filter(|axes| !axes.is_empty()).map(|axes| x.axes(&axes)).transpose()?;
    let is_kept =
        |axis: &usize| axes.as_ref().map_or_else(|| x.size(*axis) != 1, |axes| !axes.contains(axis));
    x.reshape_to(&(0..x.rank()).filter(is_kept).map(|axis| x.length(axis)).collect::<Vec<_>>())
}

fn unsqueeze<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, axes) = (call.input(0)?, call.required_list("axes", 1)?);
    let mut shape = vec![None; x.rank() + axes.len()];
    resolve_axes(&axes, shape.len())?.into_iter().for_each(|axis| shape[axis] = Some(Size::from(1)));
    let mut own = x.lengths().into_iter();
    x.reshape_to(&Vec::from_iter(shape.into_iter().filter_map(|size| size.or_else(|| own.next()))))
}

pub fn expand_dims<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    x.unsqueeze(resolve_axis(call.required_size("axis", 1)?, x.rank() + 1)?)
}

fn transpose<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    x.transpose(&x.axes(&call.ints("perm")?.unwrap_or_else(|| (0..x.rank() as i64).rev().collect()))?)
}

fn slice<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let starts = required("starts", call.positions("starts", 1)?)?;
    let ends = required("ends", call.positions("ends", 2)?)?;
    let steps = call.unbounded_list("steps", 4)?.unwrap_or_else(|| vec![1; starts.len()]);
    ensure!(
        ends.len() == starts.len() && steps.len() == starts.len(),
        "starts, ends and steps differ in length"
    );
    let mut runs = x.whole_runs();
    for (n, axis) in paired_axes(x, call.list("axes", 3)?, starts.len())?.into_iter().enumerate() {
        let (size, step) = (x.length(axis), steps[n].clamp(-MAX_ELEMENTS, MAX_ELEMENTS));
        ensure!(step != 0, "a step is 0");
        let (start, end) = (from_start(call, &starts[n], &size)?, from_start(call, &ends[n], &size)?);
        let (start, distance) = if step > 0 {
            // A start beyond the end gives no elements, with or without a clamp.
            let start = start.greatest(0);
            (start.clone(), end.least(size) - start)
        } else {
            // ONNX Runtime reads the largest integer as "to the end" in either direction.
            let is_open = [Some(i32::MAX.into()), Some(i64::MAX)].contains(&ends[n].as_fixed());
            let start = start.greatest(0).least(size - 1);
            (start.clone(), start - if is_open { (-1).into() } else { end.greatest(-1) })
        };
        let is_empty = distance.range().1 <= 0;
        runs[axis] = VaryingSpan {
            start,
            count: if is_empty { 0.into() } else { distance.divided_up(step.abs()) },
            step,
        };
    }
    x.slice_runs(&runs)
}

/// A position on an axis of `size`, from one that may count from its end.
fn from_start(call: &Call, position: &Size, size: &Size) -> Result<Size> {
    let far = 2 * MAX_ELEMENTS;
    let position = position.as_fixed().map_or(position.clone(), |number| number.clamp(-far, far).into());
    match position.range() {
        _ if call.emitter.is_never_negative(&position) => Ok(position),
        (_, ..0) => Ok(position + size),
        _ => refuse!("the position {position} may count from either end of its axis"),
    }
}

fn split<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let x = call.input(0)?;
    let axis = call.axis(x, 0)?;
    let (size, parts) = (x.length(axis), call.outputs.len().max(1) as i64);
    let sizes = call.lengths("split", 1)?.filter(|sizes| !sizes.is_empty()).unwrap_or_else(|| {
        let each = size.divided_up(parts);
        (0..parts).map(|part| (size.clone() - each.clone() * part).least(&each).greatest(0)).collect()
    });
    split_into(x, axis, &sizes)
}

pub fn split_into<'g>(x: Tensor<'g>, axis: usize, sizes: &[Size]) -> Result<Vec<Tensor<'g>>> {
    let total = sizes.iter().fold(Size::default(), |total, size| total + size);
    let (low, high) = (total.clone() - x.length(axis)).range();
    ensure_fit!(low <= 0 && high >= 0, "parts of {total} in all do not make up axis {axis} of {x}");
    x.emitter().spend_steps(sizes.len())?;
    let mut end = Size::default();
    let next = |size: &Size| {
        end = end.clone() + size;
        x.narrow(axis, end.clone() - size, size)
    };
    sizes.iter().map(next).collect()
}

fn tile<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, repeats) = (call.input(0)?, call.required_lengths("repeats", 1)?);
    ensure_fit!(repeats.len() == x.rank(), "{x} cannot be tiled by {} repeats", repeats.len());
    if let Some(repeats) = fixed(&repeats).filter(|repeats| x.literal().is_none() && !repeats.contains(&0)) {
        let repeats = unsigned(&repeats)?;
        return x.map(|builder, x, label| builder.tile(x, &repeats, &label));
    }
    repeats.iter().enumerate().try_fold(x, |x, (axis, times)| {
        let spread = x.unsqueeze(axis)?;
        spread.expand_to(&spread.lengths_with(axis, times))?.merge(axis..axis + 2)
    })
}

fn pad<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, pads) = (call.input(0)?, call.required_lengths("pads", 1)?);
    let axes =
        paired_axes(x, call.list("axes", 3)?.or(Some((0..x.rank() as i64).collect())), pads.len() / 2)?;
    let mut amounts = vec![<[Size; 2]>::default(); x.rank()];
    for (n, &axis) in axes.iter().enumerate() {
        amounts[axis] = [pads[n].clone(), pads[axes.len() + n].clone()];
    }
    let zero = Number::Int(0);
    let mode = call.choice("mode", &["constant", "edge", "reflect", "wrap"])?;
    if mode == "constant" {
        let value = call.optional(2)?.filter(|value| !value.is_empty());
        let value = value
            .map_or(call.emitter.scalar(x.element_type(), call.float("value", 0.0)?), |v| v.reshape(&[]))?;
        if let Some(value) = value.known_scalar() {
            return x.pad_by(&amounts, PaddingMode::Constant, value);
        }
        let inside = call.emitter.filled_to(ElementType::Bool, &x.lengths(), 1.0)?.pad_by(
            &amounts,
            PaddingMode::Constant,
            zero,
        )?;
        return inside.select(x.pad_by(&amounts, PaddingMode::Constant, zero)?, value);
    }

    let numbers = amounts.iter().map(|[before, after]| Some([before.as_fixed()?, after.as_fixed()?]));
    let Some(amounts) = numbers.collect::<Option<Vec<_>>>() else {
        ensure!(mode != "wrap", "it cannot wrap by amounts that vary");
        return x.pad_by(
            &amounts,
            if mode == "edge" { PaddingMode::Edge } else { PaddingMode::Reflection },
            zero,
        );
    };
    let [removed, added] = [i64::min, i64::max]
        .map(|limit| amounts.iter().map(|pair| pair.map(|n| limit(n, 0))).collect::<Vec<_>>());
    let x = x.pad(&removed, PaddingMode::Constant, zero)?;
    let reflects_once = added.iter().zip(x.bounds()).all(|(pair, &size)| pair[0].max(pair[1]) < size);
    match mode {
        "edge" => x.pad(&added, PaddingMode::Edge, zero),
        "reflect" if reflects_once => x.pad(&added, PaddingMode::Reflection, zero),
        _ => added.iter().enumerate().filter(|(_, pair)| **pair != [0; 2]).try_fold(
            x,
            |x, (axis, [before, after])| {
                let size = x.size(axis);
                let period = if mode == "wrap" { size } else { 2 * size - 2 }.max(1);
                x.gather_by(axis, &[before + size + after], |position| {
                    match (position - before).rem_euclid(period) {
                        inside if inside < size => inside,
                        mirrored => period - mirrored,
                    }
                })
            },
        ),
    }
}

fn center_crop_pad<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, sizes) = (call.input(0)?, call.required_list("shape", 1)?);
    let mut amounts = vec![[0; 2]; x.rank()];
    for (axis, size) in paired_axes(x, call.ints("axes")?, sizes.len())?.into_iter().zip(sizes) {
        let growth = size - x.size(axis);
        amounts[axis] = [growth / 2, growth - growth / 2];
    }
    x.pad(&amounts, PaddingMode::Constant, Number::Int(0))
}

fn trilu<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, upper) = (call.input(0)?, call.flag("upper", true)?);
    let (rows, columns) = (x.length(x.axis(-2)?), x.length(x.axis(-1)?));
    let k = call.optional(1)?.unwrap_or(call.emitter.vector(&[0])?).reshape(&[])?;
    if k.literal().is_some() {
        let diagonal = k.int("k")?.clamp(-rows.range().1, columns.range().1) as i32;
        return x
            .map(|builder, x, label| builder.triangular(x, &TriangularOptions { label, upper, diagonal }));
    }
    let diagonal =
        call.emitter.positions(columns, 1)?.sub(call.emitter.positions(rows, 2)?)?.cast(k.element_type())?;
    if upper { diagonal.greater_or_equal(k)? } else { diagonal.lesser_or_equal(k)? }.select(x, 0.0)
}

/// The size of a block, and whether channels vary more slowly than the positions in a block.
fn blocks(call: &Call) -> Result<(i64, bool)> {
    Ok((call.positive("blocksize", None)?, call.choice("mode", &["DCR", "CRD"])? == "CRD"))
}

fn depth_to_space<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, (block, channels_first)) = (call.input(0)?, blocks(call)?);
    let [batch, _, height, width] = x.lengths_of()?;
    let channels = x.size(1) / (block * block);
    let blocked = match channels_first {
        true => x.regroup(1..2, &[channels, block, block])?.transpose(&[0, 1, 4, 2, 5, 3])?,
        false => x.regroup(1..2, &[block, block, channels])?.transpose(&[0, 3, 4, 1, 5, 2])?,
    };
    blocked.reshape_to(&[batch, channels.into(), height * block, width * block])
}

fn space_to_depth<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, (block, channels_first)) = (call.input(0)?, blocks(call)?);
    let [_, _, height, width] = x.lengths_of()?;
    let blocked =
        x.regroup_to(2..4, &[height.divided(block), block.into(), width.divided(block), block.into()])?;
    blocked.transpose(if channels_first { &[0, 1, 3, 5, 2, 4] } else { &[0, 3, 5, 1, 2, 4] })?.merge(1..4)
}

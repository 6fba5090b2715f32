//! Operators that rearrange a tensor in a way that is fixed at import.

use webnn_core::graph::{Number, PaddingMode, TriangularOptions};

use super::Operator::{self, Many, One};
use super::call::{Call, required};
use crate::fault::{Result, ensure, ensure_fit};
use crate::model::{ElementType, MAX_ELEMENTS, element_count};
use crate::tensor::{Span, Tensor, broadcast, resolve_axes, resolve_axis, unsigned};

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
    let (x, shape) = (call.input(0)?, call.required_list("shape", 1)?);
    element_count(&shape)?;
    x.expand(&broadcast(x.shape(), &shape)?)
}

fn flatten<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let axis = if call.int("axis", 1)? == x.rank() as i64 { x.rank() } else { call.axis(x, 1)? };
    x.reshape(&[x.shape()[..axis].iter().product(), x.shape()[axis..].iter().product()])
}

fn reshape<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, mut shape) = (call.input(0)?, call.required_list("shape", 1)?);
    if !call.flag("allowzero", false)? {
        shape.iter_mut().zip(x.shape()).filter(|(size, _)| **size == 0).for_each(|(size, own)| *size = *own);
    }
    if let Some(inferred) = shape.iter().position(|&size| size == -1) {
        let others = element_count(&[&shape[..inferred], &shape[inferred + 1..]].concat())?;
        ensure_fit!(others > 0 && x.count() % others == 0, "{x} cannot be reshaped to {shape:?}");
        shape[inferred] = x.count() / others;
    }
    x.reshape(&shape)
}

fn squeeze<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let axes = call.list("axes", 1)?.filter(|axes| !axes.is_empty()).map(|axes| x.axes(&axes)).transpose()?;
    let is_kept = |axis: &usize| axes.as_ref().map_or(x.shape()[*axis] != 1, |axes| !axes.contains(axis));
    x.reshape(&(0..x.rank()).filter(is_kept).map(|axis| x.shape()[axis]).collect::<Vec<_>>())
}

fn unsqueeze<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, axes) = (call.input(0)?, call.required_list("axes", 1)?);
    let mut shape = vec![0; x.rank() + axes.len()];
    resolve_axes(&axes, shape.len())?.into_iter().for_each(|axis| shape[axis] = 1);
    shape.iter_mut().filter(|size| **size == 0).zip(x.shape()).for_each(|(size, own)| *size = *own);
    x.reshape(&shape)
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
    let starts = required("starts", call.unbounded_list("starts", 1)?)?;
    let ends = required("ends", call.unbounded_list("ends", 2)?)?;
    let steps = call.unbounded_list("steps", 4)?.unwrap_or_else(|| vec![1; starts.len()]);
    ensure!(
        ends.len() == starts.len() && steps.len() == starts.len(),
        "starts, ends and steps differ in length"
    );
    let mut spans = x.whole();
    for (n, axis) in paired_axes(x, call.list("axes", 3)?, starts.len())?.into_iter().enumerate() {
        let (size, step) = (x.shape()[axis], steps[n].clamp(-MAX_ELEMENTS, MAX_ELEMENTS));
        ensure!(step != 0, "a step is 0");
        let [start, end] =
            [starts[n], ends[n]].map(|position| if position < 0 { position + size } else { position });
        let (start, end) = match step > 0 {
            true => (start.clamp(0, size), end.clamp(0, size)),
            // ONNX Runtime reads the largest integer as "to the end" in either direction.
            false if [i32::MAX.into(), i64::MAX].contains(&end) => (start.max(0).min(size - 1), -1),
            false => (start.max(0).min(size - 1), end.max(-1).min(size - 1)),
        };
        spans[axis] = Span { start, count: ((end - start + step - step.signum()) / step).max(0), step };
    }
    x.slice(&spans)
}

fn split<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let x = call.input(0)?;
    let axis = call.axis(x, 0)?;
    let (size, parts) = (x.shape()[axis], call.outputs.len().max(1) as i64);
    let sizes = call.list("split", 1)?.filter(|sizes| !sizes.is_empty()).unwrap_or_else(|| {
        let each = (size + parts - 1) / parts;
        (0..parts).map(|part| (size - part * each).clamp(0, each)).collect()
    });
    split_into(x, axis, &sizes)
}

pub fn split_into<'g>(x: Tensor<'g>, axis: usize, sizes: &[i64]) -> Result<Vec<Tensor<'g>>> {
    let total: i64 = sizes.iter().sum();
    ensure_fit!(total == x.shape()[axis], "parts of {total} in all do not make up axis {axis} of {x}");
    x.emitter().spend_steps(sizes.len())?;
    let mut end = 0;
    let next = |&size: &i64| {
        end += size;
        x.narrow(axis, end - size, size)
    };
    sizes.iter().map(next).collect()
}

fn tile<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, repeats) = (call.input(0)?, call.required_list("repeats", 1)?);
    ensure_fit!(repeats.len() == x.rank(), "{x} cannot be tiled by {} repeats", repeats.len());
    if x.literal().is_none() && !repeats.contains(&0) {
        let repeats = unsigned(&repeats)?;
        return x.map(|builder, x, label| builder.tile(x, &repeats, &label));
    }
    repeats.iter().enumerate().try_fold(x, |x, (axis, &times)| {
        let spread = x.unsqueeze(axis)?;
        spread.expand(&spread.shape_with(axis, times))?.merge(axis..axis + 2)
    })
}

fn pad<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, pads) = (call.input(0)?, call.required_list("pads", 1)?);
    let axes =
        paired_axes(x, call.list("axes", 3)?.or(Some((0..x.rank() as i64).collect())), pads.len() / 2)?;
    let mut amounts = vec![[0; 2]; x.rank()];
    for (n, &axis) in axes.iter().enumerate() {
        amounts[axis] = [pads[n], pads[axes.len() + n]];
    }
    let zero = Number::Int(0);
    let mode = call.choice("mode", &["constant", "edge", "reflect", "wrap"])?;
    if mode == "constant" {
        let value = call.optional(2)?.filter(|value| value.count() > 0);
        let value = value
            .map_or(call.emitter.scalar(x.element_type(), call.float("value", 0.0)?), |v| v.reshape(&[]))?;
        if let Some(value) = value.known_scalar() {
            return x.pad(&amounts, PaddingMode::Constant, value);
        }
        let inside = call.emitter.filled(ElementType::Bool, x.shape(), 1.0)?.pad(
            &amounts,
            PaddingMode::Constant,
            zero,
        )?;
        return inside.select(x.pad(&amounts, PaddingMode::Constant, zero)?, value);
    }

    let [removed, added] = [i64::min, i64::max]
        .map(|limit| amounts.iter().map(|pair| pair.map(|n| limit(n, 0))).collect::<Vec<_>>());
    let x = x.pad(&removed, PaddingMode::Constant, zero)?;
    let reflects_once = added.iter().zip(x.shape()).all(|(pair, &size)| pair[0].max(pair[1]) < size);
    match mode {
        "edge" => x.pad(&added, PaddingMode::Edge, zero),
        "reflect" if reflects_once => x.pad(&added, PaddingMode::Reflection, zero),
        _ => added.iter().enumerate().filter(|(_, pair)| **pair != [0; 2]).try_fold(
            x,
            |x, (axis, [before, after])| {
                let size = x.shape()[axis];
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
        let growth = size - x.shape()[axis];
        amounts[axis] = [growth / 2, growth - growth / 2];
    }
    x.pad(&amounts, PaddingMode::Constant, Number::Int(0))
}

fn trilu<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, upper) = (call.input(0)?, call.flag("upper", true)?);
    let (rows, columns) = (x.shape()[x.axis(-2)?], x.shape()[x.axis(-1)?]);
    let k = call.optional(1)?.unwrap_or(call.emitter.vector(&[0])?).reshape(&[])?;
    if k.literal().is_some() {
        let diagonal = k.int("k")?.clamp(-rows, columns) as i32;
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
    let [batch, depth, height, width] = x.sizes()?;
    let channels = depth / (block * block);
    let blocked = match channels_first {
        true => x.regroup(1..2, &[channels, block, block])?.transpose(&[0, 1, 4, 2, 5, 3])?,
        false => x.regroup(1..2, &[block, block, channels])?.transpose(&[0, 3, 4, 1, 5, 2])?,
    };
    blocked.reshape(&[batch, channels, height * block, width * block])
}

fn space_to_depth<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, (block, channels_first)) = (call.input(0)?, blocks(call)?);
    let [_, _, height, width] = x.sizes()?;
    let blocked = x.regroup(2..4, &[height / block, block, width / block, block])?;
    blocked.transpose(if channels_first { &[0, 1, 3, 5, 2, 4] } else { &[0, 3, 5, 1, 2, 4] })?.merge(1..4)
}

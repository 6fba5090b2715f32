//! Operators that move elements by indices.

use webnn_core::graph::{AxisOptions, BinaryOp, ReduceOp};

use super::Call;
use super::Operator::{self, One};
use super::accumulate::{Fold, Groups};
use crate::fault::{Result, ensure};
use crate::model::ElementType::{Int32, Int64};
use crate::tensor::{Tensor, VaryingSpan, resolve_axis};

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "Compress" => One(compress),
        "Gather" => One(|call| call.input(0)?.gather(call.axis(call.input(0)?, 0)?, call.input(1)?)),
        "GatherElements" => {
            One(|call| gather_elements(call.input(0)?, call.axis(call.input(0)?, 0)?, call.input(1)?))
        }
        "GatherND" => One(gather_nd),
        "NonZero" => One(non_zero),
        "OneHot" => One(one_hot),
        "ReverseSequence" => One(reverse_sequence),
        "Scatter" | "ScatterElements" => One(scatter_elements),
        "ScatterND" => One(scatter_nd),
        "TensorScatter" => One(tensor_scatter),
        _ => return None,
    })
}

/// int32 indices within an axis of `size`, from ones that may count from its end.
fn resolved(indices: Tensor, size: i64) -> Result<Tensor> {
    let indices = indices.max(-size)?.min(size - 1)?.cast(Int32)?;
    indices.lesser(0.0)?.select(indices.add(size)?, indices)
}

/// The row-major positions in `x` that the indices of GatherElements or ScatterElements name.
fn element_positions<'g>(x: Tensor<'g>, axis: usize, indices: Tensor<'g>) -> Result<Tensor<'g>> {
    (0..x.rank()).try_fold(x.emitter().scalar(Int32, 0.0)?, |position, each| {
        let along = match each == axis {
            true => resolved(indices, x.size(axis))?,
            false => x.emitter().positions(indices.length(each), x.rank() - each)?,
        };
        position.mul(x.size(each))?.add(along)
    })
}

/// The row-major positions, among the axes `sizes`, of the tuples on the last axis of `indices`.
fn tuple_positions<'g>(start: Tensor<'g>, sizes: &[i64], indices: Tensor<'g>) -> Result<Tensor<'g>> {
    let last = indices.rank() - 1;
    sizes.iter().zip(0..).try_fold(start.expand(&indices.shape()[..last])?, |position, (&size, part)| {
        position.mul(size)?.add(resolved(indices.at(last, part)?, size)?)
    })
}

fn check_element_indices(x: Tensor, axis: usize, indices: Tensor) -> Result<()> {
    let fits = |each| each == axis || (x.length(each) - indices.length(each)).range().1 >= 0;
    ensure!(indices.rank() == x.rank() && (0..x.rank()).all(fits), "the indices {indices} do not fit {x}");
    Ok(())
}

pub fn gather_elements<'g>(x: Tensor<'g>, axis: usize, indices: Tensor<'g>) -> Result<Tensor<'g>> {
    check_element_indices(x, axis, indices)?;
    if indices.is_empty() || x.literal().is_some() && indices.literal().is_some() {
        return x.flatten()?.gather(0, element_positions(x, axis, indices)?);
    }
    let runs: Vec<_> = indices
        .lengths_with(axis, x.length(axis))
        .into_iter()
        .map(|size| VaryingSpan::new(0, size))
        .collect();
    Tensor::emit([x.slice_runs(&runs)?, indices], |builder, [x, indices], label| {
        builder.gather_elements(x, indices, &AxisOptions { label, axis: axis as u32 })
    })
}

/// How many axes of `x`, after the first `skipped`, the tuples in `indices` address.
fn tuple_length(x: Tensor, skipped: usize, indices: Tensor) -> Result<usize> {
    let length = indices.size(indices.axis(-1)?) as usize;
    let fits = skipped < indices.rank() && skipped + length <= x.rank();
    ensure!(
        fits && x.lengths()[..skipped] == indices.lengths()[..skipped],
        "the indices {indices} do not fit {x}"
    );
    Ok(length)
}

fn gather_nd<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, indices] = call.first()?;
    let batch = call.int("batch_dims", 0)?.unsigned_abs() as usize;
    let end = batch + tuple_length(x, batch, indices)?;
    if batch == 0 && indices.literal().is_none() {
        return Tensor::emit([x, indices], |builder, [x, indices], label| {
            builder.gather_nd(x, indices, &label)
        });
    }
    let batches = call.emitter.positions(x.shape()[..batch].iter().product::<i64>(), 1)?;
    let batches = batches.reshape(&[&x.shape()[..batch], &vec![1; indices.rank() - 1 - batch]].concat())?;
    x.merge(0..end)?.gather(0, tuple_positions(batches, &x.shape()[batch..end], indices)?)
}

fn scatter_elements<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, indices, updates] = call.first()?;
    let axis = call.axis(x, 0)?;
    check_element_indices(x, axis, indices)?;
    ensure!(
        updates.lengths() == indices.lengths(),
        "the updates {updates} do not match the indices {indices}"
    );
    if is_plain(call, indices)? && indices.lengths_with(axis, 0) == x.lengths_with(axis, 0) {
        return scatter_along(x, axis, indices, updates);
    }
    // Graph neural networks broadcast one index over each row of features, so whole rows can be sorted
    // together.
    if let Some(index) = indices.unexpanded().filter(|index| index.rank() == x.rank())
        && index.count() == index.size(axis)
        && indices.shape_with(axis, index.count()) == indices.shape()
        && indices.shape_with(axis, 0) == x.shape_with(axis, 0)
    {
        let (moved, targets) = (x.move_axis(axis, 0)?, resolved(index, x.size(axis))?);
        let rows = scatter_rows(call, moved.merge(1..x.rank())?, targets, updates.move_axis(axis, 0)?)?;
        return rows.reshape_to(&moved.lengths())?.move_axis(0, axis);
    }
    scatter_rows(call, x.reshape(&[x.count(), 1])?, element_positions(x, axis, indices)?, updates)?
        .reshape_to(&x.lengths())
}

/// WebNN's `scatterElements`.
pub fn scatter_along<'g>(
    x: Tensor<'g>,
    axis: usize,
    indices: Tensor<'g>,
    updates: Tensor<'g>,
) -> Result<Tensor<'g>> {
    Tensor::emit([x, indices, updates], |builder, [x, indices, updates], label| {
        builder.scatter_elements(x, indices, updates, &AxisOptions { label, axis: axis as u32 })
    })
}

/// WebNN's `scatterND`.
fn scatter_tuples<'g>(x: Tensor<'g>, indices: Tensor<'g>, updates: Tensor<'g>) -> Result<Tensor<'g>> {
    Tensor::emit([x, indices, updates], |builder, [x, indices, updates], label| {
        builder.scatter_nd(x, indices, updates, &label)
    })
}

fn scatter_nd<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, indices, updates] = call.first()?;
    let length = tuple_length(x, 0, indices)?;
    if is_plain(call, indices)? {
        return scatter_tuples(x, indices, updates);
    }
    let targets = tuple_positions(call.emitter.scalar(Int32, 0.0)?, &x.shape()[..length], indices)?;
    scatter_rows(call, x.merge(length..x.rank())?.merge(0..length)?, targets, updates)?
        .reshape_to(&x.lengths())
}

const REDUCTIONS: [&str; 6] = ["none", "add", "mul", "max", "min", "mean"];

/// Whether WebNN's own scatter can be used: there is no reduction, and the result is not one to fold on the
/// host.
fn is_plain(call: &Call, indices: Tensor) -> Result<bool> {
    let is_known = call.all()?.iter().all(|input| input.literal().is_some());
    Ok(call.choice("reduction", &REDUCTIONS)? == "none" && !indices.is_empty() && !is_known)
}

/// Scatters into the rows of a matrix.
fn scatter_rows<'g>(
    call: &Call<'g>,
    x: Tensor<'g>,
    targets: Tensor<'g>,
    updates: Tensor<'g>,
) -> Result<Tensor<'g>> {
    let [rows, width] = x.sizes()?;
    let (targets, updates) =
        (targets.reshape(&[targets.count(), 1])?, updates.reshape(&[targets.count(), width])?);
    let (lowest, highest) = x.element_type().extremes();
    let reduction = call.choice("reduction", &REDUCTIONS)?;
    let (reduce, combine, identity) = match reduction {
        _ if updates.is_empty() || x.is_empty() => return Ok(x),
        "none" if [x, targets, updates].iter().all(|each| each.literal().is_some()) => {
            call.emitter.spend_elements(rows)?;
            let mut sources: Vec<_> = (0..rows).collect();
            targets
                .ints("the indices")?
                .into_iter()
                .zip(rows..)
                .for_each(|(row, from)| sources[row as usize] = from);
            return Tensor::concat(&[x, updates], 0)?.gather_by(0, &[rows], |row| sources[row as usize]);
        }
        "none" => return scatter_tuples(x, targets, updates),
        "mul" => (ReduceOp::Product, BinaryOp::Mul, 1.0.into()),
        "max" => (ReduceOp::Max, BinaryOp::Max, lowest),
        "min" => (ReduceOp::Min, BinaryOp::Min, highest),
        _ => (ReduceOp::Sum, BinaryOp::Add, 0.0.into()),
    };
    let (groups, fold) = (Groups::new(targets.flatten()?, rows)?, Fold { reduce, combine, identity });
    if reduction != "mean" {
        return x.precisely(|x| groups.accumulate(x, updates.widened()?, fold));
    }
    // The sum of integers may not fit their type.
    let wide = if x.element_type().is_float() { x.widened()?.element_type() } else { Int64 };
    let total = groups.accumulate(x.cast(wide)?, updates.cast(wide)?, fold)?;
    let ones = |count| call.emitter.filled(wide, &[count, 1], 1.0);
    let count = groups.accumulate(ones(rows)?, ones(targets.count())?, fold)?;
    let rounded_down = if wide.is_float() { total } else { total.sub(total.modulo(count)?)? };
    rounded_down.div(count)?.cast(x.element_type())
}

fn tensor_scatter<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [cache, update] = call.first()?;
    let axis = call.axis(cache, -2)?;
    ensure!(
        axis > 0 && update.rank() == cache.rank(),
        "{update} cannot be written along axis {axis} of {cache}"
    );
    let mut positions = call.emitter.positions(update.length(axis), cache.rank() - axis)?;
    if let Some(starts) = call.optional(2)? {
        positions = positions.add(starts.cast(Int32)?.along(0, cache.rank())?)?;
    }
    if call.choice("mode", &["linear", "circular"])? == "circular" {
        positions = positions.modulo(cache.size(axis))?;
    }
    scatter_along(cache, axis, positions.expand_to(&update.lengths())?, update)
}

fn one_hot<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (indices, depth, values) = (call.input(0)?, call.required_size("depth", 1)?, call.input(2)?);
    let rank = indices.rank() + 1;
    let axis = resolve_axis(call.int("axis", -1)?, rank)?;
    let indices = indices.cast(Int64)?.unsqueeze(axis)?;
    let indices = indices.lesser(0.0)?.select(indices.add(depth)?, indices)?;
    indices
        .equal(call.emitter.positions(depth, rank - axis)?.cast(Int64)?)?
        .select(values.at(0, 1)?, values.at(0, 0)?)
}

fn reverse_sequence<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, lengths] = call.first()?;
    let (batch, time) = (x.axis(call.int("batch_axis", 1)?)?, x.axis(call.int("time_axis", 0)?)?);
    reversed_within(x, time, lengths.cast(Int32)?.along(batch, x.rank())?)
}

/// Reverses the first `lengths` elements of an axis. They are int32, and broadcast to `x`.
pub fn reversed_within<'g>(x: Tensor<'g>, time: usize, lengths: Tensor<'g>) -> Result<Tensor<'g>> {
    let steps = x.emitter().positions(x.length(time), x.rank() - time)?;
    let sources = steps.lesser(lengths)?.select(lengths.sub(1.0)?.sub(steps)?, steps)?;
    gather_elements(x, time, sources.expand_to(&x.lengths())?)
}

/// The row-major positions of the elements that are not zero, which decide the shape of a result.
fn true_positions(x: Tensor, what: &str) -> Result<Vec<i64>> {
    Ok(x.numbers(what)?.zip(0..).filter(|(element, _)| element.to_f64() != 0.0).map(|(_, at)| at).collect())
}

fn compress<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, condition] = call.first()?;
    let x = if call.optional_int("axis")?.is_some() { x } else { x.flatten()? };
    x.gather(call.axis(x, 0)?, call.emitter.vector(&true_positions(condition, "the condition")?)?)
}

fn non_zero<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let positions = true_positions(x, "its input, which decides the shape of its result,")?;
    let count = positions.len() as i64;
    call.emitter.generate(Int64, &[x.rank() as i64, count], |index| {
        let (axis, position) = ((index / count) as usize, positions[(index % count) as usize]);
        position / x.shape()[axis + 1..].iter().product::<i64>() % x.size(axis)
    })
}

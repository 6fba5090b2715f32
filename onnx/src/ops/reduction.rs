//! Reductions, scans and selection along axes.

use webnn_core::graph::ReduceOp;

use super::Call;
use super::Operator::{self, Many, One};
use super::indexing::gather_elements;
use super::sort::{Order, first_positions};
use crate::fault::{Result, ensure};
use crate::model::ElementType::{Int32, Int64};
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "ArgMax" => One(|call| arg_extreme(call, true)),
        "ArgMin" => One(|call| arg_extreme(call, false)),
        "CumProd" => One(|call| {
            let (x, axis, exclusive, reversed) = cumulative(call)?;
            x.precisely(|x| x.scan(axis, exclusive, reversed, 1.0, Tensor::mul))
        }),
        "CumSum" => One(|call| {
            let (x, axis, exclusive, reversed) = cumulative(call)?;
            x.cumulative_sum(axis, exclusive, reversed)
        }),
        "LogCumSumExp" => One(|call| {
            call.input(0)?
                .precisely(|x| x.scan(call.axis(x, 0)?, false, false, f64::NEG_INFINITY, log_add_exp))
        }),
        "ReduceL1" => One(|call| reduce(call, ReduceOp::L1)),
        "ReduceL2" => One(|call| reduce(call, ReduceOp::L2)),
        "ReduceLogSum" => One(|call| reduce(call, ReduceOp::LogSum)),
        "ReduceLogSumExp" => One(|call| reduce(call, ReduceOp::LogSumExp)),
        "ReduceMax" => One(|call| reduce(call, ReduceOp::Max)),
        "ReduceMean" => One(|call| reduce(call, ReduceOp::Mean)),
        "ReduceMin" => One(|call| reduce(call, ReduceOp::Min)),
        "ReduceProd" => One(|call| reduce(call, ReduceOp::Product)),
        "ReduceSum" => One(|call| reduce(call, ReduceOp::Sum)),
        "ReduceSumSquare" => One(|call| reduce(call, ReduceOp::SumSquare)),
        "TopK" => Many(top_k),
        _ => return None,
    })
}

fn reduce<'g>(call: &Call<'g>, op: ReduceOp) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let mut axes = x.axes(&call.list("axes", 1)?.unwrap_or_default())?;
    if axes.is_empty() && !call.flag("noop_with_empty_axes", false)? {
        axes.extend(0..x.rank());
    }
    x.reduce(op, &axes, call.flag("keepdims", true)?)
}

fn arg_extreme<'g>(call: &Call<'g>, greatest: bool) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let (axis, keep) = (call.axis(x, 0)?, call.flag("keepdims", true)?);
    match call.flag("select_last_index", false)? {
        true => x
            .reverse(axis)?
            .arg_extreme(greatest, axis, keep, Int64)?
            .subtract_from(call.emitter.length(Int64, x.length(axis) - 1)?),
        false => x.arg_extreme(greatest, axis, keep, Int64),
    }
}

/// The input, the axis, and whether the scan is exclusive and reversed.
fn cumulative<'g>(call: &Call<'g>) -> Result<(Tensor<'g>, usize, bool, bool)> {
    let x = call.input(0)?;
    Ok((
        x,
        x.axis(call.required_size("axis", 1)?)?,
        call.flag("exclusive", false)?,
        call.flag("reverse", false)?,
    ))
}

fn log_add_exp<'g>(a: Tensor<'g>, b: Tensor<'g>) -> Result<Tensor<'g>> {
    // Equal infinities have no difference.
    let gap = a.sub(b)?.abs()?.replace(a.equal(b)?, 0.0)?;
    a.max(b)?.add(gap.neg()?.exp()?.log1p()?)
}

fn top_k<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let (x, k) = (call.input(0)?, call.required_size("k", 1)?);
    let (axis, last) = (call.axis(x, -1)?, x.rank() - 1);
    ensure!((0..=x.size(axis)).contains(&k), "k is {k}, for axis {axis} of {x}");
    if k == 0 || x.is_empty() {
        let empty = x.narrow(axis, 0, k)?;
        return Ok(vec![empty, empty.cast(Int64)?]);
    }
    let rows = x.move_axis(axis, last)?;
    let keys = if x.element_type().is_float() { rows.replace(rows.is_nan()?, f64::INFINITY)? } else { rows };
    let (keys, largest) = (keys.merge(0..last)?, call.flag("largest", true)?);
    let indices = match k {
        1 => keys.arg_extreme(largest, 1, true, Int32)?,
        _ => first_positions(keys, k, if largest { Order::Descending } else { Order::Ascending })?,
    };
    let indices = indices.reshape(&rows.shape_with(last, k))?.move_axis(last, axis)?;
    Ok(vec![gather_elements(x, axis, indices)?, indices.cast(Int64)?])
}

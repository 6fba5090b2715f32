//! Evaluates a model's shape arithmetic symbolically when sizes vary, so that later shapes may depend on the
//! results.
//!
//! An operator that cannot be evaluated this way is imported as usual, and runs on the device.

use webnn_core::graph::Size;

use super::{Call, Operator, Value};
use crate::fault::Result;
use crate::model::ElementType::{self, Bool, Float32, Float64, Int32, Int64};
use crate::tensor::{Emitter, Sizes, Tensor, broadcast};

/// The most elements of a result that is evaluated symbolically.
const MAX_ELEMENTS: i64 = 64;

/// Evaluates a node of ONNX's own domain symbolically. Returns `None` if no input holds sizes, or if the node
/// cannot be evaluated this way.
pub fn follow<'g>(name: &str, operator: Operator<'g>, call: &Call<'g>) -> Result<Option<Vec<Value<'g>>>> {
    if !call.inputs.iter().any(|input| matches!(input, Value::Tensor(tensor) if tensor.holds_sizes())) {
        return Ok(None);
    }
    let result = match name {
        "Expand" | "Flatten" | "Gather" | "GatherElements" | "GatherND" | "Reshape" | "Slice" | "Split"
        | "Squeeze" | "Tile" | "Transpose" | "Unsqueeze" => return moved(operator, call, |index| index == 0),
        "Concat" => return moved(operator, call, |_| true),
        "Where" => return moved(operator, call, |index| index > 0),
        "ScatterElements" | "ScatterND" if call.text("reduction", "none")? == "none" => {
            return moved(operator, call, |index| index != 1);
        }
        "Cast" => call.element_type("to")?.map_or(Ok(None), |to| cast(call.input(0)?, to))?,
        "CastLike" => cast(call.input(0)?, call.value(1)?.element_type()?)?,
        "Abs" | "Ceil" | "Floor" | "Neg" => unary(name, call.input(0)?)?,
        "ReduceProd" | "ReduceSum" => total(name, call)?,
        _ if call.inputs.len() == 2 => binary(name, call)?,
        _ => None,
    };
    Ok(result.map(|tensor| vec![Value::Tensor(tensor)]))
}

/// Evaluates an operator that only moves elements. It runs on the indices of the sizes in the inputs for
/// which `is_data` holds, and the resulting indices select the sizes.
fn moved<'g>(
    operator: Operator<'g>,
    call: &Call<'g>,
    is_data: fn(usize) -> bool,
) -> Result<Option<Vec<Value<'g>>>> {
    let (mut positions, mut all, mut kind) = (call.clone(), Vec::new(), None);
    for (index, input) in positions.inputs.iter_mut().enumerate() {
        match input {
            Value::Absent => {}
            Value::Tensor(tensor) if !is_data(index) && tensor.literal().is_some() => {}
            Value::Tensor(tensor) if is_data(index) => {
                let Some(sizes) = tensor.as_sizes() else { return Ok(None) };
                let own = (tensor.element_type(), sizes.denominator);
                if *kind.get_or_insert(own) != own {
                    return Ok(None);
                }
                *tensor = call.emitter.generate(Int32, tensor.shape(), |at| all.len() as i64 + at)?;
                all.extend(sizes.numerators);
            }
            _ => return Ok(None),
        }
    }
    let Some((element_type, denominator)) = kind else { return Ok(None) };
    let mut results = Vec::new();
    for result in operator.import(&positions)? {
        let result = result.tensor()?;
        if result.literal().is_none() || result.count() > MAX_ELEMENTS {
            return Ok(None);
        }
        let numerators = result.ints("positions")?.into_iter().map(|at| all[at as usize].clone()).collect();
        results.push(Value::Tensor(call.emitter.holding(
            element_type,
            result.shape(),
            Sizes { numerators, denominator },
        )?));
    }
    Ok(Some(results))
}

/// A tensor that holds `sizes`, or `None` if `element_type` cannot represent the numerators exactly.
fn holding<'g>(
    like: Tensor<'g>,
    element_type: ElementType,
    shape: &[i64],
    sizes: Sizes,
) -> Result<Option<Tensor<'g>>> {
    let limit = match element_type {
        Float32 => 1 << 24,
        Int32 | Float64 => i32::MAX.into(),
        Int64 => i64::MAX / 2,
        _ => return Ok(None),
    };
    let fits = |size: &Size| size.is_manageable() && size.range().0 >= -limit && size.range().1 <= limit;
    let is_exact = sizes.denominator <= limit && sizes.numerators.iter().all(fits);
    is_exact.then(|| like.emitter().holding(element_type, shape, sizes)).transpose()
}

/// The quotient, rounded toward zero. A dividend of either sign takes two terms.
fn truncated(emitter: &Emitter, dividend: &Size, divisor: &Size) -> Size {
    if emitter.is_never_negative(dividend) {
        return dividend.divided(divisor);
    }
    dividend.greatest(0).divided(divisor) - (dividend.clone() * -1).greatest(0).divided(divisor)
}

fn cast(x: Tensor, to: ElementType) -> Result<Option<Tensor>> {
    let Some(sizes) = x.as_sizes() else { return Ok(None) };
    let whole = |size| {
        if sizes.denominator == 1 {
            Size::from(size)
        } else {
            truncated(x.emitter(), size, &sizes.denominator.into())
        }
    };
    match to.is_float() {
        true => holding(x, to, x.shape(), sizes),
        false => holding(x, to, x.shape(), Vec::from_iter(sizes.numerators.iter().map(whole)).into()),
    }
}

fn unary<'g>(name: &str, x: Tensor<'g>) -> Result<Option<Tensor<'g>>> {
    let Some(Sizes { numerators, denominator }) = x.as_sizes() else { return Ok(None) };
    let apply = |size: Size| match name {
        "Abs" => size.greatest(size.clone() * -1),
        "Ceil" => size.divided_up(denominator),
        "Floor" => size.divided(denominator),
        _ => size * -1,
    };
    let numerators = numerators.into_iter().map(apply).collect();
    let denominator = if matches!(name, "Ceil" | "Floor") { 1 } else { denominator };
    holding(x, x.element_type(), x.shape(), Sizes { numerators, denominator })
}

/// Sums or multiplies all elements of a vector of sizes.
fn total<'g>(name: &str, call: &Call<'g>) -> Result<Option<Tensor<'g>>> {
    let x = call.input(0)?;
    let takes_all = x.rank() == 1 && !call.flag("noop_with_empty_axes", false)?;
    let Some(Sizes { numerators, denominator: 1 }) = x.as_sizes().filter(|_| takes_all) else {
        return Ok(None);
    };
    let (mut total, is_sum) = (numerators[0].clone(), name == "ReduceSum");
    for size in &numerators[1..] {
        total = if is_sum { total + size } else { total * size };
        if !total.is_manageable() {
            return Ok(None);
        }
    }
    holding(x, x.element_type(), if call.flag("keepdims", true)? { &[1] } else { &[] }, vec![total].into())
}

fn binary<'g>(name: &str, call: &Call<'g>) -> Result<Option<Tensor<'g>>> {
    let (Value::Tensor(x), Value::Tensor(y)) = (&call.inputs[0], &call.inputs[1]) else { return Ok(None) };
    let is_followed =
        ["Add", "Sub", "Mul", "Div", "Mod", "Min", "Max"].contains(&name) || holds(name, &0.into()).is_some();
    let (Some(a), Some(b)) = (x.as_sizes(), y.as_sizes()) else { return Ok(None) };
    // Any other denominator stands for a quotient that float32 has rounded.
    let is_exact = |sizes: &Sizes| sizes.denominator.count_ones() == 1;
    if !is_followed || x.element_type() != y.element_type() || !is_exact(&a) || !is_exact(&b) {
        return Ok(None);
    }
    let shape = broadcast(x.shape(), y.shape())?;
    if shape.iter().product::<i64>() > MAX_ELEMENTS {
        return Ok(None);
    }
    let spread = |tensor: &Tensor<'g>, sizes: &Sizes, times: i64| -> Result<Vec<Size>> {
        let positions =
            call.emitter.generate(Int32, tensor.shape(), |at| at)?.expand(&shape)?.ints("positions")?;
        Ok(positions.into_iter().map(|at| sizes.numerators[at as usize].clone() * times).collect())
    };
    // A product needs no common denominator.
    let common = if name == "Mul" { [1, 1] } else { [b.denominator, a.denominator] };
    let pairs = Vec::from_iter(spread(x, &a, common[0])?.into_iter().zip(spread(y, &b, common[1])?));
    let (mut denominator, is_float) = (a.denominator * b.denominator, x.element_type().is_float());

    if let Some(truths) = pairs.iter().map(|(a, b)| holds(name, &(a.clone() - b))).collect::<Option<Vec<_>>>()
    {
        return call.emitter.generate(Bool, &shape, |at| u64::from(truths[at as usize])).map(Some);
    }
    let truncates = call.flag("fmod", false)?;
    let mut apply = |(a, b): &(Size, Size)| match name {
        "Add" => Some(a.clone() + b),
        "Sub" => Some(a.clone() - b),
        "Mul" => Some(a.clone() * b),
        "Min" => Some(a.least(b)),
        "Max" => Some(a.greatest(b)),
        _ if !call.emitter.is_never_negative(b) || b.range().1 == 0 => None,
        "Div" if is_float => {
            denominator = b.as_fixed().filter(|_| *b == pairs[0].1)?;
            Some(a.clone())
        }
        "Div" => Some(truncated(call.emitter, a, b)),
        "Mod" => Some(a.clone() - if truncates { truncated(call.emitter, a, b) } else { a.divided(b) } * b),
        _ => None,
    };
    let Some(numerators) = pairs.iter().map(&mut apply).collect() else { return Ok(None) };
    holding(*x, x.element_type(), &shape, Sizes { numerators, denominator })
}

/// The result of a comparison, if it is the same for all sizes.
fn holds(name: &str, difference: &Size) -> Option<bool> {
    let (low, high) = difference.range();
    let test = |difference: i64| match name {
        "Equal" => Some(difference == 0),
        "Less" => Some(difference < 0),
        "LessOrEqual" => Some(difference <= 0),
        "Greater" => Some(difference > 0),
        "GreaterOrEqual" => Some(difference >= 0),
        _ => None,
    };
    test(low).filter(|&truth| [test(high), test(0.clamp(low, high))] == [Some(truth); 2])
}

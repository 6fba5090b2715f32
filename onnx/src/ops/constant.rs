//! Operators that make a tensor from a description.

use webnn_core::graph::{Number, Size};

use super::Call;
use super::Operator::{self, One};
use crate::fault::{Result, ensure, refuse};
use crate::model::{Attribute, ElementType, MAX_ELEMENTS};
use crate::tensor::{Sizes, Tensor};

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "Constant" => One(constant),
        "ConstantOfShape" => One(constant_of_shape),
        "EyeLike" => One(eye_like),
        "Range" => One(range),
        "Shape" => One(shape),
        "Size" => {
            One(|call| call.emitter.length(ElementType::Int64, Size::product(&call.input(0)?.lengths())))
        }
        _ => return None,
    })
}

fn constant<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    if let Some(tensor) = call.tensor("value")? {
        return Ok(tensor);
    }
    match call.attributes.iter().find(|(name, _)| name.starts_with("value_")).map(|(_, value)| value) {
        Some(&&Attribute::Float(value)) => call.emitter.scalar(ElementType::Float32, f64::from(value)),
        Some(&&Attribute::Int(value)) => call.emitter.scalar(ElementType::Int64, value),
        Some(Attribute::Ints(values)) => call.emitter.vector(values),
        Some(Attribute::Floats(values)) => {
            call.emitter
                .generate(ElementType::Float32, &[values.len() as i64], |n| f64::from(values[n as usize]))
        }
        _ => refuse!("only a dense tensor of numbers is supported"),
    }
}

fn constant_of_shape<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let shape = call.required_lengths("shape", 0)?;
    match call.tensor("value")? {
        Some(value) => value.reshape(&[])?.expand_to(&shape),
        None => call.emitter.filled_to(ElementType::Float32, &shape, 0.0),
    }
}

fn eye_like<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let [rows, columns] = x.lengths_of()?;
    let diagonal = call.emitter.positions(columns, 1)?.sub(call.emitter.positions(rows, 2)?)?;
    diagonal.equal(call.int("k", 0)?)?.cast(call.element_type("dtype")?.unwrap_or(x.element_type()))
}

fn range<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let element_type = call.input(0)?.element_type();
    let number = |index, name| call.input(index)?.number(name);
    // It is optional in ONNX Runtime's own form.
    let delta = if call.optional(2)?.is_some() { number(2, "the delta")? } else { Number::Int(1) };
    ensure!(delta.to_f64() != 0.0, "the delta is 0");
    if call.input(0)?.holds_sizes() || call.input(1)?.holds_sizes() {
        return varying_range(call, delta.to_f64())?.cast(element_type);
    }
    let (start, limit) = (number(0, "the start")?, number(1, "the limit")?);
    let count = |count: f64| match count.ceil().max(0.0) {
        count if count <= MAX_ELEMENTS as f64 => Ok([count as i64]),
        count => refuse!("a range of {count} elements is too long"),
    };
    if let (Number::Int(start), Number::Int(limit), Number::Int(delta)) = (start, limit, delta) {
        let steps =
            (i128::from(limit) - i128::from(start) + i128::from(delta - delta.signum())) / i128::from(delta);
        return call
            .emitter
            .generate(element_type, &count(steps as f64)?, |n| start.wrapping_add(n.wrapping_mul(delta)));
    }
    let [start, limit, delta] = [start, limit, delta].map(Number::to_f64);
    call.emitter.generate(element_type, &count((limit - start) / delta)?, |n| start + n as f64 * delta)
}

fn varying_range<'g>(call: &Call<'g>, delta: f64) -> Result<Tensor<'g>> {
    let size = |index, what| match call.input(index)?.as_sizes() {
        Some(Sizes { numerators, denominator: 1 }) if numerators.len() == 1 => Ok(numerators[0].clone()),
        Some(_) => refuse!("where sizes vary, {what} must be one whole number"),
        None => Err(call.input(index)?.unknown(what)),
    };
    let (start, limit, step) = (size(0, "the start")?, size(1, "the limit")?, delta as i32);
    ensure!(f64::from(step) == delta, "where sizes vary, the delta must be a whole number");
    let count = ((limit - &start) * step.signum()).divided_up(i64::from(step).abs());
    if count.range().1 <= 0 { call.emitter.vector(&[]) } else { call.emitter.range(&start, &count, step) }
}

fn shape<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let shape = call.input(0)?.lengths();
    let rank = shape.len() as i64;
    let position = |name, default| match call.attributes.get(name) {
        Some(&&Attribute::Int(axis)) => (if axis < 0 { axis + rank } else { axis }).clamp(0, rank) as usize,
        _ => default,
    };
    let sizes = shape.get(position("start", 0)..position("end", shape.len())).unwrap_or_default();
    call.emitter.holding(ElementType::Int64, &[sizes.len() as i64], sizes.to_vec().into())
}

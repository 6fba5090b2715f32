//! Arithmetic on single elements, and the positions of views.

use webnn_core::graph::{BinaryOp, Number};

/// Saturates.
pub fn to_i64(number: Number) -> i64 {
    match number {
        Number::Float(value) => value as i64,
        Number::Int(value) => value,
        Number::Uint(value) => value.try_into().unwrap_or(i64::MAX),
    }
}

fn to_integer(number: Number) -> Option<i128> {
    match number {
        Number::Float(_) => None,
        Number::Int(value) => Some(value.into()),
        Number::Uint(value) => Some(value.into()),
    }
}

/// The result is yet to be rounded or wrapped to its type. What ONNX leaves open, such as an integer
/// division by zero, is what the device gives.
pub fn binary(op: BinaryOp, a: Number, b: Number) -> Number {
    let integers = to_integer(a).zip(to_integer(b));
    let (x, y) = (a.to_f64(), b.to_f64());
    let order = integers.map_or(x.partial_cmp(&y), |(a, b)| a.partial_cmp(&b));
    let holds = |test: fn(std::cmp::Ordering) -> bool| Number::Uint(order.is_some_and(test).into());
    let truth = |value: bool| Number::Uint(value.into());
    let compute = |integer: fn(i128, i128) -> i128, float: f64| {
        integers.map_or(Number::Float(float), |(a, b)| Number::Uint(integer(a, b) as u64))
    };
    match op {
        BinaryOp::Add => compute(|a, b| a + b, x + y),
        BinaryOp::Sub => compute(|a, b| a - b, x - y),
        BinaryOp::Mul => compute(i128::wrapping_mul, x * y),
        BinaryOp::Div => compute(|a, b| a.checked_div(b).unwrap_or(0), x / y),
        BinaryOp::Pow => compute(integer_power, x.powf(y)),
        BinaryOp::Max | BinaryOp::Min if order.is_none() => Number::Float(f64::NAN),
        BinaryOp::Max => compute(i128::max, x.max(y)),
        BinaryOp::Min => compute(i128::min, x.min(y)),
        BinaryOp::Prelu if x < 0.0 => binary(BinaryOp::Mul, a, b),
        BinaryOp::Prelu => a,
        BinaryOp::Equal => holds(|order| order.is_eq()),
        BinaryOp::NotEqual => truth(order.is_none_or(|order| order.is_ne())),
        BinaryOp::Greater => holds(|order| order.is_gt()),
        BinaryOp::GreaterOrEqual => holds(|order| order.is_ge()),
        BinaryOp::Lesser => holds(|order| order.is_lt()),
        BinaryOp::LesserOrEqual => holds(|order| order.is_le()),
        BinaryOp::LogicalAnd => truth(x != 0.0 && y != 0.0),
        BinaryOp::LogicalOr => truth(x != 0.0 || y != 0.0),
        BinaryOp::LogicalXor => truth((x != 0.0) != (y != 0.0)),
    }
}

fn integer_power(base: i128, exponent: i128) -> i128 {
    if exponent < 0 && base.abs() != 1 {
        return 0;
    }
    (0..u64::BITS).rev().fold(1, |power: i128, bit| {
        power.wrapping_mul(power).wrapping_mul(if exponent.abs() >> bit & 1 == 1 { base } else { 1 })
    })
}

/// How far apart neighbours on each axis are, in row-major order.
pub fn strides(shape: &[i64]) -> Vec<i64> {
    (1..=shape.len()).map(|axis| shape[axis..].iter().product()).collect()
}

/// The strides that read a tensor of `shape` as if it were broadcast to `rank` axes.
pub fn broadcast_strides(shape: &[i64], rank: usize) -> Vec<i64> {
    let own = strides(shape).into_iter().zip(shape).map(|(stride, &size)| if size == 1 { 0 } else { stride });
    std::iter::repeat_n(0, rank - shape.len()).chain(own).collect()
}

/// Where the element at a row-major position of a view is, from the view's first element.
pub fn locate(shape: &[i64], strides: &[i64], index: usize) -> i64 {
    let (mut rest, mut offset) = (index as i64, 0);
    for (size, stride) in shape.iter().zip(strides).rev() {
        offset += rest % size * stride;
        rest /= size;
    }
    offset
}

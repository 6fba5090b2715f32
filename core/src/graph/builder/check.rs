//! Checks that several operators share.

use crate::graph::invalid::Checked;
use crate::graph::{DataType, Invalid, MAX_TENSOR_COUNT, Number, Operand};

/// The size of `input` along `axis`, if it has that axis.
pub fn axis(input: &Operand, axis: u32) -> Checked<u32> {
    input.shape().get(axis as usize).copied().ok_or(Invalid::Axis { axis, rank: input.rank() })
}

/// `axes` if they are distinct axes of `input`, or all of its axes if absent.
pub fn axes(name: &'static str, input: &Operand, axes: Option<&[u32]>) -> Checked<Vec<u32>> {
    let Some(axes) = axes else { return Ok((0..input.rank() as u32).collect()) };
    for (index, &each) in axes.iter().enumerate() {
        axis(input, each)?;
        if axes[..index].contains(&each) {
            return Err(Invalid::RepeatedAxis { name, axis: each });
        }
    }
    Ok(axes.to_vec())
}

pub fn length<T>(name: &'static str, values: &[T], expected: usize) -> Checked<()> {
    if values.len() == expected {
        Ok(())
    } else {
        Err(Invalid::Length { name, actual: values.len(), expected })
    }
}

/// An optional sequence of fixed length.
pub fn array<T: Copy, const N: usize>(
    name: &'static str,
    values: &Option<Vec<T>>,
) -> Checked<Option<[T; N]>> {
    let Some(values) = values else { return Ok(None) };
    length(name, values, N)?;
    Ok(Some(std::array::from_fn(|index| values[index])))
}

pub fn positive(name: &'static str, values: &[u32]) -> Checked<()> {
    values.iter().position(|&value| value == 0).map_or(Ok(()), |index| Err(Invalid::ZeroItem { name, index }))
}

/// An optional height and width, neither of them 0.
pub fn positive_pair(name: &'static str, values: &Option<Vec<u32>>) -> Checked<Option<[u32; 2]>> {
    array(name, values)?.map(|pair| positive(name, &pair).map(|()| pair)).transpose()
}

pub fn divisible(what: &'static str, size: u32, by: &'static str, divisor: u32) -> Checked<u32> {
    match size.checked_rem(divisor) {
        None => Err(Invalid::Zero { name: by }),
        Some(0) => Ok(size / divisor),
        Some(_) => Err(Invalid::Indivisible { what, size, by, divisor }),
    }
}

pub fn tensor_count(name: &'static str, count: usize) -> Checked<()> {
    if (1..=MAX_TENSOR_COUNT).contains(&count) { Ok(()) } else { Err(Invalid::TensorCount { name, count }) }
}

/// A finite option, cast to a float type.
pub fn scalar(name: &'static str, value: f64, data_type: DataType) -> Checked<f32> {
    if !value.is_finite() {
        return Err(Invalid::NotFinite { name, value });
    }
    Ok(Number::Float(value).cast(data_type).to_f64() as f32)
}

/// Checks that `operand` has the shape `expected`, if it is present.
pub fn shape<'a>(
    name: &'static str,
    operand: impl Into<Option<&'a Operand>>,
    expected: &[u32],
) -> Checked<()> {
    match operand.into() {
        Some(operand) if operand.shape() != expected => {
            Err(Invalid::Shape { operand: name, actual: operand.shape().into(), expected: expected.into() })
        }
        _ => Ok(()),
    }
}

/// The shape that both `a` and `b` broadcast to.
pub fn broadcast(a: &[u32], b: &[u32]) -> Checked<Vec<u32>> {
    let (long, short) = if a.len() >= b.len() { (a, b) } else { (b, a) };
    let mut shape = long.to_vec();
    for (size, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        if *size == 1 {
            *size = other;
        } else if other != 1 && other != *size {
            return Err(Invalid::Broadcast { a: a.into(), b: b.into() });
        }
    }
    Ok(shape)
}

pub fn broadcast_to(name: &'static str, operand: &Operand, to: &[u32]) -> Checked<()> {
    match broadcast(operand.shape(), to) {
        Ok(shape) if shape == to => Ok(()),
        _ => Err(Invalid::BroadcastTo { operand: name, from: operand.shape().into(), to: to.into() }),
    }
}

//! Exponentials and trigonometry. What WebNN lacks is built to keep its precision near zero.

use std::f64::consts::{FRAC_PI_2, LN_2};

use super::Operator::{self, One};
use crate::fault::Result;
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "Acos" => One(|call| call.input(0)?.precisely(acos)),
        "Acosh" => One(|call| call.input(0)?.precisely(acosh)),
        "Asin" => One(|call| call.input(0)?.precisely(asin)),
        "Asinh" => One(|call| call.input(0)?.precisely(asinh)),
        "Atan" => One(|call| call.input(0)?.precisely(atan)),
        "Atanh" => One(|call| call.input(0)?.precisely(atanh)),
        "Cos" => One(|call| call.input(0)?.cos()),
        "Cosh" => One(|call| call.input(0)?.precisely(cosh)),
        "Erf" => One(|call| call.input(0)?.map(|builder, x, label| builder.erf(x, &label))),
        "Exp" => One(|call| call.input(0)?.exp()),
        "Expm1" => One(|call| call.input(0)?.precisely(expm1)),
        "Log" => One(|call| call.input(0)?.log()),
        "Log1p" => One(|call| call.input(0)?.precisely(log1p)),
        "Sin" => One(|call| call.input(0)?.sin()),
        "Sinh" => One(|call| call.input(0)?.precisely(sinh)),
        "Tan" => One(|call| call.input(0)?.tan()),
        "Tanh" => One(|call| call.input(0)?.tanh()),
        _ => return None,
    })
}

/// The sum of `coefficient(n) * x^n` for `n` below `terms`.
fn series<'g>(x: Tensor<'g>, terms: i32, coefficient: impl Fn(i32) -> f64) -> Result<Tensor<'g>> {
    let highest = x.mul(coefficient(terms - 1))?.add(coefficient(terms - 2))?;
    (0..terms - 2).rev().try_fold(highest, |sum, n| sum.mul(x)?.add(coefficient(n)))
}

/// `x` itself where it is too small for more than the first term to count, subnormals included.
fn linear_near_zero<'g>(x: Tensor<'g>, elsewhere: Tensor<'g>) -> Result<Tensor<'g>> {
    x.abs()?.lesser(1e-10)?.select(x, elsewhere)
}

fn expm1(x: Tensor) -> Result<Tensor> {
    let near = series(x, 9, |n| 1.0 / f64::from((1..=n + 1).product::<i32>()))?.mul(x)?;
    linear_near_zero(x, x.abs()?.lesser(0.5)?.select(near, x.exp()?.sub(1.0)?)?)
}

/// Near zero, this is `2 atanh(x / (2 + x))`.
pub fn log1p(x: Tensor) -> Result<Tensor> {
    let z = x.div(x.add(2.0)?)?;
    let near = series(z.square()?, 7, |n| 2.0 / f64::from(2 * n + 1))?.mul(z)?;
    linear_near_zero(x, x.abs()?.lesser(0.5)?.select(near, x.add(1.0)?.log()?)?)
}

/// `exp(|x|) / 2`, which is finite wherever the result is.
fn half_exp(x: Tensor) -> Result<Tensor> {
    let root = x.abs()?.mul(0.5)?.exp()?;
    root.mul(root.mul(0.5)?)
}

fn cosh(x: Tensor) -> Result<Tensor> {
    let half = half_exp(x)?;
    half.add(half.reciprocal()?.mul(0.25)?)
}

fn sinh(x: Tensor) -> Result<Tensor> {
    half_exp(x)?.mul(expm1(x.abs()?.mul(-2.0)?)?.neg()?)?.mul(x.sign()?)
}

/// Beyond this, `x * x ± 1` is `x * x` in float32.
const LARGE: f64 = 1e4;

fn asinh(x: Tensor) -> Result<Tensor> {
    let (size, square) = (x.abs()?, x.square()?);
    let moderate = log1p(size.add(square.div(square.add(1.0)?.sqrt()?.add(1.0)?)?)?)?;
    size.greater(LARGE)?.select(size.log()?.add(LN_2)?, moderate)?.mul(x.sign()?)
}

fn acosh(x: Tensor) -> Result<Tensor> {
    let above = x.sub(1.0)?;
    let moderate = log1p(above.add(above.sqrt()?.mul(x.add(1.0)?.sqrt()?)?)?)?;
    x.greater(LARGE)?.select(x.log()?.add(LN_2)?, moderate)
}

fn atanh(x: Tensor) -> Result<Tensor> {
    log1p(x)?.sub(log1p(x.neg()?)?)?.mul(0.5)
}

/// Reduces the argument to [0, 1] by the reciprocal, then halves the angle so that the series is short.
fn atan(x: Tensor) -> Result<Tensor> {
    let size = x.abs()?;
    let is_steep = size.greater(1.0)?;
    let slope = is_steep.select(size.reciprocal()?, size)?;
    let half = slope.div(slope.square()?.add(1.0)?.sqrt()?.add(1.0)?)?;
    let angle = series(half.square()?.neg()?, 9, |n| 2.0 / f64::from(2 * n + 1))?.mul(half)?;
    is_steep.select(angle.subtract_from(FRAC_PI_2)?, angle)?.mul(x.sign()?)
}

fn asin(x: Tensor) -> Result<Tensor> {
    atan(x.div(x.subtract_from(1.0)?.mul(x.add(1.0)?)?.sqrt()?.add(1.0)?)?)?.mul(2.0)
}

fn acos(x: Tensor) -> Result<Tensor> {
    atan(x.subtract_from(1.0)?.div(x.add(1.0)?)?.sqrt()?)?.mul(2.0)
}

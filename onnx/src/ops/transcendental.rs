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
        "Expm1" => One(|call| call.input(0)?.precisely(Tensor::expm1)),
        "Log" => One(|call| call.input(0)?.log()),
        "Log1p" => One(|call| call.input(0)?.precisely(Tensor::log1p)),
        "Sin" => One(|call| call.input(0)?.sin()),
        "Sinh" => One(|call| call.input(0)?.precisely(sinh)),
        "Tan" => One(|call| call.input(0)?.tan()),
        "Tanh" => One(|call| call.input(0)?.tanh()),
        _ => return None,
    })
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
    half_exp(x)?.mul(x.abs()?.mul(-2.0)?.expm1()?.neg()?)?.mul(x.sign()?)
}

/// Beyond this, `x * x ± 1` is `x * x` in float32.
const LARGE: f64 = 1e4;

fn asinh(x: Tensor) -> Result<Tensor> {
    let (size, square) = (x.abs()?, x.square()?);
    let moderate = size.add(square.div(square.add(1.0)?.sqrt()?.add(1.0)?)?)?.log1p()?;
    size.greater(LARGE)?.select(size.log()?.add(LN_2)?, moderate)?.mul(x.sign()?)
}

fn acosh(x: Tensor) -> Result<Tensor> {
    let above = x.sub(1.0)?;
    let moderate = above.add(above.sqrt()?.mul(x.add(1.0)?.sqrt()?)?)?.log1p()?;
    x.greater(LARGE)?.select(x.log()?.add(LN_2)?, moderate)
}

fn atanh(x: Tensor) -> Result<Tensor> {
    x.log1p()?.sub(x.neg()?.log1p()?)?.mul(0.5)
}

/// Reduces the argument to [0, 1] by the reciprocal, then halves the angle so that the series is short.
fn atan(x: Tensor) -> Result<Tensor> {
    let size = x.abs()?;
    let is_steep = size.greater(1.0)?;
    let slope = is_steep.select(size.reciprocal()?, size)?;
    let half = slope.div(slope.square()?.add(1.0)?.sqrt()?.add(1.0)?)?;
    let angle = half.square()?.neg()?.series(9, |n| 2.0 / f64::from(2 * n + 1))?.mul(half)?;
    is_steep.select(angle.subtract_from(FRAC_PI_2)?, angle)?.mul(x.sign()?)
}

fn asin(x: Tensor) -> Result<Tensor> {
    atan(x.div(x.subtract_from(1.0)?.mul(x.add(1.0)?)?.sqrt()?.add(1.0)?)?)?.mul(2.0)
}

fn acos(x: Tensor) -> Result<Tensor> {
    atan(x.subtract_from(1.0)?.div(x.add(1.0)?)?.sqrt()?)?.mul(2.0)
}

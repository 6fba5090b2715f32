//! What the element-wise operators do to one element.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::f64::consts::SQRT_2;

use webnn_core::graph::{BinaryOp, DataType, Number, UnaryOp};

use super::real::NEAR_ZERO;
use super::{Element, Real};

pub fn unary(op: UnaryOp, x: Element) -> Element {
    let class = |test: fn(f64) -> bool| match x {
        Element::Int(_) => Element::Int(0),
        _ => x.real().error.is_finite().then_some(test(x.real().value).into()).into(),
    };
    match (op, x) {
        (UnaryOp::Identity, _) | (_, Element::Unknown) => x,
        (UnaryOp::IsNan, _) => class(f64::is_nan),
        (UnaryOp::IsInfinite, _) => class(f64::is_infinite),
        (_, Element::Float(x)) => float_unary(op, x).into(),
        (_, Element::Int(x)) => Element::Int(match op {
            UnaryOp::Abs => x.abs(),
            UnaryOp::Neg => -x,
            UnaryOp::Sign => x.signum(),
            UnaryOp::Relu => x.max(0),
            UnaryOp::LogicalNot => (x == 0).into(),
            _ => panic!("{op:?} takes no integers"),
        }),
    }
}

fn float_unary(op: UnaryOp, x: Real) -> Real {
    let [zero, one] = [0, 1].map(Real::exact);
    match op {
        UnaryOp::Abs => x.abs(),
        UnaryOp::Neg => -x,
        UnaryOp::Ceil => x.stepwise(f64::ceil),
        UnaryOp::Floor => x.stepwise(f64::floor),
        UnaryOp::RoundEven => x.stepwise(f64::round_ties_even),
        UnaryOp::Sign if x.value.is_nan() => Real::UNKNOWN,
        UnaryOp::Sign => x.stepwise(|x| if x == 0.0 { 0.0 } else { x.signum() }),
        UnaryOp::Cos => x.smooth(f64::cos, 1.0),
        UnaryOp::Sin => x.smooth(f64::sin, 1.0),
        UnaryOp::Tan => x.smooth(f64::sin, 1.0) / x.smooth(f64::cos, 1.0),
        UnaryOp::Erf => x.monotonic(libm::erf, NEAR_ZERO),
        UnaryOp::Exp => x.exp(),
        UnaryOp::Log => x.ln(),
        UnaryOp::Reciprocal => one / x,
        UnaryOp::Sqrt => x.sqrt(),
        UnaryOp::Tanh => x.tanh(),
        UnaryOp::Sigmoid => x.sigmoid(),
        UnaryOp::Relu => x.max(zero),
        UnaryOp::Elu { alpha } => {
            x.max(zero) + Real::exact(alpha) * x.min(zero).monotonic(f64::exp_m1, NEAR_ZERO)
        }
        UnaryOp::LeakyRelu { alpha } => prelu(x, Real::exact(alpha)),
        UnaryOp::Linear { alpha, beta } => Real::exact(alpha) * x + Real::exact(beta),
        UnaryOp::HardSigmoid { alpha, beta } => {
            (Real::exact(alpha) * x + Real::exact(beta)).min(one).max(zero)
        }
        UnaryOp::HardSwish => x.smooth(|x| x * (x + 3.0).clamp(0.0, 6.0) / 6.0, 1.5),
        UnaryOp::Gelu => x.smooth(|x| 0.5 * x * libm::erfc(-x / SQRT_2), 1.5),
        UnaryOp::Softplus => x.monotonic(|x| x.max(0.0) + (-x.abs()).exp().ln_1p(), NEAR_ZERO),
        UnaryOp::Softsign => x.monotonic(|x| x / (1.0 + x.abs()), 0.0),
        UnaryOp::Identity | UnaryOp::IsInfinite | UnaryOp::IsNan | UnaryOp::LogicalNot => unreachable!(),
    }
}

fn prelu(x: Real, slope: Real) -> Real {
    x.max(Real::exact(0)) + slope * x.min(Real::exact(0))
}

pub fn binary(op: BinaryOp, a: Element, b: Element) -> Element {
    let holds =
        |orders: &[Ordering]| a.compare(b).map(|order| order.is_some_and(|order| orders.contains(&order)));
    let truth = match op {
        BinaryOp::Equal => holds(&[Equal]),
        BinaryOp::NotEqual => holds(&[Equal]).map(|equal| !equal),
        BinaryOp::Greater => holds(&[Greater]),
        BinaryOp::GreaterOrEqual => holds(&[Greater, Equal]),
        BinaryOp::Lesser => holds(&[Less]),
        BinaryOp::LesserOrEqual => holds(&[Less, Equal]),
        _ => {
            return match (a, b) {
                (Element::Int(a), Element::Int(b)) => Element::Int(integer_binary(op, a, b)),
                (Element::Float(a), Element::Float(b)) => float_binary(op, a, b).into(),
                _ => Element::Unknown,
            };
        }
    };
    truth.map(i128::from).into()
}

/// Right in the low 64 bits, which are all that is stored.
fn integer_binary(op: BinaryOp, a: i128, b: i128) -> i128 {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a.wrapping_mul(b),
        BinaryOp::Div => a.checked_div(b).unwrap_or(0),
        BinaryOp::Max => a.max(b),
        BinaryOp::Min => a.min(b),
        BinaryOp::Pow if b < 0 && a.abs() != 1 => 0,
        BinaryOp::Pow => (0..64).rev().fold(1, |power: i128, bit| {
            power.wrapping_mul(power).wrapping_mul(if b.abs() >> bit & 1 == 1 { a } else { 1 })
        }),
        BinaryOp::Prelu => a.max(0) + a.min(0) * b,
        BinaryOp::LogicalAnd => (a != 0 && b != 0).into(),
        BinaryOp::LogicalOr => (a != 0 || b != 0).into(),
        BinaryOp::LogicalXor => ((a != 0) != (b != 0)).into(),
        _ => unreachable!(),
    }
}

fn float_binary(op: BinaryOp, a: Real, b: Real) -> Real {
    match op {
        BinaryOp::Add => a + b,
        BinaryOp::Sub => a - b,
        BinaryOp::Mul => a * b,
        BinaryOp::Div => a / b,
        BinaryOp::Max => a.max(b),
        BinaryOp::Min => a.min(b),
        BinaryOp::Pow => a.pow(b),
        BinaryOp::Prelu => prelu(a, b),
        _ => panic!("{op:?} takes no floats"),
    }
}

pub fn clamp(x: Element, min: Option<Number>, max: Option<Number>) -> Element {
    let limit = |x, op, bound: Option<Number>| match bound {
        Some(bound) if !bound.to_f64().is_nan() => binary(op, x, bound.into()),
        _ => x,
    };
    limit(limit(x, BinaryOp::Max, min), BinaryOp::Min, max)
}

pub fn cast(x: Element, to: DataType) -> Element {
    match (x, to.integer_range()) {
        (Element::Float(x), Some((least, greatest))) => {
            whole(x.stepwise(f64::trunc)).map(|value| value.clamp(least, greatest)).into()
        }
        (_, None) if to == DataType::Float16 => {
            x.real().stepwise(|x| Number::Float(x).cast(to).to_f64()).into()
        }
        _ => x,
    }
}

pub fn quantize(x: Element, scale: Element, zero_point: Element, to: DataType) -> Element {
    let (least, greatest) = to.integer_range().unwrap();
    let steps = whole((x.real() / scale.real()).stepwise(f64::round_ties_even));
    steps.zip(zero_point.int()).map(|(steps, zero)| steps.saturating_add(zero).clamp(least, greatest)).into()
}

pub fn dequantize(x: Element, scale: Element, zero_point: Element) -> Element {
    (binary(BinaryOp::Sub, x, zero_point).real() * scale.real()).into()
}

/// The integer that `x` is, if that is certain. NaN is 0.
pub fn whole(x: Real) -> Option<i128> {
    (x.error == 0.0).then_some(x.value as i128)
}

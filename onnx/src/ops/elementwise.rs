//! Arithmetic, comparison, logic and casts.

use webnn_core::graph::{BinaryOp, ClampOptions, Number};

use super::Operator::{self, Any, Many, One};
use super::call::{Call, required};
use crate::fault::{Result, ensure};
use crate::model::ElementType;
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "Abs" => One(|call| call.input(0)?.abs()),
        "Add" => One(|call| binary(call, BinaryOp::Add)),
        "And" => One(|call| binary(call, BinaryOp::LogicalAnd)),
        "Cast" => Any(|call| call.value(0)?.cast(required("to", call.element_type("to")?)?)),
        "CastLike" => Any(|call| call.value(0)?.cast(call.value(1)?.element_type()?)),
        "Ceil" => One(|call| call.input(0)?.ceil()),
        "Clip" => One(clip),
        "Div" => One(|call| binary(call, BinaryOp::Div)),
        "Dropout" => Many(dropout),
        "Equal" => One(|call| binary(call, BinaryOp::Equal)),
        "Floor" => One(|call| call.input(0)?.floor()),
        "Greater" => One(|call| binary(call, BinaryOp::Greater)),
        "GreaterOrEqual" => One(|call| binary(call, BinaryOp::GreaterOrEqual)),
        "IsInf" => One(is_infinite),
        "IsNaN" => One(|call| call.input(0)?.is_nan()),
        "Less" => One(|call| binary(call, BinaryOp::Lesser)),
        "LessOrEqual" => One(|call| binary(call, BinaryOp::LesserOrEqual)),
        "Max" => One(|call| variadic(call, BinaryOp::Max)),
        "Mean" => One(mean),
        "Min" => One(|call| variadic(call, BinaryOp::Min)),
        "Mod" => One(modulo),
        "Mul" => One(|call| binary(call, BinaryOp::Mul)),
        "Neg" => One(|call| call.input(0)?.neg()),
        "Not" => One(|call| call.input(0)?.not()),
        "Or" => One(|call| binary(call, BinaryOp::LogicalOr)),
        "Pow" => One(power),
        "Reciprocal" => One(|call| call.input(0)?.reciprocal()),
        "Round" => One(|call| call.input(0)?.round_even()),
        "Sign" => One(|call| call.input(0)?.sign()),
        "Sqrt" => One(|call| call.input(0)?.sqrt()),
        "Sub" => One(|call| binary(call, BinaryOp::Sub)),
        "Sum" => One(|call| variadic(call, BinaryOp::Add)),
        "Where" => One(|call| call.input(0)?.select(call.input(1)?, call.input(2)?)),
        "Xor" => One(|call| binary(call, BinaryOp::LogicalXor)),
        _ => return None,
    })
}

fn operands<'g>(call: &Call<'g>) -> Result<[Tensor<'g>; 2]> {
    ensure!(
        call.optional_int("axis")?.is_none(),
        "broadcasting by axis, from before opset 7, is not supported"
    );
    call.first()
}

fn binary<'g>(call: &Call<'g>, op: BinaryOp) -> Result<Tensor<'g>> {
    let [a, b] = operands(call)?;
    a.binary(op, b)
}

fn variadic<'g>(call: &Call<'g>, op: BinaryOp) -> Result<Tensor<'g>> {
    (1..call.inputs.len()).try_fold(call.input(0)?, |total, index| total.binary(op, call.input(index)?))
}

fn mean<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    call.input(0)?.precisely(|first| {
        let total = call.all()?[1..].iter().try_fold(first, |total, x| total.add(x.widened()?))?;
        total.div(call.inputs.len() as f64)
    })
}

fn power<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [base, exponent] = operands(call)?;
    let own = base.element_type();
    let whole = exponent.known_scalar().is_some_and(|exponent| exponent.to_f64().fract() == 0.0);
    if own.is_float() || !exponent.element_type().is_float() || whole {
        return base.pow(exponent.cast(own)?);
    }
    // The result is truncated, so use integer arithmetic for whole exponents, where a float might come out
    // slightly too small.
    let exponent = exponent.cast(ElementType::Float32)?;
    let is_whole = exponent.floor()?.equal(exponent)?;
    is_whole
        .select(base.pow(exponent.cast(own)?)?, base.cast(ElementType::Float32)?.pow(exponent)?.cast(own)?)
}

fn modulo<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [a, b] = call.first()?;
    let truncated = call.flag("fmod", false)?;
    a.precisely(|a| if truncated { a.remainder(b.widened()?) } else { a.modulo(b.widened()?) })
}

fn is_infinite<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    match (call.flag("detect_negative", true)?, call.flag("detect_positive", true)?) {
        (true, true) => x.is_infinite(),
        (true, false) => x.is_infinite()?.and(x.lesser(0.0)?),
        (false, true) => x.is_infinite()?.and(x.greater(0.0)?),
        (false, false) => call.emitter.filled_to(ElementType::Bool, &x.lengths(), 0.0),
    }
}

fn clip<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let bound = |name, index| match call.attributes.contains_key(name) {
        true => call.emitter.scalar(x.element_type(), call.float(name, 0.0)?).map(Some),
        false => call.optional(index)?.map(|bound| bound.reshape(&[])).transpose(),
    };
    // An absent bound is the greatest finite number, and a NaN bounds nothing.
    let finite = match x.element_type() {
        ElementType::Float32 => Some(f32::MAX.into()),
        ElementType::Float16 => Some(65504.0),
        _ => None,
    };
    let effective = |bound: Option<Tensor<'g>>, sign: f64| match (bound, finite) {
        (Some(bound), Some(_)) => bound.replace(bound.is_nan()?, sign * f64::INFINITY).map(Some),
        (None, Some(finite)) => call.emitter.scalar(x.element_type(), sign * finite).map(Some),
        (bound, None) => Ok(bound),
    };
    let (min, max) = (effective(bound("min", 1)?, -1.0)?, effective(bound("max", 2)?, 1.0)?);
    let [min_value, max_value] = [min, max].map(|bound| bound.and_then(Tensor::known_scalar));
    let known = min.is_some() == min_value.is_some() && max.is_some() == max_value.is_some();
    let crossed = min_value.zip(max_value).is_some_and(|(min, max)| min.to_f64() >= max.to_f64());
    if known && !crossed && x.literal().is_none() {
        return clamp(x, min_value, max_value);
    }
    let x = min.map_or(Ok(x), |min| x.max(min))?;
    max.map_or(Ok(x), |max| x.min(max))
}

/// Clamps to the range of a type.
pub fn saturated(x: Tensor, element_type: ElementType) -> Result<Tensor> {
    let (least, greatest) = element_type.extremes();
    clamp(x, Some(least), Some(greatest))
}

fn clamp(x: Tensor, min_value: Option<Number>, max_value: Option<Number>) -> Result<Tensor> {
    x.map(|builder, x, label| builder.clamp(x, &ClampOptions { label, min_value, max_value }))
}

fn dropout<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let x = call.input(0)?;
    if call.size("training_mode", 2)?.is_some_and(|training| training != 0) {
        let ratio = call.optional(1)?.map_or(Ok(0.5.into()), |ratio| ratio.number("the ratio"))?;
        ensure!(ratio.to_f64() == 0.0, "training mode needs random numbers, which WebNN does not have");
    }
    let mask_type = if call.opset < 10 { x.element_type() } else { ElementType::Bool };
    let mask = call.wants(1).then(|| call.emitter.filled_to(mask_type, &x.lengths(), 1.0));
    [Ok(x)].into_iter().chain(mask).collect()
}

//! Operators that compute each element from the elements at the same position.

use super::{Builder, check};
use crate::Result;
use crate::graph::invalid::Checked;
use crate::graph::{
    BinaryOp, ClampOptions, DataType, Descriptor, EluOptions, HardSigmoidOptions, Invalid, LeakyReluOptions,
    LinearOptions, Number, Operand, Operator, UnaryOp,
};

impl Builder {
    pub fn elu(&mut self, input: &Operand, options: &EluOptions) -> Result<Operand> {
        let option_type = self.option_type(input);
        self.unary("elu", input, &options.label, || {
            Ok(UnaryOp::Elu { alpha: check::scalar("alpha", options.alpha, option_type)? })
        })
    }

    pub fn leaky_relu(&mut self, input: &Operand, options: &LeakyReluOptions) -> Result<Operand> {
        let option_type = self.option_type(input);
        self.unary("leakyRelu", input, &options.label, || {
            Ok(UnaryOp::LeakyRelu { alpha: check::scalar("alpha", options.alpha, option_type)? })
        })
    }

    pub fn hard_sigmoid(&mut self, input: &Operand, options: &HardSigmoidOptions) -> Result<Operand> {
        let option_type = self.option_type(input);
        self.unary("hardSigmoid", input, &options.label, || {
            let alpha = check::scalar("alpha", options.alpha, option_type)?;
            Ok(UnaryOp::HardSigmoid { alpha, beta: check::scalar("beta", options.beta, option_type)? })
        })
    }

    pub fn linear(&mut self, input: &Operand, options: &LinearOptions) -> Result<Operand> {
        let option_type = self.option_type(input);
        self.unary("linear", input, &options.label, || {
            let alpha = check::scalar("alpha", options.alpha, option_type)?;
            Ok(UnaryOp::Linear { alpha, beta: check::scalar("beta", options.beta, option_type)? })
        })
    }

    /// Any operator of two operands that broadcast together.
    pub fn binary(&mut self, op: BinaryOp, a: &Operand, b: &Operand, label: &str) -> Result<Operand> {
        use BinaryOp::{Equal, Greater, GreaterOrEqual, Lesser, LesserOrEqual, NotEqual};
        let [a, b] = &self.align(op.name(), label, [a, b], |_, back| Some(back))?;
        self.node(op.name(), label, &[a, b], || {
            let data_type = match op {
                Equal | NotEqual | Greater | GreaterOrEqual | Lesser | LesserOrEqual => DataType::Uint8,
                _ => a.data_type(),
            };
            let result = Descriptor::new(data_type, check::broadcast(a.shape(), b.shape())?);
            Ok((Operator::Binary { op, a: a.value(), b: b.value() }, result))
        })
    }

    /// The specification's `where`, which is a keyword in Rust.
    pub fn where_(
        &mut self,
        condition: &Operand,
        true_value: &Operand,
        false_value: &Operand,
        label: &str,
    ) -> Result<Operand> {
        let [condition, true_value, false_value] =
            &self.align("where", label, [condition, true_value, false_value], |_, back| Some(back))?;
        self.node("where", label, &[condition, true_value, false_value], || {
            let values = check::broadcast(true_value.shape(), false_value.shape())?;
            let result = true_value.with_shape(check::broadcast(condition.shape(), &values)?);
            let [condition, true_value, false_value] =
                [condition, true_value, false_value].map(Operand::value);
            Ok((Operator::Where { condition, true_value, false_value }, result))
        })
    }

    pub fn cast(&mut self, input: &Operand, data_type: DataType, label: &str) -> Result<Operand> {
        self.node("cast", label, &[input], || {
            Ok((Operator::Cast { input: input.value() }, Descriptor::new(data_type, input.shape())))
        })
    }

    pub fn clamp(&mut self, input: &Operand, options: &ClampOptions) -> Result<Operand> {
        self.node("clamp", &options.label, &[input], || {
            let cast = |bound: Option<Number>| bound.map(|bound| bound.cast(input.data_type()));
            let (min, max) = (cast(options.min_value), cast(options.max_value));
            if let (Some(min), Some(max)) = (min, max)
                && exceeds(min, max)
            {
                return Err(Invalid::Bounds { min, max });
            }
            Ok((Operator::Clamp { input: input.value(), min, max }, input.descriptor().clone()))
        })
    }

    pub fn quantize_linear(
        &mut self,
        input: &Operand,
        scale: &Operand,
        zero_point: &Operand,
        label: &str,
    ) -> Result<Operand> {
        self.node("quantizeLinear", label, &[input, scale, zero_point], || {
            check_blocks(input, scale, zero_point)?;
            let result = zero_point.with_shape(input.shape());
            let [input, scale, zero_point] = [input, scale, zero_point].map(Operand::value);
            Ok((Operator::QuantizeLinear { input, scale, zero_point }, result))
        })
    }

    pub fn dequantize_linear(
        &mut self,
        input: &Operand,
        scale: &Operand,
        zero_point: &Operand,
        label: &str,
    ) -> Result<Operand> {
        self.node("dequantizeLinear", label, &[input, scale, zero_point], || {
            check_blocks(input, scale, zero_point)?;
            let result = scale.with_shape(input.shape());
            let [input, scale, zero_point] = [input, scale, zero_point].map(Operand::value);
            Ok((Operator::DequantizeLinear { input, scale, zero_point }, result))
        })
    }

    pub(in crate::graph) fn unary(
        &mut self,
        name: &'static str,
        input: &Operand,
        label: &str,
        op: impl FnOnce() -> Checked<UnaryOp>,
    ) -> Result<Operand> {
        self.node(name, label, &[input], || {
            let op = op()?;
            let data_type = match op {
                UnaryOp::IsNan | UnaryOp::IsInfinite => DataType::Uint8,
                _ => input.data_type(),
            };
            Ok((Operator::Unary { op, input: input.value() }, Descriptor::new(data_type, input.shape())))
        })
    }
}

/// Compares two numbers of one data type exactly.
fn exceeds(a: Number, b: Number) -> bool {
    match (a, b) {
        (Number::Int(a), Number::Int(b)) => a > b,
        (Number::Uint(a), Number::Uint(b)) => a > b,
        _ => a.to_f64() > b.to_f64(),
    }
}

fn check_blocks(input: &Operand, scale: &Operand, zero_point: &Operand) -> Checked<()> {
    let rank = input.rank();
    if scale.rank() != rank {
        return Err(Invalid::Rank { operand: "scale".into(), actual: scale.rank(), min: rank, max: rank });
    }
    check::shape("zeroPoint", zero_point, scale.shape())?;
    if input.shape().iter().zip(scale.shape()).any(|(size, blocks)| size % blocks != 0) {
        return Err(Invalid::Blocks { scale: scale.shape().into(), input: input.shape().into() });
    }
    Ok(())
}

//! The element-wise operators.

use super::Lowering;
use crate::graph::{BinaryOp, DataType, Number, UnaryOp};
use crate::kernel::primitive::{AffineRule, Func, NodeId};

impl Lowering<'_> {
    pub(super) fn unary(&mut self, op: UnaryOp, x: NodeId) -> NodeId {
        let func = match op {
            UnaryOp::Abs => Func::Abs,
            UnaryOp::Ceil => Func::Ceil,
            UnaryOp::Cos => Func::Cos,
            UnaryOp::Erf => Func::Erf,
            UnaryOp::Exp => Func::Exp,
            UnaryOp::Floor => Func::Floor,
            UnaryOp::Gelu => Func::Gelu,
            UnaryOp::IsInfinite if self.data_type(x).is_float() => Func::IsInfinite,
            UnaryOp::IsNan if self.data_type(x).is_float() => Func::IsNan,
            UnaryOp::Log => Func::Log,
            UnaryOp::Neg => Func::Neg,
            UnaryOp::RoundEven => Func::RoundEven,
            UnaryOp::Sigmoid => Func::Sigmoid,
            UnaryOp::Sign => Func::Sign,
            UnaryOp::Sin => Func::Sin,
            UnaryOp::Softplus => Func::Softplus,
            UnaryOp::Sqrt => Func::Sqrt,
            UnaryOp::Tan => Func::Tan,
            UnaryOp::Tanh => Func::Tanh,
            UnaryOp::Identity => return x,
            // An integer is never NaN or infinite. `x != x` is false too, and unlike a literal it keeps `x`
            // in use.
            UnaryOp::IsInfinite | UnaryOp::IsNan => return self.map(Func::NotEqual, [x, x]),
            UnaryOp::LogicalNot => return self.against_zero(Func::Equal, x),
            UnaryOp::Relu => return self.against_zero(Func::Max, x),
            UnaryOp::Reciprocal => {
                let one = self.float(1.0);
                return self.map(Func::Div, [one, x]);
            }
            UnaryOp::Elu { alpha } => {
                let curve = self.map(Func::ExpM1, [x]);
                let negative = self.map_with(Func::Mul, curve, alpha);
                return self.if_negative(x, negative);
            }
            UnaryOp::LeakyRelu { alpha } => {
                let negative = self.map_with(Func::Mul, x, alpha);
                return self.if_negative(x, negative);
            }
            UnaryOp::Linear { alpha, beta } => return self.linear(x, alpha, beta),
            UnaryOp::HardSigmoid { alpha, beta } => {
                let line = self.linear(x, alpha, beta);
                return self.clamp(line, Some(0.0.into()), Some(1.0.into()));
            }
            UnaryOp::HardSwish => {
                let shifted = self.map_with(Func::Add, x, 3.0);
                let ramp = self.clamp(shifted, Some(0.0.into()), Some(6.0.into()));
                let gate = self.map_with(Func::Div, ramp, 6.0);
                return self.map(Func::Mul, [x, gate]);
            }
            UnaryOp::Softsign => {
                // Beyond this the result is ±1, and a division might overflow on the way to it.
                let bounded = self.clamp(x, Some((-1e30).into()), Some(1e30.into()));
                let magnitude = self.map(Func::Abs, [bounded]);
                let divisor = self.map_with(Func::Add, magnitude, 1.0);
                return self.map(Func::Div, [bounded, divisor]);
            }
        };
        self.map(func, [x])
    }

    pub(super) fn binary(&mut self, op: BinaryOp, a: NodeId, b: NodeId) -> NodeId {
        match op {
            BinaryOp::Add => self.map(Func::Add, [a, b]),
            BinaryOp::Sub => self.map(Func::Sub, [a, b]),
            BinaryOp::Mul => self.map(Func::Mul, [a, b]),
            BinaryOp::Div => self.map(Func::Div, [a, b]),
            BinaryOp::Max => self.map(Func::Max, [a, b]),
            BinaryOp::Min => self.map(Func::Min, [a, b]),
            BinaryOp::Pow => self.power(a, b),
            BinaryOp::Equal => self.map(Func::Equal, [a, b]),
            BinaryOp::NotEqual => self.map(Func::NotEqual, [a, b]),
            BinaryOp::Lesser => self.map(Func::Less, [a, b]),
            BinaryOp::LesserOrEqual => self.map(Func::LessEqual, [a, b]),
            BinaryOp::Greater => self.map(Func::Less, [b, a]),
            BinaryOp::GreaterOrEqual => self.map(Func::LessEqual, [b, a]),
            BinaryOp::LogicalAnd => self.logical(Func::Min, a, b),
            BinaryOp::LogicalOr => self.logical(Func::Max, a, b),
            BinaryOp::LogicalXor => self.logical(Func::NotEqual, a, b),
            BinaryOp::Prelu => {
                let negative = self.map(Func::Mul, [a, b]);
                self.if_negative(a, negative)
            }
        }
    }

    pub(super) fn clamp(&mut self, mut x: NodeId, min: Option<Number>, max: Option<Number>) -> NodeId {
        for (func, bound) in [(Func::Max, min), (Func::Min, max)] {
            if let Some(bound) = bound.filter(|bound| !bound.to_f64().is_nan()) {
                let bound = self.literal(self.working_type(x), bound);
                x = self.map(func, [x, bound]);
            }
        }
        x
    }

    pub(super) fn quantize(&mut self, x: NodeId, scale: NodeId, zero_point: NodeId) -> NodeId {
        let data_type = self.data_type(zero_point);
        let [scale, zero_point] = [scale, zero_point].map(|blocks| self.blockwise(blocks, x));
        let ratio = self.map(Func::Div, [x, scale]);
        let mut steps = self.map(Func::RoundEven, [ratio]);
        let exact = exact_type(data_type);
        if exact == DataType::Int64 {
            steps = self.clamp(steps, Some((-1e12).into()), Some(1e12.into()));
        }
        let [steps, zero_point] = [steps, zero_point].map(|term| self.cast(term, exact));
        let mut sum = self.map(Func::Add, [steps, zero_point]);
        if let (DataType::Int64, Some((least, greatest))) = (exact, data_type.integer_range()) {
            sum = self.clamp(sum, Some((least as i64).into()), Some((greatest as i64).into()));
        }
        self.cast(sum, data_type)
    }

    pub(super) fn dequantize(&mut self, x: NodeId, scale: NodeId, zero_point: NodeId) -> NodeId {
        let exact = exact_type(self.data_type(x));
        let [scale, zero_point] = [scale, zero_point].map(|blocks| self.blockwise(blocks, x));
        let mut steps = self.cast(x, exact);
        if self.known_value(zero_point) != Some(0.0) {
            let zero_point = self.cast(zero_point, exact);
            steps = self.map(Func::Sub, [steps, zero_point]);
        }
        let steps = self.cast(steps, DataType::Float32);
        self.map(Func::Mul, [steps, scale])
    }

    /// Repeats each element of `blocks` over its block of `whole`.
    fn blockwise(&mut self, blocks: NodeId, whole: NodeId) -> NodeId {
        let (own, shape) = (self.shape(blocks), self.shape(whole));
        self.view(
            blocks,
            &shape,
            (0..shape.len()).map(|axis| AffineRule::of(axis).divided(shape[axis] / own[axis])),
        )
    }

    fn power(&mut self, base: NodeId, exponent: NodeId) -> NodeId {
        let general = self.map(Func::Pow, [base, exponent]);
        let Some(times @ (1.0 | 2.0 | 3.0 | 4.0)) = self.known_value(exponent) else { return general };
        let base = self.broadcast(base, &self.shape(general));
        (1..times as u32).fold(base, |product, _| self.map(Func::Mul, [product, base]))
    }

    fn linear(&mut self, x: NodeId, alpha: f32, beta: f32) -> NodeId {
        let [alpha, beta] = [alpha, beta].map(|value| self.float(value));
        self.map(Func::Fma, [x, alpha, beta])
    }

    fn against_zero(&mut self, func: Func, x: NodeId) -> NodeId {
        let zero = self.literal(self.working_type(x), 0.0);
        self.map(func, [x, zero])
    }

    fn if_negative(&mut self, x: NodeId, negative: NodeId) -> NodeId {
        let below = self.against_zero(Func::Less, x);
        self.map(Func::Select, [below, negative, x])
    }

    fn logical(&mut self, func: Func, a: NodeId, b: NodeId) -> NodeId {
        let truths = [a, b].map(|operand| self.against_zero(Func::NotEqual, operand));
        self.map(func, truths)
    }
}

/// A type in which sums and differences of two quantised values are exact.
fn exact_type(quantized: DataType) -> DataType {
    if quantized.bits() < 32 { DataType::Float32 } else { DataType::Int64 }
}

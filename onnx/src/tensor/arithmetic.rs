//! Element-wise operations and matrix products.

use webnn_core::graph::{BinaryOp, Builder, Number, Operand};

use super::{Argument, Tensor, broadcast_lengths, fold};
use crate::fault::{Result, ensure_fit, refuse};
use crate::model::ElementType;

/// NumPy's broadcasting.
pub fn broadcast(a: &[i64], b: &[i64]) -> Result<Vec<i64>> {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let mut shape = long.to_vec();
    for (size, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        ensure_fit!(
            *size == other || *size == 1 || other == 1,
            "the shapes {a:?} and {b:?} do not broadcast"
        );
        *size = if other == 1 { *size } else { other };
    }
    Ok(shape)
}

macro_rules! binary {
    ($($method:ident: $op:ident),*) => {$(
        pub fn $method(self, other: impl Argument<'g>) -> Result<Self> {
            self.binary(BinaryOp::$op, other.like(self)?)
        }
    )*};
}

macro_rules! float_functions {
    ($($method:ident: $host:expr),*) => {$(
        pub fn $method(self) -> Result<Self> {
            self.float_function($host, Builder::$method)
        }
    )*};
}

type Unary = fn(&mut Builder, &Operand, &str) -> webnn_core::Result<Operand>;

impl<'g> Tensor<'g> {
    binary! {
        add: Add, sub: Sub, mul: Mul, div: Div, pow: Pow, max: Max, min: Min, equal: Equal,
        not_equal: NotEqual, greater: Greater, greater_or_equal: GreaterOrEqual, lesser: Lesser,
        lesser_or_equal: LesserOrEqual, and: LogicalAnd, or: LogicalOr, xor: LogicalXor
    }

    float_functions! {
        ceil: f64::ceil, floor: f64::floor, round_even: f64::round_ties_even, sqrt: f64::sqrt,
        reciprocal: f64::recip,  sin: f64::sin, cos: f64::cos, tan: f64::tan,
        tanh: f64::tanh
    }

    pub(super) fn plain_exp(self) -> Result<Self> {
        self.float_function(f64::exp, Builder::exp)
    }

    pub(super) fn plain_log(self) -> Result<Self> {
        self.float_function(f64::ln, Builder::log)
    }

    pub fn binary(self, op: BinaryOp, other: Self) -> Result<Self> {
        use BinaryOp::{Add, Div, Max, Min, Mul, Pow, Prelu, Sub};
        self.check_same_type(other)?;
        let is_arithmetic = matches!(op, Add | Sub | Mul | Div | Pow | Max | Min | Prelu);
        let element_type = if is_arithmetic { self.element_type() } else { ElementType::Bool };
        if let Some(folded) =
            Self::fold_elementwise([self, other], element_type, |[a, b]| fold::binary(op, a, b))?
        {
            return Ok(folded);
        }
        Self::emit([self, other], |builder, [a, b], label| builder.binary(op, a, b, &label))?
            .retyped(element_type)
    }

    /// `if_true` where this bool holds, and elsewhere `if_false`.
    pub fn select(self, if_true: Self, if_false: impl Argument<'g>) -> Result<Self> {
        let if_false = if_false.like(if_true)?;
        if_true.check_same_type(if_false)?;
        if if_true.is_rounded() || if_false.is_rounded() {
            return if_true.precisely_for_later(|if_true| self.select(if_true, if_false.widened()?));
        }
        let inputs = [if_true, if_false, self];
        let pick = |[a, b, condition]: [Number; 3]| if condition.to_f64() != 0.0 { a } else { b };
        if let Some(folded) = Self::fold_elementwise(inputs, if_true.element_type(), pick)? {
            return Ok(folded);
        }
        Self::emit(inputs, |builder, [a, b, condition], label| builder.where_(condition, a, b, &label))
    }

    /// This tensor, with `value` where `condition` holds.
    pub fn replace(self, condition: Self, value: impl Argument<'g>) -> Result<Self> {
        condition.select(value.like(self)?, self)
    }

    pub fn not(self) -> Result<Self> {
        self.unary(ElementType::Bool, |x| Number::Uint((x.to_f64() == 0.0).into()), Builder::logical_not)
    }

    pub fn is_nan(self) -> Result<Self> {
        self.unary(ElementType::Bool, |x| Number::Uint(x.to_f64().is_nan().into()), Builder::is_nan)
    }

    pub fn is_infinite(self) -> Result<Self> {
        self.unary(ElementType::Bool, |x| Number::Uint(x.to_f64().is_infinite().into()), Builder::is_infinite)
    }

    pub fn neg(self) -> Result<Self> {
        self.unary(self.element_type(), |x| fold::binary(BinaryOp::Mul, x, Number::Int(-1)), Builder::neg)
    }

    pub fn abs(self) -> Result<Self> {
        if self.element_type().is_unsigned() {
            return Ok(self);
        }
        let abs = |x: Number| match x {
            Number::Int(x) => Number::Int(x.wrapping_abs()),
            _ => Number::Float(x.to_f64().abs()),
        };
        self.unary(self.element_type(), abs, Builder::abs)
    }

    pub fn sign(self) -> Result<Self> {
        if self.element_type().is_unsigned() {
            return self.min(1.0);
        }
        let sign = |x: Number| if x.to_f64() == 0.0 { x } else { x.to_f64().signum().into() };
        self.unary(self.element_type(), sign, Builder::sign)
    }

    pub fn relu(self) -> Result<Self> {
        self.unary(self.element_type(), |x| fold::binary(BinaryOp::Max, x, Number::Int(0)), Builder::relu)
    }

    pub fn sigmoid(self) -> Result<Self> {
        self.map(|builder, x, label| builder.sigmoid(x, &label))
    }

    pub fn square(self) -> Result<Self> {
        self.mul(self)
    }

    /// `other` minus this tensor.
    pub fn subtract_from(self, other: impl Argument<'g>) -> Result<Self> {
        other.like(self)?.sub(self)
    }

    pub fn add_optional(self, other: Option<Self>) -> Result<Self> {
        other.map_or(Ok(self), |other| self.add(other))
    }

    /// Multiplies by a number, which is often 1.
    pub fn scaled(self, factor: f64) -> Result<Self> {
        if factor == 1.0 { Ok(self) } else { self.mul(factor) }
    }

    pub fn cast(self, to: ElementType) -> Result<Self> {
        use ElementType::{Bool, Float32, Int4, Int32, Uint4, Uint8};
        let from = self.element_type();
        if from == to || (from, to) == (Bool, Uint8) {
            return self.retyped(to);
        }
        if from.is_float() && to.bits() == 4 {
            // ONNX leaves a float that is out of range undefined, and its reference makes it 0.
            let (least, greatest) = to.extremes();
            let fits = self.greater(least.to_f64() - 1.0)?.and(self.lesser(greatest.to_f64() + 1.0)?)?;
            return fits.select(self, 0.0)?.cast(Int32)?.cast(to);
        }
        if let Some(literal) = self.literal().filter(|_| from.is_host_only() && !to.is_host_only()) {
            return self.emitter().converted(literal, to);
        }
        if let Some(folded) = Self::fold_elementwise([self], to, |[x]| x)? {
            return Ok(folded);
        }
        // WebNN converts 4-bit integers only by quantisation.
        let unit =
            |element_type, value: f64| self.emitter().filled(element_type, &vec![1; self.rank()], value);
        match (from, to) {
            (Int4 | Uint4, _) => self.dequantize(unit(Float32, 1.0)?, unit(from, 0.0)?)?.cast(to),
            (_, Int4 | Uint4) => {
                let half = if to == Int4 { 8.0 } else { 0.0 };
                let wrapped = self.cast(Int32)?.add(half)?.modulo(16.0)?.sub(half)?;
                wrapped.cast(Float32)?.quantize(unit(Float32, 1.0)?, unit(to, 0.0)?)
            }
            (_, Bool) => self.not_equal(0.0),
            _ => {
                let data_type = to.data_type()?;
                Self::emit([self], |builder, [x], label| builder.cast(x, data_type, &label))
            }
        }
    }

    /// WebNN's `quantizeLinear`.
    pub fn quantize(self, scale: Self, zero_point: Self) -> Result<Self> {
        Self::emit([self, scale, zero_point], |builder, [x, scale, zero_point], label| {
            builder.quantize_linear(x, scale, zero_point, &label)
        })
    }

    /// WebNN's `dequantizeLinear`.
    pub fn dequantize(self, scale: Self, zero_point: Self) -> Result<Self> {
        Self::emit([self, scale, zero_point], |builder, [x, scale, zero_point], label| {
            builder.dequantize_linear(x, scale, zero_point, &label)
        })
    }

    /// NumPy's `matmul`.
    pub fn matmul(self, other: Self) -> Result<Self> {
        ensure_fit!(
            self.rank() > 0 && other.rank() > 0,
            "{self} and {other} cannot be multiplied as matrices"
        );
        self.check_same_type(other)?;
        if self.is_rounded() {
            return self.precisely(|wide| wide.matmul(other.widened()?));
        }
        if other.rank() == 1 {
            let product = self.matmul(other.unsqueeze(1)?)?;
            return product.squeeze(product.rank() - 1);
        }
        if self.rank() == 1 {
            let product = self.unsqueeze(0)?.matmul(other)?;
            return product.squeeze(product.rank() - 2);
        }
        let (a, b) = (self.rank() - 1, other.rank() - 2);
        ensure_fit!(
            self.length(a).as_fixed().zip(other.length(b).as_fixed()).is_none_or(|(own, other)| own == other),
            "{self} and {other} cannot be multiplied as matrices"
        );
        if self.element_type().is_float() && !self.is_empty() && !other.is_empty() {
            return Self::emit([self, other], |builder, [a, b], label| builder.matmul(a, b, &label));
        }
        // The products are never stored, but their number has a limit all the same.
        let (depth, batch) = (self.size(a), broadcast(&self.shape()[..a - 1], &other.shape()[..b])?);
        let sizes = batch.into_iter().chain([self.size(a - 1), depth, other.size(b + 1)]);
        if depth > 1 && sizes.fold(1, i64::saturating_mul) > i32::MAX.into() {
            let part = |start, count| self.narrow(a, start, count)?.matmul(other.narrow(b, start, count)?);
            return part(0, depth / 2)?.add(part(depth / 2, depth - depth / 2)?);
        }
        let products = self.unsqueeze(a + 1)?.mul(other.unsqueeze(b)?)?;
        products.sum(&[products.rank() - 2], false)
    }

    pub(super) fn check_same_type(self, other: Self) -> Result<()> {
        if self.element_type() != other.element_type() {
            self.element_type().data_type().and(other.element_type().data_type())?;
            refuse!("{self} and {other} have different types");
        }
        Ok(())
    }

    fn float_function(self, host: fn(f64) -> f64, device: Unary) -> Result<Self> {
        self.unary(self.element_type(), |x| host(x.to_f64()).into(), device)
    }

    fn unary(
        self,
        element_type: ElementType,
        host: impl Fn(Number) -> Number,
        device: Unary,
    ) -> Result<Self> {
        match Self::fold_elementwise([self], element_type, |[x]| host(x))? {
            Some(folded) => Ok(folded),
            None => {
                Self::emit([self], |builder, [x], label| device(builder, x, &label))?.retyped(element_type)
            }
        }
    }

    pub(super) fn fold_elementwise<const N: usize>(
        inputs: [Self; N],
        element_type: ElementType,
        element: impl Fn([Number; N]) -> Number,
    ) -> Result<Option<Self>> {
        if inputs.iter().any(|input| input.varies()) {
            let shape =
                inputs.iter().try_fold(vec![], |shape, input| broadcast_lengths(&shape, &input.lengths()))?;
            let empty = inputs.iter().find(|input| input.is_empty());
            return empty.map(|input| input.emitter().filled_to(element_type, &shape, 0.0)).transpose();
        }
        let shape = inputs.iter().try_fold(vec![], |shape, input| broadcast(&shape, input.shape()))?;
        let strides = inputs.map(|input| fold::broadcast_strides(input.shape(), shape.len()));
        Self::fold(&inputs, element_type, &shape, |literals, index| {
            element(std::array::from_fn(|n| {
                literals[n].get(fold::locate(&shape, &strides[n], index) as usize)
            }))
        })
    }
}

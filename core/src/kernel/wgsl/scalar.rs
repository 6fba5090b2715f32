//! Tensor elements in a shader.
//!
//! Floats are `f32`; 64-bit integers are `vec2<u32>`; the other integers are `i32` or `u32` and always
//! within the range of their own type.

use super::{Code, Expr, emit, wgsl};
use crate::graph::{DataType, Number};

#[derive(Clone, Debug)]
pub struct Scalar {
    pub data_type: DataType,
    form: Form,
}

#[derive(Clone, Debug)]
enum Form {
    Computed(Expr),
    /// The `u32` bits of a float16 that has only been moved, and so must come out unchanged.
    Half(Expr),
    Literal(u64),
}

impl Scalar {
    pub fn new(data_type: DataType, value: Expr) -> Self {
        Self { data_type, form: Form::Computed(value) }
    }

    pub fn float(value: Expr) -> Self {
        Self::new(DataType::Float32, value)
    }

    pub fn literal(data_type: DataType, bits: u64) -> Self {
        Self { data_type, form: Form::Literal(bits) }
    }

    pub fn constant(value: f32) -> Self {
        Self::literal(DataType::Float32, value.to_bits().into())
    }

    pub(super) fn half(bits: Expr) -> Self {
        Self { data_type: DataType::Float16, form: Form::Half(bits) }
    }

    /// The value, if it is known when the shader is written.
    pub(super) fn known(&self) -> Option<Number> {
        match self.form {
            Form::Literal(bits) => Some(Number::from_bits(bits, self.data_type)),
            _ => None,
        }
    }

    /// The WGSL type that holds the value.
    pub fn type_name(&self) -> &'static str {
        match self.data_type {
            DataType::Float32 | DataType::Float16 => "f32",
            DataType::Int64 | DataType::Uint64 => "vec2<u32>",
            signed if signed.is_signed_integer() => "i32",
            _ => "u32",
        }
    }
}

/// A scalar that changes.
pub struct Variable {
    name: Expr,
    data_type: DataType,
}

impl Code {
    /// The value, ready for arithmetic.
    pub fn value(&mut self, scalar: &Scalar) -> Expr {
        match &scalar.form {
            Form::Computed(value) => value.clone(),
            Form::Half(bits) => emit!(self, "unpack2x16float({}).x", bits),
            // A `let` keeps WGSL from evaluating, and refusing, an overflow among literals.
            &Form::Literal(bits) => match Number::from_bits(bits, scalar.data_type) {
                Number::Float(value) => {
                    let (value, bits) = (value as f32, (value as f32).to_bits());
                    if value.is_normal() || bits == 0 {
                        emit!(self, "{}", value)
                    } else {
                        self.bind_call("from_bits", &[&wgsl!("{bits:#x}u")])
                    }
                }
                _ if scalar.data_type.bits() == 64 => {
                    let (low, high) = (bits as u32, (bits >> 32) as u32);
                    emit!(self, "vec2({}, {})", low, high)
                }
                Number::Int(value) => emit!(self, "i32({value})"),
                Number::Uint(value) => emit!(self, "{}", value as u32),
            },
        }
    }

    /// The `u32` bits of a float, rounded to float16.
    pub(super) fn half_bits(&mut self, scalar: &Scalar) -> Expr {
        let bits = match (&scalar.form, scalar.known()) {
            (Form::Half(bits), _) => return bits.clone(),
            (Form::Literal(bits), _) if scalar.data_type == DataType::Float16 => *bits,
            (_, Some(number)) => number.to_bits(DataType::Float16),
            _ => {
                let value = self.value(scalar);
                return self.bind_call("float16_bits", &[&value]);
            }
        };
        emit!(self, "{bits:#x}u")
    }

    /// `chosen` where `condition` holds or is absent, else `other`.
    pub fn select(&mut self, condition: Option<&Expr>, chosen: &Scalar, other: &Scalar) -> Scalar {
        let Some(condition) = condition else { return chosen.clone() };
        let halves = chosen.data_type == DataType::Float16 && other.data_type == DataType::Float16;
        let computed = |scalar: &Scalar| matches!(scalar.form, Form::Computed(_));
        let moved = |scalar: &Scalar| matches!(scalar.form, Form::Half(_));
        if halves && (moved(chosen) || moved(other) || !(computed(chosen) || computed(other))) {
            let (chosen, other) = (self.half_bits(chosen), self.half_bits(other));
            return Scalar::half(emit!(self, "select({}, {}, {})", other, chosen, condition));
        }
        let (if_true, if_false) = (self.value(chosen), self.value(other));
        Scalar::new(chosen.data_type, emit!(self, "select({}, {}, {})", if_false, if_true, condition))
    }

    pub fn variable(&mut self, initial: &Scalar) -> Variable {
        let value = self.value(initial);
        Variable { name: self.mutable(&value), data_type: initial.data_type }
    }

    pub fn get(&mut self, variable: &Variable) -> Scalar {
        Scalar::new(variable.data_type, self.capture(variable.name.clone()))
    }

    pub fn set(&mut self, variable: &Variable, scalar: &Scalar) {
        let value = self.value(scalar);
        self.line(wgsl!("{} = {};", variable.name, value));
    }

    pub fn copy(&mut self, to: &Variable, from: &Variable) {
        self.line(wgsl!("{} = {};", to.name, from.name));
    }

    /// Adds the products of pairs of floats to a variable.
    pub fn accumulate(&mut self, variable: &Variable, pairs: impl IntoIterator<Item = (Expr, Expr)>) {
        let sum =
            pairs.into_iter().fold(variable.name.clone(), |sum, (a, b)| wgsl!("fma({}, {}, {})", a, b, sum));
        self.line(wgsl!("{} = {};", variable.name, sum));
    }
}

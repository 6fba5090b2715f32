//! Tensor elements in a shader.
//!
//! Floats are `f32`; 64-bit integers are `vec2<u32>`; the other integers are `i32` or `u32` and always
//! within the range of their own type.

use super::{Code, Expr, emit, wgsl};
use crate::graph::{DataType, Number};
use crate::kernel::schedule::Unit;
use crate::kernel::{FastPath, MatrixUnit};

#[derive(Clone, Debug)]
pub struct Scalar {
    pub data_type: DataType,
    pub(super) form: Form,
}

#[derive(Clone, Debug)]
pub(super) enum Form {
    Computed(Expr),
    /// A value that was loaded, so that a driver has nothing in it to regroup.
    Loaded(Expr),
    /// A result of the graph's arithmetic, which a driver could still regroup with whatever reads it.
    Exposed(Expr),
    /// A float that was loaded as an integer of at most 8 bits. `ByteDifference` is the difference of two of
    /// those.
    Byte(Expr),
    ByteDifference(Expr),
    /// The bits from `shift` of a word that was loaded. They are extracted only when they are needed.
    Field {
        word: Expr,
        shift: Expr,
    },
    /// A float16 that has only been moved, and so must be stored bit for bit. It is in the form that
    /// [`Code::half`] returns.
    Half(Expr),
    /// An `f32` that is yet to be rounded to float16.
    Unrounded(Expr),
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

    pub(super) fn loaded(data_type: DataType, value: Expr) -> Self {
        Self { data_type, form: Form::Loaded(value) }
    }

    pub(super) fn half(bits: Expr) -> Self {
        Self { data_type: DataType::Float16, form: Form::Half(bits) }
    }

    pub(super) fn field(data_type: DataType, word: Expr, shift: Expr) -> Self {
        Self { data_type, form: Form::Field { word, shift } }
    }

    /// The value, if it is known when the shader is written.
    pub(super) fn known(&self) -> Option<Number> {
        match self.form {
            Form::Literal(bits) => Some(Number::from_bits(bits, self.data_type)),
            _ => None,
        }
    }

    /// Whether the driver cannot fold this integer to zero: it is a loaded field or a non-zero literal.
    pub(super) fn is_stored_or_nonzero(&self) -> bool {
        matches!(self.form, Form::Field { .. } | Form::Literal(1..))
    }

    /// The reciprocal of a literal, if both are normal floats.
    pub fn moderate_reciprocal(&self) -> Option<Self> {
        let value = self.known()?.to_f64() as f32;
        (value.is_normal() && value.recip().is_normal()).then(|| Self::constant(value.recip()))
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

impl Variable {
    pub fn name(&self) -> Expr {
        self.name.clone()
    }

    pub fn data_type(&self) -> DataType {
        self.data_type
    }
}

impl Code {
    /// The value, ready for arithmetic.
    pub fn value(&mut self, scalar: &Scalar) -> Expr {
        match &scalar.form {
            Form::Computed(value) | Form::Loaded(value) | Form::Byte(value) | Form::ByteDifference(value) => {
                value.clone()
            }
            Form::Exposed(value) => self.hide(value, 0),
            Form::Field { word, shift } if !scalar.data_type.is_float() => {
                self.extract(scalar.data_type, word, shift)
            }
            Form::Half(half) if self.traits.has(FastPath::NativeFloat16) => emit!(self, "f32({})", half),
            Form::Field { .. } | Form::Half(_) => {
                let bits = self.half(scalar);
                emit!(self, "unpack2x16float({}).x", bits)
            }
            // Drivers drop a conversion to `f16` and back, so this rounds on the bits.
            Form::Unrounded(value) => {
                let bits = self.bind_call("float16_bits", &[value]);
                emit!(self, "unpack2x16float({}).x", bits)
            }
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
                Number::Int(value) => emit!(self, "i32({})", value as u32),
                Number::Uint(value) => emit!(self, "{}", value as u32),
            },
        }
    }

    /// The value for a store or a bit operation, where it needs no hiding from the driver.
    pub(super) fn final_value(&mut self, scalar: &Scalar) -> Expr {
        if let Form::Exposed(value) = &scalar.form { value.clone() } else { self.value(scalar) }
    }

    fn extract(&mut self, data_type: DataType, word: &Expr, shift: &Expr) -> Expr {
        let word =
            if data_type.is_signed_integer() { emit!(self, "bitcast<i32>({})", word) } else { word.clone() };
        let bits = data_type.bits();
        emit!(self, "extractBits({}, {}, {bits}u)", word, shift)
    }

    /// A float rounded to float16: an `f16` where the device has them, and else its bits in a `u32`.
    pub fn half(&mut self, scalar: &Scalar) -> Expr {
        let native = self.traits.has(FastPath::NativeFloat16);
        self.features.float16 |= native;
        let value = match (&scalar.form, scalar.known()) {
            (Form::Half(half), _) => return half.clone(),
            (Form::Field { word, shift }, _) => return self.extract(DataType::Float16, word, shift),
            (Form::Unrounded(value) | Form::Exposed(value), _) => value.clone(),
            (&Form::Literal(own), Some(number)) => {
                let bits = if scalar.data_type == DataType::Float16 {
                    own
                } else {
                    number.to_bits(DataType::Float16)
                };
                if !native {
                    return emit!(self, "{bits:#x}u");
                }
                self.value(&Scalar::literal(DataType::Float16, bits))
            }
            _ => self.value(scalar),
        };
        if native { emit!(self, "f16({})", value) } else { self.bind_call("float16_bits", &[&value]) }
    }

    /// Converts a value to the type that `unit` multiplies.
    pub fn factor(&mut self, unit: Unit, scalar: &Scalar) -> Expr {
        match unit {
            Unit::Matrix(_) if self.traits.has(FastPath::NativeFloat16) => self.half(scalar),
            Unit::Matrix(_) => {
                let value = self.value(scalar);
                emit!(self, "f16({})", value)
            }
            Unit::Fma | Unit::PackedDot => self.multiplicand(scalar),
        }
    }

    /// Casts a float to float16. The rounding happens even if the value is never stored.
    pub(super) fn round_to_half(&mut self, scalar: &Scalar) -> Scalar {
        let form = match (&scalar.form, scalar.known()) {
            (
                Form::Computed(value)
                | Form::Loaded(value)
                | Form::Exposed(value)
                | Form::Byte(value)
                | Form::ByteDifference(value),
                _,
            ) => Form::Unrounded(value.clone()),
            (_, Some(number)) if scalar.data_type != DataType::Float16 => {
                Form::Literal(number.to_bits(DataType::Float16))
            }
            (form, _) => form.clone(),
        };
        Scalar { data_type: DataType::Float16, form }
    }

    /// Packs four bytes into a word, the first in the lowest bits. Bytes that were loaded from one word in
    /// that order give that word back.
    pub fn pack_bytes(&mut self, bytes: &[Scalar]) -> Scalar {
        let word_of = |(position, byte): (u32, &Scalar)| match &byte.form {
            Form::Field { word, shift } if *shift == wgsl!("{}", 8 * position) => Some(word.clone()),
            _ => None,
        };
        let words: Vec<Option<Expr>> = (0..).zip(bytes).map(word_of).collect();
        let word =
            words[0].clone().filter(|_| words.iter().all(|word| *word == words[0])).unwrap_or_else(|| {
                let values: Vec<Expr> = bytes.iter().map(|byte| self.value(byte)).collect();
                emit!(self, "pack4xI8(vec4({}))", Expr::join(&values, ", "))
            });
        Scalar::new(DataType::Uint32, word)
    }

    /// A float that is known to be a whole number of at most 24 bits, as an int32.
    pub fn whole_number(&mut self, scalar: &Scalar) -> Scalar {
        let value = self.value(scalar);
        Scalar::new(DataType::Int32, emit!(self, "i32({})", value))
    }

    /// `chosen` where `condition` holds or is absent, else `other`.
    pub fn select(&mut self, condition: Option<&Expr>, chosen: &Scalar, other: &Scalar) -> Scalar {
        let Some(condition) = condition else { return chosen.clone() };
        let halves = chosen.data_type == DataType::Float16 && other.data_type == DataType::Float16;
        let moved = |scalar: &Scalar| matches!(scalar.form, Form::Field { .. } | Form::Half(_));
        if halves && (moved(chosen) || moved(other) || chosen.known().is_some() && other.known().is_some()) {
            let (chosen, other) = (self.half(chosen), self.half(other));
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

    /// A float32 matrix of zeros, which only [`Self::accumulate`] and [`Self::store_matrix`] take.
    pub fn matrix_variable(&mut self, unit: MatrixUnit) -> Variable {
        self.features.matrices = Some(unit.dialect);
        Variable { name: self.mutable(&unit.zeros()), data_type: DataType::Float32 }
    }

    /// Adds the products of pairs of factors to a variable, in order.
    pub fn accumulate(
        &mut self,
        unit: Unit,
        variable: &Variable,
        pairs: impl IntoIterator<Item = (Expr, Expr)>,
    ) {
        // Compilers parse nested calls by recursion, and limit its depth.
        const MAX_NESTING: usize = 16;
        self.features.packed_dot |= unit == Unit::PackedDot;
        for pairs in Vec::from_iter(pairs).chunks(MAX_NESTING) {
            let sum = pairs.iter().fold(variable.name(), |sum, (a, b)| match unit {
                Unit::Fma => wgsl!("fma({}, {}, {})", a, b, sum),
                Unit::PackedDot => wgsl!("{} + dot4I8Packed({}, {})", sum, a, b),
                Unit::Matrix(matrix) => matrix.multiply_add(a, b, &sum),
            });
            self.line(wgsl!("{} = {};", variable.name, sum));
        }
    }
}

//! The element-wise functions, for every data type.

use super::{Code, Expr, Index, Scalar, emit};
use crate::graph::DataType;
use crate::kernel::primitive::Func;

/// The iterations of the longest loop in a function for which [`Func::loops`] holds.
const LONGEST_LOOP: u64 = 65;

impl Code {
    /// `func` of `operands`, as an element of `data_type`.
    pub fn apply(&mut self, func: Func, data_type: DataType, operands: &[Scalar]) -> Scalar {
        let first = &operands[0];
        if func.loops(data_type) {
            self.spend(LONGEST_LOOP);
        }
        match func {
            Func::Identity if first.data_type == data_type => return first.clone(),
            Func::Identity => return Scalar::new(data_type, self.value(first)),
            Func::Cast => return self.cast(first, data_type),
            Func::Select => {
                let condition = self.value(first);
                let condition = emit!(self, "{} != 0u", condition);
                let [chosen, other] = [1, 2].map(|at| self.apply(Func::Identity, data_type, &operands[at..]));
                return self.select(Some(&condition), &chosen, &other);
            }
            _ => {}
        }
        let values: Vec<Expr> = operands.iter().map(|operand| self.value(operand)).collect();
        let (a, b) = (&values[0], values.get(1).unwrap_or(&values[0]));
        let signed = first.data_type.is_signed_integer();
        let text = if first.data_type.is_float() {
            let known = [0, 1].map(|at| Some(operands.get(at)?.known()?.to_f64()));
            float_function(func, a, b, values.last().unwrap_or(a), known)
        } else if first.data_type.bits() == 64 {
            long_function(func, a, b, signed)
        } else {
            integer_function(func, a, b, signed)
        };
        let level = values.iter().map(|value| value.level).max().unwrap_or(0);
        let value = self.bind(text, level);
        match func {
            Func::Abs | Func::Neg | Func::Add | Func::Sub | Func::Mul | Func::Div | Func::Pow => {
                self.wrap(value, data_type)
            }
            _ => Scalar::new(data_type, value),
        }
    }

    /// `func` of floats.
    pub fn float<const N: usize>(&mut self, func: Func, operands: [&Scalar; N]) -> Scalar {
        self.apply(func, DataType::Float32, &operands.map(Scalar::clone))
    }

    /// The coordinate that an element of an index tensor means on an axis of `size`.
    pub fn coordinate(&mut self, index: &Scalar, size: u32) -> Index {
        let (value, last) = (self.value(index), size - 1);
        let coordinate = match index.data_type {
            DataType::Int64 => emit!(self, "coordinate_i64({}, {last})", value),
            DataType::Int32 => emit!(self, "coordinate_i32({}, {last})", value),
            _ => emit!(self, "min({}, {last}u)", value),
        };
        self.opaque(coordinate, size.into())
    }

    /// Keeps the low bits of a value of a narrow integer type.
    fn wrap(&mut self, value: Expr, data_type: DataType) -> Scalar {
        let bits = data_type.bits();
        let narrow = bits < 32 && !data_type.is_float();
        Scalar::new(
            data_type,
            if narrow { emit!(self, "extractBits({}, 0u, {bits}u)", value) } else { value },
        )
    }

    fn cast(&mut self, scalar: &Scalar, to: DataType) -> Scalar {
        let from = scalar.data_type;
        if to == DataType::Float16 {
            let float = if from.is_float() { scalar.clone() } else { self.cast(scalar, DataType::Float32) };
            return Scalar::half(self.half_bits(&float));
        }
        let rounded =
            if from == DataType::Float16 { Scalar::half(self.half_bits(scalar)) } else { scalar.clone() };
        let value = self.value(&rounded);
        let sign = |data_type: DataType| if data_type.is_signed_integer() { 'i' } else { 'u' };
        let (from_sign, to_sign) = (sign(from), sign(to));
        let result = match (from.is_float(), to.integer_range()) {
            (true, None) => value,
            (true, Some(_)) if to.bits() == 64 => emit!(self, "saturate_{to_sign}64({})", value),
            (true, Some(_)) if to.bits() == 32 => emit!(self, "saturate_{to_sign}32({})", value),
            (true, Some((least, greatest))) => {
                emit!(self, "{to_sign}32(clamp(saturate_i32({}), {least}, {greatest}))", value)
            }
            (false, None) if from.bits() == 64 => emit!(self, "float_of_{from_sign}64({})", value),
            (false, None) => emit!(self, "f32({})", value),
            (false, Some(_)) => match (from.bits() == 64, to.bits() == 64) {
                (true, true) => value,
                (false, true) if from.is_signed_integer() => {
                    emit!(self, "bitcast<vec2<u32>>(vec2({}, {} >> 31u))", value, value)
                }
                (false, true) => emit!(self, "vec2({}, 0u)", value),
                (long, false) => {
                    let word = if long { emit!(self, "{}.x", value) } else { value };
                    let word = emit!(self, "bitcast<{to_sign}32>({})", word);
                    return self.wrap(word, to);
                }
            },
        };
        Scalar::new(to, result)
    }
}

/// `known` has the values of `a` and `b` if they are literals.
fn float_function(func: Func, a: &Expr, b: &Expr, c: &Expr, known: [Option<f64>; 2]) -> String {
    let bounded = known[1].is_some_and(|bound| !bound.is_nan());
    let compare = |operator: &str| format!("ordered({a}, {b}) & ({a} {operator} {b})");
    match func {
        Func::Abs => format!("bitcast<f32>(magnitude_bits({a}))"),
        Func::Ceil => format!("ceil({a})"),
        Func::Cos => format!("sine_cosine({a}).y"),
        Func::Erf => format!("erf_f32({a})"),
        Func::Exp => format!("exp_f32({a})"),
        Func::ExpM1 => format!("expm1_f32({a})"),
        Func::Floor => format!("floor({a})"),
        Func::Gelu => format!("gelu_f32({a})"),
        Func::IsInfinite => format!("u32(is_infinite({a}))"),
        Func::IsNan => format!("u32(is_nan({a}))"),
        Func::Log => format!("log_f32({a})"),
        Func::Neg => format!("bitcast<f32>(bitcast<u32>({a}) ^ 0x80000000u)"),
        Func::RoundEven => format!("round({a})"),
        Func::Sigmoid => format!("sigmoid_f32({a})"),
        Func::Sign => format!("keep_nan({a}, with_sign(f32(magnitude_bits({a}) != 0u), {a}))"),
        Func::Sin => format!("sine_cosine({a}).x"),
        Func::Softplus => format!("softplus_f32({a})"),
        Func::Sqrt => format!("sqrt({a})"),
        Func::Tan => format!("tan_f32({a})"),
        Func::Tanh => format!("tanh_f32({a})"),
        Func::Add => format!("{a} + {b}"),
        Func::Sub if a == b => format!("zero_or_nan({a})"),
        Func::Sub => format!("{a} - {b}"),
        Func::Mul if known[0] == Some(0.0) => format!("times_zero({b}, {a})"),
        Func::Mul if known[1] == Some(0.0) => format!("times_zero({a}, {b})"),
        Func::Mul => format!("{a} * {b}"),
        Func::Div => format!("{a} / {b}"),
        Func::Pow => format!("pow_f32({a}, {b})"),
        Func::Max if bounded => format!("keep_nan({a}, max({a}, {b}))"),
        Func::Min if bounded => format!("keep_nan({a}, min({a}, {b}))"),
        Func::Max => format!("max_f32({a}, {b})"),
        Func::Min => format!("min_f32({a}, {b})"),
        Func::Equal => format!("u32({})", compare("==")),
        Func::NotEqual => format!("u32(!({}))", compare("==")),
        Func::Less => format!("u32({})", compare("<")),
        Func::LessEqual => format!("u32({})", compare("<=")),
        Func::Fma => format!("fma({a}, {b}, {c})"),
        Func::Identity | Func::Cast | Func::Select => unreachable!("{func:?} is the same for all types"),
    }
}

fn integer_function(func: Func, a: &Expr, b: &Expr, signed: bool) -> String {
    let sign = if signed { 'i' } else { 'u' };
    match func {
        Func::Abs => format!("bitcast<i32>(abs_i32({a}))"),
        Func::Neg => format!("0 - {a}"),
        Func::Sign => format!("sign({a})"),
        Func::Add => format!("{a} + {b}"),
        Func::Sub => format!("{a} - {b}"),
        Func::Mul => format!("{a} * {b}"),
        Func::Div => format!("div_{sign}32({a}, {b})"),
        Func::Pow => format!("pow_{sign}32({a}, {b})"),
        Func::Max => format!("max({a}, {b})"),
        Func::Min => format!("min({a}, {b})"),
        Func::Equal => format!("u32({a} == {b})"),
        Func::NotEqual => format!("u32({a} != {b})"),
        Func::Less => format!("u32({a} < {b})"),
        Func::LessEqual => format!("u32({a} <= {b})"),
        _ => unreachable!("{func:?} is not lowered for integers"),
    }
}

fn long_function(func: Func, a: &Expr, b: &Expr, signed: bool) -> String {
    let sign = if signed { 'i' } else { 'u' };
    match func {
        Func::Abs => format!("abs_i64({a})"),
        Func::Neg => format!("negate_if({a}, true)"),
        Func::Sign => format!("sign_i64({a})"),
        Func::Add => format!("add_64({a}, {b})"),
        Func::Sub => format!("sub_64({a}, {b})"),
        Func::Mul => format!("mul_64({a}, {b})"),
        Func::Div => format!("div_{sign}64({a}, {b})"),
        Func::Pow => format!("pow_{sign}64({a}, {b})"),
        Func::Max => format!("select({a}, {b}, less_{sign}64({a}, {b}))"),
        Func::Min => format!("select({b}, {a}, less_{sign}64({a}, {b}))"),
        Func::Equal => format!("u32(all({a} == {b}))"),
        Func::NotEqual => format!("u32(any({a} != {b}))"),
        Func::Less => format!("u32(less_{sign}64({a}, {b}))"),
        Func::LessEqual => format!("u32(!less_{sign}64({b}, {a}))"),
        _ => unreachable!("{func:?} is not lowered for integers"),
    }
}

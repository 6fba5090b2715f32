//! The element-wise functions, for every data type.

use super::scalar::Form;
use super::{Code, Expr, Index, Scalar, emit, wgsl};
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
            Func::Identity if matches!(first.form, Form::Exposed(_)) => {
                return Scalar { data_type, form: first.form.clone() };
            }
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
        let multiplies = matches!(func, Func::Mul | Func::Fma);
        let value = |operand| if multiplies { self.multiplicand(operand) } else { self.value(operand) };
        let values: Vec<Expr> = operands.iter().map(value).collect();
        let (a, b) = (&values[0], values.get(1).unwrap_or(&values[0]));
        let signed = first.data_type.is_signed_integer();
        let text = if first.data_type.is_float() {
            let bound = operands.get(1).and_then(Scalar::known);
            let bounded = bound.is_some_and(|bound| !bound.to_f64().is_nan());
            float_function(self, func, a, b, values.last().unwrap_or(a), bounded)
        } else if first.data_type.bits() == 64 {
            long_function(self, func, a, b, signed)
        } else {
            integer_function(self, func, a, b, signed)
        };
        let value = self.bind(text);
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
            DataType::Int64 => self.bind_call("coordinate_i64", &[&value, &Expr::global(last)]),
            DataType::Int32 => self.bind_call("coordinate_i32", &[&value, &Expr::global(last)]),
            _ => self.at_most(&value, last),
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
            return self.round_to_half(&float);
        }
        let rounded = if from == DataType::Float16 { self.round_to_half(scalar) } else { scalar.clone() };
        let value = self.value(&rounded);
        let sign = |data_type: DataType| if data_type.is_signed_integer() { 'i' } else { 'u' };
        let (from_sign, to_sign) = (sign(from), sign(to));
        let result = match (from.is_float(), to.integer_range()) {
            (true, None) => value,
            (true, Some(_)) if to.bits() >= 32 => {
                self.bind_call(&format!("saturate_{to_sign}{}", to.bits()), &[&value])
            }
            (true, Some((least, greatest))) => {
                let whole = self.call("saturate_i32", &[&value]);
                emit!(self, "{to_sign}32(clamp({}, {least}, {greatest}))", whole)
            }
            (false, None) if from.bits() == 64 => {
                self.bind_call(&format!("float_of_{from_sign}64"), &[&value])
            }
            (false, None) if from.bits() <= 8 && scalar.is_stored_or_nonzero() => {
                return Scalar { data_type: to, form: Form::Byte(emit!(self, "f32({})", value)) };
            }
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

/// `bounded` says that `b` is a literal other than NaN.
fn float_function(code: &mut Code, func: Func, a: &Expr, b: &Expr, c: &Expr, bounded: bool) -> Expr {
    let zero = Expr::global(code.unknown_zero());
    let within = |before: &str, inner: Expr, after: &str| wgsl!("{before}{}{after}", inner);
    let compare = |code: &mut Code, operator: &str| {
        let ordered = code.call("ordered", &[a, b]);
        wgsl!("{} & ({} {operator} {})", ordered, a, b)
    };
    match func {
        Func::Abs => within("bitcast<f32>(", code.call("magnitude_bits", &[a]), ")"),
        Func::Ceil => wgsl!("ceil({})", a),
        Func::Cos => within("", code.call("sine_cosine", &[a]), ".y"),
        Func::Erf => code.call("erf_f32", &[a]),
        Func::Exp => code.call("exp_f32", &[a]),
        Func::ExpM1 => code.call("expm1_f32", &[a]),
        Func::Floor => wgsl!("floor({})", a),
        Func::Gelu => code.call("gelu_f32", &[a]),
        Func::IsInfinite => within("u32(", code.call("is_infinite", &[a]), ")"),
        Func::IsNan => within("u32(", code.call("is_nan", &[a]), ")"),
        Func::Log => code.call("log_f32", &[a]),
        Func::Neg => wgsl!("bitcast<f32>(bitcast<u32>({}) ^ 0x80000000u)", a),
        Func::RoundEven => wgsl!("round({})", a),
        Func::Sigmoid => code.call("sigmoid_f32", &[a]),
        Func::Sign => code.call("sign_f32", &[a]),
        Func::Sin => within("", code.call("sine_cosine", &[a]), ".x"),
        Func::Softplus => code.call("softplus_f32", &[a]),
        Func::Sqrt => code.call("sqrt_f32", &[a, &zero]),
        Func::Tan => code.call("tan_f32", &[a]),
        Func::Tanh => code.call("tanh_f32", &[a]),
        Func::Add => wgsl!("{} + {}", a, b),
        Func::Sub => wgsl!("{} - {}", a, b),
        Func::Mul => wgsl!("{} * {}", a, b),
        Func::Div => code.call("div_f32", &[a, b, &zero]),
        Func::Pow => code.call("pow_f32", &[a, b, &zero]),
        Func::Max if bounded => code.call("keep_nan", &[a, &wgsl!("max({}, {})", a, b)]),
        Func::Min if bounded => code.call("keep_nan", &[a, &wgsl!("min({}, {})", a, b)]),
        Func::Max => code.call("max_f32", &[a, b]),
        Func::Min => code.call("min_f32", &[a, b]),
        Func::Equal => within("u32(", compare(code, "=="), ")"),
        Func::NotEqual => within("u32(!(", compare(code, "=="), "))"),
        Func::Less => within("u32(", compare(code, "<"), ")"),
        Func::LessEqual => within("u32(", compare(code, "<="), ")"),
        Func::Fma => wgsl!("fma({}, {}, {})", a, b, c),
        Func::Identity | Func::Cast | Func::Select => unreachable!("{func:?} is the same for all types"),
    }
}

fn integer_function(code: &mut Code, func: Func, a: &Expr, b: &Expr, signed: bool) -> Expr {
    let sign = if signed { 'i' } else { 'u' };
    match func {
        Func::Abs => {
            let magnitude = code.call("abs_i32", &[a]);
            wgsl!("bitcast<i32>({})", magnitude)
        }
        Func::Neg => wgsl!("0 - {}", a),
        Func::Sign => wgsl!("sign({})", a),
        Func::Add => wgsl!("{} + {}", a, b),
        Func::Sub => wgsl!("{} - {}", a, b),
        Func::Mul => wgsl!("{} * {}", a, b),
        Func::Div => code.call(&format!("div_{sign}32"), &[a, b]),
        Func::Pow => code.call(&format!("pow_{sign}32"), &[a, b]),
        Func::Max => code.extreme("max", a, b, signed),
        Func::Min => code.extreme("min", a, b, signed),
        Func::Equal => wgsl!("u32({} == {})", a, b),
        Func::NotEqual => wgsl!("u32({} != {})", a, b),
        Func::Less => wgsl!("u32({} < {})", a, b),
        Func::LessEqual => wgsl!("u32({} <= {})", a, b),
        _ => unreachable!("{func:?} is not lowered for integers"),
    }
}

fn long_function(code: &mut Code, func: Func, a: &Expr, b: &Expr, signed: bool) -> Expr {
    let sign = if signed { 'i' } else { 'u' };
    match func {
        Func::Abs => code.call("abs_i64", &[a]),
        Func::Neg => code.call("negate_if", &[a, &Expr::global("true")]),
        Func::Sign => code.call("sign_i64", &[a]),
        Func::Add => code.call("add_64", &[a, b]),
        Func::Sub => code.call("sub_64", &[a, b]),
        Func::Mul => code.call("mul_64", &[a, b]),
        Func::Div => code.call(&format!("div_{sign}64"), &[a, b]),
        Func::Pow => code.call(&format!("pow_{sign}64"), &[a, b]),
        Func::Equal => wgsl!("u32(all({} == {}))", a, b),
        Func::NotEqual => wgsl!("u32(any({} != {}))", a, b),
        Func::LessEqual => {
            let greater = code.call(&format!("less_{sign}64"), &[b, a]);
            wgsl!("u32(!{})", greater)
        }
        Func::Max | Func::Min | Func::Less => {
            let less = code.call(&format!("less_{sign}64"), &[a, b]);
            match func {
                Func::Max => wgsl!("select({}, {}, {})", a, b, less),
                Func::Min => wgsl!("select({}, {}, {})", b, a, less),
                _ => wgsl!("u32({})", less),
            }
        }
        _ => unreachable!("{func:?} is not lowered for integers"),
    }
}

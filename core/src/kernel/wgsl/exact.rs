//! Keeps a driver from rewriting the arithmetic that a graph spells out.
//!
//! WGSL lets a compiler regroup floats and assume that they are finite, and every driver does: it turns
//! `(1 - x) + 1e-10` into `1 - x`, `x / x` into 1, and a division by a literal zero into anything. It cannot
//! rewrite what it cannot see. So each operand passes through an integer addition of `group.z`, which is always
//! zero but is known only at run time. The result is that of the same operators in kernels of their own.

use super::scalar::Form;
use super::{Code, Expr, Scalar, emit, wgsl};
use crate::graph::DataType;
use crate::kernel::primitive::Func;

impl Code {
    /// A zero that no compiler can fold. `group.z` is not enough for FXC, which knows that it is small and so
    /// treats its bits as a float zero.
    pub(super) fn unknown_zero(&self) -> &'static str {
        if self.traits.folds_special_floats { "hidden_zero" } else { "group.z" }
    }

    /// Applies `function`, which is `min` or `max`, to two 32-bit integers. For FXC, the result is hidden
    /// behind a run-time zero.
    pub fn extreme(&self, function: &str, a: &Expr, b: &Expr, signed: bool) -> Expr {
        let plain = wgsl!("{function}({}, {})", a, b);
        match (self.traits.may_be_fxc, signed) {
            (false, _) => plain,
            (true, false) => wgsl!("{} + group.z", plain),
            (true, true) => wgsl!("{} + i32(group.z)", plain),
        }
    }

    /// The name of the lesser of `value` and `most`.
    pub(super) fn at_most(&mut self, value: &Expr, most: u32) -> Expr {
        let least = self.extreme("min", value, &wgsl!("{}", most), false);
        self.bind(least)
    }

    /// Like [`Self::apply`], but hides the operands so that the driver cannot regroup. It is for the graph's
    /// own arithmetic, not for a kernel's algorithm.
    pub fn apply_as_written(&mut self, func: Func, data_type: DataType, operands: &[Scalar]) -> Scalar {
        let only_chooses = matches!(func, Func::Identity | Func::Cast | Func::Select | Func::Max | Func::Min);
        if only_chooses || !operands[0].data_type.is_float() {
            return self.apply(func, data_type, operands);
        }
        if let (Func::Sub, [a, b]) = (func, operands)
            && let Some(difference) = self.difference_of_bytes(a, b, data_type)
        {
            return difference;
        }
        // A power of two has an exact reciprocal.
        if let (Func::Div, [dividend, divisor]) = (func, operands)
            && divisor.known().is_some_and(|number| number.to_f64().to_bits() << 12 == 0)
            && let Some(reciprocal) = divisor.moderate_reciprocal()
        {
            return self.apply_as_written(Func::Mul, data_type, &[dividend.clone(), reciprocal]);
        }
        let hidden = operands.iter().enumerate().map(|(position, operand)| match &operand.form {
            // A loaded first operand needs no hiding. The second is always hidden, since it could be the same
            // value.
            Form::Loaded(_)
            | Form::Field { .. }
            | Form::Half(_)
            | Form::Byte(_)
            | Form::ByteDifference(_)
                if position == 0 =>
            {
                operand.clone()
            }
            Form::Exposed(value) => Scalar::float(self.hide(value, position)),
            _ => {
                let value = self.value(operand);
                Scalar::float(self.hide(&value, position))
            }
        });
        let hidden: Vec<Scalar> = hidden.collect();
        let result = self.apply(func, data_type, &hidden);
        match result.form {
            Form::Computed(value) if data_type.is_float() => Scalar { data_type, form: Form::Exposed(value) },
            _ => result,
        }
    }

    /// The value of an operand of a kernel's own multiplication. A literal zero is hidden, or the driver
    /// would fold `0 * NaN` to zero.
    pub(super) fn multiplicand(&mut self, scalar: &Scalar) -> Expr {
        let value = self.value(scalar);
        let is_zero =
            scalar.data_type.is_float() && scalar.known().is_some_and(|number| number.to_f64() == 0.0);
        if is_zero { self.hide(&value, 0) } else { value }
    }

    /// Returns the same float, in a form that the driver cannot see through. Adjacent values of `position`
    /// give different expressions, so that `x - x` is not folded.
    pub(super) fn hide(&mut self, value: &Expr, position: usize) -> Expr {
        let sign = if position.is_multiple_of(2) { '+' } else { '-' };
        let zero = self.unknown_zero();
        emit!(self, "bitcast<f32>(bitcast<u32>({}) {sign} {zero})", value)
    }

    /// Subtracts a zero point from a quantised value without hiding either. The result is exact in any order,
    /// and this code is in the hottest loops.
    fn difference_of_bytes(&mut self, a: &Scalar, b: &Scalar, data_type: DataType) -> Option<Scalar> {
        let (Form::Byte(a), Form::Byte(b)) = (&a.form, &b.form) else { return None };
        (a != b).then(|| Scalar { data_type, form: Form::ByteDifference(emit!(self, "{} - {}", a, b)) })
    }
}

//! Remainders, which WebNN lacks. Those of floats are exact, as C's `fmod` is.

use std::f64::consts::LOG2_E;

use webnn_core::graph::Number;

use super::{Argument, Tensor};
use crate::fault::Result;
use crate::model::ElementType::{Float32, Int32};

impl<'g> Tensor<'g> {
    /// The remainder with the sign of the dividend. An integer divisor of 0 leaves the dividend.
    pub fn remainder(self, divisor: impl Argument<'g>) -> Result<Self> {
        let divisor = divisor.like(self)?;
        if !self.element_type().is_float() {
            return self.sub(self.div(divisor)?.mul(divisor)?);
        }
        self.check_same_type(divisor)?;
        let on_host = |[x, y]: [Number; 2]| (x.to_f64() % y.to_f64()).into();
        match Self::fold_elementwise([self, divisor], self.element_type(), on_host)? {
            Some(folded) => Ok(folded),
            None => self.precisely(|x| x.float_remainder(divisor.widened()?)),
        }
    }

    /// The remainder with the sign of the divisor.
    pub fn modulo(self, divisor: impl Argument<'g>) -> Result<Self> {
        let divisor = divisor.like(self)?;
        let rest = self.remainder(divisor)?;
        if self.element_type().is_unsigned() {
            return Ok(rest);
        }
        let opposite = rest.lesser(0.0)?.xor(divisor.lesser(0.0)?)?.and(rest.not_equal(0.0)?)?;
        opposite.select(rest.add(divisor)?, rest)
    }

    /// With `x = a 2^m` and `y = b 2^n` for whole numbers `a` and `b`, the result is `(a 2^(m-n) mod b) 2^n`.
    /// The power is taken modulo `b` by squaring, in integers, so no rounding reaches the result.
    fn float_remainder(self, divisor: Self) -> Result<Self> {
        let (x, y) = (self.abs()?, divisor.abs()?);
        let n = y.unit_exponent()?;
        let m = x.unit_exponent()?.max(n)?;
        let whole = |value: Self, exponent: Self| value.times_power_of_two(exponent.neg()?)?.cast(Int32);
        let (a, b) = (whole(x, m)?, whole(y, n)?);

        // The gap is below 18 * 16, and so both of its digits in base 16 make powers that an int32 holds.
        let gap = m.sub(n)?;
        let (high, powers) = (gap.div(16.0)?, self.emitter().generate(Int32, &[18], |bit| 1_i64 << bit)?);
        let power = |digit| powers.gather(0, digit)?.remainder(b);
        let sixteenth = (0..4).try_fold(power(high)?, |power, _| power.product_modulo(power, b))?;
        let rest = a.remainder(b)?.product_modulo(power(gap.sub(high.mul(16.0)?)?)?, b)?;
        let rest = rest.product_modulo(sixteenth, b)?;
        let rest = rest.lesser(0.0)?.select(rest.add(b)?, rest)?.cast(Float32)?.times_power_of_two(n)?;

        let is_defined = x.lesser(f64::INFINITY)?.and(y.greater(0.0)?)?;
        is_defined.select(x.lesser(y)?.select(self, rest.mul(self.sign()?)?)?, f64::NAN)
    }

    /// An int32 `e` such that this positive float32 is a whole multiple of `2^e`, and less than 2^25 of them.
    /// Rounding to the nearest power leaves room for the logarithm's error.
    fn unit_exponent(self) -> Result<Self> {
        self.log()?.mul(LOG2_E)?.round_even()?.cast(Int32)?.max(-149.0)?.min(128.0)?.sub(24.0)
    }

    /// Multiplies in two steps, because a float32 does not hold every power that is needed.
    fn times_power_of_two(self, exponent: Self) -> Result<Self> {
        let powers = self.emitter().generate(Float32, &[201], |index| 2_f64.powi(index as i32 - 100))?;
        let power = |exponent: Self| powers.gather(0, exponent.add(100.0)?);
        let half = exponent.div(2.0)?;
        self.mul(power(half)?)?.mul(power(exponent.sub(half)?)?)
    }

    /// The product of two int32 modulo a third below 2^25. Each is smaller in size than the modulus, of
    /// either sign. The quotient in float32 is off by a few at most, so what is left of the product fits
    /// an int32, and arithmetic that wraps finds it.
    fn product_modulo(self, other: Self, modulus: Self) -> Result<Self> {
        let estimate = self.cast(Float32)?.mul(other.cast(Float32)?)?.div(modulus.cast(Float32)?)?;
        self.mul(other)?.sub(estimate.cast(Int32)?.mul(modulus)?)?.remainder(modulus)
    }
}

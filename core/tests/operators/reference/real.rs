//! Float64 arithmetic that also bounds how far a float32 computation of the same thing may stray.
//!
//! A fixed tolerance is too tight after a cancellation and too loose elsewhere, and none survives a
//! `floor` or a comparison. A running bound holds each element to what its own history allows.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Sub};

use half::f16;

/// The relative error of one float32 operation: 2 to 4 ULP, which covers WGSL's division.
const ROUNDING: f64 = 1.0 / (1 << 22) as f64;

/// The absolute error that WGSL allows `log` near 1, and that we allow functions like it.
pub const NEAR_ZERO: f64 = 1.0 / (1 << 21) as f64;

/// A device may flush anything smaller to zero.
const SMALLEST: f64 = f32::MIN_POSITIVE as f64;

#[derive(Clone, Copy, Debug)]
pub struct Real {
    pub value: f64,
    /// Infinite if any result is acceptable, as it is after arithmetic on or to a non-finite value.
    pub error: f64,
}

impl Real {
    pub const UNKNOWN: Self = Self { value: f64::NAN, error: f64::INFINITY };

    pub fn exact(value: impl Into<f64>) -> Self {
        Self { value: value.into(), error: 0.0 }
    }

    /// The result of an operation that is correctly rounded, given the error that its operands cause.
    pub fn rounded(value: f64, inherited: f64) -> Self {
        let representable = f64::from(value as f32) == value && (value == 0.0 || (value as f32).is_normal());
        if inherited == 0.0 && representable { Self::exact(value) } else { Self::inexact(value, inherited) }
    }

    fn inexact(value: f64, inherited: f64) -> Self {
        let error = inherited + ROUNDING * value.abs() + SMALLEST;
        Self { value, error: if value.abs() + error < f32::MAX.into() { error } else { f64::INFINITY } }
    }

    /// A sum in any order.
    pub fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        let (mut count, mut value, mut magnitude, mut error) = (0f64, 0.0, 0.0, 0.0);
        for term in terms {
            count += 1.0;
            value += term.value;
            magnitude += term.value.abs();
            error += term.error;
        }
        // Roundings of either sign grow with the root of their number.
        Self::rounded(value, error + ROUNDING * magnitude * count.sqrt())
    }

    pub fn mean(terms: &[Self]) -> Self {
        Self::sum(terms.iter().copied()) / Self::exact(terms.len() as f64)
    }

    /// Applies a function that only rises or only falls.
    pub fn monotonic(self, f: impl Fn(f64) -> f64, absolute_error: f64) -> Self {
        let (value, reach) = (f(self.value), self.reach());
        let [below, above] = [-reach, reach].map(|step| (f(self.value + step) - value).abs());
        let spread = if (below + above + reach).is_finite() { below.max(above) } else { f64::INFINITY };
        Self::inexact(value, spread + 3.0 * ROUNDING * value.abs() + absolute_error)
    }

    /// Applies a function whose slope is at most `slope` in size.
    pub fn smooth(self, f: impl Fn(f64) -> f64, slope: f64) -> Self {
        Self::inexact(f(self.value), slope * self.reach() + NEAR_ZERO)
    }

    /// Applies a rising step function, which is exact unless a step is within the error.
    pub fn stepwise(self, f: impl Fn(f64) -> f64) -> Self {
        let error =
            if self.error == 0.0 { 0.0 } else { f(self.value + self.error) - f(self.value - self.error) };
        Self {
            value: f(self.value),
            error: if error + self.error < f64::INFINITY { error } else { f64::INFINITY },
        }
    }

    pub fn exp(self) -> Self {
        self.monotonic(f64::exp, 0.0)
    }

    pub fn ln(self) -> Self {
        self.monotonic(f64::ln, NEAR_ZERO)
    }

    pub fn sqrt(self) -> Self {
        self.monotonic(f64::sqrt, 0.0)
    }

    /// The root of a value that cannot be negative, whatever its error.
    pub fn magnitude_sqrt(self) -> Self {
        self.monotonic(|x| if x < 0.0 { 0.0 } else { x.sqrt() }, 0.0)
    }

    pub fn tanh(self) -> Self {
        self.monotonic(f64::tanh, NEAR_ZERO)
    }

    pub fn sigmoid(self) -> Self {
        self.monotonic(|x| 1.0 / (1.0 + (-x).exp()), 0.0)
    }

    pub fn abs(self) -> Self {
        Self { value: self.value.abs(), ..self }
    }

    pub fn pow(self, exponent: Self) -> Self {
        let value = self.value.powf(exponent.value);
        let whole = exponent.error == 0.0 && exponent.value.fract() == 0.0;
        if self.value == 0.0 && self.error == 0.0 && exponent.value > exponent.error {
            Self::exact(value)
        } else if self.value > 0.0 || whole {
            Self { value, ..(exponent * self.abs().ln()).exp() }
        } else {
            Self { value, ..Self::UNKNOWN }
        }
    }

    /// Propagates NaN.
    pub fn max(self, other: Self) -> Self {
        let greater = if self.value.is_nan() || self.value > other.value { self } else { other };
        if self.compare(other).is_some() {
            greater
        } else {
            Self { error: self.error.max(other.error), ..greater }
        }
    }

    pub fn min(self, other: Self) -> Self {
        -(-self).max(-other)
    }

    /// `None` if the errors leave the order open, and `Some(None)` if either is NaN.
    pub fn compare(self, other: Self) -> Option<Option<Ordering>> {
        let error = self.error + other.error;
        (error == 0.0 || (self.value - other.value).abs() > error)
            .then(|| self.value.partial_cmp(&other.value))
    }

    /// A float16 result, which a fused kernel need not round.
    pub fn maybe_float16(self) -> Self {
        if self.error == 0.0 && (f16::from_f64(self.value).to_f64() == self.value || self.value.is_nan()) {
            return self;
        }
        let bound = self.value.abs() + self.error;
        let half_ulp = (bound / 2048.0).max(2f64.powi(-25));
        Self { error: if bound < f16::MAX.to_f64() { self.error + half_ulp } else { f64::INFINITY }, ..self }
    }

    pub fn accepts(self, actual: f64) -> bool {
        self.error == f64::INFINITY
            || actual == self.value
            || (actual - self.value).abs() <= self.error
            || actual.is_nan() && self.value.is_nan()
    }

    /// A function may round its argument before it starts.
    fn reach(self) -> f64 {
        self.error + ROUNDING * self.value.abs()
    }
}

impl Neg for Real {
    type Output = Self;

    fn neg(self) -> Self {
        Self { value: -self.value, ..self }
    }
}

impl Add for Real {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::rounded(self.value + other.value, self.error + other.error)
    }
}

impl Sub for Real {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self + -other
    }
}

impl Mul for Real {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let inherited = self.error * (other.value.abs() + other.error) + other.error * self.value.abs();
        Self::rounded(self.value * other.value, inherited)
    }
}

impl Div for Real {
    type Output = Self;

    fn div(self, other: Self) -> Self {
        let value = self.value / other.value;
        let inherited = (self.error + value.abs() * other.error) / (other.value.abs() - other.error).max(0.0);
        // A device may multiply by the reciprocal, which only a power of two has exactly.
        let power_of_two = other.value.to_bits().trailing_zeros() >= 52;
        if power_of_two { Self::rounded(value, inherited) } else { Self::inexact(value, inherited) }
    }
}

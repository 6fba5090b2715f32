//! Sizes that are known only at a dispatch: integer expressions over named, bounded dimensions.

use std::cmp::Ordering;
use std::collections::BTreeSet;
use std::fmt;
use std::ops::{Add, Mul, Sub};
use std::sync::Arc;

/// A named size that each dispatch sets, from 1 to `max`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub struct Dimension {
    pub name: Arc<str>,
    pub max: u32,
}

impl Dimension {
    pub fn new(name: &str, max: u32) -> Self {
        Self { name: name.into(), max }
    }
}

/// A polynomial in dimensions and in quotients, minima and maxima of other sizes.
///
/// It is kept in a normal form, so that most sizes which are always equal also compare equal. Arithmetic saturates.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Size {
    /// The terms, sorted by descending degree and then by their factors. No coefficient is zero.
    terms: Arc<[Term]>,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Term {
    /// Sorted.
    factors: Vec<Factor>,
    coefficient: i64,
}

#[derive(Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Factor {
    Dimension(Dimension),
    Quotient(Size, Size),
    Min(Size, Size),
    Max(Size, Size),
}

impl Term {
    fn order(&self, other: &Self) -> Ordering {
        other.factors.len().cmp(&self.factors.len()).then_with(|| self.factors.cmp(&other.factors))
    }

    fn divided(&self, divisor: &Self) -> Option<Self> {
        let mut factors = self.factors.clone();
        for factor in &divisor.factors {
            factors.remove(factors.iter().position(|own| own == factor)?);
        }
        let is_whole = self.coefficient.checked_rem(divisor.coefficient)? == 0;
        is_whole.then(|| Self { factors, coefficient: self.coefficient / divisor.coefficient })
    }
}

impl Size {
    fn of(mut terms: Vec<Term>) -> Self {
        terms.sort_by(Term::order);
        terms.dedup_by(|later, first| {
            let is_like = later.factors == first.factors;
            first.coefficient = first.coefficient.saturating_add(if is_like { later.coefficient } else { 0 });
            is_like
        });
        terms.retain(|term| term.coefficient != 0);
        Self { terms: terms.into() }
    }

    fn of_factor(factor: Factor) -> Self {
        Self::of(vec![Term { factors: vec![factor], coefficient: 1 }])
    }

    /// The number, if it depends on no dimension.
    pub fn as_fixed(&self) -> Option<i64> {
        match &self.terms[..] {
            [] => Some(0),
            [Term { factors, coefficient }] if factors.is_empty() => Some(*coefficient),
            _ => None,
        }
    }

    pub fn is_fixed(&self) -> bool {
        self.as_fixed().is_some()
    }

    /// The dimension, if the size is exactly one dimension.
    pub fn as_dimension(&self) -> Option<&Dimension> {
        if let Some((Factor::Dimension(dimension), 0)) = self.as_shifted_factor() {
            Some(dimension)
        } else {
            None
        }
    }

    /// Matches a size of the form `factor + number`.
    fn as_shifted_factor(&self) -> Option<(&Factor, i64)> {
        let (first, rest) = self.terms.split_first()?;
        let ([factor], 1) = (&first.factors[..], first.coefficient) else { return None };
        Some((factor, Self { terms: rest.into() }.as_fixed()?))
    }

    pub fn product<'a>(sizes: impl IntoIterator<Item = &'a Self>) -> Self {
        sizes.into_iter().fold(1.into(), |product, size| product * size)
    }

    /// The quotient, rounded down. It is 0 where the divisor is not positive.
    pub fn divided(&self, divisor: impl Into<Self>) -> Self {
        let divisor = divisor.into();
        if let Some(exact) = self.exact_quotient(&divisor).filter(|_| divisor.range().0 >= 0) {
            return exact;
        }
        let Some(number @ 1..) = divisor.as_fixed() else {
            return if divisor.range().1 <= 0 {
                0.into()
            } else {
                Self::of_factor(Factor::Quotient(self.clone(), divisor))
            };
        };
        let share = |term: &Term| match term.factors.is_empty() || term.coefficient % number == 0 {
            true => term.coefficient.div_euclid(number),
            false => 0,
        };
        let whole = Self::of(
            self.terms.iter().map(|term| Term { coefficient: share(term), ..term.clone() }).collect(),
        );
        let rest = self.clone() - whole.clone() * number;
        let (low, high) = rest.range();
        if low.div_euclid(number) == high.div_euclid(number) {
            return whole + low.div_euclid(number);
        }
        if let Some((Factor::Quotient(inner, first), shift)) = rest.as_shifted_factor()
            && first.is_fixed()
        {
            return whole + (inner.clone() + first.clone() * shift).divided(first.clone() * number);
        }
        whole + Self::of_factor(Factor::Quotient(rest, divisor))
    }

    /// The quotient by a positive number, rounded up.
    pub fn divided_up(&self, divisor: i64) -> Self {
        (self.clone() + (divisor - 1)).divided(divisor)
    }

    /// The size that gives this one when it is multiplied by `divisor`, if long division finds one.
    pub fn exact_quotient(&self, divisor: &Self) -> Option<Self> {
        let (mut rest, mut quotient) = (self.clone(), Self::default());
        for _ in 0..=self.terms.len() {
            let Some(leading) = rest.terms.first() else { return Some(quotient) };
            let term = Self::of(vec![leading.divided(divisor.terms.first()?)?]);
            (rest, quotient) = (rest - term.clone() * divisor, quotient + term);
        }
        None
    }

    pub fn least(&self, other: impl Into<Self>) -> Self {
        self.extreme(other.into(), false)
    }

    pub fn greatest(&self, other: impl Into<Self>) -> Self {
        self.extreme(other.into(), true)
    }

    fn extreme(&self, other: Self, is_max: bool) -> Self {
        let (low, high) = (self.clone() - &other).range();
        if low >= 0 || high <= 0 {
            return if (low >= 0) == is_max { self.clone() } else { other };
        }
        let (a, b) = if *self < other { (self.clone(), other) } else { (other, self.clone()) };
        Self::of_factor(if is_max { Factor::Max(a, b) } else { Factor::Min(a, b) })
    }

    /// A lower and an upper bound, which it need not reach.
    pub fn range(&self) -> (i64, i64) {
        let Some((rest, (least, most))) = self.without_remainder() else { return self.range_by_terms() };
        let (low, high) = rest.range_by_terms();
        (low.saturating_add(least), high.saturating_add(most))
    }

    /// Finds a multiple of a remainder, `a - k * (a / k)`, whose terms would give too wide a range if they
    /// were bounded separately. Returns the rest of the size, and the range of that multiple.
    fn without_remainder(&self) -> Option<(Self, (i64, i64))> {
        self.terms.iter().find_map(|term| {
            let [Factor::Quotient(dividend, divisor)] = &term.factors[..] else { return None };
            let divisor = divisor.as_fixed().filter(|&own| own > 0 && term.coefficient % own == 0)?;
            let times = term.coefficient / divisor;
            let rest = self.clone() - Self::of(vec![term.clone()]) + dividend.clone() * times;
            let varying = |size: &Self| size.terms.iter().filter(|term| !term.factors.is_empty()).count();
            let reach = times.saturating_mul(1 - divisor);
            (varying(&rest) + 1 < varying(self)).then_some((rest, (reach.min(0), reach.max(0))))
        })
    }

    fn range_by_terms(&self) -> (i64, i64) {
        let corners = |(a, b): (i64, i64), (c, d): (i64, i64), op: fn(i64, i64) -> i64| {
            let values = [op(a, c), op(a, d), op(b, c), op(b, d)];
            values.iter().fold((i64::MAX, i64::MIN), |(low, high), &value| (low.min(value), high.max(value)))
        };
        let range = |factor: &Factor| match factor {
            Factor::Dimension(dimension) => (1, dimension.max.into()),
            Factor::Quotient(a, b) => {
                let (least, most) = b.range();
                let (low, high) = corners(a.range(), (least.max(1), most.max(1)), i64::div_euclid);
                if least > 0 { (low, high) } else { (low.min(0), high.max(0)) }
            }
            Factor::Min(a, b) => corners(a.range(), b.range(), i64::min),
            Factor::Max(a, b) => corners(a.range(), b.range(), i64::max),
        };
        self.terms.iter().fold((0, 0), |(low, high), term| {
            let own = (term.coefficient, term.coefficient);
            let own =
                term.factors.iter().fold(own, |own, factor| corners(own, range(factor), i64::saturating_mul));
            (low.saturating_add(own.0), high.saturating_add(own.1))
        })
    }

    /// The value, given that of each dimension.
    pub fn evaluate(&self, given: &impl Fn(&Dimension) -> u32) -> i64 {
        let value = |factor: &Factor| match factor {
            Factor::Dimension(dimension) => given(dimension).into(),
            Factor::Quotient(a, b) => {
                a.evaluate(given).checked_div_euclid(b.evaluate(given).max(0)).unwrap_or(0)
            }
            Factor::Min(a, b) => a.evaluate(given).min(b.evaluate(given)),
            Factor::Max(a, b) => a.evaluate(given).max(b.evaluate(given)),
        };
        let term = |term: &Term| term.factors.iter().map(value).fold(term.coefficient, i64::saturating_mul);
        self.terms.iter().map(term).fold(0, i64::saturating_add)
    }

    /// The dimensions that the size depends on.
    pub fn dimensions(&self) -> BTreeSet<Dimension> {
        let within = |factor: &Factor| match factor {
            Factor::Dimension(dimension) => BTreeSet::from([dimension.clone()]),
            Factor::Quotient(a, b) | Factor::Min(a, b) | Factor::Max(a, b) => {
                &a.dimensions() | &b.dimensions()
            }
        };
        self.terms.iter().flat_map(|term| &term.factors).flat_map(within).collect()
    }

    /// Whether the expression is short enough for a graph. Each arithmetic operation can multiply its length.
    pub fn is_manageable(&self) -> bool {
        self.length() <= 128
    }

    fn length(&self) -> usize {
        let length = |factor: &Factor| match factor {
            Factor::Dimension(_) => 1,
            Factor::Quotient(a, b) | Factor::Min(a, b) | Factor::Max(a, b) => a.length() + b.length(),
        };
        self.terms.iter().map(|term| 1 + term.factors.iter().map(length).sum::<usize>()).sum()
    }
}

impl From<Dimension> for Size {
    fn from(dimension: Dimension) -> Self {
        Self::of_factor(Factor::Dimension(dimension))
    }
}

impl From<&Size> for Size {
    fn from(size: &Size) -> Self {
        size.clone()
    }
}

macro_rules! from_integers {
    ($($integer:ty),*) => {$(
        impl From<$integer> for Size {
            fn from(number: $integer) -> Self {
                Self::of(vec![Term { factors: Vec::new(), coefficient: number.into() }])
            }
        }
    )*};
}
from_integers!(i32, u32, i64);

impl<T: Into<Size>> Add<T> for Size {
    type Output = Self;

    fn add(self, other: T) -> Self {
        Self::of([&self.terms[..], &other.into().terms].concat())
    }
}

impl<T: Into<Size>> Sub<T> for Size {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self.add(other.into().mul(-1))
    }
}

impl<T: Into<Size>> Mul<T> for Size {
    type Output = Self;

    fn mul(self, other: T) -> Self {
        let (other, mut terms) = (other.into(), Vec::new());
        for (a, b) in self.terms.iter().flat_map(|a| other.terms.iter().map(move |b| (a, b))) {
            let mut factors = [&a.factors[..], &b.factors].concat();
            factors.sort();
            terms.push(Term { factors, coefficient: a.coefficient.saturating_mul(b.coefficient) });
        }
        Self::of(terms)
    }
}

/// As [`Builder::parse_size`](super::Builder::parse_size) reads it.
impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let operand = |size: &Size| match size.as_dimension().is_some() || size.is_fixed() {
            true => size.to_string(),
            false => format!("({size})"),
        };
        for (position, Term { factors, coefficient }) in self.terms.iter().enumerate() {
            let (magnitude, is_negative) = (coefficient.unsigned_abs(), *coefficient < 0);
            let is_alone = factors.len() == 1 && magnitude == 1 && (position > 0 || !is_negative);
            let factor = |factor: &Factor| match factor {
                Factor::Dimension(Dimension { name, .. }) => super::size_text::quoted(name),
                Factor::Quotient(a, b) if is_alone => format!("{} / {}", operand(a), operand(b)),
                Factor::Quotient(a, b) => format!("({} / {})", operand(a), operand(b)),
                Factor::Min(a, b) => format!("min({a}, {b})"),
                Factor::Max(a, b) => format!("max({a}, {b})"),
            };
            let number = (magnitude != 1 || factors.is_empty()).then(|| magnitude.to_string());
            let parts = Vec::from_iter(number.into_iter().chain(factors.iter().map(factor)));
            let sign = [["", "-"], [" + ", " - "]][usize::from(position > 0)][usize::from(is_negative)];
            write!(f, "{sign}{}", parts.join(" * "))?;
        }
        if self.terms.is_empty() { f.write_str("0") } else { Ok(()) }
    }
}

impl fmt::Debug for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

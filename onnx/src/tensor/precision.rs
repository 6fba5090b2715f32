//! Keeps precision that a model would lose if its steps were computed one by one.

use webnn_core::graph::ReduceOp;

use super::Tensor;
use crate::fault::Result;
use crate::model::ElementType::{Float16, Float32};

/// What a tensor was computed from, where a later operation can use that.
#[derive(Clone, Copy)]
pub(super) enum Origin<'g> {
    /// It is this float32 tensor, rounded to float16.
    Rounded(Tensor<'g>),
    Exp(Tensor<'g>),
    Expanded(Tensor<'g>),
    /// It is the sum of the exponentials of a tensor, over the axes whose bits are set.
    SumOfExp(Tensor<'g>, u32),
}

impl<'g> Tensor<'g> {
    pub(super) fn with_origin(self, origin: Origin<'g>) -> Self {
        if self.literal().is_none() {
            self.0.origin.set(Some(origin));
        }
        self
    }

    pub(super) fn origin(self) -> Option<Origin<'g>> {
        self.0.origin.get()
    }

    /// Whether [`Self::widened`] has more digits than this tensor.
    pub(super) fn is_rounded(self) -> bool {
        matches!(self.origin(), Some(Origin::Rounded(_)))
    }

    /// float16 as float32, and any other type as it is.
    pub fn widened(self) -> Result<Self> {
        match self.origin() {
            Some(Origin::Rounded(wide)) => Ok(wide),
            _ if self.element_type() == Float16 => self.cast(Float32),
            _ => Ok(self),
        }
    }

    /// Computes a formula of several steps in float32, so that float16 is rounded once.
    pub fn precisely(self, formula: impl FnOnce(Self) -> Result<Self>) -> Result<Self> {
        formula(self.widened()?)?.cast(self.element_type())
    }

    /// Probabilities easily underflow float16, so a following mask or product continues from the float32
    /// result.
    pub fn softmax(self, axis: usize) -> Result<Self> {
        self.precisely_for_later(|x| x.map(|builder, x, label| builder.softmax(x, axis as u32, &label)))
    }

    pub(super) fn precisely_for_later(self, formula: impl FnOnce(Self) -> Result<Self>) -> Result<Self> {
        let wide = formula(self.widened()?)?;
        let result = wide.cast(self.element_type())?;
        Ok(if self.element_type() == Float16 { result.with_origin(Origin::Rounded(wide)) } else { result })
    }

    pub fn exp(self) -> Result<Self> {
        Ok(self.plain_exp()?.with_origin(Origin::Exp(self)))
    }

    /// The logarithm of a sum of exponentials neither overflows nor loses its small terms.
    pub fn log(self) -> Result<Self> {
        let Some(Origin::SumOfExp(exponents, axes)) = self.origin() else { return self.plain_log() };
        let axes: Vec<_> = (0..exponents.rank()).filter(|axis| axes >> axis & 1 == 1).collect();
        exponents
            .precisely(|x| x.log_sum_exp(&axes).and_then(|[greatest, rest]| greatest.add(rest)))?
            .reshape_to(&self.lengths())
    }

    pub fn log_softmax(self, axis: usize) -> Result<Self> {
        self.precisely(|x| x.log_sum_exp(&[axis]).and_then(|[greatest, rest]| x.sub(greatest)?.sub(rest)))
    }

    /// The result in two parts: the greatest element, and what the others add to it.
    fn log_sum_exp(self, axes: &[usize]) -> Result<[Self; 2]> {
        let greatest = self.reduce(ReduceOp::Max, axes, true)?;
        let is_greatest = self.equal(greatest)?;
        let ties = is_greatest.cast(self.element_type())?.sum(axes, true)?.sub(1.0)?;
        let others = self.sub(greatest)?.exp()?.replace(is_greatest, 0.0)?.sum(axes, true)?;
        Ok([greatest, ties.add(others)?.log1p()?])
    }

    /// Near zero, this is `2 atanh(x / (2 + x))`.
    pub fn log1p(self) -> Result<Self> {
        let z = self.div(self.add(2.0)?)?;
        let near = z.square()?.series(7, |n| 2.0 / f64::from(2 * n + 1))?.mul(z)?;
        self.by_size(near, self.add(1.0)?.log()?)
    }

    pub fn expm1(self) -> Result<Self> {
        let near = self.series(9, |n| 1.0 / f64::from((1..=n + 1).product::<i32>()))?.mul(self)?;
        self.by_size(near, self.exp()?.sub(1.0)?)
    }

    /// The sum of `coefficient(n) * x^n` for `n` below `terms`.
    pub fn series(self, terms: i32, coefficient: impl Fn(i32) -> f64) -> Result<Self> {
        let highest = self.mul(coefficient(terms - 1))?.add(coefficient(terms - 2))?;
        (0..terms - 2).rev().try_fold(highest, |sum, n| sum.mul(self)?.add(coefficient(n)))
    }

    /// Selects `near` where the magnitude is below 0.5, and `far` elsewhere. Tiny values, including
    /// subnormals, are returned unchanged.
    fn by_size(self, near: Self, far: Self) -> Result<Self> {
        let size = self.abs()?;
        size.lesser(1e-10)?.select(self, size.lesser(0.5)?.select(near, far)?)
    }
}

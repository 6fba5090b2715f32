//! Tensors whose sizes vary per dispatch, and tensors whose elements are such sizes.
//!
//! An operator supports varying sizes if it uses only [`Tensor::lengths`] and the methods here. If it reads a
//! varying size through [`Tensor::shape`], it gets the maximum, the emitter records the read, and the node is
//! refused.

use std::cell::OnceCell;

use webnn_core::graph::{Number, Operand, PadOptions, PaddingMode, ReverseOptions, Size, SliceOptions};

use super::precision::Origin;
use super::{Emitter, Source, Span, Tensor, unsigned};
use crate::fault::{Result, ensure, ensure_fit, refuse};
use crate::model::ElementType::{self, Int32};

/// The most elements of a tensor of sizes.
const MAX_SIZES: i64 = 64;

/// The elements of a small tensor, in row-major order. Only floats have a denominator other than 1.
#[derive(Clone)]
pub struct Sizes {
    pub numerators: Vec<Size>,
    pub denominator: i64,
}

impl From<Vec<Size>> for Sizes {
    fn from(numerators: Vec<Size>) -> Self {
        Self { numerators, denominator: 1 }
    }
}

/// The numbers, if none of the sizes varies.
pub fn fixed(sizes: &[Size]) -> Option<Vec<i64>> {
    sizes.iter().map(Size::as_fixed).collect()
}

pub fn lengths(shape: &[i64]) -> Vec<Size> {
    shape.iter().map(|&size| size.into()).collect()
}

/// NumPy's broadcasting. Where both sizes vary it gives that of `b`, which `a`'s must then equal at each dispatch.
pub fn broadcast_lengths(a: &[Size], b: &[Size]) -> Result<Vec<Size>> {
    let mut shape = if a.len() < b.len() { b } else { a }.to_vec();
    for (size, (own, other)) in shape.iter_mut().rev().zip(a.iter().rev().zip(b.iter().rev())) {
        *size = match (own.as_fixed(), other.as_fixed()) {
            (_, Some(1)) => own,
            (Some(1) | None, _) => other,
            (Some(fixed), rest) => {
                ensure_fit!(
                    rest.is_none_or(|rest| rest == fixed),
                    "the shapes {a:?} and {b:?} do not broadcast"
                );
                own
            }
        }
        .clone();
    }
    Ok(shape)
}

/// A [`Span`] that may vary. A negative step needs a fixed axis and a fixed span.
#[derive(Clone)]
pub struct VaryingSpan {
    pub start: Size,
    pub count: Size,
    pub step: i64,
}

impl VaryingSpan {
    pub fn new(start: impl Into<Size>, count: impl Into<Size>) -> Self {
        Self { start: start.into(), count: count.into(), step: 1 }
    }

    fn as_span(&self) -> Option<Span> {
        Some(Span { start: self.start.as_fixed()?, count: self.count.as_fixed()?, step: self.step })
    }
}

impl From<Span> for VaryingSpan {
    fn from(Span { start, count, step }: Span) -> Self {
        Self { step, ..Self::new(start, count) }
    }
}

impl<'g> Emitter<'g> {
    /// A tensor that holds `sizes`. It is a known one if none of them varies.
    pub fn holding(&'g self, element_type: ElementType, shape: &[i64], sizes: Sizes) -> Result<Tensor<'g>> {
        ensure!(sizes.numerators.iter().all(Size::is_manageable), "its sizes are too involved to follow");
        match (fixed(&sizes.numerators), sizes.denominator) {
            (Some(numbers), 1) => self.generate(element_type, shape, |index| numbers[index as usize]),
            (Some(numbers), denominator) => self
                .generate(element_type, shape, |index| numbers[index as usize] as f64 / denominator as f64),
            _ => self.add(element_type, lengths(shape), Source::Sizes { sizes, operand: OnceCell::new() }),
        }
    }

    pub fn length(&'g self, element_type: ElementType, size: Size) -> Result<Tensor<'g>> {
        self.holding(element_type, &[], vec![size].into())
    }

    /// The int32 numbers `start`, `start + step` and so on, on the device.
    pub fn range(&'g self, start: &Size, count: &Size, step: i32) -> Result<Tensor<'g>> {
        let operand = self.builder().dynamic_range(start, count, step, self.label())?;
        self.device(operand, Int32, None)
    }

    pub fn filled_to(
        &'g self,
        element_type: ElementType,
        shape: &[Size],
        value: impl Into<Number>,
    ) -> Result<Tensor<'g>> {
        self.scalar(element_type, value)?.expand_to(shape)
    }

    /// A tensor without elements, which still has its other sizes.
    fn empty(&'g self, element_type: ElementType, shape: &[Size]) -> Result<Tensor<'g>> {
        let bounds = Vec::from_iter(shape.iter().map(|size| size.range().1));
        let literal = crate::model::Literal::from_elements(element_type, bounds, [])?;
        self.add(
            element_type,
            shape.into(),
            Source::Known { literal, is_weight: false, operand: OnceCell::new() },
        )
    }
}

fn has_no_elements(shape: &[Size]) -> bool {
    shape.iter().any(|size| size.as_fixed() == Some(0))
}

impl<'g> Tensor<'g> {
    /// Whether any of its sizes varies per dispatch.
    pub fn varies(self) -> bool {
        self.0.lengths.is_some()
    }

    pub fn lengths(self) -> Vec<Size> {
        self.0.lengths.clone().unwrap_or_else(|| lengths(&self.0.shape))
    }

    pub fn length(self, axis: usize) -> Size {
        self.0.lengths.as_ref().map_or_else(|| self.0.shape[axis].into(), |lengths| lengths[axis].clone())
    }

    /// The lengths, of which there must be `N`.
    pub fn lengths_of<const N: usize>(self) -> Result<[Size; N]> {
        let Ok(lengths) = self.lengths().try_into() else { refuse!("{self} must have {N} dimensions") };
        Ok(lengths)
    }

    /// The lengths with another on one axis.
    pub fn lengths_with(self, axis: usize, size: impl Into<Size>) -> Vec<Size> {
        let mut lengths = self.lengths();
        lengths[axis] = size.into();
        lengths
    }

    /// Whether its elements are sizes that vary.
    pub fn holds_sizes(self) -> bool {
        matches!(self.0.source, Source::Sizes { .. })
    }

    /// Its elements as sizes, if it holds sizes or is a small known tensor whose numbers can be represented
    /// as sizes.
    pub fn as_sizes(self) -> Option<Sizes> {
        match &self.0.source {
            Source::Sizes { sizes, .. } => Some(sizes.clone()),
            Source::Known { literal, .. } if !self.varies() && self.count() <= MAX_SIZES => {
                let numbers = (0..self.count() as usize).map(|index| literal.get(index));
                if !self.element_type().is_float() {
                    return Some(
                        Vec::from_iter(numbers.map(|number| super::fold::to_i64(number).into())).into(),
                    );
                }
                let scaled = |denominator: i64| {
                    numbers.clone().map(move |number| number.to_f64() * denominator as f64)
                };
                let is_whole = |number: f64| number.fract() == 0.0 && number.abs() <= f64::from(1 << 24);
                let denominator = (0..=8).map(|bits| 1 << bits).find(|&own| scaled(own).all(is_whole))?;
                Some(Sizes {
                    numerators: scaled(denominator).map(|number| (number as i64).into()).collect(),
                    denominator,
                })
            }
            _ => None,
        }
    }

    /// Its whole numbers, which must be known at import but may vary. `what` is its role, for the error.
    pub fn require_sizes(self, what: &str) -> Result<Vec<Size>> {
        match &self.0.source {
            Source::Sizes { sizes, .. } if sizes.denominator == 1 => Ok(sizes.numerators.clone()),
            _ => Ok(lengths(&self.ints(what)?)),
        }
    }

    /// The operand of a tensor that holds `sizes`.
    pub(super) fn computed_sizes(self, sizes: &Sizes) -> Result<&'g Operand> {
        let element = |size: &Size| match size.as_fixed() {
            Some(number) => self.emitter().generate(self.element_type(), &[1], |_| number),
            None => self.emitter().range(size, &1.into(), 0)?.cast(self.element_type()),
        };
        let elements = sizes.numerators.iter().map(element).collect::<Result<Vec<_>>>()?;
        let whole = Self::concat(&elements, 0)?.reshape(self.shape())?;
        if sizes.denominator == 1 { whole } else { whole.div(sizes.denominator)? }.operand()
    }

    pub fn reshape_to(self, shape: &[Size]) -> Result<Self> {
        match fixed(shape) {
            Some(shape) if !self.varies() => self.reshape(&shape),
            _ if shape == self.lengths() => Ok(self),
            _ if self.is_empty() || has_no_elements(shape) => {
                ensure_fit!(
                    self.is_empty() && has_no_elements(shape),
                    "{self} cannot be reshaped to {shape:?}"
                );
                self.emitter().empty(self.element_type(), shape)
            }
            _ => Self::emit([self], |builder, [x], label| builder.dynamic_reshape(x, shape, &label)),
        }
    }

    /// Replaces a run of axes by others with as many elements.
    pub fn regroup_to(self, axes: std::ops::Range<usize>, sizes: &[Size]) -> Result<Self> {
        ensure!(axes.end <= self.rank(), "{self} has too few dimensions");
        let own = self.lengths();
        self.reshape_to(&[&own[..axes.start], sizes, &own[axes.end..]].concat())
    }

    pub fn expand_to(self, shape: &[Size]) -> Result<Self> {
        match fixed(shape) {
            Some(shape) if !self.varies() => self.expand(&shape),
            _ if shape == self.lengths() => Ok(self),
            _ if has_no_elements(shape) => self.emitter().empty(self.element_type(), shape),
            _ => {
                let expanded =
                    Self::emit([self], |builder, [x], label| builder.dynamic_expand(x, shape, &label))?;
                Ok(expanded.with_origin(Origin::Expanded(self)))
            }
        }
    }

    /// The runs that take everything.
    pub fn whole_runs(self) -> Vec<VaryingSpan> {
        self.lengths().into_iter().map(|size| VaryingSpan::new(0, size)).collect()
    }

    /// Takes one run of each axis.
    pub fn slice_runs(self, runs: &[VaryingSpan]) -> Result<Self> {
        if let Some(spans) =
            runs.iter().map(VaryingSpan::as_span).collect::<Option<Vec<_>>>().filter(|_| !self.varies())
        {
            return self.slice(&spans);
        }
        let counts = Vec::from_iter(runs.iter().map(|run| run.count.clone()));
        if has_no_elements(&counts) {
            return self.emitter().empty(self.element_type(), &counts);
        }
        let reach = |run: &VaryingSpan| (run.count.clone() - 1) * run.step.abs();
        let start =
            |run: &VaryingSpan| if run.step < 0 { run.start.clone() - reach(run) } else { run.start.clone() };
        let starts = Vec::from_iter(runs.iter().map(start));
        let sizes = Vec::from_iter(runs.iter().map(|run| reach(run) + 1));
        let strides = Some(unsigned(&Vec::from_iter(runs.iter().map(|run| run.step.abs())))?);
        let forward = match counts == self.lengths() && starts.iter().all(|start| start.as_fixed() == Some(0))
        {
            true => self,
            false => Self::emit([self], |builder, [x], label| {
                builder.dynamic_slice(x, &starts, &sizes, &SliceOptions { label, strides })
            })?,
        };
        let axes = Vec::from_iter((0..runs.len() as u32).filter(|&axis| runs[axis as usize].step < 0));
        if axes.is_empty() {
            return Ok(forward);
        }
        forward.map(|builder, x, label| builder.reverse(x, &ReverseOptions { label, axes: Some(axes) }))
    }

    /// Like [`Self::pad`], for amounts that may vary. It pads by their maxima, and then slices the result.
    pub fn pad_by(self, amounts: &[[Size; 2]], mode: PaddingMode, value: Number) -> Result<Self> {
        let numbers = amounts.iter().map(|[before, after]| Some([before.as_fixed()?, after.as_fixed()?]));
        if let Some(amounts) = numbers.collect::<Option<Vec<_>>>().filter(|_| !self.varies()) {
            return self.pad(&amounts, mode, value);
        }
        let total = |axis: usize| self.length(axis) + &amounts[axis][0] + &amounts[axis][1];
        if self.is_empty() {
            return self.emitter().filled_to(
                self.element_type(),
                &Vec::from_iter((0..self.rank()).map(total)),
                value,
            );
        }
        let [before, after] =
            [0, 1].map(|side| Vec::from_iter(amounts.iter().map(|pair| pair[side].range().1.max(0))));
        let run = |axis: usize| VaryingSpan::new(Size::from(before[axis]) - &amounts[axis][0], total(axis));
        let runs = Vec::from_iter((0..self.rank()).map(run));
        if before.iter().chain(&after).all(|&amount| amount == 0) {
            return self.slice_runs(&runs);
        }
        let (before, after) = (unsigned(&before)?, unsigned(&after)?);
        self.map(|builder, x, label| builder.pad(x, &before, &after, &PadOptions { label, mode, value }))?
            .slice_runs(&runs)
    }
}

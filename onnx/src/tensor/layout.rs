//! Operations that move elements without changing them.

use webnn_core::graph::{
    AxisOptions, MAX_TENSOR_COUNT, Number, PadOptions, PaddingMode, ReverseOptions, Size, SliceOptions,
    TransposeOptions,
};

use super::precision::Origin;
use super::{Source, Tensor, VaryingSpan, broadcast, fold, lengths, unsigned};
use crate::fault::{Result, ensure, ensure_fit, refuse};
use crate::model::{ElementType, Literal, element_count};

/// The positions `start`, `start + step` and so on of one axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Span {
    pub start: i64,
    pub count: i64,
    pub step: i64,
}

impl Span {
    pub fn new(start: i64, count: i64) -> Self {
        Self { start, count, step: 1 }
    }

    fn last(self) -> i64 {
        self.start.saturating_add((self.count - 1).saturating_mul(self.step))
    }
}

impl<'g> Tensor<'g> {
    pub fn reshape(self, shape: &[i64]) -> Result<Self> {
        if self.varies() {
            return self.reshape_to(&lengths(shape));
        }
        ensure_fit!(element_count(shape)? == self.count(), "{self} cannot be reshaped to {shape:?}");
        match &self.0.source {
            _ if shape == self.shape() => Ok(self),
            Source::Known { literal, is_weight, .. } => {
                self.emitter().known(Literal { shape: shape.into(), ..literal.clone() }, *is_weight)
            }
            _ => {
                let shape = unsigned(shape)?;
                Self::emit([self], |builder, [x], label| builder.reshape(x, &shape, &label))
            }
        }
    }

    /// Replaces a run of axes by others with as many elements.
    pub fn regroup(self, axes: std::ops::Range<usize>, sizes: &[i64]) -> Result<Self> {
        self.regroup_to(axes, &lengths(sizes))
    }

    /// Makes one axis of a run of axes.
    pub fn merge(self, axes: std::ops::Range<usize>) -> Result<Self> {
        let size = Size::product(self.lengths().get(axes.clone()).unwrap_or_default());
        self.regroup_to(axes, &[size])
    }

    pub fn flatten(self) -> Result<Self> {
        self.merge(0..self.rank())
    }

    pub fn unsqueeze(self, axis: usize) -> Result<Self> {
        self.regroup(axis..axis, &[1])
    }

    pub fn squeeze(self, axis: usize) -> Result<Self> {
        self.regroup(axis..axis + 1, &[])
    }

    /// Lays all elements along one of `rank` axes.
    pub fn along(self, axis: usize, rank: usize) -> Result<Self> {
        ensure!(axis < rank, "axis {axis} is out of range for rank {rank}");
        let size = |each| if each == axis { Size::product(&self.lengths()) } else { 1.into() };
        self.reshape_to(&Vec::from_iter((0..rank).map(size)))
    }

    pub fn expand(self, shape: &[i64]) -> Result<Self> {
        if self.varies() {
            return self.expand_to(&lengths(shape));
        }
        ensure!(broadcast(self.shape(), shape)? == shape, "{self} does not broadcast to {shape:?}");
        if element_count(shape)? == self.count() {
            return self.reshape(shape);
        }
        if let Some(folded) = self.fold_view(shape, 0, &fold::broadcast_strides(self.shape(), shape.len()))? {
            return Ok(folded);
        }
        let shape = unsigned(shape)?;
        let expanded = Self::emit([self], |builder, [x], label| builder.expand(x, &shape, &label))?;
        Ok(expanded.with_origin(Origin::Expanded(self)))
    }

    /// The tensor of which this one is an [expansion](Self::expand) on the device.
    pub fn unexpanded(self) -> Option<Self> {
        if let Some(Origin::Expanded(source)) = self.origin() { Some(source) } else { None }
    }

    /// Repeats each element of an axis, as in `a a b b`.
    pub fn repeat(self, axis: usize, times: i64) -> Result<Self> {
        if times == 1 {
            return Ok(self);
        }
        let spread = self.unsqueeze(axis + 1)?;
        spread.expand_to(&spread.lengths_with(axis + 1, times))?.merge(axis..axis + 2)
    }

    pub fn transpose(self, permutation: &[usize]) -> Result<Self> {
        let is_permutation =
            permutation.len() == self.rank() && (0..self.rank()).all(|a| permutation.contains(&a));
        ensure_fit!(is_permutation, "{permutation:?} is not a permutation of the axes of {self}");
        if permutation.is_sorted() {
            return Ok(self);
        }
        let permuted = |values: &[i64]| permutation.iter().map(|&axis| values[axis]).collect::<Vec<_>>();
        if self.literal().is_some()
            && let Some(folded) =
                self.fold_view(&permuted(self.shape()), 0, &permuted(&fold::strides(self.shape())))?
        {
            return Ok(folded);
        }
        let permutation = Some(unsigned(permutation)?);
        Self::emit([self], |builder, [x], label| {
            builder.transpose(x, &TransposeOptions { label, permutation })
        })
    }

    pub fn move_axis(self, from: usize, to: usize) -> Result<Self> {
        ensure!(from.max(to) < self.rank(), "{self} has too few dimensions");
        let mut permutation: Vec<_> = (0..self.rank()).filter(|&axis| axis != from).collect();
        permutation.insert(to, from);
        self.transpose(&permutation)
    }

    /// Swaps the last two axes.
    pub fn transposed(self) -> Result<Self> {
        self.move_axis(self.axis(-1)?, self.axis(-2)?)
    }

    /// Takes one span of each axis.
    pub fn slice(self, spans: &[Span]) -> Result<Self> {
        for (span, &size) in spans.iter().zip(self.shape()) {
            let fits = span.count > 0 && (0..size).contains(&span.start) && (0..size).contains(&span.last());
            ensure!(
                span.count == 0 || fits,
                "{} elements from {} are out of range for {self}",
                span.count,
                span.start
            );
        }
        let normal = |span: &Span| match span.count {
            0 => Span::new(0, 0),
            1 => Span::new(span.start, 1),
            _ => *span,
        };
        let spans: Vec<_> = spans.iter().map(normal).collect();
        if spans == self.whole() {
            return Ok(self);
        }
        let each = |value: fn(&Span) -> i64| spans.iter().map(value).collect::<Vec<_>>();
        let own_strides = fold::strides(self.shape());
        let weighted =
            |values: Vec<i64>| values.into_iter().zip(&own_strides).map(|(value, stride)| value * stride);
        let (offset, strides) = (weighted(each(|span| span.start)).sum(), weighted(each(|span| span.step)));
        if let Some(folded) =
            self.fold_view(&each(|span| span.count), offset, &strides.collect::<Vec<_>>())?
        {
            return Ok(folded);
        }

        let starts = unsigned(&each(|span| span.start.min(span.last())))?;
        let sizes = unsigned(&each(|span| (span.last() - span.start).abs() + 1))?;
        let strides = Some(unsigned(&each(|span| span.step.abs()))?);
        let forward = self
            .map(|builder, x, label| builder.slice(x, &starts, &sizes, &SliceOptions { label, strides }))?;
        let axes: Vec<_> = (0..spans.len() as u32).filter(|&axis| spans[axis as usize].step < 0).collect();
        if axes.is_empty() {
            return Ok(forward);
        }
        forward.map(|builder, x, label| builder.reverse(x, &ReverseOptions { label, axes: Some(axes) }))
    }

    /// The spans that take everything.
    pub fn whole(self) -> Vec<Span> {
        self.shape().iter().map(|&size| Span::new(0, size)).collect()
    }

    pub fn slice_axis(self, axis: usize, run: impl Into<VaryingSpan>) -> Result<Self> {
        ensure!(axis < self.rank(), "{self} has too few dimensions");
        let mut runs = self.whole_runs();
        runs[axis] = run.into();
        self.slice_runs(&runs)
    }

    pub fn narrow(self, axis: usize, start: impl Into<Size>, count: impl Into<Size>) -> Result<Self> {
        self.slice_axis(axis, VaryingSpan::new(start, count))
    }

    /// One position of an axis, which is dropped.
    pub fn at(self, axis: usize, position: i64) -> Result<Self> {
        self.narrow(axis, position, 1)?.squeeze(axis)
    }

    pub fn reverse(self, axis: usize) -> Result<Self> {
        let count = self.length(axis);
        self.slice_axis(axis, VaryingSpan { start: count.clone() - 1, count, step: -1 })
    }

    pub fn concat(parts: &[Self], axis: usize) -> Result<Self> {
        let Some(&first) = parts.first() else { refuse!("there is nothing to concatenate") };
        ensure!(axis < first.rank(), "{first} has too few dimensions");
        first.emitter().spend_steps(parts.len())?;
        // Exporters start a list with an empty vector of any rank, so empty parts are ignored.
        let filled: Vec<_> = parts.iter().copied().filter(|part| !part.is_empty()).collect();
        let parts = if filled.is_empty() { parts } else { &filled };
        if parts.iter().any(|part| part.varies()) {
            return if let [only] = parts { Ok(*only) } else { Self::concat_on_device(parts, axis) };
        }
        let (first, mut ends) = (parts[0], Vec::new());
        for &part in parts {
            first.check_same_type(part)?;
            let fits = axis < part.rank()
                && part.rank() == first.rank()
                && part.shape_with(axis, 0) == first.shape_with(axis, 0);
            ensure_fit!(fits, "{first} and {part} cannot be concatenated along axis {axis}");
            ends.push(ends.last().unwrap_or(&0) + part.size(axis));
        }
        if parts.len() == 1 {
            return Ok(first);
        }
        let (length, inner) = (ends[ends.len() - 1], fold::strides(first.shape())[axis]);
        let element = |literals: &[&Literal], index: usize| {
            let (outer, position) = (index as i64 / inner / length, index as i64 / inner % length);
            let part = ends.partition_point(|&end| end <= position);
            let size = parts[part].size(axis);
            literals[part].get(
                ((outer * size + position - (ends[part] - size)) * inner + index as i64 % inner) as usize,
            )
        };
        if let Some(folded) =
            Self::fold(parts, first.element_type(), &first.shape_with(axis, length), element)?
        {
            return Ok(folded);
        }
        Self::concat_on_device(parts, axis)
    }

    fn concat_on_device(parts: &[Self], axis: usize) -> Result<Self> {
        let first = parts[0];
        if parts.len() > MAX_TENSOR_COUNT {
            let groups = parts.chunks(MAX_TENSOR_COUNT).map(|group| Self::concat(group, axis));
            return Self::concat(&groups.collect::<Result<Vec<_>>>()?, axis);
        }
        let operands = parts.iter().map(|part| part.operand()).collect::<Result<Vec<_>>>()?;
        let result = first.emitter().builder().concat(&operands, axis as u32, first.emitter().label())?;
        Self::computed_from(parts, result)
    }

    /// Concatenates along a new axis.
    pub fn stack(parts: &[Self], axis: usize) -> Result<Self> {
        Self::concat(&parts.iter().map(|part| part.unsqueeze(axis)).collect::<Result<Vec<_>>>()?, axis)
    }

    /// Adds elements before and after each axis. Negative amounts remove them.
    pub fn pad(self, amounts: &[[i64; 2]], mode: PaddingMode, value: Number) -> Result<Self> {
        if self.varies() {
            return self.pad_by(
                &Vec::from_iter(amounts.iter().map(|pair| pair.map(Size::from))),
                mode,
                value,
            );
        }
        let size = |(size, [before, after]): (&i64, &[i64; 2])| size + before + after;
        let shape: Vec<_> = self.shape().iter().zip(amounts).map(size).collect();
        element_count(&shape)?;
        let kept = |(&size, [before, after]): (&i64, &[i64; 2])| {
            Span::new(-before.min(&0), (size + before.min(&0) + after.min(&0)).max(0))
        };
        let x = self.slice(&self.shape().iter().zip(amounts).map(kept).collect::<Vec<_>>())?;
        let [before, after] =
            [0, 1].map(|side| amounts.iter().map(|pair| pair[side].max(0)).collect::<Vec<_>>());
        if shape == x.shape() {
            return Ok(x);
        }
        if mode == PaddingMode::Constant {
            if x.is_empty() {
                return x.emitter().filled(x.element_type(), &shape, value);
            }
            let strides = fold::strides(&shape);
            let element = |literals: &[&Literal], index: usize| {
                let source = (0..x.rank()).try_fold(0, |source, axis| {
                    let position = index as i64 / strides[axis] % shape[axis] - before[axis];
                    (0..x.size(axis)).contains(&position).then(|| source * x.size(axis) + position)
                });
                source.map_or(value, |source| literals[0].get(source as usize))
            };
            if let Some(folded) = Self::fold(&[x], x.element_type(), &shape, element)? {
                return Ok(folded);
            }
        }
        let (before, after) = (unsigned(&before)?, unsigned(&after)?);
        Self::emit([x], |builder, [x], label| {
            builder.pad(x, &before, &after, &PadOptions { label, mode, value })
        })
    }

    pub fn pad_axis(
        self,
        axis: usize,
        amounts: [impl Into<Size>; 2],
        value: impl Into<Number>,
    ) -> Result<Self> {
        let amounts = amounts.map(Into::into);
        let amounts: Vec<_> = (0..self.rank())
            .map(|each| if each == axis { amounts.clone() } else { Default::default() })
            .collect();
        self.pad_by(&amounts, PaddingMode::Constant, value.into())
    }

    /// Indices may count from the end, and are clamped.
    pub fn gather(self, axis: usize, indices: Self) -> Result<Self> {
        let on_device = || {
            Self::emit([self, indices], |builder, [x, indices], label| {
                builder.gather(x, indices, &AxisOptions { label, axis: axis as u32 })
            })
        };
        if (self.varies() || indices.varies()) && !self.is_empty() && !indices.is_empty() {
            let Some(index) = indices.known_scalar().map(fold::to_i64) else { return on_device() };
            let start = if index < 0 { self.length(axis) + index } else { index.into() };
            return self.narrow(axis, start, 1)?.regroup(axis..axis + 1, indices.shape());
        }
        let (size, inner) = (self.size(axis), fold::strides(self.shape())[axis]);
        let shape = [&self.shape()[..axis], indices.shape(), &self.shape()[axis + 1..]].concat();
        ensure_fit!(size > 0 || indices.is_empty(), "axis {axis} of {self} has no element to gather");
        let resolve = |index: Number| fold::to_i64(index).clamp(-size, size - 1).rem_euclid(size);
        if let Some(index) = indices.known_scalar() {
            return self.narrow(axis, resolve(index), 1)?.reshape(&shape);
        }
        let element = |literals: &[&Literal], index: usize| {
            let (outer, position) =
                (index as i64 / inner / indices.count(), index as i64 / inner % indices.count());
            let row = outer * size + resolve(literals[1].get(position as usize));
            literals[0].get((row * inner + index as i64 % inner) as usize)
        };
        Self::fold(&[self, indices], self.element_type(), &shape, element)?.map_or_else(on_device, Ok)
    }

    /// Gathers with a table of indices that `index` computes from each row-major position. The table fits
    /// only one size of the axis, so that size must be fixed.
    pub fn gather_by(self, axis: usize, shape: &[i64], index: impl Fn(i64) -> i64) -> Result<Self> {
        self.emitter().note_read(&self.length(axis));
        self.gather(axis, self.emitter().generate(ElementType::Int32, shape, index)?)
    }

    fn fold_view(self, shape: &[i64], offset: i64, strides: &[i64]) -> Result<Option<Self>> {
        Self::fold(&[self], self.element_type(), shape, |literals, index| {
            literals[0].get((offset + fold::locate(shape, strides, index)) as usize)
        })
    }
}

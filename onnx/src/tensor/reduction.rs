//! Operations along axes.

use webnn_core::graph::{
    ArgMinMaxOptions, BinaryOp, CumulativeSumOptions, Number, ReduceOp, ReduceOptions, Size,
};

use super::precision::Origin;
use super::{FOLD_LIMIT, Tensor, fold, unsigned};
use crate::fault::{Result, ensure_fit};
use crate::model::{ElementType, Literal};

impl<'g> Tensor<'g> {
    pub fn sum(self, axes: &[usize], keep: bool) -> Result<Self> {
        self.reduce(ReduceOp::Sum, axes, keep)
    }

    pub fn mean(self, axes: &[usize], keep: bool) -> Result<Self> {
        self.reduce(ReduceOp::Mean, axes, keep)
    }

    /// Takes every type, and axes without elements.
    pub fn reduce(self, op: ReduceOp, axes: &[usize], keep: bool) -> Result<Self> {
        let element_type = self.element_type();
        let size = |axis| if axes.contains(&axis) { keep.then_some(1) } else { Some(self.bounds()[axis]) };
        let shape: Vec<_> = (0..self.rank()).filter_map(size).collect();
        let length = Size::product(&Vec::from_iter(axes.iter().map(|&axis| self.length(axis))));
        let (lowest, highest) = element_type.extremes();
        let (identity, combine) = match op {
            ReduceOp::Sum => (Number::Int(0), Some(BinaryOp::Add)),
            ReduceOp::Product => (Number::Int(1), Some(BinaryOp::Mul)),
            ReduceOp::Max => (lowest, Some(BinaryOp::Max)),
            ReduceOp::Min => (highest, Some(BinaryOp::Min)),
            ReduceOp::LogSum | ReduceOp::LogSumExp => (lowest, None),
            ReduceOp::Mean => (f64::NAN.into(), None),
            ReduceOp::L1 | ReduceOp::L2 | ReduceOp::SumSquare => (Number::Int(0), None),
        };
        if self.is_empty() {
            let size =
                |axis| if axes.contains(&axis) { keep.then(|| 1.into()) } else { Some(self.length(axis)) };
            let shape = Vec::from_iter((0..self.rank()).filter_map(size));
            return self.emitter().filled_to(element_type, &shape, identity);
        }
        if let Some(combine) = combine
            && let Some(folded) = self.fold_reduction(axes, &shape, identity, combine)?
        {
            return Ok(folded);
        }
        let via = |wider| self.cast(wider)?.reduce(op, axes, keep)?.cast(element_type);
        match op {
            _ if element_type.is_float() => {}
            ReduceOp::Max | ReduceOp::Min => {}
            ReduceOp::L2 | ReduceOp::LogSum | ReduceOp::LogSumExp => return via(ElementType::Float32),
            _ if element_type.bits() < 32 => return via(ElementType::Int32),
            ReduceOp::Mean => return self.sum(axes, keep)?.div(self.emitter().length(element_type, length)?),
            _ => {}
        }
        let listed = unsigned(axes)?;
        let result = self.map(|builder, x, label| {
            builder.reduce(op, x, &ReduceOptions { label, axes: Some(listed), keep_dimensions: keep })
        })?;
        Ok(match (op, self.origin()) {
            (ReduceOp::Sum, Some(Origin::Exp(x))) => {
                result.with_origin(Origin::SumOfExp(x, axes.iter().map(|axis| 1 << axis).sum()))
            }
            _ => result,
        })
    }

    /// The first position of the greatest or the least element.
    pub fn arg_extreme(self, greatest: bool, axis: usize, keep: bool, to: ElementType) -> Result<Self> {
        ensure_fit!(self.bounds()[axis] > 0, "axis {axis} of {self} has no element to choose");
        if self.is_empty() {
            return self.reduce(ReduceOp::Max, &[axis], keep)?.cast(to);
        }
        let output_data_type = to.data_type()?;
        Self::emit([self], |builder, [x], label| {
            let options = ArgMinMaxOptions { label, keep_dimensions: keep, output_data_type };
            if greatest {
                builder.arg_max(x, axis as u32, &options)
            } else {
                builder.arg_min(x, axis as u32, &options)
            }
        })
    }

    pub fn cumulative_sum(self, axis: usize, exclusive: bool, reversed: bool) -> Result<Self> {
        if self.literal().is_some() && !self.element_type().is_float() && self.count() <= FOLD_LIMIT {
            return self.scan(axis, exclusive, reversed, 0.0, Self::add);
        }
        self.map(|builder, x, label| {
            builder.cumulative_sum(x, axis as u32, &CumulativeSumOptions { label, exclusive, reversed })
        })
    }

    /// Combines each prefix of an axis, in as many passes as its length has bits.
    pub fn scan(
        self,
        axis: usize,
        exclusive: bool,
        reversed: bool,
        identity: f64,
        combine: impl Fn(Self, Self) -> Result<Self>,
    ) -> Result<Self> {
        let shift =
            |x: Self, by: i64| x.pad_axis(axis, if reversed { [-by, by] } else { [by, -by] }, identity);
        let mut x = if exclusive && !self.is_empty() { shift(self, 1)? } else { self };
        let mut distance = 1;
        while distance < self.size(axis) {
            x = combine(x, shift(x, distance)?)?;
            distance *= 2;
        }
        Ok(x)
    }

    fn fold_reduction(
        self,
        axes: &[usize],
        shape: &[i64],
        identity: Number,
        op: BinaryOp,
    ) -> Result<Option<Self>> {
        if self.literal().is_none() || self.count() > FOLD_LIMIT {
            return Ok(None);
        }
        self.emitter().spend_elements(self.count())?;
        let strides = fold::strides(self.shape());
        let [outer, inner] = [false, true].map(|reduced| {
            let size = |axis| if axes.contains(&axis) == reduced { self.size(axis) } else { 1 };
            (0..self.rank()).map(size).collect::<Vec<_>>()
        });
        let element_type = self.element_type();
        // As on the device, float16 is rounded only at the end.
        let working = if element_type == ElementType::Float16 { ElementType::Float32 } else { element_type };
        Self::fold(&[self], element_type, shape, |literals: &[&Literal], index| {
            let start = fold::locate(&outer, &strides, index);
            (0..inner.iter().product::<i64>() as usize).fold(identity, |total, step| {
                let element = literals[0].get((start + fold::locate(&inner, &strides, step)) as usize);
                working.decode(working.encode(fold::binary(op, total, element)))
            })
        })
    }
}

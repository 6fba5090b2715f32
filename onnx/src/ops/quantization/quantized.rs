//! 8-bit integers that stand for real numbers.

use webnn_core::graph::ReduceOp;

use super::integer::{self, Offset, aligned};
use super::uniform;
use crate::fault::{Result, ensure};
use crate::model::ElementType::{Float32, Uint8};
use crate::ops::Call;
use crate::tensor::Tensor;

/// `(values - zero_point) * scale`. A list of scales or zero points is for the rows of the first factor of
/// a product, or for the columns of the second.
#[derive(Clone, Copy)]
pub struct Quantized<'g> {
    pub values: Tensor<'g>,
    pub scale: Tensor<'g>,
    pub zero_point: Tensor<'g>,
}

impl<'g> Quantized<'g> {
    /// From the inputs that hold the values, the scale and the zero point, which is 0 if it is absent.
    pub fn at(call: &Call<'g>, [values, scale, zero_point]: [usize; 3]) -> Result<Self> {
        Self::with(call, call.input(values)?, scale, zero_point)
    }

    /// Like [`Self::at`], for values that are given as a tensor.
    pub fn with(call: &Call<'g>, values: Tensor<'g>, scale: usize, zero_point: usize) -> Result<Self> {
        let zero = || call.emitter.scalar(values.element_type(), 0.0);
        let zero_point = call.optional(zero_point)?.map_or_else(zero, Ok)?;
        Ok(Self { values, scale: call.input(scale)?.cast(Float32)?, zero_point })
    }

    /// ONNX's DynamicQuantizeLinear: uint8 whose range is that of `x`, widened to take in 0.
    pub fn from_range(x: Tensor<'g>) -> Result<Self> {
        let axes: Vec<_> = (0..x.rank()).collect();
        let (low, high) = (
            x.reduce(ReduceOp::Min, &axes, true)?.min(0.0)?,
            x.reduce(ReduceOp::Max, &axes, true)?.max(0.0)?,
        );
        let scale = high.sub(low)?.div(255.0)?.replace(high.equal(low)?, 1.0)?;
        let zero_point = low.neg()?.quantize(scale, uniform(scale, Uint8, 0.0)?)?;
        let values = if x.is_empty() { x.cast(Uint8)? } else { x.quantize(scale, zero_point)? };
        Ok(Self { values, scale: scale.reshape(&[])?, zero_point: zero_point.reshape(&[])? })
    }

    pub(super) fn offset(self) -> Result<Offset<'g>> {
        Offset::of(self.values, Some(self.zero_point))
    }

    /// The numbers, as float32. There must be one scale and one zero point.
    pub fn real(self) -> Result<Tensor<'g>> {
        let Self { values, scale, zero_point } = self;
        ensure!(
            scale.is_single() && zero_point.is_single(),
            "{values} must have one scale and one zero point"
        );
        if values.is_empty() {
            return values.cast(Float32);
        }
        values.dequantize(aligned(scale, 0, values.rank())?, aligned(zero_point, 0, values.rank())?)
    }

    /// Returns the exact int32 sums of a matrix product, and the scale that converts them to real numbers.
    pub(super) fn sums(self, other: Self) -> Result<[Tensor<'g>; 2]> {
        let sums = integer::matmul(self.offset()?, other.offset()?)?;
        let rank = sums.rank();
        let rows = rank.saturating_sub(if other.values.rank() > 1 { 2 } else { 1 });
        Ok([sums, aligned(self.scale, rows, rank)?.mul(aligned(other.scale, rank.saturating_sub(1), rank)?)?])
    }

    /// The matrix product, as float32.
    pub fn matmul(self, other: Self) -> Result<Tensor<'g>> {
        let [sums, unit] = self.sums(other)?;
        sums.cast(Float32)?.mul(unit)
    }
}

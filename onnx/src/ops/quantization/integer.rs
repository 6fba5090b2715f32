//! Exact products of 8-bit integers.

use webnn_core::graph::Number;

use super::uniform;
use crate::fault::{Result, ensure};
use crate::model::ElementType::{Float32, Int8, Int32, Uint8};
use crate::ops::window::{self, Slide};
use crate::ops::{Call, convolution};
use crate::tensor::Tensor;

/// 8-bit integers, and the zero point to take from them.
#[derive(Clone, Copy)]
pub struct Offset<'g> {
    values: Tensor<'g>,
    zero_point: Tensor<'g>,
}

impl<'g> Offset<'g> {
    pub fn new(call: &Call<'g>, values: usize, zero_point: usize) -> Result<Self> {
        Self::of(call.input(values)?, call.optional(zero_point)?)
    }

    pub fn of(values: Tensor<'g>, zero_point: Option<Tensor<'g>>) -> Result<Self> {
        ensure!(matches!(values.element_type(), Int8 | Uint8), "{values} is not of 8-bit integers");
        let zero_point =
            zero_point.map_or_else(|| values.emitter().scalar(values.element_type(), 0.0), Ok)?;
        Ok(Self { values, zero_point })
    }

    /// The differences, as float32. A list of zero points runs along `axis`.
    pub fn centered(self, axis: usize) -> Result<Tensor<'g>> {
        let zero_point = aligned(self.zero_point, axis, self.values.rank())?;
        if self.values.is_empty() {
            return self.values.cast(Float32);
        }
        self.values.dequantize(uniform(zero_point, Float32, 1.0)?, zero_point)
    }

    /// An upper bound on the magnitude of a value minus its zero point.
    fn bound(self) -> i64 {
        let (least, greatest) = if self.values.element_type() == Int8 { (-128, 127) } else { (0, 255) };
        let zero_points = self.zero_point.literal().and_then(|_| self.zero_point.ints("the zero point").ok());
        let bounds = zero_points.into_iter().flatten().map(|zero| zero.clamp(least, greatest));
        bounds.map(|zero| (zero - least).max(greatest - zero)).max().unwrap_or(255)
    }
}

/// Gives a scale or a zero point the rank of its tensor. A list runs along `axis`.
pub fn aligned(parameter: Tensor, axis: usize, rank: usize) -> Result<Tensor> {
    match parameter.rank() {
        _ if parameter.is_single() => parameter.reshape(&vec![1; rank]),
        0 | 1 => parameter.along(axis, rank),
        own => parameter.regroup(0..0, &vec![1; rank.saturating_sub(own)]),
    }
}

/// Multiplies in float32, which is exact while sums stay within 2^24. `product` takes the start and
/// the length of a run of the `depth` that is short enough for that, and the runs add up as int32.
fn exact_product<'g>(
    factors: [Offset; 2],
    depth: i64,
    product: impl Fn(i64, i64) -> Result<Tensor<'g>>,
) -> Result<Tensor<'g>> {
    let longest = (1 << f32::MANTISSA_DIGITS) / (factors[0].bound() * factors[1].bound());
    // Runs of one length that suits vector loads let the compiler use one kernel for all of them.
    let fewest = (depth + longest - 1) / longest;
    let even = (fewest.max(1)..=2 * fewest).find(|runs| depth % (runs * 16) == 0);
    let length = even.map_or(longest / 16 * 16, |runs| depth / runs);
    let run = |start| product(start, length.min(depth - start))?.cast(Int32);
    (length..depth).step_by(length as usize).try_fold(run(0)?, |sum, start| sum.add(run(start)?))
}

pub fn matmul<'g>(a: Offset<'g>, b: Offset<'g>) -> Result<Tensor<'g>> {
    let (a_depth, b_depth) = (a.values.axis(-1)?, b.values.rank().saturating_sub(2));
    let depth = a.values.size(a_depth);
    ensure!(
        b.values.rank() > 0 && b.values.size(b_depth) == depth,
        "{} and {} cannot be multiplied",
        a.values,
        b.values
    );
    exact_product([a, b], depth, |start, length| {
        let rows = Offset { values: a.values.narrow(a_depth, start, length)?, ..a }
            .centered(a_depth.saturating_sub(1))?;
        rows.matmul(
            Offset { values: b.values.narrow(b_depth, start, length)?, ..b }.centered(b.values.rank() - 1)?,
        )
    })
}

/// A matrix product of the windows, because a convolution may be computed in ways that round.
pub fn conv<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, weights, groups) =
        (Offset::new(call, 0, 2)?, Offset::new(call, 1, 3)?, call.positive("group", Some(1))?);
    let slides = Slide::padded(call, x.values, convolution::kernel(weights.values))?;
    let (outputs, filters) = (weights.values.size(0), weights.centered(0)?.merge(1..weights.values.rank())?);
    let depth = filters.size(1);
    let filters = filters.regroup(0..1, &[groups, outputs / groups])?;
    let patches = window::patches(x.centered(1)?, &slides, Number::Int(0))?;
    let columns = patches.merge(3..patches.rank())?.regroup(1..3, &[groups, depth])?;
    let product = |start, length| filters.narrow(2, start, length)?.matmul(columns.narrow(2, start, length)?);
    exact_product([x, weights], depth, product)?.merge(1..3)?.regroup(2..3, &patches.shape()[3..])
}

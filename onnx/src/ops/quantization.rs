//! Quantised tensors and the operators on them.
//!
//! Weights reach the builder as integers under `dequantizeLinear`, so the compiler can keep them small.

use webnn_core::graph::{Number, ReduceOp};

use super::Operator::{self, Many, One};
use super::elementwise::clamp;
use super::window::{self, Slide};
use super::{Call, convolution};
use crate::fault::{Result, ensure, refuse};
use crate::model::ElementType::{self, Float32, Int8, Int32, Uint4, Uint8};
use crate::model::Literal;
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "ConvInteger" => One(conv_integer),
        "DequantizeLinear" => One(dequantize),
        "DynamicQuantizeLinear" => Many(dynamic_quantize),
        "MatMulInteger" => One(|call| integer_matmul(Offset::new(call, 0, 2)?, Offset::new(call, 1, 3)?)),
        "QLinearConv" => One(quantized_conv),
        "QLinearMatMul" => One(quantized_matmul),
        "QuantizeLinear" => One(quantize),
        _ => return None,
    })
}

pub fn find_contributed<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "DequantizeLinear" => One(dequantize),
        "MatMulNBits" => One(matmul_n_bits),
        "QuantizeLinear" => One(quantize),
        _ => return None,
    })
}

/// One value in every position of `like`, which stays one value in memory.
fn uniform<'g>(like: Tensor<'g>, element_type: ElementType, value: f64) -> Result<Tensor<'g>> {
    like.emitter()
        .known(Literal::from_elements(element_type, vec![], [value.into()])?, true)?
        .expand(like.shape())
}

/// The scale and the zero point in inputs 1 and 2, in the shape that WebNN wants for `x`.
fn parameters<'g>(call: &Call<'g>, x: Tensor<'g>, quantized: ElementType) -> Result<[Tensor<'g>; 2]> {
    let block = call.int("block_size", 0)?;
    let fit = |parameter: Tensor<'g>| {
        if parameter.count() == 1 {
            return parameter.reshape(&vec![1; x.rank()]);
        }
        let axis = call.axis(x, 1)?;
        if block <= 0 {
            ensure!(parameter.count() == x.shape()[axis], "{parameter} does not fit axis {axis} of {x}");
            return parameter.along(axis, x.rank());
        }
        let size = x.shape()[axis];
        let fits = parameter.shape() == x.shape_with(axis, (size + block - 1) / block);
        ensure!(fits, "{parameter} does not fit {x} in blocks of {block}");
        // WebNN has no shorter last block.
        if size % block == 0 {
            Ok(parameter)
        } else {
            parameter.gather_by(axis, &[size], |position| position / block)
        }
    };
    let scale = fit(call.input(1)?)?;
    let zero_point = call.optional(2)?.map_or_else(|| uniform(scale, quantized, 0.0), fit)?;
    Ok([scale, zero_point.expand(scale.shape())?])
}

fn quantize<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let [scale, zero_point] = parameters(call, x, call.element_type("output_dtype")?.unwrap_or(Uint8))?;
    let precision = call.element_type("precision")?.unwrap_or(scale.element_type());
    let precision = if precision.is_float() { precision } else { Float32 };
    if x.count() == 0 {
        return x.cast(zero_point.element_type());
    }
    x.cast(precision)?.quantize(scale.cast(precision)?, zero_point)
}

fn dequantize<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let [scale, zero_point] = parameters(call, x, x.element_type())?;
    let element_type = call.element_type("output_dtype")?.unwrap_or(scale.element_type());
    let scale = if element_type == Float32 { scale.widened()? } else { scale };
    if x.count() == 0 { x } else { x.dequantize(scale, zero_point)? }.cast(element_type)
}

fn dynamic_quantize<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let x = call.input(0)?;
    let axes: Vec<_> = (0..x.rank()).collect();
    let (low, high) =
        (x.reduce(ReduceOp::Min, &axes, true)?.min(0.0)?, x.reduce(ReduceOp::Max, &axes, true)?.max(0.0)?);
    let scale = high.sub(low)?.div(255.0)?.replace(high.equal(low)?, 1.0)?;
    let zero_point = low.neg()?.quantize(scale, uniform(scale, Uint8, 0.0)?)?;
    Ok(vec![x.quantize(scale, zero_point)?, scale.reshape(&[])?, zero_point.reshape(&[])?])
}

/// 8-bit integers, and the zero point to take from them.
#[derive(Clone, Copy)]
struct Offset<'g> {
    values: Tensor<'g>,
    zero_point: Tensor<'g>,
}

impl<'g> Offset<'g> {
    fn new(call: &Call<'g>, values: usize, zero_point: usize) -> Result<Self> {
        let values = call.input(values)?;
        ensure!(matches!(values.element_type(), Int8 | Uint8), "{values} is not of 8-bit integers");
        let zero_point =
            call.optional(zero_point)?.map_or_else(|| call.emitter.scalar(values.element_type(), 0.0), Ok)?;
        Ok(Self { values, zero_point })
    }

    /// The differences, as float32. A list of zero points runs along `axis`.
    fn centered(self, axis: usize) -> Result<Tensor<'g>> {
        let zero_point = aligned(self.zero_point, axis, self.values.rank())?;
        self.values.dequantize(uniform(zero_point, Float32, 1.0)?, zero_point)
    }

    /// No difference is larger.
    fn bound(self) -> i64 {
        let (least, greatest) = if self.values.element_type() == Int8 { (-128, 127) } else { (0, 255) };
        let zero_points = self.zero_point.literal().and_then(|_| self.zero_point.ints("the zero point").ok());
        let bounds = zero_points.into_iter().flatten().map(|zero| zero.clamp(least, greatest));
        bounds.map(|zero| (zero - least).max(greatest - zero)).max().unwrap_or(255)
    }
}

/// Gives a scale or a zero point the rank of its tensor. A list runs along `axis`.
fn aligned(parameter: Tensor, axis: usize, rank: usize) -> Result<Tensor> {
    match parameter.rank() {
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

fn integer_matmul<'g>(a: Offset<'g>, b: Offset<'g>) -> Result<Tensor<'g>> {
    let (a_depth, b_depth) = (a.values.axis(-1)?, b.values.rank().saturating_sub(2));
    let depth = a.values.shape()[a_depth];
    ensure!(
        b.values.shape().get(b_depth) == Some(&depth),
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
fn conv_integer<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, weights, groups) =
        (Offset::new(call, 0, 2)?, Offset::new(call, 1, 3)?, call.positive("group", Some(1))?);
    let slides = Slide::padded(call, x.values, convolution::kernel(weights.values))?;
    let (outputs, filters) =
        (weights.values.shape()[0], weights.centered(0)?.merge(1..weights.values.rank())?);
    let depth = filters.shape()[1];
    let filters = filters.regroup(0..1, &[groups, outputs / groups])?;
    let patches = window::patches(x.centered(1)?, &slides, Number::Int(0))?;
    let columns = patches.merge(3..patches.rank())?.regroup(1..3, &[groups, depth])?;
    let product = |start, length| filters.narrow(2, start, length)?.matmul(columns.narrow(2, start, length)?);
    exact_product([x, weights], depth, product)?.merge(1..3)?.regroup(2..3, &patches.shape()[3..])
}

/// Scales sums of products to the output's scale and zero point, in inputs 6 and 7.
fn requantize<'g>(call: &Call<'g>, sums: Tensor<'g>, axes: [usize; 2]) -> Result<Tensor<'g>> {
    let parameter = |index, axis| aligned(call.input(index)?.cast(Float32)?, axis, sums.rank());
    let factor = parameter(1, axes[0])?.mul(parameter(4, axes[1])?)?.div(parameter(6, axes[0])?)?;
    let element_type = call.input(7)?.element_type();
    let (least, greatest) = element_type.extremes();
    clamp(sums.mul(factor)?.round_even()?.add(parameter(7, axes[0])?)?, Some(least), Some(greatest))?
        .cast(element_type)
}

fn quantized_matmul<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let sums = integer_matmul(Offset::new(call, 0, 2)?, Offset::new(call, 3, 5)?)?.cast(Float32)?;
    requantize(call, sums, [sums.rank().saturating_sub(2), sums.rank().saturating_sub(1)])
}

fn quantized_conv<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, weights) = (Offset::new(call, 0, 2)?.centered(1)?, Offset::new(call, 3, 5)?.centered(0)?);
    let bias = call.optional(8)?.map(|bias| bias.cast(Float32)).transpose()?;
    requantize(call, convolution::as_declared(call, x, weights, bias)?, [1, 1])
}

fn matmul_n_bits<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, packed, scales] = call.first()?;
    let (depth, outputs, block) =
        (call.positive("K", None)?, call.positive("N", None)?, call.positive("block_size", None)?);
    call.forbid(4, "g_idx")?;
    let (element_type, middle) = match call.int("bits", 4)? {
        4 => (Uint4, 8.0),
        8 => (Uint8, 128.0),
        bits => refuse!("WebNN has no integers of {bits} bits"),
    };
    // The first `length` elements of each of the rows that are packed into bytes.
    let rows = |bytes: Tensor<'g>, length| {
        ensure!(bytes.element_type() == Uint8, "{bytes} is not of packed bytes");
        let shape = vec![outputs, bytes.count() / outputs * 8 / element_type.bits() as i64];
        let rows = match element_type {
            Uint4 => call.emitter.known(
                Literal::new(Uint4, shape, bytes.require_known("4-bit data")?.contents.clone())?,
                true,
            )?,
            _ => bytes.reshape(&shape)?,
        };
        rows.narrow(1, 0, length)
    };
    let blocks = (depth + block - 1) / block;
    let (values, scales) = (rows(packed, blocks * block)?, scales.reshape(&[outputs, blocks])?);
    let weights = match call.optional(3)? {
        None => values.dequantize(scales, uniform(scales, element_type, middle)?)?,
        Some(zero_points) if !zero_points.element_type().is_float() => {
            values.dequantize(scales, rows(zero_points, blocks)?)?
        }
        Some(zero_points) => {
            let offsets = zero_points.reshape(scales.shape())?.mul(scales)?.repeat(1, block)?;
            values.dequantize(scales, uniform(scales, element_type, 0.0)?)?.sub(offsets)?
        }
    };
    x.matmul(weights.narrow(1, 0, depth)?.transposed()?)?.add_optional(call.optional(5)?)
}

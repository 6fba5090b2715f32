//! ONNX Runtime's operators on weights that have a scale for each block, and a few bits for each element.

use super::{for_blocks, uniform};
use crate::fault::{Result, ensure, refuse};
use crate::model::ElementType::{Int32, Int64, Uint4, Uint8};
use crate::model::Literal;
use crate::ops::Call;
use crate::ops::Operator::{self, One};
use crate::tensor::Tensor;

pub fn find_contributed<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "GatherBlockQuantized" => One(gather),
        "MatMulBnb4" => One(matmul_by_code),
        "MatMulNBits" => One(matmul),
        _ => return None,
    })
}

fn bits(call: &Call) -> Result<i64> {
    match call.int("bits", 4)? {
        bits @ (2 | 4 | 8) => Ok(bits),
        bits => refuse!("integers of {bits} bits are not supported"),
    }
}

/// Splits each byte along the last axis into integers of `bits`, as uint8, the lowest first.
fn unpacked(bytes: Tensor, bits: i64) -> Result<Tensor> {
    ensure!(bytes.element_type() == Uint8, "{bytes} is not of packed bytes");
    if bits == 8 {
        return Ok(bytes);
    }
    let last = bytes.axis(-1)?;
    let places = bytes.emitter().generate(Uint8, &[8 / bits], |index| 1_i64 << (index * bits))?;
    bytes.unsqueeze(last + 1)?.div(places)?.remainder(1_i64 << bits)?.merge(last..last + 2)
}

fn matmul<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let ([x, packed, scales], bits) = (call.first()?, bits(call)?);
    let (depth, outputs, block) =
        (call.positive("K", None)?, call.positive("N", None)?, call.positive("block_size", None)?);
    call.forbid_flag("weight_prepacked")?;
    let (zero_points, groups) = (call.optional(3)?, call.optional(4)?);
    let packed_zero_points = zero_points.filter(|zero_points| !zero_points.element_type().is_float());
    // Bytes that are known at import are WebNN's uint4 as they stand.
    let is_known = [packed].iter().chain(&packed_zero_points).all(|bytes| bytes.literal().is_some());
    // The first `length` elements of each of the rows that are packed into bytes.
    let rows = |bytes: Tensor<'g>, length| {
        let bytes = bytes.reshape(&[outputs, bytes.count() / outputs])?;
        let rows = match bytes.literal().filter(|_| bits == 4 && is_known && bytes.element_type() == Uint8) {
            Some(Literal { shape, contents, .. }) => call
                .emitter
                .known(Literal::new(Uint4, vec![outputs, 2 * shape[1]], contents.clone())?, true)?,
            None => unpacked(bytes, bits)?,
        };
        rows.narrow(1, 0, length)
    };
    let blocks = (depth + block - 1) / block;
    // With `g_idx`, each position names its block.
    let (length, block) = groups.map_or((blocks * block, block), |_| (depth, 1));
    let by_block = |each: Tensor<'g>| {
        let each = each.reshape(&[outputs, blocks])?;
        groups.map_or(Ok(each), |groups| each.gather(1, groups.flatten()?.narrow(0, 0, depth)?))
    };
    let (values, scales) = (rows(packed, length)?, by_block(scales)?);
    let constant = |value: i64| uniform(scales, values.element_type(), value as f64);
    let weights = match (packed_zero_points, zero_points) {
        (Some(zero_points), _) => values.dequantize(scales, by_block(rows(zero_points, blocks)?)?)?,
        (None, Some(zero_points)) => {
            let offsets = by_block(zero_points)?.mul(scales)?.repeat(1, block)?;
            values.dequantize(scales, constant(0)?)?.sub(offsets)?
        }
        (None, None) => values.dequantize(scales, constant(1 << (bits - 1))?)?,
    };
    x.matmul(weights.narrow(1, 0, depth)?.transposed()?)?.add_optional(call.optional(5)?)
}

/// The positive half of the 4-bit floats. The highest bit of a code is its sign.
const FLOAT4: [f64; 8] = [0.0, 1.0 / 192.0, 2.0 / 3.0, 1.0, 1.0 / 3.0, 0.5, 1.0 / 6.0, 0.25];

/// The quantiles of the normal distribution that the codes of NormalFloat4 stand for.
#[rustfmt::skip]
const NORMAL_FLOAT4: [f64; 16] = [
    -1.0, -0.696_192_8, -0.525_073_05, -0.394_917_5, -0.284_441_38, -0.184_773_43, -0.091_050_036, 0.0,
    0.079_580_3, 0.160_930_2, 0.246_112_3, 0.337_915_24, 0.440_709_83, 0.562_617, 0.722_956_84, 1.0,
];

/// The weights are 4-bit codes, the first of a byte in its high bits, and blocks run across rows.
fn matmul_by_code<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, packed, scales] = call.first()?;
    let (depth, outputs, block) =
        (call.positive("K", None)?, call.positive("N", None)?, call.positive("block_size", None)?);
    let is_normal = call.flag("quant_type", false)?;
    let table = call.emitter.generate(x.element_type(), &[16], |code| match code as usize {
        code if is_normal => NORMAL_FLOAT4[code],
        code @ ..8 => FLOAT4[code],
        code => -FLOAT4[code - 8],
    })?;
    let codes = unpacked(packed.reshape(&[packed.count(), 1])?, 4)?.reverse(1)?.flatten()?;
    let numbers = table.gather(0, codes.narrow(0, 0, outputs * depth)?.cast(Int32)?)?;
    let scales = scales.flatten()?.repeat(0, block)?.narrow(0, 0, outputs * depth)?;
    let weights = numbers.mul(scales)?.reshape(&[outputs, depth])?;
    x.matmul(if call.flag("transB", true)? { weights.transposed()? } else { weights })
}

/// Only what is gathered is dequantised. An index that is out of range gives zeros.
fn gather<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [data, indices, scales] = call.first()?;
    let (axis, blocked) =
        (data.axis(call.int("gather_axis", 0)?)?, data.axis(call.int("quantize_axis", 1)?)?);
    let (block, size) = (call.positive("block_size", Some(128))?, data.size(axis));
    let bits = if data.element_type() == Uint8 { Some(bits(call)?) } else { None };
    let last = data.rank() - 1;
    ensure!(scales.rank() == data.rank(), "the scales {scales} do not fit {data}");
    ensure!(
        axis != last || bits.is_none_or(|bits| bits == 8),
        "it cannot gather along the packed axis of {data}"
    );

    let given = indices.flatten()?.cast(Int64)?;
    let is_outside = given.lesser(-size)?.or(given.greater_or_equal(size)?)?;
    let rows = given.replace(is_outside, 0.0)?.cast(Int32)?.modulo(size)?;
    let parameter_rows = if axis == blocked { rows.div(block)? } else { rows };
    let integers = |table: Tensor<'g>, rows| {
        ensure!(table.rank() == data.rank(), "the zero points {table} do not fit {data}");
        let taken = table.gather(axis, rows)?;
        bits.map_or(Ok(taken), |bits| unpacked(taken, bits))
    };
    let (values, scales) = (integers(data, rows)?, scales.gather(axis, parameter_rows)?);
    let zero_points = match call.optional(3)? {
        Some(table) => integers(table, parameter_rows)?.narrow(last, 0, scales.size(last))?,
        None => uniform(scales, values.element_type(), bits.map_or(0.0, |bits| f64::from(1 << (bits - 1))))?,
    };
    let fit = |parameter| for_blocks(parameter, values, blocked, if axis == blocked { 1 } else { block });
    let y = match values.count() {
        0 => call.emitter.filled_to(scales.element_type(), &values.lengths(), 0.0)?,
        _ => values.dequantize(fit(scales)?, fit(zero_points)?)?,
    };
    y.replace(is_outside.along(axis, data.rank())?, 0.0)?.regroup(axis..axis + 1, indices.shape())
}

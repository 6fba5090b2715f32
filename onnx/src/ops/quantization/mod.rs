//! Quantised tensors and the operators on them.
//!
//! Weights reach the builder as integers under `dequantizeLinear`, so the compiler can keep them small.

mod blocks;
mod integer;
mod operators;
mod quantized;

pub use quantized::Quantized;

use super::Operator::{self, Any, Many, One};
use super::deferred::Deferred;
use super::elementwise::saturated;
use super::{Call, Value};
use crate::fault::{Result, ensure};
use crate::model::ElementType::{self, Float32, Int16, Int32, Uint8, Uint16};
use crate::model::Literal;
use crate::tensor::Tensor;
use integer::Offset;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "ConvInteger" => One(integer::conv),
        "DequantizeLinear" => One(dequantize),
        "DynamicQuantizeLinear" => Many(|call| {
            let Quantized { values, scale, zero_point } = Quantized::from_range(call.input(0)?)?;
            Ok(vec![values, scale, zero_point])
        }),
        "MatMulInteger" => One(|call| integer::matmul(Offset::new(call, 0, 2)?, Offset::new(call, 1, 3)?)),
        "QLinearConv" => One(operators::conv),
        "QLinearMatMul" => One(operators::matmul),
        "QuantizeLinear" => Any(quantize_to_any),
        _ => return None,
    })
}

pub fn find_contributed<'g>(name: &str) -> Option<Operator<'g>> {
    match name {
        "DequantizeLinear" | "QLinearConv" | "QuantizeLinear" => find(name),
        _ => blocks::find_contributed(name).or_else(|| operators::find_contributed(name)),
    }
}

/// A tensor with the shape of `like` that is filled with `value`. Only one element is stored.
fn uniform<'g>(like: Tensor<'g>, element_type: ElementType, value: f64) -> Result<Tensor<'g>> {
    like.emitter()
        .known(Literal::from_elements(element_type, vec![], [value.into()])?, true)?
        .expand_to(&like.lengths())
}

/// The scale and the zero point in inputs 1 and 2, in the shape that WebNN wants for `x`.
fn parameters<'g>(call: &Call<'g>, x: Tensor<'g>, quantized: ElementType) -> Result<[Tensor<'g>; 2]> {
    let block = call.int("block_size", 0)?;
    let fit = |parameter: Tensor<'g>| {
        if parameter.is_single() {
            return parameter.reshape(&vec![1; x.rank()]);
        }
        let axis = call.axis(x, 1)?;
        if block <= 0 {
            ensure!(parameter.count() == x.size(axis), "{parameter} does not fit axis {axis} of {x}");
            return parameter.along(axis, x.rank());
        }
        for_blocks(parameter, x, axis, block)
    };
    let scale = fit(call.input(1)?)?;
    let zero_point = call.optional(2)?.map_or_else(|| uniform(scale, quantized, 0.0), fit)?;
    Ok([scale, zero_point.expand_to(&scale.lengths())?])
}

/// A scale or a zero point for each block along an axis of `x`, in a shape that WebNN takes.
fn for_blocks<'g>(parameter: Tensor<'g>, x: Tensor<'g>, axis: usize, block: i64) -> Result<Tensor<'g>> {
    let size = x.size(axis);
    let fits = parameter.shape() == x.shape_with(axis, (size + block - 1) / block);
    ensure!(fits, "{parameter} does not fit {x} in blocks of {block}");
    // WebNN has no shorter last block.
    if size % block == 0 {
        Ok(parameter)
    } else {
        parameter.gather_by(axis, &[size], |position| position / block)
    }
}

/// 16-bit integers, which WebNN lacks, are held in int32.
fn quantize_to_any<'g>(call: &Call<'g>) -> Result<Value<'g>> {
    let declared = call.element_type("output_dtype")?.unwrap_or(Uint8);
    match call.value(2).map_or(Ok(declared), Value::element_type)? {
        narrow @ (Int16 | Uint16) => {
            let wide = quantize(&call.with_16_bits_widened()?, Int32)?;
            Ok(Deferred::held_in(saturated(wide, narrow)?, narrow))
        }
        element_type => quantize(call, element_type).map(Value::Tensor),
    }
}

impl Call<'_> {
    fn with_16_bits_widened(&self) -> Result<Self> {
        let mut call = self.clone();
        for input in &mut call.inputs {
            if matches!(input.element_type(), Ok(Int16 | Uint16)) {
                *input = input.cast(Int32)?;
            }
        }
        Ok(call)
    }
}

fn quantize<'g>(call: &Call<'g>, element_type: ElementType) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    let [scale, zero_point] = parameters(call, x, element_type)?;
    let precision = call.element_type("precision")?.unwrap_or(scale.element_type());
    let precision = if precision.is_float() { precision } else { Float32 };
    if x.is_empty() {
        return x.cast(zero_point.element_type());
    }
    let (x, scale) = (x.cast(precision)?, scale.cast(precision)?);
    if precision == Float32 || call.opset < 23 {
        return x.quantize(scale, zero_point);
    }
    // The quotient is rounded to `precision`, where WebNN would keep more digits.
    let block = |axis: usize| if scale.size(axis) == 1 { 1 } else { x.size(axis) / scale.size(axis) };
    let divisor = (0..x.rank()).try_fold(scale, |divisor, axis| divisor.repeat(axis, block(axis)))?;
    x.div(divisor)?.cast(Float32)?.quantize(uniform(scale, Float32, 1.0)?, zero_point)
}

fn dequantize<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let call = &call.with_16_bits_widened()?;
    let x = call.input(0)?;
    let [scale, zero_point] = parameters(call, x, x.element_type())?;
    let element_type = call.element_type("output_dtype")?.unwrap_or(scale.element_type());
    let scale = if element_type == Float32 { scale.widened()? } else { scale };
    if x.is_empty() { x } else { x.dequantize(scale, zero_point)? }.cast(element_type)
}

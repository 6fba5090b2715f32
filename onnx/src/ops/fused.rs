//! Products and convolutions that ONNX Runtime's optimisers have joined with their neighbours. They are
//! taken apart again, and the compiler fuses them in its own way.

use super::Operator::{self, One};
use super::activation::{Activation, tanh_gelu};
use super::window::channels_first;
use super::{Call, convolution, linear, pooling};
use crate::fault::Result;
use crate::tensor::Tensor;

pub fn find_contributed<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "BiasAdd" => One(|call| call.input(0)?.add(call.input(1)?)?.add(call.input(2)?)),
        "FusedConv" => One(conv),
        "FusedGemm" => One(gemm),
        "FusedMatMul" | "TransposeMatMul" => One(matmul),
        "GatedAdd" => One(|call| {
            call.forbid(3, "gate_weight")?;
            call.input(0)?.add(call.input(1)?.mul(call.input(2)?)?)
        }),
        "GemmFastGelu" => {
            One(|call| tanh_gelu(call.input(0)?.matmul(call.input(1)?)?.add_optional(call.optional(2)?)?))
        }
        "NhwcConv" => One(conv_with_channels_last),
        "NhwcMaxPool" => One(|call| channels_first(call.input(0)?, true, |x| Ok(pooling::max(call, x)?[0]))),
        _ => return None,
    })
}

fn activate<'g>(call: &Call<'g>, x: Tensor<'g>, alpha: Option<f64>, beta: Option<f64>) -> Result<Tensor<'g>> {
    match call.text("activation", "")? {
        "" => Ok(x),
        name => Activation::new(name, alpha, beta).apply(x),
    }
}

fn conv<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let y = convolution::as_declared(call, call.input(0)?, call.input(1)?, call.optional(2)?)?;
    let parameters = call.floats("activation_params")?.unwrap_or_default();
    activate(
        call,
        y.add_optional(call.optional(3)?)?,
        parameters.first().copied(),
        parameters.get(1).copied(),
    )
}

/// The weights have their input channels last too.
fn conv_with_channels_last<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, weights] = call.first()?;
    let weights = weights.move_axis(weights.axis(-1)?, 1)?;
    channels_first(x, true, |x| convolution::as_declared(call, x, weights, call.optional(2)?))
}

fn gemm<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let second = call.optional_float("activation_beta")?.or(call.optional_float("activation_gamma")?);
    activate(call, linear::gemm(call)?, call.optional_float("activation_alpha")?, second)
}

fn matmul<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let operand = |index, transposes, rows_are_first| {
        let x = call.input(index)?;
        if x.rank() < 2 {
            return Ok(x);
        }
        let x = if call.flag(rows_are_first, false)? { x.move_axis(0, x.rank() - 2)? } else { x };
        if call.flag(transposes, false)? { x.transposed() } else { Ok(x) }
    };
    let product = operand(0, "transA", "transBatchA")?.matmul(operand(1, "transB", "transBatchB")?)?;
    match call.float("alpha", 1.0)? {
        1.0 => Ok(product),
        alpha => product.precisely(|product| product.mul(alpha)),
    }
}

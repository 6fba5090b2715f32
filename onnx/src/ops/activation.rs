//! Activation functions.

use std::f64::consts::FRAC_2_PI;

use webnn_core::graph::{BinaryOp, EluOptions, HardSigmoidOptions, LeakyReluOptions};

use super::Call;
use super::Operator::{self, One};
use crate::fault::{Result, ensure};
use crate::model::ElementType;
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "Celu" => One(celu),
        "Elu" => One(|call| elu(call.input(0)?, call.float("alpha", 1.0)?)),
        "GeGLU" => One(|call| gated(call, |gate| gelu_as_named(call, gate))),
        "Gelu" => One(|call| gelu_as_named(call, call.input(0)?)),
        "Hardmax" => One(|call| along_axis(call, hardmax)),
        "HardSigmoid" => {
            One(|call| hard_sigmoid(call.input(0)?, call.float("alpha", 0.2)?, call.float("beta", 0.5)?))
        }
        "HardSwish" => One(|call| call.input(0)?.map(|builder, x, label| builder.hard_swish(x, &label))),
        "LeakyRelu" => One(|call| leaky_relu(call.input(0)?, call.float("alpha", 0.01)?)),
        "LogSoftmax" => One(|call| along_axis(call, Tensor::log_softmax)),
        "Mish" => One(|call| call.input(0)?.precisely(|x| x.mul(softplus(x)?.tanh()?))),
        "PRelu" => One(prelu),
        "Relu" => One(|call| call.input(0)?.relu()),
        "Selu" => One(selu),
        "Shrink" => One(shrink),
        "Sigmoid" => One(|call| call.input(0)?.sigmoid()),
        "Softmax" => One(|call| along_axis(call, Tensor::softmax)),
        "Softplus" => One(|call| softplus(call.input(0)?)),
        "Softsign" => One(|call| softsign(call.input(0)?)),
        "SwiGLU" => One(|call| gated(call, |gate| swish(gate, call.float("alpha", 1.0)?))),
        "Swish" => One(|call| swish(call.input(0)?, call.float("alpha", 1.0)?)),
        "ThresholdedRelu" => One(|call| thresholded_relu(call.input(0)?, call.float("alpha", 1.0)?)),
        _ => return None,
    })
}

pub fn find_contributed<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "BiasGelu" | "Gelu" => One(|call| gelu(call.input(0)?.add_optional(call.optional(1)?)?)),
        "FastGelu" => One(|call| tanh_gelu(call.input(0)?.add_optional(call.optional(1)?)?)),
        "QuickGelu" => One(|call| swish(call.input(0)?, call.float("alpha", 1.702)?)),
        _ => return None,
    })
}

pub fn elu(x: Tensor, alpha: f64) -> Result<Tensor> {
    x.map(|builder, x, label| builder.elu(x, &EluOptions { label, alpha }))
}

pub fn hard_sigmoid(x: Tensor, alpha: f64, beta: f64) -> Result<Tensor> {
    x.map(|builder, x, label| builder.hard_sigmoid(x, &HardSigmoidOptions { label, alpha, beta }))
}

pub fn leaky_relu(x: Tensor, alpha: f64) -> Result<Tensor> {
    x.map(|builder, x, label| builder.leaky_relu(x, &LeakyReluOptions { label, alpha }))
}

pub fn softplus(x: Tensor) -> Result<Tensor> {
    x.map(|builder, x, label| builder.softplus(x, &label))
}

pub fn softsign(x: Tensor) -> Result<Tensor> {
    x.map(|builder, x, label| builder.softsign(x, &label))
}

pub fn swish(x: Tensor, alpha: f64) -> Result<Tensor> {
    x.precisely(|x| x.mul(x.scaled(alpha)?.sigmoid()?))
}

pub fn thresholded_relu(x: Tensor, alpha: f64) -> Result<Tensor> {
    x.greater(alpha)?.select(x, 0.0)
}

fn gelu(x: Tensor) -> Result<Tensor> {
    x.map(|builder, x, label| builder.gelu(x, &label))
}

/// `(1 + tanh(u)) / 2` is `sigmoid(2u)`, which keeps the negative tail.
fn tanh_gelu(x: Tensor) -> Result<Tensor> {
    x.precisely(|x| {
        x.mul(x.square()?.mul(0.044715)?.add(1.0)?.mul(x)?.mul(2.0 * FRAC_2_PI.sqrt())?.sigmoid()?)
    })
}

fn gelu_as_named<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    if call.choice("approximate", &["none", "tanh"])? == "tanh" { tanh_gelu(x) } else { gelu(x) }
}

fn gated<'g>(call: &Call<'g>, activate: impl Fn(Tensor<'g>) -> Result<Tensor<'g>>) -> Result<Tensor<'g>> {
    call.input(0)?.precisely(|gate| activate(gate)?.mul(call.input(1)?.widened()?))
}

fn celu<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let alpha = call.float("alpha", 1.0)?;
    call.input(0)?.precisely(|x| elu(x.div(alpha)?, 1.0)?.mul(alpha))
}

fn selu<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (alpha, gamma) = (call.float("alpha", 1.673_263_2)?, call.float("gamma", 1.050_701)?);
    call.input(0)?.precisely(|x| elu(x, alpha)?.mul(gamma))
}

fn prelu<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, slope] = call.first()?;
    // Before opset 7, a list of slopes is for the channels.
    let slope =
        if call.opset < 7 && slope.rank() == 1 && x.rank() > 2 { slope.along(1, x.rank())? } else { slope };
    if x.element_type().is_unsigned() { Ok(x) } else { x.binary(BinaryOp::Prelu, slope) }
}

fn shrink<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (original, bias, limit) = (call.input(0)?, call.float("bias", 0.0)?, call.float("lambd", 0.5)?);
    let x = original.cast(ElementType::Float32)?;
    let above = x.greater(limit)?.select(x.sub(bias)?, 0.0)?;
    x.lesser(-limit)?.select(x.add(bias)?, above)?.cast(original.element_type())
}

fn hardmax(x: Tensor, axis: usize) -> Result<Tensor> {
    ensure!(x.count() > 0, "{x} has no greatest element");
    let positions = x.emitter().positions(x.shape()[axis], x.rank() - axis)?;
    x.arg_extreme(true, axis, true, ElementType::Int32)?.equal(positions)?.cast(x.element_type())
}

/// Before opset 13, these operators treat all axes from `axis` on as one.
fn along_axis<'g>(call: &Call<'g>, apply: fn(Tensor<'g>, usize) -> Result<Tensor<'g>>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    if call.opset >= 13 {
        return apply(x, call.axis(x, -1)?);
    }
    let axis = call.axis(x, 1)?;
    apply(x.merge(axis..x.rank())?, axis)?.reshape(x.shape())
}

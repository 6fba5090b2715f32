//! Activation functions.

use std::f64::consts::FRAC_2_PI;

use webnn_core::graph::{BinaryOp, EluOptions, HardSigmoidOptions, LeakyReluOptions};

use super::Call;
use super::Operator::{self, One};
use crate::fault::{Result, refuse};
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
        "HardSwish" => One(|call| hard_swish(call.input(0)?)),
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
        "BiasSplitGelu" => One(split_gelu),
        "FastGelu" => One(|call| tanh_gelu(call.input(0)?.add_optional(call.optional(1)?)?)),
        "QuickGelu" => One(|call| swish(call.input(0)?, call.float("alpha", 1.702)?)),
        "ScaledSiLU" => One(scaled_silu),
        _ => return None,
    })
}

/// A function that a recurrent or a fused operator names.
#[derive(Clone, PartialEq)]
pub struct Activation {
    /// In lower case.
    pub name: String,
    alpha: Option<f64>,
    beta: Option<f64>,
}

impl Activation {
    /// The parameters are the function's first and second, whatever it calls them.
    pub fn new(name: &str, alpha: Option<f64>, beta: Option<f64>) -> Self {
        Self { name: crate::abridged(name).to_lowercase(), alpha, beta }
    }

    pub fn apply<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        let (alpha, beta) = (|default| self.alpha.unwrap_or(default), |default| self.beta.unwrap_or(default));
        match self.name.as_str() {
            "affine" => x.precisely(|x| x.mul(alpha(1.0))?.add(beta(0.0))),
            "clip" => x.max(alpha(f64::NEG_INFINITY))?.min(beta(f64::INFINITY)),
            "elu" => elu(x, alpha(1.0)),
            "hardsigmoid" => hard_sigmoid(x, alpha(0.2), beta(0.5)),
            "hardswish" => hard_swish(x),
            "leakyrelu" => leaky_relu(x, alpha(0.01)),
            "parametricsoftplus" => x.precisely(|x| softplus(x.mul(beta(1.0))?)?.mul(alpha(1.0))),
            "relu" => x.relu(),
            "scaledtanh" => x.precisely(|x| x.mul(beta(1.0))?.tanh()?.mul(alpha(1.0))),
            "selu" => x.precisely(|x| elu(x, alpha(1.673_263_2))?.mul(beta(1.050_701))),
            "sigmoid" => x.sigmoid(),
            "softplus" => softplus(x),
            "softsign" => softsign(x),
            "tanh" => x.tanh(),
            "thresholdedrelu" => thresholded_relu(x, alpha(1.0)),
            name => refuse!("there is no activation {name:?}"),
        }
    }
}

fn hard_swish(x: Tensor) -> Result<Tensor> {
    x.map(|builder, x, label| builder.hard_swish(x, &label))
}

fn elu(x: Tensor, alpha: f64) -> Result<Tensor> {
    x.map(|builder, x, label| builder.elu(x, &EluOptions { label, alpha }))
}

fn hard_sigmoid(x: Tensor, alpha: f64, beta: f64) -> Result<Tensor> {
    x.map(|builder, x, label| builder.hard_sigmoid(x, &HardSigmoidOptions { label, alpha, beta }))
}

pub fn leaky_relu(x: Tensor, alpha: f64) -> Result<Tensor> {
    x.map(|builder, x, label| builder.leaky_relu(x, &LeakyReluOptions { label, alpha }))
}

fn softplus(x: Tensor) -> Result<Tensor> {
    x.map(|builder, x, label| builder.softplus(x, &label))
}

fn softsign(x: Tensor) -> Result<Tensor> {
    x.map(|builder, x, label| builder.softsign(x, &label))
}

pub fn swish(x: Tensor, alpha: f64) -> Result<Tensor> {
    x.precisely(|x| x.mul(x.scaled(alpha)?.sigmoid()?))
}

fn thresholded_relu(x: Tensor, alpha: f64) -> Result<Tensor> {
    x.widened()?.greater(alpha)?.select(x, 0.0)
}

fn gelu(x: Tensor) -> Result<Tensor> {
    x.map(|builder, x, label| builder.gelu(x, &label))
}

/// `(1 + tanh(u)) / 2` is `sigmoid(2u)`, which keeps the negative tail.
pub fn tanh_gelu(x: Tensor) -> Result<Tensor> {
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

/// The first half of the last axis, times the GELU of the second.
fn split_gelu<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let x = call.input(0)?.add(call.input(1)?)?;
    let last = x.axis(-1)?;
    let halves = x.regroup(last..last + 1, &[2, x.size(last) / 2])?;
    halves.at(last, 0)?.mul(gelu(halves.at(last, 1)?)?)
}

fn scaled_silu<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let alpha = call.emitter.scalar(ElementType::Float32, call.float("alpha", 1.0)?)?;
    let scale = call.optional(1)?.unwrap_or(alpha).cast(ElementType::Float32)?.reshape(&[])?;
    call.input(0)?.precisely(|x| swish(x.mul(scale)?, 1.0))
}

fn celu<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let alpha = call.float("alpha", 1.0)?;
    call.input(0)?.precisely(|x| elu(x.div(alpha)?, 1.0)?.mul(alpha))
}

fn selu<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    Activation::new("Selu", call.optional_float("alpha")?, call.optional_float("gamma")?)
        .apply(call.input(0)?)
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
    if x.is_empty() {
        return Ok(x);
    }
    let positions = x.emitter().positions(x.length(axis), x.rank() - axis)?;
    x.arg_extreme(true, axis, true, ElementType::Int32)?.equal(positions)?.cast(x.element_type())
}

/// Before opset 13, these operators treat all axes from `axis` on as one.
fn along_axis<'g>(call: &Call<'g>, apply: fn(Tensor<'g>, usize) -> Result<Tensor<'g>>) -> Result<Tensor<'g>> {
    let x = call.input(0)?;
    if call.opset >= 13 {
        return apply(x, call.axis(x, -1)?);
    }
    let axis = call.axis(x, 1)?;
    apply(x.merge(axis..x.rank())?, axis)?.reshape_to(&x.lengths())
}

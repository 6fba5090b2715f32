//! Normalisations.

use webnn_core::graph::{
    BatchNormalizationOptions, InstanceNormalizationOptions, LayerNormalizationOptions, Operand, ReduceOp,
};

use super::Call;
use super::Operator::{self, Many, One};
use super::activation::swish;
use super::window::channels_first;
use crate::fault::{Result, ensure, unsupported};
use crate::model::ElementType::Float32;
use crate::tensor::{Tensor, unsigned};

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "BatchNormalization" => Many(batch),
        "GroupNormalization" => One(|call| group(call, call.input(0)?, call.positive("num_groups", None)?)),
        "InstanceNormalization" => One(instance),
        "LayerNormalization" => Many(layer),
        "LpNormalization" => One(lp),
        "MeanVarianceNormalization" => One(mean_variance),
        // ONNX Runtime's name for it is in ONNX's own domain.
        "RMSNormalization" | "SimplifiedLayerNormalization" => Many(simplified_layer),
        _ => return None,
    })
}

pub fn find_contributed<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "GroupNorm" => One(|call| activated_group(call, call.input(0)?)),
        "SkipGroupNorm" => Many(skip_group),
        "SkipLayerNormalization" => Many(|call| {
            skip(call, 4, |x, epsilon| {
                normalize(x, x.axis(-1)?, call.optional(2)?, call.optional(3)?, epsilon)
            })
        }),
        "SkipSimplifiedLayerNormalization" => {
            Many(|call| skip(call, 3, |x, epsilon| root_mean_square(x, x.axis(-1)?, call.input(2)?, epsilon)))
        }
        _ => return None,
    })
}

fn axes_from(x: Tensor, first: usize) -> Vec<usize> {
    (first..x.rank()).collect()
}

/// A parameter in the type of `x`, for the builder's options.
fn parameter(x: Tensor, parameter: Option<Tensor>) -> Result<Option<Operand>> {
    parameter.map(|parameter| parameter.cast(x.element_type())?.operand().cloned()).transpose()
}

/// The mean and the variance, with `axes` kept.
fn moments<'g>(x: Tensor<'g>, axes: &[usize]) -> Result<[Tensor<'g>; 2]> {
    let mean = x.mean(axes, true)?;
    Ok([mean, x.sub(mean)?.square()?.mean(axes, true)?])
}

fn batch<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let [original, scale, bias, mut mean, mut variance] = call.first()?;
    // Without `spatial`, each position of a channel has parameters of its own.
    let x = if call.flag("spatial", true)? && original.rank() > 1 {
        original
    } else {
        original.merge(1..original.rank())?
    };
    let mut running = Vec::new();
    if call.flag("training_mode", false)? {
        let momentum = call.float("momentum", 0.9)?;
        let current = moments(x.widened()?, &[&[0], &axes_from(x, 2)[..]].concat())?;
        for (old, new) in [&mut mean, &mut variance].into_iter().zip(current) {
            let new = new.flatten()?.cast(old.element_type())?;
            running.push(std::mem::replace(old, new).mul(momentum)?.add(new.mul(1.0 - momentum)?)?);
        }
    }
    if original.is_empty() {
        running.insert(0, original);
        return Ok(running);
    }
    // A variance that float16 cannot hold is stored in float32.
    let x = if variance.element_type() == Float32 { x.widened()? } else { x };
    let [scale, bias, mean, variance] =
        [scale, bias, mean, variance].map(|each| each.flatten()?.cast(x.element_type()));
    let (scale, bias) = (parameter(x, Some(scale?))?, parameter(x, Some(bias?))?);
    let (mean, variance, epsilon) = (mean?.operand()?, variance?.operand()?, call.float("epsilon", 1e-5)?);
    let y = x.map(|builder, x, label| {
        builder.batch_normalization(
            x,
            mean,
            variance,
            &BatchNormalizationOptions { label, scale, bias, axis: 1, epsilon },
        )
    })?;
    running.insert(0, y.reshape_to(&original.lengths())?.cast(original.element_type())?);
    Ok(running)
}

fn instance<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, epsilon) = (call.input(0)?, call.float("epsilon", 1e-5)?);
    let (scale, bias) = (parameter(x, call.optional(1)?)?, parameter(x, call.optional(2)?)?);
    let images = if x.rank() == 4 { x } else { x.merge(2..x.rank())?.unsqueeze(2)? };
    let options = InstanceNormalizationOptions { scale, bias, epsilon, ..Default::default() };
    images
        .map(|builder, x, label| {
            builder.instance_normalization(x, &InstanceNormalizationOptions { label, ..options })
        })?
        .reshape_to(&x.lengths())
}

/// Layer normalisation over the axes from `axis` on.
pub fn normalize<'g>(
    x: Tensor<'g>,
    axis: usize,
    scale: Option<Tensor<'g>>,
    bias: Option<Tensor<'g>>,
    epsilon: f64,
) -> Result<Tensor<'g>> {
    // WebNN's scale and bias do not broadcast.
    if [scale, bias].iter().flatten().any(|each| each.lengths() != x.lengths()[axis..]) {
        let y = normalize(x, axis, None, None, epsilon)?;
        return scale.map_or(Ok(y), |scale| y.mul(scale))?.add_optional(bias);
    }
    let (scale, bias, axes) =
        (parameter(x, scale)?, parameter(x, bias)?, Some(unsigned(&axes_from(x, axis))?));
    x.map(|builder, x, label| {
        builder.layer_normalization(x, &LayerNormalizationOptions { label, scale, bias, axes, epsilon })
    })
}

fn layer<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let (x, epsilon) = (call.input(0)?, call.float("epsilon", 1e-5)?);
    let axis = call.axis(x, -1)?;
    let mut outputs = vec![normalize(x, axis, call.optional(1)?, call.optional(2)?, epsilon)?];
    if call.wants(1) || call.wants(2) {
        let [mean, variance] = moments(x.widened()?, &axes_from(x, axis))?;
        outputs.extend([mean, variance.add(epsilon)?.sqrt()?.reciprocal()?]);
    }
    Ok(outputs)
}

fn group<'g>(call: &Call<'g>, x: Tensor<'g>, groups: i64) -> Result<Tensor<'g>> {
    let (scale, bias) = (call.input(1)?.cast(x.element_type())?, call.input(2)?.cast(x.element_type())?);
    let channels = x.size(x.axis(1)?);
    ensure!(channels % groups == 0, "{channels} channels do not make {groups} groups");
    let grouped = x.regroup(1..2, &[groups, channels / groups])?.merge(x.rank().min(4)..x.rank() + 1)?;
    let y = normalize(grouped, 2, None, None, call.float("epsilon", 1e-5)?)?;
    // Before opset 21, the scale and the bias are for groups.
    let y = if scale.count() == channels { y.reshape_to(&x.lengths())? } else { y };
    y.mul(scale.along(1, y.rank())?)?.add(bias.along(1, y.rank())?)?.reshape_to(&x.lengths())
}

fn activated_group<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let groups = call.positive("groups", None)?;
    let y = channels_first(x, call.flag("channels_last", true)?, |x| group(call, x, groups))?;
    if call.flag("activation", false)? { swish(y, 1.0) } else { Ok(y) }
}

fn skip_group<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let (x, skip) = (call.input(0)?, call.input(3)?);
    let channels = x.axis(if call.flag("channels_last", true)? { -1 } else { 1 })?;
    let skip = match skip.rank() {
        2 => skip.regroup(1..1, &[1, 1])?.move_axis(3, channels)?,
        _ => skip,
    };
    let bias = call.optional(4)?.map(|bias| bias.along(channels, x.rank())).transpose()?;
    let sum = wide_sum(x, skip, bias)?;
    [activated_group(call, sum)?, sum].into_iter().map(|result| result.cast(x.element_type())).collect()
}

fn simplified_layer<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let ([x, scale], epsilon) = (call.first()?, call.float("epsilon", 1e-5)?);
    let axis = call.axis(x, -1)?;
    let inverse = call.wants(1).then(|| magnitude(x.widened()?, axis, epsilon)?.reciprocal());
    [root_mean_square(x, axis, scale, epsilon)].into_iter().chain(inverse).collect()
}

/// The root of the mean square over the axes from `axis` on.
fn magnitude(x: Tensor, axis: usize, epsilon: f64) -> Result<Tensor> {
    x.square()?.mean(&axes_from(x, axis), true)?.add(epsilon)?.sqrt()
}

fn root_mean_square<'g>(x: Tensor<'g>, axis: usize, scale: Tensor<'g>, epsilon: f64) -> Result<Tensor<'g>> {
    let x = x.widened()?;
    let normalized = x.div(magnitude(x, axis, epsilon)?)?;
    normalized.cast(scale.element_type())?.mul(scale)
}

/// Normalises the sum of the first two inputs and the input `bias`.
fn skip<'g>(
    call: &Call<'g>,
    bias: usize,
    normalize: impl Fn(Tensor<'g>, f64) -> Result<Tensor<'g>>,
) -> Result<Vec<Tensor<'g>>> {
    let (x, sum) = (call.input(0)?, wide_sum(call.input(0)?, call.input(1)?, call.optional(bias)?)?);
    if call.wants(1) || call.wants(2) {
        unsupported!("its statistics, which are for training, are not supported");
    }
    let y = normalize(sum, call.float("epsilon", 1e-12)?)?.cast(x.element_type())?;
    let sum = sum.cast(x.element_type())?;
    Ok(vec![y, sum, sum, sum])
}

/// A residual may overflow float16, though its normalisation does not.
fn wide_sum<'g>(x: Tensor<'g>, skip: Tensor<'g>, bias: Option<Tensor<'g>>) -> Result<Tensor<'g>> {
    x.widened()?.add(skip.widened()?)?.add_optional(bias.map(Tensor::widened).transpose()?)
}

fn lp<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let p = call.int("p", 2)?;
    ensure!(p == 1 || p == 2, "p is {p}, and must be 1 or 2");
    call.input(0)?.precisely(|x| {
        let norm = x.reduce(if p == 1 { ReduceOp::L1 } else { ReduceOp::L2 }, &[call.axis(x, -1)?], true)?;
        x.div(norm.replace(norm.equal(0.0)?, 1.0)?)
    })
}

fn mean_variance<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    call.input(0)?.precisely(|x| {
        let axes = x.axes(&call.ints("axes")?.unwrap_or(vec![0, 2, 3]))?;
        let [mean, variance] = moments(x, &if axes.is_empty() { axes_from(x, 0) } else { axes })?;
        x.sub(mean)?.div(variance.sqrt()?.add(call.float("epsilon", 1e-9)?)?)
    })
}

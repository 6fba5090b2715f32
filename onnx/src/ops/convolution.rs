//! Convolutions of any number of dimensions, on WebNN's of two.
//!
//! One dimension is an image of height 1. With more than two, the taps of the first become channels
//! and its positions become part of the batch.

use webnn_core::graph::{Conv2dOptions, ConvTranspose2dOptions, Number};

use super::Call;
use super::Operator::{self, Many, One};
use super::activation::swish;
use super::window::{self, Plane, Slide};
use crate::fault::{Result, ensure};
use crate::model::element_count;
use crate::tensor::{Tensor, unsigned};

const ZERO: Number = Number::Int(0);

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "CausalConvWithState" => Many(causal),
        "Col2Im" => One(columns_to_image),
        "Conv" => One(|call| as_declared(call, call.input(0)?, call.input(1)?, call.optional(2)?)),
        "ConvTranspose" => One(transposed),
        _ => return None,
    })
}

#[derive(Clone, Copy)]
struct Filter<'g> {
    weights: Tensor<'g>,
    bias: Option<Tensor<'g>>,
    groups: u32,
}

pub fn kernel<'g>(weights: Tensor<'g>) -> &'g [i64] {
    weights.shape().get(2..).unwrap_or_default()
}

/// Convolves with the window and the groups that the attributes of `call` describe.
pub fn as_declared<'g>(
    call: &Call<'g>,
    x: Tensor<'g>,
    weights: Tensor<'g>,
    bias: Option<Tensor<'g>>,
) -> Result<Tensor<'g>> {
    let groups = call.positive("group", Some(1))? as u32;
    convolve(x, Filter { weights, bias, groups }, &Slide::padded(call, x, kernel(weights))?)
}

fn convolve<'g>(x: Tensor<'g>, filter: Filter<'g>, slides: &[Slide]) -> Result<Tensor<'g>> {
    let Filter { weights, bias, groups } = filter;
    if x.is_empty() {
        let positions = slides.iter().map(|slide| slide.count().max(0));
        let shape: Vec<_> = [x.shape()[0], weights.size(0)].into_iter().chain(positions).collect();
        let bias = bias.map(|bias| bias.along(1, x.rank())).transpose()?;
        return x.emitter().filled(x.element_type(), &shape, ZERO)?.add_optional(bias);
    }
    match *slides {
        [width] => {
            let filter = Filter { weights: weights.unsqueeze(2)?, ..filter };
            convolve(x.unsqueeze(2)?, filter, &[Slide::unit(1), width])?.squeeze(2)
        }
        [height, width] => {
            let Plane { padding, strides, dilations, .. } = Plane::new(height, width)?;
            let bias = bias.map(Tensor::operand).transpose()?.cloned();
            Tensor::emit([x, weights], |builder, [x, weights], label| {
                let options =
                    Conv2dOptions { label, padding, strides, dilations, groups, bias, ..Default::default() };
                builder.conv2d(x, weights, &options)
            })
        }
        _ => by_planes(slides[0].unfold(x, 2, ZERO)?, |x| {
            convolve(x, Filter { weights: weights.merge(1..3)?, ..filter }, &slides[1..])
        }),
    }
}

/// Applies `convolve` to each position of [batch, channels, taps, positions, ...].
fn by_planes<'g>(
    unfolded: Tensor<'g>,
    convolve: impl FnOnce(Tensor<'g>) -> Result<Tensor<'g>>,
) -> Result<Tensor<'g>> {
    let planes = unfolded.merge(1..3)?.move_axis(2, 1)?;
    convolve(planes.merge(0..2)?)?.regroup_to(0..1, &planes.lengths()[..2])?.move_axis(1, 2)
}

fn transposed<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, weights] = call.first()?;
    let mut slides = Slide::declared(call, x.bounds(), kernel(weights))?;
    let (count, auto_pad) = (slides.len(), window::auto_pad(call)?);
    let extra = window::list(call, "output_padding", count, 0)?;
    let sizes = call.ints("output_shape")?.filter(|sizes| !sizes.is_empty());
    ensure!(sizes.as_ref().is_none_or(|sizes| sizes.len() >= count), "output_shape has too few values");
    for (n, slide) in slides.iter_mut().enumerate() {
        if sizes.is_some() {
            slide.size = x.size(2 + n);
        }
        unsigned(&[slide.size * slide.stride, slide.extent()])?;
        let full = spread(*slide) + extra[n];
        // As in ONNX Runtime, automatic padding only crops, so a kernel shorter than the stride falls short.
        let same = auto_pad.starts_with("SAME").then_some(full.min(slide.size * slide.stride));
        if let Some(size) = sizes.as_ref().map(|sizes| sizes[sizes.len() - count + n]).or(same) {
            let before = window::halves(full - size, auto_pad)[0];
            slide.padding = [before, full - before - size];
        }
        slide.padding[1] -= extra[n];
    }
    let groups = call.positive("group", Some(1))? as u32;
    convolve_transposed(x, Filter { weights, bias: call.optional(2)?, groups }, &slides)
}

/// The size of a transposed convolution's result, before its padding is taken off.
fn spread(slide: Slide) -> i64 {
    (slide.size - 1) * slide.stride + slide.extent()
}

/// Padding at the end of an axis is negative where the result reaches past the last window.
fn convolve_transposed<'g>(x: Tensor<'g>, filter: Filter<'g>, slides: &[Slide]) -> Result<Tensor<'g>> {
    let Filter { weights, bias, groups } = filter;
    let beyond = |slide: Slide| (-slide.padding[1]).max(0);
    let within = |slide: Slide| Slide { padding: [slide.padding[0], slide.padding[1].max(0)], ..slide };
    match *slides {
        [width] => {
            let filter = Filter { weights: weights.unsqueeze(2)?, ..filter };
            convolve_transposed(x.unsqueeze(2)?, filter, &[Slide::unit(1), width])?.squeeze(2)
        }
        [height, width] if beyond(height) < height.stride && beyond(width) < width.stride => {
            let Plane { padding, strides, dilations, .. } = Plane::new(within(height), within(width))?;
            let output_padding = Some(unsigned(&[beyond(height), beyond(width)])?);
            let bias = bias.map(Tensor::operand).transpose()?.cloned();
            let options = ConvTranspose2dOptions {
                padding,
                strides,
                dilations,
                output_padding,
                groups,
                bias,
                ..Default::default()
            };
            Tensor::emit([x, weights], |builder, [x, weights], label| {
                builder.conv_transpose2d(x, weights, &ConvTranspose2dOptions { label, ..options })
            })
        }
        [height, width] => {
            let y =
                convolve_transposed(x, Filter { bias: None, ..filter }, &[within(height), within(width)])?;
            let y = y.pad_axis(2, [0, beyond(height)], ZERO)?.pad_axis(3, [0, beyond(width)], ZERO)?;
            y.add_optional(bias.map(|bias| bias.along(1, 4)).transpose()?)
        }
        _ => {
            let depth @ Slide { kernel, padding: [before, after], .. } = slides[0];
            let source = |tap, position| depth.window_reaching(tap, position);
            by_planes(window::taps(x, 2, [kernel, spread(depth) - before - after], ZERO, source)?, |x| {
                convolve_transposed(
                    x,
                    Filter { weights: weights.move_axis(2, 1)?.merge(0..2)?, ..filter },
                    &slides[1..],
                )
            })
        }
    }
}

/// Adds overlapping blocks, one axis after another.
fn columns_to_image<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let (x, image, block) =
        (call.input(0)?, call.required_list("image_shape", 1)?, call.required_list("block_shape", 2)?);
    let slides = Slide::declared(call, &[&[0, 0], &image[..]].concat(), &block)?;
    let ([_, depth, _], counts) = (x.sizes()?, slides.iter().map(|slide| slide.count()).collect::<Vec<_>>());
    let mut y = x.regroup(1..3, &[&[depth / element_count(&block)?], &block[..], &counts].concat())?;
    for (done, slide) in slides.iter().enumerate() {
        // The axes are the batch, the channels, the remaining tap axes, and then one for each axis of the
        // image.
        let axis = 1 + slides.len();
        let pairs = y.move_axis(2, axis)?.merge(axis..axis + 2)?;
        let source = |tap, position| {
            let start =
                slide.window_reaching(tap, position).filter(|start| (0..counts[done]).contains(start));
            start.map(|start| tap * counts[done] + start)
        };
        y = window::taps(pairs, axis, [slide.kernel, slide.size], ZERO, source)?.sum(&[axis], false)?;
    }
    Ok(y)
}

fn causal<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let [x, weights] = call.first()?;
    let ([batch, channels, length], [_, _, kernel]) = (x.sizes()?, weights.sizes()?);
    // The dilation has no effect on a kernel with one tap.
    let dilation = if kernel > 1 { call.positive("dilation", Some(1))? } else { 1 };
    let history = (kernel - 1) * dilation;
    let past = call
        .optional(3)?
        .map_or_else(|| call.emitter.filled(x.element_type(), &[batch, channels, history], ZERO), Ok)?;
    let signal = Tensor::concat(&[past, x], 2)?;
    let present = signal.narrow(2, length, history)?;
    if x.is_empty() {
        return Ok(vec![x, present]);
    }
    let bias = call.optional(2)?.map(Tensor::widened).transpose()?;
    let filter = Filter { weights: weights.widened()?, bias, groups: channels as u32 };
    let y = signal.precisely(|signal| {
        let y = convolve(signal, filter, &[Slide { kernel, dilation, ..Slide::unit(history + length) }])?;
        if call.choice("activation", &["none", "silu", "swish"])? == "none" { Ok(y) } else { swish(y, 1.0) }
    })?;
    Ok(vec![y, present])
}

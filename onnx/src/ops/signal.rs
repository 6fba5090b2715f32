//! Window functions and Fourier transforms.

use std::f64::consts::TAU;

use super::Operator::{self, One};
use super::{Call, fourier};
use crate::fault::{Result, ensure};
use crate::model::ElementType::Float32;
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "BlackmanWindow" => One(|call| window(call, [0.42, 0.5, 0.08])),
        "DFT" => One(|call| call.input(0)?.precisely(|x| dft(call, x))),
        "HammingWindow" => One(|call| {
            let (alpha, beta) = if call.opset < 29 { (25.0 / 46.0, 21.0 / 46.0) } else { (0.54, 0.46) };
            window(call, [call.float("alpha", alpha)?, call.float("beta", beta)?, 0.0])
        }),
        "HannWindow" => One(|call| window(call, [0.5, 0.5, 0.0])),
        "STFT" => One(|call| call.input(0)?.precisely(|x| stft(call, x))),
        _ => return None,
    })
}

fn window<'g>(call: &Call<'g>, [a, b, c]: [f64; 3]) -> Result<Tensor<'g>> {
    let size = call.required_size("size", 0)?;
    let period = (if call.flag("periodic", true)? { size } else { size - 1 }) as f64;
    call.emitter.generate(call.element_type("output_datatype")?.unwrap_or(Float32), &[size], |n| {
        let angle = TAU * n as f64 / period;
        a - b * angle.cos() + c * (2.0 * angle).cos()
    })
}

/// Transforms [..., samples, parts]. A one-sided inverse takes half a spectrum and gives a real signal.
fn transform(x: Tensor, length: i64, inverse: bool, one_sided: bool) -> Result<Tensor> {
    let (time, last) = (x.axis(-2)?, x.axis(-1)?);
    let (parts, half) = (x.size(last), length / 2 + 1);
    ensure!(
        (1..=i32::MAX.into()).contains(&length) && (1..=2).contains(&parts),
        "{x} has no transform of length {length}"
    );
    if !inverse {
        return fourier::transform(x, length, if one_sided { half } else { length }, false);
    }
    if !one_sided {
        return fourier::transform(x, length, length, true)?.div(length);
    }
    // A frequency also stands for its mirror image, which has the same real part.
    let samples = half.min(x.size(time));
    let copies = |sample| 1 + i64::from(sample > 0 && 2 * sample != length);
    let gains = x.emitter().generate(x.element_type(), &[samples, 1], copies)?;
    fourier::transform(x.narrow(time, 0, samples)?.mul(gains)?, length, length, true)?
        .narrow(last, 0, 1)?
        .div(length)
}

fn dft<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let axis = x.axis(call.size("axis", 2)?.unwrap_or(if call.opset < 20 { 1 } else { -2 }))?;
    let (inverse, one_sided, size) =
        (call.flag("inverse", false)?, call.flag("onesided", false)?, x.size(axis));
    let length =
        call.size("dft_length", 1)?.unwrap_or(if inverse && one_sided { 2 * (size - 1) } else { size });
    let time = x.axis(-2)?;
    transform(x.move_axis(axis, time)?, length, inverse, one_sided)?.move_axis(time, axis)
}

fn stft<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let x = if x.rank() == 2 { x.unsqueeze(2)? } else { x };
    let ([_, samples, _], step, window) =
        (x.sizes()?, call.required_size("frame_step", 1)?, call.optional(2)?);
    let length = call.size("frame_length", 3)?.or(window.map(Tensor::count)).unwrap_or(samples);
    ensure!(step > 0 && (1..=samples).contains(&length), "{x} has no frames of {length} every {step}");
    let starts = call.emitter.positions((samples - length) / step + 1, 2)?.mul(step)?;
    let frames = x.gather(1, starts.add(call.emitter.positions(length, 1)?)?)?;
    let frames = window.map_or(Ok(frames), |window| frames.mul(window.widened()?.along(0, 2)?))?;
    transform(frames, length, false, call.flag("onesided", true)?)
}

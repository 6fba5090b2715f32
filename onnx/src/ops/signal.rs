//! Window functions, and Fourier transforms as products with a matrix.

use std::f64::consts::TAU;

use super::Call;
use super::Operator::{self, One};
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

/// Transforms [..., samples, parts], where the parts are the real one and perhaps the imaginary one.
/// A one-sided inverse takes half a spectrum and gives a real signal.
fn transform(x: Tensor, length: i64, inverse: bool, one_sided: bool) -> Result<Tensor> {
    let (time, last) = (x.axis(-2)?, x.axis(-1)?);
    let (parts, half) = (x.shape()[last], length / 2 + 1);
    ensure!(length > 0 && (1..=2).contains(&parts), "{x} has no transform of length {length}");
    let (samples, results, result_parts) = match (one_sided, inverse) {
        (true, true) => (half, length, 1),
        (true, false) => (length, half, 2),
        (false, _) => (length, length, 2),
    };
    let (samples, width) = (samples.min(x.shape()[time]), results * result_parts);
    let matrix = x.emitter().generate(x.element_type(), &[samples * parts, width], |index| {
        let (row, column) = (index / width, index % width);
        let (sample, result) = (row / parts, column / result_parts);
        let angle = (if inverse { TAU } else { -TAU }) * (sample * result % length) as f64 / length as f64;
        let mirrored = one_sided && inverse && sample > 0 && 2 * sample != length;
        let gain = if inverse { (1 + i64::from(mirrored)) as f64 / length as f64 } else { 1.0 };
        gain * match (row % parts, column % result_parts) {
            (0, 1) => angle.sin(),
            (1, 0) => -angle.sin(),
            _ => angle.cos(),
        }
    })?;
    x.narrow(time, 0, samples)?
        .merge(time..last + 1)?
        .matmul(matrix)?
        .regroup(time..last, &[results, result_parts])
}

fn dft<'g>(call: &Call<'g>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let axis = x.axis(call.size("axis", 2)?.unwrap_or(if call.opset < 20 { 1 } else { -2 }))?;
    let (inverse, one_sided, size) =
        (call.flag("inverse", false)?, call.flag("onesided", false)?, x.shape()[axis]);
    let length =
        call.size("dft_length", 1)?.unwrap_or(if inverse && one_sided { 2 * (size - 1) } else { size });
    ensure!(one_sided || !inverse, "the inverse is supported only for a one-sided spectrum");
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

//! The discrete Fourier transform of [..., samples, parts], where the parts are the real one and perhaps the
//! imaginary one.
//!
//! A short one is a product with a matrix. A long one is made of short ones, by the method of Cooley and Tukey,
//! or by Bluestein's where the length has no small factor.

use std::f64::consts::TAU;

use crate::fault::Result;
use crate::tensor::Tensor;

/// The longest transform that is one product.
const DENSE: i64 = 512;
/// The longest of those that a long transform is made of, if it has a choice.
const RADIX: i64 = 64;

/// The first `results` frequencies of `x`, which is cut or padded to `length`. An inverse is not scaled.
pub fn transform(x: Tensor, length: i64, results: i64, inverse: bool) -> Result<Tensor> {
    let (time, turn) = (x.rank() - 2, if inverse { TAU } else { -TAU });
    if length <= DENSE {
        return dense(x.narrow(time, 0, length.min(x.size(time)))?, length, results, turn);
    }
    let signals = x.pad_axis(time, [0, length - x.size(time)], 0.0)?.merge(0..time)?;
    fast(signals, turn)?.narrow(1, 0, results)?.regroup(0..1, &x.shape()[..time])
}

/// `turn` is the angle of a whole period, with the transform's sign.
fn dense(x: Tensor, length: i64, results: i64, turn: f64) -> Result<Tensor> {
    let (time, width) = (x.rank() - 2, 2 * results);
    let (samples, parts) = (x.size(time), x.size(time + 1));
    let matrix = x.emitter().generate(x.element_type(), &[samples * parts, width], |index| {
        let (row, column) = (index / width, index % width);
        let angle = turn * (row / parts * (column / 2) % length) as f64 / length as f64;
        match (row % parts, column % 2) {
            (0, 1) => angle.sin(),
            (1, 0) => -angle.sin(),
            _ => angle.cos(),
        }
    })?;
    x.merge(time..time + 2)?.matmul(matrix)?.regroup(time..time + 1, &[results, 2])
}

/// Of [signals, length, parts].
fn fast(x: Tensor, turn: f64) -> Result<Tensor> {
    let [signals, length, _] = x.sizes()?;
    let mut choices = (2..=RADIX).rev().chain(RADIX + 1..=DENSE);
    let Some(radix) = choices.find(|radix| length % radix == 0) else { return by_convolution(x, turn) };
    if radix == length {
        return dense(x, length, length, turn);
    }
    let rest = length / radix;
    let columns = dense(x.regroup(1..2, &[radix, rest])?.move_axis(1, 2)?, radix, radix, turn)?;
    let twiddles = rotations(x, length, |at| turn * (at / radix * (at % radix)) as f64 / length as f64)?;
    let rows = multiply(columns.merge(1..3)?, twiddles)?.regroup(1..2, &[rest, radix])?.move_axis(2, 1)?;
    fast(rows.merge(0..2)?, turn)?.regroup(0..1, &[signals, radix])?.move_axis(1, 2)?.merge(1..3)
}

/// Since `2 n k = n² + k² - (k - n)²`, a transform is a convolution with a chirp, which may have any length.
fn by_convolution(x: Tensor, turn: f64) -> Result<Tensor> {
    let [_, length, parts] = x.sizes()?;
    let size = (2 * length as u64 - 1).next_power_of_two() as i64;
    let angle = |at: i64| turn * (at * at % (2 * length)) as f64 / (2 * length) as f64;
    let chirp = rotations(x, length, angle)?;
    let signal =
        multiply(x.pad_axis(2, [0, 2 - parts], 0.0)?, chirp)?.pad_axis(1, [0, size - length], 0.0)?;
    // The results that are kept never read the middle of the filter, so its contents there do not matter.
    let filter = fast(rotations(x, size, |at| -angle(at.min(size - at)))?, -TAU)?.div(size)?;
    let convolved = fast(multiply(fast(signal, -TAU)?, filter)?, TAU)?;
    multiply(convolved.narrow(1, 0, length)?, chirp)
}

/// One signal of `length` numbers on the unit circle, of the type of `like`.
fn rotations(like: Tensor, length: i64, angle: impl Fn(i64) -> f64) -> Result<Tensor> {
    let part = |index: i64| if index % 2 == 0 { angle(index / 2).cos() } else { angle(index / 2).sin() };
    like.emitter().generate(like.element_type(), &[1, length, 2], part)
}

/// The complex product of each signal of `x` with `by`.
fn multiply<'g>(x: Tensor<'g>, by: Tensor<'g>) -> Result<Tensor<'g>> {
    let signs = x.emitter().generate(x.element_type(), &[2], |part| 2 * part - 1)?;
    let by_quarter_turn = by.reverse(2)?.mul(signs)?;
    x.narrow(2, 0, 1)?.mul(by)?.add(x.narrow(2, 1, 1)?.mul(by_quarter_turn)?)
}

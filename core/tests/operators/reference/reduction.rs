//! Reductions, scans and normalisations.

use std::cmp::Ordering;

use webnn_core::graph::{BinaryOp, ReduceOp, UnaryOp};

use super::elementwise::{binary, unary};
use super::tensor::{pick, place};
use super::{Element, Real, Tensor};

pub fn reduce(op: ReduceOp, elements: &[Element]) -> Element {
    let all = || elements.iter().copied();
    let fold = |op| all().reduce(|a, b| binary(op, a, b)).unwrap();
    let square = |x| binary(BinaryOp::Mul, x, x);
    match op {
        ReduceOp::Max => fold(BinaryOp::Max),
        ReduceOp::Min => fold(BinaryOp::Min),
        ReduceOp::Product => fold(BinaryOp::Mul),
        ReduceOp::Sum => sum(all()),
        ReduceOp::L1 => sum(all().map(|x| unary(UnaryOp::Abs, x))),
        ReduceOp::SumSquare => sum(all().map(square)),
        ReduceOp::L2 => sum(all().map(square)).real().magnitude_sqrt().into(),
        ReduceOp::Mean => Real::mean(&reals(elements)).into(),
        ReduceOp::LogSum => sum(all()).real().ln().into(),
        ReduceOp::LogSumExp => {
            let shift = shift(elements);
            (Real::sum(all().map(|x| (x.real() - shift).exp())).ln() + shift).into()
        }
    }
}

fn reals(elements: &[Element]) -> Vec<Real> {
    elements.iter().map(|element| element.real()).collect()
}

fn sum(terms: impl Iterator<Item = Element> + Clone) -> Element {
    let integer = terms.clone().try_fold(0, |sum: i128, term| Some(sum.wrapping_add(term.int()?)));
    integer.map_or_else(|| Real::sum(terms.map(Element::real)).into(), Element::Int)
}

/// What to subtract before `exp`. It cancels, so its own error does not matter.
fn shift(elements: &[Element]) -> Real {
    Real::exact(reduce(ReduceOp::Max, elements).real().value)
}

/// The first position of the least or the greatest element.
pub fn arg_extreme(elements: &[Element], wanted: Ordering) -> Option<i128> {
    let beats = |a: usize, b: usize| match (elements[a], elements[b]) {
        (Element::Int(a), Element::Int(b)) => a.cmp(&b) == wanted,
        (a, b) => a.real().value.partial_cmp(&b.real().value) == Some(wanted),
    };
    let best = (0..elements.len()).reduce(|best, other| if beats(other, best) { other } else { best })?;
    let certain = |other: usize| other == best || elements[best].compare(elements[other]).flatten().is_some();
    (0..elements.len()).all(certain).then_some(best as i128)
}

pub fn cumulative_sum(input: &Tensor, axis: usize, exclusive: bool, reversed: bool) -> Tensor {
    Tensor::generate(&input.shape, |index| {
        let (at, own) = (index[axis], usize::from(exclusive));
        let range = if reversed { at + own..input.shape[axis] } else { 0..at + 1 - own };
        sum(range.map(|at| input.at(&place(index, &[axis], &[at]))))
    })
}

pub fn softmax(input: &Tensor, axis: usize) -> Tensor {
    let shifts = input.reduce(&[axis], shift);
    let powers = Tensor::generate(&input.shape, |index| match input.real(index) {
        Real { value: f64::NEG_INFINITY, error: 0.0 } => Real::exact(0),
        x => (x - shifts.broadcast(index).real()).exp(),
    });
    let sums = powers.reduce(&[axis], |powers| reduce(ReduceOp::Sum, powers));
    Tensor::generate(&input.shape, |index| powers.real(index) / sums.broadcast(index).real())
}

/// The mean and the variance along `axes`.
pub fn moments(input: &Tensor, axes: &[usize]) -> [Tensor; 2] {
    let variance = |elements: &[Element]| {
        let mean = Real::mean(&reals(elements));
        Real::mean(&reals(elements).into_iter().map(|x| (x - mean) * (x - mean)).collect::<Vec<_>>())
    };
    [input.reduce(axes, |elements| reduce(ReduceOp::Mean, elements)), input.reduce(axes, variance)]
}

/// `moments` broadcast to `input`, and the scale and the bias in `affine` lie along `axes`.
pub fn normalize(
    input: &Tensor,
    [mean, variance]: [Tensor; 2],
    epsilon: f32,
    affine: [Option<&Tensor>; 2],
    axes: &[usize],
) -> Tensor {
    Tensor::generate(&input.shape, |index| {
        let [scale, bias] = affine.map(|operand| operand.map(|operand| operand.real(&pick(index, axes))));
        let deviation = (variance.broadcast(index).real() + Real::exact(epsilon)).sqrt();
        let factor = scale.unwrap_or(Real::exact(1)) / deviation;
        let (x, mean, bias) =
            (input.real(index), mean.broadcast(index).real(), bias.unwrap_or(Real::exact(0)));
        // The mean may be scaled on its own, as it is when it is folded into a bias.
        let slack = Real::sum([mean * factor, bias].map(|term| Real::exact(term.value))).error;
        let result = (x - mean) * factor + bias;
        Real { error: result.error + slack, ..result }
    })
}

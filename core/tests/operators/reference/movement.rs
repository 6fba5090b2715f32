//! Operators that choose elements rather than compute them, and resampling.

use webnn_core::graph::{InterpolationMode, PaddingMode};

use super::tensor::{indices, place};
use super::{Element, Real, Tensor};

/// A tensor of `shape` that reads `input`, with each coordinate mapped by `f(axis, coordinate)`.
pub fn remap(input: &Tensor, shape: &[usize], f: impl Fn(usize, usize) -> usize) -> Tensor {
    Tensor::generate(shape, |index| {
        input.at(&index.iter().enumerate().map(|(axis, &at)| f(axis, at)).collect::<Vec<_>>())
    })
}

pub fn concat(inputs: &[&Tensor], shape: &[usize], axis: usize) -> Tensor {
    let sources: Vec<_> =
        inputs.iter().flat_map(|&input| (0..input.shape[axis]).map(move |at| (input, at))).collect();
    Tensor::generate(shape, |index| {
        let (input, at) = sources[index[axis]];
        input.at(&place(index, &[axis], &[at]))
    })
}

pub fn pad(input: &Tensor, shape: &[usize], beginning: &[u32], mode: PaddingMode, value: Element) -> Tensor {
    let source = |axis: usize, at: usize| {
        let (at, last) = (at as i64 - i64::from(beginning[axis]), input.shape[axis] as i64 - 1);
        match mode {
            PaddingMode::Constant => (0..=last).contains(&at).then_some(at as usize),
            PaddingMode::Edge => Some(at.clamp(0, last) as usize),
            PaddingMode::Reflection => Some(if at > last { 2 * last - at } else { at.abs() } as usize),
        }
    };
    Tensor::generate(shape, |index| {
        let index: Option<Vec<_>> = index.iter().enumerate().map(|(axis, &at)| source(axis, at)).collect();
        index.map_or(value, |index| input.at(&index))
    })
}

pub fn triangular(input: &Tensor, upper: bool, diagonal: i32) -> Tensor {
    Tensor::generate(&input.shape, |index| {
        let [row, column] = index.last_chunk().unwrap().map(|at| at as i64);
        let above = column - row - i64::from(diagonal);
        if above == 0 || (above > 0) == upper { input.at(index) } else { Element::Int(0) }
    })
}

pub fn resample(input: &Tensor, shape: &[usize], mode: InterpolationMode, axes: &[usize]) -> Tensor {
    // The coordinate in the input as an exact fraction.
    let source = |axis: usize, at: usize| {
        let (from, to) = (input.shape[axis], shape[axis]);
        (((2 * at + 1) * from).saturating_sub(to).min((from - 1) * 2 * to), 2 * to)
    };
    let taps = |axis: usize, at: usize| {
        let (numerator, denominator) = source(axis, at);
        let part = Real::exact((numerator % denominator) as f64) / Real::exact(denominator as f64);
        [(numerator / denominator, Real::exact(1) - part), (numerator.div_ceil(denominator), part)]
    };
    match mode {
        InterpolationMode::NearestNeighbor => remap(input, shape, |axis, at| {
            let (numerator, denominator) = source(axis, at);
            numerator.saturating_sub(denominator / 2).div_ceil(denominator)
        }),
        InterpolationMode::Linear => Tensor::generate(shape, |index| {
            let [rows, columns] = [0, 1].map(|side| taps(axes[side], index[axes[side]]));
            let corners =
                rows.iter().flat_map(|&(y, a)| columns.map(|(x, b)| (place(index, axes, &[y, x]), a * b)));
            let corners: Vec<_> = corners.map(|(index, weight)| (input.real(&index), weight)).collect();
            // Interpolating by differences rounds at the size of every corner, whatever its weight.
            let slack = Real::sum(corners.iter().map(|&(corner, _)| corner)).error;
            let blend = Real::sum(corners.iter().map(|&(corner, weight)| corner * weight));
            Real { error: blend.error + slack, ..blend }
        }),
    }
}

/// `indices` as coordinates on axes of `sizes`: clamped, and counted from the end if negative.
fn resolve(indices: &[Element], sizes: &[usize]) -> Option<Vec<usize>> {
    let one = |(index, &size): (&Element, &usize)| {
        let size = size as i128;
        Some(index.int()?.clamp(-size, size - 1).rem_euclid(size) as usize)
    };
    indices.iter().zip(sizes).map(one).collect()
}

/// Maps an index of a gather's result, or of a scatter's updates, to one of `input`, if that is certain.
pub enum Lookup<'a> {
    Slices { indices: &'a Tensor, axis: usize },
    Elements { indices: &'a Tensor, axis: usize },
    Nd { indices: &'a Tensor },
}

impl Lookup<'_> {
    pub fn gather(&self, input: &Tensor, shape: &[usize]) -> Tensor {
        Tensor::generate(shape, |index| self.find(input, index).map_or(Element::Unknown, |at| input.at(&at)))
    }

    pub fn scatter(&self, input: &Tensor, updates: &Tensor) -> Tensor {
        let mut result = input.clone();
        let mut written = vec![false; input.elements.len()];
        for index in indices(&updates.shape) {
            let Some(target) = self.find(input, &index) else {
                return Tensor::generate(&input.shape, |_| Element::Unknown);
            };
            let offset = input.offset(&target);
            result.elements[offset] = if written[offset] { Element::Unknown } else { updates.at(&index) };
            written[offset] = true;
        }
        result
    }

    fn find(&self, input: &Tensor, index: &[usize]) -> Option<Vec<usize>> {
        Some(match *self {
            Self::Slices { indices, axis } => {
                let (middle, after) = index[axis..].split_at(indices.shape.len());
                [&index[..axis], &resolve(&[indices.at(middle)], &input.shape[axis..])?, after].concat()
            }
            Self::Elements { indices, axis } => {
                place(index, &[axis], &resolve(&[indices.at(index)], &input.shape[axis..])?)
            }
            Self::Nd { indices } => {
                let (outer, inner) = index.split_at(indices.shape.len() - 1);
                let start = indices.offset(&[outer, &[0]].concat());
                let coordinates = &indices.elements[start..][..indices.shape[outer.len()]];
                [&resolve(coordinates, &input.shape)?, inner].concat()
            }
        })
    }
}

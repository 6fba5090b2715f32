//! The transforms of Winograd convolution: a small matrix applied to both sides of a tile.

use super::WORKGROUP;
use crate::kernel::fused::{Element, Fused};
use crate::kernel::primitive::{Func, Matrix, Node, count};
use crate::kernel::wgsl::{Code, Index, Scalar};

pub(super) fn write(kernel: &mut Fused, node: &Node, matrix: &Matrix, run: u32) {
    let tiles = &node.shape[2..];
    let invocation = kernel.code.launch_each(count(tiles) / u64::from(run), WORKGROUP);
    let results: Vec<Vec<Element>> = (0..run.into())
        .map(|offset: i64| {
            let tile = kernel.code.unflatten(&(invocation.clone() * run.into() + offset), tiles);
            transform(kernel, node, matrix, &tile)
        })
        .collect();
    kernel.store(results.into_iter().flatten());
}

fn transform(kernel: &mut Fused, node: &Node, matrix: &Matrix, tile: &[Index]) -> Vec<Element> {
    let at = |y: usize, x: usize| [&[y, x].map(|axis| Index::from(axis as i64)), tile].concat();
    let side = matrix[0].len();
    let rows: Vec<Vec<Scalar>> = (0..side)
        .map(|y| {
            let row: Vec<Scalar> = (0..side).map(|x| kernel.load(node.operands[0], &at(y, x))).collect();
            matrix.iter().map(|weights| weighted_sum(&mut kernel.code, weights, row.iter())).collect()
        })
        .collect();
    let mut elements = Vec::new();
    for (y, weights) in matrix.iter().enumerate() {
        for x in 0..matrix.len() {
            let value = weighted_sum(&mut kernel.code, weights, rows.iter().map(|row| &row[x]));
            elements.push(Element { coordinates: at(y, x), value, guard: None });
        }
    }
    elements
}

fn weighted_sum<'a>(code: &mut Code, weights: &[u32], values: impl Iterator<Item = &'a Scalar>) -> Scalar {
    let terms = weights.iter().zip(values).filter(|&(&weight, _)| weight != 0);
    let sum = terms.fold(None, |sum, (&weight, value)| {
        let weight = Scalar::constant(f32::from_bits(weight));
        Some(match sum {
            Some(sum) => code.float(Func::Fma, [value, &weight, &sum]),
            None => code.float(Func::Mul, [value, &weight]),
        })
    });
    sum.unwrap_or(Scalar::constant(0.0))
}

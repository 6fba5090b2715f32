//! The transforms of Winograd convolution: a small matrix applied to both sides of a tile.

use super::{WORKGROUP, pool};
use crate::kernel::fused::{Element, KernelWriter};
use crate::kernel::primitive::{Fold, Func, Matrix, PrimitiveNode, count};
use crate::kernel::wgsl::{Code, Index, Scalar};

pub(super) fn write(
    kernel: &mut KernelWriter,
    node: &PrimitiveNode,
    matrix: &Matrix,
    pooling: Option<Fold>,
    run: u32,
) {
    let tiles = &node.shape[2..];
    let needed = kernel.needed().along(&[node.shape[0] * node.shape[1], count(tiles) as u32], 1);
    let invocation = kernel.code.launch_each(&needed.in_runs(run.into()), WORKGROUP);
    let results: Vec<Vec<Element>> = (0..run.into())
        .map(|offset: i64| {
            let tile = kernel.code.unflatten(&(invocation.clone() * run.into() + offset), tiles);
            transform(kernel, node, matrix, pooling, &tile)
        })
        .collect();
    kernel.store(results.into_iter().flatten());
}

fn transform(
    kernel: &mut KernelWriter,
    node: &PrimitiveNode,
    matrix: &Matrix,
    pooling: Option<Fold>,
    tile: &[Index],
) -> Vec<Element> {
    let at = |y: usize, x: usize| [&[y, x].map(|axis| Index::from(axis as i64)), tile].concat();
    let side = matrix[0].len();
    let rows: Vec<Vec<Scalar>> = (0..side)
        .map(|y| {
            let row: Vec<Scalar> = (0..side).map(|x| kernel.load(node.operands[0], &at(y, x))).collect();
            matrix.iter().map(|weights| weighted_sum(&mut kernel.code, weights, row.iter())).collect()
        })
        .collect();
    let (mut elements, pooled) = (Vec::new(), if pooling.is_some() { 2 } else { 1 });
    for (y, x) in square(matrix.len() / pooled) {
        let code = &mut kernel.code;
        let result = |(down, across): (usize, usize)| {
            weighted_sum(code, &matrix[pooled * y + down], rows.iter().map(|row| &row[pooled * x + across]))
        };
        let results = square(pooled).map(result).collect();
        elements.push(Element { coordinates: at(y, x), value: pool(code, pooling, results), guard: None });
    }
    elements
}

/// Row by row.
fn square(side: usize) -> impl Iterator<Item = (usize, usize)> {
    (0..side).flat_map(move |y| (0..side).map(move |x| (y, x)))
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

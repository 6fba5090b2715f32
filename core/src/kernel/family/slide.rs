//! Pooling and depthwise convolution for devices on which loads are slow. An invocation slides a strip of
//! windows down the image, and keeps in registers the rows that consecutive windows share.

use super::WORKGROUP;
use crate::kernel::fused::{Element, KernelWriter};
use crate::kernel::primitive::{Fold, Func, PrimitiveNode};
use crate::kernel::schedule::Strip;
use crate::kernel::wgsl::{Index, Scalar, Variable};

/// `strides` are the windows' strides in the first operand. A second operand holds weights, which are the
/// same for every window.
pub(super) fn write(
    kernel: &mut KernelWriter,
    node: &PrimitiveNode,
    fold: Fold,
    strides: [u32; 2],
    strip: Strip,
) {
    let (image, rank) = (node.operands[0], node.shape.len());
    let [.., height, width, rows, columns] = kernel.graph[image].shape[..] else {
        unreachable!("a window has two axes")
    };
    let grid =
        [&node.shape[..rank - 2], &[height.div_ceil(strip.height), width.div_ceil(strip.width)]].concat();
    let extents = [vec![1; rank - 2], vec![strip.height, strip.width]].concat();
    let invocation = kernel.code.launch_each(&kernel.needed().in_tiles(&node.shape, &extents), WORKGROUP / 8);
    let place = kernel.code.unflatten(&invocation, &grid);
    let (plane, top, left) = (
        &place[..rank - 2],
        place[rank - 2].clone() * strip.height.into(),
        place[rank - 1].clone() * strip.width.into(),
    );
    let load = |kernel: &mut KernelWriter, operand, y: &Index, [x, row, column]: [u32; 3]| {
        let window =
            [y.clone(), left.clone() + i64::from(x), i64::from(row).into(), i64::from(column).into()];
        kernel.load(operand, &[plane, &window].concat())
    };
    // Loads one input row for all windows of the strip, from left to right. Windows beyond the image's edge
    // are not clamped, so that overlapping windows agree on each element.
    let line = |kernel: &mut KernelWriter, y: &Index, row: u32| -> Vec<Scalar> {
        let element = |position: u32| {
            let x = (position / strides[1]).min(strip.width - 1);
            load(kernel, image, y, [x, row, position - x * strides[1]])
        };
        (0..(strip.width - 1) * strides[1] + columns).map(element).collect()
    };

    let mut kept: Vec<Vec<Variable>> = Vec::new();
    for row in 0..rows - strides[0] {
        kept.push(line(kernel, &top, row).iter().map(|element| kernel.code.variable(element)).collect());
    }
    let (step, open) = kernel.code.begin_rolled_loop(strip.height);
    let y = top.clone() + step;
    let mut lines: Vec<Vec<Scalar>> =
        kept.iter().map(|line| line.iter().map(|own| kernel.code.get(own)).collect()).collect();
    lines.extend((rows - strides[0]..rows).map(|row| line(kernel, &y, row)));
    let mut elements = Vec::new();
    for x in 0..strip.width {
        let mut value = Scalar::literal(node.data_type, fold.neutral(node.data_type));
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            let term = lines[row as usize][(x * strides[1] + column) as usize].clone();
            value = match node.operands.get(1) {
                Some(&weights) => {
                    let weight = load(kernel, weights, &top, [0, row, column]);
                    kernel.code.apply(Func::Fma, node.data_type, &[term, weight, value])
                }
                None => kernel.code.apply(fold.func(), node.data_type, &[value, term]),
            };
        }
        elements.push(Element {
            coordinates: [plane, &[y.clone(), left.clone() + i64::from(x)]].concat(),
            value,
            guard: None,
        });
    }
    kernel.store(elements);
    for (variable, element) in kept.iter().flatten().zip(lines[strides[0] as usize..].iter().flatten()) {
        kernel.code.set(variable, element);
    }
    kernel.code.end_loop(open);
}

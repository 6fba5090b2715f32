//! What each operation reads for a part of its result, and what it becomes for that part.

use std::ops::Range;

use super::super::{FusedConvolution, Operation, OperationCall, Resample, Rewritten, Stretch};
use crate::graph::{Conv2dFilterLayout, Convolution, InputLayout, Operator, Value, Window};
use crate::kernel::primitive::{count, matching_runs};

/// A range on each axis of a value.
pub(super) type Area = Vec<Range<u32>>;

pub(super) fn whole(shape: &[u32]) -> Area {
    shape.iter().map(|&size| 0..size).collect()
}

pub(super) fn sizes(area: &Area) -> Vec<u32> {
    area.iter().map(|range| range.end - range.start).collect()
}

pub(super) struct Part {
    /// The operation for the part. It still names the whole operands, which the caller crops to `reads`.
    pub operation: Operation<'static>,
    /// The area that the operation computes. It contains the wanted area, and may be wrong outside it.
    pub area: Area,
    /// The area that it reads of each operand.
    pub reads: Vec<Area>,
}

pub(super) fn is_divisible(operation: &Operation) -> bool {
    use Operator::*;
    match operation {
        Operation::Operator(operator) => {
            !matches!(**operator, Input | Constant(_) | Gru { .. } | Lstm { .. })
        }
        Operation::Normalize { .. } | Operation::Convolution(_) | Operation::Resample(_) => true,
        _ => false,
    }
}

/// How to compute the area `wanted` of a divisible call's result.
pub(super) fn part(graph: &Rewritten, call: &OperationCall, wanted: &Area) -> Part {
    let (mut operation, mut wanted) = (call.operation.clone().into_owned(), wanted.clone());
    for axis in size_dependent_axes(graph, call) {
        wanted[axis] = 0..graph.descriptor(call.outputs[0]).shape[axis];
    }
    let wanted = &wanted;
    if let Operation::Operator(operator) = &mut operation
        && let Operator::Concat { inputs, axis } = operator.to_mut()
    {
        let reads = concat(graph, inputs, *axis as usize, wanted);
        return Part { operation, area: wanted.clone(), reads };
    }
    let shapes: Vec<&[u32]> =
        operation.operands().iter().map(|&value| &graph.descriptor(value).shape[..]).collect();
    let shape = &graph.descriptor(call.outputs[0]).shape;
    if let Some(&Operator::Resample2d { input, mode, axes }) = operation.as_operator() {
        operation = Operation::Resample(Resample::whole(graph, input, call.outputs[0], mode, axes).into());
    }
    let reads = shapes.iter().map(|shape| whole(shape)).collect();
    let mut links = Links { wanted, shape, shapes, area: whole(shape), reads };
    match &mut operation {
        Operation::Operator(operator) => links.operator(operator.to_mut()),
        Operation::Normalize { axes, .. } => links.pass_all_but(axes),
        Operation::Convolution(fused) => links.fused_convolution(fused),
        Operation::Resample(resample) => links.resample(resample),
        _ => unreachable!("it is not divisible"),
    }
    Part { operation, area: links.area, reads: links.reads }
}

/// The axes of the result on which an element's source position depends on a size that varies. They are never
/// divided.
fn size_dependent_axes(graph: &Rewritten, call: &OperationCall) -> Vec<usize> {
    let (result, operands) = (call.outputs[0], call.operation.operands());
    let varies = |axis: usize| operands.iter().chain([&result]).any(|&value| graph.varies(value, axis));
    let depends = |&axis: &usize| match call.operation.as_operator() {
        Some(&Operator::Concat { axis: own, .. }) => axis == own as usize && varies(axis),
        Some(Operator::Reverse { axes, .. }) => axes.contains(&(axis as u32)) && varies(axis),
        Some(Operator::Pad { .. }) => varies(axis),
        _ => false,
    };
    (0..graph.descriptor(result).rank()).filter(depends).collect()
}

/// Removes the pieces that lie outside `wanted`, and returns the area to read of each remaining one.
fn concat(graph: &Rewritten, pieces: &mut Vec<Value>, axis: usize, wanted: &Area) -> Vec<Area> {
    let (mut start, mut reads) = (0, Vec::new());
    pieces.retain(|&piece| {
        let (first, size) = (start, graph.descriptor(piece).shape[axis]);
        start += size;
        let range =
            wanted[axis].start.saturating_sub(first)..wanted[axis].end.saturating_sub(first).min(size);
        let is_read = !range.is_empty();
        if is_read {
            reads.push([&wanted[..axis], &[range], &wanted[axis + 1..]].concat());
        }
        is_read
    });
    reads
}

/// Narrows the result and the operands axis by axis. An axis that is not narrowed stays whole, which is
/// always correct.
struct Links<'a> {
    wanted: &'a Area,
    shape: &'a [u32],
    /// The shapes of the operands.
    shapes: Vec<&'a [u32]>,
    area: Area,
    reads: Vec<Area>,
}

impl Links<'_> {
    fn operator(&mut self, operator: &mut Operator) {
        use Operator::*;
        let rank = self.shape.len();
        match operator {
            Unary { .. } | Binary { .. } | Where { .. } | Cast { .. } | Clamp { .. } | Expand { .. } => {
                self.broadcast(0..self.shapes.len(), 0);
            }
            QuantizeLinear { .. } | DequantizeLinear { .. } => self.blocks(),
            Reshape { .. } => self.reshape(),
            Tile { .. } => {
                let repeats = |&axis: &u32| self.shapes[0][axis as usize] != self.shape[axis as usize];
                self.pass_all_but(&Vec::from_iter((0..rank as u32).filter(repeats)));
            }
            Transpose { permutation, .. } => {
                permutation
                    .iter()
                    .enumerate()
                    .for_each(|(axis, &source)| self.pass(axis, 0, source as usize));
            }
            Reverse { axes, .. } => {
                self.pass_all_but(&[]);
                for axis in axes.iter().map(|&axis| axis as usize) {
                    let (size, range) = (self.shape[axis], &self.wanted[axis]);
                    self.reads[0][axis] = size - range.end..size - range.start;
                }
            }
            Slice { starts, strides, .. } => {
                self.area = self.wanted.clone();
                for (axis, range) in self.wanted.iter().enumerate() {
                    let start = std::mem::take(&mut starts[axis]);
                    self.reads[0][axis] =
                        start + range.start * strides[axis]..start + (range.end - 1) * strides[axis] + 1;
                }
            }
            Pad { beginning, .. } => (0..rank).for_each(|axis| self.pad(axis, &mut beginning[axis])),
            Triangular { diagonal, .. } => {
                self.pass_all_but(&[]);
                let [row, column] = [2, 1].map(|back| i64::from(self.wanted[rank - back].start));
                *diagonal =
                    (i64::from(*diagonal) + row - column).clamp(i32::MIN.into(), i32::MAX.into()) as i32;
            }
            Gather { axis, .. } => {
                let (axis, index_rank) = (*axis as usize, self.shapes[1].len());
                (0..axis).for_each(|own| self.pass(own, 0, own));
                (0..index_rank).for_each(|index_axis| self.pass(axis + index_axis, 1, index_axis));
                (axis + index_rank..rank).for_each(|own| self.pass(own, 0, own + 1 - index_rank));
            }
            GatherElements { axis, .. } => {
                self.pass_all_but(&[*axis]);
                (0..rank).for_each(|own| self.pass(own, 1, own));
            }
            GatherNd { .. } => {
                let (tuples, source_rank) = (self.shapes[1].len() - 1, self.shapes[0].len());
                (0..tuples).for_each(|own| self.pass(own, 1, own));
                (tuples..rank).for_each(|own| self.pass(own, 0, source_rank - (rank - own)));
            }
            ScatterElements { axis, .. } => {
                for own in (0..rank).filter(|&own| own != *axis as usize) {
                    (0..3).for_each(|operand| self.pass(own, operand, own));
                }
            }
            ScatterNd { .. } => {
                let (addressed, update_rank) =
                    (self.shapes[1][self.shapes[1].len() - 1], self.shapes[2].len());
                for own in addressed as usize..rank {
                    self.pass(own, 0, own);
                    self.pass(own, 2, update_rank - (rank - own));
                }
            }
            Reduce { axes, .. } => self.reduce(axes),
            ArgMin { axis, .. } | ArgMax { axis, .. } => self.reduce(&[*axis]),
            CumulativeSum { axis, .. } | Softmax { axis, .. } => self.pass_all_but(&[*axis]),
            LayerNormalization { axes, .. } => self.pass_all_but(axes),
            BatchNormalization { axis, .. } => self.by_channel(*axis as usize, &[]),
            InstanceNormalization { layout, .. } => {
                let [_, channels, height, width] = layout.axes();
                self.by_channel(channels, &[height as u32, width as u32]);
            }
            Pool2d { size, window, layout, .. } => {
                layout.axes()[..2].iter().for_each(|&axis| self.pass(axis, 0, axis));
                self.windows(*layout, window, *size, 1);
            }
            Matmul { .. } => {
                self.broadcast(0..2, 2);
                self.pass(rank - 2, 0, self.shapes[0].len() - 2);
                self.pass(rank - 1, 1, self.shapes[1].len() - 1);
            }
            Gemm { a_transpose, b_transpose, .. } => {
                self.broadcast(2..self.shapes.len(), 0);
                self.pass(0, 0, usize::from(*a_transpose));
                self.pass(1, 1, usize::from(!*b_transpose));
            }
            Conv2d(convolution) => self.convolution(convolution, 1),
            ConvTranspose2d(convolution) => {
                let ([batch, _, image @ ..], [_, _, taps @ ..]) =
                    (convolution.input_layout.axes(), convolution.filter_layout.axes());
                self.pass(batch, 0, batch);
                for side in 0..2 {
                    self.transposed_window(
                        image[side],
                        &mut convolution.window,
                        side,
                        self.shapes[1][taps[side]],
                    );
                }
            }
            // These are not divisible, or have been replaced or handled before.
            Input
            | Constant(_)
            | Gru { .. }
            | Lstm { .. }
            | Split { .. }
            | Concat { .. }
            | Resample2d { .. } => unreachable!("{operator:?} has no parts"),
        }
    }

    /// Narrows the result's `axis` and the operand's axis `source`, which have the same coordinates.
    fn pass(&mut self, axis: usize, operand: usize, source: usize) {
        self.area[axis] = self.wanted[axis].clone();
        self.reads[operand][source] = self.wanted[axis].clone();
    }

    /// Calls [`Self::pass`] for every axis of the first operand except `axes`.
    fn pass_all_but(&mut self, axes: &[u32]) {
        for axis in (0..self.shape.len()).filter(|&axis| !axes.contains(&(axis as u32))) {
            self.pass(axis, 0, axis);
        }
    }

    /// `operands` broadcast to the result, except for the `last` axes.
    fn broadcast(&mut self, operands: Range<usize>, last: usize) {
        let rank = self.shape.len();
        self.area[..rank - last].clone_from_slice(&self.wanted[..rank - last]);
        for operand in operands {
            let shape = self.shapes[operand];
            for source in (0..shape.len() - last).filter(|&source| shape[source] > 1) {
                self.pass(rank - shape.len() + source, operand, source);
            }
        }
    }

    /// The operands after the first have one element for each channel.
    fn by_channel(&mut self, channels: usize, whole_axes: &[u32]) {
        self.pass_all_but(whole_axes);
        (1..self.shapes.len()).for_each(|operand| self.pass(channels, operand, 0));
    }

    fn reduce(&mut self, axes: &[u32]) {
        let rank = self.shapes[0].len();
        let kept = (0..rank).filter(|&axis| !axes.contains(&(axis as u32)));
        for (position, source) in kept.enumerate() {
            self.pass(if self.shape.len() == rank { source } else { position }, 0, source);
        }
    }

    /// Each scale and zero point covers a block, so the area is rounded out to whole blocks, unless one block
    /// is the whole axis.
    fn blocks(&mut self) {
        self.pass_all_but(&[]);
        for axis in (0..self.shape.len()).filter(|&axis| self.shapes[1][axis] > 1) {
            let block = self.shape[axis] / self.shapes[1][axis];
            let blocks = self.wanted[axis].start / block..self.wanted[axis].end.div_ceil(block);
            self.area[axis] = blocks.start * block..blocks.end * block;
            self.reads[0][axis] = self.area[axis].clone();
            (self.reads[1][axis], self.reads[2][axis]) = (blocks.clone(), blocks);
        }
    }

    /// Of each run of axes that the two shapes have in common, only the outermost can be narrowed.
    fn reshape(&mut self) {
        for [before, after] in matching_runs(self.shapes[0], self.shape) {
            let outermost = |shape: &[u32], run: Range<usize>| {
                let axis = run.clone().find(|&axis| shape[axis] > 1).expect("a run has several elements");
                (axis, count(&shape[axis + 1..run.end]) as u32)
            };
            let ((source, source_inner), (axis, inner)) =
                (outermost(self.shapes[0], before), outermost(self.shape, after));
            let unit = inner / gcd(inner, source_inner) * source_inner;
            let range = &self.wanted[axis];
            let (start, end) =
                (range.start * inner / unit * unit, (range.end * inner).next_multiple_of(unit));
            self.area[axis] = start / inner..end / inner;
            self.reads[0][source] = start / source_inner..end / source_inner;
        }
    }

    /// If the part touches a border, that border is computed whole, and reads all the input that a reflection
    /// could need.
    fn pad(&mut self, axis: usize, beginning: &mut u32) {
        let (range, length, size, before) =
            (&self.wanted[axis], self.shapes[0][axis], self.shape[axis], *beginning);
        let (at_start, at_end) = (range.start < before, range.end > before + length);
        let start = range.start.saturating_sub(before).min(length - 1);
        let mut read = start..range.end.saturating_sub(before).clamp(start + 1, length);
        if at_start {
            read.end = read.end.max(length.min(before + 1));
        }
        if at_end {
            read.start = read.start.min(length.saturating_sub(size - before - length + 1));
        }
        self.area[axis] =
            if at_start { 0 } else { read.start + before }..if at_end { size } else { read.end + before };
        self.reads[0][axis] = read;
        *beginning = if at_start { before } else { 0 };
    }

    fn resample(&mut self, Resample { mode, stretches, .. }: &mut Resample) {
        self.pass_all_but(&Vec::from_iter(stretches.iter().map(|stretch| stretch.axis as u32)));
        for Stretch { axis, sampling, .. } in stretches.iter_mut().filter(|stretch| stretch.sizes.is_none()) {
            (self.area[*axis], self.reads[0][*axis]) = sampling.narrow(*mode, &self.wanted[*axis]);
        }
    }

    /// `pooled` is the side of the fused pooling window, or 1 if there is none.
    fn convolution(&mut self, convolution: &mut Convolution<Conv2dFilterLayout>, pooled: u32) {
        let ([batch, ..], [_, _, taps @ ..]) =
            (convolution.input_layout.axes(), convolution.filter_layout.axes());
        self.pass(batch, 0, batch);
        let taps = taps.map(|axis| self.shapes[1][axis]);
        self.windows(convolution.input_layout, &mut convolution.window, taps, pooled);
    }

    fn fused_convolution(&mut self, fused: &mut FusedConvolution) {
        let ([batch, _, height, width], pooled) = (fused.convolution.input_layout.axes(), fused.pooled());
        self.convolution(&mut fused.convolution, pooled);
        for operand in self.shapes.len() - fused.further_inputs.len()..self.shapes.len() {
            for axis in [batch, height, width] {
                self.reads[operand][axis] = self.reads[0][axis].clone();
            }
        }
    }

    fn windows(&mut self, layout: InputLayout, window: &mut Window, taps: [u32; 2], pooled: u32) {
        for (side, &axis) in layout.axes()[2..].iter().enumerate() {
            let (range, length) = (&self.wanted[axis], i64::from(self.shapes[0][axis]));
            let (stride, before) = (i64::from(window.strides[side]), i64::from(window.padding[2 * side]));
            let step = stride * i64::from(pooled);
            let first_tap = |at: u32| i64::from(at) * step - before;
            let reach = i64::from(taps[side] - 1) * i64::from(window.dilations[side]) + 1 + step - stride;
            // If all windows lie beyond the input, the area is extended back to the last window that overlaps
            // it.
            let last_inside = (length - 1 + before) / step;
            let first = range.start.min(last_inside as u32);
            let (low, high) = (first_tap(first), first_tap(range.end - 1) + reach);
            let (start, end) = (low.max(0), high.clamp(1, length));
            self.area[axis] = first..range.end;
            self.reads[0][axis] = start as u32..end as u32;
            (window.padding[2 * side], window.padding[2 * side + 1]) =
                ((start - low) as u32, (high - end).max(0) as u32);
        }
    }

    fn transposed_window(&mut self, axis: usize, window: &mut Window, side: usize, taps: u32) {
        let (stride, length) = (u64::from(window.strides[side]), u64::from(self.shapes[0][axis]));
        let reach = u64::from(taps - 1) * u64::from(window.dilations[side]);
        let range = &self.wanted[axis];
        let [first, last] =
            [range.start, range.end - 1].map(|at| u64::from(at) + u64::from(window.padding[2 * side]));
        let start = first.saturating_sub(reach).div_ceil(stride).min(first / stride).min(length - 1);
        self.area[axis] = range.clone();
        self.reads[0][axis] = start as u32..(last / stride + 1).min(length) as u32;
        window.padding[2 * side] = (first - start * stride) as u32;
    }
}

fn gcd(a: u32, b: u32) -> u32 {
    if b == 0 { a } else { gcd(b, a % b) }
}

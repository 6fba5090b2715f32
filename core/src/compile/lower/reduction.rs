//! Reductions and running sums.

use super::Lowering;
use super::sizes::Lengths;
use super::views::moving_last;
use crate::graph::{DataType, Descriptor, ReduceOp, Size};
use crate::kernel::primitive::{Fold, Func, NodeId, Overlap, Primitive, count};
use crate::kernel::schedule::Team;

/// The length of the pieces that a long running sum is cut into.
const SCAN_PIECE: u32 = 256;

impl Lowering<'_> {
    /// Reduces over `axes`, which remain in the result with size 1.
    pub(super) fn reduce(&mut self, op: ReduceOp, x: NodeId, lengths: &Lengths, axes: &[usize]) -> NodeId {
        let shape = self.shape(x);
        match op {
            ReduceOp::Sum => self.fold(Fold::Sum, x, lengths, axes),
            ReduceOp::Product => self.fold(Fold::Product, x, lengths, axes),
            ReduceOp::Max => self.fold(Fold::Max, x, lengths, axes),
            ReduceOp::Min => self.fold(Fold::Min, x, lengths, axes),
            ReduceOp::L1 => {
                let signed = self.data_type(x).is_float() || self.data_type(x).is_signed_integer();
                let magnitude = if signed { self.map(Func::Abs, [x]) } else { x };
                self.fold(Fold::Sum, magnitude, lengths, axes)
            }
            ReduceOp::SumSquare => {
                let square = self.map(Func::Mul, [x, x]);
                self.fold(Fold::Sum, square, lengths, axes)
            }
            ReduceOp::L2 => {
                let squares = self.reduce(ReduceOp::SumSquare, x, lengths, axes);
                self.map(Func::Sqrt, [squares])
            }
            ReduceOp::Mean => {
                let total = self.fold(Fold::Sum, x, lengths, axes);
                let sizes = Vec::from_iter(axes.iter().map(|&axis| lengths.or(axis, shape[axis])));
                let count = self.size(Size::product(&sizes), DataType::Float32);
                self.map(Func::Div, [total, count])
            }
            ReduceOp::LogSum => {
                let total = self.fold(Fold::Sum, x, lengths, axes);
                self.map(Func::Log, [total])
            }
            ReduceOp::LogSumExp => {
                // Subtracting the maximum keeps the exponentials in range. It is clamped, since `inf - inf`
                // would be NaN.
                let greatest = self.fold(Fold::Max, x, lengths, axes);
                let limit = f64::from(f32::MAX);
                let shift = self.clamp(greatest, Some((-limit).into()), Some(limit.into()));
                let shifted = self.map(Func::Sub, [x, shift]);
                let weights = self.map(Func::Exp, [shifted]);
                let logarithm = self.reduce(ReduceOp::LogSum, weights, lengths, axes);
                self.map(Func::Add, [logarithm, shift])
            }
        }
    }

    /// `argMin` or `argMax`: the lowest index of the extreme value. A NaN counts as the extreme.
    pub(super) fn arg(
        &mut self,
        fold: Fold,
        x: NodeId,
        lengths: &Lengths,
        axis: usize,
        result: &Descriptor,
    ) -> NodeId {
        let shape = self.shape(x);
        let extreme = self.fold(fold, x, lengths, &[axis]);
        let extreme = self.retype(extreme, self.working_type(x));
        let mut found = self.map(Func::Equal, [x, extreme]);
        if self.data_type(x).is_float() {
            let nan = self.map(Func::IsNan, [x]);
            found = self.map(Func::Max, [found, nan]);
        }
        let index = self.node(Primitive::Iota(axis), &[], DataType::Int32, &shape);
        let last = self.literal(DataType::Int32, i64::from(shape[axis] - 1));
        let candidates = self.map(Func::Select, [found, index, last]);
        let first = self.fold(Fold::Min, candidates, lengths, &[axis]);
        let first = self.cast(first, result.data_type);
        self.reshape(first, &result.shape)
    }

    fn fold(&mut self, fold: Fold, x: NodeId, lengths: &Lengths, axes: &[usize]) -> NodeId {
        let mut shape = self.shape(x);
        let (order, x) =
            (moving_last(shape.len(), axes), self.masked(x, lengths, axes, fold.neutral(self.data_type(x))));
        let (rows, folded) = (self.permute(x, &order), &order[shape.len() - axes.len()..]);
        let last = |last: Size, &axis: &usize| last * shape[axis] + lengths.or(axis, shape[axis]) - 1;
        let length = lengths.vary(axes).then(|| folded.iter().fold(Size::default(), last) + 1);
        let folded =
            self.with_loop_length(length, |this| this.fold_last(fold, &[rows], axes.len(), Overlap::None));
        axes.iter().for_each(|&axis| shape[axis] = 1);
        self.reshape(folded, &shape)
    }

    /// Reduces the last `axes` axes of one operand, or of the product of two float operands.
    pub(super) fn fold_last(
        &mut self,
        fold: Fold,
        operands: &[NodeId],
        axes: usize,
        overlap: Overlap,
    ) -> NodeId {
        let (first, shape) = (operands[0], self.shape(operands[0]));
        let (kept, folded) = shape.split_at(shape.len() - axes);
        let (rows, length) = (count(kept), count(folded));
        if length == 1 {
            let term = if let [a, b] = *operands { self.map(Func::Mul, [a, b]) } else { first };
            return self.reshape(term, kept);
        }
        let data_type = self.working_type(first);
        if overlap.is_window() && length <= self.traits.max_fold() {
            return self.node(Primitive::Reduce { fold, axes, overlap }, operands, data_type, kept);
        }
        let overlap = if overlap.is_window() { Overlap::None } else { overlap };
        let adjacent = self.out.graph.innermost_axis(first).is_some_and(|axis| axis >= kept.len());
        let team = Team::choose(self.traits, rows, length, adjacent);
        let flat = [kept, &[length as u32]].concat();
        let operands: Vec<NodeId> = operands.iter().map(|&operand| self.reshape(operand, &flat)).collect();
        let parts = team.parts(self.traits, rows, length);
        if parts <= 1 {
            return self.node(Primitive::Reduce { fold, axes: 1, overlap }, &operands, data_type, kept);
        }
        let size = length.div_ceil(parts).next_multiple_of(4);
        let pieces = [length.div_ceil(size) as u32, size as u32];
        let mut chop =
            |operand| self.chop(operand, kept.len(), pieces, fold.neutral(self.data_type(operand)));
        let operands: Vec<NodeId> = operands.into_iter().map(&mut chop).collect();
        let partial = self.fold_last(fold, &operands, 1, overlap);
        self.fold_last(fold, &[partial], 1, Overlap::None)
    }

    pub(super) fn cumulative_sum(
        &mut self,
        x: NodeId,
        lengths: &Lengths,
        axis: usize,
        exclusive: bool,
        reversed: bool,
    ) -> NodeId {
        let flipped: &[usize] = if reversed { &[axis] } else { &[] };
        let forward = self.reverse(x, lengths, flipped);
        let sums = self.by_rows(forward, &[axis], |this, rows| this.scan(rows, exclusive));
        let sums = self.retype(sums, self.data_type(x));
        self.reverse(sums, lengths, flipped)
    }

    fn scan(&mut self, x: NodeId, exclusive: bool) -> NodeId {
        let (rows, length) = (self.shape(x)[0], self.shape(x)[1]);
        if length <= 4 * SCAN_PIECE {
            return self.node(Primitive::Scan { exclusive }, &[x], self.working_type(x), &[rows, length]);
        }
        let parts = length.div_ceil(SCAN_PIECE);
        let pieces = self.chop(x, 1, [parts, SCAN_PIECE], 0);
        let totals = self.fold_last(Fold::Sum, &[pieces], 1, Overlap::None);
        let before = self.scan(totals, true);
        let before = self.reshape(before, &[rows, parts, 1]);
        let within = self.by_rows(pieces, &[2], |this, rows| this.scan(rows, exclusive));
        let sums = self.map(Func::Add, [within, before]);
        let sums = self.reshape(sums, &[rows, parts * SCAN_PIECE]);
        self.narrow(sums, 1, 0, length)
    }

    /// Applies `rowwise` to `x` seen as `[rows, length]`, where a row spans `axes`.
    pub(super) fn by_rows(
        &mut self,
        x: NodeId,
        axes: &[usize],
        rowwise: impl FnOnce(&mut Self, NodeId) -> NodeId,
    ) -> NodeId {
        let order = moving_last(self.shape(x).len(), axes);
        let moved = self.permute(x, &order);
        let shape = self.shape(moved);
        let (kept, spanned) = shape.split_at(shape.len() - axes.len());
        let rows = self.reshape(moved, &[count(kept) as u32, count(spanned) as u32]);
        let result = rowwise(self, rows);
        let result = self.reshape(result, &shape);
        self.unpermute(result, &order)
    }
}

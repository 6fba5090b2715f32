//! Products of 8-bit integers, and the range that dynamic quantisation starts from.

use super::Lowering;
use crate::compile::rewrite::{IntegerFactor, IntegerProduct};
use crate::graph::{DataType, Descriptor, ReduceOp, Value};
use crate::kernel::primitive::{AffineRule, Edge, Fold, Func, NodeId, Overlap, Primitive, count};

/// An operand converted to signed bytes, and transposed as the product needs it.
struct Signed {
    bytes: NodeId,
    /// The zero point as int32. `None` if it is known to be zero.
    zero_point: Option<NodeId>,
    scale: Option<NodeId>,
}

impl Lowering<'_> {
    /// With zero points `p` and `q`, `Σ (a - p)(b - q) = Σ ab - p Σ (b - q) - q Σ a`, so the bytes are
    /// multiplied directly. If `b` is a weight, its sums are constant and `q` is usually zero.
    pub(super) fn integer_product(&mut self, product: &IntegerProduct, result: &Descriptor) -> NodeId {
        let (a, b) = (self.signed(&product.rows, 1), self.signed(&product.columns, 2));
        let k = product.rows.k.len() as u32;
        // Bytes are multiplied four at a time.
        let [rows, columns] = [(a.bytes, 1), (b.bytes, 2)].map(|(bytes, back)| {
            let axis = self.shape(bytes).len() - back;
            self.along(bytes, axis, k.next_multiple_of(4), AffineRule::of(axis).edge(Edge::Fill), 0)
        });
        let mut sums = self.matmul(rows, columns, &result.shape);
        if let Some(p) = a.zero_point {
            let mut totals = self.totals(b.bytes, 2);
            if let Some(q) = b.zero_point {
                let k = self.literal(DataType::Int32, i64::from(k));
                totals = self.minus_product(totals, q, k);
            }
            sums = self.minus_product(sums, p, totals);
        }
        if let Some(q) = b.zero_point {
            let totals = self.totals(a.bytes, 1);
            sums = self.minus_product(sums, q, totals);
        }
        let sums = self.cast(sums, result.data_type);
        [a.scale, b.scale].into_iter().fold(sums, |sums, scale| self.scale_and_shift(sums, scale, None))
    }

    /// `back` is the position of the `k` axis counted from the end, where 1 is the last axis.
    fn signed(&mut self, factor: &IntegerFactor, back: usize) -> Signed {
        let oriented = |this: &mut Self, value: Value| {
            let (id, rank) = (this.id(value), this.network.descriptor(value).rank());
            let mut order = Vec::from_iter(0..rank);
            order[rank - 2..].rotate_left(factor.transposed.into());
            this.permute(id, &order)
        };
        let (values, zero_point) = (oriented(self, factor.values), oriented(self, factor.zero_point));
        let axis = self.shape(values).len() - back;
        let mut bytes = self.narrow(values, axis, factor.k.start, factor.k.len() as u32);
        let shift: i64 = if self.data_type(bytes) == DataType::Uint8 { 128 } else { 0 };
        if shift > 0 {
            let shift = self.literal(DataType::Uint8, shift);
            bytes = self.map(Func::Sub, [bytes, shift]);
            bytes = self.cast(bytes, DataType::Int8);
        }
        let zero_point = match self.network.number(factor.zero_point).map(|known| known as i64 - shift) {
            Some(0) => None,
            Some(known) => Some(self.literal(DataType::Int32, known)),
            None => {
                let (wide, shift) =
                    (self.cast(zero_point, DataType::Int32), self.literal(DataType::Int32, shift));
                Some(self.map(Func::Sub, [wide, shift]))
            }
        };
        Signed { bytes, zero_point, scale: factor.scale.map(|scale| oriented(self, scale)) }
    }

    /// The sums along the axis `back` from the end.
    fn totals(&mut self, bytes: NodeId, back: usize) -> NodeId {
        let wide = self.cast(bytes, DataType::Int32);
        self.reduce(ReduceOp::Sum, wide, &Default::default(), &[self.shape(bytes).len() - back])
    }

    /// `x - a * b`. The factors are broadcast first, so that their product is never stored.
    fn minus_product(&mut self, x: NodeId, a: NodeId, b: NodeId) -> NodeId {
        let shape = self.broadcast_shape(&[x, a, b]);
        let factors = [a, b].map(|factor| self.broadcast(factor, &shape));
        let product = self.map(Func::Mul, factors);
        self.map(Func::Sub, [x, product])
    }

    /// The maximum or the minimum of a tensor. One reduction finds both, as the maxima of `x` and of `-x`.
    pub(super) fn end_of_range(&mut self, input: Value, greatest: bool, shape: &[u32]) -> NodeId {
        // Padding repeats the last real element, which changes neither the maximum nor the minimum.
        let (lengths, own) = (self.lengths(input), self.shape(self.id(input)));
        let rule = |axis| {
            lengths.of(axis).map_or(AffineRule::of(axis), |length| {
                AffineRule::of(axis).edge(Edge::Clamp).within(Some(length))
            })
        };
        let x = self.view(self.id(input), &own, (0..own.len()).map(rule));
        let twice = [2, count(&self.shape(x)) as u32];
        let flat = self.reshape(x, &twice[1..]);
        let copies = self.broadcast(flat, &twice);
        let (is_second, negated) =
            (self.node(Primitive::Iota(0), &[], DataType::Uint8, &twice), self.map(Func::Neg, [copies]));
        let signed = self.map(Func::Select, [is_second, negated, copies]);
        let maxima = self.fold_last(Fold::Max, &[signed], 1, Overlap::Halves);
        let end = self.narrow(maxima, 0, u32::from(!greatest), 1);
        let end = if greatest { end } else { self.map(Func::Neg, [end]) };
        self.reshape(end, shape)
    }
}

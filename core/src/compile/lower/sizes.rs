//! Lowering for sizes that vary. The elements beyond an axis's real length are arbitrary and may be NaN, so
//! every operation that reads along the axis must be given that length.

use super::Lowering;
use crate::graph::dynamic::{equal_runs, is_dense};
use crate::graph::{DataType, Size, Value};
use crate::kernel::primitive::{
    AffineRule, Axis, Edge, Func, NodeId, Primitive, PrimitiveNode, Reindex, count,
};

/// The real length of each axis of a node, where that varies.
#[derive(Clone, Default)]
pub(super) struct Lengths(Vec<Option<Size>>);

impl Lengths {
    pub fn of(&self, axis: usize) -> Option<Size> {
        self.0.get(axis).cloned().flatten()
    }

    pub fn vary(&self, axes: &[usize]) -> bool {
        axes.iter().any(|&axis| self.of(axis).is_some())
    }

    pub fn or(&self, axis: usize, capacity: u32) -> Size {
        self.of(axis).unwrap_or(capacity.into())
    }

    /// The index and the real length of each axis that varies.
    pub fn bounds(&self) -> Vec<(usize, Size)> {
        (0..self.0.len()).filter_map(|axis| Some((axis, self.of(axis)?))).collect()
    }
}

impl Lowering<'_> {
    pub(super) fn lengths(&self, value: Value) -> Lengths {
        let sizes = self.network.sizes(value).into_iter().flat_map(|sizes| &sizes[..]);
        Lengths(sizes.map(|size| (!size.is_fixed()).then(|| size.clone())).collect())
    }

    /// `x` with the bits `fill` beyond the real lengths of `axes`.
    pub(super) fn masked(&mut self, x: NodeId, lengths: &Lengths, axes: &[usize], fill: u64) -> NodeId {
        let (shape, length) = (self.shape(x), |axis| lengths.of(axis).filter(|_| axes.contains(&axis)));
        let rule = |axis| match length(axis) {
            Some(length) => AffineRule::of(axis).edge(Edge::Fill).within(Some(length)),
            None => AffineRule::of(axis),
        };
        self.filled_view(x, &shape, (0..shape.len()).map(rule), fill)
    }

    /// Prepares the operands of a product, each given with its `k` axis, by zeroing the elements beyond that
    /// axis's real length. Also returns the length, if it varies.
    pub(super) fn factors_along<const N: usize>(
        &mut self,
        operands: [(Value, usize); N],
    ) -> ([NodeId; N], Option<Size>) {
        let factors = operands.map(|(value, axis)| {
            let factor = self.factor(value);
            self.masked(factor, &self.lengths(value), &[axis], 0)
        });
        (factors, operands.iter().find_map(|&(value, axis)| self.lengths(value).of(axis)))
    }

    /// Runs `lower`, and lets the first heavy node that it creates end its loop at `length`. If the loop is
    /// split, the later node that joins the parts must run in full.
    pub(super) fn with_loop_length(
        &mut self,
        length: Option<Size>,
        lower: impl FnOnce(&mut Self) -> NodeId,
    ) -> NodeId {
        let (first, result) = (self.out.graph.len(), lower(self));
        if let Some(length) = length {
            let graph = &mut self.out.graph;
            let heavy = graph.ids().skip(first).find(|&id| graph[id].op.is_heavy());
            graph.lengths.extend(heavy.map(|id| (id, length)));
        }
        result
    }

    /// A scalar node with the value of `size`.
    pub(super) fn size(&mut self, size: Size, data_type: DataType) -> NodeId {
        match size.as_fixed() {
            Some(number) => self.literal(data_type, number),
            None => self.node(Primitive::Size(size), &[], data_type, &[]),
        }
    }

    /// Records the real sizes of `value` for the node `id`. If that node already stands for a value with
    /// other sizes, returns a new view of it instead.
    pub(super) fn with_real_sizes(&mut self, mut id: NodeId, value: Value) -> NodeId {
        let sizes = self.network.sizes(value);
        let is_older = self.out.facts[id.index()].origin != self.origin;
        if is_older && self.real.get(&id) != sizes && !self.out.is_constant(id) {
            let (node, axes) = (&self.out.graph[id], super::movement::own_axes(self.shape(id).len()));
            id = self.distinct(PrimitiveNode {
                op: Primitive::Reindex(Reindex { axes, fill: 0 }),
                operands: [id][..].into(),
                ..node.clone()
            });
        }
        self.real.extend(sizes.map(|sizes| (id, sizes.clone())));
        id
    }

    pub(super) fn range(&mut self, start: &Size, step: i32, shape: &[u32]) -> NodeId {
        let position = self.node(Primitive::Iota(0), &[], DataType::Int32, shape);
        let (start, step) =
            (self.size(start.clone(), DataType::Int32), self.literal(DataType::Int32, i64::from(step)));
        let distance = self.map(Func::Mul, [position, step]);
        self.map(Func::Add, [distance, start])
    }

    /// A slice that starts at `starts`.
    pub(super) fn shifted_slice(
        &mut self,
        x: NodeId,
        starts: &[Size],
        strides: &[u32],
        shape: &[u32],
    ) -> NodeId {
        let rule = |axis: usize| {
            AffineRule::new(&[(axis, strides[axis].into())], 0)
                .shifted(&starts[axis])
                .edge(if starts[axis].is_fixed() { Edge::Inside } else { Edge::Clamp })
        };
        self.view(x, shape, (0..shape.len()).map(rule))
    }

    /// Wraps negative indices, and clamps all of them to the real `length` of their axis.
    pub(super) fn resolved(&mut self, indices: NodeId, length: Option<Size>) -> NodeId {
        let (Some(length), data_type) = (length, self.data_type(indices)) else { return indices };
        let [length, last, zero] =
            [length.clone(), length - 1, 0.into()].map(|size| self.size(size, data_type));
        let (is_negative, wrapped) =
            (self.map(Func::Less, [indices, zero]), self.map(Func::Add, [indices, length]));
        let (wrapped, clamped) = (self.map(Func::Max, [wrapped, zero]), self.map(Func::Min, [indices, last]));
        self.map(Func::Select, [is_negative, wrapped, clamped])
    }

    /// A reshape that moves real elements relative to the padding, and so cannot simply reinterpret the
    /// buffer.
    pub(super) fn repack(&mut self, input: Value, result: Value) -> NodeId {
        let [from, to] = [input, result].map(|value| self.network.sizes_or_shape(value));
        self.repack_node(self.id(input), &from, &to, &self.network.descriptor(result).shape)
    }

    /// Reshapes the real elements of `x` from the sizes `from` to the sizes `to`. `new` is the result's
    /// maximum shape.
    pub(super) fn repack_node(&mut self, x: NodeId, from: &[Size], to: &[Size], new: &[u32]) -> NodeId {
        let own = self.shape(x);
        // A run of axes whose elements do not move is merged into one axis, so that its loads stay
        // contiguous.
        let (mut source, mut shape, mut runs) = (Vec::new(), Vec::new(), Vec::new());
        for [before, after] in equal_runs(from, to) {
            let rooms = [count(&own[before.clone()]), count(&new[after.clone()])];
            let stays =
                rooms[0] == rooms[1] && is_dense(&from[before.clone()]) && is_dense(&to[after.clone()]);
            runs.push((shape.len(), (!stays).then(|| [before.clone(), after.clone()])));
            source.extend(if stays { vec![rooms[0] as u32] } else { own[before].to_vec() });
            shape.extend(if stays { vec![rooms[1] as u32] } else { new[after].to_vec() });
        }

        let (mut operands, mut axes) = (vec![self.reshape(x, &source)], Vec::new());
        for (first, run) in runs {
            let Some([before, after]) = run else {
                axes.push(Axis::Affine(AffineRule::of(first)));
                continue;
            };
            let zero = self.literal(DataType::Uint32, 0u64);
            let mut rest = self.broadcast(zero, &shape);
            for (axis, size) in (first..).zip(&to[after]) {
                let (size, own) = (
                    self.size(size.clone(), DataType::Uint32),
                    self.node(Primitive::Iota(axis), &[], DataType::Uint32, &shape),
                );
                let outer = self.map(Func::Mul, [rest, size]);
                rest = self.map(Func::Add, [outer, own]);
            }
            for axis in before.clone() {
                let mut coordinate = rest;
                if axis + 1 < before.end {
                    let stride = self.size(Size::product(&from[axis + 1..before.end]), DataType::Uint32);
                    coordinate = self.map(Func::Div, [rest, stride]);
                    let passed = self.map(Func::Mul, [coordinate, stride]);
                    rest = self.map(Func::Sub, [rest, passed]);
                }
                axes.push(Axis::Lookup(operands.len()));
                operands.push(coordinate);
            }
        }
        let gathered = self.node(
            Primitive::Reindex(Reindex { axes, fill: 0 }),
            &operands,
            self.data_type(operands[0]),
            &shape,
        );
        self.reshape(gathered, new)
    }
}

//! The operators that only move elements.

use super::Lowering;
use super::sizes::Lengths;
use crate::graph::{DataType, Number, PaddingMode, Size, Value};
use crate::kernel::primitive::{AffineRule, Axis, Edge, Func, NodeId, Primitive, PrimitiveNode, count};
use crate::kernel::schedule;

/// One write into a tensor that is being assembled.
pub(super) struct Write {
    /// The value to write, then any indices that `axes` look up.
    pub operands: Vec<NodeId>,
    /// For each axis of the tensor, the rule that says where an element goes.
    pub axes: Vec<Axis>,
    /// Axes of the value, each with the length beyond which nothing is written.
    pub bounds: Vec<(usize, Size)>,
}

impl Lowering<'_> {
    pub(super) fn tile(&mut self, x: NodeId, lengths: &Lengths, shape: &[u32]) -> NodeId {
        let (own, rule) = (self.shape(x), |axis| AffineRule::of(axis).edge(Edge::Wrap));
        self.view(
            x,
            shape,
            (0..shape.len())
                .map(|axis| rule(axis).within(lengths.of(axis).filter(|_| own[axis] < shape[axis]))),
        )
    }

    pub(super) fn reverse(&mut self, x: NodeId, lengths: &Lengths, axes: &[usize]) -> NodeId {
        let shape = self.shape(x);
        let rule = |(axis, &size): (usize, &u32)| match axes.contains(&axis) {
            true if lengths.vary(&[axis]) => {
                AffineRule::new(&[(axis, -1)], -1).shifted(&lengths.or(axis, size)).edge(Edge::Clamp)
            }
            true => AffineRule::new(&[(axis, -1)], i64::from(size) - 1),
            false => AffineRule::of(axis),
        };
        self.view(x, &shape, shape.iter().enumerate().map(rule))
    }

    pub(super) fn slice(&mut self, x: NodeId, starts: &[u32], strides: &[u32], shape: &[u32]) -> NodeId {
        let rule = |axis: usize| AffineRule::new(&[(axis, strides[axis].into())], starts[axis].into());
        self.view(x, shape, (0..shape.len()).map(rule))
    }

    pub(super) fn split(&mut self, x: NodeId, axis: usize, pieces: &[Value]) -> Vec<NodeId> {
        let sizes: Vec<u32> =
            pieces.iter().map(|&piece| self.network.descriptor(piece).shape[axis]).collect();
        placements(axis, &sizes).zip(&sizes).map(|(rule, &size)| self.along(x, axis, size, rule, 0)).collect()
    }

    pub(super) fn concat(&mut self, pieces: &[NodeId], axis: usize) -> NodeId {
        self.concat_real(
            pieces,
            axis,
            &Vec::from_iter(pieces.iter().map(|&piece| self.shape(piece)[axis].into())),
        )
    }

    /// Concatenates pieces whose real `lengths` may vary. Each piece starts where the real elements of the
    /// previous one end, and overwrites the padding after them.
    pub(super) fn concat_real(&mut self, pieces: &[NodeId], axis: usize, lengths: &[Size]) -> NodeId {
        if let [only] = pieces {
            return *only;
        }
        let sizes: Vec<u32> = pieces.iter().map(|&piece| self.shape(piece)[axis]).collect();
        let mut shape = self.shape(pieces[0]);
        shape[axis] = sizes.iter().sum();
        if let (&[first, second], true) = (pieces, count(&shape) <= schedule::TINY && lengths[0].is_fixed()) {
            let sides = [(first, 0), (second, -i64::from(sizes[0]))].map(|(piece, offset)| {
                self.along(
                    piece,
                    axis,
                    shape[axis],
                    AffineRule::new(&[(axis, 1)], offset).edge(Edge::Clamp),
                    0,
                )
            });
            let position = self.node(Primitive::Iota(axis), &[], DataType::Uint32, &shape);
            let border = self.literal(DataType::Uint32, u64::from(sizes[0]));
            let in_first = self.map(Func::Less, [position, border]);
            return self.map(Func::Select, [in_first, sides[0], sides[1]]);
        }
        let mut start = Size::default();
        let writes = pieces.iter().zip(lengths).map(|(&piece, length)| {
            let mut axes = own_axes(shape.len());
            axes[axis] = Axis::Affine(AffineRule::of(axis).shifted(&start));
            start = start.clone() + length;
            Write { operands: vec![piece], axes, bounds: Vec::new() }
        });
        self.assemble(&shape, writes.collect())
    }

    /// A tensor of `shape` that `writes` fill in order.
    pub(super) fn assemble(&mut self, shape: &[u32], writes: Vec<Write>) -> NodeId {
        let data_type = self.data_type(writes[0].operands[0]);
        let write = |Write { operands, axes, bounds }| {
            let (op, own) =
                (Primitive::Write { axes, target: shape.into(), bounds }, self.shape(operands[0]));
            self.distinct(PrimitiveNode { op, operands: operands.into(), data_type, shape: own })
        };
        let writes = writes.into_iter().map(write).collect();
        self.assemble_writes(writes)
    }

    pub(super) fn assemble_writes(&mut self, writes: Vec<NodeId>) -> NodeId {
        let PrimitiveNode { op: Primitive::Write { target, .. }, data_type, .. } =
            self.out.graph[writes[0]].clone()
        else {
            unreachable!("it assembles writes")
        };
        self.distinct(PrimitiveNode {
            op: Primitive::Assemble,
            operands: writes.into(),
            data_type,
            shape: target,
        })
    }

    /// Writes `band` at `starts` into a tensor of shape `target`. Nodes created after this belong to the next
    /// band.
    pub(super) fn place(&mut self, band: NodeId, starts: &[u32], target: &[u32], value: Value) -> NodeId {
        let (shape, data_type, target) = (self.shape(band), self.data_type(band), target.into());
        let rule = |(axis, &start): (usize, &u32)| Axis::Affine(AffineRule::new(&[(axis, 1)], start.into()));
        let axes = starts.iter().enumerate().map(rule).collect();
        self.band_start = self.out.graph.len();
        let write = PrimitiveNode {
            op: Primitive::Write { axes, target, bounds: Vec::new() },
            operands: [band][..].into(),
            data_type,
            shape,
        };
        if let Some(sizes) = self.packed.get(&value).cloned() {
            return self.packing(write, &sizes);
        }
        // The write is marked as not constant, so that it runs at every dispatch even if the band is
        // constant.
        let id = self.distinct(write);
        self.out.facts[id.index()].footprint = None;
        id
    }

    pub(super) fn pad(
        &mut self,
        x: NodeId,
        lengths: &Lengths,
        beginning: &[u32],
        mode: PaddingMode,
        value: Number,
        shape: &[u32],
    ) -> NodeId {
        let edge = match mode {
            PaddingMode::Constant => Edge::Fill,
            PaddingMode::Edge => Edge::Clamp,
            PaddingMode::Reflection => Edge::Reflect,
        };
        let own = self.shape(x);
        let rule = |axis: usize| match own[axis] == shape[axis] {
            true => AffineRule::of(axis),
            false => {
                AffineRule::new(&[(axis, 1)], -i64::from(beginning[axis])).edge(edge).within(lengths.of(axis))
            }
        };
        self.filled_view(x, shape, (0..shape.len()).map(rule), value.to_bits(self.data_type(x)))
    }

    pub(super) fn triangular(&mut self, x: NodeId, upper: bool, diagonal: i32) -> NodeId {
        let shape = self.shape(x);
        let [row, column] =
            [2, 1].map(|back| self.node(Primitive::Iota(shape.len() - back), &[], DataType::Int32, &shape));
        let distance = self.map(Func::Sub, [column, row]);
        let diagonal = self.literal(DataType::Int32, i64::from(diagonal));
        let kept = self.map(Func::LessEqual, if upper { [diagonal, distance] } else { [distance, diagonal] });
        let zero = self.literal(self.data_type(x), 0.0);
        self.map(Func::Select, [kept, x, zero])
    }
}

/// The identity rules: every coordinate maps to itself.
pub(super) fn own_axes(rank: usize) -> Vec<Axis> {
    (0..rank).map(|axis| Axis::Affine(AffineRule::of(axis))).collect()
}

/// Where consecutive pieces of these sizes lie along `axis`.
fn placements(axis: usize, sizes: &[u32]) -> impl Iterator<Item = AffineRule> {
    sizes.iter().scan(0, move |start, &size| {
        let rule = AffineRule::new(&[(axis, 1)], *start);
        *start += i64::from(size);
        Some(rule)
    })
}

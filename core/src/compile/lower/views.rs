//! Views: nodes that only remap the coordinates of another node. They need no dispatch.

use super::Lowering;
use crate::kernel::primitive::{AffineRule, Axis, Edge, NodeId, Primitive, Reindex, Shape, count};

impl Lowering<'_> {
    /// A view of `source` with the given `shape`. `axes` has a rule for each axis of `source`.
    pub(super) fn view(
        &mut self,
        source: NodeId,
        shape: &[u32],
        axes: impl IntoIterator<Item = AffineRule>,
    ) -> NodeId {
        self.filled_view(source, shape, axes, 0)
    }

    pub(super) fn filled_view(
        &mut self,
        source: NodeId,
        shape: &[u32],
        axes: impl IntoIterator<Item = AffineRule>,
        fill: u64,
    ) -> NodeId {
        let axes: Vec<AffineRule> = axes.into_iter().collect();
        let node = &self.out.graph[source];
        let unchanged = |(axis, rule): (usize, &AffineRule)| *rule == AffineRule::of(axis).edge(rule.edge);
        if node.shape[..] == *shape && axes.iter().enumerate().all(unchanged) {
            return source;
        }
        if let Primitive::Literal(bits) = node.op
            && (bits == fill || axes.iter().all(|axis| axis.edge != Edge::Fill))
        {
            return self.node(Primitive::Literal(bits), &[], node.data_type, shape);
        }
        if matches!(node.op, Primitive::Size(_)) && axes.iter().all(|axis| axis.edge != Edge::Fill) {
            return self.node(node.op.clone(), &[], node.data_type, shape);
        }
        let reindex = Reindex { axes: axes.into_iter().map(Axis::Affine).collect(), fill };
        self.node(Primitive::Reindex(reindex), &[source], node.data_type, shape)
    }

    pub(super) fn reshape(&mut self, id: NodeId, shape: &[u32]) -> NodeId {
        let node = &self.out.graph[id];
        debug_assert_eq!(node.count(), count(shape));
        match node.op {
            _ if node.shape[..] == *shape => id,
            Primitive::Reshape => self.reshape(node.operands[0], shape),
            Primitive::Literal(_) | Primitive::Size(_) => {
                self.node(node.op.clone(), &[], node.data_type, shape)
            }
            _ => self.node(Primitive::Reshape, &[id], node.data_type, shape),
        }
    }

    /// Axis `i` of the result is axis `order[i]` of `id`.
    pub(super) fn permute(&mut self, id: NodeId, order: &[usize]) -> NodeId {
        let own = self.shape(id);
        let shape: Shape = order.iter().map(|&axis| own[axis]).collect();
        if order.iter().filter(|&&axis| own[axis] > 1).is_sorted() {
            return self.reshape(id, &shape);
        }
        self.spread(id, &shape, &inverse(order))
    }

    /// Undoes [`Self::permute`].
    pub(super) fn unpermute(&mut self, id: NodeId, order: &[usize]) -> NodeId {
        self.permute(id, &inverse(order))
    }

    /// Maps the axes of `id` to `axes` of `shape`, and broadcasts along all other axes and those where `id`
    /// has size 1.
    pub(super) fn spread(&mut self, id: NodeId, shape: &[u32], axes: &[usize]) -> NodeId {
        let rule = |(size, &axis): (u32, &usize)| {
            if size == shape[axis] { AffineRule::of(axis) } else { AffineRule::fixed(0) }
        };
        let rules: Vec<AffineRule> = self.shape(id).into_iter().zip(axes).map(rule).collect();
        self.view(id, shape, rules)
    }

    pub(super) fn broadcast(&mut self, id: NodeId, shape: &[u32]) -> NodeId {
        let own = self.shape(id);
        if count(&own) == count(shape) {
            return self.reshape(id, shape);
        }
        self.spread(id, shape, &Vec::from_iter(shape.len() - own.len()..shape.len()))
    }

    /// A view in which one axis has a new `size` and is indexed by `rule`.
    pub(super) fn along(
        &mut self,
        id: NodeId,
        axis: usize,
        size: u32,
        rule: AffineRule,
        fill: u64,
    ) -> NodeId {
        let mut shape = self.shape(id);
        shape[axis] = size;
        let mut rules: Vec<AffineRule> = (0..shape.len()).map(AffineRule::of).collect();
        rules[axis] = rule;
        self.filled_view(id, &shape, rules, fill)
    }

    /// `size` elements of an axis from `start`.
    pub(super) fn narrow(&mut self, id: NodeId, axis: usize, start: u32, size: u32) -> NodeId {
        self.along(id, axis, size, AffineRule::new(&[(axis, 1)], start.into()), 0)
    }

    /// Splits an axis into `[parts, size]`, filling the excess with the bits `fill`.
    pub(super) fn chop(&mut self, id: NodeId, axis: usize, [parts, size]: [u32; 2], fill: u64) -> NodeId {
        let mut shape = self.shape(id);
        let padded = self.along(id, axis, parts * size, AffineRule::of(axis).edge(Edge::Fill), fill);
        shape[axis] = size;
        shape.insert(axis, parts);
        self.reshape(padded, &shape)
    }
}

fn inverse(order: &[usize]) -> Vec<usize> {
    let mut inverse = vec![0; order.len()];
    order.iter().enumerate().for_each(|(position, &axis)| inverse[axis] = position);
    inverse
}

/// The permutation that moves `axes` to the end. The moved axes keep their relative order, and so do the
/// others.
pub(super) fn moving_last(rank: usize, axes: &[usize]) -> Vec<usize> {
    let mut order = Vec::from_iter(0..rank);
    order.sort_by_key(|axis| axes.contains(axis));
    order
}

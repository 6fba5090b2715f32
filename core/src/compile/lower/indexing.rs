//! Gathers and scatters. Both use the same coordinate rules: a gather for what it reads, a scatter for what
//! it writes.

use super::Lowering;
use super::movement::{Write, own_axes};
use super::sizes::Lengths;
use crate::graph::Value;
use crate::kernel::primitive::{AffineRule, Axis, NodeId, Primitive, Reindex, count};

/// The index operands, numbered from 1, and a rule for each axis of the indexed tensor.
type Lookups = (Vec<NodeId>, Vec<Axis>);

impl Lowering<'_> {
    pub(super) fn gather(&mut self, x: NodeId, indices: NodeId, axis: usize) -> NodeId {
        let (own, index_shape) = (self.shape(x), self.shape(indices));
        let shape = [&own[..axis], &index_shape, &own[axis + 1..]].concat();
        let index_axes = axis..axis + index_shape.len();
        if let Some(rule) = self.even_steps(indices, axis, own[axis]) {
            let rules = (0..axis)
                .map(AffineRule::of)
                .chain([rule])
                .chain((index_axes.end..shape.len()).map(AffineRule::of));
            return self.view(x, &shape, rules);
        }
        let indices = self.spread(indices, &shape, &Vec::from_iter(index_axes.clone()));
        let mut axes = own_axes(shape.len());
        axes.splice(index_axes, [Axis::Lookup(1)]);
        self.look_up(x, (vec![indices], axes), &shape)
    }

    /// If `indices` are constant, evenly spaced and below `size`, as those of sliding windows are, returns
    /// the affine rule that replaces the lookup. The axes of the indices start at the result's axis `first`.
    fn even_steps(&self, indices: NodeId, first: usize, size: u32) -> Option<AffineRule> {
        let node = &self.out.graph[indices];
        let Primitive::Constant(constant) = &node.op else { return None };
        let elements = self.out.constants[constant].host_bytes()?.chunks(node.data_type.bits() as usize / 8);
        // Indices are read as unsigned, so a negative one fails the range check.
        let mut values =
            elements.map(|bytes| bytes.iter().rfold(0, |value: u64, &byte| value << 8 | u64::from(byte)));
        let inside = |value: u64| (value < size.into()).then_some(value as i64);
        let stride = |axis: usize| count(&node.shape[axis + 1..]);
        let offset = inside(values.clone().next()?)?;
        let term = |axis| Some((axis, inside(values.clone().nth(stride(axis) as usize)?)? - offset));
        let terms: Vec<(usize, i64)> =
            (0..node.shape.len()).filter(|&axis| node.shape[axis] > 1).map(term).collect::<Option<_>>()?;
        let expected = |at: u64| {
            let part = |&(axis, step): &(usize, i64)| {
                step * (at / stride(axis) % u64::from(node.shape[axis])) as i64
            };
            offset + terms.iter().map(part).sum::<i64>()
        };
        let is_even = (0..node.count()).all(|at| values.next().and_then(inside) == Some(expected(at)));
        is_even.then(|| {
            AffineRule::new(&Vec::from_iter(terms.iter().map(|&(axis, step)| (first + axis, step))), offset)
        })
    }

    pub(super) fn gather_elements(&mut self, x: NodeId, indices: NodeId, axis: usize) -> NodeId {
        self.look_up(x, self.element_lookups(indices, axis), &self.shape(indices))
    }

    pub(super) fn gather_nd(
        &mut self,
        x: NodeId,
        lengths: &Lengths,
        indices: NodeId,
        shape: &[u32],
    ) -> NodeId {
        let lookups = self.tuple_lookups(indices, lengths, shape);
        self.look_up(x, lookups, shape)
    }

    pub(super) fn scatter_elements(
        &mut self,
        x: NodeId,
        indices: NodeId,
        updates: Value,
        axis: usize,
    ) -> NodeId {
        self.overwrite(x, updates, self.element_lookups(indices, axis))
    }

    pub(super) fn scatter_nd(
        &mut self,
        x: NodeId,
        lengths: &Lengths,
        indices: NodeId,
        updates: Value,
    ) -> NodeId {
        let lookups = self.tuple_lookups(indices, lengths, &self.shape(self.id(updates)));
        self.overwrite(x, updates, lookups)
    }

    fn element_lookups(&self, indices: NodeId, axis: usize) -> Lookups {
        let mut axes = own_axes(self.shape(indices).len());
        axes[axis] = Axis::Lookup(1);
        (vec![indices], axes)
    }

    /// The last axis of `indices` holds the leading coordinates of a slice; `shape` is that of all slices.
    fn tuple_lookups(&mut self, indices: NodeId, lengths: &Lengths, shape: &[u32]) -> Lookups {
        let index_shape = self.shape(indices);
        let batch = index_shape.len() - 1;
        let length = index_shape[batch] as usize;
        let component = |number: usize| {
            let own = self.view(
                indices,
                shape,
                (0..batch).map(AffineRule::of).chain([AffineRule::fixed(number as i64)]),
            );
            self.resolved(own, lengths.of(number))
        };
        let axes = (1..=length).map(Axis::Lookup).chain(own_axes(shape.len()).split_off(batch));
        ((0..length).map(component).collect(), axes.collect())
    }

    fn look_up(&mut self, x: NodeId, (indices, axes): Lookups, shape: &[u32]) -> NodeId {
        self.node(
            Primitive::Reindex(Reindex { axes, fill: 0 }),
            &[&[x], &indices[..]].concat(),
            self.data_type(x),
            shape,
        )
    }

    fn overwrite(&mut self, x: NodeId, updates: Value, (indices, axes): Lookups) -> NodeId {
        let (bounds, updates) = (self.lengths(updates).bounds(), self.id(updates));
        let (shape, data_type) =
            (self.shape(x), self.network.stored_type(self.network.calls[self.origin].outputs[0]));
        let [x, updates] = [x, updates].map(|id| self.retype(id, data_type));
        let copy = Write { operands: vec![x], axes: own_axes(shape.len()), bounds: Vec::new() };
        let scatter = Write { operands: [&[updates], &indices[..]].concat(), axes, bounds };
        self.assemble(&shape, vec![copy, scatter])
    }
}

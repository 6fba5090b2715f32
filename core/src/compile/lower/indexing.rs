//! Gathers and scatters. They share their rules, and differ in which side the rules apply to.

use super::Lowering;
use super::movement::own_axes;
use crate::kernel::primitive::{Affine, Axis, Id, Op, Reindex};

/// The index operands, numbered from 1, and a rule for each axis of the indexed tensor.
type Lookups = (Vec<Id>, Vec<Axis>);

impl Lowering<'_> {
    pub(super) fn gather(&mut self, x: Id, indices: Id, axis: usize) -> Id {
        let (own, index_shape) = (self.shape(x), self.shape(indices));
        let shape = [&own[..axis], &index_shape, &own[axis + 1..]].concat();
        let indices = self.spread(indices, &shape, &Vec::from_iter(axis..axis + index_shape.len()));
        let mut axes = own_axes(shape.len());
        axes.splice(axis..axis + index_shape.len(), [Axis::Lookup(1)]);
        self.look_up(x, (vec![indices], axes), &shape)
    }

    pub(super) fn gather_elements(&mut self, x: Id, indices: Id, axis: usize) -> Id {
        self.look_up(x, self.element_lookups(indices, axis), &self.shape(indices))
    }

    pub(super) fn gather_nd(&mut self, x: Id, indices: Id, shape: &[u32]) -> Id {
        let lookups = self.tuple_lookups(indices, shape);
        self.look_up(x, lookups, shape)
    }

    pub(super) fn scatter_elements(&mut self, x: Id, indices: Id, updates: Id, axis: usize) -> Id {
        self.overwrite(x, updates, self.element_lookups(indices, axis))
    }

    pub(super) fn scatter_nd(&mut self, x: Id, indices: Id, updates: Id) -> Id {
        let lookups = self.tuple_lookups(indices, &self.shape(updates));
        self.overwrite(x, updates, lookups)
    }

    fn element_lookups(&self, indices: Id, axis: usize) -> Lookups {
        let mut axes = own_axes(self.shape(indices).len());
        axes[axis] = Axis::Lookup(1);
        (vec![indices], axes)
    }

    /// The last axis of `indices` holds the leading coordinates of a slice; `shape` is that of all slices.
    fn tuple_lookups(&mut self, indices: Id, shape: &[u32]) -> Lookups {
        let index_shape = self.shape(indices);
        let batch = index_shape.len() - 1;
        let length = index_shape[batch] as usize;
        let component = |number: usize| {
            self.view(indices, shape, (0..batch).map(Affine::of).chain([Affine::fixed(number as i64)]))
        };
        let axes = (1..=length).map(Axis::Lookup).chain(own_axes(shape.len()).split_off(batch));
        ((0..length).map(component).collect(), axes.collect())
    }

    fn look_up(&mut self, x: Id, (indices, axes): Lookups, shape: &[u32]) -> Id {
        self.node(
            Op::Reindex(Reindex { axes, fill: 0 }),
            &[&[x], &indices[..]].concat(),
            self.data_type(x),
            shape,
        )
    }

    fn overwrite(&mut self, x: Id, updates: Id, (indices, axes): Lookups) -> Id {
        let (shape, data_type) =
            (self.shape(x), self.network.stored_type(self.network.calls[self.origin].outputs[0]));
        let [x, updates] = [x, updates].map(|id| self.retype(id, data_type));
        self.assemble(
            &shape,
            vec![(vec![x], own_axes(shape.len())), ([&[updates], &indices[..]].concat(), axes)],
        )
    }
}

//! A finished, validated graph, as the compiler receives it.

use super::dynamic::Dynamics;
use super::{Descriptor, Dimension, Operator, Size};

/// An operand of a [`Network`]: an index into its `values`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub(crate) u32);

impl Value {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// One call of the builder.
#[derive(Clone, Debug)]
pub struct Node {
    pub operator: Operator,
    pub label: String,
    /// The results, in the specification's order.
    pub outputs: Vec<Value>,
}

/// A named input or output of a graph.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Port {
    pub name: String,
    pub value: Value,
}

/// The operators that some output depends on, each after those that it reads.
#[derive(Clone, Debug)]
pub struct Network {
    pub(crate) values: Vec<Descriptor>,
    pub(crate) nodes: Vec<Node>,
    pub(crate) inputs: Vec<Port>,
    pub(crate) outputs: Vec<Port>,
    pub(crate) states: Vec<(usize, usize)>,
    pub(crate) dynamics: Dynamics,
}

impl Network {
    pub fn descriptor(&self, value: Value) -> &Descriptor {
        &self.values[value.index()]
    }

    /// The named dimensions of its inputs. If there are any, the descriptors hold the maximum shapes, and the
    /// operators alone do not fully describe the computation.
    pub fn dimensions(&self) -> &[Dimension] {
        &self.dynamics.dimensions
    }

    /// The shape of a value at a dispatch.
    pub fn sizes(&self, value: Value) -> Vec<Size> {
        let fixed = || self.descriptor(value).shape.iter().map(|&size| size.into()).collect();
        self.dynamics.sizes.get(&value).map_or_else(fixed, |sizes| sizes.to_vec())
    }

    /// One more than the highest index of a value. Values that no node gives are counted too.
    pub fn value_count(&self) -> usize {
        self.values.len()
    }

    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The inputs that some output depends on or that hold a state, in the order of their creation.
    pub fn inputs(&self) -> &[Port] {
        &self.inputs
    }

    /// The outputs, in the caller's order. Two may name one value.
    pub fn outputs(&self) -> &[Port] {
        &self.outputs
    }

    /// The pairs of an input and an output that may be one tensor, as indices into [`Self::inputs`] and
    /// [`Self::outputs`]. Their descriptors are equal, and no index is in two pairs.
    pub fn states(&self) -> &[(usize, usize)] {
        &self.states
    }
}

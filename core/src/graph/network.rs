//! A finished, validated graph, as the compiler receives it.

use super::{Descriptor, Operator};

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
}

impl Network {
    pub fn descriptor(&self, value: Value) -> &Descriptor {
        &self.values[value.index()]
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

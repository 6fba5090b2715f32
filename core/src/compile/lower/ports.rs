//! The graph's inputs and outputs. The caller's tensors are tightly packed at their real sizes, while
//! intermediate values are laid out at their maximum sizes.

use rustc_hash::FxHashSet;

use super::movement::own_axes;
use super::{Lowering, StatePair};
use crate::compile::rewrite::Operation;
use crate::graph::{Size, Value};
use crate::kernel::primitive::{Axis, NodeId, PackedAxis, Primitive, PrimitiveNode, Reindex, Shape, count};

/// The number of leading axes whose strides differ in a packed tensor: all up to the last one that varies.
fn packed_axes(sizes: &[Size]) -> usize {
    sizes.iter().rposition(|size| !size.is_fixed()).map_or(0, |last| last + 1)
}

/// The shape of a packed tensor, in which those leading axes are merged into one.
fn packed_shape(shape: &[u32], sizes: &[Size]) -> Shape {
    let (packed, rest) = shape.split_at(packed_axes(sizes));
    [&[count(packed) as u32], rest].concat().into()
}

/// Converts rules that index a tensor at its maximum sizes into rules that index the packed tensor.
fn packed_rules(mut rules: Vec<Axis>, shape: &[u32], sizes: &[Size]) -> Vec<Axis> {
    let digits = rules.drain(..packed_axes(sizes)).zip(shape).zip(sizes);
    let digits =
        digits.map(|((rule, &capacity), size)| PackedAxis { rule, capacity, length: size.clone() }).collect();
    rules.insert(0, Axis::Packed(digits));
    rules
}

impl Lowering<'_> {
    pub(super) fn add_inputs(&mut self) {
        let network = self.network;
        for (index, port) in network.network.inputs().iter().enumerate() {
            let (descriptor, sizes) = (network.descriptor(port.value), network.sizes(port.value));
            let shape =
                sizes.map_or(descriptor.shape[..].into(), |sizes| packed_shape(&descriptor.shape, sizes));
            let id = self.node(Primitive::Input(index), &[], descriptor.data_type, &shape);
            self.out.inputs.push(id);
            self.values[port.value.index()] =
                Some(sizes.map_or(id, |sizes| self.unpacked(id, &descriptor.shape, sizes)));
        }
        for port in network.network.outputs() {
            let Some(sizes) = network.sizes(port.value) else { continue };
            self.packed.insert(port.value, sizes.clone());
            if let Operation::Assemble(bands) = &network.calls[network.producer(port.value)].operation {
                self.packed.extend(bands.iter().map(|&band| (band, sizes.clone())));
            }
        }
    }

    fn unpacked(&mut self, tensor: NodeId, shape: &[u32], sizes: &[Size]) -> NodeId {
        let axes = packed_rules(own_axes(shape.len()), shape, sizes);
        self.node(Primitive::Reindex(Reindex { axes, fill: 0 }), &[tensor], self.data_type(tensor), shape)
    }

    /// Redirects `write` to a packed tensor.
    pub(super) fn packing(&mut self, mut write: PrimitiveNode, sizes: &[Size]) -> NodeId {
        if let Primitive::Write { axes, target, .. } = &mut write.op {
            (*axes, *target) =
                (packed_rules(std::mem::take(axes), target, sizes), packed_shape(target, sizes));
        }
        let id = self.distinct(write);
        self.out.facts[id.index()].footprint = None;
        id
    }

    fn packed_copy(&mut self, id: NodeId, sizes: &[Size]) -> NodeId {
        let PrimitiveNode { shape, data_type, .. } = self.out.graph[id].clone();
        let op = Primitive::Write { axes: own_axes(shape.len()), target: shape.clone(), bounds: Vec::new() };
        let write = self.packing(PrimitiveNode { op, operands: [id][..].into(), data_type, shape }, sizes);
        self.assemble_writes(vec![write])
    }

    /// Writes `id`, an output whose sizes vary, to the caller's tensor. Returns the node that later operators
    /// should read.
    pub(super) fn write_output(&mut self, value: Value, id: NodeId, sizes: &[Size]) -> NodeId {
        let (network, node) = (self.network, self.out.graph[id].clone());
        let tensor = match node.op {
            _ if matches!(network.calls[self.origin].operation, Operation::Assemble(_)) => id,
            // A concatenation or a scatter writes straight to the tensor.
            Primitive::Assemble if self.out.facts[id.index()].origin == self.origin => {
                let writes =
                    node.operands.iter().map(|&write| self.packing(self.out.graph[write].clone(), sizes));
                let writes = writes.collect();
                self.assemble_writes(writes)
            }
            _ => self.packed_copy(id, sizes),
        };
        self.written.insert(value, tensor);
        self.unpacked(tensor, &network.descriptor(value).shape, sizes)
    }

    /// Gives each output a node of its own that a step can write.
    pub(super) fn add_outputs(&mut self) {
        let (network, mut taken) = (self.network, FxHashSet::from_iter(self.out.inputs.iter().copied()));
        let copy = |this: &mut Self, value, id| match network.sizes(value) {
            Some(sizes) => this.packed_copy(this.id(value), sizes),
            None => this.copy(id),
        };
        for port in network.network.outputs() {
            let mut id = self.written.get(&port.value).copied().unwrap_or(self.id(port.value));
            self.origin = network.producer(port.value);
            if self.out.is_constant(id) || !taken.insert(id) {
                id = copy(self, port.value, id);
            }
            self.out.outputs.push(id);
        }
        for &(input, output) in network.network.states() {
            let result = self.out.outputs[output];
            self.origin = self.out.facts[result.index()].origin;
            let commit = copy(self, network.network.outputs()[output].value, result);
            self.out.states.push(StatePair { input, output, commit });
        }
    }
}

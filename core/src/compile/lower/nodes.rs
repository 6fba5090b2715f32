//! Creates nodes. A node that equals an existing one is reused (common subexpression elimination).

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::{Facts, Lowering};
use crate::graph::{Constant, DataType, Descriptor, Number};
use crate::kernel::primitive::{Axis, Func, NodeId, Primitive, PrimitiveNode, Reindex, Shape};

impl Lowering<'_> {
    pub(super) fn shape(&self, id: NodeId) -> Shape {
        self.out.graph[id].shape.clone()
    }

    pub(super) fn data_type(&self, id: NodeId) -> DataType {
        self.out.graph[id].data_type
    }

    /// The result type of arithmetic on `id`. Floats are computed as float32 until the operator ends.
    pub(super) fn working_type(&self, id: NodeId) -> DataType {
        if self.data_type(id).is_float() { DataType::Float32 } else { self.data_type(id) }
    }

    pub(super) fn node(
        &mut self,
        op: Primitive,
        operands: &[NodeId],
        data_type: DataType,
        shape: &[u32],
    ) -> NodeId {
        let node = PrimitiveNode { op, operands: operands.into(), data_type, shape: shape.into() };
        let hash = FxBuildHasher.hash_one(&node);
        let is_shared = |id: NodeId| id.index() >= self.band_start || self.out.is_constant(id);
        if let Some(&id) = self.known.find(hash, |&id| is_shared(id) && self.out.graph[id] == node) {
            return id;
        }
        let id = self.distinct(node);
        self.known.insert_unique(hash, id, |&id| FxBuildHasher.hash_one(&self.out.graph[id]));
        id
    }

    /// Adds a node without looking for an equal one.
    pub(super) fn distinct(&mut self, node: PrimitiveNode) -> NodeId {
        let facts = |id: &NodeId| self.out.facts[id.index()];
        let sources =
            node.operands.iter().try_fold(0u64, |sum, id| Some(sum.saturating_add(facts(id).footprint?)));
        let footprint = match node.op {
            Primitive::Input(_) | Primitive::Size(_) => None,
            Primitive::Reindex(Reindex { ref axes, .. }) | Primitive::Write { ref axes, .. }
                if axes.iter().any(Axis::varies) =>
            {
                None
            }
            Primitive::Write { ref bounds, .. } if !bounds.is_empty() => None,
            Primitive::Literal(_) | Primitive::Iota(_) => Some(4),
            Primitive::Constant(_) => Some(node.bytes()),
            Primitive::Pin | Primitive::Assemble => sources.map(|_| node.bytes()),
            _ if node.op.is_heavy() => sources.map(|_| node.bytes()),
            _ => sources,
        };
        let view_depth = if node.is_view() { facts(&node.operands[0]).view_depth + 1 } else { 0 };
        let deepest = node.operands.iter().map(|id| facts(id).map_depth).max().unwrap_or(0);
        let map_depth = if node.is_view() {
            deepest
        } else if let Primitive::Map(_) = node.op {
            deepest + 1
        } else {
            0
        };
        self.out.facts.push(Facts { origin: self.origin, footprint, view_depth, map_depth });
        self.out.graph.push(node)
    }

    /// Duplicates a node, so that its second reader recomputes the value instead of forcing it to be stored.
    pub(super) fn recompute(&mut self, id: NodeId) -> NodeId {
        self.distinct(self.out.graph[id].clone())
    }

    pub(super) fn pin(&mut self, id: NodeId) -> NodeId {
        self.node(Primitive::Pin, &[id], self.data_type(id), &self.shape(id))
    }

    /// A copy that every dispatch makes, even of a constant.
    pub(super) fn copy(&mut self, id: NodeId) -> NodeId {
        let copy = self.distinct(PrimitiveNode {
            op: Primitive::Pin,
            operands: [id][..].into(),
            ..self.out.graph[id].clone()
        });
        self.out.facts[copy.index()].footprint = None;
        copy
    }

    pub(super) fn constant(&mut self, constant: &Constant, descriptor: &Descriptor) -> NodeId {
        let Descriptor { data_type, ref shape } = *descriptor;
        if let Some(bits) = constant.sole_element(descriptor) {
            return self.node(Primitive::Literal(bits), &[], data_type, shape);
        }
        self.out.constants.insert(constant.id(), constant.clone());
        self.node(Primitive::Constant(constant.id()), &[], data_type, shape)
    }

    /// A constant vector of 32-bit elements that were computed on the host.
    pub(super) fn table(&mut self, data_type: DataType, words: &[u32]) -> NodeId {
        let shape = [words.len() as u32];
        if words.iter().all(|&word| word == words[0]) {
            return self.node(Primitive::Literal(words[0].into()), &[], data_type, &shape);
        }
        self.constant(
            &Constant::from_bytes(bytemuck::cast_slice::<u32, u8>(words).to_vec()),
            &Descriptor::new(data_type, shape),
        )
    }

    pub(super) fn literal(&mut self, data_type: DataType, value: impl Into<Number>) -> NodeId {
        self.node(Primitive::Literal(value.into().to_bits(data_type)), &[], data_type, &[])
    }

    pub(super) fn float(&mut self, value: f32) -> NodeId {
        self.literal(DataType::Float32, f64::from(value))
    }

    /// The value of every element of `id`, if it is a literal.
    pub(super) fn known_value(&self, id: NodeId) -> Option<f64> {
        let Primitive::Literal(bits) = self.out.graph[id].op else { return None };
        Some(Number::from_bits(bits, self.data_type(id)).to_f64())
    }

    /// `func` of operands that broadcast together.
    pub(super) fn map<const N: usize>(&mut self, func: Func, operands: [NodeId; N]) -> NodeId {
        let data_type = match func {
            Func::Equal | Func::NotEqual | Func::Less | Func::LessEqual | Func::IsNan | Func::IsInfinite => {
                DataType::Uint8
            }
            Func::Select if self.data_type(operands[1]) == self.data_type(operands[N - 1]) => {
                self.data_type(operands[1])
            }
            _ => self.working_type(operands[N - 1]),
        };
        let shape = self.broadcast_shape(&operands);
        let operands = operands.map(|operand| self.broadcast(operand, &shape));
        self.node(Primitive::Map(func), &operands, data_type, &shape)
    }

    pub(super) fn broadcast_shape(&self, operands: &[NodeId]) -> Shape {
        let mut shape = Shape::new();
        for &operand in operands {
            let own = self.shape(operand);
            shape.insert_many(0, std::iter::repeat_n(1, own.len().saturating_sub(shape.len())));
            shape.iter_mut().rev().zip(own.iter().rev()).for_each(|(size, &own)| *size = own.max(*size));
        }
        shape
    }

    /// `func` of a float and a number.
    pub(super) fn map_with(&mut self, func: Func, id: NodeId, value: f32) -> NodeId {
        let value = self.float(value);
        self.map(func, [id, value])
    }

    /// `id * scale + bias`, leaving out what is absent.
    pub(super) fn scale_and_shift(
        &mut self,
        id: NodeId,
        scale: Option<NodeId>,
        bias: Option<NodeId>,
    ) -> NodeId {
        match (scale, bias) {
            (Some(scale), Some(bias)) => self.map(Func::Fma, [id, scale, bias]),
            (Some(scale), None) => self.map(Func::Mul, [id, scale]),
            (None, Some(bias)) => self.map(Func::Add, [id, bias]),
            (None, None) => id,
        }
    }

    pub(super) fn cast(&mut self, id: NodeId, data_type: DataType) -> NodeId {
        if self.data_type(id) == data_type && data_type != DataType::Float16 {
            return id;
        }
        self.node(Primitive::Map(Func::Cast), &[id], data_type, &self.shape(id))
    }

    /// Changes the float type in which the value would be stored. Unlike a cast, it does not round a value
    /// that stays in registers.
    pub(super) fn retype(&mut self, id: NodeId, data_type: DataType) -> NodeId {
        let node = self.out.graph[id].clone();
        match node.op {
            _ if node.data_type == data_type => id,
            Primitive::Map(func) if func != Func::Cast => {
                self.node(node.op, &node.operands, data_type, &node.shape)
            }
            _ => self.node(Primitive::Map(Func::Identity), &[id], data_type, &node.shape),
        }
    }
}

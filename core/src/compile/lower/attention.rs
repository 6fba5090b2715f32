//! Attention as one primitive.

use super::Lowering;
use crate::compile::rewrite;
use crate::graph::DataType;
use crate::kernel::primitive::{Argument, Attention, NodeId, Primitive, ScoreStep, count};

impl Lowering<'_> {
    pub(super) fn attention(&mut self, attention: &rewrite::MatchedAttention, shape: &[u32]) -> NodeId {
        let products = &self.network.descriptor(attention.products).shape;
        let (own_batch, &[m, n]) = products.split_last_chunk().expect("a product has two axes");
        let (batch, _) = shape.split_at(shape.len() - 2);
        // The kernel gives padding keys a weight of zero, but their values could be NaN, so those are masked.
        let rank = self.network.descriptor(attention.values).rank();
        let ([values], length) = self.factors_along([(attention.values, rank - 2)]);
        let [queries, keys] = [attention.queries, attention.keys].map(|value| self.factor(value));
        let [queries, keys, values] = [(queries, own_batch), (keys, own_batch), (values, batch)]
            .map(|(id, batch)| self.batched(id, batch));
        let mut operands = vec![queries, self.permute(keys, &[0, 2, 1]), self.permute(values, &[0, 2, 1])];
        let layouts = [0, 1, 2].map(|at| self.layout(operands[at], self.order_in_memory(operands[at])));
        let float16 = (attention.float16_weights || self.rounds_factors())
            && operands.iter().all(|&operand| self.out.graph.holds_float16(operand));

        let scores = [count(batch) as u32, m, n];
        let mut steps = Vec::new();
        for step in &attention.steps {
            let like = self.network.descriptor(step.like);
            let argument = |argument: &Option<_>| {
                let Some(value) = *argument else { return Argument::Score };
                let operand = match self.network.number(value) {
                    Some(number) => self.literal(self.data_type(self.id(value)), number),
                    None => self.id(value),
                };
                let operand = self.broadcast(operand, &like.shape);
                operands.push(self.reshape(operand, &scores));
                Argument::Operand(operands.len() - 1)
            };
            let arguments = step.arguments.iter().map(argument).collect();
            steps.push(ScoreStep { func: step.func, data_type: like.data_type, arguments });
        }
        let op = Primitive::Attend(
            Attention { layouts, steps, float16, zero_if_undefined: attention.zero_if_undefined }.into(),
        );
        let result = self.node(op, &operands, DataType::Float32, &[scores[0], m, shape[shape.len() - 1]]);
        self.out.graph.lengths.extend(length.map(|length| (result, length)));
        self.reshape(result, shape)
    }
}

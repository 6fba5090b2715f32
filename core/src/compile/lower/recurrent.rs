//! GRU and LSTM, unrolled.

use super::Lowering;
use crate::graph::{
    DataType, GruWeightLayout, LstmWeightLayout, Recurrence, RecurrentActivation, RecurrentDirection,
    UnaryOp, Value,
};
use crate::kernel::primitive::{Func, NodeId};

/// One direction of a recurrent operator, with the dimension for directions taken out of its operands.
struct Direction {
    /// The index of the direction in that dimension. `None` for a single cell, which has no such dimension.
    number: Option<u32>,
    recurrent_weight: NodeId,
    bias: Option<NodeId>,
    recurrent_bias: Option<NodeId>,
    hidden_size: u32,
}

impl Lowering<'_> {
    pub(super) fn gru(
        &mut self,
        cell: &Recurrence,
        reset_after: bool,
        layout: GruWeightLayout,
        [gate, candidate]: [RecurrentActivation; 2],
    ) -> Vec<NodeId> {
        let [update, reset] = if layout == GruWeightLayout::Zrn { [0, 1] } else { [1, 0] };
        self.unroll(cell, [cell.hidden_state], |this, direction, from_input, [hidden]| {
            let size = direction.hidden_size;
            let from_input = this.scale_and_shift(from_input, None, direction.bias);
            let from_hidden = |this: &mut Self, hidden, first: u32, gates: u32| {
                let weight = this.narrow(direction.recurrent_weight, 0, first * size, gates * size);
                let bias =
                    direction.recurrent_bias.map(|bias| this.narrow(bias, 0, first * size, gates * size));
                let product = this.row_products(hidden, weight);
                this.scale_and_shift(product, None, bias)
            };
            let gates = from_hidden(this, hidden, 0, if reset_after { 3 } else { 2 });
            let [update, reset] = [update, reset].map(|number| {
                let terms = [from_input, gates].map(|all| this.narrow(all, 1, number * size, size));
                let sum = this.map(Func::Add, terms);
                this.activate(gate, sum)
            });
            let own = this.narrow(from_input, 1, 2 * size, size);
            let sum = if reset_after {
                let carried = this.narrow(gates, 1, 2 * size, size);
                this.map(Func::Fma, [reset, carried, own])
            } else {
                let kept = this.map(Func::Mul, [reset, hidden]);
                let carried = from_hidden(this, kept, 2, 1);
                this.map(Func::Add, [own, carried])
            };
            let (new, one) = (this.activate(candidate, sum), this.float(1.0));
            let share = this.map(Func::Sub, [one, update]);
            let new = this.map(Func::Mul, [share, new]);
            [this.map(Func::Fma, [update, hidden, new])]
        })
    }

    pub(super) fn lstm(
        &mut self,
        cell: &Recurrence,
        cell_state: Option<Value>,
        peephole: Option<Value>,
        layout: LstmWeightLayout,
        [gate, candidate, output]: [RecurrentActivation; 3],
    ) -> Vec<NodeId> {
        // The places of the input, output and forget gates, which is the order of the peepholes.
        let (gates, new) = if layout == LstmWeightLayout::Iofg { ([0, 1, 2], 3) } else { ([0, 3, 1], 2) };
        self.unroll(cell, [cell.hidden_state, cell_state], |this, direction, from_input, [hidden, state]| {
            let size = direction.hidden_size;
            let from_hidden = this.row_products(hidden, direction.recurrent_weight);
            let products = this.map(Func::Add, [from_input, from_hidden]);
            let bias = match (direction.bias, direction.recurrent_bias) {
                (Some(a), Some(b)) => Some(this.map(Func::Add, [a, b])),
                (a, b) => a.or(b),
            };
            let all = this.scale_and_shift(products, None, bias);
            let peephole = peephole.map(|peephole| this.of_direction(peephole, direction.number));
            let [admit, emit, forget] = [0, 1, 2].map(|number| {
                let mut sum = this.narrow(all, 1, gates[number] * size, size);
                if let Some(peephole) = peephole {
                    let weight = this.narrow(peephole, 0, number as u32 * size, size);
                    sum = this.map(Func::Fma, [state, weight, sum]);
                }
                this.activate(gate, sum)
            });
            let new = this.narrow(all, 1, new * size, size);
            let new = this.activate(candidate, new);
            let new = this.map(Func::Mul, [admit, new]);
            let state = this.map(Func::Fma, [forget, state, new]);
            let shown = this.activate(output, state);
            [this.map(Func::Mul, [emit, shown]), state]
        })
    }

    /// Runs `step` for each time step. `step` receives the product of the input and the weights, and the
    /// states, of which the hidden state is first. Returns the final states, followed by the whole sequence
    /// if the operator asks for it.
    fn unroll<const N: usize>(
        &mut self,
        cell: &Recurrence,
        initial: [Option<Value>; N],
        step: impl Fn(&mut Self, &Direction, NodeId, [NodeId; N]) -> [NodeId; N],
    ) -> Vec<NodeId> {
        let input = self.id(cell.input);
        let (leading, &[batch, features]) =
            self.network.descriptor(cell.input).shape.split_last_chunk().expect("validated");
        let steps = leading.first().copied().unwrap_or(1);
        let rows = self.reshape(input, &[steps * batch, features]);
        let backwards: &[bool] = match cell.sequence.map(|sequence| sequence.direction) {
            None | Some(RecurrentDirection::Forward) => &[false],
            Some(RecurrentDirection::Backward) => &[true],
            Some(RecurrentDirection::Both) => &[false, true],
        };
        let (mut last, mut history) = (Vec::new(), vec![Vec::new(); steps as usize]);
        for (number, &backward) in (0..).zip(backwards) {
            let number = cell.sequence.map(|_| number);
            let recurrent_weight = self.of_direction(cell.recurrent_weight, number);
            let [bias, recurrent_bias] =
                [cell.bias, cell.recurrent_bias].map(|bias| bias.map(|bias| self.of_direction(bias, number)));
            let (gates, hidden_size) = (self.shape(recurrent_weight)[0], self.shape(recurrent_weight)[1]);
            let direction = Direction { number, recurrent_weight, bias, recurrent_bias, hidden_size };
            let mut states = initial.map(|state| match state {
                Some(state) => self.of_direction(state, number),
                None => {
                    let zero = self.literal(DataType::Float32, 0.0);
                    self.broadcast(zero, &[batch, hidden_size])
                }
            });
            // The input's products are taken for as many steps at once as fit in a binding.
            let weight = self.of_direction(cell.weight, number);
            let span = (self.traits.target.max_binding_bytes / (4 * u64::from(batch) * u64::from(gates)))
                .clamp(1, steps.into()) as u32;
            for count in 0..steps {
                let time = if backward { steps - 1 - count } else { count };
                let first = time / span * span;
                let inputs = self.narrow(rows, 0, first * batch, span.min(steps - first) * batch);
                let products = self.row_products(inputs, weight);
                let from_input = self.narrow(products, 0, (time - first) * batch, batch);
                states = step(self, &direction, from_input, states);
                history[time as usize].push(states[0]);
            }
            last.push(states);
        }

        let Some(sequence) = cell.sequence else { return last[0].to_vec() };
        let (data_type, directions) = (self.data_type(input), backwards.len() as u32);
        let mut results: Vec<NodeId> = (0..N)
            .map(|state| self.stack(last.iter().map(|states| states[state]), &[directions], data_type))
            .collect();
        if sequence.return_sequence {
            results.push(self.stack(history.into_iter().flatten(), &[steps, directions], data_type));
        }
        results
    }

    /// Stacks matrices along new `leading` axes.
    fn stack(
        &mut self,
        matrices: impl Iterator<Item = NodeId>,
        leading: &[u32],
        data_type: DataType,
    ) -> NodeId {
        let matrices: Vec<NodeId> = matrices.collect();
        let shape = self.shape(matrices[0]);
        let pieces = matrices.into_iter().map(|matrix| {
            let piece = self.reshape(matrix, &[1, shape[0], shape[1]]);
            self.retype(piece, data_type)
        });
        let pieces: Vec<NodeId> = pieces.collect();
        let joined = self.concat(&pieces, 0);
        self.reshape(joined, &[leading, &shape].concat())
    }

    fn of_direction(&mut self, operand: Value, number: Option<u32>) -> NodeId {
        let (id, Some(number)) = (self.id(operand), number) else { return self.id(operand) };
        let own = self.narrow(id, 0, number, 1);
        self.reshape(own, &self.shape(id)[1..])
    }

    fn activate(&mut self, activation: RecurrentActivation, x: NodeId) -> NodeId {
        let op = match activation {
            RecurrentActivation::Relu => UnaryOp::Relu,
            RecurrentActivation::Sigmoid => UnaryOp::Sigmoid,
            RecurrentActivation::Tanh => UnaryOp::Tanh,
        };
        self.unary(op, x)
    }
}

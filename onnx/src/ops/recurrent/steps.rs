//! A recurrent layer, written out step by step.

use webnn_core::graph::{RecurrentDirection, ReduceOp};

use super::{Cell, Layer};
use crate::fault::Result;
use crate::model::ElementType::Int32;
use crate::ops::indexing::reversed_within;
use crate::ops::quantization::Quantized;
use crate::tensor::Tensor;

impl<'g> Layer<'_, 'g> {
    pub(super) fn unrolled(&self) -> Result<Vec<Tensor<'g>>> {
        let passes =
            (0..self.activations.len() as i64).map(|pass| self.pass(pass)).collect::<Result<Vec<_>>>()?;
        let join = |output: usize| {
            Tensor::stack(
                &passes.iter().map(|pass| pass[output]).collect::<Vec<_>>(),
                usize::from(output == 0),
            )
        };
        (0..=self.states.len()).map(join).collect()
    }

    /// The outputs of one direction.
    fn pass(&self, pass: i64) -> Result<Vec<Tensor<'g>>> {
        let is_backward = pass == 1 || self.direction == RecurrentDirection::Backward;
        let lengths = self.lengths.map(|lengths| lengths.cast(Int32)?.along(0, 2)).transpose()?;
        let (Cell::QuantizedLstm, Some(lengths)) = (self.cell, lengths) else {
            return self.run(pass, self.x, lengths, is_backward);
        };
        // The rows of the batch are quantised together, so it matters which steps meet. As in ONNX Runtime,
        // each row starts at the first step, and nothing counts beyond the longest.
        let turn = |x| if is_backward { reversed_within(x, 0, lengths) } else { Ok(x) };
        let times = self.call.emitter.positions(self.x.shape()[0], 3)?;
        let is_unused = times.greater_or_equal(lengths.reduce(ReduceOp::Max, &[0], true)?)?;
        let mut outputs = self.run(pass, turn(self.x)?.replace(is_unused, 0.0)?, Some(lengths), false)?;
        outputs[0] = turn(outputs[0])?;
        Ok(outputs)
    }

    /// Takes every step of `x`. `lengths` is a column.
    fn run(
        &self,
        pass: i64,
        x: Tensor<'g>,
        lengths: Option<Tensor<'g>>,
        is_backward: bool,
    ) -> Result<Vec<Tensor<'g>>> {
        let steps = x.shape()[0];
        let projected = self.product(x, self.weights, pass, 8)?.add(self.biases[0].at(0, pass)?)?;
        let mut states = self.states.iter().map(|state| state.at(0, pass)).collect::<Result<Vec<_>>>()?;
        let mut sequence = Vec::new();
        for time in (0..steps).map(|step| if is_backward { steps - 1 - step } else { step }) {
            // A row that has ended adds nothing to the range of a quantised state.
            let hidden = sequence.last().filter(|_| self.cell == Cell::QuantizedLstm).unwrap_or(&states[0]);
            let recurrent = self.product(*hidden, self.recurrent_weights, pass, 10)?;
            let next = self.step(pass, projected.at(0, time)?, recurrent, &states)?;
            let is_live = lengths.map(|lengths| lengths.greater(time)).transpose()?;
            sequence.push(is_live.map_or(Ok(next[0]), |is_live| is_live.select(next[0], 0.0))?);
            for (state, next) in states.iter_mut().zip(next) {
                *state = is_live.map_or(Ok(next), |is_live| is_live.select(next, *state))?;
            }
        }
        if is_backward {
            sequence.reverse();
        }
        // A sequence without steps ends in zeros, whatever it began with.
        let nothing = (steps == 0).then(|| x.emitter().scalar(Int32, 0.0)).transpose()?;
        if let Some(lengths) = nothing.or(lengths) {
            let is_empty = lengths.lesser_or_equal(0.0)?;
            states = states.iter().map(|state| state.replace(is_empty, 0.0)).collect::<Result<_>>()?;
        }
        let all =
            if steps == 0 { states[0].unsqueeze(0)?.narrow(0, 0, 0)? } else { Tensor::stack(&sequence, 0)? };
        states.insert(0, all);
        Ok(states)
    }

    /// Multiplies by one direction's weights. If they are quantised, their scale is the input `scale`, and
    /// their zero point the next.
    fn product(&self, x: Tensor<'g>, weights: Tensor<'g>, pass: i64, scale: usize) -> Result<Tensor<'g>> {
        let values = weights.at(0, pass)?.transposed()?;
        if self.cell != Cell::QuantizedLstm {
            return x.matmul(values);
        }
        let parameter = |index| self.call.input(index)?.at(0, pass);
        Quantized::from_range(x)?.matmul(Quantized {
            values,
            scale: parameter(scale)?,
            zero_point: parameter(scale + 1)?,
        })
    }

    /// The next states. `input` has been through the weights and the bias, and `recurrent` through the weights.
    fn step(
        &self,
        pass: i64,
        input: Tensor<'g>,
        recurrent: Tensor<'g>,
        states: &[Tensor<'g>],
    ) -> Result<Vec<Tensor<'g>>> {
        let (call, hidden, activations) = (self.call, states[0], &self.activations[pass as usize]);
        let part =
            |x: Tensor<'g>, gate: i64| x.narrow(x.rank() - 1, gate * self.hidden_size, self.hidden_size);
        let bias = self.biases[1].at(0, pass)?;
        let recurrent = recurrent.add(bias)?;
        let sum = |gate| part(input, gate)?.add(part(recurrent, gate)?);
        let limit = call.float("clip", f64::INFINITY)?;
        let activate = |which: usize, x: Tensor<'g>| {
            activations[which].apply(if limit.is_finite() { x.max(-limit)?.min(limit)? } else { x })
        };
        match self.cell {
            Cell::Rnn => Ok(vec![activate(0, sum(0)?)?]),
            Cell::Gru => {
                let (update, reset) = (activate(0, sum(0)?)?, activate(0, sum(1)?)?);
                let recalled = match call.flag("linear_before_reset", false)? {
                    true => reset.mul(part(recurrent, 2)?)?,
                    false => {
                        let weights = part(self.recurrent_weights.at(0, pass)?.transposed()?, 2)?;
                        reset.mul(hidden)?.matmul(weights)?.add(part(bias, 2)?)?
                    }
                };
                let candidate = activate(1, part(input, 2)?.add(recalled)?)?;
                Ok(vec![update.subtract_from(1.0)?.mul(candidate)?.add(update.mul(hidden)?)?])
            }
            Cell::Lstm | Cell::QuantizedLstm => {
                let gate = |index, cell: Tensor<'g>| {
                    let peephole =
                        call.optional(7)?.map(|weights| cell.mul(part(weights.narrow(0, pass, 1)?, index)?));
                    activate(0, sum(index)?.add_optional(peephole.transpose()?)?)
                };
                let admit = gate(0, states[1])?;
                let keep = if call.flag("input_forget", false)? {
                    admit.subtract_from(1.0)?
                } else {
                    gate(2, states[1])?
                };
                let cell = keep.mul(states[1])?.add(admit.mul(activate(1, sum(3)?)?)?)?;
                Ok(vec![gate(1, cell)?.mul(activations[2].apply(cell)?)?, cell])
            }
        }
    }
}

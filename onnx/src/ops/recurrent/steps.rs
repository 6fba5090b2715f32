//! A recurrent layer, unrolled over time.

use webnn_core::graph::{RecurrentDirection, ReduceOp};

use super::{Cell, Layer};
use crate::fault::Result;
use crate::model::ElementType::Int32;
use crate::ops::indexing::{gather_elements, reversed_within};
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
    ///
    /// Every row starts at the first step and takes them all, and its outputs are picked by its length afterwards.
    fn pass(&self, pass: i64) -> Result<Vec<Tensor<'g>>> {
        let is_backward = pass == 1 || self.direction == RecurrentDirection::Backward;
        let steps = self.x.size(0);
        let lengths = self.lengths.map(|lengths| lengths.min(steps)?.cast(Int32)?.along(0, 2)).transpose()?;
        let turn = |x: Tensor<'g>| match lengths {
            _ if !is_backward => Ok(x),
            Some(lengths) => reversed_within(x, 0, lengths),
            None => x.reverse(0),
        };
        // A sequence without steps ends in zeros, whatever it began with.
        if steps == 0 {
            let zeros = self.call.emitter.filled(self.x.element_type(), &self.states[0].shape()[1..], 0.0)?;
            return Ok([vec![zeros.unsqueeze(0)?.narrow(0, 0, 0)?], vec![zeros; self.states.len()]].concat());
        }
        let Some(lengths) = lengths else {
            let history = self.run(pass, turn(self.x)?, None)?;
            let sequence = turn(Tensor::stack(&history[0], 0)?)?;
            return Ok([sequence].into_iter().chain(history.iter().map(|all| all[all.len() - 1])).collect());
        };

        // The rows of the batch may share one quantisation range. As in ONNX Runtime, steps beyond the
        // longest sequence are zeroed so that they do not affect it.
        let times = self.call.emitter.positions(steps, 3)?;
        let is_unused = times.greater_or_equal(lengths.reduce(ReduceOp::Max, &[0], true)?)?;
        let history = self.run(pass, turn(self.x)?.replace(is_unused, 0.0)?, Some(lengths))?;
        let history = history.iter().map(|all| Tensor::stack(all, 0)).collect::<Result<Vec<_>>>()?;
        let mut outputs = vec![turn(history[0])?.replace(times.greater_or_equal(lengths)?, 0.0)?];
        for all in history {
            let last = gather_elements(all, 0, lengths.sub(1.0)?.expand(&all.shape_with(0, 1))?)?;
            outputs.push(last.squeeze(0)?.replace(lengths.lesser_or_equal(0.0)?, 0.0)?);
        }
        Ok(outputs)
    }

    /// Each state after every step of `x`. `lengths` is a column.
    fn run(&self, pass: i64, x: Tensor<'g>, lengths: Option<Tensor<'g>>) -> Result<Vec<Vec<Tensor<'g>>>> {
        let projected = self.product(x, self.weights, pass, 8)?.add(self.biases[0].at(0, pass)?)?;
        let mut states = self.states.iter().map(|state| state.at(0, pass)).collect::<Result<Vec<_>>>()?;
        let mut history = vec![Vec::new(); states.len()];
        for time in 0..x.size(0) {
            // A row that has ended adds nothing to the range of a quantised state.
            let hidden = match lengths.filter(|_| self.cell == Cell::QuantizedLstm && time > 0) {
                Some(lengths) => states[0].replace(lengths.lesser(time)?, 0.0)?,
                None => states[0],
            };
            let recurrent = self.product(hidden, self.recurrent_weights, pass, 10)?;
            states = self.step(pass, projected.at(0, time)?, recurrent, &states)?;
            history.iter_mut().zip(&states).for_each(|(all, &state)| all.push(state));
        }
        Ok(history)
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

//! RNN, GRU and LSTM: WebNN's operators where they mean the same, and otherwise step by step.

use webnn_core::graph::{GruOptions, LstmOptions, Operand, RecurrentActivation, RecurrentDirection};

use super::Operator::{self, Many};
use super::{Call, activation};
use crate::fault::{Result, ensure, refuse};
use crate::model::ElementType::Int32;
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "GRU" => Many(|call| Layer::new(call, Cell::Gru)?.import()),
        "LSTM" => Many(|call| Layer::new(call, Cell::Lstm)?.import()),
        "RNN" => Many(|call| Layer::new(call, Cell::Rnn)?.import()),
        _ => return None,
    })
}

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Rnn,
    Gru,
    Lstm,
}

#[derive(Clone, PartialEq)]
struct Activation {
    /// In lower case.
    name: String,
    alpha: f64,
    beta: f64,
}

/// A node's inputs, with time first and every default filled in.
struct Layer<'c, 'g> {
    call: &'c Call<'g>,
    cell: Cell,
    direction: RecurrentDirection,
    hidden_size: i64,
    x: Tensor<'g>,
    weights: Tensor<'g>,
    recurrent_weights: Tensor<'g>,
    /// For the input, and for the hidden state.
    biases: [Tensor<'g>; 2],
    /// The hidden state, and an LSTM's cell state.
    states: Vec<Tensor<'g>>,
    /// Absent if every sequence is whole.
    lengths: Option<Tensor<'g>>,
    /// For each direction.
    activations: Vec<Vec<Activation>>,
}

impl<'c, 'g> Layer<'c, 'g> {
    fn new(call: &'c Call<'g>, cell: Cell) -> Result<Self> {
        let time_first = |x: Tensor<'g>| if call.flag("layout", false)? { x.move_axis(1, 0) } else { Ok(x) };
        let (x, weights, recurrent_weights) = (time_first(call.input(0)?)?, call.input(1)?, call.input(2)?);
        let (direction, directions) =
            match call.choice("direction", &["forward", "reverse", "bidirectional"])? {
                "forward" => (RecurrentDirection::Forward, 1),
                "reverse" => (RecurrentDirection::Backward, 1),
                _ => (RecurrentDirection::Both, 2),
            };
        let (gates, defaults): (i64, &[&str]) = match cell {
            Cell::Rnn => (1, &["tanh"]),
            Cell::Gru => (3, &["sigmoid", "tanh"]),
            Cell::Lstm => (4, &["sigmoid", "tanh", "tanh"]),
        };
        let ([steps, batch, input_size], [_, _, hidden_size]) = (x.sizes()?, recurrent_weights.sizes()?);
        let width = gates * hidden_size;
        ensure!(
            weights.shape() == [directions, width, input_size]
                && recurrent_weights.shape() == [directions, width, hidden_size],
            "the weights {weights} and {recurrent_weights} do not fit {x} in {directions} directions"
        );
        let or_zeros = |given: Option<Tensor<'g>>, shape: &[i64]| match given {
            Some(given) if given.shape() != shape => refuse!("{given} must have the shape {shape:?}"),
            Some(given) => Ok(given),
            None => call.emitter.filled(x.element_type(), shape, 0.0),
        };
        let biases = or_zeros(call.optional(3)?, &[directions, 2 * width])?;
        let state = |index| {
            or_zeros(call.optional(index)?.map(time_first).transpose()?, &[directions, batch, hidden_size])
        };
        let is_whole =
            |lengths: &Tensor| lengths.ints("").is_ok_and(|all| all.iter().all(|&length| length == steps));
        Ok(Self {
            call,
            cell,
            direction,
            hidden_size,
            x,
            weights,
            recurrent_weights,
            biases: [biases.narrow(1, 0, width)?, biases.narrow(1, width, width)?],
            states: (5..if cell == Cell::Lstm { 7 } else { 6 }).map(state).collect::<Result<_>>()?,
            lengths: call.optional(4)?.filter(|lengths| !is_whole(lengths)),
            activations: activations(call, defaults, directions as usize)?,
        })
    }

    /// The sequence of hidden states, then the last of each state.
    fn import(&self) -> Result<Vec<Tensor<'g>>> {
        let mut outputs = match self.native_activations()? {
            Some(activations) => self.native(activations)?,
            None => self.unrolled()?,
        };
        if self.call.flag("layout", false)? {
            for output in &mut outputs {
                *output = output.move_axis(output.axis(-2)?, 0)?;
            }
        }
        Ok(outputs)
    }

    /// Present if WebNN's operator computes what the node asks for. Its output gate peeps at the old
    /// cell state where ONNX's peeps at the new one, so peepholes are beyond it.
    fn native_activations(&self) -> Result<Option<Vec<RecurrentActivation>>> {
        let is_plain = self.cell != Cell::Rnn
            && self.lengths.is_none()
            && self.call.optional(7)?.is_none()
            && !self.call.attributes.contains_key("clip")
            && !self.call.flag("input_forget", false)?
            && self.activations.first() == self.activations.last();
        let native = |activation: &Activation| match activation.name.as_str() {
            "relu" => Some(RecurrentActivation::Relu),
            "sigmoid" => Some(RecurrentActivation::Sigmoid),
            "tanh" => Some(RecurrentActivation::Tanh),
            _ => None,
        };
        Ok(if is_plain { self.activations[0].iter().map(native).collect() } else { None })
    }

    fn native(&self, activations: Vec<RecurrentActivation>) -> Result<Vec<Tensor<'g>>> {
        let some = |tensor: Tensor| -> Result<Option<Operand>> { Ok(Some(tensor.operand()?.clone())) };
        let (x, weights, recurrent) =
            (self.x.operand()?, self.weights.operand()?, self.recurrent_weights.operand()?);
        let (bias, recurrent_bias, initial_hidden_state) =
            (some(self.biases[0])?, some(self.biases[1])?, some(self.states[0])?);
        let (steps, hidden_size) = (self.x.shape()[0] as u32, self.hidden_size as u32);
        let (label, direction, activations) =
            (self.call.emitter.label().into(), self.direction, Some(activations));
        let mut results = if self.cell == Cell::Gru {
            let reset_after = self.call.flag("linear_before_reset", false)?;
            let options = GruOptions {
                label,
                bias,
                recurrent_bias,
                initial_hidden_state,
                reset_after,
                return_sequence: true,
                direction,
                activations,
                ..Default::default()
            };
            self.call.emitter.builder().gru(x, weights, recurrent, steps, hidden_size, &options)?
        } else {
            let initial_cell_state = some(self.states[1])?;
            let options = LstmOptions {
                label,
                bias,
                recurrent_bias,
                initial_hidden_state,
                initial_cell_state,
                return_sequence: true,
                direction,
                activations,
                ..Default::default()
            };
            self.call.emitter.builder().lstm(x, weights, recurrent, steps, hidden_size, &options)?
        };
        results.rotate_right(1);
        results.into_iter().map(|result| Tensor::computed_from(&[self.x], result)).collect()
    }

    fn unrolled(&self) -> Result<Vec<Tensor<'g>>> {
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
        let steps = self.x.shape()[0];
        let is_backward = pass == 1 || self.direction == RecurrentDirection::Backward;
        let projected =
            self.x.matmul(self.weights.at(0, pass)?.transposed()?)?.add(self.biases[0].at(0, pass)?)?;
        let lengths = self.lengths.map(|lengths| lengths.cast(Int32)?.along(0, 2)).transpose()?;
        let mut states = self.states.iter().map(|state| state.at(0, pass)).collect::<Result<Vec<_>>>()?;
        let mut sequence = Vec::new();
        for time in (0..steps).map(|step| if is_backward { steps - 1 - step } else { step }) {
            let next = self.step(pass, projected.at(0, time)?, &states)?;
            let is_live = lengths.map(|lengths| lengths.greater(time)).transpose()?;
            sequence.push(is_live.map_or(Ok(next[0]), |is_live| is_live.select(next[0], 0.0))?);
            for (state, next) in states.iter_mut().zip(next) {
                *state = is_live.map_or(Ok(next), |is_live| is_live.select(next, *state))?;
            }
        }
        if is_backward {
            sequence.reverse();
        }
        states.insert(0, Tensor::stack(&sequence, 0)?);
        Ok(states)
    }

    /// The next states. `input` has been through the weights and the bias.
    fn step(&self, pass: i64, input: Tensor<'g>, states: &[Tensor<'g>]) -> Result<Vec<Tensor<'g>>> {
        let (call, hidden, activations) = (self.call, states[0], &self.activations[pass as usize]);
        let part =
            |x: Tensor<'g>, gate: i64| x.narrow(x.rank() - 1, gate * self.hidden_size, self.hidden_size);
        let (weights, bias) =
            (self.recurrent_weights.at(0, pass)?.transposed()?, self.biases[1].at(0, pass)?);
        let recurrent = hidden.matmul(weights)?.add(bias)?;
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
                    false => reset.mul(hidden)?.matmul(part(weights, 2)?)?.add(part(bias, 2)?)?,
                };
                let candidate = activate(1, part(input, 2)?.add(recalled)?)?;
                Ok(vec![update.subtract_from(1.0)?.mul(candidate)?.add(update.mul(hidden)?)?])
            }
            Cell::Lstm => {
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

/// The functions of each direction. Each takes the next alpha and beta only if it has a use for them.
fn activations(call: &Call, defaults: &[&str], directions: usize) -> Result<Vec<Vec<Activation>>> {
    let count = defaults.len() * directions;
    let names = match call.texts("activations")?.filter(|names| !names.is_empty()) {
        Some(names) => names.iter().take(count).map(|name| crate::abridged(name)).collect(),
        None => defaults.repeat(directions),
    };
    ensure!(names.len() == count, "it has {} activations, not {count}", names.len());
    let mut alphas = call.floats("activation_alpha")?.unwrap_or_default().into_iter();
    let mut betas = call.floats("activation_beta")?.unwrap_or_default().into_iter();
    let mut parse = |name: &&str| {
        let name = name.to_lowercase();
        let (alpha, beta) = match name.as_str() {
            "affine" => (Some(1.0), Some(0.0)),
            "scaledtanh" => (Some(1.0), Some(1.0)),
            "hardsigmoid" => (Some(0.2), Some(0.5)),
            "leakyrelu" => (Some(0.01), None),
            "elu" | "thresholdedrelu" => (Some(1.0), None),
            _ => (None, None),
        };
        let alpha = alpha.map_or(0.0, |default| alphas.next().unwrap_or(default));
        Activation { name, alpha, beta: beta.map_or(0.0, |default| betas.next().unwrap_or(default)) }
    };
    Ok(names.chunks(defaults.len()).map(|names| names.iter().map(&mut parse).collect()).collect())
}

impl Activation {
    fn apply<'g>(&self, x: Tensor<'g>) -> Result<Tensor<'g>> {
        match self.name.as_str() {
            "affine" => x.mul(self.alpha)?.add(self.beta),
            "elu" => activation::elu(x, self.alpha),
            "hardsigmoid" => activation::hard_sigmoid(x, self.alpha, self.beta),
            "leakyrelu" => activation::leaky_relu(x, self.alpha),
            "relu" => x.relu(),
            "scaledtanh" => x.mul(self.beta)?.tanh()?.mul(self.alpha),
            "sigmoid" => x.sigmoid(),
            "softplus" => activation::softplus(x),
            "softsign" => activation::softsign(x),
            "tanh" => x.tanh(),
            "thresholdedrelu" => activation::thresholded_relu(x, self.alpha),
            name => refuse!("there is no activation {name:?}"),
        }
    }
}

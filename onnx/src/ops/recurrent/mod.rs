//! RNN, GRU and LSTM. They use WebNN's operators where the semantics match, and are unrolled otherwise.

mod steps;

use webnn_core::graph::{GruOptions, LstmOptions, Operand, RecurrentActivation, RecurrentDirection};

use super::Call;
use super::Operator::{self, Many};
use super::activation::Activation;
use crate::fault::{Result, ensure, refuse};
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "GRU" => Many(|call| Layer::new(call, Cell::Gru)?.import()),
        "LSTM" => Many(|call| Layer::new(call, Cell::Lstm)?.import()),
        "RNN" => Many(|call| Layer::new(call, Cell::Rnn)?.import()),
        _ => return None,
    })
}

pub fn find_contributed<'g>(name: &str) -> Option<Operator<'g>> {
    (name == "DynamicQuantizeLSTM").then_some(Many(|call| Layer::new(call, Cell::QuantizedLstm)?.import()))
}

#[derive(Clone, Copy, PartialEq)]
enum Cell {
    Rnn,
    Gru,
    Lstm,
    /// Its weights are 8-bit integers, and what they multiply is quantised by its range first.
    QuantizedLstm,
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
        let rows_first = |x: Tensor<'g>| if cell == Cell::QuantizedLstm { x.transposed() } else { Ok(x) };
        let x = time_first(call.input(0)?)?;
        let (weights, recurrent_weights) = (rows_first(call.input(1)?)?, rows_first(call.input(2)?)?);
        let (direction, directions) =
            match call.choice("direction", &["forward", "reverse", "bidirectional"])? {
                "forward" => (RecurrentDirection::Forward, 1),
                "reverse" => (RecurrentDirection::Backward, 1),
                _ => (RecurrentDirection::Both, 2),
            };
        let (gates, defaults): (i64, &[&str]) = match cell {
            Cell::Rnn => (1, &["tanh"]),
            Cell::Gru => (3, &["sigmoid", "tanh"]),
            Cell::Lstm | Cell::QuantizedLstm => (4, &["sigmoid", "tanh", "tanh"]),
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
            states: (5..if gates == 4 { 7 } else { 6 }).map(state).collect::<Result<_>>()?,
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

    /// Returns the activations if WebNN's operator computes what the node asks for. Peepholes rule it out,
    /// because WebNN's output gate reads the old cell state and ONNX's reads the new one.
    fn native_activations(&self) -> Result<Option<Vec<RecurrentActivation>>> {
        let is_plain = matches!(self.cell, Cell::Gru | Cell::Lstm)
            && !self.x.is_empty()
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
        let (steps, hidden_size) = (self.x.size(0) as u32, self.hidden_size as u32);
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
        let uses = match name.to_lowercase().as_str() {
            "affine" | "hardsigmoid" | "scaledtanh" => 2,
            "elu" | "leakyrelu" | "thresholdedrelu" => 1,
            _ => 0,
        };
        let alpha = if uses >= 1 { alphas.next() } else { None };
        Activation::new(name, alpha, if uses == 2 { betas.next() } else { None })
    };
    Ok(names.chunks(defaults.len()).map(|names| names.iter().map(&mut parse).collect()).collect())
}

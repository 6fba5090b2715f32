//! GRU and LSTM, as single cells and over sequences.

use super::{Builder, check};
use crate::Result;
use crate::graph::RecurrentActivation::{self, Sigmoid, Tanh};
use crate::graph::invalid::Checked;
use crate::graph::{
    Descriptor, GruCellOptions, GruOptions, GruWeightLayout, Invalid, LstmCellOptions, LstmOptions,
    LstmWeightLayout, MAX_DIMENSION, Operand, Operator, Recurrence, RecurrentDirection, Sequence,
};

impl Builder {
    /// Gives the last hidden state, then every hidden state if `return_sequence` is set.
    pub fn gru(
        &mut self,
        input: &Operand,
        weight: &Operand,
        recurrent_weight: &Operand,
        steps: u32,
        hidden_size: u32,
        options: &GruOptions,
    ) -> Result<Vec<Operand>> {
        let GruOptions { direction, return_sequence, .. } = *options;
        let biases = [options.bias.as_ref(), options.recurrent_bias.as_ref()];
        let hidden_state = options.initial_hidden_state.as_ref();
        let sequence = Some((steps, Sequence { direction, return_sequence }));
        let cell =
            CellArguments { input, weight, recurrent_weight, biases, hidden_state, hidden_size, sequence };
        let operands = [&cell.required()[..], &biases, &[hidden_state]].concat();
        self.node_with_results("gru", &options.label, &operands, || {
            cell.gru(options.reset_after, options.layout, &options.activations)
        })
    }

    pub fn gru_cell(
        &mut self,
        input: &Operand,
        weight: &Operand,
        recurrent_weight: &Operand,
        hidden_state: &Operand,
        hidden_size: u32,
        options: &GruCellOptions,
    ) -> Result<Operand> {
        let biases = [options.bias.as_ref(), options.recurrent_bias.as_ref()];
        let hidden_state = Some(hidden_state);
        let cell = CellArguments {
            input,
            weight,
            recurrent_weight,
            biases,
            hidden_state,
            hidden_size,
            sequence: None,
        };
        let operands = [&cell.required()[..], &[hidden_state], &biases].concat();
        let infer = || cell.gru(options.reset_after, options.layout, &options.activations);
        Ok(self.node_with_results("gruCell", &options.label, &operands, infer)?.swap_remove(0))
    }

    /// Gives the last hidden state, the last cell state, then every hidden state if `return_sequence` is set.
    pub fn lstm(
        &mut self,
        input: &Operand,
        weight: &Operand,
        recurrent_weight: &Operand,
        steps: u32,
        hidden_size: u32,
        options: &LstmOptions,
    ) -> Result<Vec<Operand>> {
        let LstmOptions { direction, return_sequence, .. } = *options;
        let biases = [options.bias.as_ref(), options.recurrent_bias.as_ref()];
        let [peephole, hidden_state, cell_state] =
            [&options.peephole_weight, &options.initial_hidden_state, &options.initial_cell_state]
                .map(Option::as_ref);
        let sequence = Some((steps, Sequence { direction, return_sequence }));
        let cell =
            CellArguments { input, weight, recurrent_weight, biases, hidden_state, hidden_size, sequence };
        let operands = [&cell.required()[..], &biases, &[peephole, hidden_state, cell_state]].concat();
        self.node_with_results("lstm", &options.label, &operands, || {
            cell.lstm(cell_state, peephole, options.layout, &options.activations)
        })
    }

    /// Gives the hidden state and the cell state.
    #[expect(clippy::too_many_arguments, reason = "the specification's signature")]
    pub fn lstm_cell(
        &mut self,
        input: &Operand,
        weight: &Operand,
        recurrent_weight: &Operand,
        hidden_state: &Operand,
        cell_state: &Operand,
        hidden_size: u32,
        options: &LstmCellOptions,
    ) -> Result<Vec<Operand>> {
        let biases = [options.bias.as_ref(), options.recurrent_bias.as_ref()];
        let (hidden_state, cell_state, peephole) =
            (Some(hidden_state), Some(cell_state), options.peephole_weight.as_ref());
        let cell = CellArguments {
            input,
            weight,
            recurrent_weight,
            biases,
            hidden_state,
            hidden_size,
            sequence: None,
        };
        let operands = [&cell.required()[..], &[hidden_state, cell_state], &biases, &[peephole]].concat();
        self.node_with_results("lstmCell", &options.label, &operands, || {
            cell.lstm(cell_state, peephole, options.layout, &options.activations)
        })
    }
}

/// The arguments that all four operators share.
struct CellArguments<'a> {
    input: &'a Operand,
    weight: &'a Operand,
    recurrent_weight: &'a Operand,
    /// The bias and the recurrent bias.
    biases: [Option<&'a Operand>; 2],
    hidden_state: Option<&'a Operand>,
    hidden_size: u32,
    /// With the number of steps.
    sequence: Option<(u32, Sequence)>,
}

impl<'a> CellArguments<'a> {
    fn required(&self) -> [Option<&'a Operand>; 3] {
        [self.input, self.weight, self.recurrent_weight].map(Some)
    }

    fn gru(
        &self,
        reset_after: bool,
        layout: GruWeightLayout,
        activations: &Option<Vec<RecurrentActivation>>,
    ) -> Checked<(Operator, Vec<Descriptor>)> {
        let cell = self.check(3)?;
        let activations = check::array("activations", activations)?.unwrap_or([Sigmoid, Tanh]);
        Ok((Operator::Gru { cell, reset_after, layout, activations }, self.results(1)))
    }

    fn lstm(
        &self,
        cell_state: Option<&Operand>,
        peephole_weight: Option<&Operand>,
        layout: LstmWeightLayout,
        activations: &Option<Vec<RecurrentActivation>>,
    ) -> Checked<(Operator, Vec<Descriptor>)> {
        let cell = self.check(4)?;
        let name = if self.sequence.is_some() { "initialCellState" } else { "cellState" };
        check::shape(name, cell_state, &self.state_shape())?;
        check::shape("peepholeWeight", peephole_weight, &self.per_direction(&[3 * self.hidden_size]))?;
        let activations = check::array("activations", activations)?.unwrap_or([Sigmoid, Tanh, Tanh]);
        let [cell_state, peephole_weight] =
            [cell_state, peephole_weight].map(|each| each.map(Operand::value));
        Ok((Operator::Lstm { cell, cell_state, peephole_weight, layout, activations }, self.results(2)))
    }

    fn check(&self, gates: u32) -> Checked<Recurrence> {
        let limit = MAX_DIMENSION / (2 * gates);
        if !(1..=limit).contains(&self.hidden_size) {
            return Err(Invalid::HiddenSize { size: self.hidden_size, limit });
        }
        let (rows, shape) = (gates * self.hidden_size, self.input.shape());
        if let Some((steps, _)) = self.sequence
            && steps != shape[0]
        {
            return Err(Invalid::Steps { steps, actual: shape[0] });
        }
        check::shape("weight", self.weight, &self.per_direction(&[rows, shape[shape.len() - 1]]))?;
        check::shape(
            "recurrentWeight",
            self.recurrent_weight,
            &self.per_direction(&[rows, self.hidden_size]),
        )?;
        check::shape("bias", self.biases[0], &self.per_direction(&[rows]))?;
        check::shape("recurrentBias", self.biases[1], &self.per_direction(&[rows]))?;
        let name = if self.sequence.is_some() { "initialHiddenState" } else { "hiddenState" };
        check::shape(name, self.hidden_state, &self.state_shape())?;
        Ok(Recurrence {
            input: self.input.value(),
            weight: self.weight.value(),
            recurrent_weight: self.recurrent_weight.value(),
            bias: self.biases[0].map(Operand::value),
            recurrent_bias: self.biases[1].map(Operand::value),
            hidden_state: self.hidden_state.map(Operand::value),
            sequence: self.sequence.map(|(_, sequence)| sequence),
        })
    }

    /// `shape`, after a dimension for the directions unless this is a single cell.
    fn per_direction(&self, shape: &[u32]) -> Vec<u32> {
        let directions = self.sequence.map(|(_, sequence)| sequence.direction.count());
        [directions.as_slice(), shape].concat()
    }

    fn state_shape(&self) -> Vec<u32> {
        self.per_direction(&[self.input.shape()[self.input.rank() - 2], self.hidden_size])
    }

    fn results(&self, states: usize) -> Vec<Descriptor> {
        let shape = self.state_shape();
        let mut results = vec![self.input.with_shape(shape.as_slice()); states];
        if let Some((steps, Sequence { return_sequence: true, .. })) = self.sequence {
            results.push(self.input.with_shape([&[steps], shape.as_slice()].concat()));
        }
        results
    }
}

impl RecurrentDirection {
    /// How many passes are made over the sequence.
    pub const fn count(self) -> u32 {
        if matches!(self, Self::Both) { 2 } else { 1 }
    }
}

//! GRU and LSTM. A cell is a sequence of one step in one direction.

use webnn_core::graph::{
    DataType, GruWeightLayout, LstmWeightLayout, Operator, Recurrence, RecurrentActivation,
    RecurrentDirection, Value,
};

use super::{Evaluation, Real, Tensor};

type Vector = Vec<Real>;

/// The hidden state, the cell state of an LSTM, and the sequence if it is wanted.
pub fn evaluate(evaluation: &Evaluation, operator: &Operator, cell: Recurrence) -> Vec<Tensor> {
    let input = evaluation.tensor(cell.input);
    let &[batches, features] = input.shape.last_chunk().unwrap();
    let steps = input.elements.len() / (batches * features);
    let size = *evaluation.tensor(cell.recurrent_weight).shape.last().unwrap();
    let direction = cell.sequence.map_or(RecurrentDirection::Forward, |sequence| sequence.direction);
    let directions = if direction == RecurrentDirection::Both { 2 } else { 1 };
    let float16 = evaluation.network.descriptor(cell.input).data_type == DataType::Float16;
    let initial_cell_state =
        if let Operator::Lstm { cell_state, .. } = *operator { cell_state } else { None };

    let (mut last, mut history) = (Vec::new(), Vec::new());
    for pass in 0..directions {
        let layer = Layer { evaluation, cell, pass, directions, size };
        for batch in 0..batches {
            let mut state =
                [cell.hidden_state, initial_cell_state].map(|state| layer.row(state, batch, size));
            let mut hidden = vec![Vector::new(); steps];
            for step in 0..steps {
                let backward = pass == 1 || direction == RecurrentDirection::Backward;
                let time = if backward { steps - 1 - step } else { step };
                let x = input.elements[(time * batches + batch) * features..][..features].iter();
                state = layer.step(operator, &x.map(|x| x.real()).collect::<Vector>(), &state);
                hidden[time] = state[0].clone();
                if float16 && step + 1 < steps {
                    state.iter_mut().flatten().for_each(|x| *x = x.maybe_float16());
                }
            }
            last.push(state);
            history.push(hidden);
        }
    }

    let states = if matches!(operator, Operator::Lstm { .. }) { 2 } else { 1 };
    let state = |which: usize| Tensor::generate(&[last.len(), size], |at| last[at[0]][which][at[1]]);
    let sequence = cell.sequence.filter(|sequence| sequence.return_sequence);
    let sequence =
        sequence.map(|_| Tensor::generate(&[steps, last.len(), size], |at| history[at[1]][at[0]][at[2]]));
    (0..states).map(state).chain(sequence).collect()
}

/// The weights of one direction.
struct Layer<'a> {
    evaluation: &'a Evaluation<'a>,
    cell: Recurrence,
    pass: usize,
    directions: usize,
    size: usize,
}

impl Layer<'_> {
    fn step(&self, operator: &Operator, x: &[Real], [hidden, memory]: &[Vector; 2]) -> [Vector; 2] {
        let Recurrence { weight, bias, recurrent_weight, recurrent_bias, .. } = self.cell;
        let forward = |gate| self.affine(weight, bias, gate, x);
        let recurrent = |gate, hidden: &[Real]| self.affine(recurrent_weight, recurrent_bias, gate, hidden);
        let both = |gate| zip(&forward(gate), &recurrent(gate, hidden), |a, b| Real::sum([a, b]));
        let times = |a: &[Real], b: &[Real]| zip(a, b, |a, b| a * b);
        let plus = |a: &[Real], b: &[Real]| zip(a, b, |a, b| a + b);
        match *operator {
            Operator::Gru { reset_after, layout, activations: [gate, candidate], .. } => {
                let order = if layout == GruWeightLayout::Zrn { [0, 1] } else { [1, 0] };
                let [update, reset] = order.map(|position| activate(gate, &both(position)));
                let past = if reset_after {
                    times(&reset, &recurrent(2, hidden))
                } else {
                    recurrent(2, &times(&reset, hidden))
                };
                let new = activate(candidate, &plus(&forward(2), &past));
                let rest = zip(&update, &new, |update, new| (Real::exact(1) - update) * new);
                [plus(&times(&update, hidden), &rest), Vector::new()]
            }
            Operator::Lstm { peephole_weight, layout, activations: [gate, candidate, squash], .. } => {
                let [i, o, f, g] = if layout == LstmWeightLayout::Iofg { [0, 1, 2, 3] } else { [0, 3, 1, 2] };
                // The peepholes are always in the order i, o, f, and all three see the old cell state.
                let [input, output, forget] = [(i, 0), (o, 1), (f, 2)].map(|(position, peephole)| {
                    let peeped = times(&self.row(peephole_weight, peephole, self.size), memory);
                    activate(gate, &plus(&both(position), &peeped))
                });
                let memory = plus(&times(&forget, memory), &times(&input, &activate(candidate, &both(g))));
                [times(&output, &activate(squash, &memory)), memory]
            }
            _ => unreachable!(),
        }
    }

    /// One gate's rows of `weight` times `x`, plus its part of `bias`.
    fn affine(&self, weight: Value, bias: Option<Value>, gate: usize, x: &[Real]) -> Vector {
        let unit = |(unit, bias)| {
            let row = self.row(Some(weight), gate * self.size + unit, x.len());
            Real::sum(zip(&row, x, |a, b| a * b).into_iter().chain([bias]))
        };
        self.row(bias, gate, self.size).into_iter().enumerate().map(unit).collect()
    }

    /// A row of this direction's part of `operand`, or zeros if it is absent.
    fn row(&self, operand: Option<Value>, row: usize, length: usize) -> Vector {
        let Some(operand) = operand else { return vec![Real::exact(0); length] };
        let elements = &self.evaluation.tensor(operand).elements;
        let start = elements.len() / self.directions * self.pass + row * length;
        elements[start..][..length].iter().map(|element| element.real()).collect()
    }
}

fn zip(a: &[Real], b: &[Real], f: impl Fn(Real, Real) -> Real) -> Vector {
    a.iter().zip(b).map(|(&a, &b)| f(a, b)).collect()
}

fn activate(activation: RecurrentActivation, values: &[Real]) -> Vector {
    let one = |&x: &Real| match activation {
        RecurrentActivation::Relu => x.max(Real::exact(0)),
        RecurrentActivation::Sigmoid => x.sigmoid(),
        RecurrentActivation::Tanh => x.tanh(),
    };
    values.iter().map(one).collect()
}

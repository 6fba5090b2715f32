//! The recurrent operators.

use webnn_core::graph;

use super::enums::{
    WNNGruWeightLayout, WNNLstmWeightLayout, WNNRecurrentNetworkActivation, WNNRecurrentNetworkDirection,
};
use crate::abi::{Array, Nullable, Unchecked, WNNBool};
use crate::builder::WNNGraphBuilder;
use crate::operand::{WNNOperand, WNNOperandList};

options! {
    /// The options of wnnGraphBuilderGru().
    #[mirrors(graph::GruOptions)]
    pub struct WNNGruOptions {
        bias: Nullable<WNNOperand>,
        recurrent_bias: Nullable<WNNOperand>,
        /// Zeros if absent.
        initial_hidden_state: Nullable<WNNOperand>,
        /// Whether the reset gate applies after the matrix product.
        #[cfg_attr(codegen, default(true))]
        reset_after: WNNBool,
        /// Whether to add a result with the hidden state of every step.
        return_sequence: WNNBool,
        #[cfg_attr(codegen, default(Forward))]
        direction: Unchecked<WNNRecurrentNetworkDirection>,
        #[cfg_attr(codegen, default(Zrn))]
        layout: Unchecked<WNNGruWeightLayout>,
        /// Sigmoid and tanh if absent.
        activations: Array<Unchecked<WNNRecurrentNetworkActivation>>,
    }

    /// The options of wnnGraphBuilderGruCell().
    #[mirrors(graph::GruCellOptions)]
    pub struct WNNGruCellOptions {
        bias: Nullable<WNNOperand>,
        recurrent_bias: Nullable<WNNOperand>,
        /// Whether the reset gate applies after the matrix product.
        #[cfg_attr(codegen, default(true))]
        reset_after: WNNBool,
        #[cfg_attr(codegen, default(Zrn))]
        layout: Unchecked<WNNGruWeightLayout>,
        /// Sigmoid and tanh if absent.
        activations: Array<Unchecked<WNNRecurrentNetworkActivation>>,
    }

    /// The options of wnnGraphBuilderLstm().
    #[mirrors(graph::LstmOptions)]
    pub struct WNNLstmOptions {
        bias: Nullable<WNNOperand>,
        recurrent_bias: Nullable<WNNOperand>,
        peephole_weight: Nullable<WNNOperand>,
        /// Zeros if absent.
        initial_hidden_state: Nullable<WNNOperand>,
        /// Zeros if absent.
        initial_cell_state: Nullable<WNNOperand>,
        /// Whether to add a result with the hidden state of every step.
        return_sequence: WNNBool,
        #[cfg_attr(codegen, default(Forward))]
        direction: Unchecked<WNNRecurrentNetworkDirection>,
        #[cfg_attr(codegen, default(Iofg))]
        layout: Unchecked<WNNLstmWeightLayout>,
        /// Sigmoid, tanh and tanh if absent.
        activations: Array<Unchecked<WNNRecurrentNetworkActivation>>,
    }

    /// The options of wnnGraphBuilderLstmCell().
    #[mirrors(graph::LstmCellOptions)]
    pub struct WNNLstmCellOptions {
        bias: Nullable<WNNOperand>,
        recurrent_bias: Nullable<WNNOperand>,
        peephole_weight: Nullable<WNNOperand>,
        #[cfg_attr(codegen, default(Iofg))]
        layout: Unchecked<WNNLstmWeightLayout>,
        /// Sigmoid, tanh and tanh if absent.
        activations: Array<Unchecked<WNNRecurrentNetworkActivation>>,
    }
}

/// A gated recurrent unit over a sequence. The results are the last hidden state and, if asked for, all of
/// them.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphBuilderGru(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    weight: WNNOperand,
    recurrent_weight: WNNOperand,
    steps: u32,
    hidden_size: u32,
    options: Option<&WNNGruOptions>,
) -> WNNOperandList {
    operator!(builder.gru(input, weight, recurrent_weight, steps, hidden_size; options))
}

/// One step of a gated recurrent unit, which gives the next hidden state.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphBuilderGruCell(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    weight: WNNOperand,
    recurrent_weight: WNNOperand,
    hidden_state: WNNOperand,
    hidden_size: u32,
    options: Option<&WNNGruCellOptions>,
) -> WNNOperand {
    operator!(builder.gru_cell(input, weight, recurrent_weight, hidden_state, hidden_size; options))
}

/// A long short-term memory over a sequence. The results are the last hidden state, the last cell state and,
/// if asked for, all hidden states.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphBuilderLstm(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    weight: WNNOperand,
    recurrent_weight: WNNOperand,
    steps: u32,
    hidden_size: u32,
    options: Option<&WNNLstmOptions>,
) -> WNNOperandList {
    operator!(builder.lstm(input, weight, recurrent_weight, steps, hidden_size; options))
}

/// One step of a long short-term memory. The results are the next hidden state and the next cell state.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphBuilderLstmCell(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    weight: WNNOperand,
    recurrent_weight: WNNOperand,
    hidden_state: WNNOperand,
    cell_state: WNNOperand,
    hidden_size: u32,
    options: Option<&WNNLstmCellOptions>,
) -> WNNOperandList {
    operator!(builder.lstm_cell(input, weight, recurrent_weight, hidden_state, cell_state, hidden_size; options))
}

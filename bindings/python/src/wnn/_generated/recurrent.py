"""Generated from the sources in ffi/ by `make header`."""

from collections.abc import Sequence

from .._operand import Operand, OperandSource
from . import enums


class Recurrent(OperandSource):
    def gru(
        self,
        input: Operand,
        weight: Operand,
        recurrent_weight: Operand,
        steps: int,
        hidden_size: int,
        *,
        bias: Operand | None = None,
        recurrent_bias: Operand | None = None,
        initial_hidden_state: Operand | None = None,
        reset_after: bool = True,
        return_sequence: bool = False,
        direction: enums.RecurrentNetworkDirection = "forward",
        layout: enums.GruWeightLayout = "zrn",
        activations: Sequence[enums.RecurrentNetworkActivation] | None = None,
        label: str = "",
    ) -> list[Operand]:
        """A gated recurrent unit over a sequence. The results are the last hidden state and, if asked for,
        all of them."""
        return self._operands(
            "wnnGraphBuilderGru",
            input,
            weight,
            recurrent_weight,
            steps,
            hidden_size,
            bias=bias,
            recurrent_bias=recurrent_bias,
            initial_hidden_state=initial_hidden_state,
            reset_after=reset_after,
            return_sequence=return_sequence,
            direction=direction,
            layout=layout,
            activations=activations,
            label=label,
        )

    def gru_cell(
        self,
        input: Operand,
        weight: Operand,
        recurrent_weight: Operand,
        hidden_state: Operand,
        hidden_size: int,
        *,
        bias: Operand | None = None,
        recurrent_bias: Operand | None = None,
        reset_after: bool = True,
        layout: enums.GruWeightLayout = "zrn",
        activations: Sequence[enums.RecurrentNetworkActivation] | None = None,
        label: str = "",
    ) -> Operand:
        """One step of a gated recurrent unit, which gives the next hidden state."""
        return self._operand(
            "wnnGraphBuilderGruCell",
            input,
            weight,
            recurrent_weight,
            hidden_state,
            hidden_size,
            bias=bias,
            recurrent_bias=recurrent_bias,
            reset_after=reset_after,
            layout=layout,
            activations=activations,
            label=label,
        )

    def lstm(
        self,
        input: Operand,
        weight: Operand,
        recurrent_weight: Operand,
        steps: int,
        hidden_size: int,
        *,
        bias: Operand | None = None,
        recurrent_bias: Operand | None = None,
        peephole_weight: Operand | None = None,
        initial_hidden_state: Operand | None = None,
        initial_cell_state: Operand | None = None,
        return_sequence: bool = False,
        direction: enums.RecurrentNetworkDirection = "forward",
        layout: enums.LstmWeightLayout = "iofg",
        activations: Sequence[enums.RecurrentNetworkActivation] | None = None,
        label: str = "",
    ) -> list[Operand]:
        """A long short-term memory over a sequence. The results are the last hidden state, the last cell
        state and, if asked for, all hidden states."""
        return self._operands(
            "wnnGraphBuilderLstm",
            input,
            weight,
            recurrent_weight,
            steps,
            hidden_size,
            bias=bias,
            recurrent_bias=recurrent_bias,
            peephole_weight=peephole_weight,
            initial_hidden_state=initial_hidden_state,
            initial_cell_state=initial_cell_state,
            return_sequence=return_sequence,
            direction=direction,
            layout=layout,
            activations=activations,
            label=label,
        )

    def lstm_cell(
        self,
        input: Operand,
        weight: Operand,
        recurrent_weight: Operand,
        hidden_state: Operand,
        cell_state: Operand,
        hidden_size: int,
        *,
        bias: Operand | None = None,
        recurrent_bias: Operand | None = None,
        peephole_weight: Operand | None = None,
        layout: enums.LstmWeightLayout = "iofg",
        activations: Sequence[enums.RecurrentNetworkActivation] | None = None,
        label: str = "",
    ) -> list[Operand]:
        """One step of a long short-term memory. The results are the next hidden state and the next cell
        state."""
        return self._operands(
            "wnnGraphBuilderLstmCell",
            input,
            weight,
            recurrent_weight,
            hidden_state,
            cell_state,
            hidden_size,
            bias=bias,
            recurrent_bias=recurrent_bias,
            peephole_weight=peephole_weight,
            layout=layout,
            activations=activations,
            label=label,
        )

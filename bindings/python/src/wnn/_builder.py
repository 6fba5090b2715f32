"""The graph builder. Its operators are generated."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import data_type_of, encode, memory
from ._context import Context
from ._generated import Operators
from ._generated.enums import OperandDataType, Precision
from ._graph import Graph, build_options, monitored
from ._library import call, extension
from ._model import Model, import_options
from ._operand import Operand
from ._progress import watched
from ._sizes import Dimension
from ._tensor import Tensor


class GraphBuilder(Operators):
    """Builds one graph. A call that raises leaves it usable."""

    def __init__(self, context: Context, *, large_values: bool = False) -> None:
        """With `large_values`, only the inputs and the outputs must fit in a tensor."""
        descriptor = {"next_in_chain": extension("WNNGraphBuilderLargeValues", enabled=large_values)}
        super().__init__(call("wnnContextCreateGraphBuilder", context, descriptor))
        self.context = context

    def input(self, name: str, data_type: OperandDataType, shape: Sequence[int | Dimension]) -> Operand:
        """An input of the graph. A dispatch takes the size of each `Dimension` from its tensors."""
        if isinstance(shape, Sequence) and any(isinstance(size, Dimension) for size in shape):
            sizes = [asdict(size) if isinstance(size, Dimension) else {"max_size": size} for size in shape]
            descriptor = {"data_type": data_type, "shape": sizes}
            return self._adopt(call("wnnGraphBuilderDynamicInput", self, name, descriptor))
        return self._adopt(call("wnnGraphBuilderInput", self, name, {"data_type": data_type, "shape": shape}))

    def constant(self, value: Tensor | ArrayLike, data_type: OperandDataType | None = None) -> Operand:
        """A copy of a number or an array, or else a constant tensor, which graphs share on the device."""
        if isinstance(value, Tensor):
            return self._adopt(call("wnnGraphBuilderConstantTensor", self, value))
        descriptor: dict[str, Any] = {"data_type": data_type or data_type_of(value), "shape": np.shape(value)}
        data = encode(value, what="the constant", **descriptor)
        return self._adopt(call("wnnGraphBuilderConstant", self, descriptor, *memory(data)))

    def import_model(
        self,
        model: Model,
        *,
        dims: Mapping[str, int] | None = None,
        inputs: Mapping[str, Operand] | None = None,
        bounds: Mapping[str, int] | None = None,
    ) -> dict[str, Operand]:
        """Adds a model and returns its outputs. An input that is not in `inputs` becomes one of the graph."""
        outputs = self._adopt_list(
            call("wnnGraphBuilderImportModel", self, model, import_options(dims, inputs, bounds))
        )
        return dict(zip(model.outputs, outputs, strict=True))

    def build(
        self,
        outputs: Mapping[str, Operand],
        *,
        states: Mapping[str, str] | None = None,
        tuning_seconds: float = 0,
        precision: Precision = "declared",
        scratch_budget: int | None = None,
        exact_receptive_fields: bool = False,
        label: str = "",
    ) -> Graph:
        """Compiles the graph. `states` maps each input to the output that updates it in place.

        Up to `tuning_seconds` are spent on timing the schedules of its kernels. The `precision` "float16"
        narrows the weights and the activations of a float32 graph. `scratch_budget` limits the bytes of its
        intermediates. `exact_receptive_fields` keeps a large or non-finite value from spreading.
        """
        named = [{"name": name, "operand": operand} for name, operand in outputs.items()]
        options = build_options(
            states, label, tuning_seconds, precision, scratch_budget, exact_receptive_fields
        )
        handle = watched(
            self.context,
            lambda monitor: call("wnnGraphBuilderBuild", self, named, monitored(options, monitor)),
        )
        return Graph(handle, self.context)

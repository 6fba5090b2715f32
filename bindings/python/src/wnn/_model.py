"""ONNX models."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import data_type_of, encode, memory
from ._context import Context
from ._device import instance
from ._generated.enums import Precision
from ._graph import Graph, build_options
from ._library import Object, call, query
from ._operand import Operand


def import_options(dims: Mapping[str, int] | None, inputs: Mapping[str, Operand] | None) -> dict[str, Any]:
    return {
        "dimensions": [{"name": name, "size": size} for name, size in (dims or {}).items()],
        "inputs": [{"name": name, "operand": operand} for name, operand in (inputs or {}).items()],
    }


class Model(Object):
    """An ONNX model, from a path or from the bytes of a file. Graphs built from it share its weights."""

    def __init__(self, source: str | os.PathLike[str] | bytes) -> None:
        if isinstance(source, bytes):
            handle = call("wnnInstanceLoadOnnx", instance(), *memory(np.frombuffer(source, np.uint8)), None)
        else:
            handle = call("wnnInstanceLoadOnnxFile", instance(), os.fspath(source), None)
        super().__init__(handle)

    def _shapes(self, side: str) -> dict[str, tuple[int | str, ...] | None]:
        shapes: dict[str, tuple[int | str, ...] | None] = {}
        for index in range(call(f"wnnModelGet{side}Count", self)):
            port = query(f"wnnModelGet{side}", self, index)
            sizes = enumerate(port["shape"])
            shape = tuple(
                call(f"wnnModelGet{side}DimensionName", self, index, axis) or size for axis, size in sizes
            )
            shapes[port["name"]] = shape if port["has_shape"] else None
        return shapes

    @property
    def inputs(self) -> dict[str, tuple[int | str, ...] | None]:
        """The shape that the model declares for each input. A free dimension is given by its name."""
        return self._shapes("Input")

    @property
    def outputs(self) -> dict[str, tuple[int | str, ...] | None]:
        """As `inputs`."""
        return self._shapes("Output")

    @property
    def optional_inputs(self) -> dict[str, tuple[int | str, ...] | None]:
        """As `inputs`, for those that have a default in the model."""
        return self._shapes("OptionalInput")

    def _value(self, name: str, value: ArrayLike) -> dict[str, Any]:
        """A WNNModelInput that holds `value`, in the type of the input."""
        ports = (
            query(f"wnnModelGet{side}", self, index)
            for side in ("Input", "OptionalInput")
            for index in range(call(f"wnnModelGet{side}Count", self))
        )
        # The import reports a name or a type that it cannot take.
        declared = next((port["data_type"] for port in ports if port["name"] == name), None)
        shape = np.shape(value)
        data, size = memory(encode(value, declared or data_type_of(value), shape, f"the input {name!r}"))
        return {"name": name, "shape": shape, "data": data, "size": size}

    def build(
        self,
        context: Context,
        *,
        dims: Mapping[str, int] | None = None,
        shapes: Mapping[str, Sequence[int]] | None = None,
        values: Mapping[str, ArrayLike] | None = None,
        states: Mapping[str, str] | None = None,
        tuning_seconds: float = 0,
        precision: Precision = "declared",
        scratch_budget: int | None = None,
        exact_receptive_fields: bool = False,
        label: str = "",
    ) -> Graph:
        """The model as a graph. `dims` gives the size of each free dimension.

        An input in `shapes`, optional or not, is an input of the graph with that shape. One in `values` is
        built in as a constant, on which shapes and branches may depend.
        """
        importing = import_options(dims, None)
        importing["inputs"] += [{"name": name, "shape": shape} for name, shape in (shapes or {}).items()]
        importing["inputs"] += [self._value(name, value) for name, value in (values or {}).items()]
        building = build_options(
            states, label, tuning_seconds, precision, scratch_budget, exact_receptive_fields
        )
        outputs = (
            query("wnnModelGetOutput", self, index) for index in range(call("wnnModelGetOutputCount", self))
        )
        bools = {port["name"] for port in outputs if port["type_name"] == "bool"}
        return Graph(call("wnnContextBuildModel", context, self, importing, building), context, bools)


def load_onnx(
    context: Context,
    source: str | os.PathLike[str] | bytes,
    dims: Mapping[str, int] | None = None,
    *,
    precision: Precision = "declared",
) -> Graph:
    """Loads an ONNX model and builds it. `dims` gives the size of each free dimension."""
    return Model(source).build(context, dims=dims, precision=precision)

"""ONNX models."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._arrays import memory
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

    def build(
        self,
        context: Context,
        *,
        dims: Mapping[str, int] | None = None,
        states: Mapping[str, str] | None = None,
        tuning_seconds: float = 0,
        precision: Precision = "declared",
        label: str = "",
    ) -> Graph:
        """The model as a graph. `dims` gives the size of each free dimension."""
        options = import_options(dims, None), build_options(states, label, tuning_seconds, precision)
        return Graph(call("wnnContextBuildModel", context, self, *options), context)


def load_onnx(
    context: Context,
    source: str | os.PathLike[str] | bytes,
    dims: Mapping[str, int] | None = None,
    *,
    precision: Precision = "declared",
) -> Graph:
    """Loads an ONNX model and builds it. `dims` gives the size of each free dimension."""
    return Model(source).build(context, dims=dims, precision=precision)

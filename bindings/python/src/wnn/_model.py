"""ONNX models."""

import functools
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, data_type_of, encode, memory
from ._context import Context
from ._device import instance
from ._errors import ArgumentError
from ._generated.enums import NodeVerdict, OperandDataType, Precision
from ._graph import Graph, build_options, monitored
from ._library import Object, call, extension, query
from ._operand import Operand
from ._progress import watched
from ._sizes import Size, describe, dimensions


@runtime_checkable
class _Message(Protocol):
    """An `onnx.ModelProto`."""

    def SerializeToString(self) -> bytes: ...


ModelSource = str | os.PathLike[str] | bytes | bytearray | memoryview | _Message


@dataclass(frozen=True)
class ModelPort:
    """An input or an output as a model declares it.

    `type_name` is the model's own, such as "bool", and `data_type` is None if WebNN has nothing for it. In
    `shape`, which is None if even the rank is open, a free dimension is given by its name.
    """

    name: str
    data_type: OperandDataType | None
    type_name: str
    shape: tuple[Size, ...] | None


@dataclass(frozen=True)
class ModelMetadata:
    """What a model says about itself, under ONNX Runtime's names."""

    producer_name: str
    producer_version: str
    domain: str
    version: int
    description: str
    graph_name: str
    graph_description: str
    custom_metadata_map: dict[str, str]


@dataclass(frozen=True)
class NodeSupport:
    """Whether one node can be imported. The `reason` is empty if it is "supported" or "undecided"."""

    name: str
    operator_name: str
    verdict: NodeVerdict
    reason: str


def import_options(
    dims: Mapping[str, int] | None, inputs: Mapping[str, Operand] | None, bounds: Mapping[str, int] | None
) -> dict[str, Any]:
    return {
        "next_in_chain": extension("WNNImportBounds", bounds=dimensions(bounds or {})),
        "dimensions": [{"name": name, "size": size} for name, size in (dims or {}).items()],
        "inputs": [{"name": name, "operand": operand} for name, operand in (inputs or {}).items()],
    }


class Model(Object):
    """An ONNX model, from a path, a `ModelProto` or the bytes of a file. Its graphs share its weights."""

    def __init__(self, source: ModelSource, *, shared_initializers: Sequence["Model"] = ()) -> None:
        """Its nodes may also read the initializers of the models in `shared_initializers`, with no copy."""
        options = {"next_in_chain": extension("WNNModelSharedInitializers", models=shared_initializers)}
        if isinstance(source, str | os.PathLike):
            super().__init__(call("wnnInstanceLoadOnnxFile", instance(), os.fspath(source), options))
            return
        try:
            view = memoryview(source.SerializeToString() if isinstance(source, _Message) else source)
        except TypeError:
            kind = type(source).__name__
            raise ArgumentError(f"a model must be a path, a ModelProto or bytes-like, not {kind}") from None
        data = np.frombuffer(view if view.c_contiguous else view.tobytes(), np.uint8)
        super().__init__(call("wnnInstanceLoadOnnx", instance(), *memory(data), options))

    def __repr__(self) -> str:
        return f"<wnn.Model {self._signature()}>"

    def _signature(self) -> str:
        """Its inputs and outputs, as in `(x: float32[batch, 3]) -> (y: float32[batch])`."""
        return " -> ".join(
            "(" + ", ".join(f"{port.name}: {describe(port.type_name, port.shape)}" for port in ports) + ")"
            for ports in (self.input_ports, self.output_ports)
        )

    def _ports(self, side: str) -> tuple[ModelPort, ...]:
        ports = []
        for index in range(call(f"wnnModelGet{side}Count", self)):
            port = query(f"wnnModelGet{side}", self, index)
            sizes = enumerate(port["shape"])
            shape = tuple(
                call(f"wnnModelGet{side}DimensionName", self, index, axis) or size for axis, size in sizes
            )
            ports.append(
                ModelPort(
                    port["name"], port["data_type"], port["type_name"], shape if port["has_shape"] else None
                )
            )
        return tuple(ports)

    @functools.cached_property
    def input_ports(self) -> tuple[ModelPort, ...]:
        return self._ports("Input")

    @functools.cached_property
    def output_ports(self) -> tuple[ModelPort, ...]:
        return self._ports("Output")

    @functools.cached_property
    def optional_input_ports(self) -> tuple[ModelPort, ...]:
        """The inputs that have a default in the model."""
        return self._ports("OptionalInput")

    @property
    def inputs(self) -> dict[str, tuple[int | str, ...] | None]:
        """The shape of each of `input_ports`."""
        return {port.name: port.shape for port in self.input_ports}

    @property
    def outputs(self) -> dict[str, tuple[int | str, ...] | None]:
        """The shape of each of `output_ports`."""
        return {port.name: port.shape for port in self.output_ports}

    @property
    def optional_inputs(self) -> dict[str, tuple[int | str, ...] | None]:
        """The shape of each of `optional_input_ports`."""
        return {port.name: port.shape for port in self.optional_input_ports}

    @property
    def metadata(self) -> ModelMetadata:
        count = call("wnnModelGetPropertyCount", self)
        properties = (query("wnnModelGetProperty", self, index) for index in range(count))
        custom = {entry["key"]: entry["value"] for entry in properties}
        return ModelMetadata(**query("wnnModelGetMetadata", self), custom_metadata_map=custom)

    def _encode_input(self, name: str, value: ArrayLike) -> Array:
        """The bytes of `value` in the type of an input."""
        # The import reports a name or a type that it cannot take.
        ports = (*self.input_ports, *self.optional_input_ports)
        declared = next((port.data_type for port in ports if port.name == name), None)
        return encode(value, declared or data_type_of(value), np.shape(value), f"the input {name!r}")

    def _value(self, name: str, value: ArrayLike) -> dict[str, Any]:
        """A WNNModelInput that holds `value`."""
        data, size = memory(self._encode_input(name, value))
        return {"name": name, "shape": np.shape(value), "data": data, "size": size}

    def _import_options(
        self,
        dims: Mapping[str, int] | None,
        bounds: Mapping[str, int] | None,
        shapes: Mapping[str, Sequence[int]] | None,
        values: Mapping[str, ArrayLike] | None,
    ) -> dict[str, Any]:
        options = import_options(dims, None, bounds)
        options["inputs"] += [{"name": name, "shape": shape} for name, shape in (shapes or {}).items()]
        options["inputs"] += [self._value(name, value) for name, value in (values or {}).items()]
        return options

    def check(
        self,
        context: Context,
        *,
        dims: Mapping[str, int] | None = None,
        bounds: Mapping[str, int] | None = None,
        shapes: Mapping[str, Sequence[int]] | None = None,
        values: Mapping[str, ArrayLike] | None = None,
    ) -> list[NodeSupport]:
        """A verdict on each node, for the arguments of `build`. Free dimensions need no size."""
        support = call(
            "wnnContextCheckModel", context, self, self._import_options(dims, bounds, shapes, values)
        )
        count = call("wnnModelSupportGetNodeCount", support)
        return [NodeSupport(**query("wnnModelSupportGetNode", support, index)) for index in range(count)]

    def build(
        self,
        context: Context,
        *,
        dims: Mapping[str, int] | None = None,
        bounds: Mapping[str, int] | None = None,
        shapes: Mapping[str, Sequence[int]] | None = None,
        values: Mapping[str, ArrayLike] | None = None,
        states: Mapping[str, str] | None = None,
        tuning_seconds: float = 0,
        precision: Precision = "declared",
        scratch_budget: int | None = None,
        exact_receptive_fields: bool = False,
        label: str = "",
    ) -> Graph:
        """The model as a graph. `dims` gives the sizes of free dimensions, and `bounds` the most for those
        that each dispatch gives.

        An input in `shapes`, optional or not, is an input of the graph with that shape. One in `values` is
        built in as a constant, on which shapes and branches may depend.
        """
        importing = self._import_options(dims, bounds, shapes, values)
        building = build_options(
            states, label, tuning_seconds, precision, scratch_budget, exact_receptive_fields
        )
        handle = watched(
            context,
            lambda monitor: call(
                "wnnContextBuildModel", context, self, importing, monitored(building, monitor)
            ),
        )
        return Graph(handle, context, {port.name for port in self.output_ports if port.type_name == "bool"})


def load_onnx(
    context: Context,
    source: ModelSource,
    dims: Mapping[str, int] | None = None,
    *,
    bounds: Mapping[str, int] | None = None,
    precision: Precision = "declared",
) -> Graph:
    """Loads an ONNX model and builds it, as `Model.build` does."""
    return Model(source).build(context, dims=dims, bounds=bounds, precision=precision)

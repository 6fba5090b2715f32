"""Built graphs."""

import threading
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array
from ._errors import ArgumentError
from ._generated.enums import OperandDataType, Precision
from ._library import call, extension, ffi, query
from ._sizes import Size, describe, parse_size
from ._tensor import Child, Tensor

if TYPE_CHECKING:
    from ._context import Context


@dataclass(frozen=True)
class Port:
    """An input or an output. For either side of a state, `state_name` is the name of the other.

    Where a dispatch gives the sizes, `shape` is the largest and `sizes` has expressions.
    """

    name: str
    data_type: OperandDataType
    shape: tuple[int, ...]
    byte_length: int
    state_name: str
    sizes: tuple[Size, ...] = field(default=(), compare=False)


@dataclass(frozen=True)
class Step:
    """One kernel: the operators fused into it, and an estimate of its time relative to the others."""

    label: str
    cost: int


@dataclass(frozen=True)
class StepTime:
    """When a step started and ended, in nanoseconds on the device's clock."""

    label: str
    start_ns: int
    end_ns: int


def build_options(
    states: Mapping[str, str] | None,
    label: str,
    tuning_seconds: float,
    precision: Precision,
    scratch_budget: int | None,
    exact_receptive_fields: bool,
) -> dict[str, Any]:
    pairs = [{"input_name": name, "output_name": output} for name, output in (states or {}).items()]
    if not tuning_seconds >= 0:
        raise ArgumentError(f"tuning_seconds is {tuning_seconds}, but must be 0 or more")
    chain = None if scratch_budget is None else extension("WNNBuildScratchBudget", max_size=scratch_budget)
    chain = extension("WNNBuildAlgorithms", chain, exact_receptive_fields=exact_receptive_fields)
    return {
        "next_in_chain": extension("WNNBuildPrecision", chain, precision=precision),
        "label": label,
        "states": pairs,
        "tuning_budget_ns": int(min(tuning_seconds * 1e9, 2**64 - 1)),
    }


def monitored(options: dict[str, Any], monitor: Any) -> dict[str, Any]:
    return options | {
        "next_in_chain": extension("WNNBuildMonitoring", options["next_in_chain"], monitor=monitor)
    }


class Graph(Child):
    """A compiled graph. Call it with arrays, or dispatch it on tensors."""

    def __init__(self, handle: Any, context: "Context", bool_outputs: Collection[str] = ()) -> None:
        super().__init__(handle, context)
        self._bool_outputs = bool_outputs
        self.inputs, self.outputs = self._ports("Input"), self._ports("Output")
        self.bounds: dict[str, int] = {
            fields["name"]: fields["max_size"] for fields in self._list("Dimension")
        }
        self._lock = threading.Lock()
        self._tensors: dict[tuple[bool, str], Tensor] = {}

    def __repr__(self) -> str:
        inputs, outputs = (
            ", ".join(f"{port.name}: {describe(port.data_type, port.sizes)}" for port in ports.values())
            for ports in (self.inputs, self.outputs)
        )
        return f"<wnn.Graph ({inputs}) -> ({outputs})>"

    def _ports(self, side: str) -> dict[str, Port]:
        ports = {}
        for index, fields in enumerate(self._list(side)):
            texts = (
                call(f"wnnGraphGet{side}SizeExpression", self, index, axis)
                for axis in range(len(fields["shape"]))
            )
            ports[fields["name"]] = Port(**fields, sizes=tuple(map(parse_size, texts)))
        return ports

    def output_shapes(self, sizes: Mapping[str, int]) -> dict[str, tuple[int, ...]]:
        """The shape of each output, given the size of each dimension in `bounds`."""
        named, shapes = [{"name": name, "size": size} for name, size in sizes.items()], {}
        for index, port in enumerate(self.outputs.values()):
            shape = ffi.new("uint32_t[]", len(port.shape))
            call("wnnGraphComputeOutputShape", self, index, named, len(shape), shape)
            shapes[port.name] = tuple(shape)
        return shapes

    def _list(self, kind: str) -> list[dict[str, Any]]:
        return [
            query(f"wnnGraphGet{kind}", self, index) for index in range(call(f"wnnGraphGet{kind}Count", self))
        ]

    @property
    def label(self) -> str:
        return str(call("wnnGraphGetLabel", self))

    @property
    def steps(self) -> list[Step]:
        return [Step(fields["label"], fields["cost"]) for fields in self._list("Step")]

    @property
    def weight_size(self) -> int:
        """The bytes of its weights on the device, including those shared with other graphs."""
        return int(call("wnnGraphGetWeightSize", self))

    @property
    def scratch_size(self) -> int:
        return int(call("wnnGraphGetScratchSize", self))

    def __call__(
        self, inputs: Mapping[str, ArrayLike | Tensor] | None = None, /, **named: ArrayLike | Tensor
    ) -> dict[str, Array]:
        """Runs the graph and waits for its outputs. Inputs come in a mapping, as keywords, or both.

        A state that is given as a tensor is updated on the device, and left out of the result.
        """
        given = {**(inputs or {}), **named}
        if given.keys() != self.inputs.keys():
            raise ArgumentError(f"the graph's inputs are {list(self.inputs)}, not {list(given)}")
        with self._lock:
            tensors = {name: self._upload(self.inputs[name], value) for name, value in given.items()}
            shapes = self._shapes_for(tensors)
            outputs = {
                name: tensors[port.state_name]
                if port.state_name
                else self._tensor(port, shapes[name], is_output=True)
                for name, port in self.outputs.items()
            }
            self.context.dispatch(self, tensors, outputs)
            wanted = (
                port.name
                for port in self.outputs.values()
                if not isinstance(given.get(port.state_name), Tensor)
            )
            arrays = {name: self.context.read_tensor(outputs[name]) for name in wanted}
        # WebNN holds a model's bool as uint8, with which NumPy would index instead of masking.
        return {
            name: array.astype(bool) if name in self._bool_outputs else array
            for name, array in arrays.items()
        }

    def _shapes_for(self, inputs: Mapping[str, Tensor]) -> dict[str, tuple[int, ...]]:
        if not self.bounds:
            return {name: port.shape for name, port in self.outputs.items()}
        # The dispatch reports tensors that disagree, or that have another rank.
        sizes = dict(self.bounds)
        for name, tensor in inputs.items():
            for size, own in zip(self.inputs[name].sizes, tensor.shape, strict=False):
                if isinstance(size, str):
                    sizes[size[1:-1].replace("``", "`") if size.startswith("`") else size] = own
        return self.output_shapes(sizes)

    def _tensor(self, port: Port, shape: Sequence[int], is_output: bool) -> Tensor:
        key = (is_output, port.name)
        if key not in self._tensors or (self.bounds and self._tensors[key].shape != shape):
            self._tensors[key] = self.context.create_tensor(
                port.data_type, shape, readable=True, writable=True, label=port.name
            )
        return self._tensors[key]

    def _upload(self, port: Port, value: ArrayLike | Tensor) -> Tensor:
        if isinstance(value, Tensor):
            return value
        tensor = self._tensor(port, np.shape(value) if self.bounds else port.shape, is_output=False)
        self.context.write_tensor(tensor, value)
        return tensor

    def destroy(self) -> None:
        """Frees the graph's memory once the work that was submitted is done."""
        call("wnnGraphDestroy", self)
        self._tensors.clear()


class Profile(Child):
    """The device time of each step of a graph, in the latest dispatch that was given this."""

    def __init__(self, graph: Graph, *, queue_index: int = 0, label: str = "") -> None:
        descriptor = {"label": label, "graph": graph, "queue_index": queue_index}
        super().__init__(call("wnnContextCreateProfile", graph.context, descriptor), graph.context)
        self._steps = graph.steps

    def read(self) -> list[StepTime]:
        """Waits for the queue. A step that has not run starts and ends at 0."""
        times = ffi.new("WNNStepTime[]", len(self._steps))
        call("wnnContextReadProfile", self.context, self, len(times), times)
        return [
            StepTime(step.label, time.startNS, time.endNS)
            for step, time in zip(self._steps, times, strict=True)
        ]

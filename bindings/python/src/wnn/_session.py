"""Sessions, in the manner of ONNX Runtime's `InferenceSession`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arrays import Array, dtype_of, memory
from ._context import Context, create_context
from ._generated.enums import Precision
from ._graph import build_options
from ._library import Object, call, query
from ._model import Model, ModelMetadata, ModelPort, ModelSource
from ._progress import watched
from ._tensor import Child, Tensor

Feed = Mapping[str, ArrayLike | Tensor]

_ONNX_TYPES = {"float32": "float", "float64": "double"}


@dataclass(frozen=True)
class NodeArg:
    """An input or an output as ONNX Runtime describes it, with a `type` such as "tensor(float)"."""

    name: str
    type: str
    shape: list[int | str | None]


def _node_arg(port: ModelPort) -> NodeArg:
    sizes = enumerate(port.shape or ())
    shape = [None if size == f"{port.name}:{axis}" else size for axis, size in sizes]
    is_tensor = port.type_name not in ("sequence", "map", "optional")
    name = _ONNX_TYPES.get(port.type_name, port.type_name)
    return NodeArg(port.name, f"tensor({name})" if is_tensor else name, shape)


class Session(Child):
    """Runs an ONNX model on inputs of any size, and builds graphs as it needs them.

    The first shapes get a fixed graph. Once sizes vary, a graph with bounds serves them all. Threads may
    share a session.
    """

    def __init__(
        self,
        model: Model | ModelSource,
        *,
        context: Context | None = None,
        precision: Precision = "declared",
        scratch_budget: int | None = None,
        exact_receptive_fields: bool = False,
        tuning_seconds: float = 0,
    ) -> None:
        """Without a `context` it opens its own. Sessions that pass tensors to each other must share one."""
        self.model = model if isinstance(model, Model) else Model(model)
        context = context or create_context()
        options = build_options(None, "", tuning_seconds, precision, scratch_budget, exact_receptive_fields)
        super().__init__(call("wnnContextCreateSession", context, self.model, options), context)

    def __repr__(self) -> str:
        return f"<wnn.Session {self.model._signature()}, {self.build_count} builds>"

    @property
    def build_count(self) -> int:
        """How many graphs it has built."""
        return int(call("wnnSessionGetBuildCount", self))

    def get_inputs(self) -> list[NodeArg]:
        return [_node_arg(port) for port in self.model.input_ports]

    def get_outputs(self) -> list[NodeArg]:
        return [_node_arg(port) for port in self.model.output_ports]

    def get_overridable_initializers(self) -> list[NodeArg]:
        return [_node_arg(port) for port in self.model.optional_input_ports]

    def get_modelmeta(self) -> ModelMetadata:
        return self.model.metadata

    def run(
        self, output_names: Sequence[str] | None, input_feed: Feed, run_options: None = None
    ) -> list[Array]:
        """The outputs of these names, or else all of them. The others are not computed."""
        results = self._dispatch(output_names, input_feed)
        return [np.asarray(value, bool if is_bool else None) for value, is_bool in results]

    def run_on_device(self, output_names: Sequence[str] | None, input_feed: Feed) -> list[Tensor | Array]:
        """`run` without the wait. Each output is a new tensor, for a feed or for `np.asarray`.

        One without elements is an array, since no tensor is empty.
        """
        return [value for value, _ in self._dispatch(output_names, input_feed)]

    def _dispatch(
        self, output_names: Sequence[str] | None, input_feed: Feed
    ) -> list[tuple[Tensor | Array, bool]]:
        """Each output, and whether it is a bool in the model."""
        names, bools = output_names or [port.name for port in self.model.output_ports], set[str]()
        feeds = {name: self._feed(name, value) for name, value in input_feed.items()}
        plan = self._prepare({"feeds": list(feeds.values()), "output_names": names})
        outputs: dict[str, Tensor | Array] = {}
        for index in range(call("wnnRunPlanGetOutputCount", plan)):
            port = query("wnnRunPlanGetOutput", plan, index)
            data_type, shape = port["data_type"], port["shape"]
            bools |= {port["name"]} if port["type_name"] == "bool" else set()
            outputs[port["name"]] = (
                self.context.create_tensor(data_type, shape, readable=True, label=port["name"])
                if all(shape)
                else np.empty(shape, dtype_of(data_type))
            )
        if call("wnnRunPlanHasGraph", plan):
            graph = call("wnnRunPlanGetGraph", plan)
            count = call("wnnGraphGetInputCount", graph)
            ports = (query("wnnGraphGetInput", graph, index) for index in range(count))
            inputs = [self._binding(port, feeds[port["name"]]) for port in ports]
            results = [{"name": name, "tensor": y} for name, y in outputs.items() if isinstance(y, Tensor)]
            call("wnnContextDispatch", self.context, graph, inputs, results, None)
        return [(outputs[name], name in bools) for name in names]

    def _feed(self, name: str, value: ArrayLike | Tensor) -> dict[str, Any]:
        """A WNNFeed."""
        if isinstance(value, Tensor):
            return {"name": name, "tensor": value}
        if any(port.name == name and port.data_type is None for port in self.model.input_ports):
            # The import refuses such an input by name, unless it is unused.
            return {"name": name, "shape": np.shape(value)}
        data, size = memory(self.model._encode_input(name, value))
        return {"name": name, "shape": np.shape(value), "data": data, "size": size}

    def _prepare(self, run: dict[str, Any]) -> Object:
        def prepare(monitor: Any) -> Any:
            return call("wnnSessionPrepare", self, run | {"monitor": monitor})

        needs_build = call("wnnSessionNeedsBuild", self, run)
        return Object(watched(self.context, prepare) if needs_build else prepare(None))

    def _binding(self, port: dict[str, Any], feed: dict[str, Any]) -> dict[str, Any]:
        """A WNNNamedTensor for an input of the graph."""
        if "tensor" in feed:
            return feed
        tensor = self.context.create_tensor(
            port["data_type"], feed["shape"], writable=True, label=port["name"]
        )
        call("wnnContextWriteTensor", self.context, tensor, feed["data"], feed["size"])
        return {"name": port["name"], "tensor": tensor}

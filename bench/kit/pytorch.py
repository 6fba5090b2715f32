"""Runs the kit's ONNX models with PyTorch's own operators, on CUDA or ROCm where there is one.

Each node is one call, except that a model which is one attention gets PyTorch's fused kernel. Whatever
follows from shapes and constants is computed once. On a GPU the calls are replayed from a CUDA graph, so
that Python takes no time.
"""

import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from statistics import median
from typing import Any

import onnx
import torch
from onnx import helper, numpy_helper
from torch.nn import functional

from bench.peer import Placement
from bench.results import Array

Tensor = Any


def _conv(x: Tensor, weight: Tensor, bias: Tensor = None, **options: Any) -> Tensor:
    strides, pads, groups = options.get("strides", 1), options.get("pads", [0, 0]), options.get("group", 1)
    return functional.conv2d(x, weight, bias, strides, pads[:2], groups=groups)


def _slice(x: Tensor, starts: Tensor, ends: Tensor, axes: Tensor, steps: Tensor = None) -> Tensor:
    return x.narrow(int(axes), int(starts), min(int(ends), x.shape[int(axes)]) - int(starts))


def _unsqueeze(x: Tensor, axes: list[int]) -> Tensor:
    for axis in axes:
        x = x.unsqueeze(axis)
    return x


def _gather(x: Tensor, indices: Tensor, axis: int = 0) -> Tensor:
    return x[(slice(None),) * axis + (indices,)]


#: Each takes a node's inputs, then its attributes by name. They cover the uses in the kit's models.
_OPERATORS: dict[str, Callable[..., Tensor]] = {
    **{name: getattr(torch, name.lower()) for name in ("Add", "Sub", "Mul", "Div", "Pow", "Sqrt", "Erf")},
    **{name: getattr(torch, name.lower()) for name in ("Relu", "Tanh", "Sigmoid", "MatMul")},
    "Clip": lambda x, least, most: x.clamp(float(least), float(most)),
    "Concat": lambda *parts, axis: torch.cat(parts, axis),
    "Constant": lambda value: torch.tensor(numpy_helper.to_array(value)),
    "Conv": _conv,
    "Flatten": lambda x: x.flatten(1),
    "Gather": _gather,
    "Gemm": lambda x, weight, bias, transB: functional.linear(x, weight, bias),
    "GlobalAveragePool": lambda x: x.mean((2, 3), keepdim=True),
    "LayerNormalization": lambda x, scale, bias, axis: functional.layer_norm(x, scale.shape, scale, bias),
    "MaxPool": lambda x, kernel_shape, strides, pads=(0, 0): torch.max_pool2d(
        x, kernel_shape, strides, pads[:2]
    ),
    "ReduceMean": lambda x, axes: x.mean(axes, keepdim=True),
    "Reshape": lambda x, shape: x.reshape(shape.tolist()),
    "Resize": lambda x, _, scales, **__: functional.interpolate(x, scale_factor=scales.tolist()[2:]),
    "Shape": lambda x: torch.tensor(x.shape),
    "Slice": _slice,
    "Softmax": lambda x, axis=-1: x.softmax(axis),
    "Transpose": lambda x, perm: x.permute(perm),
    "Unsqueeze": _unsqueeze,
}
#: Operators that read all but their first input on the host.
_HOST_OPERANDS = {"Clip", "Reshape", "Resize", "Slice"}
_ATTENTION = ["Transpose", "MatMul", "Mul", "Softmax", "MatMul"]


def _attention(*heads: Tensor) -> Tensor:
    return functional.scaled_dot_product_attention(*(each[None] for each in heads))[0]


class PyTorch:
    def __init__(self, model: Path, inputs: dict[str, Array], narrowed: bool) -> None:
        graph = onnx.load(model).graph
        self._device = "cuda" if torch.cuda.is_available() else "cpu"
        self._float = torch.float16 if narrowed else torch.float32
        # TensorFloat-32 is not float32.
        torch.backends.cudnn.allow_tf32, torch.backends.cudnn.benchmark = False, True
        self._operators = _OPERATORS | {"Cast": lambda x, to: x.to(self._float), "Attention": _attention}
        nodes, self._outputs = list(graph.node), [port.name for port in graph.output]
        if [node.op_type for node in nodes] == _ATTENTION:
            nodes = [helper.make_node("Attention", list(inputs), self._outputs)]
        if lacking := {node.op_type for node in nodes} - self._operators.keys():
            sys.exit(f"it has no counterpart here of {', '.join(sorted(lacking))}")

        self._inputs = {name: torch.from_numpy(array) for name, array in inputs.items()}
        self._values = {name: self._to_device(tensor) for name, tensor in self._inputs.items()}
        constants = {each.name: torch.tensor(numpy_helper.to_array(each)) for each in graph.initializer}
        self._nodes: list[tuple[onnx.NodeProto, list[Tensor], dict[str, Any]]] = []
        for node in nodes:
            self._trace(node, constants)
        self._replay = self._capture() if self._device == "cuda" else self._compute

    def _to_device(self, tensor: Tensor) -> Tensor:
        # A scalar on the host is a kernel's argument, and does not widen the other operand.
        if tensor.dim() == 0:
            return tensor
        return tensor.to(self._device, self._float if tensor.dtype == torch.float32 else tensor.dtype)

    def _trace(self, node: onnx.NodeProto, constants: dict[str, Tensor]) -> None:
        """Adds the node's result to `constants`, or else the node to those of every run."""
        attributes = {each.name: helper.get_attribute_value(each) for each in node.attribute}
        operator, output = self._operators[node.op_type], node.output[0]
        if node.op_type == "Shape" or not any(name in self._values for name in node.input):
            constants[output] = operator(*map((constants | self._values).get, node.input), **attributes)
            return
        operands = [name if name in self._values else constants.get(name) for name in node.input]
        if node.op_type not in _HOST_OPERANDS:
            operands = [self._to_device(each) if torch.is_tensor(each) else each for each in operands]
        self._nodes.append((node, operands, attributes))
        self._apply(*self._nodes[-1])

    def _apply(self, node: onnx.NodeProto, operands: list[Tensor], attributes: dict[str, Any]) -> None:
        arguments = [self._values[each] if isinstance(each, str) else each for each in operands]
        self._values[node.output[0]] = self._operators[node.op_type](*arguments, **attributes)

    def _compute(self) -> None:
        for node in self._nodes:
            self._apply(*node)

    def _capture(self) -> Callable[[], None]:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            self._compute()
        return graph.replay

    def run(self) -> list[Array]:
        for name, tensor in self._inputs.items():
            self._values[name].copy_(tensor)
        self._replay()
        return [self._values[name].cpu().numpy() for name in self._outputs]

    def device_ms(self) -> float | None:
        if self._device != "cuda":
            return None
        samples = []
        for _ in range(9):
            start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
            start.record()
            self._replay()
            end.record()
            end.synchronize()
            samples.append(start.elapsed_time(end))
        return median(samples)

    def placement(self) -> Placement:
        counts = Counter(node.op_type for node, _, _ in self._nodes)
        if self._device == "cuda":
            return Placement(torch.cuda.get_device_name(), counts, Counter())
        return Placement("CPU", Counter(), counts)

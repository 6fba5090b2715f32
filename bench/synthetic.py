"""Seeded single-purpose ONNX models: one operator, or one chain of element-wise operators.

What a trained network would hold as weights is an initializer, which an engine may pack ahead of time.
Activations are inputs, uploaded on every run.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
from numpy.typing import DTypeLike
from onnx import TensorProto, helper, numpy_helper

from bench.results import Array


class Chain:
    """Operators applied one after another, from the first input to the output `y`.

    Every input has the same shape, in which a name is a free dimension.
    """

    def __init__(
        self, *shape: int | str, inputs: Sequence[str] = ("x",), dtype: DTypeLike = np.float32, seed: int = 7
    ) -> None:
        self._shape, self._inputs, self._dtype = shape, inputs, np.dtype(dtype)
        self._nodes: list[onnx.NodeProto] = []
        self._weights: list[TensorProto] = []
        self.random = np.random.default_rng(seed)
        #: The first operand of the next operator. Set it to continue from another value.
        self.last = inputs[0]

    def normal(self, *shape: int, fan_in: float = 1) -> Array:
        return self.random.normal(0, fan_in**-0.5, shape)

    def constant(self, name: str, array: Array) -> str:
        """Adds a weight that keeps its own type, whereas `apply` converts an array to the chain's."""
        self._weights.append(numpy_helper.from_array(array, name))
        return name

    def apply(self, op_type: str, *operands: str | float | Array, **attributes: Any) -> "Chain":
        name = f"{op_type.lower()}{len(self._nodes)}"
        inputs = [self.last]
        for operand in operands:
            if not isinstance(operand, str):
                operand = self.constant(f"{name}_{len(inputs)}", np.asarray(operand, self._dtype))
            inputs.append(operand)
        self._nodes.append(helper.make_node(op_type, inputs, [name], name, **attributes))
        self.last = name
        return self

    def finish(self, opset: int = 17) -> onnx.ModelProto:
        self._nodes[-1].output[0] = "y"
        element = helper.np_dtype_to_tensor_dtype(self._dtype)
        inputs = [helper.make_tensor_value_info(name, element, self._shape) for name in self._inputs]
        y = helper.make_tensor_value_info("y", element, None)
        graph = helper.make_graph(self._nodes, "workload", inputs, [y], self._weights)
        opsets = [helper.make_opsetid("", opset)]
        ir_version = helper.find_min_ir_version_for(opsets)
        opsets += [helper.make_opsetid(name, 1) for name in {node.domain for node in self._nodes} if name]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=ir_version)
        return onnx.shape_inference.infer_shapes(model, strict_mode=True)


def matmul(rows: int, depth: int, columns: int) -> onnx.ModelProto:
    chain = Chain(rows, depth)
    return chain.apply("MatMul", chain.normal(depth, columns, fan_in=depth)).finish()


def convolution(channels: int, side: int, groups: int = 1) -> onnx.ModelProto:
    """A padded 3x3 convolution with a bias, which keeps the shape of its input."""
    chain, depth = Chain(1, channels, side, side), channels // groups
    weight, bias = chain.normal(channels, depth, 3, 3, fan_in=depth * 9), chain.normal(channels)
    return chain.apply("Conv", weight, bias, kernel_shape=[3, 3], pads=[1] * 4, group=groups).finish()


def softmax(*shape: int) -> onnx.ModelProto:
    return Chain(*shape).apply("Softmax", axis=-1).finish()


def layer_norm(rows: int, width: int) -> onnx.ModelProto:
    chain = Chain(rows, width)
    return chain.apply("LayerNormalization", chain.normal(width), chain.normal(width), axis=-1).finish()


def elementwise(*shape: int) -> onnx.ModelProto:
    """Eight operators, two of them transcendental and two of them reading an earlier value again."""
    chain = Chain(*shape).apply("Mul", 1.5).apply("Add", 0.25)
    gated = chain.last
    chain.apply("Tanh").apply("Mul", gated).apply("Sub", 0.5).apply("Relu").apply("Add", "x")
    return chain.apply("Sigmoid").finish()


def long_chain(operators: int, width: int) -> onnx.ModelProto:
    """Many operators on few values: the cost of an operator apart from its arithmetic."""
    chain = Chain(1, width)
    for _ in range(operators // 4):
        chain.apply("Mul", 1 + chain.normal(1, width) / 4).apply("Add", chain.normal(1, width) / 4)
        chain.apply("Tanh").apply("Add", "x")
    return chain.finish()


def sample_inputs(model: onnx.ModelProto) -> dict[str, Array]:
    declared = model.graph.input[0].type.tensor_type
    shape = [dimension.dim_value for dimension in declared.shape.dim]
    x = np.random.default_rng(0).standard_normal(shape, dtype=np.float32)
    return {"x": x.astype(helper.tensor_dtype_to_np_dtype(declared.elem_type))}

"""Seeded single-purpose ONNX models: one operator, or one chain of element-wise operators.

What a trained network would hold as weights is an initializer, which an engine may pack ahead of time.
Activations are inputs, uploaded on every run.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from bench.results import Array


class _Chain:
    """Operators applied one after another, from the input `x` to the output `y`."""

    def __init__(self, *shape: int) -> None:
        self._shape = shape
        self._random = np.random.default_rng(7)
        self._nodes: list[onnx.NodeProto] = []
        self._weights: list[TensorProto] = []
        self.last = "x"

    def normal(self, *shape: int, fan_in: int = 1) -> Array:
        return self._random.normal(0, fan_in**-0.5, shape)

    def apply(self, op_type: str, *operands: str | float | Array, **attributes: Any) -> "_Chain":
        name = f"{op_type.lower()}{len(self._nodes)}"
        inputs = [self.last]
        for operand in operands:
            if not isinstance(operand, str):
                weight = numpy_helper.from_array(np.asarray(operand, np.float32), f"{name}_{len(inputs)}")
                self._weights.append(weight)
                operand = weight.name
            inputs.append(operand)
        self._nodes.append(helper.make_node(op_type, inputs, [name], name, **attributes))
        self.last = name
        return self

    def finish(self) -> onnx.ModelProto:
        self._nodes[-1].output[0] = "y"
        x = helper.make_tensor_value_info("x", TensorProto.FLOAT, self._shape)
        y = helper.make_tensor_value_info("y", TensorProto.FLOAT, None)
        graph = helper.make_graph(self._nodes, "workload", [x], [y], self._weights)
        model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
        return onnx.shape_inference.infer_shapes(model, strict_mode=True)


def matmul(rows: int, depth: int, columns: int) -> onnx.ModelProto:
    chain = _Chain(rows, depth)
    return chain.apply("MatMul", chain.normal(depth, columns, fan_in=depth)).finish()


def convolution(channels: int, side: int, groups: int = 1) -> onnx.ModelProto:
    """A padded 3x3 convolution with a bias, which keeps the shape of its input."""
    chain, depth = _Chain(1, channels, side, side), channels // groups
    weight, bias = chain.normal(channels, depth, 3, 3, fan_in=depth * 9), chain.normal(channels)
    return chain.apply("Conv", weight, bias, kernel_shape=[3, 3], pads=[1] * 4, group=groups).finish()


def softmax(*shape: int) -> onnx.ModelProto:
    return _Chain(*shape).apply("Softmax", axis=-1).finish()


def layer_norm(rows: int, width: int) -> onnx.ModelProto:
    chain = _Chain(rows, width)
    return chain.apply("LayerNormalization", chain.normal(width), chain.normal(width), axis=-1).finish()


def elementwise(*shape: int) -> onnx.ModelProto:
    """Eight operators, two of them transcendental and two of them reading an earlier value again."""
    chain = _Chain(*shape).apply("Mul", 1.5).apply("Add", 0.25)
    gated = chain.last
    chain.apply("Tanh").apply("Mul", gated).apply("Sub", 0.5).apply("Relu").apply("Add", "x")
    return chain.apply("Sigmoid").finish()


def long_chain(operators: int, width: int) -> onnx.ModelProto:
    """Many operators on few values: the cost of an operator apart from its arithmetic."""
    chain = _Chain(1, width)
    for _ in range(operators // 4):
        chain.apply("Mul", 1 + chain.normal(1, width) / 4).apply("Add", chain.normal(1, width) / 4)
        chain.apply("Tanh").apply("Add", "x")
    return chain.finish()


def sample_inputs(model: onnx.ModelProto) -> dict[str, Array]:
    shape = [dimension.dim_value for dimension in model.graph.input[0].type.tensor_type.shape.dim]
    return {"x": np.random.default_rng(0).standard_normal(shape, dtype=np.float32)}

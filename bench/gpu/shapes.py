"""What a model's shapes say: the size of its inputs, and the multiply-adds of its products."""

import math
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper

from bench.gpu.cases import Size

Shape = tuple[int, ...]

#: Larger weights hold no shapes, so the inference does without their values.
_SHAPE_ELEMENTS = 1024


@dataclass(frozen=True)
class Shapes:
    inputs: dict[str, tuple[Shape, np.dtype[Any]]]
    #: The multiply-adds of the direct algorithm, by the name of each product or convolution.
    #: None if one of them has no name, or a shape that could not be inferred.
    products: dict[str, int] | None


@cache
def read(path: Path, size: Size) -> Shapes:
    return describe(onnx.load(path, load_external_data=False), size)


def describe(model: onnx.ModelProto, size: Size) -> Shapes:
    """Infers the shapes at `size`. This changes `model`."""
    graph = model.graph
    for value in graph.input:
        for dimension in value.type.tensor_type.shape.dim:
            if dimension.dim_param in dict(size):
                dimension.dim_value = dict(size)[dimension.dim_param]
    weights = {weight.name: tuple(weight.dims) for weight in graph.initializer}
    for weight in graph.initializer:
        if math.prod(weight.dims) > _SHAPE_ELEMENTS:
            weight.ClearField("raw_data")
    del graph.value_info[:]
    graph = onnx.shape_inference.infer_shapes(model, data_prop=True).graph

    shapes = dict(weights)
    for value in [*graph.input, *graph.value_info, *graph.output]:
        tensor = value.type.tensor_type
        if tensor.HasField("shape") and all(
            dimension.HasField("dim_value") for dimension in tensor.shape.dim
        ):
            shapes[value.name] = tuple(dimension.dim_value for dimension in tensor.shape.dim)
    inputs = {
        value.name: (shapes[value.name], helper.tensor_dtype_to_np_dtype(value.type.tensor_type.elem_type))
        for value in graph.input
        if value.name in shapes and value.name not in weights
    }
    try:
        products = {node.name: count for node in graph.node if (count := _multiply_adds(node, shapes))}
    except KeyError:
        return Shapes(inputs, None)
    return Shapes(inputs, None if "" in products else products)


def _multiply_adds(node: onnx.NodeProto, shapes: dict[str, Shape]) -> int:
    def elements(name: str) -> int:
        return math.prod(shapes[name])

    match node.op_type:
        case "MatMul" | "MatMulInteger":
            return elements(node.output[0]) * shapes[node.input[0]][-1]
        case "Gemm":
            return elements(node.input[0]) * shapes[node.output[0]][1]
        case "MatMulNBits":
            return elements(node.input[0]) * helper.get_node_attr_value(node, "N")
        case "Conv" | "ConvInteger":
            return elements(node.output[0]) * math.prod(shapes[node.input[1]][1:])
        case "ConvTranspose":
            return elements(node.input[0]) * math.prod(shapes[node.input[1]][1:])
    return 0

"""Runs the files that ONNX Runtime's own tools write from real models. These tests download."""

import logging
import re
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from cases import Refused, assert_same, onnx_runtime
from conversions import converted
from onnx import helper

sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))
from models import model_path, sample_inputs

# The operators that round to the levels of an integer.
ROUNDS = re.compile(r"Q[A-Z]|Quantize|DynamicQuantize")


@pytest.fixture(scope="module")
def prepare(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("converted")
    logging.disable(logging.WARNING)

    def prepare(recipe, operators=""):
        """The model that "NAME CONVERSION..." makes, with the `operators`; its source; its inputs."""
        name, *steps = recipe.split()
        source, inputs = model_path(name, request.config.getoption("--models")), sample_inputs(name, 2, 24)
        model = onnx.load(converted(source, steps, folder, inputs))
        assert set(operators.split()) <= {node.op_type for node in model.graph.node}
        return model, source, inputs

    yield prepare
    logging.disable(logging.NOTSET)
    for path in folder.iterdir():
        path.unlink()


@pytest.mark.parametrize(
    ("recipe", "operators", "tolerance"),
    [
        ("resnet18 basic", "Conv", 1e-4),
        ("resnet18 extended", "FusedConv", 1e-4),
        ("minilm basic", "MatMul", 1e-4),
        ("minilm extended", "BiasGelu FusedMatMul", 1e-4),
        ("minilm transformers", "Attention SkipLayerNormalization", 1e-4),
        ("minilm multi_head", "MultiHeadAttention", 1e-4),
        ("minilm four_bits", "GatherBlockQuantized MatMulNBits", 1e-4),
        # ONNX Runtime keeps float32 between the nodes, where we store float16.
        ("minilm float16", "Attention", 5e-3),
    ],
)
def test_models_that_round_no_activation_to_levels(runner, prepare, recipe, operators, tolerance):
    model, _, inputs = prepare(recipe, operators)
    (actual,), (expected,) = runner.run(model, inputs), onnx_runtime(model, inputs)
    print(f"relative error {np.abs(actual - expected).max() / np.abs(expected).max():.1e}")
    assert_same([actual], [expected], tolerance)


QUANTIZED = [
    ("resnet18 dynamic", "ConvInteger"),
    ("resnet18 qoperator", "QGemm QLinearAdd QLinearConv QLinearGlobalAveragePool"),
    ("resnet18 qdq", "QuantizeLinear"),
    ("minilm dynamic extended", "DynamicQuantizeMatMul MatMulIntegerToFloat"),
    ("minilm transformers dynamic", "QAttention"),
    ("minilm qoperator", "QLinearAdd QLinearMatMul QLinearMul QLinearSoftmax"),
    ("minilm qdq", "QuantizeLinear"),
]


def cut_at_each_rounding(model, inputs):
    """Makes a model whose layers each start from ONNX Runtime's values, and returns its inputs and results.

    In the whole model, a value that falls on the other side of a tie changes all that follows.
    """
    graph = model.graph
    computed = {name for node in graph.node for name in node.output} - {port.name for port in graph.output}
    rounding = [node for node in graph.node if ROUNDS.match(node.op_type)]
    names = sorted({name for node in rounding for name in [*node.input, *node.output]} & computed)
    graph.output.extend(map(helper.make_empty_tensor_value_info, names))
    results = onnx_runtime(model, inputs)
    given = {f"{name}:given": value for name, value in zip(names, results[-len(names) :], strict=True)}
    for node in graph.node:
        node.input[:] = [f"{name}:given" if f"{name}:given" in given else name for name in node.input]
    for name, value in given.items():
        element_type = helper.np_dtype_to_tensor_dtype(value.dtype)
        graph.input.append(helper.make_tensor_value_info(name, element_type, value.shape))
    return inputs | given, results


@pytest.mark.parametrize(("recipe", "operators"), QUANTIZED)
def test_each_layer_of_a_quantized_model(runner, prepare, recipe, operators):
    model, _, inputs = prepare(recipe, operators)
    inputs, expected = cut_at_each_rounding(model, inputs)
    actual = runner.run(model, inputs)
    differs = np.concatenate(
        [(a != b).ravel() for a, b in zip(actual, expected, strict=True) if b.itemsize == 1]
    )
    print(f"{differs.sum()} of {differs.size} levels differ")
    assert_same(actual, expected, tolerance=1e-4, ties=1e-3)


@pytest.mark.parametrize(
    "recipe",
    [
        *(f"{name} {form}" for name in ["resnet18", "minilm"] for form in ["dynamic", "qoperator", "qdq"]),
        "resnet18 qdq_16",
        # Not layer by layer: the bias of a dead channel is so near -2^31 that ONNX Runtime's sums wrap.
        "resnet18 qoperator_per_channel",
    ],
)
def test_a_whole_quantized_model(runner, prepare, recipe):
    model, source, inputs = prepare(recipe)
    (actual,), (expected,) = runner.run(model, inputs), onnx_runtime(model, inputs)
    ours, quantizers = (np.linalg.norm(y - expected) for y in (actual, onnx_runtime(source, inputs)[0]))
    print(f"{ours / quantizers:.3f} of the error of quantisation")
    # Ties that fall the other way add noise of the kind that quantisation adds, but must add less of it.
    assert ours < quantizers


def test_a_model_for_one_processor_is_refused_with_the_remedy(runner, prepare):
    model, _, inputs = prepare("resnet18 all")
    if not any(node.domain == "com.microsoft.nchwc" for node in model.graph.node):
        pytest.skip("ONNX Runtime has no blocked layout for this processor")
    with pytest.raises(Refused, match="ORT_ENABLE_EXTENDED"):
        runner.run(model, inputs)

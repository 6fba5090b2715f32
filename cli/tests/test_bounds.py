"""The random nodes of test_differential.py, with bounds in place of sizes: right, or refused by name."""

import itertools

import numpy as np
import pytest
from cases import Failed, Refused, assert_same
from draws import GENERATORS
from onnx import printer
from test_differential import ATTEMPTS, LEAST, accepted_cases

# These take a first axis that varies in most of their forms, so the importer must not lose that.
ESSENTIAL = """Add Attention AveragePool BatchNormalization Cast Concat Conv ConvTranspose CumSum DepthToSpace
Einsum Expand Flatten Gather Gemm GlobalAveragePool GroupQueryAttention InstanceNormalization
LayerNormalization MatMul MaxPool MultiHeadAttention Pad ReduceMean Relu Reshape Resize RotaryEmbedding Slice
Softmax Split Tile Transpose Unsqueeze Where""".split()  # noqa: SIM905


def with_bounds(case, seed):
    """Names some of the inputs' sizes, the same wherever they occur, and gives bounds for those names."""
    random, only_first = np.random.default_rng(seed), seed % 2 == 0
    shapes = [x.shape for x in case.inputs.values() if x.size]
    sizes = {size for shape in shapes[:1] for size in shape[:1]} if only_first else set(sum(shapes, ()))
    chosen = [size for size in sorted(sizes) if size > 1 and (only_first or random.random() < 0.6)]
    bounds = {}
    for port in case.model.graph.input:
        for axis, dimension in enumerate(port.type.tensor_type.shape.dim):
            size = dimension.dim_value
            if size in chosen and port.name in case.inputs and not (only_first and axis):
                dimension.dim_param = f"n{size}"
                bounds.setdefault(f"n{size}", size + int(random.choice([0, 1, 5, size])))
    return bounds


@pytest.mark.parametrize("operator", sorted(GENERATORS))
def test_operator(runner, request, operator):
    first, count = request.config.getoption("--seed"), request.config.getoption("--draws")
    failures, refusals, taken = [], [], 0
    drawn = accepted_cases(operator, range(first, first + ATTEMPTS * count))
    named = ((seed, *rest, with_bounds(rest[0], seed)) for seed, *rest in drawn)
    for seed, case, expected, bounds in itertools.islice((each for each in named if each[-1]), count):
        try:
            assert_same(
                runner.run(case.model, case.inputs, bounds), expected, case.tolerance, case.ties, LEAST
            )
            taken += 1
        except Refused as error:
            assert case.model.graph.node[-1].op_type in str(error) or "output" in str(error), error
            refusals.append(str(error))
        except (AssertionError, Failed) as error:
            # A dispatch refuses sizes at which a result has no elements.
            if "cannot take" in str(error) and any(result.size == 0 for result in expected):
                continue
            failures.append(
                f"--seed {seed} --draws 1, {bounds}\n{printer.to_text(case.model)[:2000]}\n{error}"
            )
    assert not failures, "\n\n".join(failures[:3])
    assert taken or operator.split(".")[-1] not in ESSENTIAL, refusals

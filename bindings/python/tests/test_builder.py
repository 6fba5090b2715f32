import doctest
import inspect
import re

import numpy as np
import pytest

import wnn


def test_the_example_of_the_package():
    assert doctest.testmod(wnn) == (0, 4)


def test_every_operator_of_the_library_has_a_documented_method(context):
    names = [name for name in context.op_support_limits() if name]
    assert len(names) == 95
    for name in names:
        snake = re.sub("(?<=[a-z0-9])(?=[A-Z])", "_", name.replace("NaN", "Nan")).lower()
        method = getattr(wnn.GraphBuilder, snake)
        assert method.__doc__ and inspect.signature(method).parameters["label"].default == ""


def test_options_are_keywords(builder):
    x = builder.input("x", "float32", [1, 4, 4, 1])
    ones = builder.constant(np.ones((2, 2, 1, 1)))
    y = builder.conv2d(
        x, ones, strides=(2, 2), input_layout="nhwc", filter_layout="hwio", bias=builder.constant([0.5])
    )
    y = builder.resample2d(y, mode="nearest-neighbor", scales=np.array([1, 2.0]), axes=[1, 2])
    result = builder.build({"y": y})(x=np.arange(16).reshape(x.shape))["y"]
    assert result.dtype == np.float32
    assert result[0, :, :, 0].tolist() == [[10.5, 10.5, 18.5, 18.5], [42.5, 42.5, 50.5, 50.5]]


def test_lists_counts_and_empty_sequences(builder):
    x = builder.input("x", "float32", [6])
    assert [part.shape for part in builder.split(x, 3)] == [(2,)] * 3
    assert builder.concat(builder.split(x, [1, 5])[1:] * 2, 0).shape == (10,)
    assert builder.reduce_sum(x).shape == ()
    assert builder.reduce_sum(x, axes=[]).shape == (6,)


def test_arithmetic(builder):
    def formula(x):
        return (np.eye(2, dtype=np.float32) * 3) @ (1 - x / 2 + 2**x - abs(-x) * 4 + 8 / x + x**2) @ x

    x, value = builder.input("x", "float32", [2, 2]), np.array([[1, -2], [4, 0.5]], np.float32)
    result = builder.build({"y": formula(x), "above": x > 1, "from": x >= 1, "below": 1 > x})({"x": value})  # noqa: SIM300
    np.testing.assert_allclose(result["y"], formula(value), rtol=1e-5)
    assert [result[name].ravel().tolist() for name in ("above", "from", "below")] == [
        [0, 0, 1, 0],
        [1, 0, 1, 0],
        [0, 1, 0, 1],
    ]
    with pytest.raises(TypeError, match="no value"):
        bool(x)


def test_large_integers_are_exact(builder):
    x = builder.input("x", "int64", [2])
    y = builder.clamp(x + 1, min_value=-(2**62) - 1, max_value=2**62 + 1)
    assert builder.build({"y": y})(x=[-(2**63), 2**63 - 2])["y"].tolist() == [-(2**62) - 1, 2**62 + 1]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda b, x: b.add(x, b.constant([1.0, 2.0]), label="sum"), r"add \[sum\].*\[3\].*\[2\]"),
        (lambda b, x: b.softmax(x, -1), "-1, which does not fit in uint32_t"),
        (lambda b, x: b.softmax(x, 0.5), "must be an integer"),
        (lambda b, x: b.pad(x, [1], [1], mode="wrap"), "mode must be one of constant, edge, reflection"),
        (lambda b, x: b.reduce_sum(x, axes=0), "axes must be a sequence"),
        (lambda b, x: b.reshape(x, [3, -1]), r"\[1\] is -1"),
        (lambda b, x: b.relu(np.zeros(3)), "must be a wnn.Operand, not ndarray"),
        (lambda b, x: b.split(x, 2), "split"),
        (lambda b, x: b.input("z", "float64", [1]), "must be one of float32"),
        (lambda b, x: b.constant([300], "uint8"), "from 300 to 300, beyond uint8"),
        (lambda b, x: b.constant([1.5], "int32"), "float64 is not converted"),
        (lambda b, x: b.build({"y": None}), "operand is NULL"),
    ],
)
def test_an_error_names_its_cause_and_leaves_the_builder_usable(builder, capfd, call, message):
    x = builder.input("x", "float32", [3])
    with pytest.raises(wnn.ArgumentError, match=message) as raised:
        call(builder, x)
    assert isinstance(raised.value, TypeError)
    assert builder.relu(x).shape == (3,)
    assert "libwebnn" not in capfd.readouterr().err


def test_a_built_builder_is_refused(builder):
    x = builder.input("x", "float32", [3])
    graph = builder.build({"y": -x}, label="negation")
    assert (graph.label, graph.inputs["x"].shape, graph.outputs["y"].byte_length) == ("negation", (3,), 12)
    assert "neg" in graph.steps[0].label
    with pytest.raises(wnn.InvalidStateError, match="built"):
        builder.relu(x)
    with pytest.raises(TypeError, match=r"inputs are \['x'\], not \['z'\]"):
        graph(z=[1, 2, 3])
    with pytest.raises(TypeError, match=r"'x'.*shape \(3,\), not \(1, 3\)"):
        graph(x=[[1, 2, 3]])

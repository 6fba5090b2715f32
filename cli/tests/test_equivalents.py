"""Operators of ONNX Runtime that its CPU provider lacks, or gets wrong, against nodes that mean the same."""

import numpy as np
import pytest
from cases import CONTRIBUTED, assert_same, node_model, onnx_runtime

random = np.random.default_rng(0)


def floats(*shape):
    return random.standard_normal(shape, np.float32)


def reference(op, *arrays, domain="", **attributes):
    return onnx_runtime(*node_model(op, arrays, attributes, fed=[0], domain=domain))[0]


@pytest.fixture
def run(runner):
    def run(op, *arrays, outputs=1, **attributes):
        return runner.run(*node_model(op, arrays, attributes, fed=[0], outputs=outputs, domain=CONTRIBUTED))

    return run


def test_biases_and_gelus(run):
    x, skip, weights, bias = floats(2, 3, 8), floats(2, 3, 8), floats(8, 8), floats(8)
    assert_same(run("BiasAdd", x, bias, skip), [x + bias + skip])
    first, second = np.split(x + bias, 2, -1)
    assert_same(run("BiasSplitGelu", x, bias), [first * reference("Gelu", second)])
    assert_same(
        run("GemmFastGelu", x, weights, bias), [reference("Gelu", x @ weights + bias, approximate="tanh")]
    )


def test_convolution_with_channels_last(run):
    x, weights, bias, window = (
        floats(2, 4, 5, 6),
        floats(6, 2, 3, 2),
        floats(6),
        {"group": 2, "pads": [1, 0, 2, 1]},
    )
    expected = np.moveaxis(reference("Conv", x, weights, bias, **window), 1, -1)
    assert_same(
        run("NhwcConv", np.moveaxis(x, 1, -1), np.moveaxis(weights, 1, -1), bias, **window), [expected]
    )


@pytest.mark.parametrize("channels_last", [0, 1])
def test_group_normalizations(run, channels_last):
    x, (scale, shift, bias), skip = floats(2, 6, 3, 4), floats(3, 6), floats(2, 6)

    def laid(x):
        return np.moveaxis(x, 1, -1) if channels_last else x

    options = {"groups": 3, "channels_last": channels_last}
    y = reference("GroupNormalization", x, scale, shift, num_groups=3)
    assert_same(
        run("GroupNorm", laid(x), scale, shift, activation=1, **options), [laid(y / (1 + np.exp(-y)))]
    )
    total = x + (skip + bias)[:, :, None, None]
    y = reference("GroupNormalization", total, scale, shift, num_groups=3)
    actual = run("SkipGroupNorm", laid(x), scale, shift, skip, bias, activation=0, outputs=2, **options)
    assert_same(actual, [laid(y), laid(total)])


def test_packed_attention(run):
    parts = floats(3, 2, 5, 8)
    expected = [reference("MultiHeadAttention", *parts, domain=CONTRIBUTED, num_heads=2)]
    packed = np.moveaxis(parts.reshape(3, 2, 5, 2, 4), 0, 3)
    assert_same(run("MultiHeadAttention", packed, num_heads=2), expected)
    assert_same(run("MultiHeadAttention", parts[0], packed[:, :, :, 1:], num_heads=2), expected)


def test_quantized_mean(run):
    x, grids = (
        random.integers(0, 256, (2, 3, 7), np.uint8),
        [np.float32(0.1), np.uint8(9), np.float32(0.13), np.uint8(3)],
    )
    expected = reference("QLinearGlobalAveragePool", x, *grids, domain=CONTRIBUTED)
    assert_same(run("QLinearReduceMean", x, *grids, axes=[-1], keepdims=1), [expected])


@pytest.mark.parametrize("bits", [2, 4, 8])
def test_blocks_by_index(run, bits):
    # Positions that swap their blocks are as if the blocks had swapped their scales and zero points.
    x, packed, scales = floats(3, 64), random.integers(0, 256, (5, 4, 2 * bits), np.uint8), floats(5, 4)
    zeros, options = random.integers(0, 2**bits, (5, 4)), {"K": 64, "N": 5, "bits": bits, "block_size": 16}

    def pack(zeros):
        return (zeros.reshape(5, -1, 8 // bits) << np.arange(0, 8, bits)).sum(-1).astype(np.uint8)

    expected = reference(
        "MatMulNBits", x, packed, scales[:, ::-1], pack(zeros[:, ::-1]), domain=CONTRIBUTED, **options
    )
    blocks = np.repeat(np.int32([3, 2, 1, 0]), 16)
    assert_same(run("MatMulNBits", x, packed, scales, pack(zeros), blocks, **options), [expected])


def test_4_bit_codes_that_are_not_transposed(run):
    packed, scales, x = random.integers(0, 256, 24, np.uint8), floats(3), floats(2, 6)
    options = {"K": 8, "N": 6, "block_size": 16, "quant_type": 1}
    weights = reference(
        "MatMulBnb4", np.eye(8, dtype=np.float32), packed, scales, domain=CONTRIBUTED, **options
    )
    assert_same(run("MatMulBnb4", x, packed, scales, transB=0, **options), [x @ weights.T])

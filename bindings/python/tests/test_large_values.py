import re

import numpy as np
import pytest

import wnn


def two_convolutions(context, channels, side, large_values=False, **options):
    """Each result is `channels` times the sum of a 3x3 window."""
    builder = wnn.GraphBuilder(context, large_values=large_values)
    x = builder.input("x", "float32", [1, 1, side, side])
    wide = builder.conv2d(x, builder.constant(np.ones((channels, 1, 3, 3), np.float32)), padding=[1] * 4)
    y = builder.conv2d(builder.relu(wide), builder.constant(np.ones((1, channels, 1, 1), np.float32)))
    return builder.build({"y": y}, **options)


def window_sums(x):
    return np.lib.stride_tricks.sliding_window_view(np.pad(x[0, 0], 1), (3, 3)).sum((2, 3))[None, None]


def image(side):
    return np.random.default_rng(0).integers(0, 9, (1, 1, side, side)).astype(np.float32)


def test_the_least_budget_is_named_and_met(context):
    with pytest.raises(wnn.Error, match="cannot be met") as refusal:
        two_convolutions(context, 8, 16, scratch_budget=0)
    least = int(re.search(r"would do is (\d+)", str(refusal.value))[1])
    for budget in (least, 4096):
        graph = two_convolutions(context, 8, 16, scratch_budget=budget)
        assert graph.scratch_size <= budget < 8 * 16 * 16 * 4
        np.testing.assert_array_equal(graph(x=image(16))["y"], 8 * window_sums(image(16)))


def test_a_value_larger_than_a_tensor_needs_the_extension(context):
    side = int((context.limits.max_tensor_byte_length / 4 / 32) ** 0.5) + 8
    with pytest.raises(wnn.Error, match="bytes"):
        two_convolutions(context, 32, side)
    graph = two_convolutions(context, 32, side, large_values=True)
    np.testing.assert_array_equal(graph(x=image(side))["y"], 32 * window_sums(image(side)))


def test_a_bright_pixel_can_be_kept_to_its_receptive_field(builder):
    weights = np.random.default_rng(0).normal(size=(64, 64, 3, 3)).astype(np.float32)
    x = builder.input("x", "float32", [1, 64, 12, 12])
    y = builder.conv2d(x, builder.constant(weights), padding=[1] * 4)
    bright = np.zeros((1, 64, 12, 12), np.float32)
    bright[0, 0, 5, 5] = np.inf
    result = builder.build({"y": y}, exact_receptive_fields=True)(x=bright)["y"]
    assert np.isinf(result[..., 4:7, 4:7]).all() and np.count_nonzero(result) == 64 * 9

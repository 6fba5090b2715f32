"""Compares with ONNX Runtime where the node tests are thin: edges, combinations and its own operators."""

import itertools

import numpy as np
import pytest
from cases import CONTRIBUTED, assert_same, node_model, onnx_runtime
from onnx import numpy_helper, parser

random = np.random.default_rng(0)


def floats(*shape):
    return random.standard_normal(shape).astype(np.float32)


def integers(dtype, *shape):
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def i64(*values):
    return np.array(values, np.int64)


def cases(**choices):
    """Parametrises a test by every combination."""
    combinations = list(itertools.product(*choices.values()))
    rows = combinations if len(choices) > 1 else [row[0] for row in combinations]
    return pytest.mark.parametrize(",".join(choices), rows, ids=str)


@pytest.fixture
def compare(runner):
    def compare(model, inputs, tolerance=2e-5):
        assert_same(runner.run(model, inputs), onnx_runtime(model, inputs), tolerance)

    return compare


@pytest.fixture
def check(compare):
    def check(op, *arrays, fed=1, outputs=1, opset=21, domain="", tolerance=2e-5, **attributes):
        """One node, whose first `fed` inputs come at run time. `outputs` is a count, or names."""
        positions = [index for index, array in enumerate(arrays) if array is not None][:fed]
        options = {"fed": positions, "outputs": outputs, "opset": opset, "domain": domain}
        compare(*node_model(op, arrays, attributes, **options), tolerance)

    return check


@cases(rank=[1, 2, 3], ceil_mode=[0, 1], pads=[(0, 0), (1, 1), (0, 2)], stride=[2, 3])
def test_pooling_at_the_edges(check, rank, ceil_mode, pads, stride):
    x = floats(2, 3, *(7, 6, 5)[:rank])
    window = {"kernel_shape": [3] * rank, "strides": [stride] * rank, "ceil_mode": ceil_mode}
    window["pads"] = [pads[0]] * rank + [pads[1]] * rank
    check("MaxPool", x, outputs=2, **window)
    check("AveragePool", x, count_include_pad=0, **window)
    check("AveragePool", x, count_include_pad=1, **window)


@cases(rank=[1, 2, 3], auto_pad=["VALID", "SAME_UPPER", "SAME_LOWER"])
def test_automatic_padding(check, rank, auto_pad):
    x, kernel, strides = floats(2, 4, *(7, 6, 5)[:rank]), (4, 3, 2)[:rank], (2, 1, 2)[:rank]
    check("Conv", x, floats(6, 2, *kernel), floats(6), group=2, strides=strides, auto_pad=auto_pad)
    check("ConvTranspose", x, floats(4, 3, *kernel), floats(6), group=2, strides=strides, auto_pad=auto_pad)
    check("MaxPool", x, kernel_shape=kernel, strides=strides, auto_pad=auto_pad)
    check("LpPool", x, kernel_shape=kernel, strides=strides, auto_pad=auto_pad, p=3)


@cases(rank=[1, 2, 3])
def test_dilated_convolutions(check, rank):
    x, weights = floats(1, 3, *[6] * rank), floats(3, 3, *[2] * rank)
    window = {"dilations": [3] * rank, "strides": [2] * rank, "pads": [2] * rank + [1] * rank}
    check("Conv", x, weights, **window)
    check("ConvTranspose", x, weights, floats(3), output_padding=[1] * rank, **window)


@cases(
    transform=["half_pixel", "half_pixel_symmetric", "pytorch_half_pixel", "align_corners", "asymmetric"],
    method=[
        {"nearest_mode": "floor"},
        {"nearest_mode": "round_prefer_ceil"},
        {"mode": "linear"},
        {"mode": "cubic"},
    ],
)
def test_resize_coordinates(check, transform, method):
    x, method = floats(1, 2, 10, 7), {"coordinate_transformation_mode": transform, **method}
    check("Resize", x, None, np.float32([1, 1, 2, 2]), **method)
    check("Resize", x, None, np.float32([1, 1, 0.7, 1.85]), **method)
    check("Resize", x, None, None, i64(1, 2, 16, 4), **method)


@cases(mode=["nearest", "linear"])
def test_early_resizes(check, mode):
    x = floats(1, 2, 8, 5)
    check("Upsample", x, opset=7, mode=mode, scales=[1.0, 1.0, 2.0, 1.5])
    check("Upsample", x, np.float32([1, 1, 3, 2]), opset=9, mode=mode)
    check("Resize", x, np.float32([1, 1, 0.6, 2.5]), opset=10, mode=mode)


def test_early_forms(check):
    x = floats(2, 1, 3, 4)
    check("Softmax", x, opset=11, axis=2)
    check("LogSoftmax", x, opset=7)
    check("Clip", x, opset=7, min=-0.5)
    check("Slice", x, opset=9, starts=[1, -3], ends=[2**63 - 1, -1], axes=[2, 3])
    check("Pad", x, opset=7, pads=[0, 0, 1, 2, 0, 1, 0, -1], value=1.5)
    check("Split", x, opset=7, outputs=2, axis=3, split=[1, 3])
    check("TopK", x, opset=9, outputs=2, k=2)
    check("Squeeze", x, opset=11)
    check("BatchNormalization", x, *np.abs(floats(4, 1, 3, 4)), opset=7, spatial=0)


@cases(fed=[0, 1])
def test_integers_on_the_host_and_on_the_device(check, fed):
    x = random.integers(-(2**40), 2**40, (3, 4))
    indices = i64([2, -1, 0, 1], [0, 0, 1, -2])
    for op in ["Add", "Sub", "Mul", "Div", "Mod", "Max", "Min", "Less", "Equal"]:
        check(op, x, i64(3, -7, 1, 2**20), fed=fed)
    for op in ["ReduceSum", "ReduceMax", "ReduceMin"]:
        check(op, x, i64(0), fed=fed)
    check("Slice", x, i64(-1, 9), i64(-(2**63), 0), i64(0, 1), i64(-2, -1), fed=fed)
    check("Concat", x, x[:, :0], x[:, 1:], fed=fed, axis=1)
    check("Pad", x, i64(1, -1, 0, 2), np.int64(5), fed=fed)
    check("Tile", x, i64(2, 3), fed=fed)
    check("Transpose", x, fed=fed)
    check("CumSum", x, np.int64(1), fed=fed, reverse=1, exclusive=1)
    check("Gather", x, indices, fed=fed, axis=1)
    check("GatherElements", x, indices[:, :3], fed=fed)
    check("GatherND", x, i64([2, -1], [0, 1]), fed=fed)
    check("ScatterND", x, i64([2, -1], [0, 1]), i64(8, 9), fed=fed)
    check("ScatterElements", x, indices[:1, :3], i64([7, 8, 9]), fed=fed)
    check("Cast", x, fed=fed, to=6)
    check("Cast", np.float32([-2.7, 2.7, -0.2]), fed=fed, to=7)


@cases(
    equation=[
        "bhqd,bhkd->bhqk",
        "bqhd,hdk",
        "...qd,...kd->...kq",
        "qk,kd,db->bq",
        "qq,qd->d",
        "q,k",
        "bqd,bd->",
    ]
)
def test_einsum(check, equation):
    sizes = {"b": 2, "h": 3, "q": 4, "k": 5, "d": 6, ".": 2}
    terms = equation.split("->")[0].replace("...", ".").split(",")
    check("Einsum", *(floats(*map(sizes.get, term)) for term in terms), fed=3, equation=equation)


@cases(length=[100, 1000], k=[1, 40], largest=[0, 1])
def test_top_k_with_ties(check, length, k, largest):
    check("TopK", floats(2, length, 3).round(), i64(k), outputs=2, axis=1, largest=largest)


@cases(
    op=["RNN", "GRU", "LSTM"],
    direction=["reverse", "bidirectional"],
    variant=["plain", "lengths", "clip", "special"],
)
def test_recurrent_layers(check, op, direction, variant):
    passes, width = 1 + (direction == "bidirectional"), 4 * {"RNN": 1, "GRU": 3, "LSTM": 4}[op]
    inputs = [floats(5, 3, 2), floats(passes, width, 2), floats(passes, width, 4) / 2]
    inputs += [floats(passes, 2 * width), np.int32([5, 2, 3]) if variant == "lengths" else None]
    inputs += [floats(passes, 3, 4) for _ in range(1 + (op == "LSTM"))]
    attributes = {"clip": 0.7} if variant == "clip" else {}
    if variant == "special":
        attributes = {"RNN": {"activations": ["Relu"] * passes}, "GRU": {"linear_before_reset": 1}}.get(
            op, {}
        )
        inputs += [floats(passes, 12)] if op == "LSTM" else []
    check(op, *inputs, outputs=2 + (op == "LSTM"), hidden_size=4, direction=direction, **attributes)


@cases(depth=[5, 1000, 1536], dtype=[np.uint8, np.int8])
def test_integer_products_are_exact(runner, depth, dtype):
    # The sums pass 2^24 and are odd, so float32 cannot hold them.
    a, b = 255 - integers(np.uint8, 3, depth) % 4, np.iinfo(dtype).max - integers(np.uint8, depth, 7) % 4
    b, zero = b.astype(dtype), (np.iinfo(dtype).min + np.arange(7)).astype(dtype)
    model = parser.parse_model(f"""<opset_import: ["": 21]>
        product (uint8[3, {depth}] a, uint8 za) => (int32 y) {{ y = MatMulInteger(a, b, za, zb) }}""")
    model.graph.initializer.extend([numpy_helper.from_array(b, "b"), numpy_helper.from_array(zero, "zb")])
    (actual,) = runner.run(model, {"a": a, "za": np.uint8(2)})
    np.testing.assert_array_equal(actual, (a.astype(np.int64) - 2) @ (b.astype(np.int64) - zero))


def test_integer_convolution(check):
    x, weights = integers(np.uint8, 2, 80, 5, 6), integers(np.uint8, 4, 40, 3, 3)
    check("ConvInteger", x, weights, np.uint8(3), np.uint8(250), group=2, pads=[1, 0, 1, 2], strides=[1, 2])


@cases(bits=[4, 8], depth=[96, 70], zero_points=[False, True])
def test_matmul_n_bits(check, bits, depth, zero_points):
    zeros = integers(np.uint8, 5, (3 * bits + 7) // 8) if zero_points else None
    inputs = [floats(2, 3, depth), integers(np.uint8, 5, 3, 4 * bits), floats(5, 3), zeros, None, floats(5)]
    check("MatMulNBits", *inputs, domain=CONTRIBUTED, K=depth, N=5, bits=bits, block_size=32)


def test_fused_operators_of_onnx_runtime(check):
    x, skip, scale, bias = floats(2, 3, 8), floats(2, 3, 8), floats(8), floats(8)
    for op, inputs in {"Gelu": [x], "QuickGelu": [x], "BiasGelu": [x, bias], "FastGelu": [x, bias]}.items():
        check(op, *inputs, domain=CONTRIBUTED)
    check("SimplifiedLayerNormalization", x, scale)
    outputs = ["y", "", "", "sum"]
    check("SkipLayerNormalization", x, skip, scale, bias, floats(8), domain=CONTRIBUTED, outputs=outputs)
    check("SkipSimplifiedLayerNormalization", x, skip, scale, bias, domain=CONTRIBUTED, outputs=outputs)


@cases(interleaved=[0, 1], places=[i64(2), i64([0, 1, 2], [4, 3, 5])])
def test_rotary_embedding_of_onnx_runtime(check, interleaved, places):
    inputs = [floats(2, 3, 16), places, floats(6, 4), floats(6, 4)]
    check("RotaryEmbedding", *inputs, fed=2, domain=CONTRIBUTED, interleaved=interleaved)


@cases(mask=[None, np.int32([4, 6]), np.int32([[1, 0, 1, 1, 0, 1], [1] * 6])], unidirectional=[0, 1])
def test_multi_head_attention(check, mask, unidirectional):
    inputs = [*floats(3, 2, 4, 16), floats(48), mask, floats(1, 2, 4, 6), *floats(2, 2, 2, 2, 8)]
    attributes = {"num_heads": 2, "unidirectional": unidirectional}
    check("MultiHeadAttention", *inputs, fed=9, outputs=3, domain=CONTRIBUTED, **attributes)


@cases(
    sizes=[(2, 5, 0), (2, 1, 5), (1, 3, 4)],
    options=[{}, {"do_rotary": 1}, {"local_window_size": 2, "softcap": 3.0}],
)
def test_group_query_attention(check, sizes, options):
    batch, new, past = sizes
    inputs = [floats(batch, new, 64), *floats(2, batch, new, 32), *floats(2, batch, 2, past, 16)]
    inputs += [np.full(batch, past + new - 1, np.int32), np.int32(past + new)]
    inputs += list(floats(2, 8, 8)) if "do_rotary" in options else []
    heads = {"num_heads": 4, "kv_num_heads": 2}
    check("GroupQueryAttention", *inputs, fed=6, outputs=3, domain=CONTRIBUTED, **heads, **options)


def test_float16(check):
    x, half = floats(2, 4, 6, 6).astype(np.float16), {"tolerance": 2e-3}
    check("Conv", x, x[:, :, :3, :3], x[0, 0, 0, :2], **half)
    check("LayerNormalization", x * 300, x[0, 0, 0], x[1, 0, 0], **half)
    check("Softmax", x, **half)
    check("Gelu", x, approximate="tanh", **half)


FUNCTIONS_AND_SUBGRAPHS = """
<ir_version: 10, opset_import: ["": 21, "local": 1]>
main (float[2, 3] x, bool flip) => (float[2, 3] y, float[3, 2, 3] steps, float[3, 2] rows) {
    a = local.Leak <slope = 0.25> (x)
    b = local.Leak (a)
    c = If (flip) <
        then_branch = yes () => (float[2, 3] r) { r = Neg (b) },
        else_branch = no () => (float[2, 3] r) { r = Abs (b) }>
    trips = Constant <value_int = 3> ()
    go = Constant <value = bool {1}> ()
    y, steps = Loop (trips, go, c) <body = step (int64 i, bool on, float[2, 3] v)
        => (bool still, float[2, 3] next, float[2, 3] seen) {
        still = Identity (on)
        count = Cast <to = 1> (i)
        seen = Mul (v, x)
        next = Add (seen, count)
    }>
    columns = SplitToSequence <axis = 1, keepdims = 0> (y)
    rows = ConcatFromSequence <axis = 0, new_axis = 1> (columns)
}
<domain: "local", opset_import: ["": 21]>
Leak <slope: float = 0.5> (x) => (y) { y = LeakyRelu <alpha: float = @slope> (x) }
"""


@cases(flip=[False, True])
def test_functions_and_subgraphs(compare, flip):
    compare(parser.parse_model(FUNCTIONS_AND_SUBGRAPHS), {"x": floats(2, 3), "flip": np.array(flip)})

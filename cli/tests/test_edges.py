"""Inputs on which an importer easily goes wrong, with the right values, which ONNX Runtime confirms."""

import ml_dtypes
import numpy as np
import pytest
from cases import CONTRIBUTED, Refused, assert_same, node_model, onnx_runtime
from onnx import TensorProto, numpy_helper, parser

random = np.random.default_rng(0)
f16, f32 = np.float16, np.float32


def model_of(graph, ir_version=10, **initializers):
    model = parser.parse_model(f'<ir_version: {ir_version}, opset_import: ["": 21]> main {graph}')
    model.graph.initializer.extend(numpy_helper.from_array(x, name) for name, x in initializers.items())
    return model


@pytest.fixture
def expect(runner):
    def expect(model, inputs, *expected, tolerance=0):
        """Without `expected`, ONNX Runtime alone says what is right."""
        reference = onnx_runtime(model, inputs)
        if expected:
            assert_same(reference, expected, tolerance)
        assert_same(runner.run(model, inputs), expected or reference, tolerance)

    return expect


def node(op, *arrays, fed=(0,), outputs=1, opset=21, domain="", **attributes):
    return node_model(op, arrays, attributes, fed=fed, outputs=outputs, opset=opset, domain=domain)


@pytest.mark.parametrize("size", [0, 2e-4])
@pytest.mark.parametrize("epsilon", [1e-12, 1e-7])
def test_epsilon_stays_float32(expect, size, epsilon):
    x, one, zero = f16([[[size, -size, size, -size]]]), np.ones(4, f16), np.zeros(4, f16)
    y = (x / np.sqrt(np.float64(x.max()) ** 2 + epsilon)).astype(f16)
    for op, arrays, options in [
        ("LayerNormalization", [one], {}),
        ("RMSNormalization", [one], {"opset": 23}),
        ("InstanceNormalization", [one[:1], zero[:1]], {}),
        ("GroupNormalization", [one[:1], zero[:1]], {"num_groups": 1}),
        ("SkipLayerNormalization", [0 * x, one], {"domain": CONTRIBUTED}),
        ("SkipSimplifiedLayerNormalization", [0 * x, one], {"domain": CONTRIBUTED}),
    ]:
        expect(*node(op, x, *arrays, epsilon=epsilon, **options), y, tolerance=1e-3)
    y = (x / np.sqrt(np.float64(epsilon))).astype(f16)
    expect(*node("BatchNormalization", x, one[:1], *[zero[:1]] * 3, epsilon=epsilon), y, tolerance=1e-3)


@pytest.mark.parametrize("op", ["SkipLayerNormalization", "SkipSimplifiedLayerNormalization"])
def test_a_residual_may_overflow_float16(expect, op):
    x = f16([[[4e4, -4e4, 4e4, -4e4]]])
    expect(*node(op, x, x, np.ones(4, f16), domain=CONTRIBUTED), np.sign(x), tolerance=1e-3)


def test_other_attributes_stay_float32(expect):
    large, half = f16([[-60000]]), {"tolerance": 1e-3}
    expect(*node("LeakyRelu", large, alpha=1e-8), f16([[-6e-4]]), **half)
    expect(*node("HardSigmoid", large, alpha=-1e-8, beta=0.0), f16([[6e-4]]), **half)
    expect(*node("Elu", f16([-1e-3]), alpha=1e5), f16([-100]), **half)
    expect(*node("Gemm", large, large, alpha=1e-8), f16([[36]]), **half)
    expect(*node("Gemm", f16([[0]]), f16([[0]]), f16([0.125]), beta=1e5), f16([[12500]]), **half)
    expect(*node("ThresholdedRelu", f16([0.3]), alpha=0.3), f16([0.3]))
    expect(*node("Mean", large, large, fed=(0, 1)), large)


def test_nearest_resize_at_a_fractional_scale(expect):
    method = {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    expect(*node("Resize", np.arange(12, dtype=f32), None, f32([1 / 3]), **method), f32([0, 3, 6, 9]))


@pytest.mark.parametrize("transform", ["asymmetric", "half_pixel", "half_pixel_symmetric", "align_corners"])
@pytest.mark.parametrize("rounding", ["floor", "ceil", "round_prefer_floor", "round_prefer_ceil"])
def test_nearest_resize_of_long_axes(expect, transform, rounding):
    method = {"coordinate_transformation_mode": transform, "nearest_mode": rounding}
    x = np.arange(140 * 141, dtype=f32).reshape(140, 141)
    for scales in [[1 / 3, 0.6], [0.7, 1.2], [2 / 7, 10 / 3]]:
        expect(*node("Resize", x, None, f32(scales), **method))
    for sizes in [[20, 94], [100, 423], [168, 47]]:
        expect(*node("Resize", x, None, None, np.int64(sizes), **method))


@pytest.mark.parametrize("dtype", [np.uint8, np.int8, np.int32])
def test_linear_resize_of_integers_truncates(expect, dtype):
    x = np.array([[0, 3]], dtype)
    expect(*node("Resize", x, None, f32([1, 2]), mode="linear"), np.array([[0, 0, 2, 3]], dtype))
    image = random.integers(0, 256, (1, 3, 37, 41)).astype(dtype)
    image[:, :, :20] = 100
    expect(*node("Resize", image, None, None, np.int64([1, 3, 64, 30]), mode="linear"))
    expect(*node("Resize", image.transpose(0, 2, 3, 1), None, None, np.int64([1, 64, 30, 3]), mode="linear"))


def test_an_input_that_has_an_initializer(expect):
    model, x = (
        model_of("(float[2] x, float[n] gain) => (float y) { y = Mul(x, gain) }", gain=f32([1])),
        f32([1, 2]),
    )
    expect(model, {"x": x}, x)
    expect(model, {"x": x, "gain": f32([5])}, 5 * x)
    expect(model, {"x": x, "gain": f32([5, 6])}, f32([5, 12]))


def test_an_input_that_has_an_initializer_may_fix_a_shape_or_a_branch(expect):
    graph = """(float[2] x, int64[2] shape, bool c) => (float y) { r = Reshape(x, shape)
        y = If(c) <then_branch = a () => (float t) { t = Neg(r) },
        else_branch = b () => (float e) { e = Abs(r) }> }"""
    model, x = model_of(graph, shape=np.int64([1, 2]), c=np.array(False)), f32([1, 2])
    expect(model, {"x": x}, f32([[1, 2]]))
    expect(model, {"x": x, "shape": np.int64([2, 1]), "c": np.array(True)}, f32([[-1], [-2]]))


def test_a_branch_lists_its_initializers_as_inputs(expect):
    graph = """(float[2] x, bool c) => (float y) { y = If(c) <
        then_branch = a (float[1] w = {3}) => (float t) { t = Mul(x, w) },
        else_branch = b () => (float e) { e = Neg(x) }> }"""
    expect(model_of(graph, ir_version=3), {"x": f32([1, 2]), "c": np.array(True)}, f32([3, 6]))


def branching(condition, faulty):
    """A model whose then-branch is `faulty`. `condition` makes `c` of the number `k`."""
    graph = f"""(float[n] x, float[1, 1] k, float[m, 2] cache) => (float y) {{ {condition}
        y = If(c) <then_branch = a () => (float t) {{ {faulty} }},
        else_branch = b () => (float e) {{ e = Relu(x) }}> }}"""
    constants = {"four": np.int64([4]), "rest": np.int64([0, -1]), "first": np.int64(0)}
    return model_of(graph, zero=f32(0), w=np.ones((1, 64), f32), **constants)


FROM_INPUT = "c = Greater(k, zero)"
FROM_WEIGHTS = "h = MatMul(k, w)\n s = ReduceSum(h)\n c = Greater(s, zero)"
MISFITS = [
    "t = Reshape(x, four)",
    "t = Reshape(cache, rest)",
    "t = Gather(cache, first)",
    "t = MatMul(x, w)",
    "t = Add(x, w)",
]


def branch_inputs(k):
    return {"x": f32([1, -2]), "k": f32([[k]]), "cache": np.zeros((0, 2), f32)}


@pytest.mark.parametrize("condition", [FROM_INPUT, FROM_WEIGHTS])
@pytest.mark.parametrize("faulty", MISFITS)
def test_a_fault_in_the_branch_not_taken(expect, condition, faulty):
    expect(branching(condition, faulty), branch_inputs(-1), f32([1, 0]))


def test_a_fault_in_the_branch_taken(runner):
    with pytest.raises(Refused, match=r'Reshape "t": float32\[2\] cannot be reshaped to \[4\]'):
        runner.run(branching(FROM_INPUT, MISFITS[0]), branch_inputs(1))
    (y,) = runner.run(branching(FROM_WEIGHTS, MISFITS[0]), branch_inputs(1))
    assert y.shape == (2,) and np.isnan(y).all()


def test_a_branch_that_is_only_unsupported_is_never_assumed_away(runner, expect):
    expect(branching(FROM_INPUT, "t = RandomNormalLike(x)"), branch_inputs(-1), f32([1, 0]))
    for condition, k in [(FROM_INPUT, 1), (FROM_WEIGHTS, -1)]:
        with pytest.raises(Refused, match="RandomNormalLike"):
            runner.run(branching(condition, "t = RandomNormalLike(x)"), branch_inputs(k))


def test_a_loop_of_no_trips(expect):
    graph = """(float[2] x, int64 trips, bool on) => (float y, float steps) {
        y, steps = Loop(trips, on, x) <body =
        step (int64 i, bool go, float[2] v) => (bool still, float[2] next, float[2] seen) {
            still = Identity(go)\n next = Neg(v)\n seen = Abs(v) }> }"""
    for trips, on in [(0, True), (3, False)]:
        inputs = {"x": f32([1, -2]), "trips": np.array(trips), "on": np.array(on)}
        expect(model_of(graph), inputs, f32([1, -2]), np.zeros((0, 2), f32))


@pytest.mark.parametrize("fed", [(), (0,), (1,), (0, 1)])
def test_the_remainder_of_a_large_value(expect, fed):
    expect(*node("Mod", f32([1e9]), f32([6.2831855]), fed=fed, fmod=1), f32([4.1662025]), tolerance=1e-4)


@pytest.mark.parametrize("dtype", [f32, f16])
def test_remainders_are_exact(expect, dtype):
    # Every finite float16. A device may flush a float32 result that is subnormal.
    bits = (2**28, 0x7F800000, "u4") if dtype == f32 else (1, 0x7C00, "u2")
    x, y = random.integers(*bits[:2], (2, 50_000), bits[2]).view(dtype) * random.choice(
        dtype([-1, 1]), (2, 50_000)
    )
    expect(*node("Mod", x, y, fed=(0, 1), fmod=1), np.fmod(x, y))
    expect(*node("Mod", x, y, fed=(0, 1), opset=28), np.mod(x, y))
    near = np.nextafter(y, dtype(0))
    expect(*node("Mod", y, near, fed=(0, 1), fmod=1))


# Its casts to integers and to bool would be wrong by way of float32.
TABLE = np.float64([[0.1, 2**24 + 1], [1e-60, 2.9999999999], [-7.5, 1 / 3]])


@pytest.mark.parametrize("to", [TensorProto.FLOAT, TensorProto.INT64, TensorProto.BOOL])
@pytest.mark.parametrize(
    "moves",
    [
        "t = Gather(table, i)",
        "t = GatherND(table, j)",
        "g = Gather(table, i)\n u = Transpose(g)\n s = Shape(g)\n t = Reshape(u, s)",
        "g = Gather(table, i)\n w = Cast<to = 11>(x)\n t = Concat<axis = 0>(g, w, table)",
        "g = Gather(table, i)\n a, t = Split<num_outputs = 2>(g)",
        "c = IsNaN(x)\n w = CastLike(x, table)\n u = Transpose(table)\n t = Where(c, w, one)",
    ],
)
def test_float64_that_is_moved_and_cast(expect, moves, to):
    graph = f"(int64[2] i, int64[2, 1] j, float[1, 2] x) => (y) {{ {moves}\n y = Cast<to = {to}>(t) }}"
    inputs = {"i": np.int64([1, -3]), "j": np.int64([[1], [0]]), "x": f32([[2.5, -1]])}
    expect(model_of(graph, table=TABLE, one=np.array(TABLE[0, 1])), inputs)


@pytest.mark.parametrize("dtype", [np.float64, ml_dtypes.bfloat16, np.int16, np.uint16])
def test_a_large_table_of_a_type_that_webnn_lacks(expect, dtype):
    table, rows = random.uniform(0, 30000, (5000, 8)).astype(dtype), random.integers(0, 5000, 20_000)
    model = model_of("(int64[n] i) => (float y) { t = Gather(table, i)\n y = Cast<to = 1>(t) }", table=table)
    expect(model, {"i": rows}, table[rows].astype(f32))


def test_float64_arithmetic_at_run_time_is_refused(runner):
    graph = "(float[2] x) => (float y) { w = Cast<to = 11>(x)\n s = Add(w, far)\n y = Cast<to = 1>(s) }"
    with pytest.raises(Refused, match=r'Add "s": WebNN has no data type float64, so .* moved and cast'):
        runner.run(model_of(graph, far=np.float64([1e10])), {"x": f32([1, 2])})


@pytest.mark.parametrize("dtype", [np.int16, np.uint16])
def test_16_bit_quantization(expect, dtype):
    graph = "(float[4] x) => (float y) { q = QuantizeLinear(x, s, z)\n y = DequantizeLinear(q, s, z) }"
    ends = [(end - 100) / 4 for end in (np.iinfo(dtype).min, np.iinfo(dtype).max)]
    model = model_of(graph, s=np.array(0.25, f32), z=np.array(100, dtype))
    expect(model, {"x": f32([-1e9, 1e9, 0.125, 999.3])}, f32([*ends, 0, 999.25]))


@pytest.mark.parametrize(("queries", "keys"), [(3, 4), (4, 3), (1, 4), (4, 1), (2, 6)])
@pytest.mark.parametrize("past", [None, 2])
def test_unidirectional_attention_with_other_keys_than_queries(expect, queries, keys, past):
    query, key, value = (random.standard_normal((2, n, 8), f32) for n in (queries, keys, keys))
    cache = [] if past is None else [None] * 3 + list(random.standard_normal((2, 2, 2, past, 4), f32))
    options = {"domain": CONTRIBUTED, "num_heads": 2, "unidirectional": 1, "outputs": 3}
    expect(*node("MultiHeadAttention", query, key, value, *cache, **options), tolerance=1e-5)


@pytest.mark.parametrize(("op", "gates"), [("RNN", 1), ("GRU", 3), ("LSTM", 4)])
@pytest.mark.parametrize("fed", [(0,), (0, 4)])
def test_a_sequence_of_length_0_ends_in_zeros(runner, expect, op, gates, fed):
    shapes = [(3, 2, 2), (2, 2 * gates, 2), (2, 2 * gates, 2), *[(2, 2, 2)] * (1 + (op == "LSTM"))]
    x, w, r, *states = (random.standard_normal(shape, f32) for shape in shapes)
    options = {"hidden_size": 2, "direction": "bidirectional", "outputs": 1 + len(states), "fed": fed}
    model, inputs = node(op, x, w, r, None, np.int32([0, 2]), *states, **options)
    expect(model, inputs, tolerance=1e-5)
    assert not any(output[..., 0, :].any() for output in runner.run(model, inputs))
    y, *last = runner.run(*node(op, x[:0], w, r, None, None, *states, **options))
    assert y.shape == (0, 2, 2, 2) and all(state.shape == (2, 2, 2) and not state.any() for state in last)


def test_quantized_sums_that_are_all_ties(expect):
    # This is the 1 + erf of a quantised GELU.
    levels, step = np.arange(256, dtype=np.uint8), f32(2 / 255)
    terms = [levels, step, np.uint8(128), np.uint8(255), step / 2, np.uint8(0)]
    expect(*node("QLinearAdd", *terms, step, np.uint8(1), domain=CONTRIBUTED))


def test_names_that_are_not_utf8(runner):
    model = model_of(
        "(float[2] x) => (float y) { [nameA] tmpA = Neg(x)\n tmpB = Abs(x)\n y = Sub(tmpA, tmpB) }"
    )
    data = model.SerializeToString()
    for old, new in [(b"nameA", b"\xbe\xed\xbb\xfd1"), (b"tmpA", b"tmp\xfe"), (b"tmpB", b"tmp\xff")]:
        assert old in data
        data = data.replace(old, new)
    model.ParseFromString(data)
    assert runner.run(model, {"x": f32([1, -2])})[0].tolist() == [-2, 0]

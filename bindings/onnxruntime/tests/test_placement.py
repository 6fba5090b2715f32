"""Which nodes the provider takes, and in how many partitions."""

import numpy as np
import onnxruntime
import pytest
from sessions import INFO, compare, left_over, normal, open_session, parse, partitions

W = normal(4, 4)
LEVELS = onnxruntime.GraphOptimizationLevel


def test_a_refused_node_cuts_only_what_depends_on_it(capfd):
    model = parse(
        """g (float[n, 4, 4] x) => (float[n, 4, 4] y, float[n, 4, 4] side) <int64[2] axes = {1, 2}> {
            a = MatMul(x, w)
            d = Det(a)
            u = Unsqueeze(d, axes)
            y = Mul(u, a)
            side = Tanh(x)
        }""",
        w=W,
    )
    session = compare(model, {"x": normal(2, 4, 4)}, log=INFO)
    assert partitions(session) == [["MatMul", "Tanh"], ["Mul", "Unsqueeze"]]
    assert 'leaves Det "d": unsupported operator' in capfd.readouterr().err


def test_shape_arithmetic_stays_with_the_nodes_that_it_serves():
    model = parse(
        """g (float[n, 4] x) => (float[n, 2, 2] y) <int64[2] tail = {2, 2}> {
            a = MatMul(x, w)
            head = Shape<end = 1>(a)
            shape = Concat<axis = 0>(head, tail)
            y = Reshape(a, shape)
        }""",
        w=W,
    )
    assert left_over(compare(model, {"x": normal(3, 4)})) == []


def test_shape_arithmetic_for_the_host_is_left_to_it():
    model = parse(
        """g (float[n, 4] x) => (float[n, 4] y, int64[2] twice, float[k] flat) <int64[1] all = {-1}> {
            y = MatMul(x, w)
            shape = Shape(x)
            twice = Add(shape, shape)
            flat = Reshape(x, all)
        }""",
        w=W,
    )
    assert partitions(compare(model, {"x": normal(3, 4)})) == [["MatMul"]]


def test_a_weight_is_dequantised_in_the_partition_that_reads_it():
    model = parse(
        """g (float[n, 4, 4] x) => (float[4] y) <float scale = {0.1}> {
            weight = DequantizeLinear(q, scale)
            a = Relu(x)
            d = Det(a)
            y = MatMul(d, weight)
        }""",
        q=np.arange(16, dtype=np.int8).reshape(4, 4),
    )
    session = open_session(model)
    assert partitions(session) == [["DequantizeLinear", "MatMul"], ["Relu"]]
    x = normal(4, 4, 4)
    expected = np.linalg.det(np.maximum(x, 0)) @ np.arange(16).reshape(4, 4) / 10
    np.testing.assert_allclose(session.run(None, {"x": x})[0], expected, atol=1e-5)


def test_behind_a_shape_that_depends_on_data_only_heavy_work_is_taken():
    model = parse(
        """g (float[n, 4] x, bool[n] keep) => (float[k, 4] y, float[k, 4] light) {
            kept = Compress<axis = 0>(x, keep)
            light = Neg(kept)
            a = MatMul(light, w)
            y = Relu(a)
        }""",
        w=W,
    )
    masks = [[1, 0, 1], [0, 0, 0], [1, 1, 1]]
    session = compare(model, *({"x": normal(3, 4), "keep": np.array(mask, bool)} for mask in masks))
    assert (partitions(session), left_over(session)) == ([["MatMul", "Relu"]], ["Compress", "Neg"])


def test_a_shape_from_an_input_is_not_built_in():
    model = parse("g (float[8] x, int64[2] s) => (float[a, b] y) { r = Relu(x)\n y = Reshape(r, s) }")
    session = compare(model, *({"x": normal(8), "s": np.array(s)} for s in ([2, 4], [8, 1])))
    assert left_over(session) == ["Reshape"]


def test_types_that_the_device_lacks_stay_on_the_host():
    model = parse(
        """g (double[n, 4] x, string[n] words) => (double[n, 4] y, string[n] same) {
            wide = Neg(x)
            narrow = Cast<to = 1>(wide)
            a = MatMul(narrow, w)
            y = Cast<to = 11>(a)
            same = Identity(words)
        }""",
        w=W,
    )
    session, x = open_session(model), normal(2, 4).astype(np.float64)
    y, same = session.run(None, {"x": x, "words": np.array(["a", "b"], object)})
    np.testing.assert_allclose(y, -x @ W, atol=1e-5)
    assert (partitions(session), same.tolist()) == ([["MatMul"]], ["a", "b"])


@pytest.mark.parametrize(
    ("exported", "left"), [("", []), (", seq(float[2, 4]) parts", ["SequenceAt", "SplitToSequence"])]
)
def test_a_sequence_may_be_within_a_partition_only(exported, left):
    model = parse(
        f"""g (float[4, 4] x) => (float[2, 4] y{exported}) <int64 two = {{2}}, int64 one = {{1}}> {{
            parts = SplitToSequence(x, two)
            part = SequenceAt(parts, one)
            y = MatMul(part, w)
        }}""",
        w=W,
    )
    session = open_session(model)
    np.testing.assert_allclose(session.run(["y"], {"x": W})[0], W[2:] @ W, atol=1e-5)
    assert left_over(session) == left


def test_branches_and_loop_bodies_have_partitions_of_their_own():
    model = parse(
        """g (float[n, 4] x, int64 trips) => (float[a, 4] y) <bool go = {1}, int64 zero = {0}> {
            c = Greater(trips, zero)
            first = If(c) <
                then_branch = t () => (float[n, 4] r) { r = MatMul(x, w) },
                else_branch = e () => (float[4, 4] r) { r = Gemm<transA = 1>(x, x) }>
            y = Loop(trips, go, first) <
                body = b (int64 i, bool on, float[a, 4] s) => (bool more, float[a, 4] z) {
                    more = Identity(on)
                    m = MatMul(s, w)
                    z = Tanh(m)
                }>
        }""",
        w=W / 4,
    )
    runs = [{"x": normal(2, 4), "trips": np.array(n)} for n in (3, 0)]
    assert partitions(compare(model, *runs)) == [["Gemm"], ["MatMul"], ["MatMul", "Tanh"]]


@pytest.mark.parametrize(("products", "left"), [(1, []), (16, ["RNN"])])
def test_a_recurrence_of_open_length_is_left_only_if_it_is_a_small_part(products, left):
    steps = "".join(f"h{index + 1} = MatMul(h{index}, m)\n" for index in range(products))
    model = parse(
        f"""g (float[n, 1, 4] x) => (float[1, 1, 4] h{products}) {{
            all, h0 = RNN<hidden_size = 4>(x, w, w)
            {steps}
        }}""",
        w=W[None],
        m=W / 2,
    )
    assert left_over(compare(model, {"x": normal(2, 1, 4)})) == left


@pytest.mark.parametrize("level", LEVELS.__members__.values(), ids=LEVELS.__members__)
def test_every_level_of_optimisation(level):
    model = parse(
        """g (float[1, 2, h, w] x) => (float[1, 2, h, w] y) {
            c = Conv<pads = [1, 1, 1, 1]>(x, kernel)
            b = BatchNormalization(c, p, p, p, p)
            y = local.Swish(b)
        }
        <domain: "local", opset_import: ["": 21]> Swish (x) => (y) { s = Sigmoid(x)\n y = Mul(x, s) }""",
        kernel=normal(2, 2, 3, 3),
        p=np.array([1, 2], np.float32),
    )
    settings = onnxruntime.SessionOptions()
    settings.graph_optimization_level = level
    assert left_over(compare(model, {"x": normal(1, 2, 5, 6)}, settings=settings)) == []

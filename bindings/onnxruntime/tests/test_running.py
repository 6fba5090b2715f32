"""Runs of partitions: sizes, values, threads and failures."""

import gc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnx
import onnxruntime
import pytest
from onnxruntime.capi.onnxruntime_pybind11_state import Fail
from sessions import INFO, NAME, build_count, compare, left_over, normal, open_session, parse, partitions

W = normal(4, 4)
PRODUCT = parse("g (float[n, k] x) => (float[n, 4] y) { [product] y = MatMul(x, w) }", w=W)


def test_one_graph_with_bounds_serves_many_sizes(capfd):
    compare(PRODUCT, *({"x": normal(n, 4)} for n in (3, 5, 1, 8, 2, 7)), log=INFO)
    assert build_count(capfd) == 2


def test_sizes_from_outside_a_partition_are_bounded_too(capfd):
    model = parse(
        """g (float[n, 4] x) => (float[n, 2, 2] y, int64[3] shape) <int64[2] tail = {2, -1}> {
            head = Shape<end = 1>(x)
            shape = Concat<axis = 0>(head, tail)
            a = MatMul(x, w)
            y = Reshape(a, shape)
        }""",
        w=W,
    )
    session = compare(model, *({"x": normal(n, 4)} for n in (3, 5, 1, 8, 2)), log=INFO)
    assert (partitions(session), build_count(capfd)) == ([["MatMul", "Reshape"]], 2)


def test_a_size_that_no_tensor_of_the_partition_has(capfd):
    model = parse(
        """g (float[n] x, float[1, 4] v) => (float[n, 4] y, int32 count) <int32 zero = {0}, int32 one = {1}> {
            size = Size(x)
            count = Cast<to = 6>(size)
            steps = Range(zero, count, one)
            real = Cast<to = 1>(steps)
            column = Flatten(real)
            y = MatMul(column, v)
        }"""
    )
    session = compare(model, *({"x": normal(n), "v": W[:1]} for n in (3, 5, 100, 1)), log=INFO)
    assert (left_over(session), build_count(capfd)) == (["Cast", "Size"], 2)


def test_where_bounds_are_refused_only_recent_graphs_are_kept(capfd):
    model = parse("g (float[n] x) => (float[1] y, int64[1] i) <int64[1] k = {1}> { y, i = TopK(x, k) }")
    session = compare(model, *({"x": normal(n)} for n in range(2, 11)), log=INFO)
    assert build_count(capfd) == 9
    for size, builds in [(10, 0), (3, 0), (2, 1)]:
        session.run(None, {"x": normal(size)})
        assert build_count(capfd) == builds


def test_scalars_booleans_wide_integers_and_empty_tensors():
    model = parse(
        """g (int64[n] x, int64 limit, bool flip) => (bool[n] mask, int64[n] y, int64 total) {
            above = Greater(x, limit)
            mask = Xor(above, flip)
            y = Where(mask, x, limit)
            total = ReduceSum<keepdims = 0>(y)
        }"""
    )
    lists = [[1 << 40, -3, 7], []]
    runs = [{"x": np.array(x, np.int64), "limit": np.array(5), "flip": np.array(False)} for x in lists]
    assert left_over(compare(model, *runs)) == []


def test_an_initializer_that_is_an_input_can_be_replaced():
    model = parse("g (float[2, 4] x, float[4, 4] w) => (float[2, 4] y) { y = MatMul(x, w) }", w=W)
    assert left_over(compare(model, {"x": W[:2]}, {"x": W[:2], "w": W.T.copy()}, {"x": W[2:]})) == []


def test_external_data_is_not_needed_once_the_session_is_open(tmp_path):
    weight, x = normal(64, 64), normal(2, 64)
    model = parse("g (float[2, 64] x) => (float[2, 64] y) { y = MatMul(x, w) }", w=weight)
    onnx.save(model, tmp_path / "model.onnx", save_as_external_data=True, location="weights")
    session = open_session(tmp_path / "model.onnx")
    (tmp_path / "weights").write_bytes(b"")
    for _ in range(2):
        np.testing.assert_allclose(session.run(None, {"x": x})[0], x @ weight, atol=1e-4)
    assert left_over(session) == []


def test_models_may_give_one_name_to_different_weights():
    text = "g (float[n, 4] x) => (float[n, 4] y) { y = MatMul(x, w) }"
    sessions = [(open_session(parse(text, w=w)), w) for w in (W, -W, W)]
    while sessions:
        for session, w in sessions:
            np.testing.assert_allclose(session.run(None, {"x": W})[0], W @ w, atol=1e-5)
        del sessions[0], session
        gc.collect()


def test_threads_share_sessions_while_they_build():
    fixed = parse("g (float[4, 4] x) => (float[4, 4] y) { y = MatMul(x, w) }", w=W)
    sessions = [open_session(PRODUCT), open_session(fixed)]

    def run(seed):
        x = normal(4 if seed % 2 else 1 + seed % 23, 4, seed=seed)
        np.testing.assert_allclose(sessions[seed % 2].run(None, {"x": x})[0], x @ W, atol=1e-5)

    with ThreadPoolExecutor(6) as pool:
        list(pool.map(run, range(400)))


@pytest.mark.parametrize("cpu_fallback", ["0", "1"])
def test_a_failure_names_the_node_and_the_session_goes_on(cpu_fallback):
    session = open_session(PRODUCT, log=4, cpu_fallback=cpu_fallback)
    with pytest.raises(Fail, match=r'libwebnn cannot run MatMul "product"(.|\n)*\[2, 5\]'):
        session.run(None, {"x": normal(2, 5)})
    np.testing.assert_allclose(session.run(None, {"x": W})[0], W @ W, atol=1e-5)


def test_a_bad_input_does_not_move_the_session_to_the_cpu():
    session = onnxruntime.InferenceSession(PRODUCT.SerializeToString(), providers=[NAME])
    with pytest.raises(Fail, match="libwebnn cannot run"):
        session.run(None, {"x": normal(2, 5)})
    assert session.get_providers()[0] == NAME


def test_an_input_that_is_declared_a_scalar_takes_other_shapes():
    model = parse("g (float[4, 4] x, float s) => (float[4, 4] y) { a = MatMul(x, w) y = Mul(a, s) }", w=W)
    compare(model, *({"x": W, "s": np.full(shape, 2, np.float32)} for shape in [(), (1,), (4,), ()]))


def test_ranks_that_alternate_are_built_once_each(capfd):
    model = parse("g (float[] x) => (float[] y) { y = MatMul(x, w) }", w=W)
    compare(model, *({"x": x} for x in [W, W[None]] * 3), log=INFO)
    assert build_count(capfd) == 2


def test_what_the_device_refuses_at_run_time_goes_to_the_cpu(capfd):
    # WebNN has no more than eight axes.
    model = parse("g (float[] x) => (float[] y) { [product] y = MatMul(x, w) }", w=W)
    deep, flat = {"x": normal(*[1] * 8, 2, 4)}, {"x": W}
    settings = onnxruntime.SessionOptions()
    session = onnxruntime.InferenceSession(model.SerializeToString(), settings, [NAME], enable_fallback=False)
    for feeds in (deep, deep, flat):
        np.testing.assert_allclose(session.run(None, feeds)[0], feeds["x"] @ W, atol=1e-5)
    assert capfd.readouterr().err.count('MatMul "product" runs on the CPU') == 1

    settings.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    strict = onnxruntime.InferenceSession(model.SerializeToString(), settings, [NAME], enable_fallback=False)
    with pytest.raises(Fail, match="product"):
        strict.run(None, deep)

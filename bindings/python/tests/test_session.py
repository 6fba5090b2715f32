"""Sessions, against ONNX Runtime's."""

import mmap
import os
import pty
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest
from onnx import helper, parser

import wnn

random = np.random.default_rng(0)


def floats(*shape):
    return random.standard_normal(shape).astype(np.float32)


def model(text):
    return parser.parse_model(f'<ir_version: 10, opset_import: ["": 21]> main {text}')


def check(context, proto, feeds):
    """Runs every feed, and gives the number of builds."""
    session = wnn.Session(proto, context=context)
    peer = onnxruntime.InferenceSession(proto.SerializeToString())
    for feed in feeds:
        for actual, expected in zip(session.run(None, feed), peer.run(None, feed), strict=True):
            assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
            np.testing.assert_allclose(actual, expected, atol=1e-4)
    return session.build_count


SOFTMAX = model("(float[batch, length] x) => (float[batch, length] y) { y = Softmax(x) }")

# Shape arithmetic as exporters write it.
COMPUTED = {
    "heads": """s = Shape<end = 2>(x)  tail = Constant<value_ints = [2, -1]>()  to = Concat<axis = 0>(s, tail)
        r = Reshape(x, to)  y = Transpose<perm = [0, 2, 1, 3]>(r)""",
    "causal_mask": """s = Shape(x)  one = Constant<value_int = 1>()  zero = Constant<value_int = 0>()
        n = Gather(s, one)  at = Range(zero, n, one)  last = Constant<value_ints = [-1]>()
        rows = Unsqueeze(at, last)  y = LessOrEqual(at, rows)""",
    "expand": """s = Shape(x)  open = Constant<value_ints = [-1]>()  is_open = Equal(s, open)
        one = Constant<value_ints = [1]>()  to = Where(is_open, one, s)
        mean = ReduceMean(x)  y = Expand(mean, to)""",
    "last_tokens": """a = Constant<value_ints = [-3]>()  b = Constant<value_ints = [9223372036854775807]>()
        axis = Constant<value_ints = [1]>()  y = Slice(x, a, b, axis)""",
    "pad_to_a_multiple": """n = Shape<start = 1, end = 2>(x)  m = Neg(n)  eight = Constant<value_ints = [8]>()
        rest = Mod(m, eight)  zero = Constant<value_ints = [0]>()  pads = Concat<axis = 0>(zero, rest)
        axis = Constant<value_ints = [1]>()  y = Pad<mode = "edge">(x, pads, "", axis)""",
    "scaled_in_floats": """s = Shape(x)  f = Cast<to = 1>(s)  by = Constant<value_floats = [1.0, 1.5, 1.0]>()
        g = Mul(f, by)  h = Floor(g)  to = Cast<to = 7>(h)  y = Resize<mode = "linear">(x, "", "", to)""",
    "size_as_a_value": """n = Size(x)  f = Cast<to = 1>(n)  r = Sqrt(f)  y = Div(x, r)""",
    "only_the_shape": "s = Shape(x)  y = ConstantOfShape(s)",
}


@pytest.mark.parametrize("name", COMPUTED)
def test_shape_arithmetic_builds_once_sizes_vary(context, name):
    proto = model(f"(float[batch, length, 6] x) => (y) {{ {COMPUTED[name]} }}")
    shapes = [(2, 9), (3, 5), (1, 1), (8, 128), (4, 2), (2, 9)]
    assert check(context, proto, [{"x": floats(*shape, 6)} for shape in shapes]) == 2


def test_bounds_grow_geometrically(context):
    assert check(context, SOFTMAX, [{"x": floats(1, 7)}] * 3) == 1
    assert check(context, SOFTMAX, [{"x": floats(1, length)} for length in range(1, 2000, 13)]) == 4


def test_a_model_that_refuses_bounds_gets_a_few_fixed_graphs(context):
    proto = model("(float[n] x) => (y, i) { k = Constant<value_ints = [2]>()  y, i = TopK(x, k) }")
    assert check(context, proto, [{"x": floats(n)} for n in [3, 4, 5, 3, 4, 5]]) == 3
    assert check(context, proto, [{"x": floats(n)} for n in [*range(2, 11), 10, 2]]) == 10


def test_sizes_that_a_bounded_graph_rejects_still_run(context):
    """A size that varies is not broadcast, and one name may stand for sizes that differ."""
    proto = model("(float[n] a, float[n] b) => (y) { y = Add(a, b) }")
    sizes = [(3, 3), (4, 4), (5, 1), (1, 6), (7, 7), (5, 1)]
    check(context, proto, [{"a": floats(a), "b": floats(b)} for a, b in sizes])
    proto = model("(float[n] a, float[m] b) => (y) { s = Shape(b)  y = Expand(a, s) }")
    check(context, proto, [{"a": floats(a), "b": floats(b)} for a, b in sizes])


def test_an_axis_that_is_broadcast_in_some_runs_gets_bounds_of_its_own(context):
    proto = model("(float[b, n] x, float[c, n] z) => (y) { y = Add(x, z) }")
    runs = [(2, 2, 3), (3, 3, 4), *((3, 1, n) for n in range(2, 12)), (2, 2, 9)]
    assert check(context, proto, [{"x": floats(b, n), "z": floats(c, n)} for b, c, n in runs]) <= 4


def test_reflecting_up_to_a_multiple_builds_once_sizes_vary(context):
    proto = model("""(float[n] x) => (y) {
        n = Shape(x)  eight = Constant<value_ints = [8]>()  zero = Constant<value_ints = [0]>()
        rest = Mod(n, eight)  missing = Sub(eight, rest)  amount = Mod(missing, eight)
        pads = Concat<axis = 0>(zero, amount)  y = Pad<mode = "reflect">(x, pads)
    }""")
    assert check(context, proto, [{"x": floats(n)} for n in range(17, 30)]) == 2


def test_an_input_of_a_type_that_webnn_lacks_matters_only_if_it_is_used(context):
    proto = model("(float[2] x, string[1] note) => (y) { y = Neg(x) }")
    assert check(context, proto, [{"x": floats(2), "note": np.array(["text"])}]) == 1
    with pytest.raises(wnn.NotSupportedError, match='"x": WebNN has no data type int16'):
        wnn.Session(model("(int16[2] x) => (y) { y = Cast<to = 1>(x) }"), context=context).run(
            None, {"x": [1, 2]}
        )


def test_the_refusal_of_an_empty_array_names_its_dimension(context: wnn.Context) -> None:
    session = wnn.Session(
        model("(float[batch, length] x) => (y) { y = ArgMax<axis = 1>(x) }"), context=context
    )
    with pytest.raises(wnn.NotSupportedError) as refusal:
        session.run(None, {"x": floats(2, 0)})
    *_, cause, hint = str(refusal.value).splitlines()
    assert 'ArgMax "y"' in cause
    assert hint == 'The input "x" is empty: its dimension "length" is 0.'


def test_inputs_that_are_empty_unused_or_decide_a_shape_or_a_branch(context):
    proto = model("""(float[past] cache, float[n] x, int64[2] shape, bool joins, float[2] unused)
    => (y, z, same) {
        y = If(joins) <then_branch = a () => (t) { t = Concat<axis = 0>(cache, x) },
                       else_branch = b () => (e) { e = Neg(x) }>
        z = Reshape(x, shape)
        same = Identity(cache)
    }""")
    runs = [(0, [2, 3], False), (2, [3, 2], True), (3, [3, 2], True), (4, [3, 2], True), (0, [6, 1], True)]
    feeds = [
        {
            "cache": floats(past),
            "x": floats(6),
            "shape": np.int64(shape),
            "joins": np.array(joins),
            "unused": floats(2),
        }
        for past, shape, joins in runs * 2
    ]
    assert check(context, proto, feeds) == 4


def test_outputs_stay_on_the_device_and_are_fed_back(context):
    session = wnn.Session(
        model("(float[n] all, float[1] x) => (y) { y = Concat<axis = 0>(all, x) }"), context=context
    )
    values, kept = [], []
    for index in range(20):
        [values] = session.run_on_device(["y"], {"all": values, "x": [index]})
        kept.append(values)
    assert isinstance(values, wnn.Tensor)
    assert [np.asarray(tensor).tolist() for tensor in kept] == [list(range(n)) for n in range(1, 21)]
    assert session.build_count == 3


def test_only_the_wanted_outputs_are_built(context):
    session = wnn.Session(model("(float[2] x) => (y, z) { y = Neg(x)  z = Abs(x) }"), context=context)
    for names, builds in [(["z"], 1), (["z", "y", "z"], 2), (["y"], 2), (None, 2)]:
        expected = [{"y": [1, -2], "z": [1, 2]}[name] for name in names or "yz"]
        assert [result.tolist() for result in session.run(names, {"x": [-1, 2]})] == expected
        assert session.build_count == builds


def test_threads_share_a_session(context):
    session = wnn.Session(SOFTMAX, context=context)
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda n: session.run(None, {"x": np.zeros((2, n))})[0], range(1, 60)))
    for n, result in enumerate(results, 1):
        np.testing.assert_allclose(result, np.full((2, n), 1 / n), rtol=1e-5)


@pytest.mark.parametrize(
    ("names", "feed", "message"),
    [
        (None, {}, '"x" .* is not given'),
        (None, {"x": floats(2)}, "was given the shape"),
        (None, {"x": floats(2, 2), "w": floats(1)}, 'no input "w"'),
        (None, {"x": [["text"]]}, "must be float32"),
        (["z"], {"x": floats(2, 2)}, 'no output "z"'),
    ],
)
def test_a_wrong_feed_is_named_and_the_session_still_works(context, names, feed, message):
    session = wnn.Session(SOFTMAX, context=context)
    with pytest.raises(wnn.ArgumentError, match=message):
        session.run(names, feed)
    assert session.run(None, {"x": [[0, 0]]})[0].tolist() == [[0.5, 0.5]]


def test_ports_and_metadata_are_onnx_runtimes(context):
    proto = model(
        "(float[batch, ?, 3] x, bool[] on, int64[1] k) => (float[batch, ?, 3] y) "
        "<int64[1] k = {1}> { y = Abs(x) }"
    )
    proto.producer_name, proto.doc_string, proto.model_version, proto.domain = "tests", "Größe", 7, "example"
    helper.set_model_props(proto, {"labels": "a,b"})
    session, peer = (
        wnn.Session(proto, context=context),
        onnxruntime.InferenceSession(proto.SerializeToString()),
    )
    for method in "get_inputs", "get_outputs":
        ours, theirs = (
            [(port.name, port.type, port.shape) for port in getattr(s, method)()] for s in (session, peer)
        )
        assert ours == theirs
    assert [port.name for port in session.get_overridable_initializers()] == ["k"]
    for field in ["producer_name", "description", "version", "domain", "graph_name", "custom_metadata_map"]:
        assert getattr(session.get_modelmeta(), field) == getattr(peer.get_modelmeta(), field)


def test_a_model_comes_from_any_bytes(tmp_path):
    data = SOFTMAX.SerializeToString()
    (tmp_path / "model.onnx").write_bytes(data)
    with (
        (tmp_path / "model.onnx").open("rb") as file,
        mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as mapped,
    ):
        for source in SOFTMAX, bytearray(data), memoryview(data), np.frombuffer(data, np.uint8), mapped:
            loaded = wnn.Model(source)
            assert repr(loaded) == "<wnn.Model (x: float32[batch, length]) -> (y: float32[batch, length])>"
    assert loaded.input_ports == (wnn.ModelPort("x", "float32", "float32", ("batch", "length")),)
    with pytest.raises(wnn.ArgumentError, match="not int"):
        wnn.Model(3)


def test_a_graph_with_bounds_is_called_at_any_size(builder):
    x = builder.input("x", "float32", [wnn.Dimension("agent count", 50), 4])
    graph = builder.build({"y": builder.dynamic_reshape(x * 2, ["2 * `agent count`", 2])})
    assert repr(graph) == "<wnn.Graph (x: float32[`agent count`, 4]) -> (y: float32[2 * `agent count`, 2])>"
    assert graph.bounds == {"agent count": 50}
    assert graph.output_shapes({"agent count": 3}) == {"y": (6, 2)}
    with pytest.raises(wnn.ArgumentError, match="is 51, but the graph was built for 1 to 50"):
        graph(x=floats(51, 4))
    for count in 50, 1, 7:
        values = floats(count, 4)
        np.testing.assert_array_equal(graph(x=values)["y"], 2 * values.reshape(-1, 2))
    assert wnn.load_onnx(builder.context, SOFTMAX, {"batch": 1}, bounds={"length": 9})(x=[[0]])["y"] == [[1]]


LONG_BUILD = """
import time, numpy as np, wnn
builder = wnn.GraphBuilder(wnn.create_context())
x = builder.input("x", "float32", [64, 64])
for width in range(65, 600):
    x = builder.softmax(x @ np.ones((x.shape[1], width)), 1)
try:
    builder.build({"y": x}, tuning_seconds=600)
except KeyboardInterrupt:
    raise SystemExit(7)
"""


def test_a_terminal_shows_progress_and_ctrl_c_cancels_the_build():
    ours, terminal = pty.openpty()
    with subprocess.Popen([sys.executable, "-c", LONG_BUILD], stderr=terminal) as child:
        os.close(terminal)
        shown = b""
        while b"wnn: building" not in shown:
            shown += os.read(ours, 100)
        child.send_signal(signal.SIGINT)
        assert child.wait() == 7
    os.close(ours)

"""Jobs whose plain algorithm is quadratic: right at sizes that take every pass, and small in memory."""

import re
import subprocess

import numpy as np
import pytest
from cases import assert_same, node_model, onnx_runtime
from onnx import numpy_helper, parser

random = np.random.default_rng(0)


def floats(*shape, dtype=np.float32):
    return random.standard_normal(shape).astype(dtype)


def node(op, *arrays, fed=(0,), outputs=1, **attributes):
    return node_model(op, arrays, attributes, fed=fed, outputs=outputs)


def scatter_elements(scale):
    rows, count = 300 * scale, 1200 * scale
    arrays = floats(rows, 16), random.integers(-rows, rows, (count, 16)), floats(count, 16)
    return node("ScatterElements", *arrays, fed=(0, 1, 2), reduction="add")


def scatter_nd(scale):
    rows, count = 2708 * scale, 10556 * scale
    arrays = floats(rows, 16), random.integers(0, rows, (count, 1)), floats(count, 16)
    return node("ScatterND", *arrays, fed=(0, 1, 2), reduction="add")


def top_k(scale):
    return node("TopK", floats(4, 150_000 * scale), np.int64([50]), outputs=2)


def sort(scale):
    return node("TopK", floats(5793 * scale), np.int64([5793 * scale]), outputs=2)


def dft(scale):
    return node("DFT", floats(4, 4096 * scale, 2))


def stft(scale):
    return node("STFT", floats(1, 20_000 * scale, 1), np.int64(1024 * scale), floats(4096 * scale))


def volume(scale):
    return node("Conv", floats(1, 48, 64 * scale, 64, 64), floats(2, 48, 3, 3, 3), pads=[1] * 6)


def integer_product(scale):
    a, b = (random.integers(-999, 999, shape, np.int32) for shape in [(512 * scale, 512), (512, 256)])
    return node("MatMul", a, b, fed=(0, 1))


def uneven_sequences(scale):
    arrays = floats(100 * scale, 3, 8), floats(1, 64, 8) / 3, floats(1, 64, 16) / 4, None
    return node("LSTM", *arrays, np.int32([100, 1, 37]) * scale, fed=(0, 4), outputs=3, hidden_size=16)


JOBS = [scatter_elements, scatter_nd, top_k, sort, dft, stft, volume, integer_product, uneven_sequences]


@pytest.mark.parametrize("job", JOBS)
def test_the_job_is_right(runner, job):
    model, inputs = job(1)
    assert_same(runner.run(model, inputs), onnx_runtime(model, inputs), 1e-4)


@pytest.mark.parametrize("job", JOBS)
def test_memory_follows_the_data_and_shaders_stay_few(programs, tmp_path, job):
    model, inputs = job(2)
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    command = [programs / "wnn", "info", "model.onnx", "--wgsl", "shaders"]
    info = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    size, unit = re.search(r"Scratch +(\S+) (\w+)", info).groups()
    scratch = float(size) * {"KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30}.get(unit, 1)
    assert scratch <= 32 * sum(array.nbytes for array in inputs.values())
    assert len(list((tmp_path / "shaders").iterdir())) <= 100


@pytest.mark.parametrize(
    ("shape", "k", "dtype", "largest"),
    [((3, 129), 129, "f4", 1), ((2, 1000), 33, "i8", 0), ((1, 700), 2, "f2", 1), ((2, 333), 200, "i4", 0)],
)
def test_a_sort_is_stable_and_takes_extremes(runner, shape, k, dtype, largest):
    extremes = [-np.inf, np.inf] if "f" in dtype else [np.iinfo(dtype).min, np.iinfo(dtype).max]
    x = random.choice(np.array([*range(-9, 9), *extremes], dtype), shape)
    ranks = np.unique(x, return_inverse=True)[1].reshape(shape)
    indices = np.argsort(-ranks if largest else ranks, kind="stable")[:, :k]
    outputs = runner.run(*node("TopK", x, np.int64([k]), outputs=2, largest=largest))
    assert_same(outputs, [np.take_along_axis(x, indices, 1), indices], 0)


@pytest.mark.parametrize(
    ("reduction", "ufunc", "dtype"),
    [("add", np.add, "i8"), ("mul", np.multiply, "i4"), ("max", np.maximum, "f2"), ("min", np.minimum, "u1")],
)
def test_a_scatter_takes_crowded_and_empty_rows(runner, reduction, ufunc, dtype):
    x, updates = (2 * random.integers(0, 99, shape).astype(dtype) + 1 for shape in [(40, 3), (900, 3)])
    targets = np.where(random.random(900) < 0.8, 7, random.integers(0, 30, 900))
    expected = x.copy()
    ufunc.at(expected, targets, updates)
    model, inputs = node("ScatterND", x, targets[:, None], updates, fed=(0, 1, 2), reduction=reduction)
    assert_same(runner.run(model, inputs), [expected], 0)


def test_a_scatter_of_more_updates_than_the_importer_counts_itself(runner):
    model, inputs = scatter_nd(10)
    assert_same(runner.run(model, inputs), onnx_runtime(model, inputs), 1e-4)


def test_a_scatter_by_an_expanded_index(runner):
    model = parser.parse_model("""<ir_version: 10, opset_import: ["": 21]>
        main (float[2, 50, 4] x, int64[1, 300, 1] index, float[2, 300, 4] updates) => (y) {
            indices = Expand(index, shape)
            y = ScatterElements<axis = 1, reduction = "add">(x, indices, updates)
        }""")
    model.graph.initializer.append(numpy_helper.from_array(np.int64([2, 300, 4]), "shape"))
    index = random.integers(-50, 50, (1, 300, 1))
    inputs = {"x": floats(2, 50, 4), "index": index, "updates": floats(2, 300, 4)}
    assert_same(runner.run(model, inputs), onnx_runtime(model, inputs))


# A prime, twice a prime above the radix, and twice a prime that no matrix takes.
@pytest.mark.parametrize("length", [521, 2 * 509, 2 * 521, 1000])
def test_a_transform_of_any_length(runner, length):
    def transformed(signal, **attributes):
        parts = [signal.real, signal.imag] if np.iscomplexobj(signal) else [signal]
        x = np.stack(parts, -1).astype(np.float32)
        [y] = runner.run(*node("DFT", x, np.int64(length), **attributes))
        return y[..., 0] + 1j * y[..., 1:].sum(-1)

    real = floats(2, length - 9)
    half, whole = np.fft.rfft(real, length), np.fft.fft(real, length)
    for actual, expected in [
        (transformed(real, onesided=1), half),
        (transformed(half, onesided=1, inverse=1), np.fft.irfft(half, length)),
        (transformed(1j * whole, inverse=1), 1j * np.fft.ifft(whole)),
    ]:
        np.testing.assert_allclose(actual, expected, rtol=0, atol=2e-6 * np.abs(expected).max())


@pytest.mark.parametrize(("side", "limit"), [(6000, "over the limit of"), (50000, "2147483647 elements")])
def test_a_refusal_has_the_models_node_and_shapes(programs, tmp_path, side, limit):
    model = parser.parse_model(f"""<ir_version: 10, opset_import: ["": 21]>
        main (float[{side}] x, int64[2, 2] at, int64[3, 2] to) => (y, z) {{
            [outer] all = Einsum<equation = "i,j->ij">(x, x)
            y = GatherND(all, at)
            z = GatherND(all, to)
        }}""")
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    result = subprocess.run(
        [programs / "wnn", "info", "model.onnx", "--baseline"], cwd=tmp_path, capture_output=True, text=True
    )
    assert result.returncode == 1
    assert all(part in result.stderr for part in ["outer", f"for float32[{side}]", limit]), result.stderr

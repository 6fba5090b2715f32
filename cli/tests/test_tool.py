"""The `wnn` tool as its users run it."""

import io
import json
import os
import re
import subprocess
from collections.abc import Callable

import numpy as np
import onnx
import onnxruntime
import pytest
from onnx import numpy_helper, parser

WEIGHT = np.float32([[1, 2], [3, 4], [5, 6]])
X = np.float32([[0, 1, 2], [3, 4, 5]])
MODELS = {
    "dense": "(float[batch, 3] x) => (float[batch, 2] y) { h = MatMul(x, w)\n y = Relu(h) }",
    "mixed": """(int32[n, 2, m] a, bool[m] keep, float16[1] scale) => (int32 picked, bool others, float16 s) {
        negative = Neg(a)\n picked = Where(keep, a, negative)\n others = Not(keep)\n s = Identity(scale) }""",
    "reshape": "(float[2, 3] x, int64[2] shape) => (float y, float none) { y = Reshape(x, shape)\n"
    "zero = Constant <value_ints = [0]> ()\n none = Slice(x, zero, zero) }",
    "random": "(float[2, 3] x) => (float y) { y = RandomNormalLike(x) }",
}


@pytest.fixture
def wnn(programs, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in MODELS.items():
        model = parser.parse_model(f'<opset_import: ["": 21]> main {text}')
        model.graph.initializer.append(numpy_helper.from_array(WEIGHT, "w"))
        onnx.save(model, f"{name}.onnx")
    np.savez("in.npz", x=X)

    def wnn(arguments, status=0):
        result = subprocess.run([programs / "wnn", *arguments.split()], capture_output=True, text=True)
        assert result.returncode == status, result.stderr
        return result

    return wnn


def test_run_takes_dimensions_from_its_inputs(wnn):
    result = wnn("run dense.onnx --input in.npz --output out.npz")
    assert result.stdout == "y: float32[2, 2] = [13.0, 16.0, 40.0, 52.0]\n"
    np.testing.assert_array_equal(np.load("out.npz")["y"], X @ WEIGHT, strict=True)


@pytest.mark.parametrize("dtype", ["<f4", ">f4", "<f8", ">f8", "<f2", ">i2", "u1"])
@pytest.mark.parametrize("order", "CF")
def test_run_reads_every_layout(wnn, dtype, order):
    np.savez_compressed("in.npz", x=X.astype(dtype, order))
    result = wnn("run dense.onnx -i in.npz -o out.npy")
    np.testing.assert_array_equal(np.load("out.npy"), X @ WEIGHT)
    assert (f"from {np.dtype(dtype).name} to float32" in result.stderr) == (dtype[1:] != "f4")


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_run_reads_every_version_of_npy(wnn, version):
    with open("x.npy", "wb") as file:
        np.lib.format.write_array(file, X, version)
    assert wnn("run dense.onnx -i x=x.npy").stdout == wnn("run dense.onnx -i x.npy").stdout
    assert "52.0" in wnn("run dense.onnx -i x.npy").stdout


def test_run_takes_an_unnamed_array_for_the_only_input(wnn):
    np.savez("in.npz", X)
    assert "52.0" in wnn("run dense.onnx -i in.npz").stdout


def test_run_combines_files_and_keeps_types(wnn):
    a, keep = np.asfortranarray(np.arange(24).reshape(4, 2, 3)), np.array([True, False, True])
    np.savez("in.npz", a=a, scale=[0.5], labels=["cat"])
    np.save("keep.npy", keep)
    notes = wnn("run mixed.onnx -i in.npz -i keep=keep.npy -o out.npz").stderr
    assert 'converted the input "a" from int64 to int32' in notes and 'ignoring "labels"' in notes
    outputs = np.load("out.npz")
    np.testing.assert_array_equal(outputs["picked"], np.where(keep, a, -a).astype(np.int32), strict=True)
    np.testing.assert_array_equal(outputs["others"], ~keep, strict=True)
    np.testing.assert_array_equal(outputs["s"], np.float16([0.5]), strict=True)


def test_an_input_that_fixes_a_shape_is_built_in(wnn):
    np.savez("in.npz", x=X, shape=[3, 2])
    assert '"shape" fixes a shape' in wnn("run reshape.onnx -i in.npz -o out.npz").stderr
    np.testing.assert_array_equal(np.load("out.npz")["y"], X.reshape(3, 2))
    assert np.load("out.npz")["none"].shape == (0, 3)
    assert "--input" in wnn("bench reshape.onnx", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "arrays", "message"),
    [
        ("dense.onnx", {"z": X}, 'no array was given for "x" (float32[batch, 3])'),
        ("dense.onnx", {"x": X.T}, "was given the shape [3, 2]"),
        ("dense.onnx", {"x": X + 1j}, "complex numbers"),
        ("dense.onnx", {"x": X.astype(object)}, "pickled"),
        ("dense.onnx", {"x": np.full((1, 3), 1e300)}, "float32 cannot hold"),
        ("dense.onnx -i in.npz", {"x": X}, "given twice"),
        ("dense.onnx -d batch=3", {"x": X}, "while batch is set to 3"),
        ("dense.onnx --adapter nonesuch", {"x": X}, "no adapter"),
        ("mixed.onnx", {"a": [0, 2**31]}, "element 1 is 2147483648, which int32 cannot hold"),
        ("mixed.onnx", {"a": [1.5]}, "element 0 is 1.5"),
        ("mixed.onnx", {"keep": [2]}, "bool cannot hold"),
        ("random.onnx", {"x": X}, 'RandomNormalLike "y": unsupported operator'),
        ("in.npz", {"x": X}, "not an ONNX model but a zip archive"),
        ("absent.onnx", {"x": X}, "cannot read absent.onnx"),
    ],
)
def test_a_failed_run_says_why_and_leaves_the_output_alone(wnn, tmp_path, arguments, arrays, message):
    np.savez("in.npz", **arrays)
    (tmp_path / "out.npz").write_text("earlier")
    before = set(os.listdir())
    result = wnn(f"run {arguments} -i in.npz -o out.npz", status=1)
    assert message in result.stderr and result.stdout == ""
    assert (tmp_path / "out.npz").read_text() == "earlier" and set(os.listdir()) == before


def test_damaged_arrays_are_refused(wnn, tmp_path):
    np.save("x.npy", X)
    npy, npz = (tmp_path / "x.npy").read_bytes(), (tmp_path / "in.npz").read_bytes()
    for contents, message in [
        (b"", "empty"),
        (b"0,1,2\n", "neither an .npy nor an .npz"),
        (npy[:-5], "truncated by 5 bytes"),
        (npy + npy, "more data follows"),
        (npy.replace(b"(2, 3), }         ", b"(99999, 999999), }"), "larger than any tensor"),
        (npz[:-30], "truncated or damaged"),
        (npz.replace(X.tobytes(), (X + 1).tobytes()), "checksum"),
    ]:
        (tmp_path / "bad").write_bytes(contents)
        assert message in wnn("run dense.onnx -i bad", status=1).stderr


def test_a_bad_destination_is_refused(wnn):
    assert "no folder absent" in wnn("run dense.onnx -i in.npz -o absent/out.npz", status=1).stderr
    assert "files to read" in wnn("run dense.onnx -i in.npz -o ./in.npz", status=1).stderr
    assert "files to read" in wnn("run dense.onnx -i in.npz -o dense.onnx", status=1).stderr
    assert "3 outputs" in wnn("run mixed.onnx -o out.npy", status=1).stderr


def test_external_data(wnn):
    onnx.save(onnx.load("dense.onnx"), "split.onnx", save_as_external_data=True, size_threshold=0)
    assert "52.0" in wnn("run split.onnx -i in.npz").stdout


def test_bench(wnn):
    report = json.loads(wnn("bench dense.onnx --dim batch=4 --runs 3 --json").stdout)
    assert report["median_ms"] == sorted(report["samples_ms"])[1] and report["runs"] == 3
    assert min(report["build_ms"], report["first_ms"], report["median_ms"]) > 0
    assert "Median" in wnn("bench mixed.onnx -d n=2 -d m=5 --runs 1").stdout
    assert "Use --dim n=N --dim m=N" in wnn("bench mixed.onnx", status=1).stderr
    assert "NAME=N" in wnn("bench dense.onnx --dim 4", status=2).stderr


def test_profile(wnn, tmp_path):
    command = "bench dense.onnx -d batch=4096 --runs 1 --profile"
    assert "matmul [h], relu [y]" in wnn(command).stdout
    steps = json.loads(wnn(f"{command} --json --trace trace.json").stdout)["profile"]
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert [event["args"]["operators"] for event in events] == [step["operators"] for step in steps]
    assert events[0]["ts"] == 0 and events[0]["dur"] == pytest.approx(1000 * steps[0]["ms"])
    assert steps[0]["ms"] > 0


def test_the_back_end_limits_the_choice_of_an_adapter(
    wnn: Callable[..., subprocess.CompletedProcess[str]],
) -> None:
    name, backend = re.search(r"Adapter 0: (\S+).*\n.*through (\w+)", wnn("info").stdout).groups()
    absent = "d3d12" if backend == "Metal" else "metal"
    for adapter in ("", "--adapter 0", f"--adapter {name}"):
        assert "y: float32" in wnn(f"run dense.onnx -i in.npz {adapter} --backend {backend.lower()}").stdout
        refusal = wnn(f"run dense.onnx -i in.npz {adapter} --backend {absent}", status=1).stderr
        assert "no adapter" in refusal and absent in refusal.lower()


def test_the_shader_compiler_applies_to_direct3d_alone(
    wnn: Callable[..., subprocess.CompletedProcess[str]],
) -> None:
    listing = wnn("info --hlsl-compiler fxc --dxc-path absent.dll").stdout
    assert "(in use)" in listing and listing.count("Compiler  FXC") == listing.count("through D3d12")
    assert "fxc, dxc" in wnn("info --hlsl-compiler glslang", status=2).stderr


def test_info(wnn, tmp_path):
    assert "(in use)" in wnn("info").stdout
    assert "Features  none" in wnn("info --baseline --adapter 0").stdout
    unsized = wnn("info dense.onnx").stdout
    assert "x: float32[batch, 3]" in unsized and "add --dim batch=N" in unsized
    assert "matmul [h], relu [y]" in wnn("info dense.onnx -d batch=2 --graphviz g.dot --wgsl shaders").stdout
    drawing = (tmp_path / "g.dot").read_text()
    assert "input0 -> kernel0;" in drawing and "-> output0;" in drawing
    assert "@compute" in (tmp_path / "shaders" / "0.wgsl").read_text()
    assert "unsupported operator" in wnn("info random.onnx", status=1).stderr


@pytest.mark.parametrize("command", ["", "info", "run", "bench"])
def test_help_has_examples(wnn, command):
    assert f"Examples:\n  wnn {command}" in wnn(f"{command} --help").stdout


def test_the_c_example_runs_a_file(wnn, programs):
    model = parser.parse_model(
        '<opset_import: ["": 21]> main (float[n, 2] x) => (float y) { y = Sigmoid(x) }'
    )
    onnx.save(model, "sigmoid.onnx")
    assert subprocess.check_output([programs / "run-onnx", "sigmoid.onnx"], text=True) == "y: 0.5 0.5\n"
    assert subprocess.run([programs / "run-onnx", "random.onnx"], capture_output=True).returncode == 1


def test_tuning_is_kept_in_the_cache(wnn, tmp_path):
    command, cache = "bench dense.onnx -d batch=4 --runs 1 --cache", tmp_path / "dense.cache"
    wnn(f"{command} dense.cache")
    untuned = cache.stat().st_size
    wnn(f"{command} dense.cache --tune 3600")
    assert cache.stat().st_size > untuned
    cache.write_bytes(cache.read_bytes()[:-1])
    assert "ignoring the cache: it is truncated" in wnn(f"{command} dense.cache").stderr
    assert not wnn(f"{command} dense.cache").stderr
    model = (tmp_path / "dense.onnx").read_bytes()
    assert "not a cache" in wnn(f"{command} dense.onnx", status=1).stderr
    assert (tmp_path / "dense.onnx").read_bytes() == model
    assert "seconds" in wnn("bench dense.onnx --tune=-1", status=2).stderr


def test_the_remedy_for_an_ort_file_works(wnn):
    def save(source, target):
        options = onnxruntime.SessionOptions()
        options.optimized_model_filepath = target
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        onnxruntime.InferenceSession(source, options)

    model = onnx.load("dense.onnx")
    model.ir_version = 10
    save(model.SerializeToString(), "dense.ort")
    message = wnn("run dense.ort -i in.npz", status=1).stderr
    assert "optimized_model_filepath" in message and "ORT_DISABLE_ALL" in message
    save("dense.ort", "model.onnx")
    assert "52.0" in wnn("run model.onnx -i in.npz").stdout


def test_an_output_keeps_its_mode_and_its_link(wnn, tmp_path):
    (tmp_path / "out.npz").touch(0o600)
    (tmp_path / "link.npz").symlink_to("out.npz")
    (tmp_path / "dangling.npz").symlink_to("new.npz")
    wnn("run dense.onnx -i in.npz -o link.npz")
    wnn("run dense.onnx -i in.npz -o dangling.npz")
    assert (tmp_path / "out.npz").stat().st_mode & 0o777 == 0o600
    assert np.load("out.npz").files == np.load("new.npz").files == ["y"]


@pytest.mark.parametrize("command", ["run {} -o", "run {} --cache", "bench {} --trace", "info {} --graphviz"])
def test_a_destination_is_refused_before_the_work(wnn, tmp_path, command):
    # The import of this model fails, so each refusal comes before that.
    model = onnx.load("random.onnx")
    onnx.save(model, "split.onnx", save_as_external_data=True, location="weights.bin", size_threshold=0)
    (tmp_path / "locked").touch(0o444)
    before = {path.name: path.read_bytes() for path in tmp_path.iterdir()}
    is_source = "is not a cache" if "cache" in command else "is one of the files to read"
    for destination, message in [
        ("locked", "it is read-only"),
        ("weights.bin", is_source),
        ("./split.onnx", is_source),
        ("/proc/out", "its folder takes no new file"),
    ]:
        assert message in wnn(f"{command.format('split.onnx -i in.npz')} {destination}", 1).stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_two_outputs_may_not_share_a_file(wnn):
    assert "named for two outputs" in wnn("run dense.onnx -i in.npz -o same --cache same", 1).stderr


def test_a_dash_is_standard_input_or_output(wnn, programs, tmp_path):
    np.save("x.npy", X)
    for argument, file in [("-", "in.npz"), ("-", "x.npy"), ("x=-", "x.npy")]:
        command = [programs / "wnn", "run", "dense.onnx", "-i", argument, "-o", "-"]
        result = subprocess.run(
            command, input=(tmp_path / file).read_bytes(), capture_output=True, check=True
        )
        np.testing.assert_array_equal(np.load(io.BytesIO(result.stdout))["y"], X @ WEIGHT)
        assert result.stdout.startswith(b"PK") and b"y: float32" in result.stderr
    assert wnn("info dense.onnx -d batch=1 --graphviz -").stdout.startswith("digraph")
    assert json.loads(wnn("bench dense.onnx -d batch=1 --runs 1 --trace -").stdout)["traceEvents"]
    assert "must be a file" in wnn("run dense.onnx -i in.npz --cache -", 1).stderr
    assert "needs a folder" in wnn("info dense.onnx -d batch=1 --wgsl -", 1).stderr
    assert not (tmp_path / "-").exists()
    with open("in.npz", "rb") as file:
        command = [programs / "wnn", "run", "dense.onnx", "-i", "-", "-o", "in.npz"]
        assert b"one of the files to read" in subprocess.run(command, stdin=file, capture_output=True).stderr


def test_names_stay_text(wnn, tmp_path):
    name = 'a\0\x1b[31m&#65;\n\x9b\u202e"\\N é'
    shown = r'a\0\u{1b}[31m&#65;\n\u{9b}\u{202e}"\N é'
    model = onnx.load("dense.onnx")
    model.graph.node[1].name = model.graph.node[1].output[0] = model.graph.output[0].name = name
    model.graph.input[0].type.tensor_type.shape.dim[0].dim_param = name
    onnx.save(model, "named.onnx")
    model.graph.node[1].op_type = name
    onnx.save(model, "refused.onnx")
    for arguments, status in [
        ("info named.onnx", 0),
        ("info named.onnx -i in.npz --graphviz g.dot --primitives -", 0),
        ("run named.onnx -i in.npz", 0),
        ("bench named.onnx -i in.npz --runs 1 --profile", 0),
        ("run refused.onnx -i in.npz", 1),
    ]:
        result = wnn(arguments, status)
        text = result.stdout + result.stderr
        assert text.replace("\n", "").isprintable() and (status or shown in text), arguments
    label = shown.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
    assert (tmp_path / "g.dot").read_text().count(label) == 2

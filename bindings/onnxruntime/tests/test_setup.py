"""Registering the provider, its options, and its memory."""

import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from sessions import INFO, NAME, compare, normal, open_session, parse

import wnn

W = normal(16, 16)
PRODUCT = parse("g (float[16, 16] x) => (float[16, 16] y) { y = MatMul(x, w) }", w=W)


def python(code, folder, **environment):
    """What a new process prints."""
    paths = os.pathsep.join(os.path.abspath(path) for path in sys.path)
    environment = os.environ | {"PYTHONPATH": paths} | environment
    command = [sys.executable, "-c", code]
    return subprocess.run(
        command, cwd=folder, env=environment, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def test_registering_twice_does_no_harm():
    assert wnn.register_onnxruntime() == NAME
    assert open_session(PRODUCT).get_providers()[0] == NAME


def test_the_library_serves_without_the_package_and_can_be_unregistered(tmp_path):
    onnx.save(PRODUCT, tmp_path / "model.onnx")
    code = f"""
import numpy as np, onnxruntime as ort
for _ in range(2):
    ort.register_execution_provider_library("any name", {wnn.onnxruntime_provider_path()!r})
    options = ort.SessionOptions()
    options.add_session_config_entry("session.disable_cpu_ep_fallback", "1")
    options.add_provider_for_devices([d for d in ort.get_ep_devices() if d.ep_name == {NAME!r}], {{}})
    session = ort.InferenceSession("model.onnx", options, enable_fallback=False)
    print(session.run(None, {{"x": np.eye(16, dtype=np.float32)}})[0][0, 0])
    del session, options
    ort.unregister_execution_provider_library("any name")
"""
    assert list(map(np.float32, python(code, tmp_path).split())) == [W[0, 0]] * 2


def test_the_samples_in_the_manual_run(tmp_path):
    page = (Path(__file__).parents[3] / "docs" / "onnxruntime.md").read_text()
    onnx.save(parse("g (float[n, 3] x) => (float[n, 3] y) { y = Softmax(x) }"), tmp_path / "model.onnx")
    samples = "".join(re.findall(r"^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    assert python(samples + "print(session.get_providers()[0])", tmp_path).split()[-1] == NAME


def test_the_adapter_is_chosen_by_index_or_by_name():
    name = wnn.adapters()[0].info.name
    for adapter in ("0", name[:6].upper()):
        compare(PRODUCT, {"x": W}, adapter=adapter)
    for adapter in ("99", "no such GPU"):
        with pytest.raises(Exception, match=f"no adapter(.|\n)*0: {re.escape(name)}"):
            open_session(PRODUCT, adapter=adapter)


def test_the_back_end_limits_the_choice_of_an_adapter() -> None:
    present = wnn.adapters()[0].info.backend_type
    absent = "d3d12" if present == "metal" else "metal"
    for adapter in ({}, {"adapter": "0"}):
        compare(PRODUCT, {"x": W}, backend=present, **adapter)
        with pytest.raises(Exception, match=r"no adapter.*back end"):
            open_session(PRODUCT, backend=absent, **adapter)


@pytest.mark.parametrize(
    "option", [{"fast_paths": "off"}, {"hlsl_compiler": "fxc"}, {"dxc_path": "absent.dll"}]
)
def test_sessions_share_a_device_only_if_they_agree_on_its_options(
    option: dict[str, str], capfd: pytest.CaptureFixture[str]
) -> None:
    sessions = [open_session(PRODUCT)]
    for opened in (1, 0):
        sessions.append(compare(PRODUCT, {"x": W}, log=INFO, **option))
        assert capfd.readouterr().err.count("running on") == opened


def test_the_scratch_budget_reaches_the_build() -> None:
    model = parse("g (float[16, 16] x) => (float[16, 16] y) { h = MatMul(x, w) y = MatMul(h, h) }", w=W / 4)
    compare(model, {"x": W / 4}, scratch_budget="1024")
    with pytest.raises(Exception, match="cannot be met"):
        compare(model, {"x": W}, scratch_budget="0")


def test_a_bright_pixel_can_be_kept_to_its_receptive_field() -> None:
    graph = "g (float[1, 64, 12, 12] x) => (float[1, 64, 12, 12] y) { y = Conv<pads = [1, 1, 1, 1]>(x, w) }"
    session = open_session(parse(graph, w=normal(64, 64, 3, 3)), exact_receptive_fields="1")
    bright = np.zeros((1, 64, 12, 12), np.float32)
    bright[0, 0, 5, 5] = np.inf
    [y] = session.run(None, {"x": bright})
    assert np.isinf(y[..., 4:7, 4:7]).all() and np.count_nonzero(y) == 64 * 9


def test_float16_precision_rounds():
    [exact], [rounded] = (
        open_session(PRODUCT, precision=p).run(None, {"x": W}) for p in ("declared", "float16")
    )
    assert rounded.dtype == np.float32
    assert 1e-5 < np.abs(rounded - exact).max() / np.abs(exact).max() < 2e-3


def test_the_cache_is_written_and_read(tmp_path, capfd):
    path = tmp_path / "modèle.cache"
    compare(PRODUCT, {"x": W}, cache=str(path))
    untuned = path.read_bytes()
    compare(PRODUCT, {"x": W}, cache=str(path), tuning_seconds="2")
    assert len(path.read_bytes()) > len(untuned)
    assert (list(tmp_path.iterdir()), capfd.readouterr().err) == ([path], "")

    path.write_bytes(untuned[:-1])
    compare(PRODUCT, {"x": W}, cache=str(path), log=INFO)
    assert "damaged" in capfd.readouterr().err
    compare(PRODUCT, {"x": W}, cache=str(tmp_path / "missing" / "cache"))
    assert "cannot write the cache" in capfd.readouterr().err


def test_a_file_that_is_no_cache_is_not_replaced(tmp_path, capfd):
    path = tmp_path / "model.onnx"
    onnx.save(PRODUCT, path)
    compare(PRODUCT, {"x": W}, cache=str(path))
    assert onnx.load(path) == PRODUCT
    assert "is not a cache" in capfd.readouterr().err


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_forked_child_gets_errors_and_the_parent_goes_on(tmp_path):
    onnx.save(PRODUCT, tmp_path / "model.onnx")
    code = """
import os, signal, numpy as np, onnxruntime
from sessions import open_session
settings, feeds = onnxruntime.SessionOptions(), {"x": np.eye(16, dtype=np.float32)}
settings.intra_op_num_threads = 1
session = open_session("model.onnx", settings)
session.run(None, feeds)
if os.fork() == 0:
    signal.alarm(60)
    for use in (lambda: session.run(None, feeds), lambda: open_session("model.onnx")):
        try:
            use()
        except Exception as error:
            print("does not survive fork" in str(error), flush=True)
    del session
    os._exit(0)
print(os.wait()[1], session.run(None, feeds)[0][0, 0] != 0)
"""
    assert python(code, tmp_path).split() == ["True", "True", "0", "True"]


@pytest.mark.parametrize(
    ("option", "value"),
    [
        ("precision", "half"),
        ("tuning_seconds", "-1"),
        ("tuning_seconds", "1s"),
        ("cpu_fallback", "no"),
        ("backend", "opengl"),
        ("hlsl_compiler", "glslang"),
        ("fast_paths", "on"),
        ("scratch_budget", "-1"),
        ("scratch_budget", "1 MiB"),
        ("exact_receptive_fields", "yes"),
        ("gpu", "1"),
    ],
)
def test_a_wrong_option_is_refused_by_name(option, value):
    with pytest.raises(Exception, match=f"libwebnn.*option.*{option}"):
        open_session(PRODUCT, **{option: value})


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
@pytest.mark.parametrize(("rows", "copies"), [("1", 1), ("n", 2)])
def test_weights_are_held_once(tmp_path, rows, copies):
    """On the device, which is host memory on a software driver, and on the host while sizes may change."""
    weight = np.ones((4096, 4096), np.float32)
    text = f"g (float[{rows}, 4096] x) => (float[{rows}, 4096] y) {{ y = MatMul(x, w) }}"
    onnx.save(parse(text, w=weight), tmp_path / "model.onnx")
    onnx.save(parse(text, w=-weight), tmp_path / "warm.onnx")
    code = f"""
import mmap, numpy as np
from sessions import open_session
def resident():
    return int(open("/proc/self/statm").read().split()[1]) * mmap.PAGESIZE
def opened(path):
    session = open_session(path)
    for rows in (1, 2, 3) if {rows == "n"} else (1, 1):
        session.run(None, {{"x": np.ones((rows, 4096), np.float32)}})
    return session
warm = opened("warm.onnx")
before = resident()
sessions = [opened("model.onnx") for _ in range({copies})]
print(resident() - before)
"""
    assert int(python(code, tmp_path)) < (copies + 0.5) * weight.nbytes

"""Real models, run by `wnn run` and by ONNX Runtime's CPU provider. These tests download."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from cases import onnx_runtime

sys.path.insert(0, str(Path(__file__).parents[2] / "tools"))
from models import model_path, sample_inputs


@pytest.fixture
def both(programs, request, tmp_path):
    def both(name, inputs, *options):
        """The model's one output from `wnn`, and from ONNX Runtime."""
        model = model_path(name, request.config.getoption("--models"))
        np.savez(tmp_path / "in.npz", **inputs)
        command = [programs / "wnn", "run", model, *options, "--input", tmp_path / "in.npz"]
        subprocess.run([*command, "--output", tmp_path / "out.npy"], check=True)
        actual, (expected,) = np.load(tmp_path / "out.npy"), onnx_runtime(model, inputs)
        assert actual.shape == expected.shape
        return actual, expected

    return both


@pytest.mark.parametrize(
    ("name", "batch", "length"),
    [
        ("resnet18", 1, 0),
        ("mobilenetv2", 1, 0),
        ("minilm", 1, 128),
        ("minilm", 3, 37),
        ("minilm", 8, 5),
        ("minilm", 2, 512),
    ],
)
def test_float_models_match(both, name, batch, length):
    actual, expected = both(name, sample_inputs(name, batch, length))
    error = np.abs(actual - expected).max() / np.abs(expected).max()
    print(f"relative error {error:.1e}")
    assert error < 1e-4


@pytest.mark.parametrize(("batch", "length"), [(1, 128), (3, 37)])
def test_quantized_embeddings_agree(both, batch, length):
    inputs = sample_inputs("minilm_quantized", batch, length)
    mask = inputs["attention_mask"][:, :, None]
    actual, expected = ((tokens * mask).sum(1) for tokens in both("minilm_quantized", inputs))
    cosine = (actual * expected).sum(1) / np.linalg.norm(actual, axis=1) / np.linalg.norm(expected, axis=1)
    print(f"cosine similarity {cosine.min():.5f}")
    assert cosine.min() > 0.99


@pytest.mark.parametrize("device_class", ["software", "gpu"])
@pytest.mark.parametrize("name", ["minilm", "resnet18", "mobilenetv2"])
def test_float16_precision_agrees_with_float32(both, name, device_class):
    options = ["--precision", "float16", "--device-class", device_class, "--fast-paths", "trusted"]
    actual, expected = both(name, sample_inputs(name, 1, 37), *options)
    assert actual.dtype == np.float32
    cosine = (actual * expected).sum(-1) / np.linalg.norm(actual, axis=-1) / np.linalg.norm(expected, axis=-1)
    print(f"cosine similarity {cosine.min():.6f}")
    assert cosine.min() > 0.999

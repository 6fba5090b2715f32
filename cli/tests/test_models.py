"""Real models, run by `wnn run` and by ONNX Runtime's CPU provider. These tests download."""

import itertools
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from cases import assert_same, onnx_runtime
from huggingface_hub import hf_hub_download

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


def test_the_first_program_prints_what_the_readme_says(programs, request):
    model = model_path("minilm", request.config.getoption("--models"))
    printed = subprocess.check_output([programs / "embed", model], text=True).strip()
    ids = np.int64([[101, 7592, 2088, 102]])
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    (expected,) = onnx_runtime(model, inputs)
    np.testing.assert_allclose(np.float32(printed.split()), expected[0, 0, :3], atol=1e-3)
    assert f"# {printed}," in (Path(__file__).parents[2] / "README.md").read_text()


@pytest.mark.parametrize("name", ["minilm", "minilm_quantized"])
def test_a_build_with_bounds_runs_at_the_size_of_the_inputs(both, name):
    bounds = ["--dim", "batch_size=..4", "--dim", "sequence_length=..100"]
    actual, expected = both(name, sample_inputs(name, 3, 37), *bounds)
    cosine = (actual * expected).sum() / np.linalg.norm(actual) / np.linalg.norm(expected)
    assert cosine > {"minilm": 0.99999, "minilm_quantized": 0.99}[name]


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


@pytest.mark.parametrize("past", [0, 3])
def test_whispers_merged_decoder(programs, tmp_path, past):
    """With an empty cache, the branch that reads the cache could not run."""
    model, random = (
        Path(hf_hub_download("Xenova/whisper-tiny", "onnx/decoder_model_merged.onnx")),
        np.random.default_rng(0),
    )
    inputs = {
        "input_ids": np.int64([[50363] if past else [50258, 50259]]),
        "use_cache_branch": np.array([past > 0]),
    }
    inputs["encoder_hidden_states"] = random.standard_normal((1, 20, 384), np.float32)
    for layer, part in itertools.product(range(4), ["key", "value"]):
        for side, length in {"decoder": past, "encoder": 20 if past else 0}.items():
            inputs[f"past_key_values.{layer}.{side}.{part}"] = random.standard_normal(
                (1, 6, length, 64), np.float32
            )
    np.savez(tmp_path / "in.npz", **inputs)
    subprocess.run(
        [programs / "wnn", "run", model, "-i", tmp_path / "in.npz", "-o", tmp_path / "out.npz"], check=True
    )
    assert_same(np.load(tmp_path / "out.npz").values(), onnx_runtime(model, inputs), 1e-4)


def test_pipers_refusal_looks_behind_its_random_numbers(programs):
    model = hf_hub_download("rhasspy/piper-voices", "en/en_US/john/medium/en_US-john-medium.onnx")
    command = [programs / "wnn", "info", model, "-d", "batch_size=1", "-d", "phonemes=9"]
    message = subprocess.run(command, capture_output=True, text=True).stderr
    operators = [node.op_type for node in onnx.load(model).graph.node]
    for operator in ["NonZero", "RandomNormalLike"]:
        names, more = re.search(
            rf'^  {operator} (".*?")(?: and (\d+) more)?: ', message, re.MULTILINE
        ).groups()
        assert len(names.split(", ")) + int(more or 0) == operators.count(operator)
    assert 'Range "/Range": the limit must be known at import' in message

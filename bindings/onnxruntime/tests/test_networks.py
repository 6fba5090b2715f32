"""Real models, which are downloaded. Each must match the CPU provider, with its heavy nodes on ours."""

import json
import re
from pathlib import Path

import models
import numpy as np
import onnxruntime
import pytest
from cases import assert_same, onnx_runtime
from sessions import INFO, NAME, build_count, normal, open_session, partitions

HEAVY = re.compile("Conv|MatMul|Gemm|Attention")


@pytest.fixture
def check(request, tmp_path, capfd):
    def run(name, runs, builds, tolerance=1e-4):
        """`builds` is how many graphs each partition may need."""
        path = models.model_path(name, request.config.getoption("--models"))
        settings = onnxruntime.SessionOptions()
        settings.enable_profiling, settings.profile_file_prefix = True, str(tmp_path / "profile")
        session = open_session(path, settings, log=INFO)
        for feeds in runs:
            assert_same(session.run(None, feeds), onnx_runtime(path, feeds), tolerance)
        assert 0 < build_count(capfd) <= builds * len(partitions(session))

        events = [event.get("args", {}) for event in json.loads(Path(session.end_profiling()).read_text())]
        kernels = {(event["provider"], event["op_name"]) for event in events if "provider" in event}
        assert any(provider == NAME for provider, _ in kernels)
        assert [name for provider, name in kernels if provider != NAME and HEAVY.search(name)] == []

    return run


def test_minilm_at_mixed_lengths(check):
    check("minilm", [models.sample_inputs("minilm", 2, length) for length in (9, 40, 5, 128, 17)], builds=2)


def test_whisper_encoder(check):
    check("whisper_encoder", [{"input_features": normal(1, 80, 3000) / 2}], builds=1)


def test_whisper_decoder_with_a_growing_cache(check):
    def step(tokens, past):
        feeds = {"input_ids": np.array([tokens]), "use_cache_branch": np.array([past > 0])}
        for layer in range(4):
            for kind in ("key", "value"):
                prefix = f"past_key_values.{layer}"
                feeds[f"{prefix}.decoder.{kind}"] = normal(1, 6, past, 64, seed=layer)
                feeds[f"{prefix}.encoder.{kind}"] = normal(1, 6, 1500 if past else 0, 64, seed=layer)
        return feeds | {"encoder_hidden_states": normal(1, 1500, 384)}

    runs = [step([50258, 50259, 50359, 50363], 0), *(step([400 + past], past) for past in range(4, 9))]
    check("whisper_decoder", runs, builds=2)


def test_ppocr_detector_at_several_sizes(check):
    def page(height, width):
        """Rows of dark strokes on white, which it takes for text."""
        image = np.ones((1, 3, height, width), np.float32)
        for top in range(12, height - 20, 32):
            strokes = np.kron(normal(6, width // 2 - 12, seed=top) > 0.2, np.ones((2, 2)))
            image[:, :, top : top + 12, 12:-12] = 1 - 2 * strokes
        return {"x": image}

    check("ppocr_detector", [page(96, 160), page(192, 128), page(128, 96)], builds=2)


def test_piper_at_several_lengths(check):
    def sentence(length):
        phonemes = np.random.default_rng(length).integers(3, 100, (1, length))
        # The scales of its two noises are 0, so that runs can be compared.
        return {"input": phonemes, "input_lengths": np.array([length]), "scales": np.float32([0, 1, 0])}

    check("piper", [sentence(length) for length in (11, 23, 17, 14)], builds=2, tolerance=1e-3)

"""The examples of sessions on their real models, which are downloaded, against ONNX Runtime."""

import subprocess

import embed
import numpy as np
import onnxruntime
import transcribe
from huggingface_hub import hf_hub_download

import wnn


class Peer(onnxruntime.InferenceSession):
    run_on_device = onnxruntime.InferenceSession.run


def test_sentences_of_mixed_lengths_take_few_builds(context):
    words = " ".join(embed.SENTENCES).split()
    random = np.random.default_rng(0)
    sentences = [" ".join(random.choice(words, random.integers(1, 60))) for _ in range(30)]
    path = hf_hub_download(embed.REPOSITORY, embed.MODEL)
    session = wnn.Session(path, context=context)
    np.testing.assert_allclose(embed.embed(session, sentences), embed.embed(Peer(path), sentences), atol=1e-5)
    assert session.build_count <= 3


def test_speech_is_transcribed_with_few_builds(context, tmp_path):
    said = "The weather is very nice today, and we are going to walk in the park."
    subprocess.run(["espeak-ng", "-s", "140", "-w", tmp_path / "speech.wav", said], check=True)
    speech = transcribe.read_speech(str(tmp_path / "speech.wav"))
    paths = [hf_hub_download(transcribe.REPOSITORY, name) for name in transcribe.MODELS]
    sessions = [wnn.Session(path, context=context) for path in paths]
    tokens = list(transcribe.transcribe(*sessions, speech))
    assert tokens == list(transcribe.transcribe(*map(Peer, paths), speech))
    assert "walk in the park" in transcribe.text_of(tokens)
    assert sum(session.build_count for session in sessions) <= 5

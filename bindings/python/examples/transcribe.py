"""Transcribes up to 30 seconds of English speech with whisper-tiny, from a WAV file of 16-bit samples.

It needs `pip install huggingface_hub "tokenizers>=1"`, and downloads the model (150 MB) once.
"""

import argparse
import wave
from collections.abc import Iterator
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

import wnn

REPOSITORY = "Xenova/whisper-tiny"
MODELS = "onnx/encoder_model.onnx", "onnx/decoder_model_merged.onnx"
RATE, WINDOW, HOP, BANDS = 16000, 400, 160, 80
# Start, English, transcribe, no timestamps.
PROMPT, END, MAX_TOKENS = [50258, 50259, 50359, 50363], 50257, 448


def read_speech(path: str) -> NDArray[Any]:
    with wave.open(path) as file:
        if file.getsampwidth() != 2:
            raise SystemExit(f"{path} must have 16-bit samples")
        frames = np.frombuffer(file.readframes(30 * file.getframerate()), "<i2").reshape(
            -1, file.getnchannels()
        )
        length = len(frames) * RATE // file.getframerate()
    return np.fft.irfft(np.fft.rfft(frames.mean(1) / 32768, norm="forward"), length, norm="forward")


def log_mel(speech: NDArray[Any]) -> NDArray[Any]:
    """The model's input: [1, 80, 3000], on Slaney's scale, which is linear up to 1 kHz."""
    padded = np.pad(np.pad(speech, (0, 30 * RATE - len(speech))), WINDOW // 2, "reflect")
    frames = np.lib.stride_tricks.sliding_window_view(padded, WINDOW)[::HOP][:-1]
    power = np.abs(np.fft.rfft(frames * np.hanning(WINDOW + 1)[:-1])) ** 2
    mels = np.linspace(0, 15 + 27 * np.log(8) / np.log(6.4), BANDS + 2)
    edges, bins = (
        np.where(mels < 15, mels * 200 / 3, 1000 * 6.4 ** ((mels - 15) / 27)),
        np.fft.rfftfreq(WINDOW, 1 / RATE),
    )
    filters = [np.interp(bins, edges[n : n + 3], [0, 2 / (edges[n + 2] - edges[n]), 0]) for n in range(BANDS)]
    levels = np.log10(np.maximum(filters @ power.T, 1e-10))
    return np.array([(np.maximum(levels, levels.max() - 8) + 4) / 4], np.float32)


def transcribe(encoder: wnn.Session, decoder: wnn.Session, speech: NDArray[Any]) -> Iterator[int]:
    """The likeliest tokens. The audio's features and the caches never leave the device."""
    [audio] = encoder.run_on_device(["last_hidden_state"], {"input_features": log_mel(speech)})
    presents = [port.name for port in decoder.get_outputs() if port.name.startswith("present")]
    names = [name.replace("present", "past_key_values") for name in presents]
    feed: dict[str, Any] = dict.fromkeys(names, np.zeros((1, 6, 0, 64), np.float32))
    feed |= {
        "input_ids": np.array([PROMPT]),
        "encoder_hidden_states": audio,
        "use_cache_branch": np.array([False]),
    }
    for step in range(MAX_TOKENS - len(PROMPT)):
        logits, *caches = decoder.run_on_device(["logits", *presents], feed)
        if (token := int(np.asarray(logits)[0, -1, : END + 1].argmax())) == END:
            return
        yield token
        # The keys and values of the audio come from the first step alone.
        feed |= {
            name: cache for name, cache in zip(names, caches, strict=True) if "decoder" in name or not step
        }
        feed |= {"input_ids": np.array([[token]]), "use_cache_branch": np.array([True])}


def text_of(tokens: list[int]) -> str:
    return str(Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json")).compile().decode(tokens))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file")
    speech, context = read_speech(parser.parse_args().file), wnn.create_context()
    encoder, decoder = (wnn.Session(hf_hub_download(REPOSITORY, name), context=context) for name in MODELS)
    print(text_of(list(transcribe(encoder, decoder, speech))))
    print(f"\n{encoder.build_count + decoder.build_count} builds")


if __name__ == "__main__":
    main()

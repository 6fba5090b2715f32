"""Embeds sentences of any length with all-MiniLM-L6-v2, and finds those that are nearest to the first.

It needs `pip install huggingface_hub "tokenizers>=1"`, and downloads the model (90 MB) once.
"""

import argparse
from typing import Any

import numpy as np
from huggingface_hub import hf_hub_download
from numpy.typing import NDArray
from tokenizers import Tokenizer

import wnn

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
MODEL = "onnx/model.onnx"
SENTENCES = [
    "How do I keep my frame rate steady?",
    "The bread needs another ten minutes.",
    "Spread heavy work over several frames, so that no single one of them takes too long to draw.",
    "Rain.",
]


def embed(session: wnn.Session, sentences: list[str]) -> NDArray[Any]:
    """A vector of length 1 for each sentence."""
    tokenizer = Tokenizer.from_file(hf_hub_download(REPOSITORY, "tokenizer.json"))
    tokenizer.padding = None
    encoder, vectors = tokenizer.compile(), []
    for sentence in sentences:
        ids = np.array([encoder.encode(sentence).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        [tokens] = session.run(None, feed)
        vectors.append(tokens[0].mean(0))
    return np.array([vector / np.linalg.norm(vector) for vector in vectors])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentences", nargs="*", default=SENTENCES)
    sentences = parser.parse_args().sentences

    session = wnn.Session(hf_hub_download(REPOSITORY, MODEL))
    vectors = embed(session, sentences)
    for similarity, sentence in sorted(zip(vectors @ vectors[0], sentences, strict=True), reverse=True):
        print(f"{similarity:5.2f}  {sentence}")
    print(f"\n{session.build_count} builds")


if __name__ == "__main__":
    main()

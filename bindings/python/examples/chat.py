"""Streams the answer of SmolLM2-135M-Instruct to a question.

It needs `pip install huggingface_hub safetensors "tokenizers>=1"`, and downloads the model (270 MB) once.
"""

import argparse
import itertools
import sys
import time
from pathlib import Path
from typing import get_args

from huggingface_hub import hf_hub_download
from llama import Llama, WeightType
from tokenizers import CompiledTokenizer, Tokenizer

import wnn

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
SYSTEM = "You are a helpful AI assistant named SmolLM, trained by Hugging Face"


def download() -> Path:
    files = [
        hf_hub_download(REPOSITORY, name) for name in ("config.json", "tokenizer.json", "model.safetensors")
    ]
    return Path(files[0]).parent


def load_tokenizer(folder: Path) -> CompiledTokenizer:
    return Tokenizer.from_file(folder / "tokenizer.json").compile()


def encode_chat(tokenizer: CompiledTokenizer, question: str) -> list[int]:
    """The prompt in the format that the model was tuned on."""
    turns = "".join(f"<|im_start|>{turn}<|im_end|>\n" for turn in (f"system\n{SYSTEM}", f"user\n{question}"))
    return list(tokenizer.encode(f"{turns}<|im_start|>assistant\n").ids)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", nargs="?", default="Why is the sky blue?")
    parser.add_argument("--weights", choices=get_args(WeightType), default="int8", help="default: int8")
    parser.add_argument("--max-tokens", type=int, default=128, help="the longest answer; default: 128")
    parser.add_argument(
        "--model", type=Path, help="a folder with the model's files, in place of the download"
    )
    arguments = parser.parse_args()
    if arguments.max_tokens < 1:
        parser.error("--max-tokens must be at least 1")

    folder = arguments.model or download()
    tokenizer = load_tokenizer(folder)
    prompt = encode_chat(tokenizer, arguments.question)
    context = wnn.create_context()
    print(f"Building for {context.adapter_info.name}", file=sys.stderr)
    model = Llama(
        context, folder, arguments.weights, length=-(-(len(prompt) + arguments.max_tokens) // 64) * 64
    )

    answer, shown, times = list[int](), "", [time.perf_counter()]
    for token in itertools.islice(model.generate(prompt), arguments.max_tokens):
        times.append(time.perf_counter())
        if token == model.end_token:
            break
        answer.append(token)
        # A character may be spread over several tokens, so an unfinished one is held back.
        text = tokenizer.decode(answer).rstrip("\ufffd")
        print(text[len(shown) :], end="", flush=True)
        shown = text
    print(f"\n\nFirst token after {times[1] - times[0]:.1f} s", end="", file=sys.stderr)
    print(
        f", then {(len(times) - 2) / (times[-1] - times[1]):.1f} tokens/s" if times[2:] else "",
        file=sys.stderr,
    )


if __name__ == "__main__":
    main()

"""Measures the language model of chat.py with each type of weights. `make bench` runs this.

All three are built first, each in its own context, and then take turns.
"""

import argparse
import itertools
import statistics
import time
from typing import get_args

import chat
from llama import Llama, WeightType

import wnn


def speeds(model: Llama, prompt: list[int], tokens: int) -> tuple[float, float]:
    """Tokens per second through the prompt, up to the first of the answer, and after that."""
    times = [time.perf_counter()]
    times += [time.perf_counter() for _ in itertools.islice(model.generate(prompt), tokens + 1)]
    return len(prompt) / (times[1] - times[0]), tokens / (times[-1] - times[1])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3, help="default: %(default)s")
    parser.add_argument("--tokens", type=int, default=16, help="to generate in a round; default: %(default)s")
    arguments = parser.parse_args()

    folder = chat.download()
    prompt = chat.encode_chat(chat.load_tokenizer(folder), "Why is the sky blue?")[:33]
    models = {name: Llama(wnn.create_context(), folder, name) for name in get_args(WeightType)}
    rounds = [
        {name: speeds(model, prompt, arguments.tokens) for name, model in models.items()}
        for _ in range(arguments.rounds)
    ]

    first = models["float32"]
    print(
        f"\n{chat.REPOSITORY} on {first.context.adapter_info.name}, with a cache of {first.length} tokens\n"
    )
    print("| Weights | Prefill, tokens/s | Decode, tokens/s | Weights, MB | Cache, MB | Scratch, MB |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, model in models.items():
        usage = model.context.memory_usage
        cells = [statistics.median(turn[name][phase] for turn in rounds) for phase in (0, 1)]
        cells += [size / 1e6 for size in (usage.weight_size, usage.buffer_size, usage.scratch_size)]
        print(f"| {name} | " + " | ".join(f"{cell:.1f}" for cell in cells) + " |")

    memory = models["int4"].context.memory_usage.weight_size / first.context.memory_usage.weight_size
    speed = statistics.median(turn["int4"][1] / turn["float32"][1] for turn in rounds)
    print(f"\nint4 against float32: {memory:.2f}x the weight memory (target: at most 0.25x), ", end="")
    print(f"{speed:.2f}x the decoding speed (target: at least 1x)")


if __name__ == "__main__":
    main()

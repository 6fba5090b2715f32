"""The language-model example on the real model, which is downloaded."""

import itertools
import json

import chat
import reference
from llama import Llama


def test_twenty_greedy_tokens_equal_the_reference(context):
    folder = chat.download()
    tokenizer = chat.load_tokenizer(folder)
    prompt = chat.encode_chat(tokenizer, "Why is the sky blue?")
    answer = list(itertools.islice(Llama(context, folder, "float32", length=64).generate(prompt), 20))
    context.destroy()

    config = json.loads((folder / "config.json").read_text())
    weights = reference.read_safetensors(folder / "model.safetensors")
    assert len(answer) == 20
    assert answer == reference.greedy_choices(config, weights, prompt, answer)
    assert "blue" in tokenizer.decode(answer)

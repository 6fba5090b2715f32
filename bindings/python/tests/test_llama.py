"""The language-model example on a small seeded model, with each type of weights."""

import itertools
import json

import numpy as np
import pytest
import reference
from llama import BLOCK, Llama, quantize
from safetensors.numpy import save_file

CONFIG = {
    "hidden_size": 64,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "num_hidden_layers": 2,
    "rms_norm_eps": 1e-5,
    "rope_theta": 100,
    "tie_word_embeddings": False,
    "eos_token_id": 0,
}


def seeded_weights():
    layer = {"input_layernorm": [64], "post_attention_layernorm": [64], "mlp.down_proj": [64, 96]}
    layer |= {"mlp.gate_proj": [96, 64], "mlp.up_proj": [96, 64]}
    layer |= {f"self_attn.{n}_proj": [32 if n in "kv" else 64, 64] for n in "qkvo"}
    shapes = {f"model.layers.{index}.{name}": shape for index in range(2) for name, shape in layer.items()}
    shapes |= {"model.embed_tokens": [50, 64], "lm_head": [50, 64], "model.norm": [64]}
    random = np.random.default_rng(0)
    return {
        f"{name}.weight": random.normal(len(shape) == 1, 0.2, shape).astype(np.float32)
        for name, shape in shapes.items()
    }


def rounded(matrix, bits):
    levels, scale, zero = quantize(matrix, bits)
    values = (levels - zero.repeat(BLOCK, 1).astype(np.float64)) * scale.repeat(BLOCK, 1)
    assert (np.abs(values - matrix) <= scale.repeat(BLOCK, 1) * 0.501).all()
    return values


@pytest.mark.parametrize("weight_type", ["float32", "int8", "int4"])
def test_greedy_tokens_equal_the_reference(context, tmp_path, weight_type):
    weights = seeded_weights()
    save_file(weights, tmp_path / "model.safetensors")
    (tmp_path / "config.json").write_text(json.dumps(CONFIG))
    if weight_type != "float32":
        weights = {name: rounded(w, int(weight_type[3])) if w.ndim == 2 else w for name, w in weights.items()}

    model = Llama(context, tmp_path, weight_type, length=22, chunk=4)
    # The second prompt meets a used cache, and its last chunk reaches past the end of it.
    for prompt in [3, 14, 15, 9, 26, 5], list(range(21, 0, -1)), [7]:
        answer = list(itertools.islice(model.generate(prompt), 30))
        assert len(prompt) + len(answer) == 23
        assert answer == reference.greedy_choices(CONFIG, weights, prompt, answer)

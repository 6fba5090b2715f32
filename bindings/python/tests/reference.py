"""The language model in plain numpy and float64: no cache, and nothing shared with the example."""

import json

import numpy as np


def read_safetensors(path):
    data = path.read_bytes()
    size = int.from_bytes(data[:8], "little")
    tensors = {}
    for name, entry in json.loads(data[8 : 8 + size]).items():
        if name != "__metadata__":
            raw = np.frombuffer(data, np.uint8, offset=8 + size)[slice(*entry["data_offsets"])]
            if entry["dtype"] == "BF16":
                raw = np.pad(raw.reshape(-1, 2), [(0, 0), (2, 0)])
            tensors[name] = raw.view("<f4").reshape(entry["shape"]).astype(np.float64)
    return tensors


def logits(config, w, tokens):
    """Row i has the logits of the token after tokens[i]."""
    count, heads = len(tokens), config["num_attention_heads"]
    size = config["hidden_size"] // heads
    turns = np.exp(1j * np.arange(count)[:, None] / config["rope_theta"] ** (np.arange(size // 2) * 2 / size))

    def norm(x, name):
        return x / np.sqrt((x**2).mean(-1, keepdims=True) + config["rms_norm_eps"]) * w[name]

    def rope(x):
        z = (x[:, : size // 2] + 1j * x[:, size // 2 :]) * turns
        return np.hstack([z.real, z.imag])

    x = w["model.embed_tokens.weight"][tokens]
    for layer in range(config["num_hidden_layers"]):
        p = f"model.layers.{layer}."
        h = norm(x, p + "input_layernorm.weight")
        q, k, v = ((h @ w[f"{p}self_attn.{n}_proj.weight"].T).reshape(count, -1, size) for n in "qkv")
        attended = []
        for head in range(heads):
            shared = head * config["num_key_value_heads"] // heads
            scores = rope(q[:, head]) @ rope(k[:, shared]).T / np.sqrt(size)
            scores[np.triu_indices(count, 1)] = -np.inf
            weights = np.exp(scores - scores.max(-1, keepdims=True))
            attended.append(weights / weights.sum(-1, keepdims=True) @ v[:, shared])
        x = x + np.hstack(attended) @ w[p + "self_attn.o_proj.weight"].T
        h = norm(x, p + "post_attention_layernorm.weight")
        gate, up = h @ w[p + "mlp.gate_proj.weight"].T, h @ w[p + "mlp.up_proj.weight"].T
        x = x + (gate * (1 + np.tanh(gate / 2)) / 2 * up) @ w[p + "mlp.down_proj.weight"].T
    head = "model.embed_tokens" if config["tie_word_embeddings"] else "lm_head"
    return norm(x, "model.norm.weight") @ w[f"{head}.weight"].T


def greedy_choices(config, weights, prompt, answer):
    """The likeliest token after each prefix. It equals `answer` exactly if greedy decoding gives `answer`."""
    return logits(config, weights, prompt + answer[:-1])[len(prompt) - 1 :].argmax(-1).tolist()

"""A Llama-style language model on wnn: two graphs that share their weights and one key-value cache.

The prefill graph takes the prompt in chunks, and the decode graph one token at a time. Each writes
its keys and values into the cache in place, and attends to the positions up to its own. Their number
is a size of each dispatch, so the unused part of the cache costs no time.
"""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np
import safetensors
from numpy.typing import NDArray

import wnn

Array = NDArray[Any]
WeightType = Literal["float32", "int8", "int4"]

# How many weights of a row share a scale and a zero point.
BLOCK = 32


def load_weights(folder: Path) -> Iterator[tuple[str, Array]]:
    """The model's tensors as float32. numpy has no bfloat16, which is the high half of a float32."""
    for name, tensor in safetensors.deserialize((folder / "model.safetensors").read_bytes()):
        if tensor["dtype"] == "BF16":
            values = (np.frombuffer(tensor["data"], np.uint16).astype(np.uint32) << 16).view(np.float32)
        else:
            values = np.frombuffer(tensor["data"], {"F16": np.float16, "F32": np.float32}[tensor["dtype"]])
        yield name, values.astype(np.float32, copy=False).reshape(tensor["shape"])


def quantize(matrix: Array, bits: int) -> tuple[Array, Array, Array]:
    """The unsigned levels, scales and zero points of `dequantize_linear` that best cover each block."""
    blocks, top = matrix.reshape(len(matrix), -1, BLOCK), 2**bits - 1
    low, high = blocks.min(-1, initial=0), blocks.max(-1, initial=0)
    scale = np.maximum((high - low) / top, np.float32(1e-12))
    zero = np.rint(-low / scale)
    levels = np.clip(np.rint(blocks / scale[..., None]) + zero[..., None], 0, top)
    return levels.astype(np.uint8).reshape(matrix.shape), scale, zero.astype(np.uint8)


def upload(context: wnn.Context, values: Array, weight_type: WeightType) -> list[wnn.Tensor]:
    if weight_type == "float32" or values.ndim == 1:
        return [context.create_constant_tensor(values)]
    levels, scale, zero = quantize(values, 8 if weight_type == "int8" else 4)
    data_type: wnn.OperandDataType = "uint8" if weight_type == "int8" else "uint4"
    create = context.create_constant_tensor
    return [create(levels, data_type), create(scale), create(zero, data_type)]


class _Network:
    """Builds the graph for `count` tokens, from the one at `position` on."""

    def __init__(
        self,
        context: wnn.Context,
        config: dict[str, Any],
        weights: dict[str, list[wnn.Tensor]],
        count: int,
        length: int,
    ) -> None:
        b = self.b = wnn.GraphBuilder(context)
        self.config, self.weights, self.count, self.length = config, weights, count, length
        self.heads, self.groups = config["num_attention_heads"], config["num_key_value_heads"]
        self.size = config["hidden_size"] // self.heads
        self.outputs: dict[str, wnn.Operand] = {}

        positions = b.input("position", "int32", [1]) + np.arange(count)
        self.rows = b.reshape(positions, [count, 1])
        self.visible = self.rows >= b.input("seen", "int32", [wnn.Dimension("used", length)])
        angles = np.outer(
            np.arange(length), config["rope_theta"] ** -(np.arange(0, self.size, 2) / self.size)
        )
        tables = np.hstack([np.cos(angles)] * 2), np.hstack([-np.sin(angles), np.sin(angles)])
        self.cos, self.sin = (b.gather(b.constant(table[:, None]), positions) for table in tables)

    def weight(self, name: str) -> wnn.Operand:
        parts = [self.b.constant(tensor) for tensor in self.weights[f"{name}.weight"]]
        return parts[0] if len(parts) == 1 else self.b.dequantize_linear(*parts)

    def linear(self, x: wnn.Operand, name: str) -> wnn.Operand:
        return self.b.gemm(x, self.weight(name), b_transpose=True, label=name)

    def norm(self, x: wnn.Operand, name: str) -> wnn.Operand:
        mean_square = self.b.reduce_mean(x * x, axes=[1], keep_dimensions=True, label=name)
        return x / self.b.sqrt(mean_square + self.config["rms_norm_eps"]) * self.weight(name)

    def split_heads(self, x: wnn.Operand) -> wnn.Operand:
        return self.b.reshape(x, [self.count, x.shape[1] // self.size, self.size])

    def rotate(self, x: wnn.Operand) -> wnn.Operand:
        halves = self.b.reshape(x, [*x.shape[:2], 2, self.size // 2])
        return x * self.cos + self.b.reshape(self.b.reverse(halves, axes=[2]), x.shape) * self.sin

    def cache(self, name: str, rows: wnn.Operand) -> wnn.Operand:
        """Writes `rows` into a cache, and gives the part of it that is in use."""
        old = self.b.input(name, "float32", [self.length, self.groups, self.size])
        self.outputs[name] = self.b.scatter_nd(old, self.rows, rows, label=name)
        return self.b.dynamic_slice(self.outputs[name], [0, 0, 0], ["used", self.groups, self.size])

    def attention(self, x: wnn.Operand, name: str) -> wnn.Operand:
        b = self.b
        q, k, v = (self.split_heads(self.linear(x, f"{name}.{part}_proj")) for part in "qkv")
        k, v = self.cache(f"{name}.keys", self.rotate(k)), self.cache(f"{name}.values", v)

        # The query heads that share a key head are stacked as the rows of one matrix.
        q = b.transpose(self.rotate(q) * self.size**-0.5, permutation=[1, 0, 2])
        scores = b.reshape(q, [self.groups, self.heads // self.groups * self.count, self.size])
        scores = scores @ b.transpose(k, permutation=[1, 2, 0])
        masked = b.where(
            self.visible, b.dynamic_reshape(scores, [self.heads, self.count, "used"]), b.constant(-1e30)
        )
        y = b.dynamic_reshape(b.softmax(masked, 2), scores.sizes) @ b.transpose(v, permutation=[1, 0, 2])
        y = b.transpose(b.reshape(y, q.shape), permutation=[1, 0, 2])
        return self.linear(b.reshape(y, x.shape), f"{name}.o_proj")

    def feed_forward(self, x: wnn.Operand, name: str) -> wnn.Operand:
        gate, up = self.linear(x, f"{name}.gate_proj"), self.linear(x, f"{name}.up_proj")
        return self.linear(gate * self.b.sigmoid(gate) * up, f"{name}.down_proj")

    def build(self, predicts: bool) -> wnn.Graph:
        """The graph that fills the cache and, if it `predicts`, gives the likeliest next token."""
        b = self.b
        x = b.gather(self.weight("model.embed_tokens"), b.input("tokens", "int32", [self.count]))
        for index in range(self.config["num_hidden_layers"]):
            layer = f"model.layers.{index}"
            x = x + self.attention(self.norm(x, f"{layer}.input_layernorm"), f"{layer}.self_attn")
            x = x + self.feed_forward(self.norm(x, f"{layer}.post_attention_layernorm"), f"{layer}.mlp")
        states = {name: name for name in self.outputs}
        if predicts:
            head = "model.embed_tokens" if self.config["tie_word_embeddings"] else "lm_head"
            self.outputs["next"] = b.arg_max(self.linear(self.norm(x, "model.norm"), head), 1)
        return b.build(self.outputs, states=states)


class _Stage:
    """A graph with its tensors."""

    def __init__(self, graph: wnn.Graph, cache: dict[str, wnn.Tensor]) -> None:
        self.graph, context = graph, graph.context
        own = [port for port in [*graph.inputs.values(), *graph.outputs.values()] if not port.state_name]
        self.tensors = cache | {
            port.name: context.create_tensor(port.data_type, port.shape, readable=True, writable=True)
            for port in own
        }
        self.all_positions = self.tensors["seen"]
        context.write_tensor(self.all_positions, np.arange(graph.bounds["used"]))

    def run(self, tokens: Sequence[int], position: int) -> None:
        """Short input is padded. What the padding leaves in the cache is overwritten before it is seen."""
        graph, padding = self.graph, self.tensors["tokens"].shape[0] - len(tokens)
        graph.context.write_tensor(self.tensors["tokens"], [*tokens, *[0] * padding])
        graph.context.write_tensor(self.tensors["position"], [position])
        self.tensors["seen"] = self.all_positions.buffer.create_view("int32", [position + len(tokens)])
        inputs, outputs = (
            {name: self.tensors[name] for name in ports} for ports in (graph.inputs, graph.outputs)
        )
        graph.context.dispatch(graph, inputs, outputs)


class Llama:
    """The model in `folder`, with room for `length` tokens, which takes a prompt `chunk` tokens at a time."""

    def __init__(
        self,
        context: wnn.Context,
        folder: Path,
        weight_type: WeightType = "float32",
        length: int = 256,
        chunk: int = 32,
    ) -> None:
        config = json.loads((folder / "config.json").read_text())
        self.context, self.length, self.chunk, self.end_token = context, length, chunk, config["eos_token_id"]
        weights = {name: upload(context, values, weight_type) for name, values in load_weights(folder)}
        prefill = _Network(context, config, weights, chunk, length).build(predicts=False)
        decode = _Network(context, config, weights, 1, length).build(predicts=True)
        states = (port for port in decode.inputs.values() if port.state_name)
        cache = {port.name: context.create_tensor(port.data_type, port.shape) for port in states}
        self.prefill, self.decode = _Stage(prefill, cache), _Stage(decode, cache)

    def generate(self, prompt: Sequence[int]) -> Iterator[int]:
        """Yields the likeliest token again and again, until the cache is full."""
        if not 0 < len(prompt) < self.length:
            raise ValueError(f"the prompt has {len(prompt)} tokens, and needs from 1 to {self.length - 1}")
        *known, token = prompt
        for start in range(0, len(known), self.chunk):
            self.prefill.run(known[start : start + self.chunk], start)
        for position in range(len(known), self.length):
            self.decode.run([token], position)
            token = int(self.context.read_tensor(self.decode.tensors["next"])[0])
            yield token

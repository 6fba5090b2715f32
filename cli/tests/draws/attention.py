"""Attention and rotary embeddings."""

import numpy as np

from .draw import contributed, draws
from .quantized import weights as quantized_weights


def padding_mask(d, batch, queries, keys):
    """Any of the masks of ONNX Runtime's attention. It may hide every key of a row."""
    ends = d.between(0, keys, [batch], np.int32)
    spans = np.concatenate([ends, d.between(0, keys, [batch], np.int32) // 2])
    raw = [d.between(0, 1, shape, np.int32) for shape in ([batch, keys], [batch, queries, keys])]
    return d.pick(None, None, ends, spans, *raw)


def softmax_options(d):
    # A moderate filter keeps the digits of a row whose keys are all hidden.
    return {"unidirectional": d.flag(), "scale": d.maybe(0.3), "mask_filter_value": d.pick(-30.0, -2.0)}


def attention_bias(d, batch, heads, queries, keys):
    return d.maybe(d.array([d.pick(1, batch), d.pick(1, heads), queries, keys]), 0.4)


@contributed("Attention QAttention")
def packed_attention(d):
    (batch, heads), (queries, size, width) = d.ints(1, 3, 2), d.ints(1, 5, 3)
    past = d.maybe(d.array([2, batch, heads, d.int(0, 3), size]), 0.4)
    keys = queries + (0 if past is None else past.shape[3])
    named = {"num_heads": heads, "past": past, "outputs": 2 if past is not None else d.int(1, 2)}
    named |= {"mask_index": padding_mask(d, batch, queries, keys), **softmax_options(d)}
    sizes = [heads * size] * 3
    if d.op == "QAttention":
        weights, scale, zero_point = quantized_weights(d, [width, sum(sizes)], 1)
        named |= {"input_scale": np.float32(0.01), "input_zero_point": d.maybe(d.array([], "u1"))}
        named |= {"weight_scale": scale / 5, "weight_zero_point": d.maybe(zero_point)}
        return d.node(d.array([batch, queries, width], "u1"), weights, d.array([sum(sizes)]), **named)
    if named["outputs"] == 1 and d.chance():
        sizes[2], named["qkv_hidden_sizes"] = heads * d.int(1, 5), sizes
    named["attention_bias"] = attention_bias(d, batch, heads, queries, keys)
    return d.node(
        d.array([batch, queries, width]), d.array([width, sum(sizes)]), d.array([sum(sizes)]), **named
    )


@contributed("MultiHeadAttention")
def multi_head_attention(d):
    (batch, heads), (queries, size) = d.ints(1, 3, 2), d.ints(1, 5, 2)
    keys, value_size = d.pick(queries, d.int(1, 5)), d.pick(size, size, d.int(1, 5))
    named = {"num_heads": heads, **softmax_options(d)}
    key, value = (d.array([batch, keys, heads * each]) for each in (size, value_size))
    named["bias"] = d.maybe(d.array([heads * (2 * size + value_size)]))
    if d.chance(0.2):
        key, value = (d.array([batch, heads, keys, each]) for each in (size, value_size))
    elif d.chance():
        named["outputs"] = d.pick(3, 4)
        if value_size == size and d.chance(0.8):
            named["past_key"], named["past_value"] = d.array([2, batch, heads, d.int(0, 3), size])
            keys += named["past_key"].shape[2]
    named["key_padding_mask"] = padding_mask(d, batch, queries, keys)
    named["attention_bias"] = attention_bias(d, batch, heads, queries, keys)
    return d.node(d.array([batch, queries, heads * size]), key, value, **named)


@contributed("GroupQueryAttention")
def group_query_attention(d):
    shared, size, dtype = d.int(1, 2), d.pick(16, 32), d.pick("f4", "f4", "f2")
    batch, new, past = d.pick((2, d.int(1, 4), 0), (2, 1, d.int(1, 5)), (1, d.int(2, 4), d.int(1, 5)))
    heads, total = shared * d.int(1, 3), past + new
    parts = [d.array([batch, new, count * size], dtype) for count in (heads, shared, shared)]
    named = {"num_heads": heads, "kv_num_heads": shared, "total_sequence_length": np.int32(total)}
    named["past_key"], named["past_value"] = d.array([2, batch, shared, past, size], dtype)
    lengths = named["seqlens_k"] = np.full(batch, total - 1, np.int32)
    if past > 0 and batch > 1:
        lengths[1] = d.int(0, total - 1)
        # What lies beyond a row's length is unspecified.
        named["past_key"][1, :, lengths[1] :] = named["past_value"][1, :, lengths[1] :] = 0
    if d.chance():
        named["cos_cache"], named["sin_cache"] = d.between(-1, 1, [2, 12, d.pick(8, size // 2)], dtype)
        named |= {"do_rotary": 1, "rotary_interleaved": d.flag()}
        named["position_ids"] = d.maybe(d.between(0, 11, [batch, new], np.int64))
    named |= {"scale": d.maybe(0.1), "softcap": d.maybe(2.0, 0.3), "smooth_softmax": d.maybe(1, 0.2)}
    named |= {"causal": 0} if d.chance(0.2) else {"local_window_size": d.maybe(d.int(1, 4), 0.4)}
    named["head_sink"] = d.maybe(d.array([heads], dtype), 0.2)
    named["attention_bias"] = d.maybe(d.array([d.pick(1, batch), d.pick(1, heads), new, total], dtype), 0.3)
    return d.node(*d.pick(parts, [np.concatenate(parts, 2)]), outputs=3, **named)


@draws("Attention")
def attention(d):
    (batch, shared, group), (queries, keys, size, value_size) = d.ints(1, 2, 3), d.ints(1, 5, 4)
    dtype, named = d.dtype(), {"is_causal": d.flag(), "scale": d.maybe(0.3), "softcap": d.maybe(2.0, 0.3)}
    shapes = [(shared * group, queries, size), (shared, keys, size), (shared, keys, value_size)]
    parts = [d.array([batch, *shape], dtype) for shape in shapes]
    if d.chance():
        parts = [part.swapaxes(1, 2).reshape(batch, part.shape[2], -1) for part in parts]
        named |= {"q_num_heads": shared * group, "kv_num_heads": shared}
    if d.chance(0.4):
        # Against ONNX's text, ONNX Runtime lets a single query with a past see all of several new keys.
        past, named["is_causal"] = d.int(1, 3), named["is_causal"] if queries > 1 or keys == 1 else None
        named["past_key"], named["past_value"] = (
            d.array([batch, shared, past, n], dtype) for n in (size, value_size)
        )
        named["outputs"], keys = 3, keys + past
    elif d.chance(0.3):
        named["nonpad_kv_seqlen"] = d.ints(1, keys, batch)
    mask = d.array([*d.broadcastable([batch, shared * group]), queries, keys], d.pick(bool, dtype))
    return d.node(*parts, attn_mask=d.maybe(mask), **named)


@draws("RotaryEmbedding")
@contributed("RotaryEmbedding")
def rotary_embedding(d):
    (batch, heads, length), size, dtype = d.ints(1, 3, 3), d.pick(4, 8), d.dtype()
    width = d.pick(None, 2, size)
    x = d.array(d.pick([batch, length, heads * size], [batch, heads, length, size]), dtype)
    places = d.between(0, 5, [batch, length], np.int64)
    places = d.pick(places, places[0, :1] if d.domain else None)
    cos, sin = d.array([2, *([batch, length] if places is None else [9]), (width or size) // 2], dtype)
    named = {"cos_cache": cos, "sin_cache": sin, "position_ids": places, "rotary_embedding_dim": width}
    return d.node(x, interleaved=d.flag(), num_heads=d.maybe(heads, 0.8), **named)

"""Convolutions, pooling and recurrent layers."""

import math

import numpy as np

from .draw import draws


def window(d, rank, dilates=True):
    """The sizes of an image, and the attributes of a window that fits it."""
    kernel, auto_pad = d.ints(1, 3, rank), d.pick(None, None, None, "VALID", "SAME_UPPER", "SAME_LOWER")
    dilations = d.maybe(d.ints(1, 3, rank)) if dilates and auto_pad in (None, "VALID") else None
    extents = [(size - 1) * step + 1 for size, step in zip(kernel, dilations or [1] * rank, strict=True)]
    pads = d.maybe([d.int(0, size - 1) for size in kernel * 2], 0.7) if auto_pad is None else None
    attributes = {"kernel_shape": kernel, "strides": d.maybe(d.ints(1, 3, rank), 0.7), "pads": pads}
    attributes |= {"auto_pad": auto_pad} | ({"dilations": dilations} if dilations else {})
    return [extent + d.int(0, 4) for extent in extents], attributes


def convolution(d, rank=None):
    """The shapes of the input and of the weights, and the attributes."""
    (sizes, attributes), groups = window(d, rank or d.pick(1, 2, 2, 3)), d.pick(1, 1, 2, 3)
    inputs, outputs = d.ints(1, 3, 2)
    weights = [groups * outputs, inputs, *attributes["kernel_shape"]]
    return [d.int(1, 2), groups * inputs, *sizes], weights, attributes | {"group": groups}


@draws("Conv")
def conv(d):
    (x, weights, attributes), dtype = convolution(d), d.dtype()
    x[0] *= d.chance(0.95)
    bias = d.maybe(d.array(weights[:1], dtype))
    return d.node(d.array(x, dtype), d.array(weights, dtype), bias, **attributes)


@draws("ConvTranspose")
def conv_transpose(d):
    (x, weights, attributes), dtype = convolution(d), d.dtype()
    bias, x[1] = d.maybe(d.array(x[1:2], dtype)), weights[0]
    strides, dilations = (attributes.get(name) or [1] * len(x[2:]) for name in ("strides", "dilations"))
    attributes["output_padding"] = d.maybe([d.int(0, stride - 1) for stride in strides])
    if d.chance(0.3):
        axes = zip(x[2:], strides, weights[2:], dilations, strict=True)
        sizes = [max(1, (n - 1) * s + (k - 1) * e + 1 + d.int(-3, s - 1)) for n, s, k, e in axes]
        attributes |= {"output_shape": sizes, "pads": None}
    return d.node(d.array(x, dtype), d.array(weights, dtype), bias, **attributes)


@draws("DeformConv")
def deform_conv(d):
    x, weights, attributes = convolution(d, 2)
    del attributes["auto_pad"]
    strides, dilations = (np.array(attributes.get(name) or 1) for name in ("strides", "dilations"))
    padded = x[2:] + np.reshape(attributes["pads"] or [0] * 4, (2, 2)).sum(0)
    counts = (padded - (np.array(weights[2:]) - 1) * dilations - 1) // strides + 1
    groups = d.pick(1, attributes["group"])
    taps = groups * math.prod(weights[2:])
    optional = d.maybe(d.array(weights[:1])), d.maybe(d.array([x[0], taps, *counts]))
    offsets = d.array([x[0], 2 * taps, *counts])
    return d.node(d.array(x), d.array(weights), offsets, *optional, offset_group=groups, **attributes)


@draws("AveragePool LpPool MaxPool")
def pool(d):
    sizes, attributes = window(d, d.pick(1, 2, 2, 3))
    x = d.array([d.int(1, 2) * d.chance(0.95), d.int(1, 3), *sizes], d.dtype())
    own = {
        "AveragePool": {"count_include_pad": d.flag()},
        "LpPool": {"p": d.pick(None, 1, 2, 3)},
        "MaxPool": {"storage_order": d.flag(), "outputs": d.int(1, len(d.schema.outputs))},
    }
    # For dilations, ceil_mode and padding that counts, ONNX's tests and ONNX Runtime disagree.
    is_ambiguous = own[d.op].get("count_include_pad") and "dilations" in attributes
    return d.node(np.round(x, 1), ceil_mode=None if is_ambiguous else d.flag(), **attributes, **own[d.op])


@draws("GlobalAveragePool GlobalLpPool GlobalMaxPool")
def global_pool(d):
    return d.node(d.tensor(3, 5, empty=0), **{"p": d.pick(None, 1, 3)} if "Lp" in d.op else {})


@draws("MaxUnpool")
def max_unpool(d):
    x = d.array(d.shape(3, 5, empty=0))
    kernel, strides = d.ints(2, 3, x.ndim - 2), d.ints(1, 3, x.ndim - 2)
    indices = d.random.permutation(x.size).reshape(x.shape)
    return d.node(x, indices, kernel_shape=kernel, strides=strides, pads=d.maybe([0, 1] * len(kernel)))


@draws("Col2Im")
def columns_to_image(d):
    # With three axes and dilations, ONNX Runtime differs from ONNX's reference.
    rank = d.int(1, 3)
    sizes, attributes = window(d, rank, dilates=rank < 3)
    block, _ = attributes.pop("kernel_shape"), attributes.pop("auto_pad")
    strides, dilations = (np.array(attributes.get(name) or 1) for name in ("strides", "dilations"))
    padded = sizes + np.reshape(attributes["pads"] or [0] * 2 * len(sizes), (2, -1)).sum(0)
    counts = (padded - (np.array(block) - 1) * dilations - 1) // strides + 1
    x = d.array([d.int(1, 2), d.int(1, 2) * math.prod(block), math.prod(counts)])
    return d.node(x, image_shape=sizes, block_shape=block, **attributes)


def recurrence(d, gates, states):
    """The sizes of the weights, the inputs by name, and the attributes."""
    direction, (steps, batch, size, hidden) = d.pick(None, "reverse", "bidirectional"), d.ints(1, 4, 4)
    passes, width = 1 + (direction == "bidirectional"), gates * hidden
    named = {name: d.maybe(d.array([passes, batch, hidden])) for name in states}
    named |= {"X": d.array([steps, batch, size]), "B": d.maybe(d.array([passes, 2 * width]))}
    named |= {"sequence_lens": d.maybe(d.between(0, steps, [batch], np.int32))}
    named |= {"direction": direction, "hidden_size": hidden, "clip": d.maybe(0.8, 0.2)}
    if gates == 4:
        named |= {"P": d.maybe(d.array([passes, 3 * hidden]), 0.3), "input_forget": d.maybe(1, 0.2)}
    return [passes, width, size], [passes, width, hidden], named | {"outputs": 1 + len(states)}


@draws("GRU LSTM RNN")
def recurrent(d):
    gates, functions = {"RNN": (1, 1), "GRU": (3, 2), "LSTM": (4, 3)}[d.op]
    weights, recurrent_weights, named = recurrence(d, gates, ["initial_h", "initial_c"][: 1 + (gates == 4)])
    if d.chance(0.4):
        both, one = ["Affine", "HardSigmoid", "ScaledTanh"], ["Elu", "LeakyRelu"]
        plain = ["Relu", "Sigmoid", "Softplus", "Softsign", "Tanh"]
        names = named["activations"] = [d.pick(*both, *one, *plain) for _ in range(functions * weights[0])]
        alphas = [d.float(0.2, 1) for name in names if name in both + one]
        betas = [d.float(0.2, 1) for name in names if name in both]
        named |= {"activation_alpha": alphas or None, "activation_beta": betas or None}
    if d.op == "GRU":
        named["linear_before_reset"] = d.flag()
    # Small recurrent weights keep unbounded functions from running away.
    return d.node(W=d.array(weights, scale=0.5), R=d.array(recurrent_weights, scale=0.1), **named)

"""The operators that ONNX Runtime's optimisers make of several others."""

import numpy as np

from .draw import contributed
from .layers import convolution
from .reduction import epsilon, gemm_arguments, matrices


@contributed("FusedConv")
def fused_conv(d):
    x, weights, attributes = convolution(d)
    parameters = {"LeakyRelu": [0.2], "Clip": [-0.5, 1.5], "HardSigmoid": [0.3, 0.4]}
    activation = d.pick(None, "Relu", "Sigmoid", "Tanh", "HardSwish", *parameters)
    attributes |= {"activation": activation, "activation_params": parameters.get(activation)}
    if attributes["auto_pad"] in ("SAME_UPPER", "SAME_LOWER"):
        sizes = -(-np.array(x[2:]) // (attributes["strides"] or 1))
        attributes["Z"] = d.array([x[0], weights[0], *sizes])
    return d.node(d.array(x), d.array(weights), d.maybe(d.array(weights[:1])), **attributes)


@contributed("FusedGemm")
def fused_gemm(d):
    inputs, attributes = gemm_arguments(d, np.float32)
    takes = dict.fromkeys(["Relu", "Sigmoid", "Softplus", "Softsign", "Tanh"], ())
    takes |= dict.fromkeys(["Elu", "LeakyRelu", "ThresholdedRelu"], ("alpha",))
    takes |= dict.fromkeys(["HardSigmoid", "ParametricSoftplus", "ScaledTanh"], ("alpha", "beta"))
    activation, names = d.pick(*takes.items(), ("Selu", ("alpha", "gamma")))
    attributes |= {f"activation_{name}": d.float(0.1, 2) for name in names}
    return d.node(*inputs, activation=activation, **attributes)


@contributed("FusedMatMul TransposeMatMul")
def fused_matmul(d):
    operands, named = [], {"alpha": d.maybe(d.float(-2, 2))}
    shapes = matrices(d)
    for name, shape in zip("AB", shapes, strict=True):
        # ONNX Runtime reads a transposed A wrongly if B is a vector.
        x, named[f"trans{name}"] = d.array(shape), d.flag() if len(shapes[1]) > 1 else None
        x = x.swapaxes(-1, -2) if named[f"trans{name}"] and x.ndim > 1 else x
        if d.op == "FusedMatMul" and x.ndim > 2 and d.chance():
            x, named[f"transBatch{name}"] = np.moveaxis(x, -2, 0), 1
        operands.append(x)
    return d.node(*operands, **named)


@contributed("EmbedLayerNormalization QEmbedLayerNormalization")
def embedding(d):
    shape, width, has_segments = d.ints(1, 4, 2), d.int(3, 9), d.chance()
    named = {"input_ids": d.between(0, 8, shape, np.int32), "epsilon": epsilon(d), "outputs": 2}
    named |= {"mask": d.maybe(d.between(0, 1, shape, np.int32))}
    tables = {
        "word_embedding": [9, width],
        "position_embedding": [6, width],
        "gamma": [width],
        "beta": [width],
    }
    if has_segments:
        named["segment_ids"], tables["segment_embedding"] = d.between(0, 1, shape, np.int32), [2, width]
    if d.op == "EmbedLayerNormalization":
        named["position_ids"] = d.maybe(d.between(0, 5, [d.pick(1, shape[0]), shape[1]], np.int32))
        return d.node(**named | {"outputs": d.int(1, 3)}, **{name: d.array(tables[name]) for name in tables})
    dtype = d.pick("u1", "i1")
    for name, size in tables.items():
        named[name if name == "segment_embedding" else f"{name}_quant"] = d.array(size, dtype)
        named |= {f"{name}_scale": d.between(0.01, 0.03), f"{name}_zero_point": d.array([], dtype)}
    return d.node(**named)


@contributed("GatedAdd")
def gated_add(d):
    x = d.tensor(1)
    return d.node(x, d.array(x.shape, x.dtype), d.array([*x.shape[:-1], 1], x.dtype))


@contributed("ScaledSiLU")
def scaled_silu(d):
    return d.node(d.tensor(), scale=d.maybe(d.array([])), alpha=d.maybe(0.4))

"""Quantised operators."""

import ml_dtypes
import numpy as np

from .draw import contributed, draws
from .layers import convolution, recurrence, window
from .reduction import matrices

# ONNX Runtime's vector code orders the arithmetic in ways of its own, so a tie may round either way.
TIES = 0.01


def quantized(d, shape, dtype):
    """Values, their scale and their zero point."""
    return [d.array(shape, dtype), *parameters(d, dtype)]


def parameters(d, dtype, scale=0.03):
    """A scale near the given one, and a zero point. Half of the seeds take powers of two, which make ties."""
    chosen = d.between(scale / 2, scale * 2)
    return [np.exp2(np.round(np.log2(chosen))) if d.seed % 2 else chosen, d.array([], dtype)]


def weight_values(d, shape, dtype):
    """Signed weights have 7 bits, or else ONNX Runtime's sums saturate on x86 processors that lack VNNI."""
    return d.array(shape, dtype) // (2 if dtype == "i1" else 1)


def weights(d, shape, axis, dtype=None):
    """As `quantized`, but perhaps with a scale for each position of `axis`."""
    dtype, each = dtype or d.pick("u1", "i1"), d.pick([], [shape[axis]]) if len(shape) > 1 else []
    return [weight_values(d, shape, dtype), d.between(0.01, 0.05, each), d.array(each, dtype)]


def types(d):
    """Of the activations and of the weights."""
    return d.pick(("u1", "u1"), ("u1", "i1"), ("i1", "i1"))


@draws("QuantizeLinear DequantizeLinear")
@contributed("QuantizeLinear DequantizeLinear")
def linear_quantization(d):
    shape, dtype, named = d.shape(1), d.pick("u1", "i1"), {}
    real = d.pick("f4", "f2") if d.opset >= 19 else "f4"
    sizes = d.pick([], [1])
    if d.opset >= 13 and d.chance(0.6):
        axis = named["axis"] = d.axis(len(shape))
        sizes = [shape[axis]]
        if "block_size" in d.schema.attributes and d.chance():
            named["block_size"], sizes = d.int(2, 3), list(shape)
            sizes[axis] = -(-shape[axis] // named["block_size"])
    # Powers of two make ties.
    scale = d.pick(d.between(0.01, 0.05, sizes, real), np.full(sizes, 1 / 32, real))
    zero_point = d.maybe(d.array(sizes, dtype), 0.8)
    if d.op == "QuantizeLinear":
        return d.node(np.round(d.array(shape, real, 200)) / 64, scale, zero_point, **named)
    x = d.array(shape, d.pick(dtype, "i4") if zero_point is None else dtype)
    return d.node(x, scale, zero_point, **named)


@draws("DynamicQuantizeLinear")
def dynamic_quantize(d):
    x = d.array(d.shape(empty=0), scale=d.pick(0, 1e-3, 1, 1, 100))
    return d.node(d.pick(x, x, np.abs(x), -np.abs(x)), outputs=3)


@draws("MatMulInteger QLinearMatMul")
@contributed("DynamicQuantizeMatMul MatMulIntegerToFloat")
def integer_matmul(d):
    (a_shape, b_shape), (a_type, b_type) = matrices(d, empty=0), types(d)
    (a, a_scale, a_zero), (b, b_scale, b_zero) = (
        quantized(d, a_shape, a_type),
        weights(d, b_shape, -1, b_type),
    )
    # ONNX Runtime reads past the end of the bias for a batch of weights.
    bias = d.maybe(d.array(b_shape[-1:])) if b.ndim == 2 else None
    match d.op:
        case "MatMulInteger":
            return d.node(a, b, d.maybe(a_zero), d.maybe(b_zero))
        case "QLinearMatMul":
            return d.node(a, a_scale, a_zero, b, b_scale, b_zero, *parameters(d, a_type, 0.3))
        case "MatMulIntegerToFloat":
            return d.node(a, b, a_scale, b_scale, d.maybe(a_zero), d.maybe(b_zero), bias)
    return d.node(d.array(a_shape), b, b_scale, d.maybe(b_zero), bias)


@contributed("QGemm")
def gemm(d):
    (rows, depth, columns), (a_type, b_type) = d.ints(1, 6, 3), types(d)
    a, b = quantized(d, [rows, depth], a_type), weights(d, [depth, columns], 1, b_type)
    flags = {"transA": d.flag(), "transB": d.flag()}
    a[0], b[0] = a[0].T if flags["transA"] else a[0], b[0].T if flags["transB"] else b[0]
    c = d.maybe(d.between(-9000, 9000, d.broadcastable([rows, columns]), np.int32))
    return d.node(*a, *b, c, *d.pick([], parameters(d, a_type, 0.3)), alpha=d.maybe(0.7), **flags)


def channels_last(d, x):
    """The input, and the attribute that says which layout it has."""
    return (np.moveaxis(x, 1, -1), {"channels_last": 1}) if d.domain and d.chance() else (x, {})


@draws("ConvInteger QLinearConv")
@contributed("QLinearConv")
def integer_conv(d):
    (x_shape, w_shape, attributes), (x_type, w_type) = convolution(d), types(d)
    (x, x_scale, x_zero), (w, w_scale, w_zero) = quantized(d, x_shape, x_type), weights(d, w_shape, 0, w_type)
    if d.op == "ConvInteger":
        return d.node(x, w, d.maybe(x_zero), d.maybe(w_zero.flat[0]), **attributes)
    (x, layout), bias = channels_last(d, x), d.maybe(d.between(-9000, 9000, w_shape[:1], np.int32))
    inputs = [x, x_scale, x_zero, w, w_scale, np.full_like(w_zero, w_zero.flat[0])]
    return d.node(*inputs, *parameters(d, x_type, 0.5), bias, **attributes, **layout)


def without_some_zero_points(d, inputs):
    """A zero point follows each scale. ONNX Runtime aborts without the last."""
    follows_scale = [0 < n < len(inputs) - 1 and inputs[n - 1].dtype.kind == "f" for n in range(len(inputs))]
    return [d.maybe(x, 0.8) if follows else x for x, follows in zip(inputs, follows_scale, strict=True)]


@contributed("QLinearAdd QLinearMul")
def binary(d):
    shape, dtype = d.shape(empty=0), d.dtype()
    a, b = (quantized(d, d.broadcastable(shape), dtype) for _ in range(2))
    return d.node(*without_some_zero_points(d, [*a, *b, *parameters(d, dtype, 0.1)]), ties=TIES)


@contributed("QLinearLeakyRelu QLinearSigmoid")
def activation(d):
    dtype, named = d.dtype(), {"alpha": d.maybe(0.3)} if d.op == "QLinearLeakyRelu" else {}
    inputs = quantized(d, d.shape(), dtype) + parameters(d, dtype, 0.03 if named else 0.004)
    return d.node(*without_some_zero_points(d, inputs), ties=TIES, **named)


@contributed("QLinearSoftmax")
def softmax(d):
    shape, dtype = d.shape(2, empty=0), d.dtype()
    output = np.float32(d.pick(1 / 256, 1 / 255, 0.0051)), np.array(np.iinfo(dtype).min, dtype)
    named = {"opset": d.pick(11, 13), "axis": d.maybe(d.axis(len(shape)), 0.8)}
    return d.node(*quantized(d, shape, dtype), *output, ties=TIES, **named)


@contributed("QLinearAveragePool QLinearGlobalAveragePool")
def average_pool(d):
    (sizes, named), dtype = window(d, d.int(1, 3), dilates=False), d.dtype()
    named = {} if "Global" in d.op else named | {"ceil_mode": d.flag(), "count_include_pad": d.flag()}
    x, layout = channels_last(d, d.array([2, d.int(1, 3), *sizes], dtype))
    return d.node(x, *parameters(d, dtype), *parameters(d, dtype), ties=TIES, **named, **layout)


@contributed("NhwcMaxPool")
def max_pool(d):
    sizes, named = window(d, d.int(1, 3))
    return d.node(d.array([2, *sizes, d.int(1, 3)], d.dtype()), ceil_mode=d.flag(), **named)


@contributed("QLinearConcat")
def concat(d):
    shape, dtype = d.shape(1, empty=0), d.pick("u1", "i1")
    output, parts = parameters(d, dtype), [quantized(d, shape, dtype) for _ in range(d.int(1, 3))]
    parts[0][1:] = d.pick(output, parts[0][1:])
    return d.node(*output, *(each for part in parts for each in part), axis=d.axis(len(shape)))


@contributed("QLinearWhere")
def where(d):
    shape, dtype = d.shape(empty=0), d.pick("u1", "i1")
    x, y = (quantized(d, d.broadcastable(shape), dtype) for _ in range(2))
    inputs = [d.array(d.broadcastable(shape), bool), *x, *y, *d.pick(x[1:], parameters(d, dtype))]
    # ONNX Runtime crashes unless the scales and the zero points are initializers.
    return d.node(*inputs, constant=(2, 3, 5, 6, 7, 8))


@contributed("DynamicQuantizeLSTM")
def lstm(d):
    *shapes, named = recurrence(d, 4, ["initial_h", "initial_c"])
    dtype, per_channel = d.pick("u1", "i1"), d.chance()
    for name, (passes, width, depth) in zip("WR", shapes, strict=True):
        each = [passes, width] if per_channel else [passes]
        named[name], named[f"{name}_scale"] = (
            weight_values(d, [passes, depth, width], dtype),
            d.between(0.003, 0.008, each),
        )
        named[f"{name}_zero_point"] = np.full(each, d.int(120, 135) if dtype == "u1" else 0, dtype)
    return d.node(**named)


@contributed("MatMulNBits")
def matmul_n_bits(d):
    bits, block, depth, outputs = d.pick(2, 4, 4, 8), d.pick(16, 32, 64), d.int(1, 150), d.int(1, 6)
    blocks, dtype = -(-depth // block), d.dtype()
    named = {
        "B": d.array([outputs, blocks, block * bits // 8], "u1"),
        "bias": d.maybe(d.array([outputs], dtype)),
    }
    named["scales"] = d.array(d.pick([outputs, blocks], [outputs * blocks]), dtype, 0.1)
    packed, real = d.array([outputs, -(-blocks * bits // 8)], "u1"), d.between(0, 3, [outputs, blocks], dtype)
    named |= {"zero_points": d.pick(None, packed, real), "K": depth, "N": outputs}
    # With g_idx, ONNX Runtime misreads packed zero points, and all but 4 bits.
    if bits == 4 and named["zero_points"] is not packed and d.chance(0.3):
        named["g_idx"] = d.between(0, blocks - 1, [depth], np.int32)
    return d.node(d.array([*d.shape(0, 2), depth], dtype), bits=bits, block_size=block, **named)


@contributed("MatMulBnb4")
def matmul_bnb4(d):
    block, depth, outputs = d.pick(16, 32, 64), d.int(1, 70), d.int(1, 6)
    count, named = depth * outputs, {"K": depth, "N": outputs, "quant_type": d.int(0, 1)}
    x = d.array([*d.shape(1, 2, empty=0), depth])
    packed, scales = d.array([-(-count // 2)], "u1"), d.between(0.1, 2, [-(-count // block)])
    return d.node(x, packed, scales, block_size=block, **named)


@contributed("GatherBlockQuantized")
def gather_blocks(d):
    shape, block, is_packed = d.shape(2, 3, empty=0), d.pick(16, 32), d.chance()
    bits = d.pick(2, 4, 8) if is_packed else 4
    gathered, blocked = (0, len(shape) - 1) if is_packed else (d.axis(len(shape)), d.axis(len(shape)))
    shape[blocked] = d.int(1, 20) * 4
    sizes = list(shape)
    sizes[blocked] = -(-shape[blocked] // block)
    if is_packed:
        data, zero_points = (d.array([*each[:-1], -(-each[-1] * bits // 8)], "u1") for each in (shape, sizes))
    else:
        dtype, least = d.pick((ml_dtypes.int4, -8), (ml_dtypes.uint4, 0))
        data, zero_points = (
            d.between(least, least + 15, each, "i1").astype(dtype) for each in (shape, sizes)
        )
    indices = d.between(-shape[gathered] - 1, shape[gathered], d.shape(0, 2, empty=0), d.dtype(1))
    named = {"gather_axis": gathered, "quantize_axis": blocked, "block_size": block, "bits": bits}
    return d.node(data, indices, d.array(sizes, d.dtype(2)), d.maybe(zero_points), constant=(0, 3), **named)

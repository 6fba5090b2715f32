"""Element-wise operators and activations."""

import numpy as np
from onnx import helper

from .draw import TYPES, contributed, draws


@draws("""Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Erf Exp Floor Identity IsNaN Log Neg Not
    Reciprocal Relu Round Sigmoid Sign Sin Sinh Softplus Sqrt Tan Tanh""")
def unary(d):
    x = d.spiked(d.array(d.shape(), d.dtype(), d.pick(0.01, 1, 8)), 0.5, 2.5, -1.5)
    # ONNX Runtime takes the sign of NaN to be NaN in float32, but 0 in float16.
    return d.node(np.nan_to_num(x) if d.op == "Sign" and x.dtype == np.float16 else x)


@draws("HardSwish Mish Softsign")
def finite_unary(d):
    return d.node(d.array(d.shape(), d.dtype(), d.pick(0.01, 1, 30)))


@draws("IsInf")
def is_inf(d):
    return d.node(d.spiked(d.tensor()), detect_negative=d.flag(), detect_positive=d.flag())


def pair(d, dtype=None):
    shape, dtype = d.shape(), dtype or d.dtype()
    return d.array(d.broadcastable(shape), dtype), d.array(d.broadcastable(shape), dtype)


@draws("Add And Equal Greater GreaterOrEqual Less LessOrEqual Mul Or Sub Xor")
def binary(d):
    return d.node(*map(d.spiked, pair(d)))


@draws("Div")
def divide(d):
    a, b = pair(d)
    return d.node(d.spiked(a), np.where(b == 0, 3, b).astype(b.dtype))


@draws("Mod")
def remainder(d):
    a, b = pair(d)
    if a.dtype.kind != "f":
        return d.node(a, np.where(b == 0, 3, b).astype(b.dtype), fmod=d.flag())
    reach = 3 if a.dtype == np.float16 else d.pick(2, 10, 30)
    a, b = (d.spiked((x * 10 ** d.between(-reach, reach, x.shape)).astype(x.dtype)) for x in (a, b))
    return d.node(a, b, fmod=1, tolerance=0)


@draws("Pow")
def power(d):
    shape, dtype = d.shape(), d.dtype()
    exponent = d.between(0, 4, d.broadcastable(shape), d.dtype(1) if d.opset >= 12 else dtype)
    if dtype.kind == "f":
        return d.node(d.spiked(d.array(shape, dtype)), np.round(exponent) if d.chance() else exponent)
    return d.node(d.between(0, 9, shape, dtype), (np.round(2 * exponent) / 2).astype(exponent.dtype))


@draws("Max Mean Min Sum")
def variadic(d):
    shape, dtype = d.shape(), d.dtype()
    shapes = [d.broadcastable(shape) if d.opset >= 8 else shape for _ in range(d.int(1, 4))]
    return d.node(*(d.spiked(d.array(each, dtype)) for each in shapes))


@draws("Where")
def where(d):
    shape, dtype = d.shape(), d.dtype(1)
    return d.node(*(d.spiked(d.array(d.broadcastable(shape), each)) for each in (bool, dtype, dtype)))


@draws("Cast")
def cast(d):
    x, to = d.tensor(), np.dtype(d.pick(*TYPES.values()))
    if x.dtype.kind == "f":
        # A float that the integer cannot hold has no defined result.
        x = d.spiked(x * 30) if to.kind in "fb" else (np.abs(x) if to.kind == "u" else x) * x.dtype.type(20)
    return d.node(x, to=helper.np_dtype_to_tensor_dtype(to))


@draws("CastLike")
def cast_like(d):
    return d.node(d.between(0, 100, d.shape(), d.dtype()), d.array([2], d.dtype(1)))


@draws("Clip")
def clip(d):
    x = d.tensor()
    return d.node(d.spiked(x), min=d.maybe(d.array([], x.dtype), 0.7), max=d.maybe(d.array([], x.dtype), 0.7))


@draws("Dropout")
def dropout(d):
    return d.node(d.tensor(), ratio=d.maybe(np.float32(0.3)), outputs=d.int(1, 2) if d.opset >= 12 else 1)


@draws("Celu Elu LeakyRelu ThresholdedRelu")
@contributed("QuickGelu")
def with_alpha(d):
    return d.node(d.tensor(), alpha=d.pick(None, d.float(0.1, 3), 1e-6))


@draws("HardSigmoid")
def hard_sigmoid(d):
    return d.node(d.tensor(), alpha=d.maybe(d.float(-1, 1)), beta=d.maybe(d.float(0, 1)))


@draws("Selu")
def selu(d):
    return d.node(d.tensor(), alpha=d.maybe(d.float(0.1, 3)), gamma=d.maybe(d.float(0.1, 3)))


@draws("Shrink")
def shrink(d):
    x = d.between(0, 9, d.shape(), d.dtype())
    return d.node(x if x.dtype.kind == "u" else x - 4, bias=d.maybe(d.float(0, 1)), lambd=d.maybe(1.5))


@draws("PRelu")
def prelu(d):
    x = d.tensor()
    return d.node(x, d.array(d.broadcastable(x.shape), x.dtype))


@draws("Gelu")
def gelu(d):
    return d.node(d.tensor(), approximate=d.pick(None, "none", "tanh"))


@contributed("BiasGelu FastGelu Gelu")
def biased_gelu(d):
    x = d.tensor(1)
    has_bias = d.op == "BiasGelu" or (d.op == "FastGelu" and d.chance())
    return d.node(x, *[d.array(x.shape[-1:], x.dtype)] * has_bias)


@draws("Hardmax LogSoftmax Softmax")
def along_axis(d):
    x = d.tensor(2)
    return d.node(np.round(x * d.pick(1, 50)), axis=d.maybe(d.axis(x.ndim), 0.8))


@draws("Affine ParametricSoftplus ScaledTanh")
def experimental_activation(d):
    return d.node(d.array(d.shape()), alpha=d.float(-2, 2), beta=d.float(-2, 2))


@draws("Scale")
def scale(d):
    return d.node(d.array(d.shape()), scale=d.float(-2, 2))


@draws("ImageScaler")
def image_scaler(d):
    x = d.array(d.shape(4, 4, empty=0))
    return d.node(x, scale=d.float(-2, 2), bias=d.array(x.shape[1:2]))

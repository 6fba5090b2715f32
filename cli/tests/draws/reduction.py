"""Reductions, scans, products and normalisations."""

import numpy as np

from .draw import contributed, draws


@draws("""ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum
    ReduceSumSquare""")
def reduce(d):
    # For integers, ONNX Runtime truncates each exponential.
    dtype = d.pick("f4", "f2") if d.op == "ReduceLogSumExp" else d.dtype()
    x = d.array(d.shape(empty=0.04 * (d.op != "ReduceMean" and d.op != "ReduceLogSum")), dtype)
    if d.op in ("ReduceLogSum", "ReduceProd"):
        x = d.between(1, 2, [min(size, 2) for size in x.shape], x.dtype)
    axes = d.maybe(d.axes(x.ndim), 0.7) or None
    return d.node(x, axes=axes, keepdims=d.flag(), noop_with_empty_axes=d.flag())


@draws("ArgMax ArgMin")
def arg_extreme(d):
    shape = d.shape(1)
    axis = d.axis(len(shape))
    shape[axis] = d.int(1, 6)
    x = np.round(d.array(shape, d.dtype()))
    return d.node(x, axis=axis, keepdims=d.flag(), select_last_index=d.flag())


@draws("CumProd CumSum")
def cumulative(d):
    x = d.tensor(1)
    return d.node(x, np.array(d.axis(x.ndim), d.dtype(1)), exclusive=d.flag(), reverse=d.flag())


@draws("TopK")
def top_k(d):
    shape = d.shape(1, 3)
    axis = d.axis(len(shape))
    shape[axis] = d.pick(3, 9, 200)
    k = d.int(d.opset < 10, min(shape[axis], 12))
    return d.node(np.round(d.array(shape, d.dtype(), 3)), k=k, K=[k], axis=axis, largest=d.flag(), outputs=2)


def matrices(d, empty=0.04):
    """The shapes of two operands that multiply."""
    batch, (rows, depth, columns) = d.shape(0, 2, empty), d.shape(3, 3, empty)
    a, b = [*d.broadcastable(batch), rows, depth], [*d.broadcastable(batch), depth, columns]
    return a[-1:] if d.chance(0.15) else a, [depth] if d.chance(0.15) else b


@draws("MatMul")
def matmul(d):
    dtype = d.dtype()
    return d.node(*(d.array(shape, dtype) for shape in matrices(d)))


def gemm_arguments(d, dtype):
    (rows, depth, columns), flags = d.shape(3, 3), {"transA": d.flag(), "transB": d.flag()}
    a, b = d.array([rows, depth], dtype), d.array([depth, columns], dtype)
    c = d.maybe(d.array(d.broadcastable([rows, columns]), dtype), 0.7)
    factors = {name: d.pick(None, 0.0, 2.0, d.float(-2, 2)) for name in ("alpha", "beta")}
    return [a.T if flags["transA"] else a, b.T if flags["transB"] else b, c], flags | factors


@draws("Gemm")
def gemm(d):
    inputs, attributes = gemm_arguments(d, d.dtype())
    return d.node(*inputs, **attributes)


@draws("Einsum")
def einsum(d):
    sizes, dtype = dict(zip("abCd.", d.ints(1, 4, 5), strict=True)), d.dtype()
    dots = d.pick("", "", ".")
    terms = [dots + "".join(d.random.choice(list("abCd"), d.int(0, 3))) for _ in range(d.int(1, 3))]
    letters = d.random.permutation(sorted(set("".join(terms)) - {"."}))
    output = d.pick("", "->" + dots + "".join(letters[: d.int(0, len(letters))]))
    inputs = [d.array([sizes[letter] for letter in term], dtype) for term in terms]
    return d.node(*inputs, equation=(",".join(terms) + output).replace(".", "..."))


def epsilon(d):
    return d.pick(None, 1e-12, 1e-8, 1e-6, 1e-3, 0.5)


def signal(d, shape):
    """Values that may be so small that epsilon decides the result."""
    return d.array(shape, d.dtype(), d.pick(1, 1, 3e-4, 0))


@draws("BatchNormalization")
def batch_normalization(d):
    x, spatial = d.tensor(2), d.flag() if d.opset < 9 else None
    shape = x.shape[1:] if spatial == 0 else x.shape[1:2]
    scale, bias, mean = (d.array(shape, x.dtype, 0.01) for _ in range(3))
    variance = d.between(0, d.pick(1, 1e-6, 0), shape, x.dtype)
    if d.opset >= 14 and x.size > x.shape[1] and d.chance(0.3):
        return d.node(x, scale, bias, mean, variance, training_mode=1, momentum=d.maybe(0.7), outputs=3)
    return d.node(x, scale, bias, mean, variance, epsilon=epsilon(d), spatial=spatial)


@draws("InstanceNormalization")
def instance_normalization(d):
    x = signal(d, [*d.shape(2, 4, empty=0), d.int(3, 6)])
    return d.node(x, d.array(x.shape[1:2], x.dtype), d.array(x.shape[1:2], x.dtype), epsilon=epsilon(d))


@draws("GroupNormalization")
def group_normalization(d):
    groups = d.int(1, 3)
    x = signal(d, [d.int(1, 2), groups * d.int(1, 3), *d.shape(0, 2, empty=0), d.int(3, 6)])
    scale, bias = d.array([2, x.shape[1] if d.opset >= 21 else groups], x.dtype)
    return d.node(x, scale, bias, num_groups=groups, epsilon=epsilon(d))


@draws("LayerNormalization RMSNormalization SimplifiedLayerNormalization")
def layer_normalization(d):
    x = signal(d, [*d.shape(0, 3), d.int(3, 9)])
    axis = d.maybe(d.axis(x.ndim), 0.7)
    shape = x.shape[-1 if axis is None else axis :]
    scale, bias = d.array([2, *d.pick(shape, shape, d.broadcastable(x.shape))], x.dtype)
    if d.op == "LayerNormalization":
        return d.node(x, scale, d.maybe(bias), axis=axis, epsilon=epsilon(d), outputs=d.int(1, 3))
    return d.node(x, scale, axis=axis, epsilon=epsilon(d), outputs=d.int(1, len(d.schema.outputs)))


@contributed("SkipLayerNormalization SkipSimplifiedLayerNormalization")
def skip_normalization(d):
    x = signal(d, [*d.shape(1, 2, empty=0), d.int(3, 9)])
    skip = np.roll(d.pick(x, x[:1], x[0]) if x.ndim == 3 else x, 1) / 2
    gamma, beta, bias = d.array([3, x.shape[-1]], x.dtype)
    shifts = [d.maybe(bias)] if "Simplified" in d.op else [d.maybe(beta), d.maybe(bias)]
    return d.node(x, skip, gamma, *shifts, epsilon=epsilon(d), outputs=d.pick(1, ["y", "", "", "sum"]))


@draws("LpNormalization")
def lp_normalization(d):
    x = d.tensor(1, empty=0)
    return d.node(np.round(x), axis=d.maybe(d.axis(x.ndim)), p=d.pick(None, 1, 2))


@draws("MeanVarianceNormalization")
def mean_variance(d):
    x = d.array(d.ints(3, 5, 4))
    return d.node(x, axes=d.maybe(d.axes(4, least=2)))


@draws("LRN")
def local_response(d):
    factors = {name: d.maybe(d.float(0.1, 2)) for name in ("alpha", "beta", "bias")}
    return d.node(d.tensor(4, 4, empty=0), size=d.pick(1, 3, 5), **factors)


@draws("NegativeLogLikelihoodLoss SoftmaxCrossEntropyLoss")
def loss(d):
    x = d.array(d.shape(2, 4, empty=0))
    targets = d.between(0, x.shape[1] - 1, [x.shape[0], *x.shape[2:]], np.int64)
    weights, reduction = d.maybe(d.between(0.5, 2, x.shape[1:2])), d.pick(None, "none", "sum")
    return d.node(x, targets, weights, reduction=reduction, ignore_index=d.maybe(1))

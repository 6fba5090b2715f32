"""Operators that make, rearrange or index tensors."""

import math

import numpy as np
from onnx import helper, numpy_helper

from .draw import contributed, draws

FAR = [2**63 - 1, 2**31 - 1, -(2**63)]


@draws("Concat")
def concat(d):
    x = d.tensor(1)
    axis = d.axis(x.ndim)
    more = [np.take(x, d.ints(0, x.shape[axis] - 1, d.int(0, 3)), axis) for _ in range(2) if x.shape[axis]]
    return d.node(x, *more, axis=axis)


@draws("DepthToSpace SpaceToDepth")
def blocks(d):
    block, (n, c, h, w) = d.int(1, 3), d.shape(4, 4)
    shape = [n, c * block**2, h, w] if d.op == "DepthToSpace" else [n, c, h * block, w * block]
    mode = {"mode": d.pick(None, "DCR", "CRD")} if "mode" in d.schema.attributes else {}
    return d.node(d.array(shape, d.dtype()), blocksize=block, **mode)


@draws("Expand")
def expand(d):
    shape = d.shape()
    return d.node(d.array(d.broadcastable(shape), d.dtype()), shape=d.broadcastable(shape))


@draws("Flatten")
def flatten(d):
    x = d.tensor(1)
    return d.node(x, axis=d.pick(None, x.ndim, d.axis(x.ndim), d.axis(x.ndim)))


@draws("Pad")
def pad(d):
    x, mode = d.tensor(1, empty=0), d.pick(None, "constant", "edge", "reflect", *["wrap"] * (d.opset >= 19))
    axes = d.maybe(d.axes(x.ndim)) if d.opset >= 18 else None
    sizes = [x.shape[axis] for axis in axes or range(x.ndim)]
    pads = [d.int(-((size - 1) // 2), size - 1 if mode == "reflect" else 6) for size in sizes * 2]
    value = d.maybe(d.array([], x.dtype))
    return d.node(x, pads=pads, mode=mode, axes=axes, constant_value=value, value=value)


@draws("CenterCropPad")
def center_crop_pad(d):
    x = d.tensor(1, empty=0)
    axes = d.maybe(d.axes(x.ndim))
    return d.node(x, shape=d.ints(1, 8, len(axes or x.shape)), axes=axes)


@draws("Crop")
def crop(d):
    x = d.array([2, 2, d.int(6, 9), d.int(6, 9)])
    return d.node(x, border=d.ints(0, 2, 4), scale=d.maybe(d.ints(1, 4, 2)))


@draws("Reshape")
def reshape(d):
    x = d.tensor(1)
    cut = d.int(0, x.ndim)
    kept = [d.pick(size, 0) for size in x.shape[:cut]]
    rest = d.pick([-1], [1, -1], list(x.shape[cut:][::-1]), [math.prod(x.shape[cut:])])
    return d.node(x, shape=kept + rest, allowzero=d.flag())


@draws("Shape")
def shape(d):
    return d.node(d.tensor(), start=d.maybe(d.int(-6, 6)), end=d.maybe(d.int(-6, 6)))


@draws("Size NonZero")
def whole(d):
    return d.node(d.between(0, 1, d.shape(1), np.int32).astype(d.dtype()))


@draws("Slice DynamicSlice")
def slice_(d):
    x = d.tensor(1)
    axes = d.maybe(d.axes(x.ndim), 0.7)
    count = len(axes or x.shape)
    starts, ends = (
        [d.pick(d.int(-7, 7), d.int(-2, 2), far) for _ in range(count)] for far in (0, d.pick(*FAR))
    )
    steps = d.maybe([d.pick(1, 1, 2, 3, -1, -2) for _ in range(count)], 0.8)
    return d.node(x, starts=starts, ends=ends, axes=axes, **{"steps": steps} if d.op == "Slice" else {})


@draws("Split")
def split(d):
    sizes, shape = d.ints(0, 3, d.int(1, 4)), d.shape(1)
    axis, given = d.axis(len(shape)), d.chance()
    shape[axis] = sum(sizes) if given else len(sizes) * d.int(2, 4) - (d.opset >= 18 and d.chance())
    parts = {"split": sizes} if given else {"num_outputs": len(sizes)}
    return d.node(d.array(shape, d.dtype()), axis=axis, outputs=len(sizes), **parts)


@draws("Squeeze")
def squeeze(d):
    shape = d.shape(1)
    axes = d.axes(len(shape))
    for axis in axes:
        shape[axis] = 1
    return d.node(d.array(shape, d.dtype()), axes=d.maybe(axes, 0.7))


@draws("Unsqueeze")
def unsqueeze(d):
    shape = d.shape(1)
    axes = d.axes(len(shape))
    return d.node(d.array(shape[len(axes) :], d.dtype()), axes=axes)


@contributed("ExpandDims")
def expand_dims(d):
    x = d.tensor()
    return d.node(x, np.int32(d.axis(x.ndim + 1)))


@draws("Tile")
def tile(d):
    x = d.tensor(1)
    return d.node(x, repeats=[d.pick(0, 1, 1, 2, 2, 3, 3) for _ in x.shape])


@draws("Transpose")
def transpose(d):
    x = d.tensor(1, 5)
    return d.node(x, perm=d.maybe(d.random.permutation(x.ndim), 0.8))


@draws("Trilu")
@contributed("Trilu")
def trilu(d):
    return d.node(d.tensor(2), k=d.maybe(d.int(-6, 6)), upper=d.flag())


@draws("ConstantOfShape")
def constant_of_shape(d):
    value = numpy_helper.from_array(d.array([1], d.pick("f4", "f2", "i4", "i8", "u1", "?")))
    return d.node(np.int64(d.shape()), value=d.maybe(value, 0.8))


@draws("EyeLike")
def eye_like(d):
    dtype = helper.np_dtype_to_tensor_dtype(np.dtype(d.pick("f4", "i4", "i8")))
    return d.node(d.tensor(2, 2), k=d.maybe(d.int(-5, 5)), dtype=d.maybe(dtype))


@draws("Range")
@contributed("Range")
def range_(d):
    dtype = d.dtype()
    delta = d.pick(0.1, 0.3, -0.7, 1, 1 / 3) if dtype.kind == "f" else d.pick(1, 2, -3)
    start = d.int(-5, 5)
    return d.node(*np.array([start, start + delta * d.int(-2, 30) + d.pick(0, 1), delta], dtype))


def positions(d, size, shape, dtype=np.int64):
    return d.between(-size if d.opset >= 11 else 0, size - 1, shape, dtype)


@draws("Gather")
def gather(d):
    x = d.tensor(1, empty=0)
    axis = d.axis(x.ndim)
    return d.node(x, positions(d, x.shape[axis], d.shape(0, 2), d.dtype(1)), axis=axis)


@draws("GatherElements")
def gather_elements(d):
    x = d.tensor(1, empty=0)
    axis, shape = d.axis(x.ndim), [d.pick(size, d.int(1, size)) for size in x.shape]
    shape[axis] = d.int(0, 7)
    return d.node(x, positions(d, x.shape[axis], shape, d.dtype(1)), axis=axis)


@draws("GatherND")
@contributed("GatherND")
def gather_nd(d):
    x = d.tensor(1, empty=0)
    batch = d.int(0, x.ndim - 1) if "batch_dims" in d.schema.attributes else 0
    shape, sizes = [*x.shape[:batch], *d.shape(0, 2)], x.shape[batch : d.int(batch + 1, x.ndim)]
    indices = np.stack([positions(d, size, shape) for size in sizes], -1)
    return d.node(x, indices, **{"batch_dims": batch} if batch else {})


def scatter_reduction(d):
    return d.pick(None, *["add", "mul"] * (d.opset >= 16), *["max", "min"] * (d.opset >= 18))


@draws("Scatter ScatterElements")
def scatter_elements(d):
    x, reduction = d.tensor(1, empty=0), scatter_reduction(d) if d.op != "Scatter" else None
    axis, shape = d.axis(x.ndim), [d.pick(size, d.int(1, size)) for size in x.shape]
    # Without a reduction, the indices along the axis must differ.
    distinct = np.argsort(d.array(x.shape), axis)[tuple(map(slice, shape))]
    indices = positions(d, x.shape[axis], shape) if reduction else distinct - d.pick(0, x.shape[axis])
    options = {"reduction": reduction} if reduction else {}
    return d.node(x, indices.astype(d.dtype(1)), d.array(shape, x.dtype), axis=axis, **options)


@draws("ScatterND")
def scatter_nd(d):
    x, reduction = d.tensor(1, empty=0), scatter_reduction(d)
    sizes = x.shape[: d.int(1, x.ndim)]
    rows = d.random.choice(math.prod(sizes), d.int(0, math.prod(sizes)), replace=reduction is not None)
    indices = np.stack(np.unravel_index(rows, sizes), -1) - d.pick(0, np.int64(sizes))
    return d.node(x, indices, d.array([len(rows), *x.shape[len(sizes) :]], x.dtype), reduction=reduction)


@draws("TensorScatter")
def tensor_scatter(d):
    shape, mode = d.shape(3, 4, empty=0), d.pick(None, "linear", "circular")
    axis, cache = d.int(1, len(shape) - 1), d.array(shape, d.dtype())
    shape[axis] = d.int(1, shape[axis])
    starts = d.ints(0, 9 if mode == "circular" else cache.shape[axis] - shape[axis], shape[0])
    return d.node(cache, d.array(shape, cache.dtype), write_indices=d.maybe(starts), axis=axis, mode=mode)


@draws("OneHot")
def one_hot(d):
    indices = d.between(-7 if d.opset >= 11 else 0, 7, d.shape(1, 3), np.int64).astype(
        d.pick("i8", "i4", "f4")
    )
    depth, values = np.array(d.int(1, 6), d.pick("i8", "f4")), d.array([2], d.pick("f4", "i8", "i4"))
    return d.node(indices, depth, values, axis=d.maybe(d.axis(indices.ndim + 1)))


@draws("Compress")
def compress(d):
    x = d.tensor(1)
    axis = d.maybe(d.axis(x.ndim))
    return d.node(x, d.array([d.int(0, x.size if axis is None else x.shape[axis])], bool), axis=axis)


@draws("ReverseSequence")
def reverse_sequence(d):
    x, time = d.tensor(2, empty=0), d.int(0, 1)
    lengths = d.ints(0, x.shape[time], x.shape[1 - time])
    return d.node(x, sequence_lens=lengths, time_axis=time, batch_axis=1 - time)

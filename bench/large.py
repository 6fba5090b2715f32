"""Seeded ONNX models of the sizes that GPUs run, in float16 or float32.

`bench.gpu` compiles them for stub GPUs. `bench` times the two that take a frame of any size.
"""

import numpy as np
import onnx
from numpy.typing import DTypeLike

from bench.synthetic import Chain

_SEED = 1
_OPSET = 21
#: Gives biases, scales and the product's weights a standard deviation of 0.05.
_SMALL = 400


def _conv(chain: Chain, inputs: int, outputs: int, side: int = 3) -> Chain:
    weight = chain.normal(outputs, inputs, side, side, fan_in=inputs * side * side / 2)
    return chain.apply("Conv", weight, chain.normal(outputs, fan_in=_SMALL), pads=[side // 2] * 4)


def unet(dtype: DTypeLike, h: int | str = "h", w: int | str = "w") -> onnx.ModelProto:
    """A denoiser with the layer sizes of Open Image Denoise's. `h` and `w` are multiples of 16."""
    chain = Chain(1, 9, h, w, dtype=dtype, seed=_SEED)
    channels, skips = 9, []

    def layers(*widths: int) -> None:
        nonlocal channels
        for width in widths:
            _conv(chain, channels, width).apply("Relu")
            channels = width

    for widths in [(32, 32), (48,), (64,), (80,)]:
        skips.append((chain.last, channels))
        layers(*widths)
        chain.apply("MaxPool", kernel_shape=[2, 2], strides=[2, 2])
    layers(96, 96)
    doubled = chain.constant("doubled", np.array([1, 1, 2, 2], np.float32))
    nearest = {"mode": "nearest", "coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
    for widths in [(112, 112), (96, 96), (64, 64), (64, 32)]:
        skip, skip_channels = skips.pop()
        chain.apply("Resize", "", doubled, **nearest).apply("Concat", skip, axis=1)
        channels += skip_channels
        layers(*widths)
    return _conv(chain, channels, 3).finish(_OPSET)


def upscaler(dtype: DTypeLike, h: int | str = "h", w: int | str = "w") -> onnx.ModelProto:
    """Doubles the sides of an image of `h` by `w` pixels."""
    chain = Chain(1, 3, h, w, dtype=dtype, seed=_SEED)
    _conv(chain, 3, 64, side=5).apply("Tanh")
    _conv(chain, 64, 32).apply("Tanh")
    return _conv(chain, 32, 12).apply("DepthToSpace", blocksize=2, mode="CRD").finish(_OPSET)


def convolution(dtype: DTypeLike) -> onnx.ModelProto:
    return _conv(Chain(1, 64, 540, 960, dtype=dtype, seed=_SEED), 64, 64).apply("Relu").finish(_OPSET)


def product(dtype: DTypeLike) -> onnx.ModelProto:
    chain = Chain(4096, 4096, dtype=dtype, seed=_SEED)
    return chain.apply("MatMul", chain.normal(4096, 4096, fan_in=_SMALL)).finish(_OPSET)


def attention(dtype: DTypeLike) -> onnx.ModelProto:
    """Eight heads over `tokens`, written out in primitives."""
    chain = Chain(8, "tokens", 64, inputs=("q", "k", "v"), dtype=dtype)
    chain.last = "k"
    keys = chain.apply("Transpose", perm=[0, 2, 1]).last
    chain.last = "q"
    return (
        chain.apply("MatMul", keys).apply("Mul", 0.125).apply("Softmax").apply("MatMul", "v").finish(_OPSET)
    )


def int4_decode(dtype: DTypeLike, depth: int = 576, columns: int = 1536) -> onnx.ModelProto:
    """One token times a matrix of 4-bit weights, with a scale for each 32 of them."""
    chain = Chain(1, depth, dtype=dtype, seed=_SEED)
    packed = chain.constant("packed", chain.random.integers(0, 256, (columns, depth // 32, 16), np.uint8))
    scales = chain.normal(columns * depth // 32, fan_in=_SMALL)
    chain.apply(
        "MatMulNBits", packed, scales, domain="com.microsoft", K=depth, N=columns, bits=4, block_size=32
    )
    return chain.finish(_OPSET)

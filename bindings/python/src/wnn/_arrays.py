"""Between numpy arrays and the bytes of tensors. Python sees a 4-bit element as a whole int8 or uint8."""

from collections.abc import Sequence
from typing import Any, cast, get_args

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._errors import ArgumentError
from ._generated.enums import OperandDataType
from ._library import ffi

Array = NDArray[Any]

_NIBBLE_RANGES = {"int4": (-8, 7), "uint4": (0, 15)}


def dtype_of(data_type: OperandDataType) -> np.dtype[Any]:
    if data_type not in get_args(OperandDataType):
        raise ArgumentError(
            f"the data type must be one of {', '.join(get_args(OperandDataType))}, not {data_type!r}"
        )
    return np.dtype(data_type[:-1] + "8" if data_type in _NIBBLE_RANGES else data_type)


def data_type_of(value: ArrayLike) -> OperandDataType:
    """That of a numpy value. WebNN has no float64 and no bool, and Python's integers become int32."""
    name = np.asarray(value).dtype.name
    if name == "int64" and not isinstance(value, np.ndarray | np.generic):
        return "int32"
    return cast(OperandDataType, {"float64": "float32", "bool": "uint8"}.get(name, name))


def encode(value: ArrayLike, data_type: OperandDataType, shape: Sequence[int], what: str) -> Array:
    """The bytes of `value`. Floats may be rounded, but no integer changes and no float becomes one."""
    dtype, array = dtype_of(data_type), np.asarray(value)
    if array.shape != tuple(shape):
        raise ArgumentError(f"{what} must have the shape {tuple(shape)}, not {array.shape}")
    # An empty list is float64 to numpy.
    if array.size and array.dtype.kind not in ("biuf" if dtype.kind == "f" else "biu"):
        raise ArgumentError(f"{what} must be {data_type}, and {array.dtype} is not converted to that")
    if dtype.kind != "f" and array.size and (array.dtype != dtype or data_type in _NIBBLE_RANGES):
        least, greatest = _NIBBLE_RANGES.get(data_type) or (np.iinfo(dtype).min, np.iinfo(dtype).max)
        if int(array.min()) < least or int(array.max()) > greatest:
            raise ArgumentError(f"{what} has values from {array.min()} to {array.max()}, beyond {data_type}")

    data = np.ascontiguousarray(array, dtype).reshape(-1).view(np.uint8)
    if data_type not in _NIBBLE_RANGES:
        return data
    packed = data[::2] & 15
    packed[: data.size // 2] |= data[1::2] << 4
    return packed


def decode(data: Array, data_type: OperandDataType, shape: Sequence[int]) -> Array:
    elements = data.view(dtype_of(data_type))
    if data_type in _NIBBLE_RANGES:
        elements = np.stack([elements << 4 >> 4, elements >> 4], -1).reshape(-1)[: int(np.prod(shape))]
    return elements.reshape(shape)


def memory(data: Array) -> tuple[Any, int]:
    """The `data` and `size` arguments for a contiguous array."""
    return ffi.from_buffer(data), data.nbytes

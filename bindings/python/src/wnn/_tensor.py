"""Buffers and tensors. Their context reads and writes them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from numpy.typing import DTypeLike

from ._arrays import Array
from ._generated.enums import OperandDataType
from ._library import Object, call

if TYPE_CHECKING:
    from ._context import Context


class Child(Object):
    """An object of a context."""

    def __init__(self, handle: Any, context: "Context") -> None:
        super().__init__(handle)
        self.context = context


class Buffer(Child):
    """Untyped bytes on the device."""

    @property
    def label(self) -> str:
        return str(call("wnnBufferGetLabel", self))

    @property
    def size(self) -> int:
        return int(call("wnnBufferGetSize", self))

    def create_view(
        self, data_type: OperandDataType, shape: Sequence[int], offset: int = 0, *, label: str = ""
    ) -> "Tensor":
        """A tensor over part of the buffer. `offset` is in bytes, and a multiple of 4."""
        descriptor = {"label": label, "data_type": data_type, "shape": shape, "offset": offset}
        return Tensor(call("wnnBufferCreateView", self, descriptor), self.context)

    def destroy(self) -> None:
        """Frees the memory once the work that was submitted is done."""
        call("wnnBufferDestroy", self)

    def __repr__(self) -> str:
        label = f" {self.label!r}" if self.label else ""
        return f"<wnn.Buffer{label} of {self.size} bytes>"


class Tensor(Child):
    """A data type and a shape over a range of a buffer."""

    @property
    def label(self) -> str:
        return str(call("wnnTensorGetLabel", self))

    @property
    def data_type(self) -> OperandDataType:
        return cast(OperandDataType, call("wnnTensorGetDataType", self))

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(call("wnnTensorGetShape", self))

    @property
    def byte_length(self) -> int:
        return int(call("wnnTensorGetByteLength", self))

    @property
    def buffer(self) -> Buffer:
        return Buffer(call("wnnTensorGetBuffer", self), self.context)

    @property
    def offset(self) -> int:
        return int(call("wnnTensorGetOffset", self))

    @property
    def readable(self) -> bool:
        return bool(call("wnnTensorIsReadable", self))

    @property
    def writable(self) -> bool:
        return bool(call("wnnTensorIsWritable", self))

    @property
    def constant(self) -> bool:
        return bool(call("wnnTensorIsConstant", self))

    def destroy(self) -> None:
        """Ends the tensor. A buffer of its own is freed once the work that was submitted is done."""
        call("wnnTensorDestroy", self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Array:
        """For `numpy.asarray`: waits for the tensor's queue, and reads it."""
        if copy is False:
            raise ValueError("a tensor is on the device, and becomes an array only by a copy")
        array = self.context.read_tensor(self)
        return array if dtype is None else array.astype(dtype, copy=False)

    def __repr__(self) -> str:
        label = f" {self.label!r}" if self.label else ""
        return f"<wnn.Tensor{label} {self.data_type}{list(self.shape)}>"

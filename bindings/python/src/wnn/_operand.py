"""Operands, and the part of the builder that the generated operators stand on."""

from typing import TYPE_CHECKING, Any, cast

from numpy.typing import ArrayLike

from ._library import Object, call, check
from ._sizes import Size, describe, parse_size

if TYPE_CHECKING:
    from ._builder import GraphBuilder
    from ._generated.enums import OperandDataType


class OperandSource(Object):
    def _checked(self, handle: Any, kind: str = "Operand") -> Any:
        error = call(f"wnn{kind}GetError", handle)
        if error["status"] != "success":
            call("wnnGetLastError")
        check(error)
        return handle

    def _adopt(self, handle: Any) -> "Operand":
        return Operand(self._checked(handle), cast("GraphBuilder", self))

    def _adopt_list(self, handle: Any) -> list["Operand"]:
        count = call("wnnOperandListGetCount", self._checked(handle, "OperandList"))
        return [self._adopt(call("wnnOperandListGetOperand", handle, index)) for index in range(count)]

    def _operand(self, function: str, /, *arguments: Any, **options: Any) -> "Operand":
        return self._adopt(call(function, self, *arguments, options))

    def _operands(self, function: str, /, *arguments: Any, **options: Any) -> list["Operand"]:
        return self._adopt_list(call(function, self, *arguments, options))


class Operand(Object):
    """A value in a graph that is being built.

    In arithmetic and comparisons, a number or an array becomes a constant of the operand's data type.
    `==` is left to compare identities: use `GraphBuilder.equal`.
    """

    # Makes `array + operand` come here, rather than loop over the array.
    __array_ufunc__ = None

    def __init__(self, handle: Any, builder: "GraphBuilder") -> None:
        super().__init__(handle)
        self._builder = builder

    @property
    def data_type(self) -> "OperandDataType":
        return cast("OperandDataType", call("wnnOperandGetDataType", self))

    @property
    def shape(self) -> tuple[int, ...]:
        """The largest, if a dispatch gives its sizes."""
        return tuple(call("wnnOperandGetShape", self))

    @property
    def sizes(self) -> tuple[Size, ...]:
        """The shape at a dispatch, where a size that varies is an expression such as "height / 2"."""
        return tuple(
            parse_size(call("wnnOperandGetSizeExpression", self, axis)) for axis in range(len(self.shape))
        )

    def __repr__(self) -> str:
        return f"<wnn.Operand {describe(self.data_type, self.sizes)}>"

    def __bool__(self) -> bool:
        raise TypeError("an operand has no value until its graph runs: use GraphBuilder.where")

    def _like(self, other: "Operand | ArrayLike") -> "Operand":
        return other if isinstance(other, Operand) else self._builder.constant(other, self.data_type)

    def __neg__(self) -> "Operand":
        return self._builder.neg(self)

    def __abs__(self) -> "Operand":
        return self._builder.abs(self)

    def __add__(self, other: "Operand | ArrayLike") -> "Operand":
        return self._builder.add(self, self._like(other))

    def __radd__(self, other: ArrayLike) -> "Operand":
        return self._builder.add(self._like(other), self)

    def __sub__(self, other: "Operand | ArrayLike") -> "Operand":
        return self._builder.sub(self, self._like(other))

    def __rsub__(self, other: ArrayLike) -> "Operand":
        return self._builder.sub(self._like(other), self)

    def __mul__(self, other: "Operand | ArrayLike") -> "Operand":
        return self._builder.mul(self, self._like(other))

    def __rmul__(self, other: ArrayLike) -> "Operand":
        return self._builder.mul(self._like(other), self)

    def __truediv__(self, other: "Operand | ArrayLike") -> "Operand":
        return self._builder.div(self, self._like(other))

    def __rtruediv__(self, other: ArrayLike) -> "Operand":
        return self._builder.div(self._like(other), self)

    def __pow__(self, other: "Operand | ArrayLike") -> "Operand":
        return self._builder.pow(self, self._like(other))

    def __rpow__(self, other: ArrayLike) -> "Operand":
        return self._builder.pow(self._like(other), self)

    def __matmul__(self, other: "Operand | ArrayLike") -> "Operand":
        return self._builder.matmul(self, self._like(other))

    def __rmatmul__(self, other: ArrayLike) -> "Operand":
        return self._builder.matmul(self._like(other), self)

    def __lt__(self, other: "Operand | ArrayLike") -> "Operand":
        return self._builder.lesser(self, self._like(other))

    def __le__(self, other: "Operand | ArrayLike") -> "Operand":
        return self._builder.lesser_or_equal(self, self._like(other))

    def __gt__(self, other: "Operand | ArrayLike") -> "Operand":
        return self._builder.greater(self, self._like(other))

    def __ge__(self, other: "Operand | ArrayLike") -> "Operand":
        return self._builder.greater_or_equal(self, self._like(other))

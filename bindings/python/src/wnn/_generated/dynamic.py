"""Generated from the sources in ffi/ by `make header`."""

from collections.abc import Sequence

from .._operand import Operand, OperandSource
from . import enums


class Dynamic(OperandSource):
    def dynamic_reshape(self, input: Operand, new_shape: Sequence[int | str], *, label: str = "") -> Operand:
        """The same elements in a shape that may vary. Each size is text: whole numbers and the names of
        the inputs' dimensions, joined by `+`, `-`, `*`, `/`, `min(a, b)`, `max(a, b)` and parentheses.
        A quotient is rounded down, and a name that is no identifier stands in backticks."""
        return self._operand("wnnGraphBuilderDynamicReshape", input, new_shape, label=label)

    def dynamic_expand(self, input: Operand, new_shape: Sequence[int | str], *, label: str = "") -> Operand:
        """Broadcasts to a shape that may vary. An axis of the input that varies is not broadcast, even
        when it is 1."""
        return self._operand("wnnGraphBuilderDynamicExpand", input, new_shape, label=label)

    def dynamic_slice(
        self,
        input: Operand,
        starts: Sequence[int | str],
        sizes: Sequence[int | str],
        *,
        strides: Sequence[int] | None = None,
        label: str = "",
    ) -> Operand:
        """A slice whose starts and sizes may vary."""
        return self._operand(
            "wnnGraphBuilderDynamicSlice",
            input,
            starts,
            sizes,
            strides=strides,
            label=label,
        )

    def dynamic_resample2d(
        self,
        input: Operand,
        new_sizes: Sequence[int | str],
        *,
        mode: enums.InterpolationMode = "nearest-neighbor",
        scales: Sequence[float] | None = None,
        sizes: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        label: str = "",
    ) -> Operand:
        """Resizes two axes to sizes that may vary, which override the scales and the sizes in the options."""
        return self._operand(
            "wnnGraphBuilderDynamicResample2d",
            input,
            new_sizes,
            mode=mode,
            scales=scales,
            sizes=sizes,
            axes=axes,
            label=label,
        )

    def dynamic_range(self, start: str, length: str, step: int, *, label: str = "") -> Operand:
        """`length` int32 numbers from `start`, `step` apart. With a length of 1, it turns a size that
        varies into a value."""
        return self._operand("wnnGraphBuilderDynamicRange", start, length, step, label=label)

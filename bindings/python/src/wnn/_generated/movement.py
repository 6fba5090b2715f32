"""Generated from the sources in ffi/ by `make header`."""

from collections.abc import Sequence

from .._operand import Operand, OperandSource
from . import enums


class Movement(OperandSource):
    def gather(self, input: Operand, indices: Operand, *, axis: int = 0, label: str = "") -> Operand:
        """The slices along an axis that the indices name. In every gather and scatter, a negative index
        counts from the end, and one that is out of range is clamped."""
        return self._operand("wnnGraphBuilderGather", input, indices, axis=axis, label=label)

    def gather_elements(self, input: Operand, indices: Operand, *, axis: int = 0, label: str = "") -> Operand:
        """For each index, the element whose position differs from the index's own only along the axis."""
        return self._operand("wnnGraphBuilderGatherElements", input, indices, axis=axis, label=label)

    def gather_nd(self, input: Operand, indices: Operand, *, label: str = "") -> Operand:
        """The slices whose leading coordinates are in the last axis of `indices`."""
        return self._operand("wnnGraphBuilderGatherND", input, indices, label=label)

    def scatter_elements(
        self,
        input: Operand,
        indices: Operand,
        updates: Operand,
        *,
        axis: int = 0,
        label: str = "",
    ) -> Operand:
        """`input`, with `updates` in the places that wnnGraphBuilderGatherElements() would read."""
        return self._operand(
            "wnnGraphBuilderScatterElements",
            input,
            indices,
            updates,
            axis=axis,
            label=label,
        )

    def scatter_nd(self, input: Operand, indices: Operand, updates: Operand, *, label: str = "") -> Operand:
        """`input`, with `updates` in the places that wnnGraphBuilderGatherND() would read."""
        return self._operand("wnnGraphBuilderScatterND", input, indices, updates, label=label)

    def resample2d(
        self,
        input: Operand,
        *,
        mode: enums.InterpolationMode = "nearest-neighbor",
        scales: Sequence[float] | None = None,
        sizes: Sequence[int] | None = None,
        axes: Sequence[int] | None = None,
        label: str = "",
    ) -> Operand:
        """Resizes two axes of an operand of rank 4."""
        return self._operand(
            "wnnGraphBuilderResample2d",
            input,
            mode=mode,
            scales=scales,
            sizes=sizes,
            axes=axes,
            label=label,
        )

    def reverse(self, input: Operand, *, axes: Sequence[int] | None = None, label: str = "") -> Operand:
        """Reverses the elements along axes."""
        return self._operand("wnnGraphBuilderReverse", input, axes=axes, label=label)

    def transpose(
        self,
        input: Operand,
        *,
        permutation: Sequence[int] | None = None,
        label: str = "",
    ) -> Operand:
        """Reorders the axes."""
        return self._operand("wnnGraphBuilderTranspose", input, permutation=permutation, label=label)

    def triangular(
        self,
        input: Operand,
        *,
        upper: bool = True,
        diagonal: int = 0,
        label: str = "",
    ) -> Operand:
        """Keeps one triangle of the last two axes, and sets the rest to zero."""
        return self._operand("wnnGraphBuilderTriangular", input, upper=upper, diagonal=diagonal, label=label)

    def reshape(self, input: Operand, new_shape: Sequence[int], *, label: str = "") -> Operand:
        """The same elements in a new shape."""
        return self._operand("wnnGraphBuilderReshape", input, new_shape, label=label)

    def expand(self, input: Operand, new_shape: Sequence[int], *, label: str = "") -> Operand:
        """Broadcasts to a new shape."""
        return self._operand("wnnGraphBuilderExpand", input, new_shape, label=label)

    def tile(self, input: Operand, repetitions: Sequence[int], *, label: str = "") -> Operand:
        """Repeats the input along each axis."""
        return self._operand("wnnGraphBuilderTile", input, repetitions, label=label)

    def slice(
        self,
        input: Operand,
        starts: Sequence[int],
        sizes: Sequence[int],
        *,
        strides: Sequence[int] | None = None,
        label: str = "",
    ) -> Operand:
        """The range of each axis that has the given start and size, at the strides in the options."""
        return self._operand("wnnGraphBuilderSlice", input, starts, sizes, strides=strides, label=label)

    def pad(
        self,
        input: Operand,
        beginning_padding: Sequence[int],
        ending_padding: Sequence[int],
        *,
        mode: enums.PaddingMode = "constant",
        value: float | None = None,
        label: str = "",
    ) -> Operand:
        """Adds elements at the beginning and the end of each axis."""
        return self._operand(
            "wnnGraphBuilderPad",
            input,
            beginning_padding,
            ending_padding,
            mode=mode,
            value=value,
            label=label,
        )

    def concat(self, inputs: Sequence[Operand], axis: int, *, label: str = "") -> Operand:
        """Joins operands along the axis."""
        return self._operand("wnnGraphBuilderConcat", inputs, axis, label=label)

    def split(
        self,
        input: Operand,
        splits: int | Sequence[int],
        *,
        axis: int = 0,
        label: str = "",
    ) -> list[Operand]:
        """Cuts an axis into `splitCount` parts of the sizes in `splits`, or of equal size if that is
        `NULL`."""
        return self._operands("wnnGraphBuilderSplit", input, splits, axis=axis, label=label)

"""Generated from the sources in ffi/ by `make header`."""

from collections.abc import Sequence

from .._operand import Operand, OperandSource
from . import enums


class Reduction(OperandSource):
    def reduce_l1(
        self,
        input: Operand,
        *,
        axes: Sequence[int] | None = None,
        keep_dimensions: bool = False,
        label: str = "",
    ) -> Operand:
        """The sum of the absolute values over the axes in the options."""
        return self._operand(
            "wnnGraphBuilderReduceL1",
            input,
            axes=axes,
            keep_dimensions=keep_dimensions,
            label=label,
        )

    def reduce_l2(
        self,
        input: Operand,
        *,
        axes: Sequence[int] | None = None,
        keep_dimensions: bool = False,
        label: str = "",
    ) -> Operand:
        """The root of the sum of the squares over the axes in the options."""
        return self._operand(
            "wnnGraphBuilderReduceL2",
            input,
            axes=axes,
            keep_dimensions=keep_dimensions,
            label=label,
        )

    def reduce_log_sum(
        self,
        input: Operand,
        *,
        axes: Sequence[int] | None = None,
        keep_dimensions: bool = False,
        label: str = "",
    ) -> Operand:
        """The logarithm of the sum over the axes in the options."""
        return self._operand(
            "wnnGraphBuilderReduceLogSum",
            input,
            axes=axes,
            keep_dimensions=keep_dimensions,
            label=label,
        )

    def reduce_log_sum_exp(
        self,
        input: Operand,
        *,
        axes: Sequence[int] | None = None,
        keep_dimensions: bool = False,
        label: str = "",
    ) -> Operand:
        """The logarithm of the sum of the exponentials over the axes in the options."""
        return self._operand(
            "wnnGraphBuilderReduceLogSumExp",
            input,
            axes=axes,
            keep_dimensions=keep_dimensions,
            label=label,
        )

    def reduce_max(
        self,
        input: Operand,
        *,
        axes: Sequence[int] | None = None,
        keep_dimensions: bool = False,
        label: str = "",
    ) -> Operand:
        """The maximum over the axes in the options."""
        return self._operand(
            "wnnGraphBuilderReduceMax",
            input,
            axes=axes,
            keep_dimensions=keep_dimensions,
            label=label,
        )

    def reduce_mean(
        self,
        input: Operand,
        *,
        axes: Sequence[int] | None = None,
        keep_dimensions: bool = False,
        label: str = "",
    ) -> Operand:
        """The mean over the axes in the options."""
        return self._operand(
            "wnnGraphBuilderReduceMean",
            input,
            axes=axes,
            keep_dimensions=keep_dimensions,
            label=label,
        )

    def reduce_min(
        self,
        input: Operand,
        *,
        axes: Sequence[int] | None = None,
        keep_dimensions: bool = False,
        label: str = "",
    ) -> Operand:
        """The minimum over the axes in the options."""
        return self._operand(
            "wnnGraphBuilderReduceMin",
            input,
            axes=axes,
            keep_dimensions=keep_dimensions,
            label=label,
        )

    def reduce_product(
        self,
        input: Operand,
        *,
        axes: Sequence[int] | None = None,
        keep_dimensions: bool = False,
        label: str = "",
    ) -> Operand:
        """The product over the axes in the options."""
        return self._operand(
            "wnnGraphBuilderReduceProduct",
            input,
            axes=axes,
            keep_dimensions=keep_dimensions,
            label=label,
        )

    def reduce_sum(
        self,
        input: Operand,
        *,
        axes: Sequence[int] | None = None,
        keep_dimensions: bool = False,
        label: str = "",
    ) -> Operand:
        """The sum over the axes in the options."""
        return self._operand(
            "wnnGraphBuilderReduceSum",
            input,
            axes=axes,
            keep_dimensions=keep_dimensions,
            label=label,
        )

    def reduce_sum_square(
        self,
        input: Operand,
        *,
        axes: Sequence[int] | None = None,
        keep_dimensions: bool = False,
        label: str = "",
    ) -> Operand:
        """The sum of the squares over the axes in the options."""
        return self._operand(
            "wnnGraphBuilderReduceSumSquare",
            input,
            axes=axes,
            keep_dimensions=keep_dimensions,
            label=label,
        )

    def arg_min(
        self,
        input: Operand,
        axis: int,
        *,
        keep_dimensions: bool = False,
        output_data_type: enums.OperandDataType = "int32",
        label: str = "",
    ) -> Operand:
        """The index of the least element along the axis, and of the first if several are."""
        return self._operand(
            "wnnGraphBuilderArgMin",
            input,
            axis,
            keep_dimensions=keep_dimensions,
            output_data_type=output_data_type,
            label=label,
        )

    def arg_max(
        self,
        input: Operand,
        axis: int,
        *,
        keep_dimensions: bool = False,
        output_data_type: enums.OperandDataType = "int32",
        label: str = "",
    ) -> Operand:
        """The index of the greatest element along the axis, and of the first if several are."""
        return self._operand(
            "wnnGraphBuilderArgMax",
            input,
            axis,
            keep_dimensions=keep_dimensions,
            output_data_type=output_data_type,
            label=label,
        )

    def cumulative_sum(
        self,
        input: Operand,
        axis: int,
        *,
        exclusive: bool = False,
        reversed: bool = False,
        label: str = "",
    ) -> Operand:
        """The running sum along the axis."""
        return self._operand(
            "wnnGraphBuilderCumulativeSum",
            input,
            axis,
            exclusive=exclusive,
            reversed=reversed,
            label=label,
        )

    def softmax(self, input: Operand, axis: int, *, label: str = "") -> Operand:
        """The exponentials, divided by their sum along the axis."""
        return self._operand("wnnGraphBuilderSoftmax", input, axis, label=label)

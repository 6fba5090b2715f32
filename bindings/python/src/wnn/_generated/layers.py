"""Generated from the sources in ffi/ by `make header`."""

from collections.abc import Sequence

from .._operand import Operand, OperandSource
from . import enums


class Layers(OperandSource):
    def matmul(self, a: Operand, b: Operand, *, label: str = "") -> Operand:
        """The matrix product over the last two axes. The other axes broadcast together."""
        return self._operand("wnnGraphBuilderMatmul", a, b, label=label)

    def gemm(
        self,
        a: Operand,
        b: Operand,
        *,
        c: Operand | None = None,
        alpha: float = 1,
        beta: float = 1,
        a_transpose: bool = False,
        b_transpose: bool = False,
        label: str = "",
    ) -> Operand:
        """`alpha * a * b + beta * c`, for matrices that may be transposed first."""
        return self._operand(
            "wnnGraphBuilderGemm",
            a,
            b,
            c=c,
            alpha=alpha,
            beta=beta,
            a_transpose=a_transpose,
            b_transpose=b_transpose,
            label=label,
        )

    def conv2d(
        self,
        input: Operand,
        filter: Operand,
        *,
        padding: Sequence[int] | None = None,
        strides: Sequence[int] | None = None,
        dilations: Sequence[int] | None = None,
        groups: int = 1,
        input_layout: enums.InputOperandLayout = "nchw",
        filter_layout: enums.Conv2dFilterOperandLayout = "oihw",
        bias: Operand | None = None,
        label: str = "",
    ) -> Operand:
        """A two-dimensional convolution."""
        return self._operand(
            "wnnGraphBuilderConv2d",
            input,
            filter,
            padding=padding,
            strides=strides,
            dilations=dilations,
            groups=groups,
            input_layout=input_layout,
            filter_layout=filter_layout,
            bias=bias,
            label=label,
        )

    def conv_transpose2d(
        self,
        input: Operand,
        filter: Operand,
        *,
        padding: Sequence[int] | None = None,
        strides: Sequence[int] | None = None,
        dilations: Sequence[int] | None = None,
        output_padding: Sequence[int] | None = None,
        output_sizes: Sequence[int] | None = None,
        groups: int = 1,
        input_layout: enums.InputOperandLayout = "nchw",
        filter_layout: enums.ConvTranspose2dFilterOperandLayout = "iohw",
        bias: Operand | None = None,
        label: str = "",
    ) -> Operand:
        """A transposed two-dimensional convolution."""
        return self._operand(
            "wnnGraphBuilderConvTranspose2d",
            input,
            filter,
            padding=padding,
            strides=strides,
            dilations=dilations,
            output_padding=output_padding,
            output_sizes=output_sizes,
            groups=groups,
            input_layout=input_layout,
            filter_layout=filter_layout,
            bias=bias,
            label=label,
        )

    def average_pool2d(
        self,
        input: Operand,
        *,
        window_dimensions: Sequence[int] | None = None,
        padding: Sequence[int] | None = None,
        strides: Sequence[int] | None = None,
        dilations: Sequence[int] | None = None,
        layout: enums.InputOperandLayout = "nchw",
        output_shape_rounding: enums.RoundingType = "floor",
        output_sizes: Sequence[int] | None = None,
        label: str = "",
    ) -> Operand:
        """The mean of each window, in which padding does not count."""
        return self._operand(
            "wnnGraphBuilderAveragePool2d",
            input,
            window_dimensions=window_dimensions,
            padding=padding,
            strides=strides,
            dilations=dilations,
            layout=layout,
            output_shape_rounding=output_shape_rounding,
            output_sizes=output_sizes,
            label=label,
        )

    def l2_pool2d(
        self,
        input: Operand,
        *,
        window_dimensions: Sequence[int] | None = None,
        padding: Sequence[int] | None = None,
        strides: Sequence[int] | None = None,
        dilations: Sequence[int] | None = None,
        layout: enums.InputOperandLayout = "nchw",
        output_shape_rounding: enums.RoundingType = "floor",
        output_sizes: Sequence[int] | None = None,
        label: str = "",
    ) -> Operand:
        """The root of the sum of the squares of each window."""
        return self._operand(
            "wnnGraphBuilderL2Pool2d",
            input,
            window_dimensions=window_dimensions,
            padding=padding,
            strides=strides,
            dilations=dilations,
            layout=layout,
            output_shape_rounding=output_shape_rounding,
            output_sizes=output_sizes,
            label=label,
        )

    def max_pool2d(
        self,
        input: Operand,
        *,
        window_dimensions: Sequence[int] | None = None,
        padding: Sequence[int] | None = None,
        strides: Sequence[int] | None = None,
        dilations: Sequence[int] | None = None,
        layout: enums.InputOperandLayout = "nchw",
        output_shape_rounding: enums.RoundingType = "floor",
        output_sizes: Sequence[int] | None = None,
        label: str = "",
    ) -> Operand:
        """The maximum of each window."""
        return self._operand(
            "wnnGraphBuilderMaxPool2d",
            input,
            window_dimensions=window_dimensions,
            padding=padding,
            strides=strides,
            dilations=dilations,
            layout=layout,
            output_shape_rounding=output_shape_rounding,
            output_sizes=output_sizes,
            label=label,
        )

    def batch_normalization(
        self,
        input: Operand,
        mean: Operand,
        variance: Operand,
        *,
        scale: Operand | None = None,
        bias: Operand | None = None,
        axis: int = 1,
        epsilon: float = 0.00001,
        label: str = "",
    ) -> Operand:
        """Normalises each feature by the given mean and variance."""
        return self._operand(
            "wnnGraphBuilderBatchNormalization",
            input,
            mean,
            variance,
            scale=scale,
            bias=bias,
            axis=axis,
            epsilon=epsilon,
            label=label,
        )

    def instance_normalization(
        self,
        input: Operand,
        *,
        scale: Operand | None = None,
        bias: Operand | None = None,
        epsilon: float = 0.00001,
        layout: enums.InputOperandLayout = "nchw",
        label: str = "",
    ) -> Operand:
        """Normalises each channel of each image by its own mean and variance."""
        return self._operand(
            "wnnGraphBuilderInstanceNormalization",
            input,
            scale=scale,
            bias=bias,
            epsilon=epsilon,
            layout=layout,
            label=label,
        )

    def layer_normalization(
        self,
        input: Operand,
        *,
        scale: Operand | None = None,
        bias: Operand | None = None,
        axes: Sequence[int] | None = None,
        epsilon: float = 0.00001,
        label: str = "",
    ) -> Operand:
        """Normalises by the mean and the variance over the axes in the options."""
        return self._operand(
            "wnnGraphBuilderLayerNormalization",
            input,
            scale=scale,
            bias=bias,
            axes=axes,
            epsilon=epsilon,
            label=label,
        )

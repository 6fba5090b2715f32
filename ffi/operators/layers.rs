//! Matrix products, convolutions, poolings and normalisations.

use webnn_core::graph;

use super::convert::WNNOperatorOptions;
use super::enums::{
    WNNConv2dFilterOperandLayout, WNNConvTranspose2dFilterOperandLayout, WNNInputOperandLayout,
    WNNRoundingType,
};
use crate::abi::{Array, Nullable, Unchecked, WNNBool};
use crate::operand::WNNOperand;

options! {
    /// The options of wnnGraphBuilderGemm().
    #[mirrors(graph::GemmOptions)]
    pub struct WNNGemmOptions {
        /// Broadcasts to the result.
        c: Nullable<WNNOperand>,
        #[cfg_attr(codegen, default(1))]
        alpha: f64,
        #[cfg_attr(codegen, default(1))]
        beta: f64,
        a_transpose: WNNBool,
        b_transpose: WNNBool,
    }

    /// The options of wnnGraphBuilderConv2d().
    #[mirrors(graph::Conv2dOptions)]
    pub struct WNNConv2dOptions {
        /// Top, bottom, left and right. None if absent.
        padding: Array<u32>,
        /// Height and width. 1 if absent.
        strides: Array<u32>,
        /// Height and width. 1 if absent.
        dilations: Array<u32>,
        #[cfg_attr(codegen, default(1))]
        groups: u32,
        #[cfg_attr(codegen, default(Nchw))]
        input_layout: Unchecked<WNNInputOperandLayout>,
        #[cfg_attr(codegen, default(Oihw))]
        filter_layout: Unchecked<WNNConv2dFilterOperandLayout>,
        /// One for each output channel.
        bias: Nullable<WNNOperand>,
    }

    /// The options of wnnGraphBuilderConvTranspose2d().
    #[mirrors(graph::ConvTranspose2dOptions)]
    pub struct WNNConvTranspose2dOptions {
        /// Top, bottom, left and right. None if absent.
        padding: Array<u32>,
        /// Height and width. 1 if absent.
        strides: Array<u32>,
        /// Height and width. 1 if absent.
        dilations: Array<u32>,
        /// Added to the height and the width of the result.
        output_padding: Array<u32>,
        /// The height and the width of the result. Overrides `outputPadding`.
        output_sizes: Array<u32>,
        #[cfg_attr(codegen, default(1))]
        groups: u32,
        #[cfg_attr(codegen, default(Nchw))]
        input_layout: Unchecked<WNNInputOperandLayout>,
        #[cfg_attr(codegen, default(Iohw))]
        filter_layout: Unchecked<WNNConvTranspose2dFilterOperandLayout>,
        /// One for each output channel.
        bias: Nullable<WNNOperand>,
    }

    /// The options of the poolings.
    #[mirrors(graph::Pool2dOptions)]
    pub struct WNNPool2dOptions {
        /// Height and width. The whole image if absent.
        window_dimensions: Array<u32>,
        /// Top, bottom, left and right. None if absent.
        padding: Array<u32>,
        /// Height and width. 1 if absent.
        strides: Array<u32>,
        /// Height and width. 1 if absent.
        dilations: Array<u32>,
        #[cfg_attr(codegen, default(Nchw))]
        layout: Unchecked<WNNInputOperandLayout>,
        #[cfg_attr(codegen, default(Floor))]
        output_shape_rounding: Unchecked<WNNRoundingType>,
        /// The height and the width of the result. Overrides `outputShapeRounding`.
        output_sizes: Array<u32>,
    }

    /// The options of wnnGraphBuilderBatchNormalization().
    #[mirrors(graph::BatchNormalizationOptions)]
    pub struct WNNBatchNormalizationOptions {
        scale: Nullable<WNNOperand>,
        bias: Nullable<WNNOperand>,
        /// The axis of the features.
        #[cfg_attr(codegen, default(1))]
        axis: u32,
        /// Added to the variance.
        #[cfg_attr(codegen, default(1e-5))]
        epsilon: f64,
    }

    /// The options of wnnGraphBuilderInstanceNormalization().
    #[mirrors(graph::InstanceNormalizationOptions)]
    pub struct WNNInstanceNormalizationOptions {
        scale: Nullable<WNNOperand>,
        bias: Nullable<WNNOperand>,
        /// Added to the variance.
        #[cfg_attr(codegen, default(1e-5))]
        epsilon: f64,
        #[cfg_attr(codegen, default(Nchw))]
        layout: Unchecked<WNNInputOperandLayout>,
    }

    /// The options of wnnGraphBuilderLayerNormalization().
    #[mirrors(graph::LayerNormalizationOptions)]
    pub struct WNNLayerNormalizationOptions {
        scale: Nullable<WNNOperand>,
        bias: Nullable<WNNOperand>,
        /// All but the first if absent. `scale` and `bias` have these dimensions, in this order.
        axes: Array<u32>,
        /// Added to the variance.
        #[cfg_attr(codegen, default(1e-5))]
        epsilon: f64,
    }
}

operators! {
    /// The matrix product over the last two axes. The other axes broadcast together.
    fn wnnGraphBuilderMatmul(a: WNNOperand, b: WNNOperand, options: WNNOperatorOptions) = matmul;
    /// `alpha * a * b + beta * c`, for matrices that may be transposed first.
    fn wnnGraphBuilderGemm(a: WNNOperand, b: WNNOperand, options: WNNGemmOptions) = gemm;
    /// A two-dimensional convolution.
    fn wnnGraphBuilderConv2d(input: WNNOperand, filter: WNNOperand, options: WNNConv2dOptions) = conv2d;
    /// A transposed two-dimensional convolution.
    fn wnnGraphBuilderConvTranspose2d(
        input: WNNOperand,
        filter: WNNOperand,
        options: WNNConvTranspose2dOptions,
    ) = conv_transpose2d;
    /// The mean of each window, in which padding does not count.
    fn wnnGraphBuilderAveragePool2d(input: WNNOperand, options: WNNPool2dOptions) = average_pool2d;
    /// The root of the sum of the squares of each window.
    fn wnnGraphBuilderL2Pool2d(input: WNNOperand, options: WNNPool2dOptions) = l2_pool2d;
    /// The maximum of each window.
    fn wnnGraphBuilderMaxPool2d(input: WNNOperand, options: WNNPool2dOptions) = max_pool2d;
    /// Normalises each feature by the given mean and variance.
    fn wnnGraphBuilderBatchNormalization(
        input: WNNOperand,
        mean: WNNOperand,
        variance: WNNOperand,
        options: WNNBatchNormalizationOptions,
    ) = batch_normalization;
    /// Normalises each channel of each image by its own mean and variance.
    fn wnnGraphBuilderInstanceNormalization(
        input: WNNOperand,
        options: WNNInstanceNormalizationOptions,
    ) = instance_normalization;
    /// Normalises by the mean and the variance over the axes in the options.
    fn wnnGraphBuilderLayerNormalization(
        input: WNNOperand,
        options: WNNLayerNormalizationOptions,
    ) = layer_normalization;
}

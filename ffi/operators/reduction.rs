//! Operators that combine the elements along axes.

use webnn_core::graph;

use super::convert::WNNOperatorOptions;
use crate::abi::{Array, Unchecked, WNNBool};
use crate::operand::{WNNOperand, WNNOperandDataType};

options! {
    /// The options of the reductions.
    #[mirrors(graph::ReduceOptions)]
    pub struct WNNReduceOptions {
        /// All if absent, and none if empty.
        axes: Array<u32>,
        /// Whether the reduced axes stay, with the size 1.
        keep_dimensions: WNNBool,
    }

    /// The options of wnnGraphBuilderArgMin() and wnnGraphBuilderArgMax().
    #[mirrors(graph::ArgMinMaxOptions)]
    pub struct WNNArgMinMaxOptions {
        /// Whether the reduced axes stay, with the size 1.
        keep_dimensions: WNNBool,
        /// int32 or int64.
        #[cfg_attr(codegen, default(Int32))]
        output_data_type: Unchecked<WNNOperandDataType>,
    }

    /// The options of wnnGraphBuilderCumulativeSum().
    #[mirrors(graph::CumulativeSumOptions)]
    pub struct WNNCumulativeSumOptions {
        /// Whether each sum leaves out its own element.
        exclusive: WNNBool,
        /// Whether the sums start from the end.
        reversed: WNNBool,
    }
}

operators! {
    /// The sum of the absolute values over the axes in the options.
    fn wnnGraphBuilderReduceL1(input: WNNOperand, options: WNNReduceOptions) = reduce_l1;
    /// The root of the sum of the squares over the axes in the options.
    fn wnnGraphBuilderReduceL2(input: WNNOperand, options: WNNReduceOptions) = reduce_l2;
    /// The logarithm of the sum over the axes in the options.
    fn wnnGraphBuilderReduceLogSum(input: WNNOperand, options: WNNReduceOptions) = reduce_log_sum;
    /// The logarithm of the sum of the exponentials over the axes in the options.
    fn wnnGraphBuilderReduceLogSumExp(input: WNNOperand, options: WNNReduceOptions) = reduce_log_sum_exp;
    /// The maximum over the axes in the options.
    fn wnnGraphBuilderReduceMax(input: WNNOperand, options: WNNReduceOptions) = reduce_max;
    /// The mean over the axes in the options.
    fn wnnGraphBuilderReduceMean(input: WNNOperand, options: WNNReduceOptions) = reduce_mean;
    /// The minimum over the axes in the options.
    fn wnnGraphBuilderReduceMin(input: WNNOperand, options: WNNReduceOptions) = reduce_min;
    /// The product over the axes in the options.
    fn wnnGraphBuilderReduceProduct(input: WNNOperand, options: WNNReduceOptions) = reduce_product;
    /// The sum over the axes in the options.
    fn wnnGraphBuilderReduceSum(input: WNNOperand, options: WNNReduceOptions) = reduce_sum;
    /// The sum of the squares over the axes in the options.
    fn wnnGraphBuilderReduceSumSquare(input: WNNOperand, options: WNNReduceOptions) = reduce_sum_square;
    /// The index of the least element along the axis, and of the first if several are.
    fn wnnGraphBuilderArgMin(input: WNNOperand, axis: u32, options: WNNArgMinMaxOptions) = arg_min;
    /// The index of the greatest element along the axis, and of the first if several are.
    fn wnnGraphBuilderArgMax(input: WNNOperand, axis: u32, options: WNNArgMinMaxOptions) = arg_max;
    /// The running sum along the axis.
    fn wnnGraphBuilderCumulativeSum(
        input: WNNOperand,
        axis: u32,
        options: WNNCumulativeSumOptions,
    ) = cumulative_sum;
    /// The exponentials, divided by their sum along the axis.
    fn wnnGraphBuilderSoftmax(input: WNNOperand, axis: u32, options: WNNOperatorOptions) = softmax;
}

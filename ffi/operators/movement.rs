//! Operators that rearrange, select or repeat elements.

use webnn_core::graph::{self, Builder, Splits};

use super::convert::{Options, Spreads, WNNOperatorOptions, convert_options};
use super::enums::{WNNInterpolationMode, WNNPaddingMode};
use crate::abi::{Array, Unchecked, WNNBool};
use crate::builder::WNNGraphBuilder;
use crate::operand::{Cause, WNNNumber, WNNOperand, WNNOperandList};

options! {
    /// The options of wnnGraphBuilderGather() and wnnGraphBuilderGatherElements().
    #[mirrors(graph::AxisOptions)]
    pub struct WNNGatherOptions {
        axis: u32,
    }

    /// The options of wnnGraphBuilderScatterElements().
    #[mirrors(graph::AxisOptions)]
    pub struct WNNScatterOptions {
        axis: u32,
    }

    /// The options of wnnGraphBuilderSplit().
    #[mirrors(graph::AxisOptions)]
    pub struct WNNSplitOptions {
        axis: u32,
    }

    /// The options of wnnGraphBuilderPad().
    #[mirrors(graph::PadOptions)]
    pub struct WNNPadOptions {
        #[cfg_attr(codegen, default(Constant))]
        mode: Unchecked<WNNPaddingMode>,
        /// For the constant mode. 0 if absent.
        value: WNNNumber,
    }

    /// The options of wnnGraphBuilderResample2d().
    #[mirrors(graph::Resample2dOptions)]
    pub struct WNNResample2dOptions {
        #[cfg_attr(codegen, default(NearestNeighbor))]
        mode: Unchecked<WNNInterpolationMode>,
        /// The factor for each of the two axes. 1 if absent.
        scales: Array<f32>,
        /// The new size of each of the two axes. Overrides `scales`.
        sizes: Array<u32>,
        /// 2 and 3 if absent.
        axes: Array<u32>,
    }

    /// The options of wnnGraphBuilderReverse().
    #[mirrors(graph::ReverseOptions)]
    pub struct WNNReverseOptions {
        /// All if absent, and none if empty.
        axes: Array<u32>,
    }

    /// The options of wnnGraphBuilderSlice().
    #[mirrors(graph::SliceOptions)]
    pub struct WNNSliceOptions {
        /// One for each axis. 1 if absent.
        strides: Array<u32>,
    }

    /// The options of wnnGraphBuilderTranspose().
    #[mirrors(graph::TransposeOptions)]
    pub struct WNNTransposeOptions {
        /// The input's axis for each axis of the result. If absent, the order is reversed.
        permutation: Array<u32>,
    }

    /// The options of wnnGraphBuilderTriangular().
    #[mirrors(graph::TriangularOptions)]
    pub struct WNNTriangularOptions {
        /// Whether to keep the upper or the lower part.
        #[cfg_attr(codegen, default(true))]
        upper: WNNBool,
        /// How far above the main diagonal the boundary is.
        diagonal: i32,
    }
}

operators! {
    /// The slices along an axis that the indices name. In every gather and scatter, a negative index counts
    /// from the end, and one that is out of range is clamped.
    fn wnnGraphBuilderGather(input: WNNOperand, indices: WNNOperand, options: WNNGatherOptions) = gather;
    /// For each index, the element whose position differs from the index's own only along the axis.
    fn wnnGraphBuilderGatherElements(
        input: WNNOperand,
        indices: WNNOperand,
        options: WNNGatherOptions,
    ) = gather_elements;
    /// The slices whose leading coordinates are in the last axis of `indices`.
    fn wnnGraphBuilderGatherND(
        input: WNNOperand,
        indices: WNNOperand,
        options: WNNOperatorOptions,
    ) = gather_nd;
    /// `input`, with `updates` in the places that wnnGraphBuilderGatherElements() would read.
    fn wnnGraphBuilderScatterElements(
        input: WNNOperand,
        indices: WNNOperand,
        updates: WNNOperand,
        options: WNNScatterOptions,
    ) = scatter_elements;
    /// `input`, with `updates` in the places that wnnGraphBuilderGatherND() would read.
    fn wnnGraphBuilderScatterND(
        input: WNNOperand,
        indices: WNNOperand,
        updates: WNNOperand,
        options: WNNOperatorOptions,
    ) = scatter_nd;
    /// Resizes two axes of an operand of rank 4.
    fn wnnGraphBuilderResample2d(input: WNNOperand, options: WNNResample2dOptions) = resample2d;
    /// Reverses the elements along axes.
    fn wnnGraphBuilderReverse(input: WNNOperand, options: WNNReverseOptions) = reverse;
    /// Reorders the axes.
    fn wnnGraphBuilderTranspose(input: WNNOperand, options: WNNTransposeOptions) = transpose;
    /// Keeps one triangle of the last two axes, and sets the rest to zero.
    fn wnnGraphBuilderTriangular(input: WNNOperand, options: WNNTriangularOptions) = triangular;
}

/// The same elements in a new shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderReshape(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    new_rank: usize,
    new_shape: *const u32,
    options: Option<&WNNOperatorOptions>,
) -> WNNOperand {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let new_shape = unsafe { Array::from_raw(new_rank, new_shape) };
    operator!(builder.reshape(input, new_shape; options))
}

/// Broadcasts to a new shape.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderExpand(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    new_rank: usize,
    new_shape: *const u32,
    options: Option<&WNNOperatorOptions>,
) -> WNNOperand {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let new_shape = unsafe { Array::from_raw(new_rank, new_shape) };
    operator!(builder.expand(input, new_shape; options))
}

/// Repeats the input along each axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderTile(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    repetition_count: usize,
    repetitions: *const u32,
    options: Option<&WNNOperatorOptions>,
) -> WNNOperand {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let repetitions = unsafe { Array::from_raw(repetition_count, repetitions) };
    operator!(builder.tile(input, repetitions; options))
}

/// The range of each axis that has the given start and size, at the strides in the options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderSlice(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    start_count: usize,
    starts: *const u32,
    size_count: usize,
    sizes: *const u32,
    options: Option<&WNNSliceOptions>,
) -> WNNOperand {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let starts = unsafe { Array::from_raw(start_count, starts) };
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let sizes = unsafe { Array::from_raw(size_count, sizes) };
    operator!(builder.slice(input, starts, sizes; options))
}

/// Adds elements at the beginning and the end of each axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderPad(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    beginning_padding_count: usize,
    beginning_padding: *const u32,
    ending_padding_count: usize,
    ending_padding: *const u32,
    options: Option<&WNNPadOptions>,
) -> WNNOperand {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let beginning_padding = unsafe { Array::from_raw(beginning_padding_count, beginning_padding) };
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let ending_padding = unsafe { Array::from_raw(ending_padding_count, ending_padding) };
    operator!(builder.pad(input, beginning_padding, ending_padding; options))
}

/// Joins operands along the axis.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderConcat(
    builder: WNNGraphBuilder,
    input_count: usize,
    inputs: *const WNNOperand,
    axis: u32,
    options: Option<&WNNOperatorOptions>,
) -> WNNOperand {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let inputs = unsafe { Array::from_raw(input_count, inputs) };
    let cause = Cause::earliest(inputs.get("").unwrap_or_default().iter().map(Spreads::cause));
    builder.add(options.map(|options| &options.label), cause, |_| {
        let inputs = inputs.convert("inputs", |input| input.get("the entry")?.valid())?;
        let label = convert_options(options)?;
        Ok(move |builder: &mut Builder| builder.concat(&inputs, axis, &label))
    })
}

/// Cuts an axis into `splitCount` parts of the sizes in `splits`, or of equal size if that is `NULL`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderSplit(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    split_count: usize,
    #[cfg_attr(codegen, or_count)] splits: *const u32,
    options: Option<&WNNSplitOptions>,
) -> WNNOperandList {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let sizes = (!splits.is_null()).then(|| unsafe { Array::from_raw(split_count, splits) });
    builder.add(options.map(|options| &options.common().label), input.cause(), |_| {
        let splits = match &sizes {
            Some(sizes) => Splits::Sizes(sizes.get("splits")?),
            None => Splits::Count(split_count.try_into().unwrap_or(u32::MAX)),
        };
        let (input, options) = (input.get("input")?.valid()?, convert_options(options)?);
        Ok(move |builder: &mut Builder| builder.split(input, splits, &options))
    })
}

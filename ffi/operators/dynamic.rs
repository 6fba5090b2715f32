//! Operators whose arguments are sizes that each dispatch gives.

use webnn_core::Result;
use webnn_core::graph::{Builder, Operand, Size};

use super::convert::{Options, Spreads, WNNOperatorOptions, convert_options};
use super::movement::{WNNResample2dOptions, WNNSliceOptions};
use crate::abi::{Array, WNNStringView};
use crate::builder::WNNGraphBuilder;
use crate::operand::WNNOperand;

/// Converts the arguments that all but one of these operators have. `add` is given the parsed `lists`.
fn convert<'a, O: Options, const N: usize>(
    input: &'a WNNOperand,
    lists: [(&'a Array<WNNStringView>, &str); N],
    options: Option<&O>,
    add: impl FnOnce(&mut Builder, &Operand, [Vec<Size>; N], O::Core) -> Result<Operand>,
) -> Result<impl FnOnce(&mut Builder) -> Result<Operand>> {
    let (input, options) = (input.get("input")?.valid()?, convert_options(options)?);
    let lists = lists.iter().map(|(list, name)| list.convert(name, |text| text.get("the size")));
    let lists = lists.collect::<Result<Vec<_>>>()?;
    Ok(move |builder: &mut Builder| {
        let mut sizes = [const { Vec::new() }; N];
        for (sizes, texts) in sizes.iter_mut().zip(lists) {
            *sizes = texts.into_iter().map(|text| builder.parse_size(text)).collect::<Result<_>>()?;
        }
        add(builder, input, sizes, options)
    })
}

fn label<O: Options>(options: Option<&O>) -> Option<&WNNStringView> {
    options.map(|options| &options.common().label)
}

/// The same elements in a shape that may vary. Each size is text: whole numbers and the names of the inputs'
/// dimensions, joined by `+`, `-`, `*`, `/`, `min(a, b)`, `max(a, b)` and parentheses. A quotient is rounded down,
/// and a name that is no identifier stands in backticks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderDynamicReshape(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    new_rank: usize,
    new_shape: *const WNNStringView,
    options: Option<&WNNOperatorOptions>,
) -> WNNOperand {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let new_shape = unsafe { Array::from_raw(new_rank, new_shape) };
    builder.add(label(options), input.cause(), |_| {
        convert(&input, [(&new_shape, "newShape")], options, |builder, input, [shape], label| {
            builder.dynamic_reshape(input, &shape, &label)
        })
    })
}

/// Broadcasts to a shape that may vary. An axis of the input that varies is not broadcast, even when it is 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderDynamicExpand(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    new_rank: usize,
    new_shape: *const WNNStringView,
    options: Option<&WNNOperatorOptions>,
) -> WNNOperand {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let new_shape = unsafe { Array::from_raw(new_rank, new_shape) };
    builder.add(label(options), input.cause(), |_| {
        convert(&input, [(&new_shape, "newShape")], options, |builder, input, [shape], label| {
            builder.dynamic_expand(input, &shape, &label)
        })
    })
}

/// A slice whose starts and sizes may vary.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderDynamicSlice(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    start_count: usize,
    starts: *const WNNStringView,
    size_count: usize,
    sizes: *const WNNStringView,
    options: Option<&WNNSliceOptions>,
) -> WNNOperand {
    // SAFETY: the caller guarantees that each pointer has as many elements as its count says.
    let (starts, sizes) =
        unsafe { (Array::from_raw(start_count, starts), Array::from_raw(size_count, sizes)) };
    builder.add(label(options), input.cause(), |_| {
        convert(
            &input,
            [(&starts, "starts"), (&sizes, "sizes")],
            options,
            |builder, input, [starts, sizes], options| {
                builder.dynamic_slice(input, &starts, &sizes, &options)
            },
        )
    })
}

/// Resizes two axes to sizes that may vary, which override the scales and the sizes in the options.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderDynamicResample2d(
    builder: WNNGraphBuilder,
    input: WNNOperand,
    new_size_count: usize,
    new_sizes: *const WNNStringView,
    options: Option<&WNNResample2dOptions>,
) -> WNNOperand {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let new_sizes = unsafe { Array::from_raw(new_size_count, new_sizes) };
    builder.add(label(options), input.cause(), |_| {
        convert(&input, [(&new_sizes, "newSizes")], options, |builder, input, [sizes], options| {
            builder.dynamic_resample2d(input, &sizes, &options)
        })
    })
}

/// `length` int32 numbers from `start`, `step` apart. With a length of 1, it turns a size that varies into a
/// value.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphBuilderDynamicRange(
    builder: WNNGraphBuilder,
    start: WNNStringView,
    length: WNNStringView,
    step: i32,
    options: Option<&WNNOperatorOptions>,
) -> WNNOperand {
    builder.add(label(options), None, |_| {
        let (start, length, label) = (start.get("start")?, length.get("length")?, convert_options(options)?);
        Ok(move |builder: &mut Builder| {
            builder.dynamic_range(&builder.parse_size(start)?, &builder.parse_size(length)?, step, &label)
        })
    })
}

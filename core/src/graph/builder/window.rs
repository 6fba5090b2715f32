//! Convolutions and pooling, which slide a window over an image.
//!
//! Sizes are computed in `i128`, which no argument can overflow. A padded image is limited to
//! [`MAX_DIMENSION`] on each side, so that kernels can compute positions in 32 bits.

use super::inference::{Inference, fixed};
use super::{Builder, check};
use crate::Result;
use crate::graph::descriptor::checked_shape;
use crate::graph::invalid::Checked;
use crate::graph::{
    Conv2dOptions, ConvTranspose2dOptions, Convolution, Descriptor, InputLayout, Invalid, MAX_DIMENSION,
    Operand, Operator, Pool2dOptions, PoolOp, RoundingType, Window,
};

const SIDES: [&str; 2] = ["height", "width"];

impl Builder {
    pub fn conv2d(&mut self, input: &Operand, filter: &Operand, options: &Conv2dOptions) -> Result<Operand> {
        let Conv2dOptions { groups, input_layout, filter_layout, .. } = *options;
        let bias = options.bias.as_ref();
        self.node_with_optional("conv2d", &options.label, &[Some(input), Some(filter), bias], || {
            let window = window(&options.padding, &options.strides, &options.dilations)?;
            let [_, channels, height, width] = sizes(input, input_layout.axes());
            let [outputs, actual, rows, columns] = sizes(filter, filter_layout.axes());
            let expected = check::divisible("the number of input channels", channels, "groups", groups)?;
            if actual != expected {
                return Err(Invalid::FilterChannels { actual, expected, channels, groups });
            }
            check::divisible("the number of output channels", outputs, "groups", groups)?;
            check::shape("bias", bias, &[outputs])?;
            let image =
                Slide::new(window, [height, width], [rows, columns])?.positions(RoundingType::Floor)?;
            let result = image_like(input, input_layout, outputs.into(), image)?;
            let (input, filter, bias) = (input.value(), filter.value(), bias.map(Operand::value));
            let convolution =
                Convolution { input, filter, bias, window, groups, input_layout, filter_layout };
            Ok((Operator::Conv2d(convolution), result))
        })
    }

    pub fn conv_transpose2d(
        &mut self,
        input: &Operand,
        filter: &Operand,
        options: &ConvTranspose2dOptions,
    ) -> Result<Operand> {
        let ConvTranspose2dOptions { groups, input_layout, filter_layout, .. } = *options;
        let bias = options.bias.as_ref();
        self.node_with_optional("convTranspose2d", &options.label, &[Some(input), Some(filter), bias], || {
            let window = window(&options.padding, &options.strides, &options.dilations)?;
            let [_, channels, height, width] = sizes(input, input_layout.axes());
            let [group_outputs, actual, rows, columns] = sizes(filter, filter_layout.axes());
            if groups == 0 {
                return Err(Invalid::Zero { name: "groups" });
            }
            if actual != channels {
                return Err(Invalid::FilterChannels { actual, expected: channels, channels, groups });
            }
            fixed_image(input, input_layout, &options.output_sizes)?;
            let image = transposed_image(window, [height, width], [rows, columns], options)?;
            let window = with_short_strides(window, padded(window, image)?);
            let result =
                image_like(input, input_layout, i128::from(group_outputs) * i128::from(groups), image)?;
            check::shape("bias", bias, &[group_outputs * groups])?;
            let (input, filter, bias) = (input.value(), filter.value(), bias.map(Operand::value));
            let convolution =
                Convolution { input, filter, bias, window, groups, input_layout, filter_layout };
            Ok((Operator::ConvTranspose2d(convolution), result))
        })
    }

    /// The specification lets `convTranspose2d` take groups that do not divide its input channels, but
    /// gives that no meaning. So the call succeeds, and a graph that needs its result is refused.
    pub(super) fn check_groups(&self, operator: &Operator) -> Checked<()> {
        if let Operator::ConvTranspose2d(Convolution { input, input_layout, groups, .. }) = *operator {
            let channels = self.values[input.index()].shape[input_layout.axes()[1]];
            check::divisible("the number of input channels", channels, "groups", groups)?;
        }
        Ok(())
    }

    /// Any of the three pooling operators.
    pub fn pool2d(&mut self, op: PoolOp, input: &Operand, options: &Pool2dOptions) -> Result<Operand> {
        let layout = options.layout;
        let infer = || {
            fixed_image(input, layout, &options.output_sizes)?;
            let window = window(&options.padding, &options.strides, &options.dilations)?;
            let [_, channels, height, width] = sizes(input, layout.axes());
            let size = check::positive_pair("windowDimensions", &options.window_dimensions)?;
            let size = size.unwrap_or([height, width]);
            let slide = Slide::new(window, [height, width], size)?;
            let image = match check::positive_pair("outputSizes", &options.output_sizes)? {
                None => slide.positions(options.output_shape_rounding)?,
                Some(actual) => {
                    let [floor, ceil] = [RoundingType::Floor, RoundingType::Ceil].map(|way| slide.count(way));
                    let image = actual.map(i128::from);
                    if image != floor && image != ceil {
                        return Err(Invalid::OutputSizeRounding { actual, floor, ceil });
                    }
                    image
                }
            };
            let result = image_like(input, layout, channels.into(), image)?;
            let window = with_short_strides(window, slide.padded);
            let found = Inference {
                rounds_up: options.output_shape_rounding == RoundingType::Ceil,
                is_global: options.window_dimensions.is_none(),
                ..Inference::default()
            };
            Ok((Operator::Pool2d { op, input: input.value(), size, window, layout }, vec![result], found))
        };
        Ok(self.node_with_sizes(op.name(), &options.label, &[Some(input)], infer)?.swap_remove(0))
    }
}

/// A window on a padded image, each as a height and a width.
struct Slide {
    padded: [i128; 2],
    dilated: [i128; 2],
    strides: [u32; 2],
}

impl Slide {
    fn new(window: Window, image: [u32; 2], size: [u32; 2]) -> Checked<Self> {
        let padded = padded(window, image.map(i128::from))?;
        Ok(Self { padded, dilated: dilated(window, size), strides: window.strides })
    }

    /// How many positions the window takes, which may come out as less than one.
    fn count(&self, rounding: RoundingType) -> [i128; 2] {
        [0, 1].map(|side| {
            let stride = i128::from(self.strides[side]);
            let overhang = if rounding == RoundingType::Ceil { stride - 1 } else { 0 };
            (self.padded[side] - self.dilated[side] + overhang).div_euclid(stride) + 1
        })
    }

    fn positions(&self, rounding: RoundingType) -> Checked<[i128; 2]> {
        let count = self.count(rounding);
        count.iter().position(|&count| count < 1).map_or(Ok(count), |side| {
            Err(Invalid::WindowTooLarge {
                side: SIDES[side],
                window: self.dilated[side],
                padded: self.padded[side],
            })
        })
    }
}

/// Refuses `outputSizes` for an image whose size varies, since fixed numbers suit only one size.
fn fixed_image(input: &Operand, layout: InputLayout, output_sizes: &Option<Vec<u32>>) -> Checked<()> {
    match output_sizes {
        Some(_) => {
            fixed("an image with outputSizes", &[2, 3].map(|axis| input.sizes()[layout.axes()[axis]].clone()))
        }
        None => Ok(()),
    }
}

fn window(
    padding: &Option<Vec<u32>>,
    strides: &Option<Vec<u32>>,
    dilations: &Option<Vec<u32>>,
) -> Checked<Window> {
    Ok(Window {
        padding: check::array("padding", padding)?.unwrap_or([0; 4]),
        strides: check::positive_pair("strides", strides)?.unwrap_or([1; 2]),
        dilations: check::positive_pair("dilations", dilations)?.unwrap_or([1; 2]),
    })
}

fn sizes(operand: &Operand, axes: [usize; 4]) -> [u32; 4] {
    axes.map(|axis| operand.shape()[axis])
}

fn padding(window: Window, side: usize) -> i128 {
    i128::from(window.padding[2 * side]) + i128::from(window.padding[2 * side + 1])
}

fn padded(window: Window, image: [i128; 2]) -> Checked<[i128; 2]> {
    let padded = [0, 1].map(|side| image[side] + padding(window, side));
    match padded.iter().position(|&size| size > MAX_DIMENSION.into()) {
        Some(side) => Err(Invalid::PaddedTooLarge { side: SIDES[side], size: padded[side] }),
        None => Ok(padded),
    }
}

/// A stride past the padded image means the same as one to its end, but could overflow an index.
fn with_short_strides(window: Window, padded: [i128; 2]) -> Window {
    Window { strides: [0, 1].map(|side| padded[side].clamp(1, window.strides[side].into()) as u32), ..window }
}

fn dilated(window: Window, size: [u32; 2]) -> [i128; 2] {
    [0, 1].map(|side| i128::from(size[side] - 1) * i128::from(window.dilations[side]) + 1)
}

/// The height and the width of the result of `convTranspose2d`.
fn transposed_image(
    window: Window,
    image: [u32; 2],
    size: [u32; 2],
    options: &ConvTranspose2dOptions,
) -> Checked<[i128; 2]> {
    let (strides, dilated) = (window.strides, dilated(window, size));
    let least = [0, 1].map(|side| {
        i128::from(image[side] - 1) * i128::from(strides[side]) + dilated[side] - padding(window, side)
    });
    let greatest = [0, 1].map(|side| least[side] + i128::from(strides[side]) - 1);
    let padding = check::array("outputPadding", &options.output_padding)?.unwrap_or([0; 2]);
    let (result, refusal) = match check::positive_pair("outputSizes", &options.output_sizes)? {
        Some(actual) => (actual.map(i128::from), Invalid::OutputSizeRange { actual, least, greatest }),
        None => (
            [0, 1].map(|side| least[side] + i128::from(padding[side])),
            Invalid::OutputPadding { padding, strides },
        ),
    };
    if (0..2).any(|side| !(least[side]..=greatest[side]).contains(&result[side])) {
        return Err(refusal);
    }
    Ok(result)
}

/// A batch like `input` of images with other sizes.
fn image_like(
    input: &Operand,
    layout: InputLayout,
    channels: i128,
    [height, width]: [i128; 2],
) -> Checked<Descriptor> {
    let mut shape = [0; 4];
    for (axis, size) in layout.axes().into_iter().zip([input.shape()[0].into(), channels, height, width]) {
        shape[axis] = size;
    }
    Ok(input.with_shape(checked_shape(shape.into_iter())?))
}

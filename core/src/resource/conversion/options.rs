//! The options of a conversion.

use super::Ycbcr;
use crate::graph::InputLayout;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ConversionDirection {
    /// Resizes, applies `srgb`, orders the channels, then applies the matrix and the bias.
    #[default]
    TextureToTensor,
    /// Resizes, applies the matrix and the bias, orders the channels, then applies `srgb`. Channels that
    /// the tensor does not give are those of (0, 0, 0, 1).
    TensorToTexture,
}

/// The order of the colours in the tensor.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ChannelOrder {
    #[default]
    Rgba,
    Bgra,
}

/// What to do to red, green and blue, besides what an sRGB format does itself: a texture's colours are
/// those that a shader would sample or output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Srgb {
    #[default]
    Keep,
    /// From linear to sRGB.
    Encode,
    /// From sRGB to linear.
    Decode,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Filter {
    #[default]
    Linear,
    Nearest,
}

/// A rectangle of texels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

impl Region {
    pub(super) fn is_inside(self, image: [u32; 2]) -> bool {
        (0..2).all(|axis| {
            self.size[axis] > 0 && self.origin[axis].saturating_add(self.size[axis]) <= image[axis]
        })
    }
}

/// How a [`Conversion`](super::Conversion) maps a region of a texture to one image of a tensor.
#[derive(Clone, Copy, Debug)]
pub struct ConversionOptions<'a> {
    pub label: &'a str,
    pub direction: ConversionDirection,
    /// By default the whole texture. It is resized to or from the tensor's height and width.
    pub region: Option<Region>,
    pub filter: Filter,
    /// The tensor has rank 4, or rank 3 without the batch.
    pub layout: InputLayout,
    pub batch_index: u32,
    /// The first of the tensor's channels that takes part.
    pub channel_offset: u32,
    /// From 1 to 4. By default as many as there are from the offset on.
    pub channel_count: Option<u32>,
    pub channel_order: ChannelOrder,
    pub srgb: Srgb,
    /// Row `i` gives channel `i` of the result.
    pub matrix: [[f32; 4]; 4],
    pub bias: [f32; 4],
}

impl Default for ConversionOptions<'_> {
    fn default() -> Self {
        Self {
            label: "",
            direction: ConversionDirection::default(),
            region: None,
            filter: Filter::default(),
            layout: InputLayout::Nchw,
            batch_index: 0,
            channel_offset: 0,
            channel_count: None,
            channel_order: ChannelOrder::default(),
            srgb: Srgb::default(),
            matrix: std::array::from_fn(|row| std::array::from_fn(|column| f32::from(row == column))),
            bias: [0.0; 4],
        }
    }
}

/// All options of a conversion. It extends [`ConversionOptions`], which cannot gain fields without breaking
/// its users.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ConversionSettings<'a> {
    pub options: ConversionOptions<'a>,
    /// The part of the tensor's image to or from which the texture's region is resized. By default all of it.
    pub tensor_region: Option<Region>,
    /// Applies only to a conversion to a tensor. If set, the tensor's pixels outside `tensor_region` copy the
    /// nearest pixel inside it, instead of keeping their contents. The texture's region may then also extend
    /// beyond the texture, whose edge texels repeat.
    pub clamp_edges: bool,
    /// For NV12 and P010, which are read and written as RGB. Other formats ignore it.
    pub ycbcr: Ycbcr,
}

impl<'a> From<ConversionOptions<'a>> for ConversionSettings<'a> {
    fn from(options: ConversionOptions<'a>) -> Self {
        Self { options, ..Self::default() }
    }
}

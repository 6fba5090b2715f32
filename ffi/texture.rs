//! The caller's textures, and conversions between them and tensors.

use webnn_core::{
    ChannelOrder, Conversion, ConversionDirection, ConversionOptions, ConversionSettings, Filter, Region,
    Result, Srgb, Texture,
};

use crate::abi::{
    Array, Chain, Extension, Handle, In, Unchecked, WNNBool, WNNChainedStruct, WNNSType, WNNStringView,
    type_error,
};
use crate::context::{Child, Named, WNNContext};
use crate::encoder::WNNCommandEncoder;
use crate::error::WNNStatus;
use crate::operators::enums::WNNInputOperandLayout;
use crate::tensor::WNNTensor;
use crate::ycbcr::WNNConversionYcbcr;

/// One mip level of one layer of the caller's texture. It belongs to one queue at a time.
pub type WNNTexture = Handle<Child<Texture>>;

/// A conversion between a region of a texture and an image in a tensor, ready to be recorded.
pub type WNNConversion = Handle<Child<Conversion>>;

impl Named for Texture {
    const NAME: &str = "texture";
}

impl Named for Conversion {
    const NAME: &str = "conversion";
}

c_enum! {
    /// Whether a conversion writes the tensor or the texture.
    #[mirrors(ConversionDirection)]
    pub enum WNNConversionDirection {
        /// It resizes, applies `srgb`, orders the channels, then applies the colour matrix. The texture must
        /// allow sampling, and may have any format that is read as floats.
        TextureToTensor = 1,
        /// It resizes, applies the colour matrix, orders the channels, then applies `srgb`. Channels that the
        /// tensor lacks are taken from (0, 0, 0, 1). The texture must be a copy destination or a native
        /// storage image. Its format must be RGBA8 or BGRA8 (unorm or sRGB), RGB10A2, R11G11B10F, RGBA16F,
        /// RGBA32F, RG8, RG16F, R8, R16F or R32F. Vulkan and Direct3D also allow R16 and RG16, and Vulkan
        /// allows NV12 and P010.
        TensorToTexture = 2,
    }
}

c_enum! {
    /// How a conversion resizes. Pixel centres lie at half-integer coordinates.
    #[mirrors(Filter)]
    pub enum WNNFilterMode {
        Nearest = 1,
        Linear = 2,
    }
}

c_enum! {
    /// The order of the colours in a tensor.
    #[mirrors(ChannelOrder)]
    pub enum WNNChannelOrder {
        Rgba = 1,
        Bgra = 2,
    }
}

c_enum! {
    /// The sRGB transfer that a conversion applies to red, green and blue. It comes on top of the one that an
    /// sRGB texture format applies when a shader samples or writes it.
    #[mirrors(Srgb)]
    pub enum WNNSrgbMode {
        Keep = 1,
        /// From linear to sRGB.
        Encode = 2,
        /// From sRGB to linear.
        Decode = 3,
    }
}

/// A rectangle of texels.
#[repr(C)]
pub struct WNNRegion {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

impl WNNRegion {
    fn convert(&self) -> Region {
        Region { origin: [self.x, self.y], size: [self.width, self.height] }
    }
}

/// Extends @ref WNNConversionDescriptor. Converts only a region of the tensor. Use it when the tensor is
/// larger than the picture, as when a network needs sizes that are multiples of 16.
#[repr(C)]
pub struct WNNConversionWindow<'a> {
    chain: WNNChainedStruct,
    /// The region of the tensor's image that corresponds to the texture's region. `NULL` means the whole
    /// image.
    tensor_region: Option<&'a WNNRegion>,
    /// Whether a conversion to a tensor pads by repeating the edges. If true, pixels outside `tensorRegion`
    /// get the value of the nearest pixel inside, and the texture's region may extend past the texture, whose
    /// last texels then repeat. If false, pixels outside `tensorRegion` keep their contents.
    clamp_edges: WNNBool,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNConversionWindow<'_> {
    const S_TYPE: WNNSType = WNNSType::ConversionWindow;
}

/// The argument of wnnContextCreateConversion().
#[cfg_attr(codegen, extensions(WNNConversionWindow, WNNConversionYcbcr))]
#[repr(C)]
pub struct WNNConversionDescriptor<'a> {
    next_in_chain: Chain,
    label: WNNStringView,
    texture: WNNTexture,
    /// Its data type is float32, float16 or uint8, where 255 stands for 1. It has rank 4, or rank 3 without
    /// the batch.
    tensor: WNNTensor,
    #[cfg_attr(codegen, default(TextureToTensor))]
    direction: Unchecked<WNNConversionDirection>,
    /// The region of the texture that is resized to or from the tensor's height and width. `NULL` means the
    /// whole texture.
    region: Option<&'a WNNRegion>,
    #[cfg_attr(codegen, default(Linear))]
    filter: Unchecked<WNNFilterMode>,
    #[cfg_attr(codegen, default(Nchw))]
    layout: Unchecked<WNNInputOperandLayout>,
    batch_index: u32,
    /// The first of the tensor's channels to convert. Channels that are not converted keep their contents.
    channel_offset: u32,
    /// How many channels to convert, up to 4. With 0, all from the offset on.
    channel_count: u32,
    #[cfg_attr(codegen, default(Rgba))]
    channel_order: Unchecked<WNNChannelOrder>,
    #[cfg_attr(codegen, default(Keep))]
    srgb: Unchecked<WNNSrgbMode>,
    /// `NULL`, or 20 numbers: for each channel of the result, four weights and a bias.
    color_matrix: Array<f32>,
}

impl WNNConversionDescriptor<'_> {
    fn settings(&self) -> Result<ConversionSettings<'_>> {
        let extensions = self
            .next_in_chain
            .accept("WNNConversionDescriptor", &[WNNSType::ConversionWindow, WNNSType::ConversionYcbcr])?;
        let mut options = ConversionOptions {
            label: self.label.get("label")?,
            direction: self.direction.or_default("direction")?,
            region: self.region.map(WNNRegion::convert),
            filter: self.filter.or_default("filter")?,
            layout: self.layout.or_default("layout")?,
            batch_index: self.batch_index,
            channel_offset: self.channel_offset,
            channel_count: (self.channel_count != 0).then_some(self.channel_count),
            channel_order: self.channel_order.or_default("channelOrder")?,
            srgb: self.srgb.or_default("srgb")?,
            ..ConversionOptions::default()
        };
        if let Some(numbers) = self.color_matrix.optional("colorMatrix")? {
            if numbers.len() != 20 {
                return Err(type_error(format!("colorMatrix has {} numbers, not 20", numbers.len())));
            }
            for (index, &[r, g, b, a, bias]) in numbers.as_chunks().0.iter().enumerate() {
                (options.matrix[index], options.bias[index]) = ([r, g, b, a], bias);
            }
        }
        let mut settings = ConversionSettings::from(options);
        if let Some(window) = extensions.get::<WNNConversionWindow>() {
            settings.tensor_region = window.tensor_region.map(WNNRegion::convert);
            settings.clamp_edges = window.clamp_edges.get("clampEdges")?;
        }
        settings.ycbcr = extensions.get().map(WNNConversionYcbcr::convert).transpose()?.unwrap_or_default();
        Ok(settings)
    }
}

/// Prepares a conversion. The first one for a data type, direction and output format compiles a kernel.
/// Later ones are cheap enough to create in every frame.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCreateConversion(
    context: WNNContext,
    descriptor: In<WNNConversionDescriptor>,
) -> WNNConversion {
    context.call(|context| {
        let descriptor = descriptor.get("descriptor")?;
        let (texture, tensor) = (descriptor.texture.get("texture")?, descriptor.tensor.get("tensor")?);
        Ok(Child::new(context, context.create_conversion_with(texture, tensor, &descriptor.settings()?)?))
    })
}

/// The label from the descriptor.
#[unsafe(no_mangle)]
pub extern "C" fn wnnConversionGetLabel(conversion: WNNConversion) -> WNNStringView {
    conversion.call(|conversion| Ok(WNNStringView::new(conversion.label())))
}

/// Records a conversion.
#[unsafe(no_mangle)]
pub extern "C" fn wnnCommandEncoderConvert(
    encoder: WNNCommandEncoder,
    conversion: WNNConversion,
) -> WNNStatus {
    encoder.record(|encoder| encoder.convert(conversion.get("conversion")?))
}

/// The label from the descriptor.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTextureGetLabel(texture: WNNTexture) -> WNNStringView {
    texture.call(|texture| Ok(WNNStringView::new(texture.label())))
}

/// The width of the mip level.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTextureGetWidth(texture: WNNTexture) -> u32 {
    texture.call(|texture| Ok(texture.info().size[0]))
}

/// The height of the mip level.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTextureGetHeight(texture: WNNTexture) -> u32 {
    texture.call(|texture| Ok(texture.info().size[1]))
}

/// Releases the library's hold on the caller's texture once the submitted work is done. Any later use is
/// refused.
///
/// Ownership: unchanged. The handle still has to be released.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnTextureDestroy(texture: WNNTexture) -> WNNStatus {
    texture.call(|texture| {
        texture.destroy();
        Ok(())
    })
}

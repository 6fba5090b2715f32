//! Checks the settings of a conversion, and makes the uniform buffers of its kernels from them.

use super::{ChannelOrder, ConversionDirection, ConversionSettings, Filter, Region};
use crate::Result;
use crate::error::refuse;
use crate::graph::InputLayout;
use crate::kernel::texture::{Converter, MAX_SIDE, Parameters, Planes};
use crate::resource::{Tensor, Texture};

/// WebGPU's alignment of the rows in a copy to a texture.
const ROW_ALIGNMENT: u32 = 256;

/// Fills in all parameters except those that `divide_work` sets. `lead` is the tensor's byte offset within
/// its binding.
pub(super) fn parameters(
    texture: &Texture,
    tensor: &Tensor,
    lead: u64,
    &ConversionSettings { ref options, tensor_region, clamp_edges, ycbcr }: &ConversionSettings<'_>,
) -> Result<Parameters> {
    let (name, descriptor, full) = (tensor.name(), tensor.descriptor(), texture.info().size);
    let (batches, [a, b, c]) = match descriptor.shape[..] {
        [a, b, c] => (1, [a, b, c]),
        [batches, a, b, c] => (batches, [a, b, c]),
        _ => refuse!(Type, "{name} is {descriptor}, but must have rank 3 or 4"),
    };
    let (channels, image_size, channel_stride, pixel_stride) = match options.layout {
        InputLayout::Nchw => (a, [c, b], b * c, 1),
        InputLayout::Nhwc => (c, [b, a], 1, c),
    };
    let (first_channel, batch) = (options.channel_offset, options.batch_index);
    let available = channels.saturating_sub(first_channel).min(4);
    let channel_count = options.channel_count.unwrap_or(available);
    if !(1..=available).contains(&channel_count) {
        refuse!(
            Type,
            "cannot convert {channel_count} channels from {first_channel} on: {name} has {channels}, a texel 4"
        );
    }
    if batch >= batches {
        refuse!(Type, "the batch index is {batch}, but {name} holds {batches} images");
    }
    if clamp_edges && options.direction == ConversionDirection::TensorToTexture {
        refuse!(Type, "only a conversion to a tensor can clamp its edges");
    }
    let window = tensor_region.unwrap_or(Region { origin: [0; 2], size: image_size });
    if !window.is_inside(image_size) {
        let Region { origin, size } = window;
        refuse!(
            Type,
            "a region of {size:?} at {origin:?} is empty or not inside the {image_size:?} of {name}"
        );
    }
    let region @ Region { origin, size } = options.region.unwrap_or(Region { origin: [0; 2], size: full });
    if !(if clamp_edges { Region { origin, size: size.map(|side| side.min(1)) } } else { region })
        .is_inside(full)
    {
        refuse!(Type, "a region of {size:?} at {origin:?} is empty or not inside {texture:?}");
    }
    if size.iter().chain(&image_size).any(|&side| side > MAX_SIDE) {
        refuse!(Type, "a region of {size:?} or an image of {image_size:?} has a side above {MAX_SIDE}");
    }

    let (writes, bits) = (
        options.direction == ConversionDirection::TensorToTexture,
        texture.format().and_then(|format| format.ycbcr_bits()),
    );
    let splits_chroma = |axis: usize| {
        let end = origin[axis] + size[axis];
        origin[axis] % 2 == 1 || end % 2 == 1 && end != full[axis]
    };
    if writes && bits.is_some() && (0..2).any(splits_chroma) {
        refuse!(
            Type,
            "a region of {size:?} at {origin:?} splits the chroma samples of {texture:?}: use even numbers"
        );
    }

    let (mut matrix, mut bias) = (options.matrix, options.bias);
    if !matrix.as_flattened().iter().chain(&bias).all(|value| value.is_finite()) {
        refuse!(Type, "the matrix and the bias must be finite");
    }
    match (options.channel_order, options.direction) {
        (ChannelOrder::Rgba, _) => {}
        (ChannelOrder::Bgra, ConversionDirection::TextureToTensor) => {
            matrix.iter_mut().for_each(|row| row.swap(0, 2))
        }
        (ChannelOrder::Bgra, ConversionDirection::TensorToTexture) => {
            matrix.swap(0, 2);
            bias.swap(0, 2);
        }
    }
    Ok(Parameters {
        matrix,
        bias,
        region_origin: origin,
        region_size: size,
        image_size,
        first_element: lead as u32 * 8 / descriptor.data_type.bits() + batch * a * b * c,
        channels,
        first_channel,
        channel_count,
        channel_stride,
        pixel_stride,
        srgb: options.srgb as u32,
        nearest: u32::from(options.filter == Filter::Nearest),
        window_origin: window.origin,
        window_size: window.size,
        last_texel: full.map(|side| side - 1),
        clamps: clamp_edges.into(),
        color_model: bits
            .map(|bits| if writes { ycbcr.encoding(bits) } else { ycbcr.decoding(bits) })
            .unwrap_or_default(),
        siting: ycbcr.siting.offset(),
        ..Parameters::default()
    })
}

/// Sets the parameters that divide the work among invocations. Returns the row pitch in bytes, if the
/// converter writes through a buffer.
pub(super) fn divide_work(p: &mut Parameters, converter: Converter) -> Option<u32> {
    let Some(format) = converter.output else {
        let (per_word, pixels) = (32 / converter.data_type.bits(), p.image_size[0] * p.image_size[1]);
        let first = p.first_element + p.first_channel * p.channel_stride;
        let last = first + (p.channel_count - 1) * p.channel_stride + (pixels - 1) * p.pixel_stride;
        (p.words, p.invocations) = (first / per_word, last / per_word - first / per_word + 1);
        return None;
    };
    let scale = if converter.planes == Planes::Chroma { 2 } else { 1 };
    (p.plane_origin, p.plane_size) =
        (p.region_origin.map(|at| at / scale), p.region_size.map(|side| side.div_ceil(scale)));
    let (&[width, height], texel_bytes) = (&p.plane_size, format.plane(converter.planes).texel_bytes());
    if converter.stores {
        p.invocations = width * height;
        return None;
    }
    let row_bytes = (width * texel_bytes).next_multiple_of(ROW_ALIGNMENT);
    (p.words, p.invocations) = (row_bytes / 4, width.div_ceil(4u32.div_ceil(texel_bytes)) * height);
    Some(row_bytes)
}

//! A prepared conversion between a texture and a tensor.

use std::fmt;
use std::sync::Arc;

use super::bind_groups::Key;
use super::{Memory, Named, Pipeline, Purpose, Store, Tensor, Texture};
use crate::error::refuse;
use crate::gpu::{Dispatch, Entry, Op};
use crate::graph::{DataType, InputLayout};
use crate::kernel::texture::{Converter, MAX_SIDE, Parameters};
use crate::{Error, ErrorKind, Result};

/// WebGPU's alignment of the rows in a copy to a texture.
const ROW_ALIGNMENT: u32 = 256;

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
    fn is_inside(self, image: [u32; 2]) -> bool {
        (0..2).all(|axis| {
            self.size[axis] > 0 && self.origin[axis].saturating_add(self.size[axis]) <= image[axis]
        })
    }
}

/// How a [`Conversion`] maps a region of a texture to one image of a tensor.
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

/// [`ConversionOptions`], which cannot grow, and the options that have come since.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct ConversionSettings<'a> {
    pub options: ConversionOptions<'a>,
    /// The part of the tensor's image to or from which the texture's region is resized. By default all of it.
    pub tensor_region: Option<Region>,
    /// For a conversion to a tensor: its pixels outside `tensor_region` take the nearest inside, where otherwise
    /// they keep their contents, and the texture's region may reach past its last texels, which then repeat.
    pub clamp_edges: bool,
}

impl<'a> From<ConversionOptions<'a>> for ConversionSettings<'a> {
    fn from(options: ConversionOptions<'a>) -> Self {
        Self { options, ..Self::default() }
    }
}

/// A conversion between a texture and a tensor of float32, float16 or uint8, ready to be recorded.
/// A uint8 stands for its value divided by 255.
#[derive(Clone)]
pub struct Conversion(Arc<Inner>);

struct Inner {
    label: String,
    texture: Texture,
    tensor: Tensor,
    pipeline: Arc<Pipeline>,
    parameters: Parameters,
    uniforms: Arc<Memory>,
    /// The offset and size of the tensor's binding, which starts at an aligned offset before it.
    binding: (u64, u64),
    /// The bytes from one row of texels to the next, if it writes the texture.
    row_bytes: Option<u32>,
}

impl Conversion {
    /// The caller goes on to write [`Self::uniforms`].
    pub(crate) fn new(
        store: &Arc<Store>,
        texture: &Texture,
        tensor: &Tensor,
        settings @ ConversionSettings { options, .. }: &ConversionSettings<'_>,
    ) -> Result<Self> {
        texture.resource.check(store)?;
        tensor.check(store)?;
        let converter = converter(texture, tensor, options.direction)?;
        let lead = tensor.offset() % u64::from(store.target().offset_alignment);
        let binding = (tensor.offset() - lead, lead + tensor.padded_byte_length());
        let mut parameters = parameters(texture, tensor, lead, settings)?;
        let row_bytes = divide_work(&mut parameters, converter);
        let (needs, limit) =
            (binding.1.max(rows_size(&parameters, row_bytes)), store.target().max_binding_bytes);
        if needs > limit {
            refuse!(
                Type,
                "the conversion needs a binding of {needs} bytes, but the device's limit is {limit}"
            );
        }

        let queue = tensor.buffer().resource.queue.load(std::sync::atomic::Ordering::Relaxed);
        let conversion = Self(Arc::new(Inner {
            label: options.label.to_owned(),
            texture: texture.clone(),
            tensor: tensor.clone(),
            pipeline: store.converter(converter)?,
            parameters,
            uniforms: Memory::allocate(
                store,
                "conversion",
                size_of::<Parameters>() as u64,
                Purpose::Scratch,
                queue,
            )?,
            binding,
            row_bytes,
        }));
        if row_bytes.is_none() {
            // Only the device knows which of its formats hold integers.
            let (image, data) = (texture.resource.pin()?, tensor.buffer().resource.pin()?);
            conversion.dispatch(store.lane(queue), &data, &image).map_err(|error| match error.kind() {
                ErrorKind::Unknown if store.gpu.check().is_ok() => {
                    let name = texture.resource.name();
                    Error::new(
                        ErrorKind::NotSupported,
                        format_args!("{name} cannot be read as floats: {error}"),
                    )
                }
                _ => error,
            })?;
        }
        Ok(conversion)
    }

    pub fn label(&self) -> &str {
        &self.0.label
    }

    pub fn texture(&self) -> &Texture {
        &self.0.texture
    }

    pub fn tensor(&self) -> &Tensor {
        &self.0.tensor
    }

    /// The same for all clones, and for nothing else that is alive.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// The uniform buffer, and what it has to hold.
    pub(crate) fn uniforms(&self) -> (&Arc<Memory>, &[u8]) {
        (&self.0.uniforms, bytemuck::bytes_of(&self.0.parameters))
    }

    /// The size of the buffer from which it copies rows to the texture, if it writes the texture.
    pub(crate) fn rows_size(&self) -> Option<u64> {
        self.0.row_bytes.map(|_| rows_size(&self.0.parameters, self.0.row_bytes))
    }

    /// Runs the kernel. `other` is the texture, or the buffer of rows if there is one.
    pub(crate) fn dispatch(&self, lane: usize, data: &Memory, other: &Memory) -> Result<Dispatch> {
        let Inner { texture, pipeline, uniforms, binding, parameters, .. } = &*self.0;
        let (store, places) = (&texture.resource.store, [&**uniforms, data, other]);
        let key = Key {
            graph: None,
            lane,
            outer: true,
            places: places.map(|place| place.cache_as(0)).into_iter().collect(),
        };
        let groups = store.bind_groups.get_or_create(key, || {
            let entries = [
                Entry::Buffer(uniforms.range(0, uniforms.size)),
                Entry::Buffer(data.range(binding.0, binding.1)),
                self.rows_size()
                    .map_or(Entry::Texture(other.object.clone()), |size| Entry::Buffer(other.range(0, size))),
            ];
            Ok([store.gpu.create(|device| device.create_bind_group(lane, &pipeline.object, &entries))?]
                .into())
        })?;
        Ok(Dispatch {
            pipeline: pipeline.object.clone(),
            bind_group: groups[0].clone(),
            workgroups: Converter::workgroups(parameters.invocations),
            label: store.debug_labels.then(|| Named("conversion", self.label()).to_string().into()),
        })
    }

    /// Copies the rows that the kernel wrote into the texture.
    pub(crate) fn copy(&self, rows: &Memory, texture: &Memory) -> Op {
        Op::CopyToTexture {
            source: rows.object.clone(),
            row_bytes: self.0.row_bytes.unwrap_or_default(),
            texture: texture.object.clone(),
            origin: self.0.parameters.region_origin,
            size: self.0.parameters.region_size,
        }
    }
}

impl fmt::Debug for Conversion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {:?} and {:?}", Named("conversion", self.label()), self.texture(), self.tensor())
    }
}

impl Store {
    /// The pipeline of a converter, which is kept, so that a conversion can be prepared for each frame.
    fn converter(&self, converter: Converter) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = self.converters.lock().get(&converter) {
            return Ok(pipeline.clone());
        }
        let pipeline = self.compile("a conversion", &converter.module())?;
        Ok(self.converters.lock().entry(converter).or_insert_with(|| pipeline.clone()).clone())
    }
}

fn converter(texture: &Texture, tensor: &Tensor, direction: ConversionDirection) -> Result<Converter> {
    let (name, info, data_type) = (texture.resource.name(), texture.info(), tensor.descriptor().data_type);
    if tensor.is_constant() || !matches!(data_type, DataType::Float32 | DataType::Float16 | DataType::Uint8) {
        refuse!(Type, "{} must be float32, float16 or uint8, and not a constant", tensor.name());
    }
    let output = match direction {
        ConversionDirection::TextureToTensor if info.sampled => None,
        ConversionDirection::TextureToTensor => {
            refuse!(Type, "{name} needs the usage of a sampled texture to be read")
        }
        _ if !info.copy_destination => {
            refuse!(Type, "{name} needs the usage of a copy destination to be written")
        }
        _ if texture.format().is_some() => texture.format(),
        _ => refuse!(
            NotSupported,
            "the format of {name} cannot be written: use RGBA8 or BGRA8 (unorm or sRGB), RGB10A2, R11G11B10F, \
             RGBA16F, RGBA32F, RG8, RG16F, R8, R16F or R32F"
        ),
    };
    Ok(Converter { data_type, output })
}

/// All but the division of the work. `lead` is how far into its binding the tensor starts.
fn parameters(
    texture: &Texture,
    tensor: &Tensor,
    lead: u64,
    &ConversionSettings { ref options, tensor_region, clamp_edges }: &ConversionSettings<'_>,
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
        ..Parameters::default()
    })
}

/// Completes `p`. Returns the bytes from one row of texels to the next, for a converter that writes them.
fn divide_work(p: &mut Parameters, converter: Converter) -> Option<u32> {
    let Some(format) = converter.output else {
        let (per_word, pixels) = (32 / converter.data_type.bits(), p.image_size[0] * p.image_size[1]);
        let first = p.first_element + p.first_channel * p.channel_stride;
        let last = first + (p.channel_count - 1) * p.channel_stride + (pixels - 1) * p.pixel_stride;
        (p.words, p.invocations) = (first / per_word, last / per_word - first / per_word + 1);
        return None;
    };
    let ([width, height], texel_bytes) = (p.region_size, format.texel_bytes());
    let row_bytes = (width * texel_bytes).next_multiple_of(ROW_ALIGNMENT);
    (p.words, p.invocations) = (row_bytes / 4, width.div_ceil(4u32.div_ceil(texel_bytes)) * height);
    Some(row_bytes)
}

fn rows_size(parameters: &Parameters, row_bytes: Option<u32>) -> u64 {
    u64::from(row_bytes.unwrap_or(0)) * u64::from(parameters.region_size[1])
}

//! A prepared conversion between a texture and a tensor.

mod options;
mod parameters;
mod ycbcr;

use std::fmt;
use std::sync::Arc;

pub use options::{
    ChannelOrder, ConversionDirection, ConversionOptions, ConversionSettings, Filter, Region, Srgb,
};
use parameters::{divide_work, parameters};
pub use ycbcr::{ChromaSiting, ColorModel, ColorRange, Ycbcr};

use super::bind_groups::Key;
use super::{CompiledShader, Memory, Named, Purpose, Store, Tensor, Texture};
use crate::error::refuse;
use crate::gpu::{Dispatch, Dispatches, Entry, Op};
use crate::graph::DataType;
use crate::kernel::texture::{Converter, Parameters, Planes};
use crate::{Error, ErrorKind, Result};

/// A conversion between a texture and a tensor of float32, float16 or uint8, ready to be recorded.
/// A uint8 stands for its value divided by 255.
#[derive(Clone)]
pub struct Conversion(Arc<ConversionInner>);

struct ConversionInner {
    label: String,
    texture: Texture,
    tensor: Tensor,
    /// The tensor's binding starts at an aligned offset, which may be before the tensor.
    binding_offset: u64,
    binding_size: u64,
    parts: Vec<ConversionPart>,
}

/// One dispatch. A conversion has one for each plane that it writes, or one that reads them all.
pub(crate) struct ConversionPart {
    converter: Converter,
    pipeline: Arc<CompiledShader>,
    parameters: Parameters,
    uniforms: Arc<Memory>,
    /// The row pitch in bytes, if the texture is written through a buffer.
    row_bytes: Option<u32>,
}

impl ConversionPart {
    /// The size of the buffer through which the texture is written, if there is one.
    pub fn rows_size(&self) -> Option<u64> {
        self.row_bytes.map(|bytes| u64::from(bytes) * u64::from(self.parameters.plane_size[1]))
    }
}

impl Conversion {
    /// The caller must write [`Self::uniforms`] before the conversion runs.
    pub(crate) fn new(
        store: &Arc<Store>,
        texture: &Texture,
        tensor: &Tensor,
        settings @ ConversionSettings { options, .. }: &ConversionSettings<'_>,
    ) -> Result<Self> {
        texture.resource.check(store)?;
        tensor.check(store)?;
        match options.direction {
            ConversionDirection::TextureToTensor => tensor.buffer().resource.check_writable()?,
            ConversionDirection::TensorToTexture => texture.resource.check_writable()?,
        }
        let converters = converters(texture, tensor, options.direction)?;
        let lead = tensor.offset() % u64::from(store.target().offset_alignment);
        let (binding_offset, binding_size) = (tensor.offset() - lead, lead + tensor.padded_byte_length());
        let shared = parameters(texture, tensor, lead, settings)?;
        let queue = tensor.buffer().resource.queue.load(std::sync::atomic::Ordering::Relaxed);
        let part = |converter| {
            let mut parameters = shared;
            let row_bytes = divide_work(&mut parameters, converter);
            let uniforms = Memory::allocate(
                store,
                "conversion",
                size_of::<Parameters>() as u64,
                Purpose::Scratch,
                queue,
            )?;
            let part = ConversionPart {
                converter,
                pipeline: store.converter(converter)?,
                parameters,
                uniforms,
                row_bytes,
            };
            let (needs, limit) =
                (binding_size.max(part.rows_size().unwrap_or(0)), store.target().max_binding_bytes);
            if needs > limit {
                refuse!(
                    Type,
                    "the conversion needs a binding of {needs} bytes, but the device's limit is {limit}"
                );
            }
            Ok(part)
        };
        let conversion = Self(Arc::new(ConversionInner {
            label: options.label.to_owned(),
            texture: texture.clone(),
            tensor: tensor.clone(),
            binding_offset,
            binding_size,
            parts: converters.into_iter().map(part).collect::<Result<_>>()?,
        }));
        if !conversion.writes_texture() {
            // Create the bind group now, to find out whether the format can be sampled as floats. Only the
            // device knows that.
            let (image, data) = (texture.resource.pin()?, tensor.buffer().resource.pin()?);
            conversion.dispatch(0, &data, &image).map_err(|error| match error.kind() {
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

    /// Identifies the object: clones have the same address, and no other live object has it.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn writes_texture(&self) -> bool {
        self.0.parts[0].converter.output.is_some()
    }

    /// In the order of the planes.
    pub(crate) fn parts(&self) -> &[ConversionPart] {
        &self.0.parts
    }

    /// Each uniform buffer, and what it has to hold.
    pub(crate) fn uniforms(&self) -> impl Iterator<Item = (&Arc<Memory>, &[u32])> {
        self.parts()
            .iter()
            .map(|part| (&part.uniforms, bytemuck::cast_slice(std::slice::from_ref(&part.parameters))))
    }

    /// Runs the kernel of a part. `other` is the texture, or the buffer of rows if there is one.
    pub(crate) fn dispatch(&self, index: usize, data: &Memory, other: &Memory) -> Result<Dispatches> {
        let (ConversionInner { texture, binding_offset, binding_size, .. }, part) =
            (&*self.0, &self.0.parts[index]);
        let (store, places) = (&texture.resource.store, [&*part.uniforms, data, other]);
        let key = Key {
            graph: None,
            outer: true,
            places: places.map(|place| place.cache_as(0)).into_iter().collect(),
        };
        store.bind_groups.get_or_create(key, || {
            let is_written = self.writes_texture();
            let plane = |plane| Entry::Texture { texture: other.object.clone(), plane, is_written };
            let mut entries = vec![
                Entry::Buffer { range: part.uniforms.range(0, part.uniforms.size), is_written: false },
                Entry::Buffer { range: data.range(*binding_offset, *binding_size), is_written: !is_written },
                part.rows_size()
                    .map_or(plane(index), |size| Entry::Buffer { range: other.range(0, size), is_written }),
            ];
            entries.extend((part.converter.planes == Planes::Both).then(|| plane(1)));
            Ok(Dispatches::reusable(vec![Dispatch {
                pipeline: part.pipeline.object.clone(),
                bind_group: store
                    .gpu
                    .create(|device| device.create_bind_group(&part.pipeline.object, &entries))?,
                workgroups: Converter::workgroups(part.parameters.invocations),
                label: store.debug_labels.then(|| Named("conversion", self.label()).to_string().into()),
            }]))
        })
    }

    /// Copies the rows that the kernel of a part wrote into the texture.
    pub(crate) fn copy(&self, index: usize, rows: &Memory, texture: &Memory) -> Op {
        let part = &self.0.parts[index];
        Op::CopyToTexture {
            source: rows.object.clone(),
            row_bytes: part.row_bytes.unwrap_or_default(),
            texture: texture.object.clone(),
            plane: index,
            origin: part.parameters.plane_origin,
            size: part.parameters.plane_size,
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
    fn converter(&self, converter: Converter) -> Result<Arc<CompiledShader>> {
        if let Some(pipeline) = self.converters.lock().get(&converter) {
            return Ok(pipeline.clone());
        }
        let pipeline = self.compile("a conversion", &converter.module())?;
        Ok(self.converters.lock().entry(converter).or_insert_with(|| pipeline.clone()).clone())
    }
}

fn converters(texture: &Texture, tensor: &Tensor, direction: ConversionDirection) -> Result<Vec<Converter>> {
    let (name, info, data_type) = (texture.resource.name(), texture.info(), tensor.descriptor().data_type);
    if tensor.is_constant() || !matches!(data_type, DataType::Float32 | DataType::Float16 | DataType::Uint8) {
        refuse!(Type, "{} must be float32, float16 or uint8, and not a constant", tensor.name());
    }
    let output = match direction {
        ConversionDirection::TextureToTensor if info.sampled => None,
        ConversionDirection::TextureToTensor => {
            refuse!(Type, "{name} needs the usage of a sampled texture to be read")
        }
        _ if !info.copy_destination && !texture.takes_stores => {
            refuse!(Type, "{name} needs the usage of a copy destination to be written")
        }
        _ if texture.format().is_some() => texture.format(),
        _ => refuse!(
            NotSupported,
            "the format of {name} cannot be written: use RGBA8 or BGRA8 (unorm or sRGB), RGB10A2, R11G11B10F, \
             RGBA16F, RGBA32F, RG8, RG16, RG16F, R8, R16, R16F, R32F, NV12 or P010"
        ),
    };
    let is_planar = texture.format().is_some_and(|format| format.ycbcr_bits().is_some());
    let planes: &[Planes] = match (is_planar, output) {
        (false, _) => &[Planes::One],
        (true, None) => &[Planes::Both],
        (true, Some(_)) => &[Planes::Luma, Planes::Chroma],
    };
    let stores = output.is_some() && texture.takes_stores;
    Ok(planes.iter().map(|&planes| Converter { data_type, output, planes, stores }).collect())
}

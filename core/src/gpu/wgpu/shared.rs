//! Shares the wgpu-core device of a Rust program. The program gets the wgpu-core objects behind `wgpu`'s
//! through `as_core()`.

use std::sync::Arc;

use wgpu_core::command::CommandEncoder;
use wgpu_core::device::Device;
use wgpu_core::device::queue::Queue;
use wgpu_core::resource;
use wgpu_types as wgt;

use super::adapter::capabilities;
use super::encode::encode;
use super::errors::Errors;
use super::interop::{FORMATS, Interop, view};
use super::objects::Plane;
use super::{Lane, WgpuBuffer, WgpuDevice, WgpuTexture};
use crate::error::refuse;
use crate::gpu::Op;
use crate::gpu::host::{BufferUsage, Native};
use crate::gpu::{
    Capabilities, Exported, HostBuffer, HostDevice, HostEncoder, HostTexture, NativeBuffer, Subresource,
    TextureInfo,
};
use crate::{Error, ErrorKind, Result};

impl HostDevice {
    /// The library polls the device only inside its blocking calls, its builds and the event functions
    /// of its instance, and sends no error to the device's handler.
    pub fn wgpu(device: Arc<Device>, queue: Arc<Queue>) -> Self {
        Self(Box::new(move |_| {
            if !device.get_queue().is_some_and(|own| Arc::ptr_eq(&own, &queue)) {
                refuse!(Type, "the queue belongs to another device");
            }
            let capabilities =
                Capabilities { can_wait_in_background: false, ..capabilities(&device, &queue) };
            let lanes = vec![Lane::new(0, Errors::Shared(device.clone()), device, queue)];
            Ok(Box::new(WgpuDevice {
                lanes,
                capabilities,
                interop: Box::new(SharedDeviceInterop),
                debug_labels: false,
            }))
        }))
    }
}

impl HostBuffer {
    pub fn wgpu(buffer: Arc<resource::Buffer>) -> Self {
        let usage = BufferUsage {
            storage: buffer.usage().contains(wgt::BufferUsages::STORAGE),
            copy_source: buffer.usage().contains(wgt::BufferUsages::COPY_SRC),
            copy_destination: buffer.usage().contains(wgt::BufferUsages::COPY_DST),
        };
        let identity = NativeBuffer::Wgpu(buffer.clone()).identity();
        Self { size: buffer.size(), usage, identity, native: Native::new(buffer) }
    }
}

impl HostTexture {
    pub fn wgpu(texture: Arc<resource::Texture>, subresource: Subresource) -> Result<Self> {
        let &wgt::TextureDescriptor { size, mip_level_count, sample_count, dimension, format, usage, .. } =
            texture.descriptor();
        if dimension != wgt::TextureDimension::D2 || sample_count != 1 {
            refuse!(Type, "a texture must have two dimensions and one sample");
        }
        if subresource.mip_level >= mip_level_count || subresource.array_layer >= size.depth_or_array_layers {
            refuse!(Type, "the texture has no {subresource:?}");
        }
        let format = FORMATS.iter().find(|(_, theirs)| *theirs == format).map(|(ours, _)| *ours);
        let info = TextureInfo {
            size: subresource.size([size.width, size.height])?,
            subresource,
            format: format.and_then(|format| format.as_texture_format()),
            sampled: usage.contains(wgt::TextureUsages::TEXTURE_BINDING),
            copy_destination: usage.contains(wgt::TextureUsages::COPY_DST),
        };
        Ok(Self { native: Native::new(texture), info, format, is_storage: false, identity: None })
    }
}

impl HostEncoder {
    pub fn wgpu(encoder: Arc<CommandEncoder>) -> Self {
        Self(Native::new(encoder))
    }
}

struct SharedDeviceInterop;

impl Interop for SharedDeviceInterop {
    fn import_buffer(&self, lanes: &[Lane], buffer: &HostBuffer) -> Result<Arc<WgpuBuffer>> {
        let buffer = buffer.native.get::<Arc<resource::Buffer>>()?;
        // Use the buffer in a trial encoder, which fails if the buffer is invalid or belongs to another
        // device.
        let transition =
            wgt::BufferTransition { buffer: buffer.clone(), state: wgt::BufferUses::STORAGE_READ_WRITE };
        let trial = lanes[0].encode(|encoder| {
            encoder.transition_resources([transition].into_iter(), [].into_iter());
            Ok(())
        });
        trial.map_err(|error| {
            Error::new(ErrorKind::Type, format_args!("the buffer cannot be used: {error}"))
        })?;
        Ok(Arc::new(WgpuBuffer::plain(buffer.clone())))
    }

    fn import_texture(&self, lane: &Lane, texture: &HostTexture, _takes_stores: bool) -> Result<WgpuTexture> {
        let (raw, info) = (texture.native.get::<Arc<resource::Texture>>()?, texture.info);
        let view = || view(raw, wgt::TextureUsages::TEXTURE_BINDING, info.subresource);
        let sampled = lane.errors.capture(|| Ok(info.sampled.then(view)))?;
        let plane = Plane { texture: raw.clone(), sampled, storage: None, image: Default::default() };
        Ok(WgpuTexture { planes: vec![plane], subresource: info.subresource, states: None })
    }

    fn export_buffer(&self, buffer: Arc<WgpuBuffer>) -> Result<Exported> {
        Ok(Exported::Native(NativeBuffer::Wgpu(buffer.on(0))))
    }

    fn record(&self, lane: &Lane, encoder: &HostEncoder, ops: &[Op]) -> Result<()> {
        let encoder = encoder.0.get()?;
        lane.errors.capture(|| encode(encoder, lane.index, ops))
    }
}

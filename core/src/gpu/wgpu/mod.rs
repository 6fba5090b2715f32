//! The back end on wgpu-core, with one wgpu-core device for each lane.

mod adapter;
#[cfg_attr(target_vendor = "apple", path = "adopted/absent.rs")]
pub(super) mod adopted;
#[cfg_attr(not(windows), path = "d3d12/absent.rs")]
pub(super) mod d3d12;
mod encode;
mod errors;
mod interop;
mod lane;
#[cfg(not(target_vendor = "apple"))]
mod lent;
mod objects;
mod pipeline;
mod shared;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use wgpu_core::binding_model as binding;
use wgpu_core::pipeline::PipelineCacheDescriptor;
use wgpu_types as wgt;

pub use adapter::Adapter;
pub(crate) use adapter::Adapters;
use interop::Interop;
use lane::Lane;
use objects::{BufferUse, WgpuBindGroup, WgpuBuffer, WgpuPipeline, WgpuQuerySet, WgpuTexture, buffer_on};
use pipeline::{Trust, create_pipeline};

use super::{
    BufferKind, Capabilities, Device, Entry, Exported, HostBuffer, HostEncoder, HostTexture, Object, Op,
    Range, Raw, Synchronization,
};
use crate::error::{contain_panic, refuse};
use crate::kernel::Module;
use crate::{Error, Result};

fn label(text: &str) -> wgpu_core::Label<'_> {
    (!text.is_empty()).then_some(Cow::Borrowed(text))
}

pub(crate) struct WgpuDevice {
    lanes: Vec<Lane>,
    capabilities: Capabilities,
    interop: Box<dyn Interop>,
    /// Whether the driver is told the names of objects.
    debug_labels: bool,
}

impl Device for WgpuDevice {
    fn capabilities(&self) -> Capabilities {
        self.capabilities.clone()
    }

    fn loss(&self) -> Option<Error> {
        self.lanes.iter().find(|lane| !lane.device.is_valid()).map(|lane| lane.errors.loss())
    }

    fn create_buffer(&self, name: &str, size: u64, kind: BufferKind, lane: usize) -> Result<Raw> {
        use wgt::BufferUsages as Usage;
        let describe =
            |usage| wgt::BufferDescriptor { label: label(name), size, usage, mapped_at_creation: false };
        let mut storage = Usage::STORAGE | Usage::UNIFORM | Usage::COPY_SRC | Usage::COPY_DST;
        storage.set(Usage::MAP_READ | Usage::MAP_WRITE, self.capabilities.mapped_memory);
        Ok(Arc::new(match kind {
            BufferKind::Readback => self.lanes[lane]
                .create_buffer(&describe(Usage::MAP_READ | Usage::COPY_DST))
                .map(WgpuBuffer::plain),
            BufferKind::Timestamps => self.interop.create_buffer(
                &self.lanes,
                lane,
                kind,
                &describe(Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            ),
            BufferKind::Data | BufferKind::Weights | BufferKind::Scratch => {
                let buffer = self.interop.create_buffer(&self.lanes, lane, kind, &describe(storage))?;
                if self.capabilities.mapped_memory {
                    self.lanes[lane].commit(&buffer.lanes[lane])?;
                }
                Ok(buffer)
            }
        }?))
    }

    fn create_pipeline(&self, name: &str, module: &Module) -> Result<Raw> {
        let create = || create_pipeline(&self.lanes[0], name, module, Trust::Full);
        let create = || self.interop.create_pipeline(module.features, &create);
        // Hal would give the driver a null pipeline to name.
        let is_named = self.debug_labels && !name.is_empty();
        Ok(Arc::new(if is_named { create() } else { adopted::hiding_pipeline_failure(create) }?))
    }

    fn create_untrusted_pipeline(&self, module: &Module) -> Result<Raw> {
        // If the shader makes naga panic, the device is still sound, and must not be lost.
        let create = || contain_panic(|| create_pipeline(&self.lanes[0], "", module, Trust::None)).flatten();
        Ok(Arc::new(adopted::hiding_pipeline_failure(create)?))
    }

    fn keep_pipelines(&self, earlier: &[u8]) -> Result<()> {
        let lane = &self.lanes[0];
        if lane.device.features().contains(wgt::Features::PIPELINE_CACHE) {
            let data = (!earlier.is_empty()).then_some(earlier.into());
            let descriptor = PipelineCacheDescriptor { label: None, data, fallback: false };
            // SAFETY: the bytes came from `get_data`, as far as their checksum and wgpu's header can tell.
            let (cache, error) = unsafe { lane.device.create_pipeline_cache(&descriptor) };
            error.map_or(Ok(()), |error| Err(errors::convert(error)))?;
            lane.pipeline_cache.get_or_init(|| cache);
        }
        Ok(())
    }

    fn kept_pipelines(&self) -> Vec<u8> {
        self.lanes[0].pipeline_cache.get().and_then(|cache| cache.get_data()).unwrap_or_default()
    }

    fn create_bind_group(&self, pipeline: &Object, entries: &[Entry]) -> Result<Raw> {
        let (mut buffers, mut images, mut textures) = (Vec::new(), Vec::new(), Vec::new());
        let mut stored = None;
        let entry = |(binding, entry): (u32, &Entry)| {
            let resource = match *entry {
                Entry::Buffer { range: Range { ref buffer, offset, size }, is_written } => {
                    let buffer = buffer.get::<WgpuBuffer>()?;
                    buffers.push(BufferUse {
                        buffer: buffer.handle,
                        start: offset,
                        end: offset + size,
                        is_written,
                    });
                    binding::BindingResource::Buffer(binding::BufferBinding {
                        buffer: buffer.on(0),
                        offset,
                        size: Some(size),
                    })
                }
                Entry::Texture { ref texture, plane, is_written } => {
                    let texture = texture.get::<WgpuTexture>()?;
                    textures.push(texture.clone());
                    let plane = &texture.planes[plane];
                    let Some(view) = (if is_written { &plane.storage } else { &plane.sampled }) else {
                        refuse!(Type, "the texture lacks the usage for this binding")
                    };
                    stored = is_written.then(|| view.clone());
                    images.push(plane.image.bound(is_written));
                    binding::BindingResource::TextureView(view.clone())
                }
            };
            Ok(binding::BindGroupEntry { binding, resource })
        };
        let descriptor = binding::BindGroupDescriptor {
            label: None,
            layout: pipeline.get::<WgpuPipeline>()?.group_layout.clone(),
            entries: (0..).zip(entries).map(entry).collect::<Result<Vec<_>>>()?.into(),
        };
        let (group, handles) =
            adopted::learning_handles(|| self.lanes[0].device.create_bind_group_inner(&descriptor));
        Ok(Arc::new(WgpuBindGroup {
            group: group.map_err(errors::convert)?,
            handle: handles.descriptor_set,
            buffers,
            images,
            textures,
            stored,
        }))
    }

    fn create_query_set(&self, count: u32) -> Result<Raw> {
        let Lane { errors, device, .. } = &self.lanes[0];
        let descriptor = wgt::QuerySetDescriptor { label: None, ty: wgt::QueryType::Timestamp, count };
        let (set, handles) =
            errors.capture(|| Ok(adopted::learning_handles(|| device.create_query_set(&descriptor))))?;
        Ok(Arc::new(WgpuQuerySet { set, handle: handles.query_pool }))
    }

    fn import_buffer(&self, buffer: &HostBuffer) -> Result<Raw> {
        Ok(self.interop.import_buffer(&self.lanes, buffer)?)
    }

    fn import_texture(&self, texture: &HostTexture) -> Result<Raw> {
        Ok(Arc::new(self.interop.import_texture(
            &self.lanes[0],
            texture,
            texture.takes_stores(&self.capabilities),
        )?))
    }

    fn export_buffer(&self, buffer: &Object) -> Result<Exported> {
        self.interop.export_buffer(buffer.get()?)
    }

    fn record(&self, encoder: &HostEncoder, ops: &[Op]) -> Result<()> {
        self.interop.record(&self.lanes[0], encoder, ops)
    }

    fn awaits_upload(&self, buffer: &Object) -> bool {
        buffer.get::<WgpuBuffer>().is_ok_and(|buffer| buffer.awaits_upload())
    }

    fn has_clears(&self, lane: usize) -> bool {
        self.lanes[lane].has_clears()
    }

    fn stage(&self, lane: usize, data: &[u8]) -> Result<Raw> {
        Ok(self.lanes[lane].stage(data)?)
    }

    fn write(&self, lane: usize, buffer: &Object, offset: u64, data: &[u8], staged: &Object) -> Result<()> {
        self.lanes[lane].write(staged.get()?, &*buffer.get()?, offset, data.len());
        Ok(())
    }

    fn write_in_place(&self, lane: usize, buffer: &Object, offset: u64, data: &[u8]) -> Result<()> {
        self.lanes[lane].write_in_place(&buffer_on(lane, buffer)?, offset, data)
    }

    fn read_in_place(&self, lane: usize, buffer: &Object, offset: u64, data: &mut [u8]) -> Result<()> {
        self.lanes[lane].read_in_place(&buffer_on(lane, buffer)?, offset, data)
    }

    fn submit(&self, lane: usize, ops: &[Op], synchronization: &Synchronization<'_>) -> Result<u64> {
        self.interop.submit(&self.lanes, lane, ops, synchronization)
    }

    fn send_held(&self) -> Result<()> {
        self.interop.send_held(&self.lanes)
    }

    fn wait(&self, lane: usize, serial: u64, timeout: Duration) -> Result<bool> {
        self.lanes[lane].wait(serial, Some(timeout))
    }

    fn reclaim(&self, lane: usize) -> Result<()> {
        self.lanes[lane].reclaim()
    }

    fn finish(&self, _: bool) {
        for (index, lane) in self.lanes.iter().enumerate() {
            self.interop.before_drop(lane);
            if !lane.finish() {
                self.interop.wait_idle(index);
            }
        }
    }
}

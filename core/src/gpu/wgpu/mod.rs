//! The back end on wgpu-core, with one wgpu-core device for each lane.

mod adapter;
#[cfg_attr(target_vendor = "apple", path = "adopted/absent.rs")]
pub(super) mod adopted;
mod encode;
mod errors;
mod interop;
mod lane;
mod pipeline;
mod shared;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use wgpu_core::binding_model as binding;
use wgpu_core::pipeline::{ComputePipeline, PipelineCacheDescriptor};
use wgpu_core::resource;
use wgpu_types as wgt;

pub use adapter::Adapter;
use interop::Interop;
use lane::Lane;
use pipeline::create_pipeline;

use super::{
    BufferKind, Capabilities, Device, Entry, HostBuffer, HostEncoder, HostTexture, NativeBuffer, Object, Op,
    Raw, Subresource, Synchronization, VulkanImage,
};
use crate::error::refuse;
use crate::kernel::Module;
use crate::{Error, Result};

/// One handle for each lane. A buffer that cannot be bound has only that of its own lane.
struct Buffer(Vec<Arc<resource::Buffer>>);

/// One for each lane.
struct Pipeline(Vec<(Arc<ComputePipeline>, Arc<binding::BindGroupLayout>)>);

struct Texture {
    /// For each lane, the texture and the view through which kernels read it.
    lanes: Vec<(Arc<resource::Texture>, Option<Arc<resource::TextureView>>)>,
    subresource: Subresource,
    /// What it was imported as, on an adopted device.
    #[cfg_attr(target_vendor = "apple", expect(dead_code))]
    image: Option<VulkanImage>,
}

fn buffer_on(lane: usize, buffer: &Object) -> Result<Arc<resource::Buffer>> {
    let handles = &buffer.get::<Buffer>()?.0;
    Ok(handles.get(lane).unwrap_or(&handles[0]).clone())
}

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
        let on_lane = |usage| Ok(Buffer(vec![self.lanes[lane].create_buffer(&describe(usage))?]));
        let mut storage = Usage::STORAGE | Usage::UNIFORM | Usage::COPY_SRC | Usage::COPY_DST;
        storage.set(Usage::MAP_READ | Usage::MAP_WRITE, self.capabilities.mapped_memory);
        Ok(Arc::new(match kind {
            BufferKind::Readback => on_lane(Usage::MAP_READ | Usage::COPY_DST),
            BufferKind::Timestamps => on_lane(Usage::QUERY_RESOLVE | Usage::COPY_SRC),
            BufferKind::Data | BufferKind::Internal => {
                let buffer = self.interop.create_buffer(&self.lanes, lane, kind, &describe(storage))?;
                if self.capabilities.mapped_memory {
                    self.lanes[lane].commit(&buffer.0[lane])?;
                }
                Ok(buffer)
            }
        }?))
    }

    fn create_pipeline(&self, name: &str, module: &Module) -> Result<Raw> {
        let create = |lane: &Lane| create_pipeline(lane, name, &module.shader);
        let on_each_lane = || self.lanes.iter().map(create).collect::<Result<_>>().map(Pipeline);
        let create = || self.interop.create_pipeline(module.features, &on_each_lane);
        // Hal would give the driver a null pipeline to name.
        let is_named = self.debug_labels && !name.is_empty();
        Ok(Arc::new(if is_named { create() } else { adopted::hiding_pipeline_failure(create) }?))
    }

    fn keep_pipelines(&self, earlier: &[u8]) -> Result<()> {
        for lane in
            self.lanes.iter().filter(|lane| lane.device.features().contains(wgt::Features::PIPELINE_CACHE))
        {
            let data = (!earlier.is_empty()).then_some(earlier.into());
            let descriptor = PipelineCacheDescriptor { label: None, data, fallback: false };
            // SAFETY: the bytes are those of `get_data`, as far as their checksum and wgpu's header can tell.
            let (cache, error) = unsafe { lane.device.create_pipeline_cache(&descriptor) };
            error.map_or(Ok(()), |error| Err(errors::convert(error)))?;
            lane.pipeline_cache.get_or_init(|| cache);
        }
        Ok(())
    }

    fn kept_pipelines(&self) -> Vec<u8> {
        // Every lane compiles every pipeline.
        self.lanes[0].pipeline_cache.get().and_then(|cache| cache.get_data()).unwrap_or_default()
    }

    fn create_bind_group(&self, lane: usize, pipeline: &Object, entries: &[Entry]) -> Result<Raw> {
        let entry = |(binding, entry): (u32, &Entry)| {
            let resource = match entry {
                Entry::Buffer(range) => binding::BindingResource::Buffer(binding::BufferBinding {
                    buffer: buffer_on(lane, &range.buffer)?,
                    offset: range.offset,
                    size: Some(range.size),
                }),
                Entry::Texture(texture) => match &texture.get::<Texture>()?.lanes[lane].1 {
                    Some(view) => binding::BindingResource::TextureView(view.clone()),
                    None => refuse!(Type, "the texture cannot be sampled"),
                },
            };
            Ok(binding::BindGroupEntry { binding, resource })
        };
        let descriptor = binding::BindGroupDescriptor {
            label: None,
            layout: pipeline.get::<Pipeline>()?.0[lane].1.clone(),
            entries: (0..).zip(entries).map(entry).collect::<Result<Vec<_>>>()?.into(),
        };
        Ok(self.lanes[lane].device.create_bind_group_inner(&descriptor).map_err(errors::convert)?)
    }

    fn create_query_set(&self, lane: usize, count: u32) -> Result<Raw> {
        let Lane { errors, device, .. } = &self.lanes[lane];
        let descriptor = wgt::QuerySetDescriptor { label: None, ty: wgt::QueryType::Timestamp, count };
        Ok(errors.capture(|| Ok(device.create_query_set(&descriptor)))?)
    }

    fn import_buffer(&self, buffer: &HostBuffer) -> Result<Raw> {
        Ok(self.interop.import_buffer(&self.lanes, buffer)?)
    }

    fn import_texture(&self, texture: &HostTexture) -> Result<Raw> {
        Ok(Arc::new(self.interop.import_texture(&self.lanes, texture)?))
    }

    fn export_buffer(&self, buffer: &Object) -> Result<NativeBuffer> {
        self.interop.export_buffer(buffer.get()?)
    }

    fn record(&self, encoder: &HostEncoder, ops: &[Op]) -> Result<()> {
        let encoder = self.interop.encoder(encoder)?;
        self.lanes[0].errors.capture(|| encode::encode(encoder, 0, ops))
    }

    fn stage(&self, lane: usize, data: &[u8]) -> Result<Raw> {
        Ok(self.lanes[lane].stage(data)?)
    }

    fn write(&self, lane: usize, buffer: &Object, offset: u64, data: &[u8], staged: &Object) -> Result<()> {
        self.lanes[lane].write(staged.get()?, buffer_on(lane, buffer)?, offset, data.len());
        Ok(())
    }

    fn write_in_place(&self, lane: usize, buffer: &Object, offset: u64, data: &[u8]) -> Result<()> {
        self.lanes[lane].write_in_place(&buffer_on(lane, buffer)?, offset, data)
    }

    fn read_in_place(&self, lane: usize, buffer: &Object, offset: u64, data: &mut [u8]) -> Result<()> {
        self.lanes[lane].read_in_place(&buffer_on(lane, buffer)?, offset, data)
    }

    fn submit(&self, lane: usize, ops: &[Op], synchronization: &Synchronization<'_>) -> Result<u64> {
        self.lanes[lane].submit(
            |encoder| encode::encode(encoder, lane, ops),
            |commands| self.interop.send(&self.lanes, lane, commands, synchronization),
        )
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

//! The back end on wgpu-core, with one wgpu-core device for each lane.

mod adapter;
mod encode;
mod errors;
mod lane;

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use wgpu_core::binding_model as binding;
use wgpu_core::{pipeline, resource};
use wgpu_types as wgt;

pub use adapter::Adapter;
use lane::Lane;

use super::{BufferKind, Capabilities, Device, Object, Op, Range, Raw, Synchronization};
use crate::Result;
use crate::kernel::{Access, ENTRY_POINT, Shader};

/// One handle for each lane. A readback buffer has only that of its own lane.
struct Buffer(Vec<Arc<resource::Buffer>>);

/// One for each lane.
struct Pipeline(Vec<(Arc<pipeline::ComputePipeline>, Arc<binding::BindGroupLayout>)>);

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
}

impl Device for WgpuDevice {
    fn capabilities(&self) -> Capabilities {
        self.capabilities.clone()
    }

    fn is_lost(&self) -> bool {
        self.lanes.iter().any(|lane| !lane.device.is_valid())
    }

    fn create_buffer(&self, name: &str, size: u64, kind: BufferKind, lane: usize) -> Result<Raw> {
        use wgt::BufferUsages as Usage;
        let mut usage = Usage::STORAGE | Usage::UNIFORM | Usage::COPY_SRC | Usage::COPY_DST;
        if kind == BufferKind::Readback {
            usage = Usage::MAP_READ | Usage::COPY_DST;
        } else if self.capabilities.mapped_memory {
            usage |= Usage::MAP_READ | Usage::MAP_WRITE;
        }
        Ok(Arc::new(Buffer(vec![self.lanes[lane].create_buffer(name, size, usage)?])))
    }

    fn create_pipeline(&self, name: &str, shader: &Shader) -> Result<Raw> {
        let create = |lane: &Lane| lane.errors.capture(|| create_pipeline(&lane.device, name, shader));
        Ok(Arc::new(Pipeline(self.lanes.iter().map(create).collect::<Result<_>>()?)))
    }

    fn create_bind_group(&self, lane: usize, pipeline: &Object, entries: &[Range]) -> Result<Raw> {
        let entry = |(binding, range): (u32, &Range)| {
            let buffer = buffer_on(lane, &range.buffer)?;
            let range = binding::BufferBinding { buffer, offset: range.offset, size: Some(range.size) };
            Ok(binding::BindGroupEntry { binding, resource: binding::BindingResource::Buffer(range) })
        };
        let descriptor = binding::BindGroupDescriptor {
            label: None,
            layout: pipeline.get::<Pipeline>()?.0[lane].1.clone(),
            entries: (0..).zip(entries).map(entry).collect::<Result<Vec<_>>>()?.into(),
        };
        Ok(self.lanes[lane].device.create_bind_group_inner(&descriptor).map_err(errors::convert)?)
    }

    fn write(&self, lane: usize, buffer: &Object, offset: u64, data: &[u8]) -> Result<()> {
        self.lanes[lane].write(buffer_on(lane, buffer)?, offset, data)
    }

    fn write_in_place(&self, lane: usize, buffer: &Object, offset: u64, data: &[u8]) -> Result<()> {
        self.lanes[lane].write_in_place(&buffer_on(lane, buffer)?, offset, data)
    }

    fn read_in_place(&self, lane: usize, buffer: &Object, offset: u64, data: &mut [u8]) -> Result<()> {
        self.lanes[lane].read_in_place(&buffer_on(lane, buffer)?, offset, data)
    }

    fn submit(&self, index: usize, ops: &[Op], _: &Synchronization) -> Result<u64> {
        let lane = &self.lanes[index];
        lane.submit(
            |encoder| encode::encode(encoder, index, ops),
            |commands| Ok(lane.queue.submit(&[commands])),
        )
    }

    fn wait(&self, lane: usize, serial: u64, timeout: Duration) -> Result<bool> {
        self.lanes[lane].wait(serial, Some(timeout))
    }

    fn finish(&self) {
        self.lanes.iter().for_each(Lane::finish);
    }
}

fn create_pipeline(
    device: &Arc<wgpu_core::device::Device>,
    name: &str,
    shader: &Shader,
) -> Result<(Arc<pipeline::ComputePipeline>, Arc<binding::BindGroupLayout>)> {
    let entry = |(binding, access): (u32, &Access)| {
        let ty = match access {
            Access::Read => wgt::BufferBindingType::Storage { read_only: true },
            Access::ReadWrite => wgt::BufferBindingType::Storage { read_only: false },
            Access::Uniform => wgt::BufferBindingType::Uniform,
        };
        let ty = wgt::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        wgt::BindGroupLayoutEntry { binding, visibility: wgt::ShaderStages::COMPUTE, ty, count: None }
    };
    let entries: Vec<_> = (0..).zip(&shader.bindings).map(entry).collect();
    let group_layout = device.create_bind_group_layout(&binding::BindGroupLayoutDescriptor {
        label: None,
        entries: entries.into(),
    });
    let layout = device.create_pipeline_layout(&binding::PipelineLayoutDescriptor {
        label: None,
        bind_group_layouts: vec![Some(group_layout.clone())].into(),
        immediate_size: 0,
    });
    // A `Shader` promises that it needs neither runtime checks nor zeroed workgroup memory.
    let runtime_checks = wgt::ShaderRuntimeChecks::unchecked();
    let module = device.create_shader_module(
        &pipeline::ShaderModuleDescriptor { label: label(name), runtime_checks },
        pipeline::ShaderModuleSource::Wgsl(Cow::Borrowed(&shader.source)),
    );
    let stage = pipeline::ProgrammableStageDescriptor {
        module,
        entry_point: Some(ENTRY_POINT.into()),
        constants: Default::default(),
        zero_initialize_workgroup_memory: false,
    };
    let descriptor =
        pipeline::ComputePipelineDescriptor { label: label(name), layout: Some(layout), stage, cache: None };
    Ok((device.create_compute_pipeline_or_error(descriptor).map_err(errors::convert)?, group_layout))
}

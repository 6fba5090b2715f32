//! Compiles a shader.

use std::borrow::Cow;
use std::sync::Arc;

use wgpu_core::binding_model::{self as binding, BindGroupLayout};
use wgpu_core::pipeline::{self, ComputePipeline, ShaderModule};
use wgpu_types as wgt;

use super::adopted::learning_handles;
use super::interop::wgpu_format;
use super::{Lane, WgpuPipeline, errors, label};
use crate::kernel::{Access, ENTRY_POINT, Module, Shader};
use crate::{Error, Result};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Trust {
    /// The shader keeps a [`Shader`]'s promise that it needs neither runtime checks nor zeroed workgroup memory.
    Full,
    /// The shader gets runtime checks and zeroed workgroup memory. It also stays out of the pipeline cache,
    /// which never shrinks and which the caller stores.
    None,
}

pub(super) fn create_pipeline(
    lane: &Lane,
    name: &str,
    module: &Module,
    trust: Trust,
) -> Result<WgpuPipeline> {
    let compiled = create_module(lane, name, &module.shader, trust)?;
    let (linked, handles) =
        learning_handles(|| lane.errors.capture(|| link(lane, name, module, compiled, trust)));
    let (pipeline, group_layout) = linked?;
    Ok(WgpuPipeline { pipeline, group_layout, handle: handles.pipeline, layout: handles.pipeline_layout })
}

fn create_module(lane: &Lane, name: &str, shader: &Shader, trust: Trust) -> Result<Arc<ShaderModule>> {
    let runtime_checks = wgt::ShaderRuntimeChecks::all(trust == Trust::None);
    let descriptor = pipeline::ShaderModuleDescriptor { label: label(name), runtime_checks };
    // wgpu-core keeps the compiler's messages out of its error.
    let mut messages = Vec::new();
    let module = lane.errors.capture(|| {
        let source = pipeline::ShaderModuleSource::Wgsl(Cow::Borrowed(&shader.source));
        let module = lane.device.create_shader_module(&descriptor, source);
        messages.extend(module.compilation_info().messages.iter().map(|each| each.message.trim().to_owned()));
        Ok(module)
    });
    module.map_err(
        |error| if messages.is_empty() { error } else { Error::new(error.kind(), messages.join("\n")) },
    )
}

fn link(
    Lane { device, pipeline_cache, .. }: &Lane,
    name: &str,
    Module { shader, features }: &Module,
    module: Arc<ShaderModule>,
    trust: Trust,
) -> Result<(Arc<ComputePipeline>, Arc<BindGroupLayout>)> {
    let entry = |(binding, access): (u32, &Access)| {
        let buffer = |ty| wgt::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let view_dimension = wgt::TextureViewDimension::D2;
        let ty = match access {
            Access::Read => buffer(wgt::BufferBindingType::Storage { read_only: true }),
            Access::ReadWrite => buffer(wgt::BufferBindingType::Storage { read_only: false }),
            Access::Uniform => buffer(wgt::BufferBindingType::Uniform),
            Access::Texture => match features.stored_format.and_then(wgpu_format) {
                Some(format) => wgt::BindingType::StorageTexture {
                    access: wgt::StorageTextureAccess::WriteOnly,
                    format,
                    view_dimension,
                },
                None => wgt::BindingType::Texture {
                    sample_type: wgt::TextureSampleType::Float { filterable: false },
                    view_dimension,
                    multisampled: false,
                },
            },
        };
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
    let stage = pipeline::ProgrammableStageDescriptor {
        module,
        entry_point: Some(ENTRY_POINT.into()),
        constants: Default::default(),
        zero_initialize_workgroup_memory: trust == Trust::None,
    };
    let cache = pipeline_cache.get().filter(|_| trust == Trust::Full).cloned();
    let descriptor =
        pipeline::ComputePipelineDescriptor { label: label(name), layout: Some(layout), stage, cache };
    Ok((device.create_compute_pipeline_or_error(descriptor).map_err(errors::convert)?, group_layout))
}

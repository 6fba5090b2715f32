//! A graph's dispatches, encoded by hand on wgpu-core with pipelines and bind groups made beforehand.

use std::sync::Arc;

use webnn_core::kernel::{Access, ENTRY_POINT, Shader};
use webnn_core::{AdapterInfo, Graph, StepInfo};
use wgpu_core::binding_model::{
    BindGroup, BindGroupDescriptor, BindGroupEntry, BindingResource, BufferBinding,
};
use wgpu_core::device::Device;
use wgpu_core::device::queue::Queue;
use wgpu_core::pipeline::{self, ComputePipeline};
use wgpu_types as wgt;

/// More than any binding of the graph needs.
const BINDING_BYTES: u64 = 256;

pub struct Direct {
    steps: Vec<(Arc<ComputePipeline>, Arc<BindGroup>, [u32; 3])>,
    queue: Arc<Queue>,
    device: Arc<Device>,
}

fn compile(device: &Arc<Device>, shader: &Shader) -> Arc<ComputePipeline> {
    let checks =
        pipeline::ShaderModuleDescriptor { label: None, runtime_checks: wgt::ShaderRuntimeChecks::checked() };
    let stage = pipeline::ProgrammableStageDescriptor {
        module: device
            .create_shader_module(&checks, pipeline::ShaderModuleSource::Wgsl(shader.source.as_str().into())),
        entry_point: Some(ENTRY_POINT.into()),
        constants: Default::default(),
        zero_initialize_workgroup_memory: false,
    };
    let descriptor = pipeline::ComputePipelineDescriptor { label: None, layout: None, stage, cache: None };
    device.create_compute_pipeline_or_error(descriptor).unwrap()
}

impl Direct {
    pub fn new(graph: &Graph, adapter: &AdapterInfo) -> Self {
        let flags = wgt::InstanceFlags::DISCARD_HAL_LABELS;
        let descriptor =
            wgt::InstanceDescriptor { flags, ..wgt::InstanceDescriptor::new_without_display_handle() };
        let adapters = wgpu_core::instance::Instance::new("", descriptor, None)
            .enumerate_adapters(wgt::Backends::PRIMARY, false);
        let adapter = adapters.iter().find(|other| other.get_info().name == adapter.name).unwrap();
        let required_features = adapter.features() & (wgt::Features::SUBGROUP | wgt::Features::SHADER_INT64);
        let descriptor = wgt::DeviceDescriptor {
            required_features,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = adapter.request_device(&descriptor).unwrap();

        let [scratch, weights] = [(); 2].map(|()| {
            let usage = wgt::BufferUsages::STORAGE | wgt::BufferUsages::UNIFORM;
            device.create_buffer(&wgt::BufferDescriptor {
                label: None,
                size: 16 * BINDING_BYTES,
                usage,
                mapped_at_creation: false,
            })
        });
        let pipelines: Vec<_> = graph.shaders().iter().map(|shader| compile(&device, shader)).collect();
        let entry = |(binding, access): (u32, &Access)| {
            let buffer = if *access == Access::ReadWrite { scratch.clone() } else { weights.clone() };
            let range = BufferBinding {
                buffer,
                offset: u64::from(binding) * BINDING_BYTES,
                size: Some(BINDING_BYTES),
            };
            BindGroupEntry { binding, resource: BindingResource::Buffer(range) }
        };
        let step = |step: &StepInfo| {
            let pipeline = pipelines[step.shader].clone();
            let entries = (0..).zip(&graph.shaders()[step.shader].bindings).map(entry).collect();
            let descriptor =
                BindGroupDescriptor { label: None, layout: pipeline.get_bind_group_layout(0), entries };
            (pipeline, device.create_bind_group(&descriptor), step.workgroups)
        };
        Self { steps: graph.steps().iter().map(step).collect(), queue, device }
    }

    pub fn submit(&self) {
        let encoder = self.device.create_command_encoder(&Default::default());
        let mut pass = encoder.begin_compute_pass(&wgpu_core::command::ComputePassDescriptor {
            label: None,
            timestamp_writes: None,
        });
        for (pipeline, group, [x, y, z]) in &self.steps {
            pass.set_pipeline(pipeline.clone());
            pass.set_bind_group(0, Some(group.clone()), &[]);
            pass.dispatch_workgroups(*x, *y, *z);
        }
        pass.end();
        self.queue.submit(&[encoder.finish(&Default::default())]);
    }

    pub fn wait(&self) {
        self.device.poll(wgt::PollType::wait_indefinitely()).unwrap();
    }
}

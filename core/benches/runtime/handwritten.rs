//! A Vulkan device of the benchmark's own, and a graph's dispatches written out on it by hand.

use ash::vk::{self, Handle as _};
use naga::back::spv;
use naga::valid::{Capabilities, ValidationFlags, Validator};
use webnn_core::kernel::{Access, ENTRY_POINT, Shader};
use webnn_core::{Graph, HostDevice, VulkanAdapter, VulkanDevice, VulkanQueue};

/// Its objects last until the process ends.
pub struct Engine {
    device: ash::Device,
    lent: VulkanDevice,
    pool: vk::CommandPool,
    commands: vk::CommandBuffer,
    _loader: ash::Entry,
}

pub struct Step {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    set: vk::DescriptorSet,
    workgroups: [u32; 3],
}

impl Engine {
    /// `None` on a machine without Vulkan.
    pub fn open() -> Option<Self> {
        let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_1);
        let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
        // SAFETY: each call is given objects that the earlier ones made.
        unsafe {
            let loader = ash::Entry::load().ok()?;
            let info = vk::InstanceCreateInfo::default().application_info(&application);
            let instance = loader.create_instance(&info, None).ok()?;
            let physical = *instance.enumerate_physical_devices().ok()?.first()?;
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
            let device = instance.create_device(physical, &info, None).unwrap();
            let pool = device.create_command_pool(&Default::default(), None).unwrap();
            let info = vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            let commands = device.allocate_command_buffers(&info).unwrap()[0];
            let lent = VulkanDevice {
                adapter: VulkanAdapter {
                    get_instance_proc_addr: std::mem::transmute::<
                        vk::PFN_vkGetInstanceProcAddr,
                        webnn_core::GetInstanceProcAddr,
                    >(loader.static_fn().get_instance_proc_addr),
                    instance: instance.handle().as_raw() as _,
                    api_version: application.api_version,
                    physical_device: physical.as_raw() as _,
                },
                device: device.handle().as_raw() as _,
                enabled: Default::default(),
                queues: vec![VulkanQueue::default()],
                shared_families: Vec::new(),
                queue_lock: None,
            };
            Some(Self { device, lent, pool, commands, _loader: loader })
        }
    }

    pub fn lend(&self) -> HostDevice {
        // SAFETY: the description is true, and the device is never destroyed.
        unsafe { HostDevice::vulkan(self.lent.clone()) }
    }

    /// An empty command buffer that is recording. It is the same one each time, and is never submitted.
    pub fn begin(&self) -> vk::CommandBuffer {
        // SAFETY: it is not pending.
        unsafe {
            self.device.reset_command_pool(self.pool, Default::default()).unwrap();
            self.device.begin_command_buffer(self.commands, &Default::default()).unwrap();
        }
        self.commands
    }

    /// The steps of `graph`, with two sets of descriptors that they take in turn, as a chain does its scratch.
    pub fn prepare(&self, graph: &Graph) -> Vec<Step> {
        let kernels: Vec<_> = graph.shaders().iter().map(|shader| self.compile(shader)).collect();
        let step = |(index, step): (usize, &webnn_core::StepInfo)| {
            let (pipeline, layout, sets) = kernels[step.shader];
            Step { pipeline, layout, set: sets[index % 2], workgroups: step.workgroups }
        };
        graph.steps().iter().enumerate().map(step).collect()
    }

    fn compile(&self, shader: &Shader) -> (vk::Pipeline, vk::PipelineLayout, [vk::DescriptorSet; 2]) {
        let module = naga::front::wgsl::parse_str(&shader.source).unwrap();
        let analysis = Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module).unwrap();
        let options = spv::Options { lang_version: (1, 3), ..Default::default() };
        let code = spv::write_vec(&module, &analysis, &options, None).unwrap();
        let binding = |(index, access): (u32, &Access)| {
            let kind = if *access == Access::Uniform {
                vk::DescriptorType::UNIFORM_BUFFER
            } else {
                vk::DescriptorType::STORAGE_BUFFER
            };
            vk::DescriptorSetLayoutBinding::default()
                .binding(index)
                .descriptor_type(kind)
                .descriptor_count(1)
                .stage_flags(vk::ShaderStageFlags::COMPUTE)
        };
        let bindings: Vec<_> = (0..).zip(&shader.bindings).map(binding).collect();
        let sizes: Vec<_> = bindings
            .iter()
            .map(|it| vk::DescriptorPoolSize { ty: it.descriptor_type, descriptor_count: 2 })
            .collect();
        let (device, name) = (&self.device, std::ffi::CString::new(ENTRY_POINT).unwrap());
        // SAFETY: each call is given objects that the earlier ones made. The sets need no contents, since nothing runs.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
            let set_layouts = [device.create_descriptor_set_layout(&info, None).unwrap(); 2];
            let info = vk::PipelineLayoutCreateInfo::default().set_layouts(&set_layouts[..1]);
            let layout = device.create_pipeline_layout(&info, None).unwrap();
            let module = device
                .create_shader_module(&vk::ShaderModuleCreateInfo::default().code(&code), None)
                .unwrap();
            let stage = vk::PipelineShaderStageCreateInfo::default()
                .stage(vk::ShaderStageFlags::COMPUTE)
                .module(module)
                .name(&name);
            let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout);
            let pipeline =
                device.create_compute_pipelines(vk::PipelineCache::null(), &[info], None).unwrap()[0];
            let info = vk::DescriptorPoolCreateInfo::default().max_sets(2).pool_sizes(&sizes);
            let pool = device.create_descriptor_pool(&info, None).unwrap();
            let info =
                vk::DescriptorSetAllocateInfo::default().descriptor_pool(pool).set_layouts(&set_layouts);
            (pipeline, layout, device.allocate_descriptor_sets(&info).unwrap().try_into().unwrap())
        }
    }

    /// The fewest calls that run `steps`, each of which reads what the one before wrote.
    pub fn record(&self, commands: vk::CommandBuffer, steps: &[Step]) {
        let (device, stage, compute) =
            (&self.device, vk::PipelineStageFlags::COMPUTE_SHADER, vk::PipelineBindPoint::COMPUTE);
        let barrier = [vk::MemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::SHADER_WRITE)
            .dst_access_mask(vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE)];
        let mut bound = vk::Pipeline::null();
        for &Step { pipeline, layout, set, workgroups: [x, y, z] } in steps {
            // SAFETY: the command buffer is recording, and the objects are this device's.
            unsafe {
                device.cmd_pipeline_barrier(commands, stage, stage, Default::default(), &barrier, &[], &[]);
                if std::mem::replace(&mut bound, pipeline) != pipeline {
                    device.cmd_bind_pipeline(commands, compute, pipeline);
                }
                device.cmd_bind_descriptor_sets(commands, compute, layout, 0, &[set], &[]);
                device.cmd_dispatch(commands, x, y, z);
            }
        }
    }
}

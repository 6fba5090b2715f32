//! Finds adapters and opens the library's own devices.

use std::fmt;
use std::sync::Arc;

use wgpu_types as wgt;

use super::errors::{Errors, from_request};
use super::interop::OwnDeviceInterop;
use super::{Lane, WgpuDevice, label};
use crate::Result;
use crate::gpu::{
    AdapterInfo, AdapterKind, Backend, Capabilities, Ceiling, Device, DeviceOptions, HlslCompiler,
    HlslSettings,
};
use crate::kernel::{MatrixUnit, Target, Traits};

/// A physical device on which the library can open a device of its own.
#[derive(Clone)]
pub struct Adapter {
    raw: Arc<wgpu_core::instance::Adapter>,
    info: AdapterInfo,
    hlsl_compiler: Option<HlslCompiler>,
    /// The settings with which the adapter was found.
    hlsl: HlslSettings,
}

/// The adapters of a machine.
#[derive(Default)]
pub(crate) struct Adapters {
    pub all: Vec<Adapter>,
    /// Why some adapters are missing, or have a lesser compiler than was asked for.
    pub problems: Vec<String>,
}

impl Adapters {
    pub fn find(hlsl: &HlslSettings, debug_labels: bool) -> Self {
        let backends = wgt::Backends::PRIMARY - wgt::Backends::DX12;
        let descriptor = wgt::InstanceDescriptor { backends, ..instance_descriptor(debug_labels) };
        let others = wgpu_core::instance::Instance::new("libwebnn", descriptor, None)
            .enumerate_adapters(backends, false);
        let mut problems = Vec::new();
        let d3d12 = super::d3d12::adapters(hlsl, instance_descriptor(debug_labels).flags, &mut problems);
        let found = others
            .into_iter()
            .map(|raw| (raw, None))
            .chain(d3d12.into_iter().map(|(raw, compiler)| (raw, Some(compiler))));
        let all = found.map(|(raw, hlsl_compiler)| Adapter {
            info: describe(&raw.get_info()),
            raw,
            hlsl_compiler,
            hlsl: hlsl.clone(),
        });
        Self { all: all.collect(), problems }
    }
}

impl Adapter {
    pub fn info(&self) -> &AdapterInfo {
        &self.info
    }

    /// Opens a device with no more than `ceiling`, so that wgpu-core refuses a kernel that exceeds it.
    pub(crate) fn open(&self, options: &DeviceOptions<'_>) -> Result<Box<dyn Device>> {
        let DeviceOptions { label: name, ceiling, debug_labels, .. } = *options;
        // Labels reach the driver only through an instance that was created for debugging.
        let twins = if debug_labels { Adapters::find(&self.hlsl, true).all } else { Vec::new() };
        let raw = &twins.iter().find(|twin| twin.raw.get_info() == self.raw.get_info()).unwrap_or(self).raw;

        let mut wanted = wanted_features(ceiling);
        // Elsewhere, memory that the host can map is slow for the host to read or the device to use.
        let mapped_memory = ceiling.mapped_memory && self.info.kind == AdapterKind::Software;
        wanted.set(wgt::Features::MAPPABLE_PRIMARY_BUFFERS, mapped_memory);
        let best = raw.limits();
        let required_limits = wgt::Limits {
            max_storage_buffers_per_shader_stage: (best.max_storage_buffers_per_shader_stage)
                .min(ceiling.max_storage_buffers),
            max_compute_workgroup_storage_size: (best.max_compute_workgroup_storage_size)
                .min(ceiling.max_workgroup_bytes),
            max_compute_invocations_per_workgroup: (best.max_compute_invocations_per_workgroup)
                .min(ceiling.max_workgroup_invocations),
            max_storage_buffer_binding_size: best
                .max_storage_buffer_binding_size
                .min(ceiling.max_binding_bytes),
            max_compute_workgroups_per_dimension: wgt::Limits::defaults()
                .max_compute_workgroups_per_dimension,
            max_storage_buffers_in_vertex_stage: 0,
            max_storage_buffers_in_fragment_stage: 0,
            ..best
        };
        let descriptor = device_descriptor(name, raw.features() & wanted, required_limits);
        // The host maps buffers through one lane alone.
        let queue_count = if mapped_memory { 1 } else { options.queue_count };
        let (lanes, interop) =
            match super::adopted::open_own(raw, &descriptor, &DeviceOptions { queue_count, ..*options })? {
                Some(opened) => opened,
                None => {
                    let (device, queue) = raw.request_device(&descriptor).map_err(from_request)?;
                    (vec![Lane::new(0, Errors::owned(&device), device, queue)], None)
                }
            };
        let Lane { device, queue, .. } = &lanes[0];
        let capabilities = Capabilities {
            lanes: lanes.len(),
            mapped_memory: device.features().contains(wgt::Features::MAPPABLE_PRIMARY_BUFFERS),
            inline_writes: interop.is_some(),
            ..capabilities(device, queue).compiled_by(self.hlsl_compiler)
        };
        let interop = interop.unwrap_or_else(|| Box::new(OwnDeviceInterop));
        Ok(Box::new(WgpuDevice { lanes, capabilities, interop, debug_labels }))
    }
}

impl fmt::Debug for Adapter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.info.fmt(f)
    }
}

pub(super) fn instance_descriptor(debug_labels: bool) -> wgt::InstanceDescriptor {
    let flags = if debug_labels { wgt::InstanceFlags::DEBUG } else { wgt::InstanceFlags::DISCARD_HAL_LABELS };
    wgt::InstanceDescriptor {
        backends: wgt::Backends::PRIMARY,
        flags,
        ..wgt::InstanceDescriptor::new_without_display_handle()
    }
}

pub(super) fn device_descriptor(
    name: &str,
    required_features: wgt::Features,
    required_limits: wgt::Limits,
) -> wgpu_core::device::DeviceDescriptor<'_> {
    wgt::DeviceDescriptor {
        label: label(name),
        required_features,
        required_limits,
        // SAFETY: the only experimental feature in use is cooperative matrices. Shaders address them within
        // workgroup arrays.
        experimental_features: unsafe { wgt::ExperimentalFeatures::enabled() },
        memory_hints: wgt::MemoryHints::MemoryUsage,
        ..Default::default()
    }
}

pub(super) fn wanted_features(ceiling: &Ceiling) -> wgt::Features {
    let mut features = wgt::Features::TIMESTAMP_QUERY | wgt::Features::PIPELINE_CACHE;
    features.set(wgt::Features::SUBGROUP, ceiling.subgroups);
    features.set(wgt::Features::SHADER_INT64, ceiling.int64);
    features.set(wgt::Features::SHADER_F16, ceiling.float16);
    features.set(wgt::Features::EXPERIMENTAL_COOPERATIVE_MATRIX, ceiling.subgroups && ceiling.float16);
    features
}

/// The capabilities of a device with one lane that the library may use as it likes.
pub(super) fn capabilities(
    device: &wgpu_core::device::Device,
    queue: &wgpu_core::device::queue::Queue,
) -> Capabilities {
    let (raw_info, features, limits) = (device.adapter_info(), device.features(), device.limits());
    let info = describe(&raw_info);
    let target = Target {
        max_binding_bytes: limits.max_storage_buffer_binding_size,
        max_buffer_bytes: limits.max_buffer_size,
        offset_alignment: (limits.min_storage_buffer_offset_alignment)
            .max(limits.min_uniform_buffer_offset_alignment),
        max_storage_buffers: limits.max_storage_buffers_per_shader_stage,
        max_workgroup_bytes: limits.max_compute_workgroup_storage_size,
        max_workgroup_invocations: limits.max_compute_invocations_per_workgroup,
        subgroup_sizes: (features.contains(wgt::Features::SUBGROUP))
            .then_some((raw_info.subgroup_min_size, raw_info.subgroup_max_size)),
        int64: features.contains(wgt::Features::SHADER_INT64),
        float16: features.contains(wgt::Features::SHADER_F16),
        ..Target::baseline(info.kind.class())
    };
    Capabilities {
        traits: Traits {
            matrix_unit: matrix_unit(device).filter(|unit| info.survives(unit)),
            packed_dot: true,
            ..info.traits(target)
        },
        hides_failures: info.backend == Backend::Metal,
        info,
        hlsl_compiler: None,
        lanes: 1,
        mapped_memory: false,
        timestamp_period: features
            .contains(wgt::Features::TIMESTAMP_QUERY)
            .then(|| queue.get_timestamp_period()),
        semaphores: None,
        holds_submissions: false,
        inline_writes: false,
        storage_formats: Vec::new(),
        has_allocator: false,
        empty_dispatches: true,
        thread_safe: true,
        can_wait: true,
        can_wait_in_background: true,
        is_remote: false,
        max_objects: None,
    }
}

/// The largest square matrices that multiply float16 into float32.
fn matrix_unit(device: &wgpu_core::device::Device) -> Option<MatrixUnit> {
    use wgt::CooperativeScalarType::{F16, F32};
    let info = device.adapter_info();
    let subgroup_sizes = match info.backend {
        // Metal reports any size from 4, but the GPUs that have matrices have 32.
        wgt::Backend::Metal => (32, 32),
        _ => (info.subgroup_min_size, info.subgroup_max_size),
    };
    let shapes = device.adapter().cooperative_matrix_properties().into_iter().filter(|shape| {
        (shape.ab_type, shape.cr_type, shape.n_size, shape.k_size) == (F16, F32, shape.m_size, shape.m_size)
    });
    let units = shapes.filter_map(|shape| MatrixUnit::new(shape.m_size, subgroup_sizes));
    units
        .max_by_key(|unit| unit.size)
        .filter(|_| device.features().contains(wgt::Features::EXPERIMENTAL_COOPERATIVE_MATRIX))
}

fn describe(info: &wgt::AdapterInfo) -> AdapterInfo {
    AdapterInfo {
        name: info.name.clone(),
        driver: format!("{} {}", info.driver, info.driver_info).trim().to_owned(),
        vendor_id: info.vendor,
        device_id: info.device,
        kind: match info.device_type {
            wgt::DeviceType::DiscreteGpu => AdapterKind::Discrete,
            wgt::DeviceType::IntegratedGpu => AdapterKind::Integrated,
            wgt::DeviceType::Cpu => AdapterKind::Software,
            wgt::DeviceType::VirtualGpu | wgt::DeviceType::Other => AdapterKind::Unknown,
        },
        backend: match info.backend {
            wgt::Backend::Vulkan => Backend::Vulkan,
            wgt::Backend::Metal => Backend::Metal,
            wgt::Backend::Dx12 => Backend::D3d12,
            _ => Backend::Unknown,
        },
    }
}

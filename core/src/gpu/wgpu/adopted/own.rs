//! Opens a Vulkan device of the library's own, without robust buffer access.
//!
//! Hal turns that on wherever it exists. Our shaders prove their accesses in range and gain nothing from it,
//! while NVK then splits every wide access into single components.

use std::sync::Arc;

use ash::vk;
use wgpu_core::device::queue::Queue;
use wgpu_core::device::{Device, DeviceDescriptor};
use wgpu_core::instance::Adapter;
use wgpu_hal::api::Vulkan;

use crate::Result;
use crate::gpu::wgpu::errors::{from_hal, from_request};

const MATRICES: wgpu_types::Features = wgpu_types::Features::EXPERIMENTAL_COOPERATIVE_MATRIX;

/// `None` if the adapter is not one of Vulkan's.
pub fn open_own(
    adapter: &Arc<Adapter>,
    descriptor: &DeviceDescriptor<'_>,
) -> Result<Option<(Arc<Device>, Arc<Queue>)>> {
    // SAFETY: the hal adapter is only read, and asked for a device.
    let Some(hal) = (unsafe { adapter.clone().as_hal::<Vulkan>() }) else { return Ok(None) };
    let mut descriptor = descriptor.clone();
    if descriptor.required_features.contains(MATRICES) && !has_matrices(&hal) {
        descriptor.required_features.remove(MATRICES);
    }
    adapter.validate_device_descriptor(&mut descriptor).map_err(from_request)?;

    let mut extensions = hal.required_device_extensions(descriptor.required_features);
    extensions.retain(|&name| name != ash::ext::robustness2::NAME);
    let mut features = hal.physical_device_features(&extensions, descriptor.required_features);
    let core_features = features.get_core().robust_buffer_access(false);
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues).enabled_extension_names(&names);
    let info = features.add_to_device_create(info).enabled_features(&core_features);

    // SAFETY: the physical device is the instance's and has all that `info` asks for. Hal is told the truth
    // about the extensions and the queue. It still counts on robust access, but only to leave out checks
    // that `create_pipeline` turns off anyway.
    unsafe {
        let raw = hal.shared_instance().raw_instance().create_device(hal.raw_physical_device(), &info, None);
        let raw = raw.map_err(|result| super::intercept::failure("vkCreateDevice", result))?;
        let DeviceDescriptor { required_features, required_limits, memory_hints, .. } = &descriptor;
        let opened = hal.device_from_raw(
            super::intercept::own_device(&raw),
            None,
            &extensions,
            *required_features,
            required_limits,
            memory_hints,
            0,
            0,
        );
        adapter
            .create_device_and_queue_from_hal(opened.map_err(from_hal)?.into(), &descriptor)
            .map(Some)
            .map_err(from_request)
    }
}

/// Hal offers matrices wherever a driver lists their shapes, though the driver may still deny the feature.
/// Before Vulkan 1.3, they also need a feature and a flag of the pipeline that hal does not set.
fn has_matrices(hal: &wgpu_hal::vulkan::Adapter) -> bool {
    let mut matrices = vk::PhysicalDeviceCooperativeMatrixFeaturesKHR::default();
    let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut matrices);
    // SAFETY: the physical device is the instance's, and has the extension if hal offers the feature.
    unsafe {
        hal.shared_instance()
            .raw_instance()
            .get_physical_device_features2(hal.raw_physical_device(), &mut all)
    };
    matrices.cooperative_matrix == vk::TRUE
        && hal.physical_device_capabilities().properties().api_version >= vk::API_VERSION_1_3
}

//! Opens the library's own Vulkan device, with several queues and without [robust buffer
//! access](super::robustness).

use std::sync::Arc;

use ash::vk;
use wgpu_core::device::DeviceDescriptor;
use wgpu_core::instance::Adapter;
use wgpu_hal::api::Vulkan;

use super::robustness::without_robustness;
use super::submit::timeline_of;
use super::{Buffers, Functions, Queues, RawVulkan, intercept};
use crate::Result;
use crate::gpu::wgpu::Lane;
use crate::gpu::wgpu::errors::{Errors, from_hal, from_request};
use crate::gpu::wgpu::interop::Opened;
use crate::gpu::{DeviceOptions, VulkanQueue};

const MATRICES: wgpu_types::Features = wgpu_types::Features::EXPERIMENTAL_COOPERATIVE_MATRIX;

/// Destroys a device when the last of its lanes is gone.
struct Owner(ash::Device);

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: each lane's hal device destroys its objects before it drops its reference to this owner.
        unsafe { self.0.destroy_device(None) };
    }
}

/// Opens a device with a lane for each queue of the context, as far as there are hardware queues. Returns
/// `None` if the adapter is not a Vulkan one.
pub(in crate::gpu::wgpu) fn open_own(
    adapter: &Arc<Adapter>,
    descriptor: &DeviceDescriptor<'_>,
    options: &DeviceOptions<'_>,
) -> Result<Option<Opened>> {
    let adapter = &without_robustness(adapter, options.debug_labels)?;
    // SAFETY: the hal adapter is only read, and asked for a device.
    let Some(hal) = (unsafe { adapter.clone().as_hal::<Vulkan>() }) else { return Ok(None) };
    let mut descriptor = descriptor.clone();
    if descriptor.required_features.contains(MATRICES) && !has_matrices(&hal) {
        descriptor.required_features.remove(MATRICES);
    }
    adapter.validate_device_descriptor(&mut descriptor).map_err(from_request)?;

    let extensions = hal.required_device_extensions(descriptor.required_features);
    let mut features = hal.physical_device_features(&extensions, descriptor.required_features);
    let core_features = features.get_core().robust_buffer_access(false);
    let names: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
    let (instance, physical) = (hal.shared_instance().raw_instance(), hal.raw_physical_device());
    // SAFETY: the physical device is the instance's.
    let queues = choose_queues(
        &unsafe { instance.get_physical_device_queue_family_properties(physical) },
        options.queue_count,
    );
    let priorities = vec![1.0; queues.len()];
    let describe_family = |first: &VulkanQueue| {
        let count = queues.iter().filter(|queue| queue.family == first.family).count();
        vk::DeviceQueueCreateInfo::default()
            .queue_family_index(first.family)
            .queue_priorities(&priorities[..count])
    };
    let families: Vec<_> = queues.iter().filter(|queue| queue.index == 0).map(describe_family).collect();
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&families).enabled_extension_names(&names);
    let info = features.add_to_device_create(info).enabled_features(&core_features);
    // SAFETY: the physical device has all that `info` asks for.
    let raw = unsafe { instance.create_device(physical, &info, None) };
    let raw = raw.map_err(|result| intercept::failure("vkCreateDevice", result))?;
    let owner = Arc::new(Owner(intercept::own_device(&raw)));

    let open_lane = |index: usize| {
        let DeviceDescriptor { required_features, required_limits, memory_hints, .. } = &descriptor;
        let (share, VulkanQueue { family, index: number }) = (owner.clone(), queues[index]);
        // SAFETY: the device was created with these extensions and this queue.
        let created = unsafe {
            let opened = hal.device_from_raw(
                owner.0.clone(),
                Some(Box::new(|| drop(share))),
                &extensions,
                *required_features,
                required_limits,
                memory_hints,
                family,
                number,
            );
            adapter.create_device_and_queue_from_hal(opened.map_err(from_hal)?.into(), &descriptor)
        };
        let (device, queue) = created.map_err(from_request)?;
        Ok(Lane::new(index, Errors::owned(&device), device, queue))
    };
    let first = open_lane(0)?;
    if queues.len() == 1 || timeline_of(&first).is_none() {
        return Ok(Some((vec![first], None)));
    }
    let lanes =
        [Ok(first)].into_iter().chain((1..queues.len()).map(open_lane)).collect::<Result<Vec<_>>>()?;
    let has_labels =
        options.debug_labels && hal.shared_instance().extensions().contains(&ash::ext::debug_utils::NAME);
    let labels = has_labels.then(|| ash::ext::debug_utils::Device::new(instance, &raw));
    let interop = RawVulkan {
        functions: Functions { device: raw, labels },
        buffers: Buffers::new(queues.iter().map(|queue| queue.family).collect(), None),
        queues: Queues::new(&lanes, None, false)?,
        is_adopted: false,
    };
    Ok(Some((lanes, Some(Box::new(interop)))))
}

/// Chooses up to `count` queues. The first is the one that hal would use. Queues of families without graphics
/// come next, since the hardware runs them beside it.
fn choose_queues(families: &[vk::QueueFamilyProperties], count: usize) -> Vec<VulkanQueue> {
    let has_timestamps = |family: &vk::QueueFamilyProperties| family.timestamp_valid_bits > 0;
    let mut queues = Vec::new();
    for (family, properties) in (0..).zip(families) {
        let computes = properties.queue_flags.contains(vk::QueueFlags::COMPUTE);
        if family == 0 || computes && has_timestamps(properties) >= has_timestamps(&families[0]) {
            queues.extend((0..properties.queue_count).map(|index| VulkanQueue { family, index }));
        }
    }
    queues.sort_by_key(|queue| {
        let has_graphics = families[queue.family as usize].queue_flags.contains(vk::QueueFlags::GRAPHICS);
        (*queue != VulkanQueue::default(), has_graphics)
    });
    queues.truncate(count);
    queues
}

/// Whether matrices really work. Hal offers them wherever a driver lists their shapes, though the driver may
/// still deny the feature. Before Vulkan 1.3, they also need a feature and a flag of the pipeline that hal
/// does not set.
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

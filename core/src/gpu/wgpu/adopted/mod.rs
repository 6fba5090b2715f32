//! Adopts the caller's `VkDevice` through wgpu-hal, with one wgpu-core device for each queue.
//!
//! wgpu-core creates the objects and makes the submissions. Their commands are written by [`record`].

mod allocation;
mod barriers;
mod buffers;
mod disguise;
mod features;
mod image;
mod intercept;
mod interop;
mod own;
mod record;
mod relay;
mod robustness;
mod submit;

use std::sync::Arc;

use ash::vk::{self, Handle as _};
use wgpu_core::instance::InstanceBuilder;
use wgpu_hal::api::Vulkan;
use wgpu_hal::vulkan as hal;
use wgpu_types as wgt;

use super::adapter::{capabilities, device_descriptor, instance_descriptor, wanted_features};
use super::errors::Errors;
use super::{Lane, WgpuDevice};
use crate::error::refuse;
use crate::gpu::vulkan::MIN_API_VERSION;
use crate::gpu::{Capabilities, Ceiling, Device, DeviceOptions, VulkanAdapter, VulkanDevice, VulkanSettings};
use crate::{Error, ErrorKind, Result};
pub use allocation::allocating_unlocked;
use buffers::Buffers;
use disguise::Disguise;
pub use features::requirements;
use intercept::Patch;
pub use intercept::hiding_pipeline_failure;
pub(super) use intercept::learning_handles;
use interop::RawVulkan;
pub(super) use own::open_own;
use record::Functions;
use submit::Queues;

/// Loads the caller's instance, and returns it with the version that applies to the physical device.
///
/// # Safety
/// The handles are valid or null.
unsafe fn load(
    adapter: &VulkanAdapter,
    min_version: u32,
) -> Result<(ash::Instance, vk::PhysicalDevice, u32)> {
    if adapter.instance.is_null() || adapter.physical_device.is_null() {
        refuse!(Type, "the VkInstance or the VkPhysicalDevice is null");
    }
    let physical = vk::PhysicalDevice::from_raw(adapter.physical_device as u64);
    let mut version = adapter.api_version;
    if version >= min_version {
        // SAFETY: the handles are valid.
        let instance = unsafe { disguise::real_instance(adapter) }?;
        // SAFETY: by the contract of this function.
        version = version.min(unsafe { instance.get_physical_device_properties(physical) }.api_version);
        if version >= min_version {
            return Ok((instance, physical, version));
        }
    }
    let (major, minor) = (vk::api_version_major(version), vk::api_version_minor(version));
    let needed = vk::api_version_minor(min_version);
    refuse!(NotSupported, "the instance or the device has Vulkan {major}.{minor}, but 1.{needed} is needed")
}

/// Checks the queues and families, and says whether every queue has timestamps.
fn check_queues(device: &VulkanDevice, flags: u32, families: &[vk::QueueFamilyProperties]) -> Result<bool> {
    // `PROTECTED` and `INTERNALLY_SYNCHRONIZED`.
    const KNOWN_FLAGS: u32 = 0x1 | 0x4;
    if flags & !KNOWN_FLAGS != 0 {
        refuse!(Type, "the VkDeviceQueueCreateFlags {flags:#x} have an unknown bit");
    }
    if device.queues.is_empty() {
        refuse!(Type, "no VkQueue was given");
    }
    let named = device.queues.iter().map(|queue| &queue.family).chain(&device.shared_families);
    if let Some(family) = named.into_iter().find(|&&family| family as usize >= families.len()) {
        refuse!(Type, "there is no queue family {family}: the physical device has {}", families.len());
    }
    for queue in &device.queues {
        let family = &families[queue.family as usize];
        if queue.index >= family.queue_count || !family.queue_flags.contains(vk::QueueFlags::COMPUTE) {
            refuse!(Type, "family {} has no queue {} that supports compute", queue.family, queue.index);
        }
    }
    Ok(device.queues.iter().all(|queue| families[queue.family as usize].timestamp_valid_bits > 0))
}

/// # Safety
/// `device` and `settings` are correct, and the device outlives the result.
pub unsafe fn open(
    device: &VulkanDevice,
    settings: &VulkanSettings,
    options: &DeviceOptions<'_>,
) -> Result<Box<dyn Device>> {
    // SAFETY: by the contract of this function.
    let (real, physical, version) = unsafe { load(&device.adapter, MIN_API_VERSION) }?;
    // SAFETY: by the contract of this function. The preferred features are now those that are both enabled
    // and supported.
    let (wishes, extra_features) =
        unsafe { requirements(&device.adapter, MIN_API_VERSION, device.enabled, settings.extra_features) }?;
    if device.device.is_null() {
        refuse!(Type, "the VkDevice is null");
    }
    // SAFETY: the handle is valid.
    let timestamps = check_queues(device, settings.queue_flags, &unsafe {
        real.get_physical_device_queue_family_properties(physical)
    })?;
    let (enabled, usable) = (device.enabled, wishes.preferred);
    let ceiling = Ceiling {
        subgroups: options.ceiling.subgroups && usable.subgroup_size_control,
        int64: options.ceiling.int64 && usable.shader_int64,
        float16: options.ceiling.float16 && usable.shader_float16,
        ..*options.ceiling
    };
    let mut features = wanted_features(&ceiling);
    features.set(wgt::Features::TIMESTAMP_QUERY, timestamps);
    features.set(wgt::Features::BGRA8UNORM_STORAGE, extra_features.shader_storage_image_write_without_format);
    let debug_labels = options.debug_labels && enabled.debug_utils;

    // SAFETY: the handle is valid.
    let raw = unsafe { ash::Device::load(real.fp_v1_0(), vk::Device::from_raw(device.device as u64)) };
    let queues = &device.queues[..device.queues.len().min(options.queue_count)];
    if queues.len() > 1 && !usable.timeline_semaphore {
        refuse!(NotSupported, "more than one VkQueue needs the feature timelineSemaphore");
    }
    let labels = debug_labels.then(|| ash::ext::debug_utils::Device::new(&real, &raw));
    // SAFETY: the handle is valid.
    let supported = unsafe { real.enumerate_device_extension_properties(physical) }.unwrap_or_default();
    // This extension only names the driver, and need not be enabled.
    let driver_properties = ash::khr::driver_properties::NAME;
    let optional = [
        (
            supported.iter().any(|one| one.extension_name_as_c_str() == Ok(driver_properties)),
            driver_properties,
        ),
        (usable.timeline_semaphore, features::TIMELINE_SEMAPHORE),
        (ceiling.float16, features::FLOAT16),
        (ceiling.subgroups, features::SUBGROUP_SIZE_CONTROL),
        (extra_features.shader_integer_dot_product, features::INTEGER_DOT_PRODUCT),
        (extra_features.cooperative_matrix, features::COOPERATIVE_MATRIX),
    ];
    let extensions = optional.into_iter().filter_map(|(is_shown, name)| is_shown.then_some(name)).collect();
    let api_version = if version >= vk::API_VERSION_1_2 { vk::API_VERSION_1_2 } else { MIN_API_VERSION };
    let disguise = Disguise { adapter: device.adapter, real, api_version, extensions };
    let queue_flags = vk::DeviceQueueCreateFlags::from_raw(settings.queue_flags);
    let flagged_queue = (!queue_flags.is_empty()).then_some((raw.fp_v1_1().get_device_queue2, queue_flags));
    let lanes = disguise.wear(|entry, instance| {
        let descriptor = instance_descriptor(debug_labels);
        let mut extensions = vec![ash::khr::get_physical_device_properties2::NAME];
        extensions.extend(debug_labels.then_some(ash::ext::debug_utils::NAME));
        // SAFETY: the instance is valid, and the callback keeps hal from destroying it.
        let hal_instance = unsafe {
            hal::Instance::from_raw(
                entry,
                instance.clone(),
                api_version,
                0,
                None,
                extensions,
                // The caller has chosen the driver, conformant or not. `DEBUG` would put source in shaders.
                wgt::InstanceFlags::ALLOW_UNDERLYING_NONCOMPLIANT_ADAPTER,
                descriptor.memory_budget_thresholds,
                false,
                wgt::VulkanSwapchainKind::Native,
                None,
                Some(Box::new(|| {})),
            )
        };
        let mut builder = InstanceBuilder::new("libwebnn", descriptor, None);
        builder.try_add_custom_hal(Vulkan, |_| hal_instance);
        let core = builder.build();
        // SAFETY: by the contract of this function, and `core` was just made from `instance` under the
        // disguise.
        let open_lane =
            |index| unsafe { open_lane(&core, &instance, device, index, features, options.label) };
        Patch { flagged_queue, ..Patch::default() }
            .apply(|| (0..queues.len()).map(open_lane).collect::<Result<Vec<_>>>())
    })?;

    let mut capabilities = Capabilities {
        lanes: lanes.len(),
        semaphores: usable.timeline_semaphore.then_some(crate::gpu::Backend::Vulkan),
        holds_submissions: settings.queues_only_in_flush,
        inline_writes: true,
        storage_formats: super::interop::storage_formats(&lanes[0]),
        has_allocator: settings.allocator.is_some(),
        ..capabilities(&lanes[0].device, &lanes[0].queue)
    };
    // Without the feature, naga would write each dot product out.
    capabilities.traits.packed_dot = extra_features.shader_integer_dot_product;
    let families =
        device.queues.iter().map(|queue| queue.family).chain(device.shared_families.iter().copied());
    let interop = Box::new(RawVulkan {
        functions: Functions { device: raw, labels },
        buffers: Buffers::new(families.collect(), settings.allocator.clone()),
        queues: Queues::new(&lanes, device.queue_lock.clone(), settings.queues_only_in_flush)?,
        is_adopted: true,
    });
    Ok(Box::new(WgpuDevice { lanes, capabilities, interop, debug_labels }))
}

/// # Safety
/// As for [`open`], and `core` was made from `instance` within the same call of [`Disguise::wear`].
unsafe fn open_lane(
    core: &Arc<wgpu_core::instance::Instance>,
    instance: &ash::Instance,
    device: &VulkanDevice,
    index: usize,
    wanted: wgt::Features,
    label: &str,
) -> Result<Lane> {
    let physical = vk::PhysicalDevice::from_raw(device.adapter.physical_device as u64);
    // SAFETY: the hal instance is only read.
    let exposed = unsafe { core.as_hal::<Vulkan>() }.and_then(|hal| hal.expose_adapter(physical));
    let mut exposed =
        exposed.ok_or_else(|| Error::new(ErrorKind::NotSupported, "wgpu cannot use this physical device"))?;
    // These features only turn off wgpu's checks of formats. If the caller has created an image, the device
    // supports its format.
    let formats =
        wgt::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES | wgt::Features::TEXTURE_FORMAT_16BIT_NORM;
    exposed.features |= formats | wgt::Features::BGRA8UNORM_STORAGE;
    let descriptor =
        device_descriptor(label, exposed.features & (wanted | formats), exposed.capabilities.limits.clone());
    let needs_extension = device.enabled.timeline_semaphore
        && exposed.adapter.physical_device_capabilities().properties().api_version < vk::API_VERSION_1_2;
    let (extensions, queue) = (needs_extension.then_some(features::TIMELINE_SEMAPHORE), device.queues[index]);
    // SAFETY: the device has the features, the queue exists, and the callback keeps hal from destroying it.
    let opened = unsafe {
        exposed.adapter.device_from_raw(
            intercept::load_device(instance, vk::Device::from_raw(device.device as u64)),
            Some(Box::new(|| {})),
            extensions.as_slice(),
            descriptor.required_features,
            &descriptor.required_limits,
            &descriptor.memory_hints,
            queue.family,
            queue.index,
        )
    };
    let opened = opened.map_err(super::errors::from_hal)?;
    // SAFETY: the adapter is of this instance, and the device was opened from it as `descriptor` says.
    let created = unsafe {
        core.create_adapter_from_hal(exposed.into())
            .create_device_and_queue_from_hal(opened.into(), &descriptor)
    };
    let (device, queue) = created.map_err(super::errors::from_request)?;
    Ok(Lane::new(index, Errors::owned(&device), device, queue))
}

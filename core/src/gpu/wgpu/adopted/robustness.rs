//! Hides `VK_EXT_robustness2` from wgpu-hal.
//!
//! The library opens its own devices without robust buffer access: its shaders prove their accesses in range, and with
//! it NVK splits every wide access into single components. But hal leaves a shader's bounds checks to that extension
//! whenever the *physical* device has it, so an untrusted shader would run with no checks at all.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::sync::Arc;

use ash::vk;
use wgpu_core::instance::{Adapter, InstanceBuilder};
use wgpu_hal::api::Vulkan;
use wgpu_hal::vulkan as hal;
use wgpu_types as wgt;

use super::intercept::{borrowed, failure, lend};
use crate::Result;
use crate::error::refuse;
use crate::gpu::wgpu::adapter::instance_descriptor;

thread_local! {
    static SHOWN: Cell<*const Vec<vk::ExtensionProperties>> = const { Cell::new(ptr::null()) };
}

/// Returns an adapter for the same physical device, on which hal writes bounds checks into the shaders that
/// ask for them.
pub fn without_robustness(adapter: &Arc<Adapter>, debug_labels: bool) -> Result<Arc<Adapter>> {
    // SAFETY: the hal adapter is only read.
    let Some(real) = (unsafe { adapter.clone().as_hal::<Vulkan>() }) else { return Ok(adapter.clone()) };
    let (shared, physical) = (real.shared_instance(), real.raw_physical_device());
    // SAFETY: the physical device is the instance's.
    let mut shown = unsafe { shared.raw_instance().enumerate_device_extension_properties(physical) }
        .map_err(|result| failure("vkEnumerateDeviceExtensionProperties", result))?;
    shown.retain(|extension| extension.extension_name_as_c_str() != Ok(ash::ext::robustness2::NAME));

    let handle = shared.raw_instance().handle();
    let load = |name: &CStr| {
        if name == c"vkEnumerateDeviceExtensionProperties" {
            return enumerate_extensions as *const c_void;
        }
        // SAFETY: the instance is the entry's.
        let function = unsafe { shared.entry().get_instance_proc_addr(handle, name.as_ptr()) };
        function.map_or(ptr::null(), |function| function as *const c_void)
    };
    let (descriptor, owner) = (instance_descriptor(debug_labels), adapter.clone());
    // SAFETY: the instance is described as it was created. The callback keeps it alive, and hal from destroying it.
    let instance = unsafe {
        hal::Instance::from_raw(
            shared.entry().clone(),
            ash::Instance::load_with(load, handle),
            shared.instance_api_version(),
            0,
            None,
            shared.extensions().to_vec(),
            descriptor.flags,
            descriptor.memory_budget_thresholds,
            false,
            wgt::VulkanSwapchainKind::Native,
            None,
            Some(Box::new(|| drop(owner))),
        )
    };
    let mut builder = InstanceBuilder::new("libwebnn", descriptor, None);
    builder.try_add_custom_hal(Vulkan, |_| instance);
    let core = builder.build();
    // SAFETY: the hal instance is only read.
    let expose = || unsafe { core.as_hal::<Vulkan>() }.and_then(|hal| hal.expose_adapter(physical));
    let Some(exposed) = lend(&SHOWN, &shown, expose) else {
        refuse!(NotSupported, "wgpu cannot use this physical device")
    };
    // SAFETY: the adapter is of this instance.
    Ok(unsafe { core.create_adapter_from_hal(exposed.into()) })
}

unsafe extern "system" fn enumerate_extensions(
    _: vk::PhysicalDevice,
    _layer: *const c_char,
    count: &mut u32,
    properties: *mut vk::ExtensionProperties,
) -> vk::Result {
    let shown = borrowed(&SHOWN, Vec::clone).unwrap_or_default();
    if !properties.is_null() {
        // SAFETY: there is room for `count` entries.
        unsafe { properties.copy_from_nonoverlapping(shown.as_ptr(), shown.len().min(*count as usize)) };
    }
    *count = shown.len() as u32;
    vk::Result::SUCCESS
}

//! What wgpu-hal sees of the caller's physical device.
//!
//! Hal assumes that whatever the physical device supports is enabled. So it is shown a plain device of Vulkan
//! 1.2 or 1.1, with the extensions of only those features that the caller has enabled.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr;

use ash::vk::{self, Handle as _};

use super::intercept::{borrowed, lend};
use crate::Result;
use crate::error::refuse;
use crate::gpu::VulkanAdapter;

thread_local! {
    static DISGUISE: Cell<*const Disguise> = const { Cell::new(ptr::null()) };
}

/// # Safety
/// The instance is valid.
unsafe fn resolve(adapter: &VulkanAdapter, instance: vk::Instance, name: &CStr) -> *const c_void {
    // SAFETY: by the contract of this function.
    let function =
        unsafe { (adapter.get_instance_proc_addr)(instance.as_raw() as *mut c_void, name.as_ptr()) };
    function.map_or(ptr::null(), |function| function as *const c_void)
}

/// # Safety
/// The instance is valid.
pub unsafe fn has_function(adapter: &VulkanAdapter, name: &CStr) -> bool {
    // SAFETY: by the contract of this function.
    !unsafe { resolve(adapter, vk::Instance::from_raw(adapter.instance as u64), name) }.is_null()
}

/// Loads the caller's instance, without the disguise.
///
/// # Safety
/// The instance is valid.
pub unsafe fn real_instance(adapter: &VulkanAdapter) -> Result<ash::Instance> {
    let instance = vk::Instance::from_raw(adapter.instance as u64);
    // SAFETY: by the contract of this function.
    let load = |name: &CStr| unsafe { resolve(adapter, instance, name) };
    for name in [c"vkGetPhysicalDeviceProperties", c"vkGetPhysicalDeviceFeatures2", c"vkGetDeviceProcAddr"] {
        if load(name).is_null() {
            refuse!(Type, "the caller's vkGetInstanceProcAddr does not give {name:?}");
        }
    }
    // SAFETY: by the contract of this function.
    Ok(unsafe { ash::Instance::load_with(load, instance) })
}

/// What hal is told of the physical device.
pub struct Disguise {
    pub adapter: VulkanAdapter,
    pub real: ash::Instance,
    pub api_version: u32,
    /// The extensions of the optional features that the caller has enabled.
    pub extensions: Vec<&'static CStr>,
}

impl Disguise {
    /// Runs `work` with an entry and an instance that show the disguise.
    pub fn wear<R>(&self, work: impl FnOnce(ash::Entry, ash::Instance) -> R) -> R {
        lend(&DISGUISE, self, || {
            let functions = ash::StaticFn { get_instance_proc_addr };
            // SAFETY: the function forwards to the caller's, whose instance is valid.
            let (instance, entry) = unsafe {
                (ash::Instance::load(&functions, self.real.handle()), ash::Entry::from_static_fn(functions))
            };
            work(entry, instance)
        })
    }
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: ash passes a terminated string.
    let name = unsafe { CStr::from_ptr(name) };
    let function = match name.to_bytes() {
        b"vkEnumerateDeviceExtensionProperties" => enumerate_extensions as *const c_void,
        b"vkGetPhysicalDeviceProperties" => get_properties as *const c_void,
        b"vkGetPhysicalDeviceFeatures2KHR" => get_features as *const c_void,
        other => {
            // Hal calls this by the name of an extension that the instance need not have.
            let promoted = other == b"vkGetPhysicalDeviceProperties2KHR";
            let name = if promoted { c"vkGetPhysicalDeviceProperties2" } else { name };
            // SAFETY: the instance is the caller's, or null.
            borrowed(&DISGUISE, |disguise| unsafe { resolve(&disguise.adapter, instance, name) })?
        }
    };
    // SAFETY: it is null or a function, which ash casts to the type that goes with the name.
    unsafe { std::mem::transmute::<*const c_void, vk::PFN_vkVoidFunction>(function) }
}

/// Lists the extensions of the enabled features. Hal looks for a feature only if its extension is listed,
/// even one that has been promoted to core Vulkan.
unsafe extern "system" fn enumerate_extensions(
    _: vk::PhysicalDevice,
    _layer: *const c_char,
    count: &mut u32,
    properties: *mut vk::ExtensionProperties,
) -> vk::Result {
    let mut names = vec![ash::khr::_16bit_storage::NAME];
    borrowed(&DISGUISE, |disguise| names.extend(&disguise.extensions));
    if !properties.is_null() {
        for (index, name) in names.iter().take(*count as usize).enumerate() {
            let entry = vk::ExtensionProperties::default().extension_name(name).unwrap_or_default();
            // SAFETY: there is room for `count` entries.
            unsafe { properties.add(index).write(entry) };
        }
    }
    *count = names.len() as u32;
    vk::Result::SUCCESS
}

unsafe extern "system" fn get_properties(
    physical: vk::PhysicalDevice,
    out: *mut vk::PhysicalDeviceProperties,
) {
    // SAFETY: the handle is the caller's.
    let shown = borrowed(&DISGUISE, |disguise| unsafe {
        disguise.real.get_physical_device_properties(physical).api_version(disguise.api_version)
    });
    // SAFETY: ash passes room for the result.
    unsafe { out.write(shown.unwrap_or_default()) };
}

/// Hides 8-bit integers and 16-bit inputs and outputs, whose capabilities hal would declare in shaders unasked.
unsafe extern "system" fn get_features(
    physical: vk::PhysicalDevice,
    out: &mut vk::PhysicalDeviceFeatures2<'_>,
) {
    // SAFETY: the handle is the caller's, and hal's chain has only structs of Vulkan 1.2 and of the
    // extensions that `enumerate_extensions` lists.
    borrowed(&DISGUISE, |disguise| unsafe { disguise.real.get_physical_device_features2(physical, out) });
    let mut link = out.p_next.cast::<vk::BaseOutStructure<'_>>();
    while !link.is_null() {
        // SAFETY: each link starts a struct of the type that it names.
        unsafe {
            if (*link).s_type == vk::StructureType::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES {
                (*link.cast::<vk::PhysicalDeviceShaderFloat16Int8Features<'_>>()).shader_int8 = vk::FALSE;
            }
            if (*link).s_type == vk::StructureType::PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES {
                (*link.cast::<vk::PhysicalDevice16BitStorageFeatures<'_>>()).storage_input_output16 =
                    vk::FALSE;
            }
            link = (*link).p_next;
        }
    }
}

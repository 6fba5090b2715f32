//! What the caller's physical device offers, and what has to be enabled to use it.

use std::ffi::{CStr, c_char};

use ash::vk;

use super::{disguise, load};
use crate::Result;
use crate::gpu::wgpu::errors::describe;
use crate::gpu::{VulkanAdapter, VulkanExtraFeatures, VulkanFeatures, VulkanRequirements};

pub const TIMELINE_SEMAPHORE: &CStr = ash::khr::timeline_semaphore::NAME;
pub const FLOAT16: &CStr = ash::khr::shader_float16_int8::NAME;
pub const SUBGROUP_SIZE_CONTROL: &CStr = ash::ext::subgroup_size_control::NAME;
pub const INTEGER_DOT_PRODUCT: &CStr = ash::khr::shader_integer_dot_product::NAME;
pub const COOPERATIVE_MATRIX: &CStr = ash::khr::cooperative_matrix::NAME;

/// Returns the requirements. The preferred features are those of `known` and `known_extra` that the physical
/// device supports.
///
/// # Safety
/// The handles are valid or null.
pub unsafe fn requirements(
    adapter: &VulkanAdapter,
    min_api_version: u32,
    known: VulkanFeatures,
    known_extra: VulkanExtraFeatures,
) -> Result<(VulkanRequirements, VulkanExtraFeatures)> {
    // SAFETY: by the contract of this function.
    let (instance, physical, version) = unsafe { load(adapter, min_api_version) }?;
    // SAFETY: the handle is valid.
    let extensions = unsafe { instance.enumerate_device_extension_properties(physical) };
    let extensions = extensions.map_err(|error| describe(true, &error))?;
    let has_extension = |name| extensions.iter().any(|one| one.extension_name_as_c_str() == Ok(name));
    let (has_vulkan_1_2, has_vulkan_1_3) = (version >= vk::API_VERSION_1_2, version >= vk::API_VERSION_1_3);

    let mut timelines = vk::PhysicalDeviceTimelineSemaphoreFeatures::default();
    let mut storage = vk::PhysicalDevice16BitStorageFeatures::default();
    let mut arithmetic = vk::PhysicalDeviceShaderFloat16Int8Features::default();
    let mut subgroups = vk::PhysicalDeviceSubgroupSizeControlFeatures::default();
    let mut dot = vk::PhysicalDeviceShaderIntegerDotProductFeatures::default();
    let mut matrices = vk::PhysicalDeviceCooperativeMatrixFeaturesKHR::default();
    let mut memory_model = vk::PhysicalDeviceVulkanMemoryModelFeatures::default();
    let mut all = vk::PhysicalDeviceFeatures2::default().push_next(&mut storage);
    if has_vulkan_1_2 || has_extension(FLOAT16) {
        all = all.push_next(&mut arithmetic);
    }
    if has_vulkan_1_2 || has_extension(TIMELINE_SEMAPHORE) {
        all = all.push_next(&mut timelines);
    }
    if has_vulkan_1_3 || has_extension(SUBGROUP_SIZE_CONTROL) {
        all = all.push_next(&mut subgroups);
    }
    // The caller's validation layer may reject structs of features that the caller does not know, so only
    // known features are queried.
    if known_extra.shader_integer_dot_product && (has_vulkan_1_3 || has_extension(INTEGER_DOT_PRODUCT)) {
        all = all.push_next(&mut dot);
    }
    if known_extra.cooperative_matrix
        && has_vulkan_1_2
        && has_extension(COOPERATIVE_MATRIX)
        // SAFETY: the instance is valid. Hal would abort if it lacked this function.
        && unsafe { disguise::has_function(adapter, c"vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR") }
    {
        all = all.push_next(&mut matrices).push_next(&mut memory_model);
    }
    // SAFETY: the handle is valid, and the device knows each struct of the chain.
    unsafe { instance.get_physical_device_features2(physical, &mut all) };

    let has = |features: &[vk::Bool32]| !features.contains(&vk::FALSE);
    let basic = all.features;
    let preferred = VulkanFeatures {
        timeline_semaphore: known.timeline_semaphore && has(&[timelines.timeline_semaphore]),
        shader_int64: known.shader_int64 && has(&[basic.shader_int64]),
        subgroup_size_control: known.subgroup_size_control && has(&[subgroups.subgroup_size_control]),
        shader_float16: known.shader_float16
            && has(&[
                arithmetic.shader_float16,
                storage.storage_buffer16_bit_access,
                storage.uniform_and_storage_buffer16_bit_access,
            ]),
        ..VulkanFeatures::default()
    };
    let extra = VulkanExtraFeatures {
        shader_storage_image_write_without_format: known_extra.shader_storage_image_write_without_format
            && has(&[basic.shader_storage_image_write_without_format]),
        shader_integer_dot_product: has(&[dot.shader_integer_dot_product]),
        cooperative_matrix: preferred.subgroup_size_control
            && preferred.shader_float16
            && has(&[
                matrices.cooperative_matrix,
                memory_model.vulkan_memory_model,
                memory_model.vulkan_memory_model_device_scope,
                subgroups.compute_full_subgroups,
            ]),
    };
    let requirements = VulkanRequirements {
        min_api_version,
        required: VulkanFeatures::default(),
        preferred,
        preferred_extensions: extension_names([
            preferred.timeline_semaphore && !has_vulkan_1_2,
            preferred.shader_float16 && !has_vulkan_1_2,
            preferred.subgroup_size_control && !has_vulkan_1_3,
            extra.shader_integer_dot_product && !has_vulkan_1_3,
            extra.cooperative_matrix,
        ]),
    };
    Ok((requirements, extra))
}

const EXTENSIONS: [&CStr; 5] =
    [TIMELINE_SEMAPHORE, FLOAT16, SUBGROUP_SIZE_CONTROL, INTEGER_DOT_PRODUCT, COOPERATIVE_MATRIX];

/// The names of the wanted [`EXTENSIONS`]. The caller may keep the list forever, so there is a constant for each subset.
fn extension_names(wanted: [bool; EXTENSIONS.len()]) -> &'static [*const c_char] {
    const LISTS: &[[*const c_char; EXTENSIONS.len()]] = &{
        let mut lists = [[std::ptr::null(); EXTENSIONS.len()]; 1 << EXTENSIONS.len()];
        let mut subset = 0;
        while subset < lists.len() {
            let (mut left, mut length) = (subset, 0);
            while left != 0 {
                lists[subset][length] = EXTENSIONS[left.trailing_zeros() as usize].as_ptr();
                (left, length) = (left & (left - 1), length + 1);
            }
            subset += 1;
        }
        lists
    };
    let subset: usize = (0..).zip(wanted).map(|(bit, is_wanted)| usize::from(is_wanted) << bit).sum();
    &LISTS[subset][..subset.count_ones() as usize]
}

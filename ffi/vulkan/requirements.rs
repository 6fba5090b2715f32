//! What the library needs of a Vulkan device.

use std::ffi::{c_char, c_void};

use webnn_core::{
    GetInstanceProcAddr, Result, VulkanAdapter, VulkanExtraFeatures, VulkanFeatures, VulkanRequirements,
};

use crate::abi::{Array, Chain, Flags, In, Out, guard, type_error};
use crate::error::WNNStatus;
use crate::library::WNNProc;

c_flags! {
    /// The parts of Vulkan that the library can use.
    pub enum WNNVulkanFeatures {
        /// `timelineSemaphore`, which before Vulkan 1.2 needs `VK_KHR_timeline_semaphore`. Several `VkQueue`s and
        /// @ref WNNSubmitVulkanSemaphores need it.
        TimelineSemaphore = 0x1,
        /// `subgroupSizeControl`, which before Vulkan 1.3 needs `VK_EXT_subgroup_size_control`.
        SubgroupSizeControl = 0x2,
        /// `shaderInt64`.
        ShaderInt64 = 0x4,
        /// `shaderFloat16`, `storageBuffer16BitAccess` and `uniformAndStorageBuffer16BitAccess`. Before Vulkan 1.2
        /// the first needs `VK_KHR_shader_float16_int8`.
        ShaderFloat16 = 0x8,
        /// The instance extension `VK_EXT_debug_utils`, for the context option `debugLabels`.
        DebugUtils = 0x10,
        /// `shaderIntegerDotProduct`, which before Vulkan 1.3 needs `VK_KHR_shader_integer_dot_product`.
        ShaderIntegerDotProduct = 0x20,
        /// `VK_KHR_cooperative_matrix` with `cooperativeMatrix`, and `vulkanMemoryModel`,
        /// `vulkanMemoryModelDeviceScope` and `computeFullSubgroups`. It is used only together with
        /// `SubgroupSizeControl` and `ShaderFloat16`.
        CooperativeMatrix = 0x40,
        /// `shaderStorageImageWriteWithoutFormat`, with which BGRA8 storage images are written directly.
        ShaderStorageImageWriteWithoutFormat = 0x80,
    }
}

/// The core's two structs of features, which [`WNNVulkanFeatures`] combines into one mask.
#[derive(Default)]
pub(super) struct Features {
    pub basic: VulkanFeatures,
    pub extra: VulkanExtraFeatures,
}

impl Features {
    pub fn from_flags(flags: Flags<WNNVulkanFeatures>, name: &str) -> Result<Self> {
        let (mut features, has) = (Self::default(), flags.get(name)?);
        features.fields().into_iter().for_each(|(flag, is_set)| *is_set = has(flag));
        Ok(features)
    }

    fn into_flags(mut self) -> Flags<WNNVulkanFeatures> {
        self.fields().into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).collect()
    }

    /// Pairs each flag with its field.
    fn fields(&mut self) -> [(WNNVulkanFeatures, &mut bool); 8] {
        [
            (WNNVulkanFeatures::TimelineSemaphore, &mut self.basic.timeline_semaphore),
            (WNNVulkanFeatures::SubgroupSizeControl, &mut self.basic.subgroup_size_control),
            (WNNVulkanFeatures::ShaderInt64, &mut self.basic.shader_int64),
            (WNNVulkanFeatures::ShaderFloat16, &mut self.basic.shader_float16),
            (WNNVulkanFeatures::DebugUtils, &mut self.basic.debug_utils),
            (WNNVulkanFeatures::ShaderIntegerDotProduct, &mut self.extra.shader_integer_dot_product),
            (WNNVulkanFeatures::CooperativeMatrix, &mut self.extra.cooperative_matrix),
            (
                WNNVulkanFeatures::ShaderStorageImageWriteWithoutFormat,
                &mut self.extra.shader_storage_image_write_without_format,
            ),
        ]
    }
}

/// `PFN_vkGetInstanceProcAddr`, cast to this type.
pub type WNNVulkanGetInstanceProcAddr =
    Option<extern "C" fn(instance: *mut c_void, name: *const c_char) -> WNNProc>;

/// A physical device of the caller's instance.
#[repr(C)]
pub struct WNNVulkanAdapter {
    next_in_chain: Chain,
    /// The library loads every function through it.
    get_instance_proc_addr: WNNVulkanGetInstanceProcAddr,
    /// A `VkInstance`.
    instance: *mut c_void,
    /// The `apiVersion` with which the instance was created.
    api_version: u32,
    /// A `VkPhysicalDevice`.
    physical_device: *mut c_void,
}

impl WNNVulkanAdapter {
    pub(super) fn convert(&self) -> Result<VulkanAdapter> {
        self.next_in_chain.expect_empty("WNNVulkanAdapter")?;
        let Self { get_instance_proc_addr, instance, api_version, physical_device, .. } = *self;
        // SAFETY: the caller cast it from that type.
        let function = unsafe {
            std::mem::transmute::<WNNVulkanGetInstanceProcAddr, Option<GetInstanceProcAddr>>(
                get_instance_proc_addr,
            )
        };
        let get_instance_proc_addr = function.ok_or_else(|| type_error("getInstanceProcAddr is NULL"))?;
        Ok(VulkanAdapter { get_instance_proc_addr, instance, api_version, physical_device })
    }
}

/// What to enable on a device that the library is to run on.
#[repr(C)]
pub struct WNNVulkanRequirements {
    next_in_chain: Chain,
    min_api_version: u32,
    required_features: Flags<WNNVulkanFeatures>,
    /// The optional features that make graphs faster and that the physical device supports.
    preferred_features: Flags<WNNVulkanFeatures>,
    /// The names of the device extensions that the preferred features need, as static strings. The required
    /// features need none.
    preferred_extensions: Array<*const c_char>,
}

impl WNNVulkanRequirements {
    fn fill(&mut self, found: &VulkanRequirements, extra: VulkanExtraFeatures) -> Result<()> {
        self.next_in_chain.expect_empty("WNNVulkanRequirements")?;
        self.min_api_version = found.min_api_version;
        self.required_features = Features { basic: found.required, ..Features::default() }.into_flags();
        self.preferred_features = Features { basic: found.preferred, extra }.into_flags();
        let names = found.preferred_extensions;
        // SAFETY: the names are static.
        self.preferred_extensions = unsafe { Array::from_raw(names.len(), names.as_ptr()) };
        Ok(())
    }
}

/// Gives a fixed set of requirements, which later versions will not change. It requires Vulkan 1.2 and
/// `TimelineSemaphore`, and prefers `SubgroupSizeControl`, `ShaderInt64` and `ShaderFloat16` where the device
/// has them. New code should call wnnGetVulkanRequirementsFor(), which requires less and knows more features.
///
/// Errors: returned as the status. Too old a Vulkan is a @ref WNNStatus_NotSupportedError.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGetVulkanRequirements(
    adapter: In<WNNVulkanAdapter>,
    requirements: Out<WNNVulkanRequirements>,
) -> WNNStatus {
    guard(|| {
        let out = requirements.get("requirements")?;
        // SAFETY: the caller gives valid handles.
        let found = unsafe { adapter.get("adapter")?.convert()?.requirements() }?;
        out.fill(&found, VulkanExtraFeatures::default())
    })
}

/// Says what to enable on a device for the library. Call it before `vkCreateDevice`, and pass in
/// `knownFeatures` the features that you are able to enable. The preferred features are chosen among those.
/// It requires Vulkan 1.1, and no feature.
///
/// Errors: returned as the status. Too old a Vulkan is a @ref WNNStatus_NotSupportedError.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGetVulkanRequirementsFor(
    adapter: In<WNNVulkanAdapter>,
    known_features: Flags<WNNVulkanFeatures>,
    requirements: Out<WNNVulkanRequirements>,
) -> WNNStatus {
    guard(|| {
        let (adapter, out) = (adapter.get("adapter")?.convert()?, requirements.get("requirements")?);
        let known = Features::from_flags(known_features, "knownFeatures")?;
        // SAFETY: the caller gives valid handles.
        let (found, extra) = unsafe { adapter.requirements_for(known.basic, known.extra) }?;
        out.fill(&found, extra)
    })
}

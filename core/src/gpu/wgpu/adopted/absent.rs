//! Stands in for the adoption of Vulkan devices on platforms where wgpu is built without Vulkan.

use crate::Result;
use crate::error::refuse;
use crate::gpu::{Device, DeviceOptions, VulkanAdapter, VulkanDevice, VulkanRequirements};

pub unsafe fn requirements(_: &VulkanAdapter) -> Result<VulkanRequirements> {
    refuse!(NotSupported, "the library has no Vulkan back end on this platform")
}

pub unsafe fn open(_: &VulkanDevice, _: &DeviceOptions<'_>) -> Result<Box<dyn Device>> {
    refuse!(NotSupported, "the library has no Vulkan back end on this platform")
}

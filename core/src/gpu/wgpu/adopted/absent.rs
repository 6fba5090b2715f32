//! Stands in for the adoption of Vulkan devices on platforms where wgpu is built without Vulkan.

use std::sync::Arc;

use wgpu_core::device::DeviceDescriptor;
use wgpu_core::instance::Adapter;

use crate::Result;
use crate::error::refuse;
use crate::gpu::wgpu::interop::Opened;
use crate::gpu::wgpu::objects::Handles;
use crate::gpu::{
    Device, DeviceOptions, VulkanAdapter, VulkanDevice, VulkanExtraFeatures, VulkanFeatures,
    VulkanRequirements, VulkanSettings,
};

pub unsafe fn requirements(
    _: &VulkanAdapter,
    _: u32,
    _: VulkanFeatures,
    _: VulkanExtraFeatures,
) -> Result<(VulkanRequirements, VulkanExtraFeatures)> {
    refuse!(NotSupported, "the library has no Vulkan back end on this platform")
}

pub unsafe fn open(_: &VulkanDevice, _: &VulkanSettings, _: &DeviceOptions<'_>) -> Result<Box<dyn Device>> {
    refuse!(NotSupported, "the library has no Vulkan back end on this platform")
}

pub fn hiding_pipeline_failure<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    work()
}

pub fn allocating_unlocked<R>(create: impl Fn() -> R) -> R {
    create()
}

pub(super) fn learning_handles<R>(work: impl FnOnce() -> R) -> (R, Handles) {
    (work(), Handles::default())
}

pub(super) fn open_own(
    _: &Arc<Adapter>,
    _: &DeviceDescriptor<'_>,
    _: &DeviceOptions<'_>,
) -> Result<Option<Opened>> {
    Ok(None)
}

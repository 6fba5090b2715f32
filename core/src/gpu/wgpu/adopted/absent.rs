//! Stands in for the adoption of Vulkan devices on platforms where wgpu is built without Vulkan.

use std::sync::Arc;

use wgpu_core::device::DeviceDescriptor;
use wgpu_core::device::queue::Queue;
use wgpu_core::instance::Adapter;

use crate::Result;
use crate::error::refuse;
use crate::gpu::{
    Device, DeviceOptions, VulkanAdapter, VulkanDevice, VulkanFastPaths, VulkanFeatures, VulkanRequirements,
};

pub unsafe fn requirements(
    _: &VulkanAdapter,
    _: VulkanFeatures,
    _: VulkanFastPaths,
) -> Result<(VulkanRequirements, VulkanFastPaths)> {
    refuse!(NotSupported, "the library has no Vulkan back end on this platform")
}

pub unsafe fn open(_: &VulkanDevice, _: VulkanFastPaths, _: &DeviceOptions<'_>) -> Result<Box<dyn Device>> {
    refuse!(NotSupported, "the library has no Vulkan back end on this platform")
}

pub fn hiding_pipeline_failure<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    work()
}

pub fn allocating_unlocked<R>(create: impl Fn() -> R) -> R {
    create()
}

pub fn open_own(
    _: &Arc<Adapter>,
    _: &DeviceDescriptor<'_>,
) -> Result<Option<(Arc<wgpu_core::device::Device>, Arc<Queue>)>> {
    Ok(None)
}

//! Creating a context on the caller's `VkDevice`.

use std::ffi::c_void;
use std::sync::Arc;

use webnn_core::{HostDevice, QueueLock, Result, VulkanDevice, VulkanQueue, VulkanSettings};

use super::allocator::WNNVulkanAllocator;
use super::requirements::{Features, WNNVulkanAdapter, WNNVulkanFeatures};
use crate::abi::{
    Array, Chain, Extension, Flags, In, Userdata, WNNBool, WNNChainedStruct, WNNSType, type_error,
};
use crate::context::{WNNContext, WNNContextOptions, create_context};
use crate::instance::WNNInstance;

/// A `VkQueue` that supports compute, as `vkGetDeviceQueue` names it.
#[repr(C)]
pub struct WNNVulkanQueue {
    next_in_chain: Chain,
    family_index: u32,
    queue_index: u32,
}

/// Locks or unlocks a `VkQueue`, on any thread. It must not call the library.
pub type WNNVulkanQueueCallback =
    Option<extern "C" fn(queue: *mut c_void, userdata1: Userdata, userdata2: Userdata)>;

/// Extends @ref WNNVulkanDeviceDescriptor. Says when the library may use the caller's `VkQueue`s, and how
/// they were created.
#[repr(C)]
pub struct WNNVulkanQueueAccess {
    chain: WNNChainedStruct,
    /// Whether the library may use the queues only inside wnnContextFlush(). All its work then waits for that
    /// call, so a blocking build or read returns only after another thread has called wnnContextFlush().
    only_in_flush: WNNBool,
    /// The `VkDeviceQueueCreateFlags` with which the queues were created.
    create_flags: u32,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNVulkanQueueAccess {
    const S_TYPE: WNNSType = WNNSType::VulkanQueueAccess;
}

/// The argument of wnnInstanceCreateVulkanContext().
#[cfg_attr(codegen, extensions(WNNVulkanAllocator, WNNVulkanQueueAccess))]
#[repr(C)]
pub struct WNNVulkanDeviceDescriptor {
    next_in_chain: Chain,
    adapter: WNNVulkanAdapter,
    /// A `VkDevice`.
    device: *mut c_void,
    /// The features that are enabled on the device and its instance. The library uses no others.
    enabled_features: Flags<WNNVulkanFeatures>,
    /// At least one. The context's queue `i` runs on `queues[i % queueCount]`.
    queues: Array<WNNVulkanQueue>,
    /// The indices of other queue families that will use the library's buffers.
    shared_families: Array<u32>,
    /// Set both callbacks or neither. The library calls them before and after every use of a `VkQueue`.
    /// Without them or `onlyInFlush` of @ref WNNVulkanQueueAccess, the caller must not use those queues while
    /// any thread is inside the library or a build is running.
    lock_queue: WNNVulkanQueueCallback,
    unlock_queue: WNNVulkanQueueCallback,
    userdata1: Userdata,
    userdata2: Userdata,
}

struct QueueLockCallbacks {
    lock: extern "C" fn(*mut c_void, Userdata, Userdata),
    unlock: extern "C" fn(*mut c_void, Userdata, Userdata),
    userdata: [Userdata; 2],
}

impl QueueLock for QueueLockCallbacks {
    fn lock(&self, queue: *mut c_void) {
        (self.lock)(queue, self.userdata[0], self.userdata[1]);
    }

    fn unlock(&self, queue: *mut c_void) {
        (self.unlock)(queue, self.userdata[0], self.userdata[1]);
    }
}

impl WNNVulkanDeviceDescriptor {
    fn convert(&self) -> Result<(VulkanDevice, VulkanSettings)> {
        let known = [WNNSType::VulkanAllocator, WNNSType::VulkanQueueAccess];
        let extensions = self.next_in_chain.accept("WNNVulkanDeviceDescriptor", &known)?;
        let enabled = Features::from_flags(self.enabled_features, "enabledFeatures")?;
        let device = VulkanDevice {
            adapter: self.adapter.convert()?,
            device: self.device,
            enabled: enabled.basic,
            queues: self.queues.convert("queues", |queue| {
                queue.next_in_chain.expect_empty("WNNVulkanQueue")?;
                Ok(VulkanQueue { family: queue.family_index, index: queue.queue_index })
            })?,
            shared_families: self.shared_families.get("sharedFamilies")?.to_vec(),
            queue_lock: match (self.lock_queue, self.unlock_queue) {
                (Some(lock), Some(unlock)) => Some(Arc::new(QueueLockCallbacks {
                    lock,
                    unlock,
                    userdata: [self.userdata1, self.userdata2],
                })),
                (None, None) => None,
                _ => return Err(type_error("only one of lockQueue and unlockQueue is NULL")),
            },
        };
        let mut settings = VulkanSettings::default();
        settings.extra_features = enabled.extra;
        settings.allocator = extensions.get().map(WNNVulkanAllocator::convert).transpose()?;
        if let Some(access) = extensions.get::<WNNVulkanQueueAccess>() {
            settings.queues_only_in_flush = access.only_in_flush.get("onlyInFlush")?;
            settings.queue_flags = access.create_flags;
        }
        Ok((device, settings))
    }
}

/// Creates a context on the caller's `VkDevice`. The options that choose an adapter have no effect.
///
/// Ownership: the caller releases the result. The caller still owns the device. The device, its instance and
/// the userdata of the callbacks must live until wnnContextDestroy() returns.
#[unsafe(no_mangle)]
pub extern "C" fn wnnInstanceCreateVulkanContext(
    instance: WNNInstance,
    descriptor: In<WNNVulkanDeviceDescriptor>,
    options: Option<&WNNContextOptions>,
) -> WNNContext {
    instance.call(|instance| {
        let (device, settings) = descriptor.get("descriptor")?.convert()?;
        // SAFETY: the caller describes its device correctly, and keeps it alive.
        let device = unsafe { HostDevice::vulkan_with(device, settings) };
        create_context(options, |settings| instance.core.create_context_on_with(device, &settings))
    })
}

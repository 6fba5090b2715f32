//! Running on a Vulkan device of the caller's. No Vulkan header is needed: dispatchable handles are
//! pointers, the others 64-bit integers, and enums and flags have Vulkan's values.

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use webnn_core::{
    Buffer, Context, GetInstanceProcAddr, HostBuffer, HostDevice, HostTexture, ImportOptions, NativeBuffer,
    QueueLock, Result, Subresource, VulkanAdapter, VulkanDevice, VulkanFastPaths, VulkanFeatures,
    VulkanImage, VulkanQueue, VulkanRequirements, VulkanSemaphore,
};

use crate::abi::{
    Array, Chain, Extension, Flags, In, Out, Userdata, WNNChainedStruct, WNNSType, WNNStringView, guard,
    type_error,
};
use crate::buffer::WNNBuffer;
use crate::context::{Child, WNNContext, WNNContextOptions, create_context};
use crate::error::WNNStatus;
use crate::future::{Loan, WNNReleaseCallbackInfo};
use crate::instance::WNNInstance;
use crate::library::WNNProc;
use crate::tensor::WNNTensor;
use crate::texture::WNNTexture;

c_flags! {
    /// The parts of Vulkan that the library can use.
    pub enum WNNVulkanFeatures {
        /// `timelineSemaphore`.
        TimelineSemaphore = 0x1,
        /// `subgroupSizeControl`, which before Vulkan 1.3 needs `VK_EXT_subgroup_size_control`.
        SubgroupSizeControl = 0x2,
        /// `shaderInt64`.
        ShaderInt64 = 0x4,
        /// `shaderFloat16`, `storageBuffer16BitAccess` and `uniformAndStorageBuffer16BitAccess`.
        ShaderFloat16 = 0x8,
        /// The instance extension `VK_EXT_debug_utils`, for the context option `debugLabels`.
        DebugUtils = 0x10,
        /// `shaderIntegerDotProduct`, which before Vulkan 1.3 needs `VK_KHR_shader_integer_dot_product`.
        ShaderIntegerDotProduct = 0x20,
        /// `VK_KHR_cooperative_matrix` with `cooperativeMatrix`, and `vulkanMemoryModel`,
        /// `vulkanMemoryModelDeviceScope` and `computeFullSubgroups`. It counts only beside
        /// `SubgroupSizeControl` and `ShaderFloat16`.
        CooperativeMatrix = 0x40,
    }
}

/// The two structs that the flags stand for.
#[derive(Default)]
struct Features {
    basic: VulkanFeatures,
    fast_paths: VulkanFastPaths,
}

impl Features {
    fn from_flags(flags: Flags<WNNVulkanFeatures>, name: &str) -> Result<Self> {
        let (mut features, has) = (Self::default(), flags.get(name)?);
        features.fields().into_iter().for_each(|(flag, is_set)| *is_set = has(flag));
        Ok(features)
    }

    fn into_flags(mut self) -> Flags<WNNVulkanFeatures> {
        self.fields().into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag)).collect()
    }

    /// Pairs each flag with its field.
    fn fields(&mut self) -> [(WNNVulkanFeatures, &mut bool); 7] {
        [
            (WNNVulkanFeatures::TimelineSemaphore, &mut self.basic.timeline_semaphore),
            (WNNVulkanFeatures::SubgroupSizeControl, &mut self.basic.subgroup_size_control),
            (WNNVulkanFeatures::ShaderInt64, &mut self.basic.shader_int64),
            (WNNVulkanFeatures::ShaderFloat16, &mut self.basic.shader_float16),
            (WNNVulkanFeatures::DebugUtils, &mut self.basic.debug_utils),
            (WNNVulkanFeatures::ShaderIntegerDotProduct, &mut self.fast_paths.integer_dot_product),
            (WNNVulkanFeatures::CooperativeMatrix, &mut self.fast_paths.cooperative_matrix),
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
    fn convert(&self) -> Result<VulkanAdapter> {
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
    /// What makes graphs faster, and the physical device supports.
    preferred_features: Flags<WNNVulkanFeatures>,
    /// The names of the device extensions that the preferred features need, valid forever. The required
    /// features need none.
    preferred_extensions: Array<*const c_char>,
}

impl WNNVulkanRequirements {
    fn fill(&mut self, found: &VulkanRequirements, fast_paths: VulkanFastPaths) -> Result<()> {
        self.next_in_chain.expect_empty("WNNVulkanRequirements")?;
        self.min_api_version = found.min_api_version;
        self.required_features = Features { basic: found.required, ..Features::default() }.into_flags();
        self.preferred_features = Features { basic: found.preferred, fast_paths }.into_flags();
        let names = found.preferred_extensions;
        // SAFETY: the names are static.
        self.preferred_extensions = unsafe { Array::from_raw(names.len(), names.as_ptr()) };
        Ok(())
    }
}

/// wnnGetVulkanRequirementsFor() the features `SubgroupSizeControl`, `ShaderInt64` and `ShaderFloat16`. It will
/// never prefer another.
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
        out.fill(&found, VulkanFastPaths::default())
    })
}

/// Says what the library needs of a device, and which of `knownFeatures` it would like. Call it before
/// `vkCreateDevice`, and name the features that you know how to enable.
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
        let (found, fast_paths) = unsafe { adapter.requirements_for(known.basic, known.fast_paths) }?;
        out.fill(&found, fast_paths)
    })
}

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

/// The argument of wnnInstanceCreateVulkanContext().
#[repr(C)]
pub struct WNNVulkanDeviceDescriptor {
    next_in_chain: Chain,
    adapter: WNNVulkanAdapter,
    /// A `VkDevice`.
    device: *mut c_void,
    /// What the device and its instance were created with. The library uses nothing else.
    enabled_features: Flags<WNNVulkanFeatures>,
    /// At least one. The context's queue `i` runs on the entry `i` modulo their number.
    queues: Array<WNNVulkanQueue>,
    /// The indices of other queue families that will use the library's buffers.
    shared_families: Array<u32>,
    /// Both or neither. They surround every use that the library makes of a `VkQueue`. Without them, the
    /// caller must not use those queues while any thread is in a call of the library or a build is running.
    lock_queue: WNNVulkanQueueCallback,
    unlock_queue: WNNVulkanQueueCallback,
    userdata1: Userdata,
    userdata2: Userdata,
}

struct Callbacks([extern "C" fn(*mut c_void, Userdata, Userdata); 2], Userdata, Userdata);

impl QueueLock for Callbacks {
    fn lock(&self, queue: *mut c_void) {
        self.0[0](queue, self.1, self.2);
    }

    fn unlock(&self, queue: *mut c_void) {
        self.0[1](queue, self.1, self.2);
    }
}

impl WNNVulkanDeviceDescriptor {
    fn convert(&self) -> Result<(VulkanDevice, VulkanFastPaths)> {
        self.next_in_chain.expect_empty("WNNVulkanDeviceDescriptor")?;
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
                (Some(lock), Some(unlock)) => {
                    Some(Arc::new(Callbacks([lock, unlock], self.userdata1, self.userdata2)))
                }
                (None, None) => None,
                _ => return Err(type_error("only one of lockQueue and unlockQueue is NULL")),
            },
        };
        Ok((device, enabled.fast_paths))
    }
}

/// Creates a context on the caller's `VkDevice`. The options that choose an adapter have no effect.
///
/// Ownership: the caller releases the result. The device stays the caller's. It, its instance and the
/// userdata of the locks have to live until wnnContextDestroy() returns.
#[unsafe(no_mangle)]
pub extern "C" fn wnnInstanceCreateVulkanContext(
    instance: WNNInstance,
    descriptor: In<WNNVulkanDeviceDescriptor>,
    options: Option<&WNNContextOptions>,
) -> WNNContext {
    instance.call(|instance| {
        let (device, fast_paths) = descriptor.get("descriptor")?.convert()?;
        // SAFETY: the caller describes its device truly, and keeps it alive.
        let device = unsafe { HostDevice::vulkan_with(device, fast_paths) };
        create_context(options, |settings| instance.core.create_context_on_with(device, &settings))
    })
}

/// The argument of wnnContextImportVulkanBuffer().
#[repr(C)]
pub struct WNNVulkanBufferDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    /// A `VkBuffer` that is bound to memory, and that the families of the queues which use it share.
    buffer: u64,
    /// The size that it was created with.
    size: u64,
    /// Its `VkBufferUsageFlags`, with `STORAGE_BUFFER`. `TRANSFER_SRC` makes it readable and `TRANSFER_DST`
    /// writable. Copies, clears and views at unaligned offsets need them too.
    usage: u32,
    /// The queue that owns it at first.
    queue_index: u32,
    /// Runs once the result is destroyed or wholly released, and no work uses the buffer.
    release_callback_info: WNNReleaseCallbackInfo,
}

/// Uses a `VkBuffer` of the caller's, with its contents. Imports of one `VkBuffer` are ordered and checked for
/// overlap as one buffer, but each belongs to a queue of its own. Two `VkBuffer`s over the same memory are not
/// recognised: keep them out of one submit.
///
/// Ownership: the caller releases the result, and destroys the `VkBuffer` after the release callback.
/// Timeline: context.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextImportVulkanBuffer(
    context: WNNContext,
    descriptor: In<WNNVulkanBufferDescriptor>,
) -> WNNBuffer {
    let descriptor = descriptor.get("descriptor").map(|it| (it, Loan::new(&it.release_callback_info)));
    context.call(|context| {
        let (descriptor, loan) = descriptor?;
        descriptor.next_in_chain.expect_empty("WNNVulkanBufferDescriptor")?;
        let options =
            import_options(&descriptor.label, descriptor.queue_index, &descriptor.release_callback_info)?;
        // SAFETY: the caller describes its buffer truly, and keeps it alive until the loan ends.
        let buffer = unsafe { HostBuffer::vulkan(descriptor.buffer, descriptor.size, descriptor.usage) };
        Ok(Child::new(context, context.import_buffer(&buffer, &options, loan)?))
    })
}

pub fn import_options<'a>(
    label: &'a WNNStringView,
    queue: u32,
    release: &WNNReleaseCallbackInfo,
) -> Result<ImportOptions<'a>> {
    release.get("releaseCallbackInfo")?;
    Ok(ImportOptions { label: label.get("label")?, queue: queue as usize })
}

/// The argument of wnnContextImportVulkanImage().
#[repr(C)]
pub struct WNNVulkanImageDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    /// A 2D `VkImage` with one sample, which is bound to memory, and which the families of the queues that
    /// use it share.
    image: u64,
    /// Its `VkFormat`.
    format: u32,
    /// Of mip level 0.
    width: u32,
    height: u32,
    /// Its `VkImageUsageFlags`, with `SAMPLED` to be read and `TRANSFER_DST` to be written.
    usage: u32,
    mip_level: u32,
    array_layer: u32,
    /// Its `VkImageLayout` at the start of every submit that uses it. `UNDEFINED` discards the contents.
    layout_before: u32,
    /// The `VkImageLayout` in which every such submit leaves it.
    layout_after: u32,
    /// The queue that owns it at first.
    queue_index: u32,
    /// Runs once the result is destroyed or wholly released, and no work uses the image.
    release_callback_info: WNNReleaseCallbackInfo,
}

/// Uses one mip level of one layer of a `VkImage` of the caller's. To use it between other layouts as well,
/// import it again, and keep the two out of one submit. One in which either is written is refused.
///
/// Ownership: the caller releases the result, and destroys the `VkImage` after the release callback.
/// Timeline: context.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextImportVulkanImage(
    context: WNNContext,
    descriptor: In<WNNVulkanImageDescriptor>,
) -> WNNTexture {
    let descriptor = descriptor.get("descriptor").map(|it| (it, Loan::new(&it.release_callback_info)));
    context.call(|context| {
        let (descriptor, loan) = descriptor?;
        descriptor.next_in_chain.expect_empty("WNNVulkanImageDescriptor")?;
        let options =
            import_options(&descriptor.label, descriptor.queue_index, &descriptor.release_callback_info)?;
        let &WNNVulkanImageDescriptor {
            image,
            format,
            usage,
            mip_level,
            array_layer,
            layout_before,
            layout_after,
            ..
        } = descriptor;
        let (size, subresource) =
            ([descriptor.width, descriptor.height], Subresource { mip_level, array_layer });
        let image = VulkanImage { image, format, size, usage, subresource, layout_before, layout_after };
        // SAFETY: the caller describes its image truly, and keeps it alive until the loan ends.
        Ok(Child::new(
            context,
            context.import_texture(&unsafe { HostTexture::vulkan(image) }?, &options, loan)?,
        ))
    })
}

fn export(context: &Context, buffer: &Buffer) -> Result<u64> {
    match context.export_buffer(buffer)? {
        NativeBuffer::Vulkan(handle) => Ok(handle),
        _ => Err(type_error("the context is not on a VkDevice of the caller's")),
    }
}

/// The `VkBuffer` of a buffer on the caller's device. One of the library's can be a storage or uniform
/// buffer and either side of a transfer.
///
/// Ownership: it is valid until the buffer is destroyed or wholly released. The library does not know of the
/// caller's own work, so keep the buffer until that is done.
/// Timeline: the queue that owns the buffer. What the caller submits there afterwards sees its contents.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBufferGetVulkanBuffer(buffer: WNNBuffer) -> u64 {
    buffer.call(|buffer| export(&buffer.context, buffer))
}

/// wnnBufferGetVulkanBuffer() of the tensor's buffer, in which it starts at wnnTensorGetOffset().
///
/// Ownership: as for wnnBufferGetVulkanBuffer().
/// Timeline: the queue that owns the buffer.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorGetVulkanBuffer(tensor: WNNTensor) -> u64 {
    tensor.call(|tensor| export(&tensor.context, tensor.buffer()))
}

/// A value of a timeline `VkSemaphore` of the caller's.
#[repr(C)]
pub struct WNNVulkanSemaphore {
    next_in_chain: Chain,
    /// It has to live until the submit is done.
    semaphore: u64,
    value: u64,
}

/// Orders a submit with the caller's own work on the device. It extends @ref WNNSubmitDescriptor.
#[repr(C)]
pub struct WNNSubmitVulkanSemaphores {
    chain: WNNChainedStruct,
    /// The submit starts once they are reached. So does all later work of its hardware queue.
    waits: Array<WNNVulkanSemaphore>,
    signals: Array<WNNVulkanSemaphore>,
}

// SAFETY: it starts with the link, and has the tag to itself.
unsafe impl Extension for WNNSubmitVulkanSemaphores {
    const S_TYPE: WNNSType = WNNSType::SubmitVulkanSemaphores;
}

impl WNNSubmitVulkanSemaphores {
    /// The waits and the signals.
    pub fn convert(&self) -> Result<[Vec<VulkanSemaphore>; 2]> {
        let convert = |entry: &WNNVulkanSemaphore| {
            entry.next_in_chain.expect_empty("WNNVulkanSemaphore")?;
            if entry.semaphore == 0 {
                return Err(type_error("semaphore is null"));
            }
            // SAFETY: the caller gives a timeline semaphore of its device, and values that Vulkan allows.
            Ok(unsafe { VulkanSemaphore::new(entry.semaphore, entry.value) })
        };
        Ok([self.waits.convert("waits", convert)?, self.signals.convert("signals", convert)?])
    }
}

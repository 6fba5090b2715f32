//! Intercepts wgpu-hal's calls to a Vulkan device, to work around what hal has no option for:
//!
//! - On an adopted device hal writes SPIR-V 1.5, in which matrices need a flag of the pipeline that it never sets.
//! - naga leaves out a capability that atomics need in a shader with matrices.
//! - Hal creates exclusive buffers, and views only of the formats and planes that wgpu has names for.
//! - Hal does not expose the handles of pipelines, descriptor sets and query pools.
//! - wgpu-core waits for the whole queue when it is dropped, and aborts if that fails.
//! - Hal forgets why a mapping or a pipeline failed, and a failed pipeline loses the device and leaks its
//!   shader.
//! - Hal reads a semaphore's counter into memory that it has not initialised.
//! - Hal's semaphores and its allocator make a submit wait, as [`relay`] and [`allocation`] explain.
//!
//! A Vulkan entry point has no user data, so what an interceptor needs is lent to the thread for the
//! length of the call into hal.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ffi::c_void;
use std::ptr;
use std::thread::LocalKey;

use ash::vk;

use super::{allocation, relay};
use crate::gpu::wgpu::errors;
use crate::gpu::wgpu::objects::Handles;
use crate::{Error, Result};

type ThreadSlot<T> = LocalKey<Cell<*const T>>;

thread_local! {
    static HIDDEN: Cell<*const Cell<vk::Result>> = const { Cell::new(ptr::null()) };
    static STAGE_FLAGS: Cell<*const vk::PipelineShaderStageCreateFlags> = const { Cell::new(ptr::null()) };
    static HANDLES: Cell<*const RefCell<Handles>> = const { Cell::new(ptr::null()) };
    static PATCH: Cell<*const Patch<'static>> = const { Cell::new(ptr::null()) };
}

pub fn lend<T, R>(slot: &'static ThreadSlot<T>, value: *const T, work: impl FnOnce() -> R) -> R {
    struct Restore<T: 'static>(&'static ThreadSlot<T>, *const T);
    impl<T> Drop for Restore<T> {
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }
    let _restore = Restore(slot, slot.replace(value));
    work()
}

pub fn borrowed<T, R>(slot: &'static ThreadSlot<T>, work: impl FnOnce(&T) -> R) -> Option<R> {
    // SAFETY: a slot is set only while `lend` keeps its value alive.
    unsafe { slot.get().as_ref() }.map(work)
}

/// A change to the buffers, image views and queues that hal asks for on this thread.
#[derive(Default)]
pub struct Patch<'a> {
    /// The families that share a buffer, if there are several.
    pub families: &'a [u32],
    pub view_format: Option<vk::Format>,
    pub view_aspect: Option<vk::ImageAspectFlags>,
    /// How to get a queue that was created with flags.
    pub flagged_queue: Option<(vk::PFN_vkGetDeviceQueue2, vk::DeviceQueueCreateFlags)>,
}

impl Patch<'_> {
    pub fn apply<R>(&self, work: impl FnOnce() -> R) -> R {
        lend(&PATCH, ptr::from_ref(self).cast(), work)
    }
}

pub fn flagged_queue() -> Option<(vk::PFN_vkGetDeviceQueue2, vk::DeviceQueueCreateFlags)> {
    borrowed(&PATCH, |patch| patch.flagged_queue).flatten()
}

/// Runs `work`, which creates one object, and returns that object's Vulkan handles too. They are null on a
/// device that is not intercepted.
pub(in crate::gpu::wgpu) fn learning_handles<R>(work: impl FnOnce() -> R) -> (R, Handles) {
    let handles = RefCell::default();
    (lend(&HANDLES, &handles, work), handles.into_inner())
}

fn learn(result: vk::Result, note: impl FnOnce(&mut Handles)) -> vk::Result {
    if result == vk::Result::SUCCESS {
        borrowed(&HANDLES, |handles| note(&mut handles.borrow_mut()));
    }
    result
}

/// Runs `work`, which creates a pipeline whose workgroup is a multiple of the largest subgroup.
pub fn with_full_subgroups<R>(work: impl FnOnce() -> R) -> R {
    lend(&STAGE_FLAGS, &vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS, work)
}

/// Runs `work`, which creates a pipeline. If the driver fails, hal gets a null pipeline instead of the error,
/// and this function drops that and returns the error. It changes nothing on a device that is not
/// intercepted.
pub fn hiding_pipeline_failure<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    let hidden = Cell::new(vk::Result::SUCCESS);
    let created = lend(&HIDDEN, &hidden, work);
    hidden.get().result().map_err(|result| failure("vkCreateComputePipelines", result)).and(created)
}

pub fn failure(call: &str, result: vk::Result) -> Error {
    let out_of_memory = matches!(
        result,
        vk::Result::ERROR_OUT_OF_HOST_MEMORY
            | vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
            | vk::Result::ERROR_MEMORY_MAP_FAILED
    );
    errors::failure(out_of_memory, format!("{call} returned VK_{result:?}"))
}

/// The driver's own functions for one device, to which the interceptors below forward.
struct RealDevice {
    handle: vk::Device,
    functions: ash::DeviceFnV1_0,
    get_semaphore_counter_value: vk::PFN_vkGetSemaphoreCounterValue,
}

/// Every intercepted device. The entry of an adopted device is replaced when its handle is used again, so
/// there is at most one entry for each handle.
static DEVICES: parking_lot::RwLock<Vec<RealDevice>> = parking_lot::RwLock::new(Vec::new());

/// The driver's own function for `device` that `pick` chooses.
pub fn real<F>(device: vk::Device, pick: impl FnOnce(&ash::DeviceFnV1_0) -> F) -> Option<F> {
    DEVICES.read().iter().find(|entry| entry.handle == device).map(|entry| pick(&entry.functions))
}

/// Passes the result of [`real`] to `call`, without holding the lock on `DEVICES`.
pub fn forward<F>(
    device: vk::Device,
    pick: impl FnOnce(&ash::DeviceFnV1_0) -> F,
    call: impl FnOnce(F) -> vk::Result,
) -> vk::Result {
    real(device, pick).map_or(vk::Result::ERROR_UNKNOWN, call)
}

fn noted(call: &str, result: vk::Result) -> vk::Result {
    if result.as_raw() < 0 {
        errors::note(failure(call, result));
    }
    result
}

/// The caller's device as hal sees it.
///
/// # Safety
/// The handles are valid.
pub unsafe fn load_device(instance: &ash::Instance, device: vk::Device) -> ash::Device {
    // SAFETY: by the contract of this function.
    let real = unsafe { ash::Device::load(instance.fp_v1_0(), device) };
    intercept(&real, |functions| {
        functions.create_image_view = create_image_view;
        functions.create_descriptor_set_layout = create_descriptor_set_layout;
        functions.map_memory = map_memory;
        functions.queue_wait_idle = queue_wait_idle;
    })
}

/// The library's own device as hal sees it.
pub fn own_device(real: &ash::Device) -> ash::Device {
    intercept(real, |functions| functions.destroy_device = destroy_device)
}

/// Returns `real` with the interceptors that every device needs, and those that `replace` installs.
fn intercept(real: &ash::Device, replace: impl FnOnce(&mut ash::DeviceFnV1_0)) -> ash::Device {
    let (device, mut functions) = (real.handle(), real.fp_v1_0().clone());
    let mut devices = DEVICES.write();
    devices.retain(|entry| entry.handle != device);
    let mut timelines = real.fp_v1_2().clone();
    devices.push(RealDevice {
        handle: device,
        functions: functions.clone(),
        get_semaphore_counter_value: timelines.get_semaphore_counter_value,
    });
    timelines.get_semaphore_counter_value = get_semaphore_counter_value;
    functions.create_shader_module = create_shader_module;
    functions.create_compute_pipelines = create_compute_pipelines;
    functions.create_buffer = create_buffer;
    functions.create_query_pool = create_query_pool;
    functions.allocate_descriptor_sets = allocate_descriptor_sets;
    functions.allocate_memory = allocation::allocate_memory;
    relay::install(&mut functions);
    replace(&mut functions);
    ash::Device::from_parts_1_3(device, functions, real.fp_v1_1().clone(), timelines, real.fp_v1_3().clone())
}

unsafe extern "system" fn destroy_device(device: vk::Device, allocator: *const vk::AllocationCallbacks<'_>) {
    // The entry is removed first, since another thread may be given the handle as soon as it is free.
    let entry = DEVICES.write().extract_if(.., |entry| entry.handle == device).next();
    if let Some(RealDevice { functions: real, .. }) = entry {
        // SAFETY: hal passes valid arguments.
        unsafe { (real.destroy_device)(device, allocator) };
    }
}

unsafe extern "system" fn create_buffer(
    device: vk::Device,
    info: *const vk::BufferCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    buffer: *mut vk::Buffer,
) -> vk::Result {
    // SAFETY: hal passes valid arguments, and the families outlive the call.
    unsafe {
        let mut info = *info;
        borrowed(&PATCH, |Patch { families, .. }| {
            if families.len() > 1 {
                info = info.sharing_mode(vk::SharingMode::CONCURRENT).queue_family_indices(families);
            }
        });
        forward(device, |all| all.create_buffer, |real| real(device, &info, allocator, buffer))
    }
}

unsafe extern "system" fn create_image_view(
    device: vk::Device,
    info: *const vk::ImageViewCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    view: *mut vk::ImageView,
) -> vk::Result {
    // SAFETY: hal passes valid arguments, and the format and the aspect are the image's own.
    unsafe {
        let mut info = *info;
        borrowed(&PATCH, |patch| {
            info.format = patch.view_format.unwrap_or(info.format);
            info.subresource_range.aspect_mask =
                patch.view_aspect.unwrap_or(info.subresource_range.aspect_mask);
        });
        forward(device, |all| all.create_image_view, |real| real(device, &info, allocator, view))
    }
}

/// Removes the binding flags that hal chains. They are all empty, and their struct needs Vulkan 1.2.
unsafe extern "system" fn create_descriptor_set_layout(
    device: vk::Device,
    info: *const vk::DescriptorSetLayoutCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    layout: *mut vk::DescriptorSetLayout,
) -> vk::Result {
    // SAFETY: hal passes valid arguments.
    unsafe {
        let info = vk::DescriptorSetLayoutCreateInfo { p_next: std::ptr::null(), ..*info };
        forward(device, |all| all.create_descriptor_set_layout, |real| real(device, &info, allocator, layout))
    }
}

unsafe extern "system" fn create_query_pool(
    device: vk::Device,
    info: *const vk::QueryPoolCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pool: *mut vk::QueryPool,
) -> vk::Result {
    // SAFETY: hal passes valid arguments, and a driver that succeeds has written the pool.
    unsafe {
        let result = forward(device, |all| all.create_query_pool, |real| real(device, info, allocator, pool));
        learn(result, |handles| handles.query_pool = *pool)
    }
}

unsafe extern "system" fn allocate_descriptor_sets(
    device: vk::Device,
    info: *const vk::DescriptorSetAllocateInfo<'_>,
    sets: *mut vk::DescriptorSet,
) -> vk::Result {
    // SAFETY: hal passes valid arguments for one set, and a driver that succeeds has written it.
    unsafe {
        let result = forward(device, |all| all.allocate_descriptor_sets, |real| real(device, info, sets));
        learn(result, |handles| handles.descriptor_set = *sets)
    }
}

/// Adds the capability `VulkanMemoryModelDeviceScope` to SPIR-V that uses Vulkan's memory model, as a shader
/// with matrices does.
fn with_device_scope(code: &[u32]) -> Cow<'_, [u32]> {
    const HEADER_WORDS: usize = 5;
    const OP_CAPABILITY: u32 = 2 << 16 | 17;
    const MEMORY_MODEL: [u32; 2] = [OP_CAPABILITY, 5345];
    const DEVICE_SCOPE: [u32; 2] = [OP_CAPABILITY, 5346];
    let (header, body) = code.split_at(HEADER_WORDS.min(code.len()));
    let mut capabilities = body.chunks(2).take_while(|words| words[0] == OP_CAPABILITY);
    match capabilities.any(|words| words == MEMORY_MODEL) {
        true => [header, &DEVICE_SCOPE, body].concat().into(),
        false => code.into(),
    }
}

unsafe extern "system" fn create_shader_module(
    device: vk::Device,
    info: *const vk::ShaderModuleCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    module: *mut vk::ShaderModule,
) -> vk::Result {
    // SAFETY: hal passes valid arguments, and a device that has matrices has `vulkanMemoryModelDeviceScope`.
    unsafe {
        let code = with_device_scope(std::slice::from_raw_parts((*info).p_code, (*info).code_size / 4));
        let info = (*info).code(&code);
        forward(device, |all| all.create_shader_module, |real| real(device, &info, allocator, module))
    }
}

unsafe extern "system" fn create_compute_pipelines(
    device: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    // SAFETY: hal passes that many descriptions.
    let mut infos = unsafe { std::slice::from_raw_parts(infos, count as usize) }.to_vec();
    borrowed(&STAGE_FLAGS, |&flags| infos.iter_mut().for_each(|info| info.stage.flags |= flags));
    // SAFETY: hal passes valid arguments, and the caller has enabled the feature that the flags need.
    let call = |real: vk::PFN_vkCreateComputePipelines| unsafe {
        real(device, cache, count, infos.as_ptr(), allocator, pipelines)
    };
    let result = forward(device, |all| all.create_compute_pipelines, call);
    let result = learn(result, |handles| {
        // SAFETY: hal asks for one pipeline, and a driver that succeeds has written it.
        (handles.pipeline, handles.pipeline_layout) = (unsafe { *pipelines }, infos[0].layout)
    });
    if result.as_raw() >= 0 || borrowed(&HIDDEN, |hidden| hidden.set(result)).is_none() {
        return noted("vkCreateComputePipelines", result);
    }
    // SAFETY: hal asks for one pipeline. Destroying a null one does nothing.
    unsafe { pipelines.write(vk::Pipeline::null()) };
    vk::Result::SUCCESS
}

unsafe extern "system" fn map_memory(
    device: vk::Device,
    memory: vk::DeviceMemory,
    offset: vk::DeviceSize,
    size: vk::DeviceSize,
    flags: vk::MemoryMapFlags,
    data: *mut *mut c_void,
) -> vk::Result {
    // SAFETY: hal passes valid arguments.
    let call = |real: vk::PFN_vkMapMemory| unsafe { real(device, memory, offset, size, flags, data) };
    noted("vkMapMemory", forward(device, |all| all.map_memory, call))
}

/// Presets `value`, because Mesa's stub GPUs finish all work at once and never write it.
unsafe extern "system" fn get_semaphore_counter_value(
    device: vk::Device,
    semaphore: vk::Semaphore,
    value: *mut u64,
) -> vk::Result {
    let real = DEVICES
        .read()
        .iter()
        .find(|entry| entry.handle == device)
        .map(|entry| entry.get_semaphore_counter_value);
    // SAFETY: hal passes valid arguments.
    real.map_or(vk::Result::ERROR_UNKNOWN, |real| unsafe {
        value.write(u64::MAX);
        real(device, semaphore, value)
    })
}

/// Does nothing. The library has waited for its own work by the time that wgpu-core asks, and any other work
/// on the queue is the caller's.
unsafe extern "system" fn queue_wait_idle(_: vk::Queue) -> vk::Result {
    vk::Result::SUCCESS
}

//! Stands between wgpu-hal and the caller's Vulkan, for what hal has no parameter for.
//!
//! - Hal assumes that whatever the physical device supports is enabled, so it is shown a plain
//!   Vulkan 1.2 device.
//! - Hal creates exclusive buffers, and views only in the formats that wgpu has names for.
//! - wgpu-core waits for the whole queue when it is dropped, and aborts if that fails.
//! - Hal forgets why a mapping or a pipeline failed, and the latter loses the device and leaks its shader.
//! - If hal cannot create a semaphore in its first submit, it later destroys another one twice.
//!
//! A Vulkan entry point has no user data, so what an interceptor needs is lent to the thread for the
//! length of the call into hal.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::thread::LocalKey;

use ash::vk::{self, Handle as _};

use crate::error::refuse;
use crate::gpu::VulkanAdapter;
use crate::gpu::wgpu::errors;
use crate::{Error, Result};

type Slot<T> = LocalKey<Cell<*const T>>;

thread_local! {
    static DISGUISE: Cell<*const Disguise> = const { Cell::new(ptr::null()) };
    static SPARE: Cell<*const Cell<vk::Semaphore>> = const { Cell::new(ptr::null()) };
    static HIDDEN: Cell<*const Cell<vk::Result>> = const { Cell::new(ptr::null()) };
    static PATCH: Cell<*const Patch<'static>> = const { Cell::new(ptr::null()) };
}

fn lend<T, R>(slot: &'static Slot<T>, value: *const T, work: impl FnOnce() -> R) -> R {
    struct Restore<T: 'static>(&'static Slot<T>, *const T);
    impl<T> Drop for Restore<T> {
        fn drop(&mut self) {
            self.0.set(self.1);
        }
    }
    let _restore = Restore(slot, slot.replace(value));
    work()
}

fn borrowed<T, R>(slot: &'static Slot<T>, work: impl FnOnce(&T) -> R) -> Option<R> {
    // SAFETY: a slot is set only while `lend` keeps its value alive.
    unsafe { slot.get().as_ref() }.map(work)
}

/// # Safety
/// The instance is valid.
unsafe fn resolve(adapter: &VulkanAdapter, instance: vk::Instance, name: &CStr) -> *const c_void {
    // SAFETY: by the contract of this function.
    let function =
        unsafe { (adapter.get_instance_proc_addr)(instance.as_raw() as *mut c_void, name.as_ptr()) };
    function.map_or(ptr::null(), |function| function as *const c_void)
}

/// The caller's instance as it is.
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
    // SAFETY: the same.
    Ok(unsafe { ash::Instance::load_with(load, instance) })
}

/// What hal is told of the physical device.
pub struct Disguise {
    pub adapter: VulkanAdapter,
    pub real: ash::Instance,
    pub subgroups: bool,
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

/// Lists only promoted extensions, without which hal does not look for their features.
unsafe extern "system" fn enumerate_extensions(
    _: vk::PhysicalDevice,
    _layer: *const c_char,
    count: &mut u32,
    properties: *mut vk::ExtensionProperties,
) -> vk::Result {
    let all =
        [ash::khr::timeline_semaphore::NAME, ash::khr::_16bit_storage::NAME, super::SUBGROUP_SIZE_CONTROL];
    let names = &all[..2 + usize::from(borrowed(&DISGUISE, |disguise| disguise.subgroups) == Some(true))];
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
    let real =
        borrowed(&DISGUISE, |disguise| unsafe { disguise.real.get_physical_device_properties(physical) });
    // SAFETY: ash passes room for the result.
    unsafe { out.write(real.unwrap_or_default().api_version(super::MIN_API_VERSION)) };
}

/// Hides 8-bit integers, which hal would use in shaders unasked.
unsafe extern "system" fn get_features(
    physical: vk::PhysicalDevice,
    out: &mut vk::PhysicalDeviceFeatures2<'_>,
) {
    // SAFETY: the handle is the caller's, and hal's chain has only structs of Vulkan 1.2 and of the list above.
    borrowed(&DISGUISE, |disguise| unsafe { disguise.real.get_physical_device_features2(physical, out) });
    let mut link = out.p_next.cast::<vk::BaseOutStructure<'_>>();
    while !link.is_null() {
        // SAFETY: each link starts a struct of the type that it names.
        unsafe {
            if (*link).s_type == vk::StructureType::PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES {
                (*link.cast::<vk::PhysicalDeviceShaderFloat16Int8Features<'_>>()).shader_int8 = vk::FALSE;
            }
            link = (*link).p_next;
        }
    }
}

/// A change to the buffers and image views that hal creates on this thread.
pub struct Patch<'a> {
    /// The families that share a buffer, if there are several.
    pub families: &'a [u32],
    pub view_format: Option<vk::Format>,
}

impl Patch<'_> {
    pub fn apply<R>(&self, work: impl FnOnce() -> R) -> R {
        lend(&PATCH, ptr::from_ref(self).cast(), work)
    }
}

/// Runs `work`, in which hal cannot fail to create one binary semaphore, since that is made first.
pub fn with_spare_semaphore<R>(device: &ash::Device, work: impl FnOnce() -> R) -> Result<R> {
    // SAFETY: the device is valid.
    let spare = unsafe { device.create_semaphore(&vk::SemaphoreCreateInfo::default(), None) };
    let spare = Cell::new(spare.map_err(|result| failure("vkCreateSemaphore", result))?);
    let result = lend(&SPARE, &spare, work);
    // SAFETY: it is null if hal has taken it, and otherwise has never been used.
    unsafe { device.destroy_semaphore(spare.get(), None) };
    Ok(result)
}

/// Runs `work`, which creates a pipeline. If the driver fails to, hal gets a null one, which is dropped here.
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

/// The functions that the interceptors below forward to, for each adopted `VkDevice`. An entry is
/// replaced when its handle is adopted again, so there are no more than distinct handles.
static DEVICES: parking_lot::RwLock<Vec<(vk::Device, ash::DeviceFnV1_0)>> =
    parking_lot::RwLock::new(Vec::new());

/// Calls the function of `device` that `pick` chooses, with the table unlocked.
fn forward<F>(
    device: vk::Device,
    pick: impl FnOnce(&ash::DeviceFnV1_0) -> F,
    call: impl FnOnce(F) -> vk::Result,
) -> vk::Result {
    let real = DEVICES.read().iter().find(|entry| entry.0 == device).map(|entry| pick(&entry.1));
    real.map_or(vk::Result::ERROR_UNKNOWN, call)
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
    let mut functions = real.fp_v1_0().clone();
    let mut devices = DEVICES.write();
    devices.retain(|(other, ..)| *other != device);
    devices.push((device, functions.clone()));
    functions.create_buffer = create_buffer;
    functions.create_image_view = create_image_view;
    functions.create_semaphore = create_semaphore;
    functions.create_compute_pipelines = create_compute_pipelines;
    functions.allocate_memory = allocate_memory;
    functions.map_memory = map_memory;
    functions.queue_wait_idle = queue_wait_idle;
    ash::Device::from_parts_1_3(
        device,
        functions,
        real.fp_v1_1().clone(),
        real.fp_v1_2().clone(),
        real.fp_v1_3().clone(),
    )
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
    // SAFETY: hal passes valid arguments, and the format is the image's own.
    unsafe {
        let format = borrowed(&PATCH, |patch| patch.view_format).flatten().unwrap_or((*info).format);
        let info = (*info).format(format);
        forward(device, |all| all.create_image_view, |real| real(device, &info, allocator, view))
    }
}

unsafe extern "system" fn create_semaphore(
    device: vk::Device,
    info: *const vk::SemaphoreCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    semaphore: *mut vk::Semaphore,
) -> vk::Result {
    // SAFETY: hal passes valid arguments. With no chain it asks for a binary semaphore, as the spare one is.
    unsafe {
        if (*info).p_next.is_null()
            && let Some(spare) = borrowed(&SPARE, Cell::take).filter(|spare| !spare.is_null())
        {
            semaphore.write(spare);
            return vk::Result::SUCCESS;
        }
        forward(device, |all| all.create_semaphore, |real| real(device, info, allocator, semaphore))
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
    // SAFETY: hal passes valid arguments.
    let call = |real: vk::PFN_vkCreateComputePipelines| unsafe {
        real(device, cache, count, infos, allocator, pipelines)
    };
    let result = forward(device, |all| all.create_compute_pipelines, call);
    if result.as_raw() >= 0 || borrowed(&HIDDEN, |hidden| hidden.set(result)).is_none() {
        return noted("vkCreateComputePipelines", result);
    }
    // SAFETY: hal asks for one pipeline. Destroying a null one does nothing.
    unsafe { pipelines.write(vk::Pipeline::null()) };
    vk::Result::SUCCESS
}

/// The allocator survives only one of the ways in which an allocation can fail.
unsafe extern "system" fn allocate_memory(
    device: vk::Device,
    info: *const vk::MemoryAllocateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    memory: *mut vk::DeviceMemory,
) -> vk::Result {
    // SAFETY: hal passes valid arguments.
    match forward(device, |all| all.allocate_memory, |real| unsafe { real(device, info, allocator, memory) })
    {
        vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_TOO_MANY_OBJECTS => {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY
        }
        result => result,
    }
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

/// The library has waited for its own work by the time that wgpu-core asks, and the rest is the caller's.
unsafe extern "system" fn queue_wait_idle(_: vk::Queue) -> vk::Result {
    vk::Result::SUCCESS
}

//! Describes the caller's Vulkan device and its objects. Handles are plain integers and pointers.

#![cfg_attr(target_vendor = "apple", allow(dead_code))]

use std::ffi::{c_char, c_void};
use std::sync::Arc;

use super::host::{BufferUsage, Native};
use super::wgpu::adopted;
use super::{Backend, HostBuffer, HostDevice, HostEncoder, HostTexture, Semaphore, Subresource, TextureInfo};
use crate::Result;
use crate::error::refuse;

pub(super) const MIN_API_VERSION: u32 = ash::vk::API_VERSION_1_1;
const VULKAN_1_2: u32 = ash::vk::API_VERSION_1_2;

/// `PFN_vkGetInstanceProcAddr`.
pub type GetInstanceProcAddr = unsafe extern "system" fn(
    instance: *mut c_void,
    name: *const c_char,
) -> Option<unsafe extern "system" fn()>;

/// The parts of Vulkan that the library can use.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VulkanFeatures {
    /// `timelineSemaphore`, which before Vulkan 1.2 needs `VK_KHR_timeline_semaphore`.
    pub timeline_semaphore: bool,
    /// `subgroupSizeControl`, which before Vulkan 1.3 needs `VK_EXT_subgroup_size_control`.
    pub subgroup_size_control: bool,
    /// `shaderInt64`.
    pub shader_int64: bool,
    /// `shaderFloat16`, `storageBuffer16BitAccess` and `uniformAndStorageBuffer16BitAccess`. Before Vulkan 1.2 the
    /// first needs `VK_KHR_shader_float16_int8`.
    pub shader_float16: bool,
    /// The instance extension `VK_EXT_debug_utils`, for debug labels.
    pub debug_utils: bool,
}

/// Further optional features. They extend [`VulkanFeatures`], which cannot gain fields without breaking its
/// users.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct VulkanExtraFeatures {
    /// `shaderIntegerDotProduct`, which before Vulkan 1.3 needs `VK_KHR_shader_integer_dot_product`.
    pub shader_integer_dot_product: bool,
    /// `VK_KHR_cooperative_matrix` with `cooperativeMatrix`, and `vulkanMemoryModel`,
    /// `vulkanMemoryModelDeviceScope` and `computeFullSubgroups`. It is used only together with
    /// [`VulkanFeatures::subgroup_size_control`] and [`VulkanFeatures::shader_float16`].
    pub cooperative_matrix: bool,
    /// `shaderStorageImageWriteWithoutFormat`, with which BGRA8 storage images are written directly.
    pub shader_storage_image_write_without_format: bool,
}

/// What to enable on a device that the library is to run on.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VulkanRequirements {
    pub min_api_version: u32,
    pub required: VulkanFeatures,
    /// The optional features that make graphs faster and that the physical device supports.
    pub preferred: VulkanFeatures,
    /// The names of the device extensions that the preferred features need. The required ones need none.
    pub preferred_extensions: &'static [*const c_char],
}

/// A physical device of the caller's instance.
#[derive(Clone, Copy)]
pub struct VulkanAdapter {
    pub get_instance_proc_addr: GetInstanceProcAddr,
    pub instance: *mut c_void,
    /// The `apiVersion` with which the instance was created.
    pub api_version: u32,
    pub physical_device: *mut c_void,
}

impl VulkanAdapter {
    /// The requirements of a context that can have several queues and take semaphores: Vulkan 1.2 and timeline
    /// semaphores. It leaves out the [`VulkanExtraFeatures`]. [`Self::requirements_for`] asks for less.
    ///
    /// # Safety
    /// The handles are valid.
    pub unsafe fn requirements(&self) -> Result<VulkanRequirements> {
        let known = VulkanFeatures {
            subgroup_size_control: true,
            shader_int64: true,
            shader_float16: true,
            ..VulkanFeatures::default()
        };
        // SAFETY: by the contract of this function.
        let (found, _) =
            unsafe { adopted::requirements(self, VULKAN_1_2, known, VulkanExtraFeatures::default()) }?;
        let required = VulkanFeatures { timeline_semaphore: true, ..found.required };
        Ok(VulkanRequirements { required, ..found })
    }

    /// The requirements for a caller who can enable `features` and `extra_features`. Also returns the
    /// preferred ones among `extra_features`, whose extensions are included in the requirements. Vulkan 1.1
    /// is enough, and no feature is required.
    ///
    /// # Safety
    /// The handles are valid.
    pub unsafe fn requirements_for(
        &self,
        features: VulkanFeatures,
        extra_features: VulkanExtraFeatures,
    ) -> Result<(VulkanRequirements, VulkanExtraFeatures)> {
        // SAFETY: by the contract of this function.
        unsafe { adopted::requirements(self, MIN_API_VERSION, features, extra_features) }
    }
}

/// A queue that supports compute, as `vkGetDeviceQueue` names it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct VulkanQueue {
    pub family: u32,
    pub index: u32,
}

/// Is locked around every use that the library makes of a `VkQueue`. It must not call the library.
pub trait QueueLock: Send + Sync {
    fn lock(&self, queue: *mut c_void);
    fn unlock(&self, queue: *mut c_void);
}

#[derive(Clone)]
pub struct VulkanDevice {
    pub adapter: VulkanAdapter,
    pub device: *mut c_void,
    /// The features that are enabled on the device. The library uses no others.
    pub enabled: VulkanFeatures,
    /// Queue `i` of the context runs on entry `i` modulo their number.
    pub queues: Vec<VulkanQueue>,
    /// Further families that will use the library's buffers.
    pub shared_families: Vec<u32>,
    pub queue_lock: Option<Arc<dyn QueueLock>>,
}

/// What the library keeps in a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MemoryPurpose {
    /// A buffer or a tensor that the caller has asked for.
    Buffer,
    Weights,
    Scratch,
}

/// A `VkBuffer` that the library needs. The host never maps it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VulkanBufferRequest<'a> {
    /// A `VkBufferCreateInfo`, valid during the call.
    pub create_info: *const c_void,
    pub size: u64,
    pub purpose: MemoryPurpose,
    pub label: &'a str,
}

/// A `VkBuffer` that is bound to memory, and whatever its allocator needs to free it.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct VulkanAllocation {
    pub buffer: u64,
    pub token: usize,
}

impl VulkanAllocation {
    pub fn new(buffer: u64, token: usize) -> Self {
        Self { buffer, token }
    }
}

/// The source of weights, scratch and tensors. Any thread may call it, and it must not call the library.
pub trait VulkanAllocator: Send + Sync {
    /// `None` if there is no memory.
    fn create_buffer(&self, request: &VulkanBufferRequest<'_>) -> Option<VulkanAllocation>;
    /// Frees a buffer, which the library's work no longer uses.
    fn destroy_buffer(&self, allocation: VulkanAllocation);
}

/// Further options. They extend [`VulkanDevice`], which cannot gain fields without breaking its users.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct VulkanSettings {
    pub extra_features: VulkanExtraFeatures,
    pub allocator: Option<Arc<dyn VulkanAllocator>>,
    /// The library uses the `VkQueue`s only inside [`crate::Context::flush`], so all its work waits for that
    /// call.
    pub queues_only_in_flush: bool,
    /// The `VkDeviceQueueCreateFlags` of the queues.
    pub queue_flags: u32,
}

impl HostDevice {
    /// # Safety
    /// `device` is described correctly, and the device outlives the destruction of the context.
    pub unsafe fn vulkan(device: VulkanDevice) -> Self {
        // SAFETY: by the contract of this function.
        unsafe { Self::vulkan_with(device, VulkanSettings::default()) }
    }

    /// # Safety
    /// As for [`Self::vulkan`]. In addition, `settings` is correct, and its allocator creates buffers as
    /// requested.
    pub unsafe fn vulkan_with(device: VulkanDevice, settings: VulkanSettings) -> Self {
        // SAFETY: by the contract of this function.
        Self(Box::new(move |options| unsafe { adopted::open(&device, &settings, options) }))
    }
}

pub(super) struct VulkanCommandBuffer(pub *mut c_void);

impl HostEncoder {
    /// A `VkCommandBuffer`.
    ///
    /// # Safety
    /// Whenever the encoder is used, the command buffer is recording, is outside any render pass, and is used
    /// by no other thread. It belongs to the context's device, and will be submitted to the `VkQueue` of the
    /// queue that records into it. Its ticket is retired with the true outcome.
    pub unsafe fn vulkan(command_buffer: *mut c_void) -> Self {
        Self(Native::new(VulkanCommandBuffer(command_buffer)))
    }
}

pub(super) struct VulkanBuffer(pub u64);

impl HostBuffer {
    /// A `VkBuffer` with the size and the `VkBufferUsageFlags` that it was created with.
    ///
    /// # Safety
    /// `size` and `usage` are correct. The buffer belongs to the context's device, is bound to memory, is
    /// shared with the families of the queues that use it, and stays valid until the library lets go of it.
    pub unsafe fn vulkan(buffer: u64, size: u64, usage: u32) -> Self {
        let has = |bit: ash::vk::BufferUsageFlags| usage & bit.as_raw() != 0;
        let usage = BufferUsage {
            storage: has(ash::vk::BufferUsageFlags::STORAGE_BUFFER),
            copy_source: has(ash::vk::BufferUsageFlags::TRANSFER_SRC),
            copy_destination: has(ash::vk::BufferUsageFlags::TRANSFER_DST),
        };
        Self {
            native: Native::new(VulkanBuffer(buffer)),
            size,
            usage,
            identity: super::NativeBuffer::Vulkan(buffer).identity(),
        }
    }
}

/// A two-dimensional `VkImage` with one sample. Enums and flags have Vulkan's values.
#[derive(Clone, Copy, Debug)]
pub struct VulkanImage {
    pub image: u64,
    pub format: u32,
    /// The width and height of mip level 0.
    pub size: [u32; 2],
    pub usage: u32,
    pub subresource: Subresource,
    /// Its layout when a submit that uses it starts.
    pub layout_before: u32,
    /// The layout in which such a submit leaves it.
    pub layout_after: u32,
}

/// An image, and the one that holds its chroma if that is not its own second plane.
pub(super) struct VulkanPlanes(pub VulkanImage, pub Option<u64>);

impl HostTexture {
    /// # Safety
    /// As for [`HostBuffer::vulkan`], and the image is in the stated layout whenever it is used. An image
    /// with two planes has `MUTABLE_FORMAT`, unless it is only a copy destination.
    pub unsafe fn vulkan(image: VulkanImage) -> Result<Self> {
        Self::of_planes(image, None)
    }

    /// An NV12 or P010 frame that is kept in two images. `image` has the format of the whole, and the handle of the luma.
    ///
    /// # Safety
    /// As for [`Self::vulkan`]. `chroma` has two channels, half the size rounded up, and the same usage and layouts.
    pub unsafe fn vulkan_with_chroma(image: VulkanImage, chroma: u64) -> Result<Self> {
        Self::of_planes(image, Some(chroma))
    }

    fn of_planes(image: VulkanImage, chroma: Option<u64>) -> Result<Self> {
        use ash::vk::{Format, ImageUsageFlags};

        use crate::kernel::TexelFormat::{self, *};
        let format = match Format::from_raw(image.format.cast_signed()) {
            Format::R8G8B8A8_UNORM => Some(Rgba8Unorm),
            Format::R8G8B8A8_SRGB => Some(Rgba8UnormSrgb),
            Format::B8G8R8A8_UNORM => Some(Bgra8Unorm),
            Format::B8G8R8A8_SRGB => Some(Bgra8UnormSrgb),
            Format::R16G16B16A16_SFLOAT => Some(Rgba16Float),
            Format::R32G32B32A32_SFLOAT => Some(Rgba32Float),
            Format::R8_UNORM => Some(R8Unorm),
            Format::R32_SFLOAT => Some(R32Float),
            Format::A2B10G10R10_UNORM_PACK32 => Some(Rgb10A2Unorm),
            Format::B10G11R11_UFLOAT_PACK32 => Some(Rg11B10Ufloat),
            Format::R16G16_SFLOAT => Some(Rg16Float),
            Format::R16_SFLOAT => Some(R16Float),
            Format::R8G8_UNORM => Some(Rg8Unorm),
            Format::R16_UNORM => Some(R16Unorm),
            Format::R16G16_UNORM => Some(Rg16Unorm),
            Format::G8_B8R8_2PLANE_420_UNORM => Some(Nv12),
            Format::G10X6_B10X6R10X6_2PLANE_420_UNORM_3PACK16 => Some(P010),
            _ => None,
        };
        if chroma.is_some() && !matches!(format, Some(Nv12 | P010)) {
            refuse!(Type, "only NV12 and P010 have a chroma image, but the format is {}", image.format);
        }
        let info = TextureInfo {
            size: image.subresource.size(image.size)?,
            subresource: image.subresource,
            format: format.and_then(TexelFormat::as_texture_format),
            sampled: image.usage & ImageUsageFlags::SAMPLED.as_raw() != 0,
            copy_destination: image.usage & ImageUsageFlags::TRANSFER_DST.as_raw() != 0,
        };
        let identity = Some(super::Identity { handle: image.image, subresource: Some(image.subresource) });
        let is_storage = image.usage & ImageUsageFlags::STORAGE.as_raw() != 0;
        Ok(Self { native: Native::new(VulkanPlanes(image, chroma)), info, format, is_storage, identity })
    }
}

/// Another name for [`Semaphore`], for use with Vulkan.
pub type VulkanSemaphore = Semaphore;

impl Semaphore {
    /// A value of a `VkSemaphore`.
    ///
    /// # Safety
    /// `semaphore` is a timeline semaphore of the context's device that outlives the submit which names it,
    /// and Vulkan allows the wait or the signal.
    pub unsafe fn new(semaphore: u64, value: u64) -> Self {
        Self { backend: Backend::Vulkan, handle: semaphore, value }
    }
}

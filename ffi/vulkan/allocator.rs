//! The caller's allocator of Vulkan buffers.

use std::ffi::c_void;
use std::sync::Arc;

use webnn_core::{MemoryPurpose, Result, VulkanAllocation, VulkanAllocator, VulkanBufferRequest};

use crate::abi::{Chain, Extension, Userdata, WNNChainedStruct, WNNSType, WNNStringView, type_error};

c_enum! {
    /// What the library keeps in a buffer.
    pub enum WNNMemoryPurpose {
        /// A buffer or a tensor that the caller has asked for.
        Buffer = 1,
        Weights = 2,
        /// Intermediate values, or the parameters of kernels.
        Scratch = 3,
    }
}

/// Describes a `VkBuffer` that the library needs. The library never maps it, so device-local memory is best.
#[repr(C)]
pub struct WNNVulkanBufferRequest {
    next_in_chain: Chain,
    /// A `VkBufferCreateInfo`.
    create_info: *const c_void,
    size: u64,
    purpose: WNNMemoryPurpose,
    label: WNNStringView,
}

/// A buffer from the caller's allocator.
#[repr(C)]
pub struct WNNVulkanAllocation {
    next_in_chain: Chain,
    /// A `VkBuffer` that is bound to memory.
    buffer: u64,
    /// What the allocator needs to free it, such as a `VmaAllocation`.
    token: *mut c_void,
}

/// Creates a buffer and fills in `allocation`. If there is no memory, leave its `buffer` 0. The request is
/// valid during the call.
pub type WNNVulkanCreateBufferCallback = Option<
    extern "C" fn(
        request: &WNNVulkanBufferRequest,
        allocation: &mut WNNVulkanAllocation,
        userdata1: Userdata,
        userdata2: Userdata,
    ),
>;

/// Frees a buffer. The library's work no longer uses it.
pub type WNNVulkanDestroyBufferCallback =
    Option<extern "C" fn(allocation: &WNNVulkanAllocation, userdata1: Userdata, userdata2: Userdata)>;

/// Extends @ref WNNVulkanDeviceDescriptor. Makes the library get weights, scratch memory and tensors from
/// your allocator.
///
/// The callbacks may run on any thread, several at once, until wnnContextDestroy() returns. They must not
/// call the library. Staging memory for reads and writes still comes from `vkAllocateMemory`.
#[repr(C)]
pub struct WNNVulkanAllocator {
    chain: WNNChainedStruct,
    create_buffer: WNNVulkanCreateBufferCallback,
    destroy_buffer: WNNVulkanDestroyBufferCallback,
    userdata1: Userdata,
    userdata2: Userdata,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNVulkanAllocator {
    const S_TYPE: WNNSType = WNNSType::VulkanAllocator;
}

impl WNNVulkanAllocator {
    pub(super) fn convert(&self) -> Result<Arc<dyn VulkanAllocator>> {
        Ok(Arc::new(AllocatorCallbacks {
            create: self.create_buffer.ok_or_else(|| type_error("createBuffer is NULL"))?,
            destroy: self.destroy_buffer.ok_or_else(|| type_error("destroyBuffer is NULL"))?,
            userdata: [self.userdata1, self.userdata2],
        }))
    }
}

struct AllocatorCallbacks {
    create: extern "C" fn(&WNNVulkanBufferRequest, &mut WNNVulkanAllocation, Userdata, Userdata),
    destroy: extern "C" fn(&WNNVulkanAllocation, Userdata, Userdata),
    userdata: [Userdata; 2],
}

impl From<VulkanAllocation> for WNNVulkanAllocation {
    fn from(VulkanAllocation { buffer, token, .. }: VulkanAllocation) -> Self {
        Self { next_in_chain: Chain::EMPTY, buffer, token: token as *mut c_void }
    }
}

impl VulkanAllocator for AllocatorCallbacks {
    fn create_buffer(&self, request: &VulkanBufferRequest<'_>) -> Option<VulkanAllocation> {
        let request = WNNVulkanBufferRequest {
            next_in_chain: Chain::EMPTY,
            create_info: request.create_info,
            size: request.size,
            purpose: match request.purpose {
                MemoryPurpose::Buffer => WNNMemoryPurpose::Buffer,
                MemoryPurpose::Weights => WNNMemoryPurpose::Weights,
                _ => WNNMemoryPurpose::Scratch,
            },
            label: WNNStringView::new(request.label),
        };
        let mut given = VulkanAllocation::new(0, 0).into();
        (self.create)(&request, &mut given, self.userdata[0], self.userdata[1]);
        (given.buffer != 0).then_some(VulkanAllocation::new(given.buffer, given.token as usize))
    }

    fn destroy_buffer(&self, allocation: VulkanAllocation) {
        (self.destroy)(&allocation.into(), self.userdata[0], self.userdata[1]);
    }
}

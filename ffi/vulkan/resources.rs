//! Sharing `VkBuffer`s and `VkImage`s.

use webnn_core::{
    Buffer, Context, HostBuffer, HostTexture, ImportOptions, NativeBuffer, Result, Subresource, VulkanImage,
};

use crate::abi::{Chain, Extension, In, WNNChainedStruct, WNNSType, WNNStringView, type_error};
use crate::buffer::WNNBuffer;
use crate::context::{Child, WNNContext};
use crate::future::{Loan, WNNReleaseCallbackInfo};
use crate::tensor::WNNTensor;
use crate::texture::WNNTexture;

/// The argument of wnnContextImportVulkanBuffer().
#[repr(C)]
pub struct WNNVulkanBufferDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    /// A `VkBuffer` that is bound to memory. It must be shared by the families of all queues that use it.
    buffer: u64,
    /// The size that it was created with.
    size: u64,
    /// Its `VkBufferUsageFlags`, with `STORAGE_BUFFER`. `TRANSFER_SRC` makes it readable and `TRANSFER_DST`
    /// writable. Copies, clears and views at unaligned offsets need them too.
    usage: u32,
    /// The queue that owns it at first.
    queue_index: u32,
    /// Runs once the imported buffer is destroyed or its last reference is gone, and no work uses it.
    release_callback_info: WNNReleaseCallbackInfo,
}

/// Wraps the caller's `VkBuffer`, without a copy. Several imports of one `VkBuffer` count as one buffer, both
/// for the order of work and for checks of overlap, but each import has its own owning queue. The library
/// cannot tell that two `VkBuffer`s alias the same memory, so do not use both in one submit.
///
/// Ownership: the caller releases the result, and destroys the `VkBuffer` after the release callback.
#[cfg_attr(codegen, timeline(context))]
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
        // SAFETY: the caller describes its buffer correctly, and keeps it alive until the loan ends.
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

/// Extends @ref WNNVulkanImageDescriptor. Gives the chroma image of an NV12 or P010 frame that is kept in two
/// images. The descriptor's `image` is then the luma image, and its `format` is that of the whole frame.
#[repr(C)]
pub struct WNNVulkanChromaImage {
    chain: WNNChainedStruct,
    /// A `VkImage` of `R8G8_UNORM` or `R16G16_UNORM`, with half the width and height, rounded up. It must
    /// have the same usage and layouts as the luma image.
    image: u64,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNVulkanChromaImage {
    const S_TYPE: WNNSType = WNNSType::VulkanChromaImage;
}

/// The argument of wnnContextImportVulkanImage().
#[cfg_attr(codegen, extensions(WNNVulkanChromaImage))]
#[repr(C)]
pub struct WNNVulkanImageDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    /// A 2D `VkImage` with one sample that is bound to memory. It must be shared by the families of all
    /// queues that use it.
    image: u64,
    /// Its `VkFormat`. An image of two planes needs `VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT`, unless it is only copied to.
    format: u32,
    /// The width of mip level 0.
    width: u32,
    height: u32,
    /// Its `VkImageUsageFlags`. Reading needs `SAMPLED`, and writing needs `STORAGE` or `TRANSFER_DST`. A
    /// storage image is written directly, and any other by a copy from a buffer.
    usage: u32,
    mip_level: u32,
    array_layer: u32,
    /// Its `VkImageLayout` at the start of every submit or recording that uses it. `UNDEFINED` discards the contents.
    layout_before: u32,
    /// Its `VkImageLayout` at the end of every such submit or recording.
    layout_after: u32,
    /// The queue that owns it at first.
    queue_index: u32,
    /// Runs once the imported image is destroyed or its last reference is gone, and no work uses it.
    release_callback_info: WNNReleaseCallbackInfo,
}

/// Wraps one mip level of one layer of the caller's `VkImage`. To use it with another `layoutBefore` or
/// `layoutAfter`, import it again, and do not use both imports in one submit. A submit that uses both and
/// writes either is refused.
///
/// Ownership: the caller releases the result, and destroys the `VkImage` after the release callback.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextImportVulkanImage(
    context: WNNContext,
    descriptor: In<WNNVulkanImageDescriptor>,
) -> WNNTexture {
    let descriptor = descriptor.get("descriptor").map(|it| (it, Loan::new(&it.release_callback_info)));
    context.call(|context| {
        let (descriptor, loan) = descriptor?;
        let extensions =
            descriptor.next_in_chain.accept("WNNVulkanImageDescriptor", &[WNNSType::VulkanChromaImage])?;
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
        // SAFETY: the caller describes its image correctly, and keeps it alive until the loan ends.
        let texture = unsafe {
            match extensions.get::<WNNVulkanChromaImage>() {
                Some(chroma) => HostTexture::vulkan_with_chroma(image, chroma.image),
                None => HostTexture::vulkan(image),
            }
        }?;
        Ok(Child::new(context, context.import_texture(&texture, &options, loan)?))
    })
}

fn export(context: &Context, buffer: &Buffer) -> Result<u64> {
    match context.export_buffer(buffer)? {
        NativeBuffer::Vulkan(handle) => Ok(handle),
        _ => Err(type_error("the context is not on a VkDevice of the caller's")),
    }
}

/// The `VkBuffer` of a buffer on the caller's device. A buffer that the library created can be used as a
/// storage or uniform buffer, and as the source or destination of a transfer.
///
/// Ownership: the result is valid until the buffer is destroyed or its last reference is gone. The library
/// does not track the caller's own work, so keep the buffer until that work is done.
#[cfg_attr(
    codegen,
    timeline(
        queue,
        "the queue that owns the buffer. What the caller submits there afterwards sees its \
         contents"
    )
)]
#[unsafe(no_mangle)]
pub extern "C" fn wnnBufferGetVulkanBuffer(buffer: WNNBuffer) -> u64 {
    buffer.call(|buffer| export(&buffer.context, buffer))
}

/// wnnBufferGetVulkanBuffer() of the tensor's buffer, in which it starts at wnnTensorGetOffset().
///
/// Ownership: as for wnnBufferGetVulkanBuffer().
#[cfg_attr(codegen, timeline(queue, "the queue that owns the buffer"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorGetVulkanBuffer(tensor: WNNTensor) -> u64 {
    tensor.call(|tensor| export(&tensor.context, tensor.buffer()))
}

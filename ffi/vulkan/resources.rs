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

/// For an NV12 or P010 frame that is kept in two images. It extends @ref WNNVulkanImageDescriptor, whose `image` is
/// then the luma, and whose `format` is that of the whole frame.
#[repr(C)]
pub struct WNNVulkanChromaImage {
    chain: WNNChainedStruct,
    /// A `VkImage` of `R8G8_UNORM` or `R16G16_UNORM`, with half the width and height, rounded up. Its usage and layouts
    /// are those of the luma.
    image: u64,
}

// SAFETY: the struct starts with its link, and no other has this tag.
unsafe impl Extension for WNNVulkanChromaImage {
    const S_TYPE: WNNSType = WNNSType::VulkanChromaImage;
}

/// The argument of wnnContextImportVulkanImage().
#[cfg_attr(codegen, extensions(WNNVulkanChromaImage))]
#[repr(C)]
pub struct WNNVulkanImageDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    /// A 2D `VkImage` with one sample, which is bound to memory, and which the families of the queues that
    /// use it share.
    image: u64,
    /// Its `VkFormat`. An image of two planes needs `VK_IMAGE_CREATE_MUTABLE_FORMAT_BIT`, unless it is only copied to.
    format: u32,
    /// Of mip level 0.
    width: u32,
    height: u32,
    /// Its `VkImageUsageFlags`, with `SAMPLED` to be read, and `STORAGE` or `TRANSFER_DST` to be written. A storage image
    /// is written directly, and any other through a buffer.
    usage: u32,
    mip_level: u32,
    array_layer: u32,
    /// Its `VkImageLayout` at the start of every submit or recording that uses it. `UNDEFINED` discards the contents.
    layout_before: u32,
    /// The `VkImageLayout` in which each of those leaves it.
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
        // SAFETY: the caller describes its image truly, and keeps it alive until the loan ends.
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

/// The `VkBuffer` of a buffer on the caller's device. One of the library's can be a storage or uniform
/// buffer and either side of a transfer.
///
/// Ownership: it is valid until the buffer is destroyed or wholly released. The library does not know of the
/// caller's own work, so keep the buffer until that is done.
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

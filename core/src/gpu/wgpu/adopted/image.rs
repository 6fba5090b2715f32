//! Images of the caller's.
//!
//! Between submissions wgpu-core believes an image to be in a resting state. The barriers around each
//! submission make that true, from and to the layouts that the caller has stated.

use std::sync::Arc;

use ash::vk::{self, Handle as _};
use wgpu_core::command::CommandBuffer;
use wgpu_hal::api::Vulkan;
use wgpu_hal::vulkan::TextureMemory;
use wgpu_types as wgt;

use super::intercept::Patch;
use crate::Result;
use crate::error::refuse;
use crate::gpu::host::foreign;
use crate::gpu::wgpu::interop::{FORMATS, sampled_view};
use crate::gpu::wgpu::{Lane, Texture, errors};
use crate::gpu::{HostTexture, VulkanImage};

fn format(image: &VulkanImage) -> vk::Format {
    vk::Format::from_raw(image.format.cast_signed())
}

fn aspects(image: &VulkanImage) -> vk::ImageAspectFlags {
    use vk::{Format as F, ImageAspectFlags as Aspect};
    match format(image) {
        F::D16_UNORM | F::X8_D24_UNORM_PACK32 | F::D32_SFLOAT => Aspect::DEPTH,
        F::D16_UNORM_S8_UINT | F::D24_UNORM_S8_UINT | F::D32_SFLOAT_S8_UINT => {
            Aspect::DEPTH | Aspect::STENCIL
        }
        _ => Aspect::COLOR,
    }
}

fn resting_state(image: &VulkanImage) -> (wgt::TextureUses, vk::ImageLayout) {
    if image.usage & vk::ImageUsageFlags::SAMPLED.as_raw() == 0 {
        (wgt::TextureUses::COPY_DST, vk::ImageLayout::TRANSFER_DST_OPTIMAL)
    } else if aspects(image) == vk::ImageAspectFlags::COLOR {
        (wgt::TextureUses::RESOURCE, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL)
    } else {
        (wgt::TextureUses::RESOURCE, vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL)
    }
}

/// The format that wgpu is told. For one that is only read, any with the same aspects will do, since the
/// view gets the real one.
fn stand_in(image: &VulkanImage, texture: &HostTexture) -> Result<wgt::TextureFormat> {
    // Vulkan names a format after how its components are read.
    let name = format!("{:?}", format(image));
    let reads_as_floats = ["NORM", "FLOAT", "SRGB"].iter().any(|kind| name.contains(kind));
    if !reads_as_floats || ["PLANE", "_422_", "R64"].iter().any(|kind| name.contains(kind)) {
        refuse!(NotSupported, "the format {name} cannot be read as 32-bit floats");
    }
    Ok(match aspects(image) {
        vk::ImageAspectFlags::DEPTH => wgt::TextureFormat::Depth32Float,
        vk::ImageAspectFlags::COLOR => {
            let known = FORMATS.iter().find(|(ours, _)| Some(*ours) == texture.format);
            known.map_or(wgt::TextureFormat::Rgba8Unorm, |(_, theirs)| *theirs)
        }
        _ => wgt::TextureFormat::Depth24PlusStencil8,
    })
}

pub fn import(lanes: &[Lane], texture: &HostTexture) -> Result<Texture> {
    let (image, info) = (texture.native.get::<VulkanImage>()?, texture.info);
    if image.image == 0 {
        refuse!(Type, "the VkImage is null");
    }
    if let Some(raw) = [image.layout_before, image.layout_after].iter().find(|raw| raw.cast_signed() < 0) {
        refuse!(Type, "{raw} is no VkImageLayout");
    }
    let after = vk::ImageLayout::from_raw(image.layout_after.cast_signed());
    if matches!(after, vk::ImageLayout::UNDEFINED | vk::ImageLayout::PREINITIALIZED) {
        refuse!(Type, "an image cannot be left in the layout {after:?}");
    }
    // wgpu samples depth in a layout that only an attachment may have.
    let is_attachment = image.usage & vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT.as_raw() != 0;
    if aspects(image) != vk::ImageAspectFlags::COLOR && !is_attachment {
        refuse!(Type, "a depth image needs the usage DEPTH_STENCIL_ATTACHMENT");
    }
    let mut usage = wgt::TextureUsages::COPY_DST;
    usage.set(wgt::TextureUsages::TEXTURE_BINDING, info.sampled);
    let ([width, height], part) = (image.size, image.subresource);
    let limits = lanes[0].device.limits();
    if width.max(height) > limits.max_texture_dimension_2d
        || part.array_layer >= limits.max_texture_array_layers
    {
        refuse!(
            Type,
            "layer {} of a {width}x{height} image is beyond the limits of the device",
            part.array_layer
        );
    }
    if part.mip_level as usize >= wgpu_hal::MAX_MIP_LEVELS as usize {
        refuse!(NotSupported, "mip level {} is too deep", part.mip_level);
    }
    let descriptor = wgt::TextureDescriptor {
        label: None,
        size: wgt::Extent3d { width, height, depth_or_array_layers: part.array_layer + 1 },
        mip_level_count: part.mip_level + 1,
        sample_count: 1,
        dimension: wgt::TextureDimension::D2,
        format: stand_in(image, texture)?,
        usage,
        view_formats: Vec::new(),
        texture_binding_view_dimension: None,
    };
    let raw_descriptor = wgpu_hal::TextureDescriptor {
        label: None,
        size: descriptor.size,
        mip_level_count: descriptor.mip_level_count,
        sample_count: 1,
        dimension: descriptor.dimension,
        format: descriptor.format,
        usage: wgt::TextureUses::RESOURCE | wgt::TextureUses::COPY_DST,
        memory_flags: wgpu_hal::MemoryFlags::empty(),
        texture_binding_view_dimension: None,
        view_formats: Vec::new(),
    };
    let on_lane = |lane: &Lane| {
        // SAFETY: the caller has vouched for the image, and the callback keeps hal from destroying it.
        let (raw, error) = unsafe {
            let device = lane.device.clone().as_hal::<Vulkan>().ok_or_else(foreign)?;
            let handle = vk::Image::from_raw(image.image);
            let raw = device.texture_from_raw(
                handle,
                &raw_descriptor,
                Some(Box::new(|| {})),
                TextureMemory::External,
            );
            lane.device.create_texture_from_hal(Box::new(raw), &descriptor, resting_state(image).0, true)
        };
        error.map_or(Ok(()), |error| Err(errors::convert(error)))?;
        let patch = Patch { families: &[], view_format: Some(format(image)) };
        let view =
            lane.errors.capture(|| Ok(info.sampled.then(|| patch.apply(|| sampled_view(&raw, part)))))?;
        Ok((raw, view))
    };
    Ok(Texture {
        lanes: lanes.iter().map(on_lane).collect::<Result<_>>()?,
        subresource: part,
        image: Some(*image),
    })
}

/// The barriers that take a texture into its resting state before a submission, and out of it after.
pub fn barriers(
    texture: &Texture,
) -> Option<(vk::ImageMemoryBarrier<'static>, vk::ImageMemoryBarrier<'static>)> {
    let image = texture.image.as_ref()?;
    let range = vk::ImageSubresourceRange {
        aspect_mask: aspects(image),
        base_mip_level: image.subresource.mip_level,
        level_count: 1,
        base_array_layer: image.subresource.array_layer,
        layer_count: 1,
    };
    let barrier = vk::ImageMemoryBarrier::default()
        .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
        .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
        .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
        .image(vk::Image::from_raw(image.image))
        .subresource_range(range);
    let [before, after] =
        [image.layout_before, image.layout_after].map(|raw| vk::ImageLayout::from_raw(raw.cast_signed()));
    let resting = resting_state(image).1;
    Some((barrier.old_layout(before).new_layout(resting), barrier.old_layout(resting).new_layout(after)))
}

/// Commands that return textures to their resting states.
pub fn come_to_rest(lane: &Lane, index: usize, textures: &[Arc<Texture>]) -> Result<Arc<CommandBuffer>> {
    let transitions = textures.iter().filter_map(|texture| {
        let (mip, layer) = (texture.subresource.mip_level, texture.subresource.array_layer);
        Some(wgt::TextureTransition {
            texture: texture.lanes[index].0.clone(),
            selector: Some(wgt::TextureSelector { mips: mip..mip + 1, layers: layer..layer + 1 }),
            state: resting_state(texture.image.as_ref()?).0,
        })
    });
    lane.encode(|encoder| {
        encoder.transition_resources([].into_iter(), transitions);
        Ok(())
    })
}

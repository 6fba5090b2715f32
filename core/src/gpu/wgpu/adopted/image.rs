//! Imports the caller's images. wgpu-core only creates their views, and treats each plane as a texture of its
//! own.

use ash::vk::{self, Handle as _};
use wgpu_hal::api::Vulkan;
use wgpu_hal::vulkan::TextureMemory;
use wgpu_types as wgt;

use super::intercept::Patch;
use crate::Result;
use crate::error::refuse;
use crate::gpu::host::foreign;
use crate::gpu::vulkan::VulkanPlanes;
use crate::gpu::wgpu::interop::{view, wgpu_format};
use crate::gpu::wgpu::objects::{Image, Plane};
use crate::gpu::wgpu::{Lane, WgpuTexture, errors};
use crate::gpu::{HostTexture, VulkanImage};
use crate::kernel::TexelFormat;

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

/// The format to declare to wgpu. If the image is only read, any format with the same aspects will do, since
/// the view gets the real one.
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
            texture.format.and_then(wgpu_format).unwrap_or(wgt::TextureFormat::Rgba8Unorm)
        }
        _ => wgt::TextureFormat::Depth24PlusStencil8,
    })
}

fn check(lane: &Lane, VulkanPlanes(image, chroma): &VulkanPlanes) -> Result<()> {
    if image.image == 0 || *chroma == Some(0) {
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
    let ([width, height], part) = (image.size, image.subresource);
    let limits = lane.device.limits();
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
    Ok(())
}

pub fn import(lane: &Lane, texture: &HostTexture, takes_stores: bool) -> Result<WgpuTexture> {
    let described @ VulkanPlanes(image, chroma) = texture.native.get()?;
    check(lane, described)?;
    let mut usage = wgt::TextureUsages::COPY_DST;
    usage.set(wgt::TextureUsages::TEXTURE_BINDING, texture.info.sampled);
    usage.set(wgt::TextureUsages::STORAGE_BINDING, takes_stores);
    let [before, after] =
        [image.layout_before, image.layout_after].map(|raw| vk::ImageLayout::from_raw(raw.cast_signed()));
    let whole = Image {
        handle: vk::Image::from_raw(image.image),
        subresource: image.subresource,
        plane: aspects(image) & !vk::ImageAspectFlags::STENCIL,
        aspects: aspects(image),
        before,
        after,
    };
    let planes = match texture.format {
        Some(planar @ (TexelFormat::Nv12 | TexelFormat::P010)) => {
            let parts = match *chroma {
                Some(chroma) => [whole, Image { handle: vk::Image::from_raw(chroma), ..whole }],
                None => [vk::ImageAspectFlags::PLANE_0, vk::ImageAspectFlags::PLANE_1]
                    .map(|plane| Image { plane, ..whole }),
            };
            let formats = planar.planes().filter_map(wgpu_format);
            let planes = parts
                .into_iter()
                .zip(formats)
                .map(|(part, format)| plane(lane, part, image.size, (format, None), usage));
            planes.collect::<Result<_>>()?
        }
        _ => vec![plane(lane, whole, image.size, (stand_in(image, texture)?, Some(format(image))), usage)?],
    };
    Ok(WgpuTexture { planes, subresource: image.subresource, states: None })
}

/// Wraps one plane as a wgpu texture of `format`. Its views get `view_format` instead, if there is one.
fn plane(
    lane: &Lane,
    image: Image,
    [width, height]: [u32; 2],
    (format, view_format): (wgt::TextureFormat, Option<vk::Format>),
    usage: wgt::TextureUsages,
) -> Result<Plane> {
    let part = image.subresource;
    let descriptor = wgt::TextureDescriptor {
        label: None,
        size: wgt::Extent3d { width, height, depth_or_array_layers: part.array_layer + 1 },
        mip_level_count: part.mip_level + 1,
        sample_count: 1,
        dimension: wgt::TextureDimension::D2,
        format,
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
        format,
        usage: wgt::TextureUses::RESOURCE | wgt::TextureUses::STORAGE_WRITE_ONLY,
        memory_flags: wgpu_hal::MemoryFlags::empty(),
        texture_binding_view_dimension: None,
        view_formats: Vec::new(),
    };
    // SAFETY: the caller guarantees that the image is valid, and the callback keeps hal from destroying it.
    // No wgpu-core command will use it, so its state there does not matter.
    let (texture, error) = unsafe {
        let device = lane.device.clone().as_hal::<Vulkan>().ok_or_else(foreign)?;
        let raw = device.texture_from_raw(
            image.handle,
            &raw_descriptor,
            Some(Box::new(|| {})),
            TextureMemory::External,
        );
        lane.device.create_texture_from_hal(Box::new(raw), &descriptor, wgt::TextureUses::RESOURCE, true)
    };
    error.map_or(Ok(()), |error| Err(errors::convert(error)))?;
    let patch = Patch { view_format, view_aspect: Some(image.plane), ..Patch::default() };
    let view = |wanted| {
        lane.errors
            .capture(|| Ok(usage.contains(wanted).then(|| patch.apply(|| view(&texture, wanted, part)))))
    };
    let (sampled, storage) =
        (view(wgt::TextureUsages::TEXTURE_BINDING)?, view(wgt::TextureUsages::STORAGE_BINDING)?);
    Ok(Plane { texture, sampled, storage, image })
}

//! Imports the caller's textures.

use wgpu_types::{self as wgt, TextureFormat as Format};
use windows::Win32::Graphics::Direct3D12::{
    self as d3d, D3D12_RESOURCE_STATES, ID3D12Device, ID3D12Resource,
};
use windows::Win32::Graphics::Dxgi::Common::{self as dxgi, DXGI_FORMAT};

use super::{check_owner, query};
use crate::Result;
use crate::error::refuse;
use crate::gpu::host::Native;
use crate::gpu::wgpu::interop::{FORMATS, view};
use crate::gpu::wgpu::objects::Plane;
use crate::gpu::wgpu::{Lane, WgpuTexture, errors};
use crate::gpu::{D3d12Texture, HostTexture, Identity, TextureInfo};

/// The formats that are read as floats, each with its typeless family.
#[rustfmt::skip]
const READABLE: [(DXGI_FORMAT, DXGI_FORMAT, Format); 36] = {
    use dxgi::*;
    [
        (DXGI_FORMAT_R8_UNORM, DXGI_FORMAT_R8_TYPELESS, Format::R8Unorm),
        (DXGI_FORMAT_R8_SNORM, DXGI_FORMAT_R8_TYPELESS, Format::R8Snorm),
        (DXGI_FORMAT_R8G8_UNORM, DXGI_FORMAT_R8G8_TYPELESS, Format::Rg8Unorm),
        (DXGI_FORMAT_R8G8_SNORM, DXGI_FORMAT_R8G8_TYPELESS, Format::Rg8Snorm),
        (DXGI_FORMAT_R8G8B8A8_UNORM, DXGI_FORMAT_R8G8B8A8_TYPELESS, Format::Rgba8Unorm),
        (DXGI_FORMAT_R8G8B8A8_UNORM_SRGB, DXGI_FORMAT_R8G8B8A8_TYPELESS, Format::Rgba8UnormSrgb),
        (DXGI_FORMAT_R8G8B8A8_SNORM, DXGI_FORMAT_R8G8B8A8_TYPELESS, Format::Rgba8Snorm),
        (DXGI_FORMAT_B8G8R8A8_UNORM, DXGI_FORMAT_B8G8R8A8_TYPELESS, Format::Bgra8Unorm),
        (DXGI_FORMAT_B8G8R8A8_UNORM_SRGB, DXGI_FORMAT_B8G8R8A8_TYPELESS, Format::Bgra8UnormSrgb),
        (DXGI_FORMAT_R10G10B10A2_UNORM, DXGI_FORMAT_R10G10B10A2_TYPELESS, Format::Rgb10a2Unorm),
        (DXGI_FORMAT_R11G11B10_FLOAT, DXGI_FORMAT_R11G11B10_FLOAT, Format::Rg11b10Ufloat),
        (DXGI_FORMAT_R9G9B9E5_SHAREDEXP, DXGI_FORMAT_R9G9B9E5_SHAREDEXP, Format::Rgb9e5Ufloat),
        (DXGI_FORMAT_R16_UNORM, DXGI_FORMAT_R16_TYPELESS, Format::R16Unorm),
        (DXGI_FORMAT_R16_SNORM, DXGI_FORMAT_R16_TYPELESS, Format::R16Snorm),
        (DXGI_FORMAT_R16_FLOAT, DXGI_FORMAT_R16_TYPELESS, Format::R16Float),
        (DXGI_FORMAT_R16G16_UNORM, DXGI_FORMAT_R16G16_TYPELESS, Format::Rg16Unorm),
        (DXGI_FORMAT_R16G16_SNORM, DXGI_FORMAT_R16G16_TYPELESS, Format::Rg16Snorm),
        (DXGI_FORMAT_R16G16_FLOAT, DXGI_FORMAT_R16G16_TYPELESS, Format::Rg16Float),
        (DXGI_FORMAT_R16G16B16A16_UNORM, DXGI_FORMAT_R16G16B16A16_TYPELESS, Format::Rgba16Unorm),
        (DXGI_FORMAT_R16G16B16A16_SNORM, DXGI_FORMAT_R16G16B16A16_TYPELESS, Format::Rgba16Snorm),
        (DXGI_FORMAT_R16G16B16A16_FLOAT, DXGI_FORMAT_R16G16B16A16_TYPELESS, Format::Rgba16Float),
        (DXGI_FORMAT_R32_FLOAT, DXGI_FORMAT_R32_TYPELESS, Format::R32Float),
        (DXGI_FORMAT_R32G32_FLOAT, DXGI_FORMAT_R32G32_TYPELESS, Format::Rg32Float),
        (DXGI_FORMAT_R32G32B32A32_FLOAT, DXGI_FORMAT_R32G32B32A32_TYPELESS, Format::Rgba32Float),
        (DXGI_FORMAT_D16_UNORM, DXGI_FORMAT_R16_TYPELESS, Format::Depth16Unorm),
        (DXGI_FORMAT_D32_FLOAT, DXGI_FORMAT_R32_TYPELESS, Format::Depth32Float),
        (DXGI_FORMAT_D24_UNORM_S8_UINT, DXGI_FORMAT_R24G8_TYPELESS, Format::Depth24PlusStencil8),
        (DXGI_FORMAT_D32_FLOAT_S8X24_UINT, DXGI_FORMAT_R32G8X24_TYPELESS, Format::Depth32FloatStencil8),
        (DXGI_FORMAT_BC1_UNORM, DXGI_FORMAT_BC1_TYPELESS, Format::Bc1RgbaUnorm),
        (DXGI_FORMAT_BC1_UNORM_SRGB, DXGI_FORMAT_BC1_TYPELESS, Format::Bc1RgbaUnormSrgb),
        (DXGI_FORMAT_BC3_UNORM, DXGI_FORMAT_BC3_TYPELESS, Format::Bc3RgbaUnorm),
        (DXGI_FORMAT_BC3_UNORM_SRGB, DXGI_FORMAT_BC3_TYPELESS, Format::Bc3RgbaUnormSrgb),
        (DXGI_FORMAT_BC4_UNORM, DXGI_FORMAT_BC4_TYPELESS, Format::Bc4RUnorm),
        (DXGI_FORMAT_BC5_UNORM, DXGI_FORMAT_BC5_TYPELESS, Format::Bc5RgUnorm),
        (DXGI_FORMAT_BC7_UNORM, DXGI_FORMAT_BC7_TYPELESS, Format::Bc7RgbaUnorm),
        (DXGI_FORMAT_BC7_UNORM_SRGB, DXGI_FORMAT_BC7_TYPELESS, Format::Bc7RgbaUnormSrgb),
    ]
};

/// The states of the imported part of a texture. wgpu-core believes that it stays in `rest` between submits, so each
/// submit takes it there from `before`, and on to `after`.
pub(in crate::gpu::wgpu) struct TextureStates {
    pub resource: ID3D12Resource,
    /// One for each plane.
    pub subresources: Vec<u32>,
    pub before: D3D12_RESOURCE_STATES,
    pub rest: D3D12_RESOURCE_STATES,
    /// wgpu's name for `rest`.
    pub rest_usage: wgt::TextureUses,
    pub after: D3D12_RESOURCE_STATES,
}

struct Described {
    resource: ID3D12Resource,
    descriptor: wgpu_core::resource::TextureDescriptor<'static>,
    states: [u32; 2],
}

/// # Safety
/// The resource is a live COM object.
pub unsafe fn describe_texture(texture: D3d12Texture) -> Result<HostTexture> {
    // SAFETY: by the contract of this function.
    let resource: ID3D12Resource = unsafe { query(texture.resource, "ID3D12Resource") }?;
    // SAFETY: by the contract of this function.
    let (raw, part) = (unsafe { resource.GetDesc() }, texture.subresource);
    if raw.Dimension != d3d::D3D12_RESOURCE_DIMENSION_TEXTURE2D || raw.SampleDesc.Count != 1 {
        refuse!(Type, "a texture must have two dimensions and one sample");
    }
    let (levels, layers) = (u32::from(raw.MipLevels), u32::from(raw.DepthOrArraySize));
    if part.mip_level >= levels || part.array_layer >= layers {
        refuse!(Type, "the texture has no mip level {} of layer {}", part.mip_level, part.array_layer);
    }
    let wanted = if texture.format == 0 { raw.Format } else { DXGI_FORMAT(texture.format.cast_signed()) };
    let Some(&(_, family, format)) = READABLE.iter().find(|entry| entry.0 == wanted) else {
        if READABLE.iter().any(|entry| entry.1 == wanted) {
            refuse!(Type, "DXGI_FORMAT {} is typeless: name the format to use it as", wanted.0);
        }
        refuse!(NotSupported, "DXGI_FORMAT {} cannot be read as 32-bit floats on Direct3D 12", wanted.0)
    };
    if raw.Format != wanted && raw.Format != family {
        refuse!(Type, "a texture of DXGI_FORMAT {} cannot be used as {}", raw.Format.0, wanted.0);
    }

    let size = [raw.Width as u32, raw.Height];
    let descriptor = wgt::TextureDescriptor {
        label: None,
        size: wgt::Extent3d { width: size[0], height: size[1], depth_or_array_layers: layers },
        mip_level_count: levels,
        sample_count: 1,
        dimension: wgt::TextureDimension::D2,
        format,
        usage: wgt::TextureUsages::COPY_DST,
        view_formats: Vec::new(),
        texture_binding_view_dimension: None,
    };
    let format = FORMATS.iter().find(|(_, theirs)| *theirs == format).map(|(ours, _)| *ours);
    let info = TextureInfo {
        size: part.size(size)?,
        subresource: part,
        format: format.and_then(|format| format.as_texture_format()),
        sampled: !raw.Flags.contains(d3d::D3D12_RESOURCE_FLAG_DENY_SHADER_RESOURCE),
        copy_destination: true,
    };
    Ok(HostTexture {
        native: Native::new(Described {
            resource,
            descriptor,
            states: [texture.state_before, texture.state_after],
        }),
        info,
        format,
        is_storage: raw.Flags.contains(d3d::D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS),
        identity: Some(Identity { handle: texture.resource.as_ptr().addr() as u64, subresource: Some(part) }),
    })
}

pub fn import(
    device: &ID3D12Device,
    lane: &Lane,
    texture: &HostTexture,
    takes_stores: bool,
) -> Result<WgpuTexture> {
    let (Described { resource, descriptor, states }, part) =
        (texture.native.get()?, texture.info.subresource);
    check_owner(device, resource, "texture")?;
    let mut descriptor = descriptor.clone();
    descriptor.usage.set(wgt::TextureUsages::TEXTURE_BINDING, texture.info.sampled);
    descriptor.usage.set(wgt::TextureUsages::STORAGE_BINDING, takes_stores);
    let wgt::TextureDescriptor { size, mip_level_count: levels, dimension, format, usage, .. } = descriptor;
    let (rest, rest_usage) = match texture.info.sampled {
        true => (d3d::D3D12_RESOURCE_STATE_ALL_SHADER_RESOURCE, wgt::TextureUses::RESOURCE),
        false => (d3d::D3D12_RESOURCE_STATE_COPY_DEST, wgt::TextureUses::COPY_DST),
    };
    // SAFETY: the descriptor is made from the resource's own, and the part that is used will be in that state.
    let (wrapped, error) = unsafe {
        let raw = wgpu_hal::dx12::Device::texture_from_raw(
            resource.clone(),
            format,
            dimension,
            size,
            levels,
            1,
            None,
        );
        lane.device.create_texture_from_hal(Box::new(raw), &descriptor, rest_usage, true)
    };
    error.map_or(Ok(()), |error| Err(errors::convert(error)))?;
    let view =
        |wanted| lane.errors.capture(|| Ok(usage.contains(wanted).then(|| view(&wrapped, wanted, part))));
    let (sampled, storage) =
        (view(wgt::TextureUsages::TEXTURE_BINDING)?, view(wgt::TextureUsages::STORAGE_BINDING)?);

    let planes = 0..1 + u32::from(format.has_stencil_aspect());
    let subresource =
        |plane| part.mip_level + levels * (part.array_layer + size.depth_or_array_layers * plane);
    let [before, after] = states.map(|state| D3D12_RESOURCE_STATES(state.cast_signed()));
    Ok(WgpuTexture {
        planes: vec![Plane { texture: wrapped, sampled, storage, image: Default::default() }],
        subresource: part,
        states: Some(TextureStates {
            resource: resource.clone(),
            subresources: planes.map(subresource).collect(),
            before,
            rest,
            rest_usage,
            after,
        }),
    })
}

//! Describes the caller's Direct3D 12 device and its objects. Each [`Handle`] is a COM interface pointer.

use super::wgpu::d3d12;
use super::{Backend, Handle, HostBuffer, HostDevice, HostTexture, Semaphore, Subresource};
use crate::Result;

/// What compiles shaders for Direct3D 12.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum HlslCompiler {
    /// `d3dcompiler_47.dll`, which is part of Windows. It has no subgroups, float16 or 64-bit integers.
    Fxc,
    /// `dxcompiler.dll`, for devices of Shader Model 6.
    Dxc,
}

#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct HlslSettings {
    /// By default, DXC for each adapter that it can serve, and FXC for the rest.
    pub compiler: Option<HlslCompiler>,
    /// The file of DXC. By default `dxcompiler.dll`, wherever Windows looks for it.
    pub dxc_path: Option<String>,
}

/// A 2D `ID3D12Resource` with one sample. Enums and flags have Direct3D's values.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct D3d12Texture {
    pub resource: Handle,
    /// The `DXGI_FORMAT` as which it is used, or 0 for its own.
    pub format: u32,
    pub subresource: Subresource,
    /// Its `D3D12_RESOURCE_STATES` when a submit that uses it starts.
    pub state_before: u32,
    /// Its `D3D12_RESOURCE_STATES` when such a submit ends.
    pub state_after: u32,
}

impl D3d12Texture {
    /// The first mip level and layer, in the common state.
    pub fn new(resource: Handle) -> Self {
        Self { resource, format: 0, subresource: Subresource::default(), state_before: 0, state_after: 0 }
    }
}

impl HostDevice {
    /// An `ID3D12Device` and one of its direct `ID3D12CommandQueue`s. The context holds a reference to each.
    ///
    /// # Safety
    /// Both are alive until the context has been created.
    pub unsafe fn d3d12(device: Handle, queue: Handle) -> Self {
        // SAFETY: by the contract of this function.
        Self(Box::new(move |options| unsafe { d3d12::open(device, queue, options) }))
    }
}

impl HostBuffer {
    /// An `ID3D12Resource` that is a buffer.
    ///
    /// # Safety
    /// `resource` is a live COM object.
    pub unsafe fn d3d12(resource: Handle) -> Result<Self> {
        // SAFETY: by the contract of this function.
        unsafe { d3d12::describe_buffer(resource) }
    }
}

impl HostTexture {
    /// # Safety
    /// The resource is alive, and is in the stated state whenever it is used.
    pub unsafe fn d3d12(texture: D3d12Texture) -> Result<Self> {
        // SAFETY: by the contract of this function.
        unsafe { d3d12::describe_texture(texture) }
    }
}

impl Semaphore {
    /// A value of an `ID3D12Fence`.
    ///
    /// # Safety
    /// `fence` belongs to the context's device, and outlives the submit which names it.
    pub unsafe fn d3d12(fence: Handle, value: u64) -> Self {
        Self { backend: Backend::D3d12, handle: fence.as_ptr() as u64, value }
    }
}

//! Objects of a host: an engine that owns the device and lends it to the library.
//!
//! Each kind of host has constructors for these, which are unsafe where nothing can check the handles. Once
//! constructed, they are safe to use.

use std::any::Any;
use std::sync::Arc;

use super::{Backend, Capabilities, Ceiling, Device, Handle, HlslSettings};
use crate::kernel::{TexelFormat, TextureFormat};
use crate::{Error, ErrorKind, Result};

/// Dropped once the library is done with an object that it borrowed, which tells the caller.
pub(crate) type LoanToken = Box<dyn Send>;

/// The choices of a context that its device has to know.
pub(crate) struct DeviceOptions<'a> {
    pub label: &'a str,
    pub ceiling: &'a Ceiling,
    pub debug_labels: bool,
    pub queue_count: usize,
    #[cfg_attr(not(windows), expect(dead_code))]
    pub hlsl: &'a HlslSettings,
    #[cfg_attr(not(windows), expect(dead_code))]
    pub warn: &'a dyn Fn(&str),
}

type Open = dyn FnOnce(&DeviceOptions<'_>) -> Result<Box<dyn Device>>;

/// The caller's device, for [`crate::Instance::create_context_on`].
pub struct HostDevice(pub(crate) Box<Open>);

/// The caller's buffer, for [`crate::Context::import_buffer`].
pub struct HostBuffer {
    pub(crate) native: Native,
    pub(crate) size: u64,
    pub(crate) usage: BufferUsage,
    pub(crate) identity: Identity,
}

/// Identifies a buffer, or a part of an image, across all of its imports.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Identity {
    pub handle: u64,
    pub subresource: Option<Subresource>,
}

/// The usages with which the caller created a buffer.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BufferUsage {
    pub storage: bool,
    pub copy_source: bool,
    pub copy_destination: bool,
}

/// One mip level of one layer of the caller's texture, for [`crate::Context::import_texture`].
pub struct HostTexture {
    pub(crate) native: Native,
    pub(crate) info: TextureInfo,
    /// `None` for a format that can only be read.
    pub(crate) format: Option<TexelFormat>,
    /// Whether it has the usage of a storage image, on a back end that can use that.
    pub(crate) is_storage: bool,
    /// Absent where the host orders the uses of a texture itself.
    pub(crate) identity: Option<Identity>,
}

impl HostTexture {
    /// Whether kernels write it directly, rather than by way of a buffer.
    pub(crate) fn takes_stores(&self, capabilities: &Capabilities) -> bool {
        let can_store = |plane| capabilities.storage_formats.contains(&plane);
        self.is_storage && self.format.is_some_and(|format| format.planes().all(can_store))
    }
}

/// What a server has lent to its client.
pub(crate) enum Borrowed {
    Buffer { buffer: HostBuffer, is_read_only: bool },
    Texture { texture: HostTexture, is_read_only: bool },
}

/// What the library knows of a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TextureInfo {
    /// The width and height of the mip level.
    pub size: [u32; 2],
    pub subresource: Subresource,
    /// `None` for a format that [`TextureFormat`] lacks. [`crate::Texture::format`] names every format that
    /// can be written.
    pub format: Option<TextureFormat>,
    pub sampled: bool,
    pub copy_destination: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Subresource {
    pub mip_level: u32,
    pub array_layer: u32,
}

/// A texture size above the limit of any device.
const MAX_TEXTURE_SIZE: u32 = 1 << 16;

impl Subresource {
    /// The size of the mip level, given that of level 0.
    pub(super) fn size(self, base: [u32; 2]) -> Result<[u32; 2]> {
        if let Some(size) = base.iter().find(|&&size| size > MAX_TEXTURE_SIZE) {
            return Err(Error::new(ErrorKind::Type, format_args!("no texture has a side of {size} texels")));
        }
        let size = base.map(|size| size.checked_shr(self.mip_level).unwrap_or(0));
        if base.contains(&0) || size == [0, 0] || self.array_layer == u32::MAX {
            let ([width, height], Self { mip_level, array_layer }) = (base, self);
            let message =
                format!("a texture of {width}x{height} has no mip level {mip_level} of layer {array_layer}");
            return Err(Error::new(ErrorKind::Type, message));
        }
        Ok(size.map(|size| size.max(1)))
    }
}

/// A value of the caller's timeline semaphore or fence, which a submit waits for or signals.
#[derive(Clone, Copy, Debug)]
pub struct Semaphore {
    pub(super) backend: Backend,
    pub(super) handle: u64,
    pub(super) value: u64,
}

impl Semaphore {
    /// Refuses a semaphore of another API than the one through which the device was adopted.
    pub(crate) fn check(&self, capabilities: &Capabilities) -> Result<()> {
        if capabilities.semaphores == Some(self.backend) {
            return Ok(());
        }
        let message = match self.backend {
            Backend::D3d12 => "fences need a context on an ID3D12Device of the caller's",
            _ => {
                "semaphores need a context on a VkDevice of the caller's, with the feature timelineSemaphore"
            }
        };
        Err(Error::new(ErrorKind::Type, message))
    }
}

/// The caller's command encoder, for [`crate::Queue::record`].
pub struct HostEncoder(pub(crate) Native);

impl HostEncoder {
    /// Whether it is a native command buffer, into which the library records with no submit and no wait.
    pub(crate) fn is_native(&self) -> bool {
        self.0.is::<super::vulkan::VulkanCommandBuffer>()
    }
}

/// The handle of one of the library's buffers in the host's own API. It is valid as long as the buffer.
#[derive(Clone, Debug)]
pub enum NativeBuffer {
    /// A `VkBuffer`.
    Vulkan(u64),
    /// A `WGPUBuffer`.
    WebGpu(Handle),
    Wgpu(Arc<wgpu_core::resource::Buffer>),
}

impl NativeBuffer {
    pub(crate) fn identity(&self) -> Identity {
        let handle = match self {
            Self::Vulkan(handle) => *handle,
            Self::WebGpu(handle) => handle.as_ptr().addr() as u64,
            Self::Wgpu(buffer) => Arc::as_ptr(buffer).addr() as u64,
        };
        Identity { handle, subresource: None }
    }
}

/// An exported buffer. It extends [`NativeBuffer`], which cannot gain variants without breaking its users.
pub(crate) enum Exported {
    Native(NativeBuffer),
    /// An `ID3D12Resource`.
    #[cfg_attr(not(windows), expect(dead_code))]
    D3d12(Handle),
}

impl Exported {
    pub fn identity(&self) -> Identity {
        match self {
            Self::Native(native) => native.identity(),
            Self::D3d12(handle) => Identity { handle: handle.as_ptr().addr() as u64, subresource: None },
        }
    }
}

/// A value whose type only one back end knows.
pub(crate) struct Native(Box<dyn Any>);

impl Native {
    pub(super) fn new(value: impl Any) -> Self {
        Self(Box::new(value))
    }

    fn is<T: Any>(&self) -> bool {
        self.0.is::<T>()
    }

    pub(super) fn get<T: Any>(&self) -> Result<&T> {
        self.0.downcast_ref().ok_or_else(foreign)
    }
}

pub(crate) fn foreign() -> Error {
    Error::new(ErrorKind::Type, "the context was not created on a device of the caller's with this API")
}

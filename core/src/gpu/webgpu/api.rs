//! The calls that the library makes on another library's implementation of WebGPU.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Arc;

use crate::Result;
use crate::gpu::host::{BufferUsage, Native};
use crate::gpu::{AdapterInfo, HostBuffer, HostDevice, HostEncoder, HostTexture, Subresource, TextureInfo};
use crate::kernel::{Access, MatrixUnit, Target, TexelFormat, TextureFormat};

/// An opaque handle to one of the host's objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle(NonNull<c_void>);

// SAFETY: only the host reads through it, on the threads on which it allows calls.
unsafe impl Send for Handle {}
// SAFETY: as for `Send`.
unsafe impl Sync for Handle {}

impl Handle {
    /// # Safety
    /// `pointer` is null, or a live object of the host's device, of the type that it will be passed as.
    pub unsafe fn new(pointer: *mut c_void) -> Option<Self> {
        NonNull::new(pointer).map(Self)
    }

    pub fn as_ptr(self) -> *mut c_void {
        self.0.as_ptr()
    }
}

/// The type of object that a [`Handle`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum HandleKind {
    Buffer,
    Texture,
    TextureView,
    ComputePipeline,
    BindGroup,
    QuerySet,
    CommandEncoder,
    ComputePass,
    CommandBuffer,
}

/// `WGPUErrorFilter`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorFilter {
    Validation,
    OutOfMemory,
    Internal,
}

/// Receives the outcome of an asynchronous call, at once or later, on any thread. Its argument is the error
/// message, or `None` on success.
pub type Reply = Box<dyn FnOnce(Option<&str>) + Send>;

/// An entry of a bind group: a range of a buffer, or a texture view.
#[derive(Clone, Copy, Debug)]
pub enum BindingResource {
    Buffer { buffer: Handle, offset: u64, size: u64 },
    TextureView(Handle),
}

/// Where rows of texels go.
#[derive(Clone, Copy, Debug)]
pub struct TextureRegion {
    pub subresource: Subresource,
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

/// One device and its queue. Each method stands for the function of `webgpu.h` that it is named after.
/// A handle that is returned carries one reference, and `None` means that the host returned none.
pub trait WebGpu: Send + Sync {
    fn add_ref(&self, kind: HandleKind, object: Handle);
    fn release(&self, kind: HandleKind, object: Handle);

    /// `usage` is a `WGPUBufferUsage`.
    fn create_buffer(&self, label: &str, size: u64, usage: u64) -> Option<Handle>;
    fn create_texture_view(&self, texture: Handle, subresource: Subresource) -> Option<Handle>;
    /// Also creates the module, whose entry point is `main`, and the layout of its one bind group.
    fn create_compute_pipeline(&self, label: &str, wgsl: &str, bindings: &[Access]) -> Option<Handle>;
    fn create_bind_group(&self, pipeline: Handle, entries: &[BindingResource]) -> Option<Handle>;
    fn create_timestamp_query_set(&self, count: u32) -> Option<Handle>;

    fn create_command_encoder(&self) -> Option<Handle>;
    /// `timestamps` is a query set and the first of two indices in it.
    fn begin_compute_pass(&self, encoder: Handle, timestamps: Option<(Handle, u32)>) -> Option<Handle>;
    /// Also sets the pipeline and the bind group.
    fn dispatch_workgroups(&self, pass: Handle, pipeline: Handle, bind_group: Handle, workgroups: [u32; 3]);
    fn end_compute_pass(&self, pass: Handle);
    /// `target` is an encoder or a pass.
    fn push_debug_group(&self, kind: HandleKind, target: Handle, label: &str);
    fn pop_debug_group(&self, kind: HandleKind, target: Handle);
    fn copy_buffer_to_buffer(
        &self,
        encoder: Handle,
        source: (Handle, u64),
        destination: (Handle, u64),
        size: u64,
    );
    fn copy_buffer_to_texture(
        &self,
        encoder: Handle,
        source: Handle,
        row_bytes: u32,
        texture: Handle,
        to: TextureRegion,
    );
    fn clear_buffer(&self, encoder: Handle, buffer: Handle, offset: u64, size: u64);
    fn resolve_query_set(
        &self,
        encoder: Handle,
        query_set: Handle,
        first: u32,
        count: u32,
        destination: Handle,
    );
    fn finish(&self, encoder: Handle) -> Option<Handle>;

    fn write_buffer(&self, buffer: Handle, offset: u64, data: &[u8]);
    fn submit(&self, commands: Handle);
    fn on_submitted_work_done(&self, reply: Reply);
    /// Maps the first `size` bytes for reading.
    fn map_async(&self, buffer: Handle, size: u64, reply: Reply);
    /// Copies from `offset` of a mapped buffer and unmaps it. Returns whether it was mapped.
    fn read_and_unmap(&self, buffer: Handle, offset: u64, data: &mut [u8]) -> bool;

    fn push_error_scope(&self, filter: ErrorFilter);
    fn pop_error_scope(&self, reply: Reply);
    /// Called only if [`WebGpuDevice::may_process_events`] allows it.
    fn process_events(&self);
}

/// A WebGPU device of another library, and the rules for calling it.
pub struct WebGpuDevice {
    pub api: Arc<dyn WebGpu>,
    pub info: AdapterInfo,
    /// The device's features and limits. The class is taken from `info`.
    pub target: Target,
    /// Whether a shader must enable subgroups, as the standard says, or must not, as in wgpu-native.
    pub subgroups_directive: bool,
    /// Nanoseconds per tick, if the device has timestamp queries.
    pub timestamp_period: Option<f32>,
    /// Whether the library's own threads may call the host.
    pub thread_safe: bool,
    /// Whether the library may have the host process its events. Without that no call can block.
    pub may_process_events: bool,
}

/// The fast paths of a host. They extend [`WebGpuDevice`], which cannot gain fields without breaking its
/// users.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WebGpuFastPaths {
    /// Whether the host has the WGSL language feature `packed_4x8_integer_dot_product`.
    pub packed_dot: bool,
    /// Used only on a target that has subgroups and float16.
    pub matrix_unit: Option<MatrixUnit>,
}

impl HostDevice {
    pub fn webgpu(device: WebGpuDevice) -> Self {
        Self::webgpu_with(device, WebGpuFastPaths::default())
    }

    pub fn webgpu_with(device: WebGpuDevice, fast_paths: WebGpuFastPaths) -> Self {
        Self(Box::new(move |_| Ok(Box::new(super::Hosted::new(device, fast_paths)?))))
    }
}

/// The bits of `WGPUBufferUsage` and of `WGPUTextureUsage`, which all versions of the header agree on.
pub(super) mod usage {
    pub const MAP_READ: u64 = 0x1;
    pub const COPY_SOURCE: u64 = 0x4;
    pub const COPY_DESTINATION: u64 = 0x8;
    pub const UNIFORM: u64 = 0x40;
    pub const STORAGE: u64 = 0x80;
    pub const QUERY_RESOLVE: u64 = 0x200;

    pub const TEXTURE_COPY_DESTINATION: u64 = 0x2;
    pub const TEXTURE_BINDING: u64 = 0x4;
}

impl HostBuffer {
    /// A `WGPUBuffer` with its size and its `WGPUBufferUsage`. The library takes a reference.
    pub fn webgpu(buffer: Handle, size: u64, bits: u64) -> Self {
        let usage = BufferUsage {
            storage: bits & usage::STORAGE != 0,
            copy_source: bits & usage::COPY_SOURCE != 0,
            copy_destination: bits & usage::COPY_DESTINATION != 0,
        };
        Self {
            native: Native::new(buffer),
            size,
            usage,
            identity: crate::gpu::NativeBuffer::WebGpu(buffer).identity(),
        }
    }
}

impl HostTexture {
    /// A `WGPUTexture` with the size of its level 0 and its `WGPUTextureUsage`. The library takes a reference.
    pub fn webgpu(
        texture: Handle,
        size: [u32; 2],
        format: Option<TextureFormat>,
        bits: u64,
        subresource: Subresource,
    ) -> Result<Self> {
        Self::webgpu_with(texture, size, format.map(Into::into), bits, subresource)
    }

    /// [`Self::webgpu`] for any format that can be written.
    pub fn webgpu_with(
        texture: Handle,
        size: [u32; 2],
        format: Option<TexelFormat>,
        bits: u64,
        subresource: Subresource,
    ) -> Result<Self> {
        let info = TextureInfo {
            size: subresource.size(size)?,
            subresource,
            format: format.and_then(TexelFormat::as_texture_format),
            sampled: bits & usage::TEXTURE_BINDING != 0,
            copy_destination: bits & usage::TEXTURE_COPY_DESTINATION != 0,
        };
        Ok(Self { native: Native::new(texture), info, format, is_storage: false, identity: None })
    }
}

impl HostEncoder {
    /// A `WGPUCommandEncoder` that has no pass open.
    pub fn webgpu(encoder: Handle) -> Self {
        Self(Native::new(encoder))
    }
}

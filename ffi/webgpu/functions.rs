//! The table through which the library calls a WebGPU host. `webnn_webgpu.h` implements it.

use std::ffi::c_void;

use webnn_core::kernel::Access;
use webnn_core::{ErrorFilter, Result};

use crate::abi::{Chain, WNNBool, WNNStringView, type_error};
use crate::operators::convert::camel_case;
use crate::texture::WNNRegion;

c_enum! {
    /// The type of an object of a WebGPU host.
    pub enum WNNWebGPUObjectType {
        Instance = 1,
        Device = 2,
        Buffer = 3,
        Texture = 4,
        TextureView = 5,
        ComputePipeline = 6,
        BindGroup = 7,
        QuerySet = 8,
        CommandEncoder = 9,
        ComputePass = 10,
        CommandBuffer = 11,
    }
}

c_enum! {
    /// How a shader declares a binding.
    #[mirrors(Access)]
    pub enum WNNWebGPUBindingType {
        /// A read-only storage buffer.
        Read = 1,
        /// A storage buffer.
        ReadWrite = 2,
        Uniform = 3,
        /// A 2D texture of unfilterable floats.
        Texture = 4,
    }
}

c_enum! {
    /// `WGPUErrorFilter`.
    #[mirrors(ErrorFilter)]
    pub enum WNNWebGPUErrorFilter {
        Validation = 1,
        OutOfMemory = 2,
        Internal = 3,
    }
}

/// An entry of a bind group: a range of a `WGPUBuffer`, or a `WGPUTextureView`.
#[repr(C)]
pub struct WNNWebGPUBinding {
    pub(super) next_in_chain: Chain,
    pub(super) buffer: *mut c_void,
    pub(super) offset: u64,
    pub(super) size: u64,
    pub(super) texture_view: *mut c_void,
}

/// Reports the outcome of an asynchronous call on the host. It frees the reply, which is its first argument.
pub type WNNWebGPUReplyCallback =
    Option<unsafe extern "C" fn(reply: *mut c_void, failed: WNNBool, message: WNNStringView)>;

/// Receives the outcome of an asynchronous call on the host. Call it exactly once, on any thread.
#[repr(C)]
pub struct WNNWebGPUReply {
    pub(super) complete: WNNWebGPUReplyCallback,
}

/// Adds a reference to a device, an instance, a buffer or a texture.
pub type WNNWebGPUAddRef = Option<extern "C" fn(object_type: WNNWebGPUObjectType, object: *mut c_void)>;

/// Releases an object of any type.
pub type WNNWebGPURelease = Option<extern "C" fn(object_type: WNNWebGPUObjectType, object: *mut c_void)>;

/// `usage` is a `WGPUBufferUsage`.
pub type WNNWebGPUCreateBuffer =
    Option<extern "C" fn(device: *mut c_void, label: WNNStringView, size: u64, usage: u64) -> *mut c_void>;

/// Creates a 2D view of one level of one layer, and of the depth if there is stencil too.
pub type WNNWebGPUCreateTextureView =
    Option<extern "C" fn(texture: *mut c_void, mip_level: u32, array_layer: u32) -> *mut c_void>;

/// Creates a compute pipeline, with its shader module and the layout of its one bind group. The entry point
/// is `main`.
pub type WNNWebGPUCreateComputePipeline = Option<
    extern "C" fn(
        device: *mut c_void,
        label: WNNStringView,
        wgsl: WNNStringView,
        binding_count: usize,
        bindings: *const WNNWebGPUBindingType,
    ) -> *mut c_void,
>;

/// Creates a bind group for a pipeline.
pub type WNNWebGPUCreateBindGroup = Option<
    extern "C" fn(
        device: *mut c_void,
        pipeline: *mut c_void,
        binding_count: usize,
        bindings: *const WNNWebGPUBinding,
    ) -> *mut c_void,
>;

/// Creates a set of timestamp queries.
pub type WNNWebGPUCreateQuerySet = Option<extern "C" fn(device: *mut c_void, count: u32) -> *mut c_void>;

/// Creates an encoder.
pub type WNNWebGPUCreateCommandEncoder = Option<extern "C" fn(device: *mut c_void) -> *mut c_void>;

/// Unless `querySet` is `NULL`, the pass writes the timestamps `firstQuery` and `firstQuery + 1`.
pub type WNNWebGPUBeginComputePass =
    Option<extern "C" fn(encoder: *mut c_void, query_set: *mut c_void, first_query: u32) -> *mut c_void>;

/// Sets the pipeline and bind group 0, and dispatches workgroups.
pub type WNNWebGPUDispatch = Option<
    extern "C" fn(pass: *mut c_void, pipeline: *mut c_void, bind_group: *mut c_void, x: u32, y: u32, z: u32),
>;

/// Ends a pass.
pub type WNNWebGPUEndComputePass = Option<extern "C" fn(pass: *mut c_void)>;

/// Opens a group in an encoder or a pass.
pub type WNNWebGPUPushDebugGroup =
    Option<extern "C" fn(object_type: WNNWebGPUObjectType, object: *mut c_void, label: WNNStringView)>;

/// Closes a group in an encoder or a pass.
pub type WNNWebGPUPopDebugGroup =
    Option<extern "C" fn(object_type: WNNWebGPUObjectType, object: *mut c_void)>;

/// Copies bytes.
pub type WNNWebGPUCopyBufferToBuffer = Option<
    extern "C" fn(
        encoder: *mut c_void,
        source: *mut c_void,
        source_offset: u64,
        destination: *mut c_void,
        destination_offset: u64,
        size: u64,
    ),
>;

/// Copies rows of texels from the start of a buffer.
pub type WNNWebGPUCopyBufferToTexture = Option<
    extern "C" fn(
        encoder: *mut c_void,
        source: *mut c_void,
        bytes_per_row: u32,
        texture: *mut c_void,
        mip_level: u32,
        array_layer: u32,
        region: WNNRegion,
    ),
>;

/// Zeroes bytes.
pub type WNNWebGPUClearBuffer =
    Option<extern "C" fn(encoder: *mut c_void, buffer: *mut c_void, offset: u64, size: u64)>;

/// Stores queries at the start of a buffer.
pub type WNNWebGPUResolveQuerySet = Option<
    extern "C" fn(
        encoder: *mut c_void,
        query_set: *mut c_void,
        first_query: u32,
        query_count: u32,
        destination: *mut c_void,
    ),
>;

/// Finishes an encoder into a command buffer.
pub type WNNWebGPUFinish = Option<extern "C" fn(encoder: *mut c_void) -> *mut c_void>;

/// Writes on the device's queue.
pub type WNNWebGPUWriteBuffer = Option<
    extern "C" fn(device: *mut c_void, buffer: *mut c_void, offset: u64, data: *const c_void, size: usize),
>;

/// Submits to the device's queue.
pub type WNNWebGPUSubmit = Option<extern "C" fn(device: *mut c_void, command_buffer: *mut c_void)>;

/// Replies when the work of the device's queue is done.
pub type WNNWebGPUOnSubmittedWorkDone =
    Option<extern "C" fn(device: *mut c_void, reply: *mut WNNWebGPUReply)>;

/// Maps the first `size` bytes for reading.
pub type WNNWebGPUMapAsync =
    Option<extern "C" fn(buffer: *mut c_void, size: usize, reply: *mut WNNWebGPUReply)>;

/// The first `size` bytes of a mapped buffer, or `NULL`.
pub type WNNWebGPUGetMappedRange = Option<extern "C" fn(buffer: *mut c_void, size: usize) -> *const c_void>;

/// Unmaps a buffer.
pub type WNNWebGPUUnmap = Option<extern "C" fn(buffer: *mut c_void)>;

/// Opens an error scope.
pub type WNNWebGPUPushErrorScope = Option<extern "C" fn(device: *mut c_void, filter: WNNWebGPUErrorFilter)>;

/// Closes an error scope. The reply fails if the scope has captured an error.
pub type WNNWebGPUPopErrorScope = Option<extern "C" fn(device: *mut c_void, reply: *mut WNNWebGPUReply)>;

/// Makes the instance process its events.
pub type WNNWebGPUProcessEvents = Option<extern "C" fn(instance: *mut c_void)>;

/// The functions through which the library calls a WebGPU host. None may be `NULL`. The library owns a
/// reference to each object that they return. `webnn_webgpu.h` provides this table, so most programs need not
/// look at it.
#[repr(C)]
pub struct WNNWebGPUFunctions {
    next_in_chain: Chain,
    pub(super) add_ref: WNNWebGPUAddRef,
    pub(super) release: WNNWebGPURelease,
    pub(super) create_buffer: WNNWebGPUCreateBuffer,
    pub(super) create_texture_view: WNNWebGPUCreateTextureView,
    pub(super) create_compute_pipeline: WNNWebGPUCreateComputePipeline,
    pub(super) create_bind_group: WNNWebGPUCreateBindGroup,
    pub(super) create_query_set: WNNWebGPUCreateQuerySet,
    pub(super) create_command_encoder: WNNWebGPUCreateCommandEncoder,
    pub(super) begin_compute_pass: WNNWebGPUBeginComputePass,
    pub(super) dispatch: WNNWebGPUDispatch,
    pub(super) end_compute_pass: WNNWebGPUEndComputePass,
    pub(super) push_debug_group: WNNWebGPUPushDebugGroup,
    pub(super) pop_debug_group: WNNWebGPUPopDebugGroup,
    pub(super) copy_buffer_to_buffer: WNNWebGPUCopyBufferToBuffer,
    pub(super) copy_buffer_to_texture: WNNWebGPUCopyBufferToTexture,
    pub(super) clear_buffer: WNNWebGPUClearBuffer,
    pub(super) resolve_query_set: WNNWebGPUResolveQuerySet,
    pub(super) finish: WNNWebGPUFinish,
    pub(super) write_buffer: WNNWebGPUWriteBuffer,
    pub(super) submit: WNNWebGPUSubmit,
    pub(super) on_submitted_work_done: WNNWebGPUOnSubmittedWorkDone,
    pub(super) map_async: WNNWebGPUMapAsync,
    pub(super) get_mapped_range: WNNWebGPUGetMappedRange,
    pub(super) unmap: WNNWebGPUUnmap,
    pub(super) push_error_scope: WNNWebGPUPushErrorScope,
    pub(super) pop_error_scope: WNNWebGPUPopErrorScope,
    pub(super) process_events: WNNWebGPUProcessEvents,
}

impl WNNWebGPUFunctions {
    /// Returns a copy of the table, or an error if an entry is null.
    pub(super) fn checked(&self) -> Result<Self> {
        self.next_in_chain.expect_empty("WNNWebGPUFunctions")?;
        let missing =
            |entry| type_error(format!("the entry {} of WNNWebGPUFunctions is NULL", camel_case(entry)));
        macro_rules! copy {
            ($($entry:ident)*) => {
                Self { next_in_chain: Chain::EMPTY, $($entry: Some(self.$entry.ok_or_else(|| missing(stringify!($entry)))?)),* }
            };
        }
        Ok(copy! {
            add_ref release create_buffer create_texture_view create_compute_pipeline create_bind_group
            create_query_set create_command_encoder begin_compute_pass dispatch end_compute_pass
            push_debug_group pop_debug_group copy_buffer_to_buffer copy_buffer_to_texture clear_buffer
            resolve_query_set finish write_buffer submit on_submitted_work_done map_async get_mapped_range
            unmap push_error_scope pop_error_scope process_events
        })
    }
}

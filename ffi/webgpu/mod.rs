//! Running on another library's WebGPU device. `webnn_webgpu.h` fills in the descriptors.

pub mod fast_paths;
pub mod functions;
mod host;

use std::ffi::c_void;
use std::sync::Arc;

use webnn_core::kernel::{DeviceClass, Target, TexelFormat};
use webnn_core::{
    self as core, AdapterInfo, Buffer, Context, Error, HostBuffer, HostDevice, HostEncoder, HostTexture,
    NativeBuffer, Result, Subresource, WebGpuDevice,
};

use crate::abi::{Array, Chain, Flags, In, Outcome, Unchecked, WNNBool, WNNSType, WNNStringView, type_error};
use crate::adapter::WNNAdapterType;
use crate::buffer::WNNBuffer;
use crate::context::{Child, WNNContext, WNNContextOptions, create_context};
use crate::encoder::WNNCommandBuffer;
use crate::error::WNNStatus;
use crate::future::{Loan, WNNReleaseCallbackInfo};
use crate::instance::WNNInstance;
use crate::limits::WNNFeatures;
use crate::tensor::WNNTensor;
use crate::texture::WNNTexture;
use crate::ticket::{self, WNNTicket};
use crate::vulkan::resources::import_options;
use fast_paths::WNNWebGPUFastPaths;
use functions::WNNWebGPUFunctions;
use host::Host;

pub(crate) fn handle(pointer: *mut c_void, name: &str) -> Result<core::Handle> {
    // SAFETY: the caller gives a live object of the type that the header names.
    unsafe { core::Handle::new(pointer) }.ok_or_else(|| type_error(format!("{name} is NULL")))
}

/// The argument of wnnInstanceCreateWebGPUContext(). wnnWebGPUDescribeDevice() makes one.
#[cfg_attr(codegen, extensions(WNNWebGPUFastPaths))]
#[repr(C)]
pub struct WNNWebGPUDeviceDescriptor<'a> {
    next_in_chain: Chain,
    /// The table is copied.
    functions: In<'a, WNNWebGPUFunctions>,
    /// A `WGPUDevice`.
    device: *mut c_void,
    /// The device's `WGPUInstance`. It lets the library call `wgpuInstanceProcessEvents`, which also runs the
    /// caller's callbacks. With `NULL`, no call can wait for the device: use the `Async` functions, and
    /// process the host's events and then the library's.
    instance: *mut c_void,
    /// Whether the library's own threads may call the host. If false, the host is called only while the
    /// caller is inside a function of the context, its objects or its instance. Functions that record a pass
    /// never call it.
    thread_safe: WNNBool,
    adapter_name: WNNStringView,
    /// Decides whether the kernels are those for a GPU or for a software driver.
    #[cfg_attr(codegen, default(Unknown))]
    adapter_type: Unchecked<WNNAdapterType>,
    vendor_id: u32,
    device_id: u32,
    /// This and the next five are the device's `WGPULimits`.
    max_storage_buffer_binding_size: u64,
    max_buffer_size: u64,
    /// The greater of the alignments of storage and of uniform buffers.
    min_buffer_offset_alignment: u32,
    max_storage_buffers_per_shader_stage: u32,
    max_compute_workgroup_storage_size: u32,
    max_compute_invocations_per_workgroup: u32,
    /// The optional features that are enabled on the device.
    features: Flags<WNNFeatures>,
    /// This and the next two are read only with @ref WNNFeatures_Subgroups.
    subgroup_min_size: u32,
    subgroup_max_size: u32,
    /// Whether shaders must say `enable subgroups`. The standard demands it, and wgpu-native does not.
    subgroups_directive: WNNBool,
    /// Nanoseconds per tick of timestamp queries, or 0 if the device has none.
    timestamp_period: f32,
}

impl WNNWebGPUDeviceDescriptor<'_> {
    fn convert(&self) -> Result<HostDevice> {
        let extensions =
            self.next_in_chain.accept("WNNWebGPUDeviceDescriptor", &[WNNSType::WebGPUFastPaths])?;
        let device = self.device()?;
        let fast_paths =
            extensions.get().map(|paths| WNNWebGPUFastPaths::convert(paths, &device)).transpose()?;
        Ok(HostDevice::webgpu_with(device, fast_paths.unwrap_or_default()))
    }

    fn device(&self) -> Result<WebGpuDevice> {
        let (sizes, period) = ((self.subgroup_min_size, self.subgroup_max_size), self.timestamp_period);
        let has = self.features.get("features")?;
        Ok(WebGpuDevice {
            info: AdapterInfo {
                name: self.adapter_name.get("adapterName")?.into(),
                vendor_id: self.vendor_id,
                device_id: self.device_id,
                kind: self.adapter_type.or_default("adapterType")?,
                ..AdapterInfo::default()
            },
            target: Target {
                max_binding_bytes: self.max_storage_buffer_binding_size,
                max_buffer_bytes: self.max_buffer_size,
                offset_alignment: self.min_buffer_offset_alignment,
                max_storage_buffers: self.max_storage_buffers_per_shader_stage,
                max_workgroup_bytes: self.max_compute_workgroup_storage_size,
                max_workgroup_invocations: self.max_compute_invocations_per_workgroup,
                subgroup_sizes: has(WNNFeatures::Subgroups).then_some(sizes),
                int64: has(WNNFeatures::ShaderInt64),
                float16: has(WNNFeatures::ShaderF16),
                ..Target::baseline(DeviceClass::Gpu)
            },
            subgroups_directive: self.subgroups_directive.get("subgroupsDirective")?,
            timestamp_period: (period > 0.0).then_some(period),
            thread_safe: self.thread_safe.get("threadSafe")?,
            may_process_events: !self.instance.is_null(),
            api: Arc::new(Host::new(
                self.functions.get("functions")?,
                handle(self.device, "device")?,
                handle(self.instance, "instance").ok(),
            )?),
        })
    }
}

/// Creates a context on the caller's `WGPUDevice`. The options that choose an adapter have no effect.
///
/// Ownership: the caller releases the result. The context holds a reference to the device, and to the
/// instance if there is one, until it is destroyed or its last reference is gone.
#[unsafe(no_mangle)]
pub extern "C" fn wnnInstanceCreateWebGPUContext(
    instance: WNNInstance,
    descriptor: In<WNNWebGPUDeviceDescriptor>,
    options: Option<&WNNContextOptions>,
) -> WNNContext {
    instance.call(|instance| {
        let device = descriptor.get("descriptor")?.convert()?;
        create_context(options, |settings| instance.core.create_context_on_with(device, &settings))
    })
}

/// Tells the library that the caller's device is lost. Pending futures fail, and the library calls the
/// device only to release its objects. It may be called from the host's callback.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextLose(context: WNNContext, message: WNNStringView) -> WNNStatus {
    context.call(|context| message.get("message").map(|message| context.lose(message)))
}

/// The argument of wnnContextImportWebGPUBuffer(). wnnWebGPUDescribeBuffer() makes one.
#[repr(C)]
pub struct WNNWebGPUBufferDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    /// A `WGPUBuffer`.
    buffer: *mut c_void,
    size: u64,
    /// Its `WGPUBufferUsage`, with `Storage`. `CopySrc` makes it readable and `CopyDst` writable. Copies,
    /// clears and views at unaligned offsets need them too.
    usage: u64,
    /// The queue that owns it at first.
    queue_index: u32,
    /// Runs once the imported buffer is destroyed or its last reference is gone, and no work uses it.
    release_callback_info: WNNReleaseCallbackInfo,
}

/// Wraps the caller's `WGPUBuffer`, without a copy. Several imports of one `WGPUBuffer` count as one buffer
/// in checks of overlap.
///
/// Ownership: the caller releases the result, which holds a reference to the `WGPUBuffer`.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextImportWebGPUBuffer(
    context: WNNContext,
    descriptor: In<WNNWebGPUBufferDescriptor>,
) -> WNNBuffer {
    let descriptor = descriptor.get("descriptor").map(|it| (it, Loan::new(&it.release_callback_info)));
    context.call(|context| {
        let (descriptor, loan) = descriptor?;
        descriptor.next_in_chain.expect_empty("WNNWebGPUBufferDescriptor")?;
        let options =
            import_options(&descriptor.label, descriptor.queue_index, &descriptor.release_callback_info)?;
        let buffer =
            HostBuffer::webgpu(handle(descriptor.buffer, "buffer")?, descriptor.size, descriptor.usage);
        Ok(Child::new(context, context.import_buffer(&buffer, &options, loan)?))
    })
}

c_enum! {
    /// The formats that a conversion can write.
    pub enum WNNTextureFormat {
        Rgba8Unorm = 1,
        Rgba8UnormSrgb = 2,
        Bgra8Unorm = 3,
        Bgra8UnormSrgb = 4,
        Rgba16Float = 5,
        Rgba32Float = 6,
        R8Unorm = 7,
        R32Float = 8,
        Rgb10A2Unorm = 9,
        Rg11B10Ufloat = 10,
        Rg16Float = 11,
        R16Float = 12,
        Rg8Unorm = 13,
    }
}

impl From<WNNTextureFormat> for TexelFormat {
    fn from(format: WNNTextureFormat) -> Self {
        match format {
            WNNTextureFormat::Rgba8Unorm => Self::Rgba8Unorm,
            WNNTextureFormat::Rgba8UnormSrgb => Self::Rgba8UnormSrgb,
            WNNTextureFormat::Bgra8Unorm => Self::Bgra8Unorm,
            WNNTextureFormat::Bgra8UnormSrgb => Self::Bgra8UnormSrgb,
            WNNTextureFormat::Rgba16Float => Self::Rgba16Float,
            WNNTextureFormat::Rgba32Float => Self::Rgba32Float,
            WNNTextureFormat::R8Unorm => Self::R8Unorm,
            WNNTextureFormat::R32Float => Self::R32Float,
            WNNTextureFormat::Rgb10A2Unorm => Self::Rgb10A2Unorm,
            WNNTextureFormat::Rg11B10Ufloat => Self::Rg11B10Ufloat,
            WNNTextureFormat::Rg16Float => Self::Rg16Float,
            WNNTextureFormat::R16Float => Self::R16Float,
            WNNTextureFormat::Rg8Unorm => Self::Rg8Unorm,
        }
    }
}

/// The argument of wnnContextImportWebGPUTexture(). wnnWebGPUDescribeTexture() makes one.
#[repr(C)]
pub struct WNNWebGPUTextureDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    /// A 2D `WGPUTexture` with one sample.
    texture: *mut c_void,
    /// `Undefined` for a format that the enum lacks. Such a texture can only be read.
    format: Unchecked<WNNTextureFormat>,
    /// The width of mip level 0.
    width: u32,
    height: u32,
    /// Its `WGPUTextureUsage`, with `TextureBinding` to be read and `CopyDst` to be written.
    usage: u64,
    mip_level: u32,
    array_layer: u32,
    /// The queue that owns it at first.
    queue_index: u32,
    /// Runs once the imported texture is destroyed or its last reference is gone, and no work uses it.
    release_callback_info: WNNReleaseCallbackInfo,
}

/// Wraps one mip level of one layer of the caller's `WGPUTexture`.
///
/// Ownership: the caller releases the result, which holds a reference to the `WGPUTexture`.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextImportWebGPUTexture(
    context: WNNContext,
    descriptor: In<WNNWebGPUTextureDescriptor>,
) -> WNNTexture {
    let descriptor = descriptor.get("descriptor").map(|it| (it, Loan::new(&it.release_callback_info)));
    context.call(|context| {
        let (descriptor, loan) = descriptor?;
        descriptor.next_in_chain.expect_empty("WNNWebGPUTextureDescriptor")?;
        let options =
            import_options(&descriptor.label, descriptor.queue_index, &descriptor.release_callback_info)?;
        let &WNNWebGPUTextureDescriptor {
            texture, format, width, height, usage, mip_level, array_layer, ..
        } = descriptor;
        let (texture, part) = (handle(texture, "texture")?, Subresource { mip_level, array_layer });
        let texture =
            HostTexture::webgpu_with(texture, [width, height], format.optional("format")?, usage, part)?;
        Ok(Child::new(context, context.import_texture(&texture, &options, loan)?))
    })
}

impl Outcome for *mut c_void {
    type Value = core::Handle;

    fn success(handle: core::Handle) -> Self {
        handle.as_ptr()
    }

    fn failure(_: &Error) -> Self {
        std::ptr::null_mut()
    }
}

fn export(context: &Context, buffer: &Buffer) -> Result<core::Handle> {
    match context.export_buffer(buffer)? {
        NativeBuffer::WebGpu(handle) => Ok(handle),
        _ => Err(type_error("the context is not on a WGPUDevice of the caller's")),
    }
}

/// The `WGPUBuffer` of a buffer on the caller's device. A buffer that the library created can be used as a
/// storage or uniform buffer, and as the source or destination of a copy.
///
/// Ownership: no reference is added. The result is valid until the buffer is destroyed or its last reference
/// is gone. The caller may add a reference, but must not destroy the `WGPUBuffer`.
/// Errors: reported, and the result is `NULL`.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBufferGetWebGPUBuffer(buffer: WNNBuffer) -> *mut c_void {
    buffer.call(|buffer| export(&buffer.context, buffer))
}

/// wnnBufferGetWebGPUBuffer() of the tensor's buffer, in which it starts at wnnTensorGetOffset().
///
/// Ownership: as for wnnBufferGetWebGPUBuffer().
/// Errors: reported, and the result is `NULL`.
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorGetWebGPUBuffer(tensor: WNNTensor) -> *mut c_void {
    tensor.call(|tensor| export(&tensor.context, tensor.buffer()))
}

/// Records passes into your `WGPUCommandEncoder`, which must have no pass open. Submit your encoders in the
/// order of these calls, and retire each ticket afterwards.
///
/// Ownership: the caller releases the result.
/// Errors: reported, and the result is `NULL`. Nothing is then recorded.
#[cfg_attr(codegen, timeline(queue, "the default queue, at the caller's submit"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnContextRecordWebGPUCommands(
    context: WNNContext,
    encoder: *mut c_void,
    command_buffer_count: usize,
    command_buffers: *const WNNCommandBuffer,
) -> WNNTicket {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let passes = unsafe { Array::from_raw(command_buffer_count, command_buffers) };
    context.call(|context| {
        let encoder = HostEncoder::webgpu(handle(encoder, "encoder")?);
        ticket::record(context, &context.default_queue(), &encoder, &passes)
    })
}

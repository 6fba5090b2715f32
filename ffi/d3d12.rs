//! Running on the caller's Direct3D 12 device. No Windows header is needed: interfaces are pointers, and enums and
//! flags have Direct3D's values. On other systems these functions report a @ref WNNStatus_NotSupportedError.

use std::ffi::c_void;

use webnn_core::{
    D3d12Texture, HlslCompiler, HlslSettings, HostBuffer, HostDevice, HostTexture, Result, Semaphore,
    Subresource,
};

use crate::abi::{Array, Chain, Extension, In, Unchecked, WNNChainedStruct, WNNSType, WNNStringView};
use crate::buffer::WNNBuffer;
use crate::context::{Child, WNNContext, WNNContextOptions, create_context};
use crate::future::{Loan, WNNReleaseCallbackInfo};
use crate::instance::WNNInstance;
use crate::tensor::WNNTensor;
use crate::texture::WNNTexture;
use crate::vulkan::resources::import_options;
use crate::webgpu::handle;

c_enum! {
    /// A shader compiler for Direct3D 12.
    #[converts_to(HlslCompiler)]
    pub enum WNNHlslCompiler {
        /// `d3dcompiler_47.dll`, which is part of Windows. It has no subgroups, float16 or 64-bit integers.
        Fxc = 1,
        /// `dxcompiler.dll`, for devices of Shader Model 6.
        Dxc = 2,
    }
}

/// Extends @ref WNNInstanceDescriptor. Chooses the shader compiler for Direct3D 12, on both the library's
/// devices and the caller's. An adapter that the compiler cannot serve is left out of the list, and the
/// reason is logged.
#[repr(C)]
pub struct WNNInstanceHlsl {
    chain: WNNChainedStruct,
    /// With `Undefined`, each adapter gets DXC if it can use it, and FXC otherwise.
    compiler: Unchecked<WNNHlslCompiler>,
    /// The path of DXC's library. If it is empty, Windows searches for `dxcompiler.dll`.
    dxc_path: WNNStringView,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNInstanceHlsl {
    const S_TYPE: WNNSType = WNNSType::InstanceHlsl;
}

impl WNNInstanceHlsl {
    pub fn convert(&self) -> Result<HlslSettings> {
        let (mut settings, path) = (HlslSettings::default(), self.dxc_path.get("dxcPath")?);
        settings.compiler = self.compiler.optional("compiler")?;
        settings.dxc_path = (!path.is_empty()).then(|| path.into());
        Ok(settings)
    }
}

/// The shader compiler that the context uses. It is `Undefined` on a WebGPU host, and on every API but
/// Direct3D 12.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextGetHlslCompiler(context: WNNContext) -> Unchecked<WNNHlslCompiler> {
    context.call(|context| {
        Ok(match context.hlsl_compiler() {
            Some(HlslCompiler::Fxc) => Unchecked::new(WNNHlslCompiler::Fxc),
            Some(HlslCompiler::Dxc) => Unchecked::new(WNNHlslCompiler::Dxc),
            _ => Unchecked::UNDEFINED,
        })
    })
}

/// The argument of wnnInstanceCreateD3D12Context().
#[repr(C)]
pub struct WNND3D12DeviceDescriptor {
    next_in_chain: Chain,
    /// An `ID3D12Device`.
    device: *mut c_void,
    /// An `ID3D12CommandQueue` of the type `DIRECT`. All of the context's queues run on it.
    queue: *mut c_void,
}

/// Creates a context on the caller's `ID3D12Device`. The options that choose an adapter have no effect.
///
/// Ownership: the caller releases the result. The context holds references to the device and the queue until
/// it is destroyed or its last reference is gone. It then waits for all work on the queue, including the
/// caller's.
#[unsafe(no_mangle)]
pub extern "C" fn wnnInstanceCreateD3D12Context(
    instance: WNNInstance,
    descriptor: In<WNND3D12DeviceDescriptor>,
    options: Option<&WNNContextOptions>,
) -> WNNContext {
    instance.call(|instance| {
        let descriptor = descriptor.get("descriptor")?;
        descriptor.next_in_chain.expect_empty("WNND3D12DeviceDescriptor")?;
        // SAFETY: the caller gives live objects.
        let device = unsafe {
            HostDevice::d3d12(handle(descriptor.device, "device")?, handle(descriptor.queue, "queue")?)
        };
        create_context(options, |settings| instance.core.create_context_on_with(device, &settings))
    })
}

/// The argument of wnnContextImportD3D12Buffer().
#[repr(C)]
pub struct WNND3D12BufferDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    /// An `ID3D12Resource` that is a buffer with the flag `ALLOW_UNORDERED_ACCESS`.
    resource: *mut c_void,
    /// The queue that owns it at first.
    queue_index: u32,
    /// Runs once the imported buffer is destroyed or its last reference is gone, and no work uses it.
    release_callback_info: WNNReleaseCallbackInfo,
}

/// Wraps the caller's buffer, without a copy. No resource states are needed, since Direct3D returns a buffer
/// to `COMMON` after each `ExecuteCommandLists`. Several imports of one resource count as one buffer, both
/// for the order of work and for checks of overlap.
///
/// Ownership: the caller releases the result, which holds a reference to the resource.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextImportD3D12Buffer(
    context: WNNContext,
    descriptor: In<WNND3D12BufferDescriptor>,
) -> WNNBuffer {
    let descriptor = descriptor.get("descriptor").map(|it| (it, Loan::new(&it.release_callback_info)));
    context.call(|context| {
        let (descriptor, loan) = descriptor?;
        descriptor.next_in_chain.expect_empty("WNND3D12BufferDescriptor")?;
        let options =
            import_options(&descriptor.label, descriptor.queue_index, &descriptor.release_callback_info)?;
        // SAFETY: the caller gives a live object.
        let buffer = unsafe { HostBuffer::d3d12(handle(descriptor.resource, "resource")?) }?;
        Ok(Child::new(context, context.import_buffer(&buffer, &options, loan)?))
    })
}

/// The argument of wnnContextImportD3D12Texture().
#[repr(C)]
pub struct WNND3D12TextureDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    /// An `ID3D12Resource` that is a 2D texture with one sample. It is written directly if it has the flag
    /// `ALLOW_UNORDERED_ACCESS` and the device can store its format. Otherwise it is written by a copy from a
    /// buffer.
    resource: *mut c_void,
    /// The `DXGI_FORMAT` in which to view a typeless texture. With 0, the texture's own format is used.
    format: u32,
    mip_level: u32,
    array_layer: u32,
    /// Its `D3D12_RESOURCE_STATES` at the start of every submit that uses it.
    state_before: u32,
    /// Its `D3D12_RESOURCE_STATES` at the end of every such submit.
    state_after: u32,
    /// The queue that owns it at first.
    queue_index: u32,
    /// Runs once the imported texture is destroyed or its last reference is gone, and no work uses it.
    release_callback_info: WNNReleaseCallbackInfo,
}

/// Wraps one mip level of one layer of the caller's texture. To use it with another `stateBefore` or
/// `stateAfter`, import it again, and do not use both imports in one submit.
///
/// Ownership: the caller releases the result, which holds a reference to the resource.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextImportD3D12Texture(
    context: WNNContext,
    descriptor: In<WNND3D12TextureDescriptor>,
) -> WNNTexture {
    let descriptor = descriptor.get("descriptor").map(|it| (it, Loan::new(&it.release_callback_info)));
    context.call(|context| {
        let (descriptor, loan) = descriptor?;
        descriptor.next_in_chain.expect_empty("WNND3D12TextureDescriptor")?;
        let options =
            import_options(&descriptor.label, descriptor.queue_index, &descriptor.release_callback_info)?;
        let mut texture = D3d12Texture::new(handle(descriptor.resource, "resource")?);
        texture.format = descriptor.format;
        texture.subresource =
            Subresource { mip_level: descriptor.mip_level, array_layer: descriptor.array_layer };
        (texture.state_before, texture.state_after) = (descriptor.state_before, descriptor.state_after);
        // SAFETY: the caller gives a live object, and its resource states are as described.
        let texture = unsafe { HostTexture::d3d12(texture) }?;
        Ok(Child::new(context, context.import_texture(&texture, &options, loan)?))
    })
}

/// The `ID3D12Resource` of a buffer on the caller's device. A buffer that the library created allows
/// unordered access.
///
/// Ownership: no reference is added. The result is valid until the buffer is destroyed or its last reference
/// is gone. The library does not track the caller's own work, so keep the buffer until that work is done.
/// Errors: reported, and the result is `NULL`.
#[cfg_attr(
    codegen,
    timeline(
        queue,
        "the queue that owns the buffer. What the caller submits there afterwards sees its \
         contents"
    )
)]
#[unsafe(no_mangle)]
pub extern "C" fn wnnBufferGetD3D12Resource(buffer: WNNBuffer) -> *mut c_void {
    buffer.call(|buffer| buffer.context.export_d3d12_buffer(buffer))
}

/// wnnBufferGetD3D12Resource() of the tensor's buffer, in which it starts at wnnTensorGetOffset().
///
/// Ownership: as for wnnBufferGetD3D12Resource().
/// Errors: reported, and the result is `NULL`.
#[cfg_attr(codegen, timeline(queue, "the queue that owns the buffer"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnTensorGetD3D12Resource(tensor: WNNTensor) -> *mut c_void {
    tensor.call(|tensor| tensor.context.export_d3d12_buffer(tensor.buffer()))
}

/// The caller's `ID3D12Fence`, and a value to wait for or to signal.
#[repr(C)]
pub struct WNND3D12Fence {
    next_in_chain: Chain,
    /// An `ID3D12Fence`, which must live until the submit is done.
    fence: *mut c_void,
    value: u64,
}

/// Extends @ref WNNSubmitDescriptor. Orders a submit with the caller's work on other queues.
#[repr(C)]
pub struct WNNSubmitD3D12Fences {
    chain: WNNChainedStruct,
    /// The submit, and all later work on the `ID3D12CommandQueue`, starts once these values are reached.
    waits: Array<WNND3D12Fence>,
    signals: Array<WNND3D12Fence>,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNSubmitD3D12Fences {
    const S_TYPE: WNNSType = WNNSType::SubmitD3D12Fences;
}

impl WNNSubmitD3D12Fences {
    /// The waits and the signals.
    pub fn convert(&self) -> Result<[Vec<Semaphore>; 2]> {
        let convert = |entry: &WNND3D12Fence| {
            entry.next_in_chain.expect_empty("WNND3D12Fence")?;
            // SAFETY: the caller gives a fence of its device.
            Ok(unsafe { Semaphore::d3d12(handle(entry.fence, "fence")?, entry.value) })
        };
        Ok([self.waits.convert("waits", convert)?, self.signals.convert("signals", convert)?])
    }
}

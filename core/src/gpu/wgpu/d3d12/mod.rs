//! Direct3D 12: its adapters, and the adoption of the caller's `ID3D12Device`.

mod compilers;
mod submit;
mod texture;

use std::sync::Arc;

use wgpu_core::instance::Adapter;
use wgpu_core::resource::BufferDescriptor;
use wgpu_hal::api::Dx12;
use wgpu_types as wgt;
use windows::Win32::Graphics::Direct3D12::{
    self as d3d, ID3D12CommandQueue, ID3D12Device, ID3D12DeviceChild, ID3D12Resource,
};
use windows::core::{IUnknown, Interface};

use super::adapter::{capabilities, device_descriptor, wanted_features};
use super::errors::{self, Errors};
use super::interop::{Interop, storage_formats};
use super::lent::LentBuffers;
use super::{Lane, WgpuBuffer, WgpuDevice, WgpuTexture};
use crate::error::refuse;
use crate::gpu::host::{BufferUsage, Native, foreign};
use crate::gpu::{
    Backend, BufferKind, Capabilities, Device, DeviceOptions, Exported, Handle, HlslCompiler, HlslSettings,
    HostBuffer, HostEncoder, HostTexture, Op, Synchronization,
};
use crate::{Error, ErrorKind, Result};
use submit::D3d12Queue;
pub(super) use texture::TextureStates;
pub use texture::describe_texture;

/// The descriptors in the heap of an adopted device. wgpu's default of a million would take 32 MB of the
/// caller's memory.
const DESCRIPTORS: u32 = 1 << 18;

pub(super) fn adapters(
    hlsl: &HlslSettings,
    flags: wgt::InstanceFlags,
    problems: &mut Vec<String>,
) -> Vec<(Arc<Adapter>, HlslCompiler)> {
    let adopt = |found: compilers::Found| {
        // SAFETY: each adapter is of its instance.
        (unsafe { found.instance.create_adapter_from_hal(found.exposed.into()) }, found.compiler)
    };
    compilers::find(hlsl, flags, problems).into_iter().map(adopt).collect()
}

/// Fails if the device has been removed. The fences of such a device report that every value is reached.
pub(super) fn check_removal(device: &Arc<wgpu_core::device::Device>) -> Result<()> {
    // SAFETY: the fence and the device are only queried.
    unsafe {
        let (Some(fence), Some(raw)) =
            (device.clone().fence_as_hal::<Dx12>(), device.clone().as_hal::<Dx12>())
        else {
            return Ok(());
        };
        if fence.raw_fence().GetCompletedValue() == u64::MAX {
            let reason = raw.raw_device().GetDeviceRemovedReason().err().map(|error| format!(": {error}"));
            refuse!(Unknown, "the device was removed{}", reason.unwrap_or_default());
        }
    }
    Ok(())
}

/// A new reference to the object of `handle`, if it has the interface that `name` names.
///
/// # Safety
/// `handle` is a live COM object.
unsafe fn query<T: Interface>(handle: Handle, name: &str) -> Result<T> {
    let pointer = handle.as_ptr();
    // SAFETY: by the contract of this function.
    let object = unsafe { IUnknown::from_raw_borrowed(&pointer) }.and_then(|unknown| unknown.cast().ok());
    object.ok_or_else(|| Error::new(ErrorKind::Type, format_args!("the object is no {name}")))
}

fn check_owner(device: &ID3D12Device, child: &ID3D12DeviceChild, name: &str) -> Result<()> {
    let mut owner = None::<ID3D12Device>;
    // SAFETY: the object is alive.
    unsafe { child.GetDevice(&mut owner) }.map_err(failure)?;
    if owner.and_then(|owner| owner.cast::<IUnknown>().ok()) != device.cast().ok() {
        refuse!(Type, "the {name} belongs to another ID3D12Device");
    }
    Ok(())
}

fn failure(error: windows::core::Error) -> Error {
    errors::failure(error.code() == windows::Win32::Foundation::E_OUTOFMEMORY, error.to_string())
}

/// # Safety
/// Both are live COM objects.
pub unsafe fn open(device: Handle, queue: Handle, options: &DeviceOptions<'_>) -> Result<Box<dyn Device>> {
    // SAFETY: by the contract of this function.
    let (raw, raw_queue, luid, kind) = unsafe {
        let raw: ID3D12Device = query(device, "ID3D12Device")?;
        let raw_queue: ID3D12CommandQueue = query(queue, "ID3D12CommandQueue")?;
        let (luid, kind) = (raw.GetAdapterLuid(), raw_queue.GetDesc().Type);
        (raw, raw_queue, luid, kind)
    };
    check_owner(&raw, &raw_queue, "queue")?;
    if kind != d3d::D3D12_COMMAND_LIST_TYPE_DIRECT {
        refuse!(
            NotSupported,
            "on Direct3D 12 the library needs a direct queue, and cannot use a compute or copy queue"
        );
    }

    // `DEBUG` would turn the shader compiler's optimiser off.
    let flags = if options.debug_labels {
        wgt::InstanceFlags::empty()
    } else {
        wgt::InstanceFlags::DISCARD_HAL_LABELS
    };
    let mut problems = Vec::new();
    let found =
        compilers::find(options.hlsl, flags, &mut problems).into_iter().find(|found| found.luid == luid);
    problems.iter().for_each(|problem| (options.warn)(problem));
    let Some(compilers::Found { instance, exposed, compiler, .. }) = found else {
        if problems.is_empty() {
            problems.push("wgpu does not list it (WARP has to come from EnumWarpAdapter)".into());
        }
        refuse!(
            NotSupported,
            "the library cannot use the adapter of this ID3D12Device: {}",
            problems.join("; ")
        )
    };
    let formats = wgt::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES
        | wgt::Features::TEXTURE_FORMAT_16BIT_NORM
        | wgt::Features::TEXTURE_COMPRESSION_BC
        | wgt::Features::DEPTH32FLOAT_STENCIL8;
    let limits = wgt::Limits { max_non_sampler_bindings: DESCRIPTORS, ..exposed.capabilities.limits.clone() };
    let descriptor = device_descriptor(
        options.label,
        exposed.features & (wanted_features(options.ceiling) | formats),
        limits,
    );
    // SAFETY: the device is of this adapter, which has the features and limits, and is of this instance.
    let created = unsafe {
        let opened = exposed.adapter.device_from_raw(
            raw.clone(),
            raw_queue.clone(),
            descriptor.required_features,
            &descriptor.required_limits,
            &descriptor.memory_hints,
        );
        let opened = opened.map_err(errors::from_hal)?;
        instance
            .create_adapter_from_hal(exposed.into())
            .create_device_and_queue_from_hal(opened.into(), &descriptor)
    };
    let (device, queue) = created.map_err(errors::from_request)?;
    let lane = Lane::new(0, Errors::owned(&device), device, queue);
    let capabilities = Capabilities {
        semaphores: Some(Backend::D3d12),
        storage_formats: storage_formats(&lane),
        ..capabilities(&lane.device, &lane.queue).compiled_by(Some(compiler))
    };
    let interop = Box::new(Adopted {
        queue: D3d12Queue::new(raw.clone(), raw_queue),
        device: raw,
        lent: LentBuffers::default(),
    });
    Ok(Box::new(WgpuDevice { lanes: vec![lane], capabilities, interop, debug_labels: options.debug_labels }))
}

/// # Safety
/// `resource` is a live COM object.
pub unsafe fn describe_buffer(resource: Handle) -> Result<HostBuffer> {
    // SAFETY: by the contract of this function.
    let raw: ID3D12Resource = unsafe { query(resource, "ID3D12Resource") }?;
    // SAFETY: by the contract of this function.
    let description = unsafe { raw.GetDesc() };
    if description.Dimension != d3d::D3D12_RESOURCE_DIMENSION_BUFFER {
        refuse!(Type, "the ID3D12Resource is a texture, not a buffer");
    }
    if !description.Flags.contains(d3d::D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS) {
        refuse!(Type, "a buffer needs the flag D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS");
    }
    Ok(HostBuffer {
        size: description.Width & !3,
        usage: BufferUsage { storage: true, copy_source: true, copy_destination: true },
        identity: Exported::D3d12(resource).identity(),
        native: Native::new(raw),
    })
}

/// The caller's device. The states of buffers need no tracking: each returns to the common state after every
/// `ExecuteCommandLists`, and leaves that without a barrier.
struct Adopted {
    device: ID3D12Device,
    queue: D3d12Queue,
    lent: LentBuffers,
}

impl Interop for Adopted {
    fn create_buffer(
        &self,
        lanes: &[Lane],
        _: usize,
        kind: BufferKind,
        descriptor: &BufferDescriptor<'_>,
    ) -> Result<WgpuBuffer> {
        let buffer = WgpuBuffer::plain(lanes[0].create_buffer(descriptor)?);
        if kind == BufferKind::Data {
            // Zero it now. wgpu-core would do so at its first use, over what the caller may have written by
            // then.
            lanes[0].clear(&buffer);
        }
        Ok(buffer)
    }

    fn import_buffer(&self, lanes: &[Lane], buffer: &HostBuffer) -> Result<Arc<WgpuBuffer>> {
        let (raw, size) = (buffer.native.get::<ID3D12Resource>()?, buffer.size);
        check_owner(&self.device, raw, "buffer")?;
        let usage = wgt::BufferUsages::STORAGE | wgt::BufferUsages::COPY_SRC | wgt::BufferUsages::COPY_DST;
        let descriptor = BufferDescriptor { label: None, size, usage, mapped_at_creation: false };
        self.lent.share(raw.as_raw() as u64, || {
            // SAFETY: it is a buffer of this device, of at least that size.
            let (wrapped, error) = unsafe {
                let raw = wgpu_hal::dx12::Device::buffer_from_raw(raw.clone(), size, None);
                lanes[0].device.create_buffer_from_hal(Box::new(raw), &descriptor)
            };
            error.map_or(Ok(Arc::new(WgpuBuffer::plain(wrapped))), |error| Err(errors::convert(error)))
        })
    }

    fn import_texture(&self, lane: &Lane, texture: &HostTexture, takes_stores: bool) -> Result<WgpuTexture> {
        texture::import(&self.device, lane, texture, takes_stores)
    }

    fn export_buffer(&self, buffer: Arc<WgpuBuffer>) -> Result<Exported> {
        // SAFETY: the resource lives as long as the buffer, and the caller is told not to release it.
        let handle = unsafe {
            Handle::new(buffer.on(0).as_hal::<Dx12>().ok_or_else(foreign)?.raw_resource().as_raw())
        };
        let handle = handle.ok_or_else(foreign)?;
        self.lent.share(handle.as_ptr() as u64, || Ok(buffer)).map(|_| Exported::D3d12(handle))
    }

    fn record(&self, _: &Lane, _: &HostEncoder, _: &[Op]) -> Result<()> {
        refuse!(
            NotSupported,
            "on Direct3D 12 the library cannot record into the caller's command list: submit the pass"
        )
    }

    fn submit(
        &self,
        lanes: &[Lane],
        _: usize,
        ops: &[Op],
        synchronization: &Synchronization<'_>,
    ) -> Result<u64> {
        self.queue.submit(&lanes[0], ops, synchronization)
    }
}

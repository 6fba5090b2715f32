//! Implements the core's `WebGpu` trait on the caller's table of functions.

use std::ffi::c_void;
use std::ptr::null_mut;

use webnn_core::kernel::Access;
use webnn_core::{
    BindingResource, ErrorFilter, Handle, HandleKind, Reply, Result, Subresource, TextureRegion, WebGpu,
};

use super::functions::{
    WNNWebGPUBinding, WNNWebGPUBindingType, WNNWebGPUFunctions, WNNWebGPUObjectType as ObjectType,
    WNNWebGPUReply,
};
use crate::abi::{Chain, WNNBool, WNNStringView, catch};
use crate::texture::WNNRegion;

/// Holds a reference to the device and to the instance.
pub struct Host {
    functions: WNNWebGPUFunctions,
    device: Handle,
    instance: Option<Handle>,
}

// SAFETY: the chain of the table is empty, and the core calls the rest only where the caller allows.
unsafe impl Send for Host {}
// SAFETY: as for `Send`.
unsafe impl Sync for Host {}

/// Calls an entry of the table, with each `Handle` as its pointer.
macro_rules! call {
    ($host:ident.$entry:ident($($argument:expr),*)) => {
        $host.functions.$entry.expect("the table was checked")($(Argument::raw($argument)),*)
    };
}

trait Argument<T> {
    fn raw(self) -> T;
}

impl<T> Argument<T> for T {
    fn raw(self) -> T {
        self
    }
}

impl Argument<*mut c_void> for Handle {
    fn raw(self) -> *mut c_void {
        self.as_ptr()
    }
}

impl Argument<WNNStringView> for &str {
    fn raw(self) -> WNNStringView {
        WNNStringView::new(self)
    }
}

impl Argument<ObjectType> for HandleKind {
    fn raw(self) -> ObjectType {
        match self {
            Self::Buffer => ObjectType::Buffer,
            Self::Texture => ObjectType::Texture,
            Self::TextureView => ObjectType::TextureView,
            Self::ComputePipeline => ObjectType::ComputePipeline,
            Self::BindGroup => ObjectType::BindGroup,
            Self::QuerySet => ObjectType::QuerySet,
            Self::CommandEncoder => ObjectType::CommandEncoder,
            Self::ComputePass => ObjectType::ComputePass,
            Self::CommandBuffer => ObjectType::CommandBuffer,
        }
    }
}

/// What the host sees as a `WNNWebGPUReply`.
#[repr(C)]
struct Pending(WNNWebGPUReply, Reply);

impl Argument<*mut WNNWebGPUReply> for Reply {
    fn raw(self) -> *mut WNNWebGPUReply {
        Box::into_raw(Box::new(Pending(WNNWebGPUReply { complete: Some(complete) }, self))).cast()
    }
}

unsafe extern "C" fn complete(pending: *mut c_void, failed: WNNBool, message: WNNStringView) {
    // SAFETY: the table's functions pass back each reply once.
    let Pending(_, reply) = *unsafe { Box::from_raw(pending.cast::<Pending>()) };
    let _ = catch(|| {
        let message =
            message.get("").ok().filter(|text| !text.is_empty()).unwrap_or("a failure with no message");
        reply((failed.get("") != Ok(false)).then_some(message));
        Ok(())
    });
}

fn created(pointer: *mut c_void) -> Option<Handle> {
    // SAFETY: the host has just returned it, as the type for which it was asked.
    unsafe { Handle::new(pointer) }
}

impl Host {
    pub fn new(functions: &WNNWebGPUFunctions, device: Handle, instance: Option<Handle>) -> Result<Self> {
        let host = Self { functions: functions.checked()?, device, instance };
        call!(host.add_ref(ObjectType::Device, device));
        instance.into_iter().for_each(|instance| call!(host.add_ref(ObjectType::Instance, instance)));
        Ok(host)
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        call!(self.release(ObjectType::Device, self.device));
        self.instance.into_iter().for_each(|instance| call!(self.release(ObjectType::Instance, instance)));
    }
}

impl WebGpu for Host {
    fn add_ref(&self, kind: HandleKind, object: Handle) {
        call!(self.add_ref(kind, object));
    }

    fn release(&self, kind: HandleKind, object: Handle) {
        call!(self.release(kind, object));
    }

    fn create_buffer(&self, label: &str, size: u64, usage: u64) -> Option<Handle> {
        created(call!(self.create_buffer(self.device, label, size, usage)))
    }

    fn create_texture_view(&self, texture: Handle, part: Subresource) -> Option<Handle> {
        created(call!(self.create_texture_view(texture, part.mip_level, part.array_layer)))
    }

    fn create_compute_pipeline(&self, label: &str, wgsl: &str, bindings: &[Access]) -> Option<Handle> {
        let types: Vec<_> = bindings.iter().map(|&access| WNNWebGPUBindingType::from(access)).collect();
        created(call!(self.create_compute_pipeline(self.device, label, wgsl, types.len(), types.as_ptr())))
    }

    fn create_bind_group(&self, pipeline: Handle, entries: &[BindingResource]) -> Option<Handle> {
        let convert = |entry: &BindingResource| {
            let (buffer, offset, size, texture_view) = match *entry {
                BindingResource::Buffer { buffer, offset, size } => {
                    (buffer.as_ptr(), offset, size, null_mut())
                }
                BindingResource::TextureView(view) => (null_mut(), 0, 0, view.as_ptr()),
            };
            WNNWebGPUBinding { next_in_chain: Chain::EMPTY, buffer, offset, size, texture_view }
        };
        let entries: Vec<_> = entries.iter().map(convert).collect();
        created(call!(self.create_bind_group(self.device, pipeline, entries.len(), entries.as_ptr())))
    }

    fn create_timestamp_query_set(&self, count: u32) -> Option<Handle> {
        created(call!(self.create_query_set(self.device, count)))
    }

    fn create_command_encoder(&self) -> Option<Handle> {
        created(call!(self.create_command_encoder(self.device)))
    }

    fn begin_compute_pass(&self, encoder: Handle, timestamps: Option<(Handle, u32)>) -> Option<Handle> {
        let (query_set, first) = timestamps.map_or((null_mut(), 0), |(set, first)| (set.as_ptr(), first));
        created(call!(self.begin_compute_pass(encoder, query_set, first)))
    }

    fn dispatch_workgroups(&self, pass: Handle, pipeline: Handle, bind_group: Handle, [x, y, z]: [u32; 3]) {
        call!(self.dispatch(pass, pipeline, bind_group, x, y, z));
    }

    fn end_compute_pass(&self, pass: Handle) {
        call!(self.end_compute_pass(pass));
    }

    fn push_debug_group(&self, kind: HandleKind, target: Handle, label: &str) {
        call!(self.push_debug_group(kind, target, label));
    }

    fn pop_debug_group(&self, kind: HandleKind, target: Handle) {
        call!(self.pop_debug_group(kind, target));
    }

    fn copy_buffer_to_buffer(&self, encoder: Handle, from: (Handle, u64), to: (Handle, u64), size: u64) {
        call!(self.copy_buffer_to_buffer(encoder, from.0, from.1, to.0, to.1, size));
    }

    fn copy_buffer_to_texture(
        &self,
        encoder: Handle,
        source: Handle,
        row_bytes: u32,
        texture: Handle,
        to: TextureRegion,
    ) {
        let TextureRegion { subresource: part, origin: [x, y], size: [width, height] } = to;
        let region = WNNRegion { x, y, width, height };
        call!(self.copy_buffer_to_texture(
            encoder,
            source,
            row_bytes,
            texture,
            part.mip_level,
            part.array_layer,
            region
        ));
    }

    fn clear_buffer(&self, encoder: Handle, buffer: Handle, offset: u64, size: u64) {
        call!(self.clear_buffer(encoder, buffer, offset, size));
    }

    fn resolve_query_set(
        &self,
        encoder: Handle,
        query_set: Handle,
        first: u32,
        count: u32,
        destination: Handle,
    ) {
        call!(self.resolve_query_set(encoder, query_set, first, count, destination));
    }

    fn finish(&self, encoder: Handle) -> Option<Handle> {
        created(call!(self.finish(encoder)))
    }

    fn write_buffer(&self, buffer: Handle, offset: u64, data: &[u8]) {
        call!(self.write_buffer(self.device, buffer, offset, data.as_ptr().cast::<c_void>(), data.len()));
    }

    fn submit(&self, commands: Handle) {
        call!(self.submit(self.device, commands));
    }

    fn on_submitted_work_done(&self, reply: Reply) {
        call!(self.on_submitted_work_done(self.device, reply));
    }

    fn map_async(&self, buffer: Handle, size: u64, reply: Reply) {
        call!(self.map_async(buffer, size as usize, reply));
    }

    fn read_and_unmap(&self, buffer: Handle, offset: u64, data: &mut [u8]) -> bool {
        let size = (offset as usize + data.len()).next_multiple_of(4);
        let mapped = call!(self.get_mapped_range(buffer, size)).cast::<u8>();
        if !mapped.is_null() {
            // SAFETY: the host has given that many bytes, which stay until the buffer is unmapped.
            data.copy_from_slice(unsafe {
                std::slice::from_raw_parts(mapped.add(offset as usize), data.len())
            });
        }
        call!(self.unmap(buffer));
        !mapped.is_null()
    }

    fn push_error_scope(&self, filter: ErrorFilter) {
        call!(self.push_error_scope(self.device, super::functions::WNNWebGPUErrorFilter::from(filter)));
    }

    fn pop_error_scope(&self, reply: Reply) {
        call!(self.pop_error_scope(self.device, reply));
    }

    fn process_events(&self) {
        self.instance.into_iter().for_each(|instance| call!(self.process_events(instance)));
    }
}

//! A WebGPU host that runs nothing, and asserts what a real one would require.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use webnn_core::kernel::{Access, DeviceClass, Target, TextureFormat};
use webnn_core::*;

/// The ranges of the host's buffer that are lent.
pub const READ_ONLY: Range<u64> = 256..512;
pub const WRITABLE: Range<u64> = 768..1024;
const HOST_BUFFER_BYTES: u64 = 1280;
const TEXTURE_SIDE: u32 = 2;

#[derive(Clone, Debug)]
enum Object {
    Buffer(u64),
    HostBuffer,
    QuerySet(u32),
    Pipeline(Vec<Access>),
    BindGroup(Handle),
    Other,
}

#[derive(Default)]
struct State {
    created: usize,
    /// With their counts of references, by address.
    live: BTreeMap<usize, (Object, usize)>,
    open_groups: usize,
}

#[derive(Default)]
pub struct Mock(Mutex<State>);

impl Mock {
    pub fn device(self: &Arc<Self>) -> HostDevice {
        HostDevice::webgpu(WebGpuDevice {
            api: self.clone(),
            info: AdapterInfo::default(),
            target: Target::baseline(DeviceClass::Gpu),
            subgroups_directive: true,
            timestamp_period: Some(1.0),
            thread_safe: true,
            may_process_events: true,
        })
    }

    pub fn host_buffer(&self) -> HostBuffer {
        HostBuffer::webgpu(self.add(Object::HostBuffer).unwrap(), HOST_BUFFER_BYTES, u64::MAX)
    }

    pub fn host_texture(&self) -> HostTexture {
        let (handle, format) = (self.add(Object::Other).unwrap(), Some(TextureFormat::Rgba8Unorm));
        HostTexture::webgpu(handle, [TEXTURE_SIDE; 2], format, u64::MAX, Subresource::default()).unwrap()
    }

    fn add(&self, object: Object) -> Option<Handle> {
        let state = &mut *self.0.lock().unwrap();
        state.created += 1;
        state.live.insert(state.created, (object, 1));
        // SAFETY: only this mock is given the handle, and it never reads through it.
        unsafe { Handle::new(std::ptr::without_provenance_mut(state.created)) }
    }

    fn get(&self, handle: Handle) -> Object {
        self.0.lock().unwrap().live[&handle.as_ptr().addr()].0.clone()
    }

    fn check_range(&self, buffer: Handle, offset: u64, size: u64, is_written: bool) {
        assert!(size > 0 && size.is_multiple_of(4) && offset.is_multiple_of(4));
        let lies_in =
            |range: Range<u64>| range.start <= offset && offset.checked_add(size).unwrap() <= range.end;
        match self.get(buffer) {
            Object::Buffer(bytes) => assert!(lies_in(0..bytes)),
            Object::HostBuffer => assert!(lies_in(WRITABLE) || !is_written && lies_in(READ_ONLY)),
            other => panic!("{other:?} is no buffer"),
        }
    }

    fn check_queries(&self, set: Handle, first: u32, count: u32) {
        assert!(matches!(self.get(set), Object::QuerySet(all) if first.checked_add(count).unwrap() <= all));
    }
}

impl WebGpu for Mock {
    fn add_ref(&self, _: HandleKind, object: Handle) {
        self.0.lock().unwrap().live.get_mut(&object.as_ptr().addr()).unwrap().1 += 1;
    }

    fn release(&self, _: HandleKind, object: Handle) {
        let live = &mut self.0.lock().unwrap().live;
        live.get_mut(&object.as_ptr().addr()).unwrap().1 -= 1;
        live.retain(|_, (_, references)| *references > 0);
    }

    fn create_buffer(&self, _: &str, size: u64, _: u64) -> Option<Handle> {
        assert!(size > 0 && size.is_multiple_of(4));
        self.add(Object::Buffer(size))
    }

    fn create_texture_view(&self, _: Handle, _: Subresource) -> Option<Handle> {
        self.add(Object::Other)
    }

    fn create_compute_pipeline(&self, _: &str, _: &str, bindings: &[Access]) -> Option<Handle> {
        self.add(Object::Pipeline(bindings.to_vec()))
    }

    fn create_bind_group(&self, pipeline: Handle, entries: &[BindingResource]) -> Option<Handle> {
        let Object::Pipeline(layout) = self.get(pipeline) else { panic!("it is no pipeline") };
        assert_eq!(layout.len(), entries.len());
        for (entry, access) in entries.iter().zip(layout) {
            assert_eq!(access == Access::Texture, matches!(entry, BindingResource::TextureView(_)));
            if let BindingResource::Buffer { buffer, offset, size } = *entry {
                assert!(offset.is_multiple_of(256));
                self.check_range(buffer, offset, size, false);
            }
        }
        self.add(Object::BindGroup(pipeline))
    }

    fn create_timestamp_query_set(&self, count: u32) -> Option<Handle> {
        assert!((1..=4096).contains(&count));
        self.add(Object::QuerySet(count))
    }

    fn create_command_encoder(&self) -> Option<Handle> {
        self.add(Object::Other)
    }

    fn begin_compute_pass(&self, _: Handle, timestamps: Option<(Handle, u32)>) -> Option<Handle> {
        assert_eq!(self.0.lock().unwrap().open_groups, 0);
        timestamps.inspect(|&(set, first)| self.check_queries(set, first, 2));
        self.add(Object::Other)
    }

    fn dispatch_workgroups(&self, _: Handle, pipeline: Handle, bind_group: Handle, workgroups: [u32; 3]) {
        assert!(matches!(self.get(bind_group), Object::BindGroup(own) if own == pipeline));
        assert!(workgroups.iter().all(|count| (1..=65_535).contains(count)));
    }

    fn end_compute_pass(&self, _: Handle) {}

    fn push_debug_group(&self, _: HandleKind, _: Handle, _: &str) {
        self.0.lock().unwrap().open_groups += 1;
    }

    fn pop_debug_group(&self, _: HandleKind, _: Handle) {
        let open = &mut self.0.lock().unwrap().open_groups;
        *open = open.checked_sub(1).unwrap();
    }

    fn copy_buffer_to_buffer(&self, _: Handle, from: (Handle, u64), to: (Handle, u64), size: u64) {
        assert_ne!(from.0, to.0);
        self.check_range(from.0, from.1, size, false);
        self.check_range(to.0, to.1, size, true);
    }

    fn copy_buffer_to_texture(
        &self,
        _: Handle,
        source: Handle,
        row_bytes: u32,
        _: Handle,
        to: TextureRegion,
    ) {
        assert!((0..2).all(|axis| to.origin[axis].checked_add(to.size[axis]).unwrap() <= TEXTURE_SIDE));
        assert!(row_bytes.is_multiple_of(256) && row_bytes >= 4 * to.size[0]);
        self.check_range(source, 0, u64::from(row_bytes) * u64::from(to.size[1]), false);
    }

    fn clear_buffer(&self, _: Handle, buffer: Handle, offset: u64, size: u64) {
        self.check_range(buffer, offset, size, true);
    }

    fn resolve_query_set(&self, _: Handle, set: Handle, first: u32, count: u32, destination: Handle) {
        self.check_queries(set, first, count);
        self.check_range(destination, 0, 8 * u64::from(count), true);
    }

    fn finish(&self, _: Handle) -> Option<Handle> {
        assert_eq!(self.0.lock().unwrap().open_groups, 0);
        self.add(Object::Other)
    }

    fn write_buffer(&self, buffer: Handle, offset: u64, data: &[u8]) {
        self.check_range(buffer, offset, data.len() as u64, true);
    }

    fn submit(&self, _: Handle) {}

    fn on_submitted_work_done(&self, reply: Reply) {
        reply(None);
    }

    fn map_async(&self, buffer: Handle, size: u64, reply: Reply) {
        self.check_range(buffer, 0, size, false);
        reply(None);
    }

    fn read_and_unmap(&self, buffer: Handle, offset: u64, data: &mut [u8]) -> bool {
        self.check_range(buffer, offset, data.len() as u64, false);
        true
    }

    fn push_error_scope(&self, _: ErrorFilter) {}

    fn pop_error_scope(&self, reply: Reply) {
        reply(None);
    }

    fn process_events(&self) {}
}

//! The back end on another library's WebGPU device.
//!
//! Every call that can fail runs inside error scopes, so the caller's handlers see none of the library's
//! errors. If the host reports a scope's error at once, the call fails. If it reports it after the call has
//! returned, the context is lost, so that no later read succeeds. Only the creation of a pipeline waits for
//! its scopes, where the host allows that, since a fast path that does not compile must leave the context
//! working.

mod api;
mod encode;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Mutex, ReentrantMutex};

use api::usage;
pub use api::{
    BindingResource, ErrorFilter, Handle, HandleKind, Reply, TextureRegion, WebGpu, WebGpuDevice,
    WebGpuFastPaths,
};

use super::{
    Backend, BufferKind, Capabilities, Device, Entry, Exported, HostBuffer, HostEncoder, HostTexture,
    NativeBuffer, Object, Op, Raw, Subresource, Synchronization,
};
use crate::error::refuse;
use crate::kernel::{Module, Target, Traits};
use crate::{Error, ErrorKind, Result};

/// There is no blocking wait that every host implements, so a wait processes the host's events this often.
const PUMP_INTERVAL: Duration = Duration::from_micros(50);

/// One reference to one of the host's objects.
struct Owned {
    api: Arc<dyn WebGpu>,
    kind: HandleKind,
    handle: Handle,
}

impl Drop for Owned {
    fn drop(&mut self) {
        self.api.release(self.kind, self.handle);
    }
}

struct HostedTexture {
    view: Option<Owned>,
    texture: Owned,
    subresource: Subresource,
}

fn handle(object: &Object) -> Result<Handle> {
    Ok(object.get::<Owned>()?.handle)
}

/// What the host's callbacks write. They may outlive the context.
#[derive(Default)]
struct Replies {
    /// For each submission that is not done, how many replies it still waits for.
    pending: Mutex<BTreeMap<u64, usize>>,
    failure: OnceLock<Error>,
}

/// The results of the error scopes around one call.
#[derive(Default)]
struct Answers {
    missing: usize,
    first_error: Option<Error>,
    /// Whether the call has returned, so that an error can no longer fail it.
    are_late: bool,
}

impl Answers {
    /// Returns the first error so far, and marks any further results as late.
    fn close(answers: &Mutex<Self>) -> Option<Error> {
        let mut answers = answers.lock();
        answers.are_late = true;
        answers.first_error.take()
    }
}

struct Hosted {
    host: WebGpuDevice,
    fast_paths: WebGpuFastPaths,
    replies: Arc<Replies>,
    last_serial: Mutex<u64>,
    /// wgpu-native keeps one stack of error scopes for all threads.
    scopes: ReentrantMutex<()>,
}

impl Hosted {
    fn new(host: WebGpuDevice, fast_paths: WebGpuFastPaths) -> Result<Self> {
        let Target { offset_alignment, subgroup_sizes, .. } = host.target;
        if !offset_alignment.is_power_of_two() || !(4..=256).contains(&offset_alignment) {
            refuse!(
                Type,
                "the alignment of bindings is {offset_alignment}, but must be a power of 2 from 4 to 256"
            );
        }
        if let Some((least, most)) = subgroup_sizes
            && !(least.is_power_of_two()
                && most.is_power_of_two()
                && 4 <= least
                && least <= most
                && most <= 128)
        {
            refuse!(Type, "subgroup sizes from {least} to {most} are not powers of 2 from 4 to 128");
        }
        Ok(Self {
            host,
            fast_paths,
            replies: Arc::default(),
            last_serial: Mutex::new(0),
            scopes: ReentrantMutex::new(()),
        })
    }

    fn own(&self, kind: HandleKind, handle: Option<Handle>) -> Result<Owned> {
        let Some(handle) = handle else { refuse!(OutOfMemory, "the WebGPU host returned no {kind:?}") };
        Ok(Owned { api: self.host.api.clone(), kind, handle })
    }

    fn share(&self, kind: HandleKind, handle: Handle) -> Result<Owned> {
        self.host.api.add_ref(kind, handle);
        self.own(kind, Some(handle))
    }

    /// Runs `work` inside error scopes, and fails if the host reports an error at once.
    fn capture<T>(&self, work: impl FnOnce(&dyn WebGpu) -> Result<T>) -> Result<T> {
        let (result, answers) = self.in_scopes(work);
        Answers::close(&answers).map_or(result, Err)
    }

    /// Like [`Self::capture`], but waits for the answers if it may.
    fn capture_patiently<T>(&self, work: impl FnOnce(&dyn WebGpu) -> Result<T>) -> Result<T> {
        let (result, answers) = self.in_scopes(work);
        self.pump_until(Duration::MAX, || answers.lock().missing == 0);
        Answers::close(&answers).map_or(result, Err)
    }

    fn in_scopes<T>(&self, work: impl FnOnce(&dyn WebGpu) -> Result<T>) -> (Result<T>, Arc<Mutex<Answers>>) {
        const FILTERS: [ErrorFilter; 3] =
            [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let (api, _turn) = (&*self.host.api, self.scopes.lock());
        FILTERS.into_iter().for_each(|filter| api.push_error_scope(filter));
        let result = crate::error::contain_panic(|| work(api)).flatten();
        let answers = Arc::new(Mutex::new(Answers { missing: FILTERS.len(), ..Answers::default() }));
        for filter in FILTERS.into_iter().rev() {
            let (answers, replies) = (answers.clone(), self.replies.clone());
            api.pop_error_scope(Box::new(move |failure| {
                let kind = if filter == ErrorFilter::OutOfMemory {
                    ErrorKind::OutOfMemory
                } else {
                    ErrorKind::Unknown
                };
                let mut answers = answers.lock();
                answers.missing -= 1;
                match failure.map(|message| host_error(kind, message)) {
                    Some(error) if answers.are_late => drop(replies.failure.set(error)),
                    Some(error) => drop(answers.first_error.get_or_insert(error)),
                    None => {}
                }
            }));
        }
        (result, answers)
    }

    /// Makes the host process its events, if that is allowed, until `is_done` or `timeout`.
    fn pump_until(&self, timeout: Duration, is_done: impl Fn() -> bool) -> bool {
        let start = Instant::now();
        while self.host.may_process_events && !is_done() && !timeout.is_zero() && self.loss().is_none() {
            self.host.api.process_events();
            if is_done() || start.elapsed() >= timeout {
                break;
            }
            std::thread::sleep(PUMP_INTERVAL);
        }
        is_done()
    }

    fn create(&self, kind: HandleKind, make: impl FnOnce(&dyn WebGpu) -> Option<Handle>) -> Result<Raw> {
        Ok(Arc::new(self.capture(|api| self.own(kind, make(api)))?))
    }

    /// Creates a reply that must arrive before the submission `serial` counts as done.
    fn reply_for(&self, serial: u64) -> Reply {
        let replies = self.replies.clone();
        *replies.pending.lock().entry(serial).or_default() += 1;
        Box::new(move |failure| {
            if let Some(message) = failure {
                replies.failure.get_or_init(|| host_error(ErrorKind::Unknown, message));
            }
            let mut pending = replies.pending.lock();
            pending.entry(serial).and_modify(|count| *count -= 1);
            pending.retain(|_, count| *count > 0);
        })
    }
}

fn host_error(kind: ErrorKind, message: &str) -> Error {
    Error::new(kind, format_args!("the WebGPU host reports: {}", message.trim()))
}

impl Device for Hosted {
    fn capabilities(&self) -> Capabilities {
        let WebGpuDevice { ref info, ref target, timestamp_period, thread_safe, may_process_events, .. } =
            self.host;
        let WebGpuFastPaths { packed_dot, matrix_unit } = self.fast_paths;
        Capabilities {
            info: super::AdapterInfo { backend: Backend::WebGpu, ..info.clone() },
            traits: Traits { packed_dot, matrix_unit, ..info.traits(target.clone()) },
            lanes: 1,
            mapped_memory: false,
            timestamp_period,
            hlsl_compiler: None,
            hides_failures: false,
            is_remote: false,
            max_objects: None,
            semaphores: None,
            holds_submissions: false,
            inline_writes: false,
            storage_formats: Vec::new(),
            has_allocator: false,
            empty_dispatches: false,
            thread_safe,
            can_wait: may_process_events,
            can_wait_in_background: thread_safe && may_process_events,
        }
    }

    fn loss(&self) -> Option<Error> {
        self.replies.failure.get().cloned()
    }

    fn create_buffer(&self, label: &str, size: u64, kind: BufferKind, _: usize) -> Result<Raw> {
        use usage::*;
        let usage = match kind {
            BufferKind::Data | BufferKind::Weights | BufferKind::Scratch => {
                STORAGE | UNIFORM | COPY_SOURCE | COPY_DESTINATION
            }
            BufferKind::Readback => MAP_READ | COPY_DESTINATION,
            BufferKind::Timestamps => QUERY_RESOLVE | COPY_SOURCE,
        };
        self.create(HandleKind::Buffer, |api| api.create_buffer(label, size, usage))
    }

    fn create_pipeline(&self, label: &str, Module { shader, features }: &Module) -> Result<Raw> {
        // Kernels keep whole subgroups together in ways that the standard's analysis cannot see.
        let directives = "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n";
        let prefix = if self.host.subgroups_directive && features.subgroups { directives } else { "" };
        let wgsl = format!("{prefix}{}", shader.source);
        Ok(Arc::new(self.capture_patiently(|api| {
            self.own(HandleKind::ComputePipeline, api.create_compute_pipeline(label, &wgsl, &shader.bindings))
        })?))
    }

    fn create_bind_group(&self, pipeline: &Object, entries: &[Entry]) -> Result<Raw> {
        let convert = |entry: &Entry| match entry {
            Entry::Buffer { range, .. } => Ok(BindingResource::Buffer {
                buffer: handle(&range.buffer)?,
                offset: range.offset,
                size: range.size,
            }),
            Entry::Texture { texture, .. } => match &texture.get::<HostedTexture>()?.view {
                Some(view) => Ok(BindingResource::TextureView(view.handle)),
                None => refuse!(Type, "the texture cannot be sampled"),
            },
        };
        let (pipeline, entries) =
            (handle(pipeline)?, entries.iter().map(convert).collect::<Result<Vec<_>>>()?);
        self.create(HandleKind::BindGroup, |api| api.create_bind_group(pipeline, &entries))
    }

    fn create_query_set(&self, count: u32) -> Result<Raw> {
        self.create(HandleKind::QuerySet, |api| api.create_timestamp_query_set(count))
    }

    fn import_buffer(&self, buffer: &HostBuffer) -> Result<Raw> {
        Ok(Arc::new(self.share(HandleKind::Buffer, *buffer.native.get()?)?))
    }

    fn import_texture(&self, texture: &HostTexture) -> Result<Raw> {
        let (handle, subresource) = (*texture.native.get()?, texture.info.subresource);
        let view = || {
            self.capture(|api| {
                self.own(HandleKind::TextureView, api.create_texture_view(handle, subresource))
            })
        };
        let view = texture.info.sampled.then(view).transpose().map_err(|error| match error.kind() {
            // Only the host knows whether the texture is as the caller described it.
            ErrorKind::Unknown => Error::new(ErrorKind::Type, error),
            _ => error,
        })?;
        Ok(Arc::new(HostedTexture { view, texture: self.share(HandleKind::Texture, handle)?, subresource }))
    }

    fn export_buffer(&self, buffer: &Object) -> Result<Exported> {
        handle(buffer).map(|handle| Exported::Native(NativeBuffer::WebGpu(handle)))
    }

    fn write(&self, _: usize, buffer: &Object, offset: u64, data: &[u8], _: &Object) -> Result<()> {
        let (buffer, (words, rest)) = (handle(buffer)?, data.split_at(data.len() & !3));
        let last = std::array::from_fn::<_, 4, _>(|index| rest.get(index).copied().unwrap_or(0));
        self.capture(|api| {
            if !words.is_empty() {
                api.write_buffer(buffer, offset, words);
            }
            if !rest.is_empty() {
                api.write_buffer(buffer, offset + words.len() as u64, &last);
            }
            Ok(())
        })
    }

    fn write_in_place(&self, _: usize, _: &Object, _: u64, _: &[u8]) -> Result<()> {
        refuse!(NotSupported, "WebGPU cannot map storage buffers")
    }

    fn read_in_place(&self, _: usize, buffer: &Object, offset: u64, data: &mut [u8]) -> Result<()> {
        let buffer = handle(buffer)?;
        if !self.capture(|api| Ok(api.read_and_unmap(buffer, offset, data)))? {
            refuse!(Unknown, "the WebGPU host gave no mapped range");
        }
        Ok(())
    }

    fn record(&self, encoder: &HostEncoder, ops: &[Op]) -> Result<()> {
        let encoder = *encoder.0.get()?;
        self.capture(|_| self.encode(encoder, ops))
    }

    fn submit(&self, _: usize, ops: &[Op], _: &Synchronization<'_>) -> Result<u64> {
        // wgpu-native aborts on the submit of an invalid command buffer, but reports the error at once, so
        // check before submitting.
        let commands = self.capture(|api| {
            let encoder = self.own(HandleKind::CommandEncoder, api.create_command_encoder())?;
            self.encode(encoder.handle, ops)?;
            self.own(HandleKind::CommandBuffer, api.finish(encoder.handle))
        });
        let commands = commands.map_err(super::device::refusal)?;
        let mut serial = self.last_serial.lock();
        *serial += 1;
        self.capture(|api| {
            api.submit(commands.handle);
            for op in ops {
                if let Op::Download { source, readback } = op {
                    api.map_async(handle(readback)?, source.size, self.reply_for(*serial));
                }
            }
            api.on_submitted_work_done(self.reply_for(*serial));
            Ok(*serial)
        })
    }

    fn wait(&self, _: usize, serial: u64, timeout: Duration) -> Result<bool> {
        Ok(self.pump_until(timeout, || self.replies.pending.lock().range(..=serial).next().is_none()))
    }

    /// WebGPU itself keeps alive what submitted work uses. The wait only keeps the host from calling back
    /// into a library that has been unloaded.
    fn finish(&self, failed: bool) {
        if !failed {
            let _ = self.wait(0, u64::MAX, Duration::MAX);
        }
    }
}

//! The back end whose device is in another process.

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Duration;

use parking_lot::Mutex;
use serde_bytes::Bytes;

use super::encode::{SentParts, span};
use super::link::{Link, Readback};
use super::protocol::{
    Declared, Format, Id, MAX_LABEL_BYTES, MAX_SHADER_BYTES, NewObject, PIECE_BYTES, Request, Source, Terms,
    VERSION, Welcome, WireBinding, shortened,
};
use super::{Charge, Quota, Transport};
use crate::error::refuse;
use crate::gpu::host::{BufferUsage, Native, foreign};
use crate::gpu::{
    Borrowed, BufferKind, Capabilities, Device, Entry, Exported, HostBuffer, HostDevice, HostEncoder,
    HostTexture, Identity, Object, Op, Raw, Subresource, Synchronization, TextureInfo,
};
use crate::kernel::{Module, TexelFormat};
use crate::{Error, Result};

impl HostDevice {
    /// The device of the [`crate::WireServer`] at the other end of `transport`. It needs no driver.
    ///
    /// Creating the context waits for the server's answer. `transport` is dropped when the context is destroyed.
    pub fn wire(transport: impl Transport + 'static) -> Self {
        let transport = Box::new(transport);
        Self(Box::new(move |_| Ok(Box::new(WireClient::connect(transport)?))))
    }
}

/// An object on the server. Its release is posted before its fields are dropped, so the server sees the
/// release before any request that reuses its quota.
struct Remote {
    id: Id,
    link: Arc<Link>,
    /// Whether its release frees memory or ends a loan, and so should not wait for the next request.
    is_large: bool,
    /// For a texture, whether the server has said that its format can be read as floats.
    is_known_readable: AtomicBool,
    _charge: Charge,
    /// For a bind group, the objects that it binds. They count against the quota as long as the server has
    /// the group.
    _named: Vec<Arc<Remote>>,
}

impl Drop for Remote {
    fn drop(&mut self) {
        self.link.release(self.id, self.is_large);
    }
}

pub(super) fn id_of(object: &Object) -> Result<Id> {
    Ok(object.get::<Remote>()?.id)
}

struct WireClient {
    link: Arc<Link>,
    welcome: Box<Welcome>,
    quota: Arc<Quota>,
    next_id: AtomicU64,
    parts: Mutex<SentParts>,
    last_serial: AtomicU64,
}

/// Whether creating an object takes a round trip. Objects that a submit may have to create never do, so that
/// a submit does not wait.
#[derive(Clone, Copy, PartialEq)]
enum Answer {
    Awaited,
    /// If the server fails, the context is lost.
    Unwanted,
}

impl WireClient {
    fn connect(transport: Box<dyn Transport>) -> Result<Self> {
        let link = Link::new(transport);
        link.send(&Request::Hello { version: VERSION })?;
        let welcome = link.expect(|heard| heard.welcome.take())?;
        let quota = Quota::new(welcome.quota);
        Ok(Self { link, welcome, quota, next_id: 0.into(), parts: Mutex::default(), last_serial: 0.into() })
    }

    fn create(
        &self,
        object: NewObject<'_>,
        answer: Answer,
        named: Vec<Arc<Remote>>,
    ) -> Result<(Arc<Remote>, Option<Terms>)> {
        let (charge, id) = (self.quota.charge(object.cost())?, self.next_id.fetch_add(1, Relaxed));
        let is_large = matches!(object, NewObject::Buffer { .. } | NewObject::Loan { .. });
        let request = Request::Create { id, wants_answer: answer == Answer::Awaited, object };
        let terms = match answer {
            Answer::Awaited => {
                self.link.send(&request)?;
                self.link.expect(|heard| heard.created.remove(&id))??
            }
            Answer::Unwanted => self.link.post(&request).map(|()| None)?,
        };
        let (link, is_known_readable) = (self.link.clone(), false.into());
        Ok((
            Arc::new(Remote { id, link, is_large, is_known_readable, _charge: charge, _named: named }),
            terms,
        ))
    }

    fn create_plain(&self, object: NewObject<'_>, answer: Answer) -> Result<Raw> {
        Ok(self.create(object, answer, Vec::new())?.0)
    }
}

impl Device for WireClient {
    fn capabilities(&self) -> Capabilities {
        let Welcome { info, traits, timestamp_period, storage_formats, empty_dispatches, .. } =
            &*self.welcome;
        Capabilities {
            info: info.clone(),
            traits: traits.clone(),
            hlsl_compiler: None,
            lanes: 1,
            mapped_memory: false,
            timestamp_period: *timestamp_period,
            semaphores: None,
            holds_submissions: false,
            inline_writes: false,
            storage_formats: storage_formats.iter().map(|format| format.0).collect(),
            has_allocator: false,
            empty_dispatches: *empty_dispatches,
            thread_safe: true,
            can_wait: true,
            can_wait_in_background: true,
            hides_failures: false,
            is_remote: true,
            max_objects: Some(self.quota.limit.objects),
        }
    }

    fn loss(&self) -> Option<Error> {
        self.link.failure()
    }

    fn create_buffer(&self, label: &str, size: u64, kind: BufferKind, _: usize) -> Result<Raw> {
        let buffer = NewObject::Buffer { label: shortened(label, MAX_LABEL_BYTES), size };
        match kind {
            BufferKind::Data | BufferKind::Weights => self.create_plain(buffer, Answer::Awaited),
            BufferKind::Scratch => self.create_plain(buffer, Answer::Unwanted),
            BufferKind::Timestamps => self.create_plain(NewObject::TimestampBuffer { size }, Answer::Awaited),
            BufferKind::Readback => {
                let mut bytes = Vec::new();
                if !usize::try_from(size).is_ok_and(|size| bytes.try_reserve_exact(size).is_ok()) {
                    refuse!(OutOfMemory, "the client has no room for the {size} bytes of a read");
                }
                Ok(Arc::new(Readback::new(bytes)))
            }
        }
    }

    fn create_pipeline(&self, _: &str, Module { shader, features }: &Module) -> Result<Raw> {
        let length = shader.source.len();
        if length > MAX_SHADER_BYTES {
            refuse!(Operation, "its shader has {length} bytes, and the wire's limit is {MAX_SHADER_BYTES}");
        }
        let source = Source {
            wgsl: &shader.source,
            bindings: shader.bindings.iter().copied().map(Declared).collect(),
            uses_subgroups: features.subgroups,
            stored_format: features.stored_format.map(Format),
        };
        self.create_plain(NewObject::Pipeline(source), Answer::Awaited)
    }

    fn create_bind_group(&self, pipeline: &Object, entries: &[Entry]) -> Result<Raw> {
        let (mut named, mut bindings) = (vec![pipeline.get::<Remote>()?], Vec::new());
        let mut doubtful = None;
        for entry in entries {
            match *entry {
                Entry::Buffer { ref range, .. } => {
                    named.push(range.buffer.get()?);
                    bindings.push(WireBinding::Buffer(span(range)?));
                }
                Entry::Texture { ref texture, plane, is_written } => {
                    let texture = texture.get::<Remote>()?;
                    bindings.push(WireBinding::Texture { texture: texture.id, plane: plane as u8 });
                    if !is_written && !texture.is_known_readable.load(Relaxed) {
                        doubtful = Some(texture.clone());
                    }
                    named.push(texture);
                }
            }
        }
        // Wait for the server to say whether a new texture can be read. That delays no submit, since a
        // texture is first bound when a conversion is created.
        let answer = if doubtful.is_some() { Answer::Awaited } else { Answer::Unwanted };
        let (group, _) =
            self.create(NewObject::BindGroup { pipeline: named[0].id, bindings }, answer, named)?;
        doubtful.inspect(|texture| texture.is_known_readable.store(true, Relaxed));
        Ok(group)
    }

    fn create_query_set(&self, count: u32) -> Result<Raw> {
        self.create_plain(NewObject::QuerySet { count }, Answer::Awaited)
    }

    fn borrow(&self, name: &str) -> Result<Borrowed> {
        if name.len() > MAX_LABEL_BYTES {
            refuse!(
                Type,
                "the name of a loan has at most {MAX_LABEL_BYTES} bytes, but this has {}",
                name.len()
            );
        }
        let (remote, terms) = self.create(NewObject::Loan { name }, Answer::Awaited, Vec::new())?;
        let native = Native::new(remote);
        Ok(match terms {
            Some(Terms::Buffer(terms)) => {
                let (copy_source, copy_destination) = (terms.copy_source, terms.copy_destination);
                let buffer = HostBuffer {
                    native,
                    size: terms.size,
                    usage: BufferUsage { storage: true, copy_source, copy_destination },
                    identity: Identity { handle: terms.number, subresource: None },
                };
                Borrowed::Buffer { buffer, is_read_only: terms.is_read_only }
            }
            Some(Terms::Texture(terms)) => {
                let format = terms.format.map(|format| format.0);
                let info = TextureInfo {
                    size: terms.size,
                    subresource: Subresource::default(),
                    format: format.and_then(TexelFormat::as_texture_format),
                    sampled: terms.sampled,
                    copy_destination: terms.copy_destination,
                };
                // The server has one import of the image, however often the client borrows it.
                let texture = HostTexture { native, info, format, is_storage: terms.storage, identity: None };
                Borrowed::Texture { texture, is_read_only: terms.is_read_only }
            }
            None => return Err(self.link.fail("it has not said what a loan is")),
        })
    }

    fn import_buffer(&self, buffer: &HostBuffer) -> Result<Raw> {
        Ok(buffer.native.get::<Arc<Remote>>()?.clone())
    }

    fn import_texture(&self, texture: &HostTexture) -> Result<Raw> {
        Ok(texture.native.get::<Arc<Remote>>()?.clone())
    }

    fn export_buffer(&self, _: &Object) -> Result<Exported> {
        Err(foreign())
    }

    fn record(&self, _: &HostEncoder, _: &[Op]) -> Result<()> {
        Err(foreign())
    }

    fn write(&self, _: usize, buffer: &Object, offset: u64, data: &[u8], _: &Object) -> Result<()> {
        let (buffer, offsets) = (id_of(buffer)?, (offset..).step_by(PIECE_BYTES));
        offsets.zip(data.chunks(PIECE_BYTES)).try_for_each(|(offset, piece)| {
            self.link.post(&Request::Write { buffer, offset, data: Bytes::new(piece) })
        })
    }

    fn write_in_place(&self, _: usize, _: &Object, _: u64, _: &[u8]) -> Result<()> {
        refuse!(NotSupported, "the server's memory cannot be mapped")
    }

    fn read_in_place(&self, _: usize, buffer: &Object, offset: u64, data: &mut [u8]) -> Result<()> {
        let readback = buffer.get::<Readback>()?;
        let bytes = readback.lock();
        let Some(wanted) = bytes.get(offset as usize..offset as usize + data.len()) else {
            return Err(self.link.fail("it has sent too few bytes for a read"));
        };
        data.copy_from_slice(wanted);
        Ok(())
    }

    fn submit(&self, _: usize, ops: &[Op], _: &Synchronization<'_>) -> Result<u64> {
        let serial = self.last_serial.load(Relaxed) + 1;
        if let [Op::Download { source, readback }] = ops {
            let (source, readback) = (span(source)?, readback.get::<Readback>()?);
            readback.lock().clear();
            self.link.heard.lock().reads.push_back((serial, readback));
            self.link.send(&Request::Read(source))?;
        } else {
            self.parts.lock().submit(ops, |request| self.link.send(request))?;
        }
        self.last_serial.store(serial, Relaxed);
        Ok(serial)
    }

    fn wait(&self, _: usize, serial: u64, timeout: Duration) -> Result<bool> {
        Ok(self.link.wait_for(timeout, |heard| (heard.done >= serial).then_some(()))?.is_some())
    }

    fn check_connection(&self) -> Result<()> {
        self.link.offer_releases();
        self.link.poll()
    }

    fn finish(&self, failed: bool) {
        if !failed && self.link.send(&Request::Goodbye).is_ok() {
            let _ = self.link.expect(|heard| heard.farewell.then_some(()));
        }
        // The releases that follow send nothing.
        self.link.fail("the client has left");
    }
}

//! A client's objects, by their ids.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::Mutex;

use super::ServerShared;
use super::bind_group::ClientBindGroup;
use super::loans::{Item, Loan};
use super::shader::Compiled;
use crate::error::refuse;
use crate::gpu::wire::Charge;
use crate::gpu::wire::protocol::{
    Id, MAX_LABEL_BYTES, NewObject, QUERY_BYTES, Terms, TextureTerms, shortened,
};
use crate::gpu::{BufferKind, Object};
use crate::resource::{Buffer, BufferDescriptor, Resource};
use crate::text::Plain;
use crate::{Error, ErrorKind, Result};

/// WebGPU's limit.
const MAX_QUERIES: u32 = 4096;

/// The bytes that a client knows as a buffer: all of one of its own, or the lent part of the host's buffer.
pub(super) struct Extent {
    pub buffer: Buffer,
    offset: u64,
    size: u64,
    pub loan: Option<Arc<Loan>>,
    _charge: Charge,
}

impl Extent {
    /// Checks that the client may use a range as asked, and returns where it starts in the buffer.
    pub fn locate(&self, offset: u64, size: u64, is_written: bool) -> Result<u64> {
        check_span(offset, size, self.size)?;
        if let Some(loan) = &self.loan {
            loan.resource()?;
            if is_written {
                loan.check_writable()?;
            }
        }
        Ok(self.offset + offset)
    }

    /// Like [`Self::locate`], for a transfer. It also checks the usage, which the host's buffer may lack.
    pub fn locate_copy(&self, offset: u64, size: u64, is_written: bool) -> Result<u64> {
        let start = self.locate(offset, size, is_written)?;
        self.buffer.check_copies(!is_written, is_written, "the client copies it").map(|()| start)
    }
}

pub(super) fn check_span(offset: u64, size: u64, limit: u64) -> Result<()> {
    if size == 0 || !size.is_multiple_of(4) || !offset.is_multiple_of(4) {
        refuse!(Type, "{size} bytes at offset {offset} are not one or more whole words");
    }
    if offset.checked_add(size).is_none_or(|end| end > limit) {
        refuse!(Type, "{size} bytes at offset {offset} do not fit in a buffer of {limit}");
    }
    Ok(())
}

pub(super) struct LentTexture {
    pub loan: Arc<Loan>,
    pub terms: TextureTerms,
    _charge: Charge,
}

impl LentTexture {
    pub fn resource(&self, plane: u8, is_written: bool) -> Result<&Arc<Resource>> {
        let planes = self.terms.format.map_or(1, |format| format.0.planes().count());
        if usize::from(plane) >= planes {
            refuse!(Type, "the texture has no plane {plane}");
        }
        if is_written {
            self.loan.check_writable()?;
        }
        self.loan.resource()
    }
}

pub(super) struct TimestampBuffer {
    pub object: Object,
    pub size: u64,
    /// How many bytes from its start have been written. No back end zeroes the rest.
    pub written: AtomicU64,
    _charge: Charge,
}

pub(super) struct ClientQuerySet {
    pub object: Object,
    /// Which queries have been written. Resolving any other would wait forever.
    pub written: Mutex<Vec<bool>>,
    _charge: Charge,
}

pub(super) struct ClientPipeline {
    pub compiled: Compiled,
    _charge: Charge,
}

/// Any of a client's objects. Whatever uses one holds a clone, which keeps it counted against the quota.
#[derive(Clone)]
pub(super) enum ClientObject {
    Buffer(Arc<Extent>),
    Texture(Arc<LentTexture>),
    TimestampBuffer(Arc<TimestampBuffer>),
    QuerySet(Arc<ClientQuerySet>),
    Pipeline(Arc<ClientPipeline>),
    BindGroup(Arc<ClientBindGroup>),
}

pub(super) struct ClientObjects {
    shared: Arc<ServerShared>,
    /// These are trees, since the client chooses the keys and could make them collide in a hash table.
    ready: BTreeMap<Id, ClientObject>,
    compiling: BTreeMap<Id, Charge>,
}

/// Defines a method that finds an object of one kind.
macro_rules! finder {
    ($name:ident, $variant:ident, $type:ty, $noun:literal) => {
        pub fn $name(&self, id: Id) -> Result<&Arc<$type>> {
            match self.ready.get(&id) {
                Some(ClientObject::$variant(object)) => Ok(object),
                _ => Err(unknown($noun, id)),
            }
        }
    };
}

fn unknown(noun: &str, id: Id) -> Error {
    Error::new(ErrorKind::Type, format_args!("the client has no {noun} with the id {id}"))
}

impl ClientObjects {
    pub fn new(shared: Arc<ServerShared>) -> Self {
        Self { shared, ready: BTreeMap::new(), compiling: BTreeMap::new() }
    }

    finder!(buffer, Buffer, Extent, "buffer");
    finder!(texture, Texture, LentTexture, "texture");
    finder!(timestamp_buffer, TimestampBuffer, TimestampBuffer, "buffer of timestamps");
    finder!(query_set, QuerySet, ClientQuerySet, "query set");
    finder!(pipeline, Pipeline, ClientPipeline, "pipeline");
    finder!(bind_group, BindGroup, ClientBindGroup, "bind group");

    pub fn check_unused(&self, id: Id) -> Result<()> {
        if self.ready.contains_key(&id) || self.compiling.contains_key(&id) {
            refuse!(Type, "the client has an object with the id {id} already");
        }
        Ok(())
    }

    pub fn release(&mut self, id: Id) -> Result<()> {
        self.ready.remove(&id).map(drop).ok_or_else(|| unknown("object", id))
    }

    pub fn start_pipeline(&mut self, id: Id, charge: Charge) {
        self.compiling.insert(id, charge);
    }

    pub fn finish_pipeline(&mut self, id: Id, compiled: Result<Compiled>) -> Result<()> {
        let charge = self.compiling.remove(&id).ok_or_else(|| unknown("pipeline", id))?;
        self.ready.insert(
            id,
            ClientObject::Pipeline(Arc::new(ClientPipeline { compiled: compiled?, _charge: charge })),
        );
        Ok(())
    }

    /// Creates any object but a pipeline. Returns the terms of a loan.
    pub fn create(&mut self, id: Id, object: NewObject<'_>, charge: Charge) -> Result<Option<Terms>> {
        let (queue, mut terms) = (&self.shared.queue, None);
        let store = queue.context().store();
        let held = match object {
            NewObject::Buffer { label, size } => {
                let label = &Plain::name(shortened(label, MAX_LABEL_BYTES)).to_string();
                let descriptor = BufferDescriptor { label, size, queue: queue.index(), ..Default::default() };
                let buffer = queue.context().create_buffer(&descriptor)?;
                ClientObject::Buffer(Arc::new(Extent {
                    buffer,
                    offset: 0,
                    size,
                    loan: None,
                    _charge: charge,
                }))
            }
            NewObject::TimestampBuffer { size } => {
                check_span(0, size, u64::from(MAX_QUERIES) * QUERY_BYTES)?;
                let lane = queue.hardware_queue();
                let object = store
                    .gpu
                    .create(|device| device.create_buffer("", size, BufferKind::Timestamps, lane))?;
                ClientObject::TimestampBuffer(Arc::new(TimestampBuffer {
                    object,
                    size,
                    written: 0.into(),
                    _charge: charge,
                }))
            }
            NewObject::QuerySet { count } => {
                if store.gpu.capabilities.timestamp_period.is_none() || !(1..=MAX_QUERIES).contains(&count) {
                    refuse!(NotSupported, "the device has no set of {count} timestamp queries");
                }
                let object = store.gpu.create(|device| device.create_query_set(count))?;
                let written = vec![false; count as usize].into();
                ClientObject::QuerySet(Arc::new(ClientQuerySet { object, written, _charge: charge }))
            }
            NewObject::BindGroup { pipeline, bindings } => ClientObject::BindGroup(Arc::new(
                ClientBindGroup::new(store, self, pipeline, &bindings, charge)?,
            )),
            NewObject::Loan { name } => {
                let loan = self.shared.loans.find(name)?;
                match loan.item {
                    Item::Buffer { ref buffer, offset, terms: own } => {
                        terms = Some(Terms::Buffer(own));
                        let (buffer, size) = (buffer.clone(), own.size);
                        ClientObject::Buffer(Arc::new(Extent {
                            buffer,
                            offset,
                            size,
                            loan: Some(loan),
                            _charge: charge,
                        }))
                    }
                    Item::Texture { terms: own, .. } => {
                        terms = Some(Terms::Texture(own));
                        ClientObject::Texture(Arc::new(LentTexture { loan, terms: own, _charge: charge }))
                    }
                }
            }
            NewObject::Pipeline(_) => unreachable!("a pipeline is compiled"),
        };
        self.ready.insert(id, held);
        Ok(terms)
    }
}

impl TimestampBuffer {
    pub fn check_written(&self, offset: u64, size: u64) -> Result<()> {
        check_span(offset, size, self.written.load(Relaxed))
    }
}

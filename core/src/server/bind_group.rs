//! Checks a client's bindings against its shader, its buffers and its loans.

use std::sync::Arc;

use super::loans::Loan;
use super::objects::{ClientObject, ClientObjects, ClientPipeline};
use super::shader::BindingUse;
use crate::Result;
use crate::error::refuse;
use crate::gpu::wire::Charge;
use crate::gpu::wire::protocol::{Id, Span, WireBinding};
use crate::gpu::{AdapterKind, Entry, Object, reserve_mapping};
use crate::kernel::Access;
use crate::resource::{Memory, MemoryKey, Store};

/// The smallest limit on a uniform binding that any device has.
const MAX_UNIFORM_BYTES: u64 = 16 << 10;

/// A client's bind group. Its fields are dropped in this order, so the device has let go of a loan before the
/// host is told.
pub(super) struct ClientBindGroup {
    pub object: Object,
    pub pipeline: Arc<ClientPipeline>,
    pub memory: Vec<Arc<Memory>>,
    pub loans: Vec<Arc<Loan>>,
    _named: Vec<ClientObject>,
    _charge: Charge,
}

/// A range of a buffer that is bound.
struct Bound {
    key: MemoryKey,
    start: u64,
    end: u64,
    is_writable: bool,
}

impl Bound {
    /// WebGPU lets one buffer be bound twice if both bindings are read-only, or if both are writable and apart.
    fn conflicts_with(&self, other: &Self) -> bool {
        let overlaps = self.start < other.end && other.start < self.end;
        self.key == other.key && (self.is_writable != other.is_writable || self.is_writable && overlaps)
    }
}

impl ClientBindGroup {
    pub fn new(
        store: &Store,
        objects: &ClientObjects,
        pipeline: Id,
        bindings: &[WireBinding],
        charge: Charge,
    ) -> Result<Self> {
        let pipeline = objects.pipeline(pipeline)?.clone();
        let slots = &pipeline.compiled.slots;
        if bindings.len() != slots.len() {
            refuse!(Type, "a bind group has {} entries, but its shader has {}", bindings.len(), slots.len());
        }
        let (mut entries, mut memory, mut loans, mut named) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut ranges: Vec<Bound> = Vec::new();
        for (index, (&binding, slot)) in bindings.iter().zip(slots).enumerate() {
            let is_written = slot.is_written;
            match (binding, slot.access) {
                (WireBinding::Texture { texture, plane }, Access::Texture) => {
                    let texture = objects.texture(texture)?;
                    let pinned = texture.resource(plane, is_written)?.pin()?;
                    let format = texture.terms.format.and_then(|format| format.0.planes().nth(plane.into()));
                    let can_store = texture.terms.storage && format == pipeline.compiled.stored_format;
                    if !(if is_written { can_store } else { texture.terms.sampled }) {
                        refuse!(Type, "the texture lacks the usage or the format for binding {index}");
                    }
                    entries.push(Entry::Texture {
                        texture: pinned.object.clone(),
                        plane: plane.into(),
                        is_written,
                    });
                    memory.push(pinned);
                    loans.push(texture.loan.clone());
                    named.push(ClientObject::Texture(texture.clone()));
                }
                (WireBinding::Buffer(span), Access::Read | Access::ReadWrite | Access::Uniform) => {
                    let extent = objects.buffer(span.buffer)?;
                    let start = extent.locate(span.offset, span.size, is_written)?;
                    check_size(store, index, slot, span)?;
                    // Direct3D rounds the size of a uniform binding up, which would reach beyond the loan.
                    if slot.access == Access::Uniform && extent.loan.is_some() {
                        refuse!(Type, "binding {index} is a uniform buffer, which a loan cannot be");
                    }
                    let (resource, is_writable) = (&extent.buffer.resource, slot.access == Access::ReadWrite);
                    let bound =
                        Bound { key: resource.memory_key(), start, end: start + span.size, is_writable };
                    if ranges.iter().any(|other| other.conflicts_with(&bound)) {
                        refuse!(Type, "binding {index} conflicts with an earlier one of the same buffer");
                    }
                    ranges.push(bound);
                    let pinned = resource.pin()?;
                    entries.push(Entry::Buffer { range: pinned.range(start, span.size), is_written });
                    memory.push(pinned);
                    loans.extend(extent.loan.clone());
                    named.push(ClientObject::Buffer(extent.clone()));
                }
                _ => refuse!(Type, "binding {index} is not of the kind that its shader declares"),
            }
        }
        if store.gpu.capabilities.info.kind == AdapterKind::Software {
            reserve_mapping()?;
        }
        let object =
            store.gpu.create(|device| device.create_bind_group(&pipeline.compiled.object, &entries))?;
        Ok(Self { object, pipeline, memory, loans, _named: named, _charge: charge })
    }
}

fn check_size(store: &Store, index: usize, slot: &BindingUse, Span { offset, size, .. }: Span) -> Result<()> {
    let target = store.target();
    let most = if slot.access == Access::Uniform { MAX_UNIFORM_BYTES } else { target.max_binding_bytes };
    // A shader's bounds checks clamp an index to the last element, so there has to be one.
    if !(slot.min_bytes..=most).contains(&size) {
        refuse!(Type, "binding {index} has {size} bytes, but needs from {} to {most}", slot.min_bytes);
    }
    if !offset.is_multiple_of(target.offset_alignment.into()) {
        refuse!(Type, "binding {index} is at offset {offset}, not a multiple of {}", target.offset_alignment);
    }
    Ok(())
}

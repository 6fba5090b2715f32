//! Checks the commands of a client's submit, and turns them into device commands.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use super::ServerShared;
use super::loans::Loan;
use super::objects::{ClientObject, ClientObjects, check_span};
use crate::Result;
use crate::error::refuse;
use crate::gpu::wire::Parts;
use crate::gpu::wire::protocol::{
    Command, Id, Launch, MAX_MESSAGE_BYTES, MAX_WEIGHT, QUERY_BYTES, Span, decode,
};
use crate::gpu::{Dispatch, Dispatches, Object, Op, Pass, Range};
use crate::kernel::MAX_WORKGROUPS;
use crate::resource::{Block, Memory, Resource, Store};

/// The alignment of the rows in a buffer that is copied to a texture.
const ROW_ALIGNMENT: u32 = 256;

/// Commands that any back end can encode as they are.
#[derive(Default)]
pub(super) struct CheckedSubmission {
    pub ops: Vec<Op>,
    pub memory: Vec<Arc<Memory>>,
    /// The host's resources that the commands use, which the queue must own.
    pub lent: Vec<Arc<Resource>>,
    pub held: Vec<ClientObject>,
    pub weight: usize,
}

impl CheckedSubmission {
    /// Checks the commands in part `number`. A refusal may leave queries marked as written, so it has to end
    /// the client.
    pub fn check(shared: &ServerShared, objects: &ClientObjects, parts: &Parts, number: u64) -> Result<Self> {
        let (store, queue) = (shared.queue.context().store(), shared.queue.index());
        let mut checker = Checker {
            store,
            queue,
            objects,
            parts,
            submission: Self::default(),
            held_groups: BTreeSet::new(),
            bytes: 0,
            open_groups: 0,
        };
        let mut rest = checker.part(number)?;
        while !rest.is_empty() {
            let command;
            (command, rest) = decode(rest)?;
            checker.command(command)?;
        }
        checker.check_no_group()?;
        Ok(checker.submission)
    }
}

struct Checker<'a> {
    store: &'a Arc<Store>,
    queue: usize,
    objects: &'a ClientObjects,
    parts: &'a Parts,
    submission: CheckedSubmission,
    /// The bind groups that the submission holds already. Each may have hundreds of bindings.
    held_groups: BTreeSet<Id>,
    /// The total size of the parts named so far. A part counts each time that it is named.
    bytes: usize,
    open_groups: usize,
}

impl<'a> Checker<'a> {
    fn part(&mut self, number: u64) -> Result<&'a [u8]> {
        let Some(part) = self.parts.get(number) else {
            refuse!(
                InvalidState,
                "a message is out of turn: it names part {number}, which the server does not have"
            )
        };
        self.bytes += part.len();
        self.add_weight(0).map(|()| part)
    }

    fn add_weight(&mut self, weight: usize) -> Result<()> {
        self.submission.weight += weight;
        if self.submission.weight > MAX_WEIGHT || self.bytes > MAX_MESSAGE_BYTES {
            refuse!(
                Type,
                "a submit is oversized: the limits are {MAX_WEIGHT} dispatches and {MAX_MESSAGE_BYTES} bytes"
            );
        }
        Ok(())
    }

    fn check_no_group(&self) -> Result<()> {
        if self.open_groups > 0 {
            refuse!(Type, "a debug group is open at a pass, or at the end of a submit");
        }
        Ok(())
    }

    fn command(&mut self, command: Command<'_>) -> Result<()> {
        self.add_weight(command.weight())?;
        let op = match command {
            Command::Pass { groups, parts, timestamps } => {
                self.check_no_group()?;
                let mut dispatches = Vec::new();
                parts.into_iter().try_for_each(|part| self.launches(part, &mut dispatches))?;
                Op::Pass(Pass {
                    groups: groups.into_iter().map(Arc::from).collect(),
                    dispatches: vec![Dispatches::once(dispatches)],
                    timestamps: timestamps.map(|(set, first)| self.write_queries(set, first)).transpose()?,
                })
            }
            Command::Copy { source, destination, offset } => {
                self.copy(source, Span { buffer: destination, offset, size: source.size })?
            }
            Command::CopyToTexture { source, row_bytes, texture, plane, origin, size } => {
                let texture = self.texture_region(texture, plane, row_bytes, origin, size)?;
                let rows =
                    Span { buffer: source, offset: 0, size: u64::from(row_bytes) * u64::from(size[1]) };
                let Range { buffer: source, offset: 0, .. } = self.range(rows, false)? else {
                    refuse!(Type, "rows of texels must be at the start of a buffer")
                };
                Op::CopyToTexture { source, row_bytes, texture, plane: plane.into(), origin, size }
            }
            Command::ResolveTimestamps { query_set, first, count, destination } => {
                self.resolve(query_set, first, count, destination)?
            }
            Command::Clear(span) => Op::Clear(self.range(span, true)?),
            Command::PushDebugGroup(label) => {
                self.open_groups += 1;
                Op::PushDebugGroup(label.into())
            }
            Command::PopDebugGroup => {
                let Some(open) = self.open_groups.checked_sub(1) else {
                    refuse!(Type, "no debug group is open")
                };
                self.open_groups = open;
                Op::PopDebugGroup
            }
        };
        self.submission.ops.push(op);
        Ok(())
    }

    fn launches(&mut self, part: u64, dispatches: &mut Vec<Dispatch>) -> Result<()> {
        let mut rest = self.part(part)?;
        while !rest.is_empty() {
            let (Launch { bind_group, workgroups, label }, after) = decode(rest)?;
            rest = after;
            self.add_weight(1)?;
            if workgroups.iter().any(|&count| u64::from(count) > MAX_WORKGROUPS) {
                refuse!(
                    Type,
                    "a dispatch has {workgroups:?} workgroups, and the limit of each is {MAX_WORKGROUPS}"
                );
            }
            let group = self.objects.bind_group(bind_group)?;
            if self.held_groups.insert(bind_group) {
                group.loans.iter().try_for_each(|loan| self.use_loan(loan))?;
                self.submission.memory.extend_from_slice(&group.memory);
                self.submission.held.push(ClientObject::BindGroup(group.clone()));
            }
            if self.store.gpu.capabilities.empty_dispatches || !workgroups.contains(&0) {
                let (pipeline, bind_group) = (group.pipeline.compiled.object.clone(), group.object.clone());
                dispatches.push(Dispatch { pipeline, bind_group, workgroups, label: label.map(Arc::from) });
            }
        }
        Ok(())
    }

    fn use_loan(&mut self, loan: &Loan) -> Result<()> {
        self.submission.lent.push(loan.resource()?.clone());
        Ok(())
    }

    /// Checks and pins the source or the destination of a transfer.
    fn range(&mut self, span: Span, is_written: bool) -> Result<Range> {
        let extent = self.objects.buffer(span.buffer)?;
        let start = extent.locate_copy(span.offset, span.size, is_written)?;
        extent.loan.iter().try_for_each(|loan| self.use_loan(loan))?;
        self.submission.held.push(ClientObject::Buffer(extent.clone()));
        Ok(self.pin(extent.buffer.resource.pin()?, start, span.size))
    }

    fn pin(&mut self, memory: Arc<Memory>, offset: u64, size: u64) -> Range {
        let range = memory.range(offset, size);
        self.submission.memory.push(memory);
        range
    }

    fn copy(&mut self, from: Span, to: Span) -> Result<Op> {
        let Range { buffer: destination, offset, size } = self.range(to, true)?;
        if let Ok(timestamps) = self.objects.timestamp_buffer(from.buffer) {
            timestamps.check_written(from.offset, size)?;
            self.submission.held.push(ClientObject::TimestampBuffer(timestamps.clone()));
            let source = Range { buffer: timestamps.object.clone(), offset: from.offset, size };
            return Ok(Op::Copy { source, destination, offset });
        }
        let mut source = self.range(from, false)?;
        let (reader, writer) = (self.objects.buffer(from.buffer)?, self.objects.buffer(to.buffer)?);
        if reader.buffer.resource.memory_key() == writer.buffer.resource.memory_key() {
            if reader.loan.is_none() {
                refuse!(Type, "a copy has one buffer as its source and its destination");
            }
            // Two loans may lie in one buffer without the client knowing. Devices do not copy within a
            // buffer, so this goes through a staging block. The submission keeps every block that a later
            // copy outgrows, so sizes are rounded up to powers of two to bound the total.
            let capacity = size.next_power_of_two().min(self.store.target().max_buffer_bytes & !3);
            let detour = self.pin(self.store.block(self.queue, Block::Staging(0), capacity)?, 0, size);
            self.submission.ops.push(Op::Copy { source, destination: detour.buffer.clone(), offset: 0 });
            source = detour;
        }
        Ok(Op::Copy { source, destination, offset })
    }

    /// Returns the texture, after checking that rows of `row_bytes` can be copied to this rectangle of it.
    fn texture_region(
        &mut self,
        id: Id,
        plane: u8,
        row_bytes: u32,
        origin: [u32; 2],
        size: [u32; 2],
    ) -> Result<Object> {
        let texture = self.objects.texture(id)?;
        let memory = texture.resource(plane, true)?.pin()?;
        let format = texture.terms.format.and_then(|format| format.0.planes().nth(plane.into()));
        let Some(format) = format.filter(|_| texture.terms.copy_destination) else {
            refuse!(Type, "the texture cannot be the destination of a copy")
        };
        // Chroma has half the resolution, rounded up.
        let plane_size = texture.terms.size.map(|side| side.div_ceil(1 << plane));
        let fits = |axis: usize| {
            size[axis] > 0 && origin[axis].checked_add(size[axis]).is_some_and(|end| end <= plane_size[axis])
        };
        if !(fits(0) && fits(1)) {
            refuse!(Type, "{size:?} texels at {origin:?} do not fit in a texture of {plane_size:?}");
        }
        if !row_bytes.is_multiple_of(ROW_ALIGNMENT) || row_bytes / format.texel_bytes() < size[0] {
            refuse!(Type, "rows of {row_bytes} bytes are unaligned, or too short for {} texels", size[0]);
        }
        self.use_loan(&texture.loan)?;
        self.submission.held.push(ClientObject::Texture(texture.clone()));
        Ok(self.pin(memory, 0, 0).buffer)
    }

    fn write_queries(&mut self, id: Id, first: u32) -> Result<(Object, u32)> {
        let set = self.objects.query_set(id)?;
        match set.written.lock().get_mut(first as usize..).and_then(<[bool]>::first_chunk_mut) {
            Some(pair) => *pair = [true; 2],
            None => refuse!(Type, "the query set has no two queries from {first}"),
        }
        self.submission.held.push(ClientObject::QuerySet(set.clone()));
        Ok((set.object.clone(), first))
    }

    fn resolve(&mut self, id: Id, first: u32, count: u32, destination: Id) -> Result<Op> {
        let (set, buffer) = (self.objects.query_set(id)?, self.objects.timestamp_buffer(destination)?);
        let written = set.written.lock();
        let queries = written.get(first as usize..).and_then(|rest| rest.get(..count as usize));
        if queries.is_none_or(|queries| queries.contains(&false)) {
            refuse!(Type, "not all of the {count} queries from {first} have been written");
        }
        let size = u64::from(count) * QUERY_BYTES;
        check_span(0, size, buffer.size)?;
        buffer.written.fetch_max(size, Relaxed);
        self.submission
            .held
            .extend([ClientObject::QuerySet(set.clone()), ClientObject::TimestampBuffer(buffer.clone())]);
        Ok(Op::ResolveTimestamps {
            query_set: set.object.clone(),
            first,
            count,
            destination: buffer.object.clone(),
        })
    }
}

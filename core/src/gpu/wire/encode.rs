//! Turns a submit's commands into parts, of which only the new ones are sent.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde_bytes::Bytes;

use super::Parts;
use super::client::id_of;
use super::protocol::{Command, Launch, MAX_MESSAGE_BYTES, MAX_WEIGHT, Request, Span};
use super::transport::append;
use crate::Result;
use crate::error::refuse;
use crate::gpu::{Dispatches, Op, Range};

/// The most that a part adds to a message besides its bytes, with room for the message's own header.
const PART_HEADER_BYTES: usize = 16;

/// The parts that the server has.
#[derive(Default)]
pub(super) struct SentParts {
    parts: Parts,
    numbers: FxHashMap<Arc<[u8]>, u64>,
}

impl SentParts {
    /// Encodes `ops` as a request, and passes it to `send`. A refusal leaves the parts as they were.
    pub fn submit<T>(&mut self, ops: &[Op], send: impl FnOnce(&Request<'_>) -> Result<T>) -> Result<T> {
        let mut draft = Draft { sent: self, new_parts: Vec::new(), weight: 0, bytes: 0 };
        let mut encoded = Vec::new();
        for op in ops {
            let command = draft.command(op)?;
            draft.weight += command.weight();
            append(&mut encoded, &command);
        }
        let commands = draft.number(encoded);
        let Draft { new_parts, weight, bytes, .. } = draft;
        if weight > MAX_WEIGHT || bytes > MAX_MESSAGE_BYTES {
            refuse!(
                Type,
                "a submit over the wire is limited to {MAX_WEIGHT} dispatches and {MAX_MESSAGE_BYTES} bytes, but this \
                 one counts as {weight} and has {bytes}: divide it"
            );
        }
        let result = send(&Request::Submit {
            new_parts: new_parts.iter().map(|part| Bytes::new(part)).collect(),
            commands,
        });
        for part in new_parts {
            self.numbers.insert(part.clone(), self.parts.next_number());
            self.parts.push(part);
        }
        self.parts.trim(|part| _ = self.numbers.remove(part));
        result
    }
}

/// A submit while it is encoded.
struct Draft<'a> {
    sent: &'a SentParts,
    new_parts: Vec<Arc<[u8]>>,
    weight: usize,
    bytes: usize,
}

impl Draft<'_> {
    fn number(&mut self, part: Vec<u8>) -> u64 {
        self.bytes += part.len() + PART_HEADER_BYTES;
        self.sent.numbers.get(part.as_slice()).copied().unwrap_or_else(|| {
            self.new_parts.push(part.into());
            self.sent.parts.next_number() + self.new_parts.len() as u64 - 1
        })
    }

    fn dispatches(&mut self, dispatches: &Dispatches) -> Result<u64> {
        let mut encoded = Vec::new();
        for dispatch in dispatches.iter() {
            let (bind_group, label) = (id_of(&dispatch.bind_group)?, dispatch.label.as_deref());
            append(&mut encoded, &Launch { bind_group, workgroups: dispatch.workgroups, label });
        }
        self.weight += dispatches.len();
        Ok(self.number(encoded))
    }

    fn command<'o>(&mut self, op: &'o Op) -> Result<Command<'o>> {
        Ok(match op {
            Op::Pass(pass) => Command::Pass {
                groups: pass.groups.iter().map(|group| &**group).collect(),
                parts: pass.dispatches.iter().map(|part| self.dispatches(part)).collect::<Result<_>>()?,
                timestamps: match &pass.timestamps {
                    Some((query_set, first)) => Some((id_of(query_set)?, *first)),
                    None => None,
                },
            },
            &Op::Copy { ref source, ref destination, offset } => {
                Command::Copy { source: span(source)?, destination: id_of(destination)?, offset }
            }
            &Op::CopyToTexture { ref source, row_bytes, ref texture, plane, origin, size } => {
                let (source, texture) = (id_of(source)?, id_of(texture)?);
                Command::CopyToTexture { source, row_bytes, texture, plane: plane as u8, origin, size }
            }
            &Op::ResolveTimestamps { ref query_set, first, count, ref destination } => {
                let (query_set, destination) = (id_of(query_set)?, id_of(destination)?);
                Command::ResolveTimestamps { query_set, first, count, destination }
            }
            Op::Clear(range) => Command::Clear(span(range)?),
            Op::PushDebugGroup(label) => Command::PushDebugGroup(label),
            Op::PopDebugGroup => Command::PopDebugGroup,
            Op::Download { .. } => unreachable!("a download is submitted alone"),
            Op::Update { .. } => unreachable!("the wire has no inline writes"),
        })
    }
}

pub(super) fn span(range: &Range) -> Result<Span> {
    Ok(Span { buffer: id_of(&range.buffer)?, offset: range.offset, size: range.size })
}

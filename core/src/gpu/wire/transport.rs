//! The caller's stream of bytes, and its division into messages.
//!
//! A message is its length, as four little-endian bytes, and then that many bytes in postcard's format.

use std::io;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::protocol::MAX_MESSAGE_BYTES;
use crate::error::refuse;
use crate::{Error, ErrorKind, Result};

/// One end of a reliable, ordered stream of bytes in both directions.
///
/// Each method waits at most `timeout`, which is short and may be zero. Its result is that of [`io::Write::write`] or
/// [`io::Read::read`]: the number of bytes moved, 0 if the stream is closed, and an error of the kind `WouldBlock`,
/// `TimedOut` or `Interrupted` if none could be moved in time. A `send` may overlap a `receive`, but never another
/// `send`. Neither may call the library.
pub trait Transport: Send + Sync {
    fn send(&self, bytes: &[u8], timeout: Duration) -> io::Result<usize>;
    fn receive(&self, bytes: &mut [u8], timeout: Duration) -> io::Result<usize>;
}

const LENGTH_BYTES: usize = 4;
/// The least room that a transport is given to receive into.
const RECEIVE_BYTES: usize = 64 << 10;

fn moved(result: io::Result<usize>, most: usize) -> Result<usize> {
    use io::ErrorKind::{Interrupted, TimedOut, WouldBlock};
    match result {
        Ok(0) => refuse!(InvalidState, "the connection is broken: the transport is closed"),
        Ok(count) if count <= most => Ok(count),
        Ok(count) => refuse!(Type, "the transport claims to have moved {count} of {most} bytes"),
        Err(cause) if matches!(cause.kind(), WouldBlock | TimedOut | Interrupted) => Ok(0),
        Err(cause) => refuse!(InvalidState, "the connection is broken: {cause}"),
    }
}

/// Bytes that have been received, and not yet decoded.
#[derive(Default)]
pub(crate) struct Inbox {
    bytes: Vec<u8>,
    start: usize,
    end: usize,
}

impl Inbox {
    /// Receives once, and returns whether any bytes came. Memory grows with the bytes received, never with
    /// the length that a message claims.
    pub fn fill(&mut self, transport: &dyn Transport, timeout: Duration) -> Result<bool> {
        if self.start > 0 {
            self.bytes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
        if self.bytes.len() < self.end + RECEIVE_BYTES {
            self.bytes.resize(self.end + RECEIVE_BYTES, 0);
        }
        let room = &mut self.bytes[self.end..];
        let count = moved(transport.receive(room, timeout), room.len())?;
        self.end += count;
        Ok(count > 0)
    }

    /// The next message, once all of it is here.
    pub fn take<'a, T: Deserialize<'a>>(&'a mut self) -> Result<Option<T>> {
        let Some((length, rest)) = self.bytes[self.start..self.end].split_first_chunk() else {
            return Ok(None);
        };
        let length = u32::from_le_bytes(*length) as usize;
        if length > MAX_MESSAGE_BYTES {
            refuse!(
                Type,
                "a message is oversized: it has {length} bytes, and the limit is {MAX_MESSAGE_BYTES}"
            );
        }
        let Some(message) = rest.get(..length) else { return Ok(None) };
        self.start += LENGTH_BYTES + length;
        match decode(message)? {
            (message, []) => Ok(Some(message)),
            (_, extra) => refuse!(Type, "a message is malformed: {} bytes follow its end", extra.len()),
        }
    }
}

/// The first item in `bytes`, and the bytes after it.
pub(crate) fn decode<'a, T: Deserialize<'a>>(bytes: &'a [u8]) -> Result<(T, &'a [u8])> {
    postcard::take_from_bytes(bytes)
        .map_err(|cause| Error::new(ErrorKind::Type, format_args!("a message is malformed: {cause}")))
}

pub(crate) fn append(bytes: &mut Vec<u8>, item: &impl Serialize) {
    *bytes =
        postcard::to_extend(item, std::mem::take(bytes)).expect("the protocol's types can be serialised");
}

/// Messages that the transport has yet to take.
#[derive(Default)]
pub(crate) struct Outbox {
    bytes: Vec<u8>,
    sent: usize,
}

impl Outbox {
    pub fn push(&mut self, message: &impl Serialize) {
        let start = self.bytes.len();
        self.bytes.extend([0; LENGTH_BYTES]);
        append(&mut self.bytes, message);
        let length = (self.bytes.len() - start - LENGTH_BYTES) as u32;
        self.bytes[start..start + LENGTH_BYTES].copy_from_slice(&length.to_le_bytes());
    }

    pub fn unsent_bytes(&self) -> usize {
        self.bytes.len() - self.sent
    }

    /// Sends once, and returns whether any bytes went.
    pub fn send(&mut self, transport: &dyn Transport, timeout: Duration) -> Result<bool> {
        let unsent = &self.bytes[self.sent..];
        let count = if unsent.is_empty() { 0 } else { moved(transport.send(unsent, timeout), unsent.len())? };
        self.sent += count;
        if self.unsent_bytes() == 0 {
            self.bytes.clear();
            self.sent = 0;
        }
        Ok(count > 0)
    }
}

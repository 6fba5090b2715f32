//! Decodes a file as it is read, so that each tensor gets an allocation of its own. A build can then
//! free each weight as soon as it is on the device.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};

use bytes::{Buf, Bytes};

/// The next `length` bytes, in an allocation that may fail without aborting.
pub fn read_exactly(reader: impl Read, length: u64) -> io::Result<Bytes> {
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length.try_into().unwrap_or(usize::MAX))?;
    match reader.take(length).read_to_end(&mut bytes)? as u64 == length {
        true => Ok(bytes.into()),
        false => Err(io::ErrorKind::UnexpectedEof.into()),
    }
}

/// A file as a [`Buf`]. That trait cannot fail, so after an error the rest reads as zeros, which no
/// protobuf message begins with.
pub struct Stream {
    reader: BufReader<File>,
    remaining: usize,
    error: Option<io::Error>,
}

impl Stream {
    pub fn new(file: File, length: usize) -> Self {
        let mut stream = Self { reader: BufReader::new(file), remaining: length, error: None };
        stream.consume(0, |_| Ok(()));
        stream
    }

    /// The first error of reading.
    pub fn finish(self) -> io::Result<()> {
        self.error.map_or(Ok(()), Err)
    }

    /// Runs `read`, which takes `count` bytes, and refills the buffer.
    fn consume<T: Default>(
        &mut self,
        count: usize,
        read: impl FnOnce(&mut BufReader<File>) -> io::Result<T>,
    ) -> T {
        self.remaining = self.remaining.saturating_sub(count);
        if self.error.is_some() {
            return T::default();
        }
        let result = read(&mut self.reader).and_then(|value| match self.reader.fill_buf()? {
            [] if self.remaining > 0 => Err(io::ErrorKind::UnexpectedEof.into()),
            _ => Ok(value),
        });
        result.map_err(|error| self.error = Some(error)).unwrap_or_default()
    }
}

impl Buf for Stream {
    fn remaining(&self) -> usize {
        self.remaining
    }

    fn chunk(&self) -> &[u8] {
        let buffered = if self.error.is_some() { &[0; 64] } else { self.reader.buffer() };
        &buffered[..buffered.len().min(self.remaining)]
    }

    fn advance(&mut self, count: usize) {
        self.consume(count, |reader| reader.seek_relative(count as i64));
    }

    fn copy_to_bytes(&mut self, length: usize) -> Bytes {
        self.consume(length, |reader| read_exactly(reader, length as u64))
    }
}

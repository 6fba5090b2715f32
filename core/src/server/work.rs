//! A client's work on the host's queue, from its start until the client has heard of its end.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use serde_bytes::Bytes;

use super::ServerShared;
use super::commands::CheckedSubmission;
use super::objects::{ClientObject, Extent};
use crate::Result;
use crate::gpu::wire::Outbox;
use crate::gpu::wire::protocol::{MAX_WEIGHT, PIECE_BYTES, Response};
use crate::runtime::{Download, Point};

/// Writes become a submission of their own once they hold this much staging memory, or are this many.
const MAX_STAGED_BYTES: usize = 4 << 20;
const MAX_STAGED_WRITES: usize = 128;
/// While more than this many bytes are being read, the next request waits.
const MAX_READ_BYTES: u64 = 16 << 20;

struct InFlight {
    point: Point,
    /// The client's serial number. Absent for writes that were submitted on their own.
    serial: Option<u64>,
    /// For a read, its download and its size.
    read: Option<(Download, u64)>,
    weight: usize,
    _held: Vec<ClientObject>,
}

/// The bytes of a finished read, while they are sent.
struct Delivery {
    serial: u64,
    data: Vec<u8>,
    sent: usize,
}

pub(super) struct Work {
    shared: Arc<ServerShared>,
    in_flight: VecDeque<InFlight>,
    delivery: Option<Delivery>,
    last_serial: u64,
    /// The destinations of the writes that the next submission will carry.
    staged: Vec<ClientObject>,
    staged_bytes: usize,
}

impl Work {
    pub fn new(shared: Arc<ServerShared>) -> Self {
        Self {
            shared,
            in_flight: VecDeque::new(),
            delivery: None,
            last_serial: 0,
            staged: Vec::new(),
            staged_bytes: 0,
        }
    }

    pub fn is_idle(&self) -> bool {
        self.in_flight.is_empty() && self.delivery.is_none()
    }

    pub fn has_room(&self) -> bool {
        let reads = self.in_flight.iter().filter_map(|work| work.read.as_ref());
        self.in_flight.len() < self.shared.max_in_flight
            && self.in_flight.iter().map(|work| work.weight).sum::<usize>() <= MAX_WEIGHT
            && reads.map(|(_, size)| size).sum::<u64>() <= MAX_READ_BYTES
    }

    pub fn write(&mut self, extent: &Arc<Extent>, offset: u64, data: &[u8]) -> Result<()> {
        let start = extent.locate_copy(offset, (data.len() as u64).next_multiple_of(4), true)?;
        self.shared.queue.write_for_client(&extent.buffer, start, data)?;
        self.staged.push(ClientObject::Buffer(extent.clone()));
        self.staged_bytes += data.len();
        if self.staged_bytes >= MAX_STAGED_BYTES || self.staged.len() >= MAX_STAGED_WRITES {
            self.flush_writes()?;
        }
        Ok(())
    }

    pub fn flush_writes(&mut self) -> Result<()> {
        if !self.staged.is_empty() {
            let point = self.shared.queue.flush_writes()?;
            let _held = self.take_staged();
            self.in_flight.extend(point.map(|point| InFlight {
                point,
                serial: None,
                read: None,
                weight: 0,
                _held,
            }));
            self.publish_count();
        }
        Ok(())
    }

    pub fn read(&mut self, extent: &Arc<Extent>, offset: u64, size: u64) -> Result<()> {
        let start = extent.locate_copy(offset, size, false)?;
        let download = self.shared.queue.download_for_client(&extent.buffer, start, size)?;
        self.start(download.point, Some((download, size)), 0, vec![ClientObject::Buffer(extent.clone())]);
        Ok(())
    }

    pub fn submit(
        &mut self,
        CheckedSubmission { ops, memory, lent, held, weight }: CheckedSubmission,
    ) -> Result<()> {
        let point = self.shared.queue.submit_for_client(ops, memory, &lent)?;
        self.start(point, None, weight, held);
        Ok(())
    }

    fn start(
        &mut self,
        point: Point,
        read: Option<(Download, u64)>,
        weight: usize,
        mut held: Vec<ClientObject>,
    ) {
        held.append(&mut self.take_staged());
        self.last_serial += 1;
        self.in_flight.push_back(InFlight {
            point,
            serial: Some(self.last_serial),
            read,
            weight,
            _held: held,
        });
        self.publish_count();
    }

    fn take_staged(&mut self) -> Vec<ClientObject> {
        self.staged_bytes = 0;
        std::mem::take(&mut self.staged)
    }

    /// Makes the number of submissions in flight visible to the host's other threads.
    fn publish_count(&self) {
        self.shared.in_flight.store(self.in_flight.len(), Relaxed);
    }

    /// Waits at most `timeout` for the oldest submission.
    pub fn wait(&self, timeout: Duration) -> Result<bool> {
        self.in_flight.front().map_or(Ok(false), |oldest| self.shared.queue.reaches(oldest.point, timeout))
    }

    /// Writes the next reply about work that is done, and returns whether there was any such work.
    pub fn retire(&mut self, outbox: &mut Outbox) -> Result<bool> {
        if let Some(Delivery { serial, data, sent }) = &mut self.delivery {
            let piece = &data[*sent..data.len().min(*sent + PIECE_BYTES)];
            outbox.push(&Response::Data { serial: *serial, data: Bytes::new(piece) });
            *sent += piece.len();
            if *sent == data.len() {
                outbox.push(&Response::Done(*serial));
                self.delivery = None;
            }
            return Ok(true);
        }
        if !self.wait(Duration::ZERO)? {
            return Ok(false);
        }
        match self.in_flight.pop_front() {
            Some(InFlight { serial: Some(serial), read: Some((download, size)), .. }) => {
                self.delivery = Some(Delivery { serial, data: download.into_bytes(size)?, sent: 0 });
            }
            Some(InFlight { serial: Some(serial), .. }) => outbox.push(&Response::Done(serial)),
            _ => {}
        }
        self.publish_count();
        Ok(true)
    }

    /// Leaves what is unfinished to the host's context, which frees it in time.
    pub fn abandon(&mut self) {
        // A failure means that the context is lost, which frees everything.
        let _ = self.flush_writes();
        self.in_flight.clear();
        self.publish_count();
    }
}

//! The server of the wire, which runs a client's commands on the host's context.
//!
//! It trusts nothing that it receives. A back end takes its commands unchecked, and on an adopted Vulkan device not even
//! wgpu-core sees them, so all that a device requires is checked here. The rules that keep a client to its own data:
//!
//! - An id is looked up only in the client's own table, and every range is checked against its buffer or its loan.
//! - Every buffer starts as zeros, and is never recycled.
//! - What a shader writes is learnt from the shader, and it is compiled with runtime checks.
//! - What the client has released counts against its quota until nothing uses it.

mod bind_group;
mod commands;
mod connection;
mod dialect;
mod loans;
mod objects;
mod shader;
#[cfg(test)]
mod tests;
mod work;

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::error::{contain_panic, refuse};
use crate::gpu::Transport;
use crate::gpu::wire::{Cost, Quota};
use crate::resource::{Buffer, Named, Texture};
use crate::runtime::{Context, Queue};
use crate::{Error, ErrorKind, Result};
use connection::{Connection, StepOutcome};
use loans::Loans;

/// The longest wait in the transport, and so the longest that a server takes to notice that it is destroyed.
const WAIT_SLICE: Duration = Duration::from_millis(20);
/// How long after its timeout `serve` goes on with requests that have already arrived.
const OVERTIME: Duration = Duration::from_millis(5);

/// Where a client's work runs, and how much it may hold.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct WireServerSettings {
    /// Names the client in errors.
    pub label: String,
    /// The queue of the host's context that runs all of the client's queues. It must own what is lent.
    pub queue: usize,
    /// The bytes of the client's buffers, weights and scratch memory. Loans do not count.
    pub max_memory_size: u64,
    /// Buffers, bind groups, query sets and loans count as one each, and a pipeline as one for each KiB of its shader.
    pub max_object_count: u64,
    /// With this many submissions unfinished, the server reads no further request.
    pub max_in_flight: usize,
}

impl Default for WireServerSettings {
    fn default() -> Self {
        Self {
            label: String::new(),
            queue: 0,
            max_memory_size: 2 << 30,
            max_object_count: 32_768,
            max_in_flight: 16,
        }
    }
}

/// What a client holds, as [`WireServerSettings`] counts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct WireUsage {
    pub memory_size: u64,
    pub object_count: u64,
    pub in_flight: usize,
}

/// What a client may do with a loan. It can always read it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LoanAccess {
    #[default]
    ReadOnly,
    Writable,
}

/// Serves one client. A context can have any number of servers. Dropping one destroys it.
pub struct WireServer {
    label: String,
    shared: Arc<ServerShared>,
    /// The connection, or how it has ended.
    state: Mutex<ConnectionState>,
    is_destroyed: AtomicBool,
}

/// The part of a server that the host can use while another thread is serving.
struct ServerShared {
    queue: Queue,
    quota: Arc<Quota>,
    loans: Loans,
    max_in_flight: usize,
    in_flight: AtomicUsize,
}

enum ConnectionState {
    Open(Box<Connection>),
    Ended(Result<()>),
}

impl Context {
    /// A server for the client at the other end of `transport`, which is dropped when the client ends.
    pub fn create_wire_server(
        &self,
        transport: impl Transport + 'static,
        settings: &WireServerSettings,
    ) -> Result<WireServer> {
        self.store().gpu.check()?;
        if settings.max_in_flight == 0 {
            refuse!(Type, "the limit of submissions in flight is 0, but must be positive");
        }
        let shared = Arc::new(ServerShared {
            queue: self.queue(settings.queue)?,
            quota: Quota::new(Cost { bytes: settings.max_memory_size, objects: settings.max_object_count }),
            loans: Loans::default(),
            max_in_flight: settings.max_in_flight,
            in_flight: 0.into(),
        });
        let state = ConnectionState::Open(Box::new(Connection::new(shared.clone(), Box::new(transport))));
        Ok(WireServer {
            label: settings.label.clone(),
            shared,
            state: state.into(),
            is_destroyed: false.into(),
        })
    }
}

impl WireServer {
    pub fn label(&self) -> &str {
        &self.label
    }

    /// Runs the client's requests on this thread, which needs a stack of 1 MiB, or of 8 MiB if it has to
    /// compile shaders because the context has no other thread. With a timeout of zero it runs those that
    /// have arrived.
    ///
    /// Returns `false` after `timeout`, and `true` once the client has destroyed its context. An error says
    /// why the client was ended. After `true` or an error, all that the client held is released, and later
    /// calls return the same.
    pub fn serve(&self, timeout: Duration) -> Result<bool> {
        let Some(mut state) = self.state.try_lock() else {
            refuse!(InvalidState, "the server of {} is in use on another thread", self.client());
        };
        if let ConnectionState::Open(connection) = &mut *state
            && let Some(outcome) = contain_panic(|| self.run(connection, timeout)).flatten().transpose()
        {
            self.end(&mut state, outcome);
        }
        let result = match &*state {
            ConnectionState::Open(_) => Ok(false),
            ConnectionState::Ended(outcome) => outcome.clone().map(|()| true),
        };
        drop(state);
        self.end_if_destroyed();
        result
    }

    /// Serves until the client leaves. Returns `None` if the time runs out first.
    fn run(&self, connection: &mut Connection, timeout: Duration) -> Result<Option<()>> {
        let start = Instant::now();
        while !self.is_destroyed.load(Ordering::SeqCst) {
            let deadline = match connection.step(timeout.saturating_sub(start.elapsed()).min(WAIT_SLICE))? {
                StepOutcome::Left => return Ok(Some(())),
                StepOutcome::Busy => timeout.saturating_add(OVERTIME),
                StepOutcome::Idle => timeout,
            };
            if start.elapsed() >= deadline {
                return Ok(None);
            }
        }
        Err(destroyed())
    }

    /// Lets the client borrow `bytes` of `buffer` by `name`. The range must start at a multiple of the
    /// target's `offset_alignment`, consist of whole words, and overlap no other loan to this client.
    pub fn lend_buffer(
        &self,
        name: &str,
        buffer: &Buffer,
        bytes: Range<u64>,
        access: LoanAccess,
    ) -> Result<()> {
        self.shared.loans.lend_buffer(self.shared.queue.context().store(), name, buffer, bytes, access)
    }

    /// Lets the client borrow `texture` by `name`.
    pub fn lend_texture(&self, name: &str, texture: &Texture, access: LoanAccess) -> Result<()> {
        self.shared.loans.lend_texture(self.shared.queue.context().store(), name, texture, access)
    }

    /// Takes a loan back, and frees its name. A client that uses it in any later request is ended.
    pub fn revoke_loan(&self, name: &str) -> Result<()> {
        self.shared.loans.revoke(name)
    }

    pub fn usage(&self) -> WireUsage {
        let Cost { bytes, objects } = self.shared.quota.used();
        WireUsage {
            memory_size: bytes,
            object_count: objects,
            in_flight: self.shared.in_flight.load(Ordering::Relaxed),
        }
    }

    /// Ends the client, and releases what it holds once its work is done. It waits for nothing: if another
    /// thread is in [`Self::serve`], that thread ends the client.
    pub fn destroy(&self) {
        self.is_destroyed.store(true, Ordering::SeqCst);
        self.end_if_destroyed();
    }

    fn end_if_destroyed(&self) {
        if self.is_destroyed.load(Ordering::SeqCst)
            && let Some(mut state) = self.state.try_lock()
        {
            self.end(&mut state, Err(destroyed()));
        }
    }

    fn end(&self, state: &mut ConnectionState, outcome: Result<()>) {
        let ConnectionState::Open(connection) = state else { return };
        connection.close(outcome.as_ref().err());
        self.shared.loans.close();
        let name =
            |cause: Error| Error::new(cause.kind(), format_args!("{} is ended: {cause}", self.client()));
        *state = ConnectionState::Ended(outcome.map_err(name));
    }

    fn client(&self) -> Named<'_> {
        Named("client", &self.label)
    }
}

fn destroyed() -> Error {
    Error::new(ErrorKind::InvalidState, "the host has destroyed the server")
}

impl Drop for WireServer {
    fn drop(&mut self) {
        self.destroy();
    }
}

impl fmt::Debug for WireServer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "server of {}", self.client())
    }
}

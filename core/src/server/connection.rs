//! One client's requests, in their order.

use std::sync::Arc;
use std::time::Duration;

use super::ServerShared;
use super::commands::CheckedSubmission;
use super::objects::ClientObjects;
use super::shader::Compilations;
use super::work::Work;
use crate::error::refuse;
use crate::gpu::wire::protocol::{
    Format, Id, MAX_WEIGHT, NewObject, Request, Response, VERSION, Welcome, shortened,
};
use crate::gpu::wire::{Inbox, Outbox, Parts, Transport};
use crate::{Error, Result};

/// How long a wait for the device or the compiler keeps the server from looking for requests.
const BUSY_SLICE: Duration = Duration::from_micros(500);
/// The limit on the length of an error message, which may quote the client's text.
const MAX_CAUSE_BYTES: usize = 2048;

pub(super) enum StepOutcome {
    /// Something was done, and more may be waiting.
    Busy,
    Idle,
    Left,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    BeforeHello,
    Running,
    /// The client has said goodbye, and its work is not done.
    Leaving,
    Left,
}

pub(super) struct Connection {
    transport: Box<dyn Transport>,
    inbox: Inbox,
    client: ClientState,
}

/// What requests act on.
struct ClientState {
    shared: Arc<ServerShared>,
    phase: Phase,
    outbox: Outbox,
    objects: ClientObjects,
    parts: Parts,
    compilations: Compilations,
    work: Work,
}

impl Connection {
    pub fn new(shared: Arc<ServerShared>, transport: Box<dyn Transport>) -> Self {
        let client = ClientState {
            phase: Phase::BeforeHello,
            outbox: Outbox::default(),
            objects: ClientObjects::new(shared.clone()),
            parts: Parts::default(),
            compilations: Compilations::default(),
            work: Work::new(shared.clone()),
            shared,
        };
        Self { transport, inbox: Inbox::default(), client }
    }

    /// Does the next thing that can be done, or else waits for at most `timeout`. Nothing is read while a reply is
    /// unsent, so a client that does not listen stalls only itself.
    pub fn step(&mut self, timeout: Duration) -> Result<StepOutcome> {
        let Self { transport, inbox, client } = self;
        let outcome = |has_progressed| if has_progressed { StepOutcome::Busy } else { StepOutcome::Idle };
        client.shared.queue.context().store().gpu.check()?;
        if client.outbox.unsent_bytes() > 0 {
            return client.outbox.send(&**transport, timeout).map(outcome);
        }
        if client.phase == Phase::Left {
            return Ok(StepOutcome::Left);
        }
        if client.report_progress()? {
            return Ok(StepOutcome::Busy);
        }
        let has_room =
            client.phase != Phase::Leaving && client.work.has_room() && client.compilations.has_room();
        if has_room {
            if let Some(request) = inbox.take()? {
                return client.handle(request).map(|()| StepOutcome::Busy);
            }
            let is_idle = client.work.is_idle() && client.compilations.is_idle();
            if inbox.fill(&**transport, if is_idle { timeout } else { Duration::ZERO })? {
                return Ok(StepOutcome::Busy);
            }
        }
        let timeout = timeout.min(BUSY_SLICE);
        if !client.work.is_idle() {
            client.work.wait(timeout)?;
        } else if !client.compilations.is_idle() {
            client.compilations.wait(timeout);
        }
        Ok(StepOutcome::Idle)
    }

    #[cfg(test)]
    pub fn objects(&self) -> &ClientObjects {
        &self.client.objects
    }

    /// Sends `cause` to the client if that needs no waiting, and abandons the client's work.
    pub fn close(&mut self, cause: Option<&Error>) {
        let ClientState { outbox, work, .. } = &mut self.client;
        if let Some(cause) = cause {
            outbox.push(&Response::End(shortened(cause.message(), MAX_CAUSE_BYTES).to_owned()));
            while outbox.send(&*self.transport, Duration::ZERO) == Ok(true) {}
        }
        work.abandon();
    }
}

impl ClientState {
    /// Queues the response for a compilation or a submission that has finished. Returns whether anything had.
    fn report_progress(&mut self) -> Result<bool> {
        if let Some((id, compiled)) = self.compilations.take_finished() {
            let result = self.objects.finish_pipeline(id, compiled).map(|()| None);
            self.outbox.push(&Response::Created { id, result: result.map_err(|error| brief(error).into()) });
            return Ok(true);
        }
        if self.phase == Phase::Leaving && self.work.is_idle() {
            self.outbox.push(&Response::Farewell);
            self.phase = Phase::Left;
            return Ok(true);
        }
        self.work.retire(&mut self.outbox)
    }

    fn handle(&mut self, request: Request<'_>) -> Result<()> {
        match (self.phase, request) {
            (Phase::BeforeHello, Request::Hello { version }) => self.greet(version),
            (Phase::BeforeHello, _) => {
                refuse!(InvalidState, "a message is out of turn: the first must be a greeting")
            }
            (_, Request::Hello { .. }) => {
                refuse!(InvalidState, "a message is out of turn: it is a second greeting")
            }
            (_, Request::Create { id, wants_answer, object }) => self.create(id, wants_answer, object),
            (_, Request::Release(id)) => self.objects.release(id),
            (_, Request::Write { buffer, offset, data }) => {
                self.work.write(self.objects.buffer(buffer)?, offset, data)
            }
            (_, Request::Read(span)) => {
                self.work.read(self.objects.buffer(span.buffer)?, span.offset, span.size)
            }
            (_, Request::Submit { new_parts, commands }) => {
                if new_parts.len() > MAX_WEIGHT {
                    refuse!(Type, "a submit is oversized: it has {} new parts", new_parts.len());
                }
                new_parts.into_iter().for_each(|part| self.parts.push(part[..].into()));
                let submission =
                    CheckedSubmission::check(&self.shared, &self.objects, &self.parts, commands)?;
                self.parts.trim(|_| {});
                self.work.submit(submission)
            }
            (_, Request::Goodbye) => {
                self.phase = Phase::Leaving;
                self.work.flush_writes()
            }
        }
    }

    fn greet(&mut self, version: &str) -> Result<()> {
        if version != VERSION {
            refuse!(
                NotSupported,
                "the client is {:?}, but the server is {VERSION:?}: give both the same version of the library",
                shortened(version, 64)
            );
        }
        let capabilities = &self.shared.queue.context().store().gpu.capabilities;
        self.outbox.push(&Response::Welcome(Box::new(Welcome {
            info: capabilities.info.clone(),
            traits: capabilities.traits.clone(),
            timestamp_period: capabilities.timestamp_period,
            storage_formats: capabilities.storage_formats.iter().copied().map(Format).collect(),
            empty_dispatches: capabilities.empty_dispatches,
            quota: self.shared.quota.limit,
        })));
        self.phase = Phase::Running;
        Ok(())
    }

    fn create(&mut self, id: Id, wants_answer: bool, object: NewObject<'_>) -> Result<()> {
        self.objects.check_unused(id)?;
        let result = match (self.shared.quota.charge(object.cost()), object) {
            (Err(error), _) => Err(error),
            (_, NewObject::Pipeline(_)) if !wants_answer => {
                refuse!(InvalidState, "a message is out of turn: the client must wait for a pipeline")
            }
            (Ok(charge), NewObject::Pipeline(source)) => {
                self.objects.start_pipeline(id, charge);
                self.compilations.start(self.shared.queue.context(), id, &source);
                return Ok(());
            }
            (Ok(charge), object) => self.objects.create(id, object, charge),
        };
        if !wants_answer {
            return result.map(drop);
        }
        self.outbox.push(&Response::Created { id, result: result.map_err(|error| brief(error).into()) });
        Ok(())
    }
}

fn brief(error: Error) -> Error {
    Error::new(error.kind(), shortened(error.message(), MAX_CAUSE_BYTES))
}

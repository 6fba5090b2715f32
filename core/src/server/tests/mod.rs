//! Clients that send what the library's own never would. Well-behaved ones are in `c-tests/wire`.

mod isolation;
mod messages;
mod shaders;
mod textures;

use std::collections::VecDeque;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use serde_bytes::Bytes;

use super::ConnectionState;
use super::commands::CheckedSubmission;
use crate::gpu::wire::protocol::{Response, *};
use crate::gpu::wire::{Inbox, Outbox, Parts};
use crate::kernel::Access;
use crate::*;

type Stream = Arc<Mutex<VecDeque<u8>>>;

/// It never waits, since one thread plays both ends.
struct End {
    outgoing: Stream,
    incoming: Stream,
}

impl Transport for End {
    fn send(&self, bytes: &[u8], _: Duration) -> io::Result<usize> {
        io::Write::write(&mut *self.outgoing.lock(), bytes)
    }

    fn receive(&self, bytes: &mut [u8], _: Duration) -> io::Result<usize> {
        match io::Read::read(&mut *self.incoming.lock(), bytes)? {
            0 => Err(io::ErrorKind::WouldBlock.into()),
            count => Ok(count),
        }
    }
}

/// The host's contexts: one whose commands wgpu-core validates, and one that takes raw Vulkan commands if it can.
fn hosts() -> [Context; 2] {
    let instance = Instance::default();
    [Ceiling::NONE, Ceiling { mapped_memory: false, ..Ceiling::NONE }].map(|ceiling| {
        instance.create_context(&ContextOptions { ceiling, queue_count: 2, ..Default::default() }).unwrap()
    })
}

fn filled(host: &Context, words: usize, value: u32) -> Buffer {
    let descriptor =
        BufferDescriptor { size: 4 * words as u64, readable: true, writable: true, ..Default::default() };
    let buffer = host.create_buffer(&descriptor).unwrap();
    host.write_buffer(&buffer, 0, bytemuck::cast_slice(&vec![value; words])).unwrap();
    buffer
}

fn contents(host: &Context, buffer: &Buffer) -> Vec<u32> {
    let mut words = vec![0; buffer.size() as usize / 4];
    host.read_buffer(buffer, 0, bytemuck::cast_slice_mut(&mut words)).unwrap();
    words
}

fn span(buffer: Id, offset: u64, size: u64) -> Span {
    Span { buffer, offset, size }
}

fn encoded<T: Serialize>(items: &[T]) -> Vec<u8> {
    items.iter().flat_map(|item| postcard::to_allocvec(item).unwrap()).collect()
}

/// A shader whose bindings are the arrays `a` and `b`.
fn kernel(declarations: &str, body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> a: array<u32>;
         @group(0) @binding(1) var<storage, read_write> b: array<u32>;
         {declarations}
         @compute @workgroup_size(1) fn main() {{ {body} }}"
    )
}

#[track_caller]
fn assert_says<T>(result: Result<T>, text: &str) {
    match result {
        Ok(_) => panic!("it was accepted, but should say {text:?}"),
        Err(error) => assert!(error.message().contains(text), "{error:?} should say {text:?}"),
    }
}

/// A client and its server. The error of a method is the answer to a creation, or else why the client was ended.
struct Hostile {
    server: WireServer,
    end: End,
    inbox: Inbox,
    next_id: Id,
    next_part: u64,
    last_serial: u64,
}

impl Hostile {
    fn before_hello(host: &Context, settings: &WireServerSettings) -> Self {
        let (requests, replies) = (Stream::default(), Stream::default());
        let end = End { outgoing: requests.clone(), incoming: replies.clone() };
        let server =
            host.create_wire_server(End { outgoing: replies, incoming: requests }, settings).unwrap();
        Self { server, end, inbox: Inbox::default(), next_id: 0, next_part: 0, last_serial: 0 }
    }

    fn with(host: &Context, settings: &WireServerSettings) -> Self {
        let mut client = Self::before_hello(host, settings);
        client.send(&Request::Hello { version: VERSION });
        client.wait(|reply| matches!(reply, Response::Welcome(_)).then_some(())).unwrap();
        client
    }

    fn new(host: &Context) -> Self {
        Self::with(host, &Default::default())
    }

    fn send(&self, request: &Request<'_>) {
        let mut outbox = Outbox::default();
        outbox.push(request);
        outbox.send(&self.end, Duration::ZERO).unwrap();
    }

    fn wait<T>(&mut self, mut find: impl FnMut(Response<'_>) -> Option<T>) -> Result<T> {
        loop {
            self.server.serve(Duration::from_micros(200))?;
            while self.inbox.fill(&self.end, Duration::ZERO).unwrap() {}
            while let Some(reply) = self.inbox.take().unwrap() {
                if let Some(found) = find(reply) {
                    return Ok(found);
                }
            }
        }
    }

    fn create(&mut self, object: NewObject<'_>) -> Result<Id> {
        self.next_id += 1;
        self.send(&Request::Create { id: self.next_id, wants_answer: true, object });
        self.wait(|reply| if let Response::Created { result, .. } = reply { Some(result) } else { None })??;
        Ok(self.next_id)
    }

    fn buffer(&mut self, size: u64) -> Id {
        self.create(NewObject::Buffer { label: "", size }).unwrap()
    }

    fn borrow(&mut self, name: &str) -> Id {
        self.create(NewObject::Loan { name }).unwrap()
    }

    fn pipeline_of(&mut self, wgsl: &str, bindings: &[Access]) -> Result<Id> {
        let bindings = bindings.iter().copied().map(Declared).collect();
        self.create(NewObject::Pipeline(Source {
            wgsl,
            bindings,
            uses_subgroups: false,
            stored_format: None,
        }))
    }

    fn pipeline(&mut self, wgsl: &str) -> Result<Id> {
        self.pipeline_of(wgsl, &[Access::ReadWrite; 2])
    }

    fn bind(&mut self, pipeline: Id, spans: &[Span]) -> Result<Id> {
        self.create(NewObject::BindGroup {
            pipeline,
            bindings: spans.iter().copied().map(WireBinding::Buffer).collect(),
        })
    }

    /// Sends the parts, of which the last has the commands.
    fn post(&mut self, parts: &[Vec<u8>]) {
        self.next_part += parts.len() as u64;
        self.last_serial += 1;
        let new_parts = parts.iter().map(|part| Bytes::new(part)).collect();
        self.send(&Request::Submit { new_parts, commands: self.next_part - 1 });
    }

    /// What the server would submit for these parts, of which the last has the commands.
    fn check(&self, parts: &[Vec<u8>]) -> CheckedSubmission {
        let mut kept = Parts::default();
        parts.iter().for_each(|part| kept.push(part[..].into()));
        let ConnectionState::Open(connection) = &*self.server.state.lock() else {
            panic!("the client has ended")
        };
        CheckedSubmission::check(&self.server.shared, connection.objects(), &kept, kept.next_number() - 1)
            .unwrap()
    }

    fn finish(&mut self) -> Result<()> {
        let serial = self.last_serial;
        self.wait(|reply| matches!(reply, Response::Done(done) if done == serial).then_some(()))
    }

    fn submit(&mut self, commands: &[Command<'_>]) -> Result<()> {
        self.post(&[encoded(commands)]);
        self.finish()
    }

    fn dispatch(&mut self, bind_group: Id, workgroups: [u32; 3]) -> Result<()> {
        let pass = Command::Pass { groups: Vec::new(), parts: vec![self.next_part], timestamps: None };
        self.post(&[encoded(&[Launch { bind_group, workgroups, label: None }]), encoded(&[pass])]);
        self.finish()
    }

    fn run(&mut self, wgsl: &str, a: Span, b: Span) -> Result<()> {
        let pipeline = self.pipeline(wgsl)?;
        let group = self.bind(pipeline, &[a, b])?;
        self.dispatch(group, [1; 3])
    }

    fn write(&mut self, buffer: Id, offset: u64, data: &[u8]) -> Result<()> {
        self.send(&Request::Write { buffer, offset, data: Bytes::new(data) });
        self.submit(&[])
    }

    fn read(&mut self, span: Span) -> Result<Vec<u32>> {
        let mut bytes = Vec::new();
        self.last_serial += 1;
        self.send(&Request::Read(span));
        self.wait(|reply| match reply {
            Response::Data { data, .. } => {
                bytes.extend_from_slice(data);
                None
            }
            _ => Some(()),
        })?;
        Ok(bytemuck::pod_collect_to_vec(&bytes))
    }
}

//! Messages that are malformed, oversized or out of turn, and the limits on what a client holds.

use super::*;

fn verdict(mut client: Hostile) -> Result<()> {
    let result = client.wait(|_| None);
    assert_eq!(client.server.usage(), WireUsage::default());
    // The client is told the same cause.
    while client.inbox.fill(&client.end, Duration::ZERO).unwrap() {}
    let told = std::iter::from_fn(|| match client.inbox.take().unwrap()? {
        Response::End(cause) => Some(Some(cause)),
        _ => Some(None),
    });
    assert_says(result.clone(), &told.last().flatten().unwrap());
    assert_eq!(client.server.serve(Duration::ZERO).map(drop), result);
    result
}

#[test]
fn a_bad_message_ends_its_client_alone() {
    let [host, _] = hosts();
    let mut bystander = Hostile::new(&host);
    let kept = bystander.buffer(4);
    bystander.write(kept, 0, &[7, 0, 0, 0]).unwrap();

    let bytes: [(&[u8], &str); 6] = [
        (&[0, 0, 0, 0], "malformed"),
        (&[1, 0, 0, 0, 99], "malformed"),
        (&[2, 0, 0, 0, 6, 0], "1 bytes follow its end"),
        (&[6, 0, 0, 0, 4, 0xff, 0xff, 0xff, 0xff, 0x0f], "malformed"),
        (&[1, 0, 0x40, 0], "oversized"),
        (&[0xff; 4], "oversized"),
    ];
    for (bytes, cause) in bytes {
        let client = Hostile::new(&host);
        client.end.send(bytes, Duration::ZERO).unwrap();
        assert_says(verdict(client), cause);
    }
    let unanswered = |id, object| Request::Create { id, wants_answer: false, object };
    let source = Source { wgsl: "", bindings: Vec::new(), uses_subgroups: false, stored_format: None };
    let requests = [
        (Request::Hello { version: VERSION }, "out of turn"),
        (Request::Submit { new_parts: Vec::new(), commands: 0 }, "out of turn"),
        (Request::Submit { new_parts: vec![Bytes::new(&[99])], commands: 0 }, "malformed"),
        (Request::Submit { new_parts: vec![Bytes::new(&[]); MAX_WEIGHT + 1], commands: 0 }, "oversized"),
        (Request::Release(2), "no object with the id 2"),
        (Request::Read(span(1, 2, 4)), "whole words"),
        (Request::Write { buffer: 1, offset: 0, data: Bytes::new(&[]) }, "whole words"),
        (unanswered(1, NewObject::Buffer { label: "", size: 4 }), "id 1 already"),
        (unanswered(2, NewObject::Buffer { label: "\x1b[2J", size: 6 }), "[\\u{1b}[2J]"),
        (unanswered(2, NewObject::Buffer { label: "", size: u64::MAX }), "allows the client"),
        (unanswered(2, NewObject::QuerySet { count: 0 }), "0 timestamp queries"),
        (unanswered(2, NewObject::TimestampBuffer { size: 1 << 20 }), "do not fit"),
        (unanswered(2, NewObject::BindGroup { pipeline: 1, bindings: Vec::new() }), "no pipeline"),
        (unanswered(2, NewObject::Pipeline(source)), "out of turn"),
    ];
    for (request, cause) in requests {
        let mut client = Hostile::new(&host);
        client.buffer(8);
        client.send(&request);
        assert_says(verdict(client), cause);
    }
    assert_eq!(bystander.read(span(kept, 0, 4)), Ok(vec![7]));
    assert_eq!(host.memory().buffers, 4);
}

#[test]
fn the_first_message_is_a_greeting_of_the_same_version() {
    let [host, _] = hosts();
    let first = [
        (Request::Goodbye, "out of turn"),
        (Request::Hello { version: "libwebnn 0.0.1" }, "\"libwebnn 0.0.1\", but the server is \"libwebnn"),
    ];
    for (request, cause) in first {
        let client = Hostile::before_hello(&host, &Default::default());
        client.send(&request);
        assert_says(verdict(client), cause);
    }
}

#[test]
fn commands_that_a_device_would_refuse_never_reach_it() {
    let pass = || Command::Pass { groups: Vec::new(), parts: Vec::new(), timestamps: None };
    for host in hosts() {
        let commands = [
            (vec![Command::PopDebugGroup], "no debug group"),
            (vec![Command::PushDebugGroup("a")], "is open"),
            (vec![Command::PushDebugGroup("a"), pass(), Command::PopDebugGroup], "is open"),
            (vec![Command::Copy { source: span(1, 0, 4), destination: 1, offset: 4 }], "one buffer"),
            (vec![Command::Clear(span(1, 0, 0))], "whole words"),
            (Vec::from_iter((0..=MAX_WEIGHT / COMMAND_WEIGHT).map(|_| pass())), "oversized"),
        ];
        for (commands, cause) in commands {
            let mut client = Hostile::new(&host);
            client.buffer(8);
            assert_says(client.submit(&commands), cause);
        }
        let prepared = || {
            let mut client = Hostile::new(&host);
            let [a, b] = [(); 2].map(|()| span(client.buffer(4), 0, 4));
            let pipeline = client.pipeline(&kernel("", "a[0] = b[0];")).unwrap();
            (client.bind(pipeline, &[a, b]).unwrap(), client)
        };
        let (bind_group, mut client) = prepared();
        assert_says(client.dispatch(bind_group, [1, 65_536, 1]), "limit of each");

        // A small message that names one part many times.
        let (bind_group, mut client) = prepared();
        let launches =
            Vec::from_iter((0..1000).map(|_| Launch { bind_group, workgroups: [1; 3], label: None }));
        let repeated = Command::Pass { groups: Vec::new(), parts: vec![0; 1000], timestamps: None };
        client.post(&[encoded(&launches), encoded(&[repeated])]);
        assert_says(client.finish(), "oversized");
        assert_eq!(host.loss(), None);
    }
}

#[test]
fn what_is_released_counts_while_it_is_used() {
    let [host, _] = hosts();
    let settings = WireServerSettings { max_memory_size: 1024, ..Default::default() };
    let more = || NewObject::Buffer { label: "", size: 512 };

    let mut client = Hostile::with(&host, &settings);
    let [a, b] = [(); 2].map(|()| span(client.buffer(512), 0, 4));
    let pipeline = client.pipeline(&kernel("", "a[0] = b[0];")).unwrap();
    let group = client.bind(pipeline, &[a, b]).unwrap();
    for id in [a.buffer, b.buffer, pipeline] {
        client.send(&Request::Release(id));
    }
    assert_says(client.create(more()), "of which it holds 1024");
    client.dispatch(group, [1; 3]).unwrap();
    client.send(&Request::Release(group));
    client.create(more()).unwrap();

    let mut client = Hostile::with(&host, &settings);
    let buffer = client.buffer(1024);
    client.send(&Request::Write { buffer, offset: 0, data: Bytes::new(&[1; 4]) });
    client.send(&Request::Release(buffer));
    assert_says(client.create(more()), "of which it holds 1024");
    client.submit(&[]).unwrap();
    client.create(more()).unwrap();
}

#[test]
fn old_parts_are_forgotten() {
    let [host, _] = hosts();
    let mut client = Hostile::new(&host);
    for _ in 0..3 {
        client.post(&[vec![0; 3 << 20], Vec::new()]);
    }
    client.finish().unwrap();
    client.send(&Request::Submit { new_parts: Vec::new(), commands: 0 });
    assert_says(verdict(client), "part 0, which the server does not have");
}

/// The transport of a client that never reads.
struct Deaf(End);

impl Transport for Deaf {
    fn send(&self, _: &[u8], _: Duration) -> io::Result<usize> {
        Err(io::ErrorKind::WouldBlock.into())
    }

    fn receive(&self, bytes: &mut [u8], timeout: Duration) -> io::Result<usize> {
        self.0.receive(bytes, timeout)
    }
}

#[test]
fn a_client_that_does_not_listen_is_not_heard() {
    let [host, _] = hosts();
    let mut client = Hostile::before_hello(&host, &Default::default());
    let end = End { outgoing: Stream::default(), incoming: client.end.outgoing.clone() };
    client.server = host.create_wire_server(Deaf(end), &Default::default()).unwrap();
    client.send(&Request::Hello { version: VERSION });
    client.send(&Request::Create {
        id: 1,
        wants_answer: false,
        object: NewObject::Buffer { label: "", size: 4 },
    });
    assert_eq!(client.server.serve(Duration::from_millis(10)), Ok(false));
    assert_eq!(client.server.usage(), WireUsage::default());
}

#[test]
fn copies_within_a_loan_need_little_memory() {
    const LENT_BYTES: u64 = 64 << 10;
    let [host, _] = hosts();
    let lent = filled(&host, LENT_BYTES as usize / 4, 0);
    let mut client = Hostile::new(&host);
    client.server.lend_buffer("all", &lent, 0..LENT_BYTES, LoanAccess::Writable).unwrap();
    let loan = client.borrow("all");
    let growing = (1..=256).map(|step| span(loan, 0, step * LENT_BYTES / 256));
    let copies = Vec::from_iter(growing.map(|source| Command::Copy { source, destination: loan, offset: 0 }));
    let _submission = client.check(&[encoded(&copies)]);
    assert!(host.memory().scratch <= 4 * LENT_BYTES, "{:?}", host.memory());
}

#[test]
fn a_submit_holds_a_bind_group_once_however_often_it_is_dispatched() {
    let [host, _] = hosts();
    let mut client = Hostile::new(&host);
    let [a, b] = [(); 2].map(|()| span(client.buffer(4), 0, 4));
    let pipeline = client.pipeline(&kernel("", "a[0] = b[0];")).unwrap();
    let bind_group = client.bind(pipeline, &[a, b]).unwrap();
    let launches = Vec::from_iter((0..1000).map(|_| Launch { bind_group, workgroups: [1; 3], label: None }));
    let pass = Command::Pass { groups: Vec::new(), parts: vec![0], timestamps: None };
    assert_eq!(client.check(&[encoded(&launches), encoded(&[pass])]).memory.len(), 2);
}

#[test]
fn queries_count_as_memory() {
    let [host, _] = hosts();
    let settings = WireServerSettings { max_memory_size: 1024, ..Default::default() };
    let mut client = Hostile::with(&host, &settings);
    assert_says(client.create(NewObject::QuerySet { count: 4096 }), "allows the client 1024 bytes");
}

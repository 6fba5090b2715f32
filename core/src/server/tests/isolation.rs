//! A client reaches only its own bytes and those that it was lent.

use super::*;

const SECRET: u32 = 0x5ec2_e75e;

type Attempt = fn(&mut Hostile, Span, Id) -> Result<()>;

/// Each way to read a span. The last argument is a large buffer of the client's own.
const READS: [Attempt; 3] = [
    |client, span, _| client.read(span).map(drop),
    |client, source, destination| client.submit(&[Command::Copy { source, destination, offset: 0 }]),
    |client, source, own| client.run(&kernel("", "b[0] = a[0];"), source, span(own, 0, 4)),
];

const WRITES: [Attempt; 5] = [
    |client, span, _| client.write(span.buffer, span.offset, &vec![1; span.size.min(1 << 16) as usize]),
    |client, span, _| client.submit(&[Command::Clear(span)]),
    |client, to, own| {
        client.submit(&[Command::Copy {
            source: span(own, 0, to.size),
            destination: to.buffer,
            offset: to.offset,
        }])
    },
    |client, to, own| client.run(&kernel("", "a[0] = b[0];"), to, span(own, 0, 4)),
    |client, to, own| {
        client.run(&kernel("fn hidden() { let p = &a[0]; *p += 1u; }", "hidden();"), to, span(own, 0, 4))
    },
];

/// A client that has been lent words 64 to 127 of `buffer` as its object 1, and whose object 2 is its own.
fn borrower(host: &Context, buffer: &Buffer, access: LoanAccess) -> Hostile {
    let mut client = Hostile::new(host);
    client.server.lend_buffer("window", buffer, 256..512, access).unwrap();
    assert_eq!([client.borrow("window"), client.buffer(4096)], [1, 2]);
    client
}

#[test]
fn the_ids_and_loans_of_another_client_name_nothing() {
    for host in hosts() {
        let lent = filled(&host, 192, SECRET);
        let mut victim = borrower(&host, &lent, LoanAccess::Writable);
        let secret = victim.buffer(4);
        victim.write(secret, 0, &SECRET.to_le_bytes()).unwrap();
        let pipeline = victim.pipeline(&kernel("", "a[0] = 0u;")).unwrap();
        let group = victim.bind(pipeline, &[span(secret, 0, 4), span(2, 0, 4)]).unwrap();
        for attempt in READS.into_iter().chain(WRITES) {
            let mut thief = Hostile::new(&host);
            thief.next_id = 100;
            let own = thief.buffer(4);
            assert_says(attempt(&mut thief, span(secret, 0, 4), own), "no buffer with the id 3");
        }
        assert_says(Hostile::new(&host).dispatch(group, [1; 3]), "no bind group");
        assert_says(Hostile::new(&host).create(NewObject::Loan { name: "window" }), "lent nothing");

        let mut namesake = Hostile::new(&host);
        namesake.next_id = secret - 1;
        assert_eq!(namesake.buffer(4), secret);
        assert_eq!(namesake.read(span(secret, 0, 4)), Ok(vec![0]));
        assert_eq!(victim.read(span(secret, 0, 4)), Ok(vec![SECRET]));
    }
}

#[test]
fn no_command_reaches_beyond_a_loan() {
    let beyond =
        [(0, 260), (256, 4), (252, 8), (u64::MAX - 255, 512), (u64::MAX - 3, 4), (256, u64::MAX - 255)];
    for host in hosts() {
        let lent = filled(&host, 192, SECRET);
        for attempt in READS.into_iter().chain(WRITES) {
            for (offset, size) in beyond {
                let mut client = borrower(&host, &lent, LoanAccess::Writable);
                assert_says(attempt(&mut client, span(1, offset, size), 2), "do not fit");
            }
        }
        assert_eq!(contents(&host, &lent), [SECRET; 192]);
        for attempt in READS.into_iter().chain(WRITES) {
            attempt(&mut borrower(&host, &lent, LoanAccess::Writable), span(1, 0, 256), 2).unwrap();
        }
    }
}

#[test]
fn nothing_writes_a_read_only_loan() {
    let atomic = kernel("", "atomicMax(&a[0], ~0u);").replacen("array<u32>", "array<atomic<u32>>", 1);
    for host in hosts() {
        let lent = filled(&host, 192, SECRET);
        let client = || borrower(&host, &lent, LoanAccess::ReadOnly);
        for attempt in WRITES {
            assert_says(attempt(&mut client(), span(1, 0, 4), 2), "read-only");
        }
        assert_says(client().run(&atomic, span(1, 0, 4), span(2, 0, 4)), "read-only");
        // Two variables on one binding, of which the written one comes first.
        let twice = "@group(0) @binding(0) var<storage, read_write> twin: array<u32>;";
        assert_says(client().run(&kernel(twice, "a[0] = 0u;"), span(1, 0, 4), span(2, 0, 4)), "read-only");
        for attempt in READS {
            attempt(&mut client(), span(1, 0, 4), 2).unwrap();
        }
        assert_eq!(contents(&host, &lent), [SECRET; 192]);
    }
}

#[test]
fn a_shader_stays_inside_its_bindings() {
    let reader =
        kernel("", "for (var i = 0u; i < 1024u; i++) { b[i] = a[(i - 512u) << (b[i] * (i % 4u))]; }");
    let writer =
        kernel("", "for (var i = 0u; i < 1024u; i++) { a[(i - 512u) << (10u * (i % 4u))] = 7u + b[0]; }");
    for host in hosts() {
        let lent = filled(&host, 192, SECRET);
        let mut client = borrower(&host, &lent, LoanAccess::Writable);
        client.write(1, 0, bytemuck::cast_slice(&[1u32; 64])).unwrap();
        client.write(2, 0, bytemuck::cast_slice(&[10u32; 1024])).unwrap();
        client.run(&reader, span(1, 0, 256), span(2, 0, 4096)).unwrap();
        let seen = client.read(span(2, 0, 4096)).unwrap();
        assert!(seen.iter().all(|&word| word <= 1));
        // Lavapipe would give zeros by itself. Ones show that the shader clamps, as it must on other drivers.
        assert!(host.adapter_info().backend != Backend::Vulkan || seen == [1; 1024]);

        client.run(&writer, span(1, 0, 256), span(2, 0, 4)).unwrap();
        let after = contents(&host, &lent);
        assert_eq!([&after[..64], &after[128..]], [[SECRET; 64]; 2]);
    }
}

#[test]
fn a_binding_holds_at_least_one_element_and_is_aligned() {
    for host in hosts() {
        let lent = filled(&host, 192, SECRET);
        let mut client = borrower(&host, &lent, LoanAccess::Writable);
        let mut bind = |declared: &str, body, range| {
            let pipeline = client.pipeline(&kernel("", body).replacen("array<u32>", declared, 1)).unwrap();
            client.bind(pipeline, &[range, span(2, 0, 4)])
        };
        assert_says(bind("array<u32, 128>", "b[0] = a[100];", span(1, 0, 256)), "needs from 512");
        assert_says(bind("array<vec4<u32>>", "b[0] = a[0].w;", span(1, 0, 12)), "needs from 16");
        assert_says(bind("array<u32>", "b[0] = a[0];", span(1, 0, 0)), "whole words");
        assert_says(bind("array<u32>", "b[0] = a[0];", span(1, 4, 4)), "not a multiple");
        assert_says(bind("array<u32>", "b[0] = a[0];", span(2, 0, 4)), "conflicts");
    }
}

#[test]
fn new_memory_is_zero_whatever_it_held() {
    const WORDS: usize = 1 << 16;
    for host in hosts() {
        for _ in 0..4 {
            assert_eq!(contents(&host, &filled(&host, WORDS, SECRET))[WORDS - 1], SECRET);
            let mut client = Hostile::new(&host);
            let [read, copied, bound, result] =
                [(); 4].map(|()| span(client.buffer(4 * WORDS as u64), 0, 4 * WORDS as u64));
            assert_eq!(client.read(read).unwrap(), [0; WORDS]);
            client.submit(&[Command::Copy { source: copied, destination: read.buffer, offset: 0 }]).unwrap();
            assert_eq!(client.read(read).unwrap(), [0; WORDS]);
            let sum = kernel("", "for (var i = 0u; i < 32768u; i++) { b[0] |= a[2u * i] | a[2u * i + 1u]; }");
            client.run(&sum, bound, result).unwrap();
            assert_eq!(client.read(result).unwrap()[0], 0);
            for used in [read, copied, bound, result] {
                client.write(used.buffer, 0, bytemuck::cast_slice(&[SECRET; WORDS])).unwrap();
            }
        }
    }
}

#[test]
fn workgroup_memory_is_zero_whatever_it_held() {
    let shader = kernel(
        "var<workgroup> tile: array<u32, 256>;",
        "for (var i = 0u; i < 256u; i++) { b[0] |= tile[(i + a[1]) % 256u]; }
         for (var i = 0u; i < 256u; i++) { tile[i] = a[0]; }
         workgroupBarrier();
         b[1] = tile[a[1]];",
    );
    for host in hosts() {
        let mut client = Hostile::new(&host);
        let [a, b] = [(); 2].map(|()| span(client.buffer(8), 0, 8));
        client.write(a.buffer, 0, &SECRET.to_le_bytes()).unwrap();
        let pipeline = client.pipeline(&shader).unwrap();
        let group = client.bind(pipeline, &[a, b]).unwrap();
        (0..3).for_each(|_| client.dispatch(group, [16, 1, 1]).unwrap());
        assert_eq!(client.read(b), Ok(vec![0, SECRET]));
    }
}

#[test]
fn timestamps_give_only_what_was_written() {
    for host in hosts() {
        let attempt = |commands: &[Command<'_>]| {
            let mut client = Hostile::new(&host);
            client.create(NewObject::QuerySet { count: 4 }).unwrap();
            client.create(NewObject::TimestampBuffer { size: 32 }).unwrap();
            client.buffer(32);
            client.submit(commands).map(|()| client)
        };
        let pass =
            |first| Command::Pass { groups: Vec::new(), parts: Vec::new(), timestamps: Some((1, first)) };
        let resolve = |count| Command::ResolveTimestamps { query_set: 1, first: 0, count, destination: 2 };
        let copy = |size| Command::Copy { source: span(2, 0, size), destination: 3, offset: 0 };
        let mut client = attempt(&[pass(0), resolve(2), copy(16)]).unwrap();
        assert_says(client.read(span(2, 0, 16)), "no buffer");
        assert_says(attempt(&[copy(16)]), "do not fit");
        assert_says(attempt(&[pass(0), resolve(2), copy(32)]), "do not fit");
        assert_says(attempt(&[pass(0), resolve(4)]), "have been written");
        assert_says(attempt(&[pass(0), resolve(u32::MAX)]), "have been written");
        assert_says(attempt(&[pass(3)]), "no two queries");
    }
}

#[test]
fn a_loan_ends_with_its_buffer_or_its_queue() {
    for host in hosts() {
        for attempt in READS.into_iter().chain(WRITES) {
            let lent = filled(&host, 192, SECRET);
            let [mut early, mut late] = [(); 2].map(|()| borrower(&host, &lent, LoanAccess::Writable));
            let transfer = Transfer { resource: Transferable::Buffer(&lent), to: &host.queue(1).unwrap() };
            host.default_queue().submit(&Submit { transfers: &[transfer], ..Default::default() }).unwrap();
            assert_says(attempt(&mut early, span(1, 0, 4), 2), "belongs to queue 1");
            lent.destroy();
            assert_says(attempt(&mut late, span(1, 0, 4), 2), "taken back");
        }
    }
}

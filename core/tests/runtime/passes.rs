//! Recording, reuse and the lifetimes of what a pass names.

use std::sync::mpsc;
use std::thread;

use webnn_core::*;

use crate::common::*;

#[test]
fn a_pass_keeps_what_it_names_and_then_lets_go() {
    for context in contexts(1) {
        let out = tensor(&context, "out", &[0; 5]);
        context.default_queue().wait_idle().unwrap();
        let before = context.memory();
        let (a, b) = ([1, 2, 3, 4, 5], [1, 0, -1, 0, 2]);
        let pass = {
            let graph = build(&context, "", summing_network(&context, 5));
            record(&context, &graph, [&tensor(&context, "a", &a), &tensor(&context, "b", &b), &out])
        };
        assert!(context.memory().buffers > before.buffers && context.memory().scratch > 0);
        context.default_queue().run(&pass).unwrap();
        drop(pass);
        assert_eq!(read(&context, &out), summed(&a, &b));
        assert_eq!(context.memory(), before);
    }
}

#[test]
fn a_destroyed_object_fails_the_whole_submit() {
    let context = context(Default::default());
    let (graph, queue) = (adder(&context, 1), context.default_queue());
    let [a, b, out, doomed] = ["a", "b", "out", "doomed"].map(|label| tensor(&context, label, &[1]));
    let (good, bad) = (record(&context, &graph, [&a, &b, &out]), record(&context, &graph, [&a, &b, &doomed]));
    doomed.destroy();
    let submit = Submit { command_buffers: &[&good, &bad], signal: Some(1), ..Default::default() };
    assert_refused(queue.submit(&submit), ErrorKind::Type, &["[doomed]", "destroyed"]);
    assert_eq!((read(&context, &out), queue.signaled_value()), (vec![1], 0));

    queue.run(&good).unwrap();
    graph.destroy();
    a.destroy();
    assert_eq!(read(&context, &out), [2], "work that was already submitted still runs");
    assert_refused(queue.run(&good), ErrorKind::InvalidState, &["[adder]", "destroyed"]);
    assert_eq!(context.memory().buffers, 8, "the pass holds no memory of what was destroyed");
}

#[test]
fn a_recording_error_invalidates_the_pass() {
    let [context, other] = contexts(1);
    let graph = adder(&context, 2);
    let [a, b, out] = ["a", "b", "out"].map(|label| tensor(&context, label, &[1, 2]));
    let (short, foreign) = (tensor(&context, "short", &[1]), tensor(&other, "foreign", &[1, 2]));
    let fixed = context.create_constant_tensor(&ints(2), &[0; 8], "fixed").unwrap();
    let cases: [(&[(&str, &Tensor)], &str); 8] = [
        (&[("a", &a)], "input 'b' of graph [adder] has no tensor"),
        (&[("a", &a), ("c", &b)], "no input 'c'"),
        (&[("a", &a), ("a", &b)], "given twice"),
        (&[("a", &a), ("b", &a)], "tensor [a] is both input 'a' and input 'b'"),
        (&[("a", &a), ("b", &out)], "tensor [out] is both input 'b' and output 'out'"),
        (&[("a", &a), ("b", &short)], "must be int32[2], but tensor [short] is int32[1]"),
        (&[("a", &a), ("b", &foreign)], "tensor [foreign] belongs to another context"),
        (&[("a", &a), ("b", &fixed)], "a constant"),
    ];
    for (inputs, cause) in cases {
        let mut encoder = context.create_command_encoder("frame");
        encoder.clear_tensor(&out).unwrap();
        assert_refused(encoder.dispatch(&graph, inputs, &[("out", &out)]), ErrorKind::Type, &[cause]);
        assert_refused(context.default_queue().run(&encoder.finish()), ErrorKind::Type, &["[frame]", cause]);
    }
    assert_eq!(read(&context, &out), [1, 2]);

    let mut encoder = context.create_command_encoder("");
    encoder.push_debug_group("open").unwrap();
    assert!(encoder.finish().error().unwrap().message().contains("still open"));
    assert_refused(
        context.create_command_encoder("").pop_debug_group(),
        ErrorKind::InvalidState,
        &["no debug group"],
    );
}

#[test]
fn fibonacci_needs_no_waits() {
    for context in contexts(1) {
        let graph = adder(&context, 1);
        let tensors = [0, 1, 0].map(|value| tensor(&context, "", &[value]));
        for n in 0..44 {
            dispatch(&context, &graph, [0, 1, 2].map(|i| &tensors[(n + i) % 3])).unwrap();
        }
        assert_eq!(read(&context, &tensors[45 % 3]), [1_134_903_170]);
    }
}

#[test]
fn writes_dispatches_and_reads_interleave_in_call_order() {
    for context in contexts(1) {
        let add = adder(&context, 1);
        let multiply =
            build(&context, "", network(&context, &ints(1), |builder, a, b| builder.mul(a, b, "")));
        let [x, y, z] = ["x", "y", "z"].map(|label| tensor(&context, label, &[0]));
        let (sender, results) = mpsc::channel();
        for round in 1..=20 {
            write(&context, &x, &[round]);
            write(&context, &y, &[3]);
            dispatch(&context, &add, [&x, &y, &z]).unwrap();
            write(&context, &y, &[-2]);
            dispatch(&context, &multiply, [&z, &y, &x]).unwrap();
            let sender = sender.clone();
            let check = move |data: Result<Vec<u8>>| sender.send((round, data.unwrap())).unwrap();
            context.read_tensor_async(&x, CallbackMode::AllowSpontaneous, check);
        }
        for (round, data) in results.iter().take(20) {
            assert_eq!(data, ((round + 3) * -2i32).to_le_bytes());
        }
    }
}

#[test]
fn a_pass_with_copies_clears_and_groups_can_be_submitted_again() {
    for debug_labels in [false, true] {
        let context = context(ContextOptions { debug_labels, ..Default::default() });
        let graph = adder(&context, 2);
        let [total, step, sum] = [[0, 0], [1, 10], [0, 0]].map(|values| tensor(&context, "", &values));
        let mut encoder = context.create_command_encoder("");
        encoder.push_debug_group("accumulate").unwrap();
        encoder.dispatch(&graph, &[("b", &step), ("a", &total)], &[("out", &sum)]).unwrap();
        encoder.copy_tensor(&sum, &total).unwrap();
        encoder.pop_debug_group().unwrap();
        encoder.clear_tensor(&sum).unwrap();
        let (pass, queue) = (encoder.finish(), context.default_queue());
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| {
                    queue.submit(&Submit { command_buffers: &[&pass; 25], ..Default::default() }).unwrap()
                });
            }
        });
        assert_eq!((read(&context, &total), read(&context, &sum)), (vec![100, 1000], vec![0, 0]));
    }
}

#[test]
fn eight_threads_record_while_another_submits_and_releases() {
    for context in contexts(1) {
        let graph = adder(&context, 1);
        let before = context.memory();
        let (sender, passes) = mpsc::sync_channel(4);
        thread::scope(|scope| {
            for thread in 0..8 {
                let (sender, context, graph) = (sender.clone(), &context, &graph);
                scope.spawn(move || {
                    for round in 0..20 {
                        let tensors = [thread * 100, round, 0].map(|value| tensor(context, "", &[value]));
                        let pass = record(context, graph, tensors.each_ref());
                        sender.send((pass, tensors, thread * 100 + round)).unwrap();
                    }
                });
            }
            drop(sender);
            for (pass, [a, b, out], expected) in passes {
                drop((a, b));
                context.default_queue().run(&pass).unwrap();
                drop(pass);
                assert_eq!(read(&context, &out), [expected]);
            }
        });
        context.default_queue().wait_idle().unwrap();
        assert_eq!(context.memory(), before);
    }
}

#[test]
fn more_bindings_than_the_cache_holds_stay_right() {
    let context = context(Default::default());
    let (graph, arena) = (adder(&context, 1), buffer(&context, 600 * 256));
    let [a, b] = [3, 4].map(|value| tensor(&context, "", &[value]));
    let views: Vec<_> = (0..600).map(|index| arena.create_view(index * 256, &ints(1), "").unwrap()).collect();
    for view in views.iter().chain(&views) {
        dispatch(&context, &graph, [&a, &b, view]).unwrap();
    }
    assert!(views.iter().all(|view| read(&context, view) == [7]));
}

//! Signals, waits, transfers and the limit of work in flight.

use std::sync::mpsc;
use std::time::Duration;

use webnn_core::ErrorKind::InvalidState;
use webnn_core::graph::{DataType, Descriptor};
use webnn_core::*;

use crate::common::*;

fn queues(context: &Context) -> [Queue; 3] {
    [0, 1, 2].map(|index| context.queue(index).unwrap())
}

fn hand_over(from: &Queue, tensor: &Tensor, to: &Queue, signal: Option<u64>) -> Result<()> {
    let transfers = &[Transfer { resource: Transferable::Buffer(tensor.buffer()), to }];
    from.submit(&Submit { transfers, signal, ..Default::default() })
}

#[test]
fn each_misuse_is_refused_and_changes_nothing() {
    for context in contexts(3) {
        let [a, b, c] = queues(&context);
        let (data, copy) = (tensor(&context, "data", &[7]), tensor_on(&context, 1, "copy", &[0]));
        let mut encoder = context.create_command_encoder("");
        encoder.copy_tensor(&data, &copy).unwrap();
        let pass = encoder.finish();
        let run_after = |value| {
            b.submit(&Submit {
                waits: &[(&a, value)],
                command_buffers: &[&pass],
                signal: Some(9),
                ..Default::default()
            })
        };

        assert_refused(b.run(&pass), InvalidState, &["[data]", "belongs to queue 0", "transfer it"]);
        assert_refused(
            hand_over(&b, &data, &c, Some(1)),
            InvalidState,
            &["queue 1 cannot transfer", "[data]"],
        );
        assert_refused(hand_over(&a, &data, &a, None), ErrorKind::Type, &["already owns"]);
        a.signal(3).unwrap();
        assert_refused(hand_over(&a, &data, &b, Some(3)), InvalidState, &["does not rise", "higher"]);
        assert_eq!(read(&context, &data), [7]);

        hand_over(&a, &data, &b, None).unwrap();
        assert_refused(b.run(&pass), InvalidState, &["[data]", "queue 0 above 3", "yet to signal"]);
        assert_refused(run_after(3), InvalidState, &["[data]", "make queue 1 wait"]);
        assert_refused(run_after(4), InvalidState, &["signalled only 3", "submit the signal"]);
        assert_refused(
            context.read_tensor(&data, &mut [0; 4]),
            InvalidState,
            &["in transit", "make queue 1 wait"],
        );
        assert_refused(context.write_tensor(&data, &[0; 4]), InvalidState, &["in transit"]);
        assert_refused(hand_over(&a, &data, &c, None), InvalidState, &["belongs to queue 1"]);
        assert_eq!((read(&context, &copy), b.signaled_value()), (vec![0], 0));

        a.signal(10).unwrap();
        run_after(4).unwrap();
        assert_eq!((read(&context, &data), read(&context, &copy)), (vec![7], vec![7]));
    }
}

#[test]
fn a_transfer_may_be_ordered_through_a_third_queue() {
    let context = context(ContextOptions { queue_count: 3, ..Default::default() });
    let [a, b, c] = queues(&context);
    let data = tensor(&context, "data", &[5]);
    b.signal(1).unwrap();
    hand_over(&a, &data, &c, Some(1)).unwrap();
    b.wait(&a, 1).unwrap();
    c.wait(&b, 1).unwrap();
    assert_refused(context.read_tensor(&data, &mut [0; 4]), InvalidState, &["in transit"]);
    b.signal(2).unwrap();
    c.wait(&b, 2).unwrap();
    assert_eq!(read(&context, &data), [5]);
}

#[test]
fn a_value_can_be_polled_and_awaited() {
    let context = context(ContextOptions { queue_count: 2, ..Default::default() });
    let queue = context.queue(1).unwrap();
    assert_refused(queue.wait_for_value(1, Duration::MAX), InvalidState, &["signalled only 0"]);
    queue.signal(5).unwrap();
    let (sender, reached) = mpsc::channel();
    let observer = queue.clone();
    queue.value_async(4, CallbackMode::AllowSpontaneous, move |result| {
        sender.send((result, observer.completed_value())).unwrap();
    });
    assert_eq!(reached.recv().unwrap(), (Ok(()), 5));
    queue.signal(u64::MAX).unwrap();
    assert!(queue.wait_for_value(u64::MAX, Duration::MAX).unwrap());
    assert_eq!((queue.completed_value(), context.default_queue().completed_value()), (u64::MAX, 0));
    assert_refused(context.queue(2).map(drop), ErrorKind::Type, &["no queue 2"]);
}

#[test]
fn a_full_queue_blocks_or_refuses() {
    let context = context(ContextOptions { max_in_flight: 1, ..Default::default() });
    let (descriptor, queue) = (Descriptor::new(DataType::Float32, [1 << 20]), context.default_queue());
    let graph = build(&context, "", network(&context, &descriptor, |builder, a, b| builder.add(a, b, "")));
    let tensors = [(); 3].map(|()| context.create_tensor(&descriptor, &Default::default()).unwrap());
    let pass = record(&context, &graph, tensors.each_ref());
    let submit = |value, when_full| {
        queue.submit(&Submit {
            command_buffers: &[&pass; 4],
            signal: Some(value),
            when_full,
            ..Default::default()
        })
    };
    // The host outruns any device sooner or later.
    let (value, refusal) =
        (1..1000).find_map(|value| Some((value, submit(value, WhenFull::Refuse).err()?))).unwrap();
    assert_eq!((refusal.kind(), queue.signaled_value()), (ErrorKind::Busy, value - 1));
    submit(value, WhenFull::Block).unwrap();
    assert!(queue.completed_value() >= value - 1);
}

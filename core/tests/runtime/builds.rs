//! Building: in the background, from constant tensors, and what graphs share.

use std::sync::mpsc;

use webnn_core::graph::{Constant, Network};
use webnn_core::kernel::{DeviceClass, Target};
use webnn_core::*;

use crate::common::*;

const WEIGHTS: usize = 4096;

/// `out = a * b + (w + w)`, in which the device folds the sum of the weights.
fn weighted(context: &Context, weights: &Constant) -> Network {
    network(context, &ints(WEIGHTS), |builder, a, b| {
        let weights = builder.constant(ints(WEIGHTS), weights.clone())?;
        let (product, folded) = (builder.mul(a, b, "")?, builder.add(&weights, &weights, "")?);
        builder.add(&product, &folded, "")
    })
}

#[test]
fn graphs_over_one_constant_tensor_share_their_weights() {
    for context in contexts(1) {
        let values: Vec<i32> = (0..WEIGHTS as i32).collect();
        let source =
            context.create_constant_tensor(&ints(WEIGHTS), bytemuck::cast_slice(&values), "w").unwrap();
        let weights = context.constant_of(&source).unwrap();
        let first = build(&context, "", weighted(&context, &weights));
        let second = build(&context, "", weighted(&context, &weights));
        let too_late = weighted(&context, &weights);
        source.destroy();
        assert_refused(context.build(too_late, &Default::default()), ErrorKind::Type, &["[w]", "destroyed"]);
        assert!(first.weight_bytes() >= source.byte_length());
        assert_eq!(context.memory().weights, first.weight_bytes());
        assert!(std::sync::Arc::ptr_eq(&first.shaders()[0], &second.shaders()[0]));

        drop(first);
        let [a, b, out] = [2, 3, 0].map(|value| tensor(&context, "", &[value; WEIGHTS]));
        dispatch(&context, &second, [&a, &b, &out]).unwrap();
        assert_eq!(read(&context, &out), values.iter().map(|value| 6 + 2 * value).collect::<Vec<_>>());
        second.destroy();
        assert_eq!(context.memory().weights, 0);
    }
}

#[test]
fn a_build_names_the_constant_tensor_that_was_destroyed() {
    let context = &contexts(1)[0];
    for (label, name) in [("w", "constant tensor [w]"), ("", "an unlabelled constant tensor")] {
        let source = context.create_constant_tensor(&ints(WEIGHTS), &[0; 4 * WEIGHTS], label).unwrap();
        let network = weighted(context, &context.constant_of(&source).unwrap());
        source.destroy();
        let message = format!("reads {name} (int32[{WEIGHTS}]), which was destroyed before the build");
        assert_refused(context.build(network, &Default::default()), ErrorKind::Type, &[&message]);
    }
}

#[test]
fn weights_larger_than_a_batch_arrive_whole() {
    for context in contexts(1) {
        let values: Vec<i32> = (0..5_000_001).collect();
        let mut builder = context.create_builder();
        let (table, indices) = (constant(&mut builder, &values), builder.input("at", ints(4)).unwrap());
        let found = builder.gather(&table, &indices, &Default::default()).unwrap();
        let graph = build(&context, "", builder.finish(&[("out", &found)], &[]).unwrap());
        let places = [1, 1 << 21, 1 << 22, 5_000_000];
        let (at, out) = (tensor(&context, "", &places), tensor(&context, "", &[0; 4]));
        context.dispatch(&graph, &[("at", &at)], &[("out", &out)]).unwrap();
        assert_eq!(read(&context, &out), places);
    }
}

#[test]
fn graphs_share_the_scratch_of_a_queue_which_shrinks_when_they_go() {
    let context = context(Default::default());
    let [small, large] = [100, 1000].map(|count| build(&context, "", summing_network(&context, count)));
    let needs = |graph: &Graph| graph.scratch_blocks().iter().sum::<u64>();
    assert_eq!(context.memory().scratch, needs(&large));
    drop(large);
    let [a, b, out] = [0; 3].map(|value| tensor(&context, "", &[value; 100]));
    dispatch(&context, &small, [&a, &b, &out]).unwrap();
    assert_eq!(context.memory().scratch, needs(&small));
}

#[test]
fn a_background_build_completes_or_is_cancelled() {
    let context = context(Default::default());
    let (sender, results) = mpsc::channel();
    let start = |count| {
        let sender = sender.clone();
        let callback = move |graph| sender.send(graph).unwrap();
        context.build_async(
            summing_network(&context, count),
            &Default::default(),
            CallbackMode::AllowSpontaneous,
            callback,
        )
    };
    start(2);
    let graph = results.recv().unwrap().unwrap();
    let [a, b, out] = [[1, 2], [3, 4], [0, 0]].map(|values| tensor(&context, "", &values));
    dispatch(&context, &graph, [&a, &b, &out]).unwrap();
    assert_eq!(read(&context, &out), summed(&[1, 2], &[3, 4]));

    // A build that finishes before it can be cancelled keeps its result.
    let cancelled = (3..100).find_map(|count| {
        INSTANCE.cancel(start(count));
        results.recv().unwrap().err()
    });
    assert_eq!(cancelled.unwrap().kind(), ErrorKind::Cancelled);
}

#[test]
fn a_state_is_one_tensor_in_both_places() {
    let context = context(Default::default());
    let mut builder = context.create_builder();
    let [total, step] = ["total", "step"].map(|name| builder.input(name, ints(2)).unwrap());
    let next = builder.add(&total, &step, "").unwrap();
    let graph = build(&context, "", builder.finish(&[("next", &next)], &[("total", "next")]).unwrap());
    let (step, other) = (tensor(&context, "", &[1, 5]), tensor(&context, "", &[0, 0]));
    for offset in [0, 4] {
        let total = buffer(&context, 16).create_view(offset, &ints(2), "").unwrap();
        let run = |next| context.dispatch(&graph, &[("total", &total), ("step", &step)], &[("next", next)]);
        (0..3).for_each(|_| run(&total).unwrap());
        assert_eq!(read(&context, &total), [3, 15]);
        assert_refused(run(&other), ErrorKind::Type, &["in place"]);
    }
}

#[test]
fn options_lower_the_target() {
    let options = ContextOptions {
        ceiling: Ceiling::BASELINE,
        device_class: Some(DeviceClass::Gpu),
        ..Default::default()
    };
    let target = context(options).target().clone();
    assert_eq!(
        target,
        Target { offset_alignment: target.offset_alignment, ..Target::baseline(DeviceClass::Gpu) }
    );

    let ceiling = Ceiling { max_storage_buffers: 4, ..Ceiling::NONE };
    let create = |options| INSTANCE.create_context(&options);
    assert_refused(
        create(ContextOptions { ceiling, ..Default::default() }),
        ErrorKind::NotSupported,
        &["4 storage"],
    );
    assert_refused(
        create(ContextOptions { queue_count: 0, ..Default::default() }),
        ErrorKind::Type,
        &["queues"],
    );
    for adapter in INSTANCE.adapters() {
        let chosen = create(ContextOptions { adapter: Some(adapter.clone()), ..Default::default() }).unwrap();
        assert_eq!(chosen.adapter_info(), adapter.info());
    }
}

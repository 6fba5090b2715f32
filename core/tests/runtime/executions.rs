//! One inference over several passes, and scratch memory of the caller's.

use webnn_core::*;

use crate::common::*;

const A: [i32; 4] = [1, -2, 3, 4];
const B: [i32; 4] = [5, 0, -1, 2];

fn execution(
    context: &Context,
    graph: &Graph,
    [a, b, out]: [&Tensor; 3],
    scratch: &[(&Buffer, u64)],
) -> Result<Execution> {
    let bindings =
        Bindings { inputs: &[("a", a), ("b", b)], outputs: &[("out", out)], scratch, profile: None };
    context.create_execution(graph, &ExecutionDescriptor { label: "slow", bindings, ..Default::default() })
}

fn next_slice(context: &Context, execution: &Execution) -> CommandBuffer {
    let mut encoder = context.create_command_encoder("");
    encoder.dispatch_slice(execution).unwrap();
    encoder.finish()
}

#[test]
fn other_dispatches_do_not_disturb_an_execution() {
    for context in contexts(1) {
        let graph = build(&context, "", summing_network(&context, 4));
        let arena = buffer(&context, 1024);
        // At these offsets all six are staged.
        let [a, b, out, x, y, z] =
            [0, 1, 2, 3, 4, 5].map(|i| arena.create_view(4 + 16 * i, &ints(4), "").unwrap());
        [(&a, A), (&b, B), (&x, B), (&y, A)]
            .iter()
            .for_each(|(tensor, values)| write(&context, tensor, values));
        let execution = execution(&context, &graph, [&a, &b, &out], &[]).unwrap();
        execution.set_slices(3, None).unwrap();
        assert_eq!(execution.slice_ends().len(), 3);
        let passes = [(); 3].map(|()| next_slice(&context, &execution));
        assert_eq!(execution.next_step(), 0);
        for _ in 0..2 {
            write(&context, &out, &[0; 4]);
            for pass in &passes {
                context.default_queue().run(pass).unwrap();
                dispatch(&context, &graph, [&x, &y, &z]).unwrap();
            }
            assert_eq!((read(&context, &out), read(&context, &z)), (summed(&A, &B), summed(&B, &A)));
        }
    }
}

#[test]
fn steps_out_of_order_are_refused_and_an_inference_can_be_abandoned() {
    let context = context(Default::default());
    let (graph, queue) = (build(&context, "", summing_network(&context, 4)), context.default_queue());
    let [a, b, out] = [A, B, [0; 4]].map(|values| tensor(&context, "", &values));
    let execution = execution(&context, &graph, [&a, &b, &out], &[]).unwrap();
    let mut costs = vec![1; graph.steps().len()];
    costs[0] = 100;
    execution.set_slices(2, Some(&costs)).unwrap();
    assert_refused(execution.set_slices(2, Some(&[1])), ErrorKind::Type, &["1 costs"]);
    let [first, second] = [(); 2].map(|()| next_slice(&context, &execution));
    assert_refused(queue.run(&second), ErrorKind::InvalidState, &["[slow]", "at step 0", "starts at step 1"]);
    let twice = Submit { command_buffers: &[&first, &first], ..Default::default() };
    assert_refused(queue.submit(&twice), ErrorKind::InvalidState, &["at step 1"]);

    queue.run(&first).unwrap();
    execution.reset();
    assert_refused(queue.run(&second), ErrorKind::InvalidState, &["at step 0"]);
    write(&context, &a, &B);
    let mut encoder = context.create_command_encoder("");
    encoder.dispatch_steps(&execution, 2).unwrap();
    assert_eq!(execution.next_step(), 2);
    encoder.dispatch_steps(&execution, usize::MAX).unwrap();
    queue.run(&encoder.finish()).unwrap();
    assert_eq!(read(&context, &out), summed(&B, &B));
}

#[test]
fn the_caller_can_supply_all_scratch_memory() {
    let context = context(Default::default());
    let options = BuildOptions { external_scratch: true, ..Default::default() };
    let graph = context.build(summing_network(&context, 4), &options).unwrap();
    let &[size] = graph.scratch_blocks() else { panic!("a small graph has one block") };
    let arena = buffer(&context, 256 + size);
    let [a, b, out] = [0, 1, 2].map(|i| arena.create_view(64 * i, &ints(4), "").unwrap());
    write(&context, &a, &A);
    write(&context, &b, &B);

    let bindings = Bindings {
        inputs: &[("a", &a), ("b", &b)],
        outputs: &[("out", &out)],
        scratch: &[(&arena, 256)],
        profile: None,
    };
    let mut encoder = context.create_command_encoder("");
    encoder.dispatch_with(&graph, &bindings).unwrap();
    context.default_queue().run(&encoder.finish()).unwrap();
    assert_eq!(read(&context, &out), summed(&A, &B));
    let staged = [&a, &b, &out]
        .map(|view| u64::from(view.offset() % u64::from(context.target().offset_alignment) != 0));
    assert_eq!(context.memory().scratch, 16 * staged.iter().sum::<u64>());

    let with = |scratch: &[(&Buffer, u64)]| execution(&context, &graph, [&a, &b, &out], scratch);
    assert_refused(with(&[(&arena, 0)]), ErrorKind::Type, &["scratch block 0", "overlap"]);
    assert_refused(with(&[(&arena, 252)]), ErrorKind::Type, &["not a multiple"]);
    assert_refused(with(&[(&arena, 512)]), ErrorKind::Type, &["do not fit"]);
    assert_refused(with(&[(&arena, 256); 2]), ErrorKind::Type, &["needs 1 scratch blocks"]);
}

#[test]
fn a_graph_in_bands_is_sliced_and_profiled() {
    let (context, mut settings) = (context(Default::default()), BuildSettings::default());
    (settings.scratch_budget, settings.options.slice_count) = (Some(2048), 3);
    // The running sums of the rows of an outer product, summed again, whose whole would take 16 KiB.
    let network = network(&context, &ints(64), |builder, a, b| {
        let column = builder.reshape(a, &[64, 1], "")?;
        let products = builder.mul(&column, b, "")?;
        let sums = builder.cumulative_sum(&products, 1, &Default::default())?;
        builder.reduce_sum(&sums, &graph::ReduceOptions { axes: Some(vec![1]), ..Default::default() })
    });
    let graph = context.build_with(network, &settings).unwrap();
    assert!(graph.scratch_blocks().iter().sum::<u64>() <= 2048 && graph.steps().len() >= 16);

    let rows = Vec::from_iter(0..64);
    let [a, b, out] = [&rows[..], &[1; 64], &[0; 64]].map(|values| tensor(&context, "", values));
    let profile = context.create_profile(&graph, "", 0).unwrap();
    let bindings = Bindings {
        inputs: &[("a", &a), ("b", &b)],
        outputs: &[("out", &out)],
        scratch: &[],
        profile: Some(&profile),
    };
    let execution =
        context.create_execution(&graph, &ExecutionDescriptor { bindings, ..Default::default() }).unwrap();
    execution.set_slices(3, None).unwrap();
    for _ in 0..3 {
        context.default_queue().run(&next_slice(&context, &execution)).unwrap();
    }
    assert_eq!(read(&context, &out), Vec::from_iter(rows.iter().map(|row| row * 64 * 65 / 2)));
    let times = context.read_profile(&profile).unwrap();
    assert!(times.len() == graph.steps().len() && times.iter().all(|time| time.start > 0));
}

/// wgpu gets them in several submits.
#[test]
fn a_profile_may_have_thousands_of_steps() {
    let context = context(Default::default());
    let mut builder = context.create_builder();
    let x = builder.input("x", ints(2)).unwrap();
    let y = (0..2100).try_fold(x, |x, _| builder.cumulative_sum(&x, 0, &Default::default())).unwrap();
    let graph = build(&context, "", builder.finish(&[("y", &y)], &[]).unwrap());
    let (x, y) = (tensor(&context, "x", &[1, 0]), tensor(&context, "y", &[0, 0]));
    let profile = context.create_profile(&graph, "", 0).unwrap();
    let bindings =
        Bindings { inputs: &[("x", &x)], outputs: &[("y", &y)], scratch: &[], profile: Some(&profile) };
    context.dispatch_with(&graph, &bindings).unwrap();
    assert_eq!(read(&context, &y), [1, 2100]);
    let times = context.read_profile(&profile).unwrap();
    assert!(
        times.len() == 2100 && times.is_sorted_by_key(|time| time.start) && times[2099].end > times[0].start
    );
}

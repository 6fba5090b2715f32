//! One graph at the sizes that each dispatch gives.

use webnn_core::graph::{Builder, DataType, Descriptor, Dimension, GruOptions, Operand, Size};
use webnn_core::*;

use crate::common::*;

fn input(builder: &mut Builder, name: &str, sizes: &[Size]) -> Operand {
    builder.dynamic_input(name, DataType::Int32, sizes).unwrap()
}

fn dimension(name: &str, max: u32) -> Size {
    Dimension::new(name, max).into()
}

/// [`summing_network`] for up to `max` elements.
fn summing_graph(context: &Context, max: u32) -> Graph {
    let mut builder = context.create_builder();
    let [a, b] = ["a", "b"].map(|name| input(&mut builder, name, &[dimension("n", max)]));
    let pass = |value, _| {
        let sum = builder.add(&value, &b, "").unwrap();
        builder.cumulative_sum(&sum, 0, &Default::default()).unwrap()
    };
    let out = (0..6).fold(a, pass);
    build(context, "sums", builder.finish(&[("out", &out)], &[]).unwrap())
}

fn values(count: usize) -> [Vec<i32>; 3] {
    [3, -2, 0].map(|step| (0..count as i32).map(|index| index * step % 5).collect())
}

#[test]
fn passes_of_different_sizes_are_in_flight_together_and_can_be_repeated() {
    for context in contexts(1) {
        let graph = summing_graph(&context, 40);
        let tensors =
            Vec::from_iter((1..=40).rev().map(|count| values(count).map(|each| tensor(&context, "", &each))));
        let passes =
            Vec::from_iter(tensors.iter().map(|tensors| record(&context, &graph, tensors.each_ref())));
        for _ in 0..2 {
            let command_buffers = &Vec::from_iter(&passes);
            context.default_queue().submit(&Submit { command_buffers, ..Default::default() }).unwrap();
            for [a, b, out] in &tensors {
                let expected = summed(&read(&context, a), &read(&context, b));
                assert_eq!(read(&context, out), expected);
                write(&context, out, &vec![7; expected.len()]);
            }
        }
    }
}

#[test]
fn wrong_sizes_are_named_and_the_graph_still_works() {
    let context = context(Default::default());
    let graph = summing_graph(&context, 8);
    let run = |counts: [usize; 3]| {
        dispatch(&context, &graph, counts.map(|count| tensor(&context, "", &vec![1; count])).each_ref())
    };
    assert_refused(run([9, 9, 9]), ErrorKind::Type, &["'n' is 9", "1 to 8"]);
    assert_refused(run([3, 4, 3]), ErrorKind::Type, &["'n' is 3 in input 'a', but 4 in input 'b'"]);
    assert_refused(run([3, 3, 8]), ErrorKind::Type, &["output 'out' must be int32[3]"]);
    assert_refused(graph.output_descriptors(&[]), ErrorKind::Type, &["'n'", "no size"]);
    assert_eq!(graph.output_descriptors(&[("n", 5)]).unwrap(), [ints(5)]);

    let [a, b, out] = values(5).map(|each| tensor(&context, "", &each));
    dispatch(&context, &graph, [&a, &b, &out]).unwrap();
    assert_eq!(read(&context, &out), summed(&values(5)[0], &values(5)[1]));
}

#[test]
fn what_the_build_cannot_prove_is_checked_at_each_dispatch() {
    let context = context(Default::default());
    let mut builder = context.create_builder();
    let a = input(&mut builder, "a", &[dimension("n", 32)]);
    let rows = builder.parse_size("n / 4").unwrap();
    let out = builder.dynamic_reshape(&a, &[rows, 4.into()], "fours").unwrap();
    let graph = build(&context, "", builder.finish(&[("out", &out)], &[]).unwrap());
    assert_eq!(format!("{:?}", graph.output_sizes(0)), "[n / 4, 4]");
    assert_eq!(graph.output_descriptors(&[("n", 12)]).unwrap()[0].shape, [3, 4]);
    assert_refused(graph.output_descriptors(&[("n", 13)]), ErrorKind::Type, &["reshape [fours]", "n = 13"]);
}

#[test]
fn an_operator_that_needs_a_fixed_size_says_so() {
    let mut builder = Builder::new(1 << 20);
    let mut floats = |name, sizes: &[Size]| builder.dynamic_input(name, DataType::Float32, sizes).unwrap();
    let x = floats("x", &[2.into(), dimension("batch", 4), 3.into()]);
    let [w, r] = [("w", 3), ("r", 5)].map(|(name, columns)| floats(name, &[1, 15, columns].map(Size::from)));
    assert_refused(builder.gru(&x, &w, &r, 2, 5, &GruOptions::default()), ErrorKind::Type, &["gru", "batch"]);
    let other_bound = builder.dynamic_input("y", DataType::Float32, &[dimension("batch", 5)]);
    assert_refused(other_bound, ErrorKind::Type, &["batch", "4"]);
}

#[test]
fn an_execution_keeps_its_sizes_while_other_dispatches_run() {
    let context = context(Default::default());
    let graph = summing_graph(&context, 16);
    let [[a, b, out], other] = [5, 16].map(|count| values(count).map(|each| tensor(&context, "", &each)));
    let bindings =
        Bindings { inputs: &[("a", &a), ("b", &b)], outputs: &[("out", &out)], scratch: &[], profile: None };
    let execution =
        context.create_execution(&graph, &ExecutionDescriptor { bindings, ..Default::default() }).unwrap();
    execution.set_slices(3, None).unwrap();
    for _ in 0..3 {
        let mut encoder = context.create_command_encoder("");
        encoder.dispatch_slice(&execution).unwrap();
        context.default_queue().run(&encoder.finish()).unwrap();
        dispatch(&context, &graph, other.each_ref()).unwrap();
    }
    assert_eq!(read(&context, &out), summed(&values(5)[0], &values(5)[1]));
}

#[test]
fn a_state_of_a_fixed_size_takes_updates_of_any_size_in_place() {
    let context = context(Default::default());
    let mut builder = context.create_builder();
    let cache = builder.input("cache", ints(8)).unwrap();
    let [places, new] = ["places", "new"].map(|name| input(&mut builder, name, &[dimension("tokens", 8)]));
    let updated = builder.scatter_elements(&cache, &places, &new, &Default::default()).unwrap();
    let graph =
        build(&context, "", builder.finish(&[("updated", &updated)], &[("cache", "updated")]).unwrap());
    let cache = tensor(&context, "", &[-1; 8]);
    for (places, new) in [(&[0, 1, 2, 3, 4][..], &[10, 11, 12, 13, 14][..]), (&[5], &[15])] {
        let [places, new] = [places, new].map(|values| tensor(&context, "", values));
        context
            .dispatch(
                &graph,
                &[("cache", &cache), ("places", &places), ("new", &new)],
                &[("updated", &cache)],
            )
            .unwrap();
    }
    assert_eq!(read(&context, &cache), [10, 11, 12, 13, 14, 15, -1, -1]);
}

#[test]
fn views_of_any_size_leave_their_neighbours_alone() {
    for context in contexts(1) {
        let (graph, arena) = (summing_graph(&context, 64), buffer(&context, 64));
        let whole = arena.create_view(0, &Descriptor::new(DataType::Int32, [16]), "").unwrap();
        for offset in [0, 1] {
            write(&context, &whole, &[9; 16]);
            let [a, b, _] = values(3).map(|each| tensor(&context, "", &each));
            let out = arena.create_view(4 * offset as u64, &ints(3), "").unwrap();
            dispatch(&context, &graph, [&a, &b, &out]).unwrap();
            let mut expected = vec![9; 16];
            expected[offset..offset + 3].copy_from_slice(&summed(&values(3)[0], &values(3)[1]));
            assert_eq!(read(&context, &whole), expected);
        }
    }
}

#[test]
fn a_remainder_has_the_range_of_its_divisor() {
    let n = dimension("n", 1000);
    let rest = n.clone() - n.divided(8) * 8;
    assert_eq!((rest.range(), (Size::from(8) - &rest).range()), ((0, 7), (1, 8)));
}

#[test]
fn arithmetic_on_sizes_agrees_with_that_on_numbers_and_with_their_text() {
    let mut builder = Builder::new(1 << 20);
    let names = [dimension("n", 40), dimension("past length + 1", 9)];
    input(&mut builder, "x", &names);
    let mut rng = fastrand::Rng::with_seed(0);
    for _ in 0..2000 {
        let given = [rng.u32(1..=40), rng.u32(1..=9)];
        let mut pool = Vec::from_iter(names.iter().cloned().zip(given.map(i64::from)));
        for _ in 0..5 {
            let number = rng.i64(-3..8);
            pool.push((number.into(), number));
            let [(a, x), (b, y)] = [(); 2].map(|()| pool[rng.usize(..pool.len())].clone());
            let (size, value) = match rng.u8(..6) {
                0 => (a + b, x + y),
                1 => (a - b, x - y),
                2 if x.abs().max(y.abs()) < 1000 => (a * b, x * y),
                3 if y > 0 => (a.divided(b), x.div_euclid(y)),
                4 if y > 0 && rng.bool() => (a.clone() - a.divided(&b) * &b, x.rem_euclid(y)),
                4 => (a.least(b), x.min(y)),
                _ => (a.greatest(b), x.max(y)),
            };
            let evaluate = |size: &Size| size.evaluate(&|own| given[usize::from(&*own.name != "n")]);
            assert_eq!(evaluate(&size), value, "{size} at {given:?}");
            assert!((size.range().0..=size.range().1).contains(&value), "{size} at {given:?}");
            if size.is_manageable() {
                assert_eq!(
                    evaluate(&builder.parse_size(&size.to_string()).unwrap()),
                    value,
                    "{size} at {given:?}"
                );
                pool.push((size, value));
            }
        }
    }
}

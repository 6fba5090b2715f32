//! Faults that depend on how large, how small or how many the tensors are.

use serde_json::{Value as Json, json};
use webnn_core::graph::DataType::{Float16, Float32, Int8, Int32, Uint4, Uint8, Uint64};
use webnn_core::graph::Descriptor;
use webnn_core::{BufferDescriptor, BuildOptions, ErrorKind};

use super::{Trap, as_the_reference, assert_as_the_reference, each_way, exactly, nearly, on, ramp};
use crate::case::{Id, pack};
use crate::device::DEVICES;
use crate::reference;

fn ones(t: &mut Trap, shape: &[u32]) -> Id {
    t.cycle(Float32, shape, &[1.0])
}

fn on_ones(operator: &str, shape: &[u32], rest: Json) -> impl Fn(&mut Trap) -> Id {
    on(operator, Float32, shape, &[1.0], rest)
}

fn of_ones(operator: &str, a: &[u32], b: &[u32]) -> impl Fn(&mut Trap) -> Id {
    move |t| {
        let arguments = json!([ones(t, a), ones(t, b)]);
        t.call(operator, arguments)
    }
}

#[test]
fn more_than_65535_workgroups_all_run() {
    exactly(&[1.0, 2.0, 3.0, 4.0, 5.0], |t| {
        let arguments = json!([t.cycle(Float32, &[4096, 4097], &ramp(5)), ones(t, &[])]);
        t.call("add", arguments)
    });
    exactly(&[0.25], on("softmax", Float32, &[65537, 4], &[0.0], json!([1])));
    exactly(&[2.0], of_ones("matmul", &[65537, 1, 2], &[2, 1]));
    exactly(&[2.0], of_ones("matmul", &[65537, 1, 2], &[65537, 2, 1]));
    exactly(&[4.0], of_ones("conv2d", &[65537, 2, 1, 2], &[1, 2, 1, 2]));
    exactly(&[70.0], on_ones("reduceSum", &[65537, 70], json!([{ "axes": [1] }])));
    exactly(&[1.0, 2.0, 3.0], on_ones("cumulativeSum", &[65537, 3], json!([1])));
}

#[test]
fn the_schedules_for_large_results_give_the_same_ones() {
    let values: Vec<_> = ramp(101).iter().map(|n| (n * 37 % 101 - 50) as f64 / 32.0).collect();
    let padded = |groups| json!({ "padding": [1, 1, 1, 1], "groups": groups });
    for (operator, a, b, options) in [
        ("matmul", &[601, 21][..], &[21, 530][..], json!({})),
        ("matmul", &[1501, 9], &[9, 1410], json!({})),
        ("matmul", &[35, 2100], &[2100, 18], json!({})),
        ("conv2d", &[1, 5, 90, 91], &[34, 5, 3, 3], padded(1)),
        ("conv2d", &[1, 17, 90, 91], &[17, 1, 3, 3], padded(17)),
    ] {
        let mut t = Trap::new(false);
        let a = t.cycle(Float32, a, &values);
        t.constant = true;
        let b = t.cycle(Float32, b, &values[4..]);
        let result = t.call(operator, json!([a, b, options]));
        let problem = t.case.finish(&[result], &[]);
        let expected = reference::evaluate(&problem);
        DEVICES.iter().for_each(|device| {
            device.check(&problem, &expected).unwrap_or_else(|failure| panic!("{failure}"))
        });
    }
}

#[test]
fn long_reductions_run_to_their_end() {
    exactly(&[1e6], on_ones("reduceSum", &[1_000_000], json!([])));
    exactly(&[3e5], on_ones("reduceSum", &[300_000, 3], json!([{ "axes": [0] }])));
    exactly(&ramp(200_001)[1..], on_ones("cumulativeSum", &[200_000], json!([0])));
    nearly(&[1.0 / 700_000.0], 1e-6, on_ones("softmax", &[700_000], json!([0])));
    nearly(&[600.0], 1e-6, on_ones("l2Pool2d", &[1, 2, 600, 600], json!([])));
    let window = json!([{ "windowDimensions": [300, 300], "padding": [0, 1, 0, 0], "strides": [1, 9] }]);
    nearly(&[300.0, (299.0f64 * 300.0).sqrt()], 1e-6, on_ones("l2Pool2d", &[1, 1, 300, 300], window));
    exactly(&[299_999_i64], |t| {
        let x = t.vector(Int32, &ramp(300_000));
        t.call("argMax", json!([x, 0]))
    });
    nearly(&[-1.0, 1.0], 1e-4, on("layerNormalization", Float32, &[1, 600_000], &[1.0, 3.0], json!([])));
}

#[test]
fn long_contractions_run_to_their_end() {
    exactly(&[1e6], of_ones("matmul", &[1, 1_000_000], &[1_000_000, 1]));
    exactly(&[14e4], of_ones("matmul", &[9, 140_000], &[140_000, 9]));
    exactly(&[27e4], of_ones("conv2d", &[1, 30_000, 3, 4], &[2, 30_000, 3, 3]));
    exactly(&[9e4], of_ones("conv2d", &[1, 1, 300, 301], &[1, 1, 300, 300]));
    exactly(&[14e4], of_ones("convTranspose2d", &[1, 140_000, 1, 1], &[140_000, 1, 2, 2]));
    nearly(&[3.0], 1e-3, |t| {
        let scores = of_ones("matmul", &[2, 2], &[2, 100_000])(t);
        let weights = t.call("softmax", json!([scores, 1]));
        let values = t.cycle(Float32, &[100_000, 2], &[vec![2.0; 100_000], vec![4.0; 100_000]].concat());
        t.call("matmul", json!([weights, values]))
    });
}

#[test]
fn long_scatters_run_to_their_end() {
    let reversed: Vec<_> = ramp(100_000).into_iter().rev().collect();
    exactly(&reversed, |t| {
        let [indices, updates] = [&reversed, &ramp(100_000)].map(|values| t.vector(Int32, values));
        let x = t.cycle(Int32, &[100_000], &[-1.0]);
        t.call("scatterElements", json!([x, indices, updates]))
    });
}

#[test]
fn kernels_may_need_more_tensors_than_a_device_can_bind() {
    let forty =
        |t: &mut Trap, data_type| ramp(40).into_iter().map(|n| t.vector(data_type, &[n])).collect::<Vec<_>>();
    for data_type in [Float32, Uint8] {
        exactly(&ramp(40), |t| {
            let inputs = forty(t, data_type);
            t.call("concat", json!([inputs, 0]))
        });
    }
    as_the_reference(|t| {
        let x = t.vector(Float32, &ramp(40));
        t.call_many("split", json!([x, 40]))
    });
    exactly(&[780.0], |t| forty(t, Float32).into_iter().reduce(|a, b| t.call("add", json!([a, b]))).unwrap());
    exactly(&[782.0], |t| {
        let product = of_ones("matmul", &[3, 2], &[2, 5])(t);
        forty(t, Float32).into_iter().fold(product, |a, b| t.call("add", json!([a, b])))
    });
}

#[test]
fn sizes_need_not_be_whole_words() {
    exactly(&[1_i64, 1, 1, 0, 0, 0, 1, 1, 1], on("expand", Uint8, &[3, 1], &[1.0, 0.0], json!([[3, 3]])));
    exactly(&[-1.0, -2.0, -3.0], on("neg", Float16, &[3], &[1.0, 2.0, 3.0], json!([])));
    for data_type in [Float16, Int8, Uint4] {
        as_the_reference(|t| {
            let [a, b] = [3, 5].map(|length| t.vector(data_type, &ramp(length + 1)[1..]));
            let joined = t.call("concat", json!([[a, b, a], 0]));
            [t.call_many("split", json!([joined, [1, 7, 3]])), vec![joined]].concat()
        });
    }
}

#[test]
fn convolutions_take_any_number_of_channels() {
    let values: Vec<_> = ramp(23).iter().map(|n| (n * 7 % 23 - 11) as f64 / 8.0).collect();
    for (channels, device) in (1..=9).zip(DEVICES.iter().cycle()) {
        let mut t = Trap::new(false);
        let (layout, shape) =
            if channels % 3 == 0 { ("nhwc", [1, 5, 6, channels]) } else { ("nchw", [1, channels, 5, 6]) };
        let (x, others) = (t.cycle(Float32, &shape, &values), 10 - channels);
        t.constant = channels > 4;
        let outputs = [
            ("conv2d", [others, channels, 3, 3], 1),
            ("conv2d", [others, channels, 1, 1], 1),
            ("conv2d", [channels, 1, 3, 3], channels),
            ("convTranspose2d", [channels, others, 2, 2], 1),
        ]
        .map(|(operator, shape, groups)| {
            let filter = t.cycle(Float32, &shape, &values[3..]);
            t.call(operator, json!([x, filter, { "groups": groups, "inputLayout": layout }]))
        });
        assert_as_the_reference(device, &t.case.finish(&outputs, &[]));
    }
}

#[test]
fn a_dispatch_covers_the_broadcast_shape() {
    exactly(&ramp(9), |t| {
        let arguments =
            json!([t.vector(Uint8, &[0.0]), t.floats(&[7.0]), t.cycle(Float32, &[3, 3], &ramp(9))]);
        t.call("where", arguments)
    });
    exactly(&[7.0, 8.0, 8.0], |t| {
        let arguments =
            json!([t.cycle(Uint8, &[3, 100], &[2.0, 0.0, 0.0]), t.floats(&[7.0]), t.floats(&[8.0])]);
        t.call("where", arguments)
    });
}

#[test]
fn a_tensor_past_the_binding_limit_is_refused() {
    let (context, table) = (&DEVICES[2].context, Descriptor::new(Float32, [8193, 4096]));
    let operand = context.create_builder().input("table", table.clone()).unwrap_err();
    for error in [operand, context.create_tensor(&table, &Default::default()).err().unwrap()] {
        assert_eq!(error.kind(), ErrorKind::Type);
        assert!(error.message().contains("134234112") && error.message().contains("134217728"), "{error}");
    }
}

#[test]
fn the_last_row_of_the_largest_tensor_can_be_read() {
    let mut t = Trap::new(false);
    let table = t.cycle(Float32, &[8192, 4096], &ramp(7));
    let indices = t.vector(Int32, &[0_i64, 8191]);
    let rows = t.call("gather", json!([table, indices]));
    let expected = (0..4096).chain(8191 * 4096..8192 * 4096).map(|n: i64| (n % 7).into());
    assert!(DEVICES[2].run(&t.case.finish(&[rows], &[])).unwrap()[0] == pack(Float32, expected));
}

#[test]
fn ceil_pooling_keeps_its_partial_windows() {
    let pool = |operator, window: [u32; 2], strides: [u32; 2]| {
        let options =
            json!([{ "windowDimensions": window, "strides": strides, "outputShapeRounding": "ceil" }]);
        on(operator, Float32, &[1, 1, 3, 3], &[1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0], options)
    };
    exactly(&[5.0, 6.0, 8.0, 9.0], pool("maxPool2d", [2, 2], [2, 2]));
    exactly(&[3.0, 4.5, 7.5, 9.0], pool("averagePool2d", [2, 2], [2, 2]));
    // The second window starts past the image.
    exactly(&[6.0, 0.0], pool("maxPool2d", [2, 3], [3, 1]));
    nearly(&[3.5, 0.0], 1e-6, pool("averagePool2d", [2, 3], [3, 1]));
}

#[test]
fn huge_arguments_that_take_little_effect_do_not_overflow() {
    const MAX: u32 = u32::MAX;
    as_the_reference(|t| {
        let x = t.cycle(Float32, &[1, 1, 3, 3], &ramp(10)[1..]);
        let (point, filter) = (t.cycle(Float32, &[1, 1, 1, 1], &[2.0]), ones(t, &[1, 1, 2, 2]));
        let far = 1 << 29;
        [
            ("conv2d", json!([x, point, { "strides": [MAX, 1], "dilations": [MAX, MAX] }])),
            ("conv2d", json!([x, filter, { "strides": [far, far], "padding": [far, far, far, far] }])),
            ("convTranspose2d", json!([point, filter, { "strides": [MAX, MAX], "outputPadding": [1, 2] }])),
            ("maxPool2d", json!([x, { "windowDimensions": [2, 2], "strides": [MAX, MAX], "outputShapeRounding": "ceil" }])),
            ("slice", json!([x, [0, 0, 1, 0], [1, 1, 2, 3], { "strides": [MAX, MAX, MAX, 2] }])),
        ]
        .map(|(operator, arguments)| t.call(operator, arguments))
        .into()
    });
}

#[test]
fn duplicate_scatter_indices_leave_one_whole_update() {
    // No mixture of the bits of two updates is either of them.
    for (data_type, updates) in
        [(Uint8, [5, 96]), (Float16, [5, 96]), (Uint64, [1 << 40 | 1, 2 << 40 | 2_i64])]
    {
        let build = |t: &mut Trap| {
            let (x, indices) = (t.vector(data_type, &[9.0; 3]), t.cycle(Int32, &[500], &[1.0]));
            let updates = t.cycle(data_type, &[500], &updates);
            vec![t.call("scatterElements", json!([x, indices, updates]))]
        };
        each_way(build, |device, problem| {
            let actual = &device.run(problem).unwrap()[0];
            let allowed = updates.map(|update| pack(data_type, [9, update, 9].map(Into::into)));
            assert!(allowed.contains(actual), "with {}: {actual:?}", device.name);
        });
    }
}

#[test]
fn one_buffer_may_hold_an_input_and_an_output() {
    let mut t = Trap::new(false);
    let x = t.floats(&[-1.0, 2.0]);
    let (y, descriptor) = (t.call("relu", json!([x])), t.descriptor(x));
    let problem = t.case.finish(&[y], &[]);
    let words = |values: [f64; 2]| pack(Float32, values.map(Into::into));
    for context in DEVICES.iter().map(|device| &device.context) {
        let graph = context.build(problem.network.clone(), &BuildOptions::default()).unwrap();
        for (from, to) in [(0, 256), (256, 0), (0, 8), (12, 4)] {
            let options =
                BufferDescriptor { size: 512, readable: true, writable: true, ..Default::default() };
            let buffer = context.create_buffer(&options).unwrap();
            let mut expected = vec![7; 512];
            expected[from..][..8].copy_from_slice(&words([-1.0, 2.0]));
            context.write_buffer(&buffer, 0, &expected).unwrap();
            let [input, output] =
                [from, to].map(|offset| buffer.create_view(offset as u64, &descriptor, "").unwrap());
            context
                .dispatch(
                    &graph,
                    &[(&graph.inputs()[0].name, &input)],
                    &[(&graph.outputs()[0].name, &output)],
                )
                .unwrap();
            let mut actual = vec![0; 512];
            context.read_buffer(&buffer, 0, &mut actual).unwrap();
            expected[to..][..8].copy_from_slice(&words([0.0, 2.0]));
            assert_eq!(actual, expected);
        }
    }
}

//! Faults of floating-point range, precision and special values.

use serde_json::json;
use webnn_core::graph::DataType::{Float16, Float32, Int8, Int32, Uint8};
use webnn_core::graph::{Descriptor, Number};

use super::{INFINITY, NAN, Trap, as_the_reference, each_way, exactly, is_near, nearly, on, ramp};
use crate::case::{Id, pack_bits, unpack};
use crate::reference;

fn unary(operator: &str, values: &[f64]) -> impl Fn(&mut Trap) -> Id {
    move |t| on(operator, Float32, &[values.len() as u32], values, json!([]))(t)
}

fn binary(operator: &str, a: &[f64], b: &[f64]) -> impl Fn(&mut Trap) -> Id {
    move |t| {
        let arguments = json!([t.floats(a), t.floats(b)]);
        t.call(operator, arguments)
    }
}

#[test]
fn functions_saturate() {
    exactly(&[1.0, 1.0, -1.0], unary("tanh", &[44.0, 100.0, -1000.0]));
    exactly(&[0.0, 12.0, 21.0], unary("gelu", &[-20.0, 12.0, 21.0]));
    exactly(&[100.0], unary("softplus", &[100.0]));
}

#[test]
fn tails_keep_their_precision() {
    nearly(&[-1.4332578e-6, -7.619853e-23], 1e-5, unary("gelu", &[-5.0, -10.0]));
    nearly(&[1.8048513e-35], 1e-5, unary("sigmoid", &[-80.0]));
}

#[test]
fn functions_keep_their_relative_precision_over_the_whole_range() {
    let sizes =
        [0.0, 1e-30, 1e-9, 1e-4, 0.02, 0.3, 0.9, 1.0, 1.1, 2.2, 4.0, 8.2, 11.6, 17.0, 44.0, 72.1, 100.0];
    let values: Vec<_> =
        sizes.into_iter().chain([1e20, 1e37]).flat_map(|size| [size, -size]).chain([NAN]).collect();
    let operators = "cos elu erf exp gelu hardSigmoid hardSwish log reciprocal sigmoid sin softplus softsign sqrt tan tanh";
    let operators: Vec<_> = operators.split(' ').collect();
    let build = |t: &mut Trap| {
        let x = t.floats(&values);
        operators.iter().map(|operator| t.call(operator, json!([x]))).collect()
    };
    each_way(build, |device, problem| {
        let descriptor = Descriptor::new(Float32, [values.len() as u32]);
        let (results, mut failures) = (device.run(problem).unwrap(), Vec::new());
        for ((operator, bytes), expected) in operators.iter().zip(&results).zip(reference::evaluate(problem))
        {
            for ((x, actual), expected) in
                values.iter().zip(unpack(&descriptor, bytes)).zip(expected.elements)
            {
                let expected = Number::Float(expected.real().value).cast(Float32);
                let flushed =
                    [actual, expected].iter().all(|each| each.to_f64().abs() < f32::MIN_POSITIVE.into());
                if !flushed && !is_near(actual, expected, 1e-6) {
                    failures.push(format!("{operator}({x:e}) is {actual}, not {expected}"));
                }
            }
        }
        assert!(failures.is_empty(), "with {}:\n{}", device.name, failures.join("\n"));
    });
}

#[test]
fn functions_have_their_limits_at_infinity() {
    for (operator, expected) in [
        ("exp", [INFINITY, 0.0]),
        ("tanh", [1.0, -1.0]),
        ("erf", [1.0, -1.0]),
        ("sigmoid", [1.0, 0.0]),
        ("softplus", [INFINITY, 0.0]),
        ("elu", [INFINITY, -1.0]),
        ("log", [INFINITY, NAN]),
    ] {
        exactly(&expected, unary(operator, &[INFINITY, -INFINITY]));
    }
}

#[test]
fn pow_takes_any_base() {
    exactly(
        &[4.0, -8.0, -0.5, 1.0, 1.0],
        binary("pow", &[-2.0, -2.0, -2.0, -3.0, 0.0], &[2.0, 3.0, -1.0, 0.0, 0.0]),
    );
    let bases = [-2.0, 0.0, 0.0, 1.0, -1.0, -1.0, NAN, 0.5];
    let exponents = [0.5, 2.0, -1.0, 1e30, 1e30, 1001.0, 0.0, INFINITY];
    exactly(&[NAN, 0.0, INFINITY, 1.0, 1.0, -1.0, 1.0, 0.0], binary("pow", &bases, &exponents));
}

#[test]
fn float16_sums_and_squares_do_not_overflow() {
    exactly(&[100.0], on("reduceMean", Float16, &[4096], &[100.0], json!([])));
    exactly(&[-1.0, 1.0], on("layerNormalization", Float16, &[1, 2], &[-800.0, 800.0], json!([])));
    exactly(&[-1.0, 1.0], on("instanceNormalization", Float16, &[1, 1, 64, 64], &[-800.0, 800.0], json!([])));
    exactly(&[6400.0], on("reduceL2", Float16, &[4096], &[100.0], json!([])));
    exactly(&[100.0], on("averagePool2d", Float16, &[1, 1, 64, 64], &[100.0], json!([])));
    // Long enough to be done in several passes, whose partial sums overflow float16.
    exactly(&[60000.0], on("reduceMean", Float16, &[300_000], &[60000.0], json!([])));
    exactly(&[5000.0], |t| {
        let [a, b] = [[1, 5000], [5000, 1]].map(|shape| t.cycle(Float16, &shape, &[1.0]));
        t.call("matmul", json!([a, b]))
    });
    exactly(&[512.0], |t| {
        let [a, b] = [[1, 2], [2, 1]].map(|shape| t.cycle(Float16, &shape, &[512.0]));
        t.call("gemm", json!([a, b, { "alpha": 1.0 / 1024.0 }]))
    });
}

#[test]
fn variance_does_not_cancel() {
    let (values, expected) = ([50000.0, 50001.0, 50002.0, 50003.0], [-1.34164, -0.44721, 0.44721, 1.34164]);
    nearly(&expected, 2e-5, on("layerNormalization", Float32, &[1, 4], &values, json!([])));
    nearly(&expected, 2e-5, on("instanceNormalization", Float32, &[1, 2, 4, 8], &values, json!([])));
}

#[test]
fn idle_lanes_and_padding_add_nothing_to_an_extreme() {
    let values = [-1000.0, -1001.0, -1002.0];
    nearly(&[0.665241, 0.2447285, 0.09003057], 1e-5, on("softmax", Float32, &[1, 3], &values, json!([1])));
    exactly(&[-1000.0], on("reduceMax", Float32, &[301], &values, json!([])));
    exactly(&[-INFINITY], on("reduceMax", Float32, &[301], &[-INFINITY], json!([])));
    exactly(&[INFINITY], on("reduceMin", Float32, &[3], &[INFINITY], json!([])));
    exactly(&[0.0], on("argMax", Float32, &[301], &[-INFINITY], json!([0])));
    exactly(&[2.0], on("argMin", Float32, &[3001], &values, json!([0])));
    let padded = json!([{ "windowDimensions": [2, 2], "padding": [1, 1, 1, 1] }]);
    exactly(&[-7.0], on("maxPool2d", Float32, &[1, 1, 2, 2], &[-7.0], padded.clone()));
    exactly(&[-7.0], on("maxPool2d", Int8, &[1, 1, 2, 2], &[-7.0], padded));
}

#[test]
fn exp_does_not_overflow_inside_an_operator() {
    exactly(&[100.0], unary("reduceLogSumExp", &[100.0, -100.0]));
    exactly(&[-1000.0], unary("reduceLogSumExp", &[-1000.0, -INFINITY]));
    exactly(&[-INFINITY], unary("reduceLogSumExp", &[-INFINITY, -INFINITY]));
    exactly(&[0.0, 1.0, 0.0], on("softmax", Float32, &[3], &[-INFINITY, 3e38, -3e38], json!([0])));
    // A row that opens with a long masked stretch.
    let masked = [vec![-INFINITY; 998], vec![5.0; 2]].concat();
    nearly(
        &[vec![0.0; 998], vec![0.5; 2]].concat(),
        1e-6,
        on("softmax", Float32, &[1000], &masked, json!([0])),
    );
}

#[test]
fn options_may_be_infinite() {
    for data_type in [Float32, Float16] {
        let pad = |value| on("pad", data_type, &[1], &[1.0], json!([[1], [1], { "value": value }]));
        exactly(&[-INFINITY, 1.0, -INFINITY], pad("-Infinity"));
        exactly(&[NAN, 1.0, NAN], pad("NaN"));
    }
    let clamp = |data_type, min, max| {
        on("clamp", data_type, &[2], &[-5.0, 5.0], json!([{ "minValue": min, "maxValue": max }]))
    };
    exactly(&[-5.0, 5.0], clamp(Float32, "-Infinity", "Infinity"));
    exactly(&[-5.0, 5.0], clamp(Int32, "-Infinity", "Infinity"));
    exactly(&[-5.0, 5.0], clamp(Float32, "NaN", "NaN"));
    exactly(&[INFINITY], clamp(Float32, "Infinity", "Infinity"));
    // Finite as a double, but not once it is cast.
    exactly(&[INFINITY], on("linear", Float32, &[1], &[1.0], json!([{ "alpha": 1e300 }])));
}

#[test]
fn nothing_assumes_finite_values() {
    exactly(&[0.0, 1.0], unary("isNaN", &[1.5, NAN]));
    exactly(&[1.0, 1.0], unary("isInfinite", &[INFINITY, -INFINITY]));
    exactly(&[1.0], binary("notEqual", &[NAN], &[NAN]));
    let values = [NAN, INFINITY, -INFINITY, 0.0, -1.0];
    as_the_reference(|t| {
        let [a, b] = [[5, 1], [1, 5]].map(|shape| t.cycle(Float32, &shape, &values));
        let operators =
            ["equal", "notEqual", "greater", "greaterOrEqual", "lesser", "lesserOrEqual", "max", "min"];
        let results = operators.map(|operator| t.call(operator, json!([a, b])));
        vec![t.call("concat", json!([results[..6], 0])), t.call("concat", json!([results[6..], 0]))]
    });
    as_the_reference(|t| {
        let x = t.cycle(Float16, &[1, 5, 1, 2], &values);
        let calls = [
            ("isNaN", json!([x])),
            ("isInfinite", json!([x])),
            ("notEqual", json!([x, x])),
            ("relu", json!([x])),
            ("clamp", json!([x, { "minValue": -2, "maxValue": 2 }])),
            ("reduceMax", json!([x, { "axes": [3] }])),
            ("reduceMin", json!([x, { "axes": [3] }])),
            ("maxPool2d", json!([x])),
        ];
        calls.map(|(operator, arguments)| t.call(operator, arguments)).into()
    });
    exactly(&[1.0, 1.0, 0.0], |t| {
        let quotient = binary("div", &[0.0, INFINITY, 1.0], &[0.0, INFINITY, 0.0])(t);
        t.call("isNaN", json!([quotient]))
    });
}

#[test]
fn algebra_that_holds_only_for_finite_values_is_not_applied() {
    exactly(&[NAN, NAN, 0.0], |t| {
        let x = t.floats(&[NAN, INFINITY, 1.0]);
        t.call("sub", json!([x, x]))
    });
    exactly(&[NAN, NAN, 0.0], |t| {
        let x = t.floats(&[NAN, INFINITY, 1.0]);
        let zero = t.leaf(Descriptor::new(Float32, []), vec![0; 4], true);
        t.call("mul", json!([x, zero]))
    });
    exactly(&[NAN, NAN, NAN, 1.0], |t| {
        let x = t.floats(&[NAN, INFINITY, 0.0, 2.0]);
        t.call("div", json!([x, x]))
    });
}

#[test]
fn graphs_that_differ_only_in_a_number_do_not_share_its_value() {
    for bound in [2_000_001.0, 2_000_002.0] {
        exactly(&[bound], on("clamp", Float32, &[1], &[3e6], json!([{ "maxValue": bound }])));
        exactly(&[bound], on("linear", Float32, &[1], &[1.0], json!([{ "alpha": bound }])));
        exactly(&[1.0, bound], on("pad", Float32, &[1], &[1.0], json!([[0], [1], { "value": bound }])));
        exactly(&[bound], binary("mul", &[1.0], &[bound]));
    }
}

#[test]
fn a_cast_always_rounds() {
    let through = |middle: &'static str, values: Vec<f64>| {
        move |t: &mut Trap| {
            let x = t.floats(&values);
            let narrow = t.call("cast", json!([x, middle]));
            t.call("cast", json!([narrow, "float32"]))
        }
    };
    exactly(&[2048.0, 2052.0, 65504.0, INFINITY], through("float16", vec![2049.0, 2051.0, 65519.0, 65520.0]));
    let tiny = 2f64.powi(-24);
    let values = vec![tiny, 0.5 * tiny, 0.51 * tiny, 1.5 * tiny, -2.5 * tiny, 1023.5 * tiny, -1e9, NAN];
    exactly(
        &[tiny, 0.0, tiny, 2.0 * tiny, -2.0 * tiny, 1024.0 * tiny, -INFINITY, NAN],
        through("float16", values),
    );
    exactly(&[1.0, -1.0, 0.0], through("int32", vec![1.9, -1.9, 0.5]));
}

#[test]
fn data_movement_keeps_every_bit() {
    let (subnormal, normal) = (2f64.powi(-24), 2f64.powi(-14));
    exactly(&[normal, subnormal], on("reverse", Float16, &[2], &[subnormal, normal], json!([])));
    // Subnormals, a negative zero, and quiet and signalling NaNs with payloads.
    for (data_type, bits) in [
        (Float16, [0x1, 0x83ff, 0x8000, 0x7e55, 0x7c01, 0xffff]),
        (Float32, [0x1, 0x807f_ffff, 0x8000_0000, 0x7fc0_1234, 0x7f80_0001, 0xffff_ffff]),
    ] {
        let build = |t: &mut Trap| {
            let x = t.bytes(Descriptor::new(data_type, [6, 1]), pack_bits(data_type, bits));
            let (order, yes) = (t.cycle(Int32, &[6, 1], &ramp(6)), t.vector(Uint8, &[1.0]));
            let zeros = t.cycle(data_type, &[6, 1], &[0.0]);
            let padded = t.call("pad", json!([x, [0, 1], [0, 1]]));
            let parts = t.call_many("split", json!([x, [1, 5]]));
            let calls = [
                ("transpose", json!([x])),
                ("slice", json!([padded, [0, 1], [6, 1]])),
                ("concat", json!([parts, 0])),
                ("gatherElements", json!([x, order])),
                ("scatterND", json!([zeros, order, x])),
                ("where", json!([yes, x, zeros])),
                ("triangular", json!([x, { "upper": false }])),
            ];
            calls.map(|(operator, arguments)| t.call(operator, arguments)).into()
        };
        each_way(build, |device, problem| {
            for (index, bytes) in device.run(problem).unwrap().into_iter().enumerate() {
                assert_eq!(
                    bytes,
                    pack_bits(data_type, bits),
                    "with {}: output {index}\n{}",
                    device.name,
                    problem.listing
                );
            }
        });
    }
}

#[test]
fn ties_round_to_even() {
    exactly(&[-2.0, -2.0, 0.0, 2.0], unary("roundEven", &[-2.5, -1.5, 0.5, 1.5]));
    exactly(&[0.0, 8388609.0, 1e30], unary("roundEven", &[0.49999997, 8388609.0, 1e30]));
    let quantize = |values: [f64; 4], scale: f64, zero_point: f64| {
        move |t: &mut Trap| {
            let arguments = json!([t.floats(&values), t.floats(&[scale]), t.vector(Int8, &[zero_point])]);
            t.call("quantizeLinear", arguments)
        }
    };
    exactly(&[0.0, 2.0, 2.0, 127.0], quantize([0.5, 1.5, 2.5, 300.0], 1.0, 0.0));
    // The zero point is added after rounding.
    exactly(&[1.0, 3.0, -128.0, 127.0], quantize([0.25, 0.75, -INFINITY, 1e30], 0.5, 1.0));
}

#[test]
fn an_explicit_zero_is_not_the_default() {
    let values = [2f64.powi(-24), -(2f64.powi(-24))];
    let zero = || json!([{ "epsilon": 0 }]);
    nearly(&[1.0, -1.0], 1e-6, on("instanceNormalization", Float32, &[1, 1, 2, 2], &values, zero()));
    nearly(&[1.0, -1.0], 1e-6, on("layerNormalization", Float32, &[1, 4], &values, zero()));
    for operator in ["elu", "leakyRelu", "linear"] {
        exactly(&[0.0], on(operator, Float32, &[1], &[-3.0], json!([{ "alpha": 0 }])));
    }
}

#[test]
fn a_further_factor_beside_a_gelu_is_kept() {
    nearly(&[2.0743872], 1e-6, |t| {
        let descriptor = Descriptor::new(Float32, []);
        let [half, root, one] = [0.5, std::f64::consts::SQRT_2, 1.0]
            .map(|value| t.case.leaf(descriptor.clone(), super::cycle(&descriptor, &[value]), true));
        let scaled = t.call("div", json!([half, root]));
        let error = t.call("erf", json!([scaled]));
        let gate = t.call("add", json!([one, error]));
        let (gated, z) = (t.call("mul", json!([half, gate])), t.floats(&[3.0]));
        t.call("mul", json!([gated, z]))
    });
}

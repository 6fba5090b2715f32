//! Faults that cost integers their width, their sign or their exactness.

use serde_json::json;
use webnn_core::graph::DataType::{self, Float16, Float32, Int8, Int32, Int64, Uint8, Uint32, Uint64};
use webnn_core::graph::Number;

use super::{INFINITY, NAN, Trap, as_the_reference, exactly, on};
use crate::case::Id;

const INTEGERS: [DataType; 6] = [Int8, Uint8, Int32, Uint32, Int64, Uint64];

fn binary(operator: &str, data_type: DataType, a: i64, b: i64) -> impl Fn(&mut Trap) -> Id {
    move |t| {
        let arguments = json!([t.vector(data_type, &[a]), t.vector(data_type, &[b])]);
        t.call(operator, arguments)
    }
}

/// The values of `data_type` where a narrower or a floating-point computation would go wrong.
fn edges(data_type: DataType) -> Vec<Number> {
    let (least, greatest) = data_type.integer_range().unwrap();
    let around = [0, 3, 1 << 7, 1 << 16, 1 << 24, 1 << 31, 1 << 32, 1 << 53, 1 << 63, greatest];
    let all = around.into_iter().flat_map(|n| [n - 1, n, n + 1]).flat_map(|n| [n, -n]);
    let number = |n: i128| if n < 0 { Number::Int(n as i64) } else { Number::Uint(n as u64) };
    all.filter(|n| (least..=greatest).contains(n)).map(number).collect()
}

#[test]
fn integers_keep_all_64_bits() {
    exactly(&[4_294_967_295_i64], binary("sub", Int64, 1 << 32, 1));
    exactly(&[0_i64], binary("equal", Int64, 1 << 32, 0));
    let gather = |data_type, indices: Vec<i64>| {
        move |t: &mut Trap| {
            let arguments = json!([t.floats(&[10.0, 20.0, 30.0]), t.vector(data_type, &indices)]);
            t.call("gather", arguments)
        }
    };
    exactly(&[30.0, 10.0, 30.0, 10.0], gather(Int64, vec![1 << 32 | 1, -(1 << 32) + 1, -1, i64::MIN]));
    exactly(&[30.0], gather(Uint32, vec![(1 << 32) - 2]));
    let bound = (1 << 53) + 1_i64;
    exactly(&[bound, -bound], |t| {
        let x = t.vector(Int64, &[i64::MAX]);
        let clamped = t.call("clamp", json!([x, { "maxValue": { "bigint": bound } }]));
        t.call("pad", json!([clamped, [0], [1], { "value": { "bigint": -bound } }]))
    });
}

#[test]
fn integers_do_not_pass_through_floats() {
    exactly(&[16_777_217_i64], binary("max", Int32, 16_777_216, 16_777_217));
    exactly(&[-16_777_217_i64], binary("div", Int32, -33_554_435, 2));
    exactly(&[1_162_261_467_i64], binary("pow", Int32, 3, 19));
    exactly(&[2.0], |t| {
        let [x, zero_point] = [i32::MAX, i32::MAX - 1].map(|value| t.vector(Int32, &[i64::from(value)]));
        let scale = t.floats(&[2.0]);
        t.call("dequantizeLinear", json!([x, scale, zero_point]))
    });
    exactly(&[16_777_219_i64], |t| {
        let arguments = json!([t.floats(&[2.0]), t.floats(&[1.0]), t.vector(Int32, &[16_777_217_i64])]);
        t.call("quantizeLinear", arguments)
    });
}

#[test]
fn arithmetic_is_exact_on_every_pair_of_edge_values() {
    for data_type in INTEGERS {
        let values = edges(data_type);
        let count = values.len() as u32;
        as_the_reference(|t| {
            let [a, b] = [[count, 1], [1, count]].map(|shape| t.cycle(data_type, &shape, &values));
            let mut joined = |operators: &[&str]| {
                let results: Vec<_> =
                    operators.iter().map(|operator| t.call(operator, json!([a, b]))).collect();
                t.call("concat", json!([results, 0]))
            };
            vec![
                joined(&["add", "sub", "mul", "div", "pow", "max", "min"]),
                joined(&["equal", "greater", "lesserOrEqual"]),
            ]
        });
    }
}

#[test]
fn casts_extend_signs_and_drop_high_bits() {
    exactly(&[-128.0], on("cast", Int8, &[1], &[-128.0], json!(["float32"])));
    as_the_reference(|t| {
        let sources = INTEGERS.map(|data_type| t.vector(data_type, &edges(data_type)));
        let casts = [Float32, Int8, Uint32, Int64].map(|to| {
            let results = sources.map(|x| t.call("cast", json!([x, to.name()])));
            t.call("concat", json!([results, 0]))
        });
        casts.into()
    });
}

#[test]
fn casts_from_floats_truncate_and_saturate() {
    let powers = [7, 8, 31, 32, 63, 64].map(|exponent| 2f64.powi(exponent));
    let sizes = [0.9, 1.5, 127.9, 255.9, 2147483520.0, 1e15, INFINITY].into_iter().chain(powers);
    let values: Vec<_> = sizes.flat_map(|size| [size, -size]).collect();
    as_the_reference(|t| {
        let x = t.floats(&values);
        INTEGERS.map(|to| t.call("cast", json!([x, to.name()]))).into()
    });
    for (from, to) in [(Float32, Int32), (Float32, Uint64), (Float16, Int8)] {
        exactly(&[0.0], on("cast", from, &[1], &[NAN], json!([to.name()])));
    }
}

#[test]
fn narrow_intermediates_wrap_even_when_fused() {
    for data_type in [Uint8, Int8] {
        exactly(&[22_i64], |t| {
            let product = binary("mul", data_type, 100, 3)(t);
            let two = t.vector(data_type, &[2.0]);
            t.call("div", json!([product, two]))
        });
    }
    exactly(&[-128.0], |t| {
        let negated = on("neg", Int8, &[1], &[-128.0], json!([]))(t);
        t.call("cast", json!([negated, "int32"]))
    });
}

/// FXC takes the low bits of `min(4 * i + 2, 24)` for those of 24.
#[test]
fn a_clamped_index_keeps_its_low_bits() {
    for (rows, columns) in [(5, 5), (3, 3), (7, 3), (2, 9), (9, 1), (4, 13)] {
        as_the_reference(|t| {
            let a = t.cycle(DataType::Float32, &[rows, 1], &[1.0, 2.0, 3.0, 4.0, 5.0]);
            let b = t.cycle(DataType::Float32, &[1, columns], &[3.0, 1.0, 4.0, 2.0, 5.0]);
            let parts = ["equal", "notEqual", "greater"].map(|operator| t.call(operator, json!([a, b])));
            vec![t.call("concat", json!([parts, 0]))]
        });
    }
}

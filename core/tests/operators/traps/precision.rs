//! What a float32 graph keeps when it is run at float16 precision.

use serde_json::json;
use webnn_core::compile::Precision;
use webnn_core::graph::DataType::Float32;
use webnn_core::graph::Descriptor;

use super::{Trap, cycle, is_near};
use crate::case::{Id, unpack};
use crate::device::DEVICES;

/// Asserts that all of the output is within a relative `tolerance` of `expected`.
fn at_float16(expected: f64, tolerance: f64, build: impl Fn(&mut Trap) -> Id) {
    let mut trap = Trap::new(false);
    let output = build(&mut trap);
    let descriptor = trap.descriptor(output);
    let problem = trap.case.finish(&[output], &[]);
    for device in DEVICES.iter() {
        let results = device.run_at(&problem, Precision::Float16).unwrap();
        for actual in unpack(&descriptor, &results[0]) {
            let (name, listing) = (device.name, &problem.listing);
            assert!(
                is_near(actual, expected.into(), tolerance),
                "with {name}: {actual}, not {expected}\n{listing}"
            );
        }
    }
}

/// `[32, 32]` results, each the sum of `depth` times `x * weight`.
fn product(t: &mut Trap, depth: u32, x: f64, weight: f64) -> Id {
    let descriptor = Descriptor::new(Float32, [depth, 32]);
    let weights = t.case.leaf(descriptor.clone(), cycle(&descriptor, &[weight]), true);
    let x = t.cycle(Float32, &[32, depth], &[x]);
    t.call("matmul", json!([x, weights]))
}

#[test]
fn weights_are_rounded_but_sums_and_outputs_are_not() {
    at_float16(4097.0 * 32.0, 0.0, |t| product(t, 4097, 32.0, 1.0001));
}

#[test]
fn weights_beyond_its_range_stay_float32() {
    at_float16(32.0, 1e-6, |t| product(t, 32, 1e-6, 1e6));
}

#[test]
fn statistics_stay_float32() {
    at_float16(32.0 * 1024.0 * 1024.0, 0.0, |t| {
        let y = product(t, 32, 32.0, 1.0);
        let squares = t.call("mul", json!([y, y]));
        t.call("reduceSum", json!([squares, { "axes": [1] }]))
    });
}

#[test]
fn a_mask_of_the_least_float32_hides_no_more_than_it_should() {
    at_float16(1.0 / 32.0, 1e-6, |t| {
        let (scores, mask) = (product(t, 32, 0.0, 1.0), t.floats(&[f32::MIN.into()]));
        let masked = t.call("add", json!([scores, mask]));
        t.call("softmax", json!([masked, 1]))
    });
}

#[test]
fn what_follows_from_no_product_is_exact() {
    at_float16(100_001.0, 0.0, |t| {
        let arguments = json!([t.floats(&[100_000.0]), t.floats(&[1.0])]);
        t.call("add", arguments)
    });
}

fn number(t: &mut Trap, value: f64) -> Id {
    let descriptor = Descriptor::new(Float32, []);
    t.case.leaf(descriptor.clone(), cycle(&descriptor, &[value]), true)
}

#[test]
fn a_guard_against_zero_stays_float32() {
    at_float16(1.0 / 32.0, 1e-6, |t| {
        let arguments = json!([product(t, 32, 0.0, 1.0), number(t, 1e-8)]);
        let guarded = t.call("add", arguments);
        let total = t.call("reduceSum", json!([guarded, { "axes": [1], "keepDimensions": true }]));
        t.call("div", json!([guarded, total]))
    });
}

#[test]
fn a_mask_stays_float32() {
    at_float16(1.0 / 32.0, 1e-6, |t| {
        let arguments = json!([product(t, 32, 0.0, 1.0), number(t, -1e9)]);
        let masked = t.call("add", arguments);
        let greatest = t.call("reduceMax", json!([masked, { "axes": [1], "keepDimensions": true }]));
        let shifted = t.call("sub", json!([masked, greatest]));
        t.call("softmax", json!([shifted, 1]))
    });
}

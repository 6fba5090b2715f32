//! Faults of an online softmax, which sees a row of scores a block at a time.

use serde_json::json;
use webnn_core::graph::DataType::{self, Float16, Float32};

use webnn_core::graph::Descriptor;

use super::{INFINITY, NAN, Trap, nearly};
use crate::case::{Id, unpack};
use crate::device::DEVICES;
use crate::reference;

/// More than one block of any schedule.
const KEYS: u32 = 150;
const DEPTH: u32 = 16;

/// The attention of zero queries, so that `mask` alone gives each query's scores. Key `i` has the value `i`.
fn attend(t: &mut Trap, data_type: DataType, queries: u32, mask: &[f64], zero_if_undefined: bool) -> Id {
    let values = Vec::from_iter((0..KEYS * DEPTH).map(|index| f64::from(index / DEPTH)));
    let (q, k) =
        (t.cycle(data_type, &[2, queries, DEPTH], &[0.0]), t.cycle(data_type, &[2, DEPTH, KEYS], &[1.0]));
    let (v, mask) =
        (t.cycle(data_type, &[2, KEYS, DEPTH], &values), t.cycle(data_type, &[queries, KEYS], mask));
    let scores = t.call("matmul", json!([q, k]));
    let scores = t.call("add", json!([scores, mask]));
    let mut weights = t.call("softmax", json!([scores, 2]));
    if zero_if_undefined {
        let zero = t.case.leaf(Descriptor::new(data_type, []), vec![0; data_type.bits() as usize / 8], true);
        let undefined = t.call("isNaN", json!([weights]));
        weights = t.call("where", json!([undefined, zero, weights]));
    }
    t.call("matmul", json!([weights, v]))
}

/// Asserts that every query whose scores are `score(key)` gives `expected`, alone and among many.
fn assert_attends(score: impl Fn(u32) -> f64, zero_if_undefined: bool, expected: f64) {
    let mask = Vec::from_iter((0..KEYS).map(score));
    for (data_type, queries, tolerance) in [(Float32, 1, 1e-6), (Float32, 40, 1e-6), (Float16, 40, 1e-3)] {
        nearly(&[expected], tolerance, |t| attend(t, data_type, queries, &mask, zero_if_undefined));
    }
}

#[test]
fn whole_blocks_of_keys_may_be_hidden() {
    assert_attends(|key| if key == 149 { 0.0 } else { -INFINITY }, false, 149.0);
    assert_attends(|key| if key < 3 { 0.0 } else { -INFINITY }, false, 1.0);
}

#[test]
fn the_greatest_score_may_come_late_and_be_huge() {
    assert_attends(|key| if key == 140 { 60_000.0 } else { -60_000.0 }, false, 140.0);
}

#[test]
fn a_finite_mask_over_every_key_leaves_them_equal() {
    assert_attends(|_| -65_504.0, false, 74.5);
}

#[test]
fn a_query_that_sees_no_key_is_nan_unless_the_model_says_zero() {
    assert_attends(|_| -INFINITY, false, NAN);
    assert_attends(|_| -INFINITY, true, 0.0);
}

#[test]
fn one_undefined_score_spoils_its_query() {
    assert_attends(|key| if key == 70 { NAN } else { 0.0 }, false, NAN);
    assert_attends(|key| if key == 70 { INFINITY } else { 0.0 }, false, NAN);
}

/// PyTorch casts the weights back to float16, and the ONNX importer only the result. Either way a weight may be
/// rounded once, as the result is, and the values here are at most 1.
#[test]
fn widened_float16_attention_is_within_two_roundings() {
    for weight_type in [Float32, Float16] {
        let mut t = Trap::new(false);
        let [q, k, v] = [[40, DEPTH], [DEPTH, KEYS], [KEYS, DEPTH]].map(|shape| {
            let values = Vec::from_iter((0..shape[0] * shape[1]).map(|index| f64::from(index * index).sin()));
            let narrow = t.cycle(Float16, &shape, &values);
            t.call("cast", json!([narrow, "float32"]))
        });
        let scores = t.call("matmul", json!([q, k]));
        let weights = t.call("softmax", json!([scores, 1]));
        let [weights, v] = [weights, v].map(|factor| t.call("cast", json!([factor, weight_type.name()])));
        let mixed = t.call("matmul", json!([weights, v]));
        let y = t.call("cast", json!([mixed, "float16"]));
        let (descriptor, problem) = (t.descriptor(y), t.case.finish(&[y], &[]));
        let expected = reference::evaluate(&problem).swap_remove(0).elements;
        for device in DEVICES.iter() {
            for (actual, expected) in unpack(&descriptor, &device.run(&problem).unwrap()[0]).zip(&expected) {
                let error = (actual.to_f64() - expected.real().value).abs();
                assert!(error <= 2.0 / 2048.0, "with {}: {actual}, not {expected:?}", device.name);
            }
        }
    }
}

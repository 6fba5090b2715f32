//! Fused element-wise arithmetic gives what its operators give one by one.
//!
//! The reference cannot tell: its error bound allows any regrouping.

use serde_json::json;
use webnn_core::graph::DataType::Float32;
use webnn_core::graph::Descriptor;

use super::{INFINITY, NAN, Trap, exactly, nearly, on};
use crate::case::{Case, Id};
use crate::device::{DEVICES, Device};

/// Numbers that cancel, guards, and all that algebra on real numbers gets wrong.
const AWKWARD: [f32; 16] =
    [1.0, -1.0, 0.0, -0.0, 1e-10, 1e-8, 41.0, 0.1, 16777216.0, 3e38, -3e38, 1e-30, 0.5, INF, -INF, f32::NAN];
const INF: f32 = f32::INFINITY;
const LENGTH: usize = AWKWARD.len() * AWKWARD.len();

const UNARY: [&str; 9] = ["neg", "abs", "floor", "sqrt", "reciprocal", "relu", "log", "exp", "tanh"];
const BINARY: [&str; 10] = ["add", "add", "sub", "sub", "mul", "mul", "div", "div", "max", "pow"];

fn literal(t: &mut Trap, value: f32) -> Id {
    t.case.leaf(Descriptor::new(Float32, []), value.to_le_bytes().into(), true)
}

fn leaf(case: &mut Case, values: &[f32], constant: bool) -> Id {
    case.leaf(Descriptor::new(Float32, [values.len() as u32]), bytemuck::cast_slice(values).into(), constant)
}

fn run(device: &Device, case: Case, output: Id) -> (Vec<f32>, String) {
    let problem = case.finish(&[output], &[]);
    (bytemuck::pod_collect_to_vec(&device.run(&problem).unwrap()[0]), problem.listing)
}

/// `operator` in a graph of its own, whose operands are all inputs.
fn alone(device: &Device, operator: &str, operands: &[&[f32]]) -> Vec<f32> {
    let mut case = Case::new();
    let operands: Vec<Id> = operands.iter().map(|values| leaf(&mut case, values, false)).collect();
    let result = case.call(operator, json!(operands));
    run(device, case, result).0
}

fn is_same(a: f32, b: f32) -> bool {
    a == b || a.is_nan() && b.is_nan()
}

#[test]
fn fused_chains_give_what_their_operators_give_one_by_one() {
    for seed in 0..150 {
        let (device, mut random) = (&DEVICES[seed % DEVICES.len()], fastrand::Rng::with_seed(seed as u64));
        let mut case = Case::new();
        // Every pair of awkward numbers meets. A third of the chains are folded during the build.
        let columns = [1, AWKWARD.len()].map(|period| {
            let values: Vec<f32> = (0..LENGTH).map(|at| AWKWARD[at / period % AWKWARD.len()]).collect();
            (leaf(&mut case, &values, seed % 3 == 0), values)
        });
        let mut values = Vec::from(columns);
        for _ in 0..random.usize(2..7) {
            let mut operands = vec![values[values.len() - 1].clone()];
            let operator =
                if random.u8(..4) == 0 { random.choice(UNARY) } else { random.choice(BINARY) }.unwrap();
            if BINARY.contains(&operator) {
                let number = random.choice(AWKWARD).unwrap();
                operands.push(match random.bool() {
                    true => random.choice(&values).unwrap().clone(),
                    // A literal exponent of 1 is no `pow` at all, which may differ in the last bit.
                    false if operator == "pow" => values[0].clone(),
                    false => (leaf(&mut case, &[number], true), vec![number; LENGTH]),
                });
                random.shuffle(&mut operands);
            }
            let (ids, inputs): (Vec<Id>, Vec<&[f32]>) =
                operands.iter().map(|(id, own)| (*id, &own[..])).unzip();
            values.push((case.call(operator, json!(ids)), alone(device, operator, &inputs)));
        }
        let (last, expected) = &values[values.len() - 1];
        let (actual, listing) = run(device, case, *last);
        for (at, (&actual, &expected)) in actual.iter().zip(expected).enumerate() {
            let (x, y, name) = (values[0].1[at], values[1].1[at], device.name);
            assert!(
                is_same(actual, expected),
                "with {name}, at {x:e} and {y:e}: {actual:e}, not {expected:e}\n{listing}"
            );
        }
    }
}

#[test]
fn basic_operators_round_as_the_standard_has_it() {
    let mut random = fastrand::Rng::with_seed(1);
    let [a, b] = [1, AWKWARD.len()].map(|period| {
        let awkward = (0..LENGTH).map(|at| AWKWARD[at / period % AWKWARD.len()]);
        let normal = std::iter::repeat_with(|| f32::from_bits(random.u32(..))).filter(|x| x.is_normal());
        Vec::from_iter(awkward.chain(normal.take(20_000)))
    });
    type Exact = fn(f32, f32) -> f32;
    let exact: [(&str, Exact); 5] = [
        ("add", |a, b| a + b),
        ("sub", |a, b| a - b),
        ("mul", |a, b| a * b),
        ("div", |a, b| a / b),
        ("sqrt", |a, _| a.sqrt()),
    ];
    for (operator, exact) in exact {
        let operands = [&a[..], &b];
        let results = alone(&DEVICES[1], operator, &operands[..if operator == "sqrt" { 1 } else { 2 }]);
        for ((&a, &b), actual) in a.iter().zip(&b).zip(results) {
            // The correction of a tiny quotient is subnormal, and a device may flush that.
            let expected = exact(a, b);
            let is_tiny = expected.abs() < 1e-29
                && (actual - expected).abs() <= 4e-7 * expected.abs() + f32::MIN_POSITIVE;
            assert!(
                is_same(actual, expected) || is_tiny,
                "{operator}({a:e}, {b:e}) is {actual:e}, not {expected:e}"
            );
        }
    }
}

#[test]
fn a_tiny_guard_survives_a_cancellation() {
    let guarded = |t: &mut Trap, x: Id| {
        let (one, guard) = (literal(t, 1.0), literal(t, 1e-10));
        let rest = t.call("sub", json!([one, x]));
        t.call("add", json!([rest, guard]))
    };
    nearly(&[-23.02585], 1e-6, |t| {
        let x = t.floats(&[1.0]);
        let sum = guarded(t, x);
        t.call("log", json!([sum]))
    });
    // After a product, and before a sum.
    nearly(&[1e-10], 1e-6, |t| {
        let [a, b] = [[1, 2], [2, 1]].map(|shape| t.cycle(Float32, &shape, &[1.0, 0.0]));
        let x = t.call("matmul", json!([a, b]));
        guarded(t, x)
    });
    nearly(&[4e-10], 1e-6, |t| {
        let x = t.floats(&[1.0; 4]);
        let terms = guarded(t, x);
        t.call("reduceSum", json!([terms]))
    });
}

#[test]
fn a_flat_image_is_scaled_to_zero() {
    exactly(&[0.0], |t| {
        let (x, guard) = (t.cycle(Float32, &[8, 8], &[0.7]), literal(t, 1e-8));
        let [least, greatest] = ["reduceMin", "reduceMax"].map(|operator| t.call(operator, json!([x])));
        let [above, range] = [x, greatest].map(|value| t.call("sub", json!([value, least])));
        let range = t.call("add", json!([range, guard]));
        t.call("div", json!([above, range]))
    });
}

#[test]
fn a_literal_is_a_number_like_any_other() {
    for (operator, number, expected) in [
        ("div", 0.0, [-INFINITY, NAN, INFINITY]),
        ("div", -0.0, [INFINITY, NAN, -INFINITY]),
        ("mul", INF, [-INFINITY, NAN, INFINITY]),
        ("add", f32::NAN, [NAN; 3]),
    ] {
        exactly(&expected, |t| {
            let arguments = json!([t.floats(&[-1.0, 0.0, 1.0]), literal(t, number)]);
            t.call(operator, arguments)
        });
    }
}

#[test]
fn a_zero_that_a_driver_can_see_still_makes_nan() {
    exactly(&[NAN, NAN, 0.0], |t| {
        let (x, limits) = (t.floats(&[INFINITY, NAN, 1.0]), t.floats(&[-1.0; 3]));
        let zero = literal(t, 0.0);
        let mask = t.call("greater", json!([limits, zero]));
        let mask = t.call("cast", json!([mask, "float32"]));
        t.call("mul", json!([mask, x]))
    });
    exactly(&[NAN, NAN, 0.0, 0.0], |t| {
        let (x, zero) = (t.cycle(Float32, &[16, 1], &[INFINITY, NAN, 1.0, 2.0]), literal(t, 0.0));
        let zero = t.call("reshape", json!([zero, [1, 1]]));
        t.call("matmul", json!([x, zero]))
    });
}

#[test]
fn powers_that_are_whole_numbers_are_exact() {
    exactly(&[100.0, 1e6, 1e7, 25.0, -243.0, 15.0, 61.0], |t| {
        let bases = t.floats(&[10.0, 10.0, 10.0, 5.0, -3.0, 225.0, 3721.0]);
        let exponents = t.floats(&[2.0, 6.0, 7.0, 2.0, 5.0, 0.5, 0.5]);
        t.call("pow", json!([bases, exponents]))
    });
}

#[test]
fn a_flat_row_is_normalised_to_zero() {
    for (length, value) in [(384, 0.1), (768, 100.1), (300_000, 100.1)] {
        exactly(
            &[0.0],
            on("layerNormalization", Float32, &[2, length], &[value], json!([{ "epsilon": 1e-12 }])),
        );
    }
}

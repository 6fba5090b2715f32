//! Kinds of fault that GPU runtimes are known for, each with its right answer.
//!
//! Every graph runs with inputs on every device, and once with constants in their place.

mod arithmetic;
mod attention;
mod floats;
mod integers;
mod largest;
mod precision;
mod sizes;

use std::ops::{Deref, DerefMut};

use serde_json::{Value as Json, json};
use webnn_core::graph::{DataType, Descriptor, Number};

use crate::case::{Case, Id, Problem, pack, unpack};
use crate::device::{DEVICES, Device};
use crate::reference;

const INFINITY: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

/// A case whose leaves are all inputs or all constants.
struct Trap {
    case: Case,
    constant: bool,
}

impl Trap {
    fn new(constant: bool) -> Self {
        Self { case: Case::new(), constant }
    }

    /// A tensor that repeats `values` until it is full.
    fn cycle(&mut self, data_type: DataType, shape: &[u32], values: &[impl Into<Number> + Copy]) -> Id {
        let descriptor = Descriptor::new(data_type, shape);
        let bytes = cycle(&descriptor, values);
        self.bytes(descriptor, bytes)
    }

    fn vector(&mut self, data_type: DataType, values: &[impl Into<Number> + Copy]) -> Id {
        self.cycle(data_type, &[values.len() as u32], values)
    }

    fn floats(&mut self, values: &[f64]) -> Id {
        self.vector(DataType::Float32, values)
    }

    fn bytes(&mut self, descriptor: Descriptor, bytes: Vec<u8>) -> Id {
        self.case.leaf(descriptor, bytes, self.constant)
    }
}

impl Deref for Trap {
    type Target = Case;

    fn deref(&self) -> &Case {
        &self.case
    }
}

impl DerefMut for Trap {
    fn deref_mut(&mut self) -> &mut Case {
        &mut self.case
    }
}

fn cycle(descriptor: &Descriptor, values: &[impl Into<Number> + Copy]) -> Vec<u8> {
    // Twice over, so that 4-bit elements fill whole bytes.
    let period = pack(descriptor.data_type, values.iter().chain(values).map(|&value| value.into()));
    let length = descriptor.byte_length() as usize;
    let mut bytes = period.repeat(length.div_ceil(period.len()));
    bytes.truncate(length);
    bytes
}

/// `operator` on `values`, repeated to fill `shape`, with the arguments `rest`.
fn on(
    operator: &str,
    data_type: DataType,
    shape: &[u32],
    values: &[f64],
    rest: Json,
) -> impl Fn(&mut Trap) -> Id {
    move |t| {
        let x = json!(t.cycle(data_type, shape, values));
        t.call(operator, [x].iter().chain(rest.as_array().unwrap()).cloned().collect())
    }
}

fn each_way(build: impl Fn(&mut Trap) -> Vec<Id>, check: impl Fn(&Device, &Problem)) {
    for (constant, devices) in [(false, &DEVICES[..]), (true, &DEVICES[..1])] {
        let mut trap = Trap::new(constant);
        let outputs = build(&mut trap);
        let problem = trap.case.finish(&outputs, &[]);
        devices.iter().for_each(|device| check(device, &problem));
    }
}

/// Asserts that the output is `expected`, repeated until it is full.
fn exactly(expected: &[impl Into<Number> + Copy], build: impl Fn(&mut Trap) -> Id) {
    nearly(expected, 0.0, build);
}

/// As [`exactly`], within a relative `tolerance`.
fn nearly(expected: &[impl Into<Number> + Copy], tolerance: f64, build: impl Fn(&mut Trap) -> Id) {
    let check = |device: &Device, problem: &Problem| {
        let (name, listing) = (device.name, &problem.listing);
        let descriptor = problem.network.descriptor(problem.network.outputs()[0].value);
        let results = device.run(problem).unwrap_or_else(|error| panic!("with {name}: {error}\n{listing}"));
        let (actual, expected) = (&results[0], &cycle(descriptor, expected));
        if actual != expected {
            for (index, (a, b)) in unpack(descriptor, actual).zip(unpack(descriptor, expected)).enumerate() {
                assert!(is_near(a, b, tolerance), "with {name}: element {index} is {a}, not {b}\n{listing}");
            }
        }
    };
    each_way(|trap| vec![build(trap)], check);
}

fn is_near(actual: Number, expected: Number, tolerance: f64) -> bool {
    let (Number::Float(a), Number::Float(b)) = (actual, expected) else { return actual == expected };
    a == b || a.is_nan() && b.is_nan() || b.is_finite() && (a - b).abs() <= tolerance * b.abs()
}

/// Asserts that the outputs are as the reference has them, and that it is sure of them all.
fn as_the_reference(build: impl Fn(&mut Trap) -> Vec<Id>) {
    each_way(build, assert_as_the_reference);
}

fn assert_as_the_reference(device: &Device, problem: &Problem) {
    let expected = reference::evaluate(problem);
    assert!(
        expected.iter().flat_map(|tensor| &tensor.elements).all(|each| each.is_tight()),
        "{}",
        problem.listing
    );
    device.check(problem, &expected).unwrap_or_else(|failure| panic!("{failure}"));
}

/// 0, 1, 2 and so on.
fn ramp(length: i64) -> Vec<i64> {
    (0..length).collect()
}

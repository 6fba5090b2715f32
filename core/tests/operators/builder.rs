//! What the builder refuses, and what it makes of the rest. These need no device.

use std::sync::Arc;

use serde_json::{Value as Json, json};
use webnn_core::graph::DataType::{self, Float16, Float32, Int4, Int8, Int32, Int64};
use webnn_core::graph::{
    Builder, Constant, ConstantData, ConvTranspose2dOptions, Descriptor, MAX_OPERATORS, MAX_TENSOR_COUNT,
    Number, OPERATORS, Operand, Operator, UnaryOp,
};
use webnn_core::{ErrorKind, Result};

use crate::calls;
use crate::random::{Random, main_operand};

fn builder() -> Builder {
    Builder::new(1 << 27)
}

fn vector(builder: &mut Builder, name: &str) -> Operand {
    builder.input(name, Descriptor::new(Float32, [2])).unwrap()
}

/// Calls `operator` on inputs of `shapes`, followed by the arguments `rest`.
fn call(operator: &str, data_type: DataType, shapes: &[&[u32]], rest: Json) -> Result<Vec<Operand>> {
    let mut builder = builder();
    let input = |(n, &shape)| builder.input(&format!("{n}"), Descriptor::new(data_type, shape)).unwrap();
    let operands: Vec<_> = shapes.iter().enumerate().map(input).collect();
    calls::call(&mut builder, &operands, operator, &calls::after_operands(shapes.len(), &rest))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, message: &str) {
    let error = result.unwrap_err();
    assert_eq!((error.kind(), error.message()), (ErrorKind::Type, message));
}

#[test]
fn the_table_is_sorted_and_names_what_the_builder_builds() {
    assert!(OPERATORS.is_sorted_by(|a, b| a.0 < b.0));
    for (name, _) in OPERATORS {
        let problem = Random::new(0).single(name, main_operand(name).data_types.iter().next().unwrap());
        assert_eq!(problem.network.nodes().last().unwrap().operator.name(), name);
    }
}

#[test]
fn messages_name_the_operator_its_label_and_the_numbers() {
    assert_refused(
        call("add", Float32, &[&[2, 3], &[4]], json!([{ "label": "residual" }])),
        "add [residual]: the shapes [2, 3] and [4] do not broadcast together",
    );
    assert_refused(
        call("exp", Int8, &[&[1]], json!([])),
        "exp: input is int8, but must be float32 or float16",
    );
    assert_refused(
        call("matmul", Float32, &[&[2], &[2, 2]], json!([])),
        "matmul: a has rank 1, but must have rank 2 to 8",
    );
    assert_refused(
        call("conv2d", Float32, &[&[1, 1, 5, 5], &[1, 1, 3, 3]], json!([{ "dilations": [1, 3] }])),
        "conv2d: the dilated window's width is 7, but the padded input's is only 5",
    );
    assert_refused(
        call("expand", Float32, &[&[1]], json!([[8193, 4096]])),
        "expand: float32[8193, 4096] takes 134234112 bytes, and maxTensorByteLength is 134217728",
    );
    assert_refused(
        call("tile", Int8, &[&[4]], json!([[1 << 30]])),
        "tile: dimension 0 of the shape [4294967296] is not between 1 and 2147483647",
    );
    assert_refused(
        call(
            "clamp",
            Int64,
            &[&[1]],
            json!([{ "minValue": { "bigint": i64::MAX }, "maxValue": { "bigint": i64::MAX - 1 } }]),
        ),
        "clamp: minValue 9223372036854775807 is greater than maxValue 9223372036854775806",
    );
    assert_refused(
        builder().constant(Descriptor::new(Int4, [3]), Constant::from_bytes([0; 3])),
        "constant: int4[3] takes 2 bytes, but the data has 3",
    );
}

#[test]
fn extreme_arguments_never_panic() {
    let extremes = [0, 1, 2, 3, (1 << 31) - 1, 1 << 31, u32::MAX - 1, u32::MAX];
    let (mut rng, image) = (fastrand::Rng::with_seed(0), &[1, 2, 3, 3][..]);
    let mut accepted = 0;
    for _ in 0..2000 {
        let mut n = |count| {
            (0..count).map(|_| if rng.bool() { 1 } else { rng.choice(extremes).unwrap() }).collect::<Vec<_>>()
        };
        let window = json!({ "padding": n(4), "strides": n(2), "dilations": n(2) });
        let with = |name: &str, value: Json| {
            let mut options = window.clone();
            options[name] = value;
            json!([options])
        };
        for (operator, shapes, rest) in [
            ("conv2d", vec![image, image], with("groups", json!(n(1)[0]))),
            ("convTranspose2d", vec![image, &[2, 2, 3, 3]], with("groups", json!(n(1)[0]))),
            ("convTranspose2d", vec![image, &[2, 2, 3, 3]], with("outputPadding", json!(n(2)))),
            ("maxPool2d", vec![image], with("windowDimensions", json!(n(2)))),
            ("maxPool2d", vec![image], with("outputSizes", json!(n(2)))),
            ("slice", vec![&[5, 5]], json!([n(2), n(2), { "strides": n(2) }])),
            ("pad", vec![&[5, 5]], json!([n(2), n(2)])),
            ("tile", vec![image], json!([n(4)])),
            ("reshape", vec![image], json!([n(8)])),
            ("split", vec![&[3]], json!([n(3)])),
            ("resample2d", vec![image], json!([{ "scales": n(2), "axes": n(2) }])),
            ("gru", vec![&[1, 1, 1], &[1, 3, 1], &[1, 3, 1]], json!(n(2))),
        ] {
            match call(operator, Float32, &shapes, rest) {
                Ok(results) => {
                    accepted +=
                        results.iter().inspect(|each| each.descriptor().validate(1 << 27).unwrap()).count()
                }
                Err(error) => assert_eq!(error.kind(), ErrorKind::Type),
            }
        }
    }
    assert!(accepted > 1000);
}

#[test]
fn scalars_are_cast_to_the_operand_type() {
    let mut builder = builder();
    let x = builder.scalar(Float16, Number::Float(1.0)).unwrap();
    let y = builder.leaky_relu(&x, &Default::default()).unwrap();
    let network = builder.finish(&[("y", &y)], &[]).unwrap();
    let [constant, node] = [0, 1].map(|index| &network.nodes()[index].operator);
    assert!(matches!(constant, Operator::Constant(constant) if constant.host_bytes() == Some(&[0, 0x3c])));
    assert!(
        matches!(*node, Operator::Unary { op: UnaryOp::LeakyRelu { alpha }, .. } if alpha == 1311.0 / 131072.0)
    );
}

#[test]
fn a_scale_is_applied_at_its_own_precision() {
    let result = call("resample2d", Float32, &[&[1, 1, 10, 10]], json!([{ "scales": [0.7, 0.29] }])).unwrap();
    assert_eq!(result[0].shape(), [1, 1, 7, 2]);
}

#[test]
fn a_builder_survives_refusals_and_ends_with_its_graph() {
    let (mut builder, mut other) = (builder(), builder());
    let (x, foreign) = (vector(&mut builder, "x"), vector(&mut other, "x"));
    assert_refused(builder.input("x", x.descriptor().clone()), "input [x]: two inputs are named \"x\"");
    assert_refused(builder.concat(&[&x, &foreign], 0, ""), "concat: inputs[1] belongs to another builder");
    let y = builder.neg(&x, "").unwrap();
    assert_refused(builder.finish(&[], &[]), "build: there are no outputs");
    assert_refused(builder.finish(&[("y", &y), ("y", &y)], &[]), "build: two outputs are named \"y\"");
    assert!(builder.finish(&[("x", &x)], &[]).unwrap_err().message().contains("must be computed"));

    assert_eq!(builder.finish(&[("y", &y), ("z", &y)], &[]).unwrap().nodes().len(), 2);
    assert_eq!(builder.neg(&x, "").unwrap_err().kind(), ErrorKind::InvalidState);
    assert_eq!(builder.finish(&[("y", &y)], &[]).unwrap_err().kind(), ErrorKind::InvalidState);
}

#[test]
fn groups_that_have_no_meaning_are_refused_by_the_build() {
    let mut builder = builder();
    let x = builder.input("x", Descriptor::new(Float32, [1, 1, 3, 3])).unwrap();
    let options = ConvTranspose2dOptions { label: "up".into(), groups: 3, ..Default::default() };
    let y = builder.conv_transpose2d(&x, &x, &options).unwrap();
    assert_refused(
        builder.finish(&[("y", &y)], &[]),
        "convTranspose2d [up]: the number of input channels (1) is not divisible by groups (3)",
    );
    let z = builder.neg(&x, "").unwrap();
    assert!(builder.finish(&[("z", &z)], &[]).is_ok());
}

#[test]
fn what_no_output_needs_is_dropped() {
    let (mut builder, bytes) = (builder(), Arc::new([0; 8]));
    let [a, unused, b] = ["a", "unused", "b"].map(|name| vector(&mut builder, name));
    let constant =
        builder.constant(a.descriptor().clone(), Constant::new(ConstantData::Host(bytes.clone()))).unwrap();
    builder.add(&unused, &constant, "").unwrap();
    let y = builder.sub(&b, &a, "").unwrap();
    let network = builder.finish(&[("y", &y)], &[]).unwrap();
    assert_eq!(network.inputs().iter().map(|port| &*port.name).collect::<Vec<_>>(), ["a", "b"]);
    assert_eq!(network.nodes().len(), 3);
    assert_eq!(Arc::strong_count(&bytes), 1);
}

#[test]
fn states_pair_an_input_with_an_equal_output() {
    let mut builder = builder();
    let [_, x, _] = ["unused", "x", "unread"].map(|name| vector(&mut builder, name));
    let (y, count) = (builder.neg(&x, "").unwrap(), builder.cast(&x, Int32, "").unwrap());
    let mut finish = |states: &[_]| builder.finish(&[("count", &count), ("y", &y)], states);
    assert_refused(finish(&[("z", "y")]), "build: a state names the input \"z\", which does not exist");
    assert_refused(finish(&[("x", "y"), ("unread", "y")]), "build: two states name the output \"y\"");
    assert_refused(
        finish(&[("x", "count")]),
        "build: the state's input \"x\" is float32[2], but its output \"count\" is int32[2]",
    );
    let network = finish(&[("unread", "y")]).unwrap();
    assert_eq!((network.states(), &*network.inputs()[1].name), (&[(1, 1)][..], "unread"));
}

#[test]
fn a_deep_graph_needs_no_stack() {
    let build = || {
        let mut builder = builder();
        let x = vector(&mut builder, "x");
        let y = (0..100_000).fold(x, |x, _| builder.add(&x, &x, "").unwrap());
        builder.finish(&[("y", &y)], &[]).unwrap().nodes().len()
    };
    assert_eq!(
        std::thread::Builder::new().stack_size(128 << 10).spawn(build).unwrap().join().unwrap(),
        100_001
    );
}

#[test]
fn the_limits_are_exact() {
    let gru = |steps: u32| {
        call(
            "gru",
            Float32,
            &[&[steps, 1, 1], &[2, 3, 1], &[2, 3, 1]],
            json!([steps, 1, { "direction": "both" }]),
        )
    };
    let most = MAX_OPERATORS as u32 / 2;
    assert!(gru(most).is_ok());
    assert!(gru(most + 1).unwrap_err().message().ends_with(&format!("the limit is {MAX_OPERATORS}")));

    let split = |count: usize| call("split", Int8, &[&[count as u32]], json!([count]));
    assert_eq!(split(MAX_TENSOR_COUNT).unwrap().len(), MAX_TENSOR_COUNT);
    assert_refused(split(MAX_TENSOR_COUNT + 1), "split: splits gives 8193 tensors, but must give 1 to 8192");
    assert_refused(
        builder().input("x", Descriptor::new(Int8, [1; 9])),
        "input [x]: rank 9 is above the limit of 8",
    );
}

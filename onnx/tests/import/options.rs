//! Free dimensions, the caller's inputs, and what is folded.

use webnn_core::graph::{Constant, DataType, Descriptor, LayerNormalizationOptions, Network, Operator};
use webnn_onnx::{Dimension, ImportOptions, Input, Model};

use crate::proto::AttributeProto;
use crate::writer::*;

fn dense() -> Model {
    load(&model(graph("batch 16", nodes(&["t = Transpose w", "y = MatMul x t"]), vec![zeros("w", &[8, 16])])))
}

fn given(name: &str, input: Input) -> ImportOptions {
    ImportOptions { inputs: [(name.into(), input)].into(), ..Default::default() }
}

fn constant_ids(network: &Network) -> Vec<u64> {
    let id = |operator: &Operator| {
        if let Operator::Constant(constant) = operator { Some(constant.id()) } else { None }
    };
    network.nodes().iter().filter_map(|node| id(&node.operator)).collect()
}

#[test]
fn imports_at_two_sizes_share_their_untouched_weights() {
    let model = dense();
    assert_eq!(model.inputs()[0].shape, Some(vec![Dimension::Free("batch".into()), Dimension::Fixed(16)]));
    let small = import(&model, &sized(&[("batch", 1)])).unwrap();
    let large = import(&model, &given("x", Input::Shape(vec![5, 16]))).unwrap();
    assert_eq!((output_shape(&small), output_shape(&large)), (&[1, 8][..], &[5, 8][..]));
    assert_eq!(operators(&small), ["transpose", "matmul"]);
    assert_eq!(constant_ids(&small), constant_ids(&large));
}

#[test]
fn the_callers_operand_stands_in_for_an_input() {
    let mut builder = builder();
    let pixels = builder.input("pixels", Descriptor::new(DataType::Uint8, [3, 16])).unwrap();
    let error = dense().import(&mut builder, &given("x", Input::Operand(pixels.clone()))).unwrap_err();
    assert_contains(error, "the input \"x\" is float32[batch, 16], but its operand is uint8[3, 16]");

    let x = builder.cast(&pixels, DataType::Float32, "").unwrap();
    let options = given("x", Input::Operand(x));
    assert_contains(import(&dense(), &options).unwrap_err(), "another builder's");
    let logits = dense().import(&mut builder, &options).unwrap().remove(0).operand.unwrap();
    let y = builder.softmax(&logits, 1, "").unwrap();
    let network = builder.finish(&[("y", &y)], &[]).unwrap();
    assert_eq!(operators(&network), ["cast", "transpose", "matmul", "softmax"]);
    assert_eq!(network.inputs()[0].name, "pixels");
}

#[test]
fn wrong_options_are_explained() {
    let error = |options: ImportOptions| import(&dense(), &options).unwrap_err();
    assert_contains(error(sized(&[("bach", 1)])), "no free dimension \"bach\"; it has \"batch\"");
    assert_contains(error(given("z", Input::Shape(vec![]))), "no input \"z\"; it has \"x\"");
    assert_contains(error(given("x", Input::Shape(vec![2, 15]))), "was given the shape [2, 15]");
    assert_contains(error(given("x", Input::Shape(vec![16]))), "was given the shape [16]");
    let value = Input::Value { shape: vec![1, 16], contents: Constant::from_bytes([0; 3]) };
    assert_contains(error(given("x", value)), "takes 64 bytes, not 3");
    let both =
        ImportOptions { inputs: given("x", Input::Shape(vec![2, 16])).inputs, ..sized(&[("batch", 3)]) };
    assert_contains(error(both), "while batch is set to 3");
}

#[test]
fn unnamed_dimensions_get_names() {
    let model = load(&model(graph("-1 ? 3", nodes(&["y = Relu x"]), vec![])));
    assert_eq!(model.free_dimensions(), ["x:0", "x:1"]);
    assert_eq!(output_shape(&import(&model, &sized(&[("x:0", 4), ("x:1", 5)])).unwrap()), [4, 5, 3]);
}

#[test]
fn shape_arithmetic_leaves_no_operator() {
    let mut steps = nodes(&["s = Shape x", "n = Gather s zero", "half = Div n two", "y = Reshape x t"]);
    steps.push(node("t = Concat half rest", vec![int("axis", 0)]));
    let constants = vec![ints("zero", &[1], &[0]), ints("two", &[], &[2]), ints("rest", &[1], &[-1])];
    let network = import(&load(&model(graph("n 3", steps, constants))), &sized(&[("n", 8)])).unwrap();
    assert_eq!((operators(&network), output_shape(&network)), (vec!["reshape"], &[4, 6][..]));
}

#[test]
fn an_input_that_fixes_a_shape_is_asked_for_by_value() {
    let mut graph = graph("6", nodes(&["s = Abs size", "y = Reshape x s"]), vec![]);
    graph.input.push(port("size", INT64, "2"));
    let model = load(&model(graph));
    let error = import(&model, &Default::default()).unwrap_err();
    assert_eq!(error.needed_values, ["size"]);
    assert_contains(error, "depends on the values of the input \"size\"");
    let contents = Constant::from_bytes([-2_i64, 3].map(i64::to_le_bytes).concat());
    assert_eq!(
        output_shape(&import(&model, &given("size", Input::Value { shape: vec![2], contents })).unwrap()),
        [2, 3]
    );
}

#[test]
fn an_empty_past_is_no_input_of_the_graph() {
    let mut graph = graph("1 4", vec![node("y = Concat past x", vec![int("axis", 0)])], vec![]);
    graph.input.push(port("past", FLOAT32, "length 4"));
    let network = import(&load(&model(graph)), &sized(&[("length", 0)])).unwrap();
    assert_eq!((network.inputs().len(), output_shape(&network)), (1, &[1, 4][..]));
}

#[test]
fn an_input_with_an_initializer_is_optional() {
    let mut graph = graph("2", nodes(&["y = Mul x gain"]), vec![zeros("gain", &[1])]);
    graph.input.insert(0, port("gain", FLOAT32, "n"));
    let model = load(&model(graph));
    assert_eq!((model.inputs().len(), model.optional_inputs()[0].name.as_str()), (1, "gain"));
    assert!(model.free_dimensions().is_empty());
    assert_eq!(import(&model, &Default::default()).unwrap().inputs().len(), 1);
    assert_eq!(import(&model, &given("gain", Input::Shape(vec![2]))).unwrap().inputs().len(), 2);
}

#[test]
fn epsilon_stays_float32_within_the_model_only() {
    let epsilon = AttributeProto { name: "epsilon".into(), r#type: 1, f: 1e-12, ..Default::default() };
    let mut graph = graph("", vec![node("y = LayerNormalization x", vec![epsilon])], vec![]);
    graph.input = vec![port("x", FLOAT16, "1 4")];
    let mut builder = builder();
    let y = load(&model(graph)).import(&mut builder, &Default::default()).unwrap().remove(0).operand.unwrap();
    let options = LayerNormalizationOptions { epsilon: 1e-12, ..Default::default() };
    let z = builder.layer_normalization(&y, &options).unwrap();
    let network = builder.finish(&[("z", &z)], &[]).unwrap();
    let epsilons = network.nodes().iter().filter_map(|node| match node.operator {
        Operator::LayerNormalization { epsilon, .. } => Some(epsilon),
        _ => None,
    });
    assert_eq!((operators(&network).len(), epsilons.collect()), (2, vec![1e-12, 0.0]));
}

//! What cannot be imported is listed in one message.

use webnn_core::ErrorKind;

use crate::proto::GraphProto;
use crate::writer::*;

fn branches(then: &str, otherwise: &str) -> crate::proto::NodeProto {
    let branch =
        |text: &str| GraphProto { node: nodes(&[text]), output: names(&text[..1]), ..Default::default() };
    node("y = If c", vec![body("then_branch", branch(then)), body("else_branch", branch(otherwise))])
}

#[test]
fn one_message_has_every_unsupported_operator_and_free_dimension() {
    let steps = ["a = RandomNormalLike x", "b = com.example.Blur a", "c = Relu b", "y = RandomNormalLike c"];
    let error =
        import(&load(&model(graph("batch width", nodes(&steps), vec![]))), &Default::default()).unwrap_err();
    let expected = "the model cannot be imported:
  free dimensions with no size: \"batch\", \"width\". Set each by name, or give the inputs' shapes
  RandomNormalLike \"a's\", \"y's\": unsupported operator
  com.example.Blur \"b's\": unsupported operator";
    assert_eq!((error.to_string().as_str(), error.error.kind()), (expected, ErrorKind::NotSupported));
    assert_eq!(error.unset_dimensions, ["batch", "width"]);
}

#[test]
fn independent_invalid_nodes_are_all_listed() {
    let steps = nodes(&["a = Add x w", "b = Relu nothing", "y = Add a b"]);
    let message = refusal(&model(graph("2", steps, vec![zeros("w", &[3])])));
    assert_contains(&message, "Add \"a's\": the shapes [2] and [3] do not broadcast");
    assert_contains(&message, "Relu \"b's\": the value \"nothing\" is not defined");
    assert!(!message.contains("y's"), "{message}");
}

#[test]
fn what_no_output_needs_is_no_obstacle() {
    let steps = [nodes(&["unused = Mystery x"]), vec![branches("a = Relu x", "b = Mystery x")]].concat();
    let constants = vec![tensor("c", BOOL, &[], vec![1]), tensor("strings", 8, &[1], vec![])];
    assert_eq!(
        operators(&import(&load(&model(graph("2", steps, constants))), &Default::default()).unwrap()),
        ["relu"]
    );
}

#[test]
fn operators_within_a_branch_that_is_not_reached_are_listed() {
    let steps = vec![node("c = Mystery x", vec![]), branches("a = Relu x", "b = Enigma x")];
    assert_contains(refusal(&model(graph("2", steps, vec![]))), "Enigma \"b's\": unsupported operator");
}

#[test]
fn types_that_webnn_lacks_are_named() {
    let mut doubles = graph("2", nodes(&["y = Relu x"]), vec![]);
    doubles.input = vec![port("x", 11, "2")];
    assert_contains(refusal(&model(doubles)), "input \"x\": WebNN has no data type float64");
    let weights = graph("2", nodes(&["y = Add x w"]), vec![tensor("w", 16, &[2], vec![0; 4])]);
    assert_contains(refusal(&model(weights)), "Add \"y's\": WebNN has no data type bfloat16");
}

#[test]
fn a_later_opset_is_refused() {
    let mut model = model(graph("2", nodes(&["y = Relu x"]), vec![]));
    model.opset_import[0].version = webnn_onnx::MAX_OPSET + 1;
    assert_contains(refusal(&model), "the latest that can be imported");
}

#[test]
fn a_cycle_is_refused() {
    assert_contains(
        refusal(&model(graph("2", nodes(&["a = Add x y", "y = Relu a"]), vec![]))),
        "is not defined",
    );
}

#[test]
fn shapes_that_depend_on_a_refused_node_are_listed_too() {
    let steps =
        ["a = RandomNormalLike x", "b = NonZero a", "c = NonZero b", "d = Reshape x c", "y = Add d w"];
    let message = refusal(&model(graph("2", nodes(&steps), vec![tensor("w", 17, &[1], vec![0])])));
    assert_contains(&message, "RandomNormalLike \"a's\": unsupported operator");
    assert_contains(&message, "NonZero \"b's\", \"c's\": its input, which decides the shape of its result,");
    assert_contains(&message, "Reshape \"d's\": the input shape must be known at import");
    assert_contains(&message, "Add \"y's\": WebNN has no data type float8e4m3fn");
}

#[test]
fn the_shape_of_a_refused_nodes_result_is_no_obstacle() {
    let steps = ["a = RandomNormalLike x", "s = Shape a", "k = Mystery", "b = NonZero k", "y = Reshape b s"];
    let message = refusal(&model(graph("2", nodes(&steps), vec![])));
    assert!(!message.contains("Reshape") && !message.contains("NonZero"), "{message}");
}

#[test]
fn obstacles_behind_missing_sizes_and_within_branches_are_listed() {
    let steps = vec![node("c = IsNaN x", vec![]), branches("a = NonZero x", "b = Relu x")];
    let error = import(&load(&model(graph("n", steps, vec![]))), &Default::default()).unwrap_err();
    assert_eq!(
        (&error.unset_dimensions[..], &error.needed_values[..]),
        (&["n".into()][..], &["x".into()][..])
    );
    assert_contains(error, "NonZero \"a's\"");
}

#[test]
fn a_node_is_listed_once_for_an_input_that_fixes_its_shape() {
    for step in ["y = NonZero x", "y = Reshape x x", "y = Range x x x", "y = TopK x x", "y = ReduceSum x x"] {
        let message = refusal(&model(graph("1", nodes(&[step]), vec![])));
        let lines: Vec<_> = message.lines().skip(1).collect();
        assert_eq!(lines.len(), if step.contains("Range") { 3 } else { 1 }, "{message}");
    }
}

#[test]
fn a_branch_that_cannot_run_is_a_warning_and_no_obstacle() {
    let mut graph =
        graph("2", vec![branches("a = Reshape x four", "b = Relu x")], vec![ints("four", &[1], &[4])]);
    graph.input.push(port("c", BOOL, ""));
    let imported = load(&model(graph.clone())).import_with(&mut builder(), &Default::default()).unwrap();
    let [warning] = &imported.warnings[..] else { panic!("{:?}", imported.warnings) };
    assert_contains(&warning.message, "then_branch, which cannot run: Reshape \"a's\": float32[2] cannot be");
    assert_eq!(warning.input.as_deref(), Some("c"));

    graph.node.push(node("z = Mystery y", vec![]));
    graph.output = names("z");
    assert!(!refusal(&model(graph)).contains("Reshape"));
}

//! Each node gets a verdict of its own.

use prost::Message;
use webnn_onnx::Verdict::{self, NeedsValue, Supported, Undecided, Unsupported};
use webnn_onnx::{ImportOptions, NodeSupport};

use crate::proto::GraphProto;
use crate::writer::*;

const FLOAT64: i32 = 11;

fn check(graph: GraphProto, options: ImportOptions) -> Vec<NodeSupport> {
    load(&model(graph)).check(&mut builder(), &options.into()).unwrap()
}

fn verdicts(nodes: &[NodeSupport]) -> Vec<Verdict> {
    nodes.iter().map(|node| node.verdict).collect()
}

#[test]
fn declared_shapes_let_the_nodes_behind_a_refused_one_be_judged() {
    let steps = nodes(&["a = Relu x", "b = com.example.Blur a", "c = Add b w", "y = Relu b"]);
    let mut graph = graph("2", steps, vec![zeros("w", &[3])]);
    assert_eq!(verdicts(&check(graph.clone(), sized(&[]))), [Supported, Unsupported, Undecided, Undecided]);

    graph.value_info = vec![port("b", FLOAT32, "2").encode_to_vec()];
    let found = check(graph, sized(&[]));
    assert_eq!(verdicts(&found), [Supported, Unsupported, Unsupported, Supported]);
    assert_eq!([&found[1].name, &found[1].operator], ["b's", "com.example.Blur"]);
    let reasons = Vec::from_iter(found.iter().map(|node| node.reason.as_str()));
    assert_eq!(reasons, ["", "unsupported operator", "the shapes [2] and [3] do not broadcast", ""]);
}

#[test]
fn without_sizes_only_what_holds_at_any_size_counts() {
    let steps = vec![
        node("a = Conv x w", vec![]),
        node("b = com.microsoft.Attention x w w", vec![int("num_heads", 1), int("do_rotary", 1)]),
        node("y = Neg d", vec![]),
    ];
    let mut graph = graph("batch channels length", steps, vec![zeros("w", &[4, 3, 5])]);
    graph.input.push(port("d", FLOAT64, "batch"));
    let found = check(graph.clone(), sized(&[]));
    assert_eq!(verdicts(&found), [Undecided, Unsupported, Unsupported]);
    assert_eq!(
        [&found[1].reason, &found[2].reason],
        ["do_rotary is not supported", "WebNN has no data type float64"]
    );

    for (channels, verdict) in [(3, Supported), (2, Unsupported)] {
        let sizes = sized(&[("batch", 1), ("channels", channels), ("length", 9)]);
        assert_eq!(check(graph.clone(), sizes)[0].verdict, verdict);
    }
}

#[test]
fn a_shape_may_follow_from_shapes_but_not_from_elements() {
    let steps = nodes(&["s = Shape x", "a = Reshape x s", "b = Reshape x given", "y = NonZero a"]);
    let mut graph = graph("batch", steps, vec![]);
    graph.input.push(port("given", INT64, "1"));
    graph.value_info = vec![port("s", INT64, "1").encode_to_vec()];
    let found = check(graph.clone(), sized(&[]));
    assert_eq!(verdicts(&found), [Undecided, Undecided, NeedsValue, NeedsValue]);
    assert_contains(&found[2].reason, "depends on the values of the input \"given\"");
    assert_eq!(
        verdicts(&check(graph, sized(&[("batch", 4)]))),
        [Supported, Supported, NeedsValue, NeedsValue]
    );
}

#[test]
fn a_subgraph_counts_as_part_of_its_node() {
    let branch = |text: &str| GraphProto { node: nodes(&[text]), output: names("z"), ..Default::default() };
    for (taken, verdict) in [(1, Supported), (0, Unsupported)] {
        let branches =
            vec![body("then_branch", branch("z = Relu x")), body("else_branch", branch("z = Blur x"))];
        let graph = graph("2", vec![node("y = If c", branches)], vec![tensor("c", BOOL, &[], vec![taken])]);
        assert_eq!(verdicts(&check(graph, sized(&[]))), [verdict]);
    }
}

#[test]
fn options_that_do_not_fit_are_an_error() {
    let model = load(&model(graph("2", nodes(&["y = Relu x"]), vec![])));
    assert_contains(
        model.check(&mut builder(), &sized(&[("batch", 1)]).into()).unwrap_err(),
        "no free dimension",
    );
}

#[test]
fn a_shared_initializer_fills_in_and_does_not_replace() {
    let holder = load(&model(graph("1", vec![], vec![zeros("v", &[3, 1]), zeros("w", &[7])])));
    let mut user = load(&model(graph("1", nodes(&["y = Add v w"]), vec![zeros("w", &[2])])));
    assert_contains(import(&user, &sized(&[])).unwrap_err(), "\"v\" is not defined");
    user.share_initializers(&holder);
    assert_eq!(output_shape(&import(&user, &sized(&[])).unwrap()), [3, 2]);
}

#[test]
fn only_a_check_decodes_the_declared_shapes() {
    let mut graph = graph("2", nodes(&["y = Relu x"]), vec![]);
    graph.value_info = vec![vec![0xff]];
    let model = load(&model(graph));
    assert_eq!(operators(&import(&model, &sized(&[])).unwrap()), ["relu"]);
    let error = model.check(&mut builder(), &sized(&[]).into()).unwrap_err();
    assert_contains(error, "the model's value_info is damaged");
}

//! A small file cannot make the importer allocate, loop or recurse without bound.

use prost::Message;
use webnn_onnx::Model;

use crate::proto::{FunctionProto, GraphProto};
use crate::writer::*;

/// Runs `test` with as little stack as an engine's worker thread may have.
fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(512 << 10).spawn(test).unwrap().join().unwrap();
}

fn function(name: &str, steps: &[&str]) -> FunctionProto {
    let (input, output) = (vec!["x".into()], vec!["y".into()]);
    FunctionProto {
        name: name.into(),
        domain: "f".into(),
        input,
        output,
        node: nodes(steps),
        ..Default::default()
    }
}

#[test]
fn recursive_functions_are_refused() {
    on_small_stack(|| {
        let mut model = model(graph("2", nodes(&["y = f.Again x"]), vec![]));
        model.functions = vec![function("Again", &["a = f.Again x", "y = f.Again a"])];
        assert_contains(refusal(&model), "nest more than 32 deep");
    });
}

#[test]
fn functions_that_multiply_are_refused() {
    let mut model = model(graph("2", nodes(&["y = f.F30 x"]), vec![]));
    let level = |n| function(&format!("F{}", n + 1), &[&format!("a = f.F{n} x"), &format!("y = f.F{n} a")]);
    model.functions = (0..30).map(level).chain([function("F0", &["y = Relu x"])]).collect();
    assert_contains(refusal(&model), "with its functions and loops written out");
}

#[test]
fn an_endless_loop_is_refused() {
    let idle = GraphProto { input: names("i go v"), output: names("go v"), ..Default::default() };
    let model = model(graph("2", vec![node("y = Loop _ _ x", vec![body("body", idle)])], vec![]));
    assert_contains(refusal(&model), "with its functions and loops written out");
}

#[test]
fn deep_subgraphs_import_up_to_the_limit_and_are_refused_past_it() {
    on_small_stack(|| {
        let nested = |depth| {
            let wrap = |inner, _| {
                let branch = GraphProto { node: vec![inner], output: names("y"), ..Default::default() };
                node("y = If c", vec![body("then_branch", branch)])
            };
            let outermost = (0..depth).fold(node("y = Relu x", vec![]), wrap);
            model(graph("2", vec![outermost], vec![tensor("c", BOOL, &[], vec![1])]))
        };
        assert_eq!(operators(&import(&load(&nested(32)), &Default::default()).unwrap()), ["relu"]);
        assert_contains(
            Model::from_bytes(nested(40).encode_to_vec(), None).unwrap_err(),
            "nests its graphs too deeply",
        );
    });
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    on_small_stack(|| {
        let link = |n| node(&format!("v{} = Neg v{n}", n + 1), vec![]);
        let chain = (0..20_000).map(link).chain(nodes(&["v0 = Neg x", "y = Neg v20000"])).rev().collect();
        let network = import(&load(&model(graph("2", chain, vec![]))), &Default::default()).unwrap();
        assert_eq!(operators(&network).len(), 20_002);
    });
}

#[test]
fn huge_generated_tensors_are_refused() {
    let cases = [
        ("y = Range zero big one", 1 << 30, "elements to compute at import"),
        ("y = Range zero big one", i64::MAX, "too long"),
        ("y = ConstantOfShape big", 1 << 30, "134217728"),
        ("y = ConstantOfShape big", 1 << 50, "out of range"),
        ("y = Tile x big", 1 << 29, "134217728"),
        ("y = HannWindow big", 1 << 30, "elements to compute at import"),
        ("y = Resize x _ _ big", 1 << 30, "elements to compute at import"),
    ];
    for (step, size, expected) in cases {
        let constants = vec![ints("zero", &[], &[0]), ints("one", &[], &[1]), ints("big", &[1], &[size])];
        assert_contains(refusal(&model(graph("2", nodes(&[step]), constants))), expected);
    }
}

//! Snapshots of generated code, so that a change to a generator shows what it does to kernels.

use webnn_core::graph::*;

use crate::nets::Net;

/// Compares the dispatch's one shader with its snapshots: for lavapipe, and for a GPU with no feature.
fn assert_snapshots(name: &str, net: Net, output: &Operand) {
    let [software, _, gpu] = net.programs(output);
    for (name, program) in [(format!("{name}_in_software"), software), (name.to_owned(), gpu)] {
        assert_eq!(program.steps.len(), 1);
        insta::assert_snapshot!(name, program.shaders[program.steps[0].shader].source, "the shader");
    }
}

#[test]
fn element_wise() {
    let mut net = Net::new();
    let (x, bias) = (net.input("x", &[64, 32]), net.weight(&[32]));
    let y = net.0.add(&x, &bias, "").unwrap();
    let y = net.0.cast(&y, DataType::Float16, "").unwrap();
    assert_snapshots("element_wise", net, &y);
}

#[test]
fn contraction() {
    let mut net = Net::new();
    let x = net.input("x", &[30, 4]);
    let y = net.dense(&x, 32);
    assert_snapshots("contraction", net, &y);
}

#[test]
fn depthwise_convolution() {
    let mut net = Net::new();
    let x = net.input("x", &[1, 16, 8, 8]);
    let y = net.convolve(&x, 16, 3, 1, 16);
    assert_snapshots("depthwise_convolution", net, &y);
}

#[test]
fn reduction() {
    let mut net = Net::new();
    let x = net.input("x", &[3, 64]);
    let y = net.0.reduce_mean(&x, &ReduceOptions { axes: Some(vec![1]), ..Default::default() }).unwrap();
    assert_snapshots("reduction", net, &y);
}

#[test]
fn normalization() {
    let mut net = Net::new();
    let x = net.input("x", &[3, 64]);
    let y = net.0.layer_normalization(&x, &Default::default()).unwrap();
    assert_snapshots("normalization", net, &y);
}

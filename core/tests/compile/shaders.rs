//! Snapshots of generated code, so that a change to a generator shows what it does to kernels.

use webnn_core::graph::*;

use crate::nets::Net;

/// The dispatch's one shader on a GPU.
fn source(net: Net, output: &Operand) -> String {
    let [.., program] = net.programs(output);
    assert_eq!(program.steps.len(), 1);
    program.shaders[program.steps[0].shader].source.clone()
}

#[test]
fn element_wise() {
    let mut net = Net::new();
    let (x, bias) = (net.input("x", &[64, 32]), net.weight(&[32]));
    let y = net.0.add(&x, &bias, "").unwrap();
    let y = net.0.cast(&y, DataType::Float16, "").unwrap();
    insta::assert_snapshot!(source(net, &y));
}

#[test]
fn contraction() {
    let mut net = Net::new();
    let x = net.input("x", &[30, 4]);
    let y = net.dense(&x, 32);
    insta::assert_snapshot!(source(net, &y));
}

#[test]
fn reduction() {
    let mut net = Net::new();
    let x = net.input("x", &[3, 64]);
    let y = net.0.reduce_mean(&x, &ReduceOptions { axes: Some(vec![1]), ..Default::default() }).unwrap();
    insta::assert_snapshot!(source(net, &y));
}

//! Sorts nodes. ONNX asks for a topological order, but converters that append nodes break it.

use std::collections::HashMap;

use super::{Attribute, Node};

/// Puts each node after those that it reads, and otherwise keeps the order. A cycle is left for the
/// import to report as a value that is not defined.
pub fn sorted(nodes: Vec<Node>) -> Vec<Node> {
    let mut producers = HashMap::new();
    for (index, node) in nodes.iter().enumerate() {
        producers
            .extend(node.outputs.iter().filter(|name| !name.is_empty()).map(|name| (name.as_str(), index)));
    }
    let mut order = Vec::with_capacity(nodes.len());
    let mut entered = vec![false; nodes.len()];
    let mut stack: Vec<_> = (0..nodes.len()).rev().map(Visit::Enter).collect();
    while let Some(visit) = stack.pop() {
        match visit {
            Visit::Leave(index) => order.push(index),
            Visit::Enter(index) if entered[index] => {}
            Visit::Enter(index) => {
                entered[index] = true;
                stack.push(Visit::Leave(index));
                each_read(&nodes[index], &mut |name| {
                    stack.extend(producers.get(name).copied().map(Visit::Enter))
                });
            }
        }
    }
    let mut nodes: Vec<_> = nodes.into_iter().map(Some).collect();
    order.into_iter().filter_map(|index| nodes[index].take()).collect()
}

enum Visit {
    Enter(usize),
    Leave(usize),
}

/// Calls `visit` with each name that the node reads, including the names that its subgraphs use.
fn each_read(node: &Node, visit: &mut dyn FnMut(&str)) {
    node.inputs.iter().for_each(|name| visit(name));
    for attribute in node.attributes.values() {
        if let Attribute::Graph(graph) = attribute {
            graph.nodes.iter().for_each(|node| each_read(node, visit));
            graph.outputs.iter().for_each(|name| visit(name));
        }
    }
}

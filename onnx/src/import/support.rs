//! Says for each node whether it can be imported, for a caller that runs the other nodes elsewhere.
//!
//! An import learns nothing about the nodes after a refused node or a missing size, so this module falls back
//! on the shapes that the model declares. If a value has a fully declared shape, the walk continues as if it
//! were a graph input. Otherwise its readers are tried at placeholder sizes, and only faults that hold at
//! every size count.

use std::collections::HashMap;

use webnn_core::graph::Builder;

use super::inputs::InputSizes;
use super::walk::{Scope, Walker};
use super::{ImportSettings, Input};
use crate::fault::{Dependence, Fault, Result};
use crate::model::{Dimension, Model, Node, Port};
use crate::ops::Value;
use crate::tensor::Emitter;

/// Whether a node can be imported. Later variants are the greater obstacles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Verdict {
    Supported,
    /// No obstacle was found, but the shape of an input is not known.
    Undecided,
    /// It needs the elements of an input at import, usually for a shape, and they come only at run time.
    NeedsValue,
    /// Its operator, an attribute, a type or its shapes cannot be imported.
    Unsupported,
}

/// What [`Model::check`] finds for one node.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct NodeSupport {
    /// The node's name, or else its first output's.
    pub name: String,
    /// With its domain, unless that is ONNX's own: `Conv`, `com.microsoft.Attention`.
    pub operator: String,
    pub verdict: Verdict,
    /// Empty for a node that is supported or undecided.
    pub reason: String,
}

impl Model {
    /// Judges each node of the main graph, in the file's order if that is topological. A function or a subgraph counts
    /// as part of its node. Free dimensions need no size.
    ///
    /// `builder` gives the device's limits, and is of no use afterwards.
    pub fn check(
        &self,
        builder: &mut Builder,
        settings: &ImportSettings,
    ) -> webnn_core::Result<Vec<NodeSupport>> {
        let sizes = self.sizes(builder, settings)?;
        builder.set_float32_options(true);
        builder.set_large_values(true);
        let emitter = &Emitter::new(builder);
        let mut walker = Walker::new(self, emitter);
        let inputs = self.input_values(emitter, &mut walker.refusals, &sizes);
        let mut scope = walker.main_scope(inputs);
        walker.initialize(&self.graph, &mut scope);
        let intermediates = self.declared_values()?;
        let ports = intermediates.iter().chain(self.outputs()).chain(self.all_inputs());
        let declared = ports.map(|port| (port.name.as_str(), port)).collect();
        let mut stand_ins = StandIns { emitter, sizes: &sizes, declared, count: 0 };

        let mut nodes = Vec::new();
        for node in &self.graph.nodes {
            let (verdict, reason) = judge(&mut walker, node, &mut scope, &mut stand_ins);
            if walker.refusals.is_exhausted() {
                return Err(walker.refusals.into_error(self).into());
            }
            nodes.push(NodeSupport {
                name: node.name.clone(),
                operator: node.operator.to_string(),
                verdict,
                reason,
            });
        }
        Ok(nodes)
    }
}

/// Visits the node, and leaves its results in `scope`, or stand-ins for those that are missing.
fn judge<'g>(
    walker: &mut Walker<'g>,
    node: &'g Node,
    scope: &mut Scope<'g, '_>,
    stand_ins: &mut StandIns<'g, '_>,
) -> (Verdict, String) {
    let mut faults = visit(walker, node, scope);
    let mut is_complete = true;
    for name in &node.outputs {
        let Err(fault) = scope.get(name) else { continue };
        is_complete = false;
        let dependence = fault.missing().dependence;
        faults.push(fault);
        // A value that the import would have computed on the host gets no stand-in, which would look like a
        // run-time value.
        if dependence != Dependence::Nothing
            && let Some(Ok(value)) = stand_ins.make(name, dependence, None)
        {
            scope.set(name, Ok(value));
        }
    }
    if is_complete {
        return (Verdict::Supported, String::new());
    }
    faults.retain(|fault| !matches!(fault, Fault::Inherited(_)));
    if faults.is_empty() {
        let mut trial = scope.inner();
        for name in node.inputs.iter().filter(|name| scope.get(name).is_err()) {
            trial.set(
                name,
                stand_ins.make(name, Dependence::Device, Some(1)).unwrap_or(Err(Fault::INHERITED)),
            );
        }
        faults = visit(walker, node, &mut trial);
        faults.retain(|fault| matches!(fault, Fault::Unsupported(_)));
    }
    let mut worst = (Verdict::Undecided, String::new());
    for fault in faults {
        let verdict = match fault {
            Fault::NeedsInput { .. } | Fault::NeedsDevice(_) => Verdict::NeedsValue,
            _ => Verdict::Unsupported,
        };
        if verdict > worst.0 {
            worst = (verdict, fault.reason(walker.model).unwrap_or_default());
        }
    }
    worst
}

/// The faults that the node's import records.
fn visit<'g>(walker: &mut Walker<'g>, node: &'g Node, scope: &mut Scope<'g, '_>) -> Vec<Fault> {
    let start = walker.refusals.position();
    walker.visit(node, scope);
    walker.refusals.since(start).cloned().collect()
}

/// Makes graph inputs in place of values that the import has not computed.
struct StandIns<'g, 's> {
    emitter: &'g Emitter<'g>,
    sizes: &'s InputSizes<'s>,
    declared: HashMap<&'g str, &'g Port>,
    count: usize,
}

impl<'g> StandIns<'g, '_> {
    /// Makes a graph input with the shape that the model declares for `name`, using `free` for each free
    /// dimension. Returns `None` if the model declares no rank, or if there is a free dimension and `free` is
    /// `None`.
    fn make(&mut self, name: &str, dependence: Dependence, free: Option<u32>) -> Option<Result<Value<'g>>> {
        let declared = *self.declared.get(name)?;
        let size =
            |dimension: &Dimension| if let Dimension::Fixed(size) = dimension { Some(*size) } else { free };
        let shape = declared.shape.as_ref()?.iter().map(size).collect::<Option<_>>()?;
        self.count += 1;
        let port = Port { name: format!("stand-in {}", self.count), shape: None, ..*declared };
        let input = if let Dependence::Input(index) = dependence { Some(index) } else { None };
        match self.sizes.tensor(self.emitter, input, &port, Some(&Input::Shape(shape))) {
            Err(Fault::Unsupported(_)) if port.type_name == "undefined" => None,
            tensor => Some(tensor.map(Value::Tensor)),
        }
    }
}

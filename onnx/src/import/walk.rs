//! Visits the nodes of a model's graphs, with its functions written out.
//!
//! A node that fails is recorded and the walk goes on, so that one message can list them all. The
//! import fails only if an output depends on such a node.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::control;
use super::refusal::Refusals;
use crate::abridged;
use crate::fault::{Fault, Result, ensure, refuse};
use crate::model::{Attribute, Function, Graph, Model, Node, OperatorId};
use crate::ops::{self, Call, Value};
use crate::tensor::Emitter;

/// How deeply function calls, branches and loop bodies may nest.
const MAX_DEPTH: usize = 32;

pub struct Walker<'g> {
    model: &'g Model,
    emitter: &'g Emitter<'g>,
    pub refusals: Refusals,
    /// The functions that [`Self::survey`] has been through.
    surveyed: HashSet<&'g OperatorId>,
}

/// The names that a graph sees.
pub struct Scope<'g, 's> {
    values: HashMap<&'g str, Result<Value<'g>>>,
    outer: Option<&'s Scope<'g, 's>>,
    /// Those of the enclosing call of a function.
    attributes: &'s BTreeMap<&'g str, &'g Attribute>,
    opset: Option<i64>,
    depth: usize,
}

impl<'g> Scope<'g, '_> {
    fn get(&self, name: &str) -> Result<Value<'g>> {
        let mut scopes = std::iter::successors(Some(self), |scope| scope.outer);
        match scopes.find_map(|scope| scope.values.get(name)) {
            _ if name.is_empty() => Ok(Value::Absent),
            Some(value) => value.clone(),
            None => refuse!("the value {:?} is not defined", abridged(name)),
        }
    }
}

impl<'g> Walker<'g> {
    pub fn new(model: &'g Model, emitter: &'g Emitter<'g>) -> Self {
        Self { model, emitter, refusals: Refusals::default(), surveyed: HashSet::new() }
    }

    /// The outputs of the main graph.
    pub fn main(&mut self, inputs: Vec<(&'g str, Result<Value<'g>>)>) -> Vec<Result<Value<'g>>> {
        let (values, opset) = (inputs.into_iter().collect(), self.model.opset());
        self.graph(
            &self.model.graph,
            Scope { values, outer: None, attributes: &BTreeMap::new(), opset, depth: 0 },
        )
    }

    /// The outputs of a branch or of one iteration.
    pub fn subgraph(
        &mut self,
        graph: &'g Graph,
        outer: &Scope<'g, '_>,
        inputs: Vec<Value<'g>>,
    ) -> Result<Vec<Value<'g>>> {
        ensure!(
            inputs.len() == graph.inputs.len(),
            "its body has {} inputs, not {}",
            graph.inputs.len(),
            inputs.len()
        );
        let values = graph.inputs.iter().map(String::as_str).zip(inputs.into_iter().map(Ok)).collect();
        self.nested(graph, Scope { values, outer: Some(outer), depth: outer.depth + 1, ..*outer })
    }

    fn function(&mut self, function: &'g Function, call: Call<'g>, depth: usize) -> Result<Vec<Value<'g>>> {
        let inputs = call.inputs.into_iter().chain(std::iter::repeat(Value::Absent)).map(Ok);
        let values = function.body.inputs.iter().map(String::as_str).zip(inputs).collect();
        self.spend(function.defaults.keys())?;
        let defaults = function.defaults.iter().map(|(name, value)| (name.as_str(), value));
        let attributes = &defaults.chain(call.attributes).collect();
        let opset = function.opset.or(self.model.opset());
        self.nested(&function.body, Scope { values, outer: None, attributes, opset, depth: depth + 1 })
    }

    fn nested(&mut self, graph: &'g Graph, scope: Scope<'g, '_>) -> Result<Vec<Value<'g>>> {
        if scope.depth > MAX_DEPTH {
            return Err(Fault::Exhausted(format!("functions and subgraphs nest more than {MAX_DEPTH} deep")));
        }
        let initializers = graph.initializers.iter().map(|(name, _)| name);
        self.spend(graph.inputs.iter().chain(&graph.outputs).chain(initializers))?;
        let label = self.emitter.label();
        let outputs = self.graph(graph, scope);
        self.emitter.set_label(label);
        if self.refusals.is_exhausted() { Err(Fault::Inherited) } else { outputs.into_iter().collect() }
    }

    fn graph(&mut self, graph: &'g Graph, mut scope: Scope<'g, '_>) -> Vec<Result<Value<'g>>> {
        for (name, stored) in &graph.initializers {
            let tensor =
                stored.as_ref().map_err(Fault::clone).and_then(|literal| self.emitter.stored(literal));
            scope.values.entry(name).or_insert(tensor.map(Value::Tensor));
        }
        for node in &graph.nodes {
            let results = self.node(node, &scope).map_err(|fault| {
                self.survey(node, 0);
                self.refusals.record(&node.operator.to_string(), &node.name, fault)
            });
            if self.refusals.is_exhausted() {
                return vec![Err(Fault::Inherited); graph.outputs.len()];
            }
            for (index, name) in node.outputs.iter().enumerate() {
                let value =
                    results.as_ref().map_err(Fault::clone).and_then(|results| match results.get(index) {
                        Some(value) => Ok(value.clone()),
                        None => {
                            refuse!("it needs output {index} of {}, which is not supported", node.operator)
                        }
                    });
                scope.values.insert(name, value);
            }
        }
        graph.outputs.iter().map(|name| scope.get(name)).collect()
    }

    fn node(&mut self, node: &'g Node, scope: &Scope<'g, '_>) -> Result<Vec<Value<'g>>> {
        let OperatorId { domain, name, overload } = &node.operator;
        let names = node.inputs.iter().chain(&node.outputs).chain(node.attributes.keys());
        self.spend(names.chain([domain, name, overload]))?;
        if !self.is_supported(&node.operator) {
            return Err(unsupported());
        }
        let resolve = |(name, attribute): (&'g String, &'g Attribute)| match attribute {
            Attribute::Reference(outer) => Some((name.as_str(), *scope.attributes.get(outer.as_str())?)),
            _ => Some((name.as_str(), attribute)),
        };
        ensure!(
            scope.opset.is_some() || !domain.is_empty(),
            "the model names no opset for ONNX's own operators"
        );
        let call = Call {
            emitter: self.emitter,
            opset: scope.opset.unwrap_or(super::MAX_OPSET),
            inputs: node.inputs.iter().map(|name| scope.get(name)).collect::<Result<_>>()?,
            outputs: &node.outputs,
            attributes: node.attributes.iter().filter_map(resolve).collect(),
        };
        self.emitter.set_label(&node.name);
        if let Some(function) = self.model.functions.get(&node.operator) {
            self.function(function, call, scope.depth)
        } else if let Some(control) = control::find(&node.operator) {
            control(self, &call, scope)
        } else {
            ops::find(&node.operator).ok_or_else(unsupported)?.import(&call)
        }
    }

    fn is_supported(&self, id: &OperatorId) -> bool {
        self.model.functions.contains_key(id) || control::find(id).is_some() || ops::find(id).is_some()
    }

    /// Records the unsupported operators within a node that could not be entered.
    fn survey(&mut self, node: &'g Node, depth: usize) {
        let function =
            self.model.functions.get(&node.operator).filter(|_| self.surveyed.insert(&node.operator));
        let subgraphs = node.attributes.values().filter_map(|attribute| match attribute {
            Attribute::Graph(graph) => Some(&**graph),
            _ => None,
        });
        for inner in subgraphs.chain(function.map(|function| &function.body)).flat_map(|graph| &graph.nodes) {
            if depth > MAX_DEPTH || self.spend(inner.attributes.keys().chain([&inner.operator.name])).is_err()
            {
                return;
            }
            if !self.is_supported(&inner.operator) {
                self.refusals.record(&inner.operator.to_string(), &inner.name, unsupported());
            }
            self.survey(inner, depth + 1);
        }
    }

    /// A visit costs in proportion to the names that it handles, long ones more.
    fn spend<'a>(&self, names: impl Iterator<Item = &'a String>) -> Result<()> {
        self.emitter.spend_steps(1 + names.map(|name| 1 + name.len() / 32).sum::<usize>() / 8)
    }
}

fn unsupported() -> Fault {
    Fault::Refused("unsupported operator".into())
}

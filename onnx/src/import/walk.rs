//! Visits the nodes of a model's graphs, and inlines its functions.
//!
//! A node that fails is recorded and the walk continues, so that one message can list all such nodes. The
//! import fails only if an output depends on one of them.

use std::collections::{BTreeMap, HashMap, HashSet};

use webnn_core::graph::MAX_DIMENSION;

use super::refusal::Refusals;
use super::{Warning, control, foresight};
use crate::abridged;
use crate::fault::{Fault, Missing, Result, ensure, refuse};
use crate::model::{Attribute, Function, Graph, Model, Node, OperatorId};
use crate::ops::{self, Call, Value};
use crate::tensor::Emitter;

/// The inputs or the outputs of a node or a graph, each of which may be missing on its own.
pub type Values<'g> = Vec<Result<Value<'g>>>;

/// How deeply function calls, branches and loop bodies may nest.
const MAX_DEPTH: usize = 32;

const MAX_WARNINGS: usize = 64;

pub struct Walker<'g> {
    pub model: &'g Model,
    emitter: &'g Emitter<'g>,
    pub refusals: Refusals<'g>,
    pub warnings: Vec<Warning>,
    /// How many subgraphs have been entered.
    entered: usize,
}

/// The names that a graph sees.
pub struct Scope<'g, 's> {
    values: HashMap<&'g str, Result<Value<'g>>>,
    outer: Option<&'s Scope<'g, 's>>,
    /// The attributes of the function call that is being inlined.
    attributes: &'s BTreeMap<&'g str, &'g Attribute>,
    opset: Option<i64>,
    depth: usize,
}

impl<'g> Scope<'g, '_> {
    /// A nested scope, which sees this scope's names and may shadow them.
    pub fn inner(&self) -> Scope<'g, '_> {
        Scope { values: HashMap::new(), outer: Some(self), ..*self }
    }

    pub fn set(&mut self, name: &'g str, value: Result<Value<'g>>) {
        self.values.insert(name, value);
    }

    pub fn get(&self, name: &str) -> Result<Value<'g>> {
        let mut scopes = std::iter::successors(Some(self), |scope| scope.outer);
        match scopes.find_map(|scope| scope.values.get(name)) {
            _ if name.is_empty() => Ok(Value::Absent),
            Some(value) => value.clone(),
            None => refuse!("the value {:?} is not defined", abridged(name)),
        }
    }

    fn inputs_of(&self, node: &Node) -> Values<'g> {
        node.inputs.iter().map(|name| self.get(name)).collect()
    }

    fn attributes_of(&self, node: &'g Node) -> BTreeMap<&'g str, &'g Attribute> {
        let resolve = |(name, attribute): (&'g String, &'g Attribute)| match attribute {
            Attribute::Reference(outer) => Some((name.as_str(), *self.attributes.get(outer.as_str())?)),
            _ => Some((name.as_str(), attribute)),
        };
        node.attributes.iter().filter_map(resolve).collect()
    }

    fn call(&self, emitter: &'g Emitter<'g>, node: &'g Node) -> Result<Call<'g>> {
        ensure!(
            self.opset.is_some() || !node.operator.domain.is_empty(),
            "the model names no opset for ONNX's own operators"
        );
        Ok(Call {
            emitter,
            opset: self.opset.unwrap_or(super::MAX_OPSET),
            inputs: self.inputs_of(node).into_iter().collect::<Result<_>>()?,
            outputs: &node.outputs,
            attributes: self.attributes_of(node),
        })
    }
}

impl<'g> Walker<'g> {
    pub fn new(model: &'g Model, emitter: &'g Emitter<'g>) -> Self {
        Self { model, emitter, refusals: Refusals::default(), warnings: Vec::new(), entered: 0 }
    }

    /// The outputs of the main graph.
    pub fn main(&mut self, inputs: Vec<(&'g str, Result<Value<'g>>)>) -> Values<'g> {
        self.graph(&self.model.graph, self.main_scope(inputs))
    }

    pub fn main_scope(&self, inputs: Vec<(&'g str, Result<Value<'g>>)>) -> Scope<'g, 'g> {
        let (values, opset) = (inputs.into_iter().collect(), self.model.opset());
        Scope { values, outer: None, attributes: const { &BTreeMap::new() }, opset, depth: 0 }
    }

    /// The outputs of a branch or of one iteration.
    pub fn subgraph(
        &mut self,
        graph: &'g Graph,
        outer: &Scope<'g, '_>,
        inputs: Values<'g>,
    ) -> Result<Values<'g>> {
        let mut names: Vec<_> = graph.inputs.iter().map(String::as_str).collect();
        if names.len() > inputs.len() {
            // Before IR version 4, every initializer is listed as an input too.
            let initialized: HashSet<_> = graph.initializers.iter().map(|(name, _)| name.as_str()).collect();
            names.retain(|name| !initialized.contains(name));
        }
        ensure!(inputs.len() == names.len(), "its body has {} inputs, not {}", names.len(), inputs.len());
        self.entered += 1;
        let values = names.into_iter().zip(inputs).collect();
        self.nested(graph, Scope { values, outer: Some(outer), depth: outer.depth + 1, ..*outer })
    }

    /// Warns about the current node, once.
    pub fn warn(&mut self, message: String, input: Option<usize>) {
        let input = input.map(|index| self.model.all_inputs()[index].name.clone());
        let warning = Warning { message, input };
        if self.warnings.len() < MAX_WARNINGS && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    fn function(
        &mut self,
        function: &'g Function,
        node: &'g Node,
        inputs: Values<'g>,
        caller: &Scope<'g, '_>,
    ) -> Result<Values<'g>> {
        let inputs = inputs.into_iter().chain(std::iter::repeat(Ok(Value::Absent)));
        let values = function.body.inputs.iter().map(String::as_str).zip(inputs).collect();
        self.spend(function.defaults.keys())?;
        let defaults = function.defaults.iter().map(|(name, value)| (name.as_str(), value));
        let attributes = &defaults.chain(caller.attributes_of(node)).collect();
        let (opset, depth) = (function.opset.or(self.model.opset()), caller.depth + 1);
        self.nested(&function.body, Scope { values, outer: None, attributes, opset, depth })
    }

    fn nested(&mut self, graph: &'g Graph, scope: Scope<'g, '_>) -> Result<Values<'g>> {
        if scope.depth > MAX_DEPTH {
            return Err(Fault::Exhausted(format!("functions and subgraphs nest more than {MAX_DEPTH} deep")));
        }
        let initializers = graph.initializers.iter().map(|(name, _)| name);
        self.spend(graph.inputs.iter().chain(&graph.outputs).chain(initializers))?;
        let label = self.emitter.label();
        let outputs = self.graph(graph, scope);
        self.emitter.set_label(label);
        if self.refusals.is_exhausted() { Err(Fault::INHERITED) } else { Ok(outputs) }
    }

    fn graph(&mut self, graph: &'g Graph, mut scope: Scope<'g, '_>) -> Values<'g> {
        self.initialize(graph, &mut scope);
        for node in &graph.nodes {
            self.visit(node, &mut scope);
            if self.refusals.is_exhausted() {
                return vec![Err(Fault::INHERITED); graph.outputs.len()];
            }
        }
        graph.outputs.iter().map(|name| scope.get(name)).collect()
    }

    /// Adds the graph's initializers to `scope`.
    pub fn initialize(&self, graph: &'g Graph, scope: &mut Scope<'g, '_>) {
        for (name, stored) in &graph.initializers {
            let tensor = stored.literal().and_then(|literal| self.emitter.stored(literal));
            // An input that was given takes the place of its initializer.
            scope.values.entry(name).or_insert(tensor.map(Value::Tensor));
        }
    }

    /// Imports a node, or records its faults, and adds its results to `scope`.
    pub fn visit(&mut self, node: &'g Node, scope: &mut Scope<'g, '_>) {
        let entered = self.entered;
        let results = (self.emitter)
            .checked(|| self.node(node, scope))
            .map_err(|fault| Fault::Inherited(self.fail(node, scope, fault, self.entered > entered)));
        for (index, name) in node.outputs.iter().enumerate() {
            scope.set(name, output(node, &results, index));
        }
    }

    fn node(&mut self, node: &'g Node, scope: &Scope<'g, '_>) -> Result<Values<'g>> {
        let OperatorId { domain, name, overload } = &node.operator;
        let names = node.inputs.iter().chain(&node.outputs).chain(node.attributes.keys());
        self.spend(names.chain([domain, name, overload]))?;
        self.emitter.set_label(&node.name);
        if let Some(function) = self.model.functions.get(&node.operator) {
            self.function(function, node, scope.inputs_of(node), scope)
        } else if let Some(control) = control::find(&node.operator) {
            control(self, &scope.call(self.emitter, node)?, scope)
        } else {
            self.operator(node, scope)
        }
    }

    fn operator(&self, node: &'g Node, scope: &Scope<'g, '_>) -> Result<Values<'g>> {
        let operator = ops::find(&node.operator).ok_or_else(|| ops::unsupported(&node.operator))?;
        let call = scope.call(self.emitter, node)?;
        let results = ops::import(&node.operator, operator, &call).map_err(|fault| match fault {
            // The oversized shape may be an intermediate of the importer's own, so name the node's inputs
            // instead.
            Fault::TooLarge(_) => {
                let tensors = call.inputs.iter().filter_map(|input| match input {
                    Value::Tensor(tensor) => Some(tensor.to_string()),
                    _ => None,
                });
                let given = Vec::from_iter(tensors.take(4)).join(" and ");
                Fault::TooLarge(format!("for {given} it needs a value of more than {MAX_DIMENSION} elements"))
            }
            other => other,
        })?;
        Ok(results.into_iter().map(Ok).collect())
    }

    /// Records the fault of a node and any other obstacles in it, and returns what is known about its
    /// results. `was_entered` says whether any of its subgraphs has been walked.
    fn fail(&mut self, node: &'g Node, scope: &Scope<'g, '_>, fault: Fault, was_entered: bool) -> Missing {
        let mut misfit = self.refusals.record(&node.operator, &node.name, fault).misfit;
        if self.refusals.is_exhausted() {
            return Missing::default();
        }
        let inputs = scope.inputs_of(node);
        for fault in inputs.iter().filter_map(|input| input.as_ref().err()) {
            misfit = misfit.or(self.refusals.record(&node.operator, &node.name, fault.clone()).misfit);
        }
        for fault in foresight::obstacles(node, scope.opset.unwrap_or(super::MAX_OPSET), &inputs) {
            self.refusals.record(&node.operator, &node.name, fault);
        }
        if !was_entered {
            self.survey(node, scope);
        }
        Missing { dependence: foresight::dependence(node, &inputs), misfit }
    }

    /// Looks for obstacles in the subgraphs of a node that could not be entered.
    fn survey(&mut self, node: &'g Node, scope: &Scope<'g, '_>) {
        let start = self.refusals.position();
        for attribute in scope.attributes_of(node).into_values() {
            if let Attribute::Graph(graph) = attribute
                && let Err(fault) =
                    self.subgraph(graph, scope, vec![Err(Fault::INHERITED); graph.inputs.len()])
            {
                self.refusals.record(&node.operator, &node.name, fault);
            }
        }
        // Shape mismatches do not count here, since the subgraphs may be meant for other sizes.
        self.refusals.withdraw(start..self.refusals.position(), |fault| matches!(fault, Fault::Misfit(_)));
    }

    /// Charges the visit of a node against the import's budget, in proportion to the number and the length of
    /// its names.
    fn spend<'a>(&self, names: impl Iterator<Item = &'a String>) -> Result<()> {
        self.emitter.spend_steps(1 + names.map(|name| 1 + name.len() / 32).sum::<usize>() / 8)
    }
}

fn output<'g>(node: &Node, results: &Result<Values<'g>>, index: usize) -> Result<Value<'g>> {
    match results.as_ref().map_err(Fault::clone)?.get(index) {
        Some(value) => value.clone(),
        None => refuse!("it needs output {index} of {}, which is not supported", node.operator),
    }
}

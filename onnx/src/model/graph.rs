//! A model's graphs and functions, with every tensor decoded once.

use std::collections::BTreeMap;

use super::external::ExternalData;
use super::text::{text, texts};
use super::{ElementType, Literal};
use crate::fault::{Fault, Result, refuse};
use crate::proto;

/// The main graph, the body of a function, or a branch or loop body.
#[derive(Debug, Default)]
pub struct Graph {
    pub inputs: Vec<String>,
    pub initializers: Vec<(String, Stored)>,
    pub nodes: Vec<Node>,
    pub outputs: Vec<String>,
}

/// A tensor of the file.
#[derive(Clone, Debug)]
pub enum Stored {
    Loaded(Literal),
    /// WebNN cannot hold it. That is an error only if an output depends on it.
    Unusable(Fault),
}

impl Stored {
    pub fn literal(&self) -> Result<&Literal> {
        match self {
            Self::Loaded(literal) => Ok(literal),
            Self::Unusable(fault) => Err(fault.clone()),
        }
    }
}

#[derive(Debug)]
pub struct Node {
    /// The node's name, or else its first output's.
    pub name: String,
    pub operator: OperatorId,
    /// An empty name stands for an absent input or output.
    pub inputs: Vec<String>,
    pub outputs: Vec<String>,
    pub attributes: Attributes,
}

pub type Attributes = BTreeMap<String, Attribute>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct OperatorId {
    /// Empty for ONNX's own operators.
    pub domain: String,
    pub name: String,
    pub overload: String,
}

#[derive(Debug)]
pub enum Attribute {
    Float(f32),
    Int(i64),
    String(String),
    Tensor(Box<Stored>),
    Graph(Box<Graph>),
    Floats(Vec<f32>),
    Ints(Vec<i64>),
    Strings(Vec<String>),
    /// A reference to the named attribute of the enclosing function call.
    Reference(String),
    Other,
}

#[derive(Debug)]
pub struct Function {
    pub body: Graph,
    pub defaults: Attributes,
    pub opset: Option<i64>,
}

/// The version of ONNX's own operators among `imports`.
pub fn standard_opset(imports: &[proto::OperatorSet]) -> Option<i64> {
    imports.iter().find(|set| is_standard(&set.domain)).map(|set| set.version)
}

fn is_standard(domain: &[u8]) -> bool {
    matches!(domain, b"" | b"ai.onnx")
}

impl OperatorId {
    fn new(domain: &[u8], name: &[u8], overload: &[u8]) -> Self {
        let domain = if is_standard(domain) { String::new() } else { text(domain) };
        Self { domain, name: text(name), overload: text(overload) }
    }
}

impl std::fmt::Display for OperatorId {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}{}{}", self.domain, if self.domain.is_empty() { "" } else { "." }, self.name)
    }
}

/// Converts protobuf messages, which it consumes so that the two forms are not held at once.
pub struct Decoder {
    pub external: ExternalData,
}

impl Decoder {
    pub fn graph(&mut self, graph: proto::GraphProto) -> Result<Graph> {
        let mut initializers = Vec::new();
        for tensor in graph.initializer {
            initializers.push((text(&tensor.name), self.tensor(tensor)?));
        }
        for values in graph.sparse_initializer.into_iter().filter_map(|sparse| sparse.values) {
            initializers.push((
                text(&values.name),
                Stored::Unusable(Fault::Refused("sparse tensors are not supported".into())),
            ));
        }
        let names =
            |values: Vec<proto::ValueInfo>| values.into_iter().map(|value| text(&value.name)).collect();
        let nodes = self.nodes(graph.node)?;
        Ok(Graph { inputs: names(graph.input), initializers, nodes, outputs: names(graph.output) })
    }

    pub fn function(&mut self, function: proto::FunctionProto) -> Result<(OperatorId, Function)> {
        let nodes = self.nodes(function.node)?;
        let body = Graph {
            inputs: texts(&function.input),
            initializers: vec![],
            nodes,
            outputs: texts(&function.output),
        };
        let defaults = self.attributes(function.attribute_proto)?;
        let id = OperatorId::new(&function.domain, &function.name, &function.overload);
        Ok((id, Function { body, defaults, opset: standard_opset(&function.opset_import) }))
    }

    fn nodes(&mut self, nodes: Vec<proto::NodeProto>) -> Result<Vec<Node>> {
        let convert = |node: proto::NodeProto| {
            let name = [&node.name].into_iter().chain(&node.output).find(|name| !name.is_empty());
            Ok(Node {
                name: name.map(|name| text(name)).unwrap_or_default(),
                operator: OperatorId::new(&node.domain, &node.op_type, &node.overload),
                inputs: texts(&node.input),
                outputs: texts(&node.output),
                attributes: self.attributes(node.attribute)?,
            })
        };
        nodes.into_iter().map(convert).collect::<Result<_>>().map(super::order::sorted)
    }

    fn attributes(&mut self, attributes: Vec<proto::AttributeProto>) -> Result<Attributes> {
        let convert = |attribute: proto::AttributeProto| {
            let value = match (attribute.r#type, attribute.t, attribute.g) {
                _ if !attribute.ref_attr_name.is_empty() => {
                    Attribute::Reference(text(&attribute.ref_attr_name))
                }
                (1, ..) => Attribute::Float(attribute.f),
                (2, ..) => Attribute::Int(attribute.i),
                (3, ..) => Attribute::String(text(&attribute.s)),
                (4, Some(tensor), _) => Attribute::Tensor(Box::new(self.tensor(*tensor)?)),
                (5, _, Some(graph)) => Attribute::Graph(Box::new(self.graph(*graph)?)),
                (6, ..) => Attribute::Floats(attribute.floats),
                (7, ..) => Attribute::Ints(attribute.ints),
                (8, ..) => Attribute::Strings(texts(&attribute.strings)),
                _ => Attribute::Other,
            };
            Ok((text(&attribute.name), value))
        };
        attributes.into_iter().map(convert).collect()
    }

    /// Fails if the tensor is damaged or its data is out of reach.
    fn tensor(&mut self, tensor: proto::TensorProto) -> Result<Stored> {
        if let Err(unsupported) = ElementType::from_code(tensor.data_type.into()) {
            return Ok(Stored::Unusable(unsupported));
        }
        let name = text(&tensor.name);
        match Literal::from_proto(tensor, &mut self.external) {
            Err(Fault::Refused(cause) | Fault::TooLarge(cause)) => refuse!("the tensor {name:?}: {cause}"),
            Err(fault) => Ok(Stored::Unusable(fault)),
            Ok(literal) => Ok(Stored::Loaded(literal)),
        }
    }
}

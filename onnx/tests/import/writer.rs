//! Writes small models.

use std::path::PathBuf;

use prost::Message;
use webnn_core::graph::{Builder, Network};
use webnn_onnx::{ImportError, ImportOptions, Model, Output};

use crate::proto::{self, AttributeProto, GraphProto, NodeProto, TensorProto, ValueInfo};

pub const FLOAT32: i32 = 1;
pub const INT64: i32 = 7;
pub const BOOL: i32 = 9;
pub const FLOAT16: i32 = 10;

/// `text` is as in "y z = Split a b", and the node is named "y's".
pub fn node(text: &str, attribute: Vec<AttributeProto>) -> NodeProto {
    let words = |text: &str| text.split_whitespace().map(|word| word.replace("_", "")).collect::<Vec<_>>();
    let (output, mut input) = text.split_once('=').map(|(left, right)| (words(left), words(right))).unwrap();
    let operator = input.remove(0);
    let (domain, op_type) = operator.rsplit_once('.').unwrap_or(("", &operator));
    let (name, domain, op_type) = (format!("{}'s", output[0]).into(), domain.into(), op_type.into());
    let [input, output] = [input, output].map(|names| names.into_iter().map(Into::into).collect());
    NodeProto { name, domain, op_type, input, output, attribute, ..Default::default() }
}

pub fn nodes(texts: &[&str]) -> Vec<NodeProto> {
    texts.iter().map(|text| node(text, vec![])).collect()
}

pub fn int(name: &str, i: i64) -> AttributeProto {
    AttributeProto { name: name.into(), r#type: 2, i, ..Default::default() }
}

pub fn body(name: &str, graph: GraphProto) -> AttributeProto {
    AttributeProto { name: name.into(), r#type: 5, g: Some(Box::new(graph)), ..Default::default() }
}

/// `shape` is as in "batch 3".
pub fn port(name: &str, elem_type: i32, shape: &str) -> ValueInfo {
    let dimension = |text: &str| match text.parse() {
        Ok(size) => proto::DimensionProto { dim_value: Some(size), ..Default::default() },
        Err(_) => proto::DimensionProto { dim_value: None, dim_param: text.into() },
    };
    let shape = Some(proto::Shape { dim: shape.split_whitespace().map(dimension).collect() });
    let tensor_type = Some(proto::TensorType { elem_type, shape });
    ValueInfo { name: name.into(), r#type: Some(proto::Type { tensor_type, ..Default::default() }) }
}

pub fn names(names: &str) -> Vec<ValueInfo> {
    names.split_whitespace().map(|name| ValueInfo { name: name.into(), r#type: None }).collect()
}

pub fn tensor(name: &str, data_type: i32, dims: &[i64], bytes: Vec<u8>) -> TensorProto {
    TensorProto {
        name: name.into(),
        data_type,
        dims: dims.into(),
        raw_data: bytes.into(),
        ..Default::default()
    }
}

pub fn ints(name: &str, dims: &[i64], values: &[i64]) -> TensorProto {
    tensor(name, INT64, dims, values.iter().flat_map(|value| value.to_le_bytes()).collect())
}

pub fn zeros(name: &str, dims: &[i64]) -> TensorProto {
    tensor(name, FLOAT32, dims, vec![0; 4 * dims.iter().product::<i64>() as usize])
}

/// A graph from the float32 "x" to "y".
pub fn graph(shape: &str, node: Vec<NodeProto>, initializer: Vec<TensorProto>) -> GraphProto {
    GraphProto {
        input: vec![port("x", FLOAT32, shape)],
        node,
        initializer,
        output: names("y"),
        ..Default::default()
    }
}

pub fn model(graph: GraphProto) -> proto::ModelProto {
    let opset_import = vec![proto::OperatorSet { domain: vec![], version: 21 }];
    proto::ModelProto { ir_version: 10, graph: Some(graph), opset_import, ..Default::default() }
}

pub fn load(model: &proto::ModelProto) -> Model {
    Model::from_bytes(model.encode_to_vec(), None).unwrap()
}

pub fn builder() -> Builder {
    Builder::new(128 << 20)
}

pub fn import(model: &Model, options: &ImportOptions) -> Result<Network, ImportError> {
    let mut builder = builder();
    let outputs = model.import(&mut builder, options)?;
    Ok(builder.finish(&Output::named_operands(&outputs), &[])?)
}

pub fn refusal(model: &proto::ModelProto) -> String {
    import(&load(model), &Default::default()).unwrap_err().to_string()
}

pub fn sized(dimensions: &[(&str, u32)]) -> ImportOptions {
    let dimensions = dimensions.iter().map(|&(name, size)| (name.into(), size)).collect();
    ImportOptions { dimensions, ..Default::default() }
}

pub fn output_shape(network: &Network) -> &[u32] {
    &network.descriptor(network.outputs()[0].value).shape
}

/// The names of the operators, without inputs and constants.
pub fn operators(network: &Network) -> Vec<&'static str> {
    let computed = network.nodes().iter().filter(|node| !node.operator.operands().is_empty());
    computed.map(|node| node.operator.name()).collect()
}

#[track_caller]
pub fn assert_contains(message: impl ToString, part: &str) {
    let message = message.to_string();
    assert!(message.contains(part), "{part:?} is not in {message:?}");
}

/// A new, empty folder.
pub fn folder(name: &str) -> PathBuf {
    let path = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("onnx").join(name);
    let _ = std::fs::remove_dir_all(&path);
    std::fs::create_dir_all(&path).unwrap();
    path
}

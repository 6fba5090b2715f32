//! Loads a file into a [`Model`].

mod element_type;
mod external;
mod format;
mod graph;
mod literal;
mod metadata;
mod order;
mod port;
mod stream;
mod text;

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use bytes::Bytes;
use prost::Message;
use webnn_core::{Error, ErrorKind, Result};

pub(crate) use element_type::ElementType;
use external::ExternalData;
pub(crate) use graph::{Attribute, Function, Graph, Node, OperatorId};
pub(crate) use literal::{Literal, MAX_ELEMENTS, element_count};
pub use metadata::Metadata;
pub use port::{Dimension, Port};

use crate::fault::Fault;
use crate::proto;

/// Protobuf's limit. Larger models keep their weights in external data.
const MAX_FILE_BYTES: u64 = i32::MAX as u64;

/// A loaded ONNX model. It is immutable, and can be imported any number of times, at any size.
/// The graphs built from it share its weights on the device.
#[derive(Debug)]
pub struct Model {
    pub(crate) graph: Graph,
    pub(crate) functions: HashMap<OperatorId, Function>,
    opset: Option<i64>,
    /// The required inputs, then the optional ones.
    inputs: Vec<Port>,
    required_inputs: usize,
    outputs: Vec<Port>,
    /// The main graph's `value_info`, still encoded.
    value_info: Vec<Vec<u8>>,
    external_files: Vec<PathBuf>,
    metadata: Metadata,
}

impl Model {
    /// Reads a file, and the external data that it names in its folder.
    pub fn from_path(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (external, subject) = (ExternalData::beside(path), &path.display().to_string());
        let unreadable = |error: io::Error| {
            let out_of_memory = error.kind() == io::ErrorKind::OutOfMemory;
            let kind = if out_of_memory { ErrorKind::OutOfMemory } else { ErrorKind::Type };
            Error::new(kind, format!("cannot read {subject}: {error}"))
        };
        let model = match streamed(path).map_err(unreadable)? {
            Some(model) => model,
            // It is a pipe, or its bytes are needed to say what is wrong with it.
            None => parse(read(path).map_err(unreadable)?.into(), subject)?,
        };
        Self::new(model, external, subject)
    }

    /// Keeps `bytes`, uncopied, for as long as its weights are in use. External data is refused
    /// unless a folder is given for it.
    pub fn from_bytes(bytes: impl AsRef<[u8]> + Send + 'static, folder: Option<&Path>) -> Result<Self> {
        Self::new(parse(Bytes::from_owner(bytes), "the model")?, ExternalData::in_folder(folder), "the model")
    }

    /// Adds the initializers of `other` to this model, except where it has one of the same name. The two
    /// models then share them in host memory, and so do the graphs that one context builds from them.
    pub fn share_initializers(&mut self, other: &Self) {
        self.graph.initializers.extend_from_slice(&other.graph.initializers);
    }

    /// The inputs that a caller must supply: those with no initializer.
    pub fn inputs(&self) -> &[Port] {
        &self.inputs[..self.required_inputs]
    }

    /// The inputs that have an initializer, which is their value unless an import is given another.
    pub fn optional_inputs(&self) -> &[Port] {
        &self.inputs[self.required_inputs..]
    }

    /// [`Self::inputs`], then [`Self::optional_inputs`].
    pub fn all_inputs(&self) -> &[Port] {
        &self.inputs
    }

    pub fn outputs(&self) -> &[Port] {
        &self.outputs
    }

    /// The names of the required inputs' free dimensions, each once.
    pub fn free_dimensions(&self) -> Vec<&str> {
        let mut seen = HashSet::new();
        let dimensions = self.inputs().iter().flat_map(|input| input.shape.iter().flatten());
        let names = dimensions.filter_map(|dimension| match dimension {
            Dimension::Free(name) => Some(name.as_str()),
            Dimension::Fixed(_) => None,
        });
        names.filter(|name| seen.insert(*name)).collect()
    }

    /// The version of ONNX's own operators, unless the model uses only other domains.
    pub fn opset(&self) -> Option<i64> {
        self.opset
    }

    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The files from which its external data was read, with links followed.
    pub fn external_files(&self) -> &[PathBuf] {
        &self.external_files
    }

    /// Decodes the types and shapes that the main graph declares for the values between its nodes.
    pub(crate) fn declared_values(&self) -> Result<Vec<Port>> {
        let decode = |bytes: &Vec<u8>| proto::ValueInfo::decode(&bytes[..]).map(|value| Port::new(&value));
        let ports: Result<_, _> = self.value_info.iter().map(decode).collect();
        ports.map_err(|error| {
            Error::new(ErrorKind::Type, format!("the model's value_info is damaged: {error}"))
        })
    }

    fn new(model: proto::ModelProto, external: ExternalData, subject: &str) -> Result<Self> {
        let metadata = Metadata::new(&model);
        let mut main = model.graph.unwrap_or_default();
        let sparse = main.sparse_initializer.iter().filter_map(|sparse| sparse.values.as_deref());
        let initialized: HashSet<_> =
            main.initializer.iter().chain(sparse).map(|tensor| &tensor.name).collect();
        let (optional, required): (Vec<_>, Vec<_>) =
            main.input.iter().partition(|input| initialized.contains(&input.name));
        let required_inputs = required.len();
        let inputs = required.into_iter().chain(optional).map(Port::new).collect();
        let outputs = main.output.iter().map(Port::new).collect();
        let value_info = std::mem::take(&mut main.value_info);

        let damaged = |fault| {
            let cause = if let Fault::Refused(cause) = &fault { cause } else { "a tensor is invalid" };
            Error::new(ErrorKind::Type, format!("cannot load {subject}: {cause}"))
        };
        let mut decoder = graph::Decoder { external };
        let graph = decoder.graph(main).map_err(damaged)?;
        let functions = model.functions.into_iter().map(|function| decoder.function(function));
        let functions = functions.collect::<Result<_, _>>().map_err(damaged)?;
        let opset = graph::standard_opset(&model.opset_import);
        Ok(Self {
            graph,
            functions,
            opset,
            inputs,
            required_inputs,
            outputs,
            value_info,
            external_files: decoder.external.into_files(),
            metadata,
        })
    }
}

/// Whether the message has a graph and an opset. Many files that are not ONNX decode as an empty model.
fn is_whole(model: &proto::ModelProto) -> bool {
    model.graph.is_some() && !model.opset_import.is_empty()
}

fn parse(bytes: Bytes, subject: &str) -> Result<proto::ModelProto> {
    let cause = match proto::ModelProto::decode(bytes.clone()) {
        Ok(model) if is_whole(&model) => return Ok(model),
        Ok(_) => "it has no graph or no opset".into(),
        Err(error) => error.to_string(),
    };
    // A message of the decoder lists every enclosing field before the cause.
    Err(match cause.rsplit(": ").next().unwrap_or_default() {
        "recursion limit reached" => {
            Error::new(ErrorKind::NotSupported, format!("{subject} nests its graphs too deeply"))
        }
        cause => Error::new(ErrorKind::Type, format!("{subject} is {}", format::diagnose(&bytes, cause))),
    })
}

/// The model, if the path is a regular file that holds one.
fn streamed(path: &Path) -> io::Result<Option<proto::ModelProto>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Ok(None);
    }
    let mut stream = stream::Stream::new(std::fs::File::open(path)?, metadata.len() as usize);
    let model = proto::ModelProto::decode(&mut stream).ok().filter(is_whole);
    stream.finish().map(|()| model)
}

/// Reads no more than a model can be, since the path may be an endless device or pipe.
fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = std::fs::File::open(path)?;
    let length = file.metadata()?.len();
    let mut bytes = Vec::new();
    if length <= MAX_FILE_BYTES {
        bytes.try_reserve_exact(length as usize)?;
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
    }
    if length.max(bytes.len() as u64) > MAX_FILE_BYTES {
        return Err(io::Error::other("an ONNX file is at most 2 GiB; larger models use external data"));
    }
    Ok(bytes)
}

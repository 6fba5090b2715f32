//! A model with its inputs, from import to results.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use webnn_core::graph::{Constant, Descriptor, Network};
use webnn_core::{BuildOptions, BuildSettings, Context, Graph, Tensor, TensorOptions};
use webnn_onnx::{ImportError, ImportOptions, Input, Model, Output, Port};

use crate::array::{Array, Dtype};
use crate::files::{self, Arrays};
use crate::note;

/// The shape and the bytes of each input that was given, in the model's types.
#[derive(Default)]
pub struct Inputs(pub BTreeMap<String, (Vec<u32>, Vec<u8>)>);

impl Inputs {
    /// Adds what `argument` names: `FILE.npz`, `NAME=FILE.npy`, or `FILE.npy` for the only input.
    pub fn add(&mut self, model: &Model, argument: &str) -> Result<()> {
        let named = argument.split_once('=').filter(|_| !Path::new(argument).exists());
        let (name, path) = named.map_or((None, argument), |(name, path)| (Some(name), path));
        let port = |name: &str| model.all_inputs().iter().find(|port| port.name == name);
        let only = match (model.inputs(), model.optional_inputs()) {
            ([only], _) | ([], [only]) => Some(only),
            _ => None,
        };
        let inputs = || {
            model.all_inputs().iter().map(|port| format!("{:?}", port.name)).collect::<Vec<_>>().join(", ")
        };
        match (files::read(Path::new(path))?, name) {
            (Arrays::One(array), Some(name)) => match port(name) {
                Some(port) => self.insert(port, array),
                None => bail!("the model has no input {name:?}; it has {}", inputs()),
            },
            (Arrays::One(array), None) => match only {
                Some(port) => self.insert(port, array),
                None => {
                    bail!("say which input {path} is, as --input NAME={path}; the model has {}", inputs())
                }
            },
            (Arrays::Named(_), Some(_)) => {
                bail!("{path} is an .npz file, which names its own arrays: use --input {path}")
            }
            (Arrays::Named(arrays), None) => {
                // This is what `numpy.savez` calls an array that it is given no name for.
                let unnamed = only.filter(|_| matches!(&arrays[..], [(name, _)] if name == "arr_0"));
                for (name, array) in arrays {
                    match port(&name).or(unnamed) {
                        Some(port) => self.insert(
                            port,
                            array.with_context(|| format!("cannot read {name:?} in {path}"))?,
                        )?,
                        None => {
                            note(format_args!("ignoring {name:?} in {path}: the model has no such input"))
                        }
                    }
                }
                Ok(())
            }
        }
    }

    fn insert(&mut self, port: &Port, array: Array) -> Result<()> {
        let name = &port.name;
        ensure!(!self.0.contains_key(name), "the input {name:?} is given twice");
        // The import refuses such an input, along with whatever else stands in its way.
        let Some(data_type) = port.data_type else {
            self.0.insert(name.clone(), (array.shape, vec![]));
            return Ok(());
        };
        let (dtype, shape) = (array.dtype, array.shape.clone());
        let bytes = array.into_tensor(data_type, port.is_bool());
        let bytes = bytes.with_context(|| format!("cannot convert the input {name:?} from {dtype}"))?;
        if dtype != Dtype::of(data_type, port.is_bool()) {
            note(format_args!("converted the input {name:?} from {dtype} to {}", port.type_name));
        }
        self.0.insert(name.clone(), (shape, bytes));
        Ok(())
    }

    /// Fails unless every input of the model was given.
    pub fn check_complete(&self, model: &Model) -> Result<()> {
        let missing = model.inputs().iter().filter(|port| !self.0.contains_key(&port.name));
        let missing: Vec<_> = missing.map(|port| format!("{:?} ({port})", port.name)).collect();
        ensure!(
            missing.is_empty(),
            "no array was given for {}; use --input FILE.npz or --input NAME=FILE.npy",
            missing.join(", ")
        );
        Ok(())
    }
}

/// A model at one size, ready to build.
pub struct Imported {
    /// Absent if no output has elements.
    pub network: Option<Network>,
    outputs: Vec<Output>,
}

impl Imported {
    /// Sizes the model by `dimensions` and `inputs`. An input that fixes a shape becomes a constant, and so
    /// does one that decides whether the model is in error.
    pub fn new(
        context: &Context,
        model: &Model,
        dimensions: &[(String, u32)],
        inputs: &Inputs,
    ) -> Result<Self, ImportError> {
        let shapes = inputs.0.iter().map(|(name, (shape, _))| (name.clone(), Input::Shape(shape.clone())));
        let mut options =
            ImportOptions { dimensions: dimensions.iter().cloned().collect(), inputs: shapes.collect() };
        let (mut builder, imported) = loop {
            let mut builder = context.create_builder();
            let result = model.import_with_warnings(&mut builder, &options);
            let is_open = |name: &&String| matches!(options.inputs.get(*name), Some(Input::Shape(_)));
            let wanted = match &result {
                Ok(imported) => imported.warnings.iter().flat_map(|warning| &warning.input).find(is_open),
                Err(error) => error.needed_values.iter().find(is_open),
            };
            let Some(name) = wanted else { break (builder, result?) };
            let (shape, bytes) = inputs.0[name].clone();
            options
                .inputs
                .insert(name.clone(), Input::Value { shape, contents: Constant::from_bytes(bytes) });
        };
        for (name, _) in options.inputs.iter().filter(|(_, input)| matches!(input, Input::Value { .. })) {
            note(format_args!("the input {name:?} fixes a shape, so it is built in as a constant"));
        }

        imported.warnings.iter().for_each(|warning| note(format_args!("{}", warning.message)));

        let mut outputs = imported.outputs;
        let operands = Output::named_operands(&outputs);
        let network = if operands.is_empty() { None } else { Some(builder.finish(&operands, &[])?) };
        let mut seen = HashSet::new();
        outputs.retain(|output| seen.insert(output.name.clone()));
        Ok(Self { network, outputs })
    }

    pub fn build(self, context: &Context, options: &BuildOptions) -> Result<Session> {
        self.build_with(context, &options.clone().into())
    }

    pub fn build_with(self, context: &Context, settings: &BuildSettings) -> Result<Session> {
        let graph = self.network.map(|network| context.build_with(network, settings)).transpose()?;
        let mut tensors = [vec![], vec![]];
        for (tensors, ports) in
            tensors.iter_mut().zip(graph.iter().flat_map(|graph| [graph.inputs(), graph.outputs()]))
        {
            for port in ports {
                let options =
                    TensorOptions { label: &port.name, readable: true, writable: true, ..Default::default() };
                tensors.push(context.create_tensor(&port.descriptor, &options)?);
            }
        }
        let [input_tensors, output_tensors] = tensors;
        Ok(Session { context: context.clone(), graph, input_tensors, output_tensors, outputs: self.outputs })
    }
}

/// A built model, with a tensor for each input and output of its graph. A tensor's label is its name.
pub struct Session {
    pub context: Context,
    pub graph: Option<Graph>,
    pub input_tensors: Vec<Tensor>,
    pub output_tensors: Vec<Tensor>,
    outputs: Vec<Output>,
}

impl Session {
    /// Uploads the inputs, runs the graph and reads every output back.
    pub fn run(&self, inputs: &Inputs) -> Result<Vec<(String, Array)>> {
        for tensor in &self.input_tensors {
            let (_, bytes) =
                inputs.0.get(tensor.label()).with_context(|| format!("{:?} has no array", tensor.label()))?;
            self.context.write_tensor(tensor, bytes)?;
        }
        if let Some(graph) = &self.graph {
            self.context.dispatch(graph, &bindings(&self.input_tensors), &bindings(&self.output_tensors))?;
        }
        let mut tensors = self.output_tensors.iter().peekable();
        let read = |Output { name, data_type, is_bool, shape, .. }: &Output| {
            let descriptor = &Descriptor::new(*data_type, shape.clone());
            let mut bytes = vec![0; descriptor.byte_length() as usize];
            if let Some(tensor) = tensors.next_if(|tensor| tensor.label() == name) {
                self.context.read_tensor(tensor, &mut bytes)?;
            }
            Ok((name.clone(), Array::from_tensor(descriptor, *is_bool, bytes)))
        };
        self.outputs.iter().map(read).collect()
    }
}

/// The tensors of a session by name.
pub fn bindings(tensors: &[Tensor]) -> Vec<(&str, &Tensor)> {
    tensors.iter().map(|tensor| (tensor.label(), tensor)).collect()
}

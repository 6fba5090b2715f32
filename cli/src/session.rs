//! A model with its inputs, from import to results.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::{Context as _, Result, bail, ensure};
use webnn_core::graph::{Constant, Descriptor, Network, Size};
use webnn_core::{BuildOptions, BuildSettings, Context, Graph, Tensor, TensorOptions};
use webnn_onnx::{ImportError, ImportOptions, ImportSettings, Input, Model, Output, Port};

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
        // The input's type is unsupported. The import will report that, together with any other problems.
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
    /// The shapes of the inputs that were given.
    shapes: BTreeMap<String, Vec<u32>>,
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
        let options =
            ImportOptions { dimensions: dimensions.iter().cloned().collect(), ..Default::default() };
        Self::with_settings(context, model, options.into(), inputs)
    }

    /// [`Self::new`] with dimensions that may be bounded. A bounded dimension that gets no size from `inputs`
    /// runs at its bound.
    pub fn with_settings(
        context: &Context,
        model: &Model,
        mut settings: ImportSettings,
        inputs: &Inputs,
    ) -> Result<Self, ImportError> {
        let shapes = inputs.0.iter().map(|(name, (shape, _))| (name.clone(), Input::Shape(shape.clone())));
        settings.options.inputs.extend(shapes);
        let contents = |name: &str| Ok(Constant::from_bytes(inputs.0[name].1.clone()));
        let (mut builder, imported) = model.import_with_values(context, &mut settings, contents)?;
        for (name, _) in
            settings.options.inputs.iter().filter(|(_, input)| matches!(input, Input::Value { .. }))
        {
            note(format_args!("the input {name:?} fixes a shape, so it is built in as a constant"));
        }

        imported.warnings.iter().for_each(|warning| note(format_args!("{}", warning.message)));

        let mut outputs = imported.outputs;
        let operands = Output::named_operands(&outputs);
        let network = if operands.is_empty() { None } else { Some(builder.finish(&operands, &[])?) };
        let mut seen = HashSet::new();
        outputs.retain(|output| seen.insert(output.name.clone()));
        let shapes = inputs.0.iter().map(|(name, (shape, _))| (name.clone(), shape.clone())).collect();
        Ok(Self { network, outputs, shapes })
    }

    pub fn build(self, context: &Context, options: &BuildOptions) -> Result<Session> {
        self.build_with(context, &options.clone().into())
    }

    pub fn build_with(self, context: &Context, settings: &BuildSettings) -> Result<Session> {
        let graph = self.network.map(|network| context.build_with(network, settings)).transpose()?;
        let (mut input_tensors, mut output_tensors) = (Vec::new(), Vec::new());
        if let Some(graph) = &graph {
            let tensor = |name: &str, descriptor: &Descriptor| {
                let options =
                    TensorOptions { label: name, readable: true, writable: true, ..Default::default() };
                context.create_tensor(descriptor, &options)
            };
            let sizes = dimension_sizes(graph, &self.shapes);
            let size = |size: &Size| size.evaluate(&|dimension| sizes[&*dimension.name]) as u32;
            for (index, port) in graph.inputs().iter().enumerate() {
                let shape = self.shapes.get(&port.name).cloned();
                let shape = shape.unwrap_or_else(|| graph.input_sizes(index).iter().map(size).collect());
                input_tensors.push(tensor(&port.name, &Descriptor::new(port.descriptor.data_type, shape))?);
            }
            for (port, descriptor) in
                graph.outputs().iter().zip(graph.output_descriptors(&Vec::from_iter(sizes.clone()))?)
            {
                output_tensors.push(tensor(&port.name, &descriptor)?);
            }
        }
        Ok(Session { context: context.clone(), graph, input_tensors, output_tensors, outputs: self.outputs })
    }
}

/// The size of each of the graph's dimensions: what `shapes` say, or else its bound.
fn dimension_sizes<'g>(graph: &'g Graph, shapes: &BTreeMap<String, Vec<u32>>) -> BTreeMap<&'g str, u32> {
    let mut sizes =
        BTreeMap::from_iter(graph.dimensions().iter().map(|dimension| (&*dimension.name, dimension.max)));
    for (index, port) in graph.inputs().iter().enumerate() {
        let given = graph.input_sizes(index).iter().zip(shapes.get(&port.name).into_iter().flatten());
        sizes.extend(given.filter_map(|(size, &own)| Some((&*size.as_dimension()?.name, own))));
    }
    sizes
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
            let (tensor, empty) = (
                tensors.next_if(|tensor| tensor.label() == name),
                Descriptor::new(*data_type, shape.clone()),
            );
            let descriptor = tensor.map_or(&empty, Tensor::descriptor);
            let mut bytes = vec![0; descriptor.byte_length() as usize];
            if let Some(tensor) = tensor {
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

//! Adds a model to a builder.

mod branch;
mod control;
mod foresight;
mod inputs;
mod refusal;
mod support;
mod walk;

use std::collections::{BTreeMap, HashSet};

use webnn_core::graph::{Builder, Constant, DataType, Operand, Size};
use webnn_core::{Context, Error, ErrorKind};

use crate::fault::{Dependence, Fault, Missing, Result, ensure, refuse};
use crate::model::{ElementType, Model, Port};
use crate::ops::Value;
use crate::tensor::{Emitter, unsigned};
use refusal::Refusals;
pub use support::{NodeSupport, Verdict};
use walk::Walker;

/// The latest version of ONNX's operators that the importer knows.
pub const MAX_OPSET: i64 = 29;

/// How one import sizes and connects a model.
#[derive(Clone, Debug, Default)]
pub struct ImportOptions {
    /// The sizes of free dimensions. Those that `inputs` imply need not be here.
    pub dimensions: BTreeMap<String, u32>,
    /// By name. An input that is not here becomes an input of the graph, under the model's name. One of
    /// [`Model::optional_inputs`] that is not here keeps its default.
    pub inputs: BTreeMap<String, Input>,
}

/// All options of an import. It extends [`ImportOptions`], which cannot gain fields without breaking its
/// users.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ImportSettings {
    pub options: ImportOptions,
    /// The free dimensions whose sizes vary per dispatch, each with its maximum. The size that an
    /// [`Input::Shape`] gives for such a dimension is ignored unless it is 0.
    pub bounds: BTreeMap<String, u32>,
    /// Sizes that replace the shapes of some inputs, whatever the model calls their dimensions.
    pub(crate) sizes: BTreeMap<String, Vec<Size>>,
}

impl From<ImportOptions> for ImportSettings {
    fn from(options: ImportOptions) -> Self {
        Self { options, ..Self::default() }
    }
}

/// What to use for one input of a model.
#[derive(Clone, Debug)]
pub enum Input {
    /// An input of the graph with this shape. There is none if the shape has no elements.
    Shape(Vec<u32>),
    /// The caller's own operand, such as the result of preprocessing.
    Operand(Operand),
    /// Contents in host memory, in the input's data type. Shapes in the model may depend on them.
    Value { shape: Vec<u32>, contents: Constant },
}

/// One output of an imported model.
#[derive(Clone, Debug)]
pub struct Output {
    pub name: String,
    pub data_type: DataType,
    /// Whether it is a `bool` in the model, and so a `uint8` that is 0 or 1.
    pub is_bool: bool,
    /// The shape, with the maximum for each size that varies. The operand has the size expressions.
    pub shape: Vec<u32>,
    /// Absent if the shape has no elements, which WebNN cannot express.
    pub operand: Option<Operand>,
}

impl Output {
    /// What [`Builder::finish`] takes: the outputs that have elements, each name once.
    pub fn named_operands(outputs: &[Self]) -> Vec<(&str, &Operand)> {
        let mut seen = HashSet::new();
        let distinct = outputs.iter().filter(|output| seen.insert(&output.name));
        distinct.filter_map(|output| Some((output.name.as_str(), output.operand.as_ref()?))).collect()
    }
}

/// The result of [`Model::import_with`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    pub outputs: Vec<Output>,
    pub warnings: Vec<Warning>,
}

/// Reports that the model is invalid for some values of its inputs, for which the graph gives NaN.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Warning {
    pub message: String,
    /// An input that, given as [`Input::Value`], may let the import decide whether the error occurs.
    pub input: Option<String>,
}

/// Why a model was not imported.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{error}")]
pub struct ImportError {
    /// Its message lists every obstacle that was found.
    pub error: Error,
    /// The free dimensions that have no size.
    pub unset_dimensions: Vec<String>,
    /// The inputs that fix a shape, and so must be given as [`Input::Value`]. Giving them may reveal more.
    pub needed_values: Vec<String>,
}

impl From<Error> for ImportError {
    fn from(error: Error) -> Self {
        Self { error, unset_dimensions: vec![], needed_values: vec![] }
    }
}

impl From<ImportError> for Error {
    fn from(error: ImportError) -> Self {
        error.error
    }
}

impl Model {
    /// Adds the model's operators to `builder`, and returns its outputs in the model's order.
    ///
    /// After an error the builder is still usable, but the names of the model's inputs may be taken.
    pub fn import(
        &self,
        builder: &mut Builder,
        options: &ImportOptions,
    ) -> std::result::Result<Vec<Output>, ImportError> {
        Ok(self.import_with(builder, &options.clone().into())?.outputs)
    }

    /// [`Self::import`] with dimensions that may be bounded, which also gives warnings for the user.
    pub fn import_with(
        &self,
        builder: &mut Builder,
        settings: &ImportSettings,
    ) -> std::result::Result<Imported, ImportError> {
        let sizes = self.sizes(builder, settings)?;
        // ONNX's float attributes are float32, whatever the type of the tensors.
        let before = builder.set_float32_options(true);
        let had_large_values = builder.set_large_values(true);
        let result = self.walk(builder, &sizes);
        builder.set_large_values(had_large_values);
        builder.set_float32_options(before);
        result
    }

    /// Imports into a new builder of `context`. If an [`Input::Shape`] turns out to decide a shape, a branch
    /// or whether the model is valid, it is replaced in `settings` by an [`Input::Value`], whose data
    /// `contents` returns for its name.
    pub fn import_with_values(
        &self,
        context: &Context,
        settings: &mut ImportSettings,
        contents: impl Fn(&str) -> webnn_core::Result<Constant>,
    ) -> std::result::Result<(Builder, Imported), ImportError> {
        loop {
            let mut builder = context.create_builder();
            let result = self.import_with(&mut builder, settings);
            let open = |name: &String| match settings.options.inputs.get(name) {
                Some(Input::Shape(shape)) => Some((name.clone(), shape.clone())),
                _ => None,
            };
            let wanted = match &result {
                Ok(imported) => imported.warnings.iter().flat_map(|warning| &warning.input).find_map(open),
                Err(error) => error.needed_values.iter().find_map(open),
            };
            let Some((name, shape)) = wanted else { return Ok((builder, result?)) };
            let value = Input::Value { shape, contents: contents(&name)? };
            settings.options.inputs.insert(name, value);
        }
    }

    /// Checks the model's opset and the settings, and gives the sizes that they set.
    fn sizes<'m>(
        &'m self,
        builder: &Builder,
        settings: &'m ImportSettings,
    ) -> webnn_core::Result<inputs::InputSizes<'m>> {
        if let Some(opset) = self.opset().filter(|&opset| opset > MAX_OPSET) {
            let message =
                format!("the model uses opset {opset}, and the latest that can be imported is {MAX_OPSET}");
            return Err(Error::new(ErrorKind::NotSupported, message));
        }
        inputs::InputSizes::resolve(self, builder, settings)
    }

    /// The inputs by name, without the optional ones that keep their defaults.
    fn input_values<'g>(
        &'g self,
        emitter: &'g Emitter<'g>,
        refusals: &mut Refusals<'g>,
        sizes: &inputs::InputSizes,
    ) -> Vec<(&'g str, Result<Value<'g>>)> {
        let mut inputs = Vec::new();
        for (index, port) in self.all_inputs().iter().enumerate() {
            let given = sizes.settings.options.inputs.get(&port.name);
            if given.is_none() && index >= self.inputs().len() {
                continue;
            }
            let input = sizes.tensor(emitter, Some(index), port, given).map_err(|fault| {
                refusals.record(&"input", &port.name, fault);
                let is_known = matches!(given, Some(Input::Value { .. }));
                let dependence = if is_known { Dependence::Nothing } else { Dependence::Input(index) };
                Fault::Inherited(Missing { dependence, misfit: None })
            });
            inputs.push((port.name.as_str(), input.map(Value::Tensor)));
        }
        inputs
    }

    fn walk(
        &self,
        builder: &mut Builder,
        sizes: &inputs::InputSizes,
    ) -> std::result::Result<Imported, ImportError> {
        let emitter = Emitter::new(builder);
        let mut walker = Walker::new(self, &emitter);
        walker.refusals.unset_dimensions = sizes.unset(self);
        let inputs = self.input_values(&emitter, &mut walker.refusals, sizes);
        let values = walker.main(inputs);
        let mut outputs = Vec::new();
        for (port, value) in self.outputs().iter().zip(values) {
            emitter.set_label(&port.name);
            let output = match value {
                Err(Fault::Inherited(_)) if port.data_type.is_none() && port.type_name != "undefined" => {
                    Err(Fault::Refused(format!("WebNN has no data type {}", port.type_name)))
                }
                value => value.and_then(|value| output(port, value)),
            };
            outputs.push(output.map_err(|fault| walker.refusals.record(&"output", &port.name, fault)));
        }
        match outputs.into_iter().collect() {
            Ok(outputs) if walker.refusals.unset_dimensions.is_empty() => {
                Ok(Imported { outputs, warnings: walker.warnings })
            }
            _ => Err(walker.refusals.into_error(self)),
        }
    }
}

fn output(port: &Port, value: Value) -> Result<Output> {
    let tensor = match value {
        Value::Tensor(tensor) => tensor,
        Value::Deferred(deferred) => refuse!("WebNN has no data type {}", deferred.element_type),
        Value::Sequence(_) | Value::Absent => refuse!("WebNN has only tensors, and this is none"),
    };
    let data_type = tensor.element_type().data_type()?;
    ensure!(!(tensor.is_empty() && tensor.varies()), "{tensor} has no elements, so its sizes must be fixed");
    let operand = (!tensor.is_empty()).then(|| {
        // In WebNN an output must be the result of an operator, so an input or a constant goes through
        // `identity`.
        let operand = tensor.operand()?;
        let is_leaf = operand.is_constant() || operand.input_name().is_some();
        let tensor =
            if is_leaf { tensor.map(|builder, x, label| builder.identity(x, &label))? } else { tensor };
        Ok::<_, Fault>(tensor.operand()?.clone())
    });
    Ok(Output {
        name: port.name.clone(),
        data_type,
        is_bool: tensor.element_type() == ElementType::Bool,
        shape: unsigned(tensor.bounds())?,
        operand: operand.transpose()?,
    })
}

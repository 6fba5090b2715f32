//! Loaded ONNX models, and their import into a builder.
//!
//! Without the `onnx` feature the exports remain, so that the ABI is the same, but they refuse every call.

#![cfg_attr(not(feature = "onnx"), allow(unused))]

use std::ffi::c_void;
use std::path::Path;

use webnn_core::graph::{Builder, Constant, DataType};
use webnn_core::{Error, ErrorKind, Result};
#[cfg(feature = "onnx")]
use webnn_onnx as onnx;

use crate::abi::{
    Array, Chain, Extension, Handle, Nullable, Object, Out, Unchecked, WNNBool, WNNChainedStruct, WNNSType,
    WNNStringView, bytes, item, type_error,
};
use crate::builder::{Borrowed, WNNBuildOptions, WNNGraphBuilder, copy};
use crate::context::{Child, WNNContext};
use crate::error::WNNStatus;
use crate::future::{Loan, WNNReleaseCallbackInfo};
use crate::graph::WNNGraph;
use crate::instance::{Instance, Log, WNNInstance};
use crate::operand::{Cause, WNNOperand, WNNOperandDataType, WNNOperandList, WNNShape};
use crate::sizes::WNNDimension;

/// The body of an export that needs the importer.
macro_rules! with_importer {
    ($($body:tt)*) => {{
        #[cfg(feature = "onnx")]
        { $($body)* }
        #[cfg(not(feature = "onnx"))]
        Err(webnn_core::Error::new(webnn_core::ErrorKind::NotSupported, "libwebnn was built without its onnx feature"))
    }};
}
pub(crate) use with_importer;

/// A loaded ONNX model. It belongs to no context and never changes, so any thread may import it, at any
/// size. The graphs that one context builds from it share its weights on the device.
pub type WNNModel = Handle<Model>;

pub struct Model {
    #[cfg(feature = "onnx")]
    pub core: std::sync::Arc<onnx::Model>,
    /// The sizes of each port on each [`Side`], for [`WNNModelPortInfo`] to point to.
    shapes: [Vec<Vec<u32>>; 3],
    free_dimensions: Vec<String>,
    log: Log,
}

#[derive(Clone, Copy)]
enum Side {
    Input,
    OptionalInput,
    Output,
}

impl Object for Model {
    const NAME: &str = "model";

    fn report(&self, error: &Error) {
        self.log.report(error);
    }
}

/// The options of loading a model.
#[cfg_attr(codegen, extensions(WNNModelSharedInitializers))]
#[repr(C)]
pub struct WNNModelOptions {
    next_in_chain: Chain,
    /// For a model that is loaded from memory, the folder of its external data. If this is empty, external
    /// data is refused. For a model that is loaded from a file this must be empty, since the data lies beside
    /// that file.
    external_data_folder: WNNStringView,
}

/// Extends @ref WNNModelOptions. Lets the new model use the initializers of other models. An initializer of
/// its own takes precedence over one of the same name. Shared initializers are stored once in host memory,
/// and once on the device for each context.
#[repr(C)]
pub struct WNNModelSharedInitializers {
    chain: WNNChainedStruct,
    models: Array<WNNModel>,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNModelSharedInitializers {
    const S_TYPE: WNNSType = WNNSType::ModelSharedInitializers;
}

/// An input or an output as a model declares it. Its strings and its shape are valid as long as the model.
#[repr(C)]
pub struct WNNModelPortInfo {
    next_in_chain: Chain,
    name: WNNStringView,
    /// `Undefined` if WebNN has no such type. A bool is a `Uint8` that is 0 or 1.
    data_type: Unchecked<WNNOperandDataType>,
    /// The type in the model, such as "float32", "bool", "bfloat16" or "sequence".
    type_name: WNNStringView,
    /// False if the model does not even give the rank.
    has_shape: WNNBool,
    /// A free dimension is 0 here, and has a name.
    shape: WNNShape,
}

impl WNNModelPortInfo {
    pub fn fill(
        &mut self,
        name: &str,
        data_type: Option<DataType>,
        type_name: &str,
        shape: Option<&[u32]>,
    ) -> Result<()> {
        self.next_in_chain.expect_empty("WNNModelPortInfo")?;
        self.name = WNNStringView::new(name);
        self.data_type = data_type.map(Unchecked::new).unwrap_or_default();
        self.type_name = WNNStringView::new(type_name);
        self.has_shape = shape.is_some().into();
        self.shape = WNNShape::new(shape.unwrap_or_default());
        Ok(())
    }
}

/// The size of a free dimension of a model, or of a dimension of a graph.
#[repr(C)]
pub struct WNNNamedDimension {
    next_in_chain: Chain,
    name: WNNStringView,
    /// It may be 0. An input that then has no elements, such as an empty cache, is left out of the graph.
    size: u32,
}

impl WNNNamedDimension {
    pub fn convert(&self) -> Result<(&str, u32)> {
        self.next_in_chain.expect_empty("WNNNamedDimension")?;
        Ok((self.name.get("name")?, self.size))
    }
}

/// Extends @ref WNNImportOptions. Gives some free dimensions an upper bound instead of a size, so that their
/// sizes may vary between dispatches.
#[repr(C)]
pub struct WNNImportBounds {
    chain: WNNChainedStruct,
    /// The dimensions and their bounds. If an entry of `inputs` gives a shape, its size for a bounded
    /// dimension is ignored, unless that size is 0.
    bounds: Array<WNNDimension>,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNImportBounds {
    const S_TYPE: WNNSType = WNNSType::ImportBounds;
}

/// What to use for one input of a model: an operand, a constant value, or else an input of the graph with a
/// given shape. The shape also sets the sizes of the input's free dimensions.
#[repr(C)]
pub struct WNNModelInput {
    next_in_chain: Chain,
    name: WNNStringView,
    /// The caller's own operand, such as the result of preprocessing. The members below must then be empty.
    operand: Nullable<WNNOperand>,
    shape: Array<u32>,
    /// If not `NULL`, the input's elements, which are copied. Shapes in the model may depend on them.
    data: *const c_void,
    /// The size of `data` in bytes.
    size: usize,
}

/// The options of an import: the sizes of the model's free dimensions, and what its inputs are connected to.
#[cfg_attr(codegen, extensions(WNNImportBounds))]
#[repr(C)]
pub struct WNNImportOptions {
    next_in_chain: Chain,
    /// The sizes of free dimensions. A dimension whose size follows from `inputs` may be left out.
    dimensions: Array<WNNNamedDimension>,
    /// An input that is not here becomes an input of the graph, under the model's name for it. An optional
    /// input that is not here keeps its default.
    inputs: Array<WNNModelInput>,
}

impl WNNModelOptions {
    /// The folder of external data, and the models whose initializers the new one shares.
    fn convert(options: Option<&Self>) -> Result<(Option<&Path>, Vec<&Model>)> {
        let Some(options) = options else { return Ok((None, vec![])) };
        let extensions =
            options.next_in_chain.accept("WNNModelOptions", &[WNNSType::ModelSharedInitializers])?;
        let folder = options.external_data_folder.get("externalDataFolder")?;
        let shared = match extensions.get::<WNNModelSharedInitializers>() {
            Some(shared) => shared.models.convert("models", |model| model.get("the entry"))?,
            None => vec![],
        };
        Ok(((!folder.is_empty()).then_some(Path::new(folder)), shared))
    }
}

#[cfg(feature = "onnx")]
impl Model {
    fn new(instance: &Instance, shared: Vec<&Self>, mut core: onnx::Model) -> Self {
        shared.into_iter().for_each(|other| core.share_initializers(&other.core));
        let size = |dimension: &_| if let onnx::Dimension::Fixed(size) = dimension { *size } else { 0 };
        let sizes = |port: &onnx::Port| port.shape.iter().flatten().map(size).collect();
        let shapes = [core.inputs(), core.optional_inputs(), core.outputs()]
            .map(|ports| ports.iter().map(sizes).collect());
        let free_dimensions = core.free_dimensions().into_iter().map(Into::into).collect();
        Self { core: core.into(), shapes, free_dimensions, log: instance.log.clone() }
    }

    fn port(&self, side: Side, index: usize) -> Result<&onnx::Port> {
        match side {
            Side::Input => item(self.core.inputs(), index, "inputs"),
            Side::OptionalInput => item(self.core.optional_inputs(), index, "optional inputs"),
            Side::Output => item(self.core.outputs(), index, "outputs"),
        }
    }

    fn describe(&self, side: Side, index: usize, info: &mut WNNModelPortInfo) -> Result<()> {
        let port = self.port(side, index)?;
        let shape = port.shape.as_ref().map(|_| &self.shapes[side as usize][index][..]);
        info.fill(&port.name, port.data_type, port.type_name, shape)
    }

    fn dimension_name(&self, side: Side, index: usize, axis: usize) -> Result<WNNStringView> {
        let shape = self.port(side, index)?.shape.as_deref().unwrap_or_default();
        Ok(match item(shape, axis, "dimensions")? {
            onnx::Dimension::Free(name) => WNNStringView::new(name),
            onnx::Dimension::Fixed(_) => WNNStringView::default(),
        })
    }
}

impl WNNImportOptions {
    /// The first error behind an invalid operand among the inputs.
    fn cause(options: Option<&Self>) -> Option<&Cause> {
        let inputs = options?.inputs.get("inputs").ok()?;
        Cause::earliest(inputs.iter().map(|input| input.operand.get()?.cause()))
    }

    #[cfg(feature = "onnx")]
    pub fn convert(options: Option<&Self>) -> Result<onnx::ImportSettings> {
        let Some(options) = options else { return Ok(Default::default()) };
        let extensions = options.next_in_chain.accept("WNNImportOptions", &[WNNSType::ImportBounds])?;
        let dimensions = options.dimensions.convert("dimensions", WNNNamedDimension::convert)?;
        let inputs =
            options.inputs.convert("inputs", |input| Ok((input.name.get("name")?, input.convert()?)))?;
        let mut settings = onnx::ImportSettings::from(onnx::ImportOptions {
            dimensions: by_name(dimensions, "dimensions")?,
            inputs: by_name(inputs, "inputs")?,
        });
        if let Some(extension) = extensions.get::<WNNImportBounds>() {
            settings.bounds = by_name(extension.bounds.convert("bounds", WNNDimension::convert)?, "bounds")?;
        }
        Ok(settings)
    }
}

fn by_name<T>(entries: Vec<(&str, T)>, list: &str) -> Result<std::collections::BTreeMap<String, T>> {
    let mut map = std::collections::BTreeMap::new();
    for (name, value) in entries {
        if map.insert(name.to_owned(), value).is_some() {
            return Err(type_error(format!("{list} has {name:?} twice")));
        }
    }
    Ok(map)
}

#[cfg(feature = "onnx")]
impl WNNModelInput {
    fn convert(&self) -> Result<onnx::Input> {
        self.next_in_chain.expect_empty("WNNModelInput")?;
        // SAFETY: the caller guarantees that `data` points to `size` bytes.
        let (shape, data) = (self.shape.get("shape")?.to_vec(), unsafe { bytes(self.data, self.size) }?);
        match (self.operand.get(), self.data.is_null()) {
            (Some(operand), true) if shape.is_empty() => Ok(onnx::Input::Operand(operand.valid()?.clone())),
            (Some(_), _) => Err(type_error("an input with an operand takes no shape and no data")),
            (None, true) => Ok(onnx::Input::Shape(shape)),
            (None, false) => Ok(onnx::Input::Value { shape, contents: Constant::from_bytes(copy(data)?) }),
        }
    }
}

/// Loads an ONNX file, and the external data that it names in its folder. The path is UTF-8.
///
/// Errors: reported, and the result is `NULL`. The message says so if the file is truncated, a Git LFS
/// pointer or of another format. Operators are not looked at until the model is imported.
#[unsafe(no_mangle)]
pub extern "C" fn wnnInstanceLoadOnnxFile(
    instance: WNNInstance,
    path: WNNStringView,
    options: Option<&WNNModelOptions>,
) -> WNNModel {
    instance.call(|instance| {
        let (folder, shared) = WNNModelOptions::convert(options)?;
        if folder.is_some() {
            return Err(type_error("externalDataFolder is only for a model in memory"));
        }
        with_importer!(Ok(Model::new(instance, shared, onnx::Model::from_path(path.get("path")?)?)))
    })
}

/// Loads a copy of the bytes of an ONNX file.
///
/// Errors: as for wnnInstanceLoadOnnxFile().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnInstanceLoadOnnx(
    instance: WNNInstance,
    data: *const c_void,
    size: usize,
    options: Option<&WNNModelOptions>,
) -> WNNModel {
    instance.call(|instance| {
        let (folder, shared) = WNNModelOptions::convert(options)?;
        // SAFETY: the caller guarantees that `data` points to `size` bytes.
        let data = unsafe { bytes(data, size) }?;
        with_importer!(Ok(Model::new(instance, shared, onnx::Model::from_bytes(copy(data)?, folder)?)))
    })
}

/// Loads the bytes of an ONNX file in place, so that a mapped or embedded model is not held twice.
///
/// Ownership: the caller releases the result. `data` must stay valid and unchanged until the callback runs,
/// which is at the latest when the model and the builders that imported it are released and their builds
/// have ended.
/// Errors: as for wnnInstanceLoadOnnxFile().
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnInstanceLoadOnnxBorrowed(
    instance: WNNInstance,
    data: *const c_void,
    size: usize,
    options: Option<&WNNModelOptions>,
    release_callback_info: WNNReleaseCallbackInfo,
) -> WNNModel {
    let loan = Loan::new(&release_callback_info);
    instance.call(|instance| {
        release_callback_info.get("releaseCallbackInfo")?;
        // SAFETY: the caller keeps the bytes until the loan ends, and they are not lent beyond it.
        let borrowed = Borrowed { bytes: unsafe { bytes(data, size) }?, _loan: loan };
        let (folder, shared) = WNNModelOptions::convert(options)?;
        with_importer!(Ok(Model::new(instance, shared, onnx::Model::from_bytes(borrowed, folder)?)))
    })
}

/// The number of required inputs. An input with a default value is optional: see
/// wnnModelGetOptionalInputCount().
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetInputCount(model: WNNModel) -> usize {
    model.call(|model| Ok(model.shapes[Side::Input as usize].len()))
}

/// Describes an input.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetInput(model: WNNModel, index: usize, info: Out<WNNModelPortInfo>) -> WNNStatus {
    model.call(|model| with_importer!(model.describe(Side::Input, index, info.get("info")?)))
}

/// The name of a free dimension of an input. It is empty for a fixed one.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetInputDimensionName(model: WNNModel, index: usize, axis: usize) -> WNNStringView {
    model.call(|model| with_importer!(model.dimension_name(Side::Input, index, axis)))
}

/// The number of optional inputs. Each has an initializer as its default value, which is used unless the
/// import lists the input in `inputs`.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetOptionalInputCount(model: WNNModel) -> usize {
    model.call(|model| Ok(model.shapes[Side::OptionalInput as usize].len()))
}

/// Describes an optional input.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetOptionalInput(
    model: WNNModel,
    index: usize,
    info: Out<WNNModelPortInfo>,
) -> WNNStatus {
    model.call(|model| with_importer!(model.describe(Side::OptionalInput, index, info.get("info")?)))
}

/// The name of a free dimension of an optional input, or an empty string for a fixed dimension. To set its
/// size, give that input a shape.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetOptionalInputDimensionName(
    model: WNNModel,
    index: usize,
    axis: usize,
) -> WNNStringView {
    model.call(|model| with_importer!(model.dimension_name(Side::OptionalInput, index, axis)))
}

/// The number of outputs.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetOutputCount(model: WNNModel) -> usize {
    model.call(|model| Ok(model.shapes[Side::Output as usize].len()))
}

/// Describes an output as the model declares it. After an import, the output's operand has the actual shape.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetOutput(model: WNNModel, index: usize, info: Out<WNNModelPortInfo>) -> WNNStatus {
    model.call(|model| with_importer!(model.describe(Side::Output, index, info.get("info")?)))
}

/// The name of a free dimension of an output. It is empty for a fixed one.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetOutputDimensionName(
    model: WNNModel,
    index: usize,
    axis: usize,
) -> WNNStringView {
    model.call(|model| with_importer!(model.dimension_name(Side::Output, index, axis)))
}

/// The number of distinct free dimensions of the inputs, each of which needs a size for an import.
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetFreeDimensionCount(model: WNNModel) -> usize {
    model.call(|model| Ok(model.free_dimensions.len()))
}

/// The name of a free dimension. One that the model leaves unnamed is called `INPUT:AXIS`, as in "image:0".
#[unsafe(no_mangle)]
pub extern "C" fn wnnModelGetFreeDimensionName(model: WNNModel, index: usize) -> WNNStringView {
    model.call(|model| Ok(WNNStringView::new(item(&model.free_dimensions, index, "free dimensions")?)))
}

/// Adds a model's operators to the builder. Operand `i` of the result is the model's output `i`, which you
/// can build or pass to further operators. A warning is logged for an `If` with a branch that cannot run at
/// these sizes.
///
/// Errors: reported, and the list is invalid. One message lists every free dimension that has no size, and
/// the nodes that cannot be imported. Nodes that depend on a refused node may have further problems. The
/// builder stays usable, but may already have inputs with the model's names.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphBuilderImportModel(
    builder: WNNGraphBuilder,
    model: WNNModel,
    options: Option<&WNNImportOptions>,
) -> WNNOperandList {
    let mut warnings = Vec::<String>::new();
    let found = &mut warnings;
    let list = builder.add(None, WNNImportOptions::cause(options), |_| {
        let model = model.get("model")?;
        Ok(move |builder: &mut Builder| {
            with_importer! {
                let operand = |output: onnx::Output| {
                    let message = format!("the output {:?} has no elements, so it is no operand", output.name);
                    output.operand.ok_or_else(|| Error::new(ErrorKind::NotSupported, message))
                };
                let imported = model.core.import_with(builder, &WNNImportOptions::convert(options)?)?;
                found.extend(imported.warnings.into_iter().map(|warning| warning.message));
                imported.outputs.into_iter().map(operand).collect()
            }
        })
    });
    // The log's callback must not run while the builder is locked.
    #[cfg(feature = "onnx")]
    for warning in &warnings {
        let _: WNNStatus = model.call(|model| {
            model.log.warn(warning);
            Ok(())
        });
    }
    list
}

/// Builds a whole model: creates a builder, imports the model and builds its outputs, in one call. The
/// graph's inputs and outputs have the model's names. Those that have no elements are left out.
///
/// Errors: reported, and the result is `NULL`.
#[cfg_attr(codegen, timeline(context, "The call waits until the graph is ready to be dispatched"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextBuildModel(
    context: WNNContext,
    model: WNNModel,
    import_options: Option<&WNNImportOptions>,
    build_options: Option<&WNNBuildOptions>,
) -> WNNGraph {
    context.call(|context| {
        let (model, mut builder) = (model.get("model")?, context.create_builder());
        let (settings, states) = WNNBuildOptions::convert(build_options, context)?;
        with_importer! {
            let import_options = WNNImportOptions::convert(import_options)?;
            let imported = model.core.import_with(&mut builder, &import_options)?;
            imported.warnings.iter().for_each(|warning| model.log.warn(&warning.message));
            let network = builder.finish(&onnx::Output::named_operands(&imported.outputs), &states)?;
            Ok(Child::new(context, context.build_with(network, &settings)?))
        }
    })
}

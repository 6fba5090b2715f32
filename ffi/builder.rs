//! The graph builder: its inputs and constants, and `build`.

use std::ffi::c_void;
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use webnn_core::compile::Precision;
use webnn_core::graph::{Builder, Constant, Network};
use webnn_core::{BuildSettings, Context, Error, ErrorKind, Result};

use crate::abi::{
    Array, Chain, Extension, Handle, In, Nullable, Object, Unchecked, Userdata, WNNBool, WNNChainedStruct,
    WNNSType, WNNStringView, bytes, export_name, guard_reporting, type_error,
};
use crate::context::{Child, Named, WNNContext};
use crate::error::{WNNError, WNNStatus};
use crate::future::{CallbackInfo, Loan, WNNFuture, WNNReleaseCallbackInfo};
use crate::graph::WNNGraph;
use crate::monitor::WNNBuildMonitoring;
use crate::operand::{Cause, Validity, WNNNumber, WNNOperand, WNNOperandDataType, WNNOperandDescriptor};
use crate::tensor::WNNTensor;

/// Builds one graph. It is for one thread at a time, and stays usable after a call that it refuses.
pub type WNNGraphBuilder = Handle<GraphBuilder>;

pub type GraphBuilder = Child<Mutex<Builder>>;

impl Named for Mutex<Builder> {
    const NAME: &str = "builder";
}

impl GraphBuilder {
    /// The builder, unless its context is lost or another call has it.
    pub fn open(&self) -> Result<MutexGuard<'_, Builder>> {
        match self.context.loss() {
            Some(loss) => {
                Err(Error::new(ErrorKind::InvalidState, format!("the context is lost: {}", loss.message)))
            }
            None => self.exclusive(),
        }
    }
}

impl WNNGraphBuilder {
    /// Runs a call that makes operands. `convert` checks the arguments, and returns the step that gives them
    /// to the builder. If an argument is an invalid operand, `cause` is its error, and neither runs.
    pub fn add<T, F: FnOnce(&mut Builder) -> Result<T>>(
        &self,
        label: Option<&WNNStringView>,
        cause: Option<&Cause>,
        convert: impl FnOnce(&GraphBuilder) -> Result<F>,
    ) -> Handle<Validity<T>>
    where
        Validity<T>: Object,
    {
        let export = export_name(&convert);
        // The builder names the call in its own errors. Those of the conversion get the same form.
        let in_call = |error: Error| {
            let name = export().trim_start_matches("wnnGraphBuilder");
            let (first, rest) = name.split_at(name.len().min(1));
            let label = label.and_then(|label| label.get("").ok()).filter(|label| !label.is_empty());
            let label = label.map(|label| format!(" [{label}]")).unwrap_or_default();
            Error::new(error.kind(), format!("{}{rest}{label}: {error}", first.to_lowercase()))
        };
        let body = || {
            if let Some(cause) = cause {
                return Ok(Validity(Err(cause.clone())));
            }
            let prepare = || {
                let builder = self.get("builder")?;
                Ok((convert(builder)?, builder.open()?))
            };
            let (add, mut builder) = prepare().map_err(in_call)?;
            Ok(Validity(Ok(add(&mut builder)?)))
        };
        guard_reporting(|| "", |error| self.report(error), body)
    }
}

/// An output of a graph.
#[repr(C)]
pub struct WNNNamedOperand {
    next_in_chain: Chain,
    name: WNNStringView,
    operand: WNNOperand,
}

/// An input and an output with the same data type and shape, which share one tensor at a dispatch. The graph
/// reads the value that the tensor had before the dispatch.
#[repr(C)]
pub struct WNNGraphState {
    next_in_chain: Chain,
    input_name: WNNStringView,
    output_name: WNNStringView,
}

c_enum! {
    /// The data types in which a graph is computed.
    pub enum WNNPrecision {
        /// The data types that its operands declare.
        Declared = 1,
        /// float16 for the weights and the activations of a float32 graph. Its inputs, outputs, statistics,
        /// softmax and sums stay float32.
        Float16 = 2,
    }
}

impl From<WNNPrecision> for Precision {
    fn from(precision: WNNPrecision) -> Self {
        match precision {
            WNNPrecision::Declared => Self::Declared,
            WNNPrecision::Float16 => Self::Float16,
        }
    }
}

/// Extends @ref WNNBuildOptions. Lets the graph trade precision for speed and memory.
#[repr(C)]
pub struct WNNBuildPrecision {
    chain: WNNChainedStruct,
    #[cfg_attr(codegen, default(Declared))]
    precision: Unchecked<WNNPrecision>,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNBuildPrecision {
    const S_TYPE: WNNSType = WNNSType::BuildPrecision;
}

/// Extends @ref WNNBuildOptions. Limits the graph's scratch memory, which wnnGraphGetScratchSize() reports.
/// To meet the limit, large intermediate values are computed in bands, one after another. That changes
/// results only by the order of sums. If the limit cannot be met, the build fails with an
/// @ref WNNStatus_OperationError, whose message gives the smallest limit that can be met.
#[repr(C)]
pub struct WNNBuildScratchBudget {
    chain: WNNChainedStruct,
    /// In bytes. 0 allows no scratch memory at all.
    #[cfg_attr(codegen, default(WNN_LIMIT_U64_UNDEFINED))]
    max_size: u64,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNBuildScratchBudget {
    const S_TYPE: WNNSType = WNNSType::BuildScratchBudget;
}

/// Extends @ref WNNBuildOptions. Restricts the algorithms that a build may choose.
#[repr(C)]
pub struct WNNBuildAlgorithms {
    chain: WNNChainedStruct,
    /// Whether each result of a convolution must depend only on its receptive field. This rules out
    /// Winograd's method, which can spread a large or non-finite input to neighbouring results.
    exact_receptive_fields: WNNBool,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNBuildAlgorithms {
    const S_TYPE: WNNSType = WNNSType::BuildAlgorithms;
}

/// The options of wnnGraphBuilderBuild().
#[cfg_attr(
    codegen,
    extensions(WNNBuildPrecision, WNNBuildScratchBudget, WNNBuildAlgorithms, WNNBuildMonitoring)
)]
#[repr(C)]
pub struct WNNBuildOptions {
    next_in_chain: Chain,
    label: WNNStringView,
    /// The pairs of an input and an output that the graph updates in place.
    states: Array<WNNGraphState>,
    /// Into how many slices a @ref WNNExecution will divide the graph. Costly kernels become several steps
    /// so that the slices can be even. 0 counts as 1.
    slice_count: u32,
    /// Whether the graph will run only in executions or in the caller's scratch memory. The build then
    /// reserves no scratch memory on the default queue.
    external_scratch: WNNBool,
    /// How long the build may spend on tuning, which times several variants of each kernel on the default
    /// queue. The context keeps the fastest for all later builds, and wnnContextGetCacheData() saves them.
    /// Tuning does not change results.
    tuning_budget_ns: u64,
}

impl WNNBuildOptions {
    /// The options, and the input and the output of each state.
    pub fn convert<'a>(
        options: Option<&'a Self>,
        context: &Context,
    ) -> Result<(BuildSettings, Vec<(&'a str, &'a str)>)> {
        let (mut settings, mut states) = (BuildSettings::default(), vec![]);
        if let Some(options) = options {
            let accepted = [
                WNNSType::BuildPrecision,
                WNNSType::BuildScratchBudget,
                WNNSType::BuildAlgorithms,
                WNNSType::BuildMonitoring,
            ];
            let extensions = options.next_in_chain.accept("WNNBuildOptions", &accepted)?;
            settings.scratch_budget = extensions.get::<WNNBuildScratchBudget>().map(|budget| budget.max_size);
            if let Some(extension) = extensions.get::<WNNBuildAlgorithms>() {
                settings.exact_receptive_fields =
                    extension.exact_receptive_fields.get("exactReceptiveFields")?;
            }
            if let Some(extension) = extensions.get::<WNNBuildPrecision>() {
                settings.precision = extension.precision.or_default("precision")?;
            }
            if let Some(extension) = extensions.get::<WNNBuildMonitoring>() {
                settings.monitor = Some(extension.monitor.get("monitor")?.of(context)?);
            }
            let converted = &mut settings.options;
            converted.label = options.label.get("label")?.into();
            converted.slice_count = options.slice_count;
            converted.external_scratch = options.external_scratch.get("externalScratch")?;
            converted.tuning_budget = Duration::from_nanos(options.tuning_budget_ns);
            states = options.states.convert("states", |state| {
                state.next_in_chain.expect_empty("WNNGraphState")?;
                Ok((state.input_name.get("inputName")?, state.output_name.get("outputName")?))
            })?;
        }
        Ok((settings, states))
    }
}

/// Receives a graph to release, or `NULL` after an error. The message is valid during the call.
pub type WNNBuildCallback = Option<
    extern "C" fn(
        status: WNNStatus,
        graph: Nullable<WNNGraph>,
        message: WNNStringView,
        userdata1: Userdata,
        userdata2: Userdata,
    ),
>;

/// The callback of wnnGraphBuilderBuildAsync().
pub type WNNBuildCallbackInfo = CallbackInfo<WNNBuildCallback>;

/// Validates the arguments of a build, and ends the builder if they are right.
fn finish(
    builder: &GraphBuilder,
    outputs: &Array<WNNNamedOperand>,
    options: Option<&WNNBuildOptions>,
) -> Result<(Network, BuildSettings)> {
    let outputs = outputs.convert("outputs", |output| {
        output.next_in_chain.expect_empty("WNNNamedOperand")?;
        Ok((output.name.get("name")?, output.operand.get("operand")?))
    })?;
    if let Some(cause) = Cause::earliest(outputs.iter().map(|(_, operand)| operand.cause())) {
        let error = cause.error();
        return Err(Error::new(error.kind(), format!("an output depends on a call that failed: {error}")));
    }
    let outputs = outputs.into_iter().map(|(name, operand)| Ok((name, operand.valid()?)));
    let outputs = outputs.collect::<Result<Vec<_>>>()?;

    let (settings, states) = WNNBuildOptions::convert(options, &builder.context)?;
    Ok((builder.open()?.finish(&outputs, &states)?, settings))
}

/// The caller's bytes, which stay valid and unchanged until the loan ends.
pub struct Borrowed {
    pub bytes: &'static [u8],
    pub _loan: Loan,
}

impl AsRef<[u8]> for Borrowed {
    fn as_ref(&self) -> &[u8] {
        self.bytes
    }
}

/// A copy that fails, rather than aborts, if there is no room for it.
pub fn copy(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut copy = Vec::new();
    copy.try_reserve_exact(bytes.len()).map_err(|_| {
        Error::new(
            ErrorKind::OutOfMemory,
            format!("there is no host memory for a copy of {} bytes", bytes.len()),
        )
    })?;
    copy.extend_from_slice(bytes);
    Ok(copy)
}

/// Extends @ref WNNGraphBuilderDescriptor. Lets constants and intermediate values exceed
/// `maxTensorByteLength`, which the specification forbids. Inputs and outputs must still fit. An imported
/// model may always exceed it.
#[repr(C)]
pub struct WNNGraphBuilderLargeValues {
    chain: WNNChainedStruct,
    #[cfg_attr(codegen, default(true))]
    enabled: WNNBool,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNGraphBuilderLargeValues {
    const S_TYPE: WNNSType = WNNSType::GraphBuilderLargeValues;
}

/// The argument of wnnContextCreateGraphBuilder(). The graph's label is in @ref WNNBuildOptions.
#[cfg_attr(codegen, extensions(WNNGraphBuilderLargeValues))]
#[repr(C)]
pub struct WNNGraphBuilderDescriptor {
    next_in_chain: Chain,
}

/// Creates a builder for a graph that will run on the context.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCreateGraphBuilder(
    context: WNNContext,
    descriptor: Option<&WNNGraphBuilderDescriptor>,
) -> WNNGraphBuilder {
    context.call(|context| {
        let mut builder = Builder::new(context.target().max_binding_bytes);
        if let Some(descriptor) = descriptor {
            let accepted = [WNNSType::GraphBuilderLargeValues];
            let extensions = descriptor.next_in_chain.accept("WNNGraphBuilderDescriptor", &accepted)?;
            if let Some(extension) = extensions.get::<WNNGraphBuilderLargeValues>() {
                builder.set_large_values(extension.enabled.get("enabled")?);
            }
        }
        let builder = Child::new(context, Mutex::new(builder));
        drop(builder.open()?);
        Ok(builder)
    })
}

/// An input of the graph, with a name that is not empty and that no other input has.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphBuilderInput(
    builder: WNNGraphBuilder,
    name: WNNStringView,
    descriptor: In<WNNOperandDescriptor>,
) -> WNNOperand {
    builder.add(Some(&name), None, |_| {
        let (name, descriptor) = (name.get("name")?, descriptor.get("descriptor")?.convert()?);
        Ok(move |builder: &mut Builder| builder.input(name, descriptor))
    })
}

/// A constant with a copy of `data`, whose size must be the descriptor's byte length.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderConstant(
    builder: WNNGraphBuilder,
    descriptor: In<WNNOperandDescriptor>,
    data: *const c_void,
    size: usize,
) -> WNNOperand {
    builder.add(None, None, |_| {
        // SAFETY: the caller guarantees that `data` points to `size` bytes.
        let (descriptor, data) = (descriptor.get("descriptor")?.convert()?, unsafe { bytes(data, size) }?);
        Ok(move |builder: &mut Builder| {
            builder.check_constant(&descriptor, Some(data.len()))?;
            builder.constant(descriptor, Constant::from_bytes(copy(data)?))
        })
    })
}

/// A constant that reads `data` in place, so that a large model is not held twice.
///
/// Ownership: the caller releases the result. `data` must stay valid and unchanged until the callback
/// runs, which is at the latest when the builder is released and its build has ended.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderConstantBorrowed(
    builder: WNNGraphBuilder,
    descriptor: In<WNNOperandDescriptor>,
    data: *const c_void,
    size: usize,
    release_callback_info: WNNReleaseCallbackInfo,
) -> WNNOperand {
    let loan = Loan::new(&release_callback_info);
    builder.add(None, None, |_| {
        release_callback_info.get("releaseCallbackInfo")?;
        let descriptor = descriptor.get("descriptor")?.convert()?;
        // SAFETY: the caller keeps the bytes until the loan ends, and they are not lent beyond it.
        let borrowed = Borrowed { bytes: unsafe { bytes(data, size) }?, _loan: loan };
        Ok(move |builder: &mut Builder| builder.constant(descriptor, Constant::from_bytes(borrowed)))
    })
}

/// A constant of rank 0 that holds `value`, cast to the data type.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphBuilderConstantScalar(
    builder: WNNGraphBuilder,
    data_type: Unchecked<WNNOperandDataType>,
    value: WNNNumber,
) -> WNNOperand {
    builder.add(None, None, |_| {
        let data_type = data_type.get("dataType")?;
        let value = value.optional("value")?.ok_or_else(|| type_error("the type of value is Undefined"))?;
        Ok(move |builder: &mut Builder| builder.scalar(data_type, value))
    })
}

/// A constant with the contents of a tensor from wnnContextCreateConstantTensor(). Graphs built from one
/// such tensor share it on the device.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphBuilderConstantTensor(builder: WNNGraphBuilder, tensor: WNNTensor) -> WNNOperand {
    builder.add(None, None, |builder| {
        let tensor = tensor.get("tensor")?;
        let (descriptor, constant) = (tensor.descriptor().clone(), builder.context.constant_of(tensor)?);
        Ok(move |builder: &mut Builder| builder.constant(descriptor, constant))
    })
}

/// Compiles the operators that the outputs depend on, and uploads their weights. Once its arguments
/// have been accepted, the builder refuses every further call.
///
/// Errors: reported, and the result is `NULL`. An invalid output gives the error that first caused it.
#[cfg_attr(codegen, timeline(context, "The call waits until the graph is ready to be dispatched"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderBuild(
    builder: WNNGraphBuilder,
    output_count: usize,
    outputs: *const WNNNamedOperand,
    options: Option<&WNNBuildOptions>,
) -> WNNGraph {
    // SAFETY: the caller gives that many outputs.
    let outputs = unsafe { Array::from_raw(output_count, outputs) };
    builder.call(|builder| {
        let (network, settings) = finish(builder, &outputs, options)?;
        Ok(Child::new(&builder.context, builder.context.build_with(network, &settings)?))
    })
}

/// The asynchronous form of wnnGraphBuilderBuild(). wnnInstanceCancelFuture() stops the build.
///
/// Ownership: the callback releases the graph.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnGraphBuilderBuildAsync(
    builder: WNNGraphBuilder,
    output_count: usize,
    outputs: *const WNNNamedOperand,
    options: Option<&WNNBuildOptions>,
    callback_info: WNNBuildCallbackInfo,
) -> WNNFuture {
    // SAFETY: the caller gives that many outputs.
    let outputs = unsafe { Array::from_raw(output_count, outputs) };
    builder.call(|builder| {
        callback_info.start(
            &builder.context,
            |callback, graph, userdata1, userdata2| match graph {
                Ok(graph) => {
                    let WNNError { status, message } = WNNError::new(None);
                    callback(status, Handle::new(graph).into(), message, userdata1, userdata2);
                }
                Err(error) => {
                    let WNNError { status, message } = WNNError::new(Some(&error));
                    callback(status, Handle::NULL.into(), message, userdata1, userdata2);
                }
            },
            |mode, complete| {
                let (network, settings) = finish(builder, &outputs, options)?;
                let context = builder.context.clone();
                let complete = move |graph: Result<_>| complete(graph.map(|core| Child { context, core }));
                Ok(builder.context.build_async_with(network, &settings, mode, complete))
            },
        )
    })
}

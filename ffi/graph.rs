//! Built graphs, and the tensors that a dispatch binds to them.

use webnn_core::compile::NamedDescriptor;
use webnn_core::{Bindings, Graph, Result, Tensor};

use crate::abi::{Array, Chain, Handle, Nullable, Out, Unchecked, WNNStringView, item};
use crate::context::{Child, Named, WNNContext};
use crate::error::WNNStatus;
use crate::execution::{WNNScratchBlock, scratch};
use crate::operand::{WNNOperandDataType, WNNShape};
use crate::profile::WNNProfile;
use crate::tensor::WNNTensor;

/// A compiled graph with its weights on the device. It never changes, and every queue may run it.
pub type WNNGraph = Handle<Child<Graph>>;

impl Named for Graph {
    const NAME: &str = "graph";
}

/// An input or an output of a graph. Its name and its shape are valid as long as the graph.
#[repr(C)]
pub struct WNNPortInfo {
    next_in_chain: Chain,
    name: WNNStringView,
    data_type: Unchecked<WNNOperandDataType>,
    /// If sizes vary between dispatches, the largest shape. wnnGraphGetInputSizeExpression() and
    /// wnnGraphGetOutputSizeExpression() give the size of each axis as an expression.
    shape: WNNShape,
    byte_length: u64,
    /// For the input of a state, the name of its output, and the reverse. Otherwise it is empty.
    state_name: WNNStringView,
}

impl WNNPortInfo {
    fn fill(&mut self, port: &NamedDescriptor, state: Option<&NamedDescriptor>) -> Result<()> {
        self.next_in_chain.expect_empty("WNNPortInfo")?;
        self.name = WNNStringView::new(&port.name);
        self.data_type = Unchecked::new(port.descriptor.data_type);
        self.shape = WNNShape::new(&port.descriptor.shape);
        self.byte_length = port.descriptor.byte_length();
        self.state_name = WNNStringView::new(state.map_or("", |state| &state.name));
        Ok(())
    }
}

/// One kernel of a graph. Its label is valid as long as the graph.
#[repr(C)]
pub struct WNNStepInfo {
    next_in_chain: Chain,
    /// The operators that were fused into the step, with their labels.
    label: WNNStringView,
    /// An estimate of its running time, comparable among the steps of one graph.
    cost: u64,
}

/// The tensor for an input or an output of a graph.
#[repr(C)]
pub struct WNNNamedTensor {
    next_in_chain: Chain,
    name: WNNStringView,
    tensor: WNNTensor,
}

/// The options of a dispatch.
#[repr(C)]
pub struct WNNDispatchOptions {
    next_in_chain: Chain,
    /// One for each of the graph's scratch blocks. With none, the graph runs in the queue's scratch memory.
    scratch_blocks: Array<WNNScratchBlock>,
    /// Receives the time of each step, at some cost in speed.
    profile: Nullable<WNNProfile>,
}

pub fn bindings<'a>(tensors: &'a Array<WNNNamedTensor>, name: &str) -> Result<Vec<(&'a str, &'a Tensor)>> {
    tensors.convert(name, |entry| {
        entry.next_in_chain.expect_empty("WNNNamedTensor")?;
        Ok((entry.name.get("name")?, &entry.tensor.get("tensor")?.core))
    })
}

/// Converts the arguments of a dispatch, and passes them to `dispatch`.
pub fn with_bindings(
    inputs: &Array<WNNNamedTensor>,
    outputs: &Array<WNNNamedTensor>,
    options: Option<&WNNDispatchOptions>,
    dispatch: impl FnOnce(&Bindings<'_>) -> Result<()>,
) -> Result<()> {
    options.map_or(Ok(()), |options| options.next_in_chain.expect_empty("WNNDispatchOptions"))?;
    dispatch(&Bindings {
        inputs: &bindings(inputs, "inputs")?,
        outputs: &bindings(outputs, "outputs")?,
        scratch: &options.map_or(Ok(vec![]), |options| scratch(&options.scratch_blocks))?,
        profile: options.and_then(|options| options.profile.get()).map(|profile| &profile.core),
    })
}

/// Runs a graph: wnnCommandEncoderDispatch() and a submit on the default queue, in one call.
#[cfg_attr(codegen, timeline(queue, "the default queue. The call waits only if that queue is full"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnContextDispatch(
    context: WNNContext,
    graph: WNNGraph,
    input_count: usize,
    inputs: *const WNNNamedTensor,
    output_count: usize,
    outputs: *const WNNNamedTensor,
    options: Option<&WNNDispatchOptions>,
) -> WNNStatus {
    // SAFETY: the caller guarantees that each pointer has as many elements as its count says.
    let (inputs, outputs) =
        unsafe { (Array::from_raw(input_count, inputs), Array::from_raw(output_count, outputs)) };
    context.call(|context| {
        let graph = graph.get("graph")?;
        with_bindings(&inputs, &outputs, options, |bindings| context.dispatch_with(graph, bindings))
    })
}

/// The label from the options of the build.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetLabel(graph: WNNGraph) -> WNNStringView {
    graph.call(|graph| Ok(WNNStringView::new(graph.label())))
}

/// The number of inputs. One that no output depends on is not among them.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetInputCount(graph: WNNGraph) -> usize {
    graph.call(|graph| Ok(graph.inputs().len()))
}

/// Describes an input. They are in the order of their creation.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetInput(graph: WNNGraph, index: usize, info: Out<WNNPortInfo>) -> WNNStatus {
    graph.call(|graph| {
        let state = graph
            .states()
            .iter()
            .find(|(input, _)| *input == index)
            .map(|&(_, output)| &graph.outputs()[output]);
        info.get("info")?.fill(item(graph.inputs(), index, "inputs")?, state)
    })
}

/// The number of outputs.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetOutputCount(graph: WNNGraph) -> usize {
    graph.call(|graph| Ok(graph.outputs().len()))
}

/// Describes an output. They are in the order given to the build.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetOutput(graph: WNNGraph, index: usize, info: Out<WNNPortInfo>) -> WNNStatus {
    graph.call(|graph| {
        let state = graph
            .states()
            .iter()
            .find(|(_, output)| *output == index)
            .map(|&(input, _)| &graph.inputs()[input]);
        info.get("info")?.fill(item(graph.outputs(), index, "outputs")?, state)
    })
}

/// The number of kernels that one dispatch runs.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetStepCount(graph: WNNGraph) -> usize {
    graph.call(|graph| Ok(graph.steps().len()))
}

/// Describes a step. They are in the order in which they run.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetStep(graph: WNNGraph, index: usize, info: Out<WNNStepInfo>) -> WNNStatus {
    graph.call(|graph| {
        let (info, step) = (info.get("info")?, item(graph.steps(), index, "steps")?);
        info.next_in_chain.expect_empty("WNNStepInfo")?;
        info.label = WNNStringView::new(&step.label);
        info.cost = step.cost;
        Ok(())
    })
}

/// The bytes of the graph's weights on the device, including those that it shares with other graphs.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetWeightSize(graph: WNNGraph) -> u64 {
    graph.call(|graph| Ok(graph.weight_bytes()))
}

/// The bytes of scratch memory that one dispatch needs, in all its blocks.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetScratchSize(graph: WNNGraph) -> u64 {
    graph.call(|graph| Ok(graph.scratch_blocks().iter().sum()))
}

/// Frees the graph's memory once the work that was submitted is done. A later submit that uses the graph
/// is refused. Destroying it twice is no error.
///
/// Ownership: unchanged. The handle still has to be released.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphDestroy(graph: WNNGraph) -> WNNStatus {
    graph.call(|graph| {
        graph.destroy();
        Ok(())
    })
}

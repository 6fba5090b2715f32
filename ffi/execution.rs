//! Executions, and the caller's scratch memory.

use webnn_core::{Bindings, Buffer, Execution, ExecutionDescriptor, Result};

use crate::abi::{Array, Chain, Handle, In, Nullable, WNNStringView, item};
use crate::buffer::WNNBuffer;
use crate::context::{Child, Named, WNNContext};
use crate::encoder::WNNCommandEncoder;
use crate::error::WNNStatus;
use crate::graph::{WNNGraph, WNNNamedTensor, bindings};
use crate::profile::WNNProfile;

/// One inference that is spread over several passes: a graph, its tensors, its scratch memory and its
/// next step. The result has the same bits as that of one dispatch, whatever runs in between.
///
/// Each pass records the next steps, and the passes must be submitted in that order. After the last step the
/// execution starts over. Inputs must keep their contents until then, and only then are the outputs complete.
pub type WNNExecution = Handle<Child<Execution>>;

impl Named for Execution {
    const NAME: &str = "execution";
}

/// The caller's memory for one block of a graph's scratch memory. It needs no initial contents, so graphs
/// that do not run at the same time can share it.
#[repr(C)]
pub struct WNNScratchBlock {
    next_in_chain: Chain,
    buffer: WNNBuffer,
    /// A multiple of the context's `viewOffsetAlignment`. The buffer must have wnnGraphGetScratchBlockSize()
    /// bytes from here on.
    offset: u64,
}

pub fn scratch(blocks: &Array<WNNScratchBlock>) -> Result<Vec<(&Buffer, u64)>> {
    blocks.convert("scratchBlocks", |block| {
        block.next_in_chain.expect_empty("WNNScratchBlock")?;
        Ok((&block.buffer.get("buffer")?.core, block.offset))
    })
}

/// The number of blocks into which the graph's scratch memory is divided. Each lies in one buffer.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetScratchBlockCount(graph: WNNGraph) -> usize {
    graph.call(|graph| Ok(graph.scratch_blocks().len()))
}

/// The bytes of one block of the graph's scratch memory.
#[unsafe(no_mangle)]
pub extern "C" fn wnnGraphGetScratchBlockSize(graph: WNNGraph, index: usize) -> u64 {
    graph.call(|graph| item(graph.scratch_blocks(), index, "scratch blocks").copied())
}

/// The argument of wnnContextCreateExecution().
#[repr(C)]
pub struct WNNExecutionDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    graph: WNNGraph,
    inputs: Array<WNNNamedTensor>,
    outputs: Array<WNNNamedTensor>,
    /// One for each of the graph's scratch blocks. With none, the execution allocates its own scratch memory.
    scratch_blocks: Array<WNNScratchBlock>,
    /// Receives the time of each step.
    profile: Nullable<WNNProfile>,
    /// The queue that will run it.
    queue_index: u32,
}

/// Prepares an inference whose steps can be recorded a few at a time. The tensors are bound as by
/// wnnCommandEncoderDispatch(). It has as many slices as the graph was built for.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCreateExecution(
    context: WNNContext,
    descriptor: In<WNNExecutionDescriptor>,
) -> WNNExecution {
    context.call(|context| {
        let descriptor = descriptor.get("descriptor")?;
        descriptor.next_in_chain.expect_empty("WNNExecutionDescriptor")?;
        let bindings = Bindings {
            inputs: &bindings(&descriptor.inputs, "inputs")?,
            outputs: &bindings(&descriptor.outputs, "outputs")?,
            scratch: &scratch(&descriptor.scratch_blocks)?,
            profile: descriptor.profile.get().map(|profile| &profile.core),
        };
        let (label, queue) = (descriptor.label.get("label")?, descriptor.queue_index as usize);
        let graph = descriptor.graph.get("graph")?;
        Ok(Child::new(
            context,
            context.create_execution(graph, &ExecutionDescriptor { label, bindings, queue })?,
        ))
    })
}

/// The label from the descriptor.
#[unsafe(no_mangle)]
pub extern "C" fn wnnExecutionGetLabel(execution: WNNExecution) -> WNNStringView {
    execution.call(|execution| Ok(WNNStringView::new(execution.label())))
}

/// The index of the next step to be recorded. It is 0 again once the last step has been.
#[unsafe(no_mangle)]
pub extern "C" fn wnnExecutionGetNextStep(execution: WNNExecution) -> usize {
    execution.call(|execution| Ok(execution.next_step()))
}

/// Divides the steps into `sliceCount` slices, so that the costliest slice costs as little as possible. With
/// fewer steps than that, each step is a slice. `costs` has a number for each step in any unit, such as the
/// times of a @ref WNNProfile. With `NULL`, the graph's estimates are used.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnExecutionSetSlices(
    execution: WNNExecution,
    slice_count: u32,
    cost_count: usize,
    costs: *const u64,
) -> WNNStatus {
    // SAFETY: the caller guarantees that the pointer has as many elements as its count says.
    let costs = unsafe { Array::from_raw(cost_count, costs) };
    execution.call(|execution| execution.set_slices(slice_count as usize, costs.optional("costs")?))
}

/// The number of slices.
#[unsafe(no_mangle)]
pub extern "C" fn wnnExecutionGetSliceCount(execution: WNNExecution) -> u32 {
    execution.call(|execution| Ok(execution.slice_ends().len() as u32))
}

/// The end of a slice: the index of its last step, plus 1.
#[unsafe(no_mangle)]
pub extern "C" fn wnnExecutionGetSliceEnd(execution: WNNExecution, index: u32) -> usize {
    execution.call(|execution| item(&execution.slice_ends(), index as usize, "slices").copied())
}

/// Abandons the inference, so that the next step to record and to submit is the first. The outputs, and
/// a state that is updated in place, may be partly written.
#[unsafe(no_mangle)]
pub extern "C" fn wnnExecutionReset(execution: WNNExecution) -> WNNStatus {
    execution.call(|execution| {
        execution.reset();
        Ok(())
    })
}

/// Records the next `stepCount` steps of an execution, or as many as remain.
#[unsafe(no_mangle)]
pub extern "C" fn wnnCommandEncoderDispatchSteps(
    encoder: WNNCommandEncoder,
    execution: WNNExecution,
    step_count: usize,
) -> WNNStatus {
    encoder.record(|encoder| encoder.dispatch_steps(execution.get("execution")?, step_count))
}

/// Records the steps of an execution from the next one to the end of its slice.
#[unsafe(no_mangle)]
pub extern "C" fn wnnCommandEncoderDispatchSlice(
    encoder: WNNCommandEncoder,
    execution: WNNExecution,
) -> WNNStatus {
    encoder.record(|encoder| encoder.dispatch_slice(execution.get("execution")?))
}

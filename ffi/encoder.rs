//! Command encoders, and the command buffers that they finish into.

use parking_lot::Mutex;
use webnn_core::{CommandBuffer, CommandEncoder, Error, ErrorKind, Result};

use crate::abi::{Array, Chain, Handle, WNNStringView, export_name, guard_reporting};
use crate::context::{Child, Named, WNNContext};
use crate::error::{WNNError, WNNStatus};
use crate::graph::{WNNDispatchOptions, WNNGraph, WNNNamedTensor, with_bindings};
use crate::tensor::WNNTensor;

/// Records a pass. It is for one thread at a time, and different encoders record in parallel.
///
/// Recording does not call the driver. The pass keeps alive every object that it uses, so the caller may
/// release one right after the call that recorded it. A call that is refused makes the whole pass invalid.
pub type WNNCommandEncoder = Handle<Child<Mutex<Option<CommandEncoder>>>>;

/// A finished pass. It never changes, and can be submitted any number of times, from any thread.
pub type WNNCommandBuffer = Handle<Child<CommandBuffer>>;

impl Named for Mutex<Option<CommandEncoder>> {
    const NAME: &str = "encoder";
}

impl Named for CommandBuffer {
    const NAME: &str = "commandBuffer";
}

fn finished() -> Error {
    Error::new(ErrorKind::InvalidState, "the encoder is already finished")
}

impl WNNCommandEncoder {
    /// Runs an export that records. Any error of `record` makes the pass invalid.
    pub fn record(&self, record: impl FnOnce(&mut CommandEncoder) -> Result<()>) -> WNNStatus {
        let export = export_name(&record);
        let body = || {
            let mut encoder = self.get("encoder")?.exclusive()?;
            let encoder = encoder.as_mut().ok_or_else(finished)?;
            record(encoder).inspect_err(|error| encoder.fail(error.clone()))
        };
        guard_reporting(export, |error| self.report(error), body)
    }
}

/// The argument of wnnContextCreateCommandEncoder().
#[repr(C)]
pub struct WNNCommandEncoderDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
}

/// Creates an encoder. Its pass belongs to no queue until it is submitted.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCreateCommandEncoder(
    context: WNNContext,
    descriptor: Option<&WNNCommandEncoderDescriptor>,
) -> WNNCommandEncoder {
    context.call(|context| {
        let label = descriptor.map_or(Ok(""), |descriptor| {
            descriptor.next_in_chain.expect_empty("WNNCommandEncoderDescriptor")?;
            descriptor.label.get("label")
        })?;
        Ok(Child::new(context, Mutex::new(Some(context.create_command_encoder(label)))))
    })
}

/// Records a run of a graph, with one tensor of the right data type and shape for each of its inputs and
/// outputs. No tensor may be bound twice and no output may overlap another tensor, except that the two
/// sides of a state are one tensor.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnCommandEncoderDispatch(
    encoder: WNNCommandEncoder,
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
    encoder.record(|encoder| {
        let graph = graph.get("graph")?;
        with_bindings(&inputs, &outputs, options, |bindings| encoder.dispatch_with(graph, bindings))
    })
}

/// Records a copy of one tensor to another, which it must not overlap. They have the same data type and the
/// same number of elements, and may differ in shape.
#[unsafe(no_mangle)]
pub extern "C" fn wnnCommandEncoderCopyTensor(
    encoder: WNNCommandEncoder,
    source: WNNTensor,
    destination: WNNTensor,
) -> WNNStatus {
    encoder.record(|encoder| encoder.copy_tensor(source.get("source")?, destination.get("destination")?))
}

/// Records the filling of a tensor with zeros.
#[unsafe(no_mangle)]
pub extern "C" fn wnnCommandEncoderClearTensor(encoder: WNNCommandEncoder, tensor: WNNTensor) -> WNNStatus {
    encoder.record(|encoder| encoder.clear_tensor(tensor.get("tensor")?))
}

/// Opens a group of commands, which GPU debuggers show by its label. Groups nest, and must all be closed.
#[unsafe(no_mangle)]
pub extern "C" fn wnnCommandEncoderPushDebugGroup(
    encoder: WNNCommandEncoder,
    label: WNNStringView,
) -> WNNStatus {
    encoder.record(|encoder| encoder.push_debug_group(label.get("label")?))
}

/// Closes the innermost debug group.
#[unsafe(no_mangle)]
pub extern "C" fn wnnCommandEncoderPopDebugGroup(encoder: WNNCommandEncoder) -> WNNStatus {
    encoder.record(|encoder| encoder.pop_debug_group())
}

/// The argument of wnnCommandEncoderFinish().
#[repr(C)]
pub struct WNNCommandBufferDescriptor {
    next_in_chain: Chain,
    /// If it is empty, the command buffer takes the encoder's label.
    label: WNNStringView,
}

/// Ends the encoder, and gives its pass.
///
/// Errors: after an error in recording the result is invalid, and every submit of it is refused with
/// that cause. A wrong argument or a finished encoder is reported, and the result is `NULL`.
#[unsafe(no_mangle)]
pub extern "C" fn wnnCommandEncoderFinish(
    encoder: WNNCommandEncoder,
    descriptor: Option<&WNNCommandBufferDescriptor>,
) -> WNNCommandBuffer {
    encoder.call(|encoder| {
        let label = descriptor.map_or(Ok(""), |descriptor| {
            descriptor.next_in_chain.expect_empty("WNNCommandBufferDescriptor")?;
            descriptor.label.get("label")
        })?;
        let mut recorded = encoder.exclusive()?.take().ok_or_else(finished)?;
        if !label.is_empty() {
            recorded.set_label(label);
        }
        Ok(Child::new(&encoder.context, recorded.finish()))
    })
}

/// The label from the descriptor, or else that of the encoder.
#[unsafe(no_mangle)]
pub extern "C" fn wnnCommandBufferGetLabel(command_buffer: WNNCommandBuffer) -> WNNStringView {
    command_buffer.call(|command_buffer| Ok(WNNStringView::new(command_buffer.label())))
}

/// The error that made the command buffer invalid, if it is.
///
/// Ownership: the message is valid as long as the command buffer.
#[unsafe(no_mangle)]
pub extern "C" fn wnnCommandBufferGetError(command_buffer: WNNCommandBuffer) -> WNNError {
    command_buffer.call(|command_buffer| Ok(WNNError::new(command_buffer.error())))
}

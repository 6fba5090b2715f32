//! Encodes commands into a wgpu-core encoder.

use std::sync::Arc;

use wgpu_core::binding_model::BindGroup;
use wgpu_core::command::{CommandEncoder, ComputePassDescriptor};

use super::{Pipeline, buffer_on};
use crate::Result;
use crate::gpu::{Object, Op, Range};

pub(super) fn encode(encoder: &Arc<CommandEncoder>, lane: usize, ops: &[Op]) -> Result<()> {
    let copy = |source: &Range, destination: &Object, offset| -> Result<()> {
        let (from, to) = (buffer_on(lane, &source.buffer)?, buffer_on(lane, destination)?);
        encoder.copy_buffer_to_buffer(from, source.offset, to, offset, Some(source.size));
        Ok(())
    };
    for run in ops.chunk_by(|a, b| matches!((a, b), (Op::Dispatch { .. }, Op::Dispatch { .. }))) {
        match &run[0] {
            Op::Dispatch { .. } => compute_pass(encoder, lane, run)?,
            Op::Copy { source, destination, offset } => copy(source, destination, *offset)?,
            Op::Download { source, readback } => copy(source, readback, 0)?,
            Op::Clear(range) => {
                encoder.clear_buffer(buffer_on(lane, &range.buffer)?, range.offset, Some(range.size));
            }
            Op::PushDebugGroup(name) => encoder.push_debug_group(name),
            Op::PopDebugGroup => encoder.pop_debug_group(),
        }
    }
    Ok(())
}

/// Encodes consecutive dispatches as one pass.
fn compute_pass(encoder: &Arc<CommandEncoder>, lane: usize, dispatches: &[Op]) -> Result<()> {
    let mut pass = encoder.begin_compute_pass(&ComputePassDescriptor { label: None, timestamp_writes: None });
    let result = dispatches.iter().try_for_each(|op| {
        if let Op::Dispatch { pipeline, bind_group, workgroups: [x, y, z] } = op {
            pass.set_pipeline(pipeline.get::<Pipeline>()?.0[lane].0.clone());
            pass.set_bind_group(0, Some(bind_group.get::<BindGroup>()?), &[]);
            pass.dispatch_workgroups(*x, *y, *z);
        }
        Ok(())
    });
    pass.end();
    result
}

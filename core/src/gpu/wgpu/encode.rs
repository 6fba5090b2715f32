//! Encodes commands into a wgpu-core encoder.

use std::sync::Arc;

use wgpu_core::command::{CommandEncoder, ComputePassDescriptor, PassTimestampWrites};
use wgpu_types as wgt;

use super::{WgpuBindGroup, WgpuPipeline, WgpuQuerySet, WgpuTexture, buffer_on};
use crate::Result;
use crate::gpu::{Dispatch, Object, Op, Pass, Range};

pub(super) fn encode(encoder: &Arc<CommandEncoder>, lane: usize, ops: &[Op]) -> Result<()> {
    let copy = |source: &Range, destination: &Object, offset| -> Result<()> {
        let (from, to) = (buffer_on(lane, &source.buffer)?, buffer_on(lane, destination)?);
        encoder.copy_buffer_to_buffer(from, source.offset, to, offset, Some(source.size));
        Ok(())
    };
    for op in ops {
        match op {
            Op::Pass(pass) => compute_pass(encoder, pass)?,
            Op::Copy { source, destination, offset } => copy(source, destination, *offset)?,
            Op::Download { source, readback } => copy(source, readback, 0)?,
            &Op::CopyToTexture {
                ref source,
                row_bytes,
                ref texture,
                plane,
                origin: [x, y],
                size: [width, height],
            } => {
                let texture = texture.get::<WgpuTexture>()?;
                let layout =
                    wgt::TexelCopyBufferLayout { bytes_per_row: Some(row_bytes), ..Default::default() };
                encoder.copy_buffer_to_texture(
                    &wgt::TexelCopyBufferInfo { buffer: buffer_on(lane, source)?, layout },
                    &wgt::TexelCopyTextureInfo {
                        texture: texture.planes[plane].texture.clone(),
                        mip_level: texture.subresource.mip_level,
                        origin: wgt::Origin3d { x, y, z: texture.subresource.array_layer },
                        aspect: wgt::TextureAspect::All,
                    },
                    &wgt::Extent3d { width, height, depth_or_array_layers: 1 },
                );
            }
            Op::ResolveTimestamps { query_set, first, count, destination } => {
                encoder.resolve_query_set(
                    query_set.get::<WgpuQuerySet>()?.set.clone(),
                    *first,
                    *count,
                    buffer_on(lane, destination)?,
                    0,
                );
            }
            Op::Clear(range) => {
                encoder.clear_buffer(buffer_on(lane, &range.buffer)?, range.offset, Some(range.size));
            }
            Op::Update { .. } => unreachable!("wgpu-core has no inline writes"),
            Op::PushDebugGroup(name) => encoder.push_debug_group(name),
            Op::PopDebugGroup => encoder.pop_debug_group(),
        }
    }
    Ok(())
}

fn compute_pass(encoder: &Arc<CommandEncoder>, commands: &Pass) -> Result<()> {
    let timestamp_writes = match &commands.timestamps {
        Some((query_set, first)) => Some(PassTimestampWrites {
            query_set: query_set.get::<WgpuQuerySet>()?.set.clone(),
            beginning_of_pass_write_index: Some(*first),
            end_of_pass_write_index: Some(first + 1),
        }),
        None => None,
    };
    let mut pass = encoder.begin_compute_pass(&ComputePassDescriptor { label: None, timestamp_writes });
    commands.groups.iter().for_each(|group| pass.push_debug_group(group, 0));
    let result = commands.each_dispatch().try_for_each(|dispatch| {
        let Dispatch { pipeline, bind_group, workgroups: [x, y, z], label } = dispatch;
        pass.set_pipeline(pipeline.get::<WgpuPipeline>()?.pipeline.clone());
        let group = bind_group.get::<WgpuBindGroup>()?;
        pass.set_bind_group(0, Some(group.group.clone()), &[]);
        if let Some(view) = group.stored.clone() {
            // On Direct3D, hal orders two stores to a texture only if it comes from this state.
            let transition = wgt::TextureTransition {
                texture: view,
                selector: None,
                state: wgt::TextureUses::STORAGE_READ_WRITE,
            };
            pass.transition_resources([].into_iter(), [transition].into_iter());
        }
        label.iter().for_each(|label| pass.push_debug_group(label, 0));
        pass.dispatch_workgroups(*x, *y, *z);
        label.iter().for_each(|_| pass.pop_debug_group());
        Ok(())
    });
    commands.groups.iter().for_each(|_| pass.pop_debug_group());
    pass.end();
    result
}

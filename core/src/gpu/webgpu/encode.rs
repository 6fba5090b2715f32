//! Encodes commands into the host's encoder.

use super::{Handle, HandleKind, Hosted, HostedTexture, TextureRegion, handle};
use crate::Result;
use crate::gpu::{Dispatch, Object, Op, Pass, Range};

impl Hosted {
    pub(super) fn encode(&self, encoder: Handle, ops: &[Op]) -> Result<()> {
        let api = &*self.host.api;
        let copy = |source: &Range, destination: &Object, offset| -> Result<()> {
            let (from, to) = (handle(&source.buffer)?, handle(destination)?);
            api.copy_buffer_to_buffer(encoder, (from, source.offset), (to, offset), source.size);
            Ok(())
        };
        for op in ops {
            match op {
                Op::Pass(pass) => self.compute_pass(encoder, pass)?,
                Op::Copy { source, destination, offset } => copy(source, destination, *offset)?,
                Op::Download { source, readback } => copy(source, readback, 0)?,
                &Op::CopyToTexture { ref source, row_bytes, ref texture, origin, size, .. } => {
                    let texture = texture.get::<HostedTexture>()?;
                    let region = TextureRegion { subresource: texture.subresource, origin, size };
                    api.copy_buffer_to_texture(
                        encoder,
                        handle(source)?,
                        row_bytes,
                        texture.texture.handle,
                        region,
                    );
                }
                Op::ResolveTimestamps { query_set, first, count, destination } => {
                    api.resolve_query_set(encoder, handle(query_set)?, *first, *count, handle(destination)?);
                }
                Op::Clear(range) => {
                    api.clear_buffer(encoder, handle(&range.buffer)?, range.offset, range.size)
                }
                Op::Update { .. } => unreachable!("WebGPU has no inline writes"),
                Op::PushDebugGroup(label) => api.push_debug_group(HandleKind::CommandEncoder, encoder, label),
                Op::PopDebugGroup => api.pop_debug_group(HandleKind::CommandEncoder, encoder),
            }
        }
        Ok(())
    }

    fn compute_pass(&self, encoder: Handle, commands: &Pass) -> Result<()> {
        let api = &*self.host.api;
        let timestamps =
            commands.timestamps.as_ref().map(|(set, first)| handle(set).map(|set| (set, *first)));
        let pass =
            self.own(HandleKind::ComputePass, api.begin_compute_pass(encoder, timestamps.transpose()?))?;
        let push = |label: &std::sync::Arc<str>| api.push_debug_group(pass.kind, pass.handle, label);
        let pop = |_| api.pop_debug_group(pass.kind, pass.handle);
        commands.groups.iter().for_each(push);
        let result =
            commands.each_dispatch().try_for_each(|Dispatch { pipeline, bind_group, workgroups, label }| {
                let (pipeline, bind_group) = (handle(pipeline)?, handle(bind_group)?);
                label.iter().for_each(push);
                api.dispatch_workgroups(pass.handle, pipeline, bind_group, *workgroups);
                label.iter().for_each(pop);
                Ok(())
            });
        commands.groups.iter().for_each(pop);
        api.end_compute_pass(pass.handle);
        result
    }
}

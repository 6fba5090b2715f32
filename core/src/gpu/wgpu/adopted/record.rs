//! Writes commands into a `VkCommandBuffer`, the caller's or one of wgpu-core's, with no help from wgpu.

use std::ffi::CString;
use std::sync::Arc;

use ash::vk::{self, PipelineStageFlags as Stage};

use super::barriers::{Barriers, Ends, Hazards};
use crate::Result;
use crate::gpu::wgpu::objects::{
    BufferUse, ImageUse, WgpuBindGroup, WgpuBuffer, WgpuPipeline, WgpuQuerySet, WgpuTexture,
};
use crate::gpu::{Dispatch, Dispatches, Object, Op, Pass, Range};

const COMPUTE: vk::PipelineBindPoint = vk::PipelineBindPoint::COMPUTE;

/// The functions of a device.
pub struct Functions {
    pub device: ash::Device,
    /// Absent unless commands are to be labelled.
    pub labels: Option<ash::ext::debug_utils::Device>,
}

impl Functions {
    /// # Safety
    /// `commands` is recording, is outside any render pass, and is used by no other thread. The objects of
    /// `ops` belong to this device, and are kept until the commands are done. The thread is inside the
    /// device's gate.
    pub unsafe fn record(&self, commands: vk::CommandBuffer, ops: &[Op], ends: Ends) -> Result<()> {
        let Self { device, labels } = self;
        // SAFETY: by the contract of this function.
        let barriers = unsafe { Barriers::begin(device, commands, ends) };
        let mut recorder =
            Recorder { device, labels: labels.as_ref(), commands, barriers, bound: vk::Pipeline::null() };
        ops.iter().try_for_each(|op| recorder.op(op))?;
        recorder.barriers.end(ends);
        Ok(())
    }
}

/// A dispatch as Vulkan takes it.
struct Call {
    pipeline: vk::Pipeline,
    layout: vk::PipelineLayout,
    set: vk::DescriptorSet,
    workgroups: [u32; 3],
    /// Whether a barrier comes first, if its whole sequence is recorded.
    waits: bool,
}

impl Call {
    fn new(pipeline: &WgpuPipeline, group: &WgpuBindGroup, workgroups: [u32; 3], waits: bool) -> Self {
        Self { pipeline: pipeline.handle, layout: pipeline.layout, set: group.handle, workgroups, waits }
    }
}

/// Records commands. It exists only inside [`Functions::record`], so the command buffer is recording and
/// every object is alive. The layers above have checked every range. Each `unsafe` call here relies on those
/// facts.
struct Recorder<'a> {
    device: &'a ash::Device,
    labels: Option<&'a ash::ext::debug_utils::Device>,
    commands: vk::CommandBuffer,
    barriers: Barriers<'a>,
    bound: vk::Pipeline,
}

impl Recorder<'_> {
    fn op(&mut self, op: &Op) -> Result<()> {
        let (device, commands) = (self.device, self.commands);
        match op {
            Op::Pass(pass) => self.pass(pass)?,
            Op::Copy { source, destination, offset } => {
                let from = self.access(&source.buffer, source.offset, source.size, false)?;
                let to = self.access(destination, *offset, source.size, true)?;
                self.barriers.before(Stage::TRANSFER, &[from, to], &[]);
                let region =
                    vk::BufferCopy { src_offset: from.start, dst_offset: to.start, size: source.size };
                // SAFETY: by the invariants of `Recorder`.
                unsafe { device.cmd_copy_buffer(commands, from.buffer, to.buffer, &[region]) };
            }
            Op::Download { .. } => unreachable!("wgpu-core encodes downloads"),
            Op::CopyToTexture { source, row_bytes, texture, plane, origin, size } => {
                self.copy_to_image(source, *row_bytes, (texture, *plane), *origin, *size)?;
            }
            &Op::ResolveTimestamps { ref query_set, first, count, ref destination } => {
                let to = self.before_write(destination, 0, 8 * u64::from(count))?;
                let (pool, flags) =
                    (self.object::<WgpuQuerySet>(query_set)?.handle, vk::QueryResultFlags::TYPE_64);
                // SAFETY: by the invariants of `Recorder`.
                unsafe {
                    device.cmd_copy_query_pool_results(
                        commands,
                        pool,
                        first,
                        count,
                        to,
                        0,
                        8,
                        flags | vk::QueryResultFlags::WAIT,
                    );
                }
            }
            Op::Clear(range) => self.clear(range)?,
            Op::Update { buffer, words } => {
                let to = self.before_write(buffer, 0, 4 * words.len() as u64)?;
                // SAFETY: by the invariants of `Recorder`.
                unsafe { device.cmd_update_buffer(commands, to, 0, bytemuck::cast_slice(words)) };
            }
            Op::PushDebugGroup(name) => self.push_label(name),
            Op::PopDebugGroup => self.pop_label(),
        }
        Ok(())
    }

    fn pass(&mut self, pass: &Pass) -> Result<()> {
        let (device, commands) = (self.device, self.commands);
        pass.groups.iter().for_each(|name| self.push_label(name));
        if let Some((query_set, first)) = &pass.timestamps {
            let pool = self.object::<WgpuQuerySet>(query_set)?.handle;
            // Isolate the step, or its time would include that of its neighbours.
            self.barriers.isolate();
            self.barriers.before(Stage::empty(), &[], &[]);
            // SAFETY: by the invariants of `Recorder`.
            unsafe {
                device.cmd_reset_query_pool(commands, pool, *first, 2);
                device.cmd_write_timestamp(commands, Stage::BOTTOM_OF_PIPE, pool, *first);
                pass.dispatches.iter().try_for_each(|part| self.dispatches(part))?;
                device.cmd_write_timestamp(commands, Stage::BOTTOM_OF_PIPE, pool, first + 1);
            }
            self.barriers.isolate();
        } else {
            pass.dispatches.iter().try_for_each(|part| self.dispatches(part))?;
        }
        pass.groups.iter().for_each(|_| self.pop_label());
        Ok(())
    }

    /// Records dispatches, and tracks hazards only near the start and the end of `part`. A barrier makes all
    /// earlier accesses irrelevant. So once a barrier falls where the sequence's cached plan has one too, the
    /// plan's barriers are right from there on.
    fn dispatches(&mut self, part: &Dispatches) -> Result<()> {
        let plan = self.plan(part)?.get(part.range.clone()).unwrap_or_default();
        let last_barrier = plan.iter().rposition(|call| call.waits).unwrap_or(0);
        let mut next = 0;
        while let Some(dispatch) = part.get(next) {
            let has_waited = self.dispatch(dispatch)?;
            next += 1;
            if next < last_barrier && has_waited && plan[next - 1].waits {
                for call in &plan[next..last_barrier] {
                    if call.waits {
                        self.barriers.between_dispatches();
                    }
                    self.call(call);
                }
                self.barriers.isolate();
                next = last_barrier;
            }
        }
        Ok(())
    }

    /// The cached calls of the whole sequence. It is empty if the sequence is used only once, or has labels
    /// or images.
    fn plan<'d>(&self, part: &'d Dispatches) -> Result<&'d [Call]> {
        let Some(prepared) = &part.sequence.prepared else { return Ok(&[]) };
        if prepared.get().is_none() {
            let (mut calls, mut hazards) = (Vec::new(), Hazards::default());
            for dispatch in &part.sequence.all {
                let group = self.object::<WgpuBindGroup>(&dispatch.bind_group)?;
                if dispatch.label.is_some() || !group.images.is_empty() {
                    calls.clear();
                    break;
                }
                let waits = calls.is_empty() || hazards.conflict_with(&group.buffers);
                if waits {
                    hazards.clear();
                }
                hazards.add(&group.buffers);
                calls.push(Call::new(self.object(&dispatch.pipeline)?, group, dispatch.workgroups, waits));
            }
            prepared.get_or_init(|| Arc::new(calls));
        }
        Ok(prepared.get().and_then(|calls| calls.downcast_ref::<Vec<Call>>()).map_or(&[], Vec::as_slice))
    }

    /// Records one dispatch, and returns whether it needed a barrier first.
    fn dispatch(&mut self, Dispatch { pipeline, bind_group, workgroups, label }: &Dispatch) -> Result<bool> {
        let group = self.object::<WgpuBindGroup>(bind_group)?;
        let waits = self.barriers.before(Stage::COMPUTE_SHADER, &group.buffers, &group.images);
        label.iter().for_each(|name| self.push_label(name));
        self.call(&Call::new(self.object(pipeline)?, group, *workgroups, waits));
        label.iter().for_each(|_| self.pop_label());
        Ok(waits)
    }

    #[inline(always)]
    fn call(&mut self, &Call { pipeline, layout, set, workgroups: [x, y, z], .. }: &Call) {
        // SAFETY: by the invariants of `Recorder`.
        unsafe {
            if std::mem::replace(&mut self.bound, pipeline) != pipeline {
                self.device.cmd_bind_pipeline(self.commands, COMPUTE, pipeline);
            }
            self.device.cmd_bind_descriptor_sets(self.commands, COMPUTE, layout, 0, &[set], &[]);
            self.device.cmd_dispatch(self.commands, x, y, z);
        }
    }

    fn clear(&mut self, &Range { ref buffer, offset, size }: &Range) -> Result<()> {
        let to = self.before_write(buffer, offset, size)?;
        // NVIDIA's driver gets a large fill wrong unless it starts at a multiple of 16.
        let head = (offset.next_multiple_of(16) - offset).min(size);
        for (offset, size) in [(offset, head), (offset + head, size - head)] {
            if size > 0 {
                // SAFETY: by the invariants of `Recorder`.
                unsafe { self.device.cmd_fill_buffer(self.commands, to, offset, size, 0) };
            }
        }
        Ok(())
    }

    fn copy_to_image(
        &mut self,
        source: &Object,
        row_bytes: u32,
        (texture, plane): (&Object, usize),
        [x, y]: [u32; 2],
        [width, height]: [u32; 2],
    ) -> Result<()> {
        let plane = &self.object::<WgpuTexture>(texture)?.planes[plane];
        let (image, layout) = (plane.image, vk::ImageLayout::TRANSFER_DST_OPTIMAL);
        let from = self.access(source, 0, u64::from(row_bytes) * u64::from(height), false)?;
        self.barriers.before(Stage::TRANSFER, &[from], &[ImageUse { image, layout, is_written: true }]);
        let texel_bytes = plane.texture.descriptor().format.block_copy_size(None).unwrap_or(1);
        let part = vk::ImageSubresourceLayers {
            aspect_mask: image.plane,
            mip_level: image.subresource.mip_level,
            base_array_layer: image.subresource.array_layer,
            layer_count: 1,
        };
        let region = vk::BufferImageCopy::default()
            .buffer_row_length(row_bytes / texel_bytes)
            .image_subresource(part)
            .image_offset(vk::Offset3D { x: x.cast_signed(), y: y.cast_signed(), z: 0 })
            .image_extent(vk::Extent3D { width, height, depth: 1 });
        // SAFETY: by the invariants of `Recorder`.
        unsafe {
            self.device.cmd_copy_buffer_to_image(self.commands, from.buffer, image.handle, layout, &[region])
        };
        Ok(())
    }

    fn push_label(&self, name: &str) {
        let Some(labels) = self.labels else { return };
        let name = CString::new(name.replace('\0', "\u{fffd}")).unwrap_or_default();
        let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
        // SAFETY: by the invariants of `Recorder`.
        unsafe { labels.cmd_begin_debug_utils_label(self.commands, &label) };
    }

    fn pop_label(&self) {
        if let Some(labels) = self.labels {
            // SAFETY: by the invariants of `Recorder`. Each pop follows a push.
            unsafe { labels.cmd_end_debug_utils_label(self.commands) };
        }
    }

    /// Prepares for a transfer that only writes a buffer.
    fn before_write(&mut self, buffer: &Object, offset: u64, size: u64) -> Result<vk::Buffer> {
        let access = self.access(buffer, offset, size, true)?;
        self.barriers.before(Stage::TRANSFER, &[access], &[]);
        Ok(access.buffer)
    }

    fn access(&self, buffer: &Object, start: u64, size: u64, is_written: bool) -> Result<BufferUse> {
        Ok(BufferUse {
            buffer: self.object::<WgpuBuffer>(buffer)?.handle,
            start,
            end: start + size,
            is_written,
        })
    }

    fn object<'o, T: 'static>(&self, object: &'o Object) -> Result<&'o T> {
        // SAFETY: by the invariants of `Recorder`.
        unsafe { object.peek() }
    }
}

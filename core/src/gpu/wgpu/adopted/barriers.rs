//! Puts a barrier before each command that depends on an earlier one, and before no other.

use ash::vk::{self, AccessFlags as Access, Handle as _, PipelineStageFlags as Stage};
use smallvec::SmallVec;

use crate::gpu::wgpu::objects::{BufferUse, Image, ImageUse};

/// The stages of all the commands that the library records, and the accesses that those commands make.
const STAGES: Stage = Stage::from_raw(Stage::COMPUTE_SHADER.as_raw() | Stage::TRANSFER.as_raw());
const WRITES: Access = Access::from_raw(Access::SHADER_WRITE.as_raw() | Access::TRANSFER_WRITE.as_raw());
const READS: Access = Access::from_raw(
    Access::SHADER_READ.as_raw() | Access::UNIFORM_READ.as_raw() | Access::TRANSFER_READ.as_raw(),
);

/// After this many accesses that depend on nothing, a barrier keeps the search short.
const MAX_ACCESSES: usize = 1024;

/// What comes before and after the commands.
#[derive(Clone, Copy, PartialEq)]
pub enum Ends {
    /// Only the library's earlier commands are waited for. The caller orders its own.
    Open,
    /// A full barrier stands at each end.
    Closed,
}

/// The accesses since the last barrier.
#[derive(Default)]
pub struct Hazards {
    reads: SmallVec<[BufferUse; 8]>,
    writes: SmallVec<[BufferUse; 8]>,
}

impl Hazards {
    /// Whether a command that makes these accesses has to wait for the earlier ones.
    pub fn conflict_with(&self, accesses: &[BufferUse]) -> bool {
        let conflicts = |access: &BufferUse| {
            let overlaps = |other: &BufferUse| {
                other.buffer == access.buffer && other.start < access.end && access.start < other.end
            };
            self.writes.iter().any(overlaps) || access.is_written && self.reads.iter().any(overlaps)
        };
        self.reads.len() + self.writes.len() > MAX_ACCESSES || accesses.iter().any(conflicts)
    }

    pub fn add(&mut self, accesses: &[BufferUse]) {
        for &access in accesses {
            if access.is_written { self.writes.push(access) } else { self.reads.push(access) }
        }
    }

    pub fn clear(&mut self) {
        self.reads.clear();
        self.writes.clear();
    }
}

pub struct Barriers<'a> {
    device: &'a ash::Device,
    commands: vk::CommandBuffer,
    hazards: Hazards,
    /// The stages of the commands since the last barrier.
    stages: Stage,
    /// Whether the next command waits, whatever it accesses.
    is_due: bool,
    has_commands: bool,
    /// Each image that has been used, with its layout now.
    layouts: Vec<(Image, vk::ImageLayout)>,
    transitions: Vec<vk::ImageMemoryBarrier<'static>>,
}

impl<'a> Barriers<'a> {
    /// # Safety
    /// `commands` is recording as long as the result lives, and every buffer and image that is passed to its
    /// methods is valid.
    pub unsafe fn begin(device: &'a ash::Device, commands: vk::CommandBuffer, ends: Ends) -> Self {
        let mut barriers = Self {
            device,
            commands,
            hazards: Hazards::default(),
            stages: STAGES,
            // Earlier passes of the queue have used the same scratch memory.
            is_due: true,
            has_commands: false,
            layouts: Vec::new(),
            transitions: Vec::new(),
        };
        if ends == Ends::Closed {
            barriers.full();
        }
        barriers
    }

    /// Must be called before each command of `stage` that makes these accesses. Returns whether it has
    /// recorded a barrier.
    pub fn before(&mut self, stage: Stage, buffers: &[BufferUse], images: &[ImageUse]) -> bool {
        if !images.is_empty() {
            images.iter().for_each(|access| self.transition(access.image, access.layout));
            let all: Vec<_> = images.iter().map(as_range).chain(buffers.iter().copied()).collect();
            return self.before(stage, &all, &[]);
        }
        let waits = self.is_due || self.hazards.conflict_with(buffers);
        if waits {
            self.wait();
        }
        self.stages |= stage;
        self.has_commands = true;
        self.hazards.add(buffers);
        waits
    }

    /// A barrier between two dispatches that [`Self::before`] is not told of. [`Self::isolate`] must follow them.
    #[inline]
    pub fn between_dispatches(&self) {
        const MEMORY: [vk::MemoryBarrier<'static>; 1] = [vk::MemoryBarrier {
            s_type: vk::StructureType::MEMORY_BARRIER,
            p_next: std::ptr::null(),
            src_access_mask: Access::SHADER_WRITE,
            dst_access_mask: Access::from_raw(READS.as_raw() | WRITES.as_raw()),
            _marker: std::marker::PhantomData,
        }];
        let flags = vk::DependencyFlags::empty();
        // SAFETY: by the contract of `begin`.
        unsafe {
            self.device.cmd_pipeline_barrier(
                self.commands,
                Stage::COMPUTE_SHADER,
                STAGES,
                flags,
                &MEMORY,
                &[],
                &[],
            )
        };
    }

    /// Keeps the next command from overlapping any earlier one.
    pub fn isolate(&mut self) {
        self.is_due |= !self.stages.is_empty();
    }

    /// Returns the images to the caller's layouts.
    pub fn end(mut self, ends: Ends) {
        for (image, _) in self.layouts.clone() {
            self.transition(image, image.after);
        }
        match ends {
            Ends::Closed if self.has_commands => self.full(),
            Ends::Open if !self.transitions.is_empty() => self.wait(),
            _ => {}
        }
    }

    fn transition(&mut self, image: Image, layout: vk::ImageLayout) {
        let is_same = |other: &Image| (other.handle, other.subresource) == (image.handle, image.subresource);
        let known = self.layouts.extract_if(.., |(other, _)| is_same(other)).next();
        let old = known.map_or(image.before, |(_, layout)| layout);
        self.layouts.push((image, layout));
        if old == layout {
            return;
        }
        let range = vk::ImageSubresourceRange {
            aspect_mask: image.aspects,
            base_mip_level: image.subresource.mip_level,
            level_count: 1,
            base_array_layer: image.subresource.array_layer,
            layer_count: 1,
        };
        let barrier = vk::ImageMemoryBarrier::default()
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .old_layout(old)
            .new_layout(layout)
            .image(image.handle)
            .subresource_range(range);
        self.transitions.push(barrier);
        // The barriers before this one end in these stages, and the transition has to follow them.
        (self.is_due, self.stages) = (true, STAGES);
    }

    /// Orders all later commands after the earlier ones. Waiting for transfers costs more, so the barrier
    /// includes them only if there were any.
    fn wait(&mut self) {
        let (from, written) = match self.stages {
            Stage::COMPUTE_SHADER => (Stage::COMPUTE_SHADER, Access::SHADER_WRITE),
            _ => (STAGES, WRITES),
        };
        self.barrier((from, written), (STAGES, READS | WRITES));
    }

    fn full(&mut self) {
        let visible = Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ;
        self.barrier(
            (Stage::ALL_COMMANDS, Access::MEMORY_WRITE),
            (Stage::ALL_COMMANDS | Stage::HOST, visible),
        );
    }

    fn barrier(&mut self, (from, written): (Stage, Access), (to, visible): (Stage, Access)) {
        let memory = [vk::MemoryBarrier::default().src_access_mask(written).dst_access_mask(visible)];
        for image in &mut self.transitions {
            (image.src_access_mask, image.dst_access_mask) = (written, visible);
        }
        let flags = vk::DependencyFlags::empty();
        // SAFETY: by the contract of `begin`.
        unsafe {
            self.device.cmd_pipeline_barrier(self.commands, from, to, flags, &memory, &[], &self.transitions)
        };
        self.transitions.clear();
        self.hazards.clear();
        (self.stages, self.is_due) = (Stage::empty(), false);
    }
}

/// Tracks an image as if it were a buffer with one byte for each plane. This can confuse it with its other
/// mip levels, or with a buffer whose handle has the same value, but that only costs a needless barrier.
fn as_range(&ImageUse { image, is_written, .. }: &ImageUse) -> BufferUse {
    let start = u64::from(image.plane.as_raw());
    BufferUse { buffer: vk::Buffer::from_raw(image.handle.as_raw()), start, end: start + 1, is_written }
}

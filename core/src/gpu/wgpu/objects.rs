//! The back end's objects. Those of a device that takes raw Vulkan commands also know their Vulkan handles.

#![cfg_attr(target_vendor = "apple", allow(dead_code, unfulfilled_lint_expectations))]

use std::sync::Arc;

use ash::vk;
use wgpu_core::pipeline::ComputePipeline;
use wgpu_core::{binding_model as binding, resource};

use crate::Result;
use crate::gpu::{Object, Subresource};

pub(super) struct WgpuBuffer {
    /// The buffer as each lane's device knows it. One that cannot be bound has a single entry, for its own
    /// lane.
    pub lanes: Vec<Arc<resource::Buffer>>,
    pub handle: vk::Buffer,
    uploads: Unsent,
}

/// A token for one upload to a buffer. The upload counts as unsent until the token is dropped.
#[derive(Clone, Default)]
pub(super) struct Unsent(Arc<()>);

impl WgpuBuffer {
    pub fn new(lanes: Vec<Arc<resource::Buffer>>, handle: vk::Buffer) -> Self {
        Self { lanes, handle, uploads: Unsent::default() }
    }

    /// A buffer that only wgpu-core puts into commands.
    pub fn plain(buffer: Arc<resource::Buffer>) -> Self {
        Self::new(vec![buffer], vk::Buffer::null())
    }

    pub fn on(&self, lane: usize) -> Arc<resource::Buffer> {
        self.lanes.get(lane).unwrap_or(&self.lanes[0]).clone()
    }

    pub fn start_upload(&self) -> Unsent {
        self.uploads.clone()
    }

    pub fn awaits_upload(&self) -> bool {
        Arc::strong_count(&self.uploads.0) > 1
    }
}

pub(super) fn buffer_on(lane: usize, buffer: &Object) -> Result<Arc<resource::Buffer>> {
    Ok(buffer.get::<WgpuBuffer>()?.on(lane))
}

/// Pipelines, bind groups, query sets and textures are lane 0's. Only raw commands use them on other lanes.
pub(super) struct WgpuPipeline {
    pub pipeline: Arc<ComputePipeline>,
    pub group_layout: Arc<binding::BindGroupLayout>,
    pub handle: vk::Pipeline,
    pub layout: vk::PipelineLayout,
}

pub(super) struct WgpuBindGroup {
    pub group: Arc<binding::BindGroup>,
    pub handle: vk::DescriptorSet,
    /// What a dispatch with it does to buffers and to images.
    pub buffers: Vec<BufferUse>,
    pub images: Vec<ImageUse>,
    /// The storage texture that it writes.
    pub stored: Option<Arc<resource::TextureView>>,
    #[cfg_attr(not(windows), expect(dead_code))]
    pub textures: Vec<Arc<WgpuTexture>>,
}

#[derive(Clone, Copy)]
pub(super) struct BufferUse {
    pub buffer: vk::Buffer,
    pub start: u64,
    pub end: u64,
    pub is_written: bool,
}

#[derive(Clone, Copy)]
pub(super) struct ImageUse {
    pub image: Image,
    pub layout: vk::ImageLayout,
    pub is_written: bool,
}

pub(super) struct WgpuQuerySet {
    pub set: Arc<resource::QuerySet>,
    pub handle: vk::QueryPool,
}

pub(super) struct WgpuTexture {
    pub planes: Vec<Plane>,
    pub subresource: Subresource,
    #[cfg_attr(not(windows), expect(dead_code))]
    pub states: Option<super::d3d12::TextureStates>,
}

pub(super) struct Plane {
    pub texture: Arc<resource::Texture>,
    /// The views through which kernels read it and write it.
    pub sampled: Option<Arc<resource::TextureView>>,
    pub storage: Option<Arc<resource::TextureView>>,
    pub image: Image,
}

/// A plane of the imported part of a `VkImage`.
#[derive(Clone, Copy, Default)]
pub(super) struct Image {
    pub handle: vk::Image,
    pub subresource: Subresource,
    /// `plane` is the aspect that views and copies name. `aspects` are all that change their layout together.
    pub plane: vk::ImageAspectFlags,
    pub aspects: vk::ImageAspectFlags,
    /// The layouts in which the caller provides the image and expects it back.
    pub before: vk::ImageLayout,
    pub after: vk::ImageLayout,
}

impl Image {
    /// The use of the image in a bind group, in the layout that hal writes into the descriptor.
    pub fn bound(self, is_written: bool) -> ImageUse {
        let layout = match (is_written, self.aspects) {
            (true, _) => vk::ImageLayout::GENERAL,
            (false, vk::ImageAspectFlags::COLOR) => vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL,
            (false, _) => vk::ImageLayout::DEPTH_STENCIL_READ_ONLY_OPTIMAL,
        };
        ImageUse { image: self, layout, is_written }
    }
}

/// The handles of what hal has just created.
#[derive(Clone, Copy, Default)]
pub(super) struct Handles {
    pub pipeline: vk::Pipeline,
    pub pipeline_layout: vk::PipelineLayout,
    pub descriptor_set: vk::DescriptorSet,
    pub query_pool: vk::QueryPool,
}

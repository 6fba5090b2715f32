//! What differs when a wgpu-core device belongs to the caller.

use std::sync::Arc;

use wgpu_core::command::{CommandBuffer, CommandEncoder};
use wgpu_core::resource;
use wgpu_types as wgt;

use super::{Buffer, Lane, Pipeline, Texture};
use crate::gpu::host::foreign;
use crate::gpu::{BufferKind, HostBuffer, HostEncoder, HostTexture, NativeBuffer, Synchronization};
use crate::kernel::Features;
use crate::{ErrorKind, Result};

/// The defaults suit a device with one lane that only wgpu-core uses.
pub(super) trait Interop: Send + Sync {
    /// Creates a buffer that all lanes can bind.
    fn create_buffer(
        &self,
        lanes: &[Lane],
        _first_lane: usize,
        _kind: BufferKind,
        descriptor: &resource::BufferDescriptor<'_>,
    ) -> Result<Buffer> {
        Ok(Buffer(vec![lanes[0].create_buffer(descriptor)?]))
    }

    fn create_pipeline(
        &self,
        _features: Features,
        create: &dyn Fn() -> Result<Pipeline>,
    ) -> Result<Pipeline> {
        create()
    }

    fn import_buffer(&self, _lanes: &[Lane], _buffer: &HostBuffer) -> Result<Arc<Buffer>> {
        Err(foreign())
    }

    fn import_texture(&self, _lanes: &[Lane], _texture: &HostTexture) -> Result<Texture> {
        Err(foreign())
    }

    fn export_buffer(&self, _buffer: Arc<Buffer>) -> Result<NativeBuffer> {
        Err(foreign())
    }

    fn encoder<'a>(&self, _encoder: &'a HostEncoder) -> Result<&'a Arc<CommandEncoder>> {
        Err(foreign())
    }

    /// Submits `commands`. The result is their serial number, unless the device is lost.
    fn send(
        &self,
        lanes: &[Lane],
        lane: usize,
        commands: Arc<CommandBuffer>,
        _synchronization: &Synchronization<'_>,
    ) -> Result<Option<u64>> {
        Ok(lanes[lane].queue.submit(&[commands]))
    }

    /// A last resort, for when a lane's fence cannot be waited for.
    fn wait_idle(&self, _lane: usize) {}

    fn before_drop(&self, _lane: &Lane) {}
}

/// A device of the library's own.
pub(super) struct Private;

impl Interop for Private {
    /// If wgpu-hal has no memory for a semaphore in its first submit, it destroys another one twice when the
    /// queue goes. On our own device it is enough to leak that queue.
    fn before_drop(&self, lane: &Lane) {
        if !lane.has_submitted()
            && !lane.device.is_valid()
            && lane.errors.loss().kind() == ErrorKind::OutOfMemory
        {
            std::mem::forget(lane.queue.clone());
        }
    }
}

/// The view through which kernels read the imported part of `texture`.
pub(super) fn sampled_view(
    texture: &Arc<resource::Texture>,
    part: crate::gpu::Subresource,
) -> Arc<resource::TextureView> {
    let depth = texture.descriptor().format.has_depth_aspect();
    texture.create_view(&resource::TextureViewDescriptor {
        dimension: Some(wgt::TextureViewDimension::D2),
        usage: Some(wgt::TextureUsages::TEXTURE_BINDING),
        range: wgt::ImageSubresourceRange {
            aspect: if depth { wgt::TextureAspect::DepthOnly } else { wgt::TextureAspect::All },
            base_mip_level: part.mip_level,
            mip_level_count: Some(1),
            base_array_layer: part.array_layer,
            array_layer_count: Some(1),
        },
        ..Default::default()
    })
}

/// The formats that conversions can write, with wgpu's names for them.
pub(super) const FORMATS: [(crate::kernel::TexelFormat, wgt::TextureFormat); 13] = {
    use wgt::TextureFormat as Theirs;

    use crate::kernel::TexelFormat as Ours;
    [
        (Ours::Rgba8Unorm, Theirs::Rgba8Unorm),
        (Ours::Rgba8UnormSrgb, Theirs::Rgba8UnormSrgb),
        (Ours::Bgra8Unorm, Theirs::Bgra8Unorm),
        (Ours::Bgra8UnormSrgb, Theirs::Bgra8UnormSrgb),
        (Ours::Rgba16Float, Theirs::Rgba16Float),
        (Ours::Rgba32Float, Theirs::Rgba32Float),
        (Ours::R8Unorm, Theirs::R8Unorm),
        (Ours::R32Float, Theirs::R32Float),
        (Ours::Rgb10A2Unorm, Theirs::Rgb10a2Unorm),
        (Ours::Rg11B10Ufloat, Theirs::Rg11b10Ufloat),
        (Ours::Rg16Float, Theirs::Rg16Float),
        (Ours::R16Float, Theirs::R16Float),
        (Ours::Rg8Unorm, Theirs::Rg8Unorm),
    ]
};

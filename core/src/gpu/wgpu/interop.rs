//! What differs when a wgpu-core device belongs to the caller.

use std::sync::Arc;

use wgpu_core::resource;
use wgpu_types as wgt;

use super::{Lane, WgpuBuffer, WgpuPipeline, WgpuTexture};
use crate::gpu::host::foreign;
use crate::gpu::{BufferKind, Exported, HostBuffer, HostEncoder, HostTexture, Op, Synchronization};
use crate::kernel::Features;
use crate::{Error, ErrorKind, Result};

/// The lanes of the library's own device, and the hooks that they need if there are several.
pub(super) type Opened = (Vec<Lane>, Option<Box<dyn Interop>>);

/// The defaults suit a device with one lane that only wgpu-core uses.
pub(super) trait Interop: Send + Sync {
    /// Creates a buffer that all lanes can bind.
    fn create_buffer(
        &self,
        lanes: &[Lane],
        _first_lane: usize,
        _kind: BufferKind,
        descriptor: &resource::BufferDescriptor<'_>,
    ) -> Result<WgpuBuffer> {
        Ok(WgpuBuffer::plain(lanes[0].create_buffer(descriptor)?))
    }

    fn create_pipeline(
        &self,
        _features: Features,
        create: &dyn Fn() -> Result<WgpuPipeline>,
    ) -> Result<WgpuPipeline> {
        create()
    }

    fn import_buffer(&self, _lanes: &[Lane], _buffer: &HostBuffer) -> Result<Arc<WgpuBuffer>> {
        Err(foreign())
    }

    fn import_texture(
        &self,
        _lane: &Lane,
        _texture: &HostTexture,
        _takes_stores: bool,
    ) -> Result<WgpuTexture> {
        Err(foreign())
    }

    fn export_buffer(&self, _buffer: Arc<WgpuBuffer>) -> Result<Exported> {
        Err(foreign())
    }

    fn record(&self, _lane: &Lane, _encoder: &HostEncoder, _ops: &[Op]) -> Result<()> {
        Err(foreign())
    }

    /// Makes a submission with the pending uploads of `lane`, and returns its serial number.
    fn submit(
        &self,
        lanes: &[Lane],
        lane: usize,
        ops: &[Op],
        _synchronization: &Synchronization<'_>,
    ) -> Result<u64> {
        let lane = &lanes[lane];
        let submit =
            |ops| lane.submit(ops, |batch| lane.send(None, || lane.queue.submit(batch.commands.as_slice())));
        let mut parts = parts(ops);
        let first = submit(parts.next().unwrap_or_default())?;
        // Once a part has been submitted, a failure is no longer a refusal, which promises that nothing has
        // changed.
        parts.try_fold(first, |_, part| submit(part)).map_err(|error| match error.kind() {
            ErrorKind::Type => Error::new(ErrorKind::Unknown, error.message()),
            _ => error,
        })
    }

    fn send_held(&self, _lanes: &[Lane]) -> Result<()> {
        Ok(())
    }

    /// A last resort, for when a lane's fence cannot be waited for.
    fn wait_idle(&self, _lane: usize) {}

    fn before_drop(&self, _lane: &Lane) {}
}

/// The most passes in one wgpu submit. Each takes up to three command buffers, and on Metal wgpu treats the
/// device as lost when 4,096 of them are waiting.
const MAX_PASSES: usize = 256;

/// Divides `ops` between passes, where no debug group is open.
fn parts(ops: &[Op]) -> impl Iterator<Item = &[Op]> {
    let mut passes = 0;
    ops.chunk_by(move |_, next| {
        let is_pass = matches!(next, Op::Pass(_));
        passes += usize::from(is_pass);
        !(is_pass && passes.is_multiple_of(MAX_PASSES))
    })
}

/// The hooks for the library's own device with one lane.
pub(super) struct OwnDeviceInterop;

impl Interop for OwnDeviceInterop {
    /// If wgpu-hal has no memory for a semaphore in its first submit, it destroys another one twice when the
    /// queue is dropped. On our own device it is enough to leak that queue.
    fn before_drop(&self, lane: &Lane) {
        if !lane.has_submitted()
            && !lane.device.is_valid()
            && lane.errors.loss().kind() == ErrorKind::OutOfMemory
        {
            std::mem::forget(lane.queue.clone());
        }
    }
}

/// A view of the imported part of `texture`.
pub(super) fn view(
    texture: &Arc<resource::Texture>,
    usage: wgt::TextureUsages,
    part: crate::gpu::Subresource,
) -> Arc<resource::TextureView> {
    let depth = texture.descriptor().format.has_depth_aspect();
    texture.create_view(&resource::TextureViewDescriptor {
        dimension: Some(wgt::TextureViewDimension::D2),
        usage: Some(usage),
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
pub(super) const FORMATS: [(crate::kernel::TexelFormat, wgt::TextureFormat); 15] = {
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
        (Ours::R16Unorm, Theirs::R16Unorm),
        (Ours::Rg16Unorm, Theirs::Rg16Unorm),
    ]
};

/// wgpu's name for the format of a plane.
pub(super) fn wgpu_format(format: crate::kernel::TexelFormat) -> Option<wgt::TextureFormat> {
    FORMATS.iter().find(|(ours, _)| *ours == format).map(|(_, theirs)| *theirs)
}

/// The formats whose storage images kernels can write.
#[cfg_attr(target_vendor = "apple", expect(dead_code))]
pub(super) fn storage_formats(lane: &Lane) -> Vec<crate::kernel::TexelFormat> {
    let can_store = |format: wgt::TextureFormat| {
        let features = lane.device.adapter().get_texture_format_features(format);
        let has_bgra = lane.device.features().contains(wgt::Features::BGRA8UNORM_STORAGE);
        features.allowed_usages.contains(wgt::TextureUsages::STORAGE_BINDING)
            && !format.has_srgb_suffix()
            && (format != wgt::TextureFormat::Bgra8Unorm || has_bgra)
    };
    FORMATS.into_iter().filter_map(|(ours, theirs)| can_store(theirs).then_some(ours)).collect()
}

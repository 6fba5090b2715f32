//! The caller's textures.

use std::fmt;
use std::sync::Arc;

use super::{ImportOptions, Memory, Named, Resource, Store};
use crate::Result;
use crate::error::refuse;
use crate::gpu::{HostTexture, LoanToken, TextureInfo};
use crate::kernel::TexelFormat;

/// One mip level of one layer of the caller's texture, which conversions read or write.
#[derive(Clone)]
pub struct Texture {
    pub(crate) resource: Arc<Resource>,
    info: TextureInfo,
    format: Option<TexelFormat>,
    /// Whether kernels write it directly.
    pub(crate) takes_stores: bool,
}

impl Texture {
    pub(crate) fn import(
        store: &Arc<Store>,
        texture: &HostTexture,
        options: &ImportOptions<'_>,
        loan: LoanToken,
    ) -> Result<Self> {
        let (name, info) = (Named("texture", options.label), texture.info);
        store.check_queue(options.queue)?;
        let takes_stores = texture.takes_stores(&store.gpu.capabilities);
        if !info.sampled && !info.copy_destination && !takes_stores {
            if texture.is_storage {
                refuse!(
                    NotSupported,
                    "the format of {name} cannot be written as a storage image on this device: add the usage of a copy destination"
                );
            }
            refuse!(Type, "{name} needs the usage of a sampled texture or of a copy destination");
        }
        let object = store.gpu.borrow(Some(loan), |device| device.import_texture(texture))?;
        let resource = Resource::new(store, name, Memory::borrowed(store, object, 0), options.queue);
        if let Some(identity) = texture.identity {
            resource.identity.get_or_init(|| identity);
        }
        Ok(Self { resource, info, format: texture.format, takes_stores })
    }

    pub fn label(&self) -> &str {
        &self.resource.label
    }

    pub fn info(&self) -> &TextureInfo {
        &self.info
    }

    /// `None` for a format that can only be read.
    pub fn format(&self) -> Option<TexelFormat> {
        self.format
    }

    /// Lets go of the caller's texture once submitted work is done. Any later use is an error.
    pub fn destroy(&self) {
        self.resource.destroy();
    }
}

impl fmt::Debug for Texture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {}x{}", self.resource.name(), self.info.size[0], self.info.size[1])
    }
}

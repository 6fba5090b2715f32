//! Creates contexts: opens a device, and gives the builds on it what earlier ones have learnt.

use crate::Result;
use crate::gpu::HostDevice;
use crate::runtime::{Context, ContextOptions, ContextSettings, Instance};

impl Instance {
    /// Creates a context on a device of the library's own.
    pub fn create_context(&self, options: &ContextOptions) -> Result<Context> {
        self.create_context_with(&options.clone().into())
    }

    pub fn create_context_with(&self, settings: &ContextSettings) -> Result<Context> {
        self.open(None, settings)?.with_cache(&settings.options)
    }

    /// Creates a context on a device of the caller's. The options that choose an adapter have no effect.
    pub fn create_context_on(&self, device: HostDevice, options: &ContextOptions) -> Result<Context> {
        self.create_context_on_with(device, &options.clone().into())
    }

    pub fn create_context_on_with(&self, device: HostDevice, settings: &ContextSettings) -> Result<Context> {
        self.open(Some(device), settings)?.with_cache(&settings.options)
    }
}

//! Stands in for Direct3D 12 on other systems than Windows.

use std::sync::Arc;

use wgpu_core::instance::Adapter;
use wgpu_types::InstanceFlags;

use crate::gpu::{
    D3d12Texture, Device, DeviceOptions, Handle, HlslCompiler, HlslSettings, HostBuffer, HostTexture,
};
use crate::{Error, ErrorKind, Result};

pub(super) enum TextureStates {}

fn absent<T>() -> Result<T> {
    Err(Error::new(ErrorKind::NotSupported, "the library has Direct3D 12 only on Windows"))
}

pub(super) fn adapters(
    _: &HlslSettings,
    _: InstanceFlags,
    _: &mut Vec<String>,
) -> Vec<(Arc<Adapter>, HlslCompiler)> {
    Vec::new()
}

pub unsafe fn open(_: Handle, _: Handle, _: &DeviceOptions<'_>) -> Result<Box<dyn Device>> {
    absent()
}

pub unsafe fn describe_buffer(_: Handle) -> Result<HostBuffer> {
    absent()
}

pub unsafe fn describe_texture(_: D3d12Texture) -> Result<HostTexture> {
    absent()
}

//! Turns the errors that wgpu-core sends to its sink, which panics by default, into results.

use std::sync::Arc;
use std::thread::{self, ThreadId};

use parking_lot::Mutex;
use wgpu_core::device::{Device, DeviceError};
use wgpu_core::instance::RequestDeviceError;
use wgpu_types::error::{self as wgpu, ErrorFilter, ErrorType, WebGpuError};

use crate::{Error, ErrorKind, Result};

pub(super) enum Errors {
    /// The sink is ours. Its handler is preferred to scopes, which keep a record of every thread forever.
    Owned(Arc<Mutex<Vec<(ThreadId, Error)>>>),
    /// The sink is the caller's, and must see nothing of ours.
    Shared(Arc<Device>),
}

impl Errors {
    pub fn owned(device: &Device) -> Self {
        let errors = Arc::new(Mutex::new(Vec::new()));
        let sink = errors.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            sink.lock().push((thread::current().id(), from_sink(error)));
        }));
        Self::Owned(errors)
    }

    /// Runs `work`. The first error that it sends to the sink is the cause of any that it returns.
    pub fn capture<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (result, sunk) = match self {
            Self::Owned(errors) => {
                let result = work();
                let mut errors = errors.lock();
                let ours = errors.extract_if(.., |(thread, _)| *thread == thread::current().id());
                (result, ours.map(|(_, error)| error).reduce(|first, _| first))
            }
            Self::Shared(device) => {
                let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
                let scopes = filters.map(|filter| device.push_error_scope_with_index(filter));
                let result = crate::error::contain_panic(work).flatten();
                let sunk = scopes.into_iter().rev().filter_map(|scope| device.pop_error_scope_checked(scope));
                (result, sunk.map(from_sink).reduce(|first, _| first))
            }
        };
        sunk.map_or(result, Err)
    }
}

pub(super) fn convert(error: impl WebGpuError) -> Error {
    let out_of_memory = error.webgpu_error_type() == ErrorType::OutOfMemory;
    describe(out_of_memory, &error)
}

pub(super) fn from_hal(error: wgpu_hal::DeviceError) -> Error {
    convert(DeviceError::from_hal(error))
}

pub(super) fn from_request(error: RequestDeviceError) -> Error {
    match error {
        RequestDeviceError::Device(error) => convert(error),
        other => Error::new(ErrorKind::NotSupported, format_args!("cannot open the device: {other}")),
    }
}

fn from_sink(error: wgpu::Error) -> Error {
    match error {
        wgpu::Error::OutOfMemory { source } => describe(true, &*source),
        wgpu::Error::Validation { source, .. } | wgpu::Error::Internal { source, .. } => {
            describe(false, &*source)
        }
    }
}

pub(super) fn describe(out_of_memory: bool, error: &dyn std::error::Error) -> Error {
    let (kind, mut message) = match out_of_memory {
        true => (ErrorKind::OutOfMemory, format!("the device is out of memory: {error}")),
        false => (ErrorKind::Unknown, format!("the device failed: {error}")),
    };
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        message += &format!(": {cause}");
    }
    Error::new(kind, message)
}

//! Turns the errors that wgpu-core sends to its sink, which panics by default, into results.

use std::cell::Cell;
use std::sync::{Arc, OnceLock};
use std::thread::{self, ThreadId};

use parking_lot::Mutex;
use wgpu_core::device::{Device, DeviceError};
use wgpu_core::instance::RequestDeviceError;
use wgpu_types::error::{self as wgpu, ErrorFilter, ErrorType, WebGpuError};

use crate::{Error, ErrorKind, Result};

thread_local! {
    /// A failure of the driver that wgpu is about to report without its cause.
    static NOTED: Cell<Option<Error>> = const { Cell::new(None) };
}

/// Records the cause of the next error or loss on this thread.
#[cfg_attr(target_vendor = "apple", expect(dead_code))]
pub(super) fn note(error: Error) {
    let _ = NOTED.try_with(|noted| noted.set(Some(error)));
}

fn take_noted() -> Option<Error> {
    NOTED.try_with(Cell::take).ok().flatten()
}

pub(super) enum Errors {
    /// The library owns the device, and collects errors through its handler. That is preferred to scopes,
    /// which keep a record of every thread forever.
    Owned { errors: Arc<Mutex<Vec<(ThreadId, Error)>>>, loss: Arc<OnceLock<Error>> },
    /// The caller owns the device. Error scopes keep the library's errors from the caller's handler.
    Shared(Arc<Device>),
}

impl Errors {
    pub fn owned(device: &Device) -> Self {
        let errors = Arc::new(Mutex::new(Vec::new()));
        let sink = errors.clone();
        device.on_uncaptured_error(Arc::new(move |error| {
            sink.lock().push((thread::current().id(), from_sink(error)));
        }));
        let loss = Arc::new(OnceLock::new());
        let cause = loss.clone();
        device.set_device_lost_closure(Box::new(move |_, message| {
            let out_of_memory = message == wgpu_hal::DeviceError::OutOfMemory.to_string();
            cause.get_or_init(|| take_noted().unwrap_or_else(|| failure(out_of_memory, message)));
        }));
        Self::Owned { errors, loss }
    }

    /// Why the device is no longer valid. All threads give the same cause, whichever of them met it.
    pub fn loss(&self) -> Error {
        // wgpu-core marks the device as lost a moment before it reports the cause.
        for _ in 0..10_000 {
            let Self::Owned { loss, .. } = self else { break };
            match loss.get() {
                Some(cause) => return cause.clone(),
                None => thread::yield_now(),
            }
        }
        Error::new(ErrorKind::Unknown, "the device was lost")
    }

    /// Runs `work`. If it sends errors to the sink, the first is returned in place of its result, as the root
    /// cause.
    pub fn capture<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (result, sunk) = match self {
            Self::Owned { errors, .. } => {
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
    let causes = std::iter::successors(Some(error), |cause| cause.source());
    let causes: Vec<_> = causes.map(ToString::to_string).collect();
    take_noted().unwrap_or_else(|| failure(out_of_memory, causes.join(": ")))
}

pub(super) fn failure(out_of_memory: bool, cause: String) -> Error {
    match out_of_memory {
        true => Error::new(ErrorKind::OutOfMemory, format_args!("the device is out of memory: {cause}")),
        false => Error::new(ErrorKind::Unknown, format_args!("the device failed: {cause}")),
    }
}

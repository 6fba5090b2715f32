//! The instance: its log and its futures.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use webnn_core::{self as core, Error, Future, InstanceSettings, LogLevel, Result};

use crate::abi::{Array, Chain, Handle, Object, Userdata, WNNBool, WNNSType, WNNStringView, guard};
use crate::d3d12::WNNInstanceHlsl;
use crate::error::{WNNStatus, write_to_stderr};
use crate::future::{HandlerInfo, WNNFuture};
use crate::threads::WNNInstanceThreads;

/// The root object, which has the log, the adapters and the futures.
///
/// Its last release cancels the futures that are pending and joins the library's threads. Contexts
/// outlive it, and their blocking calls go on working.
pub type WNNInstance = Handle<Instance>;

pub struct Instance {
    pub core: core::Instance,
    pub log: Log,
    adapters: OnceLock<Vec<core::Adapter>>,
}

impl Instance {
    /// The adapters. They are listed once, so that an index keeps its meaning.
    pub fn adapters(&self) -> &[core::Adapter] {
        self.adapters.get_or_init(|| self.core.adapters())
    }
}

impl Object for Instance {
    const NAME: &str = "instance";

    fn report(&self, error: &Error) {
        self.log.report(error);
    }
}

type LogFunction = dyn Fn(LogLevel, &str) + Send + Sync;

/// The log of an instance, for objects that must not keep the instance alive.
#[derive(Clone)]
pub struct Log(Arc<LogFunction>);

impl Log {
    fn new(descriptor: Option<&WNNInstanceDescriptor>) -> Result<Self> {
        let Some(descriptor) = descriptor else { return Ok(Self(Arc::new(write_to_stderr))) };
        let handler = descriptor.log_callback_info.get("logCallbackInfo")?;
        let quiet_errors = descriptor.quiet_errors.get("quietErrors")?;
        Ok(Self(Arc::new(move |level, text| match handler {
            _ if quiet_errors && level == LogLevel::Error => {}
            Some((callback, userdata1, userdata2)) => {
                callback(level.into(), WNNStringView::new(text), userdata1, userdata2)
            }
            None => write_to_stderr(level, text),
        })))
    }

    pub fn report(&self, error: &Error) {
        self.0(LogLevel::Error, error.message());
    }

    #[cfg(feature = "onnx")]
    pub fn warn(&self, message: &str) {
        self.0(LogLevel::Warning, message);
    }
}

/// A timeout that never ends.
pub const WNN_TIMEOUT_INFINITE: u64 = u64::MAX;

c_enum! {
    /// How much a line of the log matters.
    #[mirrors(LogLevel)]
    pub enum WNNLogLevel {
        Error = 1,
        Warning = 2,
        Info = 3,
    }
}

/// Receives a line of the log, on any thread. The message is valid during the call.
pub type WNNLogCallback = Option<
    extern "C" fn(level: WNNLogLevel, message: WNNStringView, userdata1: Userdata, userdata2: Userdata),
>;

/// A log callback, which may run until the instance and all that came from it are released.
pub type WNNLogCallbackInfo = HandlerInfo<WNNLogCallback>;

/// The argument of wnnCreateInstance().
#[cfg_attr(codegen, extensions(WNNInstanceThreads, WNNInstanceHlsl))]
#[repr(C)]
pub struct WNNInstanceDescriptor {
    next_in_chain: Chain,
    /// Without a callback, errors and warnings go to stderr.
    log_callback_info: WNNLogCallbackInfo,
    /// Whether to keep errors out of the log, for a caller that checks every call.
    quiet_errors: WNNBool,
}

impl WNNInstanceDescriptor {
    fn settings(&self) -> Result<InstanceSettings> {
        let known = [WNNSType::InstanceThreads, WNNSType::InstanceHlsl];
        let (extensions, mut settings) =
            (self.next_in_chain.accept("WNNInstanceDescriptor", &known)?, InstanceSettings::default());
        settings.threading =
            extensions.get().map(WNNInstanceThreads::convert).transpose()?.unwrap_or_default();
        settings.hlsl = extensions.get().map(WNNInstanceHlsl::convert).transpose()?.unwrap_or_default();
        Ok(settings)
    }
}

/// One future of wnnInstanceWaitAny().
#[repr(C)]
pub struct WNNFutureWaitInfo {
    next_in_chain: Chain,
    future: WNNFuture,
    /// Set by the call.
    completed: WNNBool,
}

/// Creates an instance. This opens no device, and succeeds on a machine that has none.
#[unsafe(no_mangle)]
pub extern "C" fn wnnCreateInstance(descriptor: Option<&WNNInstanceDescriptor>) -> WNNInstance {
    guard(|| {
        let mut settings = descriptor.map(WNNInstanceDescriptor::settings).transpose()?.unwrap_or_default();
        let log = Log::new(descriptor)?;
        settings.descriptor.log = Some(log.0.clone());
        Ok(Instance { core: core::Instance::with(settings), log, adapters: OnceLock::new() })
    })
}

/// Waits until one of the futures is complete, runs the callbacks of those that are, and marks them.
/// They may come from any contexts and queues of the instance. A timeout of 0 polls.
///
/// Errors: returned as the status, which is @ref WNNStatus_TimedOut if none completed.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnInstanceWaitAny(
    instance: WNNInstance,
    future_count: usize,
    futures: *mut WNNFutureWaitInfo,
    timeout_ns: u64,
) -> WNNStatus {
    // SAFETY: the caller gives that many entries.
    let entries = unsafe { Array::from_raw(future_count, futures) };
    WNNStatus::of_wait(|finished| {
        instance.call(|instance| {
            let ids = entries.convert("futures", |entry| {
                entry.next_in_chain.expect_empty("WNNFutureWaitInfo").map(|()| Future(entry.future.id))
            })?;
            let completed = instance.core.wait_any(&ids, Duration::from_nanos(timeout_ns))?;
            *finished = ids.is_empty() || completed.contains(&true);
            for (index, completed) in completed.into_iter().take(future_count).enumerate() {
                // SAFETY: the entry is writable, and nothing borrows the array any more.
                unsafe { (*futures.add(index)).completed = completed.into() };
            }
            Ok(())
        })
    })
}

/// Runs the callbacks of completed futures whose mode allows it. It does not wait for the device. With a
/// @ref WNNInstanceThreads that has no `startJob`, it also runs pending builds, which can take long.
#[unsafe(no_mangle)]
pub extern "C" fn wnnInstanceProcessEvents(instance: WNNInstance) -> WNNStatus {
    instance.call(|instance| {
        instance.core.process_events();
        Ok(())
    })
}

/// Completes a future with @ref WNNStatus_Cancelled, unless it is complete already. A build stops early.
/// Work that was submitted to a queue still runs.
#[unsafe(no_mangle)]
pub extern "C" fn wnnInstanceCancelFuture(instance: WNNInstance, future: WNNFuture) -> WNNStatus {
    instance.call(|instance| {
        instance.core.check(Future(future.id))?;
        instance.core.cancel(Future(future.id));
        Ok(())
    })
}

//! The context: its creation, its errors and its end.

use std::ops::Deref;
use std::sync::Arc;

use parking_lot::{Mutex, MutexGuard};
use webnn_core::{
    Context, ContextOptions, ContextSettings, Error, ErrorKind, Loss, LossReason, PowerPreference, Result,
};

use crate::abi::{
    Chain, Handle, Nullable, Object, Out, Unchecked, Userdata, WNNBool, WNNSType, WNNStringView, type_error,
};
use crate::adapter::{WNNAdapter, WNNAdapterInfo, WNNContextBackend};
use crate::cache::WNNContextCache;
use crate::error::{WNNError, WNNStatus};
use crate::fast_paths::WNNContextFastPaths;
use crate::future::{CallbackInfo, HandlerInfo, WNNFuture};
use crate::instance::WNNInstance;
use crate::limits::WNNContextRestrictions;

/// One device with its queues. It lives until it is destroyed, or until it and all that was made from
/// it are released.
pub type WNNContext = Handle<Context>;

impl Object for Context {
    const NAME: &str = "context";

    fn report(&self, error: &Error) {
        Context::report(self, error);
    }
}

/// An object of a context, to which its errors go.
pub struct Child<T> {
    pub context: Context,
    pub core: T,
}

/// What messages call a [`Child`].
pub trait Named: Send + Sync {
    const NAME: &str;
}

impl<T> Child<T> {
    pub fn new(context: &Context, core: T) -> Self {
        Self { context: context.clone(), core }
    }
}

impl<T: Named> Object for Child<T> {
    const NAME: &str = T::NAME;

    fn report(&self, error: &Error) {
        self.context.report(error);
    }
}

impl<T> Deref for Child<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.core
    }
}

impl<T> Child<Mutex<T>>
where
    Mutex<T>: Named,
{
    /// Locks an object that is for one thread at a time. A second user is refused instead of blocked, so this
    /// cannot deadlock.
    pub fn exclusive(&self) -> Result<MutexGuard<'_, T>> {
        self.core.try_lock().ok_or_else(|| {
            let message =
                format!("the {} is in use by another call, and is for one thread at a time", Self::NAME);
            Error::new(ErrorKind::InvalidState, message)
        })
    }
}

c_enum! {
    /// Which adapter to prefer.
    #[mirrors(PowerPreference)]
    pub enum WNNPowerPreference {
        Default = 1,
        HighPerformance = 2,
        LowPower = 3,
    }
}

c_enum! {
    /// Why a context was lost.
    #[mirrors(LossReason)]
    pub enum WNNLostReason {
        /// The caller destroyed it.
        Destroyed = 1,
        /// Its device failed.
        Failed = 2,
    }
}

/// Receives an error that no scope captured, on any thread. The message is valid during the call.
pub type WNNUncapturedErrorCallback = Option<
    extern "C" fn(status: WNNStatus, message: WNNStringView, userdata1: Userdata, userdata2: Userdata),
>;

/// A callback for errors, which may run until the context and all that came from it are released.
pub type WNNUncapturedErrorCallbackInfo = HandlerInfo<WNNUncapturedErrorCallback>;

/// Reports that a context is lost, and why. The message is valid during the call. If the status is not
/// @ref WNNStatus_Success, the future ended before any loss, and the reason is `Undefined`.
pub type WNNLostCallback = Option<
    extern "C" fn(
        status: WNNStatus,
        reason: Unchecked<WNNLostReason>,
        message: WNNStringView,
        userdata1: Userdata,
        userdata2: Userdata,
    ),
>;

/// The callback of wnnContextOnLost().
pub type WNNLostCallbackInfo = CallbackInfo<WNNLostCallback>;

/// The specification's `MLContextOptions`, with the library's own options.
#[cfg_attr(
    codegen,
    extensions(WNNContextRestrictions, WNNContextCache, WNNContextFastPaths, WNNContextBackend)
)]
#[repr(C)]
pub struct WNNContextOptions {
    next_in_chain: Chain,
    label: WNNStringView,
    #[cfg_attr(codegen, default(Default))]
    power_preference: Unchecked<WNNPowerPreference>,
    /// Whether to prefer a GPU to a software driver.
    #[cfg_attr(codegen, default(true))]
    accelerated: WNNBool,
    /// Overrides `powerPreference` and `accelerated`.
    adapter: Nullable<WNNAdapter>,
    /// The number of queues, which cannot change later.
    #[cfg_attr(codegen, default(1))]
    queue_count: u32,
    /// How many submits each queue may have unfinished.
    #[cfg_attr(codegen, default(64))]
    max_submits_in_flight: u32,
    /// Whether steps and debug groups are named for GPU debuggers, which makes submits slower.
    debug_labels: WNNBool,
    /// Without a callback, errors that no scope captures go to the log.
    uncaptured_error_callback_info: WNNUncapturedErrorCallbackInfo,
}

impl WNNContextOptions {
    fn convert(&self) -> Result<ContextSettings> {
        let known = [
            WNNSType::ContextRestrictions,
            WNNSType::ContextCache,
            WNNSType::ContextFastPaths,
            WNNSType::ContextBackend,
        ];
        let extensions = self.next_in_chain.accept("WNNContextOptions", &known)?;
        let mut options = ContextOptions {
            label: self.label.get("label")?.into(),
            power_preference: self.power_preference.or_default("powerPreference")?,
            accelerated: self.accelerated.get("accelerated")?,
            adapter: self.adapter.get().map(|adapter| adapter.core.clone()),
            queue_count: self.queue_count as usize,
            max_in_flight: self.max_submits_in_flight as usize,
            debug_labels: self.debug_labels.get("debugLabels")?,
            cache: extensions.get().map(WNNContextCache::convert).transpose()?,
            ..ContextOptions::default()
        };
        if let Some(restrictions) = extensions.get::<WNNContextRestrictions>() {
            restrictions.apply(&mut options)?;
        }
        let mut settings = ContextSettings::from(options);
        if let Some(fast_paths) = extensions.get::<WNNContextFastPaths>() {
            settings.fast_paths = fast_paths.convert()?;
        }
        if let Some(choice) = extensions.get::<WNNContextBackend>() {
            settings.backend = choice.backend_type.optional("backendType")?;
        }
        Ok(settings)
    }
}

/// Makes a context with `create`, which receives the converted options.
pub fn create_context(
    options: Option<&WNNContextOptions>,
    create: impl FnOnce(ContextSettings) -> Result<Context>,
) -> Result<Context> {
    let Some(options) = options else { return create(ContextSettings::default()) };
    let handler = options.uncaptured_error_callback_info.get("uncapturedErrorCallbackInfo")?;
    let context = create(options.convert()?)?;
    if let Some((callback, userdata1, userdata2)) = handler {
        context.on_uncaptured_error(Some(Arc::new(move |error: &Error| {
            let WNNError { status, message } = WNNError::new(Some(error));
            callback(status, message, userdata1, userdata2);
        })));
    }
    Ok(context)
}

/// Creates a context on a device that the library opens: a GPU, or a software driver if there is none.
///
/// Errors: reported, and the result is `NULL`. With no adapter at all it is a
/// @ref WNNStatus_NotSupportedError.
#[unsafe(no_mangle)]
pub extern "C" fn wnnInstanceCreateContext(
    instance: WNNInstance,
    options: Option<&WNNContextOptions>,
) -> WNNContext {
    instance.call(|instance| create_context(options, |settings| instance.core.create_context_with(&settings)))
}

/// The label from the context's options.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextGetLabel(context: WNNContext) -> WNNStringView {
    context.call(|context| Ok(WNNStringView::new(context.label())))
}

/// Describes the adapter that the context runs on.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextGetAdapterInfo(context: WNNContext, info: Out<WNNAdapterInfo>) -> WNNStatus {
    context.call(|context| info.get("info")?.fill(context.adapter_info()))
}

/// Whether the context runs on a GPU.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextIsAccelerated(context: WNNContext) -> WNNBool {
    context.call(|context| Ok(context.accelerated()))
}

/// Opens a scope that captures the first error of the type `filter` (of any type, for `Undefined`) that
/// this thread causes on the context and its objects. Scopes nest, and each thread has its own.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextPushErrorScope(context: WNNContext, filter: Unchecked<WNNStatus>) -> WNNStatus {
    let kind = |filter: WNNStatus| {
        filter
            .error_kind()
            .ok_or_else(|| type_error(format!("filter is WNNStatus_{filter:?}, which is no error")))
    };
    context.call(|context| {
        context.push_error_scope(filter.optional("filter")?.map(kind).transpose()?);
        Ok(())
    })
}

/// Closes this thread's innermost scope, and stores what it captured in `error`.
///
/// Ownership: the message is valid until this function or wnnGetLastError() returns another on this thread.
/// Errors: returned as the status. It fails if no scope is open. An error that the scope captured does not
/// make it fail.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextPopErrorScope(context: WNNContext, error: Nullable<Out<WNNError>>) -> WNNStatus {
    context.call(|context| {
        error.write(WNNError::lend(context.pop_error_scope()?));
        Ok(())
    })
}

/// Marks the context as lost and frees its memory. Pending reads and builds fail. Once this returns, the
/// library makes no further call on the device, and the remaining handles refuse all work.
///
/// Ownership: unchanged. The handles still have to be released.
/// Errors: returned as the status. With `onlyInFlush` of @ref WNNVulkanQueueAccess, the context cannot wait
/// for your command buffers. The call then fails until every ticket is retired, and wnnContextFlush() has
/// followed those that were retired as `Submitted`.
#[cfg_attr(
    codegen,
    timeline(
        context,
        "The call waits for the work that was submitted, also that of tickets which are \
         not retired"
    )
)]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextDestroy(context: WNNContext) -> WNNStatus {
    context.call(|context| context.try_destroy())
}

/// Why the context is lost, or `Undefined` while it is not.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextGetLostReason(context: WNNContext) -> Unchecked<WNNLostReason> {
    context
        .call(|context| Ok(context.loss().map_or(Unchecked::UNDEFINED, |loss| Unchecked::new(loss.reason))))
}

/// A future that completes when the context is lost or destroyed, or at once if it already is.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextOnLost(context: WNNContext, callback_info: WNNLostCallbackInfo) -> WNNFuture {
    context.call(|context| {
        callback_info.start(
            context,
            |callback, loss: Result<Loss>, userdata1, userdata2| {
                let WNNError { status, message } = WNNError::of(&loss);
                let (reason, message) = loss.as_ref().map_or((Unchecked::UNDEFINED, message), |loss| {
                    (Unchecked::new(loss.reason), WNNStringView::new(&loss.message))
                });
                callback(status, reason, message, userdata1, userdata2);
            },
            |mode, complete| Ok(context.lost_async(mode, complete)),
        )
    })
}

//! `MLContext`: one device, and the maker of all that lives on it.

use std::sync::Arc;

use super::error_scopes::ErrorScopes;
use super::events::Promise;
use super::instance::Hub;
use super::timeline::Timeline;
use super::transfer::Readbacks;
use super::{CallbackMode, Future, LogLevel, Queue};
use crate::Result;
use crate::command::{Bindings, CommandEncoder};
use crate::error::{contain_panic, refuse};
use crate::gpu::{
    Adapter, AdapterInfo, AdapterKind, Backend, Ceiling, Device, DeviceOptions, Gpu, HlslCompiler, Loss,
    LossReason,
};
use crate::graph::{Builder, Constant, Descriptor};
use crate::kernel::{DeviceClass, FastPath, Target};
use crate::resource::{
    Buffer, BufferDescriptor, FastPathMode, Graph, MemoryTotals, Purpose, Store, Tensor, TensorOptions,
};

const MAX_QUEUES: usize = 64;

/// `MLPowerPreference`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PowerPreference {
    #[default]
    Default,
    HighPerformance,
    LowPower,
}

/// `MLContextOptions`, and more.
#[derive(Clone, Debug)]
pub struct ContextOptions {
    pub label: String,
    pub power_preference: PowerPreference,
    /// If false, a software adapter is preferred.
    pub accelerated: bool,
    /// Overrides the two preferences.
    pub adapter: Option<Adapter>,
    /// From 1 to 64.
    pub queue_count: usize,
    /// How many submissions each queue may have in flight.
    pub max_in_flight: usize,
    pub ceiling: Ceiling,
    /// Chooses the kernels of another class of device than the adapter's.
    pub device_class: Option<DeviceClass>,
    /// Names each step for graphics debuggers, which makes submitting slower.
    pub debug_labels: bool,
    /// What [`Context::cache_data`] gave earlier, or no bytes the first time. With it, the driver keeps
    /// the pipelines that it compiles. Bytes that are stale, foreign or damaged are ignored with a warning.
    pub cache: Option<Arc<Vec<u8>>>,
}

impl Default for ContextOptions {
    fn default() -> Self {
        Self {
            label: String::new(),
            power_preference: PowerPreference::Default,
            accelerated: true,
            adapter: None,
            queue_count: 1,
            max_in_flight: 64,
            ceiling: Ceiling::NONE,
            device_class: None,
            debug_labels: false,
            cache: None,
        }
    }
}

/// All options of a context. It extends [`ContextOptions`], which cannot gain fields without breaking its
/// users.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ContextSettings {
    pub options: ContextOptions,
    pub fast_paths: FastPathMode,
    /// Limits the choice of an adapter to those of one API.
    pub backend: Option<Backend>,
}

impl From<ContextOptions> for ContextSettings {
    fn from(options: ContextOptions) -> Self {
        Self { options, ..Self::default() }
    }
}

impl ContextOptions {
    fn check(&self) -> Result<()> {
        if !(1..=MAX_QUEUES).contains(&self.queue_count) {
            refuse!(Type, "the number of queues is {}, but must be from 1 to {MAX_QUEUES}", self.queue_count);
        }
        if self.max_in_flight == 0 {
            refuse!(Type, "the limit of submissions in flight is 0, but must be positive");
        }
        self.ceiling.apply(&Target::baseline(DeviceClass::Gpu)).map(drop)
    }
}

/// `MLContext`. It is destroyed when no clone, queue or pending future of it is left.
#[derive(Clone)]
pub struct Context(Arc<ContextInner>);

struct ContextInner {
    label: String,
    timeline: Arc<Timeline>,
    readbacks: Arc<Readbacks>,
    error_scopes: ErrorScopes,
}

impl Drop for ContextInner {
    fn drop(&mut self) {
        self.timeline.destroy();
    }
}

/// Holds the promise of an operation that is starting. The operation takes it once it can no longer be
/// refused. If it is refused earlier, the promise is completed with that error.
pub(crate) struct Offer<T>(Option<Promise<T>>);

impl<T> Offer<T> {
    pub fn take(&mut self) -> Promise<T> {
        self.0.take().expect("an operation starts once")
    }
}

impl Context {
    pub(super) fn new(
        hub: &Arc<Hub>,
        ContextSettings { options, fast_paths, .. }: &ContextSettings,
        open: impl FnOnce(&DeviceOptions<'_>) -> Result<Box<dyn Device>>,
    ) -> Result<Self> {
        options.check()?;
        let &ContextOptions { ref label, ref ceiling, debug_labels, queue_count, .. } = options;
        let device = contain_panic(|| {
            open(&DeviceOptions {
                label,
                ceiling,
                debug_labels,
                queue_count,
                hlsl: &hub.hlsl,
                warn: &|message| hub.log(LogLevel::Warning, message),
            })
        })??;
        let mut capabilities = device.capabilities();
        let target = &mut capabilities.traits.target;
        *target = options.ceiling.apply(target)?;
        target.class = options.device_class.unwrap_or(target.class);
        if !ceiling.allows_features() {
            capabilities.traits.switch_off(FastPath::PackedDot);
        }
        let store = Store::new(
            Gpu::new(device, capabilities),
            options.queue_count,
            options.debug_labels,
            *fast_paths,
        );
        let readbacks = Arc::new(Readbacks::new(&store.gpu));
        let timeline = Timeline::new(store, hub.clone(), options.max_in_flight)?;
        hub.register(&timeline);
        let label = options.label.clone();
        Ok(Self(Arc::new(ContextInner { label, timeline, readbacks, error_scopes: ErrorScopes::default() })))
    }

    pub fn label(&self) -> &str {
        &self.0.label
    }

    pub fn adapter_info(&self) -> &AdapterInfo {
        &self.store().gpu.capabilities.info
    }

    /// `None` unless the context is on Direct3D 12, and the library has set that up.
    pub fn hlsl_compiler(&self) -> Option<HlslCompiler> {
        self.store().gpu.capabilities.hlsl_compiler
    }

    /// Whether the device is a GPU rather than a software driver.
    pub fn accelerated(&self) -> bool {
        self.adapter_info().kind != AdapterKind::Software
    }

    /// The features and limits that graphs are compiled for.
    pub fn target(&self) -> &Target {
        self.store().target()
    }

    pub fn memory(&self) -> MemoryTotals {
        self.timeline().try_poll();
        match self.store().gpu.loss() {
            Some(Loss { reason: LossReason::Destroyed, .. }) => MemoryTotals::default(),
            _ => self.store().totals(),
        }
    }

    pub fn queue_count(&self) -> usize {
        self.store().queue_count
    }

    pub fn queue(&self, index: usize) -> Result<Queue> {
        self.store().check_queue(index).map(|()| Queue { context: self.clone(), index })
    }

    /// Queue 0, on which [`Self::dispatch`] runs.
    pub fn default_queue(&self) -> Queue {
        Queue { context: self.clone(), index: 0 }
    }

    /// A builder that refuses tensors too large for this context.
    pub fn create_builder(&self) -> Builder {
        Builder::new(self.target().max_binding_bytes)
    }

    /// Creates a buffer of zeros.
    pub fn create_buffer(&self, descriptor: &BufferDescriptor<'_>) -> Result<Buffer> {
        self.settled(Buffer::new(self.store(), descriptor, Purpose::Buffer))
    }

    /// Creates a tensor of zeros in a buffer of its own.
    pub fn create_tensor(&self, descriptor: &Descriptor, options: &TensorOptions<'_>) -> Result<Tensor> {
        self.settled(Tensor::allocate(self.store(), descriptor, options))
    }

    /// The contents of a constant tensor, for [`Builder::constant`]. The tensor may be destroyed as
    /// soon as the builds that use it have been started.
    pub fn constant_of(&self, tensor: &Tensor) -> Result<Constant> {
        tensor.check(self.store())?;
        let Some(constant) = tensor.constant() else {
            refuse!(Type, "{} is not a constant tensor", tensor.name())
        };
        Ok(constant.clone())
    }

    pub fn create_command_encoder(&self, label: &str) -> CommandEncoder {
        CommandEncoder::new(self.store(), label)
    }

    /// Records one dispatch and submits it to the default queue.
    pub fn dispatch(
        &self,
        graph: &Graph,
        inputs: &[(&str, &Tensor)],
        outputs: &[(&str, &Tensor)],
    ) -> Result<()> {
        self.dispatch_with(graph, &Bindings { inputs, outputs, ..Bindings::default() })
    }

    /// Like [`Self::dispatch`], optionally in the caller's scratch memory or with a profile.
    pub fn dispatch_with(&self, graph: &Graph, bindings: &Bindings<'_>) -> Result<()> {
        let mut encoder = self.create_command_encoder("");
        encoder.dispatch_with(graph, bindings)?;
        self.default_queue().run(&encoder.finish())
    }

    /// Fails pending futures, waits for the device, and releases all that is on it. Afterwards the
    /// library makes no call on the device, and the handles that remain are inert.
    pub fn destroy(&self) {
        self.timeline().destroy();
    }

    /// Why the context can no longer be used, if so.
    pub fn loss(&self) -> Option<Loss> {
        if self.store().gpu.capabilities.is_remote {
            self.timeline().try_poll();
        }
        self.store().gpu.loss().cloned()
    }

    /// `MLContext.lost`. This future does not keep the context alive.
    pub fn lost_async(
        &self,
        mode: CallbackMode,
        callback: impl FnOnce(Result<Loss>) + Send + 'static,
    ) -> Future {
        let promise = self.timeline().hub.events.promise(mode, callback);
        Self::offer(promise, |promise| {
            self.timeline().lock(|state| {
                state.notify_of_loss(promise.take());
                Ok(())
            })
        })
    }

    /// A future whose result is already known.
    pub fn ready<T: Send + 'static>(
        &self,
        mode: CallbackMode,
        result: Result<T>,
        callback: impl FnOnce(Result<T>) + Send + 'static,
    ) -> Future {
        self.timeline().hub.events.ready(mode, result, callback)
    }

    /// Writes to the log of the instance.
    pub fn log(&self, level: LogLevel, message: &str) {
        self.timeline().hub.log(level, message);
    }

    /// Starts an operation that keeps the context alive until its callback has run. It fails if the
    /// context is lost by then, as the specification's pending promises do.
    pub(crate) fn start<T: Send + 'static>(
        &self,
        mode: CallbackMode,
        callback: impl FnOnce(Result<T>) + Send + 'static,
        begin: impl FnOnce(&mut Offer<T>) -> Result<()>,
    ) -> Future {
        let context = self.clone();
        let callback = move |result: Result<T>| {
            callback(result.and_then(|value| context.store().gpu.check().map(|()| value)));
        };
        Self::offer(self.timeline().hub.events.promise(mode, callback), begin)
    }

    fn offer<T: Send + 'static>(
        promise: Promise<T>,
        begin: impl FnOnce(&mut Offer<T>) -> Result<()>,
    ) -> Future {
        let future = promise.future();
        let mut offer = Offer(Some(promise));
        if let (Err(refusal), Some(promise)) = (begin(&mut offer), offer.0) {
            promise.complete(Err(refusal));
        }
        future
    }

    /// Passes on `result`, first announcing any loss that its failure revealed.
    pub(crate) fn settled<T>(&self, result: Result<T>) -> Result<T> {
        result.inspect_err(|_| self.timeline().poll())
    }

    pub(crate) fn timeline(&self) -> &Arc<Timeline> {
        &self.0.timeline
    }

    pub(crate) fn store(&self) -> &Arc<Store> {
        &self.0.timeline.store
    }

    pub(super) fn readbacks(&self) -> &Arc<Readbacks> {
        &self.0.readbacks
    }

    pub(super) fn error_scopes(&self) -> &ErrorScopes {
        &self.0.error_scopes
    }
}

impl PartialEq for Context {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl std::fmt::Debug for Context {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "context [{}] on {}", self.label(), self.adapter_info().name)
    }
}

//! The root object: adapters, futures, logging and threads.

use std::io::Write;
use std::sync::{Arc, OnceLock, Weak};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::events::Events;
use super::threads::{Job, Threading, Threads};
use super::timeline::Timeline;
use super::{CallbackMode, Context, ContextSettings, Future, PowerPreference};
use crate::Result;
use crate::error::refuse;
use crate::gpu::{Adapter, AdapterKind, Adapters, HlslSettings, HostDevice};

/// How often `wait_any` looks at devices. It cannot rely on the thread that normally does, which a
/// host may forbid, and which may be the very thread that is waiting.
const POLL_INTERVAL: Duration = Duration::from_micros(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogLevel {
    Error,
    Warning,
    Info,
}

/// Receives log lines, on any thread.
pub type Logger = Arc<dyn Fn(LogLevel, &str) + Send + Sync>;

#[derive(Clone, Default)]
pub struct InstanceDescriptor {
    /// Replaces the default, which writes errors and warnings to standard error.
    pub log: Option<Logger>,
}

/// All options of an instance. It extends [`InstanceDescriptor`], which cannot gain fields without breaking
/// its users.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct InstanceSettings {
    pub descriptor: InstanceDescriptor,
    pub threading: Threading,
    pub hlsl: HlslSettings,
}

impl From<InstanceDescriptor> for InstanceSettings {
    fn from(descriptor: InstanceDescriptor) -> Self {
        Self { descriptor, ..Self::default() }
    }
}

/// The part of an instance that its contexts share, and that may outlive it.
pub(crate) struct Hub {
    pub events: Arc<Events>,
    pub threading: Threading,
    pub threads: Threads,
    pub hlsl: HlslSettings,
    log: Option<Logger>,
    timelines: Mutex<Vec<Weak<Timeline>>>,
    /// Work that must run on the caller's threads, because a device allows no other threads or the library
    /// has none.
    jobs: Mutex<Vec<Job>>,
}

impl Hub {
    pub fn log(&self, level: LogLevel, message: &str) {
        match &self.log {
            Some(log) => log(level, message),
            // There is nowhere to report that standard error is closed.
            None if level <= LogLevel::Warning => {
                drop(writeln!(std::io::stderr(), "libwebnn: {}", crate::text::Plain::lines(message)))
            }
            None => {}
        }
    }

    pub fn register(&self, timeline: &Arc<Timeline>) {
        let mut timelines = self.timelines.lock();
        timelines.retain(|timeline| timeline.strong_count() > 0);
        timelines.push(Arc::downgrade(timeline));
    }

    /// Queues `job` to run inside the caller's next `process_events` or `wait_any`.
    pub fn defer(&self, job: Job) {
        self.jobs.lock().push(job);
    }

    fn timelines(&self) -> Vec<Arc<Timeline>> {
        self.timelines.lock().iter().filter_map(Weak::upgrade).collect()
    }

    fn make_progress(&self) {
        let jobs = std::mem::take(&mut *self.jobs.lock());
        jobs.into_iter().for_each(|job| job());
        for timeline in self.timelines() {
            timeline.pump();
            timeline.try_poll();
        }
    }
}

/// Creates contexts and delivers the callbacks of their futures.
///
/// Dropping the last clone cancels the pending futures and joins the library's threads. Contexts that
/// remain go on working through their blocking calls.
#[derive(Clone)]
pub struct Instance(Arc<InstanceInner>);

struct InstanceInner {
    hub: Arc<Hub>,
    /// Found on demand, so that an instance for the caller's devices loads no driver.
    adapters: OnceLock<Adapters>,
}

impl Instance {
    pub fn new(descriptor: InstanceDescriptor) -> Self {
        Self::with(descriptor.into())
    }

    pub fn with(InstanceSettings { descriptor, threading, hlsl }: InstanceSettings) -> Self {
        let hub = Hub {
            events: Arc::default(),
            threading,
            threads: Threads::new(),
            hlsl,
            log: descriptor.log,
            timelines: Mutex::default(),
            jobs: Mutex::default(),
        };
        Self(Arc::new(InstanceInner { hub: Arc::new(hub), adapters: OnceLock::new() }))
    }

    pub fn adapters(&self) -> Vec<Adapter> {
        self.found().all.clone()
    }

    fn found(&self) -> &Adapters {
        let mut is_new = false;
        let found = self.0.adapters.get_or_init(|| {
            is_new = true;
            Adapters::find(&self.0.hub.hlsl, false)
        });
        found.problems.iter().filter(|_| is_new).for_each(|problem| self.log(LogLevel::Warning, problem));
        found
    }

    /// A context on `device`, or else on one of the library's own. It has yet to be given its cache.
    pub(crate) fn open(&self, device: Option<HostDevice>, settings: &ContextSettings) -> Result<Context> {
        let choose = || settings.options.adapter.clone().map_or_else(|| self.choose_adapter(settings), Ok);
        Context::new(&self.0.hub, settings, |options| match device {
            Some(device) => device.0(options),
            None => choose()?.open(options),
        })
    }

    fn choose_adapter(&self, ContextSettings { options, backend, .. }: &ContextSettings) -> Result<Adapter> {
        let low_power = !options.accelerated || options.power_preference == PowerPreference::LowPower;
        let rank = |adapter: &Adapter| match adapter.info().kind {
            AdapterKind::Software if !options.accelerated => 0,
            AdapterKind::Integrated if low_power => 1,
            AdapterKind::Discrete => 2,
            AdapterKind::Integrated => 3,
            AdapterKind::Unknown => 4,
            AdapterKind::Software => 5,
        };
        let Adapters { all, problems } = self.found();
        let allowed =
            all.iter().filter(|adapter| backend.is_none_or(|backend| backend == adapter.info().backend));
        if let Some(adapter) = allowed.min_by_key(|adapter| rank(adapter)) {
            return Ok(adapter.clone());
        }
        let problems: String = problems.iter().map(|problem| format!("; {problem}")).collect();
        match backend {
            Some(backend) => refuse!(NotSupported, "no adapter has the back end {backend:?}{problems}"),
            None => refuse!(
                NotSupported,
                "no adapter was found: install a Vulkan, Metal or Direct3D 12 driver (without a GPU, \
                 Mesa's software driver will do){problems}"
            ),
        }
    }

    /// Waits until one of `futures` is complete, and runs the callbacks of all that are. Returns for
    /// each whether it is complete: none is if `timeout` passed first.
    pub fn wait_any(&self, futures: &[Future], timeout: Duration) -> Result<Vec<bool>> {
        let hub = &self.0.hub;
        hub.events.check(futures)?;
        let start = Instant::now();
        loop {
            hub.make_progress();
            let complete: Vec<_> = futures.iter().map(|future| hub.events.deliver(future.0)).collect();
            let left = timeout.saturating_sub(start.elapsed());
            if left.is_zero() || complete.is_empty() || complete.contains(&true) {
                return Ok(complete);
            }
            hub.events.sleep(futures, left.min(POLL_INTERVAL));
        }
    }

    /// Notices finished work and runs the callbacks whose mode allows it. It does not wait for a device.
    pub fn process_events(&self) {
        self.0.hub.make_progress();
        self.0.hub.events.deliver_allowed();
    }

    /// Completes a future that has no result yet with [`crate::ErrorKind::Cancelled`]. A build stops soon after.
    pub fn cancel(&self, future: Future) {
        self.0.hub.events.cancel(future);
    }

    /// Refuses a future that is not of this instance.
    pub fn check(&self, future: Future) -> Result<()> {
        self.0.hub.events.check(&[future])
    }

    /// A future whose result is already known.
    pub fn ready<T: Send + 'static>(
        &self,
        mode: CallbackMode,
        result: Result<T>,
        callback: impl FnOnce(Result<T>) + Send + 'static,
    ) -> Future {
        self.0.hub.events.ready(mode, result, callback)
    }

    pub fn log(&self, level: LogLevel, message: &str) {
        self.0.hub.log(level, message);
    }
}

impl Default for Instance {
    fn default() -> Self {
        Self::new(InstanceDescriptor::default())
    }
}

impl Drop for InstanceInner {
    fn drop(&mut self) {
        self.hub.events.close();
        self.hub.timelines().iter().for_each(|timeline| timeline.stop_progress());
        self.hub.threads.close();
        let jobs = std::mem::take(&mut *self.hub.jobs.lock());
        drop(jobs);
    }
}

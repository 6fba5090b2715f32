//! The caller's threads, in place of the library's.

use std::ffi::c_void;
use std::sync::Arc;

use webnn_core::{Job, JobSystem, Result, Threading};

use crate::abi::{Extension, Userdata, WNNChainedStruct, WNNSType, guard, type_error};
use crate::error::WNNStatus;

/// Runs one of the library's jobs.
pub type WNNJobFunction = Option<extern "C" fn(job: *mut c_void)>;

/// Schedules a job. Arrange for `run(job)` to be called exactly once, soon, on a thread with a stack of 8
/// MiB. A job may take seconds and may wait for the device, but never waits for a job that has not started.
/// This callback may be called on any thread. It must not run the job itself, or call the library.
pub type WNNStartJobCallback =
    Option<extern "C" fn(run: WNNJobFunction, job: *mut c_void, userdata1: Userdata, userdata2: Userdata)>;

/// Extends @ref WNNInstanceDescriptor. Stops the library from starting threads, and optionally gives it your
/// job system.
///
/// The library then notices finished work only while you call it, so call wnnInstanceProcessEvents() in each
/// frame.
#[repr(C)]
pub struct WNNInstanceThreads {
    chain: WNNChainedStruct,
    /// Schedules asynchronous builds and shader compilations. It may be called until the instance and all
    /// objects made from it are released. With `NULL`, an asynchronous build runs inside
    /// wnnInstanceProcessEvents() or wnnInstanceWaitAny(). On a context with `onlyInFlush` of
    /// @ref WNNVulkanQueueAccess, it runs inside wnnContextFlush().
    start_job: WNNStartJobCallback,
    /// How many jobs can run at once. It must be at least 1 if `startJob` is set.
    worker_count: u32,
    userdata1: Userdata,
    userdata2: Userdata,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNInstanceThreads {
    const S_TYPE: WNNSType = WNNSType::InstanceThreads;
}

impl WNNInstanceThreads {
    pub fn convert(&self) -> Result<Threading> {
        let Some(start) = self.start_job else { return Ok(Threading::None) };
        if self.worker_count == 0 {
            return Err(type_error("there is a startJob, but workerCount is 0"));
        }
        let (workers, userdata) = (self.worker_count as usize, [self.userdata1, self.userdata2]);
        Ok(Threading::Jobs(Arc::new(JobCallback { start, workers, userdata })))
    }
}

struct JobCallback {
    start: extern "C" fn(WNNJobFunction, *mut c_void, Userdata, Userdata),
    workers: usize,
    userdata: [Userdata; 2],
}

extern "C" fn run_job(job: *mut c_void) {
    // SAFETY: it is the box from `start`, and the caller runs each job once.
    let job = unsafe { Box::from_raw(job.cast::<Job>()) };
    let _: WNNStatus = guard(|| {
        job();
        Ok(())
    });
}

impl JobSystem for JobCallback {
    fn start(&self, job: Job) {
        (self.start)(Some(run_job), Box::into_raw(Box::new(job)).cast(), self.userdata[0], self.userdata[1]);
    }

    fn worker_count(&self) -> usize {
        self.workers
    }
}

//! The caller's threads, in place of the library's.

use std::ffi::c_void;
use std::sync::Arc;

use webnn_core::{Job, JobSystem, Result, Threading};

use crate::abi::{Extension, Userdata, WNNChainedStruct, WNNSType, guard, type_error};
use crate::error::WNNStatus;

/// Does a job of the library's.
pub type WNNJobFunction = Option<extern "C" fn(job: *mut c_void)>;

/// Has `run(job)` called exactly once, soon, on a thread with a stack of 8 MiB. A job may take seconds and wait for the
/// device, but it never waits for a job that has yet to start. The callback may run on any thread, and must neither run
/// the job itself nor call the library.
pub type WNNStartJobCallback =
    Option<extern "C" fn(run: WNNJobFunction, job: *mut c_void, userdata1: Userdata, userdata2: Userdata)>;

/// Keeps the library from starting any thread. It extends @ref WNNInstanceDescriptor.
///
/// The library then notices that the device is done only inside the caller's calls, so call wnnInstanceProcessEvents()
/// in each frame.
#[repr(C)]
pub struct WNNInstanceThreads {
    chain: WNNChainedStruct,
    /// Receives asynchronous builds and the compiling of shaders, until the instance and all that came from it are
    /// released. With `NULL`, an asynchronous build runs inside wnnInstanceProcessEvents() or wnnInstanceWaitAny(), or
    /// inside wnnContextFlush() if the context has its queues only there.
    start_job: WNNStartJobCallback,
    /// How many jobs can run at once. With `startJob` it is at least 1.
    worker_count: u32,
    userdata1: Userdata,
    userdata2: Userdata,
}

// SAFETY: the struct starts with its link, and no other has this tag.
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
        Ok(Threading::Jobs(Arc::new(Callback { start, workers, userdata })))
    }
}

struct Callback {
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

impl JobSystem for Callback {
    fn start(&self, job: Job) {
        (self.start)(Some(run_job), Box::into_raw(Box::new(job)).cast(), self.userdata[0], self.userdata[1]);
    }

    fn worker_count(&self) -> usize {
        self.workers
    }
}

//! Profiles: the device time of each step.

use webnn_core::{Profile, Result, StepTime};

use crate::abi::{Chain, Handle, In, Userdata, WNNStringView, bytes_mut, type_error};
use crate::context::{Child, Named, WNNContext};
use crate::error::{WNNError, WNNStatus};
use crate::future::{CallbackInfo, WNNFuture};
use crate::graph::WNNGraph;

/// Holds the device time of each step of a graph, from the latest dispatch or execution that used this
/// profile. wnnGraphGetStep() gives the operators of each step.
pub type WNNProfile = Handle<Child<Profile>>;

impl Named for Profile {
    const NAME: &str = "profile";
}

/// The argument of wnnContextCreateProfile().
#[repr(C)]
pub struct WNNProfileDescriptor {
    next_in_chain: Chain,
    label: WNNStringView,
    graph: WNNGraph,
    /// The queue that will run the graph.
    queue_index: u32,
}

/// When a step started and ended, in nanoseconds on the device's clock. Both are 0 until it has run.
#[repr(C)]
pub struct WNNStepTime {
    start_ns: u64,
    end_ns: u64,
}

/// Receives a time for each step, or none after an error. They and the message are valid during the call.
pub type WNNProfileCallback = Option<
    extern "C" fn(
        status: WNNStatus,
        time_count: usize,
        times: *const WNNStepTime,
        message: WNNStringView,
        userdata1: Userdata,
        userdata2: Userdata,
    ),
>;

/// The callback of wnnContextReadProfileAsync().
pub type WNNProfileCallbackInfo = CallbackInfo<WNNProfileCallback>;

fn convert(times: &[StepTime]) -> Vec<WNNStepTime> {
    times.iter().map(|time| WNNStepTime { start_ns: time.start, end_ns: time.end }).collect()
}

/// Creates a profile.
///
/// Errors: reported, and the result is `NULL`. Without timestamp queries on the device it is a
/// @ref WNNStatus_NotSupportedError.
#[cfg_attr(codegen, timeline(context))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCreateProfile(
    context: WNNContext,
    descriptor: In<WNNProfileDescriptor>,
) -> WNNProfile {
    context.call(|context| {
        let descriptor = descriptor.get("descriptor")?;
        descriptor.next_in_chain.expect_empty("WNNProfileDescriptor")?;
        let (graph, label) = (descriptor.graph.get("graph")?, descriptor.label.get("label")?);
        Ok(Child::new(context, context.create_profile(graph, label, descriptor.queue_index as usize)?))
    })
}

/// Stores the time of each step. `timeCount` is the graph's number of steps.
#[cfg_attr(codegen, timeline(queue, "the profile's queue. The call waits for it"))]
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnContextReadProfile(
    context: WNNContext,
    profile: WNNProfile,
    time_count: usize,
    times: *mut WNNStepTime,
) -> WNNStatus {
    context.call(|context| {
        let profile = profile.get("profile")?;
        let steps = profile.graph().steps().len();
        if time_count != steps {
            return Err(type_error(format!("timeCount is {time_count}, but the graph has {steps} steps")));
        }
        // SAFETY: the caller guarantees that the pointer has room for as many elements as its count says.
        let room = unsafe { bytes_mut(times.cast(), steps * size_of::<WNNStepTime>()) }?;
        let values = context.read_profile(profile)?.into_iter().flat_map(|time| [time.start, time.end]);
        room.as_chunks_mut().0.iter_mut().zip(values).for_each(|(place, value)| *place = value.to_ne_bytes());
        Ok(())
    })
}

/// The asynchronous form of wnnContextReadProfile().
#[cfg_attr(codegen, timeline(queue, "the profile's queue"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextReadProfileAsync(
    context: WNNContext,
    profile: WNNProfile,
    callback_info: WNNProfileCallbackInfo,
) -> WNNFuture {
    context.call(|context| {
        callback_info.start(
            context,
            |callback, result: Result<Vec<StepTime>>, userdata1, userdata2| {
                let WNNError { status, message } = WNNError::of(&result);
                let times = convert(result.as_deref().unwrap_or_default());
                let first = times.first().map_or(std::ptr::null(), |_| times.as_ptr());
                callback(status, times.len(), first, message, userdata1, userdata2);
            },
            |mode, complete| Ok(context.read_profile_async(profile.get("profile")?, mode, complete)),
        )
    })
}

/// The label from the descriptor.
#[unsafe(no_mangle)]
pub extern "C" fn wnnProfileGetLabel(profile: WNNProfile) -> WNNStringView {
    profile.call(|profile| Ok(WNNStringView::new(profile.label())))
}

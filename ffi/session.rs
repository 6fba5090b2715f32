//! Sessions, which build an ONNX model for whatever sizes it is given.

#![cfg_attr(not(feature = "onnx"), allow(unused))]

use std::ffi::c_void;

use webnn_core::{Error, ErrorKind, Graph, Result};
#[cfg(feature = "onnx")]
use webnn_onnx as onnx;

use crate::abi::{Array, Chain, Handle, In, Nullable, Out, WNNBool, WNNStringView, bytes, item, type_error};
use crate::builder::WNNBuildOptions;
use crate::context::{Child, Named, WNNContext};
use crate::error::WNNStatus;
use crate::graph::WNNGraph;
use crate::model::{WNNModel, WNNModelPortInfo, with_importer};
use crate::monitor::WNNBuildMonitor;
use crate::tensor::WNNTensor;

/// Runs a model on inputs of any size, and builds graphs as they are needed. The first shapes get a graph of
/// fixed sizes. Once sizes vary, one graph with upper bounds serves them all, and is rebuilt with larger
/// bounds when a size exceeds them. If the model does not allow bounds, a warning is logged and each set of
/// shapes gets its own graph. The session keeps up to eight graphs. Any thread may use it.
pub type WNNSession = Handle<Child<Session>>;

/// The graph that a session has chosen for a run, and the shapes of the outputs in that run.
pub type WNNRunPlan = Handle<Child<RunPlan>>;

pub struct Session {
    #[cfg(feature = "onnx")]
    core: onnx::Session,
}

pub struct RunPlan {
    graph: Option<Graph>,
    #[cfg(feature = "onnx")]
    outputs: Vec<onnx::PlannedOutput>,
}

impl Named for Session {
    const NAME: &str = "session";
}

impl Named for RunPlan {
    const NAME: &str = "runPlan";
}

/// One input of a run: a tensor, or else a shape and data in host memory. The session reads the contents only
/// if a shape or a branch of the model depends on them.
#[repr(C)]
pub struct WNNFeed {
    next_in_chain: Chain,
    name: WNNStringView,
    /// With a tensor, the members below must be empty.
    tensor: Nullable<WNNTensor>,
    /// A size may be 0, as in an empty cache.
    shape: Array<u32>,
    data: *const c_void,
    /// The size of `data` in bytes.
    size: usize,
}

/// The inputs of one run of a session, and the outputs to compute.
#[repr(C)]
pub struct WNNRunDescriptor {
    next_in_chain: Chain,
    /// One for each required input of the model. Optional inputs may be added.
    feeds: Array<WNNFeed>,
    /// The outputs to compute, or an empty list for all of them. A new graph leaves out the others.
    output_names: Array<WNNStringView>,
    /// Monitors the build, if this run needs one. It replaces a monitor in the session's build options.
    monitor: Nullable<WNNBuildMonitor>,
}

#[cfg(feature = "onnx")]
impl WNNRunDescriptor {
    fn with_run<T>(&self, session: &Child<Session>, body: impl FnOnce(&onnx::Run) -> Result<T>) -> Result<T> {
        self.next_in_chain.expect_empty("WNNRunDescriptor")?;
        let feeds = self.feeds.convert("feeds", |feed| {
            feed.next_in_chain.expect_empty("WNNFeed")?;
            // SAFETY: the caller guarantees that `data` points to `size` bytes.
            let (shape, bytes) = (feed.shape.get("shape")?, unsafe { bytes(feed.data, feed.size) }?);
            let contents = match feed.tensor.get() {
                None => onnx::Feed::Host { shape, bytes },
                Some(tensor) if tensor.context != session.context => {
                    return Err(type_error("the tensor belongs to another context"));
                }
                Some(tensor) if shape.is_empty() && bytes.is_empty() => onnx::Feed::Device(&tensor.core),
                Some(_) => return Err(type_error("a feed with a tensor takes no shape and no data")),
            };
            Ok((feed.name.get("name")?, contents))
        })?;
        let outputs = self.output_names.convert("outputNames", |name| name.get("the name"))?;
        let monitor = self.monitor.get().map(|monitor| monitor.of(&session.context)).transpose()?;
        let mut run = onnx::Run::default();
        (run.feeds, run.outputs, run.monitor) = (&feeds, &outputs, monitor.as_ref());
        body(&run)
    }
}

/// Creates a session, which keeps the model alive and builds nothing yet. The options apply to each of its
/// builds, and must have no states.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCreateSession(
    context: WNNContext,
    model: WNNModel,
    build_options: Option<&WNNBuildOptions>,
) -> WNNSession {
    context.call(|context| {
        let (model, (settings, states)) =
            (model.get("model")?, WNNBuildOptions::convert(build_options, context)?);
        if !states.is_empty() {
            return Err(type_error("a session has no states: feed an output's tensor to the next run"));
        }
        with_importer!(Ok(Child::new(
            context,
            Session { core: onnx::Session::new(context, model.core.clone(), &settings) }
        )))
    })
}

/// Finds or builds the graph for a run. It does not run the graph: get it with wnnRunPlanGetGraph() and
/// dispatch it.
///
/// Errors: reported, and the result is `NULL`. The session stays usable.
#[cfg_attr(
    codegen,
    timeline(
        context,
        "The call waits for a build, and for a tensor whose contents it needs, which \
         must be readable"
    )
)]
#[unsafe(no_mangle)]
pub extern "C" fn wnnSessionPrepare(session: WNNSession, descriptor: In<WNNRunDescriptor>) -> WNNRunPlan {
    session.call(|session| {
        with_importer! {
            let plan = descriptor.get("descriptor")?.with_run(session, |run| session.core.core.prepare(run))?;
            Ok(Child::new(&session.context, RunPlan { graph: plan.graph, outputs: plan.outputs }))
        }
    })
}

/// Whether wnnSessionPrepare() would have to build a graph for this run.
#[unsafe(no_mangle)]
pub extern "C" fn wnnSessionNeedsBuild(session: WNNSession, descriptor: In<WNNRunDescriptor>) -> WNNBool {
    session.call(|session| {
        with_importer!(Ok(descriptor
            .get("descriptor")?
            .with_run(session, |run| session.core.core.find(run))?
            .is_none()))
    })
}

/// How many graphs the session has built.
#[unsafe(no_mangle)]
pub extern "C" fn wnnSessionGetBuildCount(session: WNNSession) -> u64 {
    session.call(|session| with_importer!(Ok(session.core.core.build_count())))
}

/// Whether there is a graph to dispatch. There is none if no output has elements.
#[unsafe(no_mangle)]
pub extern "C" fn wnnRunPlanHasGraph(run_plan: WNNRunPlan) -> WNNBool {
    run_plan.call(|plan| Ok(plan.graph.is_some()))
}

/// The graph to dispatch. It lacks the inputs that are unused or were built in as constants, and the inputs
/// and outputs that have no elements. The session keeps using it, so release it but do not destroy it.
#[unsafe(no_mangle)]
pub extern "C" fn wnnRunPlanGetGraph(run_plan: WNNRunPlan) -> WNNGraph {
    run_plan.call(|plan| {
        let graph = plan.graph.clone().ok_or_else(|| {
            Error::new(ErrorKind::InvalidState, "no output has elements, so there is no graph")
        })?;
        Ok(Child::new(&plan.context, graph))
    })
}

/// The number of outputs: those that the run asked for, and any others that the graph computes.
#[unsafe(no_mangle)]
pub extern "C" fn wnnRunPlanGetOutputCount(run_plan: WNNRunPlan) -> usize {
    run_plan.call(|plan| with_importer!(Ok(plan.outputs.len())))
}

/// Describes an output, with its data type and its shape in this run. The strings and the shape are valid as
/// long as the plan.
#[unsafe(no_mangle)]
pub extern "C" fn wnnRunPlanGetOutput(
    run_plan: WNNRunPlan,
    index: usize,
    info: Out<WNNModelPortInfo>,
) -> WNNStatus {
    run_plan.call(|plan| {
        with_importer! {
            let onnx::PlannedOutput { name, descriptor, is_bool, .. } = item(&plan.outputs, index, "outputs")?;
            let type_name = if *is_bool { "bool" } else { descriptor.data_type.name() };
            info.get("info")?.fill(name, Some(descriptor.data_type), type_name, Some(&descriptor.shape))
        }
    })
}

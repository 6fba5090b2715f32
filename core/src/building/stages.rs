//! Builds a graph: compiles it, which needs no device, then initialises it on the device.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::pipelines::create_pipelines;
use super::waiting::{Cancelled, check_wanted, finish_uploads};
use super::weights::{Constants, WeightPlan};
use super::{BuildMonitor, BuildOptions, BuildSettings, fast_paths, tuner};
use crate::Result;
use crate::command::Pins;
use crate::compile::{self, CompiledProgram, NamedDescriptor};
use crate::error::{contain_panic, refuse};
use crate::gpu::{AdapterKind, Dispatch, Op, Pass, Synchronization};
use crate::graph::{ConstantData, Network, Operator};
use crate::kernel::Module;
use crate::resource::{Block, Graph, Memory, Named, Purpose, Resource};
use crate::runtime::{CallbackMode, Context, Future, Timeline};

impl Context {
    /// `MLGraphBuilder.build()`, blocking. Afterwards nothing is left to compile or upload.
    pub fn build(&self, network: Network, options: &BuildOptions) -> Result<Graph> {
        self.build_with(network, &options.clone().into())
    }

    pub fn build_with(&self, network: Network, settings: &BuildSettings) -> Result<Graph> {
        let build = Build::new(self, &network, settings)?;
        let prepared = build.prepare(network);
        self.settled(prepared.and_then(|prepared| build.finish(prepared, &|| false)))
    }

    /// `MLGraphBuilder.build()`, on a library thread or as the instance's [`crate::Threading`] says.
    /// [`crate::Instance::cancel`] stops it.
    pub fn build_async(
        &self,
        network: Network,
        options: &BuildOptions,
        mode: CallbackMode,
        callback: impl FnOnce(Result<Graph>) + Send + 'static,
    ) -> Future {
        self.build_async_with(network, &options.clone().into(), mode, callback)
    }

    pub fn build_async_with(
        &self,
        network: Network,
        settings: &BuildSettings,
        mode: CallbackMode,
        callback: impl FnOnce(Result<Graph>) + Send + 'static,
    ) -> Future {
        self.start(mode, callback, |promise| {
            let build = Build::new(self, &network, settings)?;
            let (promise, timeline) = (promise.take(), self.timeline().clone());
            let work = move || {
                let prepared = timeline.store.gpu.check().and_then(|()| build.prepare(network));
                let (hub, thread_safe) = (timeline.hub.clone(), timeline.store.gpu.capabilities.thread_safe);
                let finish = move || {
                    let cancelled = &|| promise.is_cancelled();
                    let result = contain_panic(|| build.finish(prepared?, cancelled)).flatten();
                    timeline.poll();
                    promise.complete(result);
                };
                if thread_safe { finish() } else { hub.defer(Box::new(finish)) }
            };
            self.timeline().run_later("wnn-build", Box::new(work))
        })
    }
}

struct Build {
    timeline: Arc<Timeline>,
    settings: BuildSettings,
    states: Vec<(usize, usize)>,
    constants: Constants,
}

/// The result of the part of a build that needs no device.
enum Prepared {
    Compiled(Box<CompiledProgram>),
    /// The network still needs the device, for tuning or to check a fast path.
    Pending(Box<Network>),
}

impl Build {
    /// Takes a reference to the memory of each constant tensor, so that the caller may destroy the tensors
    /// from now on.
    fn new(context: &Context, network: &Network, settings: &BuildSettings) -> Result<Self> {
        let gpu = &context.store().gpu;
        gpu.check()?;
        if !settings.options.tuning_budget.is_zero() && !gpu.capabilities.can_wait {
            refuse!(
                NotSupported,
                "tuning waits for the device, so the context must be allowed to pump the events of the WebGPU host"
            );
        }
        let mut constants = Constants::default();
        for node in network.nodes() {
            if let Operator::Constant(constant) = &node.operator
                && let ConstantData::Device(contents) = constant.data()
            {
                let Some(resource) = contents.downcast_ref::<Resource>() else {
                    refuse!(Type, "a constant on the device is not a constant tensor");
                };
                let name = Named("constant tensor", &resource.label);
                context.store().check_owns(&resource.store, name)?;
                let Ok(memory) = resource.pin() else {
                    let descriptor = network.descriptor(node.outputs[0]);
                    refuse!(
                        Type,
                        "the graph reads {name} ({descriptor}), which was destroyed before the build; \
                         destroy it only after the build has been started"
                    );
                };
                constants.insert(constant.id(), memory);
            }
        }
        let (timeline, states) = (context.timeline().clone(), network.states().to_vec());
        Ok(Self { timeline, settings: settings.clone(), states, constants })
    }

    /// Compiles the network and drops it, so that only the program holds the constants and each can be freed
    /// once it is uploaded.
    fn prepare(&self, network: Network) -> Result<Prepared> {
        if self.settings.options.tuning_budget.is_zero() {
            let compiled = self.compile(&network, |_| Ok(()))?;
            if fast_paths::unproven(&self.timeline, &compiled.features).is_empty() {
                return Ok(Prepared::Compiled(compiled.into()));
            }
        }
        Ok(Prepared::Pending(network.into()))
    }

    fn finish(self, prepared: Prepared, cancelled: Cancelled<'_>) -> Result<Graph> {
        let monitor = self.settings.monitor.clone();
        let cancelled = &|| cancelled() || monitor.as_ref().is_some_and(BuildMonitor::is_cancelled);
        let compiled = match prepared {
            Prepared::Compiled(compiled) => *compiled,
            Prepared::Pending(network) => self.check_and_tune(*network, cancelled)?,
        };
        self.initialize(compiled, cancelled)
    }

    fn check_and_tune(&self, network: Network, cancelled: Cancelled<'_>) -> Result<CompiledProgram> {
        let (timeline, budget) = (&self.timeline, self.settings.options.tuning_budget);
        // This ends, because each iteration gives at least one fast path a verdict.
        loop {
            let compiled = self.compile(&network, |_| Ok(()))?;
            match &fast_paths::unproven(timeline, &compiled.features)[..] {
                [] if budget.is_zero() => return Ok(compiled),
                [] => return self.compile(&network, |plan| tuner::tune(timeline, plan, budget, cancelled)),
                paths => contain_panic(|| {
                    paths.iter().try_for_each(|&path| fast_paths::check(timeline, path, cancelled))
                })
                .flatten()?,
            }
        }
    }

    /// `tune` runs once the kernels are known, and before they are scheduled.
    fn compile(
        &self,
        network: &Network,
        tune: impl FnOnce(&compile::Plan) -> Result<()>,
    ) -> Result<CompiledProgram> {
        let (traits, slice_count) = (fast_paths::traits(&self.timeline), self.settings.options.slice_count);
        contain_panic(|| {
            let plan = compile::Plan::with(network, &traits, &self.settings.choices());
            tune(&plan)?;
            let tuning = self.timeline.store.tuning.lock().clone();
            plan.finish(&compile::Options { slice_count, tuning, trial: None })
        })?
    }

    fn initialize(
        self,
        CompiledProgram { mut program, features, sizing }: CompiledProgram,
        cancelled: Cancelled<'_>,
    ) -> Result<Graph> {
        let Self { timeline, settings: BuildSettings { options, monitor, .. }, states, constants } = self;
        let store = &timeline.store;
        let plan = WeightPlan::new(store, std::mem::take(&mut program.weights), &program.steps);

        let mut names = FxHashMap::default();
        for step in program.steps.iter().chain(plan.steps()) {
            names.entry(step.shader).or_insert(step.operators.first().map_or("", String::as_str));
        }
        let shaders = std::mem::take(&mut program.shaders).into_iter().zip(features).enumerate();
        let modules = shaders.filter_map(|(index, (shader, features))| {
            Some((index, Module { shader: shader.into(), features }, *names.get(&index)?))
        });
        let pipelines =
            create_pipelines(&timeline, modules.collect(), cancelled, &monitor.unwrap_or_default())?;
        let weights = plan.run(&timeline, &pipelines, constants, cancelled)?;

        let graph = Graph::new(
            store,
            (&options.label, options.slice_count),
            (program, sizing),
            states,
            &pipelines,
            weights,
        );
        drop(pipelines);
        if !options.external_scratch {
            for (index, &size) in graph.scratch_blocks().iter().enumerate() {
                store.block(0, Block::Scratch(index), size)?;
            }
        }
        check_wanted(store, cancelled)?;
        if store.gpu.capabilities.info.kind == AdapterKind::Software
            && store.gpu.capabilities.empty_dispatches
        {
            warm_up(&timeline, &graph, options.external_scratch, cancelled)?;
        }
        finish_uploads(&timeline, cancelled)?;
        Ok(graph)
    }
}

/// Dispatches every step with no workgroups. A software driver generates machine code only on a
/// pipeline's first dispatch, which would otherwise be the caller's.
fn warm_up(
    timeline: &Arc<Timeline>,
    graph: &Graph,
    external_scratch: bool,
    cancelled: Cancelled<'_>,
) -> Result<()> {
    let store = &timeline.store;
    let temporary = |size| Ok((Memory::allocate(store, "warm-up", size, Purpose::Scratch, 0)?, 0));
    let port = |port: &NamedDescriptor| temporary(port.descriptor.padded_byte_length());
    let block = |(index, &size)| match external_scratch {
        true => temporary(size),
        false => Ok((store.block(0, Block::Scratch(index), size)?, 0)),
    };
    let ports = graph.inputs().iter().chain(graph.outputs()).map(port).collect::<Result<Vec<_>>>()?;
    let mut scratch = graph.scratch_blocks().iter().enumerate().map(block).collect::<Result<Vec<_>>>()?;
    if !graph.dimensions().is_empty() {
        scratch.push((store.block(0, Block::Sizes, compile::sizing::SIZES_BYTES)?, 0));
    }

    let mut seen = FxHashSet::default();
    let executable = graph.pin()?;
    let parts = executable.dispatches(0..graph.steps().len(), &ports, &[], &scratch)?;
    let dispatches = parts.iter().flat_map(|part| part.iter()).zip(graph.steps());
    let memory = Vec::from_iter(ports.iter().chain(&scratch).map(|(memory, _)| memory.clone()));
    // One at a time, so that a cancellation need not wait for them all.
    for (dispatch, _) in dispatches.filter(|(_, step)| seen.insert(step.shader)) {
        check_wanted(store, cancelled)?;
        let dispatches = vec![Dispatch { workgroups: [0; 3], ..dispatch.clone() }];
        let (ops, pins) = (vec![Op::Pass(Pass::of(dispatches))], || Pins::of(memory.clone()));
        timeline.lock(|state| state.submit(0, ops, &Synchronization::default(), None, pins))?;
        finish_uploads(timeline, cancelled)?;
    }
    Ok(())
}

//! A built graph: what the caller can ask of it. Its objects on the device are in an [`Executable`].

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{CompiledShader, Executable, Memory, Named, Store};
use crate::Result;
use crate::compile::sizing::Sizing;
use crate::compile::{NamedDescriptor, Program, Step};
use crate::error::refuse;
use crate::kernel::Shader;

/// One dispatch of one shader.
#[derive(Clone, Debug)]
pub struct StepInfo {
    /// A short name made from `operators`.
    pub label: String,
    /// The operators fused into the step, each as `name` or `name [label]`.
    pub operators: Vec<String>,
    /// An estimate of the running time, comparable among the steps of one graph.
    pub cost: u64,
    /// An index into [`Graph::shaders`].
    pub shader: usize,
    pub workgroups: [u32; 3],
}

/// `MLGraph`: compiled, initialised and immutable.
#[derive(Clone)]
pub struct Graph(Arc<GraphInner>);

struct GraphInner {
    store: Arc<Store>,
    label: String,
    inputs: Vec<NamedDescriptor>,
    outputs: Vec<NamedDescriptor>,
    /// The index of each input's name, then of each output's.
    indices: [FxHashMap<String, usize>; 2],
    states: Vec<(usize, usize)>,
    sizing: Sizing,
    steps: Vec<StepInfo>,
    shaders: Vec<Arc<Shader>>,
    slice_count: u32,
    weight_bytes: u64,
    scratch_blocks: Vec<u64>,
    executable: Mutex<Option<Arc<Executable>>>,
    /// Set when `executable` is taken, so that recording can check it without the lock.
    destroyed: AtomicBool,
}

impl Graph {
    /// `pipelines` and `weights` have an entry for each shader and weight that the program's steps use.
    pub(crate) fn new(
        store: &Arc<Store>,
        (label, slice_count): (&str, u32),
        (program, sizing): (Program, Sizing),
        states: Vec<(usize, usize)>,
        pipelines: &FxHashMap<usize, Arc<CompiledShader>>,
        weights: FxHashMap<usize, Arc<Memory>>,
    ) -> Self {
        let Program { inputs, outputs, scratch_blocks, mut steps, .. } = program;

        let mut shaders = Vec::new();
        let mut numbers = FxHashMap::default();
        let describe = |step: &mut Step| {
            let shader = *numbers.entry(step.shader).or_insert_with(|| {
                shaders.push(pipelines[&step.shader].shader.clone());
                shaders.len() - 1
            });
            let operators = std::mem::take(&mut step.operators);
            StepInfo {
                label: step_label(&operators),
                operators,
                cost: step.cost,
                shader,
                workgroups: step.workgroups,
            }
        };
        let infos: Vec<_> = steps.iter_mut().map(describe).collect();

        let weight_bytes = weights.values().map(|weight| weight.size).sum();
        let executable =
            Executable::new(store, &scratch_blocks, inputs.len(), steps, &infos, pipelines, weights);

        let index = |ports: &[NamedDescriptor]| ports.iter().map(|port| port.name.clone()).zip(0..).collect();
        Self(Arc::new(GraphInner {
            store: store.clone(),
            label: label.to_owned(),
            indices: [index(&inputs), index(&outputs)],
            inputs,
            outputs,
            states,
            sizing,
            steps: infos,
            shaders,
            slice_count: slice_count.max(1),
            weight_bytes,
            scratch_blocks,
            executable: Mutex::new(Some(Arc::new(executable))),
            destroyed: false.into(),
        }))
    }

    pub fn label(&self) -> &str {
        &self.0.label
    }

    pub fn inputs(&self) -> &[NamedDescriptor] {
        &self.0.inputs
    }

    pub fn outputs(&self) -> &[NamedDescriptor] {
        &self.0.outputs
    }

    /// The indices of each input and of the output that updates it in place. One tensor serves both.
    pub fn states(&self) -> &[(usize, usize)] {
        &self.0.states
    }

    pub fn steps(&self) -> &[StepInfo] {
        &self.0.steps
    }

    /// The number of slices that it was built for.
    pub fn slice_count(&self) -> u32 {
        self.0.slice_count
    }

    /// The distinct shaders of the steps.
    pub fn shaders(&self) -> &[Arc<Shader>] {
        &self.0.shaders
    }

    /// The device memory of its weights, some of which other graphs may share.
    pub fn weight_bytes(&self) -> u64 {
        self.0.weight_bytes
    }

    /// The size of each block of scratch memory that a dispatch needs.
    pub fn scratch_blocks(&self) -> &[u64] {
        &self.0.scratch_blocks
    }

    /// Frees its memory once submitted work is done. Any later dispatch is an error.
    pub fn destroy(&self) {
        self.0.destroyed.store(true, Ordering::Release);
        let executable = self.0.executable.lock().take();
        self.0.store.gpu.postpone_releases(|| drop(executable));
    }

    pub(crate) fn name(&self) -> Named<'_> {
        Named("graph", self.label())
    }

    /// Identifies the object: clones have the same address, and no other live object has it.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub(crate) fn sizing(&self) -> &Sizing {
        &self.0.sizing
    }

    pub(crate) fn port_index(&self, output: bool, name: &str) -> Option<usize> {
        self.0.indices[usize::from(output)].get(name).copied()
    }

    /// Checks that `store`'s context may use it now.
    pub(crate) fn check(&self, store: &Store) -> Result<()> {
        store.check_owns(&self.0.store, self.name())?;
        if self.0.destroyed.load(Ordering::Acquire) {
            refuse!(InvalidState, "{} is destroyed", self.name());
        }
        Ok(())
    }

    /// Returns a reference to the graph's device objects, which keeps them alive even if the graph is
    /// destroyed.
    pub(crate) fn pin(&self) -> Result<Arc<Executable>> {
        let executable = self.0.executable.lock().clone();
        let Some(executable) = executable else { refuse!(InvalidState, "{} is destroyed", self.name()) };
        Ok(executable)
    }
}

impl fmt::Debug for Graph {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} of {} steps", self.name(), self.steps().len())
    }
}

fn step_label(operators: &[String]) -> String {
    const SHOWN: usize = 4;
    match operators.len() {
        0 => "copy".to_owned(),
        1..=SHOWN => operators.join(" + "),
        count => format!("{} + {} more", operators[..SHOWN].join(" + "), count - SHOWN),
    }
}

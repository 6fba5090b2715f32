//! A built graph: what the caller can ask of it, and what runs it.

use std::fmt;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::bind_groups::Key;
use super::sizes::SizeBuffers;
use super::{Memory, Named, SizesWriter, Store};
use crate::compile::sizing::Sizing;
use crate::compile::{Binding, NamedDescriptor, Place, Program, Step};
use crate::error::refuse;
use crate::gpu::{self, AdapterKind, Dispatch, Dispatches, Entry, Object, reserve_mapping};
use crate::kernel::{Access, Module, Shader};
use crate::{Error, ErrorKind, Result};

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
    /// `pipelines` and `weights` have an entry for each one of the program's that its steps use.
    pub(crate) fn new(
        store: &Arc<Store>,
        (label, slice_count): (&str, u32),
        (program, sizing): (Program, Sizing),
        states: Vec<(usize, usize)>,
        pipelines: &FxHashMap<usize, Arc<CompiledShader>>,
        weights: FxHashMap<usize, Arc<Memory>>,
    ) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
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
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        store.scratch.add_graph(id, &scratch_blocks);
        let mut positions = FxHashMap::default();
        let (mut groups, mut ready) = ([vec![], vec![]], [vec![], vec![]]);
        for (number, step) in steps.into_iter().enumerate() {
            let outer = step.bindings.iter().any(|b| matches!(b.place, Place::Input(_) | Place::Output(_)));
            let (pipeline, workgroups) = (&pipelines[&step.shader], step.workgroups);
            let groups = &mut groups[usize::from(outer)];
            let group = *positions.entry((step.shader, step.bindings.clone())).or_insert_with(|| {
                groups.push((pipeline.clone(), step));
                groups.len() - 1
            });
            let label = store.debug_labels.then(|| infos[number].label.as_str().into());
            ready[usize::from(outer)].push(ReadyStep { number, workgroups, label, group });
        }
        let executable = Executable {
            store: store.clone(),
            id,
            input_count: inputs.len(),
            steps: ready,
            groups,
            weights,
            sizes: SizeBuffers::default(),
        };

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

/// A compiled shader, shared by the graphs of a context.
pub(crate) struct CompiledShader {
    pub object: Object,
    pub shader: Arc<Shader>,
}

struct ReadyStep {
    /// Its place among all steps.
    number: usize,
    workgroups: [u32; 3],
    label: Option<Arc<str>>,
    /// Its bind group, among those that are outer, or not, like itself.
    group: usize,
}

/// A graph's objects on the device.
pub(crate) struct Executable {
    store: Arc<Store>,
    id: u64,
    input_count: usize,
    /// The inner steps, then the outer ones, which bind an input or output. The inner keep their bind groups when
    /// tensors change.
    steps: [Vec<ReadyStep>; 2],
    /// The first step with each distinct pipeline and bindings: those that are not outer, then the others.
    groups: [Vec<(Arc<CompiledShader>, Step)>; 2],
    weights: FxHashMap<usize, Arc<Memory>>,
    sizes: SizeBuffers,
}

impl Executable {
    /// Returns a buffer for `queue` that holds `words`, the sizes of one dispatch.
    pub fn sizes(&self, words: Vec<u32>, queue: usize, upload: SizesWriter) -> Result<Arc<Memory>> {
        self.sizes.holding(words, &self.store, queue, upload)
    }

    /// Returns the dispatch of each of `steps`, in parts. `ports` gives the memory and offset of each input and
    /// then of each output, and `scratch` those of each block. `port_bytes` is empty unless their sizes vary.
    pub fn dispatches(
        &self,
        steps: Range<usize>,
        ports: &[(Arc<Memory>, u64)],
        port_bytes: &[u64],
        scratch: &[(Arc<Memory>, u64)],
    ) -> Result<Vec<Dispatches>> {
        let bound = [self.bind(false, &[], &[], scratch)?, self.bind(true, ports, port_bytes, scratch)?];
        let count_before =
            |kind: usize, number| self.steps[kind].partition_point(|step| step.number < number);
        let (mut parts, mut number) = (Vec::new(), steps.start);
        let mut next = [0, 1].map(|kind| count_before(kind, number));
        while number < steps.end {
            // The steps of one kind last until the next of the other.
            let upcoming =
                [0, 1].map(|kind| self.steps[kind].get(next[kind]).map_or(usize::MAX, |step| step.number));
            let kind = usize::from(upcoming[1] == number);
            let count = upcoming[1 - kind].min(steps.end) - number;
            parts.push(bound[kind].part(next[kind]..next[kind] + count));
            next[kind] += count;
            number += count;
        }
        Ok(parts)
    }

    fn bind(
        &self,
        outer: bool,
        ports: &[(Arc<Memory>, u64)],
        port_bytes: &[u64],
        scratch: &[(Arc<Memory>, u64)],
    ) -> Result<Dispatches> {
        // The caller's tensors are bound at their real sizes.
        let lengths = port_bytes.iter().map(|&bytes| (u64::MAX, bytes));
        let places = ports
            .iter()
            .chain(scratch)
            .map(|(memory, offset)| memory.cache_as(*offset))
            .chain(lengths)
            .collect();
        self.store.bind_groups.get_or_create(Key { graph: Some(self.id), outer, places }, || {
            let locate = |place| {
                let (memory, offset) = match place {
                    Place::Input(index) => &ports[index],
                    Place::Output(index) => &ports[self.input_count + index],
                    Place::Scratch(index) => &scratch[index],
                    Place::Weight(index) => return (&*self.weights[&index], 0),
                };
                (&**memory, *offset)
            };
            let groups = self.groups[usize::from(outer)].iter();
            let range = |binding: &Binding| {
                let port = match binding.place {
                    Place::Input(index) => port_bytes.get(index),
                    Place::Output(index) => port_bytes.get(self.input_count + index),
                    Place::Scratch(_) | Place::Weight(_) => None,
                };
                let (memory, start) = locate(binding.place);
                memory.range(start + binding.offset, port.copied().unwrap_or(binding.size))
            };
            let bind = |(pipeline, step): &(Arc<CompiledShader>, Step)| {
                let group = self.store.bind_ranges(pipeline, step.bindings.iter().map(range).collect())?;
                Ok((pipeline.object.clone(), group))
            };
            let bound = groups.map(bind).collect::<Result<Vec<_>>>()?;
            let dispatch = |step: &ReadyStep| {
                let (pipeline, bind_group) = bound[step.group].clone();
                Dispatch { pipeline, bind_group, workgroups: step.workgroups, label: step.label.clone() }
            };
            Ok(Dispatches::reusable(self.steps[usize::from(outer)].iter().map(dispatch).collect()))
        })
    }
}

impl Store {
    /// Compiles a shader, and adds the pipeline to the cache for later builds.
    pub fn compile(&self, label: &str, module: &Module) -> Result<Arc<CompiledShader>> {
        let object = self.gpu.create(|device| device.create_pipeline(label, module)).map_err(|error| {
            let kind = if error.kind() == ErrorKind::Unknown { ErrorKind::Operation } else { error.kind() };
            match label {
                "" => Error::new(kind, format_args!("cannot compile a kernel: {error}")),
                _ => Error::new(kind, format_args!("cannot compile the kernel of {label}: {error}")),
            }
        })?;
        let pipeline = Arc::new(CompiledShader { object, shader: module.shader.clone() });
        self.pipelines.insert(module.shader.clone(), &pipeline);
        Ok(pipeline)
    }

    /// Creates the bind group of `step`, given the memory and offset at which each place starts.
    pub fn bind_step<'a>(
        &self,
        pipeline: &CompiledShader,
        step: &Step,
        locate: impl Fn(Place) -> (&'a Memory, u64),
    ) -> Result<Object> {
        let entries: Vec<_> = (step.bindings.iter())
            .map(|binding| {
                let (memory, start) = locate(binding.place);
                memory.range(start + binding.offset, binding.size)
            })
            .collect();
        self.bind_ranges(pipeline, entries)
    }

    /// Creates a bind group with one of `entries` for each binding of `pipeline`.
    pub fn bind_ranges(&self, pipeline: &CompiledShader, entries: Vec<gpu::Range>) -> Result<Object> {
        // WebGPU forbids this, but wgpu-core does not check it.
        debug_assert!(
            !entries.iter().zip(&pipeline.shader.bindings).enumerate().any(|(index, (a, access))| {
                *access == Access::ReadWrite && entries[..index].iter().any(|b| a.overlaps(b))
            }),
            "writable bindings overlap"
        );
        if self.gpu.capabilities.info.kind == AdapterKind::Software {
            reserve_mapping()?;
        }
        // A kernel writes only its result, which follows its operands.
        let result = pipeline.shader.bindings.iter().rposition(|access| *access == Access::ReadWrite);
        let entry = |(index, range)| Entry::Buffer { range, is_written: Some(index) == result };
        let entries: Vec<_> = entries.into_iter().enumerate().map(entry).collect();
        self.gpu.create(|device| device.create_bind_group(&pipeline.object, &entries))
    }
}

impl Drop for Executable {
    fn drop(&mut self) {
        self.store.bind_groups.forget_graph(self.id);
        drop(self.store.scratch.remove_graph(self.id, !self.store.gpu.capabilities.has_allocator));
    }
}

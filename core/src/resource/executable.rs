//! A graph's objects on the device, and the bind groups of its steps.
//!
//! The steps are kept in two lists. The *outer* ones bind an input or an output, and need new bind groups for each
//! set of tensors. The *inner* ones bind only weights and scratch memory, so their bind groups are reused when the
//! tensors change.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::bind_groups::Key;
use super::sizes::SizeBuffers;
use super::{Memory, SizesWriter, StepInfo, Store};
use crate::compile::{Binding, Place, Step};
use crate::gpu::{self, AdapterKind, Dispatch, Dispatches, Entry, Object, reserve_mapping};
use crate::kernel::{Access, Module, Shader};
use crate::{Error, ErrorKind, Result};

/// A compiled shader, shared by the graphs of a context.
pub(crate) struct CompiledShader {
    pub object: Object,
    pub shader: Arc<Shader>,
}

struct ReadyStep {
    /// The index of the step in the graph.
    number: usize,
    workgroups: [u32; 3],
    label: Option<Arc<str>>,
    /// An index into the `groups` of the list that has this step.
    group: usize,
}

/// The inner or the outer steps of a graph.
#[derive(Default)]
struct StepList {
    /// In the order in which they run.
    steps: Vec<ReadyStep>,
    /// What each bind group is made from. Steps with the same shader and bindings share one.
    groups: Vec<(Arc<CompiledShader>, Step)>,
}

/// A graph's objects on the device.
pub(crate) struct Executable {
    store: Arc<Store>,
    id: u64,
    input_count: usize,
    inner: StepList,
    outer: StepList,
    weights: FxHashMap<usize, Arc<Memory>>,
    sizes: SizeBuffers,
}

impl Executable {
    /// `infos` describes each of `steps`.
    pub(super) fn new(
        store: &Arc<Store>,
        scratch_blocks: &[u64],
        input_count: usize,
        steps: Vec<Step>,
        infos: &[StepInfo],
        pipelines: &FxHashMap<usize, Arc<CompiledShader>>,
        weights: FxHashMap<usize, Arc<Memory>>,
    ) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        store.scratch.add_graph(id, scratch_blocks);

        let (mut inner, mut outer) = (StepList::default(), StepList::default());
        let mut known_groups = FxHashMap::default();
        for (number, step) in steps.into_iter().enumerate() {
            let is_port = |binding: &Binding| matches!(binding.place, Place::Input(_) | Place::Output(_));
            let list = if step.bindings.iter().any(is_port) { &mut outer } else { &mut inner };
            let workgroups = step.workgroups;
            let group = *known_groups.entry((step.shader, step.bindings.clone())).or_insert_with(|| {
                list.groups.push((pipelines[&step.shader].clone(), step));
                list.groups.len() - 1
            });
            let label = store.debug_labels.then(|| infos[number].label.as_str().into());
            list.steps.push(ReadyStep { number, workgroups, label, group });
        }
        Self { store: store.clone(), id, input_count, inner, outer, weights, sizes: SizeBuffers::default() }
    }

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
        let mut current = Cursor::new(&self.inner, self.bind(false, &[], &[], scratch)?, steps.start);
        let mut other = Cursor::new(&self.outer, self.bind(true, ports, port_bytes, scratch)?, steps.start);
        let (mut parts, mut number) = (Vec::new(), steps.start);
        // Take steps from one list until the next step is in the other.
        while number < steps.end {
            let count = other.next_number().min(steps.end) - number;
            if count > 0 {
                parts.push(current.take(count));
            }
            number += count;
            std::mem::swap(&mut current, &mut other);
        }
        Ok(parts)
    }

    /// Finds or creates the dispatches of all outer steps, or of all inner ones.
    fn bind(
        &self,
        outer: bool,
        ports: &[(Arc<Memory>, u64)],
        port_bytes: &[u64],
        scratch: &[(Arc<Memory>, u64)],
    ) -> Result<Dispatches> {
        let list = if outer { &self.outer } else { &self.inner };
        // The caller's tensors are bound at their real sizes, so those are part of the key. No buffer has this id.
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
            let bound = list.groups.iter().map(bind).collect::<Result<Vec<_>>>()?;
            let dispatch = |step: &ReadyStep| {
                let (pipeline, bind_group) = bound[step.group].clone();
                Dispatch { pipeline, bind_group, workgroups: step.workgroups, label: step.label.clone() }
            };
            Ok(Dispatches::reusable(list.steps.iter().map(dispatch).collect()))
        })
    }
}

/// A position in a list of steps, with the dispatches of that list.
struct Cursor<'a> {
    steps: &'a [ReadyStep],
    dispatches: Dispatches,
    position: usize,
}

impl<'a> Cursor<'a> {
    /// Starts at the list's first step whose number is at least `number`.
    fn new(list: &'a StepList, dispatches: Dispatches, number: usize) -> Self {
        let position = list.steps.partition_point(|step| step.number < number);
        Self { steps: &list.steps, dispatches, position }
    }

    fn next_number(&self) -> usize {
        self.steps.get(self.position).map_or(usize::MAX, |step| step.number)
    }

    fn take(&mut self, count: usize) -> Dispatches {
        self.position += count;
        self.dispatches.part(self.position - count..self.position)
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

//! Puts the weights of a program on the device.
//!
//! A weight that another graph already holds is shared, and its sources are neither uploaded nor computed.
//! The other weights are made in order, and each constant is uploaded just before its first use. Host data is
//! freed once it is uploaded. An intermediate weight is freed once the weights that are computed from it are
//! done.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::waiting::{Cancelled, check_wanted, finish_uploads};
use crate::Result;
use crate::command::Pins;
use crate::compile::{Place, Step, Weight, WeightSource};
use crate::gpu::{Dispatch, Op, Pass, Synchronization};
use crate::graph::Constant;
use crate::resource::{CompiledShader, Memory, Purpose, Store};
use crate::runtime::Timeline;

/// How much a build uploads or leaves to be freed before it waits for the device.
const BATCH_BYTES: u64 = 8 << 20;
const BATCH_STEPS: usize = 1024;

/// The memory of each constant tensor, by the identity of its constant.
pub(super) type Constants = FxHashMap<u64, Arc<Memory>>;

struct PendingWeight {
    byte_length: u64,
    key: u128,
    /// Present while the weight is needed and yet to be made.
    source: Option<WeightSource>,
    memory: Option<Arc<Memory>>,
    /// Whether the graph's own steps bind it.
    kept: bool,
    /// The last weight that is computed from it.
    last_reader: Option<usize>,
}

/// What is left to do for the weights of a program.
pub(super) struct WeightPlan(Vec<PendingWeight>);

fn weights_of(steps: &[Step]) -> impl Iterator<Item = usize> {
    steps.iter().flat_map(|step| &step.bindings).filter_map(|binding| match binding.place {
        Place::Weight(index) => Some(index),
        _ => None,
    })
}

impl WeightPlan {
    pub fn new(store: &Store, weights: Vec<Weight>, steps: &[Step]) -> Self {
        let entry = |Weight { byte_length, key, source }| PendingWeight {
            byte_length,
            key,
            source: Some(source),
            memory: None,
            kept: false,
            last_reader: None,
        };
        let mut entries: Vec<_> = weights.into_iter().map(entry).collect();
        weights_of(steps).for_each(|index| entries[index].kept = true);
        for index in (0..entries.len()).rev() {
            let (earlier, [entry, ..]) = entries.split_at_mut(index) else { continue };
            let needed = entry.kept || entry.last_reader.is_some();
            entry.memory = store.weights.get(&entry.key).filter(|_| needed);
            entry.source.take_if(|_| !needed || entry.memory.is_some());
            if let Some(WeightSource::Computed(steps)) = &entry.source {
                for source in weights_of(steps).filter(|&source| source != index) {
                    earlier[source].last_reader.get_or_insert(index);
                }
            }
        }
        Self(entries)
    }

    /// The steps that will run to compute weights.
    pub fn steps(&self) -> impl Iterator<Item = &Step> {
        self.0.iter().flat_map(|entry| match &entry.source {
            Some(WeightSource::Computed(steps)) => steps.as_slice(),
            _ => &[],
        })
    }

    /// Returns the weights that the graph binds, by index. Work for them may still be in flight.
    pub fn run(
        self,
        timeline: &Arc<Timeline>,
        pipelines: &FxHashMap<usize, Arc<CompiledShader>>,
        constants: Constants,
        cancelled: Cancelled<'_>,
    ) -> Result<FxHashMap<usize, Arc<Memory>>> {
        let entries = self.0;
        let mut loader = Loader {
            timeline,
            cancelled,
            entries,
            constants,
            dispatches: Vec::new(),
            used: Vec::new(),
            bytes: 0,
        };
        for index in 0..loader.entries.len() {
            check_wanted(&timeline.store, cancelled)?;
            let entry = &mut loader.entries[index];
            match entry.source.take_if(|source| matches!(source, WeightSource::Computed(_))) {
                Some(WeightSource::Computed(steps)) => loader.compute(index, &steps, pipelines)?,
                _ if entry.kept => loader.upload(index)?,
                _ => {}
            }
            if loader.bytes >= BATCH_BYTES || loader.dispatches.len() >= BATCH_STEPS {
                loader.submit()?;
                finish_uploads(timeline, cancelled)?;
            }
        }
        loader.submit()?;

        // Other builds may share the weights from here on. Their work follows ours on the default queue, so
        // they need not wait.
        let kept = loader.entries.into_iter().enumerate().filter_map(|(index, entry)| {
            let memory = entry.memory?;
            timeline.store.weights.insert(entry.key, &memory);
            Some((index, memory))
        });
        Ok(kept.collect())
    }
}

struct Loader<'a> {
    timeline: &'a Arc<Timeline>,
    cancelled: Cancelled<'a>,
    entries: Vec<PendingWeight>,
    constants: Constants,
    /// The batch that has yet to be submitted, with the memory that it uses.
    dispatches: Vec<Dispatch>,
    used: Vec<Arc<Memory>>,
    /// The bytes that will be freed once the batch has finished.
    bytes: u64,
}

impl Loader<'_> {
    fn allocate(&self, index: usize) -> Result<Arc<Memory>> {
        Memory::allocate(&self.timeline.store, "weights", self.entries[index].byte_length, Purpose::Weight, 0)
    }

    /// Makes a weight if it is a constant that is not on the device yet.
    fn upload(&mut self, index: usize) -> Result<()> {
        if let Some(WeightSource::Constant(constant)) = self.entries[index].source.take() {
            let tensor = self.constants.get(&constant.id()).cloned();
            self.entries[index].memory =
                Some(tensor.map_or_else(|| self.upload_bytes(index, &constant), Ok)?);
        }
        Ok(())
    }

    fn upload_bytes(&self, index: usize, constant: &Constant) -> Result<Arc<Memory>> {
        let (memory, gpu) = (self.allocate(index)?, &self.timeline.store.gpu);
        let bytes = constant.host_bytes().unwrap_or_default();
        if gpu.capabilities.mapped_memory {
            gpu.call(|device| device.write_in_place(0, &memory.object, 0, bytes))?;
            return Ok(memory);
        }
        for (offset, chunk) in (0..).step_by(BATCH_BYTES as usize).zip(bytes.chunks(BATCH_BYTES as usize)) {
            if self.timeline.write(|_| Ok(0), &memory, offset, chunk)? {
                finish_uploads(self.timeline, self.cancelled)?;
            }
        }
        Ok(memory)
    }

    fn compute(
        &mut self,
        index: usize,
        steps: &[Step],
        pipelines: &FxHashMap<usize, Arc<CompiledShader>>,
    ) -> Result<()> {
        weights_of(steps).try_for_each(|source| self.upload(source))?;
        self.entries[index].memory = Some(self.allocate(index)?);
        let locate = |place| match place {
            Place::Weight(weight) => (self.entries[weight].memory.as_deref().expect("it was made above"), 0),
            _ => unreachable!("weights are computed from weights"),
        };
        for step in steps {
            let pipeline = &pipelines[&step.shader];
            let bind_group = self.timeline.store.bind_step(pipeline, step, locate)?;
            self.dispatches.push(Dispatch {
                pipeline: pipeline.object.clone(),
                bind_group,
                workgroups: step.workgroups,
                label: None,
            });
        }
        for source in weights_of(steps) {
            let entry = &mut self.entries[source];
            self.used.extend(entry.memory.clone());
            if !entry.kept && entry.last_reader == Some(index) {
                self.bytes += entry.memory.take().map_or(0, |memory| memory.size);
            }
        }
        Ok(())
    }

    fn submit(&mut self) -> Result<()> {
        let (dispatches, used) = (std::mem::take(&mut self.dispatches), std::mem::take(&mut self.used));
        self.bytes = 0;
        if !dispatches.is_empty() {
            let ops = vec![Op::Pass(Pass::of(dispatches))];
            self.timeline
                .lock(|state| state.submit(0, ops, &Synchronization::default(), None, || Pins::of(used)))?;
        }
        Ok(())
    }
}

//! Assigns every stored node a buffer and an offset, and turns the dispatches into the steps of a program.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::generate::{Generated, GeneratedDispatch};
use super::lower::Lowered;
use super::schedule::Fingerprints;
use super::sizing::{SIZES_BYTES, Sizing};
use super::{
    Binding, CompiledProgram, NamedDescriptor, Place, Plan, Program, Step, Trial, Weight, WeightSource,
};
use crate::graph::{Constant, Port};
use crate::kernel::primitive::{NodeId, Primitive};

struct Linker<'a> {
    plan: &'a Plan<'a>,
    lowered: &'a Lowered,
    /// For each constant node, a hash of all that it is computed from.
    keys: Vec<u128>,
    /// The buffer and offset of each stored node that has been placed so far.
    places: FxHashMap<NodeId, (Place, u64)>,
    weights: Vec<Weight>,
    /// The weight that holds each distinct uniform buffer.
    uniforms: FxHashMap<Vec<u32>, usize>,
}

pub(super) fn link(plan: &Plan, Generated { dispatches, modules, sizes }: Generated) -> CompiledProgram {
    let (network, lowered) = (plan.rewritten.network, &plan.lowered);
    let mut places = plan.scratch.places.clone();
    places.extend(plan.ports.iter().map(|(&id, &place)| (id, (place, 0))));
    let (weights, uniforms) = Default::default();
    let mut linker = Linker { plan, lowered, keys: keys(lowered), places, weights, uniforms };
    let (once, each): (Vec<&GeneratedDispatch>, Vec<&GeneratedDispatch>) =
        dispatches.iter().partition(|dispatch| plan.runs_once(dispatch.fused));

    for writers in once.chunk_by(|a, b| a.fused.region.result == b.fused.region.result) {
        linker.compute_weight(writers);
    }
    let steps = each.iter().map(|dispatch| linker.step(dispatch)).collect();
    let trials = each.iter().enumerate().filter_map(|(step, dispatch)| {
        let Fingerprints { problem, schedule } = dispatch.trial?;
        Some(Trial { step, problem, schedule })
    });

    let named = |port: &Port| NamedDescriptor {
        name: port.name.clone(),
        descriptor: network.descriptor(port.value).clone(),
    };
    let (shaders, features) =
        modules.into_iter().map(|module| (Arc::unwrap_or_clone(module.shader), module.features)).unzip();
    let program = Program {
        inputs: network.inputs().iter().map(named).collect(),
        outputs: network.outputs().iter().map(named).collect(),
        shaders,
        weights: linker.weights,
        scratch_blocks: plan.scratch.blocks.clone(),
        steps,
        trials: trials.collect(),
    };
    let workgroups = each.iter().map(|dispatch| dispatch.needed_workgroups.clone()).collect();
    CompiledProgram { program, features, sizing: Sizing::new(network, sizes, workgroups) }
}

fn wide_hash(value: impl Hash) -> u128 {
    [0u8, 1].iter().fold(0, |wide, seed| {
        let mut hasher = DefaultHasher::new();
        (seed, &value).hash(&mut hasher);
        wide << 64 | u128::from(hasher.finish())
    })
}

fn keys(lowered: &Lowered) -> Vec<u128> {
    let mut keys = Vec::new();
    for id in lowered.graph.ids() {
        let node = &lowered.graph[id];
        let operands = || node.operands.iter().map(|id| keys[id.index()]).collect::<Vec<u128>>();
        // Small constants are hashed by content. Callers often create them anew for each graph, and a new
        // identity would stop the large weights computed from them from being shared.
        let contents = match &node.op {
            Primitive::Constant(constant) => {
                lowered.constants[constant].host_bytes().filter(|bytes| bytes.len() <= 4096)
            }
            _ => None,
        };
        let op = contents.is_none().then_some(&node.op);
        let key = lowered
            .is_constant(id)
            .then(|| wide_hash((op, contents, node.data_type, &node.shape, operands())));
        keys.push(key.unwrap_or(0));
    }
    keys
}

impl Linker<'_> {
    fn compute_weight(&mut self, writers: &[&GeneratedDispatch]) {
        // The weight's own index is known only once its steps have added the weights that they read.
        const PENDING: Place = Place::Weight(usize::MAX);
        let result = writers[0].fused.region.result;
        self.places.insert(result, (PENDING, 0));
        let mut steps: Vec<Step> = writers.iter().map(|dispatch| self.step(dispatch)).collect();
        let bindings = steps.iter_mut().flat_map(|step| &mut step.bindings);
        bindings
            .filter(|binding| binding.place == PENDING)
            .for_each(|own| own.place = Place::Weight(self.weights.len()));
        self.add_weight(result, WeightSource::Computed(steps));
    }

    fn add_weight(&mut self, id: NodeId, source: WeightSource) {
        self.places.insert(id, (Place::Weight(self.weights.len()), 0));
        self.weights.push(Weight {
            byte_length: self.lowered.graph[id].bytes(),
            key: self.keys[id.index()],
            source,
        });
    }

    fn step(&mut self, dispatch: &GeneratedDispatch) -> Step {
        let GeneratedDispatch { fused, module, workgroups, cost, reads_sizes, ref uniform, .. } = *dispatch;
        let buffers = fused.region.leaves.iter().chain([&fused.region.result]);
        let mut bindings: Vec<Binding> = buffers.map(|&id| self.binding(id)).collect();
        if reads_sizes {
            bindings.push(Binding {
                place: Place::Scratch(self.plan.scratch.blocks.len()),
                offset: 0,
                size: SIZES_BYTES,
            });
        }
        if !uniform.is_empty() {
            bindings.push(self.uniform_binding(uniform.clone()));
        }
        Step { shader: module, workgroups, bindings, operators: self.plan.operators(fused), cost }
    }

    fn binding(&mut self, id: NodeId) -> Binding {
        let node = &self.lowered.graph[id];
        if let (Primitive::Constant(constant), false) = (&node.op, self.places.contains_key(&id)) {
            self.add_weight(id, WeightSource::Constant(self.lowered.constants[constant].clone()));
        }
        let (place, offset) = self.places[&id];
        Binding { place, offset, size: node.bytes() }
    }

    fn uniform_binding(&mut self, words: Vec<u32>) -> Binding {
        let size = 4 * words.len() as u64;
        let index = *self.uniforms.entry(words).or_insert_with_key(|words| {
            let source =
                WeightSource::Constant(Constant::from_bytes(bytemuck::cast_slice::<u32, u8>(words).to_vec()));
            self.weights.push(Weight { byte_length: size, key: wide_hash(words), source });
            self.weights.len() - 1
        });
        Binding { place: Place::Weight(index), offset: 0, size }
    }
}

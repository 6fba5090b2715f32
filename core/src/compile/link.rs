//! Gives every stored node a place, and makes steps of the dispatches.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use super::dispatches::{self, Dispatch};
use super::fuse::Fused;
use super::lower::Lowered;
use super::scratch::{self, Request};
use super::{Binding, NamedDescriptor, Options, Place, Program, Step, Trial, Weight, WeightSource};
use crate::graph::{Constant, Network, Operator, Port};
use crate::kernel::Target;
use crate::kernel::primitive::{Id, Op};
use crate::{Error, ErrorKind, Result};

struct Linker<'a> {
    network: &'a Network,
    lowered: &'a Lowered,
    target: &'a Target,
    /// For each constant node, a hash of all that it is computed from.
    keys: Vec<u128>,
    /// The buffer of each stored node that has been met, and its offset there.
    places: FxHashMap<Id, (Place, u64)>,

    weights: Vec<Weight>,
    parameters: FxHashMap<Vec<u32>, usize>,
}

pub(super) fn link(
    network: &Network,
    lowered: &Lowered,
    regions: &[Fused],
    ports: FxHashMap<Id, Place>,
    target: &Target,
    options: &Options,
) -> Result<Program> {
    let places = ports.into_iter().map(|(id, place)| (id, (place, 0))).collect();
    let (weights, parameters) = Default::default();
    let mut linker = Linker { network, lowered, target, keys: keys(lowered), places, weights, parameters };
    regions.iter().try_for_each(|fused| linker.check_size(fused))?;
    let (dispatches, shaders) = dispatches::generate(lowered, regions, target, options)
        .map_err(|(fused, reason)| linker.refusal(fused, reason))?;
    let (once, each): (Vec<&Dispatch>, Vec<&Dispatch>) =
        dispatches.iter().partition(|dispatch| lowered.is_constant(dispatch.fused.region.result));

    for writers in once.chunk_by(|a, b| a.fused.region.result == b.fused.region.result) {
        linker.compute_weight(writers);
    }
    let scratch_blocks = linker.place_scratch(&each);
    let steps = each.iter().map(|dispatch| linker.step(dispatch)).collect();
    let trials = each.iter().enumerate().filter_map(|(step, dispatch)| {
        let &(problem, schedule) = lowered.trials.get(&dispatch.fused.region.heavy?)?;
        Some(Trial { step, problem, schedule })
    });

    let named = |port: &Port| NamedDescriptor {
        name: port.name.clone(),
        descriptor: network.descriptor(port.value).clone(),
    };
    Ok(Program {
        inputs: network.inputs().iter().map(named).collect(),
        outputs: network.outputs().iter().map(named).collect(),
        shaders,
        weights: linker.weights,
        scratch_blocks,
        steps,
        trials: trials.collect(),
    })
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
        // Small constants are often made anew for each graph, and must not keep the large from being shared.
        let contents = match &node.op {
            Op::Constant(constant) => {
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

fn is_view(operator: &Operator) -> bool {
    use Operator::*;
    matches!(
        operator,
        Reshape { .. }
            | Expand { .. }
            | Tile { .. }
            | Transpose { .. }
            | Reverse { .. }
            | Slice { .. }
            | Split { .. }
            | Pad { .. }
            | Resample2d { .. }
    )
}

impl Linker<'_> {
    fn check_size(&self, fused: &Fused) -> Result<()> {
        let (bytes, limit) = (self.lowered.graph[fused.region.result].bytes(), self.target.max_binding_bytes);
        if bytes <= limit {
            return Ok(());
        }
        Err(self.refusal(
            fused,
            format_args!("it needs an intermediate of {bytes} bytes, over the limit of {limit}"),
        ))
    }

    fn refusal(&self, fused: &Fused, reason: impl std::fmt::Display) -> Error {
        let operators = self.operators(fused).join(", ");
        Error::new(ErrorKind::Operation, format_args!("{operators} cannot run on this device: {reason}"))
    }

    fn compute_weight(&mut self, writers: &[&Dispatch]) {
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

    fn add_weight(&mut self, id: Id, source: WeightSource) {
        self.places.insert(id, (Place::Weight(self.weights.len()), 0));
        self.weights.push(Weight {
            byte_length: self.lowered.graph[id].bytes(),
            key: self.keys[id.index()],
            source,
        });
    }

    fn place_scratch(&mut self, dispatches: &[&Dispatch]) -> Vec<u64> {
        let (mut numbers, mut requests) = (FxHashMap::<Id, usize>::default(), Vec::<Request>::new());
        for (step, region) in dispatches.iter().map(|dispatch| &dispatch.fused.region).enumerate() {
            if !self.places.contains_key(&region.result) {
                numbers.entry(region.result).or_insert_with(|| {
                    requests.push(Request {
                        bytes: self.lowered.graph[region.result].bytes(),
                        steps: step..=step,
                    });
                    requests.len() - 1
                });
            }
            for &number in region.leaves.iter().chain([&region.result]).filter_map(|id| numbers.get(id)) {
                requests[number].steps = *requests[number].steps.start()..=step;
            }
        }
        let plan = scratch::plan(&requests, self.target);
        let place = |number: usize| (Place::Scratch(plan.places[number].0), plan.places[number].1);
        self.places.extend(numbers.into_iter().map(|(id, number)| (id, place(number))));
        plan.blocks
    }

    fn step(&mut self, dispatch: &Dispatch) -> Step {
        let Dispatch { fused, shader, workgroups, cost, ref parameters } = *dispatch;
        let buffers = fused.region.leaves.iter().chain([&fused.region.result]);
        let mut bindings: Vec<Binding> = buffers.map(|&id| self.binding(id)).collect();
        if !parameters.is_empty() {
            bindings.push(self.parameter_binding(parameters.clone()));
        }
        Step { shader, workgroups, bindings, operators: self.operators(fused), cost }
    }

    fn binding(&mut self, id: Id) -> Binding {
        let node = &self.lowered.graph[id];
        if let (Op::Constant(constant), false) = (&node.op, self.places.contains_key(&id)) {
            self.add_weight(id, WeightSource::Constant(self.lowered.constants[constant].clone()));
        }
        let (place, offset) = self.places[&id];
        Binding { place, offset, size: node.bytes() }
    }

    fn parameter_binding(&mut self, words: Vec<u32>) -> Binding {
        let size = 4 * words.len() as u64;
        let index = *self.parameters.entry(words).or_insert_with_key(|words| {
            let source =
                WeightSource::Constant(Constant::from_bytes(bytemuck::cast_slice::<u32, u8>(words).to_vec()));
            self.weights.push(Weight { byte_length: size, key: wide_hash(words), source });
            self.weights.len() - 1
        });
        Binding { place: Place::Weight(index), offset: 0, size }
    }

    fn operators(&self, fused: &Fused) -> Vec<String> {
        let origin = |id: &Id| self.lowered.facts[id.index()].origin;
        // Several operators may share the views that they make of their operands.
        let telling = |id: &&Id| {
            !self.lowered.graph[**id].is_view() || is_view(&self.network.nodes()[origin(id)].operator)
        };
        let origins = fused.members.iter().filter(telling).map(origin);
        let absorbed =
            origins.clone().filter_map(|origin| self.lowered.absorbed.get(&origin)).flatten().copied();
        let origins = std::collections::BTreeSet::from_iter(origins.chain(absorbed));
        let nodes = origins.into_iter().map(|origin| &self.network.nodes()[origin]);
        nodes
            .filter(|node| !matches!(node.operator, Operator::Input | Operator::Constant(_)))
            .map(|node| match &node.label[..] {
                "" => node.operator.name().to_owned(),
                label => format!("{} [{label}]", node.operator.name()),
            })
            .collect()
    }
}

//! Generates each region's kernel and gives every stored node a place.

use std::hash::{DefaultHasher, Hash, Hasher};

use rustc_hash::FxHashMap;

use super::fuse::Fused;
use super::lower::Lowered;
use super::scratch::{self, Request};
use super::{Binding, NamedDescriptor, Options, Place, Program, Step, Trial, Weight, WeightSource};
use crate::graph::{Constant, Network, Operator, Port};
use crate::kernel::primitive::{Id, Op};
use crate::kernel::{self, Kernel, MAX_WORKGROUPS, Region, Shader, Target, schedule};
use crate::{Error, ErrorKind, Result};

/// Slices end between steps, so steps must be several times finer for slices to come out even.
const STEPS_PER_SLICE: u64 = 4;

struct Linker<'a> {
    network: &'a Network,
    lowered: &'a Lowered,
    target: &'a Target,
    /// For each constant node, a hash of all that it is computed from.
    keys: Vec<u128>,
    /// The buffer of each stored node that has been met, and its offset there.
    places: FxHashMap<Id, (Place, u64)>,
    shaders: FxHashMap<Shader, usize>,
    weights: Vec<Weight>,
    parameters: FxHashMap<Vec<u32>, usize>,
    trials: Vec<Trial>,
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
    let (shaders, weights, parameters, trials) = Default::default();
    let mut linker = Linker {
        network,
        lowered,
        target,
        keys: keys(lowered),
        places,
        shaders,
        weights,
        parameters,
        trials,
    };
    let (once, each): (Vec<&Fused>, Vec<&Fused>) =
        regions.iter().partition(|fused| lowered.is_constant(fused.region.result));
    regions.iter().try_for_each(|fused| linker.check_size(fused))?;

    for writers in once.chunk_by(|a, b| a.region.result == b.region.result) {
        linker.compute_weight(writers)?;
    }
    let scratch_blocks = linker.place_scratch(&each);
    let total = each.iter().fold(0u64, |total, fused| total.saturating_add(linker.cost(&fused.region)));
    let limit = match options.slice_count {
        0 | 1 => u64::MAX,
        slices => {
            (total / (STEPS_PER_SLICE * u64::from(slices))).max(schedule::Machine::of(target).dispatch as u64)
        }
    };
    let steps = linker.steps(&each, limit)?;

    let mut shaders = Vec::from_iter(linker.shaders);
    shaders.sort_by_key(|&(_, index)| index);
    let named = |port: &Port| NamedDescriptor {
        name: port.name.clone(),
        descriptor: network.descriptor(port.value).clone(),
    };
    Ok(Program {
        inputs: network.inputs().iter().map(named).collect(),
        outputs: network.outputs().iter().map(named).collect(),
        shaders: shaders.into_iter().map(|(shader, _)| shader).collect(),
        weights: linker.weights,
        scratch_blocks,
        steps,
        trials: linker.trials,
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

    fn compute_weight(&mut self, writers: &[&Fused]) -> Result<()> {
        // The weight's own index is known only once its steps have added the weights that they read.
        const PENDING: Place = Place::Weight(usize::MAX);
        let result = writers[0].region.result;
        self.places.insert(result, (PENDING, 0));
        let mut steps = self.steps(writers, u64::MAX)?;
        let bindings = steps.iter_mut().flat_map(|step| &mut step.bindings);
        bindings
            .filter(|binding| binding.place == PENDING)
            .for_each(|own| own.place = Place::Weight(self.weights.len()));
        self.add_weight(result, WeightSource::Computed(steps));
        Ok(())
    }

    fn add_weight(&mut self, id: Id, source: WeightSource) {
        self.places.insert(id, (Place::Weight(self.weights.len()), 0));
        self.weights.push(Weight {
            byte_length: self.lowered.graph[id].bytes(),
            key: self.keys[id.index()],
            source,
        });
    }

    fn place_scratch(&mut self, regions: &[&Fused]) -> Vec<u64> {
        let (mut numbers, mut requests) = (FxHashMap::<Id, usize>::default(), Vec::<Request>::new());
        for (step, Fused { region, .. }) in regions.iter().enumerate() {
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

    /// The steps of `regions`, none of which costs much more than `limit` if it can be divided.
    fn steps(&mut self, regions: &[&Fused], limit: u64) -> Result<Vec<Step>> {
        let (lowered, mut steps) = (self.lowered, Vec::new());
        for fused in regions {
            let (region, cost) = (&fused.region, self.cost(&fused.region));
            let sliced = cost > limit;
            let Kernel { shader, mut workgroups, mut parameters } =
                kernel::generate(&lowered.graph, region, self.target, sliced, |id| lowered.is_constant(id))
                    .map_err(|reason| self.refusal(fused, reason))?;
            let count = self.shaders.len();
            let shader = *self.shaders.entry(shader).or_insert(count);
            let groups = u64::from(workgroups[0]);
            let parts = if sliced {
                cost.div_ceil(limit).max(groups.div_ceil(MAX_WORKGROUPS)).min(groups)
            } else {
                1
            };
            for part in 0..parts {
                if sliced {
                    parameters[0] = (groups * part / parts) as u32;
                    workgroups[0] = (groups * (part + 1) / parts) as u32 - parameters[0];
                }
                let buffers = region.leaves.iter().chain([&region.result]);
                let mut bindings: Vec<Binding> = buffers.map(|&id| self.binding(id)).collect();
                if !parameters.is_empty() {
                    bindings.push(self.parameter_binding(parameters.clone()));
                }
                let cost = (u128::from(cost) * u128::from(workgroups[0]) / u128::from(groups)) as u64;
                if let Some(&(problem, schedule)) = region.heavy.and_then(|heavy| lowered.trials.get(&heavy))
                {
                    self.trials.push(Trial { step: steps.len(), problem, schedule });
                }
                steps.push(Step { shader, workgroups, bindings, operators: self.operators(fused), cost });
            }
        }
        Ok(steps)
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

    fn cost(&self, region: &Region) -> u64 {
        schedule::kernel_cost(&self.lowered.graph, region, self.target)
    }
}

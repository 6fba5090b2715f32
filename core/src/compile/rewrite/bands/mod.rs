//! Computes values in bands (tiles), so that large intermediate values are never stored whole.
//!
//! A *loose* value is one that is too large to be stored whole. Each value that reads a loose one, and is not
//! loose itself, is computed a band at a time. Each band computes only the parts of the loose values that it
//! needs. That work is repeated where windows overlap, or where two such values share a loose one.
//!
//! A loose value may instead be *spread*: its bands are computed once and kept in separate buffers. That
//! saves no memory, but it repeats no work, however deep the network is.

mod parts;
mod statistics;
mod strips;
mod weights;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{Operation, OperationCall, Rewritten};
use crate::graph::{Operator, Value};
use crate::kernel::primitive::count;
use parts::{Area, Part, sizes, whole};

/// The size of a band is a multiple of this, if it is large enough. All bands but the first and the last are
/// then aligned alike to the network's strides, and so share their shaders.
const ALIGNMENT: u32 = 16;
/// The most calls that banding may add. More would take too long to compile and to dispatch.
const MAX_CALLS: u64 = 20_000;

/// How finely a network is divided.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::compile) struct Bands {
    /// The bytes of the largest value that may be stored whole.
    pub whole: u64,
    /// The target size in bytes of each part of a larger value. Its readers may force larger parts.
    pub part: u64,
    /// Whether to spread the values that would otherwise be computed more than once.
    pub spreads: bool,
}

/// The error that a division would add more than [`MAX_CALLS`] calls.
pub(in crate::compile) struct TooFine;

impl Rewritten<'_> {
    /// The bytes of the largest value that is no input or output.
    pub fn largest_value(&self) -> u64 {
        let ports = self.ports();
        let values = self.calls.iter().flat_map(|call| &call.outputs).filter(|value| !ports[value.index()]);
        values.map(|&value| self.bytes(value, &self.descriptor(value).shape)).max().unwrap_or(0)
    }

    /// Estimates the time of a dispatch: the bytes that all operations produce, plus a fixed overhead for
    /// each.
    pub fn effort(&self) -> u64 {
        let values =
            self.calls.iter().flat_map(|call| &call.outputs).filter(|&&value| !self.is_constant(value));
        values.map(|&value| self.bytes(value, &self.descriptor(value).shape) + (64 << 10)).sum()
    }

    pub fn divide(&mut self, bands: Bands) -> Result<(), TooFine> {
        let binding = self.traits.target.max_binding_bytes;
        // Weights do not count against the scratch budget, so only the binding limit applies to them.
        let limit = |graph: &Self, value, own: u64| if graph.is_constant(value) { binding } else { own };
        let is_large = |graph: &Self, value| {
            graph.bytes(value, &graph.descriptor(value).shape) > limit(graph, value, bands.whole)
        };
        weights::spread(self);
        self.separate_splits();
        statistics::take_in_stages(self, is_large);

        let ports = self.ports();
        let mut loose: Vec<bool> = (0..self.value_count())
            .map(|index| !ports[index] && is_large(self, Value(index as u32)))
            .collect();
        for call in self.calls.iter().filter(|call| !parts::is_divisible(&call.operation)) {
            call.operation
                .operands()
                .iter()
                .chain(&call.outputs)
                .for_each(|value| loose[value.index()] = false);
        }
        let load = |graph: &Self, value, shape: &[u32]| {
            graph.bytes(value, shape) as f64 / limit(graph, value, bands.part) as f64
        };
        let spread = if bands.spreads { self.reused_values() } else { vec![false; loose.len()] };
        Divider { loose, spread, load: &load }.run(self, |_, _| false)
    }

    /// For each value, whether it is costly to compute and has elements that several bands may need.
    fn reused_values(&self) -> Vec<bool> {
        let mut reused: Vec<bool> = self.values.iter().map(|facts| facts.readers > 1).collect();
        for call in self.calls.iter().rev() {
            let (result, operator) = (call.outputs[0], call.operation.as_operator());
            let only_moves =
                operator.is_some_and(|own| own.is_view() || matches!(own, Operator::Concat { .. }));
            let is_elementwise = operator.is_some_and(is_activation);
            if only_moves && reused[result.index()] || !(only_moves || is_elementwise) {
                call.operation.operands().iter().for_each(|operand| reused[operand.index()] = true);
            }
            reused[result.index()] &= !only_moves && !self.is_constant(result);
        }
        reused
    }

    fn bytes(&self, value: Value, shape: &[u32]) -> u64 {
        count(shape).saturating_mul(self.stored_type(value).bits().into()).div_ceil(8)
    }

    /// Whether each value is one of the caller's tensors.
    fn ports(&self) -> Vec<bool> {
        let mut ports = vec![false; self.value_count()];
        self.network
            .inputs()
            .iter()
            .chain(self.network.outputs())
            .for_each(|port| ports[port.value.index()] = true);
        ports
    }

    /// Replaces each split by one slice per result, because banding handles only calls with a single result.
    fn separate_splits(&mut self) {
        for index in 0..self.calls.len() {
            let Some(&Operator::Split { input, axis }) = self.calls[index].operation.as_operator() else {
                continue;
            };
            let (split, mut starts) =
                (self.calls[index].clone(), vec![0; self.descriptor(input).shape.len()]);
            for (position, &value) in split.outputs.iter().enumerate() {
                let slice = Operator::Slice { input, starts: starts.clone(), strides: vec![1; starts.len()] };
                starts[axis as usize] += self.descriptor(value).shape[axis as usize];
                let call =
                    OperationCall { operation: slice.into(), outputs: [value].into(), ..split.clone() };
                if position == 0 {
                    self.calls[index] = call;
                    self.learn(index);
                } else {
                    self.calls.push(call);
                    self.learn(self.calls.len() - 1);
                }
            }
        }
        self.tidy();
    }

    /// Slices the area `wanted` out of `value`. Both areas are in the coordinates of a larger value, of which
    /// `value` contains the area `held`.
    fn crop(&mut self, value: Value, held: &Area, wanted: &Area) -> Value {
        if held == wanted {
            return value;
        }
        let first: Vec<u32> =
            held.iter().zip(wanted).map(|(held, wanted)| wanted.start - held.start).collect();
        let slice = Operator::Slice { input: value, strides: vec![1; first.len()], starts: first.clone() };
        let cropped = self.add_like(value, slice, sizes(wanted));
        self.calls.last_mut().expect("it has just been added").origins.clear();
        self.cut_sizes(cropped, value, &first);
        cropped
    }

    /// Sets the real sizes of `part`, which begins at `starts` in `whole`. A size is 0 if the part lies
    /// wholly in the padding.
    fn cut_sizes(&mut self, part: Value, whole: Value, starts: &[u32]) {
        let (Some(sizes), shape) = (self.sizes(whole), &self.descriptor(part).shape) else { return };
        let cut = |axis: usize| match &sizes[axis] {
            size if size.is_fixed() => shape[axis].into(),
            size if shape[axis] == self.descriptor(whole).shape[axis] => size.clone(),
            size => (size.clone() - starts[axis]).least(shape[axis]).greatest(0),
        };
        let sizes = (0..shape.len()).map(cut).collect();
        self.sizes.insert(part, sizes);
    }
}

struct Divider<'d, 'a> {
    loose: Vec<bool>,
    /// For each value, whether to spread it if it is loose.
    spread: Vec<bool>,
    /// Measures a part of a value, given its shape, as a fraction of the size limit.
    load: &'d dyn Fn(&Rewritten<'a>, Value, &[u32]) -> f64,
}

/// What one band computes of one value.
struct BandStep {
    value: Value,
    wanted: Area,
    part: Part,
}

/// A way to divide a value.
struct Division {
    /// The shape of a band. It differs from the value's on one axis, or on two if one is not enough.
    band: Vec<u32>,
    /// The number of steps in one band.
    steps: usize,
    /// How many times the largest part may exceed the size limit. It is 1 if all parts fit.
    excess: f64,
    /// The total number of elements that the bands compute.
    work: u64,
}

impl<'a> Divider<'_, 'a> {
    /// Divides into bands each value that reads a loose one, or for which `is_large` holds.
    fn run(
        &self,
        graph: &mut Rewritten<'a>,
        is_large: impl Fn(&Rewritten<'a>, Value) -> bool,
    ) -> Result<(), TooFine> {
        let mut added = 0u64;
        for index in 0..graph.calls.len() {
            let (root, operands) = (graph.calls[index].outputs[0], graph.calls[index].operation.operands());
            let is_divided = match self.is_loose(root) {
                true => self.spread[root.index()],
                false => operands.iter().any(|&operand| self.is_loose(operand)) || is_large(graph, root),
            };
            if !is_divided {
                continue;
            }
            let shape = graph.descriptor(root).shape.clone();
            // If the value cannot be divided, its operands are stored whole after all.
            let Some(Division { band, steps, .. }) =
                self.choose(graph, root).filter(|best| best.band != shape)
            else {
                continue;
            };
            added = added.saturating_add(band_count(&shape, &band).saturating_mul(steps as u64));
            if added > MAX_CALLS {
                return Err(TooFine);
            }
            let mut results = Vec::new();
            for area in areas(&shape, &band) {
                let (starts, own) = (area.iter().map(|range| range.start).collect(), sizes(&area));
                let steps = self.trace(graph, root, area);
                let band = write(graph, steps);
                let place = Operation::Place { band, starts, target: shape.clone() };
                results.push(if self.is_joined(graph, root) {
                    band
                } else {
                    graph.add_like(band, place, own)
                });
            }
            let axis = (0..shape.len()).find(|&axis| band[axis] < shape[axis]).expect("it is divided") as u32;
            graph.calls[index].operation = match self.is_joined(graph, root) {
                true => Operator::Concat { inputs: results, axis }.into(),
                false => Operation::Assemble(results),
            };
        }
        graph.tidy();
        Ok(())
    }

    /// Values that were added by banding are never loose.
    fn is_loose(&self, value: Value) -> bool {
        self.loose.get(value.index()) == Some(&true)
    }

    /// Whether the bands of `root` are concatenated rather than written in place. A concatenation keeps the
    /// bands of a spread value in separate buffers, and makes the writes of a weight consecutive, as linking
    /// requires.
    fn is_joined(&self, graph: &Rewritten, root: Value) -> bool {
        self.is_loose(root) || graph.is_constant(root)
    }

    /// Picks the best division of `root`. Returns `None` for a scalar.
    fn choose(&self, graph: &Rewritten<'a>, root: Value) -> Option<Division> {
        let shape = &graph.descriptor(root).shape;
        let best_within = |band: &[u32]| {
            // A spread value is not divided along an axis that varies, where its pieces would have no fixed
            // offsets.
            let axes = (0..shape.len()).filter(|&axis| {
                band[axis] == shape[axis] && !(self.is_loose(root) && graph.varies(root, axis))
            });
            let divisions = axes.map(|axis| self.division(graph, root, band, axis));
            divisions.min_by(|a, b| a.excess.total_cmp(&b.excess).then(a.work.cmp(&b.work)))
        };
        let first = best_within(shape)?;
        if first.excess <= 1.0 || self.is_joined(graph, root) {
            return Some(first);
        }
        best_within(&first.band).filter(|second| second.excess < first.excess).or(Some(first))
    }

    /// Narrows `band` along `axis` until its parts are small enough, or nearly as small as they can be.
    fn division(&self, graph: &Rewritten<'a>, root: Value, band: &[u32], axis: usize) -> Division {
        let (shape, length) = (&graph.descriptor(root).shape, band[axis]);
        let narrowed = |size: u32| [&band[..axis], &[size], &band[axis + 1..]].concat();
        let middle = |size: u32| {
            let range =
                |(length, size): (&u32, u32)| length / size / 2 * size..(length / size / 2 + 1) * size;
            self.trace(graph, root, shape.iter().zip(narrowed(size)).map(range).collect())
        };
        let load = |size: u32| {
            let loads =
                middle(size).into_iter().map(|step| (self.load)(graph, step.value, &sizes(&step.part.area)));
            loads.fold(0.0, f64::max)
        };
        let least = load(1);
        let excess = if least <= 1.0 { 1.0 } else { 1.5 * least };
        let (mut size, mut too_large) = (1, length + 1);
        while too_large - size > 1 {
            let tried = size.midpoint(too_large);
            if load(tried) <= excess {
                size = tried;
            } else {
                too_large = tried;
            }
        }
        if size < length {
            let unit = ALIGNMENT.min(1 << size.ilog2());
            size = length.div_ceil(length.div_ceil(size / unit * unit)).next_multiple_of(unit);
        }
        let (band, steps) = (narrowed(size), middle(size));
        let each: u64 = steps.iter().map(|step| count(&sizes(&step.part.area))).sum();
        Division { steps: steps.len(), excess, work: each.saturating_mul(band_count(shape, &band)), band }
    }

    /// Lists the steps that compute `area` of `root`, each before the steps that it reads.
    fn trace(&self, graph: &Rewritten, root: Value, area: Area) -> Vec<BandStep> {
        let (mut pending, mut steps) = (BTreeMap::from([(graph.producer(root), (root, area))]), Vec::new());
        while let Some((index, (value, wanted))) = pending.pop_last() {
            let part = parts::part(graph, &graph.calls[index], &wanted);
            for (operand, read) in part.operation.operands().into_iter().zip(&part.reads) {
                if self.is_loose(operand) {
                    let (_, area) = pending.entry(graph.producer(operand)).or_insert((operand, read.clone()));
                    for (own, other) in area.iter_mut().zip(read) {
                        *own = own.start.min(other.start)..own.end.max(other.end);
                    }
                }
            }
            steps.push(BandStep { value, wanted, part });
        }
        steps
    }
}

fn is_activation(operator: &Operator) -> bool {
    matches!(operator, Operator::Unary { .. } | Operator::Binary { .. } | Operator::Clamp { .. })
}

fn band_count(shape: &[u32], band: &[u32]) -> u64 {
    shape.iter().zip(band).map(|(length, &size)| u64::from(length.div_ceil(size))).product()
}

/// The area of each band, in row-major order.
fn areas(shape: &[u32], band: &[u32]) -> Vec<Area> {
    shape.iter().zip(band).fold(vec![Area::new()], |outer, (&length, &size)| {
        let ranges = (0..length).step_by(size as usize).map(|start| start..length.min(start + size));
        let extended =
            |area: &Area| Vec::from_iter(ranges.clone().map(|range| [&area[..], &[range]].concat()));
        outer.iter().flat_map(extended).collect()
    })
}

/// Adds the calls of one band, and gives its result.
fn write(graph: &mut Rewritten, steps: Vec<BandStep>) -> Value {
    let (root, mut held) = (steps[0].value, FxHashMap::<Value, (Value, Area)>::default());
    for BandStep { value, wanted, part: Part { mut operation, area, reads } } in steps.into_iter().rev() {
        for (operand, read) in operation.operands_mut().into_iter().zip(&reads) {
            let all = || (*operand, whole(&graph.descriptor(*operand).shape));
            let (source, source_area) = held.get(operand).cloned().unwrap_or_else(all);
            *operand = graph.crop(source, &source_area, read);
        }
        let computed = graph.add_like(value, operation, sizes(&area));
        graph.cut_sizes(computed, value, &Vec::from_iter(area.iter().map(|range| range.start)));
        held.insert(value, (graph.crop(computed, &area, &wanted), wanted));
    }
    held[&root].0
}

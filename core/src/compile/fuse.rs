//! Decides which nodes are kept in buffers, and so cuts the graph into kernels.
//!
//! From each node that must be stored, a region grows towards the inputs. It takes in every view, and
//! every computation that it alone reads, once per element. What it stops at must be stored in turn.
//! A node that no region reaches is dead.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::lower::Lowered;
use crate::kernel::primitive::{Func, Graph, Id, Op};
use crate::kernel::{Region, Traits, schedule};

/// The most element-wise work in one kernel, by [`weight`]. It bounds a shader's size.
const MAX_WORK: u32 = 128;

/// The most nodes that a region takes by choice. Generators recurse through them on the caller's stack.
const MAX_MEMBERS: usize = 96;

/// The longest chain of element-wise nodes that several kernels may each compute.
const MAX_REPEATED_DEPTH: u32 = 20;

/// A region, and what is known of it beyond its kernel.
pub(super) struct Fused {
    pub region: Region,
    /// The nodes that it computes.
    pub members: Vec<Id>,
}

/// The regions, each after those whose results it reads.
pub(super) fn fuse(lowered: &Lowered, traits: &Traits) -> Vec<Fused> {
    let graph = &lowered.graph;
    let mut fusion = Fusion::new(lowered, traits);
    let mut regions = Vec::new();
    for id in graph.ids().rev() {
        match graph[id].op {
            _ if !fusion.stored[id.index()] => {}
            Op::Input(_) | Op::Constant(_) => {}
            Op::Assemble => regions.extend(graph[id].operands.iter().map(|&write| fusion.grow(write, id))),
            _ => regions.push(fusion.grow(id, id)),
        }
    }
    regions.sort_by_key(|fused| fused.region.root);
    regions
}

fn weight(op: &Op) -> u32 {
    use Func::*;
    match op {
        Op::Map(Cos | Erf | Exp | ExpM1 | Gelu | Log | Pow | Sigmoid | Sin | Softplus | Tan | Tanh) => 8,
        Op::Reindex(_) => 4,
        _ => 1,
    }
}

struct Fusion<'a> {
    lowered: &'a Lowered,
    graph: &'a Graph,
    traits: &'a Traits,
    max_leaves: usize,
    stored: Vec<bool>,
    /// How many operands of live nodes, and outputs, are this node.
    readers: Vec<u32>,
    /// What this node is a view of, or else itself.
    base: Vec<Id>,
    /// The heavy node whose result flows, read once at every step, into this one.
    carried: Vec<Option<Id>>,
    /// Whether the node is a little arithmetic on single numbers and constants, such as a scale of dynamic
    /// quantisation. Its readers repeat that, which costs less than a dispatch.
    cheap: Vec<bool>,
    /// Whether the node is a little arithmetic on coordinates and sizes alone, which costs less than loading it.
    positional: Vec<bool>,
}

/// How a growing region reads a node.
#[derive(Clone, Copy)]
struct Use {
    /// The nearest node towards the root that changes coordinates; `None` at the root's own.
    frame: Option<Id>,
    readers: u32,
    /// Nothing but this region needs the nodes on the way, and all reads are in one frame.
    private: bool,
    /// An element is read many times.
    repeated: bool,
    /// The root's coordinates follow from the node's.
    invertible: bool,
}

struct Growth {
    region: Region,
    members: Vec<Id>,
    /// Operands that are yet to be taken in or made leaves. The latest goes first, after all its readers.
    pending: BTreeMap<Id, Use>,
    frames: FxHashMap<Id, Option<Id>>,
    /// The heavy node that the region has reserved itself for.
    claim: Option<Id>,
    work: u32,
}

impl<'a> Fusion<'a> {
    fn new(lowered: &'a Lowered, traits: &'a Traits) -> Self {
        let graph = &lowered.graph;
        let (mut stored, mut readers) = (vec![false; graph.len()], vec![0; graph.len()]);
        for &id in lowered.outputs.iter().chain(lowered.states.iter().map(|state| &state.commit)) {
            stored[id.index()] = true;
            readers[id.index()] += 1;
        }
        for id in graph.ids().rev() {
            if readers[id.index()] > 0 {
                graph[id].operands.iter().for_each(|operand| readers[operand.index()] += 1);
            }
        }
        let (mut base, mut carried) = (Vec::<Id>::new(), Vec::<Option<Id>>::new());
        for id in graph.ids() {
            let node = &graph[id];
            // A reader converts what it loads for nothing, so a conversion counts as a view.
            let narrows_input = node.op == Op::Map(Func::Identity)
                && matches!(graph[base[node.operands[0].index()]].op, Op::Input(_))
                && graph[node.operands[0]].data_type == graph[base[node.operands[0].index()]].data_type;
            base.push(if (node.is_view() || graph.widens(id) || narrows_input) && !stored[id.index()] {
                base[node.operands[0].index()]
            } else {
                id
            });
            let inherited = node
                .operands
                .iter()
                .filter(|id| readers[id.index()] == 1)
                .filter_map(|id| carried[id.index()]);
            carried.push(match node.op {
                _ if node.op.is_heavy() => Some(id),
                Op::Map(_) => {
                    inherited.filter(|&heavy| lowered.is_constant(heavy) == lowered.is_constant(id)).max()
                }
                _ => inherited.max().filter(|_| graph.is_invertible(id)),
            });
        }
        let mut cheap = Vec::with_capacity(graph.len());
        for id in graph.ids() {
            let (node, is_single) = (&graph[id], |id: Id| graph[base[id.index()]].count() <= 2);
            cheap.push(
                matches!(node.op, Op::Map(_))
                    && weight(&node.op) == 1
                    && carried[id.index()].is_none()
                    && lowered.facts[id.index()].map_depth <= MAX_REPEATED_DEPTH
                    && node.operands.iter().all(|&id| is_single(id) || lowered.is_constant(id)),
            );
        }
        let mut positional = Vec::<bool>::with_capacity(graph.len());
        for id in graph.ids() {
            let node = &graph[id];
            let is_slight = node.is_view() || matches!(node.op, Op::Map(_)) && weight(&node.op) == 1;
            positional.push(
                node.op.is_free()
                    || is_slight
                        && lowered.facts[id.index()].map_depth <= MAX_REPEATED_DEPTH
                        && node.operands.iter().all(|id| positional[id.index()]),
            );
        }
        let max_leaves = traits.target.max_storage_buffers.min(16) as usize - 1;
        Self { lowered, graph, traits, max_leaves, stored, readers, base, carried, cheap, positional }
    }

    fn grow(&mut self, root: Id, result: Id) -> Fused {
        let region = Region { root, result, leaves: Vec::new(), heavy: None, epilogue_views: Vec::new() };
        let (pending, frames) = Default::default();
        let mut growth = Growth { region, members: Vec::new(), pending, frames, claim: None, work: 0 };
        let invertible = !self.loops(root);
        self.take(
            &mut growth,
            root,
            Use { frame: None, readers: 0, private: true, repeated: false, invertible },
        );
        while let Some((id, mut usage)) = growth.pending.pop_last() {
            usage.private &= usage.readers == self.readers[id.index()];
            if self.belongs(&mut growth, id, usage) {
                self.take(&mut growth, id, usage);
            } else {
                self.stored[id.index()] = true;
                growth.region.leaves.push(id);
            }
        }
        Fused { region: growth.region, members: growth.members }
    }

    fn loops(&self, id: Id) -> bool {
        matches!(self.graph[id].op, Op::Map(func) if func.loops(self.graph[id].data_type))
    }

    fn belongs(&self, growth: &mut Growth, id: Id, usage: Use) -> bool {
        let node = &self.graph[id];
        if self.base[id.index()] != id {
            return true;
        }
        let own_buffer = matches!(node.op, Op::Input(_) | Op::Constant(_) | Op::Pin | Op::Assemble);
        if own_buffer || self.stored[id.index()] || self.loops(id) || !self.has_room(growth, id) {
            return false;
        }
        if self.lowered.is_constant(id) && !self.lowered.is_constant(growth.region.result) {
            return self.lowered.is_derived(id) && !node.op.is_heavy();
        }
        if self.positional[id.index()] && !self.lowered.is_constant(id) && !usage.repeated {
            return true;
        }
        if !usage.private || usage.repeated {
            return self.cheap[id.index()] && self.graph[growth.region.root].count() > node.count();
        }
        // Work that can follow a heavy node in its kernel goes there, rather than into the next one's.
        let Some(heavy) = self.carried[id.index()] else { return true };
        let free = growth.claim.is_none()
            && usage.invertible
            && growth.work <= schedule::max_epilogue_work(self.graph, &self.graph[heavy], self.traits);
        if free {
            growth.claim = Some(heavy);
        }
        growth.claim == Some(heavy) && usage.invertible
    }

    fn has_room(&self, growth: &Growth, id: Id) -> bool {
        let operands = self.graph[id].operands.iter();
        let needed = growth.region.leaves.iter().chain(growth.pending.keys()).chain(operands);
        let mut buffers: Vec<Id> =
            needed.map(|id| self.base[id.index()]).filter(|&id| !self.is_free(id)).collect();
        buffers.sort_unstable();
        buffers.dedup();
        buffers.len() <= self.max_leaves && growth.work < MAX_WORK && growth.members.len() < MAX_MEMBERS
    }

    fn is_free(&self, id: Id) -> bool {
        self.graph[id].op.is_free()
    }

    fn take(&self, growth: &mut Growth, id: Id, usage: Use) {
        let node = &self.graph[id];
        growth.members.push(id);
        growth.frames.insert(id, usage.frame);
        // What is the same for all results is worked out once in each invocation.
        let is_hoisted = node.count() == 1 && self.graph[growth.region.root].count() > 1;
        growth.work += if node.is_view() || is_hoisted { 0 } else { weight(&node.op) };
        if node.op.is_heavy() {
            growth.claim = Some(id);
            growth.region.heavy = Some(id);
            growth.region.epilogue_views =
                std::iter::successors(usage.frame, |view| growth.frames[view]).collect();
        }
        for (slot, &operand) in node.operands.iter().enumerate().filter(|(_, id)| !self.is_free(**id)) {
            let mut next = Use { readers: 1, ..usage };
            if node.op.is_heavy() || (slot == 0 && matches!(node.op, Op::Reshape | Op::Reindex(_))) {
                let source = self.graph[operand].count();
                next.frame = Some(id);
                next.invertible &= self.graph.is_invertible(id);
                next.repeated |= match node.op {
                    Op::Reindex(_) => node.count() > (source + source / 2).max(schedule::TINY),
                    Op::Contract(_) => true,
                    Op::Attend(_) => slot < 3,
                    _ => false,
                };
            }
            let merged = |known: &mut Use| {
                known.readers += 1;
                known.private &= next.private && known.frame == next.frame;
                known.repeated |= next.repeated;
                known.invertible &= next.invertible;
            };
            growth.pending.entry(operand).and_modify(merged).or_insert(next);
        }
    }
}

//! Decides which nodes are stored in buffers, and so cuts the graph into kernels.
//!
//! A region grows from each node that must be stored towards the inputs. It absorbs every view, and every
//! computation that only it reads and that it reads once per element. The nodes at which it stops must be
//! stored in turn. A node that no region reaches is dead.
//!
//! Each region has at most one heavy primitive, and binds no more buffers than the device allows.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::lower::Lowered;
use crate::kernel::primitive::{Func, NodeId, Primitive, PrimitiveGraph};
use crate::kernel::{KernelRegion, Traits, schedule};

/// The most element-wise work in one kernel, by [`weight`]. It bounds a shader's size.
const MAX_WORK: u32 = 128;

/// A region with this many nodes absorbs only views. The limit exists because generators recurse through the
/// nodes on the caller's stack.
const MAX_MEMBERS: usize = 96;

/// The longest chain of element-wise nodes that several kernels may each compute.
const MAX_REPEATED_DEPTH: u32 = 20;

/// A region together with the nodes inside it.
pub(super) struct FusedRegion {
    pub region: KernelRegion,
    /// The nodes that the region's kernel computes.
    pub members: Vec<NodeId>,
}

/// The regions, each after those whose results it reads.
pub(super) fn fuse(lowered: &Lowered, traits: &Traits) -> Vec<FusedRegion> {
    let graph = &lowered.graph;
    let mut fusion = Fusion::new(lowered, traits);
    let mut regions = Vec::new();
    for id in graph.ids().rev() {
        match graph[id].op {
            _ if !fusion.stored[id.index()] => {}
            Primitive::Input(_) | Primitive::Constant(_) => {}
            Primitive::Assemble => {
                regions.extend(graph[id].operands.iter().map(|&write| fusion.grow(write, id)))
            }
            _ => regions.push(fusion.grow(id, id)),
        }
    }
    regions.sort_by_key(|fused| fused.region.root);
    regions
}

fn weight(op: &Primitive) -> u32 {
    use Func::*;
    match op {
        Primitive::Map(
            Cos | Erf | Exp | ExpM1 | Gelu | Log | Pow | Sigmoid | Sin | Softplus | Tan | Tanh,
        ) => 8,
        Primitive::Reindex(_) => 4,
        _ => 1,
    }
}

struct Fusion<'a> {
    lowered: &'a Lowered,
    graph: &'a PrimitiveGraph,
    traits: &'a Traits,
    max_leaves: usize,
    stored: Vec<bool>,
    /// For each node, how many live nodes and graph outputs read it.
    readers: Vec<u32>,
    /// For each view, the node that it is ultimately a view of. Any other node maps to itself.
    base: Vec<NodeId>,
    /// For each node, the heavy node whose epilogue it could join: every step between the two has a single
    /// reader.
    carried: Vec<Option<NodeId>>,
    /// For each node, whether it is simple arithmetic on scalars and constants, such as a scale of dynamic
    /// quantisation. Each reader recomputes it, which costs less than a dispatch.
    cheap: Vec<bool>,
    /// For each node, whether it is simple arithmetic on coordinates and sizes alone, which is cheaper to
    /// recompute than to load.
    positional: Vec<bool>,
}

/// How a growing region reads a node.
#[derive(Clone, Copy)]
struct Use {
    /// The nearest node on the path to the root that changes coordinates. `None` if the node is read at the
    /// root's coordinates.
    frame: Option<NodeId>,
    readers: u32,
    /// Whether only this region needs the nodes on the path to the root, and all its reads use the same
    /// coordinates.
    private: bool,
    /// Whether each element is read many times.
    repeated: bool,
    /// Whether the root's coordinates can be computed from the node's.
    invertible: bool,
}

struct Growth {
    region: KernelRegion,
    members: Vec<NodeId>,
    /// The operands that have yet to be absorbed or made leaves. The highest id is taken first, so a node is
    /// decided after all its readers.
    pending: BTreeMap<NodeId, Use>,
    frames: FxHashMap<NodeId, Option<NodeId>>,
    /// The heavy node that this region contains or is going to absorb.
    claim: Option<NodeId>,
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
        let (mut base, mut carried) = (Vec::<NodeId>::new(), Vec::<Option<NodeId>>::new());
        for id in graph.ids() {
            let node = &graph[id];
            // A reader converts the type as it loads, at no cost, so a conversion counts as a view.
            let narrows_input = node.op == Primitive::Map(Func::Identity)
                && matches!(graph[base[node.operands[0].index()]].op, Primitive::Input(_))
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
                Primitive::Map(_) => {
                    inherited.filter(|&heavy| lowered.is_constant(heavy) == lowered.is_constant(id)).max()
                }
                _ => inherited.max().filter(|_| graph.is_invertible(id)),
            });
        }
        let mut cheap = Vec::with_capacity(graph.len());
        for id in graph.ids() {
            let (node, is_single) = (&graph[id], |id: NodeId| graph[base[id.index()]].count() <= 2);
            cheap.push(
                matches!(node.op, Primitive::Map(_))
                    && weight(&node.op) == 1
                    && carried[id.index()].is_none()
                    && lowered.facts[id.index()].map_depth <= MAX_REPEATED_DEPTH
                    && node.operands.iter().all(|&id| is_single(id) || lowered.is_constant(id)),
            );
        }
        let mut positional = Vec::<bool>::with_capacity(graph.len());
        for id in graph.ids() {
            let node = &graph[id];
            let is_slight = node.is_view() || matches!(node.op, Primitive::Map(_)) && weight(&node.op) == 1;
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

    fn grow(&mut self, root: NodeId, result: NodeId) -> FusedRegion {
        let region =
            KernelRegion { root, result, leaves: Vec::new(), heavy: None, epilogue_views: Vec::new() };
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
        FusedRegion { region: growth.region, members: growth.members }
    }

    fn loops(&self, id: NodeId) -> bool {
        matches!(self.graph[id].op, Primitive::Map(func) if func.loops(self.graph[id].data_type))
    }

    fn belongs(&self, growth: &mut Growth, id: NodeId, usage: Use) -> bool {
        let node = &self.graph[id];
        if self.base[id.index()] != id {
            return true;
        }
        let own_buffer = matches!(
            node.op,
            Primitive::Input(_) | Primitive::Constant(_) | Primitive::Pin | Primitive::Assemble
        );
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
        // Work that can be the epilogue of a heavy node goes there, rather than into the prologue of the next
        // kernel.
        let Some(heavy) = self.carried[id.index()] else { return true };
        let free = growth.claim.is_none()
            && usage.invertible
            && growth.work <= schedule::max_epilogue_work(self.graph, &self.graph[heavy], self.traits);
        if free {
            growth.claim = Some(heavy);
        }
        growth.claim == Some(heavy) && usage.invertible
    }

    fn has_room(&self, growth: &Growth, id: NodeId) -> bool {
        let operands = self.graph[id].operands.iter();
        let needed = growth.region.leaves.iter().chain(growth.pending.keys()).chain(operands);
        let mut buffers: Vec<NodeId> =
            needed.map(|id| self.base[id.index()]).filter(|&id| !self.is_free(id)).collect();
        buffers.sort_unstable();
        buffers.dedup();
        buffers.len() <= self.max_leaves && growth.work < MAX_WORK && growth.members.len() < MAX_MEMBERS
    }

    fn is_free(&self, id: NodeId) -> bool {
        self.graph[id].op.is_free()
    }

    fn take(&self, growth: &mut Growth, id: NodeId, usage: Use) {
        let node = &self.graph[id];
        growth.members.push(id);
        growth.frames.insert(id, usage.frame);
        // A scalar is computed once per invocation, not once per result, so it adds no work.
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
            if node.op.is_heavy()
                || (slot == 0 && matches!(node.op, Primitive::Reshape | Primitive::Reindex(_)))
            {
                let source = self.graph[operand].count();
                next.frame = Some(id);
                next.invertible &= self.graph.is_invertible(id);
                next.repeated |= match node.op {
                    Primitive::Reindex(_) => node.count() > (source + source / 2).max(schedule::TINY),
                    Primitive::Contract(_) => true,
                    Primitive::Attend(_) => slot < 3,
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

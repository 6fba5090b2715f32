//! Schedules: how each kernel family divides its work among invocations. The choice depends on the class of
//! device.
//!
//! A GPU needs many small invocations with coalesced accesses. On a software driver every load is a slow
//! gather and a barrier is slower still, so each invocation does much work and reuses what it loads.

mod attention;
mod cells;
mod cost;
mod gpu;
mod map;
mod product;
mod software;
mod team;
mod tiling;
mod window;
mod winograd;

pub(crate) use winograd::{MAX_WINOGRAD_BYTES, Winograd};

pub(crate) use attention::{AttentionTiling, Heads};
pub(crate) use cells::Cells;
pub(crate) use cost::kernel_cost;
pub(crate) use map::Transposition;
pub(crate) use product::Product;
pub(crate) use team::Team;
pub(crate) use tiling::{PanelShape, Sharing, Tiling, Unit};
pub(crate) use window::Strip;

use super::pair::Side;
use super::primitive::{
    Contraction, Overlap, Primitive, PrimitiveGraph, PrimitiveNode, count, matching_runs,
};
use super::{DeviceClass, KernelRegion, Traits};

/// Up to this many elements, a dispatch costs more than computing some of them twice.
pub(crate) const TINY: u64 = 4096;

/// Below this many results, a kernel's compile time matters more than its schedule.
const SMALL: u64 = 1024;

/// The cost of compiling one memory access on a software driver, amortised over a few thousand dispatches. It
/// stops small layers from getting large shaders.
const COMPILING: f64 = 50_000.0;
/// Like [`COMPILING`], for an access in a loop that carries many values, where register allocation dominates.
const COMPILING_IN_LOOP: f64 = 16.0 * COMPILING;

/// The results that one invocation computes along the last two axes.
pub(crate) type ResultPatch = [u32; 2];

/// How the kernel of a region divides its work. No schedule of a region changes what it reads or writes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Schedule {
    /// An invocation computes `run` neighbours.
    Map {
        run: u32,
    },
    Transpose(Transposition),
    /// An invocation, or a team of them, computes a patch of the result.
    Reduce {
        team: Team,
        patch: ResultPatch,
    },
    Slide(Strip),
    Scan,
    Normalize(Team),
    Contract(Tiling),
    Attend(Box<AttentionTiling>),
    /// An invocation takes `run` neighbouring tiles.
    Transform {
        run: u32,
    },
}

impl Schedule {
    /// Whether the device can launch its workgroups.
    pub fn fits(&self, traits: &Traits) -> bool {
        let (invocations, bytes) = match self {
            Self::Map { .. } | Self::Transpose(_) | Self::Slide(_) | Self::Scan | Self::Transform { .. } => {
                (1, 0)
            }
            Self::Reduce { team, .. } | Self::Normalize(team) => (team.size, 0),
            Self::Contract(tiling) => (tiling.invocations(), tiling.workgroup_bytes()),
            Self::Attend(tiling) => (tiling.scores.invocations(), tiling.workgroup_bytes()),
        };
        invocations <= traits.target.max_workgroup_invocations && bytes <= traits.target.max_workgroup_bytes
    }
}

/// The schedule of a region, or the problem from which its candidates are listed.
pub(crate) enum Choice {
    Settled(Schedule),
    /// There are several, which [`Product::tilings`] lists.
    Tilings(Product),
}

/// `runs_once` says that the region computes a weight.
pub(crate) fn choose(
    graph: &PrimitiveGraph,
    region: &KernelRegion,
    traits: &Traits,
    runs_once: bool,
) -> Choice {
    let Some(heavy) = region.heavy else {
        return Choice::Settled(map::choose(graph, region, traits));
    };
    let node = &graph[heavy];
    let team = |rank: usize| {
        let operand = node.operands[0];
        let (kept, folded) = graph[operand].shape.split_at(rank);
        let adjacent = graph.innermost_axis(operand).is_some_and(|axis| axis >= rank);
        Team::choose(traits, count(kept), count(folded), adjacent)
    };
    Choice::Settled(match node.op {
        Primitive::Contract(contraction) => {
            return Choice::Tilings(product(graph, region, node, contraction, traits));
        }
        Primitive::Attend(ref attention) => {
            Schedule::Attend(AttentionTiling::choose(Heads::of(graph, node), attention, traits).into())
        }
        Primitive::Reduce { overlap, .. } if overlap.is_window() => window::choose(graph, node, traits),
        Primitive::Reduce { overlap: Overlap::Halves, .. } => {
            let patch = if node.shape.len() == 1 { [1, 2] } else { [2, 1] };
            Schedule::Reduce { team: team(node.shape.len()), patch }
        }
        Primitive::Reduce { .. } => Schedule::Reduce { team: team(node.shape.len()), patch: [1, 1] },
        Primitive::Scan { .. } => Schedule::Scan,
        Primitive::Normalize(_) => Schedule::Normalize(team(1)),
        Primitive::Transform { .. } if runs_once => Schedule::Transform { run: 1 },
        Primitive::Transform { .. } => {
            Schedule::Transform { run: transform_run(traits, node.shape[node.shape.len() - 1]) }
        }
        ref light => unreachable!("{light:?} is not heavy"),
    })
}

/// The contraction of `region`, as its schedule sees it.
fn product(
    graph: &PrimitiveGraph,
    region: &KernelRegion,
    node: &PrimitiveNode,
    contraction: Contraction,
    traits: &Traits,
) -> Product {
    let product = Product::of(graph, &node.terms(), contraction, traits);
    let needed = graph.needed(region.heavy.expect("it is the region's heavy primitive"));
    let typical = contraction.needed_sides(&node.shape, &needed).map(|side| side.typical());
    Product {
        typical: (typical != product.sizes).then_some(typical),
        stored: if stored_axis(graph, region) == Some(1) { Side::Rows } else { Side::Columns },
        ..product
    }
}

/// The axis of the region's heavy primitive that the epilogue's views turn into the last axis of the stored
/// result.
fn stored_axis(graph: &PrimitiveGraph, region: &KernelRegion) -> Option<usize> {
    let last = graph[region.root].shape.iter().rposition(|&size| size > 1)?;
    region.epilogue_views.iter().rev().try_fold(last, |axis, &view| {
        let (node, source) = (&graph[view], &graph[graph[view].operands[0]]);
        match &node.op {
            Primitive::Reindex(reindex) => Some(reindex.inverse(&source.shape, &node.shape)?[axis]?.0),
            _ => {
                let runs = matching_runs(&node.shape, &source.shape);
                runs.into_iter().find(|[own, _]| own.contains(&axis)).map(|[_, theirs]| theirs.end - 1)
            }
        }
    })
}

/// How many neighbouring tiles, out of a row of `columns`, one invocation of a transform takes.
pub(crate) fn transform_run(traits: &Traits, columns: u32) -> u32 {
    if traits.pairs_words() && columns > 1 { 2 } else { 1 }
}

/// The most element-wise work, counting a transcendental function as 8, that may follow `heavy` in its
/// kernel. The shader repeats it for each of an invocation's results.
pub(crate) fn max_epilogue_work(graph: &PrimitiveGraph, heavy: &PrimitiveNode, traits: &Traits) -> u32 {
    let results = match heavy.op {
        Primitive::Reduce { overlap, .. } if overlap.is_window() => {
            match window::choose(graph, heavy, traits) {
                Schedule::Reduce { patch, .. } => count(&patch) as u32,
                _ => 16,
            }
        }
        Primitive::Reduce { .. } => 1,
        _ => 16,
    };
    if traits.class() == DeviceClass::Software { (256 / results).clamp(7, 32) } else { 32 }
}

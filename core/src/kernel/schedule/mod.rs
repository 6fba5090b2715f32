//! How each family divides its work among invocations, chosen by the class of device.
//!
//! A GPU wants many small invocations that touch memory side by side. On a software driver every
//! load is a slow gather and a barrier is slower still, so an invocation does much and reuses all it can.

mod cost;
mod team;
mod tiling;

pub(crate) use cost::kernel_cost;
pub(crate) use team::Team;
pub(crate) use tiling::{Product, Sharing, Tiling};

use super::primitive::{Graph, Node, Op, count};
use super::{DeviceClass, Region, Traits};

/// Up to this many elements, a dispatch costs more than computing some of them twice.
pub(crate) const TINY: u64 = 4096;

/// Below this many results, a kernel's compile time matters more than its schedule.
const SMALL: u64 = 1024;

/// What a software driver takes to compile the code for one of an invocation's results, spread over a
/// few hundred dispatches. It keeps small layers from getting large shaders.
const COMPILING: f64 = 300_000.0;

/// The results that one invocation computes along the last two axes.
pub(crate) type Patch = [u32; 2];

/// How the kernel of a region divides its work. No schedule of a region changes what it reads or writes.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Schedule {
    /// An invocation computes `run` neighbours.
    Map {
        run: u32,
    },
    /// An invocation, or a team of them, computes a patch of the result.
    Reduce {
        team: Team,
        patch: Patch,
    },
    Scan,
    Normalize(Team),
    Contract(Tiling),
    /// An invocation takes `run` neighbouring tiles.
    Transform {
        run: u32,
    },
}

impl Schedule {
    /// Whether the device can launch its workgroups.
    pub fn fits(&self, traits: &Traits) -> bool {
        let invocations = match self {
            Self::Map { .. } | Self::Scan | Self::Transform { .. } => 1,
            Self::Reduce { team, .. } | Self::Normalize(team) => team.size,
            Self::Contract(tiling) => tiling.threads[0] * tiling.threads[1],
        };
        invocations <= traits.target.max_workgroup_invocations
    }
}

/// What the schedule of a region follows from.
pub(crate) enum Choice {
    Settled(Schedule),
    /// There are several, which [`Product::tilings`] lists.
    Tilings(Product),
}

/// `runs_once` says that the region computes a weight.
pub(crate) fn choose(graph: &Graph, region: &Region, traits: &Traits, runs_once: bool) -> Choice {
    let Some(heavy) = region.heavy else {
        return Choice::Settled(Schedule::Map { run: map_run(traits, &graph[region.root]) });
    };
    let node = &graph[heavy];
    let team = |rank: usize| {
        let operand = node.operands[0];
        let (kept, folded) = graph[operand].shape.split_at(rank);
        let adjacent = graph.innermost_axis(operand).is_some_and(|axis| axis >= rank);
        Team::choose(traits, count(kept), count(folded), adjacent)
    };
    Choice::Settled(match node.op {
        Op::Contract(layouts) => return Choice::Tilings(Product::of(graph, &node.operands, layouts)),
        Op::Reduce { window: true, .. } => {
            Schedule::Reduce { team: Team::alone(4), patch: window_patch(graph, node, traits) }
        }
        Op::Reduce { .. } => Schedule::Reduce { team: team(node.shape.len()), patch: [1, 1] },
        Op::Scan { .. } => Schedule::Scan,
        Op::Normalize(_) => Schedule::Normalize(team(1)),
        Op::Transform(_) if runs_once => Schedule::Transform { run: 1 },
        Op::Transform(_) => {
            Schedule::Transform { run: transform_run(traits, node.shape[node.shape.len() - 1]) }
        }
        ref light => unreachable!("{light:?} is not heavy"),
    })
}

/// How many neighbours one invocation of an element-wise kernel computes: at least a whole word.
fn map_run(traits: &Traits, root: &Node) -> u32 {
    let word = (32 / root.data_type.bits()).max(1);
    let row = match root.op {
        Op::Write { .. } => root.shape.last().map_or(1, |&size| size.into()),
        _ => root.count(),
    };
    let longest = traits.machine().longest_run;
    let wide = |&run: &u32| run <= longest && root.count() >= SMALL && row.is_multiple_of(run.into());
    [8, 4, 2].into_iter().find(wide).unwrap_or(1).max(word)
}

/// The patch for a reduction whose windows overlap along the last two axes of its result.
fn window_patch(graph: &Graph, node: &Node, traits: &Traits) -> Patch {
    let (results, &[.., height, width]) = (node.count(), &node.shape[..]) else { return [1, 1] };
    let taps = count(&graph[node.operands[0]].shape[node.shape.len()..]);
    match traits.class() {
        _ if results < SMALL => [1, 1],
        DeviceClass::Gpu if results < 4 * traits.machine().busy_invocations => [1, width.min(2)],
        DeviceClass::Gpu => [1, width.min(4)],
        DeviceClass::Software => {
            // Pairs of neighbours are one access, and a patch also loads a border of two.
            let cost = |&[rows, columns]: &Patch| {
                let row = if (width | columns) % 2 == 0 { columns / 2 } else { columns };
                let each = (rows + 2) * (row + 2) + rows * row + taps.min(25) as u32;
                let planes = results / count(&[height, width]);
                let accesses = planes * count(&[height.div_ceil(rows), width.div_ceil(columns), each]);
                (accesses as f64 * traits.machine().access + f64::from(rows * columns) * 4.0 * COMPILING)
                    as u64
            };
            let patches =
                (1..=height.min(8)).flat_map(|rows| (1..=width.min(14)).map(move |columns| [rows, columns]));
            patches.filter(|patch| count(patch) * taps.min(25) <= 512).min_by_key(cost).unwrap_or([1, 1])
        }
    }
}

/// How many neighbouring tiles, out of a row of `columns`, one invocation of a transform takes.
pub(crate) fn transform_run(traits: &Traits, columns: u32) -> u32 {
    if traits.pairs_words() && columns > 1 { 2 } else { 1 }
}

/// The side of the tiles for a 3x3 convolution by Winograd's method, if it has channels enough to repay
/// the transforms. It ignores the image's size, so that every size can share the transformed weights.
pub(crate) fn winograd_tile(traits: &Traits, inputs: u32, outputs: u32) -> Option<u32> {
    let least = traits.machine().winograd_channels;
    // Larger tiles make weights four times their size, too dear in the wide layers of a network.
    (inputs.min(outputs) >= least).then_some(if count(&[inputs, outputs]) <= 128 * 128 { 4 } else { 2 })
}

/// The most element-wise work, counting a transcendental function as 8, that may follow `heavy` in its
/// kernel. The shader repeats it for each of an invocation's results.
pub(crate) fn max_epilogue_work(graph: &Graph, heavy: &Node, traits: &Traits) -> u32 {
    let results = match heavy.op {
        Op::Reduce { window: true, .. } => count(&window_patch(graph, heavy, traits)) as u32,
        Op::Reduce { .. } => 1,
        _ => 16,
    };
    if traits.class() == DeviceClass::Software { (256 / results).clamp(7, 32) } else { 32 }
}

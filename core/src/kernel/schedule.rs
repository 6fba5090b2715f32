//! How each family divides its work among invocations, chosen by the class of device.
//!
//! A GPU wants many small invocations that touch memory side by side. On a software driver every
//! load is a slow gather and a barrier is slower still, so an invocation does much and reuses all it can.

use super::primitive::{Graph, Node, Op, count};
use super::{DeviceClass, Region, Target};

/// The most elements that one invocation folds. Longer folds are split, which keeps loops short
/// enough for every driver and sums accurate.
pub(crate) const MAX_FOLD: u64 = 8192;

/// About as many invocations as keep a large GPU busy.
const GPU_INVOCATIONS: u64 = 32 << 10;

/// The invocations that share one row of a reduction or normalisation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Team {
    /// A power of two.
    pub size: u32,
    /// How many neighbours along the row a member takes at a time.
    pub run: u32,
    /// How many neighbouring members can exchange values without workgroup memory.
    pub subgroup: u32,
}

impl Team {
    pub fn alone(run: u32) -> Self {
        Self { size: 1, run, subgroup: 1 }
    }

    /// For `rows` rows of `length`. `adjacent` says that a row's elements are neighbours in memory.
    pub fn choose(target: &Target, rows: u64, length: u64, adjacent: bool) -> Self {
        let subgroup = target.subgroup_sizes.map_or(1, |(least, _)| least);
        let wanted = match target.class {
            DeviceClass::Software if length >= 64 && (adjacent || rows < 8) => subgroup.into(),
            DeviceClass::Software => 1,
            DeviceClass::Gpu if adjacent => length / 8,
            DeviceClass::Gpu => (GPU_INVOCATIONS / rows).min(length / 16),
        };
        let size = if length < 32 { 1 } else { 1 << wanted.clamp(1, 256).ilog2() };
        Self { size, run: if adjacent || size == 1 { 4 } else { 1 }, subgroup }
    }

    /// Whether a member's share of a row of `length` is short enough.
    pub fn can_walk(self, length: u64) -> bool {
        length.div_ceil(self.size.into()) <= MAX_FOLD
    }

    /// Into how many parts to cut rows of `length`, to be folded apart and then together.
    pub fn parts(self, target: &Target, rows: u64, length: u64) -> u64 {
        let share = length.div_ceil(self.size.into());
        let busy = if target.class == DeviceClass::Gpu { GPU_INVOCATIONS } else { 256 };
        let for_speed = (busy / rows.saturating_mul(self.size.into())).min(share / 128);
        for_speed.max(share.div_ceil(MAX_FOLD))
    }
}

/// How many neighbours one invocation of an element-wise kernel computes: at least a whole word.
pub(super) fn map_run(_target: &Target, root: &Node) -> u32 {
    let word = (32 / root.data_type.bits()).max(1);
    let row = match root.op {
        Op::Write { .. } => root.shape.last().map_or(1, |&size| size.into()),
        _ => root.count(),
    };
    let wide = |&run: &u32| root.count() >= 1024 && row.is_multiple_of(run.into());
    [4, 2].into_iter().find(wide).unwrap_or(1).max(word)
}

/// How many neighbouring results along a row of `width` one invocation of a small window computes.
pub(crate) fn window_run(target: &Target, results: u64, width: u32) -> u32 {
    match target.class {
        _ if results < 1024 => 1,
        DeviceClass::Gpu => {
            if results < 4 * GPU_INVOCATIONS {
                width.min(2)
            } else {
                width.min(4)
            }
        }
        DeviceClass::Software => width.div_ceil(width.div_ceil(8)),
    }
}

/// How the invocations of a contraction pass on what they load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sharing {
    None,
    /// The rows, within subgroups of exactly this size.
    Subgroup(u32),
    Workgroup,
}

/// The tiles of a contraction. Each pair is for the rows and the columns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tiling {
    /// Invocations in a workgroup.
    pub threads: [u32; 2],
    /// Results in an invocation.
    pub registers: [u32; 2],
    /// How many of an invocation's results are neighbours.
    pub runs: [u32; 2],
    /// Steps along `k` in one iteration.
    pub depth: u32,
    pub sharing: Sharing,
    /// Whether the operand's neighbours in memory lie along `k`.
    pub deep: [bool; 2],
    /// Whether the result's neighbours in memory lie along the rows.
    pub rows_adjacent: bool,
}

/// What a schedule needs to know of a contraction. Each pair is for the rows and the columns.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Product {
    pub batch: u32,
    pub sizes: [u32; 2],
    /// The terms in each result.
    pub k: u32,
    /// The size of the innermost `k` axis.
    pub depth: u32,
    /// Whether the operand is a weight, which is packed to suit the schedule.
    pub packed: [bool; 2],
    pub deep: [bool; 2],
}

impl Product {
    fn results(self) -> u64 {
        count(&[self.batch, self.sizes[0], self.sizes[1]])
    }

    /// Into how many parts to cut `k`, to be multiplied apart and then summed.
    pub fn parts(self, target: &Target) -> u32 {
        let for_speed = match target.class {
            DeviceClass::Gpu => (4 * GPU_INVOCATIONS / self.results()).min((self.k / 256).into()) as u32,
            DeviceClass::Software => 1,
        };
        for_speed.max(self.k.div_ceil(2 * MAX_FOLD as u32))
    }

    fn swapped(self) -> Self {
        let Self { sizes: [m, n], packed: [a, b], deep: [c, d], .. } = self;
        Self { sizes: [n, m], packed: [b, a], deep: [d, c], ..self }
    }
}

impl Tiling {
    /// The rows or columns of a workgroup.
    pub fn extent(&self, side: usize) -> u32 {
        self.threads[side] * self.registers[side]
    }

    /// The schedule, and whether it is for the transposed product.
    pub fn choose(target: &Target, product: Product) -> (Self, bool) {
        if target.class == DeviceClass::Gpu {
            return (Self::for_gpu(product), false);
        }
        let lanes = target.subgroup_sizes.filter(|(least, most)| least == most).map(|sizes| sizes.0);
        let candidates =
            [(product, false), (product.swapped(), true)].into_iter().flat_map(|(product, swap)| {
                Self::for_software(product, lanes, swap)
                    .map(move |tiling| (tiling.software_cost(product), tiling, swap))
            });
        let (_, tiling, swap) = candidates.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are candidates");
        (tiling, swap)
    }

    fn for_gpu(product: Product) -> Self {
        let results = product.results();
        let each = if results >= 64 * GPU_INVOCATIONS {
            8
        } else if results >= 8 * GPU_INVOCATIONS {
            4
        } else {
            2
        };
        let spans = product.sizes.map(u32::next_power_of_two);
        let registers = spans.map(|span| (span / 4).clamp(1, each));
        let rows = (spans[0] / registers[0]).min(16);
        let threads = [rows, (spans[1] / registers[1]).min(if rows < 4 { 64 } else { 16 })];
        let wide = (0..2).any(|side| threads[side] * registers[side] > 64);
        Self {
            threads,
            registers,
            runs: registers.map(|count| count.min(4)),
            depth: product.depth.next_power_of_two().min(if wide { 8 } else { 16 }).min(if rows < 4 {
                4
            } else {
                16
            }),
            sharing: if rows < 4 { Sharing::None } else { Sharing::Workgroup },
            deep: product.deep,
            rows_adjacent: false,
        }
    }

    fn for_software(product: Product, lanes: Option<u32>, swap: bool) -> impl Iterator<Item = Self> {
        let shapes =
            [1, 2, 4, 8, 16, 24, 32].into_iter().flat_map(|rows| [1, 2, 4].map(|columns| [rows, columns]));
        shapes.map(move |registers| Self {
            threads: [1, lanes.unwrap_or(8)],
            registers,
            runs: registers,
            depth: product.depth.min(2),
            sharing: lanes.filter(|lanes| registers[0] % lanes == 0).map_or(Sharing::None, Sharing::Subgroup),
            deep: product.deep,
            rows_adjacent: swap,
        })
    }

    /// In cycles for each step along `k`.
    fn software_cost(&self, product: Product) -> f64 {
        let [rows, columns] = self.registers.map(f64::from);
        let tiles: f64 =
            (0..2).map(|side| f64::from(product.sizes[side].div_ceil(self.extent(side)))).product();
        let per_row = if self.sharing == Sharing::None { 6.0 } else { 3.0 };
        tiles * (rows * per_row + columns * 25.0 + rows * columns + 10.0)
    }
}

/// The side of the tiles of results for a 3x3 convolution by Winograd's method, if that pays.
pub(crate) fn winograd_tile(
    _target: &Target,
    inputs: u32,
    [batch, outputs, height, width]: [u32; 4],
) -> Option<u32> {
    let tiles = |tile: u32| count(&[batch, height.div_ceil(tile), width.div_ceil(tile)]);
    [4, 2].into_iter().find(|&tile| inputs >= 32 && outputs >= 32 && tiles(tile) >= 16)
}

/// An estimate of a kernel's running time.
pub(crate) fn cost(graph: &Graph, region: &Region, _target: &Target) -> u64 {
    let traffic = region
        .leaves
        .iter()
        .chain([&region.root])
        .fold(0u64, |sum, &id| sum.saturating_add(graph[id].count()));
    let terms = region.heavy.map_or(0, |heavy| match &graph[heavy] {
        node @ Node { op: Op::Contract(_), .. } => {
            node.count().saturating_mul(count(&graph[node.operands[0]].shape[2..]))
        }
        node => graph[node.operands[0]].count().saturating_mul(4),
    });
    terms.saturating_add(traffic.saturating_mul(16))
}

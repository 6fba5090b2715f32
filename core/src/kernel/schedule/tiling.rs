//! Schedules for contractions. Each pair is for the rows and the columns.

use super::COMPILING;
use super::cost::access_cost;
use crate::kernel::primitive::{Graph, Id, Layout, Order, count};
use crate::kernel::{DeviceClass, Traits};

/// What a schedule needs to know of a contraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Product {
    pub batch: u32,
    pub sizes: [u32; 2],
    /// The terms in each result.
    pub k: u32,
    /// The size of the innermost `k` axis.
    pub depth: u32,
    pub orders: [Order; 2],
    /// The size of an operand's elements in memory.
    pub bits: [u32; 2],
}

/// How the invocations of a contraction pass on what they load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sharing {
    None,
    /// The rows, within subgroups of exactly this size.
    Subgroup(u32),
    Workgroup,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tiling {
    /// Invocations in a workgroup.
    pub threads: [u32; 2],
    /// Results in an invocation.
    pub registers: [u32; 2],
    /// How many of an invocation's results are neighbours.
    pub runs: [u32; 2],
    /// How many of an invocation's rows one iteration of the epilogue stores. Fewer than all make a
    /// shorter shader, but must be consecutive rows.
    pub band: u32,
    /// Steps along `k` in one iteration.
    pub depth: u32,
    pub sharing: Sharing,
    pub orders: [Order; 2],
    pub bits: [u32; 2],
    /// The tiling is for the transposed product, so the result's neighbours in memory lie along its rows.
    pub transposed: bool,
}

impl Product {
    pub fn of(graph: &Graph, operands: &[Id], layouts: [Layout; 2]) -> Self {
        let shape = &graph[operands[0]].shape;
        Self {
            batch: shape[0],
            sizes: [shape[1], graph[operands[1]].shape[1]],
            k: count(&shape[2..]) as u32,
            depth: shape[shape.len() - 1],
            orders: layouts.map(|layout| layout.order),
            bits: layouts.map(|layout| layout.bits),
        }
    }

    fn results(&self) -> u64 {
        count(&[self.batch, self.sizes[0], self.sizes[1]])
    }

    fn transposed(&self) -> Self {
        let Self { sizes: [m, n], orders: [a, b], bits: [x, y], .. } = *self;
        Self { sizes: [n, m], orders: [b, a], bits: [y, x], ..*self }
    }

    /// Into how many parts to cut `k`, to be multiplied apart and then summed.
    pub fn parts(&self, traits: &Traits) -> u32 {
        let for_speed = match traits.class() {
            DeviceClass::Gpu => {
                (4 * traits.machine().busy_invocations / self.results()).min((self.k / 256).into()) as u32
            }
            DeviceClass::Software => 1,
        };
        for_speed.max(u64::from(self.k).div_ceil(2 * traits.max_fold()) as u32)
    }

    /// The schedules that are worth trying, by their estimated cost, the cheapest first.
    pub fn tilings(&self, traits: &Traits) -> Vec<Tiling> {
        let tilings = match traits.class() {
            DeviceClass::Gpu => self.gpu_tilings(),
            DeviceClass::Software => {
                let lanes =
                    traits.target.subgroup_sizes.filter(|(least, most)| least == most).map(|sizes| sizes.0);
                [self.software_tilings(lanes, false), self.transposed().software_tilings(lanes, true)]
                    .concat()
            }
        };
        let costed = tilings.into_iter().map(|tiling| {
            let cost = tiling.cost(traits, self);
            (tiling, cost)
        });
        let mut costed: Vec<_> = costed.collect();
        costed.sort_by(|a, b| a.1.total_cmp(&b.1));
        costed.into_iter().map(|(tiling, _)| tiling).collect()
    }

    fn gpu_tilings(&self) -> Vec<Tiling> {
        let spans = self.sizes.map(u32::next_power_of_two);
        let mut tilings = Vec::new();
        for (each, side) in [([8, 8], 16), ([4, 8], 16), ([4, 4], 16), ([4, 4], 8), ([2, 2], 16), ([2, 2], 8)]
        {
            let registers = [0, 1].map(|at| (spans[at] / 4).clamp(1, each[at]));
            let threads = [0, 1].map(|at| (spans[at] / registers[at]).min(side));
            let wide = (0..2).any(|at| threads[at] * registers[at] > 64);
            let depth = self.depth.next_power_of_two().min(if wide { 8 } else { 16 });
            tilings.push(self.tiling(threads, registers, depth, Sharing::Workgroup));
        }
        // With few rows or columns there is little to share, and a barrier would only get in the way.
        if let Some(thin) = (0..2).find(|&at| self.sizes[at] <= 8) {
            if self.sizes[thin] < 4 {
                tilings.clear();
            }
            for (each, group) in [(4, 64), (1, 64)] {
                let (mut threads, mut registers) = ([1, 1], self.sizes);
                registers[1 - thin] = each.min(spans[1 - thin]);
                threads[1 - thin] = group.min(spans[1 - thin] / registers[1 - thin]);
                tilings.push(self.tiling(threads, registers, self.depth.min(4), Sharing::None));
            }
        }
        tilings.dedup();
        tilings
    }

    fn software_tilings(&self, lanes: Option<u32>, transposed: bool) -> Vec<Tiling> {
        let sliding = self.orders.iter().any(|order| matches!(order, Order::Sliding { .. }));
        // As many narrow elements along `k` as one access brings.
        let deepest =
            (0..2).filter(|&side| self.orders[side] == Order::AlongK).map(|side| 64 / self.bits[side]).max();
        let mut tilings = Vec::new();
        for rows in [1u32, 2, 3, 4, 6, 8, 12, 16, 24, 32, 40, 48, 56, 64] {
            for columns in [1, 2, 3, 4, 6, 7, 8, 16].into_iter().filter(|columns| rows * columns <= 256) {
                let depth = match deepest {
                    _ if sliding && self.depth <= 7 => self.depth,
                    Some(depth) => {
                        self.depth.min(depth).min((256u32 / (rows * columns)).next_power_of_two().max(2))
                    }
                    None => self.depth.min(2),
                };
                let shared = lanes.filter(|&lanes| rows.is_multiple_of(lanes)).map(Sharing::Subgroup);
                for sharing in shared.into_iter().chain([Sharing::None]) {
                    let tiling = self.tiling([1, lanes.unwrap_or(8)], [rows, columns], depth, sharing);
                    let band = [8, 4, 2]
                        .into_iter()
                        .find(|&band| rows.is_multiple_of(band) && (band * columns <= 16 || band == 2));
                    tilings.push(Tiling {
                        runs: [rows, columns],
                        band: band.unwrap_or(rows),
                        transposed,
                        ..tiling
                    });
                }
            }
        }
        tilings
    }

    fn tiling(&self, threads: [u32; 2], registers: [u32; 2], depth: u32, sharing: Sharing) -> Tiling {
        let runs = registers.map(|count| if count.is_multiple_of(4) { 4 } else { count });
        Tiling {
            threads,
            registers,
            runs,
            band: registers[0],
            depth,
            sharing,
            orders: self.orders,
            bits: self.bits,
            transposed: false,
        }
    }
}

impl Tiling {
    /// The rows or columns of a workgroup.
    pub fn extent(&self, side: usize) -> u32 {
        self.threads[side] * self.registers[side]
    }

    pub(super) fn cost(&self, traits: &Traits, product: &Product) -> f64 {
        let (machine, product) =
            (traits.machine(), if self.transposed { product.transposed() } else { *product });
        let tiles = [0, 1].map(|side| product.sizes[side].div_ceil(self.extent(side)));
        let groups = count(&[product.batch, tiles[0], tiles[1]]) as f64;
        let (k, invocations) = (f64::from(product.k), f64::from(self.threads[0] * self.threads[1]));
        let [rows, columns] = self.registers.map(f64::from);
        let results = rows * columns;
        if traits.class() == DeviceClass::Gpu {
            // Too few invocations leave part of the device idle.
            let busy = (groups * invocations.max(32.0)).max(traits.machine().busy_invocations as f64);
            let loads = match self.sharing {
                Sharing::Workgroup => {
                    rows + columns + 6.0 * f64::from(self.extent(0) + self.extent(1)) / invocations
                }
                _ => 4.0 * (rows + columns),
            };
            return busy * (k * (results + loads) + results * machine.access);
        }
        let element = |side: usize, run: u32| {
            product.orders[side].element_cost(traits, product.bits[side], run, self.depth)
        };
        let per_row = match self.sharing {
            Sharing::Subgroup(lanes) => element(0, self.registers[0] / lanes) / f64::from(lanes) + 1.0,
            _ => element(0, self.registers[0]) / machine.access * 12.0,
        };
        let step = rows * per_row + columns * element(1, self.registers[1]) + results + 8.0;
        let along = usize::from(!self.transposed);
        let store = access_cost(traits, (self.registers[along] | product.sizes[along]).is_multiple_of(2));
        let store = store + rows / f64::from(self.band);
        // A lone workgroup leaves a core idle.
        (groups + 0.5) * invocations * (k * step + results * store)
            + results * f64::from(self.depth + 4) / 6.0 * COMPILING
    }
}

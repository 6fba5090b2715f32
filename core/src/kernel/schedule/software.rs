//! Tilings for software drivers, which run a subgroup as the lanes of a CPU's vector registers.
//!
//! Each lane has its own columns, and all lanes share the rows. Three things cost more than a multiply-add: a
//! load, which is a gather; a broadcast; and each loop-carried variable, which the driver masks and copies in
//! every iteration. So each iteration covers many steps, and a short sum is fully unrolled.

use super::COMPILING_IN_LOOP;
use super::cells::{Cells, run_within};
use super::product::Product;
use super::tiling::{Sharing, Tiling, Unit};
use crate::kernel::Traits;
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::{Layout, MemoryOrder, count};

/// The most multiply-adds and accesses in one iteration. More would overflow the CPU's instruction cache.
const MAX_MULTIPLICATIONS: u32 = 2048;
const MAX_ACCESSES: f64 = 128.0;

const BROADCAST: f64 = 2.0;
/// A load at an address that all lanes share, with its check of the bounds.
const UNIFORM_LOAD: f64 = 12.0;
/// Extracting a narrow element and converting it.
const UNPACKING: f64 = 3.0;
/// Loading, masking and storing a sum in each iteration.
const CARRYING: f64 = 3.0;
/// Like [`CARRYING`], when all rows are multiplied together and the sums spill from registers.
const SPILLING: f64 = 12.0;
/// What an iteration and a workgroup cost if they do nothing.
const ITERATION: f64 = 40.0;
const WORKGROUP: f64 = 400.0;
/// A loop with more instructions than this runs slower, because the CPU decodes it again in each iteration.
const CACHED_INSTRUCTIONS: f64 = 4500.0;

/// The size of every subgroup, if it is known.
pub(super) fn lanes(traits: &Traits) -> Option<u32> {
    traits.target.subgroup_sizes.filter(|(least, most)| least == most).map(|(size, _)| size)
}

/// A tiling with one subgroup, in which each lane accumulates `registers`.
pub(super) fn tiling(traits: &Traits, registers: Pair<u32>, depth: u32, sharing: Sharing) -> Tiling {
    Tiling::new(Unit::Fma, Pair::new(1, lanes(traits).unwrap_or(8)), registers, depth, sharing)
}

pub(super) fn tilings(product: &Product, traits: &Traits) -> Vec<Tiling> {
    let mut tilings = Vec::new();
    for transposed in [false, true] {
        let product = &product.transposed_if(transposed);
        let is_useful = |choices: &'static [u32], size: u32| {
            choices.iter().copied().filter(move |&choice| choice < 2 * size)
        };
        for rows in is_useful(&[1, 2, 3, 4, 6, 7, 8, 12, 14, 16, 20, 24, 28, 32, 48, 64], product.sizes.rows)
        {
            for columns in is_useful(&[1, 2, 3, 4, 6, 7, 8, 16], product.sizes.columns) {
                let registers = Pair::new(rows, columns);
                let depths = depths(product).filter(|&depth| depth <= MAX_MULTIPLICATIONS / registers.area());
                for depth in depths.filter(|_| registers.area() <= 256) {
                    for sharing in lanes(traits).map(Sharing::Subgroup).into_iter().chain([Sharing::None]) {
                        let band = [8, 4, 2]
                            .into_iter()
                            .find(|&band| rows.is_multiple_of(band) && (band * columns <= 16 || band == 2));
                        let mut tiling = Tiling {
                            band: band.unwrap_or(rows),
                            transposed,
                            ..tiling(traits, registers, depth, sharing)
                        };
                        if depth == product.k {
                            tiling.passes = passes(product, &tiling, traits);
                        }
                        if Accesses::of(product, &tiling, traits).in_code() <= MAX_ACCESSES {
                            tilings.push(tiling);
                        }
                    }
                }
            }
        }
    }
    tilings
}

/// The candidates for the steps in one iteration. For sliding windows these are whole rows of taps.
fn depths(product: &Product) -> impl Iterator<Item = u32> {
    let slides =
        Side::BOTH.iter().any(|&side| matches!(product.layouts[side].order, MemoryOrder::Sliding { .. }));
    let (k, taps) = (product.k, product.depth);
    let choices = if slides { [1, 2, 3, 4, 6, taps].map(|rows| rows * taps) } else { [1, 2, 4, 8, 16, 32] };
    choices.into_iter().filter(move |&depth| depth < k).chain([k])
}

/// The most passes per workgroup that still leave several workgroups for every core.
fn passes(product: &Product, tiling: &Tiling, traits: &Traits) -> u32 {
    let tiles = tiling.workgroups(product.sizes);
    let wanted = traits.machine().busy_invocations / 16;
    let parts = wanted.div_ceil(count(&[product.batch, tiles.columns])) as u32;
    tiles.rows.div_ceil(parts.max(tiles.rows.div_ceil(256)))
}

/// The accesses of one iteration, or of the epilogue, in each invocation.
struct Accesses {
    /// Loads of the rows that are shared among the lanes.
    shared: f64,
    /// Loads of the rows in which all lanes read one address. Each costs a fraction of a gather.
    uniform: f64,
    columns: f64,
    stores: f64,
    /// The stores in the shader's text, which are fewer than `stores` if they are in a loop.
    written_stores: f64,
}

impl Accesses {
    fn of(product: &Product, tiling: &Tiling, traits: &Traits) -> Self {
        let own = |side: Side| loads(product.layouts[side], tiling.registers[side], tiling.depth, traits);
        let (shared, uniform) = match tiling.sharing {
            Sharing::Subgroup(lanes) => {
                let cells = Cells::to_broadcast(
                    traits,
                    product.layouts.rows,
                    tiling.registers.rows,
                    tiling.depth,
                    lanes,
                );
                (cells.rounds().into(), 0.0)
            }
            _ => (0.0, own(Side::Rows)),
        };
        let run = if product.stored == Side::Rows { tiling.band } else { tiling.registers.columns };
        let paired = traits.pairs_words() && (run | product.sizes[product.stored]).is_multiple_of(2);
        let stores = f64::from(tiling.registers.area()) / if paired { 2.0 } else { 1.0 };
        let written_stores = stores * f64::from(tiling.band) / f64::from(tiling.registers.rows);
        Self { shared, uniform, columns: own(Side::Columns), stores, written_stores }
    }

    fn in_code(&self) -> f64 {
        self.shared + self.uniform / 8.0 + self.columns + self.written_stores
    }
}

/// The accesses that bring `depth` steps of `run` neighbours along an operand's side.
fn loads(layout: Layout, run: u32, depth: u32, traits: &Traits) -> f64 {
    let widest = traits.access_bits() / layout.bits;
    let together = match layout.order {
        MemoryOrder::Packed | MemoryOrder::AlongSide => run_within(run, widest),
        MemoryOrder::AlongK => run_within(depth, widest),
        MemoryOrder::Sliding { stride, width, taps } if width.is_multiple_of(run) => {
            let span = (run - 1) * stride.min(taps) + taps + 1;
            let accesses = span.div_ceil(run_within(run * stride, widest.min(2))).min(run * taps);
            return f64::from(accesses * depth) / f64::from(taps);
        }
        MemoryOrder::Sliding { .. } | MemoryOrder::Scattered => 1,
    };
    f64::from(run * depth) / f64::from(together)
}

/// Estimates the time from counts of the instructions that lavapipe generates. `product` is already
/// transposed if the tiling is.
pub(super) fn cost(product: &Product, tiling: &Tiling, traits: &Traits) -> f64 {
    let (accesses, gather) = (Accesses::of(product, tiling, traits), traits.machine().access);
    let (registers, depth) = (tiling.registers.map(f64::from), f64::from(tiling.depth));
    let (sums, is_looped) = (registers.rows * registers.columns, tiling.depth < product.k);
    let unpacking = |side: Side| if product.layouts[side].bits < 32 { UNPACKING } else { 0.0 };

    let columns = accesses.columns * gather + registers.columns * depth * (1.0 + unpacking(Side::Columns));
    let rows = match tiling.sharing {
        Sharing::Subgroup(lanes) => {
            accesses.shared * gather
                + registers.rows * depth * (BROADCAST + unpacking(Side::Rows) / f64::from(lanes))
        }
        _ => accesses.uniform * UNIFORM_LOAD + registers.rows * depth * (BROADCAST + unpacking(Side::Rows)),
    };
    let carrying = if tiling.rows_together(traits) < tiling.registers.rows { CARRYING } else { SPILLING };
    let iteration = sums * depth + rows + if is_looped { columns + sums * carrying + ITERATION } else { 0.0 };
    let iteration =
        iteration * (1.0 + (iteration - CACHED_INSTRUCTIONS).max(0.0) / (3.0 * CACHED_INSTRUCTIONS));
    let bands = registers.rows / f64::from(tiling.band);
    let epilogue = accesses.stores * 1.2 * gather + bands * (sums + ITERATION);
    let pass = f64::from(product.k) / depth * iteration + epilogue;
    let workgroup = f64::from(tiling.passes) * pass + if is_looped { 0.0 } else { columns } + WORKGROUP;

    let tiles = tiling.workgroups(product.sizes);
    // The extra half accounts for the cores that idle during the last workgroup.
    let workgroups = count(&[product.batch, tiles.rows, tiles.columns]) as f64 + 0.5;
    // Each access is several branches, and every sum needs a register or a slot across all of them.
    let code = accesses.in_code() * (1.0 + sums / 128.0);
    workgroups * workgroup * f64::from(tiling.invocations()) + code * COMPILING_IN_LOOP
}

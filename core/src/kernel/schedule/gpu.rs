//! Tilings for GPUs.
//!
//! Large tiles reuse what they load, but a small product has too few of them to fill the device. Such a
//! product keeps its register tiles, and instead splits the sum among the slices of each workgroup (split-K).

use super::cells::run_within;
use super::product::Product;
use super::tiling::{Sharing, Tiling, Unit};
use crate::kernel::Traits;
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::{MemoryOrder, count};

/// A product with at most this many rows or columns is *thin*. It has few loads to share, so it uses no
/// panels.
pub(super) const THIN: u32 = 4;

/// WebGPU's default limit.
pub(super) const MAX_INVOCATIONS: u32 = 256;

/// More workgroup memory than this would leave too few workgroups resident.
const MAX_WORKGROUP_BYTES: u32 = 32 << 10;

/// The fewest steps along `k` for one slice of a workgroup, and the fewest terms for one part of a sum that
/// is split over dispatches.
const STEPS_PER_SLICE: u32 = 24;
const TERMS_PER_PART: u32 = 1024;

/// The order in which all tilings of a product sum.
#[derive(Clone, Copy)]
struct Summation {
    split: u32,
    turn: u32,
}

fn thin_side(product: &Product) -> Option<Side> {
    let least = if product.sizes.rows <= product.sizes.columns { Side::Rows } else { Side::Columns };
    Some(least).filter(|&side| product.sizes[side] <= THIN)
}

/// The invocations that the product keeps busy if its sum is not split.
fn invocations(product: &Product) -> u64 {
    match (thin_side(product), product.unit) {
        (Some(thin), _) => count(&[product.batch, product.sizes[thin.other()]]),
        (None, Unit::Matrix(matrix)) => product.results() * u64::from(matrix.subgroup_sizes.0) / (32 * 32),
        (None, _) => product.results() / 16,
    }
    .max(1)
}

fn summation(product: &Product, traits: &Traits) -> Summation {
    let wanted = traits.machine().busy_invocations.div_ceil(invocations(product)) as u32;
    let (unit, steps) = (product.unit, product.steps());
    let Some(thin) = thin_side(product) else {
        let (turn, most) = match unit {
            Unit::Matrix(_) => (unit.span(), (MAX_INVOCATIONS / unit.lanes()).min(4)),
            Unit::Fma | Unit::PackedDot => (4, 8),
        };
        let split = 1 << wanted.next_power_of_two().min(most).min(steps / STEPS_PER_SLICE).max(1).ilog2();
        return Summation { split, turn: if split > 1 { turn } else { unit.span() } };
    };
    // A thin product is bound by memory, so it needs many 128-bit loads in flight.
    let layout = product.layouts[thin.other()];
    let turn = if layout.runs_along_k(traits) { (128 / (layout.bits * unit.terms())).max(1) } else { 4 };
    let turns = steps.div_ceil(turn);
    let least = if layout.order == MemoryOrder::AlongK { 8 } else { 1 };
    let most = (2 * wanted - 1).clamp(least, 32).min(turns);
    let split =
        (most.div_ceil(2)..=most).rev().min_by_key(|&split| turns.next_multiple_of(split)).unwrap_or(1);
    Summation { split, turn }
}

/// Only a very long sum with very few results is worth a second dispatch.
pub(super) fn parts(product: &Product, traits: &Traits) -> u32 {
    let Summation { split, turn } = summation(product, traits);
    let idle = traits.machine().busy_invocations / (4 * invocations(product) * u64::from(split));
    let terms = if thin_side(product).is_some() { 64 * split * turn } else { TERMS_PER_PART };
    idle.min((product.k / terms).into()) as u32
}

pub(super) fn tilings(product: &Product, traits: &Traits) -> Vec<Tiling> {
    let summation = summation(product, traits);
    // Neighbouring invocations take neighbouring columns, so transpose to make the columns the long side or
    // the contiguous side of the result. A split sum exchanges one row of registers at a time, so it can pool
    // only along the columns.
    let pooled = product.pooled.filter(|_| summation.split > 1 && product.unit == Unit::Fma);
    let transposed = thin_side(product).map(Side::other).or(pooled).unwrap_or(product.stored) == Side::Rows;
    let product = &product.transposed_if(transposed);
    let mut tilings = match product.unit {
        _ if thin_side(product).is_some() => thin_tilings(product, summation),
        Unit::Matrix(_) => matrix_tilings(product, summation),
        Unit::Fma | Unit::PackedDot => register_tilings(product, summation),
    };
    tilings.retain(|tiling| fits(tiling, traits));
    let Summation { split, turn } = summation;
    tilings.into_iter().map(|tiling| Tiling { split, turn, transposed, ..tiling }).collect()
}

pub(super) fn workgroup_bytes(traits: &Traits) -> u32 {
    traits.target.max_workgroup_bytes.min(MAX_WORKGROUP_BYTES)
}

/// The registers in each invocation that hold sums.
pub(super) fn sums_per_invocation(tiling: &Tiling) -> u32 {
    match tiling.unit {
        Unit::Matrix(matrix) => tiling.registers.area() * matrix.size.pow(2) / matrix.subgroup_sizes.1,
        Unit::Fma | Unit::PackedDot => tiling.registers.area(),
    }
}

fn fits(tiling: &Tiling, traits: &Traits) -> bool {
    tiling.invocations() <= MAX_INVOCATIONS
        && tiling.workgroup_bytes() <= workgroup_bytes(traits)
        && (tiling.registers.area() == 1 || sums_per_invocation(tiling) <= traits.max_sums_per_invocation)
}

fn thin_tilings(product: &Product, Summation { split, turn }: Summation) -> Vec<Tiling> {
    let (Pair { rows, columns }, order) = (product.sizes, product.layouts.columns.order);
    let mut tilings = Vec::new();
    for (each, most) in [(1, 8), (1, 64), (2, 8), (2, 64), (4, 8), (4, 64)] {
        let registers = Pair::new(rows, each.min(columns.next_power_of_two()));
        let across = columns
            .div_ceil(registers.columns)
            .next_power_of_two()
            .min(most)
            .min(1 << (MAX_INVOCATIONS / split).ilog2());
        let depth = if split == 1 { turn.min(product.steps()) } else { split * turn };
        tilings.push(Tiling {
            split,
            slices_adjacent: order == MemoryOrder::AlongK,
            runs: Pair::new(rows, if order == MemoryOrder::AlongSide { registers.columns } else { 1 }),
            ..Tiling::new(product.unit, Pair::new(1, across), registers, depth, Sharing::None)
        });
    }
    tilings
}

fn register_tilings(product: &Product, Summation { split, turn }: Summation) -> Vec<Tiling> {
    const REGISTERS: [[u32; 2]; 5] = [[8, 8], [4, 8], [8, 4], [4, 4], [2, 2]];
    const MULTIPLIERS: [[u32; 2]; 7] = [[16, 16], [8, 32], [32, 8], [8, 16], [8, 8], [4, 16], [4, 8]];
    let spans = product.sizes.map(u32::next_power_of_two);
    let mut tilings = Vec::new();
    for ([rows, columns], [down, across]) in
        REGISTERS.into_iter().flat_map(|own| MULTIPLIERS.map(|all| (own, all)))
    {
        let registers = Pair::from_fn(|side| (spans[side] / 4).clamp(1, Pair::new(rows, columns)[side]));
        let multipliers =
            Pair::from_fn(|side| (spans[side] / registers[side]).min(Pair::new(down, across)[side]));
        let wide = Side::BOTH.iter().any(|&side| multipliers[side] * registers[side] > 64);
        let depth = product.steps().next_power_of_two().min(if wide { 8 } else { 16 }).max(split * turn);
        tilings.push(Tiling {
            split,
            runs: registers.map(|count| run_within(count, 4)),
            ..Tiling::new(product.unit, multipliers, registers, depth, Sharing::Workgroup)
        });
    }
    tilings
}

fn matrix_tilings(product: &Product, Summation { split, turn }: Summation) -> Vec<Tiling> {
    let (unit, span) = (product.unit, product.unit.span());
    let matrices = product.sizes.map(|size| size.div_ceil(span));
    let mut tilings = Vec::new();
    for [down, across] in [[2, 4], [4, 2], [2, 2], [1, 4], [4, 1], [1, 8], [8, 1], [1, 2], [2, 1], [1, 1]] {
        for registers in (1..=4).flat_map(|rows| (1..=4).map(move |columns| Pair::new(rows, columns))) {
            let multipliers = Pair::new(down, across);
            let depth = product.k.next_multiple_of(span).min(32).max(split * turn);
            let tiling =
                Tiling { split, ..Tiling::new(unit, multipliers, registers, depth, Sharing::Workgroup) };
            let is_used = |&side: &Side| {
                (multipliers[side] - 1) * registers[side] < matrices[side]
                    && registers[side] <= matrices[side]
            };
            let staged =
                (tiling.extent(Side::Rows) + tiling.extent(Side::Columns)) * depth / tiling.invocations();
            if Side::BOTH.iter().all(is_used) && (staged <= 32 || registers.area() == 1) {
                tilings.push(tiling);
            }
        }
    }
    tilings
}

/// Estimates the time in issue slots, of which a multiply-add takes one. `product` is already transposed if
/// the tiling is.
pub(super) fn cost(product: &Product, tiling: &Tiling, traits: &Traits) -> f64 {
    let machine = traits.machine();
    let tiles = tiling.workgroups(product.sizes);
    let groups = count(&[product.batch, tiles.rows, tiles.columns]) as f64;
    let invocations = f64::from(tiling.invocations());
    let (registers, span) = (tiling.registers.map(f64::from), f64::from(tiling.unit.span()));

    // The cost of loading one factor from a buffer: its share of an access, plus unpacking.
    let load = |side: Side| {
        let layout = product.layouts[side];
        let neighbours = match layout.order {
            _ if layout.runs_along_k(traits) => f64::from(128 / layout.bits),
            MemoryOrder::AlongSide if tiling.stages() => f64::from(128 / layout.bits),
            MemoryOrder::AlongSide => f64::from(tiling.runs[side]),
            _ => 2.0,
        };
        machine.access * f64::from(tiling.unit.terms()) / neighbours + 1.0
    };
    // What the whole workgroup does for one step.
    let multipliers = f64::from(tiling.multipliers.area());
    let (multiplying, reading) = match tiling.unit {
        Unit::Matrix(_) => (span * span / machine.matrix_speedup, span / 2.0),
        Unit::Fma | Unit::PackedDot => (1.0, 1.0),
    };
    let loading: f64 = match tiling.sharing {
        Sharing::Workgroup => {
            let staging =
                Side::BOTH.map(|side| f64::from(tiling.extent(side)) * load(side)).iter().sum::<f64>();
            staging + multipliers * reading * (registers.rows + registers.columns)
        }
        _ => multipliers * Side::BOTH.map(|side| registers[side] * load(side)).iter().sum::<f64>(),
    };
    let step = multipliers * multiplying * registers.rows * registers.columns + loading;
    let results = f64::from(tiling.extent(Side::Rows) * tiling.extent(Side::Columns));
    let steps = f64::from(product.steps().next_multiple_of(tiling.depth));
    let workgroup = steps * step + results * (machine.access / 4.0 + f64::from(2 * tiling.split));
    // Too few invocations leave part of the device idle, and a workgroup takes at least a whole subgroup.
    let occupied = (groups * invocations.max(32.0)).max(machine.busy_invocations as f64);
    workgroup / invocations * occupied
}

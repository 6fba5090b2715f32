//! What the schedule of a contraction follows from.

use super::tiling::{Tiling, Unit};
use super::{gpu, software};
use crate::graph::DataType;
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::{Graph, Id, Layout, count};
use crate::kernel::{DeviceClass, FastPath, Traits};

/// The most terms that are added one after another. Their rounding errors grow with their number.
const LONGEST_SUM: u64 = 1 << 15;

/// Float32 sums this many products of signed bytes exactly.
const EXACT_IN_FLOAT32: u32 = 1 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Product {
    pub batch: u32,
    pub sizes: Pair<u32>,
    /// The terms in each result.
    pub k: u32,
    /// The size of the innermost `k` axis.
    pub depth: u32,
    pub layouts: Pair<Layout>,
    pub unit: Unit,
    /// Whether the operands are signed bytes.
    pub integer: bool,
    /// The side along which the results are neighbours in memory.
    pub stored: Side,
}

impl Product {
    pub fn of(graph: &Graph, operands: Pair<Id>, layouts: Pair<Layout>, traits: &Traits) -> Self {
        let (shape, sizes) = (&graph[operands.rows].shape, operands.map(|id| graph[id].shape[1]));
        let (k, integer) = (count(&shape[2..]) as u32, graph[operands.rows].data_type == DataType::Int8);
        let halves = graph.holds_float16(operands.rows) && graph.holds_float16(operands.columns);
        let unit = match traits.usable_matrix_unit() {
            _ if integer && traits.has(FastPath::PackedDot) => Unit::PackedDot,
            Some(matrix) if halves && sizes.rows.min(sizes.columns) > gpu::THIN && k > 4 => {
                Unit::Matrix(matrix)
            }
            _ => Unit::Fma,
        };
        let depth = shape[shape.len() - 1];
        Self { batch: shape[0], sizes, k, depth, layouts, unit, integer, stored: Side::Columns }
    }

    pub(super) fn results(&self) -> u64 {
        count(&[self.batch, self.sizes.rows, self.sizes.columns])
    }

    pub(super) fn steps(&self) -> u32 {
        self.k.div_ceil(self.unit.terms())
    }

    pub(super) fn transposed_if(&self, transposed: bool) -> Self {
        let (sizes, layouts) = (self.sizes.swapped_if(transposed), self.layouts.swapped_if(transposed));
        Self { sizes, layouts, stored: if transposed { self.stored.other() } else { self.stored }, ..*self }
    }

    /// Into how many parts to cut `k`, to be multiplied apart and summed by another kernel.
    pub fn parts(&self, traits: &Traits) -> u32 {
        let for_speed = if traits.class() == DeviceClass::Gpu { gpu::parts(self, traits) } else { 1 };
        let longest = if self.integer && self.unit == Unit::Fma {
            EXACT_IN_FLOAT32.into()
        } else {
            (2 * traits.max_fold()).min(LONGEST_SUM)
        };
        for_speed.max(u64::from(self.k).div_ceil(longest) as u32)
    }

    /// The schedules that are worth trying, by their estimated cost, the cheapest first. All sum in one order.
    pub fn tilings(&self, traits: &Traits) -> Vec<Tiling> {
        let tilings = match traits.class() {
            DeviceClass::Gpu => gpu::tilings(self, traits),
            DeviceClass::Software => software::tilings(self, traits),
        };
        let mut costed: Vec<_> =
            tilings.into_iter().map(|tiling| (self.cost(&tiling, traits), tiling)).collect();
        costed.sort_by(|a, b| a.0.total_cmp(&b.0));
        costed.dedup();
        costed.into_iter().map(|(_, tiling)| tiling).collect()
    }

    pub(super) fn cost(&self, tiling: &Tiling, traits: &Traits) -> f64 {
        let product = self.transposed_if(tiling.transposed);
        match traits.class() {
            DeviceClass::Gpu => gpu::cost(&product, tiling, traits),
            DeviceClass::Software => software::cost(&product, tiling, traits),
        }
    }
}

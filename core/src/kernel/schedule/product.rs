//! The description of a contraction from which its schedule is chosen.

use super::tiling::{Tiling, Unit};
use super::{gpu, software};
use crate::graph::DataType;
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::{Contraction, Layout, NodeId, PrimitiveGraph, count};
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
    /// The side along which neighbours are pooled.
    pub pooled: Option<Side>,
    /// The number of pairs of operands. `k` is the total over all pairs.
    pub terms: u32,
    /// The sizes at a dispatch that is well below the bounds, if they vary.
    pub typical: Option<Pair<u32>>,
}

impl Product {
    pub fn of(
        graph: &PrimitiveGraph,
        terms: &[Pair<NodeId>],
        contraction: Contraction,
        traits: &Traits,
    ) -> Self {
        let operands = terms[0];
        let (shape, sizes) = (&graph[operands.rows].shape, operands.map(|id| graph[id].shape[1]));
        let k = terms.iter().map(|term| count(&graph[term.rows].shape[2..]) as u32).sum();
        let integer = graph[operands.rows].data_type == DataType::Int8;
        let halves = terms.iter().flat_map(|term| term.into_array()).all(|id| graph.holds_float16(id));
        let unit = match traits.usable_matrix_unit() {
            _ if integer && traits.has(FastPath::PackedDot) => Unit::PackedDot,
            Some(matrix) if halves && sizes.rows.min(sizes.columns) > gpu::THIN && k > 4 => {
                Unit::Matrix(matrix)
            }
            _ => Unit::Fma,
        };
        let depth = shape[shape.len() - 1];
        let (layouts, pooled) = (contraction.layouts, contraction.pooling.map(|pooling| pooling.side));
        let terms = terms.len() as u32;
        Self {
            batch: shape[0],
            sizes,
            k,
            depth,
            layouts,
            unit,
            integer,
            stored: Side::Columns,
            pooled,
            terms,
            typical: None,
        }
    }

    pub(super) fn results(&self) -> u64 {
        count(&[self.batch, self.sizes.rows, self.sizes.columns])
    }

    pub(super) fn steps(&self) -> u32 {
        self.k.div_ceil(self.unit.terms())
    }

    pub(super) fn transposed_if(&self, transposed: bool) -> Self {
        let (sizes, layouts) = (self.sizes.swapped_if(transposed), self.layouts.swapped_if(transposed));
        let turned = |side: Side| if transposed { side.other() } else { side };
        Self {
            sizes,
            layouts,
            stored: turned(self.stored),
            pooled: self.pooled.map(turned),
            typical: self.typical.map(|sizes| sizes.swapped_if(transposed)),
            ..*self
        }
    }

    /// Whether a tiling exists for both possible orders of the result. On a GPU there may be none that can
    /// pool.
    pub fn has_tiling(&self, traits: &Traits) -> bool {
        self.pooled.is_none()
            || traits.class() == DeviceClass::Software
            || Side::BOTH.iter().all(|&stored| !Self { stored, ..*self }.tilings(traits).is_empty())
    }

    /// The number of parts into which to split `k`. The parts are multiplied separately, and summed by
    /// another kernel.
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
        let pools = |tiling: &Tiling| {
            self.transposed_if(tiling.transposed).pooled.is_none_or(|side| tiling.can_pool(side))
        };
        let mut costed: Vec<_> =
            tilings.into_iter().filter(pools).map(|tiling| (self.cost(&tiling, traits), tiling)).collect();
        costed.sort_by(|a, b| a.0.total_cmp(&b.0));
        costed.dedup();
        costed.into_iter().map(|(_, tiling)| tiling).collect()
    }

    pub(super) fn cost(&self, tiling: &Tiling, traits: &Traits) -> f64 {
        let product = self.transposed_if(tiling.transposed);
        let cost = |sizes| match traits.class() {
            DeviceClass::Gpu => gpu::cost(&Self { sizes, ..product }, tiling, traits),
            DeviceClass::Software => software::cost(&Self { sizes, ..product }, tiling, traits),
        };
        // Give the typical size extra weight, or the time at the maximum size would decide alone.
        let Some(typical) = product.typical else { return cost(product.sizes) };
        let weight = (f64::from(product.sizes.area()) / f64::from(typical.area())).min(4.0);
        (cost(product.sizes) + weight * cost(typical)) / 2.0
    }
}

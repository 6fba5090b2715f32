//! How invocations share the work of copying a block of factors or results.

use super::PanelShape;
use super::tiling::Unit;
use crate::kernel::Traits;
use crate::kernel::pair::Pair;
use crate::kernel::primitive::{Layout, MemoryOrder};

/// A block of `extent` rows or columns by `depth` steps along `k`, divided into cells that should each be one
/// wide access. The cells are assigned to `workers` round-robin.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cells {
    extent: u32,
    depth: u32,
    /// The size of a cell.
    pub offsets: u32,
    pub steps: u32,
    /// Whether neighbouring workers take cells that are neighbours along the side, rather than along `k`.
    pub side_minor: bool,
    pub workers: u32,
}

/// The largest power of two that divides `size` and is at most `most`.
pub(super) fn run_within(size: u32, most: u32) -> u32 {
    1 << size.trailing_zeros().min(most.max(1).ilog2())
}

impl Layout {
    /// Whether the operand is contiguous along `k`, rather than along its rows or columns.
    pub(super) fn runs_along_k(self, traits: &Traits) -> bool {
        self.order == MemoryOrder::AlongK
            || self.order == MemoryOrder::Packed && traits.machine().packs_along_k
    }
}

impl Cells {
    /// For a workgroup that copies an operand to a panel.
    pub fn to_stage(traits: &Traits, layout: Layout, panel: PanelShape, workers: u32) -> Self {
        let PanelShape { extent, depth, unit } = panel;
        let share = (extent * depth).div_ceil(workers);
        // Narrow elements must be unpacked, which is too much work to leave to a few invocations.
        let widest = (128 / (layout.bits * unit.terms())).min(share.max(8));
        let (offsets, steps) = match layout.order {
            _ if layout.runs_along_k(traits) => (1, run_within(depth, widest)),
            MemoryOrder::AlongSide | MemoryOrder::Packed => {
                (run_within(extent, widest * unit.terms()).min(8), 1)
            }
            // The loads are scattered, but the writes to a matrix unit's panel can still be wide.
            _ if matches!(unit, Unit::Matrix(_)) => (1, run_within(depth, share.min(8))),
            _ => (1, 1),
        };
        Self { extent, depth, offsets, steps, side_minor: layout.order != MemoryOrder::AlongK, workers }
    }

    /// For the lanes of a subgroup that load an operand and broadcast it.
    pub fn to_broadcast(traits: &Traits, layout: Layout, extent: u32, depth: u32, workers: u32) -> Self {
        let widest = (traits.access_bits() / layout.bits).min((extent * depth).div_ceil(workers));
        let (offsets, steps) = match layout.order {
            MemoryOrder::AlongK => (1, run_within(depth, widest)),
            MemoryOrder::AlongSide | MemoryOrder::Packed => (run_within(extent, widest), 1),
            MemoryOrder::Sliding { .. } | MemoryOrder::Scattered => (1, 1),
        };
        // With the lanes along `k`, all steps of a few rows are loaded at once. Windows put the lanes along
        // the side instead, so that each tap is a constant rather than computed.
        let side_minor = matches!(layout.order, MemoryOrder::Sliding { .. } | MemoryOrder::Scattered)
            && extent.is_multiple_of(workers);
        Self { extent, depth, offsets, steps, side_minor, workers }
    }

    /// For a workgroup that stores results of `bits` each. Its offsets are rows, and its steps columns.
    pub fn to_store(size: Pair<u32>, bits: u32, workers: u32) -> Self {
        let run = size.area().div_ceil(workers).min(128 / bits).min(8).max(32 / bits);
        let steps = run_within(size.columns, run);
        Self { extent: size.rows, depth: size.columns, offsets: 1, steps, side_minor: false, workers }
    }

    /// The cells along each axis, the minor one last.
    pub fn grid(&self) -> [u32; 2] {
        let (along_side, along_k) = (self.extent / self.offsets, self.depth / self.steps);
        if self.side_minor { [along_k, along_side] } else { [along_side, along_k] }
    }

    pub fn count(&self) -> u32 {
        self.grid().iter().product()
    }

    pub fn rounds(&self) -> u32 {
        self.count().div_ceil(self.workers)
    }

    /// Returns the round and the worker that load a factor, and its position in their cell.
    pub fn find(&self, offset: u32, step: u32) -> (u32, u32, usize) {
        let (along_side, along_k) = (offset / self.offsets, step / self.steps);
        let (major, minor) = if self.side_minor { (along_k, along_side) } else { (along_side, along_k) };
        let cell = major * self.grid()[1] + minor;
        let position = offset % self.offsets * self.steps + step % self.steps;
        (cell / self.workers, cell % self.workers, position as usize)
    }
}

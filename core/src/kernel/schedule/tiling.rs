//! How a workgroup computes a tile of a product. `family/product` explains the terms.

use super::cells::run_within;
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::POOLED;
use crate::kernel::{MatrixUnit, Traits};

/// The most workgroup memory for exchanging results before they are stored.
const EXCHANGE_BYTES: u32 = 8 << 10;

/// The instruction that multiplies and adds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unit {
    /// In float32.
    Fma,
    /// Four pairs of signed bytes, into an `i32`.
    PackedDot,
    /// Square float16 matrices, into a float32 one.
    Matrix(MatrixUnit),
}

impl Unit {
    /// The terms of the sum in one step.
    pub fn terms(self) -> u32 {
        if self == Self::PackedDot { 4 } else { 1 }
    }

    /// The rows, the columns and the steps that one instruction covers.
    pub fn span(self) -> u32 {
        if let Self::Matrix(matrix) = self { matrix.size } else { 1 }
    }

    pub fn factor_type(self) -> &'static str {
        match self {
            Self::Fma => "f32",
            Self::PackedDot => "u32",
            Self::Matrix(_) => "f16",
        }
    }

    pub fn sum_type(self) -> &'static str {
        if self == Self::PackedDot { "i32" } else { "f32" }
    }

    /// The invocations that are launched for each multiplier.
    pub fn lanes(self) -> u32 {
        if let Self::Matrix(matrix) = self { matrix.subgroup_sizes.1 } else { 1 }
    }
}

/// How invocations pass on what they load.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Sharing {
    None,
    /// The rows' factors are broadcast within subgroups of exactly this size.
    Subgroup(u32),
    Workgroup,
}

/// The order of a sum, and so its result, follows from `unit`, `split` and `turn` alone.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tiling {
    pub unit: Unit,
    /// The number of slices in a workgroup, among which the sum is split.
    pub split: u32,
    /// The steps that a slice takes before the next one has its turn.
    pub turn: u32,
    /// Whether neighbouring invocations are in different slices, and so load neighbours along `k`.
    pub slices_adjacent: bool,
    /// The rows and columns of multipliers in each slice.
    pub multipliers: Pair<u32>,
    /// The rows and columns of sums that each multiplier accumulates.
    pub registers: Pair<u32>,
    /// How many of a multiplier's rows and columns are adjacent in the tile.
    pub runs: Pair<u32>,
    /// How many of an invocation's rows one iteration of the epilogue stores. Fewer than all make a
    /// shorter shader, but must be consecutive rows.
    pub band: u32,
    /// The steps along `k` in one iteration, counted over all slices.
    pub depth: u32,
    pub sharing: Sharing,
    /// The tiles, one below the other, that a workgroup computes in turn. If the whole sum is one iteration,
    /// the columns are loaded once for them all.
    pub passes: u32,
    /// The tiling is for the transposed product.
    pub transposed: bool,
}

/// Factors in workgroup memory: `depth` steps of `extent` rows or columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PanelShape {
    pub unit: Unit,
    pub extent: u32,
    pub depth: u32,
}

impl PanelShape {
    /// The strides between rows or columns, and between steps. A matrix unit's panel is contiguous along `k`,
    /// and any other along its side. Each line has 16 bytes of padding to avoid bank conflicts.
    pub fn strides(self) -> (u32, u32) {
        if let Unit::Matrix(_) = self.unit { (self.depth + 8, 1) } else { (1, self.extent + 4) }
    }

    pub fn length(self) -> u32 {
        let (offset, step) = self.strides();
        (self.extent * offset).max(self.depth * step)
    }

    pub fn bytes(self) -> u32 {
        self.length() * if let Unit::Matrix(_) = self.unit { 2 } else { 4 }
    }
}

impl Tiling {
    /// One slice and one pass, with each multiplier's sums side by side.
    pub fn new(
        unit: Unit,
        multipliers: Pair<u32>,
        registers: Pair<u32>,
        depth: u32,
        sharing: Sharing,
    ) -> Self {
        Self {
            unit,
            split: 1,
            turn: unit.span(),
            slices_adjacent: false,
            multipliers,
            registers,
            runs: registers,
            band: registers.rows,
            depth,
            sharing,
            passes: 1,
            transposed: false,
        }
    }

    /// The rows or columns of a tile.
    pub fn extent(&self, side: Side) -> u32 {
        self.multipliers[side] * self.registers[side] * self.unit.span()
    }

    pub fn invocations(&self) -> u32 {
        self.multipliers.area() * self.split * self.unit.lanes()
    }

    /// The workgroups along each side of a result of `sizes`.
    pub fn workgroups(&self, sizes: Pair<u32>) -> Pair<u32> {
        Pair::new(
            sizes.rows.div_ceil(self.extent(Side::Rows) * self.passes),
            sizes.columns.div_ceil(self.extent(Side::Columns)),
        )
    }

    /// How many of a multiplier's rows complete all steps of an iteration before the next rows start. Each
    /// such group gets its own branch, since the driver would otherwise interleave them all.
    pub fn rows_together(&self, traits: &Traits) -> u32 {
        match traits.machine().sums_in_registers {
            Some(sums) if self.depth >= 4 => (sums / self.registers.columns).max(2),
            _ => self.registers.rows,
        }
    }

    /// Whether the factors go through workgroup memory.
    pub fn stages(&self) -> bool {
        self.sharing == Sharing::Workgroup
    }

    pub fn panel_shape(&self, side: Side, depth: u32) -> PanelShape {
        PanelShape { unit: self.unit, extent: self.extent(side), depth }
    }

    /// The bytes of the panel of `side`, if there is one.
    pub fn panel_bytes(&self, side: Side) -> u32 {
        if self.stages() { self.panel_shape(side, self.depth).bytes() } else { 0 }
    }

    /// Whether a contraction's sums must go through workgroup memory.
    pub fn exchanges(&self) -> bool {
        self.split > 1 || matches!(self.unit, Unit::Matrix(_))
    }

    /// The size of the exchange that holds `registers` of every multiplier, and its row pitch.
    pub fn exchange_shape(&self, registers: Pair<u32>) -> (Pair<u32>, u32) {
        let size = Pair::from_fn(|side| self.multipliers[side] * registers[side] * self.unit.span());
        (size, size.columns + 4)
    }

    pub fn exchange_bytes(&self, registers: Pair<u32>) -> u32 {
        let (size, pitch) = self.exchange_shape(registers);
        4 * self.split * size.rows * pitch
    }

    /// The registers that a contraction exchanges at a time: one row, as wide as there is room for.
    pub fn exchanged_registers(&self) -> Pair<u32> {
        let column_bytes = 4 * self.split * self.multipliers.area() * self.unit.span().pow(2);
        Pair::new(1, run_within(self.registers.columns, EXCHANGE_BYTES / column_bytes))
    }

    /// Whether the sums that are stored together along `side` are whole windows of a pooling.
    pub fn can_pool(&self, side: Side) -> bool {
        let stored = Pair::new(self.band, self.registers.columns);
        let together = if self.exchanges() { self.exchanged_registers() } else { stored };
        [together, self.runs]
            .iter()
            .all(|registers| (registers[side] * self.unit.span()).is_multiple_of(POOLED))
    }

    /// The workgroup memory of a contraction.
    pub fn workgroup_bytes(&self) -> u32 {
        let exchange = if self.exchanges() { self.exchange_bytes(self.exchanged_registers()) } else { 0 };
        Side::BOTH.map(|side| self.panel_bytes(side)).iter().sum::<u32>() + exchange
    }
}

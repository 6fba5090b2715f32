//! Combines updates that have the same target, for scatters with a reduction.
//!
//! The updates are sorted by target and folded in that order. Atomics would save the sort, but their order
//! changes from run to run, and they have neither floats nor 64 bits.

use webnn_core::graph::{BinaryOp, Number, ReduceOp};

use super::indexing::scatter_along;
use super::sort::{Order, first_positions};
use crate::fault::Result;
use crate::tensor::Tensor;

/// How many neighbours one level of a scan folds.
const BLOCK: i64 = 8;

/// How updates are combined: as a reduction, as a binary operator, and the identity element of both.
#[derive(Clone, Copy)]
pub struct Fold {
    pub reduce: ReduceOp,
    pub combine: BinaryOp,
    pub identity: Number,
}

/// Updates, grouped by the row that they go to.
pub struct Groups<'g> {
    /// The updates' positions, in the order of their targets.
    order: Tensor<'g>,
    targets: Tensor<'g>,
    /// For each row, where its last update is in that order, or -1.
    ends: Tensor<'g>,
}

impl<'g> Groups<'g> {
    /// `targets` is a vector of int32, each below `rows`.
    pub fn new(targets: Tensor<'g>, rows: i64) -> Result<Self> {
        let (count, emitter) = (targets.count(), targets.emitter());
        let order = first_positions(targets.unsqueeze(0)?, count, Order::Ascending)?.flatten()?;
        let targets = targets.gather(0, order)?;
        // An update that is not the last of its group is scattered to a spare row, which is then dropped.
        let places = targets.replace(targets.equal(targets.pad_axis(0, [-1, 1], -1.0)?)?, rows)?;
        let none = emitter.filled(order.element_type(), &[rows + 1], -1.0)?;
        let ends = scatter_along(none, 0, places, emitter.positions(count, 1)?)?.narrow(0, 0, rows)?;
        Ok(Self { order, targets, ends })
    }

    /// Combines each row of `x` with its rows of `updates`.
    pub fn accumulate(&self, x: Tensor<'g>, updates: Tensor<'g>, fold: Fold) -> Result<Tensor<'g>> {
        let totals = scan(self.targets, updates.gather(0, self.order)?, fold)?.gather(0, self.ends)?;
        self.ends.unsqueeze(1)?.lesser(0.0)?.select(x, x.binary(fold.combine, totals)?)
    }
}

/// Folds each row of `values` with the earlier ones that have its target.
fn scan<'g>(targets: Tensor<'g>, values: Tensor<'g>, fold: Fold) -> Result<Tensor<'g>> {
    let (count, block) = (targets.count(), BLOCK.min(targets.count()));
    let (blocks, excess) = ((count + block - 1) / block, (-count).rem_euclid(block));
    let in_blocks = |x: Tensor<'g>| x.pad_axis(0, [0, excess], 0.0)?.regroup(0..1, &[blocks, block]);
    let (targets, values) = (in_blocks(targets)?, in_blocks(values)?);

    let positions = targets.emitter().positions(block, 1)?;
    let is_earlier = positions.lesser_or_equal(positions.unsqueeze(1)?)?;
    let counts = targets.unsqueeze(1)?.equal(targets.unsqueeze(2)?)?.and(is_earlier)?;
    let terms = counts.unsqueeze(3)?.select(values.unsqueeze(1)?, fold.identity)?;
    let mut totals = terms.reduce(fold.reduce, &[2], false)?;
    if blocks > 1 {
        let last_targets = targets.at(1, block - 1)?;
        let carried = scan(last_targets, totals.at(1, block - 1)?, fold)?.pad_axis(0, [1, -1], 0.0)?;
        let continues = targets.equal(last_targets.pad_axis(0, [1, -1], -1.0)?.unsqueeze(1)?)?;
        totals =
            continues.unsqueeze(2)?.select(carried.unsqueeze(1)?.binary(fold.combine, totals)?, totals)?;
    }
    totals.merge(0..2)?.narrow(0, 0, count)
}

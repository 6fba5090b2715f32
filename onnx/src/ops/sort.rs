//! A stable merge sort, of which each pass is element-wise work and gathers.

use super::indexing::{gather_elements, scatter_along};
use crate::fault::Result;
use crate::model::ElementType::Int32;
use crate::tensor::Tensor;

/// A row up to this length is sorted by counting, and a longer one starts from runs of [`FIRST_RUN`].
const COUNTED: i64 = 128;
const FIRST_RUN: i64 = 32;

#[derive(Clone, Copy)]
pub enum Order {
    Ascending,
    Descending,
}

impl Order {
    /// Whether `a` comes strictly before `b`.
    fn precedes<'g>(self, a: Tensor<'g>, b: Tensor<'g>) -> Result<Tensor<'g>> {
        match self {
            Self::Ascending => a.lesser(b),
            Self::Descending => a.greater(b),
        }
    }

    /// Pads the second axis to a multiple of `unit`, with keys that come after all others.
    fn pad(self, keys: Tensor, unit: i64) -> Result<Tensor> {
        let (lowest, highest) = keys.element_type().extremes();
        let last = if let Self::Ascending = self { highest } else { lowest };
        keys.pad_axis(1, [0, (-keys.size(1)).rem_euclid(unit)], last)
    }
}

/// The int32 positions of the first `k` of each row of a matrix, once it is sorted. No key may be NaN.
pub fn first_positions(keys: Tensor, k: i64, order: Order) -> Result<Tensor> {
    let [rows, length] = keys.sizes()?;
    if length <= COUNTED {
        return by_counting(keys, order)?.narrow(1, 0, k);
    }
    let padded = order.pad(keys, FIRST_RUN)?;
    let runs = padded.size(1) / FIRST_RUN;
    let within = by_counting(padded.reshape(&[rows * runs, FIRST_RUN])?, order)?;
    let within = within.narrow(1, 0, k.min(FIRST_RUN))?.regroup(0..1, &[rows, runs])?;

    // Both are [rows, runs, the length of a run]. Only the first `k` of a run can be among those of its row.
    let mut keys = gather_elements(padded.regroup(1..2, &[runs, FIRST_RUN])?, 2, within)?;
    let mut positions = within.add(keys.emitter().positions(runs, 2)?.mul(FIRST_RUN)?)?;
    while let [_, runs @ (2..), run] = keys.sizes()? {
        let paired = [rows, (runs + 1) / 2, 2 * run];
        let pairs = order.pad(keys, 2)?.reshape(&paired)?;
        let sources = merge(pairs, k.min(2 * run), order)?;
        keys = gather_elements(pairs, 2, sources)?;
        positions =
            gather_elements(positions.pad_axis(1, [0, runs % 2], 0.0)?.reshape(&paired)?, 2, sources)?;
    }
    positions.squeeze(1)
}

/// An element's place is the number of those that come before it, which costs the square of the length.
fn by_counting(keys: Tensor, order: Order) -> Result<Tensor> {
    let (own, other) = (keys.unsqueeze(2)?, keys.unsqueeze(1)?);
    let positions = keys.emitter().positions(keys.length(1), 1)?;
    let is_earlier = positions.lesser(positions.unsqueeze(1)?)?;
    let is_before = order.precedes(other, own)?.or(other.equal(own)?.and(is_earlier)?)?;
    let positions = positions.expand_to(&keys.lengths())?;
    scatter_along(positions, 1, is_before.cast(Int32)?.sum(&[2], false)?, positions)
}

/// Where the first `count` elements come from, if the two sorted halves of the last axis are merged.
///
/// Each result finds by a binary search how many of those before it are from the first half.
fn merge(pairs: Tensor, count: i64, order: Order) -> Result<Tensor> {
    let run = pairs.size(2) / 2;
    let place = pairs.emitter().positions(count, 1)?;
    // `last` is the index of the last element taken from the first half. The next element of the second half
    // is then at `end - last`.
    let (lowest, highest) = (place.sub(run)?.max(0.0)?.sub(1.0)?, place.min(run)?.sub(1.0)?);
    let end = place.add(run - 1)?;
    let second_is_first =
        |first, second| order.precedes(gather_elements(pairs, 2, second)?, gather_elements(pairs, 2, first)?);
    let mut last = lowest.expand(&pairs.shape_with(2, count))?;
    for bit in (0..=run.ilog2()).rev() {
        let tried = last.add(1i64 << bit)?.min(highest)?;
        last = second_is_first(tried, end.sub(tried)?)?.select(last, tried)?;
    }
    let (first, second) = (last.add(1.0)?, end.sub(last)?);
    let takes_second = second_is_first(first, second)?.and(second.lesser(2 * run)?)?.or(first.equal(run)?)?;
    takes_second.select(second, first)
}

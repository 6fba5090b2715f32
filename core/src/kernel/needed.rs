//! Describes which indices of a range a dispatch needs, when sizes vary. Skipping the others only saves time,
//! so every operation here may return a superset.

use super::primitive::count;
use crate::graph::Size;

/// A subset of `0..total`. An index is seen as a mixed-radix number, and is needed if each of `digits` is
/// below its limit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Needed {
    pub total: u64,
    /// The digits that have a limit, least significant first. The span of each divides the stride of the
    /// next, and `total`.
    pub digits: Vec<Digit>,
}

/// `index / stride % size`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Digit {
    pub stride: u64,
    pub size: u64,
    /// At most `size`.
    pub limit: Size,
}

impl Digit {
    pub fn span(&self) -> u64 {
        self.stride * self.size
    }
}

impl Needed {
    pub fn all(total: u64) -> Self {
        Self { total, digits: Vec::new() }
    }

    /// The indices below `limit`.
    pub fn below(limit: &Size, total: u64) -> Self {
        let digit = (!limit.is_fixed() && total > 1).then(|| Digit {
            stride: 1,
            size: total,
            limit: limit.least(total as i64),
        });
        Self { total, digits: digit.into_iter().collect() }
    }

    /// Combines the needed indices of each axis of a grid into the needed row-major positions.
    pub fn of_axes(axes: impl IntoIterator<Item = Self>) -> Self {
        axes.into_iter().fold(Self::all(1), |outer, Self { total, mut digits }| {
            digits.extend(
                outer
                    .digits
                    .into_iter()
                    .map(|digit| Digit { stride: digit.stride.saturating_mul(total), ..digit }),
            );
            Self { total: outer.total.saturating_mul(total), digits }
        })
    }

    /// The reverse of [`Self::of_axes`], for one axis.
    pub fn along(&self, shape: &[u32], axis: usize) -> Self {
        let (size, runs) = (u64::from(shape[axis]), self.in_runs(count(&shape[axis + 1..])));
        Self {
            total: size,
            digits: runs.digits.into_iter().filter(|digit| size.is_multiple_of(digit.span())).collect(),
        }
    }

    /// Groups the indices into runs of `length`, and returns the runs that contain a needed index.
    pub fn in_runs(&self, length: u64) -> Self {
        let total = self.total.div_ceil(length);
        let divided = |digit: &Digit| {
            if digit.stride.is_multiple_of(length) {
                return Some(Digit { stride: digit.stride / length, ..digit.clone() });
            }
            let size = digit.span().div_ceil(length);
            let is_aligned = digit.span().is_multiple_of(length) || digit.span() == self.total;
            let limit = || (digit.limit.clone() * digit.stride as i64).divided_up(length as i64);
            (is_aligned && size > 1).then(|| Digit { stride: 1, size, limit: limit() })
        };
        // A digit whose stride is not a multiple of the run becomes the lowest, and replaces those below it.
        let mut digits = Vec::new();
        for digit in self.digits.iter().filter_map(divided) {
            if digit.stride == 1 {
                digits.clear();
            }
            digits.push(digit);
        }
        Self { total, digits }
    }

    /// Divides a grid of `shape` into tiles of `extents`, and returns the tiles that contain a needed index.
    pub fn in_tiles(&self, shape: &[u32], extents: &[u32]) -> Self {
        Self::of_axes((0..shape.len()).map(|axis| self.along(shape, axis).in_runs(extents[axis].into())))
    }

    /// The same needed prefix, in a range of another `total`.
    pub fn resized(self, total: u64) -> Self {
        match self.digits.last().filter(|digit| digit.span() == self.total) {
            _ if total == self.total => self,
            Some(digit) => Self::below(&(digit.limit.clone() * digit.stride as i64), total),
            None => Self::all(total),
        }
    }

    pub fn union(&self, other: &Self) -> Self {
        let shared = |own: &Digit| {
            let other =
                other.digits.iter().find(|other| (other.stride, other.size) == (own.stride, own.size))?;
            Some(Digit { limit: own.limit.greatest(&other.limit), ..*own })
                .filter(|digit| digit.limit.is_manageable())
        };
        Self { total: self.total, digits: self.digits.iter().filter_map(shared).collect() }
    }

    /// Whether the needed indices come before all others.
    pub fn is_prefix(&self) -> bool {
        self.digits.iter().all(|digit| digit.span() == self.total)
    }

    /// How many are needed.
    pub fn count(&self) -> Size {
        let rest = self.digits.iter().fold(self.total, |rest, digit| rest / digit.size);
        Size::product(self.digits.iter().map(|digit| &digit.limit)) * rest as i64
    }

    /// The count when each dimension is a quarter of its maximum. Schedules should be fast at that size too.
    pub fn typical(&self) -> u32 {
        self.count().evaluate(&|dimension| dimension.max.div_ceil(4)).clamp(1, self.total as i64) as u32
    }
}

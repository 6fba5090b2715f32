//! What a network knows of the sizes that each dispatch gives.
//!
//! The shape in a value's descriptor is its *capacity*, for which the network is compiled. At a dispatch, the real
//! elements are the first ones along each axis, and the rest are arbitrary.

use std::collections::BTreeMap;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

use super::{Dimension, Size, Value};

/// The real sizes of a value, of which at least one is not fixed.
pub(crate) type Sizes = Arc<[Size]>;

#[derive(Clone, Debug, Default)]
pub(crate) struct Dynamics {
    pub dimensions: Vec<Dimension>,
    pub sizes: BTreeMap<Value, Sizes>,
    pub extensions: BTreeMap<Value, Extension>,
    /// The conditions, each with the result of the operator that requires it.
    pub conditions: Vec<(Value, Condition)>,
}

/// Replaces the operator of a value with behaviour that `Operator` cannot express.
#[derive(Clone, Debug)]
pub(crate) enum Extension {
    /// Replaces a `Reshape` that moves real elements relative to the padding.
    Repack,
    /// Replaces the starts of a `Slice`.
    Starts(Vec<Size>),
    /// Replaces the `Expand` of a zero with the int32 numbers `start + step * position`.
    Range { start: Size, step: i32 },
}

/// A condition on sizes that the build cannot prove, and that each dispatch checks.
#[derive(Clone, Debug)]
pub(crate) struct Condition {
    /// The operator that requires it, as `name` or `name [label]`.
    pub operator: String,
    pub what: &'static str,
    pub left: Size,
    pub relation: Relation,
    pub right: Size,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    Equal,
    AtLeast,
}

impl Relation {
    /// Whether it holds for every difference `left - right` from `low` to `high`.
    pub fn always_holds(self, low: i64, high: i64) -> bool {
        match self {
            Self::Equal => low == 0 && high == 0,
            Self::AtLeast => low >= 0,
        }
    }

    /// Whether it holds for some difference `left - right` from `low` to `high`.
    pub fn may_hold(self, low: i64, high: i64) -> bool {
        match self {
            Self::Equal => low <= 0 && high >= 0,
            Self::AtLeast => high >= 0,
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let relation = if self.relation == Relation::Equal { "must equal" } else { "must be at least" };
        write!(f, "{}, so {} {relation} {}", self.what, self.left, self.right)
    }
}

/// Splits two shapes into pairs of the shortest runs of axes that provably have equal element counts. The
/// last pair holds the remaining axes.
pub(crate) fn equal_runs(from: &[Size], to: &[Size]) -> Vec<[Range<usize>; 2]> {
    let (mut runs, mut start) = (Vec::new(), [0, 0]);
    for end in 1..=from.len() {
        let count = Size::product(&from[start[0]..end]);
        if let Some(other) =
            (start[1] + 1..=to.len()).find(|&other| Size::product(&to[start[1]..other]) == count)
        {
            runs.push([start[0]..end, start[1]..other]);
            start = [end, other];
        }
    }
    runs.push([start[0]..from.len(), start[1]..to.len()]);
    runs
}

/// Whether the real elements of these axes are contiguous, which holds if only the outermost axis varies.
pub(crate) fn is_dense(sizes: &[Size]) -> bool {
    sizes.iter().skip_while(|size| size.as_fixed() == Some(1)).skip(1).all(Size::is_fixed)
}

//! How the coordinates in one tensor follow from those in another.

use smallvec::SmallVec;

use super::primitive::count;
use crate::graph::Size;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Reindex {
    /// One for each axis of the source.
    pub axes: Vec<Axis>,
    /// The bits of the elements that fall outside an axis with [`Edge::Fill`].
    pub fill: u64,
}

/// How one coordinate in another tensor follows from a node's own coordinates.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Axis {
    Affine(AffineRule),
    /// The value of this operand, clamped to the axis; a negative one counts from the end.
    Lookup(usize),
    /// The position in a tightly packed tensor of several coordinates, outermost first. Beyond their real
    /// lengths, a read gives an arbitrary real element and a write does nothing.
    Packed(Vec<PackedAxis>),
}

/// One of the axes that are merged in a tightly packed tensor.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PackedAxis {
    pub rule: Axis,
    /// The maximum of `length`.
    pub capacity: u32,
    pub length: Size,
}

impl Axis {
    /// Whether it depends on the sizes of a dispatch.
    pub fn varies(&self) -> bool {
        matches!(
            self,
            Self::Packed(_)
                | Self::Affine(AffineRule { shift: Some(_), .. } | AffineRule { length: Some(_), .. })
        )
    }

    /// Whether coordinates beyond the end of the axis map back into it, so that several read the same
    /// element.
    pub fn repeats(&self) -> bool {
        matches!(self, Self::Affine(AffineRule { edge: Edge::Wrap | Edge::Reflect, .. }))
    }

    pub fn looks_up(&self) -> bool {
        match self {
            Self::Packed(axes) => axes.iter().any(|axis| axis.rule.looks_up()),
            rule => matches!(rule, Self::Lookup(_)),
        }
    }
}

/// `(offset + shift + Σ factor * coordinate) / divisor`, then `edge`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AffineRule {
    /// Pairs of one of the node's axes and its factor.
    pub terms: SmallVec<[(usize, i64); 2]>,
    pub offset: i64,
    /// An offset that is known only at dispatch. It is never negative.
    pub shift: Option<Size>,
    pub divisor: u32,
    pub edge: Edge,
    /// The real length of the axis, if it varies. `edge` then applies from this length on.
    pub length: Option<Size>,
}

/// What a coordinate outside the axis means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Edge {
    /// The coordinate is always inside the axis.
    Inside,
    Wrap,
    Clamp,
    Reflect,
    /// The element is the fill value. So is one for which the division leaves a remainder.
    Fill,
}

impl AffineRule {
    pub fn new(terms: &[(usize, i64)], offset: i64) -> Self {
        Self { terms: terms.into(), offset, shift: None, divisor: 1, edge: Edge::Inside, length: None }
    }

    /// The coordinate on the node's own `axis`.
    pub fn of(axis: usize) -> Self {
        Self::new(&[(axis, 1)], 0)
    }

    pub fn fixed(coordinate: i64) -> Self {
        Self::new(&[], coordinate)
    }

    pub fn edge(self, edge: Edge) -> Self {
        Self { edge, ..self }
    }

    pub fn within(self, length: Option<Size>) -> Self {
        Self { length, ..self }
    }

    pub fn shifted(self, by: &Size) -> Self {
        match by.as_fixed() {
            Some(number) => Self { offset: self.offset + number, ..self },
            None => Self { shift: Some(by.clone()), ..self },
        }
    }

    pub fn divided(self, divisor: u32) -> Self {
        Self { divisor, ..self }
    }
}

impl Reindex {
    /// Inverts a view that only permutes and crops `source`. For each axis of the node, returns the matching
    /// axis of the source and the crop's offset, or `None` for a new axis of size 1.
    pub fn inverse(&self, source: &[u32], shape: &[u32]) -> Option<Vec<Option<(usize, i64)>>> {
        let mut origins = vec![None; shape.len()];
        for (index, axis) in self.axes.iter().enumerate() {
            let Axis::Affine(AffineRule {
                terms, offset, shift: None, divisor: 1, edge: Edge::Inside, ..
            }) = axis
            else {
                return None;
            };
            match terms[..] {
                [] if source[index] == 1 => {}
                [(own, 1)] if origins[own].is_none() => origins[own] = Some((index, *offset)),
                _ => return None,
            }
        }
        origins.iter().zip(shape).all(|(origin, &size)| origin.is_some() || size == 1).then_some(origins)
    }
}

/// Splits two shapes with the same count into the shortest runs of axes that have the same count.
/// Trailing axes of size 1 belong to no run.
pub(crate) fn matching_runs(a: &[u32], b: &[u32]) -> Vec<[std::ops::Range<usize>; 2]> {
    let (mut i, mut j, mut runs) = (0, 0, Vec::new());
    while count(&a[i..]) > 1 {
        let (from_i, from_j) = (i, j);
        let (mut left, mut right) = (1u64, 1u64);
        while left == 1 || left != right {
            if left <= right {
                left *= u64::from(a[i]);
                i += 1;
            } else {
                right *= u64::from(b[j]);
                j += 1;
            }
        }
        runs.push([from_i..i, from_j..j]);
    }
    runs
}

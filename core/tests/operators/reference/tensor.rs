//! The reference's tensors, indexed by their coordinates.

use std::cmp::Ordering;

use webnn_core::graph::{DataType, Descriptor, Number};

use super::Real;
use crate::case::unpack;

#[derive(Clone, Copy, Debug)]
pub enum Element {
    Float(Real),
    Int(i128),
    /// Any value is acceptable, because it depends on a rounding or on an order that is left open.
    Unknown,
}

impl Element {
    pub fn real(self) -> Real {
        match self {
            Self::Float(real) => real,
            Self::Int(value) => Real::rounded(value as f64, if value.abs() < 1 << 53 { 0.0 } else { 1.0 }),
            Self::Unknown => Real::UNKNOWN,
        }
    }

    pub fn int(self) -> Option<i128> {
        if let Self::Int(value) = self { Some(value) } else { None }
    }

    /// As [`Real::compare`].
    pub fn compare(self, other: Self) -> Option<Option<Ordering>> {
        match (self, other) {
            (Self::Int(a), Self::Int(b)) => Some(Some(a.cmp(&b))),
            _ => self.real().compare(other.real()),
        }
    }

    pub fn accepts(self, actual: Number) -> bool {
        match self {
            Self::Float(real) => real.accepts(actual.to_f64()),
            Self::Int(value) => Self::from(actual).int() == Some(value),
            Self::Unknown => true,
        }
    }

    /// Whether a wrong result would be noticed.
    pub fn is_tight(self) -> bool {
        let Real { value, error } = self.real();
        error.is_finite() && error <= 0.01 * value.abs().max(1.0)
    }

    /// What is left of a result in `data_type`: integers wrap.
    fn narrowed(self, data_type: DataType) -> Self {
        match (self, data_type.integer_range()) {
            (Self::Int(value), Some((least, greatest))) => {
                Self::Int(value.wrapping_sub(least).rem_euclid(greatest - least + 1) + least)
            }
            (_, Some(_)) => Self::Unknown,
            (_, None) if data_type == DataType::Float16 => self.real().maybe_float16().into(),
            (_, None) => self.real().into(),
        }
    }
}

impl From<Real> for Element {
    fn from(real: Real) -> Self {
        Self::Float(real)
    }
}

impl From<Option<i128>> for Element {
    fn from(value: Option<i128>) -> Self {
        value.map_or(Self::Unknown, Self::Int)
    }
}

impl From<Number> for Element {
    fn from(number: Number) -> Self {
        match number {
            Number::Float(value) => Self::Float(Real::exact(value)),
            Number::Int(value) => Self::Int(value.into()),
            Number::Uint(value) => Self::Int(value.into()),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Tensor {
    pub shape: Vec<usize>,
    pub elements: Vec<Element>,
}

impl Tensor {
    pub fn from_bytes(descriptor: &Descriptor, bytes: &[u8]) -> Self {
        Self { shape: shape_of(descriptor), elements: unpack(descriptor, bytes).map(Element::from).collect() }
    }

    pub fn generate<E: Into<Element>>(shape: &[usize], mut f: impl FnMut(&[usize]) -> E) -> Self {
        Self { shape: shape.into(), elements: indices(shape).map(|index| f(&index).into()).collect() }
    }

    /// As [`Self::generate`] for sums of `terms` products, but of a huge number only a scattered sample.
    pub fn sample(shape: &[usize], terms: usize, f: impl Fn(&[usize]) -> Real) -> Self {
        const MOST_PRODUCTS: usize = 3_000_000;
        let count: usize = shape.iter().product();
        let (spacing, mut rng) =
            ((count * (terms + 10)).div_ceil(MOST_PRODUCTS), fastrand::Rng::with_seed(0));
        let element = |offset| match offset + 1 == count || rng.usize(..spacing) == 0 {
            true => f(&index_at(shape, offset)).into(),
            false => Element::Unknown,
        };
        Self { shape: shape.into(), elements: (0..count).map(element).collect() }
    }

    /// These elements as a result described by `descriptor`.
    pub fn stored_as(self, descriptor: &Descriptor) -> Self {
        assert_eq!(self.elements.len() as u64, descriptor.element_count());
        let elements = self.elements.into_iter().map(|element| element.narrowed(descriptor.data_type));
        Self { shape: shape_of(descriptor), elements: elements.collect() }
    }

    pub fn offset(&self, index: &[usize]) -> usize {
        assert_eq!(index.len(), self.shape.len());
        let mut offset = 0;
        for (&at, &size) in index.iter().zip(&self.shape) {
            assert!(at < size);
            offset = offset * size + at;
        }
        offset
    }

    pub fn at(&self, index: &[usize]) -> Element {
        self.elements[self.offset(index)]
    }

    pub fn real(&self, index: &[usize]) -> Real {
        self.at(index).real()
    }

    /// The element at `index` of a shape that this one broadcasts to.
    pub fn broadcast(&self, index: &[usize]) -> Element {
        let own = index[index.len() - self.shape.len()..].iter().zip(&self.shape);
        self.elements[own.fold(0, |offset, (&at, &size)| offset * size + at % size)]
    }

    /// Axis `k` of the result is axis `axes[k]` of this tensor.
    pub fn transposed(&self, axes: &[usize]) -> Self {
        Self::generate(&pick(&self.shape, axes), |index| self.at(&place(&self.shape, axes, index)))
    }

    /// Combines the elements along `axes`, which stay with a size of 1.
    pub fn reduce<E: Into<Element>>(&self, axes: &[usize], f: impl Fn(&[Element]) -> E) -> Self {
        let sizes = pick(&self.shape, axes);
        Self::generate(&place(&self.shape, axes, &vec![1; axes.len()]), |index| {
            f(&indices(&sizes).map(|inner| self.at(&place(index, axes, &inner))).collect::<Vec<_>>())
        })
    }
}

pub fn shape_of(descriptor: &Descriptor) -> Vec<usize> {
    widen(&descriptor.shape)
}

pub fn widen(values: &[u32]) -> Vec<usize> {
    values.iter().map(|&value| value as usize).collect()
}

/// The coordinates of `index` on `axes`.
pub fn pick(index: &[usize], axes: &[usize]) -> Vec<usize> {
    axes.iter().map(|&axis| index[axis]).collect()
}

/// `index` with other coordinates on `axes`.
pub fn place(index: &[usize], axes: &[usize], coordinates: &[usize]) -> Vec<usize> {
    let mut index = index.to_vec();
    axes.iter().zip(coordinates).for_each(|(&axis, &at)| index[axis] = at);
    index
}

/// Every index of `shape`, in row-major order.
pub fn indices(shape: &[usize]) -> impl Iterator<Item = Vec<usize>> {
    (0..shape.iter().product()).map(|offset| index_at(shape, offset))
}

fn index_at(shape: &[usize], mut offset: usize) -> Vec<usize> {
    let mut index = shape.to_vec();
    for at in index.iter_mut().rev() {
        (*at, offset) = (offset % *at, offset / *at);
    }
    index
}

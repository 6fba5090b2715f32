//! The two sides of a matrix product.

use std::ops::{Index, IndexMut};

/// The rows belong to the first operand of a product, and the columns to the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Side {
    Rows,
    Columns,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Rows, Self::Columns];

    pub fn other(self) -> Self {
        if self == Self::Rows { Self::Columns } else { Self::Rows }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Pair<T> {
    pub rows: T,
    pub columns: T,
}

impl<T> Pair<T> {
    pub const fn new(rows: T, columns: T) -> Self {
        Self { rows, columns }
    }

    pub fn from_fn(mut value: impl FnMut(Side) -> T) -> Self {
        Self { rows: value(Side::Rows), columns: value(Side::Columns) }
    }

    pub fn map<U>(self, mut convert: impl FnMut(T) -> U) -> Pair<U> {
        Pair { rows: convert(self.rows), columns: convert(self.columns) }
    }

    pub fn swapped_if(self, swapped: bool) -> Self {
        if swapped { Self { rows: self.columns, columns: self.rows } } else { self }
    }

    pub fn into_array(self) -> [T; 2] {
        [self.rows, self.columns]
    }
}

impl Pair<u32> {
    /// Rows times columns.
    pub fn area(self) -> u32 {
        self.rows * self.columns
    }

    /// Every place in an area of this size, row by row.
    pub fn places(self) -> impl Iterator<Item = Self> {
        (0..self.rows).flat_map(move |row| (0..self.columns).map(move |column| Self::new(row, column)))
    }
}

impl<T> Index<Side> for Pair<T> {
    type Output = T;

    fn index(&self, side: Side) -> &T {
        if side == Side::Rows { &self.rows } else { &self.columns }
    }
}

impl<T> IndexMut<Side> for Pair<T> {
    fn index_mut(&mut self, side: Side) -> &mut T {
        if side == Side::Rows { &mut self.rows } else { &mut self.columns }
    }
}

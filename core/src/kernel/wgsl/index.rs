//! Symbolic indices with known ranges.
//!
//! An index is a sum of multiples of *atoms*. Ranges let most divisions and clamps vanish, and prove
//! the remaining accesses in bounds. Shaders compute indices as wrapping `u32`, so a negative
//! coordinate is a huge one and a single comparison checks both ends of an axis.

#[cfg(test)]
mod tests;

use std::ops::{Add, Mul, Sub};

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Code, Expr, emit, wgsl};
use crate::kernel::Unsupported;
use crate::kernel::primitive::count;

/// Indices that differ only in their constant are ordered by it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Index {
    /// Sorted by atom, with no zero factor.
    terms: SmallVec<[(usize, i64); 4]>,
    constant: i64,
}

/// A non-negative value that sums cannot express.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Atom {
    Opaque(Expr, u64),
    Quotient(Index, i64),
    Remainder(Index, i64),
    /// The lesser of two, compared as `u32`.
    Least(Index, i64),
}

#[derive(Default)]
pub(super) struct Atoms {
    list: Vec<KnownAtom>,
    ids: FxHashMap<Atom, usize>,
}

#[derive(Clone)]
struct KnownAtom {
    atom: Atom,
    greatest: i64,
    /// The name that holds its value in the shader, once it has been written.
    name: Option<Expr>,
}

impl Index {
    /// Splits into an index with no constant part, and that part.
    pub fn split_constant(&self) -> (Self, i64) {
        (Self { terms: self.terms.clone(), constant: 0 }, self.constant)
    }

    /// Whether the constant part alone decides the remainder by `divisor`.
    pub fn steps_by(&self, divisor: i64) -> bool {
        self.terms.iter().all(|term| term.1 % divisor == 0)
    }

    /// Splits into `quotient * divisor + rest`, moving all that divides evenly into the quotient.
    fn split(&self, divisor: i64) -> (Self, Self) {
        let mut quotient = Self::from(self.constant.div_euclid(divisor));
        let mut rest = Self::from(self.constant.rem_euclid(divisor));
        for &(atom, factor) in &self.terms {
            match factor % divisor {
                0 => quotient.terms.push((atom, factor / divisor)),
                _ => rest.terms.push((atom, factor)),
            }
        }
        (quotient, rest)
    }
}

impl From<i64> for Index {
    fn from(constant: i64) -> Self {
        Self { terms: SmallVec::new(), constant }
    }
}

impl<T: Into<Index>> Add<T> for Index {
    type Output = Self;

    fn add(mut self, other: T) -> Self {
        let other = other.into();
        self.constant = self.constant.saturating_add(other.constant);
        for (atom, factor) in other.terms {
            match self.terms.binary_search_by_key(&atom, |term| term.0) {
                Ok(at) => self.terms[at].1 = self.terms[at].1.saturating_add(factor),
                Err(at) => self.terms.insert(at, (atom, factor)),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

impl<T: Into<Index>> Sub<T> for Index {
    type Output = Self;

    fn sub(self, other: T) -> Self {
        self.add(other.into().mul(-1))
    }
}

impl Mul<i64> for Index {
    type Output = Self;

    fn mul(mut self, factor: i64) -> Self {
        self.constant = self.constant.saturating_mul(factor);
        self.terms.iter_mut().for_each(|term| term.1 = term.1.saturating_mul(factor));
        self.terms.retain(|term| term.1 != 0);
        self
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

impl Code {
    /// A `u32` that the caller knows to be below `bound`.
    pub fn opaque(&mut self, name: Expr, bound: u64) -> Index {
        self.atom(Atom::Opaque(name, bound), bound as i64 - 1)
    }

    fn atom(&mut self, atom: Atom, greatest: i64) -> Index {
        if greatest == 0 {
            return Index::from(0);
        }
        let Atoms { list, ids } = &mut self.atoms;
        let id = *ids.entry(atom).or_insert_with_key(|atom| {
            list.push(KnownAtom { atom: atom.clone(), greatest, name: None });
            list.len() - 1
        });
        Index { terms: smallvec::smallvec![(id, 1)], constant: 0 }
    }

    /// The least and the greatest value.
    pub fn range(&self, index: &Index) -> (i64, i64) {
        index.terms.iter().fold((index.constant, index.constant), |(low, high), &(atom, factor)| {
            let reach = factor.saturating_mul(self.atoms.list[atom].greatest);
            (low.saturating_add(reach.min(0)), high.saturating_add(reach.max(0)))
        })
    }

    /// The quotient and the remainder of a non-negative index.
    pub fn divide(&mut self, index: &Index, divisor: u64) -> (Index, Index) {
        let divisor = divisor as i64;
        let (mut whole, mut rest) = index.split(divisor);
        let (low, high) = self.range(&rest);
        if low < 0 {
            let borrowed = -low.div_euclid(divisor);
            (whole, rest) = (whole - borrowed, rest + borrowed * divisor);
            let (quotient, remainder) = self.divide_rest(rest, high + borrowed * divisor, divisor);
            return (whole + quotient, remainder);
        }
        let (quotient, remainder) = self.divide_rest(rest, high, divisor);
        (whole + quotient, remainder)
    }

    fn divide_rest(&mut self, rest: Index, high: i64, divisor: i64) -> (Index, Index) {
        if high < divisor {
            return (Index::from(0), rest);
        }
        // Split off the low digits that cannot carry into the quotient, so that adjacent elements share one
        // division.
        let mut factors: SmallVec<[i64; 4]> = rest.terms.iter().map(|term| term.1).collect();
        factors.sort_by_key(|factor| -factor.abs());
        let mut radix = divisor;
        for factor in factors {
            radix = gcd(radix, factor);
            let (upper, digits) = rest.split(radix);
            if radix > 1 && matches!(self.range(&digits), (0.., top) if top < radix) {
                let (quotient, remainder) = self.divide(&upper, (divisor / radix) as u64);
                return (quotient, remainder * radix + digits);
            }
        }
        let sole = match (&rest.terms[..], rest.constant) {
            (&[(atom, 1)], 0) => Some(self.atoms.list[atom].atom.clone()),
            _ => None,
        };
        let quotient = match sole {
            Some(Atom::Remainder(inner, outer)) if outer % divisor == 0 => {
                let (upper, remainder) = self.divide(&inner, divisor as u64);
                return (self.divide(&upper, (outer / divisor) as u64).1, remainder);
            }
            Some(Atom::Quotient(inner, first)) => Atom::Quotient(inner, first * divisor),
            _ => Atom::Quotient(rest.clone(), divisor),
        };
        self.require_u32(0, high);
        (self.atom(quotient, high / divisor), self.atom(Atom::Remainder(rest, divisor), divisor - 1))
    }

    /// Clamps the index to an axis of `size`. An index that is out of range maps to an arbitrary coordinate
    /// in range.
    pub fn confine(&mut self, index: &Index, size: u64) -> Index {
        let (size, (low, high)) = (size as i64, self.range(index));
        if low >= 0 && high < size {
            return index.clone();
        }
        if high < 0 || low >= size {
            return Index::from(size - 1);
        }
        self.require_u32(low - size, high);
        // Clamping whole runs keeps their elements adjacent, so that they still merge into wide accesses.
        for run in [8, 4, 2] {
            if size % run == 0 && index.steps_by(run) {
                let (upper, digits) = index.split(run);
                return self.confine(&upper, (size / run) as u64) * run + digits;
            }
        }
        self.atom(Atom::Least(index.clone(), size - 1), size - 1)
    }

    /// The condition that the index is within an axis of `size`. `None` if it always is.
    pub fn within(&mut self, index: &Index, size: u64) -> Option<Expr> {
        let (size, (low, high)) = (size as i64, self.range(index));
        if low >= 0 && high < size {
            return None;
        }
        if high < 0 || low >= size {
            return Some(Expr::global("false"));
        }
        self.require_u32(low - size, high);
        if let Some(run) = [8, 4, 2].into_iter().find(|&run| size % run == 0 && index.steps_by(run)) {
            return self.within(&index.split(run).0, (size / run) as u64);
        }
        let value = self.render(index);
        Some(emit!(self, "{} < {}", value, size as u32))
    }

    /// Both conditions, where `None` is true.
    pub fn both(&mut self, a: Option<Expr>, b: Option<Expr>) -> Option<Expr> {
        match (a, b) {
            (Some(a), Some(b)) if a != b => Some(emit!(self, "{} & {}", a, b)),
            (a, b) => a.or(b),
        }
    }

    /// The index as an `i32`.
    pub fn signed(&mut self, index: &Index) -> Expr {
        let (low, high) = self.range(index);
        if i32::try_from(low).is_err() || i32::try_from(high).is_err() {
            self.fail(Unsupported::Index);
        }
        let value = self.render(index);
        emit!(self, "bitcast<i32>({})", value)
    }

    pub(super) fn require_u32(&mut self, low: i64, high: i64) {
        if low < -i64::from(u32::MAX) || high > i64::from(u32::MAX) {
            self.fail(Unsupported::Index);
        }
    }

    /// The row-major position of `coordinates` in `shape`.
    pub fn flatten(&mut self, coordinates: &[Index], shape: &[u32]) -> Index {
        let axes = coordinates.iter().zip(shape);
        let mut flat = axes.fold(Index::from(0), |flat, (at, &size)| flat * size.into() + at.clone());
        while let Some(simpler) = self.rejoin(&flat) {
            flat = simpler;
        }
        flat
    }

    /// Simplifies one occurrence of `x / d * d + x % d` to `x`.
    fn rejoin(&mut self, index: &Index) -> Option<Index> {
        index.terms.iter().find_map(|&(atom, factor)| {
            let Atom::Remainder(whole, divisor) = self.atoms.list[atom].atom.clone() else { return None };
            let (quotient, remainder) = self.divide(&whole, divisor as u64);
            let parts = (quotient * divisor + remainder) * factor;
            let present = parts.terms.iter().all(|term| index.terms.contains(term));
            present.then(|| index.clone() - parts + whole * factor).filter(|sum| sum != index)
        })
    }

    /// The coordinates in `shape` of a position that is in it.
    pub fn unflatten(&mut self, flat: &Index, shape: &[u32]) -> Vec<Index> {
        let mut rest = self.confine(flat, count(shape));
        let mut coordinates = vec![Index::default(); shape.len()];
        for (at, &size) in coordinates.iter_mut().zip(shape).rev() {
            (rest, *at) = self.divide(&rest, size.into());
        }
        coordinates
    }

    /// The index as a `u32`.
    pub fn render(&mut self, index: &Index) -> Expr {
        let mut terms: Vec<(Expr, i64)> =
            index.terms.iter().map(|&(atom, factor)| (self.render_atom(atom), factor)).collect();
        // Summing from the outermost block inwards leaves the least work in loops.
        terms.sort_by_key(|(name, factor)| (name.level, *factor < 0));
        let mut sum: Option<Expr> = None;
        for group in terms.chunk_by(|a, b| a.0.level == b.0.level) {
            if let (None, [(name, 1)]) = (&sum, group) {
                sum = Some(name.clone());
                continue;
            }
            for (name, factor) in group {
                let term = match factor.unsigned_abs() as u32 {
                    1 => name.clone(),
                    factor => wgsl!("{} * {}", name, factor),
                };
                sum = Some(match (sum, *factor < 0) {
                    (None, false) => term,
                    (None, true) => wgsl!("0u - {}", term),
                    (Some(sum), false) => wgsl!("{} + {}", sum, term),
                    (Some(sum), true) => wgsl!("{} - {}", sum, term),
                });
            }
            sum = sum.map(|sum| self.bind(sum));
        }
        let magnitude = index.constant.unsigned_abs() as u32;
        match sum {
            None => wgsl!("{}", index.constant as u32),
            Some(sum) if index.constant == 0 => sum,
            Some(sum) if index.constant < 0 => emit!(self, "{} - {}", sum, magnitude),
            Some(sum) => emit!(self, "{} + {}", sum, magnitude),
        }
    }

    fn render_atom(&mut self, id: usize) -> Expr {
        let KnownAtom { atom, name, .. } = self.atoms.list[id].clone();
        if let Some(name) = name {
            return name;
        }
        let name = match atom {
            Atom::Opaque(name, _) => name,
            Atom::Quotient(index, divisor) => {
                let value = self.render(&index);
                emit!(self, "{} / {}", value, divisor as u32)
            }
            Atom::Remainder(index, divisor) => {
                let value = self.render(&index);
                emit!(self, "{} % {}", value, divisor as u32)
            }
            Atom::Least(index, greatest) => {
                let value = self.render(&index);
                self.at_most(&value, greatest as u32)
            }
        };
        self.atoms.list[id].name = Some(name.clone());
        name
    }
}

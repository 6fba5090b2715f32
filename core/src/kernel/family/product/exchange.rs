//! Passes a workgroup's sums between invocations through workgroup memory. It is used to add the slices of a
//! split sum, and is the only way to read the elements of a cooperative matrix.

use super::Accumulator;
use crate::kernel::pair::Pair;
use crate::kernel::primitive::Func;
use crate::kernel::schedule::Unit;
use crate::kernel::wgsl::{Code, Expr, Index, MatrixPlace, Scalar, wgsl};

/// A range of every multiplier's sums in workgroup memory, laid out in the order of the multipliers.
pub struct Exchange<'a> {
    block: &'a Accumulator<'a>,
    memory: Expr,
    /// The first register of each multiplier that is exchanged. `registers` is how many are.
    first: Pair<u32>,
    registers: Pair<u32>,
    /// The rows and columns in workgroup memory, in elements.
    pub size: Pair<u32>,
    pitch: u32,
}

impl<'a> Exchange<'a> {
    /// Writes `registers` of each multiplier's sums, from `first`, between two barriers.
    pub fn deposit(code: &mut Code, block: &'a Accumulator, first: Pair<u32>, registers: Pair<u32>) -> Self {
        let tiling = block.tiling;
        let (size, pitch) = tiling.exchange_shape(registers);
        let memory =
            code.shared_by_name("exchange", tiling.unit.sum_type(), tiling.split * size.rows * pitch);
        let exchange = Self { block, memory, first, registers, size, pitch };
        let span = tiling.unit.span();
        code.barrier();
        code.when(block.active.as_ref(), |code| {
            for (row, column) in
                (0..registers.rows).flat_map(|row| (0..registers.columns).map(move |column| (row, column)))
            {
                let own = Pair::new(row, column);
                let at = Pair::from_fn(|side| {
                    (block.multiplier[side].clone() * registers[side].into() + i64::from(own[side]))
                        * span.into()
                });
                let start = exchange.index(&block.slice, &at);
                let sum = block.sum(Pair::from_fn(|side| first[side] + own[side])).name();
                if let Unit::Matrix(matrix) = tiling.unit {
                    code.store_matrix(matrix, &sum, &MatrixPlace { array: &exchange.memory, start, pitch });
                } else {
                    let slot = code.shared_element(&exchange.memory, &start);
                    code.line(wgsl!("{} = {};", slot, sum));
                }
            }
        });
        code.barrier();
        exchange
    }

    fn index(&self, slice: &Index, at: &Pair<Index>) -> Index {
        let row = slice.clone() * self.size.rows.into() + at.rows.clone();
        row * self.pitch.into() + at.columns.clone()
    }

    /// The sum over all slices at a position within [`Self::size`].
    pub fn read(&self, code: &mut Code, at: &Pair<Index>) -> Scalar {
        let data_type = self.block.sums[0].data_type();
        let slices = (0..self.block.tiling.split).map(|slice| {
            let slot = code.shared_element(&self.memory, &self.index(&i64::from(slice).into(), at));
            Scalar::new(data_type, code.capture(slot))
        });
        let slices: Vec<Scalar> = slices.collect();
        let sum = slices.into_iter().reduce(|sum, slice| code.apply(Func::Add, data_type, &[sum, slice]));
        sum.expect("there is a slice")
    }

    /// Converts a position in the exchange to a position in the workgroup's tile.
    pub fn offsets(&self, code: &mut Code, at: &Pair<Index>) -> Pair<Index> {
        let span = self.block.tiling.unit.span();
        Pair::from_fn(|side| {
            let (multiplier, own) = code.divide(&at[side], (self.registers[side] * span).into());
            self.block.offset_of(code, side, &multiplier, &(own + i64::from(self.first[side] * span)))
        })
    }
}

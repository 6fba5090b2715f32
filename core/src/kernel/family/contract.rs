//! Matrix products and convolutions: each workgroup computes tiles of the result.

use super::pool;
use super::product::{Accumulator, BufferOperand, Exchange, Numbering, ProductOperand, Spot, deal};
use crate::kernel::fused::{Element, KernelWriter};
use crate::kernel::needed::Needed;
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::{Contraction, Func, Pooling, PrimitiveNode};
use crate::kernel::schedule::{Cells, Tiling};
use crate::kernel::wgsl::{Code, Index, Scalar, emit};

/// One tile of the result. Rows and columns are as the tiling sees them, so they are swapped if it is
/// transposed.
struct Tile<'a> {
    node: &'a PrimitiveNode,
    tiling: &'a Tiling,
    block: Accumulator<'a>,
    local: Index,
    batch: Index,
    origin: Pair<Index>,
    numberings: Pair<Option<Numbering>>,
    pooling: Option<Pooling>,
    /// The size of the pooling window: how many adjacent sums are combined into one result.
    window: Pair<u32>,
}

pub(super) fn write(
    kernel: &mut KernelWriter,
    node: &PrimitiveNode,
    contraction: Contraction,
    tiling: &Tiling,
) {
    let terms = Vec::from_iter(node.terms().iter().map(|term| term.swapped_if(tiling.transposed)));
    let layouts = contraction.layouts.swapped_if(tiling.transposed);
    let tiles = tiling.workgroups(terms[0].map(|id| kernel.graph[id].shape[1]));
    let grid = [node.shape[0], tiles.rows, tiles.columns];
    let (needed, window) = (kernel.needed(), contraction.window().swapped_if(tiling.transposed));
    let sides = contraction.needed_sides(&node.shape, &needed).swapped_if(tiling.transposed);
    let numberings = Pair::from_fn(|side| numbering(&sides[side], tiling, side));
    let along = |side: Side, passes: u32| {
        let count =
            numberings[side].as_ref().map_or_else(|| sides[side].count(), |own| own.runs.count() * own.run);
        Needed::below(&count.divided_up((tiling.extent(side) * passes).into()), tiles[side].into())
    };
    let axes = [needed.along(&node.shape, 0), along(Side::Rows, tiling.passes), along(Side::Columns, 1)];
    let (group, local) = kernel.code.launch(&Needed::of_axes(axes), tiling.invocations());
    let [batch, row, column] =
        kernel.code.unflatten(&group, &grid).try_into().expect("the grid has three axes");

    let (pass, open) = kernel.code.begin_rolled_loop(tiling.passes);
    let number = Pair::new(row * tiling.passes.into() + pass, column);
    let origin = Pair::from_fn(|side| number[side].clone() * tiling.extent(side).into());
    let block = Accumulator::new(&mut kernel.code, tiling, &local);
    for ids in terms {
        let operands = Pair::from_fn(|side| {
            let (batch, origin, numbering) = (batch.clone(), origin[side].clone(), numberings[side].clone());
            ProductOperand::Buffer(BufferOperand {
                id: ids[side],
                layout: layouts[side],
                batch,
                origin,
                start: 0.into(),
                numbering,
            })
        });
        block.multiply(kernel, &operands, &kernel.graph[ids.rows].shape[2..], kernel.length());
    }

    let tile =
        Tile { node, tiling, block, local, batch, origin, numberings, pooling: contraction.pooling, window };
    if tiling.exchanges() {
        tile.store_through_workgroup(kernel)
    } else {
        tile.store_from_registers(kernel)
    }
    kernel.code.end_loop(open);
}

/// If the needed rows or columns have gaps, as in an image narrower than its maximum, numbers them
/// consecutively so that tiles skip the gaps.
fn numbering(needed: &Needed, tiling: &Tiling, side: Side) -> Option<Numbering> {
    let span = needed.digits.first().filter(|_| !needed.is_prefix())?.span();
    let together = if tiling.stages() { 8 } else { tiling.runs[side] };
    let fits = |&run: &u32| together.is_multiple_of(run) && span.is_multiple_of(run.into());
    let run = [8, 4, 7, 6, 3, 2].into_iter().find(fits).unwrap_or(1);
    Some(Numbering { runs: needed.in_runs(run.into()), run })
}

impl Tile<'_> {
    /// The result of the window that starts at `offsets`. `read` gives the sum at a place in that window.
    fn element(
        &self,
        kernel: &mut KernelWriter,
        offsets: Pair<Index>,
        read: impl Fn(&mut Code, Pair<u32>) -> Scalar,
    ) -> Element {
        let code = &mut kernel.code;
        let sums = self.window.places().map(|place| read(code, place)).collect();
        let sum = pool(code, self.pooling.map(|pooling| pooling.fold), sums);
        let at = Pair::from_fn(|side| {
            let at = Numbering::locate(
                &self.numberings[side],
                code,
                self.origin[side].clone() + offsets[side].clone(),
            );
            code.divide(&at, self.window[side].into()).0
        });
        let at = at.swapped_if(self.tiling.transposed);
        // Integers may have been summed as floats, which is exact up to the length that lowering allows.
        let value = match (sum.data_type.is_float(), self.node.data_type.is_float()) {
            (true, false) => kernel.code.whole_number(&sum),
            _ => kernel.code.apply(Func::Identity, self.node.data_type, &[sum]),
        };
        Element { coordinates: vec![self.batch.clone(), at.rows, at.columns], value, guard: None }
    }

    /// Stores the tile a few rows per iteration. Registers cannot be indexed dynamically, so each iteration
    /// picks its rows with `select`.
    fn store_from_registers(&self, kernel: &mut KernelWriter) {
        let Tiling { registers, band, .. } = *self.tiling;
        let bands = registers.rows / band;
        let (number, open) = kernel.code.begin_rolled_loop(bands);
        let counter = kernel.code.render(&number);
        let mut elements = Vec::new();
        let windows = Pair::new(band / self.window.rows, registers.columns / self.window.columns);
        for first in windows.places().map(|at| Pair::from_fn(|side| at[side] * self.window[side])) {
            let read = |code: &mut Code, place: Pair<u32>| {
                let Pair { rows: row, columns: column } = Pair::from_fn(|side| first[side] + place[side]);
                (1..bands).fold(code.get(self.block.sum(Pair::new(row, column))), |sum, later| {
                    let is_due = emit!(code, "{} == {later}u", counter);
                    let own = code.get(self.block.sum(Pair::new(later * band + row, column)));
                    code.select(Some(&is_due), &own, &sum)
                })
            };
            let code = &mut kernel.code;
            let row = self.block.offset(code, Side::Rows, first.rows) + number.clone() * band.into();
            let offsets = Pair::new(row, self.block.offset(code, Side::Columns, first.columns));
            elements.push(self.element(kernel, offsets, read));
        }
        kernel.store(elements);
        kernel.code.end_loop(open);
    }

    /// Stores the tile through workgroup memory, a few registers of every multiplier at a time. All
    /// invocations then write contiguous runs along the rows.
    fn store_through_workgroup(&self, kernel: &mut KernelWriter) {
        let (registers, each) = (self.tiling.registers, self.tiling.exchanged_registers());
        let starts = |side| (0..registers[side]).step_by(each[side] as usize);
        for first in
            starts(Side::Rows).flat_map(|row| starts(Side::Columns).map(move |column| Pair::new(row, column)))
        {
            let exchange = Exchange::deposit(&mut kernel.code, &self.block, first, each);
            let bits = kernel.graph[kernel.region.result].data_type.bits();
            let windows = Pair::from_fn(|side| exchange.size[side] / self.window[side]);
            let cells = Cells::to_store(windows, bits, self.tiling.invocations());
            for (spots, needed) in deal(&mut kernel.code, &cells, &self.local) {
                let element = |spot: Spot| {
                    let at = Pair::new(
                        spot.offset * self.window.rows.into(),
                        spot.step * self.window.columns.into(),
                    );
                    let read = |code: &mut Code, place: Pair<u32>| {
                        exchange.read(code, &Pair::from_fn(|side| at[side].clone() + i64::from(place[side])))
                    };
                    let offsets = exchange.offsets(&mut kernel.code, &at);
                    Element { guard: needed.clone(), ..self.element(kernel, offsets, read) }
                };
                let elements: Vec<Element> = spots.into_iter().map(element).collect();
                kernel.store(elements);
            }
        }
    }
}

//! Matrix products and convolutions: each workgroup computes tiles of the result.

use super::product::{Block, Exchange, Operand, Source, Spot, deal};
use crate::kernel::fused::{Element, Fused};
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::{Func, Layout, Node, count};
use crate::kernel::schedule::{Cells, Tiling};
use crate::kernel::wgsl::{Index, Scalar, emit};

/// One tile of the result. Its sides are the tiling's, which are the node's swapped if it is transposed.
struct Tile<'a> {
    node: &'a Node,
    tiling: &'a Tiling,
    block: Block<'a>,
    local: Index,
    batch: Index,
    origin: Pair<Index>,
}

pub(super) fn write(kernel: &mut Fused, node: &Node, layouts: Pair<Layout>, tiling: &Tiling) {
    let ids = Pair::new(node.operands[0], node.operands[1]).swapped_if(tiling.transposed);
    let layouts = layouts.swapped_if(tiling.transposed);
    let tiles = tiling.workgroups(ids.map(|id| kernel.graph[id].shape[1]));
    let grid = [node.shape[0], tiles.rows, tiles.columns];
    let (group, local) = kernel.code.launch(count(&grid), tiling.invocations());
    let [batch, row, column] =
        kernel.code.unflatten(&group, &grid).try_into().expect("the grid has three axes");

    let (pass, open) = kernel.code.begin_rolled_loop(tiling.passes);
    let number = Pair::new(row * tiling.passes.into() + pass, column);
    let origin = Pair::from_fn(|side| number[side].clone() * tiling.extent(side).into());
    let operands = Pair::from_fn(|side| {
        let (batch, origin) = (batch.clone(), origin[side].clone());
        Operand::Buffer(Source { id: ids[side], layout: layouts[side], batch, origin, start: 0.into() })
    });
    let block = Block::new(&mut kernel.code, tiling, &local);
    block.multiply(kernel, &operands, &kernel.graph[ids.rows].shape[2..]);

    let tile = Tile { node, tiling, block, local, batch, origin };
    if tiling.exchanges() {
        tile.store_through_workgroup(kernel)
    } else {
        tile.store_from_registers(kernel)
    }
    kernel.code.end_loop(open);
}

impl Tile<'_> {
    fn element(&self, kernel: &mut Fused, offsets: Pair<Index>, sum: Scalar) -> Element {
        let at = Pair::from_fn(|side| self.origin[side].clone() + offsets[side].clone());
        let at = at.swapped_if(self.tiling.transposed);
        // Integers may have been summed as floats, which is exact up to the length that lowering allows.
        let value = match (sum.data_type.is_float(), self.node.data_type.is_float()) {
            (true, false) => kernel.code.whole_number(&sum),
            _ => kernel.code.apply(Func::Identity, self.node.data_type, &[sum]),
        };
        Element { coordinates: vec![self.batch.clone(), at.rows, at.columns], value, guard: None }
    }

    /// A band of rows at a time. Registers cannot be indexed, so each iteration selects its own.
    fn store_from_registers(&self, kernel: &mut Fused) {
        let Tiling { registers, band, .. } = *self.tiling;
        let bands = registers.rows / band;
        let (number, open) = kernel.code.begin_rolled_loop(bands);
        let counter = kernel.code.render(&number);
        let mut elements = Vec::new();
        for (row, column) in (0..band).flat_map(|row| (0..registers.columns).map(move |column| (row, column)))
        {
            let code = &mut kernel.code;
            let sum = (1..bands).fold(code.get(self.block.sum(Pair::new(row, column))), |sum, later| {
                let is_due = emit!(code, "{} == {later}u", counter);
                let own = code.get(self.block.sum(Pair::new(later * band + row, column)));
                code.select(Some(&is_due), &own, &sum)
            });
            let row = self.block.offset(code, Side::Rows, row) + number.clone() * band.into();
            let offsets = Pair::new(row, self.block.offset(code, Side::Columns, column));
            elements.push(self.element(kernel, offsets, sum));
        }
        kernel.store(elements);
        kernel.code.end_loop(open);
    }

    /// A few registers of every multiplier at a time, which all invocations then store in runs along the rows.
    fn store_through_workgroup(&self, kernel: &mut Fused) {
        let (registers, each) = (self.tiling.registers, self.tiling.exchanged_registers());
        let starts = |side| (0..registers[side]).step_by(each[side] as usize);
        for first in
            starts(Side::Rows).flat_map(|row| starts(Side::Columns).map(move |column| Pair::new(row, column)))
        {
            let exchange = Exchange::deposit(&mut kernel.code, &self.block, first, each);
            let bits = kernel.graph[kernel.region.result].data_type.bits();
            let cells = Cells::to_store(exchange.size, bits, self.tiling.invocations());
            for (spots, needed) in deal(&mut kernel.code, &cells, &self.local) {
                let element = |spot: Spot| {
                    let at = Pair::new(spot.offset, spot.step);
                    let (sum, offsets) =
                        (exchange.read(&mut kernel.code, &at), exchange.offsets(&mut kernel.code, &at));
                    Element { guard: needed.clone(), ..self.element(kernel, offsets, sum) }
                };
                let elements: Vec<Element> = spots.into_iter().map(element).collect();
                kernel.store(elements);
            }
        }
    }
}

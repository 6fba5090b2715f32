//! Matrix products and convolutions: each invocation keeps a tile of the result in registers.
//!
//! Side 0 is the rows and the first operand; side 1 is the columns and the second.

use crate::kernel::fused::{Element, Fused};
use crate::kernel::primitive::{Id, Node, Order};
use crate::kernel::schedule::{Sharing, Tiling};
use crate::kernel::wgsl::{Expr, Index, Scalar, Variable, wgsl};

/// One invocation's part of a contraction.
struct Tile<'a> {
    /// Swapped if the tiling is transposed.
    operands: [Id; 2],
    tiling: &'a Tiling,
    local: Index,
    batch: Index,
    /// The workgroup's first row and column.
    origin: [Index; 2],
    /// The invocation's rows and columns, counted from the origin.
    own: [Vec<Index>; 2],
}

/// For each step along `k`, the values of one side that an invocation multiplies.
type Factors = Vec<Vec<Expr>>;

pub(super) fn write(kernel: &mut Fused, node: &Node, tiling: &Tiling) {
    let tile = Tile::launch(kernel, node, tiling);
    let [rows, columns] = tiling.registers.map(|count| count as usize);
    let totals: Vec<Variable> =
        (0..rows * columns).map(|_| kernel.code.variable(&Scalar::constant(0.0))).collect();
    let shared = (tiling.sharing == Sharing::Workgroup)
        .then(|| [0, 1].map(|side| kernel.code.shared("f32", tiling.depth * tile.pitch(side))));

    let step = |kernel: &mut Fused, k: &[Index], depth: u32| {
        let [a, b] = match (&shared, tiling.sharing) {
            (Some(shared), _) => tile.through_workgroup(kernel, shared, k, depth),
            (_, Sharing::Subgroup(lanes)) => {
                let b = tile.direct(kernel, 1, k, depth);
                [tile.through_subgroup(kernel, lanes, k, depth), b]
            }
            _ => [0, 1].map(|side| tile.direct(kernel, side, k, depth)),
        };
        for (number, total) in totals.iter().enumerate() {
            let pairs =
                a.iter().zip(&b).map(|(a, b)| (a[number / columns].clone(), b[number % columns].clone()));
            kernel.code.accumulate(total, pairs);
        }
    };
    let (&length, outer) = kernel.graph[node.operands[0]].shape[2..].split_last().expect("there is a k axis");
    let (counters, loops): (Vec<Index>, Vec<_>) =
        outer.iter().map(|&size| kernel.code.begin_loop(size)).unzip();
    let from = |start: Index| [&counters[..], &[start]].concat();
    let (steps, rest) = (length / tiling.depth, length % tiling.depth);
    if steps > 0 {
        let (counter, open) = kernel.code.begin_loop(steps);
        step(kernel, &from(counter * tiling.depth.into()), tiling.depth);
        kernel.code.end_loop(open);
    }
    if rest > 0 {
        step(kernel, &from(i64::from(length - rest).into()), rest);
    }
    loops.into_iter().rev().for_each(|open| kernel.code.end_loop(open));

    tile.store(kernel, &totals);
}

impl<'a> Tile<'a> {
    fn launch(kernel: &mut Fused, node: &Node, tiling: &'a Tiling) -> Self {
        let code = &mut kernel.code;
        let operands = [0, 1].map(|side| node.operands[side ^ usize::from(tiling.transposed)]);
        let tiles = [0, 1].map(|side| kernel.graph[operands[side]].shape[1].div_ceil(tiling.extent(side)));
        let grid = [node.shape[0], tiles[0], tiles[1]];
        let groups = grid.iter().map(|&size| u64::from(size)).product();
        let (group, local) = code.launch(groups, tiling.threads[0] * tiling.threads[1]);
        let group = code.unflatten(&group, &grid);
        let thread = code.unflatten(&local, &tiling.threads);
        let own = [0, 1].map(|side| {
            // Invocations take turns in short runs, so that together they touch memory in order.
            let (run, threads) = (i64::from(tiling.runs[side]), i64::from(tiling.threads[side]));
            let offset =
                |number: i64| thread[side].clone() * run + (number / run * run * threads + number % run);
            (0..tiling.registers[side].into()).map(offset).collect()
        });
        let origin = [0, 1].map(|side| group[side + 1].clone() * tiling.extent(side).into());
        Self { operands, tiling, local, batch: group[0].clone(), origin, own }
    }

    /// Stores the tile a band of rows at a time. Registers cannot be indexed, so the others move up in turn.
    fn store(&self, kernel: &mut Fused, totals: &[Variable]) {
        let Tiling { registers: [rows, columns], band, .. } = *self.tiling;
        let (first, rest) = totals.split_at((band * columns) as usize);
        let (number, open) = kernel.code.begin_rolled_loop(rows / band);
        let top = self.origin[0].clone() + number * band.into();
        let places = self.own[0].iter().flat_map(|row| self.own[1].iter().map(move |column| (row, column)));
        let elements = first.iter().zip(places).map(|(total, (row, column))| {
            let mut coordinates =
                vec![self.batch.clone(), top.clone() + row.clone(), self.origin[1].clone() + column.clone()];
            coordinates[1..].rotate_left(self.tiling.transposed.into());
            Element { coordinates, value: kernel.code.get(total), guard: None }
        });
        let elements: Vec<_> = elements.collect();
        kernel.store(elements);
        for (total, next) in totals.iter().zip(rest) {
            kernel.code.copy(total, next);
        }
        kernel.code.end_loop(open);
    }

    /// Loads a side at `offset` from the origin and `step` along `k`, or near that if the tile overhangs.
    fn load(&self, kernel: &mut Fused, side: usize, offset: Index, k: &[Index], step: Index) -> Expr {
        let operand = self.operands[side];
        let mut coordinates = [&[self.batch.clone(), self.origin[side].clone() + offset], k].concat();
        let last = coordinates.len() - 1;
        coordinates[last] = coordinates[last].clone() + step;
        for axis in [1, last] {
            coordinates[axis] =
                kernel.code.confine(&coordinates[axis], kernel.graph[operand].shape[axis].into());
        }
        kernel.load_float(operand, &coordinates)
    }

    fn direct(&self, kernel: &mut Fused, side: usize, k: &[Index], depth: u32) -> Factors {
        let mut step = |step: i64| {
            self.own[side]
                .iter()
                .map(|offset| self.load(kernel, side, offset.clone(), k, step.into()))
                .collect()
        };
        (0..depth.into()).map(&mut step).collect()
    }

    /// Each of `lanes` invocations loads a share of the rows, and reads the rest from its neighbours.
    fn through_subgroup(&self, kernel: &mut Fused, lanes: u32, k: &[Index], depth: u32) -> Factors {
        let share = i64::from(self.tiling.registers[0] / lanes);
        let (_, lane) = kernel.code.divide(&self.local, lanes.into());
        let mut step = |step: i64| {
            let row = |row: i64| {
                let loaded = self.load(kernel, 0, lane.clone() * share + row % share, k, step.into());
                kernel.code.broadcast(&loaded, (row / share) as u32)
            };
            (0..self.tiling.registers[0].into()).map(row).collect()
        };
        (0..depth.into()).map(&mut step).collect()
    }

    /// The distance in workgroup memory between steps along `k`. The excess spreads them over banks.
    fn pitch(&self, side: usize) -> u32 {
        self.tiling.extent(side) + 4
    }

    /// The whole workgroup loads both sides into its memory, from which each invocation reads its own.
    fn through_workgroup(
        &self,
        kernel: &mut Fused,
        shared: &[Expr; 2],
        k: &[Index],
        depth: u32,
    ) -> [Factors; 2] {
        let Tiling { threads, orders, depth: full_depth, .. } = *self.tiling;
        let deep = orders.map(|order| order == Order::AlongK);
        let threads = threads[0] * threads[1];
        let mut writes = Vec::new();
        for side in [0, 1] {
            let extent = self.tiling.extent(side);
            let total = extent * full_depth;
            let run = if total.is_multiple_of(threads * 4) { 4 } else { 1 };
            for number in 0..total.div_ceil(threads) {
                let start = i64::from(number / run * run * threads + number % run);
                let element = self.local.clone() * run.into() + start;
                let needed = kernel.code.within(&element, total.into());
                let order = if deep[side] { [extent, full_depth] } else { [full_depth, extent] };
                let mut place = kernel.code.unflatten(&element, &order);
                place.rotate_left(usize::from(deep[side]));
                let value = self.load(kernel, side, place[1].clone(), k, place[0].clone());
                let slot =
                    kernel.code.render(&(place[0].clone() * self.pitch(side).into() + place[1].clone()));
                let write = wgsl!("{}[{}] = {};", shared[side], slot, value);
                writes.push(needed.map_or(write.clone(), |needed| wgsl!("if ({}) {{ {} }}", needed, write)));
            }
        }
        // Loads from buffers are under way while the last step's reads finish.
        kernel.code.barrier();
        writes.into_iter().for_each(|write| kernel.code.line(write));
        kernel.code.barrier();
        [0, 1].map(|side| {
            let mut step = |step: u32| {
                let read = |offset: &Index| {
                    let slot = kernel.code.render(&(offset.clone() + i64::from(step * self.pitch(side))));
                    kernel.code.capture(wgsl!("{}[{}]", shared[side], slot))
                };
                self.own[side].iter().map(read).collect()
            };
            (0..depth).map(&mut step).collect()
        })
    }
}

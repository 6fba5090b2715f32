//! The matrix product of one workgroup, from which contractions and attention are built. Its terms are:
//!
//! - A *multiplier* is an invocation, or a subgroup if a matrix unit is used. It accumulates a few rows and
//!   columns of the workgroup's tile in registers.
//! - A *slice* is a set of multipliers that covers the whole tile. If the sum is split (split-K), the
//!   workgroup has several slices, which take turns along `k`.
//! - A *factor* is what one instruction reads from each operand at one *step* along `k`: a float, or four
//!   packed bytes.
//! - A *panel* is a block of factors that has been staged in workgroup memory.

mod exchange;
mod panel;
mod source;

pub(super) use exchange::Exchange;
pub(super) use panel::Panel;
pub(super) use source::{BufferOperand, Numbering, Spot, deal};

use source::cell;

use crate::graph::{DataType, Size};
use crate::kernel::fused::KernelWriter;
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::count;
use crate::kernel::schedule::{Cells, Sharing, Tiling, Unit};
use crate::kernel::wgsl::{Code, Expr, Index, Scalar, Variable, emit};

/// Where the factors of one side come from.
#[derive(Clone)]
#[expect(clippy::large_enum_variant, reason = "a product has only two")]
pub(super) enum ProductOperand {
    Buffer(BufferOperand),
    /// The factors are already in workgroup memory.
    Panel(Panel),
    /// The invocation holds the factors of each of its rows or columns. The whole sum must fit in one
    /// iteration.
    Registers(Vec<Vec<Expr>>),
}

pub(super) struct Accumulator<'a> {
    tiling: &'a Tiling,
    local: Index,
    multiplier: Pair<Index>,
    slice: Index,
    /// Whether this invocation is part of a multiplier. `None` if every invocation is.
    active: Option<Expr>,
    /// The accumulators, in row-major order.
    sums: Vec<Variable>,
}

impl<'a> Accumulator<'a> {
    /// Declares the sums, as zeros.
    pub fn new(code: &mut Code, tiling: &'a Tiling, local: &Index) -> Self {
        let Tiling { multipliers, split, slices_adjacent, unit, .. } = *tiling;
        let number = if let Unit::Matrix(_) = unit { code.subgroup() } else { local.clone() };
        // If the driver chooses subgroups smaller than the maximum, there are extra subgroups, which only
        // load. The driver knows its subgroup size at compile time, so at the maximum it removes this branch.
        let active = code.within(&number, (multipliers.area() * split).into());
        let active = active.map(|active| emit!(code, "(subgroup_size == {}) | {}", unit.lanes(), active));
        let mut shape = [split, multipliers.rows, multipliers.columns];
        shape.rotate_left(slices_adjacent.into());
        let mut place = code.unflatten(&number, &shape);
        place.rotate_right(slices_adjacent.into());
        let [slice, row, column] = place.try_into().expect("the shape has three axes");
        let zero = |_| match unit {
            Unit::Fma => code.variable(&Scalar::constant(0.0)),
            Unit::PackedDot => code.variable(&Scalar::literal(DataType::Int32, 0)),
            Unit::Matrix(unit) => code.matrix_variable(unit),
        };
        let sums = (0..tiling.registers.area()).map(zero).collect();
        Self { tiling, local: local.clone(), multiplier: Pair::new(row, column), slice, active, sums }
    }

    pub fn sum(&self, register: Pair<u32>) -> &Variable {
        &self.sums[(register.rows * self.tiling.registers.columns + register.columns) as usize]
    }

    /// Where in the tile this multiplier's `register` starts.
    pub fn offset(&self, code: &mut Code, side: Side, register: u32) -> Index {
        self.offset_of(
            code,
            side,
            &self.multiplier[side],
            &i64::from(register * self.tiling.unit.span()).into(),
        )
    }

    /// The position in the tile of a multiplier's `element`. Multipliers are interleaved in short runs, so
    /// that their accesses coalesce.
    fn offset_of(&self, code: &mut Code, side: Side, multiplier: &Index, element: &Index) -> Index {
        let run = self.tiling.runs[side] * self.tiling.unit.span();
        let (turn, within) = code.divide(element, run.into());
        (turn * self.tiling.multipliers[side].into() + multiplier.clone()) * run.into() + within
    }

    /// Adds the product of `operands` to the sums. `k` is the shape of the summed axes. If `real` is given,
    /// both operands are zero beyond that length.
    pub fn multiply(
        &self,
        kernel: &mut KernelWriter,
        operands: &Pair<ProductOperand>,
        k: &[u32],
        real: Option<&Size>,
    ) {
        let iterations =
            real.map(|real| real.divided_up((self.tiling.depth * self.tiling.unit.terms()).into()));
        match self.tiling.sharing {
            Sharing::Workgroup => self.multiply_staged(kernel, operands, count(k) as u32, iterations),
            Sharing::None | Sharing::Subgroup(_) => self.multiply_directly(kernel, operands, k, iterations),
        }
    }

    /// The workgroup copies each iteration's factors to its memory. The loads of the next iteration are
    /// issued before the multiplications of this one, which hide their latency.
    fn multiply_staged(
        &self,
        kernel: &mut KernelWriter,
        operands: &Pair<ProductOperand>,
        length: u32,
        iterations: Option<Size>,
    ) {
        let Tiling { depth, unit, .. } = *self.tiling;
        let mut staged = Vec::new();
        let panels = Pair::from_fn(|side| match &operands[side] {
            ProductOperand::Buffer(source) => {
                let name = if side == Side::Rows { "rows" } else { "columns" };
                let panel = Panel::new(&mut kernel.code, name, self.tiling.panel_shape(side, depth));
                staged.push((panel.clone(), source));
                ProductOperand::Panel(panel)
            }
            other => other.clone(),
        });
        let stage = |kernel: &mut KernelWriter, iteration: Index, meanwhile: &dyn Fn(&mut KernelWriter)| {
            let start = iteration * (depth * unit.terms()).into();
            let sources = staged.iter().map(|(panel, source)| {
                (panel, BufferOperand { start: source.start.clone() + start.clone(), ..(*source).clone() })
            });
            sources.clone().for_each(|(panel, source)| panel.prefetch(kernel, &source, &self.local));
            meanwhile(kernel);
            kernel.code.barrier();
            sources.for_each(|(panel, source)| panel.fill(kernel, &source, &self.local));
            kernel.code.barrier();
        };
        let accumulate = |kernel: &mut KernelWriter, iteration: &Index| {
            let first = |side| match operands[side] {
                ProductOperand::Buffer(_) => Index::default(),
                _ => iteration.clone() * depth.into(),
            };
            self.accumulate(kernel, &panels, &Pair::from_fn(first), depth);
        };
        let last = length.div_ceil(depth * unit.terms()) - 1;
        stage(kernel, 0.into(), &|_| {});
        if last > 0 {
            let (iteration, mut open) = kernel.code.begin_loop(last);
            kernel.code.shorten(&mut open, iterations.map(|iterations| iterations - 1));
            stage(kernel, iteration.clone() + 1, &|kernel| accumulate(kernel, &iteration));
            kernel.code.end_loop(open);
        }
        accumulate(kernel, &i64::from(last).into());
    }

    fn multiply_directly(
        &self,
        kernel: &mut KernelWriter,
        operands: &Pair<ProductOperand>,
        k: &[u32],
        iterations: Option<Size>,
    ) {
        let Tiling { depth, split, unit, .. } = *self.tiling;
        // Give the outer axes of `k` their own loops, so that work such as a tap's address is hoisted out of
        // the inner loop.
        let terms = u64::from(depth * unit.terms());
        let inner = (0..k.len()).rfind(|&axis| count(&k[axis..]).is_multiple_of(terms)).unwrap_or(0);
        let steps = (count(&k[inner..]) as u32).div_ceil(unit.terms());
        let (counters, loops): (Vec<Index>, Vec<_>) =
            k[..inner].iter().map(|&size| kernel.code.begin_loop(size)).unzip();
        let start = kernel.code.flatten(&counters, &k[..inner]) * steps.into();
        let accumulate = |kernel: &mut KernelWriter, step: Index, depth: u32| {
            let first = start.clone() + step;
            self.accumulate(kernel, operands, &Pair::new(first.clone(), first), depth);
        };
        // All slices take equal shares, so the last iteration of a split sum reads zeros beyond the end.
        let (whole, rest) =
            if split > 1 { (steps.div_ceil(depth), 0) } else { (steps / depth, steps % depth) };
        if whole > 0 {
            let (iteration, mut open) = kernel.code.begin_loop(whole);
            kernel.code.shorten(&mut open, iterations.filter(|_| inner == 0));
            accumulate(kernel, iteration * depth.into(), depth);
            kernel.code.end_loop(open);
        }
        if rest > 0 {
            accumulate(kernel, i64::from(steps - rest).into(), rest);
        }
        loops.into_iter().rev().for_each(|open| kernel.code.end_loop(open));
    }

    /// Adds this slice's share of `depth` steps, which start at `first` in each operand.
    fn accumulate(
        &self,
        kernel: &mut KernelWriter,
        operands: &Pair<ProductOperand>,
        first: &Pair<Index>,
        depth: u32,
    ) {
        let Tiling { split, turn, unit, sharing, registers, .. } = *self.tiling;
        let own = (0..depth / split).step_by(unit.span() as usize);
        let own: Vec<Index> = own
            .map(|step| {
                self.slice.clone() * turn.into() + i64::from(step / turn * turn * split + step % turn)
            })
            .collect();
        let open = kernel.code.begin_if(self.active.as_ref());
        // Factors from workgroup memory are read just before their use, so that few are in registers at once.
        for steps in own.chunks(if sharing == Sharing::Workgroup { 1 } else { own.len() }) {
            let steps = Pair::from_fn(|side| {
                Vec::from_iter(steps.iter().map(|step| first[side].clone() + step.clone()))
            });
            let factors = |kernel: &mut KernelWriter, side, register| {
                self.factors(kernel, side, &operands[side], register, &steps[side])
            };
            let columns =
                Vec::from_iter((0..registers.columns).map(|column| factors(kernel, Side::Columns, column)));
            let together = self.tiling.rows_together(&kernel.code.traits);
            for top in (0..registers.rows).step_by(together as usize) {
                let rows = top..(top + together).min(registers.rows);
                let own = Vec::from_iter(rows.clone().map(|row| factors(kernel, Side::Rows, row)));
                let fence = (together < registers.rows).then(|| kernel.code.unknown_truth());
                kernel.code.when(fence.as_ref(), |code| {
                    for (row, own) in rows.zip(own) {
                        for (column, other) in (0..).zip(&columns) {
                            let pairs = own.iter().cloned().zip(other.iter().cloned());
                            code.accumulate(unit, self.sum(Pair::new(row, column)), pairs);
                        }
                    }
                });
            }
        }
        kernel.code.end_if(open);
    }

    /// The factors of one of a multiplier's rows or columns.
    fn factors(
        &self,
        kernel: &mut KernelWriter,
        side: Side,
        operand: &ProductOperand,
        register: u32,
        steps: &[Index],
    ) -> Vec<Expr> {
        let (unit, offset) = (self.tiling.unit, self.offset(&mut kernel.code, side, register));
        let spots = steps.iter().map(|step| Spot { offset: offset.clone(), step: step.clone() });
        match (operand, self.tiling.sharing) {
            (ProductOperand::Registers(factors), _) => factors[register as usize].clone(),
            (ProductOperand::Buffer(source), Sharing::Subgroup(lanes)) if side == Side::Rows => {
                self.through_subgroup(kernel, source, lanes, register, steps)
            }
            (ProductOperand::Buffer(source), _) => {
                spots.map(|spot| source.factor(kernel, unit, &spot)).collect()
            }
            (ProductOperand::Panel(panel), _) => {
                spots.map(|spot| panel.read(&mut kernel.code, side, &spot)).collect()
            }
        }
    }

    /// Each of `lanes` invocations loads a share of the rows' factors, and gets the rest by subgroup
    /// broadcast.
    fn through_subgroup(
        &self,
        kernel: &mut KernelWriter,
        source: &BufferOperand,
        lanes: u32,
        row: u32,
        steps: &[Index],
    ) -> Vec<Expr> {
        let (rows, depth) = (self.tiling.registers.rows, steps.len() as u32);
        let cells = Cells::to_broadcast(&kernel.code.traits, source.layout, rows, depth, lanes);
        let (_, lane) = kernel.code.divide(&self.local, lanes.into());
        let factor = |step: u32| {
            let (round, owner, position) = cells.find(row, step);
            let spot = cell(&mut kernel.code, &cells, &lane, round).0.swap_remove(position);
            let loaded =
                source.factor(kernel, self.tiling.unit, &Spot { step: steps[0].clone() + spot.step, ..spot });
            kernel.code.broadcast(&loaded, owner)
        };
        (0..depth).map(factor).collect()
    }
}

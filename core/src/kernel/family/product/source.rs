//! An operand of a product as it is loaded from buffers, and how invocations divide that loading.

use crate::graph::DataType;
use crate::kernel::fused::KernelWriter;
use crate::kernel::needed::Needed;
use crate::kernel::primitive::{Func, Layout, MemoryOrder, NodeId, count};
use crate::kernel::schedule::{Cells, Unit};
use crate::kernel::wgsl::{Code, Expr, Index, Scalar};

/// Packed weights are padded at least to a multiple of this, along both their axes.
const PADDING: u32 = 8;

/// A workgroup's part of a `[batch, side, k..]` operand.
#[derive(Clone)]
pub struct BufferOperand {
    pub id: NodeId,
    pub layout: Layout,
    pub batch: Index,
    /// The first row or column.
    pub origin: Index,
    /// The first position along `k`.
    pub start: Index,
    /// How the origin and the offsets count the rows or columns, if they skip those that are not needed.
    pub numbering: Option<Numbering>,
}

/// Numbers only the needed rows or columns, in runs of `run` adjacent ones.
#[derive(Clone)]
pub struct Numbering {
    pub runs: Needed,
    pub run: u32,
}

impl Numbering {
    /// The row or column that has `number`. A number beyond the last maps to an arbitrary one, which is then
    /// computed twice with the same result.
    pub fn locate(numbering: &Option<Self>, code: &mut Code, number: Index) -> Index {
        let Some(Self { runs, run }) = numbering else { return number };
        let (whole, within) = code.divide(&number, (*run).into());
        code.nth_needed(runs, &whole) * (*run).into() + within
    }
}

/// Where a factor is: `offset` from the origin along its side, and at `step` along `k`.
#[derive(Clone)]
pub struct Spot {
    pub offset: Index,
    pub step: Index,
}

impl BufferOperand {
    /// Loads the factor at `spot`. It is zero beyond the end of `k`, and arbitrary beyond the last row or
    /// column.
    pub fn factor(&self, kernel: &mut KernelWriter, unit: Unit, spot: &Spot) -> Expr {
        let terms = (0..unit.terms()).map(|term| {
            let coordinates = self.coordinates(kernel, unit, spot, term);
            kernel.load(self.id, &coordinates)
        });
        let terms: Vec<Scalar> = terms.collect();
        let length = count(&kernel.graph[self.id].shape[2..]);
        let code = &mut kernel.code;
        let inside = code.within(&self.position(unit, spot, 0), length);
        let factor = match unit {
            Unit::PackedDot => code.pack_bytes(&terms),
            Unit::Fma if !terms[0].data_type.is_float() => code.apply(Func::Cast, DataType::Float32, &terms),
            Unit::Fma | Unit::Matrix(_) => terms[0].clone(),
        };
        let factor = code.select(inside.as_ref(), &factor, &Scalar::literal(factor.data_type, 0));
        code.factor(unit, &factor)
    }

    /// Issues the loads that [`Self::factor`] will need, and nothing that has to wait for them.
    pub fn prefetch(&self, kernel: &mut KernelWriter, unit: Unit, spot: &Spot) {
        for term in 0..unit.terms() {
            let coordinates = self.coordinates(kernel, unit, spot, term);
            kernel.prefetch(self.id, &coordinates);
        }
    }

    fn position(&self, unit: Unit, spot: &Spot, term: u32) -> Index {
        self.start.clone() + spot.step.clone() * unit.terms().into() + i64::from(term)
    }

    fn coordinates(&self, kernel: &mut KernelWriter, unit: Unit, spot: &Spot, term: u32) -> Vec<Index> {
        let (shape, code) = (&kernel.graph[self.id].shape, &mut kernel.code);
        // Reading into the padding keeps the last run whole, so that every run is a single wide load.
        let padded = |size: u32| {
            if self.layout.order == MemoryOrder::Packed { size.next_multiple_of(PADDING) } else { size }
        };
        let side = Numbering::locate(&self.numbering, code, self.origin.clone() + spot.offset.clone());
        let side = code.confine(&side, padded(shape[1]).into());
        let position = self.position(unit, spot, term);
        let k = match shape[2..] {
            [length] if code.traits.machine().packs_along_k => {
                vec![code.confine(&position, padded(length).into())]
            }
            ref axes => code.unflatten(&position, axes),
        };
        [vec![self.batch.clone(), side], k].concat()
    }
}

/// For each round, the spots that `worker` takes, and the condition that it has a cell in that round.
pub fn deal(code: &mut Code, cells: &Cells, worker: &Index) -> Vec<(Vec<Spot>, Option<Expr>)> {
    (0..cells.rounds()).map(|round| cell(code, cells, worker, round)).collect()
}

/// One round of [`deal`].
pub fn cell(code: &mut Code, cells: &Cells, worker: &Index, round: u32) -> (Vec<Spot>, Option<Expr>) {
    let cell = worker.clone() + i64::from(round * cells.workers);
    let needed = code.within(&cell, cells.count().into());
    let mut place = code.unflatten(&cell, &cells.grid());
    if cells.side_minor {
        place.reverse();
    }
    let within = (0..cells.offsets).flat_map(|offset| (0..cells.steps).map(move |step| (offset, step)));
    let spot = |(offset, step): (u32, u32)| Spot {
        offset: place[0].clone() * cells.offsets.into() + i64::from(offset),
        step: place[1].clone() * cells.steps.into() + i64::from(step),
    };
    (within.map(spot).collect(), needed)
}

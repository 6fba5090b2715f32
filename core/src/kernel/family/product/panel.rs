//! Factors in workgroup memory, where every invocation can read them.

use super::source::{BufferOperand, Spot, deal};
use crate::kernel::fused::KernelWriter;
use crate::kernel::pair::Side;
use crate::kernel::schedule::{Cells, PanelShape, Unit};
use crate::kernel::wgsl::{Code, Expr, Index, MatrixPlace, wgsl};

#[derive(Clone)]
pub struct Panel {
    memory: Expr,
    pub shape: PanelShape,
}

impl Panel {
    /// Panels of one `name` share their memory.
    pub fn new(code: &mut Code, name: &'static str, shape: PanelShape) -> Self {
        Self { memory: code.shared_by_name(name, shape.unit.factor_type(), shape.length()), shape }
    }

    /// The factor at `spot`, as a reference.
    pub fn at(&self, code: &mut Code, spot: &Spot) -> Expr {
        code.shared_element(&self.memory, &self.index(spot))
    }

    fn index(&self, spot: &Spot) -> Index {
        let (offset, step) = self.shape.strides();
        spot.offset.clone() * offset.into() + spot.step.clone() * step.into()
    }

    /// The factor that starts at `spot`, for a product in which the panel holds `side`.
    pub fn read(&self, code: &mut Code, side: Side, spot: &Spot) -> Expr {
        if let Unit::Matrix(matrix) = self.shape.unit {
            let (start, (pitch, _)) = (self.index(spot), self.shape.strides());
            return code.load_matrix(matrix, side, &MatrixPlace { array: &self.memory, start, pitch });
        }
        let slot = self.at(code, spot);
        code.capture(slot)
    }

    /// The factors that this invocation copies. One that has no cell left repeats the last cell, and writes
    /// the same values again. With a branch instead, drivers would sink the loads into it, after the work
    /// that is meant to hide their latency.
    fn spots(&self, code: &mut Code, source: &BufferOperand, local: &Index) -> Vec<Spot> {
        let cells = Cells::to_stage(&code.traits, source.layout, self.shape, code.workgroup_size());
        deal(code, &cells, local).into_iter().flat_map(|(spots, _)| spots).collect()
    }

    /// Issues the loads of [`Self::fill`].
    pub fn prefetch(&self, kernel: &mut KernelWriter, source: &BufferOperand, local: &Index) {
        for spot in self.spots(&mut kernel.code, source, local) {
            source.prefetch(kernel, self.shape.unit, &spot);
        }
    }

    /// Copies `source` into the panel with the whole workgroup. The caller puts barriers around this.
    pub fn fill(&self, kernel: &mut KernelWriter, source: &BufferOperand, local: &Index) {
        for spot in self.spots(&mut kernel.code, source, local) {
            let (factor, slot) =
                (source.factor(kernel, self.shape.unit, &spot), self.at(&mut kernel.code, &spot));
            kernel.code.line(wgsl!("{} = {};", slot, factor));
        }
    }
}

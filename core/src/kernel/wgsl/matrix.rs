//! Matrices in each [`MatrixDialect`]. Nothing else in the library spells them.

use super::{Code, Expr, Index, wgsl};
use crate::kernel::pair::Side;
use crate::kernel::{MatrixDialect, MatrixUnit};

impl MatrixDialect {
    /// The directives that enable matrices and turn off the uniformity check. Whole subgroups skip matrix
    /// operations together, which neither compiler can prove. naga reports that under its rule for
    /// derivatives.
    pub(in crate::kernel) fn directives(self) -> &'static str {
        match self {
            Self::Wgpu => "enable wgpu_cooperative_matrix;\ndiagnostic(off, derivative_uniformity);\n",
            Self::Dawn => {
                "enable chromium_experimental_subgroup_matrix;\n\
                 diagnostic(off, chromium.subgroup_matrix_uniformity);\n"
            }
        }
    }
}

impl MatrixUnit {
    /// A float32 matrix of zeros.
    pub(super) fn zeros(self) -> Expr {
        let size = self.size;
        match self.dialect {
            MatrixDialect::Wgpu => wgsl!("coop_mat{size}x{size}<f32, C>()"),
            MatrixDialect::Dawn => wgsl!("subgroup_matrix_result<f32, {size}, {size}>()"),
        }
    }

    pub(super) fn multiply_add(self, a: &Expr, b: &Expr, sum: &Expr) -> Expr {
        match self.dialect {
            MatrixDialect::Wgpu => wgsl!("coopMultiplyAdd({}, {}, {})", a, b, sum),
            MatrixDialect::Dawn => wgsl!("subgroupMatrixMultiplyAccumulate({}, {}, {})", a, b, sum),
        }
    }
}

/// Where a matrix lies in an array of workgroup memory.
pub struct MatrixPlace<'a> {
    pub array: &'a Expr,
    pub start: Index,
    /// How many elements lie between the starts of two rows, or of two columns.
    pub pitch: u32,
}

impl Code {
    /// Loads a float16 factor that is contiguous along `k`: row-major for the left operand, and column-major
    /// for the right.
    pub fn load_matrix(&mut self, unit: MatrixUnit, side: Side, place: &MatrixPlace<'_>) -> Expr {
        let (size, array, pitch) = (unit.size, place.array, place.pitch);
        let start = self.shared_index(array, &place.start);
        let load = match unit.dialect {
            MatrixDialect::Wgpu => {
                let (load, role) = if side == Side::Rows { ("coopLoadT", "A") } else { ("coopLoad", "B") };
                wgsl!("{load}<coop_mat{size}x{size}<f16, {role}>>(&{}[{}], {pitch}u)", array, start)
            }
            MatrixDialect::Dawn => {
                let (role, order) = if side == Side::Rows { ("left", "row") } else { ("right", "col") };
                let matrix = format!("subgroup_matrix_{role}<f16, {size}, {size}>");
                wgsl!("subgroupMatrixLoad<{matrix}, {order}_major>(&{}, {}, {pitch}u)", array, start)
            }
        };
        self.capture(load)
    }

    /// Stores `sums` row by row.
    pub fn store_matrix(&mut self, unit: MatrixUnit, sums: &Expr, place: &MatrixPlace<'_>) {
        let (array, pitch) = (place.array, place.pitch);
        let start = self.shared_index(array, &place.start);
        self.line(match unit.dialect {
            MatrixDialect::Wgpu => wgsl!("coopStoreT({}, &{}[{}], {pitch}u);", sums, array, start),
            MatrixDialect::Dawn => {
                wgsl!("subgroupMatrixStore<row_major>(&{}, {}, {}, {pitch}u);", array, start, sums)
            }
        });
    }
}

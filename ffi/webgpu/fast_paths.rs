//! The fast paths of a WebGPU host that `WNNFeatures` has no flag for.

use webnn_core::kernel::{MatrixDialect, MatrixUnit};
use webnn_core::{Result, WebGpuDevice, WebGpuFastPaths};

use crate::abi::{Extension, Unchecked, WNNBool, WNNChainedStruct, WNNSType, type_error};

c_enum! {
    /// The WGSL extension through which a WebGPU host offers matrix units. There is no standard one yet.
    pub enum WNNMatrixDialect {
        /// `enable wgpu_cooperative_matrix`, with wgpu's feature `CooperativeMatrix`.
        Wgpu = 1,
        /// `enable chromium_experimental_subgroup_matrix`, with Dawn's feature
        /// `ChromiumExperimentalSubgroupMatrix`.
        Dawn = 2,
    }
}

impl From<WNNMatrixDialect> for MatrixDialect {
    fn from(dialect: WNNMatrixDialect) -> Self {
        match dialect {
            WNNMatrixDialect::Wgpu => Self::Wgpu,
            WNNMatrixDialect::Dawn => Self::Dawn,
        }
    }
}

/// Extends @ref WNNWebGPUDeviceDescriptor. Says whether the device has packed dot products and matrix units.
/// Without this struct it has neither. Native float16 follows from @ref WNNFeatures_ShaderF16.
#[repr(C)]
pub struct WNNWebGPUFastPaths {
    chain: WNNChainedStruct,
    /// Whether the host has the WGSL language feature `packed_4x8_integer_dot_product`, as wgpu-native and
    /// Dawn do.
    #[cfg_attr(codegen, default(true))]
    packed_dot: WNNBool,
    /// `Undefined` if the device has no matrix units. They also need @ref WNNFeatures_ShaderF16 and
    /// @ref WNNFeatures_Subgroups.
    matrix_dialect: Unchecked<WNNMatrixDialect>,
    /// The M, N and K of a configuration that multiplies float16 matrices into float32: 8 or 16. It is 0
    /// without matrix units.
    matrix_size: u32,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNWebGPUFastPaths {
    const S_TYPE: WNNSType = WNNSType::WebGPUFastPaths;
}

impl WNNWebGPUFastPaths {
    pub fn convert(&self, device: &WebGpuDevice) -> Result<WebGpuFastPaths> {
        let mut fast_paths = WebGpuFastPaths::default();
        fast_paths.packed_dot = self.packed_dot.get("packedDot")?;
        fast_paths.matrix_unit = self.matrix_unit(device)?;
        Ok(fast_paths)
    }

    fn matrix_unit(&self, device: &WebGpuDevice) -> Result<Option<MatrixUnit>> {
        let (size, target) = (self.matrix_size, &device.target);
        let Some(dialect) = self.matrix_dialect.optional("matrixDialect")? else {
            return match size {
                0 => Ok(None),
                _ => Err(type_error(format!("matrixSize is {size}, but matrixDialect is Undefined"))),
            };
        };
        let Some((least, most)) = target.subgroup_sizes.filter(|_| target.float16) else {
            return Err(type_error("matrices need the features ShaderF16 and Subgroups"));
        };
        let mut unit = MatrixUnit::new(size, (least, most)).ok_or_else(|| {
            type_error(format!(
                "matrixSize is {size} and subgroups have {least} to {most} invocations, but matrices need a \
                 size of 8 or 16 and subgroups that are powers of 2 from 4 to 128"
            ))
        })?;
        unit.dialect = dialect;
        Ok(Some(unit))
    }
}

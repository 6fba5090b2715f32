//! Fast paths: how far a context trusts them, and what has become of each.

use webnn_core::kernel::FastPath;
use webnn_core::{FastPathMode, FastPathState, Result};

use crate::abi::{Chain, Extension, Out, Unchecked, WNNChainedStruct, WNNSType};
use crate::context::WNNContext;
use crate::error::WNNStatus;

c_enum! {
    /// An optional instruction that makes kernels faster, if the device has it and gets it right.
    pub enum WNNFastPath {
        /// Loads, stores and rounding of float16 by the device.
        NativeFloat16 = 1,
        /// Cooperative matrices, for products, convolutions and attention in float16.
        MatrixUnits = 2,
        /// Dot products of four bytes, for products in 8-bit integers.
        PackedDot = 3,
    }
}

impl From<WNNFastPath> for FastPath {
    fn from(path: WNNFastPath) -> Self {
        match path {
            WNNFastPath::NativeFloat16 => Self::NativeFloat16,
            WNNFastPath::MatrixUnits => Self::MatrixUnits,
            WNNFastPath::PackedDot => Self::PackedDot,
        }
    }
}

c_enum! {
    /// How far a context trusts the fast paths that its device offers.
    pub enum WNNFastPathMode {
        /// The first build that would use one runs a small problem with it and without, and switches it off
        /// if it is wrong or clearly slower.
        Checked = 1,
        /// All are used, whatever a cache says of them.
        Trusted = 2,
        /// None is used.
        Off = 3,
    }
}

impl From<WNNFastPathMode> for FastPathMode {
    fn from(mode: WNNFastPathMode) -> Self {
        match mode {
            WNNFastPathMode::Checked => Self::Checked,
            WNNFastPathMode::Trusted => Self::Trusted,
            WNNFastPathMode::Off => Self::Off,
        }
    }
}

/// Chained to @ref WNNContextOptions, says how far the context trusts its fast paths.
#[repr(C)]
pub struct WNNContextFastPaths {
    chain: WNNChainedStruct,
    #[cfg_attr(codegen, default(Checked))]
    mode: Unchecked<WNNFastPathMode>,
}

// SAFETY: the struct starts with its link, and no other has this tag.
unsafe impl Extension for WNNContextFastPaths {
    const S_TYPE: WNNSType = WNNSType::ContextFastPaths;
}

impl WNNContextFastPaths {
    pub fn convert(&self) -> Result<FastPathMode> {
        self.mode.or_default("mode")
    }
}

c_enum! {
    /// Whether a context uses a fast path, and if not, why.
    pub enum WNNFastPathState {
        /// The device lacks it, its owner has not enabled it, or the context's @ref WNNDeviceClass has no use
        /// for it.
        Unavailable = 1,
        /// The mode is @ref WNNFastPathMode_Off.
        Off = 2,
        /// No build has needed it yet, or the context cannot check it, and so does not use it.
        Unchecked = 3,
        InUse = 4,
        /// It gave other results than the plain path, or did not compile.
        Wrong = 5,
        /// It took clearly longer than the plain path.
        Slower = 6,
    }
}

impl From<FastPathState> for WNNFastPathState {
    fn from(state: FastPathState) -> Self {
        match state {
            FastPathState::Off => Self::Off,
            FastPathState::Unchecked => Self::Unchecked,
            FastPathState::InUse => Self::InUse,
            FastPathState::Wrong => Self::Wrong,
            FastPathState::Slower => Self::Slower,
            _ => Self::Unavailable,
        }
    }
}

/// What wnnContextGetFastPathInfo() says of one fast path.
#[repr(C)]
pub struct WNNFastPathInfo {
    next_in_chain: Chain,
    state: Unchecked<WNNFastPathState>,
    /// The side of the square matrices, for @ref WNNFastPath_MatrixUnits unless it is unavailable. Otherwise 0.
    matrix_size: u32,
}

/// Says whether the context uses a fast path. It starts no check.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextGetFastPathInfo(
    context: WNNContext,
    path: Unchecked<WNNFastPath>,
    info: Out<WNNFastPathInfo>,
) -> WNNStatus {
    context.call(|context| {
        let (path, info) = (path.get("path")?, info.get("info")?);
        info.next_in_chain.expect_empty("WNNFastPathInfo")?;
        info.state = Unchecked::new(context.fast_path_state(path));
        let matrix = context.matrix_unit().filter(|_| path == FastPath::MatrixUnits);
        info.matrix_size = matrix.map_or(0, |matrix| matrix.size);
        Ok(())
    })
}

/// Checks every fast path that is @ref WNNFastPathState_Unchecked, so that no build has to. The verdicts go to
/// the log, and wnnContextGetCacheData() includes them.
///
/// Errors: returned as the status. Switching a path off is none. If a path is left that the context cannot
/// check, as on a WebGPU host whose events it may not process, it is a @ref WNNStatus_NotSupportedError.
#[cfg_attr(codegen, timeline(queue, "the default queue. The call waits for it"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCheckFastPaths(context: WNNContext) -> WNNStatus {
    context.call(|context| context.check_fast_paths())
}

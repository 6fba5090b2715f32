//! Fast paths: how far a context trusts them, and what has become of each.

use webnn_core::kernel::FastPath;
use webnn_core::{FastPathMode, FastPathState, Result};

use crate::abi::{Chain, Extension, Out, Unchecked, WNNChainedStruct, WNNSType};
use crate::context::WNNContext;
use crate::error::WNNStatus;

c_enum! {
    /// An optional feature of a device that makes kernels faster. @ref WNNFastPathMode decides whether it is
    /// used.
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
        /// The first build that would use a fast path runs a small test with and without it. The path is
        /// switched off if its results are wrong or it is clearly slower.
        Checked = 1,
        /// Every available fast path is used without a check, even one that a cache has marked as wrong or
        /// slower.
        Trusted = 2,
        /// No fast path is used.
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

/// Extends @ref WNNContextOptions. Sets how far the context trusts its fast paths.
#[repr(C)]
pub struct WNNContextFastPaths {
    chain: WNNChainedStruct,
    #[cfg_attr(codegen, default(Checked))]
    mode: Unchecked<WNNFastPathMode>,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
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
        /// The device lacks it, the caller did not enable it on the device, or the kernels for the context's
        /// @ref WNNDeviceClass do not use it.
        Unavailable = 1,
        /// The mode is @ref WNNFastPathMode_Off.
        Off = 2,
        /// It is not used until it is checked. Either no build has needed it yet, or the context cannot run
        /// the check.
        Unchecked = 3,
        InUse = 4,
        /// It is switched off, because its results differed from the plain kernel's or it did not compile.
        Wrong = 5,
        /// It is switched off, because it was clearly slower than the plain kernel.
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
    /// For @ref WNNFastPath_MatrixUnits, if the device has them, the number of rows and of columns of a
    /// matrix. Otherwise 0.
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

/// Checks every fast path that is @ref WNNFastPathState_Unchecked, so that no build has to. The results go to
/// the log, and wnnContextGetCacheData() includes them.
///
/// Errors: returned as the status. A path that fails its check is not an error. A path that cannot be checked
/// is a @ref WNNStatus_NotSupportedError, as on a WebGPU host whose events the library may not process.
#[cfg_attr(codegen, timeline(queue, "the default queue. The call waits for it"))]
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCheckFastPaths(context: WNNContext) -> WNNStatus {
    context.call(|context| context.check_fast_paths())
}

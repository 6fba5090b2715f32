//! Watching and stopping builds.

use webnn_core::BuildMonitor;

use webnn_core::{Context, Result};

use crate::abi::{Extension, Handle, WNNChainedStruct, WNNSType, type_error};
use crate::context::{Child, Named, WNNContext};
use crate::error::WNNStatus;

/// Reports the progress of builds, and cancels them, from any thread. Its counts are totals over all builds
/// that use it.
pub type WNNBuildMonitor = Handle<Child<BuildMonitor>>;

impl Named for BuildMonitor {
    const NAME: &str = "buildMonitor";
}

/// Extends @ref WNNBuildOptions. Attaches a monitor to the build.
#[repr(C)]
pub struct WNNBuildMonitoring {
    chain: WNNChainedStruct,
    /// It must belong to the context that runs the build.
    pub monitor: WNNBuildMonitor,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNBuildMonitoring {
    const S_TYPE: WNNSType = WNNSType::BuildMonitoring;
}

/// Creates a monitor for builds on the context.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCreateBuildMonitor(context: WNNContext) -> WNNBuildMonitor {
    context.call(|context| Ok(Child::new(context, BuildMonitor::default())))
}

/// Makes the builds that use the monitor, now or later, fail with @ref WNNStatus_Cancelled. Shaders that are
/// being compiled are finished first.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBuildMonitorCancel(build_monitor: WNNBuildMonitor) -> WNNStatus {
    build_monitor.call(|monitor| {
        monitor.cancel();
        Ok(())
    })
}

/// How many shaders the monitor's builds need to compile, as far as is known yet. Those that the context
/// already has are not counted.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBuildMonitorGetNeededShaderCount(build_monitor: WNNBuildMonitor) -> usize {
    build_monitor.call(|monitor| Ok(monitor.needed_shader_count() as usize))
}

/// How many of the needed shaders the driver has compiled. Compiling them takes most of a build's time.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBuildMonitorGetCompiledShaderCount(build_monitor: WNNBuildMonitor) -> usize {
    build_monitor.call(|monitor| Ok(monitor.compiled_shader_count() as usize))
}

impl Child<BuildMonitor> {
    pub fn of(&self, context: &Context) -> Result<BuildMonitor> {
        match self.context == *context {
            true => Ok(self.core.clone()),
            false => Err(type_error("the monitor belongs to another context")),
        }
    }
}

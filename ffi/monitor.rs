//! Watching and stopping builds.

use webnn_core::BuildMonitor;

use webnn_core::{Context, Result};

use crate::abi::{Extension, Handle, WNNChainedStruct, WNNSType, type_error};
use crate::context::{Child, Named, WNNContext};
use crate::error::WNNStatus;

/// Lets any thread watch and stop the builds that are given it. It adds up their work.
pub type WNNBuildMonitor = Handle<Child<BuildMonitor>>;

impl Named for BuildMonitor {
    const NAME: &str = "buildMonitor";
}

/// Extends @ref WNNBuildOptions.
#[repr(C)]
pub struct WNNBuildMonitoring {
    chain: WNNChainedStruct,
    /// Of the context that builds.
    pub monitor: WNNBuildMonitor,
}

// SAFETY: the struct starts with its link, and no other has this tag.
unsafe impl Extension for WNNBuildMonitoring {
    const S_TYPE: WNNSType = WNNSType::BuildMonitoring;
}

/// Creates a monitor for builds on the context.
#[unsafe(no_mangle)]
pub extern "C" fn wnnContextCreateBuildMonitor(context: WNNContext) -> WNNBuildMonitor {
    context.call(|context| Ok(Child::new(context, BuildMonitor::default())))
}

/// Makes the monitor's builds, later ones too, fail with @ref WNNStatus_Cancelled after the shaders in hand.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBuildMonitorCancel(build_monitor: WNNBuildMonitor) -> WNNStatus {
    build_monitor.call(|monitor| {
        monitor.cancel();
        Ok(())
    })
}

/// How many shaders the builds have so far found that they need and the context lacks.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBuildMonitorGetNeededShaderCount(build_monitor: WNNBuildMonitor) -> usize {
    build_monitor.call(|monitor| Ok(monitor.needed_shaders() as usize))
}

/// How many of those the driver has compiled, which is where most of a build's time goes.
#[unsafe(no_mangle)]
pub extern "C" fn wnnBuildMonitorGetCompiledShaderCount(build_monitor: WNNBuildMonitor) -> usize {
    build_monitor.call(|monitor| Ok(monitor.compiled_shaders() as usize))
}

impl Child<BuildMonitor> {
    pub fn of(&self, context: &Context) -> Result<BuildMonitor> {
        match self.context == *context {
            true => Ok(self.core.clone()),
            false => Err(type_error("the monitor belongs to another context")),
        }
    }
}

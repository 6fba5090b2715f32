//! Adapters: the devices that an instance can open.

use webnn_core::{self as core, AdapterInfo, AdapterKind, Backend, Error, Result};

use crate::abi::{
    Chain, Extension, Handle, Object, Out, Unchecked, WNNChainedStruct, WNNSType, WNNStringView, item,
};
use crate::error::WNNStatus;
use crate::instance::{Log, WNNInstance};

/// A GPU or a software driver on which a context can be created.
pub type WNNAdapter = Handle<Adapter>;

pub struct Adapter {
    pub core: core::Adapter,
    log: Log,
}

impl Object for Adapter {
    const NAME: &str = "adapter";

    fn report(&self, error: &Error) {
        self.log.report(error);
    }
}

c_enum! {
    /// What an adapter runs on.
    #[mirrors(AdapterKind)]
    pub enum WNNAdapterType {
        Discrete = 1,
        Integrated = 2,
        /// A driver that runs shaders on the CPU.
        Software = 3,
        Unknown = 4,
    }
}

c_enum! {
    /// The API through which an adapter is driven.
    #[mirrors(Backend)]
    pub enum WNNBackendType {
        Vulkan = 1,
        Metal = 2,
        D3d12 = 3,
        WebGpu = 4,
        Unknown = 5,
    }
}

/// Extends @ref WNNContextOptions. Limits the choice of an adapter to one graphics API. It is ignored if the
/// options name an `adapter`.
#[repr(C)]
pub struct WNNContextBackend {
    chain: WNNChainedStruct,
    /// With `Undefined`, any API may be chosen.
    pub backend_type: Unchecked<WNNBackendType>,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNContextBackend {
    const S_TYPE: WNNSType = WNNSType::ContextBackend;
}

/// Describes an adapter. Its strings are valid as long as the adapter or context that gave them.
#[repr(C)]
pub struct WNNAdapterInfo {
    next_in_chain: Chain,
    name: WNNStringView,
    driver: WNNStringView,
    vendor_id: u32,
    device_id: u32,
    adapter_type: Unchecked<WNNAdapterType>,
    backend_type: Unchecked<WNNBackendType>,
}

impl WNNAdapterInfo {
    pub fn fill(&mut self, info: &AdapterInfo) -> Result<()> {
        self.next_in_chain.expect_empty("WNNAdapterInfo")?;
        self.name = WNNStringView::new(&info.name);
        self.driver = WNNStringView::new(&info.driver);
        self.vendor_id = info.vendor_id;
        self.device_id = info.device_id;
        self.adapter_type = Unchecked::new(info.kind);
        self.backend_type = Unchecked::new(info.backend);
        Ok(())
    }
}

/// The number of adapters, which is 0 on a machine with no driver. The list is made on first use.
#[unsafe(no_mangle)]
pub extern "C" fn wnnInstanceGetAdapterCount(instance: WNNInstance) -> usize {
    instance.call(|instance| Ok(instance.adapters().len()))
}

/// An adapter of the list.
#[unsafe(no_mangle)]
pub extern "C" fn wnnInstanceGetAdapter(instance: WNNInstance, index: usize) -> WNNAdapter {
    instance.call(|instance| {
        Ok(Adapter { core: item(instance.adapters(), index, "adapters")?.clone(), log: instance.log.clone() })
    })
}

/// Describes the adapter.
#[unsafe(no_mangle)]
pub extern "C" fn wnnAdapterGetInfo(adapter: WNNAdapter, info: Out<WNNAdapterInfo>) -> WNNStatus {
    adapter.call(|adapter| info.get("info")?.fill(adapter.core.info()))
}

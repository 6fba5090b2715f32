//! Chains of extension structs.

use std::{iter, ptr};

use webnn_core::Result;

use super::{Unchecked, type_error};

c_enum! {
    /// The type of an extension struct. The struct's `_INIT` macro sets it.
    pub enum WNNSType {
        ContextRestrictions = 0x1,
        SubmitVulkanSemaphores = 0x2,
        ContextCache = 0x3,
        ContextFastPaths = 0x4,
        BuildPrecision = 0x5,
        WebGPUFastPaths = 0x6,
        BuildScratchBudget = 0x7,
        BuildAlgorithms = 0x8,
        GraphBuilderLargeValues = 0x9,
        BuildMonitoring = 0xA,
        ImportBounds = 0xB,
        ConversionWindow = 0xC,
        ConversionYcbcr = 0xD,
        InstanceThreads = 0xE,
        VulkanAllocator = 0xF,
        VulkanQueueAccess = 0x10,
        VulkanChromaImage = 0x11,
        InstanceHlsl = 0x12,
        ContextBackend = 0x13,
        SubmitD3D12Fences = 0x14,
        ModelSharedInitializers = 0x15,
    }
}

/// The first member of every extension struct, and the link to the next one.
#[repr(C)]
pub struct WNNChainedStruct {
    next: Chain,
    s_type: Unchecked<WNNSType>,
}

/// A struct that can be chained. In [`WNNSType`] it has its own name, less the prefix.
///
/// # Safety
/// The type is `repr(C)`, starts with a [`WNNChainedStruct`], and is the only one with this tag.
pub unsafe trait Extension {
    const S_TYPE: WNNSType;
}

/// A `nextInChain` field.
#[repr(transparent)]
pub struct Chain(*mut WNNChainedStruct);

/// A chain that [`Chain::accept`] has checked, so it has no cycle.
pub struct Extensions<'a>(&'a Chain);

impl Chain {
    /// For the structs that the library passes to callbacks.
    pub const EMPTY: Self = Self(ptr::null_mut());

    /// Checks that the chain of the struct `owner` has only `known` types, each at most once.
    pub fn accept(&self, owner: &str, known: &[WNNSType]) -> Result<Extensions<'_>> {
        for (index, (_, s_type)) in self.links().enumerate() {
            let s_type: WNNSType = s_type.get(&format!("the sType of a struct chained to {owner}"))?;
            if !known.contains(&s_type) {
                return Err(type_error(format!("WNN{s_type:?} cannot be chained to {owner}")));
            }
            if self.links().take(index).any(|(_, earlier)| earlier.get("") == Ok(s_type)) {
                return Err(type_error(format!("WNN{s_type:?} is chained to {owner} twice")));
            }
        }
        Ok(Extensions(self))
    }

    /// For a struct that has no extensions.
    pub fn expect_empty(&self, owner: &str) -> Result<()> {
        self.accept(owner, &[]).map(drop)
    }

    fn links(&self) -> impl Iterator<Item = (*mut WNNChainedStruct, Unchecked<WNNSType>)> {
        let mut next = self.0;
        iter::from_fn(move || {
            // SAFETY: the caller gave a chain in which each pointer is null or points to a link.
            let link = unsafe { next.as_ref() }?;
            Some((std::mem::replace(&mut next, link.next.0), link.s_type))
        })
    }
}

impl<'a> Extensions<'a> {
    pub fn get<T: Extension>(&self) -> Option<&'a T> {
        // SAFETY: the tag says that the link starts a `T`.
        self.find::<T>().map(|extension| unsafe { &*extension })
    }

    /// For the chain of a struct that the library fills. The `chain` field must stay as it is.
    pub fn get_mut<T: Extension>(&mut self) -> Option<&mut T> {
        // SAFETY: the tag says that the link starts a `T`, and the links of a chain are writable.
        self.find::<T>().map(|extension| unsafe { &mut *extension })
    }

    fn find<T: Extension>(&self) -> Option<*mut T> {
        self.0.links().find(|(_, s_type)| s_type.get("") == Ok(T::S_TYPE)).map(|(link, _)| link.cast())
    }
}

//! The cache of tuning results, verdicts on fast paths and compiled pipelines.

use std::ffi::c_void;
use std::sync::Arc;

use webnn_core::Result;

use crate::abi::{Extension, WNNChainedStruct, WNNSType, bytes, bytes_mut};
use crate::builder::copy;
use crate::context::WNNContext;

/// Extends @ref WNNContextOptions. Loads data that wnnContextGetCacheData() gave earlier, and makes the
/// driver keep the pipelines that it compiles. A cache that is damaged, or comes from another device or
/// driver, is ignored with a warning in the log. It holds machine code, so take it only from a source that
/// you trust.
#[repr(C)]
pub struct WNNContextCache {
    chain: WNNChainedStruct,
    /// On the first run, when there is no cache yet, pass a size of 0.
    data: *const c_void,
    size: usize,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNContextCache {
    const S_TYPE: WNNSType = WNNSType::ContextCache;
}

impl WNNContextCache {
    pub fn convert(&self) -> Result<Arc<Vec<u8>>> {
        // SAFETY: the caller guarantees that `data` points to `size` bytes.
        copy(unsafe { bytes(self.data, self.size) }?).map(Arc::new)
    }
}

/// Returns the size of the context's cache, and copies the cache to `data` if that size is at most
/// `capacity`. The cache holds the results of tuning and of the checks of fast paths. If the context was
/// created with a @ref WNNContextCache, it also holds a Vulkan driver's pipelines. A build on another thread
/// can make it grow between two calls.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn wnnContextGetCacheData(
    context: WNNContext,
    data: *mut c_void,
    capacity: usize,
) -> usize {
    context.call(|context| {
        // SAFETY: the caller guarantees that the pointer has room for as many elements as its count says.
        let room = unsafe { bytes_mut(data, capacity) }?;
        let cache = context.cache_data()?;
        if let Some(room) = room.get_mut(..cache.len()) {
            room.copy_from_slice(&cache);
        }
        Ok(cache.len())
    })
}

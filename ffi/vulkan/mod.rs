//! Running on the caller's Vulkan device. No Vulkan header is needed: dispatchable handles are
//! pointers, the others 64-bit integers, and enums and flags have Vulkan's values.

pub mod requirements;

pub mod allocator;
pub mod device;
pub mod resources;

pub mod commands;

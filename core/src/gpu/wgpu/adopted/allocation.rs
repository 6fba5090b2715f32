//! Moves `vkAllocateMemory` out from under the lock of hal's allocator.
//!
//! An allocation can take seconds, and a thread that only frees a buffer, as any submit may, needs that lock.
//! So when the allocator wants a new block, it is told that there is no memory. The block is then allocated
//! with no lock held, and handed over in a second attempt.

use std::cell::{Cell, RefCell};
use std::ptr;

use ash::vk;

use super::intercept::{borrowed, forward, lend, real};

const NO_MEMORY: vk::Result = vk::Result::ERROR_OUT_OF_DEVICE_MEMORY;

thread_local! {
    static BLOCKS: Cell<*const RefCell<Blocks>> = const { Cell::new(ptr::null()) };
}

#[derive(Clone, Copy, PartialEq)]
struct BlockRequest {
    device: vk::Device,
    size: u64,
    memory_type: u32,
}

#[derive(Default)]
struct Blocks {
    /// The first block that the allocator asked for in this attempt and did not get.
    wanted: Option<BlockRequest>,
    /// The blocks that were allocated between attempts. Each is handed out once, so that the attempts come to
    /// an end.
    answers: Vec<(BlockRequest, Result<vk::DeviceMemory, vk::Result>)>,
}

impl Blocks {
    fn answer(&mut self, request: BlockRequest) -> Result<vk::DeviceMemory, vk::Result> {
        match self.answers.iter_mut().find(|(other, _)| *other == request) {
            Some((_, answer)) => std::mem::replace(answer, Err(NO_MEMORY)),
            None => {
                self.wanted.get_or_insert(request);
                Err(NO_MEMORY)
            }
        }
    }
}

impl Drop for Blocks {
    /// Frees the blocks that were not used, because another thread made room in the meantime.
    fn drop(&mut self) {
        for &(BlockRequest { device, .. }, answer) in &self.answers {
            if let (Ok(memory), Some(free)) = (answer, real(device, |all| all.free_memory)) {
                // SAFETY: the memory is of this device, and nobody else has seen it.
                unsafe { free(device, memory, ptr::null()) };
            }
        }
    }
}

/// Runs `create` again and again until every block that it asks for has been allocated. It must create a
/// buffer, and fail cleanly without memory. On a device that is not intercepted, it runs once.
pub fn allocating_unlocked<R>(create: impl Fn() -> R) -> R {
    let blocks = RefCell::new(Blocks::default());
    loop {
        let created = lend(&BLOCKS, &blocks, &create);
        let Some(request) = blocks.borrow_mut().wanted.take() else { return created };
        drop(created);
        let info = vk::MemoryAllocateInfo::default()
            .allocation_size(request.size)
            .memory_type_index(request.memory_type);
        let mut memory = vk::DeviceMemory::null();
        // SAFETY: these are the allocator's own valid arguments.
        let result = unsafe { allocate_now(request.device, &info, ptr::null(), &mut memory) };
        blocks.borrow_mut().answers.push((request, result.result_with_success(memory)));
    }
}

pub unsafe extern "system" fn allocate_memory(
    device: vk::Device,
    info: *const vk::MemoryAllocateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    memory: *mut vk::DeviceMemory,
) -> vk::Result {
    // SAFETY: the allocator passes valid arguments.
    unsafe {
        let request =
            BlockRequest { device, size: (*info).allocation_size, memory_type: (*info).memory_type_index };
        let is_plain = (*info).p_next.is_null() && allocator.is_null();
        match is_plain.then(|| borrowed(&BLOCKS, |blocks| blocks.borrow_mut().answer(request))).flatten() {
            Some(answer) => answer.map(|block| memory.write(block)).err().unwrap_or(vk::Result::SUCCESS),
            None => allocate_now(device, info, allocator, memory),
        }
    }
}

/// Allocates a block. Every lack of memory is reported as `ERROR_OUT_OF_DEVICE_MEMORY`, the only such error
/// that hal's allocator recovers from.
///
/// # Safety
/// As for `vkAllocateMemory`.
unsafe fn allocate_now(
    device: vk::Device,
    info: *const vk::MemoryAllocateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    memory: *mut vk::DeviceMemory,
) -> vk::Result {
    // SAFETY: by the contract of this function.
    match forward(device, |all| all.allocate_memory, |real| unsafe { real(device, info, allocator, memory) })
    {
        vk::Result::ERROR_OUT_OF_HOST_MEMORY | vk::Result::ERROR_TOO_MANY_OBJECTS => NO_MEMORY,
        result => result,
    }
}

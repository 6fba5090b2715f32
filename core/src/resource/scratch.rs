//! The scratch memory of queues.
//!
//! Scratch memory carries nothing from one dispatch to the next, so all graphs on a queue share one set of
//! blocks, each as large as the largest graph needs. When a graph is destroyed, blocks that are now too large
//! are freed, and the next submit may have to allocate. A caller that supplies an allocator is promised that
//! submits do not allocate, so in that case a block is kept while any graph may need it.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Memory, Purpose, Store};
use crate::Result;

/// One of a queue's blocks.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Block {
    /// The block of this number in a program.
    Scratch(usize),
    /// A temporary copy of a view that cannot be bound in place.
    Staging(usize),
    /// Where kernels read the sizes of a dispatch.
    Sizes,
}

#[derive(Default)]
pub(super) struct Scratch(Mutex<ScratchState>);

/// The blocks, by queue and purpose.
type QueueBlocks = FxHashMap<(usize, Block), Arc<Memory>>;

#[derive(Default)]
struct ScratchState {
    blocks: QueueBlocks,
    /// The block sizes of each live graph.
    needs: FxHashMap<u64, Vec<u64>>,
}

impl Store {
    /// A block of at least `size` bytes, for use on `queue` only.
    pub fn block(self: &Arc<Self>, queue: usize, block: Block, size: u64) -> Result<Arc<Memory>> {
        let fitting =
            |blocks: &QueueBlocks| blocks.get(&(queue, block)).filter(|memory| memory.size >= size).cloned();
        self.gpu.postpone_releases(|| {
            if let Some(memory) = fitting(&self.scratch.0.lock().blocks) {
                return Ok(memory);
            }
            // Every submit needs the lock, so it is not held while the driver allocates.
            let memory = Memory::allocate(self, "scratch", size, Purpose::Scratch, queue)?;
            let blocks = &mut self.scratch.0.lock().blocks;
            Ok(fitting(blocks).unwrap_or_else(|| {
                blocks.insert((queue, block), memory.clone());
                memory
            }))
        })
    }
}

impl Scratch {
    pub fn add_graph(&self, graph: u64, sizes: &[u64]) {
        self.0.lock().needs.insert(graph, sizes.to_vec());
    }

    /// Returns the blocks that are now larger than any graph needs, to be dropped outside the lock.
    pub fn remove_graph(&self, graph: u64, may_shrink: bool) -> Vec<Arc<Memory>> {
        let ScratchState { blocks, needs } = &mut *self.0.lock();
        needs.remove(&graph);
        let needed = |block, size| match block {
            Block::Scratch(index) => {
                needs.values().any(|sizes| sizes.get(index).is_some_and(|&n| n >= size || !may_shrink))
            }
            Block::Staging(_) => !may_shrink,
            Block::Sizes => !needs.is_empty(),
        };
        blocks
            .extract_if(|&(_, block), memory| !needed(block, memory.size))
            .map(|(_, memory)| memory)
            .collect()
    }
}

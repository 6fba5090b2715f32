//! The encoded commands that both ends remember, so that a pass crosses the wire once.
//!
//! A *part* is the commands of a submit, or some of its dispatches. Parts are numbered in the order in which they are
//! sent. They hold only ids, and so keep no object alive.

use std::collections::VecDeque;
use std::sync::Arc;

const MAX_BYTES: usize = 8 << 20;
/// What a part costs beyond its bytes.
const OVERHEAD_BYTES: usize = 64;

#[derive(Default)]
pub(crate) struct Parts {
    /// The number of the oldest part that is kept.
    first: u64,
    kept: VecDeque<Arc<[u8]>>,
    bytes: usize,
}

impl Parts {
    pub fn next_number(&self) -> u64 {
        self.first + self.kept.len() as u64
    }

    pub fn push(&mut self, part: Arc<[u8]>) {
        self.bytes += part.len() + OVERHEAD_BYTES;
        self.kept.push_back(part);
    }

    pub fn get(&self, number: u64) -> Option<&[u8]> {
        let index = usize::try_from(number.checked_sub(self.first)?).ok()?;
        self.kept.get(index).map(|part| &**part)
    }

    /// Forgets the oldest parts that exceed the budget. Each end calls it after each submit, so both forget
    /// the same parts.
    pub fn trim(&mut self, mut on_forget: impl FnMut(&[u8])) {
        while self.bytes > MAX_BYTES
            && let Some(part) = self.kept.pop_front()
        {
            self.first += 1;
            self.bytes -= part.len() + OVERHEAD_BYTES;
            on_forget(&part);
        }
    }
}

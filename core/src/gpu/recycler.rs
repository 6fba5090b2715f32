//! Keeps staging buffers for reuse, since creating one costs more than a small transfer.

use std::collections::VecDeque;

const MAX_BUFFERS: usize = 32;
const MAX_BYTES: u64 = 64 << 20;

/// Idle buffers with their sizes, oldest first.
pub(crate) struct Recycler<T>(VecDeque<(u64, T)>);

impl<T> Recycler<T> {
    /// The size of the buffer to use for `bytes`: at most a quarter more, so that near sizes share it.
    pub fn size_for(bytes: u64, max_buffer_bytes: u64) -> u64 {
        bytes.next_multiple_of((bytes.next_power_of_two() / 8).max(256)).min(max_buffer_bytes)
    }

    pub fn take(&mut self, size: u64) -> Option<T> {
        let index = self.0.iter().rposition(|(has, _)| *has == size)?;
        self.0.remove(index).map(|(_, buffer)| buffer)
    }

    pub fn give(&mut self, size: u64, buffer: T) {
        self.0.push_back((size, buffer));
        while self.0.len() > MAX_BUFFERS || self.0.iter().map(|(size, _)| size).sum::<u64>() > MAX_BYTES {
            self.0.pop_front();
        }
    }
}

impl<T> Default for Recycler<T> {
    fn default() -> Self {
        Self(VecDeque::new())
    }
}

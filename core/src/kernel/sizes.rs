//! The sizes that a program's kernels read, from one uniform buffer that each dispatch fills.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::graph::Size;

/// The words in the smallest uniform binding that any device allows.
pub(crate) const MAX_SIZES: u32 = 4096;

/// Assigns each size a word of the buffer. Clones share one table.
#[derive(Clone, Default)]
pub(crate) struct SizeTable(Rc<RefCell<FxHashMap<Size, u32>>>);

impl SizeTable {
    /// The word that holds `size`.
    pub fn slot(&self, size: &Size) -> u32 {
        let mut slots = self.0.borrow_mut();
        let next = slots.len() as u32;
        *slots.entry(size.clone()).or_insert(next)
    }

    /// In the order of their words.
    pub fn sizes(&self) -> Vec<Size> {
        let mut sizes = Vec::from_iter(self.0.borrow().clone());
        sizes.sort_by_key(|&(_, slot)| slot);
        sizes.into_iter().map(|(size, _)| size).collect()
    }
}

//! Dispatches, in sequences that passes share, so that replaying a graph costs nothing for each of its steps.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

use super::{Object, Raw};

#[derive(Clone)]
pub(crate) struct Dispatch {
    pub pipeline: Object,
    pub bind_group: Object,
    pub workgroups: [u32; 3],
    /// The name of a debug group around it.
    pub label: Option<Arc<str>>,
}

pub(crate) struct DispatchSequence {
    pub(super) all: Vec<Dispatch>,
    /// Data that a back end caches to encode the sequence faster. `None` if the sequence is used only once.
    #[cfg_attr(target_vendor = "apple", expect(dead_code))]
    pub(super) prepared: Option<OnceLock<Raw>>,
}

/// A part of a sequence.
#[derive(Clone)]
pub(crate) struct Dispatches {
    pub(super) sequence: Arc<DispatchSequence>,
    pub(super) range: Range<usize>,
}

impl Dispatches {
    pub fn once(all: Vec<Dispatch>) -> Self {
        Self { range: 0..all.len(), sequence: Arc::new(DispatchSequence { all, prepared: None }) }
    }

    pub fn reusable(all: Vec<Dispatch>) -> Self {
        Self {
            range: 0..all.len(),
            sequence: Arc::new(DispatchSequence { all, prepared: Some(OnceLock::new()) }),
        }
    }

    pub fn part(&self, range: Range<usize>) -> Self {
        let start = self.range.start;
        Self { sequence: self.sequence.clone(), range: start + range.start..start + range.end }
    }
}

impl Deref for Dispatches {
    type Target = [Dispatch];

    fn deref(&self) -> &[Dispatch] {
        &self.sequence.all[self.range.clone()]
    }
}

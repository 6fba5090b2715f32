//! Schedules that were measured on a device, and the trials that measure them.
//!
//! All schedules of a contraction sum in the same order, so tuning never changes a result.

use std::collections::BTreeMap;
use std::fmt::Debug;

/// The fastest schedule for each problem that has been measured. Both are fingerprints of their
/// definitions, so an entry that another version wrote either still applies or matches nothing.
pub type Tuning = BTreeMap<u64, u64>;

/// A step whose time tells how good a schedule is for a problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Trial {
    /// An index into [`super::Program::steps`].
    pub step: usize,
    pub problem: u64,
    pub schedule: u64,
}

/// FNV-1a of the value's description. Unlike `Hash`, it is the same on every platform and compiler.
pub(super) fn fingerprint(value: &impl Debug) -> u64 {
    let bytes = format!("{value:?}").into_bytes();
    bytes
        .into_iter()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

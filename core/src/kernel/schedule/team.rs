//! Schedules for reductions and normalisations.

use super::COMPILING;
use crate::kernel::{DeviceClass, Traits};

const SHORT: u32 = 16;
const LONG: u32 = 64;

/// The invocations that share one row of a reduction or normalisation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Team {
    /// The number of invocations, which is a power of two.
    pub size: u32,
    /// How many neighbours along the row a member takes at a time.
    pub run: u32,
    /// How many neighbouring members can exchange values without workgroup memory.
    pub subgroup: u32,
    /// A member's share of up to this many elements is unrolled, so that a second pass over the row reuses
    /// the loaded values.
    pub unrolled: u32,
}

impl Team {
    pub fn alone(run: u32) -> Self {
        Self { size: 1, run, subgroup: 1, unrolled: SHORT }
    }

    /// For `rows` rows of `length`. `adjacent` says that a row's elements are neighbours in memory.
    pub fn choose(traits: &Traits, rows: u64, length: u64, adjacent: bool) -> Self {
        let subgroup = traits.target.subgroup_sizes.map_or(1, |(least, _)| least);
        let wanted = match traits.class() {
            DeviceClass::Software if length >= 64 && (adjacent || rows < 8) => subgroup.into(),
            DeviceClass::Software => 1,
            DeviceClass::Gpu if adjacent => length / 8,
            DeviceClass::Gpu => (traits.machine().busy_invocations / rows).min(length / 16),
        };
        let size = if length < 32 { 1 } else { 1 << wanted.clamp(1, 256).ilog2() };
        // A software driver compiles a long unrolled share so slowly that it pays only for many rows.
        let repays =
            traits.class() == DeviceClass::Gpu || rows as f64 * traits.machine().access > 6.0 * COMPILING;
        let unrolled = if size > 1 && repays { LONG } else { SHORT };
        Self { size, run: if adjacent || size == 1 { 4 } else { 1 }, subgroup, unrolled }
    }

    /// Whether a member's share of a row of `length` is short enough.
    pub fn can_walk(self, traits: &Traits, length: u64) -> bool {
        length.div_ceil(self.size.into()) <= traits.max_fold()
    }

    /// The number of parts into which to split rows of `length`. The parts are reduced separately, then
    /// combined.
    pub fn parts(self, traits: &Traits, rows: u64, length: u64) -> u64 {
        let share = length.div_ceil(self.size.into());
        let busy = traits.machine().busy_invocations;
        let for_speed = (busy / rows.saturating_mul(self.size.into())).min(share / 128);
        for_speed.max(share.div_ceil(traits.max_fold()))
    }
}

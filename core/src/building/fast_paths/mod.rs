//! Decides which fast paths a context uses.
//!
//! Drivers are known to advertise optional instructions without the hardware, or to miscompile them. So each
//! fast path is tested on the device before its first use. The verdict is stored as an entry among the tuning
//! results, and so is saved in the cache.

mod problems;
mod trial;

use std::sync::Arc;

use super::waiting::{Cancelled, check_wanted};
use crate::Result;
use crate::compile::fingerprint;
use crate::error::refuse;
use crate::kernel::{FastPath, Features, MatrixUnit, Traits};
use crate::resource::{FastPathMode, Store};
use crate::runtime::Timeline;
use crate::runtime::{Context, LogLevel};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FastPathState {
    /// The device lacks it, its owner has not enabled it, or the schedules of its class have no use for it.
    Unavailable,
    /// It is disabled by [`FastPathMode::Off`].
    Off,
    /// It has not been checked. Either no build has needed it yet, or the context cannot run the check and so
    /// does not use it.
    Unchecked,
    InUse,
    /// It gave other results than the plain path, or did not compile.
    Wrong,
    Slower,
}

const VERDICTS: [(FastPathState, &str); 3] =
    [(FastPathState::InUse, "in use"), (FastPathState::Wrong, "wrong"), (FastPathState::Slower, "slower")];

impl Context {
    pub fn fast_path_state(&self, path: FastPath) -> FastPathState {
        state(self.timeline(), path)
    }

    /// The device's matrix unit, whether or not it is in use. `None` if it is [`FastPathState::Unavailable`].
    pub fn matrix_unit(&self) -> Option<MatrixUnit> {
        self.store().gpu.capabilities.traits.usable_matrix_unit()
    }

    /// Checks every unchecked fast path now, so that no build has to. The call waits for the default queue.
    pub fn check_fast_paths(&self) -> Result<()> {
        let timeline = self.timeline();
        timeline.store.gpu.check()?;
        let mut unchecked =
            FastPath::ALL.iter().filter(|&&path| state(timeline, path) == FastPathState::Unchecked);
        self.settled(unchecked.try_for_each(|&path| {
            if let Some(obstacle) = obstacle(&timeline.store) {
                refuse!(NotSupported, "cannot check {path}: {obstacle}");
            }
            check(timeline, path, &|| false)
        }))
    }

    /// All that the compiler knows of the device. It includes the fast paths that are in use or can still be
    /// checked.
    pub fn traits(&self) -> Traits {
        traits(self.timeline())
    }
}

fn state(timeline: &Timeline, path: FastPath) -> FastPathState {
    let store = &timeline.store;
    match store.fast_paths {
        _ if !store.gpu.capabilities.traits.has(path) => FastPathState::Unavailable,
        FastPathMode::Off => FastPathState::Off,
        FastPathMode::Trusted => FastPathState::InUse,
        FastPathMode::Checked => {
            let stored = store.tuning.lock().get(&key(store, path)).copied();
            let verdict = VERDICTS.into_iter().find(|(_, name)| stored == Some(fingerprint(name)));
            verdict.map_or(FastPathState::Unchecked, |(state, _)| state)
        }
    }
}

/// The key of the path's verdict. Stored caches hold it, so changing the wording makes every device check the
/// path again.
fn key(store: &Store, path: FastPath) -> u64 {
    let matrix = store.gpu.capabilities.traits.matrix_unit.filter(|_| path == FastPath::MatrixUnits);
    let shape = matrix.map_or(String::new(), |matrix| format!(" of {} in {:?}", matrix.size, matrix.dialect));
    fingerprint(&format!("fast path: {path}{shape}"))
}

/// The reason why the context cannot check fast paths, if there is one. It then uses no unchecked path.
fn obstacle(store: &Store) -> Option<&'static str> {
    if !store.gpu.capabilities.can_wait {
        return Some(
            "that waits for the device, so the context must be allowed to pump the events of the WebGPU host",
        );
    }
    (store.target().max_binding_bytes < problems::LARGEST_BUFFER)
        .then_some("the context's bindings are too small")
}

pub(super) fn traits(timeline: &Timeline) -> Traits {
    let mut traits = timeline.store.gpu.capabilities.traits.clone();
    for &path in FastPath::ALL {
        match state(timeline, path) {
            FastPathState::InUse => {}
            FastPathState::Unchecked if obstacle(&timeline.store).is_none() => {}
            _ => traits.switch_off(path),
        }
    }
    traits
}

/// The fast paths that shaders with `features` use, and that have not passed their check.
pub(super) fn unproven(timeline: &Timeline, features: &[Features]) -> Vec<FastPath> {
    let is_used = |path: &FastPath| features.iter().any(|features| features.uses(*path));
    let is_unproven = |path: &FastPath| state(timeline, *path) != FastPathState::InUse;
    FastPath::ALL.iter().copied().filter(is_used).filter(is_unproven).collect()
}

/// Gives `path` a verdict, unless it has one. Of two builds that check it at once, the first to finish decides.
pub(super) fn check(timeline: &Arc<Timeline>, path: FastPath, cancelled: Cancelled<'_>) -> Result<()> {
    if state(timeline, path) != FastPathState::Unchecked {
        return Ok(());
    }
    let store = &timeline.store;
    let (verdict, reason) = trial::run(timeline, path, cancelled)?;
    check_wanted(store, cancelled)?;
    if let Some((_, name)) = VERDICTS.into_iter().find(|&(state, _)| state == verdict) {
        store.tuning.lock().entry(key(store, path)).or_insert(fingerprint(name));
    }
    match verdict {
        FastPathState::InUse => timeline.hub.log(LogLevel::Info, &format!("using {path}: {reason}")),
        _ => timeline.hub.log(LogLevel::Warning, &format!("switching off {path}: {reason}")),
    }
    Ok(())
}

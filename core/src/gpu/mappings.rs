//! Keeps a software driver from using up the memory mappings that Linux allows a process.
//!
//! Recent versions of lavapipe make a mapping for each bind group, and crash when that fails.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};

use parking_lot::Mutex;

use crate::Result;
use crate::error::refuse;

/// How many bind groups may be created between two counts of the mappings. As many mappings again are left
/// free for the host.
const BATCH: usize = 2048;

/// Succeeds if the process has room for one more bind group, or if the system does not report its mappings.
pub(crate) fn reserve_mapping() -> Result<()> {
    static VOUCHED: Mutex<usize> = Mutex::new(BATCH);
    let mut vouched = VOUCHED.lock();
    if *vouched == 0 {
        if let Some((used, allowed)) = mappings().filter(|(used, allowed)| used + 2 * BATCH > *allowed) {
            refuse!(
                OutOfMemory,
                "the software driver needs a memory mapping for each distinct dispatch, and the process has \
                 {used} of the {allowed} that vm.max_map_count allows"
            );
        }
        *vouched = BATCH;
    }
    *vouched -= 1;
    Ok(())
}

fn mappings() -> Option<(usize, usize)> {
    let allowed = fs::read_to_string("/proc/sys/vm/max_map_count").ok()?.trim().parse().ok()?;
    let lines = BufReader::new(File::open("/proc/self/maps").ok()?).split(b'\n');
    Some((lines.map_while(Result::ok).count(), allowed))
}

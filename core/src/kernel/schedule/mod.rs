//! How each family divides its work among invocations, chosen by the class of device.
//!
//! A GPU wants many small invocations that touch memory side by side. On a software driver every
//! load is a slow gather and a barrier is slower still, so an invocation does much and reuses all it can.

mod cost;
mod team;
mod tiling;

pub(crate) use cost::{Machine, kernel_cost};
pub(crate) use team::Team;
pub(crate) use tiling::{Order, Product, Sharing, Tiling};

use super::primitive::{Node, Op, count};
use super::{DeviceClass, Target};

/// The most elements that one invocation folds. Longer folds are split, which keeps loops short
/// enough for every driver and sums accurate.
pub(crate) const MAX_FOLD: u64 = 8192;

/// About as many invocations as keep a large GPU busy.
const GPU_INVOCATIONS: u64 = 32 << 10;

/// Below this many results, a kernel's compile time matters more than its schedule.
const SMALL: u64 = 1024;

/// The results that one invocation computes along the last two axes.
pub(crate) type Patch = [u32; 2];

/// How many neighbours one invocation of an element-wise kernel computes: at least a whole word.
pub(super) fn map_run(target: &Target, root: &Node) -> u32 {
    let word = (32 / root.data_type.bits()).max(1);
    let row = match root.op {
        Op::Write { .. } => root.shape.last().map_or(1, |&size| size.into()),
        _ => root.count(),
    };
    let longest = if target.class == DeviceClass::Software { 8 } else { 4 };
    let wide = |&run: &u32| run <= longest && root.count() >= SMALL && row.is_multiple_of(run.into());
    [8, 4, 2].into_iter().find(wide).unwrap_or(1).max(word)
}

/// The patch for results of `shape` whose windows, of `taps` elements, overlap along the last two axes.
pub(crate) fn window_patch(target: &Target, shape: &[u32], taps: u64) -> Patch {
    let (results, &[.., height, width]) = (count(shape), shape) else { return [1, 1] };
    match target.class {
        _ if results < SMALL => [1, 1],
        DeviceClass::Gpu if results < 4 * GPU_INVOCATIONS => [1, width.min(2)],
        DeviceClass::Gpu => [1, width.min(4)],
        DeviceClass::Software => {
            // Pairs of neighbours are one access, and a patch also loads a border of two.
            let accesses = |&[rows, columns]: &Patch| {
                let row = if (width | columns) % 2 == 0 { columns / 2 } else { columns };
                let each = (rows + 2) * (row + 2) + rows * row + taps.min(25) as u32;
                count(&[height.div_ceil(rows), width.div_ceil(columns), each])
            };
            let patches =
                (1..=height.min(8)).flat_map(|rows| (1..=width.min(14)).map(move |columns| [rows, columns]));
            patches.filter(|patch| count(patch) * taps.min(25) <= 512).min_by_key(accesses).unwrap_or([1, 1])
        }
    }
}

/// How many neighbouring tiles, out of a row of `columns`, one invocation of a transform takes.
pub(crate) fn transform_run(target: &Target, columns: u32) -> u32 {
    if Machine::of(target).pairs && columns > 1 { 2 } else { 1 }
}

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

/// Up to this many elements, a dispatch costs more than computing some of them twice.
pub(crate) const TINY: u64 = 4096;

/// Below this many results, a kernel's compile time matters more than its schedule.
const SMALL: u64 = 1024;

/// What a software driver takes to compile the code for one of an invocation's results, spread over a
/// few hundred dispatches. It keeps small layers from getting large shaders.
const COMPILING: f64 = 300_000.0;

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
            let cost = |&[rows, columns]: &Patch| {
                let row = if (width | columns) % 2 == 0 { columns / 2 } else { columns };
                let each = (rows + 2) * (row + 2) + rows * row + taps.min(25) as u32;
                let planes = results / count(&[height, width]);
                let accesses = planes * count(&[height.div_ceil(rows), width.div_ceil(columns), each]);
                (accesses as f64 * Machine::of(target).access + f64::from(rows * columns) * 4.0 * COMPILING)
                    as u64
            };
            let patches =
                (1..=height.min(8)).flat_map(|rows| (1..=width.min(14)).map(move |columns| [rows, columns]));
            patches.filter(|patch| count(patch) * taps.min(25) <= 512).min_by_key(cost).unwrap_or([1, 1])
        }
    }
}

/// How many neighbouring tiles, out of a row of `columns`, one invocation of a transform takes.
pub(crate) fn transform_run(target: &Target, columns: u32) -> u32 {
    if Machine::of(target).pairs && columns > 1 { 2 } else { 1 }
}

/// The side of the tiles for a 3x3 convolution by Winograd's method, if it has channels enough to repay
/// the transforms. It ignores the image's size, so that every size can share the transformed weights.
pub(crate) fn winograd_tile(target: &Target, inputs: u32, outputs: u32) -> Option<u32> {
    let least = if target.class == DeviceClass::Software { 32 } else { 64 };
    // Larger tiles make weights four times their size, too dear in the wide layers of a network.
    (inputs.min(outputs) >= least).then_some(if count(&[inputs, outputs]) <= 128 * 128 { 4 } else { 2 })
}

/// How many rows of a contraction's weights lie side by side.
pub(crate) fn packed_rows(target: &Target) -> u32 {
    if target.class == DeviceClass::Software { 16 } else { 32 }
}

/// How many kernels that differ only in their numbers may each have a shader of their own. A software
/// driver compiles slowly, on one thread, and gains little from knowing the numbers.
pub(crate) fn max_specialized(target: &Target) -> usize {
    if target.class == DeviceClass::Software { 1 } else { 4 }
}

/// The most element-wise work, counting a transcendental function as 8, that may follow `heavy` in its
/// kernel. The shader repeats it for each of an invocation's results.
pub(crate) fn max_epilogue_work(target: &Target, heavy: &Op) -> u32 {
    let results = match heavy {
        Op::Contract(tiling) => tiling.band * tiling.registers[1],
        Op::Reduce { patch, .. } => patch[0] * patch[1],
        _ => 16,
    };
    if target.class == DeviceClass::Software { (256 / results).clamp(7, 32) } else { 32 }
}

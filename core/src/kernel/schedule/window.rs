//! Schedules for pooling and depthwise convolution, whose windows overlap along the last two axes.

use super::{COMPILING, COMPILING_IN_LOOP, ResultPatch, SMALL, Schedule, Team};
use crate::kernel::primitive::{Overlap, Primitive, PrimitiveGraph, PrimitiveNode, count};
use crate::kernel::{DeviceClass, Traits};

/// The results that one invocation computes, a row at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Strip {
    pub height: u32,
    pub width: u32,
}

pub(super) fn choose(graph: &PrimitiveGraph, node: &PrimitiveNode, traits: &Traits) -> Schedule {
    let taps = &graph[node.operands[0]].shape[node.shape.len()..];
    match node.op {
        Primitive::Reduce { overlap: Overlap::Sliding { strides }, .. }
            if traits.class() == DeviceClass::Software && node.count() >= SMALL && count(taps) <= 49 =>
        {
            Schedule::Slide(strip(node, [taps[0], taps[1]], strides, traits))
        }
        _ => Schedule::Reduce { team: Team::alone(4), patch: patch(graph, node, traits) },
    }
}

fn strip(node: &PrimitiveNode, [rows, columns]: [u32; 2], strides: [u32; 2], traits: &Traits) -> Strip {
    let (planes, &[height, width]) = node.shape.split_last_chunk().expect("a window slides over two axes");
    let cost = |strip: &Strip| {
        // Two adjacent elements take one access, if every strip starts at an even position.
        let together = if traits.pairs_words() && (width | strip.width).is_multiple_of(2) { 2 } else { 1 };
        let line = (((strip.width - 1) * strides[1] + columns + together - 1).div_ceil(together))
            .min((width * strides[1]).div_ceil(together));
        let start = (rows - strides[0]) * line + (node.operands.len() as u32 - 1) * rows * columns + 4;
        let step = strides[0] * line + strip.width / together + 1;
        let invocations =
            count(planes) * count(&[height.div_ceil(strip.height), width.div_ceil(strip.width)]);
        let accesses =
            invocations.max(traits.machine().busy_invocations / 2) * u64::from(start + strip.height * step);
        (accesses as f64 * traits.machine().access + f64::from(start + step) * COMPILING_IN_LOOP) as u64
    };
    let heights = [1, 2, 4, 8].map(|parts| height.div_ceil(parts).min(256));
    let strips = (1..=width.min(16)).flat_map(|width| heights.map(|height| Strip { height, width }));
    let strips = strips.filter(|strip| strip.width * rows * columns <= 256);
    strips.min_by_key(cost).expect("one column is not too many")
}

fn patch(graph: &PrimitiveGraph, node: &PrimitiveNode, traits: &Traits) -> ResultPatch {
    let (results, &[.., height, width]) = (node.count(), &node.shape[..]) else { return [1, 1] };
    let taps = count(&graph[node.operands[0]].shape[node.shape.len()..]);
    match traits.class() {
        _ if results < SMALL => [1, 1],
        DeviceClass::Gpu if results < 4 * traits.machine().busy_invocations => [1, width.min(2)],
        DeviceClass::Gpu => [1, width.min(4)],
        DeviceClass::Software => {
            // Two adjacent elements take one access, and a patch also loads a border of two elements.
            let cost = |&[rows, columns]: &ResultPatch| {
                let row = if (width | columns) % 2 == 0 { columns / 2 } else { columns };
                let each = (rows + 2) * (row + 2) + rows * row + taps.min(25) as u32;
                let planes = results / count(&[height, width]);
                let accesses = planes * count(&[height.div_ceil(rows), width.div_ceil(columns), each]);
                (accesses as f64 * traits.machine().access + f64::from(rows * columns) * 24.0 * COMPILING)
                    as u64
            };
            let patches =
                (1..=height.min(8)).flat_map(|rows| (1..=width.min(14)).map(move |columns| [rows, columns]));
            patches.filter(|patch| count(patch) * taps.min(25) <= 512).min_by_key(cost).unwrap_or([1, 1])
        }
    }
}

//! Lays out intermediate values in scratch memory. Values whose lifetimes do not overlap may share an
//! address.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::Place;
use super::fuse::FusedRegion;
use super::lower::Lowered;
use crate::kernel::Target;
use crate::kernel::primitive::NodeId;

/// How many of the largest values are placed by first fit, which takes quadratic time.
const FITTED: usize = 2048;

struct ScratchRequest {
    bytes: u64,
    /// From the first step that writes the value to the last that reads it.
    steps: RangeInclusive<usize>,
}

pub(super) struct ScratchLayout {
    /// The block of each value, and its offset there.
    pub places: FxHashMap<NodeId, (Place, u64)>,
    pub blocks: Vec<u64>,
}

impl ScratchLayout {
    pub fn bytes(&self) -> u64 {
        self.blocks.iter().sum()
    }
}

/// Places the result of each region that is neither a weight nor one of `ports`.
pub(super) fn lay_out(
    lowered: &Lowered,
    regions: &[FusedRegion],
    ports: &FxHashMap<NodeId, Place>,
    target: &Target,
) -> ScratchLayout {
    let (mut numbers, mut requests) = (FxHashMap::<NodeId, usize>::default(), Vec::<ScratchRequest>::new());
    let regions =
        regions.iter().map(|fused| &fused.region).filter(|region| !lowered.is_constant(region.result));
    for (step, region) in regions.enumerate() {
        if !ports.contains_key(&region.result) {
            numbers.entry(region.result).or_insert_with(|| {
                requests
                    .push(ScratchRequest { bytes: lowered.graph[region.result].bytes(), steps: step..=step });
                requests.len() - 1
            });
        }
        for &number in region.leaves.iter().chain([&region.result]).filter_map(|id| numbers.get(id)) {
            requests[number].steps = *requests[number].steps.start()..=step;
        }
    }
    let (places, blocks) = fit(&requests, target);
    let place = |number: usize| (Place::Scratch(places[number].0), places[number].1);
    ScratchLayout { places: numbers.into_iter().map(|(id, number)| (id, place(number))).collect(), blocks }
}

/// The block and the offset for each request, and the size of each block.
fn fit(requests: &[ScratchRequest], target: &Target) -> (Vec<(usize, u64)>, Vec<u64>) {
    let alignment = u64::from(target.offset_alignment).max(16);
    let size = |request: usize| requests[request].bytes.next_multiple_of(alignment);
    let largest = (0..requests.len()).map(size).max().unwrap_or(0);
    // Treat the blocks as one address space, in which no value may cross the boundary between two blocks.
    let block = (target.max_buffer_bytes.min(1 << 30) / alignment * alignment).max(largest);
    let whole = |at: u64, size: u64| if at % block + size > block { at.next_multiple_of(block) } else { at };

    let mut order = Vec::from_iter(0..requests.len());
    order.sort_by_key(|&request| Reverse(size(request)));
    let mut small = order.split_off(FITTED.min(order.len()));
    let mut addresses = vec![0; requests.len()];

    // Place the largest first, each in the lowest gap between the values that are live at the same time.
    let mut placed: Vec<usize> = Vec::new();
    for request in order {
        let steps = &requests[request].steps;
        let alive = |other: &&usize| {
            let theirs = &requests[**other].steps;
            theirs.start() <= steps.end() && steps.start() <= theirs.end()
        };
        let mut at = 0;
        for &other in placed.iter().filter(alive) {
            if at + size(request) <= addresses[other] {
                break;
            }
            at = whole(at.max(addresses[other] + size(other)), size(request));
        }
        addresses[request] = at;
        placed.insert(placed.partition_point(|&other| addresses[other] < at), request);
    }

    // Place the rest above those, in order of first use. Each reuses the address of a dead value of the same
    // size, if there is one.
    let mut end = placed.iter().map(|&request| addresses[request] + size(request)).max().unwrap_or(0);
    let mut rooms: FxHashMap<u64, BinaryHeap<Reverse<(usize, u64)>>> = FxHashMap::default();
    small.sort_by_key(|&request| *requests[request].steps.start());
    for request in small {
        let (steps, rooms) = (&requests[request].steps, rooms.entry(size(request)).or_default());
        let at = match rooms.peek() {
            Some(&Reverse((last, at))) if last < *steps.start() => {
                rooms.pop();
                at
            }
            _ => whole(end, size(request)),
        };
        end = end.max(at + size(request));
        rooms.push(Reverse((*steps.end(), at)));
        addresses[request] = at;
    }

    let places: Vec<(usize, u64)> = addresses.iter().map(|at| ((at / block) as usize, at % block)).collect();
    let mut blocks = vec![0; end.div_ceil(block.max(1)) as usize];
    for (&(block, offset), request) in places.iter().zip(requests) {
        blocks[block] = blocks[block].max(offset + request.bytes);
    }
    (places, blocks)
}

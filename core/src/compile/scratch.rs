//! Lays intermediate values out in scratch memory, reusing the room of those that are dead.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use crate::kernel::Target;

/// How many of the largest values are fitted against each other, which takes quadratic time.
const FITTED: usize = 2048;

pub(super) struct Request {
    pub bytes: u64,
    /// From the first step that writes the value to the last that reads it.
    pub steps: RangeInclusive<usize>,
}

pub(super) struct Plan {
    /// The block and the offset for each request.
    pub places: Vec<(usize, u64)>,
    pub blocks: Vec<u64>,
}

pub(super) fn plan(requests: &[Request], target: &Target) -> Plan {
    let alignment = u64::from(target.offset_alignment).max(16);
    let size = |request: usize| requests[request].bytes.next_multiple_of(alignment);
    let largest = (0..requests.len()).map(size).max().unwrap_or(0);
    // Blocks lie end to end in one address space, and no value straddles two.
    let block = (target.max_buffer_bytes.min(1 << 30) / alignment * alignment).max(largest);
    let whole = |at: u64, size: u64| if at % block + size > block { at.next_multiple_of(block) } else { at };

    let mut order = Vec::from_iter(0..requests.len());
    order.sort_by_key(|&request| Reverse(size(request)));
    let mut small = order.split_off(FITTED.min(order.len()));
    let mut addresses = vec![0; requests.len()];

    // Largest first, each in the lowest gap among those that are alive with it.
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

    // The rest go above, in order of time, each into the room of a dead value of its size if there is one.
    let mut end = placed.iter().map(|&request| addresses[request] + size(request)).max().unwrap_or(0);
    let mut rooms: FxHashMap<u64, BinaryHeap<Reverse<(usize, u64)>>> = FxHashMap::default();
    small.sort_by_key(|&request| *requests[request].steps.start());
    for request in small {
        let (steps, rooms) = (&requests[request].steps, rooms.entry(size(request)).or_default());
        let at = match rooms.peek() {
            Some(&Reverse((last, at))) if last < *steps.start() => rooms.pop().map_or(at, |_| at),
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
    Plan { places, blocks }
}

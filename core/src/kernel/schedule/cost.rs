//! Estimates of running time, in the time of one multiply-add.

use super::{Product, Schedule};
use crate::kernel::primitive::{Graph, Op, Order};
use crate::kernel::{Region, Traits};

/// Accessing one element among neighbours, or alone.
pub(super) fn access_cost(traits: &Traits, adjacent: bool) -> f64 {
    traits.machine().access / if adjacent && traits.pairs_words() { 2.0 } else { 1.0 }
}

pub(crate) fn kernel_cost(graph: &Graph, region: &Region, schedule: &Schedule, traits: &Traits) -> u64 {
    let (results, access) = (graph[region.root].count() as f64, access_cost(traits, true));
    let traffic =
        |limit: f64| region.leaves.iter().map(|&id| limit.min(graph[id].count() as f64)).sum::<f64>();
    let cost = match region.heavy.map(|id| &graph[id]) {
        None => (results + traffic(results)) * access,
        Some(node) => match (&node.op, schedule, graph[node.operands[0]].count() as f64) {
            (&Op::Contract(layouts), Schedule::Contract(tiling), _) => {
                tiling.cost(traits, &Product::of(graph, &node.operands, layouts))
            }
            (Op::Transform(_), _, terms) => (results + terms + traffic(results) / 2.0) * access,
            (_, _, terms) => (results + 2.0 * traffic(terms)) * access + 2.0 * terms,
        },
    };
    (cost + traits.machine().dispatch) as u64
}

impl Order {
    /// One element of an operand that is read in runs of `run` along its side and `depth` along `k`.
    pub(super) fn element_cost(self, traits: &Traits, bits: u32, run: u32, depth: u32) -> f64 {
        let (most, unpacking) =
            (if traits.pairs_words() { 64 } else { 32 } / bits, if bits < 32 { 4.0 } else { 0.0 });
        let among = |neighbours: u32| {
            traits.machine().access / f64::from(most.min(1 << neighbours.trailing_zeros())) + unpacking
        };
        match self {
            Self::Packed | Self::AlongSide => among(run),
            Self::AlongK => among(depth),
            Self::Scattered => access_cost(traits, false),
            Self::Sliding { stride, width } if width.is_multiple_of(run) => {
                let span = ((run - 1) * stride.min(depth) + depth + 1).min(2 * run * depth);
                access_cost(traits, run.is_multiple_of(2)) * f64::from(span) / f64::from(run * depth)
            }
            Self::Sliding { .. } => access_cost(traits, false),
        }
    }
}

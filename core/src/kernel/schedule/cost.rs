//! Estimates of running time, in units of one multiply-add.

use super::{Heads, Schedule};
use crate::kernel::primitive::{Primitive, PrimitiveGraph};
use crate::kernel::{KernelRegion, Traits};

pub(crate) fn kernel_cost(
    graph: &PrimitiveGraph,
    region: &KernelRegion,
    schedule: &Schedule,
    traits: &Traits,
) -> u64 {
    let (results, access) = (
        graph[region.root].count() as f64,
        traits.machine().access / if traits.pairs_words() { 2.0 } else { 1.0 },
    );
    let traffic =
        |limit: f64| region.leaves.iter().map(|&id| limit.min(graph[id].count() as f64)).sum::<f64>();
    let cost = match region.heavy.map(|id| &graph[id]) {
        None => (results + traffic(results)) * access,
        Some(node) => match (&node.op, schedule, graph[node.operands[0]].count() as f64) {
            (&Primitive::Contract(contraction), Schedule::Contract(tiling), _) => {
                super::product(graph, region, node, contraction, traits).cost(tiling, traits)
            }
            (_, Schedule::Attend(tiling), _) => tiling.cost(Heads::of(graph, node), traits),
            (Primitive::Transform { .. }, _, terms) => (results + terms + traffic(results) / 2.0) * access,
            (_, _, terms) => (results + 2.0 * traffic(terms)) * access + 2.0 * terms,
        },
    };
    (cost + traits.machine().dispatch) as u64
}

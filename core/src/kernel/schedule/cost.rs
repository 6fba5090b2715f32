//! Estimates of running time, in the time of one multiply-add.

use super::{Order, Product};
use crate::kernel::primitive::{Graph, Op, count};
use crate::kernel::{DeviceClass, Region, Target};

/// What accessing a buffer costs on a class of device.
#[derive(Clone, Copy)]
pub(crate) struct Machine {
    pub class: DeviceClass,
    /// One element by one invocation.
    pub access: f64,
    /// Whether two neighbouring elements cost no more than one.
    pub pairs: bool,

    /// A dispatch that does nothing.
    pub dispatch: f64,
}

impl Machine {
    pub fn of(target: &Target) -> Self {
        let class = target.class;
        match class {
            DeviceClass::Software => Self { class, access: 70.0, pairs: target.int64, dispatch: 1e6 },
            DeviceClass::Gpu => Self { class, access: 24.0, pairs: false, dispatch: 1e7 },
        }
    }

    /// One element among neighbours, or alone.
    pub fn element(self, adjacent: bool) -> f64 {
        if adjacent && self.pairs { self.access / 2.0 } else { self.access }
    }
}

pub(crate) fn kernel_cost(graph: &Graph, region: &Region, target: &Target) -> u64 {
    let machine = Machine::of(target);
    let results = graph[region.root].count() as f64;
    let traffic =
        |limit: f64| region.leaves.iter().map(|&id| limit.min(graph[id].count() as f64)).sum::<f64>();
    let cost = match region.heavy.map(|id| (&graph[id], &graph[graph[id].operands[0]])) {
        None => (results + traffic(results)) * machine.element(true),
        Some((node, operand)) => match &node.op {
            Op::Contract(tiling) => {
                let (k, depth) = (count(&operand.shape[2..]) as u32, operand.shape[operand.shape.len() - 1]);
                let sizes = [node.shape[1], node.shape[2]];
                tiling.cost(
                    machine,
                    &Product {
                        batch: node.shape[0],
                        sizes,
                        k,
                        depth,
                        orders: tiling.orders,
                        bits: tiling.bits,
                    },
                )
            }
            Op::Transform { .. } => {
                (results + operand.count() as f64 + traffic(results) / 2.0) * machine.element(true)
            }
            _ => {
                let terms = operand.count() as f64;
                (results + 2.0 * traffic(terms)) * machine.element(true) + 2.0 * terms
            }
        },
    };
    (cost + machine.dispatch) as u64
}

impl Order {
    /// One element of an operand that is read in runs of `run` along its side and `depth` along `k`.
    pub(super) fn element_cost(self, machine: Machine, bits: u32, run: u32, depth: u32) -> f64 {
        let (most, unpacking) =
            (if machine.pairs { 64 } else { 32 } / bits, if bits < 32 { 4.0 } else { 0.0 });
        let among = |neighbours: u32| {
            machine.access / f64::from(most.min(1 << neighbours.trailing_zeros())) + unpacking
        };
        match self {
            Self::Packed | Self::AlongSide => among(run),
            Self::AlongK => among(depth),
            Self::Scattered => machine.element(false),
            Self::Sliding { stride, width } if width.is_multiple_of(run) => {
                let span = ((run - 1) * stride.min(depth) + depth + 1).min(2 * run * depth);
                machine.element(run.is_multiple_of(2)) * f64::from(span) / f64::from(run * depth)
            }
            Self::Sliding { .. } => machine.element(false),
        }
    }
}

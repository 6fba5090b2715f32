//! Schedules for attention, which is two products: of queries and keys, and of weights and values.

use super::cells::run_within;
use super::tiling::{PanelShape, Sharing, Tiling, Unit};
use super::{Team, gpu, software};
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::{Attention, PrimitiveGraph, PrimitiveNode, count};
use crate::kernel::{DeviceClass, Traits};

/// The most value features that one workgroup computes. Wider values are split over workgroups, each of which
/// recomputes the scores.
const MAX_FEATURES: u32 = 128;

const MANY_SCORES: u64 = 4 << 20;

/// On a GPU the queries are the rows of both products, and on a software driver their columns.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct AttentionTiling {
    pub scores: Tiling,
    pub values: Tiling,
    /// The invocations that share a query's softmax.
    pub team: Team,
    /// The panel that holds the queries throughout, if there is room for one.
    pub resident_queries: Option<PanelShape>,
}

/// The sizes of an attention.
#[derive(Clone, Copy)]
pub(crate) struct Heads {
    pub batch: u32,
    pub queries: u32,
    pub keys: u32,
    /// The head size of the queries and the keys. `features` is that of the values.
    pub depth: u32,
    pub features: u32,
}

impl Heads {
    pub(super) fn of(graph: &PrimitiveGraph, node: &PrimitiveNode) -> Self {
        let (keys, shape) = (&graph[node.operands[1]].shape, &node.shape);
        Self { batch: shape[0], queries: shape[1], keys: keys[1], depth: keys[2], features: shape[2] }
    }

    /// Whether one fused kernel is better than three separate ones. With very wide values it recomputes the
    /// scores, which pays only if they are too many to store. Its loops must also stay within the driver's
    /// cap.
    pub fn are_worth_fusing(&self, traits: &Traits) -> bool {
        let repeated = u64::from(self.features.div_ceil(MAX_FEATURES) - 1) * u64::from(self.depth);
        let is_cheap = 2 * repeated <= u64::from(self.depth) + u64::from(self.features);
        let scores = count(&[self.batch, self.queries, self.keys]);
        let iterations = if traits.class() == DeviceClass::Gpu {
            count(&[self.keys.div_ceil(8), self.depth / 8 + 8])
        } else {
            count(&[self.keys.div_ceil(4), self.depth / MAX_FEATURES + 2])
        };
        (is_cheap || scores > MANY_SCORES) && traits.max_loop_iterations.is_none_or(|cap| iterations < cap)
    }

    /// The features that each workgroup computes, if it takes them in multiples of `unit`.
    fn features_per_part(&self, unit: u32, most: u32) -> u32 {
        self.features.div_ceil(self.features.div_ceil(most)).next_multiple_of(unit)
    }
}

impl AttentionTiling {
    pub(super) fn choose(heads: Heads, attention: &Attention, traits: &Traits) -> Self {
        match traits.class() {
            DeviceClass::Software => Self::for_software(heads, traits),
            DeviceClass::Gpu => {
                let matrix =
                    traits.usable_matrix_unit().filter(|_| attention.float16 && heads.queries > gpu::THIN);
                let best = |unit| {
                    let fitting = Self::for_gpu(heads, unit, traits).filter(|tiling| tiling.fits(traits));
                    fitting.min_by_key(|tiling| tiling.cost(heads, traits) as u64)
                };
                let best = matrix.and_then(|matrix| best(Unit::Matrix(matrix))).or_else(|| best(Unit::Fma));
                best.expect("the smallest tiling fits every device")
            }
        }
    }

    /// Whether each invocation has whole queries of its own.
    pub fn in_registers(&self) -> bool {
        self.scores.transposed
    }

    pub fn queries(&self) -> u32 {
        self.scores.extent(if self.in_registers() { Side::Columns } else { Side::Rows })
    }

    /// The keys of one block.
    pub fn keys(&self) -> u32 {
        self.scores.extent(if self.in_registers() { Side::Rows } else { Side::Columns })
    }

    pub fn features(&self) -> u32 {
        self.values.extent(if self.in_registers() { Side::Rows } else { Side::Columns })
    }

    fn for_software(heads: Heads, traits: &Traits) -> Self {
        let (features, depth) = (heads.features_per_part(1, MAX_FEATURES), heads.depth.min(MAX_FEATURES));
        let lanes = software::lanes(traits);
        // More keys at a time, or more queries in a lane, take longer to compile and run no faster.
        let keys = heads.keys.min(4);
        let sharing = lanes.map_or(Sharing::None, Sharing::Subgroup);
        let [scores, values] = [(keys, depth), (features, keys)].map(|(rows, depth)| Tiling {
            transposed: true,
            ..software::tiling(traits, Pair::new(rows, 1), depth, sharing)
        });
        Self { scores, values, team: Team::alone(1), resident_queries: None }
    }

    fn for_gpu(heads: Heads, unit: Unit, traits: &Traits) -> impl Iterator<Item = Self> {
        let products: Vec<[Tiling; 2]> = match unit {
            _ if heads.queries <= gpu::THIN => vec![thin_products(heads)],
            Unit::Matrix(_) => matrix_products(heads, unit),
            Unit::Fma | Unit::PackedDot => register_products(heads),
        };
        let subgroup = traits.target.subgroup_sizes.map_or(1, |(least, _)| least);
        products.into_iter().flat_map(move |[scores, values]| {
            let team =
                Team { size: scores.invocations() / scores.extent(Side::Rows), subgroup, ..Team::alone(4) };
            let whole = scores.panel_shape(Side::Rows, heads.depth.next_multiple_of(scores.depth));
            let residents =
                [Some(whole).filter(|_| scores.stages() && heads.depth <= 2 * MAX_FEATURES), None];
            residents.map(|resident_queries| Self {
                scores: scores.clone(),
                values: values.clone(),
                team,
                resident_queries,
            })
        })
    }

    pub(super) fn workgroup_bytes(&self) -> u32 {
        if self.in_registers() {
            return 0;
        }
        let both = [&self.scores, &self.values];
        let queries = self.resident_queries.map_or(self.scores.panel_bytes(Side::Rows), PanelShape::bytes);
        let weights = self.values.panel_shape(Side::Rows, self.keys()).bytes();
        let staged = both.map(|tiling| tiling.panel_bytes(Side::Columns)).into_iter().max();
        let exchanged = both.map(|tiling| tiling.exchange_bytes(tiling.registers)).into_iter().max();
        let merged = if self.team.size > self.team.subgroup { 2 * 4 * self.scores.invocations() } else { 0 };
        queries + weights + staged.unwrap_or(0) + exchanged.unwrap_or(0) + merged
    }

    fn fits(&self, traits: &Traits) -> bool {
        let held = self.features().div_ceil(self.team.size.max(1));
        self.team.size >= 1
            && self.team.size <= self.keys()
            && self.scores.invocations() <= gpu::MAX_INVOCATIONS
            && self.workgroup_bytes() <= gpu::workgroup_bytes(traits)
            && held + gpu::sums_per_invocation(&self.values) <= traits.max_sums_per_invocation.max(32)
    }

    pub(super) fn cost(&self, heads: Heads, traits: &Traits) -> f64 {
        let (queries, keys, features) = (self.queries(), self.keys(), self.features());
        let groups =
            count(&[heads.batch, heads.queries.div_ceil(queries), heads.features.div_ceil(features)]) as f64;
        let (machine, invocations) = (traits.machine(), f64::from(self.scores.invocations()));
        let width = heads.depth.next_multiple_of(self.scores.depth) + features;
        let per_term = match self.scores.unit {
            _ if self.in_registers() => 4.0,
            Unit::Matrix(_) => 2.0 / machine.matrix_speedup,
            Unit::Fma | Unit::PackedDot => 1.0 + 2.0 / f64::from(self.scores.registers.area()).sqrt(),
        };
        let staged = keys * width + if self.resident_queries.is_some() { 0 } else { queries * heads.depth };
        let barriers = 4 + 2 * (heads.depth.div_ceil(self.scores.depth) + keys / self.values.depth);
        let block = f64::from(queries * keys) * (f64::from(width) * per_term + 30.0)
            + f64::from(staged) * machine.access / 6.0
            + f64::from(3 * queries * features)
            + invocations * f64::from(8 * barriers);
        let occupied = (groups * invocations).max(machine.busy_invocations as f64);
        f64::from(heads.keys.div_ceil(keys)) * block / invocations * occupied
    }
}

/// Tilings for a few queries, as in decoding. In the first product each invocation takes one key. In the
/// second it takes a few features of a slice of the keys.
fn thin_products(heads: Heads) -> [Tiling; 2] {
    let (queries, keys) = (heads.queries.next_power_of_two(), heads.keys.next_power_of_two().clamp(32, 128));
    let across = (heads.features_per_part(4, MAX_FEATURES) / 4).next_power_of_two();
    let scores =
        Tiling::new(Unit::Fma, Pair::new(1, keys), Pair::new(queries, 1), heads.depth.min(32), Sharing::None);
    let split = keys / across;
    let depth = split * across.min(4);
    [
        scores,
        Tiling {
            split,
            ..Tiling::new(Unit::Fma, Pair::new(1, across), Pair::new(queries, 4), depth, Sharing::None)
        },
    ]
}

fn register_products(heads: Heads) -> Vec<[Tiling; 2]> {
    let mut products = Vec::new();
    for (multipliers, registers) in [
        ([16, 16], [4, 4]),
        ([16, 16], [2, 4]),
        ([8, 16], [4, 4]),
        ([8, 16], [4, 2]),
        ([8, 8], [4, 4]),
        ([8, 16], [2, 2]),
        ([8, 8], [1, 2]),
    ] {
        let [multipliers, registers] =
            [multipliers, registers].map(|[rows, columns]| Pair::new(rows, columns));
        for most in [MAX_FEATURES, MAX_FEATURES / 2] {
            let features = Pair::new(
                registers.rows,
                heads.features_per_part(multipliers.columns, most) / multipliers.columns,
            );
            for depth in [16, 8] {
                let tiling = |registers, depth| {
                    Tiling::new(Unit::Fma, multipliers, registers, depth, Sharing::Workgroup)
                };
                products.push([
                    tiling(registers, heads.depth.next_power_of_two().min(depth)),
                    tiling(features, depth),
                ]);
            }
        }
    }
    products
}

fn matrix_products(heads: Heads, unit: Unit) -> Vec<[Tiling; 2]> {
    let (span, mut products) = (unit.span(), Vec::new());
    for [down, across] in [[4, 2], [2, 4], [4, 1], [2, 2], [1, 4], [2, 1], [1, 2]] {
        let multipliers = Pair::new(down, across);
        for registers in
            [[2, 2], [1, 4], [1, 2], [2, 1], [1, 1]].map(|[rows, columns]| Pair::new(rows, columns))
        {
            let features = Pair::new(
                registers.rows,
                heads.features_per_part(across * span, MAX_FEATURES) / (across * span),
            );
            for depth in [64, 32, 16] {
                let tiling =
                    |registers, depth| Tiling::new(unit, multipliers, registers, depth, Sharing::Workgroup);
                let steps = heads.depth.div_ceil(heads.depth.div_ceil(depth)).next_multiple_of(span);
                let scores = tiling(registers, steps);
                let values = tiling(features, run_within(scores.extent(Side::Columns), depth));
                let staged =
                    (scores.extent(Side::Columns) * steps).max(values.extent(Side::Columns) * values.depth);
                if staged / scores.invocations() <= 32 {
                    products.push([scores, values]);
                }
            }
        }
    }
    products
}

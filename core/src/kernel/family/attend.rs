//! Attention with an online softmax (Milakov and Gimelshein, 2018), so that no score is written to a buffer.
//!
//! A workgroup takes some queries through all keys, a block at a time. For each query it keeps the maximum
//! score so far, and the sums of the weights and of the weighted values relative to that maximum. When a
//! block raises the maximum, both sums are scaled down.

use super::product::{Accumulator, BufferOperand, Exchange, Panel, ProductOperand, Spot};
use super::team::Member;
use crate::graph::DataType;
use crate::kernel::fused::{Element, KernelWriter};
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::{Argument, Attention, Func, PrimitiveNode};
use crate::kernel::schedule::AttentionTiling;
use crate::kernel::wgsl::{Code, Index, Scalar, Variable, emit, wgsl};

/// The part of the attention that one workgroup computes.
struct WorkgroupPart<'a> {
    node: &'a PrimitiveNode,
    attention: &'a Attention,
    tiling: &'a AttentionTiling,
    local: Index,
    batch: Index,
    first_query: Index,
    /// The first of the values' features that it computes.
    first_feature: Index,
    keys: u32,
    /// The head size of the queries and the keys.
    depth: u32,
}

/// One query's softmax so far.
struct Softmax {
    greatest: Variable,
    total: Variable,
}

pub(super) fn write(
    kernel: &mut KernelWriter,
    node: &PrimitiveNode,
    attention: &Attention,
    tiling: &AttentionTiling,
) {
    let (queries, features) = (tiling.queries(), tiling.features());
    let grid = [node.shape[0], node.shape[1].div_ceil(queries), node.shape[2].div_ceil(features)];
    let (group, local) = kernel
        .code
        .launch(&kernel.needed().in_tiles(&node.shape, &[1, queries, features]), tiling.scores.invocations());
    let [batch, query, feature] =
        kernel.code.unflatten(&group, &grid).try_into().expect("the grid has three axes");
    let [_, keys, depth] = kernel.graph[node.operands[1]].shape[..] else {
        unreachable!("keys have three axes")
    };
    let (first_query, first_feature) = (query * queries.into(), feature * features.into());
    let part =
        WorkgroupPart { node, attention, tiling, local, batch, first_query, first_feature, keys, depth };
    if tiling.in_registers() { part.in_registers(kernel) } else { part.through_workgroup(kernel) }
}

impl WorkgroupPart<'_> {
    fn source(&self, operand: usize, origin: &Index, start: &Index) -> BufferOperand {
        let (id, layout) = (self.node.operands[operand], self.attention.layouts[operand]);
        BufferOperand {
            id,
            layout,
            batch: self.batch.clone(),
            origin: origin.clone(),
            start: start.clone(),
            numbering: None,
        }
    }

    fn queries(&self) -> BufferOperand {
        self.source(0, &self.first_query, &0.into())
    }

    fn keys(&self, first_key: &Index) -> ProductOperand {
        ProductOperand::Buffer(self.source(1, first_key, &0.into()))
    }

    fn values(&self, first_key: &Index) -> ProductOperand {
        ProductOperand::Buffer(self.source(2, &self.first_feature, first_key))
    }

    /// The variant for software drivers. Each invocation handles whole queries, as columns of both products,
    /// so no barrier is needed.
    fn in_registers(&self, kernel: &mut KernelWriter) {
        let AttentionTiling { scores, values, .. } = self.tiling;
        let mixed = Accumulator::new(&mut kernel.code, values, &self.local);
        let queries: Vec<(Index, Softmax)> = (0..values.registers.columns)
            .map(|column| {
                (mixed.offset(&mut kernel.code, Side::Columns, column), Softmax::new(&mut kernel.code))
            })
            .collect();

        let block = self.tiling.keys();
        let (number, mut open) = kernel.code.begin_rolled_loop(self.keys.div_ceil(block));
        kernel.code.shorten(&mut open, kernel.length().map(|keys| keys.divided_up(block.into())));
        let first_key = number * block.into();
        let products = Accumulator::new(&mut kernel.code, scores, &self.local);
        products.multiply(
            kernel,
            &Pair::new(self.keys(&first_key), ProductOperand::Buffer(self.queries())),
            &[self.depth],
            None,
        );
        let mut factors = Vec::new();
        for (column, (query, softmax)) in (0..).zip(&queries) {
            let score = |key: u32| {
                let product = kernel.code.get(products.sum(Pair::new(key, column)));
                self.score(kernel, query, &(first_key.clone() + i64::from(key)), product)
            };
            let scores: Vec<Scalar> = (0..block).map(score).collect();
            let code = &mut kernel.code;
            let (weights, shrink) = softmax.advance(code, &scores, |_, greatest| greatest);
            factors.push(weights.iter().map(|weight| code.value(weight)).collect());
            for sum in (0..values.registers.rows).map(|row| mixed.sum(Pair::new(row, column))) {
                let before = code.get(sum);
                let after = code.float(Func::Mul, [&before, &shrink]);
                code.set(sum, &after);
            }
        }
        mixed.multiply(
            kernel,
            &Pair::new(self.values(&first_key), ProductOperand::Registers(factors)),
            &[block],
            None,
        );
        kernel.code.end_loop(open);

        let mut elements = Vec::new();
        for (column, (query, softmax)) in (0..).zip(&queries) {
            let total = kernel.code.get(&softmax.total);
            for row in 0..values.registers.rows {
                let sum = kernel.code.get(mixed.sum(Pair::new(row, column)));
                elements.push(self.element(&mut kernel.code, query, &i64::from(row).into(), &sum, &total));
            }
        }
        kernel.store(elements);
    }

    /// The variant for GPUs. Both products pass their sums through workgroup memory to one team per query,
    /// which keeps that query's softmax and result.
    fn through_workgroup(&self, kernel: &mut KernelWriter) {
        let AttentionTiling { scores, values, team, resident_queries } = self.tiling;
        let (block, code) = (self.tiling.keys(), &mut kernel.code);
        let member = Member::within(code, &self.local, *team);
        let (query, softmax) = (&member.row, Softmax::new(code));
        let features = member.share(code, self.tiling.features());
        let sums: Vec<Variable> = features.iter().map(|_| code.variable(&Scalar::constant(0.0))).collect();
        let weights = Panel::new(code, "weights", values.panel_shape(Side::Rows, block));
        let queries = match *resident_queries {
            None => ProductOperand::Buffer(self.queries()),
            Some(shape) => {
                let panel = Panel::new(code, "queries", shape);
                // No barrier is needed here, because those around the first block of keys cover this write
                // too.
                panel.fill(kernel, &self.queries(), &self.local);
                ProductOperand::Panel(panel)
            }
        };

        let (number, mut open) = kernel.code.begin_loop(self.keys.div_ceil(block));
        kernel.code.shorten(&mut open, kernel.length().map(|keys| keys.divided_up(block.into())));
        let first_key = number * block.into();
        let products = Accumulator::new(&mut kernel.code, scores, &self.local);
        products.multiply(kernel, &Pair::new(queries, self.keys(&first_key)), &[self.depth], None);
        let products = Exchange::deposit(&mut kernel.code, &products, Pair::new(0, 0), scores.registers);
        let keys = member.share(&mut kernel.code, block);
        let score = |(key, _): &(Index, _)| {
            let product = products.read(&mut kernel.code, &Pair::new(query.clone(), key.clone()));
            self.score(kernel, query, &(first_key.clone() + key.clone()), product)
        };
        let scores: Vec<Scalar> = keys.iter().map(score).collect();
        let code = &mut kernel.code;
        let (own_weights, shrink) =
            softmax.advance(code, &scores, |code, own| member.combine(code, own, greater));
        for ((key, _), weight) in keys.into_iter().zip(own_weights) {
            let slot = weights.at(code, &Spot { offset: query.clone(), step: key });
            let weight = code.factor(values.unit, &weight);
            code.line(wgsl!("{} = {};", slot, weight));
        }
        if !values.stages() {
            code.barrier();
        }

        let mixed = Accumulator::new(code, values, &self.local);
        mixed.multiply(
            kernel,
            &Pair::new(ProductOperand::Panel(weights), self.values(&first_key)),
            &[block],
            None,
        );
        let code = &mut kernel.code;
        let mixed = Exchange::deposit(code, &mixed, Pair::new(0, 0), values.registers);
        for (sum, (feature, _)) in sums.iter().zip(&features) {
            let (before, added) =
                (code.get(sum), mixed.read(code, &Pair::new(query.clone(), feature.clone())));
            let after = code.float(Func::Fma, [&before, &shrink, &added]);
            code.set(sum, &after);
        }
        code.end_loop(open);

        let own_total = code.get(&softmax.total);
        let total = member.combine(code, own_total, |code, a, b| code.float(Func::Add, [&a, &b]));
        let elements = sums.iter().zip(features).map(|(sum, (feature, guard))| {
            let sum = code.get(sum);
            Element { guard, ..self.element(code, query, &feature, &sum, &total) }
        });
        let elements: Vec<Element> = elements.collect();
        kernel.store(elements);
    }

    /// Applies the element-wise steps to the `product` of a query and a key. Returns -∞ for a key beyond the
    /// last.
    fn score(&self, kernel: &mut KernelWriter, query: &Index, key: &Index, product: Scalar) -> Scalar {
        let query =
            kernel.code.confine(&(self.first_query.clone() + query.clone()), self.node.shape[1].into());
        let coordinates = [self.batch.clone(), query, kernel.code.confine(key, self.keys.into())];
        let score = self.attention.steps.iter().fold(product, |score, step| {
            let arguments = step.arguments.iter().map(|argument| match *argument {
                Argument::Score => score.clone(),
                Argument::Operand(index) => kernel.load(self.node.operands[index], &coordinates),
            });
            let arguments: Vec<Scalar> = arguments.collect();
            // A scale need not be exact, and a true division of every score would be costly.
            match (step.func, arguments.last().and_then(Scalar::moderate_reciprocal)) {
                (Func::Div, Some(scale)) => {
                    kernel.code.apply_as_written(Func::Mul, step.data_type, &[arguments[0].clone(), scale])
                }
                (func, _) => kernel.code.apply_as_written(func, step.data_type, &arguments),
            }
        });
        let (length, code) = (kernel.length(), &mut kernel.code);
        let score = code.apply(Func::Identity, DataType::Float32, &[score]);
        let is_real = code.within_length(key, self.keys.into(), length);
        code.select(is_real.as_ref(), &score, &Scalar::constant(f32::NEG_INFINITY))
    }

    fn element(
        &self,
        code: &mut Code,
        query: &Index,
        feature: &Index,
        sum: &Scalar,
        total: &Scalar,
    ) -> Element {
        let (sum, total) = (code.value(sum), code.value(total));
        let function =
            if self.attention.zero_if_undefined { "weighted_mean_or_zero" } else { "weighted_mean" };
        let value = Scalar::float(code.bind_call(function, &[&sum, &total]));
        let (query, feature) =
            (self.first_query.clone() + query.clone(), self.first_feature.clone() + feature.clone());
        Element { coordinates: vec![self.batch.clone(), query, feature], value, guard: None }
    }
}

/// The maximum of two scores. It may drop a NaN, because the NaN reaches the result through the sum.
fn greater(code: &mut Code, a: Scalar, b: Scalar) -> Scalar {
    let (a, b) = (code.value(&a), code.value(&b));
    Scalar::float(emit!(code, "max({}, {})", a, b))
}

impl Softmax {
    fn new(code: &mut Code) -> Self {
        // Starting from -∞ would give NaN if the first block is wholly masked.
        Self {
            greatest: code.variable(&Scalar::constant(f32::MIN)),
            total: code.variable(&Scalar::constant(0.0)),
        }
    }

    /// Adds a block of `scores`. Returns their weights, and the factor that rescales the sums so far. `agree`
    /// turns this invocation's maximum into the maximum over all invocations that share the query.
    fn advance(
        &self,
        code: &mut Code,
        scores: &[Scalar],
        agree: impl Fn(&mut Code, Scalar) -> Scalar,
    ) -> (Vec<Scalar>, Scalar) {
        let before = code.get(&self.greatest);
        let own =
            scores.iter().fold(before.clone(), |greatest, score| greater(code, greatest, score.clone()));
        let greatest = agree(code, own);
        code.set(&self.greatest, &greatest);
        let mut weigh = |score: &Scalar| {
            let shifted = code.float(Func::Sub, [score, &greatest]);
            code.float(Func::Exp, [&shifted])
        };
        let (shrink, weights) = (weigh(&before), scores.iter().map(weigh).collect::<Vec<_>>());
        let total = code.get(&self.total);
        let total = code.float(Func::Mul, [&total, &shrink]);
        let total = weights.iter().fold(total, |total, weight| code.float(Func::Add, [&total, weight]));
        code.set(&self.total, &total);
        (weights, shrink)
    }
}

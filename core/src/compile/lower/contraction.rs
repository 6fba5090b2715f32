//! Matrix products.

use super::Lowering;
use super::views::moving_last;
use crate::graph::DataType;
use crate::kernel::DeviceClass;
use crate::kernel::pair::{Pair, Side};
use crate::kernel::primitive::{
    Contraction, Fold, Func, Layout, MemoryOrder, NodeId, Overlap, POOLED, Pooling, Primitive, count,
};
use crate::kernel::schedule::Product;

/// The usual number of quantised weights that share a scale.
const QUANTIZED_BLOCK: u32 = 32;

impl Lowering<'_> {
    pub(super) fn matmul(&mut self, a: NodeId, b: NodeId, shape: &[u32]) -> NodeId {
        let (batch, &[m, n]) = shape.split_last_chunk().expect("a product has two axes");
        let k = *self.shape(a).last().expect("an operand has two axes");
        let batches = count(batch) as u32;
        // With one matrix on the right, the batch is just more rows.
        let shared = self.out.graph[b].count() == u64::from(k) * u64::from(n);
        let (a, b) = if shared {
            (self.reshape(a, &[1, batches * m, k]), self.reshape(b, &[1, k, n]))
        } else {
            (self.batched(a, batch), self.batched(b, batch))
        };
        let b = self.permute(b, &[0, 2, 1]);
        let product = self.contract(a, b);
        self.reshape(product, shape)
    }

    /// `alpha * a * b + beta * c`. Each factor is paired with whether it is transposed, and `c` with `beta`.
    pub(super) fn gemm(
        &mut self,
        [(a, a_flip), (b, b_flip)]: [(NodeId, bool); 2],
        alpha: f32,
        c: Option<(NodeId, f32)>,
    ) -> NodeId {
        let [a, b] =
            [(a, a_flip), (b, !b_flip)].map(|(x, flip)| if flip { self.permute(x, &[1, 0]) } else { x });
        let product = self.row_products(a, b);
        let alpha = (alpha != 1.0).then(|| self.float(alpha));
        let c = c.map(|(c, beta)| {
            let (c, beta) =
                (self.broadcast(c, &self.shape(product)), (beta != 1.0).then(|| self.float(beta)));
            self.scale_and_shift(c, beta, None)
        });
        self.scale_and_shift(product, alpha, c)
    }

    /// `[m, n]` from `[m, k]` and `[n, k]`.
    pub(super) fn row_products(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let shape = [a, b].map(|operand| self.shape(operand)[0]);
        let [a, b] = [a, b].map(|operand| self.reshape(operand, &[&[1], &self.shape(operand)[..]].concat()));
        let product = self.contract(a, b);
        self.reshape(product, &shape)
    }

    /// Broadcasts `operand` to `batch`, and flattens the batch axes into one.
    pub(super) fn batched(&mut self, operand: NodeId, batch: &[u32]) -> NodeId {
        let shape = self.shape(operand);
        let matrix = &shape[shape.len() - 2..];
        let operand = self.broadcast(operand, &[batch, matrix].concat());
        self.reshape(operand, &[&[count(batch) as u32], matrix].concat())
    }

    /// `[batch, m, n]` from `[batch, m, k..]` and `[batch, n, k..]`.
    pub(super) fn contract(&mut self, a: NodeId, b: NodeId) -> NodeId {
        let operands = Pair::new(a, b);
        self.contract_as(operands, operands.map(|operand| self.order(operand)))
    }

    /// [`Self::contract`], for a caller that knows how the operands lie in memory.
    pub(super) fn contract_as(&mut self, operands: Pair<NodeId>, orders: Pair<MemoryOrder>) -> NodeId {
        self.sum_of_products(vec![operands], orders, None)
    }

    /// Sums the contractions of several pairs of operands, in a single kernel where that is faster.
    pub(super) fn sum_of_products(
        &mut self,
        terms: Vec<Pair<NodeId>>,
        orders: Pair<MemoryOrder>,
        pooling: Option<Pooling>,
    ) -> NodeId {
        let terms: Vec<Pair<NodeId>> = terms.into_iter().map(|operands| self.prepared(operands)).collect();
        let longest =
            *terms.iter().max_by_key(|term| self.out.graph[term.rows].count()).expect("there is a term");
        let layouts = Pair::from_fn(|side| self.layout(longest[side], orders[side]));
        let contraction = Contraction { layouts, pooling };
        let product = Product::of(&self.out.graph, &terms, contraction, self.traits);
        let is_whole = product.parts(self.traits) == 1;
        if is_whole && product.has_tiling(self.traits) {
            return self.product(&terms, contraction);
        }
        let sum = if is_whole {
            self.product(&terms, Contraction { layouts, pooling: None })
        } else {
            let sums: Vec<NodeId> = terms.iter().map(|&term| self.product_in_parts(term, layouts)).collect();
            sums[1..].iter().fold(sums[0], |sum, &term| self.map(Func::Add, [sum, term]))
        };
        let Some(Pooling { fold, side }) = pooling else { return sum };
        let axis = if side == Side::Rows { 1 } else { 2 };
        let runs = self.chop(sum, axis, [product.sizes[side] / POOLED, POOLED], 0);
        let runs = self.permute(runs, &moving_last(4, &[axis + 1]));
        self.fold_last(fold, &[runs], 1, Overlap::None)
    }

    /// Reshapes and packs the operands into the layouts that the device's kernels prefer.
    fn prepared(&mut self, mut operands: Pair<NodeId>) -> Pair<NodeId> {
        let packs_along_k = self.traits.machine().packs_along_k;
        if packs_along_k {
            operands = operands.map(|operand| self.with_one_k(operand));
        }
        // A product of two constants runs once, which would not repay packing.
        if !operands.into_array().iter().all(|&operand| self.out.is_constant(operand)) {
            operands = operands.map(|operand| self.packed(operand));
        }
        if packs_along_k { operands } else { self.by_blocks(operands) }
    }

    /// Splits `k` into parts (split-K) if the product calls for it. A second kernel sums the partial
    /// products.
    fn product_in_parts(&mut self, operands: Pair<NodeId>, layouts: Pair<Layout>) -> NodeId {
        let contraction = Contraction { layouts, pooling: None };
        let product = Product::of(&self.out.graph, &[operands], contraction, self.traits);
        let (Product { batch, sizes, k, .. }, parts) = (product, product.parts(self.traits));
        if parts == 1 {
            return self.product(&[operands], contraction);
        }
        let size = k.div_ceil(parts).next_multiple_of(QUANTIZED_BLOCK);
        let parts = k.div_ceil(size);
        let operands = Pair::from_fn(|side| {
            let flat = self.with_one_k(operands[side]);
            let pieces = self.chop(flat, 2, [parts, size], 0);
            let pieces = self.permute(pieces, &[2, 0, 1, 3]);
            self.reshape(pieces, &[parts * batch, sizes[side], size])
        });
        let layouts = layouts.map(|layout| match layout.order {
            MemoryOrder::Sliding { .. } => Layout { order: MemoryOrder::Scattered, ..layout },
            _ => layout,
        });
        let partial = self.product(&[operands], Contraction { layouts, pooling: None });
        let partial = self.reshape(partial, &[parts, batch, sizes.rows, sizes.columns]);
        let partial = self.permute(partial, &[1, 2, 3, 0]);
        self.fold_last(Fold::Sum, &[partial], 1, Overlap::None)
    }

    fn with_one_k(&mut self, operand: NodeId) -> NodeId {
        let shape = self.shape(operand);
        self.reshape(operand, &[shape[0], shape[1], count(&shape[2..]) as u32])
    }

    /// Splits `k` into blocks if an operand is a quantised weight, so that each block's scale is loaded once.
    fn by_blocks(&mut self, operands: Pair<NodeId>) -> Pair<NodeId> {
        let computed = |id: NodeId| self.out.is_derived(id) && self.out.facts[id.index()].map_depth > 0;
        match self.shape(operands.rows)[..] {
            [batch, _, k]
                if k.is_multiple_of(QUANTIZED_BLOCK) && operands.into_array().into_iter().any(computed) =>
            {
                operands.map(|id| {
                    self.reshape(id, &[batch, self.shape(id)[1], k / QUANTIZED_BLOCK, QUANTIZED_BLOCK])
                })
            }
            _ => operands,
        }
    }

    /// How an operand will lie in memory once it is packed, if it is a weight.
    pub(super) fn order(&self, operand: NodeId) -> MemoryOrder {
        let is_weight = self.out.is_constant(operand) && !self.tables.contains(&self.source(operand));
        if is_weight { MemoryOrder::Packed } else { self.order_in_memory(operand) }
    }

    pub(super) fn order_in_memory(&self, operand: NodeId) -> MemoryOrder {
        let shape = self.shape(operand);
        match self.out.graph.innermost_axis(operand) {
            Some(axis)
                if axis == shape.len() - 1
                    && (shape[axis].is_multiple_of(2) || self.traits.class() == DeviceClass::Gpu) =>
            {
                MemoryOrder::AlongK
            }
            Some(1) if shape[1].is_multiple_of(2) => MemoryOrder::AlongSide,
            _ => MemoryOrder::Scattered,
        }
    }

    /// Looks through views and dequantisation to the node whose buffer holds the operand's data.
    fn source(&self, mut id: NodeId) -> NodeId {
        loop {
            let node = &self.out.graph[id];
            let is_derived = matches!(node.op, Primitive::Map(_)) && self.out.is_derived(id);
            if !(node.is_view() || is_derived || self.out.graph.widens(id)) {
                return id;
            }
            id = node.operands[0];
        }
    }

    pub(super) fn layout(&self, operand: NodeId, order: MemoryOrder) -> Layout {
        Layout { order, bits: self.data_type(self.source(operand)).bits() }
    }

    fn product(&mut self, terms: &[Pair<NodeId>], contraction: Contraction) -> NodeId {
        let sizes = contraction.result_sizes(terms[0].map(|operand| self.shape(operand)[1]));
        let data_type =
            if self.data_type(terms[0].rows).is_float() { DataType::Float32 } else { DataType::Int32 };
        let operands: Vec<NodeId> = terms.iter().flat_map(|term| term.into_array()).collect();
        let shape = [self.shape(terms[0].rows)[0], sizes.rows, sizes.columns];
        self.node(Primitive::Contract(contraction), &operands, data_type, &shape)
    }
}

//! Matrix products.

use super::Lowering;
use crate::graph::DataType;
use crate::kernel::DeviceClass;
use crate::kernel::primitive::{Fold, Id, Layout, Op, Order, count};
use crate::kernel::schedule::Product;

impl Lowering<'_> {
    pub(super) fn matmul(&mut self, a: Id, b: Id, shape: &[u32]) -> Id {
        let (batch, &[m, n]) = shape.split_last_chunk().expect("a product has two axes");
        let k = *self.shape(a).last().expect("an operand has two axes");
        let batches = count(batch) as u32;
        // With one matrix on the right, the batch is just more rows.
        let shared = self.out.graph[b].count() == u64::from(k) * u64::from(n);
        let (a, b) = if shared {
            (self.reshape(a, &[1, batches * m, k]), self.reshape(b, &[1, k, n]))
        } else {
            let [a, b] = [(a, [m, k]), (b, [k, n])].map(|(operand, matrix)| {
                let operand = self.broadcast(operand, &[batch, &matrix].concat());
                self.reshape(operand, &[batches, matrix[0], matrix[1]])
            });
            (a, b)
        };
        let b = self.permute(b, &[0, 2, 1]);
        let product = self.contract(a, b);
        self.reshape(product, shape)
    }

    /// Each factor comes with whether it is transposed, and `c` with its weight.
    pub(super) fn gemm(
        &mut self,
        [(a, a_flip), (b, b_flip)]: [(Id, bool); 2],
        alpha: f32,
        c: Option<(Id, f32)>,
    ) -> Id {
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
    pub(super) fn row_products(&mut self, a: Id, b: Id) -> Id {
        let shape = [a, b].map(|operand| self.shape(operand)[0]);
        let [a, b] = [a, b].map(|operand| self.reshape(operand, &[&[1], &self.shape(operand)[..]].concat()));
        let product = self.contract(a, b);
        self.reshape(product, &shape)
    }

    /// `[batch, m, n]` from `[batch, m, k..]` and `[batch, n, k..]`.
    pub(super) fn contract(&mut self, a: Id, b: Id) -> Id {
        self.contract_as([a, b], [a, b].map(|operand| self.order(operand)))
    }

    /// [`Self::contract`], for a caller that knows how the operands lie in memory.
    pub(super) fn contract_as(&mut self, operands: [Id; 2], orders: [Order; 2]) -> Id {
        // A product of two constants runs once, which would not repay packing.
        let operands = if operands.iter().all(|&operand| self.out.is_constant(operand)) {
            operands
        } else {
            operands.map(|operand| self.packed(operand))
        };
        let operands = self.by_blocks(operands);
        let product = Product::of(&self.out.graph, &operands, self.layouts(operands, orders));
        let Product { batch, sizes: [m, n], k, .. } = product;
        let parts = product.parts(self.traits);
        if parts == 1 {
            return self.product(operands, orders);
        }
        let size = (k.div_ceil(parts).next_multiple_of(16)..k).take(4).find(|&size| k.is_multiple_of(size));
        let size = size.unwrap_or(k.div_ceil(parts).next_multiple_of(16));
        let parts = k.div_ceil(size);
        let operands = [0, 1].map(|side| {
            let flat = self.reshape(operands[side], &[batch, product.sizes[side], k]);
            let pieces = self.chop(flat, 2, [parts, size], 0);
            let pieces = self.permute(pieces, &[2, 0, 1, 3]);
            self.reshape(pieces, &[parts * batch, product.sizes[side], size])
        });
        let orders =
            orders.map(|order| if let Order::Sliding { .. } = order { Order::Scattered } else { order });
        let partial = self.product(operands, orders);
        let partial = self.reshape(partial, &[parts, batch, m, n]);
        let partial = self.permute(partial, &[1, 2, 3, 0]);
        self.fold_last(Fold::Sum, &[partial], 1, false)
    }

    /// Gives quantised weights a loop over blocks of `k`, in which a block's scale is loaded once.
    fn by_blocks(&mut self, operands: [Id; 2]) -> [Id; 2] {
        const BLOCK: u32 = 32;
        let computed = |&id: &Id| self.out.is_derived(id) && self.out.facts[id.index()].map_depth > 0;
        match self.shape(operands[0])[..] {
            [batch, _, k] if k.is_multiple_of(BLOCK) && operands.iter().any(computed) => {
                operands.map(|id| self.reshape(id, &[batch, self.shape(id)[1], k / BLOCK, BLOCK]))
            }
            _ => operands,
        }
    }

    pub(super) fn order(&self, operand: Id) -> Order {
        let shape = self.shape(operand);
        match self.out.graph.innermost_axis(operand) {
            _ if self.out.is_constant(operand) && !self.tables.contains(&self.source(operand)) => {
                Order::Packed
            }
            Some(axis)
                if axis == shape.len() - 1
                    && (shape[axis].is_multiple_of(2) || self.traits.class() == DeviceClass::Gpu) =>
            {
                Order::AlongK
            }
            Some(1) if shape[1].is_multiple_of(2) => Order::AlongSide,
            _ => Order::Scattered,
        }
    }

    /// The node whose buffer holds the bulk of an operand.
    fn source(&self, mut id: Id) -> Id {
        loop {
            let node = &self.out.graph[id];
            if !(node.is_view() || matches!(node.op, Op::Map(_)) && self.out.is_derived(id)) {
                return id;
            }
            id = node.operands[0];
        }
    }

    fn layouts(&self, operands: [Id; 2], orders: [Order; 2]) -> [Layout; 2] {
        [0, 1].map(|side| Layout {
            order: orders[side],
            bits: self.data_type(self.source(operands[side])).bits(),
        })
    }

    fn product(&mut self, operands: [Id; 2], orders: [Order; 2]) -> Id {
        let [a, b] = operands.map(|operand| self.shape(operand));
        self.node(
            Op::Contract(self.layouts(operands, orders)),
            &operands,
            DataType::Float32,
            &[a[0], a[1], b[1]],
        )
    }
}

//! Matrix products.

use super::{Builder, check};
use crate::Result;
use crate::graph::invalid::Checked;
use crate::graph::{GemmOptions, Invalid, Operand, Operator};

impl Builder {
    pub fn matmul(&mut self, a: &Operand, b: &Operand, label: &str) -> Result<Operand> {
        let group = |position, back| if back >= 2 { Some(back) } else { (position == back).then_some(0) };
        let [a, b] = &self.align("matmul", label, [a, b], group)?;
        self.node("matmul", label, &[a, b], || {
            let product = product_shape(matrix(a, false), matrix(b, false))?;
            let mut shape = check::broadcast(&a.shape()[..a.rank() - 2], &b.shape()[..b.rank() - 2])?;
            shape.extend(product);
            Ok((Operator::Matmul { a: a.value(), b: b.value() }, a.with_shape(shape)))
        })
    }

    pub fn gemm(&mut self, a: &Operand, b: &Operand, options: &GemmOptions) -> Result<Operand> {
        let GemmOptions { a_transpose, b_transpose, .. } = *options;
        // Group the axes that must have equal sizes: 0 for the columns, 1 for the rows and 2 for the summed
        // axis.
        let groups =
            [if a_transpose { [1, 2] } else { [2, 1] }, if b_transpose { [2, 0] } else { [0, 2] }, [0, 1]];
        let operands = Vec::from_iter([a, b].into_iter().chain(&options.c));
        let aligned = self.aligned("gemm", &options.label, &operands, |position, back| {
            groups[position].get(back).copied()
        })?;
        let (a, b, c) = (&aligned[0], &aligned[1], aligned.get(2));
        let option_type = self.option_type(a);
        self.node_with_optional("gemm", &options.label, &[Some(a), Some(b), c], || {
            let shape = product_shape(matrix(a, a_transpose), matrix(b, b_transpose))?;
            if let Some(c) = c {
                check::broadcast_to("c", c, &shape)?;
            }
            let operator = Operator::Gemm {
                a: a.value(),
                b: b.value(),
                c: c.map(Operand::value),
                alpha: check::scalar("alpha", options.alpha, option_type)?,
                beta: check::scalar("beta", options.beta, option_type)?,
                a_transpose,
                b_transpose,
            };
            Ok((operator, a.with_shape(shape)))
        })
    }
}

/// The rows and the columns in the last two axes.
fn matrix(operand: &Operand, transposed: bool) -> [u32; 2] {
    let from_end = if transposed { [1, 2] } else { [2, 1] };
    from_end.map(|back| operand.shape()[operand.rank() - back])
}

fn product_shape([height, columns]: [u32; 2], [rows, width]: [u32; 2]) -> Checked<[u32; 2]> {
    if columns == rows { Ok([height, width]) } else { Err(Invalid::InnerSize { columns, rows }) }
}

//! Matrix products.

use webnn_core::graph::GemmOptions;

use super::Operator::{self, One};
use super::{Call, einsum};
use crate::fault::Result;
use crate::model::ElementType;
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "Einsum" => One(einsum::import),
        "Gemm" => One(gemm),
        "GroupedMatMul" => One(grouped),
        "MatMul" => One(|call| call.input(0)?.matmul(call.input(1)?)),
        _ => return None,
    })
}

pub fn gemm<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [a, b] = call.first()?;
    let (alpha, beta) = (call.float("alpha", 1.0)?, call.float("beta", 1.0)?);
    let (a_transpose, b_transpose) =
        (call.flag("transA", false)? && a.rank() > 1, call.flag("transB", false)?);
    let c = call.optional(2)?.filter(|_| beta != 0.0);
    let element_type = a.element_type();
    if element_type.is_float() && a.rank() == 2 && !a.is_empty() && !b.is_empty() {
        let c = c.map(Tensor::operand).transpose()?.cloned();
        return Tensor::emit([a, b], |builder, [a, b], label| {
            builder.gemm(a, b, &GemmOptions { label, c, alpha, beta, a_transpose, b_transpose })
        });
    }
    let a = if a_transpose { a.transposed()? } else { a };
    let product = a.matmul(if b_transpose { b.transposed()? } else { b })?;
    let is_exact = element_type.is_float() || (alpha.fract() == 0.0 && beta.fract() == 0.0);
    let scaled =
        |x: Tensor<'g>, by| x.cast(if is_exact { element_type } else { ElementType::Float32 })?.scaled(by);
    scaled(product, alpha)?.add_optional(c.map(|c| scaled(c, beta)).transpose()?)?.cast(element_type)
}

fn grouped<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, weights, groups] = call.first()?;
    let ([rows, depth], [_, _, _], [_, _]) = (x.sizes()?, weights.sizes()?, groups.sizes()?);
    let weights = if call.flag("transB", false)? { weights.transposed()? } else { weights };
    let product = x.reshape(&[rows, 1, 1, depth])?.matmul(weights.gather(0, groups)?)?.squeeze(2)?;
    let bias =
        call.optional(3)?.map(|bias| bias.reshape(&[weights.size(0), weights.size(2)])?.gather(0, groups));
    product.add_optional(bias.transpose()?)
}

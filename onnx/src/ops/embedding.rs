//! BERT's embeddings and their normalisation, as ONNX Runtime's optimiser and quantiser write them.

use super::Call;
use super::Operator::{self, Many};
use super::normalization::normalize;
use super::quantization::Quantized;
use crate::fault::Result;
use crate::model::ElementType::Int32;
use crate::tensor::Tensor;

pub fn find_contributed<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "EmbedLayerNormalization" => Many(|call| embed(call, call.optional(8)?, |_, values| Ok(values))),
        // The scales and the zero points follow the mask, in the order of their tensors.
        "QEmbedLayerNormalization" => Many(|call| {
            embed(call, None, |index, values| Quantized::with(call, values, index + 6, index + 11)?.real())
        }),
        _ => return None,
    })
}

/// The result, the length of each row, and the sum before it is normalised. `real` gives the floats for
/// some of the values of an input, so that a table is never dequantised whole.
fn embed<'g>(
    call: &Call<'g>,
    positions: Option<Tensor<'g>>,
    real: impl Fn(usize, Tensor<'g>) -> Result<Tensor<'g>>,
) -> Result<Vec<Tensor<'g>>> {
    let words = call.input(0)?;
    let [batch, length] = words.lengths_of()?;
    let rows = |index, ids| {
        let table = call.input(index)?;
        table.sizes::<2>()?;
        real(index, table.gather(0, ids)?)
    };
    let places = match positions {
        Some(positions) => rows(3, positions)?,
        None => real(3, call.input(3)?.narrow(0, 0, length)?)?,
    };
    let segments = call.optional(1)?.map(|segments| rows(4, segments)).transpose()?;
    let sum = rows(2, words)?.add(places)?.add_optional(segments)?;
    let (scale, bias) = (real(5, call.input(5)?)?, real(6, call.input(6)?)?);
    let y = normalize(sum, sum.axis(-1)?, Some(scale), Some(bias), call.float("epsilon", 1e-12)?)?;
    let lengths = match call.optional(7)? {
        Some(mask) => mask.equal(1.0)?.cast(Int32)?.reshape_to(&words.lengths())?.sum(&[1], false)?,
        None => call.emitter.filled_to(Int32, &[batch], 0.0)?,
    };
    Ok(vec![y, lengths, sum])
}

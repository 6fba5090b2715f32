//! Attention and rotary embeddings, in ONNX's forms and in ONNX Runtime's.
//!
//! Within this module, queries, keys and values are [batch, heads, sequence, head size].

mod grouped;
mod linear;
mod multi_head;
mod rotary;

use webnn_core::graph::ReduceOp;

use super::Call;
use super::Operator::{self, Many, One};
use crate::fault::{Result, ensure};
use crate::model::ElementType::{Bool, Float32, Int32};
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "Attention" => Many(attention),
        "LinearAttention" => Many(linear::import),
        "RotaryEmbedding" => One(rotary::import),
        _ => return None,
    })
}

pub fn find_contributed<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "Attention" => Many(multi_head::with_projection),
        "GroupQueryAttention" => Many(grouped::import),
        "MultiHeadAttention" => Many(multi_head::import),
        "QAttention" => Many(multi_head::with_quantized_projection),
        "RotaryEmbedding" => One(rotary::import_contributed),
        _ => return None,
    })
}

/// Splits [batch, sequence, hidden] into as many heads as an attribute says, unless it is split already.
fn heads<'g>(call: &Call<'g>, x: Tensor<'g>, attribute: &str) -> Result<Tensor<'g>> {
    if x.rank() == 4 { Ok(x) } else { split_heads(x, call.positive(attribute, None)?) }
}

fn split_heads(x: Tensor, count: i64) -> Result<Tensor> {
    x.lengths_of::<3>()?;
    x.regroup(2..3, &[count, x.size(2) / count.max(1)])?.move_axis(2, 1)
}

/// Undoes [`heads`] for a result that has the layout of `original`.
fn joined<'g>(x: Tensor<'g>, original: Tensor<'g>) -> Result<Tensor<'g>> {
    if original.rank() == 4 { Ok(x) } else { x.move_axis(1, 2)?.merge(2..4) }
}

fn after_past<'g>(past: Option<Tensor<'g>>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let all = past.map_or(Ok(x), |past| Tensor::concat(&[past, x], 2))?;
    all.lengths_of::<4>().map(|_| all)
}

/// What is added to the scores.
#[derive(Default)]
struct Bias<'g>(Option<Tensor<'g>>);

impl<'g> Bias<'g> {
    fn add(&mut self, term: Tensor<'g>) -> Result<()> {
        self.0 = Some(term.widened()?.add_optional(self.0)?);
        Ok(())
    }

    /// Adds `penalty` wherever `allowed` does not hold.
    fn restrict(&mut self, allowed: Tensor<'g>, penalty: f64) -> Result<()> {
        self.add(allowed.select(allowed.emitter().scalar(Float32, 0.0)?, penalty)?)
    }
}

const NEVER: f64 = f64::NEG_INFINITY;

/// The scaled products of the queries and the keys, and the values for each head of the queries.
pub fn scores<'g>(call: &Call<'g>, [query, key, value]: [Tensor<'g>; 3]) -> Result<[Tensor<'g>; 2]> {
    [query, key, value].iter().try_for_each(|each| each.lengths_of::<4>().map(drop))?;
    let (count, size, shared) = (query.size(1), query.size(3), key.size(1));
    ensure!(shared > 0 && count % shared == 0, "{count} heads of queries cannot share {shared} of keys");
    let for_each_head = |x: Tensor<'g>| x.widened()?.repeat(1, count / shared);
    Ok([
        query.widened()?.matmul(for_each_head(key)?.transposed()?)?.mul(scale(call, size)?)?,
        for_each_head(value)?,
    ])
}

/// The attribute `scale`, whose default goes by the size of a head.
fn scale(call: &Call, size: i64) -> Result<f64> {
    let scale = call.float("scale", 0.0)?;
    Ok(if scale == 0.0 { (size as f64).sqrt().recip() } else { scale })
}

/// The result, and the scores after each stage: scaled, capped, biased and normalised. A `sink` is the
/// score of one more key, which has no value.
fn attend<'g>(
    call: &Call<'g>,
    inputs: [Tensor<'g>; 3],
    bias: &Bias<'g>,
    sink: Option<Tensor<'g>>,
) -> Result<(Tensor<'g>, [Tensor<'g>; 4])> {
    let [scaled, values] = scores(call, inputs)?;
    let cap = call.float("softcap", 0.0)?;
    let capped = if cap > 0.0 { scaled.div(cap)?.tanh()?.mul(cap)? } else { scaled };
    let biased = capped.add_optional(bias.0)?;
    let is_widened = |(own, before): (&i64, &i64)| *before == 1 && *own != 1;
    let keeps_shape = biased.rank() == 4 && !biased.bounds().iter().zip(scaled.bounds()).any(is_widened);
    ensure!(keeps_shape, "the mask does not broadcast to the scores {scaled}");
    let weights = match sink {
        Some(sink) => {
            let all = Tensor::concat(&[biased, sink.expand_to(&biased.lengths_with(3, 1))?], 3)?;
            all.softmax(3)?.narrow(3, 0, biased.length(3))?
        }
        None => biased.softmax(3)?,
    };
    Ok((weights.matmul(values)?.cast(inputs[0].element_type())?, [scaled, capped, biased, weights]))
}

fn attention<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let (original, mask, lengths) = (call.input(0)?, call.optional(3)?, call.optional(6)?);
    let (query, new_key) =
        (heads(call, original, "q_num_heads")?, heads(call, call.input(1)?, "kv_num_heads")?);
    let key = after_past(call.optional(4)?, new_key)?;
    let value = after_past(call.optional(5)?, heads(call, call.input(2)?, "kv_num_heads")?)?;
    let (queries, keys) = (query.length(2), key.length(2));

    let mut bias = Bias::default();
    if let Some(mask) = mask {
        let (last, is_bool) = (mask.axis(-1)?, mask.element_type() == Bool);
        let missing = (keys.clone() - mask.length(last)).greatest(0);
        let mask = mask.pad_axis(last, [0.into(), missing], if is_bool { 0.0 } else { NEVER })?;
        if is_bool { bias.restrict(mask, NEVER)? } else { bias.add(mask)? }
    }
    let positions = call.emitter.positions(&keys, 1)?;
    let mut first_query = call.emitter.length(Int32, keys - new_key.length(2))?;
    if let Some(lengths) = lengths {
        let lengths = lengths.cast(Int32)?.along(0, 4)?;
        bias.restrict(positions.lesser(lengths)?, NEVER)?;
        first_query = lengths.sub(call.emitter.length(Int32, queries.clone())?)?;
    }
    let own = call.emitter.positions(queries, 2)?.add(first_query)?;
    let left = call.int("left_window_size", -1)?;
    let right = if call.flag("is_causal", false)? { 0 } else { call.int("right_window_size", -1)? };
    if left >= 0 {
        bias.restrict(own.sub(positions)?.lesser_or_equal(left)?, NEVER)?;
    }
    if right >= 0 {
        bias.restrict(positions.sub(own)?.lesser_or_equal(right)?, NEVER)?;
    }

    let (mut result, mut stages) = attend(call, [query, key, value], &bias, None)?;
    // A query whose keys are all masked gives zeros.
    if let Some(bias) = bias.0.filter(|_| mask.is_some() || lengths.is_some() || left >= 0) {
        let is_blind = bias.reduce(ReduceOp::Max, &[bias.rank() - 1], true)?.equal(NEVER)?;
        (result, stages[3]) = (result.replace(is_blind, 0.0)?, stages[3].replace(is_blind, 0.0)?);
    }
    let mode = call.int("qk_matmul_output_mode", 0)?;
    ensure!((0..4).contains(&mode), "qk_matmul_output_mode is {mode}");
    Ok(vec![joined(result, original)?, key, value, stages[mode as usize].cast(query.element_type())?])
}

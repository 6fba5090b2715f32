//! ONNX Runtime's MultiHeadAttention, and its Attention and QAttention, which also project their input.

use webnn_core::graph::Size;

use super::{Bias, Call, NEVER, after_past, attend, heads};
use crate::fault::{Result, ensure, refuse};
use crate::model::ElementType::Int32;
use crate::ops::quantization::Quantized;
use crate::tensor::Tensor;

pub fn import<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    call.forbid(8, "past_sequence_length")?;
    call.forbid(9, "cache_indirection")?;
    // Packed parts are [batch, sequence, heads, part, head size].
    let part = |packed: Tensor<'g>, index| packed.at(3, index)?.merge(2..4);
    let [query, key, value] = match (call.input(0)?, call.optional(1)?) {
        (all, None) if all.rank() == 5 => [part(all, 0)?, part(all, 1)?, part(all, 2)?],
        (query, Some(both)) if both.rank() == 5 => [query, part(both, 0)?, part(both, 1)?],
        _ => call.first()?,
    };
    let ([_, _, width], biases) = (query.lengths_of()?, call.optional(3)?);
    // Keys and values that are already in heads have had their bias.
    let project = |x: Tensor<'g>, part: i64| {
        let bias =
            biases.filter(|_| x.rank() == 3).map(|biases| biases.narrow(0, width.clone() * part, x.size(2)));
        heads(call, x.add_optional(bias.transpose()?)?, "num_heads")
    };
    let parts = [project(query, 0)?, project(key, 1)?, project(value, 2)?];
    let past = [call.optional(6)?, call.optional(7)?];
    masked(call, parts, past, call.optional(4)?, call.optional(5)?)
}

/// Refuses the unsupported variants. It is called before any shape is read, so that a check of the model
/// reports them at any size.
fn forbid_variants(call: &Call) -> Result<()> {
    call.forbid_flag("do_rotary")?;
    call.forbid_flag("past_present_share_buffer")
}

pub fn with_projection<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    forbid_variants(call)?;
    let projected = call.input(0)?.matmul(call.input(1)?)?.add_optional(call.optional(2)?)?;
    from_projected(call, projected, call.optional(4)?, call.optional(3)?, call.optional(5)?)
}

pub fn with_quantized_projection<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    forbid_variants(call)?;
    let (x, weights) = (Quantized::at(call, [0, 3, 6])?, Quantized::at(call, [1, 4, 7])?);
    let bias = call.input(2)?;
    let projected = x.matmul(weights)?.cast(bias.element_type())?.add(bias)?;
    from_projected(call, projected, call.optional(8)?, call.optional(5)?, None)
}

/// `projected` has the queries, the keys and the values side by side. `past` has the keys, then the values.
fn from_projected<'g>(
    call: &Call<'g>,
    projected: Tensor<'g>,
    past: Option<Tensor<'g>>,
    mask: Option<Tensor<'g>>,
    extra: Option<Tensor<'g>>,
) -> Result<Vec<Tensor<'g>>> {
    let width = projected.lengths_of::<3>().map(|_| projected.size(2))?;
    let sizes = call.ints("qkv_hidden_sizes")?.unwrap_or(vec![width / 3; 3]);
    ensure!(
        sizes.len() == 3 && sizes.iter().sum::<i64>() == width,
        "{projected} does not hold queries, keys and values of the sizes {sizes:?}"
    );
    let part =
        |n: usize| heads(call, projected.narrow(2, sizes[..n].iter().sum::<i64>(), sizes[n])?, "num_heads");
    let past_part = |index| past.map(|past| past.at(0, index)).transpose();
    let results = masked(call, [part(0)?, part(1)?, part(2)?], [past_part(0)?, past_part(1)?], mask, extra)?;
    let present = call.wants(1).then(|| Tensor::stack(&results[1..3], 0));
    [Ok(results[0])].into_iter().chain(present).collect()
}

/// The result, all keys, all values, and the scores before the softmax. `extra` is added to the scores.
fn masked<'g>(
    call: &Call<'g>,
    [query, new_key, new_value]: [Tensor<'g>; 3],
    [past_key, past_value]: [Option<Tensor<'g>>; 2],
    mask: Option<Tensor<'g>>,
    extra: Option<Tensor<'g>>,
) -> Result<Vec<Tensor<'g>>> {
    let (key, value) = (after_past(past_key, new_key)?, after_past(past_value, new_value)?);
    let ([batch, _, queries, _], keys) = (query.lengths_of()?, key.length(2));
    let positions = call.emitter.positions(&keys, 1)?;

    let mut bias = Bias(extra.map(Tensor::widened).transpose()?);
    if let Some(mask) = mask {
        bias.restrict(unmasked(mask, &batch, positions)?, call.float("mask_filter_value", -10000.0)?)?;
    }
    // The first query lines up with the first new key. As in ONNX Runtime, the last sees every key, also
    // where there are more new keys than queries.
    if call.flag("unidirectional", false)? {
        let (number, query) = (|size| call.emitter.length(Int32, size), call.emitter.positions(&queries, 2)?);
        let own = query.add(number(keys.clone() - new_key.length(2))?)?;
        let own = own.replace(query.equal(number(queries - 1)?)?, number(keys - 1)?)?;
        bias.restrict(positions.lesser_or_equal(own)?, NEVER)?;
    }
    let (result, [_, _, scores, _]) = attend(call, [query, key, value], &bias, None)?;
    Ok(vec![result.move_axis(1, 2)?.merge(2..4)?, key, value, scores.cast(query.element_type())?])
}

/// Returns which of the keys at `positions` the mask allows. A mask has either one number per key, or the end
/// position of each row of the batch, optionally followed by the start position of each row.
fn unmasked<'g>(mask: Tensor<'g>, batch: &Size, positions: Tensor<'g>) -> Result<Tensor<'g>> {
    let bounds = |list: i64| mask.narrow(0, batch.clone() * list, batch)?.along(0, 4);
    let is_count = |count: &Size, times: i64, more: i64| *count == batch.clone() * times + more;
    match &mask.lengths()[..] {
        [count] if is_count(count, 2, 0) => {
            positions.lesser(bounds(0)?)?.and(positions.greater_or_equal(bounds(1)?)?)
        }
        // The longest form appends offsets into a packed batch, which are redundant.
        [count] if is_count(count, 1, 0) || is_count(count, 3, 2) => positions.lesser(bounds(0)?),
        [_, _] | [_, _, _] => mask.regroup(1..1, &vec![1; 4 - mask.rank()])?.greater(0.0),
        [_, _, _, keys] if mask.bounds()[1] == 1 && *keys == positions.length(0) => mask.greater(0.0),
        _ => refuse!("the mask {mask} does not fit a batch of {batch} with {} keys", positions.length(0)),
    }
}

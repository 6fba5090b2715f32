//! ONNX Runtime's GroupQueryAttention.

use super::rotary::rotate;
use super::{Bias, Call, NEVER, attend, joined, split_heads};
use crate::fault::{Result, refuse};
use crate::model::ElementType::{Float32, Int32};
use crate::ops::indexing::scatter_along;
use crate::tensor::Tensor;

/// The cache's length is the greater of the past length and the total length. Each row of the batch has its
/// own length, and its new keys are written at that position.
pub fn import<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let (count, shared) = (call.positive("num_heads", None)?, call.positive("kv_num_heads", None)?);
    for (name, index) in
        ["k_scale", "v_scale", "q_norm_weight", "k_norm_weight", "query_seqlens"].into_iter().zip(12..)
    {
        call.forbid(index, name)?;
    }
    call.forbid_flag("sliding_window_cache")?;
    let original = call.input(0)?;
    let [mut query, mut key, value] = match call.optional(1)? {
        Some(key) => {
            [split_heads(original, count)?, split_heads(key, shared)?, split_heads(call.input(2)?, shared)?]
        }
        None => {
            let all = split_heads(original, count + 2 * shared)?;
            [all.narrow(1, 0, count)?, all.narrow(1, count, shared)?, all.narrow(1, count + shared, shared)?]
        }
    };
    let queries = query.length(2);
    let [total] = &call.required_lengths("total_sequence_length", 6)?[..] else {
        refuse!("the input total_sequence_length must be one number")
    };
    let lengths = call.input(5)?.cast(Int32)?.along(0, 4)?.add(1.0)?;
    // A first prompt starts at 0, and its shorter rows are padded at the end.
    let is_first = call.emitter.length(Int32, total.clone() - &queries)?.equal(0.0)?;
    let either = |first: Tensor<'g>, later: Tensor<'g>| match is_first.known_scalar() {
        Some(known) => Ok(if known.to_f64() != 0.0 { first } else { later }),
        None => is_first.select(first, later.cast(Int32)?),
    };
    let start = either(lengths.mul(0.0)?, lengths.sub(call.emitter.length(Int32, queries.clone())?)?)?;
    let own = start.add(call.emitter.positions(&queries, 2)?)?;
    if call.flag("do_rotary", false)? {
        let places = match call.optional(9)? {
            // For a first prompt, a single position ID gives the position of every row's first token.
            Some(given) => {
                either(own.add(given.flatten()?.at(0, 0)?.cast(Int32)?)?.flatten()?, given.flatten()?)?
            }
            None => own,
        };
        let places = places.reshape_to(&[query.length(0), queries])?;
        let angles = [call.input(7)?, call.input(8)?]
            .map(|table| table.sizes::<2>().and_then(|_| table.gather(0, places)));
        let ([cos, sin], interleaved) = (angles, call.flag("rotary_interleaved", false)?);
        let (cos, sin) = (cos?, sin?);
        (query, key) = (rotate(query, cos, sin, interleaved)?, rotate(key, cos, sin, interleaved)?);
    }
    let cache = |index, new: Tensor<'g>| {
        let past = call.optional(index)?.map_or_else(|| new.narrow(2, 0, 0), Ok)?;
        let [_, _, length, _] = past.lengths_of()?;
        scatter_along(
            past.pad_axis(2, [0.into(), total.greatest(&length) - length], 0.0)?,
            2,
            own.expand_to(&new.lengths())?,
            new,
        )
    };
    let (key, value) = (cache(3, key)?, cache(4, value)?);
    let keys = key.length(2);
    let positions = call.emitter.positions(&keys, 1)?;

    let extra = call
        .optional(10)?
        .map(|extra| extra.widened()?.pad_axis(3, [0.into(), keys - &extra.lengths_of::<4>()?[3]], 0.0));
    let mut bias = Bias(extra.transpose()?);
    let exists = positions.lesser(lengths)?;
    let is_causal = call.flag("causal", true)?;
    bias.restrict(if is_causal { positions.lesser_or_equal(own)?.and(exists)? } else { exists }, NEVER)?;
    if let window @ 1.. = call.int("local_window_size", -1)? {
        bias.restrict(own.min(lengths.sub(1.0)?)?.sub(positions)?.lesser(window)?, NEVER)?;
    }
    let sink = match call.optional(11)? {
        Some(sinks) => Some(sinks.widened()?.along(1, 4)?),
        None if call.int("smooth_softmax", 0)? == 1 => Some(call.emitter.scalar(Float32, 0.0)?),
        None => None,
    };
    Ok(vec![joined(attend(call, [query, key, value], &bias, sink)?.0, original)?, key, value])
}

//! Attention and rotary embeddings, in ONNX's forms and in ONNX Runtime's.
//!
//! Within this file, queries, keys and values are [batch, heads, sequence, head size].

use webnn_core::graph::ReduceOp;

use super::Operator::{self, Many, One};
use super::indexing::scatter_along;
use super::{Call, linear_attention};
use crate::fault::{Result, ensure};
use crate::model::ElementType::{Bool, Float32, Int32};
use crate::tensor::{Span, Tensor};

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "Attention" => Many(attention),
        "LinearAttention" => Many(linear_attention::import),
        "RotaryEmbedding" => One(rotary_embedding),
        _ => return None,
    })
}

pub fn find_contributed<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "GroupQueryAttention" => Many(group_query_attention),
        "MultiHeadAttention" => Many(multi_head_attention),
        "RotaryEmbedding" => One(contributed_rotary_embedding),
        _ => return None,
    })
}

/// Splits [batch, sequence, hidden] into as many heads as an attribute says, unless it is split already.
fn heads<'g>(call: &Call<'g>, x: Tensor<'g>, attribute: &str) -> Result<Tensor<'g>> {
    if x.rank() == 4 { Ok(x) } else { split_heads(x, call.positive(attribute, None)?) }
}

pub fn split_heads(x: Tensor, count: i64) -> Result<Tensor> {
    let [_, _, hidden] = x.sizes()?;
    x.regroup(2..3, &[count, hidden / count.max(1)])?.move_axis(2, 1)
}

/// Undoes [`heads`] for a result that has the layout of `original`.
fn joined<'g>(x: Tensor<'g>, original: Tensor<'g>) -> Result<Tensor<'g>> {
    if original.rank() == 4 { Ok(x) } else { x.move_axis(1, 2)?.merge(2..4) }
}

fn after_past<'g>(past: Option<Tensor<'g>>, x: Tensor<'g>) -> Result<Tensor<'g>> {
    let all = past.map_or(Ok(x), |past| Tensor::concat(&[past, x], 2))?;
    all.sizes::<4>().map(|_| all)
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
    let ([_, count, _, size], [_, shared, _, _], [_, _, _, _]) =
        (query.sizes()?, key.sizes()?, value.sizes()?);
    ensure!(shared > 0 && count % shared == 0, "{count} heads of queries cannot share {shared} of keys");
    let for_each_head = |x: Tensor<'g>| x.widened()?.repeat(1, count / shared);
    Ok([
        query.widened()?.matmul(for_each_head(key)?.transposed()?)?.mul(scale(call, size)?)?,
        for_each_head(value)?,
    ])
}

/// The attribute `scale`, whose default goes by the size of a head.
pub fn scale(call: &Call, size: i64) -> Result<f64> {
    let scale = call.float("scale", 0.0)?;
    Ok(if scale == 0.0 { (size as f64).sqrt().recip() } else { scale })
}

/// The result, and the scores after each stage: scaled, capped, biased and normalised.
fn attend<'g>(
    call: &Call<'g>,
    inputs: [Tensor<'g>; 3],
    bias: &Bias<'g>,
) -> Result<(Tensor<'g>, [Tensor<'g>; 4])> {
    let [scaled, values] = scores(call, inputs)?;
    let cap = call.float("softcap", 0.0)?;
    let capped = if cap > 0.0 { scaled.div(cap)?.tanh()?.mul(cap)? } else { scaled };
    let biased = capped.add_optional(bias.0)?;
    ensure!(biased.shape() == scaled.shape(), "the mask does not broadcast to the scores {scaled}");
    let weights = biased.softmax(3)?;
    Ok((weights.matmul(values)?.cast(inputs[0].element_type())?, [scaled, capped, biased, weights]))
}

fn attention<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let (original, mask, lengths) = (call.input(0)?, call.optional(3)?, call.optional(6)?);
    let (query, new_key) =
        (heads(call, original, "q_num_heads")?, heads(call, call.input(1)?, "kv_num_heads")?);
    let key = after_past(call.optional(4)?, new_key)?;
    let value = after_past(call.optional(5)?, heads(call, call.input(2)?, "kv_num_heads")?)?;
    let (queries, keys) = (query.shape()[2], key.shape()[2]);

    let mut bias = Bias::default();
    if let Some(mask) = mask {
        let (last, is_bool) = (mask.axis(-1)?, mask.element_type() == Bool);
        let mask =
            mask.pad_axis(last, [0, (keys - mask.shape()[last]).max(0)], if is_bool { 0.0 } else { NEVER })?;
        if is_bool { bias.restrict(mask, NEVER)? } else { bias.add(mask)? }
    }
    let positions = call.emitter.positions(keys, 1)?;
    let mut first_query = call.emitter.scalar(Int32, keys - new_key.shape()[2])?;
    if let Some(lengths) = lengths {
        let lengths = lengths.cast(Int32)?.along(0, 4)?;
        bias.restrict(positions.lesser(lengths)?, NEVER)?;
        first_query = lengths.sub(queries)?;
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

    let (mut result, mut stages) = attend(call, [query, key, value], &bias)?;
    // A query that may see no key gives zeros.
    if let Some(bias) = bias.0.filter(|_| mask.is_some() || lengths.is_some() || left >= 0) {
        let is_blind = bias.reduce(ReduceOp::Max, &[bias.rank() - 1], true)?.equal(NEVER)?;
        (result, stages[3]) = (result.replace(is_blind, 0.0)?, stages[3].replace(is_blind, 0.0)?);
    }
    let mode = call.int("qk_matmul_output_mode", 0)?;
    ensure!((0..4).contains(&mode), "qk_matmul_output_mode is {mode}");
    Ok(vec![joined(result, original)?, key, value, stages[mode as usize].cast(query.element_type())?])
}

fn multi_head_attention<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let [original, key, value] = call.first()?;
    call.forbid(8, "past_sequence_length")?;
    let ([_, queries, width], biases) = (original.sizes()?, call.optional(3)?);
    // Keys and values that are already in heads have had their bias.
    let project = |x: Tensor<'g>, part| {
        let bias =
            biases.filter(|_| x.rank() == 3).map(|biases| biases.narrow(0, part * width, x.shape()[2]));
        heads(call, x.add_optional(bias.transpose()?)?, "num_heads")
    };
    let query = project(original, 0)?;
    let (key, value) = (
        after_past(call.optional(6)?, project(key, 1)?)?,
        after_past(call.optional(7)?, project(value, 2)?)?,
    );
    let (keys, penalty) = (key.shape()[2], call.float("mask_filter_value", -10000.0)?);
    let positions = call.emitter.positions(keys, 1)?;

    let mut bias = Bias(call.optional(5)?.map(Tensor::widened).transpose()?);
    if let Some(mask) = call.optional(4)? {
        let allowed = match mask.rank() {
            1 => positions.lesser(mask.along(0, 4)?)?,
            rank => mask.regroup(1..1, &vec![1; 4_usize.saturating_sub(rank)])?.greater(0.0)?,
        };
        bias.restrict(allowed, penalty)?;
    }
    if call.flag("unidirectional", false)? {
        bias.restrict(
            positions.lesser_or_equal(call.emitter.positions(queries, 2)?.add(keys - queries)?)?,
            NEVER,
        )?;
    }
    Ok(vec![joined(attend(call, [query, key, value], &bias)?.0, original)?, key, value])
}

/// The cache is as long as the past or as the total length, whichever is more. Each row of the batch
/// has its own length, and its new keys are written there.
fn group_query_attention<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let (count, shared) = (call.positive("num_heads", None)?, call.positive("kv_num_heads", None)?);
    ensure!(
        call.inputs.len() <= 11 || call.inputs[11..].iter().all(|input| input.tensor().is_err()),
        "sinks, quantised caches and normalised heads are not supported"
    );
    ensure!(call.int("smooth_softmax", 0)? != 1, "smooth_softmax is not supported");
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
    let (queries, total) = (query.shape()[2], call.required_size("total_sequence_length", 6)?);
    let lengths = call.input(5)?.cast(Int32)?.along(0, 4)?.add(1.0)?;
    // A first prompt starts at 0, and its shorter rows are padded at the end.
    let start = if queries == total { lengths.mul(0.0)? } else { lengths.sub(queries)? };
    let own = start.add(call.emitter.positions(queries, 2)?)?;
    if call.flag("do_rotary", false)? {
        let given = call.optional(9)?.filter(|_| queries != total);
        let places = given.unwrap_or(own).reshape(&[query.shape()[0], queries])?;
        let angles = [call.input(7)?, call.input(8)?]
            .map(|table| table.sizes::<2>().and_then(|_| table.gather(0, places)));
        let ([cos, sin], interleaved) = (angles, call.flag("rotary_interleaved", false)?);
        let (cos, sin) = (cos?, sin?);
        (query, key) = (rotate(query, cos, sin, interleaved)?, rotate(key, cos, sin, interleaved)?);
    }
    let cache = |index, new: Tensor<'g>| {
        let past = call.optional(index)?.map_or_else(|| new.narrow(2, 0, 0), Ok)?;
        let [_, _, length, _] = past.sizes()?;
        scatter_along(past.pad_axis(2, [0, (total - length).max(0)], 0.0)?, 2, own.expand(new.shape())?, new)
    };
    let (key, value) = (cache(3, key)?, cache(4, value)?);
    let keys = key.shape()[2];
    let positions = call.emitter.positions(keys, 1)?;

    let extra =
        call.optional(10)?.map(|extra| extra.widened()?.pad_axis(3, [0, keys - extra.sizes::<4>()?[3]], 0.0));
    let mut bias = Bias(extra.transpose()?);
    bias.restrict(positions.lesser_or_equal(own)?.and(positions.lesser(lengths)?)?, NEVER)?;
    if let window @ 1.. = call.int("local_window_size", -1)? {
        bias.restrict(own.min(lengths.sub(1.0)?)?.sub(positions)?.lesser(window)?, NEVER)?;
    }
    Ok(vec![joined(attend(call, [query, key, value], &bias)?.0, original)?, key, value])
}

/// Rotates the leading pairs of each head. `cos` and `sin` are [batch, sequence, pairs].
fn rotate<'g>(x: Tensor<'g>, cos: Tensor<'g>, sin: Tensor<'g>, interleaved: bool) -> Result<Tensor<'g>> {
    let ([_, _, count], cos, sin) = (cos.sizes()?, cos.unsqueeze(1)?, sin.unsqueeze(1)?);
    let half = |n| {
        x.slice_axis(
            3,
            if interleaved { Span { start: n, count, step: 2 } } else { Span::new(n * count, count) },
        )
    };
    let (a, b) = (half(0)?, half(1)?);
    let turned = [a.mul(cos)?.sub(b.mul(sin)?)?, a.mul(sin)?.add(b.mul(cos)?)?];
    let turned =
        if interleaved { Tensor::stack(&turned, 4)?.merge(3..5)? } else { Tensor::concat(&turned, 3)? };
    Tensor::concat(&[turned, x.narrow(3, 2 * count, x.shape()[3] - 2 * count)?], 3)
}

/// Rotates by the rows of `tables` at `places`, or by the tables themselves.
fn rotate_by_tables<'g>(
    call: &Call<'g>,
    x: Tensor<'g>,
    tables: [usize; 2],
    places: Option<Tensor<'g>>,
) -> Result<Tensor<'g>> {
    let width = Some(call.int("rotary_embedding_dim", 0)?).filter(|&width| width > 0).unwrap_or(x.shape()[3]);
    let angles = |index| {
        let table = call.input(index)?;
        let table = table.narrow(table.axis(-1)?, 0, width / 2)?;
        places.map_or(Ok(table), |places| table.gather(0, places))
    };
    joined(
        rotate(x, angles(tables[0])?, angles(tables[1])?, call.flag("interleaved", false)?)?,
        call.input(0)?,
    )
}

fn rotary_embedding<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    rotate_by_tables(call, heads(call, call.input(0)?, "num_heads")?, [1, 2], call.optional(3)?)
}

fn contributed_rotary_embedding<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, places, table] = call.first()?;
    ensure!(
        call.float("scale", 1.0)? == 1.0 && !call.flag("is_packed_batching", false)?,
        "scale and is_packed_batching are not supported"
    );
    // Without `num_heads`, a head is as wide as the tables rotate.
    let x = match call.int("num_heads", 0)? {
        0 if x.rank() == 3 => split_heads(x, x.shape()[2] / (2 * table.sizes::<2>()?[1]).max(1))?,
        _ => heads(call, x, "num_heads")?,
    };
    // One position is that of the first token.
    let places = match places.count() {
        1 => places.cast(Int32)?.reshape(&[1, 1])?.add(call.emitter.positions(x.shape()[2], 1)?)?,
        _ => places,
    };
    rotate_by_tables(call, x, [2, 3], Some(places))
}

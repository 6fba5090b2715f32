//! LinearAttention, unrolled over time.

use super::{Call, scale, split_heads};
use crate::fault::{Result, ensure};
use crate::tensor::Tensor;

pub fn import<'g>(call: &Call<'g>) -> Result<Vec<Tensor<'g>>> {
    let ([query, key, value], past) = (call.first()?, call.optional(3)?);
    let (query_heads, key_heads) =
        (call.positive("q_num_heads", None)?, call.positive("kv_num_heads", None)?);
    let heads = Some(call.int("v_num_heads", 0)?).filter(|&count| count > 0).unwrap_or(key_heads);
    let rule = call.choice("update_rule", &["gated_delta", "linear", "gated", "delta"])?;
    ensure!(heads % key_heads == 0 && query_heads % key_heads == 0, "the numbers of heads do not divide");
    let (result_type, state_type) = (query.element_type(), past.unwrap_or(query).element_type());

    // Each is [batch, heads, time, size], and the queries that share a state have an axis before time.
    let split = |x: Tensor<'g>, count| split_heads(x.widened()?, count);
    let query = split(query, query_heads)?.regroup(1..2, &[key_heads, query_heads / key_heads])?;
    let (query, key) =
        (query.repeat(1, heads / key_heads)?, split(key, key_heads)?.repeat(1, heads / key_heads)?);
    let value = split(value, heads)?;
    let decay = rule.contains("gated").then(|| split(call.input(4)?, heads)?.exp()).transpose()?;
    let rate =
        rule.contains("delta").then(|| split(call.input(5)?, call.input(5)?.sizes::<3>()?[2])).transpose()?;
    let ([batch, _, steps, key_size], value_size) = (key.sizes()?, value.size(3));
    let scale = scale(call, key_size)?;

    let zeros = |shape: &[i64]| call.emitter.filled(key.element_type(), shape, 0.0);
    let mut state = past.map_or_else(|| zeros(&[batch, heads, key_size, value_size]), Tensor::widened)?;
    let mut results = vec![zeros(&[batch, 0, query_heads.max(heads) * value_size])?];
    let mut states = vec![zeros(&[batch, 0, heads, key_size, value_size])?];
    for time in 0..steps {
        let now = |x: Tensor<'g>| x.narrow(2, time, 1);
        if let Some(decay) = decay {
            state = state.mul(now(decay)?.transposed()?)?;
        }
        let update = match rate {
            Some(rate) => now(value)?.sub(now(key)?.matmul(state)?)?.mul(now(rate)?)?,
            None => now(value)?,
        };
        state = state.add(now(key)?.transposed()?.mul(update)?)?;
        results.push(query.at(3, time)?.matmul(state)?.merge(1..4)?.unsqueeze(1)?);
        states.push(state.unsqueeze(1)?);
    }
    let mut outputs =
        vec![Tensor::concat(&results, 1)?.mul(scale)?.cast(result_type)?, state.cast(state_type)?];
    if call.wants(2) {
        outputs.push(Tensor::concat(&states, 1)?.cast(state_type)?);
    }
    Ok(outputs)
}

//! Rotary embeddings.

use super::{Call, heads, joined, split_heads};
use crate::fault::{Result, unsupported};
use crate::model::ElementType::Int32;
use crate::tensor::{Span, Tensor};

/// Rotates the leading pairs of each head. `cos` and `sin` are [batch, sequence, pairs].
pub fn rotate<'g>(x: Tensor<'g>, cos: Tensor<'g>, sin: Tensor<'g>, interleaved: bool) -> Result<Tensor<'g>> {
    let count = cos.lengths_of::<3>().map(|_| cos.size(2))?;
    let (cos, sin) = (cos.unsqueeze(1)?, sin.unsqueeze(1)?);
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
    Tensor::concat(&[turned, x.narrow(3, 2 * count, x.size(3) - 2 * count)?], 3)
}

/// Rotates by the rows of `tables` at `places`, or by the tables themselves.
fn rotate_by_tables<'g>(
    call: &Call<'g>,
    x: Tensor<'g>,
    tables: [usize; 2],
    places: Option<Tensor<'g>>,
) -> Result<Tensor<'g>> {
    let width = Some(call.int("rotary_embedding_dim", 0)?).filter(|&width| width > 0).unwrap_or(x.size(3));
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

pub fn import<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    rotate_by_tables(call, heads(call, call.input(0)?, "num_heads")?, [1, 2], call.optional(3)?)
}

pub fn import_contributed<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let [x, places, table] = call.first()?;
    if call.float("scale", 1.0)? != 1.0 || call.flag("is_packed_batching", false)? {
        unsupported!("scale and is_packed_batching are not supported");
    }
    // Without `num_heads`, a head is as wide as the tables rotate.
    let x = match call.int("num_heads", 0)? {
        0 if x.rank() == 3 => split_heads(x, x.size(2) / (2 * table.sizes::<2>()?[1]).max(1))?,
        _ => heads(call, x, "num_heads")?,
    };
    // A single position ID gives the position of the first token.
    let places = match places.is_single() {
        true => places.cast(Int32)?.reshape(&[1, 1])?.add(call.emitter.positions(x.length(2), 1)?)?,
        false => places,
    };
    rotate_by_tables(call, x, [2, 3], Some(places))
}

//! Sequences and optionals, which are resolved at import.

use super::Operator::{self, Any, One};
use super::call::{Call, Value, required};
use super::shape::split_into;
use crate::fault::{Result, ensure, refuse};
use crate::model::ElementType;
use crate::tensor::{Tensor, resolve_axis};

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "ConcatFromSequence" => One(concat),
        "Identity" | "OptionalGetElement" => Any(|call| required("input 0", call.inputs.first().cloned())),
        "Optional" => Any(|call| Ok(call.inputs.first().cloned().unwrap_or(Value::Absent))),
        "OptionalHasElement" => One(|call| {
            let present = !matches!(call.inputs.first(), None | Some(Value::Absent));
            call.emitter.scalar(ElementType::Bool, u64::from(present))
        }),
        "SequenceAt" => One(|call| Ok(sequence(call)?[position(call, 1, 0)?])),
        "SequenceConstruct" => Any(|call| Ok(Value::Sequence(call.all()?.into()))),
        "SequenceEmpty" => Any(|_| Ok(Value::Sequence([].into()))),
        "SequenceErase" => Any(|call| splice(call, position(call, 1, 0)?, 1, None)),
        "SequenceInsert" => Any(|call| splice(call, position(call, 2, 1)?, 0, Some(call.input(1)?))),
        "SequenceLength" => One(|call| call.emitter.scalar(ElementType::Int64, sequence(call)?.len() as i64)),
        "SplitToSequence" => Any(split),
        _ => return None,
    })
}

fn sequence<'c, 'g>(call: &'c Call<'g>) -> Result<&'c [Tensor<'g>]> {
    let Some(Value::Sequence(tensors)) = call.inputs.first() else { refuse!("input 0 is not a sequence") };
    Ok(tensors)
}

/// Reads a position in the sequence from the input `index`, which defaults to the last valid position.
/// `spare` is how many positions past the end are valid.
fn position(call: &Call, index: usize, spare: i64) -> Result<usize> {
    let length = sequence(call)?.len() as i64;
    let given = call.size("position", index)?.unwrap_or(length + spare - 1);
    ensure!((-length..length + spare).contains(&given), "position {given} is outside a sequence of {length}");
    Ok(if given < 0 { given + length } else { given } as usize)
}

fn splice<'g>(call: &Call<'g>, at: usize, removed: usize, added: Option<Tensor<'g>>) -> Result<Value<'g>> {
    let mut tensors = sequence(call)?.to_vec();
    call.emitter.spend_elements(tensors.len() as i64)?;
    tensors.splice(at..at + removed, added);
    Ok(Value::Sequence(tensors.into()))
}

fn concat<'g>(call: &Call<'g>) -> Result<Tensor<'g>> {
    let parts = sequence(call)?;
    let (rank, axis) = (required("a tensor", parts.first())?.rank(), call.required_int("axis")?);
    match call.flag("new_axis", false)? {
        true => Tensor::stack(parts, resolve_axis(axis, rank + 1)?),
        false => Tensor::concat(parts, resolve_axis(axis, rank)?),
    }
}

fn split<'g>(call: &Call<'g>) -> Result<Value<'g>> {
    let (x, sizes) = (call.input(0)?, call.optional(1)?);
    let axis = call.axis(x, 0)?;
    let length = x.size(axis);
    let parts = match sizes {
        Some(sizes) if sizes.rank() > 0 => split_into(x, axis, &call.required_lengths("split", 1)?)?,
        _ => {
            let each = call.size("split", 1)?.unwrap_or(1);
            ensure!(each > 0, "split is {each}");
            let keep = sizes.is_some() || call.flag("keepdims", true)?;
            let part = |start| {
                if keep { x.narrow(axis, start, each.min(length - start)) } else { x.at(axis, start) }
            };
            (0..length).step_by(each as usize).map(part).collect::<Result<_>>()?
        }
    };
    Ok(Value::Sequence(parts.into()))
}

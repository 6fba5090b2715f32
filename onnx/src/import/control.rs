//! Operators with subgraphs. WebNN has no branch and no loop, so they are resolved or written out at import.

use super::walk::{Scope, Walker};
use crate::fault::{Result, ensure, refuse};
use crate::model::{ElementType, OperatorId};
use crate::ops::{self, Call, Value};
use crate::tensor::{Tensor, resolve_axis};

type Control<'g> = fn(&mut Walker<'g>, &Call<'g>, &Scope<'g, '_>) -> Result<Vec<Value<'g>>>;

pub fn find<'g>(id: &OperatorId) -> Option<Control<'g>> {
    match (id.domain.as_str(), id.name.as_str()) {
        ("", "If") => Some(branch),
        ("", "Loop") => Some(repeat),
        ("", "Scan") => Some(scan),
        ("ai.onnx.preview", "FlexAttention") => Some(flex_attention),
        _ => None,
    }
}

/// On a condition that only the device knows, both branches run and `where` picks the results.
fn branch<'g>(walker: &mut Walker<'g>, call: &Call<'g>, scope: &Scope<'g, '_>) -> Result<Vec<Value<'g>>> {
    let condition = call.input(0)?.reshape(&[])?;
    let mut run = |holds| {
        walker.subgraph(call.graph(if holds { "then_branch" } else { "else_branch" })?, scope, vec![])
    };
    if let Some(known) = condition.known_scalar() {
        return run(known.to_f64() != 0.0);
    }
    let pick = |pair| match pair {
        (Value::Tensor(a), Value::Tensor(b)) if a.shape() == b.shape() => {
            condition.select(a, b).map(Value::Tensor)
        }
        _ => Err(condition.unknown("the condition of branches that differ in shape")),
    };
    run(true)?.into_iter().zip(run(false)?).map(pick).collect()
}

fn repeat<'g>(walker: &mut Walker<'g>, call: &Call<'g>, scope: &Scope<'g, '_>) -> Result<Vec<Value<'g>>> {
    let body = call.graph("body")?;
    let trips = call.optional(0)?.map_or(Ok(i64::MAX), |trips| trips.int("the trip count"))?;
    let mut condition = call.optional(1)?;
    let mut states = call.inputs.get(2..).unwrap_or_default().to_vec();
    ensure!(body.outputs.len() > states.len(), "its body has too few outputs");
    let mut slices = vec![vec![]; body.outputs.len() - 1 - states.len()];
    for trip in 0..trips {
        if condition.map_or(Ok(1), |condition| condition.int("the condition"))? == 0 {
            break;
        }
        let header =
            [call.emitter.scalar(ElementType::Int64, trip)?, call.emitter.scalar(ElementType::Bool, 1.0)?];
        let count = states.len();
        let mut results =
            walker.subgraph(body, scope, header.map(Value::Tensor).into_iter().chain(states).collect())?;
        // A loop that was given no condition ignores the one that its body returns.
        let next = results.remove(0).tensor()?;
        condition = condition.and(Some(next));
        append(&mut slices, results.split_off(count))?;
        states = results;
    }
    for slices in slices {
        states.push(Value::Tensor(stack(&slices, 0)?));
    }
    Ok(states)
}

fn scan<'g>(walker: &mut Walker<'g>, call: &Call<'g>, scope: &Scope<'g, '_>) -> Result<Vec<Value<'g>>> {
    ensure!(call.opset >= 9, "its batched form, of opset 8, is not supported");
    let body = call.graph("body")?;
    let scanned = call.required_int("num_scan_inputs")?;
    ensure!((1..=call.inputs.len() as i64).contains(&scanned), "num_scan_inputs is {scanned}");
    let count = call.inputs.len() - scanned as usize;
    ensure!(body.outputs.len() >= count, "its body has too few outputs");
    let setting =
        |name, index: usize| Ok(call.ints(name)?.and_then(|list| list.get(index).copied()).unwrap_or(0));

    let mut sequences = Vec::new();
    for index in 0..scanned as usize {
        let x = call.input(count + index)?;
        let x = x.move_axis(x.axis(setting("scan_input_axes", index)?)?, 0)?;
        sequences.push(if setting("scan_input_directions", index)? == 1 { x.reverse(0)? } else { x });
    }
    let mut states = call.inputs[..count].to_vec();
    let mut slices = vec![vec![]; body.outputs.len() - count];
    for step in 0..sequences[0].shape()[0] {
        for sequence in &sequences {
            states.push(Value::Tensor(sequence.at(0, step)?));
        }
        states = walker.subgraph(body, scope, states)?;
        append(&mut slices, states.split_off(count))?;
    }
    for (index, mut slices) in slices.into_iter().enumerate() {
        if setting("scan_output_directions", index)? == 1 {
            slices.reverse();
        }
        let axis: Result<i64> = setting("scan_output_axes", index);
        states.push(Value::Tensor(stack(&slices, axis?)?));
    }
    Ok(states)
}

fn flex_attention<'g>(
    walker: &mut Walker<'g>,
    call: &Call<'g>,
    scope: &Scope<'g, '_>,
) -> Result<Vec<Value<'g>>> {
    let mut modified = |name, x: Tensor<'g>| {
        if !call.attributes.contains_key(name) {
            return Ok(x);
        }
        let argument =
            Value::Tensor(x.cast(call.element_type("softmax_precision")?.unwrap_or(x.element_type()))?);
        let results = walker.subgraph(call.graph(name)?, scope, vec![argument])?;
        results.first().unwrap_or(&Value::Absent).tensor()?.cast(x.element_type())?.expand(x.shape())
    };
    let [scores, values] = ops::scores(call, call.first()?)?;
    let weights = modified("score_mod", scores)?.softmax(3)?;
    let result = modified("prob_mod", weights)?.matmul(values)?;
    Ok(vec![Value::Tensor(result.cast(call.input(2)?.element_type())?)])
}

fn append<'g>(outputs: &mut [Vec<Tensor<'g>>], slices: Vec<Value<'g>>) -> Result<()> {
    for (output, slice) in outputs.iter_mut().zip(slices) {
        output.push(slice.tensor()?);
    }
    Ok(())
}

fn stack<'g>(slices: &[Tensor<'g>], axis: i64) -> Result<Tensor<'g>> {
    let Some(first) = slices.first() else { refuse!("its body never runs, so an output has no shape") };
    Tensor::stack(slices, resolve_axis(axis, first.rank() + 1)?)
}

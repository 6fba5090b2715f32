//! Operators with subgraphs. WebNN has no branch and no loop, so they are resolved or written out at import.

use super::branch;
use super::walk::{Scope, Values, Walker};
use crate::fault::{Fault, Result, ensure, refuse};
use crate::model::{ElementType, Graph, OperatorId};
use crate::ops::{self, Call, Value};
use crate::tensor::{Tensor, resolve_axis};

type Control<'g> = fn(&mut Walker<'g>, &Call<'g>, &Scope<'g, '_>) -> Result<Values<'g>>;

pub fn find<'g>(id: &OperatorId) -> Option<Control<'g>> {
    match (id.domain.as_str(), id.name.as_str()) {
        ("", "If") => Some(branch::import),
        ("", "Loop") => Some(repeat),
        ("", "Scan") => Some(scan),
        ("ai.onnx.preview", "FlexAttention") => Some(flex_attention),
        _ => None,
    }
}

/// The outputs of a subgraph, if none is missing.
fn run<'g>(
    walker: &mut Walker<'g>,
    graph: &'g Graph,
    scope: &Scope<'g, '_>,
    inputs: Vec<Value<'g>>,
) -> Result<Vec<Value<'g>>> {
    walker.subgraph(graph, scope, inputs.into_iter().map(Ok).collect())?.into_iter().collect()
}

fn repeat<'g>(walker: &mut Walker<'g>, call: &Call<'g>, scope: &Scope<'g, '_>) -> Result<Values<'g>> {
    let body = call.graph("body")?;
    let trips = call.optional(0)?.map_or(Ok(i64::MAX), |trips| trips.int("the trip count"))?;
    let mut condition = call.optional(1)?;
    let mut states = call.inputs.get(2..).unwrap_or_default().to_vec();
    let count = states.len();
    ensure!(body.outputs.len() > count, "its body has too few outputs");
    let mut iterate = |trip: i64, states: &[Value<'g>]| {
        let header =
            [call.emitter.scalar(ElementType::Int64, trip)?, call.emitter.scalar(ElementType::Bool, 1.0)?];
        run(walker, body, scope, [&header.map(Value::Tensor), states].concat())
    };
    let mut slices = vec![vec![]; body.outputs.len() - 1 - count];
    for trip in 0..trips {
        if condition.map_or(Ok(1), |condition| condition.int("the condition"))? == 0 {
            break;
        }
        let mut results = iterate(trip, &states)?;
        // A loop that was given no condition ignores the one that its body returns.
        let next = results.remove(0).tensor()?;
        condition = condition.and(Some(next));
        append(&mut slices, results.split_off(count))?;
        states = results;
    }
    let mut stacks: Values = slices.iter().map(|slices| stack(slices, 0).map(Value::Tensor)).collect();
    if slices.iter().any(Vec::is_empty) {
        // The loop ran zero times. Import one unused iteration to learn the shapes of the empty outputs.
        let trial = iterate(0, &states);
        for (index, stack) in stacks.iter_mut().enumerate() {
            let slice = trial.as_ref().map_err(Fault::clone).and_then(|all| all[1 + count + index].tensor());
            *stack = slice.and_then(|slice| slice.unsqueeze(0)?.narrow(0, 0, 0)).map(Value::Tensor);
        }
    }
    Ok(states.into_iter().map(Ok).chain(stacks).collect())
}

fn scan<'g>(walker: &mut Walker<'g>, call: &Call<'g>, scope: &Scope<'g, '_>) -> Result<Values<'g>> {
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
    for step in 0..sequences[0].size(0) {
        for sequence in &sequences {
            states.push(Value::Tensor(sequence.at(0, step)?));
        }
        states = run(walker, body, scope, states)?;
        append(&mut slices, states.split_off(count))?;
    }
    for (index, mut slices) in slices.into_iter().enumerate() {
        if setting("scan_output_directions", index)? == 1 {
            slices.reverse();
        }
        let axis: Result<i64> = setting("scan_output_axes", index);
        states.push(Value::Tensor(stack(&slices, axis?)?));
    }
    Ok(states.into_iter().map(Ok).collect())
}

fn flex_attention<'g>(walker: &mut Walker<'g>, call: &Call<'g>, scope: &Scope<'g, '_>) -> Result<Values<'g>> {
    let mut modified = |name, x: Tensor<'g>| {
        if !call.attributes.contains_key(name) {
            return Ok(x);
        }
        let argument =
            Value::Tensor(x.cast(call.element_type("softmax_precision")?.unwrap_or(x.element_type()))?);
        let results = run(walker, call.graph(name)?, scope, vec![argument])?;
        results.first().unwrap_or(&Value::Absent).tensor()?.cast(x.element_type())?.expand_to(&x.lengths())
    };
    let [scores, values] = ops::scores(call, call.first()?)?;
    let weights = modified("score_mod", scores)?.softmax(3)?;
    let result = modified("prob_mod", weights)?.matmul(values)?;
    Ok(vec![Ok(Value::Tensor(result.cast(call.input(2)?.element_type())?))])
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

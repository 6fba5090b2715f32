//! `If`. On a condition that only the device knows, both branches run and `where` picks the results.

use std::ops::Range;

use super::walk::{Scope, Values, Walker};
use crate::fault::{Dependence, Fault, Missing, Result};
use crate::ops::{Call, Value};
use crate::tensor::Tensor;

enum Outcome<'g> {
    Runs(Vec<Value<'g>>),
    /// No runtime could run the branch at these sizes. `records` are its faults, and `misfit` is the one that
    /// proves it.
    Impossible {
        records: Range<usize>,
        misfit: usize,
    },
    Refused,
}

pub fn import<'g>(walker: &mut Walker<'g>, call: &Call<'g>, scope: &Scope<'g, '_>) -> Result<Values<'g>> {
    let condition = call.input(0)?.reshape(&[])?;
    match condition.known_scalar() {
        Some(known) => walker.subgraph(call.graph(name(known.to_f64() != 0.0))?, scope, vec![]),
        None => {
            let outcomes = [attempt(walker, call, scope, true)?, attempt(walker, call, scope, false)?];
            let values = join(walker, condition, outcomes)?;
            Ok(values.into_iter().map(Ok).collect())
        }
    }
}

fn name(holds: bool) -> &'static str {
    if holds { "then_branch" } else { "else_branch" }
}

fn attempt<'g>(
    walker: &mut Walker<'g>,
    call: &Call<'g>,
    scope: &Scope<'g, '_>,
    holds: bool,
) -> Result<Outcome<'g>> {
    let (start, label) = (walker.refusals.position(), call.emitter.label());
    let outputs =
        walker.subgraph(call.graph(name(holds))?, scope, vec![]).unwrap_or_else(|fault| vec![Err(fault)]);
    let mut misfit = None;
    for fault in outputs.iter().filter_map(|output| output.as_ref().err()) {
        let missing = walker.refusals.record(&"If", label, fault.clone());
        misfit = misfit.or(missing.misfit.filter(|&position| position >= start));
    }
    Ok(match misfit {
        Some(misfit) => Outcome::Impossible { records: start..walker.refusals.position(), misfit },
        None => outputs.into_iter().collect::<Result<_>>().map_or(Outcome::Refused, Outcome::Runs),
    })
}

fn join<'g>(
    walker: &mut Walker<'g>,
    condition: Tensor<'g>,
    outcomes: [Outcome<'g>; 2],
) -> Result<Vec<Value<'g>>> {
    use Outcome::{Impossible, Runs};
    let input = if let Dependence::Input(input) = condition.dependence() { Some(input) } else { None };
    let (holds, values, records, misfit) = match outcomes {
        [Runs(a), Runs(b)] => return a.into_iter().zip(b).map(|pair| pick(condition, pair)).collect(),
        [Impossible { records, misfit }, Runs(values)] => (true, values, records, misfit),
        [Runs(values), Impossible { records, misfit }] => (false, values, records, misfit),
        [Impossible { misfit, .. }, Impossible { .. }] => {
            return Err(Fault::Inherited(Missing { misfit: Some(misfit), ..Missing::default() }));
        }
        _ if input.is_some() => {
            return Err(condition.unknown("the condition, to leave out a refused branch,"));
        }
        _ => return Err(Fault::INHERITED),
    };
    // Taking the impossible branch is an error. The device cannot report errors, so the float results become
    // NaN.
    let (label, cause) = (condition.emitter().label(), walker.refusals.describe_misfit(misfit));
    let message =
        format!("If {label:?} gives NaN if it takes its {}, which cannot run: {cause}", name(holds));
    walker.warn(message, input);
    walker.refusals.withdraw(records, |_| true);
    let is_error = if holds { condition } else { condition.not()? };
    let spoil = |value| match value {
        Value::Tensor(x) if x.element_type().is_float() => x.replace(is_error, f64::NAN).map(Value::Tensor),
        value => Ok(value),
    };
    values.into_iter().map(spoil).collect()
}

fn pick<'g>(condition: Tensor<'g>, pair: (Value<'g>, Value<'g>)) -> Result<Value<'g>> {
    match pair {
        (Value::Tensor(a), Value::Tensor(b)) if a.lengths() == b.lengths() => {
            condition.select(a, b).map(Value::Tensor)
        }
        _ => Err(condition.unknown("the condition of branches that differ in shape")),
    }
}

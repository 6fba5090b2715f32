//! Loss functions.

use super::Call;
use super::Operator::{self, Many, One};
use super::indexing::gather_elements;
use crate::fault::Result;
use crate::tensor::Tensor;

pub fn find<'g>(name: &str) -> Option<Operator<'g>> {
    Some(match name {
        "NegativeLogLikelihoodLoss" => {
            One(|call| call.input(0)?.precisely(|x| negative_log_likelihood(call, x)))
        }
        "SoftmaxCrossEntropyLoss" => Many(|call| {
            let scores = call.input(0)?;
            let log_probabilities = scores.widened()?.log_softmax(scores.axis(1)?)?;
            let results = [negative_log_likelihood(call, log_probabilities)?, log_probabilities];
            results.into_iter().map(|result| result.cast(scores.element_type())).collect()
        }),
        _ => return None,
    })
}

fn negative_log_likelihood<'g>(call: &Call<'g>, log_probabilities: Tensor<'g>) -> Result<Tensor<'g>> {
    let (targets, classes) = (call.input(1)?, log_probabilities.axis(1)?);
    let mut losses = gather_elements(log_probabilities, classes, targets.unsqueeze(1)?)?.squeeze(1)?.neg()?;
    let mut weights = call.emitter.filled_to(losses.element_type(), &targets.lengths(), 1.0)?;
    if let Some(of_classes) = call.optional(2)? {
        weights = of_classes.widened()?.flatten()?.gather(0, targets)?;
        losses = losses.mul(weights)?;
    }
    if let Some(ignored) = call.optional_int("ignore_index")? {
        let is_ignored = targets.equal(ignored)?;
        (losses, weights) = (losses.replace(is_ignored, 0.0)?, weights.replace(is_ignored, 0.0)?);
    }
    let total = |x: Tensor<'g>| x.flatten()?.sum(&[0], false);
    match call.choice("reduction", &["mean", "sum", "none"])? {
        "mean" => total(losses)?.div(total(weights)?),
        "sum" => total(losses),
        _ => Ok(losses),
    }
}

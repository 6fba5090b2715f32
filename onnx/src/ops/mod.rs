//! ONNX's operators, written in the algebra of [`Tensor`]. Each file has one family and its `find`.

mod accumulate;
mod activation;
mod attention;
mod call;
mod constant;
mod convolution;
mod deferred;
mod einsum;
mod elementwise;
mod embedding;
mod experimental;
mod fourier;
mod fused;
mod indexing;
mod linear;
mod loss;
mod normalization;
mod pooling;
mod quantization;
mod recurrent;
mod reduction;
mod resize;
mod sampling;
mod sequence;
mod shape;
mod signal;
mod sizes;
mod sort;
mod transcendental;
mod window;

pub use attention::scores;
pub use call::{Call, Value};

use crate::fault::{Fault, Result};
use crate::model::OperatorId;
use crate::tensor::Tensor;

/// Imports one node.
#[derive(Clone, Copy)]
pub enum Operator<'g> {
    One(fn(&Call<'g>) -> Result<Tensor<'g>>),
    /// It may leave off last outputs that the node does not ask for.
    Many(fn(&Call<'g>) -> Result<Vec<Tensor<'g>>>),
    /// The result need not be a tensor.
    Any(fn(&Call<'g>) -> Result<Value<'g>>),
}

impl<'g> Operator<'g> {
    fn import(&self, call: &Call<'g>) -> Result<Vec<Value<'g>>> {
        Ok(match self {
            Self::One(import) => vec![Value::Tensor(import(call)?)],
            Self::Many(import) => import(call)?.into_iter().map(Value::Tensor).collect(),
            Self::Any(import) => vec![import(call)?],
        })
    }
}

pub fn import<'g>(id: &OperatorId, operator: Operator<'g>, call: &Call<'g>) -> Result<Vec<Value<'g>>> {
    if !id.domain.is_empty() {
        return operator.import(call);
    }
    sizes::follow(&id.name, operator, call)?.map_or_else(|| deferred::import(&id.name, operator, call), Ok)
}

/// The fault of an operator that [`find`] does not know.
pub fn unsupported(id: &OperatorId) -> Fault {
    Fault::Unsupported(match id.domain.as_str() {
        "com.microsoft.nchwc" | "com.ms.internal.nhwc" => {
            "unsupported operator, which ONNX Runtime has made for one processor. Save the model at its \
             optimisation level ORT_ENABLE_EXTENDED or below"
                .into()
        }
        _ => "unsupported operator".into(),
    })
}

pub fn find<'g>(id: &OperatorId) -> Option<Operator<'g>> {
    let families: &[fn(&str) -> Option<Operator<'g>>] = match id.domain.as_str() {
        "" => &[
            elementwise::find,
            shape::find,
            constant::find,
            activation::find,
            attention::find,
            convolution::find,
            experimental::find,
            indexing::find,
            linear::find,
            loss::find,
            normalization::find,
            pooling::find,
            quantization::find,
            recurrent::find,
            reduction::find,
            resize::find,
            sampling::find,
            sequence::find,
            signal::find,
            transcendental::find,
        ],
        "com.microsoft" => &[
            activation::find_contributed,
            attention::find_contributed,
            embedding::find_contributed,
            fused::find_contributed,
            normalization::find_contributed,
            quantization::find_contributed,
            recurrent::find_contributed,
            find_adopted,
        ],
        _ => &[],
    };
    families.iter().find_map(|find| find(&id.name))
}

/// The operators of ONNX Runtime that ONNX has since taken over.
fn find_adopted<'g>(name: &str) -> Option<Operator<'g>> {
    match name {
        "ExpandDims" => Some(Operator::One(shape::expand_dims)),
        "GatherND" => indexing::find(name),
        "GridSample" => sampling::find(name),
        "Range" => constant::find(name),
        "Trilu" => shape::find(name),
        _ => None,
    }
}

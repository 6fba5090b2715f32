//! ONNX's operators, written in the algebra of [`Tensor`]. Each file has one family and its `find`.

mod activation;
mod attention;
mod call;
mod constant;
mod convolution;
mod einsum;
mod elementwise;
mod indexing;
mod linear;
mod linear_attention;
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
mod transcendental;
mod window;

pub use attention::scores;
pub use call::{Call, Value};

use crate::fault::Result;
use crate::model::OperatorId;
use crate::tensor::Tensor;

/// Imports one node.
pub enum Operator<'g> {
    One(fn(&Call<'g>) -> Result<Tensor<'g>>),
    /// It may leave off last outputs that the node does not ask for.
    Many(fn(&Call<'g>) -> Result<Vec<Tensor<'g>>>),
    /// The result need not be a tensor.
    Any(fn(&Call<'g>) -> Result<Value<'g>>),
}

impl<'g> Operator<'g> {
    pub fn import(&self, call: &Call<'g>) -> Result<Vec<Value<'g>>> {
        Ok(match self {
            Self::One(import) => vec![Value::Tensor(import(call)?)],
            Self::Many(import) => import(call)?.into_iter().map(Value::Tensor).collect(),
            Self::Any(import) => vec![import(call)?],
        })
    }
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
            normalization::find_contributed,
            quantization::find_contributed,
        ],
        _ => &[],
    };
    families.iter().find_map(|find| find(&id.name))
}

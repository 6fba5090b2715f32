//! What a rewritten network is made of.

use std::borrow::Cow;

use crate::graph::{Affine, Conv2dFilterLayout, Convolution, Operator, Value};
use crate::kernel::primitive::Norm;

#[derive(Clone, Debug)]
pub(in crate::compile) enum Operation<'a> {
    Operator(Cow<'a, Operator>),
    /// A normalisation with no scale or bias.
    Normalize {
        norm: Norm,
        input: Value,
        axes: Vec<u32>,
    },
    FoldedNormalization(Box<FoldedNormalization>),
}

/// A convolution and the batch normalisation that follows it, which is to be folded into its weights.
#[derive(Clone, Debug)]
pub(in crate::compile) struct FoldedNormalization {
    pub convolution: Convolution<Conv2dFilterLayout>,
    pub mean: Value,
    pub variance: Value,
    pub affine: Affine,
    pub epsilon: f32,
}

impl Operation<'_> {
    pub fn as_operator(&self) -> Option<&Operator> {
        if let Self::Operator(operator) = self { Some(operator) } else { None }
    }

    pub fn operands(&self) -> Vec<Value> {
        match self {
            Self::Operator(operator) => operator.operands(),
            Self::Normalize { input, .. } => vec![*input],
            Self::FoldedNormalization(folded) => {
                let FoldedNormalization { convolution, mean, variance, affine, .. } = &**folded;
                let optional = [convolution.bias, affine.scale, affine.bias].into_iter().flatten();
                [convolution.input, convolution.filter, *mean, *variance]
                    .into_iter()
                    .chain(optional)
                    .collect()
            }
        }
    }
}

impl From<Operator> for Operation<'_> {
    fn from(operator: Operator) -> Self {
        Self::Operator(Cow::Owned(operator))
    }
}

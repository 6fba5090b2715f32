//! What a rewritten network is made of.

use std::borrow::Cow;
use std::ops::Range;

use super::Rewritten;
use crate::compile::sampling::Sampling;
use crate::graph::dynamic::Extension;
use crate::graph::{
    Affine, Conv2dFilterLayout, Convolution, InterpolationMode, Operator, PoolOp, Size, Value,
};
use crate::kernel::primitive::{Func, Norm};

#[derive(Clone, Debug)]
pub(in crate::compile) enum Operation<'a> {
    Operator(Cow<'a, Operator>),
    /// An operation on sizes that vary, and the operator that it replaces in the network.
    Extension(&'a Extension, &'a Operator),
    /// A normalisation with no scale or bias.
    Normalize {
        norm: Norm,
        input: Value,
        axes: Vec<u32>,
    },
    Convolution(Box<FusedConvolution>),
    /// A band of a `resample2d`.
    Resample(Box<Resample>),
    Attention(Box<MatchedAttention>),
    /// A product of 8-bit integers. The result is int32, or float32 multiplied by the factors' scales.
    IntegerProduct(Box<IntegerProduct>),
    /// The greatest or the least element of a tensor whose other extreme is needed too.
    EndOfRange {
        input: Value,
        greatest: bool,
    },
    /// Writes a band at `starts` into the `Assemble` that reads it, whose shape is `target`.
    Place {
        band: Value,
        starts: Vec<u32>,
        target: Vec<u32>,
    },
    Assemble(Vec<Value>),
}

#[derive(Clone, Debug)]
pub(in crate::compile) struct Resample {
    pub input: Value,
    pub mode: InterpolationMode,
    /// The axes that are resized.
    pub stretches: Vec<Stretch>,
}

#[derive(Clone, Debug)]
pub(in crate::compile) struct Stretch {
    pub axis: usize,
    pub sampling: Sampling,
    /// The real sizes before and after resizing. `None` if their ratio always equals that of `sampling`.
    pub sizes: Option<[Size; 2]>,
}

impl Resample {
    pub fn whole(
        graph: &Rewritten,
        input: Value,
        result: Value,
        mode: InterpolationMode,
        axes: [u32; 2],
    ) -> Self {
        let stretch = |axis: usize| {
            let [from, to] = [input, result].map(|value| graph.descriptor(value).shape[axis]);
            let sizes = [input, result].map(|value| graph.sizes_or_shape(value).swap_remove(axis));
            let keeps_ratio = sizes[0].clone() * to == sizes[1].clone() * from;
            let is_resized = sizes[0] != sizes[1];
            is_resized.then(|| Stretch {
                axis,
                sampling: Sampling::whole(from, to),
                sizes: (!keeps_ratio).then_some(sizes),
            })
        };
        Self { input, mode, stretches: axes.into_iter().filter_map(|axis| stretch(axis as usize)).collect() }
    }
}

/// `softmax(steps(queries × keys)) × values`, with each operand as `matmul` takes it.
#[derive(Clone, Debug)]
pub(in crate::compile) struct MatchedAttention {
    pub queries: Value,
    pub keys: Value,
    pub values: Value,
    /// The result of the first product. Only its shape is used, and it is not an operand.
    pub products: Value,
    pub steps: Vec<MatchedScoreStep>,
    /// Whether the weights, or the result, are float16 in the network.
    pub float16_weights: bool,
    pub zero_if_undefined: bool,
}

#[derive(Clone, Debug)]
pub(in crate::compile) struct MatchedScoreStep {
    pub func: Func,
    /// The step's operands, where `None` stands for the result of the previous step.
    pub arguments: Vec<Option<Value>>,
    /// A value that has the shape and the data type of the step's result. It is not an operand.
    pub like: Value,
}

#[derive(Clone, Debug)]
pub(in crate::compile) struct IntegerProduct {
    pub rows: IntegerFactor,
    pub columns: IntegerFactor,
}

/// `(values - zero_point) * scale`, where the zero point and the scale are constant along `k`.
#[derive(Clone, Debug)]
pub(in crate::compile) struct IntegerFactor {
    /// The 8-bit integers.
    pub values: Value,
    /// The range of `values` along `k` that is multiplied.
    pub k: Range<u32>,
    pub zero_point: Value,
    /// Absent if it is 1.
    pub scale: Option<Value>,
    /// Whether the last two axes of the values, the zero point and the scale are swapped relative to what
    /// `matmul` expects.
    pub transposed: bool,
}

/// A convolution, with the operators that are fused before and after it.
#[derive(Clone, Debug)]
pub(in crate::compile) struct FusedConvolution {
    pub convolution: Convolution<Conv2dFilterLayout>,
    /// More inputs, concatenated to the convolution's own along the channels.
    pub further_inputs: Vec<Value>,
    pub normalization: Option<FoldedNormalization>,
    /// A 2x2 max or average pooling of the result.
    pub pooling: Option<PoolOp>,
}

/// A batch normalisation that is to be folded into the weights of the convolution before it.
#[derive(Clone, Copy, Debug)]
pub(in crate::compile) struct FoldedNormalization {
    pub mean: Value,
    pub variance: Value,
    pub affine: Affine,
    pub epsilon: f32,
}

impl FusedConvolution {
    pub fn new(convolution: Convolution<Conv2dFilterLayout>) -> Self {
        Self { convolution, further_inputs: Vec::new(), normalization: None, pooling: None }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Value> {
        std::iter::once(self.convolution.input).chain(self.further_inputs.iter().copied())
    }

    /// The side of the pooling window, or 1 if there is no pooling.
    pub fn pooled(&self) -> u32 {
        if self.pooling.is_some() { 2 } else { 1 }
    }

    /// The input and the filter come first, and the further inputs last.
    fn operands_mut(&mut self) -> Vec<&mut Value> {
        let Convolution { input, filter, bias, .. } = &mut self.convolution;
        let mut operands = vec![input, filter];
        operands.extend(bias);
        if let Some(FoldedNormalization { mean, variance, affine, .. }) = &mut self.normalization {
            operands.extend([mean, variance].into_iter().chain(&mut affine.scale).chain(&mut affine.bias));
        }
        operands.extend(&mut self.further_inputs);
        operands
    }
}

impl Operation<'_> {
    pub fn as_operator(&self) -> Option<&Operator> {
        if let Self::Operator(operator) = self { Some(operator) } else { None }
    }

    pub fn to_convolution(&self) -> Option<FusedConvolution> {
        match (self, self.as_operator()) {
            (Self::Convolution(fused), _) => Some((**fused).clone()),
            (_, Some(&Operator::Conv2d(convolution))) => Some(FusedConvolution::new(convolution)),
            _ => None,
        }
    }

    pub fn interpolation(&self) -> Option<InterpolationMode> {
        match (self, self.as_operator()) {
            (Self::Resample(resample), _) => Some(resample.mode),
            (_, Some(&Operator::Resample2d { mode, .. })) => Some(mode),
            _ => None,
        }
    }

    /// Detaches the operation from the network. It must be one that bands can divide.
    pub fn into_owned(self) -> Operation<'static> {
        match self {
            Self::Operator(operator) => operator.into_owned().into(),
            Self::Normalize { norm, input, axes } => Operation::Normalize { norm, input, axes },
            Self::Convolution(fused) => Operation::Convolution(fused),
            Self::Resample(resample) => Operation::Resample(resample),
            other => unreachable!("{other:?} is not divisible"),
        }
    }

    /// Like [`Self::operands`]. The operation must be one that bands can divide.
    pub fn operands_mut(&mut self) -> Vec<&mut Value> {
        match self {
            Self::Operator(operator) => operator.to_mut().operands_mut(),
            Self::Normalize { input, .. } => vec![input],
            Self::Convolution(fused) => fused.operands_mut(),
            Self::Resample(resample) => vec![&mut resample.input],
            other => unreachable!("{other:?} is not divisible"),
        }
    }

    pub fn operands(&self) -> Vec<Value> {
        match self {
            Self::Operator(operator) => operator.operands(),
            Self::Extension(_, operator) => operator.operands(),
            Self::Normalize { input, .. } | Self::EndOfRange { input, .. } => vec![*input],
            Self::Resample(resample) => vec![resample.input],
            Self::Place { band, .. } => vec![*band],
            Self::Assemble(writes) => writes.clone(),
            Self::Attention(attention) => {
                let further =
                    attention.steps.iter().flat_map(|step| step.arguments.iter().flatten().copied());
                [attention.queries, attention.keys, attention.values].into_iter().chain(further).collect()
            }
            Self::IntegerProduct(product) => {
                let parts =
                    |factor: &IntegerFactor| [Some(factor.values), Some(factor.zero_point), factor.scale];
                [&product.rows, &product.columns].into_iter().flat_map(parts).flatten().collect()
            }
            Self::Convolution(fused) => {
                fused.clone().operands_mut().into_iter().map(|value| *value).collect()
            }
        }
    }
}

impl From<Operator> for Operation<'_> {
    fn from(operator: Operator) -> Self {
        Self::Operator(Cow::Owned(operator))
    }
}

impl From<FusedConvolution> for Operation<'_> {
    fn from(fused: FusedConvolution) -> Self {
        Self::Convolution(fused.into())
    }
}

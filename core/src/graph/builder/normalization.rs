//! Softmax and the normalisations.

use super::{Builder, check};
use crate::Result;
use crate::graph::invalid::Checked;
use crate::graph::{
    Affine, BatchNormalizationOptions, InstanceNormalizationOptions, LayerNormalizationOptions, Operand,
    Operator,
};

impl Builder {
    pub fn softmax(&mut self, input: &Operand, axis: u32, label: &str) -> Result<Operand> {
        self.node("softmax", label, &[input], || {
            check::axis(input, axis)?;
            Ok((Operator::Softmax { input: input.value(), axis }, input.descriptor().clone()))
        })
    }

    pub fn batch_normalization(
        &mut self,
        input: &Operand,
        mean: &Operand,
        variance: &Operand,
        options: &BatchNormalizationOptions,
    ) -> Result<Operand> {
        let (scale, bias) = (options.scale.as_ref(), options.bias.as_ref());
        let operands = [Some(input), Some(mean), Some(variance), scale, bias];
        let option_type = self.option_type(input);
        self.node_with_optional("batchNormalization", &options.label, &operands, || {
            let shape = [check::axis(input, options.axis)?];
            check::shape("mean", mean, &shape)?;
            check::shape("variance", variance, &shape)?;
            let operator = Operator::BatchNormalization {
                input: input.value(),
                mean: mean.value(),
                variance: variance.value(),
                affine: affine(scale, bias, &shape)?,
                axis: options.axis,
                epsilon: check::scalar("epsilon", options.epsilon, option_type)?,
            };
            Ok((operator, input.descriptor().clone()))
        })
    }

    pub fn instance_normalization(
        &mut self,
        input: &Operand,
        options: &InstanceNormalizationOptions,
    ) -> Result<Operand> {
        let (scale, bias) = (options.scale.as_ref(), options.bias.as_ref());
        let option_type = self.option_type(input);
        self.node_with_optional("instanceNormalization", &options.label, &[Some(input), scale, bias], || {
            let channels = input.shape()[options.layout.axes()[1]];
            let operator = Operator::InstanceNormalization {
                input: input.value(),
                affine: affine(scale, bias, &[channels])?,
                layout: options.layout,
                epsilon: check::scalar("epsilon", options.epsilon, option_type)?,
            };
            Ok((operator, input.descriptor().clone()))
        })
    }

    pub fn layer_normalization(
        &mut self,
        input: &Operand,
        options: &LayerNormalizationOptions,
    ) -> Result<Operand> {
        let (scale, bias) = (options.scale.as_ref(), options.bias.as_ref());
        let option_type = self.option_type(input);
        self.node_with_optional("layerNormalization", &options.label, &[Some(input), scale, bias], || {
            let axes = match &options.axes {
                Some(axes) => check::axes("axes", input, Some(axes))?,
                None => (1..input.rank() as u32).collect(),
            };
            let shape: Vec<_> = axes.iter().map(|&axis| input.shape()[axis as usize]).collect();
            let operator = Operator::LayerNormalization {
                input: input.value(),
                affine: affine(scale, bias, &shape)?,
                axes,
                epsilon: check::scalar("epsilon", options.epsilon, option_type)?,
            };
            Ok((operator, input.descriptor().clone()))
        })
    }
}

fn affine(scale: Option<&Operand>, bias: Option<&Operand>, shape: &[u32]) -> Checked<Affine> {
    check::shape("scale", scale, shape)?;
    check::shape("bias", bias, shape)?;
    Ok(Affine { scale: scale.map(Operand::value), bias: bias.map(Operand::value) })
}

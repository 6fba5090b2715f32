//! Checks the caller's options against a model's inputs, and makes those inputs.

use std::collections::{HashMap, HashSet};

use webnn_core::graph::{Builder, Descriptor};
use webnn_core::{Error, ErrorKind};

use super::refusal::listed;
use super::{ImportOptions, Input};
use crate::fault::{Fault, Result, refuse};
use crate::model::{Dimension, ElementType, Literal, Model, Port, element_count};
use crate::tensor::{Emitter, Tensor};

/// The size of each free dimension, and whether the caller set it by name.
pub struct Sizes<'m>(HashMap<&'m str, (u32, bool)>);

impl Input {
    fn shape(&self) -> &[u32] {
        match self {
            Self::Shape(shape) | Self::Value { shape, .. } => shape,
            Self::Operand(operand) => operand.shape(),
        }
    }
}

impl<'m> Sizes<'m> {
    pub fn resolve(
        model: &'m Model,
        builder: &Builder,
        options: &'m ImportOptions,
    ) -> webnn_core::Result<Self> {
        let wrong = |message: String| Error::new(ErrorKind::Type, message);
        let free = model.free_dimensions();
        if let Some(name) = options.dimensions.keys().find(|name| !free.contains(&name.as_str())) {
            return Err(wrong(format!("the model has no free dimension {name:?}; it has {}", listed(free))));
        }
        let names = || model.all_inputs().iter().map(|port| port.name.as_str());
        let known: HashSet<_> = names().collect();
        if let Some(name) = options.inputs.keys().find(|name| !known.contains(name.as_str())) {
            return Err(wrong(format!("the model has no input {name:?}; it has {}", listed(names()))));
        }
        let mut sizes =
            Self(options.dimensions.iter().map(|(name, &size)| (name.as_str(), (size, true))).collect());
        for port in model.all_inputs() {
            if let Some(input) = options.inputs.get(&port.name) {
                let check =
                    sizes.adopt(port, input.shape()).and_then(|()| check_contents(port, input, builder));
                check.map_err(|cause| wrong(format!("the input {:?} is {port}, {cause}", port.name)))?;
            }
        }
        Ok(sizes)
    }

    /// Takes the free dimensions of `port` from the shape that it was given.
    fn adopt(&mut self, port: &'m Port, shape: &[u32]) -> std::result::Result<(), String> {
        let Some(declared) = &port.shape else { return Ok(()) };
        let mismatch = format!("but was given the shape {shape:?}");
        if declared.len() != shape.len() {
            return Err(mismatch);
        }
        for (dimension, &size) in declared.iter().zip(shape) {
            match dimension {
                Dimension::Fixed(fixed) if *fixed != size => return Err(mismatch),
                Dimension::Fixed(_) => {}
                // Exporters give one name to sizes that need not agree, so only the caller's own
                // setting can contradict a shape.
                Dimension::Free(name) => match *self.0.entry(name).or_insert((size, false)) {
                    (set, true) if set != size => {
                        return Err(format!("{mismatch} while {name} is set to {set}"));
                    }
                    _ => {}
                },
            }
        }
        Ok(())
    }

    pub fn unset(&self, model: &Model) -> Vec<String> {
        model
            .free_dimensions()
            .into_iter()
            .filter(|name| !self.0.contains_key(name))
            .map(Into::into)
            .collect()
    }

    pub fn tensor<'g>(
        &self,
        emitter: &'g Emitter<'g>,
        index: usize,
        port: &Port,
        input: Option<&Input>,
    ) -> Result<Tensor<'g>> {
        let Some(data_type) = port.data_type else { refuse!("WebNN has no data type {}", port.type_name) };
        let element_type = if port.is_bool() { ElementType::Bool } else { data_type.into() };
        let size = |dimension: &Dimension| match dimension {
            Dimension::Fixed(size) => Ok(*size),
            Dimension::Free(name) => self.0.get(name.as_str()).map(|entry| entry.0).ok_or(Fault::INHERITED),
        };
        let shape = match (input, &port.shape) {
            (Some(input), _) => input.shape().to_vec(),
            (None, Some(declared)) => declared.iter().map(size).collect::<Result<_>>()?,
            (None, None) => refuse!("the model does not say its rank, so it must be given a shape"),
        };
        let signed: Vec<_> = shape.iter().map(|&size| size.into()).collect();
        let operand = match input {
            Some(Input::Value { contents, .. }) => {
                return emitter.known(Literal::new(element_type, signed, contents.clone())?, false);
            }
            _ if element_count(&signed)? == 0 => return emitter.filled(element_type, &signed, 0.0),
            Some(Input::Operand(operand)) => operand.clone(),
            _ => emitter.builder().input(&port.name, Descriptor::new(data_type, shape))?,
        };
        emitter.device(operand, element_type, Some(index))
    }
}

fn check_contents(port: &Port, input: &Input, builder: &Builder) -> std::result::Result<(), String> {
    match (input, port.data_type) {
        (Input::Operand(operand), _) if !builder.owns(operand) => {
            Err("but its operand is another builder's".into())
        }
        (Input::Operand(operand), Some(data_type)) if operand.data_type() != data_type => {
            Err(format!("but its operand is {}", operand.descriptor()))
        }
        (Input::Value { shape, contents }, Some(data_type)) => {
            let expected = Descriptor::new(data_type, shape.clone()).byte_length();
            match contents.host_bytes().map_or(0, <[u8]>::len) as u64 {
                actual if actual == expected => Ok(()),
                actual => Err(format!("so a value of shape {shape:?} takes {expected} bytes, not {actual}")),
            }
        }
        _ => Ok(()),
    }
}

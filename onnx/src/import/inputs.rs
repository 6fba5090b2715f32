//! Checks the caller's options against a model's inputs, and makes those inputs.

use std::collections::{HashMap, HashSet};

use webnn_core::graph::{self, Builder, Descriptor, Size};
use webnn_core::{Error, ErrorKind};

use super::refusal::listed;
use super::{ImportSettings, Input};
use crate::fault::{Fault, Result, refuse, unsupported};
use crate::model::{Dimension, ElementType, Literal, Model, Port, element_count};
use crate::tensor::{Emitter, Tensor};

pub struct InputSizes<'m> {
    /// The size of each free dimension, and whether the caller set or bounded it by name.
    free: HashMap<&'m str, (Size, bool)>,
    pub settings: &'m ImportSettings,
}

impl Input {
    fn sizes(&self) -> Vec<Size> {
        match self {
            Self::Shape(shape) | Self::Value { shape, .. } => shape.iter().map(|&size| size.into()).collect(),
            Self::Operand(operand) => operand.sizes(),
        }
    }
}

impl<'m> InputSizes<'m> {
    pub fn resolve(
        model: &'m Model,
        builder: &Builder,
        settings: &'m ImportSettings,
    ) -> webnn_core::Result<Self> {
        let ImportSettings { options, bounds, .. } = settings;
        let wrong = |message: String| Error::new(ErrorKind::Type, message);
        let free = model.free_dimensions();
        if let Some(name) =
            options.dimensions.keys().chain(bounds.keys()).find(|name| !free.contains(&name.as_str()))
        {
            return Err(wrong(format!("the model has no free dimension {name:?}; it has {}", listed(free))));
        }
        let names = || model.all_inputs().iter().map(|port| port.name.as_str());
        let known: HashSet<_> = names().collect();
        if let Some(name) = options.inputs.keys().find(|name| !known.contains(name.as_str())) {
            return Err(wrong(format!("the model has no input {name:?}; it has {}", listed(names()))));
        }
        for (name, &max) in bounds {
            if options.dimensions.contains_key(name) {
                return Err(wrong(format!("the dimension {name:?} has both a size and a bound")));
            } else if max == 0 {
                return Err(wrong(format!("the bound of the dimension {name:?} must be at least 1")));
            }
        }
        let set = options.dimensions.iter().map(|(name, &size)| (name, Size::from(size)));
        let bounded = bounds.iter().map(|(name, &max)| (name, graph::Dimension::new(name, max).into()));
        let free = set.chain(bounded).map(|(name, size)| (name.as_str(), (size, true))).collect();
        let mut sizes = Self { free, settings };
        for port in model.all_inputs() {
            if let Some(input) = options.inputs.get(&port.name) {
                let check =
                    sizes.adopt(port, &input.sizes()).and_then(|()| check_contents(port, input, builder));
                check.map_err(|cause| wrong(format!("the input {:?} is {port}, {cause}", port.name)))?;
            }
        }
        Ok(sizes)
    }

    /// Takes the free dimensions of `port` from the shape that it was given.
    fn adopt(&mut self, port: &'m Port, shape: &[Size]) -> std::result::Result<(), String> {
        let Some(declared) = &port.shape else { return Ok(()) };
        let mismatch = format!("but was given the shape {shape:?}");
        if declared.len() != shape.len() {
            return Err(mismatch);
        }
        for (dimension, size) in declared.iter().zip(shape) {
            match dimension {
                Dimension::Fixed(fixed) if *size != Size::from(*fixed) => return Err(mismatch),
                Dimension::Fixed(_) => {}
                // Exporters reuse one name for sizes that need not agree, so a shape conflicts only with a
                // size that the caller has set.
                Dimension::Free(name) => match self.free.entry(name).or_insert((size.clone(), false)) {
                    (set, true) if set.is_fixed() && set != size => {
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
            .filter(|name| !self.free.contains_key(name))
            .map(Into::into)
            .collect()
    }

    /// `index` is that of the model's input on whose elements the tensor depends.
    pub fn tensor<'g>(
        &self,
        emitter: &'g Emitter<'g>,
        index: Option<usize>,
        port: &Port,
        input: Option<&Input>,
    ) -> Result<Tensor<'g>> {
        let Some(data_type) = port.data_type else {
            unsupported!("WebNN has no data type {}", port.type_name)
        };
        let element_type = if port.is_bool() { ElementType::Bool } else { data_type.into() };
        let size = |dimension: &Dimension| match dimension {
            Dimension::Fixed(size) => Ok(Size::from(*size)),
            Dimension::Free(name) => {
                self.free.get(name.as_str()).map(|entry| entry.0.clone()).ok_or(Fault::INHERITED)
            }
        };
        let shape = match (input, &port.shape) {
            (Some(Input::Shape(_)), _) if self.settings.sizes.contains_key(&port.name) => {
                self.settings.sizes[&port.name].clone()
            }
            (Some(Input::Shape(shape)), Some(declared)) => {
                let own = |(dimension, &given): (&Dimension, &u32)| match dimension {
                    Dimension::Free(name) if given > 0 && self.settings.bounds.contains_key(name) => {
                        size(dimension)
                    }
                    _ => Ok(given.into()),
                };
                declared.iter().zip(shape).map(own).collect::<Result<_>>()?
            }
            (Some(input), _) => input.sizes(),
            (None, Some(declared)) => declared.iter().map(size).collect::<Result<_>>()?,
            (None, None) => refuse!("the model does not say its rank, so it must be given a shape"),
        };
        let bounds: Vec<_> = shape.iter().map(|size| size.range().1).collect();
        let operand = match input {
            Some(Input::Value { contents, .. }) => {
                return emitter.known(Literal::new(element_type, bounds, contents.clone())?, false);
            }
            Some(Input::Operand(operand)) => operand.clone(),
            _ if element_count(&bounds)? == 0 => return emitter.filled_to(element_type, &shape, 0.0),
            _ => emitter.builder().dynamic_input(&port.name, data_type, &shape)?,
        };
        emitter.device(operand, element_type, index)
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

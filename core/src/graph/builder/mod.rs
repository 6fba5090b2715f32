//! `MLGraphBuilder`: validates each call and infers the descriptors of its results.
//!
//! A refused call changes nothing, so the builder stays usable.

mod check;
mod contraction;
mod elementwise;
mod finish;
mod indexing;
mod inference;
mod movement;
mod normalization;
mod recurrent;
mod reduction;
mod sizes;
mod window;

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};

use inference::Inference;
pub(crate) use inference::positions;

use super::dynamic::{Condition, Dynamics, Sizes};
use super::invalid::Checked;
use super::operand::OperandOrigin;
use super::{
    Constant, DataType, Descriptor, Invalid, MAX_OPERATORS, Node, Number, Operand, OperandLimits, Operator,
    Signature, Size, Value,
};
use crate::Result;

/// Builds one [`Network`](super::Network). Its operators have the specification's names and arguments.
#[derive(Debug)]
pub struct Builder {
    id: u64,
    max_tensor_byte_length: u64,
    built: bool,
    values: Vec<Descriptor>,
    nodes: Vec<Node>,
    inputs: HashMap<String, Value>,
    /// What counts against [`MAX_OPERATORS`] so far.
    operator_count: u64,
    float32_options: bool,
    large_values: bool,
    dynamics: Dynamics,
}

impl Builder {
    pub fn new(max_tensor_byte_length: u64) -> Self {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        Self {
            id: NEXT_ID.fetch_add(1, Ordering::Relaxed),
            max_tensor_byte_length,
            built: false,
            values: Vec::new(),
            nodes: Vec::new(),
            inputs: HashMap::new(),
            operator_count: 0,
            float32_options: false,
            large_values: false,
            dynamics: Dynamics::default(),
        }
    }

    pub fn max_tensor_byte_length(&self) -> u64 {
        self.max_tensor_byte_length
    }

    /// Sets whether the options `alpha`, `beta` and `epsilon` of later operators stay float32, and returns
    /// the setting that it replaces. By default they are cast to the input's type, as the specification
    /// demands, and so an `epsilon` of 1e-12 is 0 for a float16 input.
    pub fn set_float32_options(&mut self, enabled: bool) -> bool {
        std::mem::replace(&mut self.float32_options, enabled)
    }

    /// Sets whether later constants and results may exceed [`Self::max_tensor_byte_length`], and returns the
    /// setting that it replaces. The specification refuses them. Inputs and outputs must fit either way.
    pub fn set_large_values(&mut self, enabled: bool) -> bool {
        std::mem::replace(&mut self.large_values, enabled)
    }

    fn max_value_byte_length(&self) -> u64 {
        if self.large_values { u64::MAX } else { self.max_tensor_byte_length }
    }

    /// Whether [`Self::finish`] has succeeded, after which every call is refused.
    pub fn is_built(&self) -> bool {
        self.built
    }

    /// Whether this builder made `operand`.
    pub fn owns(&self, operand: &Operand) -> bool {
        operand.builder() == self.id
    }

    pub fn input(&mut self, name: &str, descriptor: Descriptor) -> Result<Operand> {
        self.check_input(name, &descriptor).map_err(|invalid| invalid.in_call("input", name))?;
        let operand =
            self.push_unchecked(Operator::Input, descriptor, None, OperandOrigin::Input(name.into()));
        self.inputs.insert(name.into(), operand.value());
        Ok(operand)
    }

    /// The caller vouches for the length of a constant that is on the device.
    pub fn constant(&mut self, descriptor: Descriptor, constant: Constant) -> Result<Operand> {
        self.check_constant(&descriptor, constant.host_bytes().map(<[u8]>::len))?;
        Ok(self.push_unchecked(Operator::Constant(constant), descriptor, None, OperandOrigin::Constant))
    }

    /// Runs the checks of [`Self::constant`] for data of `byte_length`, so that a caller can fail before
    /// copying the data.
    pub fn check_constant(&self, descriptor: &Descriptor, byte_length: Option<usize>) -> Result<()> {
        let check = || {
            self.check_unbuilt()?;
            descriptor.validate(self.max_value_byte_length())?;
            match byte_length {
                Some(actual) if actual as u64 != descriptor.byte_length() => {
                    Err(Invalid::ByteLength { descriptor: descriptor.clone(), actual })
                }
                _ => Ok(()),
            }
        };
        check().map_err(|invalid| invalid.in_call("constant", ""))
    }

    /// A constant of rank 0 that holds `value`, cast to `data_type`.
    pub fn scalar(&mut self, data_type: DataType, value: Number) -> Result<Operand> {
        let descriptor = Descriptor::new(data_type, []);
        let bytes = value.to_bits(data_type).to_le_bytes()[..descriptor.byte_length() as usize].to_vec();
        self.constant(descriptor, Constant::from_bytes(bytes))
    }

    /// The type that the float options of an operator on `input` are cast to.
    fn option_type(&self, input: &Operand) -> DataType {
        if self.float32_options { DataType::Float32 } else { input.data_type() }
    }

    fn check_unbuilt(&self) -> Checked<()> {
        if self.built { Err(Invalid::AlreadyBuilt) } else { Ok(()) }
    }

    fn check_input(&self, name: &str, descriptor: &Descriptor) -> Checked<()> {
        self.check_unbuilt()?;
        if name.is_empty() {
            return Err(Invalid::EmptyName { port: "input" });
        }
        if self.inputs.contains_key(name) {
            return Err(Invalid::RepeatedName { port: "input", name: name.into() });
        }
        descriptor.validate(self.max_tensor_byte_length)
    }

    /// Adds an operator with one result, whose operands are all required.
    fn node(
        &mut self,
        name: &'static str,
        label: &str,
        operands: &[&Operand],
        infer: impl FnOnce() -> Checked<(Operator, Descriptor)>,
    ) -> Result<Operand> {
        let operands: Vec<_> = operands.iter().copied().map(Some).collect();
        self.node_with_optional(name, label, &operands, infer)
    }

    /// Adds an operator with one result.
    fn node_with_optional(
        &mut self,
        name: &'static str,
        label: &str,
        operands: &[Option<&Operand>],
        infer: impl FnOnce() -> Checked<(Operator, Descriptor)>,
    ) -> Result<Operand> {
        let infer = || infer().map(|(operator, result)| (operator, vec![result]));
        Ok(self.node_with_results(name, label, operands, infer)?.swap_remove(0))
    }

    /// Adds an operator. `operands` are in the order of its [`Signature`], and `infer` runs only once
    /// they have the data types and ranks listed there.
    fn node_with_results(
        &mut self,
        name: &'static str,
        label: &str,
        operands: &[Option<&Operand>],
        infer: impl FnOnce() -> Checked<(Operator, Vec<Descriptor>)>,
    ) -> Result<Vec<Operand>> {
        let infer = || infer().map(|(operator, results)| (operator, results, Inference::default()));
        self.node_with_sizes(name, label, operands, infer)
    }

    /// Like [`Self::node_with_results`], for an operator whose method infers some of its results' sizes
    /// itself.
    fn node_with_sizes(
        &mut self,
        name: &'static str,
        label: &str,
        operands: &[Option<&Operand>],
        infer: impl FnOnce() -> Checked<(Operator, Vec<Descriptor>, Inference)>,
    ) -> Result<Vec<Operand>> {
        let signature = Signature::of(name).expect("every operator is in the table");
        let check = || {
            self.check_unbuilt()?;
            self.check_operands(signature.inputs, operands)?;
            // `infer` checks only the maximum shapes, so its error must say so if an operand's sizes vary.
            let (operator, results, mut found) = infer().map_err(|invalid| {
                match operands.iter().flatten().find(|operand| operand.is_dynamic()) {
                    Some(operand)
                        if !matches!(invalid, Invalid::NeverHolds { .. } | Invalid::MustBeFixed { .. }) =>
                    {
                        let (sizes, bounds) = (format!("{:?}", operand.sizes()), operand.shape().into());
                        Invalid::AtBounds { cause: invalid.to_string(), sizes, bounds }
                    }
                    _ => invalid,
                }
            })?;
            if found.sizes.is_empty() && operands.iter().flatten().any(|operand| operand.is_dynamic()) {
                self.infer(&operator, &results, &mut found)?;
            }
            found.bound(&results)?;
            for (position, result) in results.iter().enumerate() {
                result.validate(self.max_value_byte_length())?;
                check_limits(signature.outputs, position, result)?;
            }
            let count = self.operator_count + self.weight(&operator, &results);
            if count > MAX_OPERATORS {
                return Err(Invalid::TooManyOperators { count });
            }
            Ok((operator, results, found, count))
        };
        let (operator, results, found, count) = check().map_err(|invalid| invalid.in_call(name, label))?;
        self.operator_count = count;
        let mut sizes = found.sizes.into_iter();
        let results: Vec<_> = results
            .into_iter()
            .map(|each| self.push_value(each, sizes.next(), OperandOrigin::Computed))
            .collect();
        let first = results[0].value();
        self.dynamics.extensions.extend(found.extension.map(|extension| (first, extension)));
        self.dynamics.conditions.extend(found.conditions.into_iter().map(|condition| {
            let operator = if label.is_empty() { name.into() } else { format!("{name} [{label}]") };
            (first, Condition { operator, ..condition })
        }));
        let outputs = results.iter().map(Operand::value).collect();
        self.nodes.push(Node { operator, label: label.into(), outputs });
        Ok(results)
    }

    fn check_operands(&self, limits: &[OperandLimits], operands: &[Option<&Operand>]) -> Checked<()> {
        for (position, operand) in operands.iter().enumerate() {
            let Some(operand) = operand else { continue };
            if !self.owns(operand) {
                return Err(Invalid::OtherBuilder { operand: operand_name(limits, position) });
            }
            check_limits(limits, position, operand.descriptor())?;
            if let Some(other) = limits_at(limits, position).typed_as
                && let Some(expected) = operands[other].map(Operand::data_type)
                && operand.data_type() != expected
            {
                return Err(Invalid::MixedDataTypes {
                    operand: operand_name(limits, position),
                    actual: operand.data_type(),
                    other: operand_name(limits, other),
                    expected,
                });
            }
        }
        Ok(())
    }

    /// How many operators `operator` counts as.
    fn weight(&self, operator: &Operator, results: &[Descriptor]) -> u64 {
        match operator {
            Operator::Gru { cell, .. } | Operator::Lstm { cell, .. } => cell.sequence.map_or(1, |sequence| {
                u64::from(self.values[cell.input.index()].shape[0] * sequence.direction.count())
            }),
            _ => results.len() as u64,
        }
    }

    fn push_unchecked(
        &mut self,
        operator: Operator,
        descriptor: Descriptor,
        sizes: Option<Vec<Size>>,
        origin: OperandOrigin,
    ) -> Operand {
        let operand = self.push_value(descriptor, sizes, origin);
        self.nodes.push(Node { operator, label: String::new(), outputs: vec![operand.value()] });
        operand
    }

    fn push_value(
        &mut self,
        descriptor: Descriptor,
        sizes: Option<Vec<Size>>,
        origin: OperandOrigin,
    ) -> Operand {
        let value = Value(self.values.len() as u32);
        self.values.push(descriptor.clone());
        let sizes = sizes.filter(|sizes| !sizes.iter().all(Size::is_fixed)).map(Sizes::from);
        self.dynamics.sizes.extend(sizes.clone().map(|sizes| (value, sizes)));
        Operand::new(self.id, value, descriptor, sizes, origin)
    }
}

fn limits_at(limits: &[OperandLimits], position: usize) -> &OperandLimits {
    &limits[position.min(limits.len() - 1)]
}

fn operand_name(limits: &[OperandLimits], position: usize) -> String {
    match limits_at(limits, position).name {
        "inputs" => format!("inputs[{position}]"),
        name => name.into(),
    }
}

fn check_limits(limits: &[OperandLimits], position: usize, descriptor: &Descriptor) -> Checked<()> {
    let &OperandLimits { data_types: allowed, min_rank: min, max_rank: max, .. } =
        limits_at(limits, position);
    let name = || operand_name(limits, position);
    if !allowed.contains(descriptor.data_type) {
        return Err(Invalid::DataType { operand: name(), actual: descriptor.data_type, allowed });
    }
    if !(min..=max).contains(&descriptor.rank()) {
        return Err(Invalid::Rank { operand: name(), actual: descriptor.rank(), min, max });
    }
    Ok(())
}

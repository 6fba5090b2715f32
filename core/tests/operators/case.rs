//! Describes a graph by the specification's names, and keeps a listing of it for failure reports.

use std::collections::HashMap;
use std::fmt::Write;

use serde_json::{Value as Json, json};
use webnn_core::Result;
use webnn_core::graph::{Builder, Constant, DataType, Descriptor, Network, Number, Operand};

use crate::calls;

/// An operand of a [`Case`]. In JSON it is `{"operand": 3}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Id(pub usize);

impl serde::Serialize for Id {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({ "operand": self.0 }).serialize(serializer)
    }
}

/// A graph under construction, with the data of its inputs.
pub struct Case {
    builder: Builder,
    operands: Vec<Operand>,
    inputs: HashMap<String, Vec<u8>>,
    listing: String,
    script: Vec<Line>,
}

/// One step of a [`Case`], by which its graph can be made again.
#[derive(Clone)]
pub enum Line {
    Leaf { descriptor: Descriptor, bytes: Vec<u8>, constant: bool },
    Call { operator: String, arguments: Json, results: Vec<Descriptor> },
    Output { name: String, id: Id, state: Option<Id> },
}

/// A finished graph, with the data of its inputs.
pub struct Problem {
    pub network: Network,
    pub inputs: HashMap<String, Vec<u8>>,
    /// The tensor for each input and output.
    pub tensors: HashMap<String, Descriptor>,
    pub listing: String,
    pub script: Vec<Line>,
}

impl Case {
    pub fn new() -> Self {
        let builder = Builder::new(128 << 20);
        Self {
            builder,
            operands: Vec::new(),
            inputs: HashMap::new(),
            listing: String::new(),
            script: Vec::new(),
        }
    }

    pub fn descriptor(&self, id: Id) -> Descriptor {
        self.operands[id.0].descriptor().clone()
    }

    pub fn is_input(&self, id: Id) -> bool {
        self.operands[id.0].input_name().is_some()
    }

    /// Adds a constant or an input that holds `bytes`.
    pub fn leaf(&mut self, descriptor: Descriptor, bytes: Vec<u8>, constant: bool) -> Id {
        let first: Vec<_> = unpack(&descriptor, &bytes).take(6).map(|number| number.to_string()).collect();
        let text = format!("{}({}..)", if constant { "constant" } else { "input" }, first.join(", "));
        self.script.push(Line::Leaf { descriptor: descriptor.clone(), bytes: bytes.clone(), constant });
        let operand = if constant {
            self.builder.constant(descriptor, Constant::from_bytes(bytes))
        } else {
            let name = name(Id(self.operands.len()));
            self.inputs.insert(name.clone(), bytes);
            self.builder.input(&name, descriptor)
        };
        self.list(vec![operand.unwrap()], &text)[0]
    }

    /// Calls `operator` with an array of arguments, the last of which may be its options.
    pub fn try_call(&mut self, operator: &str, arguments: Json) -> Result<Vec<Id>> {
        let results = calls::call(&mut self.builder, &self.operands, operator, &arguments)?;
        self.script.push(Line::Call {
            operator: operator.into(),
            arguments: arguments.clone(),
            results: results.iter().map(|result| result.descriptor().clone()).collect(),
        });
        Ok(self.list(results, &format!("{operator}{arguments}").replace("\"operand\":", "v")))
    }

    pub fn call_many(&mut self, operator: &str, arguments: Json) -> Vec<Id> {
        self.try_call(operator, arguments).unwrap_or_else(|error| panic!("{error}\n{}", self.listing))
    }

    pub fn call(&mut self, operator: &str, arguments: Json) -> Id {
        self.call_many(operator, arguments)[0]
    }

    /// Each of `states` is an input and an output that will be bound to one tensor.
    pub fn finish(mut self, outputs: &[Id], states: &[(Id, Id)]) -> Problem {
        let output_name = |position: usize| format!("{} (output {position})", name(outputs[position]));
        let names: Vec<_> = (0..outputs.len()).map(output_name).collect();
        let named: Vec<_> =
            names.iter().zip(outputs).map(|(name, id)| (&**name, &self.operands[id.0])).collect();
        let pair = |&(input, output): &(Id, Id)| {
            let position = outputs.iter().position(|&id| id == output).unwrap();
            (self.operands[input.0].input_name().unwrap(), &*names[position])
        };
        for (position, (name, &id)) in names.iter().zip(outputs).enumerate() {
            let state = states.iter().find(|state| state.1 == id && !outputs[..position].contains(&id));
            self.script.push(Line::Output { name: name.clone(), id, state: state.map(|state| state.0) });
        }
        let states: Vec<_> = states.iter().map(pair).collect();
        writeln!(self.listing, "  outputs {names:?}, states {states:?}").unwrap();
        let network = self.builder.finish(&named, &states).unwrap();
        let ports = network.inputs().iter().chain(network.outputs());
        let tensors = ports.map(|port| (port.name.clone(), network.descriptor(port.value).clone())).collect();
        Problem { network, inputs: self.inputs, tensors, listing: self.listing, script: self.script }
    }

    fn list(&mut self, results: Vec<Operand>, text: &str) -> Vec<Id> {
        let ids: Vec<_> = (self.operands.len()..).take(results.len()).map(Id).collect();
        self.operands.extend(results);
        let names: Vec<_> = ids.iter().map(|&id| format!("{}: {}", name(id), self.descriptor(id))).collect();
        writeln!(self.listing, "  {} = {text}", names.join(", ")).unwrap();
        ids
    }
}

pub fn name(id: Id) -> String {
    format!("v{}", id.0)
}

/// The bytes of a tensor whose elements have the bit patterns `elements`.
pub fn pack_bits(data_type: DataType, elements: impl IntoIterator<Item = u64>) -> Vec<u8> {
    let mut bytes = Vec::new();
    for (index, bits) in elements.into_iter().enumerate() {
        match bytes.last_mut() {
            Some(last) if data_type.bits() == 4 && index % 2 == 1 => *last |= (bits as u8) << 4,
            _ => bytes.extend_from_slice(&bits.to_le_bytes()[..data_type.bits().div_ceil(8) as usize]),
        }
    }
    bytes
}

pub fn pack(data_type: DataType, elements: impl IntoIterator<Item = Number>) -> Vec<u8> {
    pack_bits(data_type, elements.into_iter().map(|number| number.to_bits(data_type)))
}

pub fn unpack<'a>(descriptor: &Descriptor, bytes: &'a [u8]) -> impl Iterator<Item = Number> + use<'a> {
    let (data_type, bits) = (descriptor.data_type, descriptor.data_type.bits() as usize);
    (0..descriptor.element_count() as usize).map(move |index| {
        let (start, length) = (index * bits / 8, bits.div_ceil(8));
        let mut word = [0; 8];
        word[..length].copy_from_slice(&bytes[start..start + length]);
        Number::from_bits(u64::from_le_bytes(word) >> (index * bits % 8), data_type)
    })
}

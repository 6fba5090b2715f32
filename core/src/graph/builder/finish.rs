//! The validation of `build`, and the removal of what no output needs.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem;

use super::Builder;
use crate::Result;
use crate::graph::dynamic::{Condition, Dynamics, Extension};
use crate::graph::invalid::Checked;
use crate::graph::{Invalid, Network, Node, Operand, Port, Size, Value};

impl Builder {
    /// Ends the builder, unless this fails.
    ///
    /// Each of `states` names an input and an output that a dispatch may bind to one tensor.
    pub fn finish(&mut self, outputs: &[(&str, &Operand)], states: &[(&str, &str)]) -> Result<Network> {
        let check = || self.check_states(states, outputs, &self.check_outputs(outputs)?);
        let states = check().map_err(|invalid| invalid.in_call("build", ""))?;

        for (name, operand) in outputs {
            let fits = operand.descriptor().validate(self.max_tensor_byte_length);
            fits.map_err(|invalid| invalid.in_call("output", name))?;
        }

        let mut live = vec![false; self.values.len()];
        for value in
            outputs.iter().map(|(_, operand)| operand.value()).chain(states.iter().map(|state| state.0))
        {
            live[value.index()] = true;
        }
        // A node comes after all that it reads, so one backward sweep finds everything.
        let needed = |node: &Node, live: &[bool]| node.outputs.iter().any(|value| live[value.index()]);
        for node in self.nodes.iter().rev() {
            if needed(node, &live) {
                self.check_groups(&node.operator)
                    .map_err(|invalid| invalid.in_call(node.operator.name(), &node.label))?;
                node.operator.operands().into_iter().for_each(|value| live[value.index()] = true);
            }
        }

        let dynamics = self.live_dynamics(&mut live);
        self.built = true;
        let mut nodes = mem::take(&mut self.nodes);
        nodes.retain(|node| needed(node, &live));
        let inputs = mem::take(&mut self.inputs).into_iter().map(|(name, value)| Port { name, value });
        let mut inputs: Vec<_> = inputs.filter(|port| live[port.value.index()]).collect();
        inputs.sort_unstable_by_key(|port| port.value);
        let position = |value| inputs.partition_point(|port| port.value < value);
        let states = states.into_iter().map(|(input, output)| (position(input), output)).collect();
        let outputs =
            outputs.iter().map(|&(name, operand)| Port { name: name.into(), value: operand.value() });
        Ok(Network {
            values: mem::take(&mut self.values),
            nodes,
            inputs,
            outputs: outputs.collect(),
            states,
            dynamics,
        })
    }

    /// Keeps only the sizes, extensions and conditions of `live` values. Also marks an input as live if it is
    /// the only source of a dimension that they need.
    fn live_dynamics(&mut self, live: &mut [bool]) -> Dynamics {
        let mut dynamics = mem::take(&mut self.dynamics);
        dynamics.extensions.retain(|value, _| live[value.index()]);
        let mut seen = HashSet::new();
        dynamics.conditions.retain(|(value, Condition { left, relation, right, .. })| {
            live[value.index()] && seen.insert((left.clone() - right, *relation))
        });
        let arguments = dynamics.extensions.values().flat_map(|extension| match extension {
            Extension::Repack => &[],
            Extension::Starts(starts) => &starts[..],
            Extension::Range { start, .. } => std::slice::from_ref(start),
        });
        let sizes =
            dynamics.sizes.iter().filter(|(value, _)| live[value.index()]).flat_map(|(_, sizes)| &sizes[..]);
        let compared =
            dynamics.conditions.iter().flat_map(|(_, condition)| [&condition.left, &condition.right]);
        let mut needed: BTreeSet<_> =
            sizes.chain(arguments).chain(compared).flat_map(Size::dimensions).collect();

        let mut inputs =
            Vec::from_iter(self.inputs.values().filter_map(|value| dynamics.sizes.get_key_value(value)));
        inputs.sort_by_key(|&(value, _)| (!live[value.index()], *value));
        for (value, sizes) in inputs {
            for dimension in sizes.iter().filter_map(Size::as_dimension) {
                live[value.index()] |= needed.remove(dimension);
            }
        }
        // Such an input may bring further dimensions.
        let kept = self
            .inputs
            .values()
            .filter(|value| live[value.index()])
            .filter_map(|value| dynamics.sizes.get(value));
        let given: BTreeSet<_> =
            kept.flat_map(|sizes| sizes.iter().filter_map(Size::as_dimension).cloned()).collect();
        dynamics.dimensions = given.into_iter().collect();
        dynamics
    }

    /// The position of each output.
    fn check_outputs<'a>(&self, outputs: &[(&'a str, &Operand)]) -> Checked<HashMap<&'a str, usize>> {
        self.check_unbuilt()?;
        if outputs.is_empty() {
            return Err(Invalid::NoOutputs);
        }
        let mut positions = HashMap::new();
        for (position, &(name, operand)) in outputs.iter().enumerate() {
            if name.is_empty() {
                return Err(Invalid::EmptyName { port: "output" });
            }
            if !self.owns(operand) {
                return Err(Invalid::OtherBuilder { operand: format!("output \"{name}\"") });
            }
            if !operand.is_computed() {
                return Err(Invalid::OutputNotComputed { name: name.into() });
            }
            if positions.insert(name, position).is_some() {
                return Err(Invalid::RepeatedName { port: "output", name: name.into() });
            }
        }
        Ok(positions)
    }

    /// The input of each state, and the position of its output.
    fn check_states(
        &self,
        states: &[(&str, &str)],
        outputs: &[(&str, &Operand)],
        positions: &HashMap<&str, usize>,
    ) -> Checked<Vec<(Value, usize)>> {
        let unknown = |port, name: &str| Invalid::UnknownState { port, name: name.into() };
        let mut seen = HashSet::new();
        let mut pairs = Vec::new();
        for &(input, output) in states {
            let value = *self.inputs.get(input).ok_or_else(|| unknown("input", input))?;
            let position = *positions.get(output).ok_or_else(|| unknown("output", output))?;
            for (port, name) in [("input", input), ("output", output)] {
                if !seen.insert((port, name)) {
                    return Err(Invalid::RepeatedState { port, name: name.into() });
                }
            }
            let (from, to) = (&self.values[value.index()], outputs[position].1.descriptor());
            if from != to {
                let (input, output) = (input.into(), output.into());
                return Err(Invalid::StateMismatch { input, from: from.clone(), output, to: to.clone() });
            }
            let (own, new) = (self.sizes_of(value), outputs[position].1.sizes());
            if own != new {
                let condition = format!("a state keeps its shape, so {new:?} must equal {own:?}");
                return Err(Invalid::NeverHolds { condition });
            }
            pairs.push((value, position));
        }
        Ok(pairs)
    }
}

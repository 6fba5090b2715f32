//! What a program with varying sizes computes on the host for each dispatch: checks, uniforms and workgroup
//! counts.

use std::sync::OnceLock;

use crate::Result;
use crate::error::refuse;
use crate::graph::dynamic::Condition;
use crate::graph::{Dimension, Network, Port, Size};
use crate::kernel::MAX_SIZES;

/// The size of the uniform buffer from which kernels read the varying sizes.
pub(crate) const SIZES_BYTES: u64 = 4 * MAX_SIZES as u64;

pub(crate) struct Sizing {
    pub dimensions: Vec<Dimension>,
    /// The shape of each input, then of each output.
    pub ports: Vec<Vec<Size>>,
    port_texts: OnceLock<Vec<Vec<String>>>,
    conditions: Vec<Condition>,
    /// The expression for each word of the uniform buffer of sizes.
    words: Vec<Size>,
    /// For each step, how many of its workgroups are needed, if that varies.
    workgroups: Vec<Option<Size>>,
}

impl Sizing {
    pub(super) fn new(network: &Network, words: Vec<Size>, workgroups: Vec<Option<Size>>) -> Self {
        let ports =
            network.inputs().iter().chain(network.outputs()).map(|Port { value, .. }| network.sizes(*value));
        let conditions = network.dynamics.conditions.iter().map(|(_, condition)| condition.clone()).collect();
        Self {
            dimensions: network.dimensions().into(),
            ports: ports.collect(),
            port_texts: OnceLock::new(),
            conditions,
            words,
            workgroups,
        }
    }

    pub fn port_texts(&self) -> &[Vec<String>] {
        self.port_texts.get_or_init(|| {
            self.ports.iter().map(|sizes| sizes.iter().map(Size::to_string).collect()).collect()
        })
    }

    /// Evaluates `size`. Here and in the other methods, `given` has the size of each of `dimensions`.
    pub fn value(&self, size: &Size, given: &[u32]) -> i64 {
        size.evaluate(&|wanted| self.position(&wanted.name).map_or(1, |position| given[position]))
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.dimensions.iter().position(|dimension| *dimension.name == *name)
    }

    /// Checks what the build could not prove.
    pub fn check(&self, given: &[u32]) -> Result<()> {
        for (Dimension { name, max }, size) in self.dimensions.iter().zip(given) {
            if !(1..=*max).contains(size) {
                refuse!(Type, "the dimension '{name}' is {size}, but the graph was built for 1 to {max}");
            }
        }
        for condition in &self.conditions {
            let [left, right] = [&condition.left, &condition.right].map(|size| self.value(size, given));
            let difference = left.saturating_sub(right);
            if !condition.relation.always_holds(difference, difference) {
                let sizes =
                    self.dimensions.iter().zip(given).map(|(own, size)| format!("{} = {size}", own.name));
                let (operator, sizes) = (&condition.operator, Vec::from_iter(sizes).join(", "));
                refuse!(Type, "{operator} cannot take {sizes}: {condition}, but they are {left} and {right}");
            }
        }
        Ok(())
    }

    /// The contents of the uniform buffer of sizes.
    pub fn words(&self, given: &[u32]) -> Vec<u32> {
        self.words.iter().map(|size| self.value(size, given) as u32).collect()
    }

    /// The workgroups that a step needs, which may be none. `most` is its count at the maximum sizes.
    pub fn workgroups(&self, step: usize, most: [u32; 3], given: &[u32]) -> [u32; 3] {
        let Some(needed) = &self.workgroups[step] else { return most };
        let needed = self.value(needed, given).clamp(0, i64::from(most[0]) * i64::from(most[1])) as u32;
        [needed.min(most[0]), needed.div_ceil(most[0]), 1]
    }
}

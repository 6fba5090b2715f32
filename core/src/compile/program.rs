//! A compiled graph: everything that a device needs to run it, as plain data.

use super::Trial;
use crate::graph::{Constant, Descriptor};
use crate::kernel::Shader;

/// Running `steps` in order, each seeing the writes of those before it, computes the outputs.
///
/// No step writes an input, and no two bindings of a step overlap if the caller's tensors do not.
/// Scratch needs no initial contents and carries nothing from one run to the next.
#[derive(Clone, Debug)]
pub struct Program {
    pub inputs: Vec<NamedDescriptor>,
    pub outputs: Vec<NamedDescriptor>,
    /// Distinct shaders, those that compute weights included.
    pub shaders: Vec<Shader>,
    /// Each comes after those that it is computed from. One that `steps` does not bind is needed
    /// only until the last weight that reads it is computed.
    pub weights: Vec<Weight>,
    /// The size of each block of scratch memory. A block is one buffer.
    pub scratch_blocks: Vec<u64>,
    pub steps: Vec<Step>,
    /// Empty unless [`super::Options::trial`] is set.
    pub trials: Vec<Trial>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct NamedDescriptor {
    pub name: String,
    pub descriptor: Descriptor,
}

/// An immutable buffer that is filled during the build.
#[derive(Clone, Debug)]
pub struct Weight {
    /// A multiple of 4.
    pub byte_length: u64,
    /// Weights with the same key have the same contents, in any program of this process.
    pub key: u128,
    pub source: WeightSource,
}

#[derive(Clone, Debug)]
pub enum WeightSource {
    /// The caller's data, which may end up to 3 bytes before the weight does.
    Constant(Constant),
    /// Steps that write this weight and bind nothing but it and earlier weights.
    Computed(Vec<Step>),
}

/// One dispatch of one shader.
#[derive(Clone, Debug)]
pub struct Step {
    /// An index into [`Program::shaders`].
    pub shader: usize,
    pub workgroups: [u32; 3],
    /// One for each of the shader's bindings.
    pub bindings: Vec<Binding>,
    /// The operators fused into this step, each as `name` or `name [label]`.
    pub operators: Vec<String>,
    /// An estimate of the running time, comparable among the steps of one program.
    pub cost: u64,
}

/// A range of a buffer. Its size is a multiple of 4, and its offset is aligned as the target demands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Binding {
    pub place: Place,
    /// Zero for inputs and outputs, which are always bound whole.
    pub offset: u64,
    pub size: u64,
}

/// Whose buffer a [`Binding`] is in. Each index is into the list of that name in [`Program`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Place {
    Input(usize),
    Output(usize),
    /// Weights are bound as storage buffers and as uniform buffers.
    Weight(usize),
    /// In a network whose sizes vary, the one after the last is a uniform buffer that holds them.
    Scratch(usize),
}

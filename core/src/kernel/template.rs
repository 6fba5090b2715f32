//! Shaders with gaps for their parameters, so that kernels which differ only in sizes, offsets or
//! constants can share one pipeline and pass the differences in a uniform buffer.

use std::fmt::Write;

use rustc_hash::FxHashMap;

use super::{Access, Features, Module, Shader};

/// What stands in a template's text for a `u32`, and for an `f32`.
const INTEGER_GAP: &str = "\u{1}";
const FLOAT_GAP: &str = "\u{2}";

/// The words in the smallest uniform binding that any device allows.
const MAX_UNIFORM_WORDS: usize = 4096;

/// A number that a generator declares may differ between the kernels that share a shader. It becomes a
/// literal where they agree, and comes from the uniform buffer where they do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Parameter {
    Integer(u32),
    /// The bits of a finite `f32`.
    Float(u32),
    /// The index of the first workgroup, in a kernel that is dispatched in parts.
    FirstWorkgroup(u32),
}

impl From<u32> for Parameter {
    fn from(value: u32) -> Self {
        Self::Integer(value)
    }
}

impl From<f32> for Parameter {
    fn from(value: f32) -> Self {
        Self::Float(value.to_bits())
    }
}

impl Parameter {
    pub(super) fn gap(self) -> &'static str {
        if let Self::Float(_) = self { FLOAT_GAP } else { INTEGER_GAP }
    }

    fn word(self) -> u32 {
        let (Self::Integer(word) | Self::Float(word) | Self::FirstWorkgroup(word)) = self;
        word
    }

    fn literal(self) -> String {
        let Self::Float(bits) = self else { return format!("{}u", self.word()) };
        let value = f32::from_bits(bits);
        // The shortest digits of the largest float lie above it, which Dawn refuses.
        if value.abs() == f32::MAX { format!("{:?}f", f64::from(value)) } else { format!("{value:?}f") }
    }

    fn uniform(self, slot: usize) -> String {
        let word = format!("parameters[{}][{}]", slot / 4, slot % 4);
        if let Self::Float(_) = self { format!("bitcast<f32>({word})") } else { word }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Template {
    pub(super) features: Features,
    pub(super) bindings: Vec<Access>,
    /// The declarations of `bindings`.
    pub(super) buffers: String,
    /// Workgroup memory and functions.
    pub(super) prelude: String,
    /// The entry point, with the gaps.
    pub(super) main: String,
}

/// One shader for several kernels.
pub(crate) struct SharedShader {
    pub module: Module,
    /// The contents of each kernel's uniform buffer. They are empty if the kernels do not differ.
    pub uniforms: Vec<Vec<u32>>,
}

impl Template {
    /// The shader of one kernel, with its parameters as literals.
    pub fn specialize(&self, parameters: &[Parameter]) -> Module {
        self.share(&[parameters]).expect("one kernel needs no uniform buffer").module
    }

    /// One shader for all of `kernels`, each given by its parameters. `None` if the parameters that differ
    /// exceed a uniform buffer.
    pub fn share(&self, kernels: &[&[Parameter]]) -> Option<SharedShader> {
        let mut uniforms = vec![Vec::new(); kernels.len()];
        // Two gaps share a uniform slot if they are equal to each other in every kernel.
        let mut slots = FxHashMap::<Vec<u32>, usize>::default();
        let mut pieces = self.main.split(INTEGER_GAP).flat_map(|piece| piece.split(FLOAT_GAP));
        let mut main = pieces.next().unwrap_or_default().to_owned();
        for (gap, piece) in pieces.enumerate() {
            let first = kernels[0][gap];
            let words: Vec<u32> = kernels.iter().map(|parameters| parameters[gap].word()).collect();
            main += &if words.iter().all(|&word| word == first.word()) {
                first.literal()
            } else {
                let next = slots.len();
                first.uniform(*slots.entry(words).or_insert_with_key(|words| {
                    uniforms.iter_mut().zip(words).for_each(|(uniform, &word)| uniform.push(word));
                    next
                }))
            };
            main += piece;
        }

        let (mut source, mut bindings) = (self.features.directives() + &self.buffers, self.bindings.clone());
        if !slots.is_empty() {
            let (binding, vectors) = (bindings.len(), slots.len().div_ceil(4));
            let _ = writeln!(
                source,
                "@group(0) @binding({binding}) var<uniform> parameters: array<vec4<u32>, {vectors}>;"
            );
            bindings.push(Access::Uniform);
            uniforms.iter_mut().for_each(|uniform| uniform.resize(4 * vectors, 0));
        }
        let shader = Shader { source: source + &self.prelude + &main, bindings };
        let module = Module { shader: shader.into(), features: self.features };
        (slots.len() <= MAX_UNIFORM_WORDS).then_some(SharedShader { module, uniforms })
    }
}

//! What a generator produces.

use std::sync::Arc;

use super::{FastPath, MatrixDialect, TexelFormat};

/// The name of every shader's entry point.
pub const ENTRY_POINT: &str = "main";

/// A compute shader. Equal shaders can share one pipeline.
///
/// Every index in it is proven or clamped to be in range, every loop is bounded, and no divisor is
/// zero, so it needs no runtime checks. It writes workgroup memory before it reads it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shader {
    /// WGSL.
    pub source: String,
    /// The buffers of bind group 0, by binding number.
    pub bindings: Vec<Access>,
}

impl Shader {
    /// Whether it uses subgroup operations. The source lacks `enable subgroups;`, which naga refuses
    /// and Dawn demands.
    pub fn uses_subgroups(&self) -> bool {
        // This struct cannot grow to hold its `Features`, which are what the library itself goes by.
        self.source.contains("subgroup")
    }
}

/// The optional parts of WGSL that a shader uses, as its generator declared them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Features {
    pub subgroups: bool,
    /// Buffers of `f16`, and rounding to it.
    pub float16: bool,
    pub matrices: Option<MatrixDialect>,
    pub packed_dot: bool,
    /// With it, an [`Access::Texture`] is a storage texture of this format, and is only written.
    pub stored_format: Option<TexelFormat>,
}

impl Features {
    pub fn uses(self, path: FastPath) -> bool {
        match path {
            FastPath::NativeFloat16 => self.float16,
            FastPath::MatrixUnits => self.matrices.is_some(),
            FastPath::PackedDot => self.packed_dot,
        }
    }

    /// What the shader starts with.
    pub(super) fn directives(self) -> String {
        let float16 = if self.float16 || self.matrices.is_some() { "enable f16;\n" } else { "" };
        format!("{float16}{}", self.matrices.map_or("", MatrixDialect::directives))
    }
}

/// A shader with its features.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Module {
    pub shader: Arc<Shader>,
    pub features: Features,
}

/// How a shader declares a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Access {
    /// `var<storage, read>`: weights.
    Read,
    /// `var<storage, read_write>`: all else, even if only read, because WebGPU lets two ranges of one
    /// buffer meet in a kernel only if both are declared alike.
    ReadWrite,
    /// `var<uniform>`: the numbers in which the steps that share the shader differ.
    Uniform,
    /// `texture_2d<f32>`, which is loaded from and never filtered.
    Texture,
}

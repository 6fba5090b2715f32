//! What a generator produces.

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
        self.source.contains("subgroup")
    }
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

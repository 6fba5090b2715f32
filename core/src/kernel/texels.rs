//! The formats that a conversion can write, and how a kernel stores each.

use super::texture::Planes;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum TexelFormat {
    Rgba8Unorm,
    Rgba8UnormSrgb,
    Bgra8Unorm,
    Bgra8UnormSrgb,
    Rgba16Float,
    Rgba32Float,
    R8Unorm,
    R32Float,
    Rgb10A2Unorm,
    Rg11B10Ufloat,
    Rg16Float,
    R16Float,
    Rg8Unorm,
    R16Unorm,
    Rg16Unorm,
    /// A plane of 8-bit luma, and one of interleaved chroma with half its width and height.
    Nv12,
    /// Like NV12, with 10 bits in the high end of 16.
    P010,
}

/// Some of the [`TexelFormat`]s, in an enum that cannot grow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TextureFormat {
    Rgba8Unorm,
    Rgba8UnormSrgb,
    Bgra8Unorm,
    Bgra8UnormSrgb,
    Rgba16Float,
    Rgba32Float,
    R8Unorm,
    R32Float,
}

const SHARED: [(TextureFormat, TexelFormat); 8] = [
    (TextureFormat::Rgba8Unorm, TexelFormat::Rgba8Unorm),
    (TextureFormat::Rgba8UnormSrgb, TexelFormat::Rgba8UnormSrgb),
    (TextureFormat::Bgra8Unorm, TexelFormat::Bgra8Unorm),
    (TextureFormat::Bgra8UnormSrgb, TexelFormat::Bgra8UnormSrgb),
    (TextureFormat::Rgba16Float, TexelFormat::Rgba16Float),
    (TextureFormat::Rgba32Float, TexelFormat::Rgba32Float),
    (TextureFormat::R8Unorm, TexelFormat::R8Unorm),
    (TextureFormat::R32Float, TexelFormat::R32Float),
];

impl From<TextureFormat> for TexelFormat {
    fn from(format: TextureFormat) -> Self {
        SHARED.into_iter().find(|pair| pair.0 == format).expect("the table has each").1
    }
}

impl TexelFormat {
    pub(crate) fn as_texture_format(self) -> Option<TextureFormat> {
        SHARED.into_iter().find(|pair| pair.1 == self).map(|pair| pair.0)
    }

    /// The bits of a sample, if it holds luma and chroma.
    pub(crate) fn ycbcr_bits(self) -> Option<u32> {
        match self {
            Self::Nv12 => Some(8),
            Self::P010 => Some(10),
            _ => None,
        }
    }

    /// The plain format of one of its planes.
    pub(crate) fn plane(self, plane: Planes) -> Self {
        match (self, plane) {
            (Self::Nv12, Planes::Chroma) => Self::Rg8Unorm,
            (Self::Nv12, _) => Self::R8Unorm,
            (Self::P010, Planes::Chroma) => Self::Rg16Unorm,
            (Self::P010, _) => Self::R16Unorm,
            _ => self,
        }
    }

    pub(crate) fn planes(self) -> impl Iterator<Item = Self> {
        [self.plane(Planes::Luma)].into_iter().chain(self.ycbcr_bits().map(|_| self.plane(Planes::Chroma)))
    }

    /// Its name as a storage format, and what to store for `color`. Drivers round differently from each other, so that
    /// is already a value of the format: the one that [`Self::store`] gives.
    pub(super) fn storage(self) -> (&'static str, &'static str) {
        const BYTES: &str = "unpack4x8unorm(pack4x8unorm(color))";
        const SHORTS: &str = "vec4(unpack2x16unorm(pack2x16unorm(color.rg)), 0.0, 0.0)";
        const HALVES: &str = "vec4(as_half(color.r), as_half(color.g), as_half(color.b), as_half(color.a))";
        match self {
            Self::Rgba8Unorm => ("rgba8unorm", BYTES),
            Self::Bgra8Unorm => ("bgra8unorm", BYTES),
            Self::Rg8Unorm => ("rg8unorm", BYTES),
            Self::R8Unorm => ("r8unorm", BYTES),
            Self::Rg16Unorm => ("rg16unorm", SHORTS),
            Self::R16Unorm => ("r16unorm", SHORTS),
            Self::Rgba16Float => ("rgba16float", HALVES),
            Self::Rg16Float => ("rg16float", HALVES),
            Self::R16Float => ("r16float", HALVES),
            Self::Rgba32Float => ("rgba32float", "color"),
            Self::R32Float => ("r32float", "color"),
            Self::Rgb10A2Unorm => {
                ("rgb10a2unorm", "vec4<f32>(levels_10_2(color)) / vec4(1023.0, 1023.0, 1023.0, 3.0)")
            }
            Self::Rg11B10Ufloat => ("rg11b10ufloat", "as_small_floats(color)"),
            Self::Rgba8UnormSrgb | Self::Bgra8UnormSrgb | Self::Nv12 | Self::P010 => {
                unreachable!("{self:?} is no storage format")
            }
        }
    }

    pub(crate) fn texel_bytes(self) -> u32 {
        match self {
            Self::R8Unorm => 1,
            Self::R16Float | Self::R16Unorm | Self::Rg8Unorm => 2,
            Self::Rgba16Float => 8,
            Self::Rgba32Float => 16,
            _ => 4,
        }
    }

    /// Statements that store what `texel(x, y)` gives, from the word at `at`.
    pub(super) fn store(self) -> &'static str {
        match self {
            Self::Rgba8Unorm => "rows[at] = pack4x8unorm(texel(x, y));",
            Self::Rgba8UnormSrgb => "rows[at] = pack4x8unorm(encode_srgb(texel(x, y)));",
            Self::Bgra8Unorm => "rows[at] = pack4x8unorm(texel(x, y).bgra);",
            Self::Bgra8UnormSrgb => "rows[at] = pack4x8unorm(encode_srgb(texel(x, y)).bgra);",
            Self::Rgba16Float => {
                "let color = texel(x, y);
    rows[at] = half_bits(color.r) | (half_bits(color.g) << 16u);
    rows[at + 1u] = half_bits(color.b) | (half_bits(color.a) << 16u);"
            }
            Self::Rgba32Float => {
                "let color = bitcast<vec4<u32>>(texel(x, y));
    rows[at] = color.r; rows[at + 1u] = color.g; rows[at + 2u] = color.b; rows[at + 3u] = color.a;"
            }
            Self::R8Unorm => {
                "let color = vec4(texel(x, y).r, texel(x + 1u, y).r, texel(x + 2u, y).r, texel(x + 3u, y).r);
    rows[at] = pack4x8unorm(color);"
            }
            Self::R32Float => "rows[at] = bitcast<u32>(texel(x, y).r);",
            Self::Rgb10A2Unorm => {
                "let levels = levels_10_2(texel(x, y));
    rows[at] = levels.r | (levels.g << 10u) | (levels.b << 20u) | (levels.a << 30u);"
            }
            Self::Rg11B10Ufloat => {
                "let cut = small_float_bits(texel(x, y));
    rows[at] = cut.r | (cut.g << 11u) | (cut.b << 22u);"
            }
            Self::Rg16Float => {
                "let color = texel(x, y);
    rows[at] = half_bits(color.r) | (half_bits(color.g) << 16u);"
            }
            Self::R16Float => "rows[at] = half_bits(texel(x, y).r) | (half_bits(texel(x + 1u, y).r) << 16u);",
            Self::Rg8Unorm => "rows[at] = pack4x8unorm(vec4(texel(x, y).rg, texel(x + 1u, y).rg));",
            Self::R16Unorm => "rows[at] = pack2x16unorm(vec2(texel(x, y).r, texel(x + 1u, y).r));",
            Self::Rg16Unorm => "rows[at] = pack2x16unorm(texel(x, y).rg);",
            Self::Nv12 | Self::P010 => unreachable!("{self:?} is stored a plane at a time"),
        }
    }
}

/// The functions that the statements above call.
pub(super) const ROUNDING: &str = "fn levels_10_2(color: vec4<f32>) -> vec4<u32> {
    return vec4<u32>(saturate(color) * vec4(1023.0, 1023.0, 1023.0, 3.0) + 0.5);
}

// These are float16 without its sign and its last digits. The largest is where rounding saturates.
fn small_float_bits(color: vec4<f32>) -> vec3<u32> {
    let held = clamp(color.rgb, vec3(0.0), vec3(65024.0, 65024.0, 64512.0));
    let halves = vec3(half_bits(held.r), half_bits(held.g), half_bits(held.b)) & vec3(0x7fffu);
    return (halves + vec3(8u, 8u, 16u)) >> vec3(4u, 4u, 5u);
}

fn as_small_floats(color: vec4<f32>) -> vec4<f32> {
    let halves = small_float_bits(color) << vec3(4u, 4u, 5u);
    return vec4(unpack2x16float(halves.r | (halves.g << 16u)), unpack2x16float(halves.b));
}

fn as_half(value: f32) -> f32 {
    return unpack2x16float(half_bits(value)).x;
}";

//! The formats that a conversion can write, and how a kernel stores each.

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

    pub(crate) fn texel_bytes(self) -> u32 {
        match self {
            Self::R8Unorm => 1,
            Self::R16Float | Self::Rg8Unorm => 2,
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
    for (var channel = 0u; channel < 4u; channel++) { rows[at + channel] = color[channel]; }"
            }
            Self::R8Unorm => {
                "let color = vec4(texel(x, y).r, texel(x + 1u, y).r, texel(x + 2u, y).r, texel(x + 3u, y).r);
    rows[at] = pack4x8unorm(color);"
            }
            Self::R32Float => "rows[at] = bitcast<u32>(texel(x, y).r);",
            Self::Rgb10A2Unorm => {
                "let levels = vec4<u32>(saturate(texel(x, y)) * vec4(1023.0, 1023.0, 1023.0, 3.0) + 0.5);
    rows[at] = levels.r | (levels.g << 10u) | (levels.b << 20u) | (levels.a << 30u);"
            }
            // These are float16 without its sign and its last digits. The largest is where rounding saturates.
            Self::Rg11B10Ufloat => {
                "let color = clamp(texel(x, y).rgb, vec3(0.0), vec3(65024.0, 65024.0, 64512.0));
    let halves = vec3(half_bits(color.r), half_bits(color.g), half_bits(color.b)) & vec3(0x7fffu);
    let cut = (halves + vec3(8u, 8u, 16u)) >> vec3(4u, 4u, 5u);
    rows[at] = cut.r | (cut.g << 11u) | (cut.b << 22u);"
            }
            Self::Rg16Float => {
                "let color = texel(x, y);
    rows[at] = half_bits(color.r) | (half_bits(color.g) << 16u);"
            }
            Self::R16Float => "rows[at] = half_bits(texel(x, y).r) | (half_bits(texel(x + 1u, y).r) << 16u);",
            Self::Rg8Unorm => "rows[at] = pack4x8unorm(vec4(texel(x, y).rg, texel(x + 1u, y).rg));",
        }
    }
}

//! The kernels that convert between a texture and a tensor.
//!
//! Sizes and options arrive in a uniform buffer, so one pipeline serves every resolution and region.

use super::texels::ROUNDING;
use super::{Access, ENTRY_POINT, Features, MAX_WORKGROUPS, Module, Shader, TexelFormat};
use crate::graph::DataType;

const WORKGROUP_SIZE: u32 = 64;

/// The uniform buffer of both kernels, as `PRELUDE` declares it.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(crate) struct Parameters {
    /// Row by row.
    pub matrix: [[f32; 4]; 4],
    pub bias: [f32; 4],
    pub region_origin: [u32; 2],
    pub region_size: [u32; 2],
    /// The width and height of the image in the tensor.
    pub image_size: [u32; 2],
    /// Where that image starts in the binding, in elements.
    pub first_element: u32,
    pub channels: u32,
    pub first_channel: u32,
    pub channel_count: u32,
    pub channel_stride: u32,
    pub pixel_stride: u32,
    /// The first word of the tensor to write, or the words from one row of texels to the next.
    pub words: u32,
    pub invocations: u32,
    /// 1 to encode as sRGB, 2 to decode, and 0 for neither.
    pub srgb: u32,
    pub nearest: u32,
    /// The part of the tensor's image that corresponds to the region.
    pub window_origin: [u32; 2],
    pub window_size: [u32; 2],
    /// The coordinates of the texture's last texel.
    pub last_texel: [u32; 2],
    /// Whether pixels outside the window take the nearest inside it.
    pub clamps: u32,
    pub padding: u32,
    /// Between RGB and YCbCr: for each of three results, three weights and a bias.
    pub color_model: [[f32; 4]; 3],
    /// Where a chroma sample lies, from the first of its luma samples.
    pub siting: [f32; 2],
    /// The texels that are written, in the plane's own coordinates.
    pub plane_origin: [u32; 2],
    pub plane_size: [u32; 2],
    pub end_padding: [u32; 2],
}

const PRELUDE: &str = "struct Parameters {
    matrix: mat4x4<f32>,
    bias: vec4<f32>,
    region_origin: vec2<u32>,
    region_size: vec2<u32>,
    image_size: vec2<u32>,
    first_element: u32,
    channels: u32,
    first_channel: u32,
    channel_count: u32,
    channel_stride: u32,
    pixel_stride: u32,
    words: u32,
    invocations: u32,
    srgb: u32,
    nearest: u32,
    window_origin: vec2<u32>,
    window_size: vec2<u32>,
    last_texel: vec2<u32>,
    clamps: u32,
    color_model: mat3x4<f32>,
    siting: vec2<f32>,
    plane_origin: vec2<u32>,
    plane_size: vec2<u32>,
}
@group(0) @binding(0) var<uniform> p: Parameters;
@group(0) @binding(1) var<storage, read_write> tensor: array<u32>;

fn encode_srgb(color: vec4<f32>) -> vec4<f32> {
    let curve = 1.055 * pow(max(color.rgb, vec3(0.003)), vec3(1.0 / 2.4)) - 0.055;
    return vec4(select(curve, color.rgb * 12.92, color.rgb <= vec3(0.0031308)), color.a);
}

fn apply_srgb(color: vec4<f32>) -> vec4<f32> {
    if p.srgb == 0u { return color; }
    if p.srgb == 1u { return encode_srgb(color); }
    let curve = pow((max(color.rgb, vec3(0.04)) + 0.055) / 1.055, vec3(2.4));
    return vec4(select(curve, color.rgb / 12.92, color.rgb <= vec3(0.04045)), color.a);
}

// A weight of zero must not turn an infinite colour into NaN.
fn apply_row(row: u32, color: vec4<f32>) -> f32 {
    return dot(p.matrix[row], select(color, vec4(0.0), p.matrix[row] == vec4(0.0))) + p.bias[row];
}

fn blend(a: vec4<f32>, b: vec4<f32>, weight: f32) -> vec4<f32> {
    return select(mix(a, b, weight), a, weight == 0.0);
}

// Saturates, since what packing does beyond the range of float16 is not defined.
fn half_bits(value: f32) -> u32 {
    return pack2x16float(vec2(clamp(value, -65504.0, 65504.0), 0.0));
}

// The colour at `pixel` of an image of `size` that covers one of `source_size`, which `load` reads.
// The position is found in integers, in units of half a pixel of the result, so that it is exact.
fn resample(pixel: vec2<u32>, size: vec2<u32>, source_size: vec2<u32>) -> vec4<f32> {
    let unit = max(2u * size, vec2(1u));
    let center = (2u * min(pixel, size - 1u) + 1u) * source_size;
    if p.nearest != 0u || all(size == source_size) { return load(center / unit); }
    let position = max(center, size) - size;
    let low = position / unit;
    let high = min(low + 1u, source_size - 1u);
    let weight = vec2<f32>(position % unit) / vec2<f32>(unit);
    let top = blend(load(low), load(vec2(high.x, low.y)), weight.x);
    let bottom = blend(load(vec2(low.x, high.y)), load(high), weight.x);
    return blend(top, bottom, weight.y);
}
";

const LOAD_TEXEL: &str = "fn load(pixel: vec2<u32>) -> vec4<f32> {
    return textureLoad(image, min(p.region_origin + pixel, p.last_texel), 0);
}";

const LOAD_YCBCR: &str = "@group(0) @binding(3) var chroma: texture_2d<f32>;

fn chroma_at(place: vec2<f32>) -> vec2<f32> {
    return textureLoad(chroma, min(vec2<u32>(max(place, vec2(0.0))), p.last_texel / 2u), 0).rg;
}

fn load(pixel: vec2<u32>) -> vec4<f32> {
    let at = min(p.region_origin + pixel, p.last_texel);
    let position = select((vec2<f32>(at) - p.siting) * 0.5, vec2<f32>(at / 2u), p.nearest != 0u);
    let low = floor(position);
    let weight = position - low;
    let top = mix(chroma_at(low), chroma_at(low + vec2(1.0, 0.0)), weight.x);
    let bottom = mix(chroma_at(low + vec2(0.0, 1.0)), chroma_at(low + 1.0), weight.x);
    return vec4(vec4(textureLoad(image, at, 0).r, mix(top, bottom, weight.y), 1.0) * p.color_model, 1.0);
}";

/// The mean colour around a chroma sample: of two pixels on an axis where it lies between them, and else of three.
const CHROMA_COLOR: &str = "fn chroma_color(x: u32, y: u32) -> vec4<f32> {
    var sum = vec4(0.0);
    for (var tap = 0; tap < 9; tap++) {
        let step = vec2(tap % 3, tap / 3) - 1;
        let distance = abs(vec2<f32>(step) - p.siting);
        var weights = select(0.5 - 0.25 * distance, vec2(0.5) * vec2<f32>(distance < vec2(1.0)), p.siting > vec2(0.0));
        if p.nearest != 0u { weights = vec2<f32>(step == vec2(0)); }
        if weights.x * weights.y == 0.0 { continue; }
        let pixel = vec2<u32>(max(2 * vec2<i32>(vec2(x, y)) + step, vec2(0)));
        sum += weights.x * weights.y * color_at(pixel.x, pixel.y);
    }
    return sum;
}";

/// The longest side of a region or an image for which `resample` cannot overflow.
pub(crate) const MAX_SIDE: u32 = 1 << 15;

/// The planes of its texture that a kernel reads or writes.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Planes {
    /// The texture has a single plane.
    One,
    /// Luma and chroma, which are read together.
    Both,
    Luma,
    Chroma,
}

/// One of the kernels, for tensors of float32, float16 or uint8.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Converter {
    pub data_type: DataType,
    /// The format that it writes, or `None` if it reads a texture.
    pub output: Option<TexelFormat>,
    pub planes: Planes,
    /// Whether it writes a storage texture, rather than rows that are then copied.
    pub stores: bool,
}

impl Converter {
    pub fn workgroups(invocations: u32) -> [u32; 3] {
        let count = invocations.div_ceil(WORKGROUP_SIZE);
        let rows = count.div_ceil(MAX_WORKGROUPS as u32);
        [count.div_ceil(rows), rows, 1]
    }

    /// It binds the parameters, the tensor, then the planes of the texture or the buffer of rows to be copied to it.
    pub fn module(self) -> Module {
        let (declarations, body, last) = match self.output {
            None => self.reader(),
            Some(format) => self.writer(format),
        };
        let source = format!(
            "{PRELUDE}
{declarations}

@compute @workgroup_size({WORKGROUP_SIZE})
fn {ENTRY_POINT}(@builtin(global_invocation_id) id: vec3<u32>, @builtin(num_workgroups) count: vec3<u32>) {{
    let index = id.y * count.x * {WORKGROUP_SIZE}u + id.x;
    if index >= p.invocations {{ return; }}
    {body}
}}
"
        );
        let mut bindings = vec![Access::Uniform, Access::ReadWrite, last];
        bindings.extend((self.planes == Planes::Both).then_some(Access::Texture));
        let stored_format = self.output.filter(|_| self.stores).map(|format| format.plane(self.planes));
        Module {
            shader: Shader { source, bindings }.into(),
            features: Features { stored_format, ..Features::default() },
        }
    }

    /// The kernel that reads a texture. Each invocation writes one word of the tensor, and preserves the
    /// elements in it that belong to other channels.
    fn reader(self) -> (String, String, Access) {
        let (bits, per_word) = (self.data_type.bits(), 32 / self.data_type.bits());
        let encoded = match self.data_type {
            DataType::Float32 => "bitcast<u32>(value)",
            DataType::Float16 => "half_bits(value)",
            _ => "pack4x8unorm(vec4(value, 0.0, 0.0, 0.0))",
        };
        let load = if self.planes == Planes::Both { LOAD_YCBCR } else { LOAD_TEXEL };
        let declarations = format!("@group(0) @binding(2) var image: texture_2d<f32>;\n{load}");
        let mask = u32::MAX >> (32 - bits);
        let body = format!(
            "let at = p.words + index;
    let pixels = p.image_size.x * p.image_size.y;
    var word = tensor[at];
    for (var part = 0u; part < {per_word}u; part++) {{
        // Both differences wrap to something large where they would be negative.
        let element = at * {per_word}u + part - p.first_element;
        let channel = element / p.channel_stride % p.channels - p.first_channel;
        if element >= pixels * p.channels || channel >= p.channel_count {{ continue; }}
        let pixel = element / p.pixel_stride % pixels;
        let place = vec2(pixel % p.image_size.x, pixel / p.image_size.x);
        if p.clamps == 0u && any(place - p.window_origin >= p.window_size) {{ continue; }}
        let color = resample(max(place, p.window_origin) - p.window_origin, p.window_size, p.region_size);
        let value = apply_row(channel, apply_srgb(color));
        word = (word & ~({mask}u << (part * {bits}u))) | ({encoded} << (part * {bits}u));
    }}
    tensor[at] = word;"
        );
        (declarations, body, Access::Texture)
    }

    /// Each invocation stores one texel, or one word of them.
    fn writer(self, format: TexelFormat) -> (String, String, Access) {
        let decoded = match self.data_type {
            DataType::Float32 => "bitcast<f32>(tensor[element])",
            DataType::Float16 => "unpack2x16float(tensor[element / 2u])[element % 2u]",
            _ => "unpack4x8unorm(tensor[element / 4u])[element % 4u]",
        };
        let texel = self.texel(format);
        let functions = format!(
            "{ROUNDING}

fn load(pixel: vec2<u32>) -> vec4<f32> {{
    let place = p.window_origin + pixel;
    let first = p.first_element + (place.y * p.image_size.x + place.x) * p.pixel_stride;
    var color = vec4(0.0, 0.0, 0.0, 1.0);
    for (var channel = 0u; channel < p.channel_count; channel++) {{
        let element = first + (p.first_channel + channel) * p.channel_stride;
        color = select(color, vec4({decoded}), vec4(0u, 1u, 2u, 3u) == vec4(channel));
    }}
    return color;
}}

fn color_at(x: u32, y: u32) -> vec4<f32> {{
    let color = resample(vec2(x, y), p.region_size, p.window_size);
    return apply_srgb(vec4(apply_row(0u, color), apply_row(1u, color), apply_row(2u, color), apply_row(3u, color)));
}}

{texel}"
        );
        let format = format.plane(self.planes);
        if self.stores {
            let (name, rounded) = format.storage();
            let declarations =
                format!("@group(0) @binding(2) var image: texture_storage_2d<{name}, write>;\n{functions}");
            let body = format!(
                "let place = vec2(index % p.plane_size.x, index / p.plane_size.x);
    let color = texel(place.x, place.y);
    textureStore(image, p.plane_origin + place, {rounded});"
            );
            return (declarations, body, Access::Texture);
        }
        let declarations =
            format!("@group(0) @binding(2) var<storage, read_write> rows: array<u32>;\n{functions}");
        let (texels, words) = (4u32.div_ceil(format.texel_bytes()), format.texel_bytes().div_ceil(4));
        let body = format!(
            "let per_row = p.invocations / p.plane_size.y;
    let x = index % per_row * {texels}u;
    let y = index / per_row;
    let at = y * p.words + index % per_row * {words}u;
    {}",
            format.store()
        );
        (declarations, body, Access::ReadWrite)
    }

    /// Defines `texel`, which gives what the plane holds at a place.
    fn texel(self, format: TexelFormat) -> String {
        const HEAD: &str = "fn texel(x: u32, y: u32) -> vec4<f32>";
        let Some(bits) = format.ycbcr_bits() else { return format!("{HEAD} {{ return color_at(x, y); }}") };
        let (most, unit) = if bits == 8 { (255, "1.0 / 255.0") } else { (1023, "64.0 / 65535.0") };
        let (helper, color, channels) = match self.planes {
            Planes::Chroma => (CHROMA_COLOR, "chroma_color", "gbbb"),
            _ => ("", "color_at", "rrrr"),
        };
        format!(
            "{helper}
{HEAD} {{
    let codes = clamp(round(vec4({color}(x, y).rgb, 1.0) * p.color_model), vec3(0.0), vec3({most}.0));
    return codes.{channels} * ({unit});
}}"
        )
    }
}

//! How the samples of a video frame stand for colours.

/// The encoding of a frame of luma and chroma. The default is that of most HD video.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Ycbcr {
    pub model: ColorModel,
    pub range: ColorRange,
    pub siting: ChromaSiting,
}

/// The matrix between RGB and YCbCr. It leaves the transfer function and the primaries as they are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColorModel {
    #[default]
    Bt709,
    Bt601,
    /// With non-constant luminance.
    Bt2020,
    /// The channels are Y, Cb and Cr themselves, each from 0 to 1.
    Raw,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColorRange {
    /// Luma from 16 to 235 and chroma from 16 to 240, or four times those in 10 bits.
    #[default]
    Limited,
    Full,
}

/// Where a chroma sample lies among its four luma samples.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum ChromaSiting {
    #[default]
    Left,
    Center,
    TopLeft,
}

impl ChromaSiting {
    /// The position of the chroma sample relative to the first of its four luma samples, in luma samples.
    pub(super) fn offset(self) -> [f32; 2] {
        match self {
            Self::Left => [0.0, 0.5],
            Self::Center => [0.5, 0.5],
            Self::TopLeft => [0.0, 0.0],
        }
    }
}

/// For each of three results, three weights and a bias.
type ColorMatrix = [[f32; 4]; 3];

impl Ycbcr {
    /// From RGB to the codes of Y, Cb and Cr.
    pub(super) fn encoding(self, bits: u32) -> ColorMatrix {
        let rows = match self.luma_weights() {
            None => [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, -0.5], [0.0, 0.0, 1.0, -0.5]],
            Some([r, g, b]) => [
                [r, g, b, 0.0],
                [-r, -g, 1.0 - b, 0.0].map(|weight| weight / (2.0 - 2.0 * b)),
                [1.0 - r, -g, -b, 0.0].map(|weight| weight / (2.0 - 2.0 * r)),
            ],
        };
        let (spans, zeros) = self.codes(bits);
        std::array::from_fn(|channel| {
            let mut row = rows[channel].map(|weight| weight * spans[channel]);
            row[3] += zeros[channel];
            row.map(|weight| weight as f32)
        })
    }

    /// From Y, Cb and Cr, as a shader reads them, to RGB.
    pub(super) fn decoding(self, bits: u32) -> ColorMatrix {
        let rows = match self.luma_weights() {
            None => [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.5], [0.0, 0.0, 1.0, 0.5]],
            Some([r, g, b]) => [
                [1.0, 0.0, 2.0 - 2.0 * r, 0.0],
                [1.0, -b * (2.0 - 2.0 * b) / g, -r * (2.0 - 2.0 * r) / g, 0.0],
                [1.0, 2.0 - 2.0 * b, 0.0, 0.0],
            ],
        };
        let (spans, zeros) = self.codes(bits);
        // A 10-bit sample is stored in the high bits of 16.
        let code_of_one = if bits == 8 { 255.0 } else { 65535.0 / 64.0 };
        rows.map(|row| {
            let [y, cb, cr] = [0, 1, 2].map(|channel| row[channel] / spans[channel]);
            let bias = row[3] - y * zeros[0] - cb * zeros[1] - cr * zeros[2];
            [y * code_of_one, cb * code_of_one, cr * code_of_one, bias].map(|weight| weight as f32)
        })
    }

    fn luma_weights(self) -> Option<[f64; 3]> {
        let (red, blue) = match self.model {
            ColorModel::Bt709 => (0.2126, 0.0722),
            ColorModel::Bt601 => (0.299, 0.114),
            ColorModel::Bt2020 => (0.2627, 0.0593),
            ColorModel::Raw => return None,
        };
        Some([red, 1.0 - red - blue, blue])
    }

    /// For each of Y, Cb and Cr: how many codes a difference of 1 spans, and the code of 0.
    fn codes(self, bits: u32) -> ([f64; 3], [f64; 3]) {
        let step = f64::from(1 << (bits - 8));
        let grey = 128.0 * step;
        match self.range {
            ColorRange::Limited => ([219.0 * step, 224.0 * step, 224.0 * step], [16.0 * step, grey, grey]),
            ColorRange::Full => ([256.0 * step - 1.0; 3], [0.0, grey, grey]),
        }
    }
}

//! How the samples of a video frame stand for colours.

use webnn_core::{ChromaSiting, ColorModel, ColorRange, Result, Ycbcr};

use crate::abi::{Extension, Unchecked, WNNChainedStruct, WNNSType};

c_enum! {
    /// The matrix between RGB and YCbCr. It leaves the transfer function and the primaries as they are.
    #[converts_to(ColorModel)]
    pub enum WNNColorModel {
        Bt709 = 1,
        Bt601 = 2,
        /// With non-constant luminance.
        Bt2020 = 3,
        /// No matrix: the channels are Y, Cb and Cr themselves, each from 0 to 1.
        Raw = 4,
    }
}

c_enum! {
    /// The range of values that the samples of a video frame use.
    #[converts_to(ColorRange)]
    pub enum WNNColorRange {
        /// Luma from 16 to 235 and chroma from 16 to 240, or four times those in 10 bits.
        Limited = 1,
        Full = 2,
    }
}

c_enum! {
    /// Where a chroma sample lies among its four luma samples.
    #[converts_to(ChromaSiting)]
    pub enum WNNChromaSiting {
        Left = 1,
        Center = 2,
        TopLeft = 3,
    }
}

/// Extends @ref WNNConversionDescriptor. Describes the colours of an NV12 or P010 texture, which a conversion
/// reads and writes as RGB. The defaults suit most HD video. It is ignored for other formats.
#[repr(C)]
pub struct WNNConversionYcbcr {
    chain: WNNChainedStruct,
    #[cfg_attr(codegen, default(Bt709))]
    model: Unchecked<WNNColorModel>,
    #[cfg_attr(codegen, default(Limited))]
    range: Unchecked<WNNColorRange>,
    #[cfg_attr(codegen, default(Left))]
    siting: Unchecked<WNNChromaSiting>,
}

// SAFETY: the struct is `repr(C)` and starts with `WNNChainedStruct`, and no other has this tag.
unsafe impl Extension for WNNConversionYcbcr {
    const S_TYPE: WNNSType = WNNSType::ConversionYcbcr;
}

impl WNNConversionYcbcr {
    pub fn convert(&self) -> Result<Ycbcr> {
        let mut ycbcr = Ycbcr::default();
        ycbcr.model = self.model.or_default("model")?;
        ycbcr.range = self.range.or_default("range")?;
        ycbcr.siting = self.siting.or_default("siting")?;
        Ok(ycbcr)
    }
}

//! The enums in the options of operators.

use webnn_core::graph::{
    Conv2dFilterLayout, ConvTranspose2dFilterLayout, GruWeightLayout, InputLayout, InterpolationMode,
    LstmWeightLayout, PaddingMode, RecurrentActivation, RecurrentDirection, RoundingType,
};

c_enum! {
    /// The order of the batch, channels, height and width of an image.
    #[mirrors(InputLayout)]
    pub enum WNNInputOperandLayout {
        Nchw = 1,
        Nhwc = 2,
    }
}

c_enum! {
    /// The order of the output channels, input channels, height and width of a convolution's filter.
    #[mirrors(Conv2dFilterLayout)]
    pub enum WNNConv2dFilterOperandLayout {
        Oihw = 1,
        Hwio = 2,
        Ohwi = 3,
        Ihwo = 4,
    }
}

c_enum! {
    /// The order of the dimensions of a transposed convolution's filter.
    #[mirrors(ConvTranspose2dFilterLayout)]
    pub enum WNNConvTranspose2dFilterOperandLayout {
        Iohw = 1,
        Hwoi = 2,
        Ohwi = 3,
    }
}

c_enum! {
    /// How the output size of a pooling is rounded.
    #[mirrors(RoundingType)]
    pub enum WNNRoundingType {
        Floor = 1,
        Ceil = 2,
    }
}

c_enum! {
    /// What fills the padding.
    #[mirrors(PaddingMode)]
    pub enum WNNPaddingMode {
        /// One value.
        Constant = 1,
        /// The nearest element.
        Edge = 2,
        /// The elements mirrored at the edge, which is not repeated.
        Reflection = 3,
    }
}

c_enum! {
    /// How a resampling computes its elements.
    #[mirrors(InterpolationMode)]
    pub enum WNNInterpolationMode {
        NearestNeighbor = 1,
        Linear = 2,
    }
}

c_enum! {
    /// The order of the update (z), reset (r) and new (n) gates in the weights of a GRU.
    #[mirrors(GruWeightLayout)]
    pub enum WNNGruWeightLayout {
        Zrn = 1,
        Rzn = 2,
    }
}

c_enum! {
    /// The order of the input, output, forget and cell (g) gates in the weights of an LSTM.
    #[mirrors(LstmWeightLayout)]
    pub enum WNNLstmWeightLayout {
        Iofg = 1,
        Ifgo = 2,
    }
}

c_enum! {
    /// The function of a gate.
    #[mirrors(RecurrentActivation)]
    pub enum WNNRecurrentNetworkActivation {
        Relu = 1,
        Sigmoid = 2,
        Tanh = 3,
    }
}

c_enum! {
    /// Which way a recurrent operator goes through its steps.
    #[mirrors(RecurrentDirection)]
    pub enum WNNRecurrentNetworkDirection {
        Forward = 1,
        Backward = 2,
        Both = 3,
    }
}

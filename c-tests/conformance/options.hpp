// Fills each struct of options: first with its defaults, then with the members that a case gives.

#pragma once

#include "reader.hpp"

inline void readOptions(Reader &r, WNNArgMinMaxOptions &o) {
    o = WNN_ARG_MIN_MAX_OPTIONS_INIT;
    r.read("keepDimensions", o.keepDimensions);
    r.read("outputDataType", o.outputDataType);
}

inline void readOptions(Reader &r, WNNBatchNormalizationOptions &o) {
    o = WNN_BATCH_NORMALIZATION_OPTIONS_INIT;
    r.read("scale", o.scale);
    r.read("bias", o.bias);
    r.read("axis", o.axis);
    r.read("epsilon", o.epsilon);
}

inline void readOptions(Reader &r, WNNClampOptions &o) {
    o = WNN_CLAMP_OPTIONS_INIT;
    r.read("minValue", o.minValue);
    r.read("maxValue", o.maxValue);
}

inline void readOptions(Reader &r, WNNConv2dOptions &o) {
    o = WNN_CONV2D_OPTIONS_INIT;
    r.read("padding", o.paddingCount, o.padding);
    r.read("strides", o.strideCount, o.strides);
    r.read("dilations", o.dilationCount, o.dilations);
    r.read("groups", o.groups);
    r.read("inputLayout", o.inputLayout);
    r.read("filterLayout", o.filterLayout);
    r.read("bias", o.bias);
}

inline void readOptions(Reader &r, WNNConvTranspose2dOptions &o) {
    o = WNN_CONV_TRANSPOSE2D_OPTIONS_INIT;
    r.read("padding", o.paddingCount, o.padding);
    r.read("strides", o.strideCount, o.strides);
    r.read("dilations", o.dilationCount, o.dilations);
    r.read("outputPadding", o.outputPaddingCount, o.outputPadding);
    r.read("outputSizes", o.outputSizeCount, o.outputSizes);
    r.read("groups", o.groups);
    r.read("inputLayout", o.inputLayout);
    r.read("filterLayout", o.filterLayout);
    r.read("bias", o.bias);
}

inline void readOptions(Reader &r, WNNCumulativeSumOptions &o) {
    o = WNN_CUMULATIVE_SUM_OPTIONS_INIT;
    r.read("exclusive", o.exclusive);
    r.read("reversed", o.reversed);
}

inline void readOptions(Reader &r, WNNEluOptions &o) {
    o = WNN_ELU_OPTIONS_INIT;
    r.read("alpha", o.alpha);
}

inline void readOptions(Reader &r, WNNGatherOptions &o) {
    o = WNN_GATHER_OPTIONS_INIT;
    r.read("axis", o.axis);
}

inline void readOptions(Reader &r, WNNGemmOptions &o) {
    o = WNN_GEMM_OPTIONS_INIT;
    r.read("c", o.c);
    r.read("alpha", o.alpha);
    r.read("beta", o.beta);
    r.read("aTranspose", o.aTranspose);
    r.read("bTranspose", o.bTranspose);
}

inline void readOptions(Reader &r, WNNGruCellOptions &o) {
    o = WNN_GRU_CELL_OPTIONS_INIT;
    r.read("bias", o.bias);
    r.read("recurrentBias", o.recurrentBias);
    r.read("resetAfter", o.resetAfter);
    r.read("layout", o.layout);
    r.read("activations", o.activationCount, o.activations);
}

inline void readOptions(Reader &r, WNNGruOptions &o) {
    o = WNN_GRU_OPTIONS_INIT;
    r.read("bias", o.bias);
    r.read("recurrentBias", o.recurrentBias);
    r.read("initialHiddenState", o.initialHiddenState);
    r.read("resetAfter", o.resetAfter);
    r.read("returnSequence", o.returnSequence);
    r.read("direction", o.direction);
    r.read("layout", o.layout);
    r.read("activations", o.activationCount, o.activations);
}

inline void readOptions(Reader &r, WNNHardSigmoidOptions &o) {
    o = WNN_HARD_SIGMOID_OPTIONS_INIT;
    r.read("alpha", o.alpha);
    r.read("beta", o.beta);
}

inline void readOptions(Reader &r, WNNInstanceNormalizationOptions &o) {
    o = WNN_INSTANCE_NORMALIZATION_OPTIONS_INIT;
    r.read("scale", o.scale);
    r.read("bias", o.bias);
    r.read("epsilon", o.epsilon);
    r.read("layout", o.layout);
}

inline void readOptions(Reader &r, WNNLayerNormalizationOptions &o) {
    o = WNN_LAYER_NORMALIZATION_OPTIONS_INIT;
    r.read("scale", o.scale);
    r.read("bias", o.bias);
    r.read("axes", o.axisCount, o.axes);
    r.read("epsilon", o.epsilon);
}

inline void readOptions(Reader &r, WNNLeakyReluOptions &o) {
    o = WNN_LEAKY_RELU_OPTIONS_INIT;
    r.read("alpha", o.alpha);
}

inline void readOptions(Reader &r, WNNLinearOptions &o) {
    o = WNN_LINEAR_OPTIONS_INIT;
    r.read("alpha", o.alpha);
    r.read("beta", o.beta);
}

inline void readOptions(Reader &r, WNNLstmCellOptions &o) {
    o = WNN_LSTM_CELL_OPTIONS_INIT;
    r.read("bias", o.bias);
    r.read("recurrentBias", o.recurrentBias);
    r.read("peepholeWeight", o.peepholeWeight);
    r.read("layout", o.layout);
    r.read("activations", o.activationCount, o.activations);
}

inline void readOptions(Reader &r, WNNLstmOptions &o) {
    o = WNN_LSTM_OPTIONS_INIT;
    r.read("bias", o.bias);
    r.read("recurrentBias", o.recurrentBias);
    r.read("peepholeWeight", o.peepholeWeight);
    r.read("initialHiddenState", o.initialHiddenState);
    r.read("initialCellState", o.initialCellState);
    r.read("returnSequence", o.returnSequence);
    r.read("direction", o.direction);
    r.read("layout", o.layout);
    r.read("activations", o.activationCount, o.activations);
}

inline void readOptions(Reader &, WNNOperatorOptions &o) {
    o = WNN_OPERATOR_OPTIONS_INIT;
}

inline void readOptions(Reader &r, WNNPadOptions &o) {
    o = WNN_PAD_OPTIONS_INIT;
    r.read("mode", o.mode);
    r.read("value", o.value);
}

inline void readOptions(Reader &r, WNNPool2dOptions &o) {
    o = WNN_POOL2D_OPTIONS_INIT;
    r.read("windowDimensions", o.windowDimensionCount, o.windowDimensions);
    r.read("padding", o.paddingCount, o.padding);
    r.read("strides", o.strideCount, o.strides);
    r.read("dilations", o.dilationCount, o.dilations);
    r.read("layout", o.layout);
    r.read("outputShapeRounding", o.outputShapeRounding);
    r.read("outputSizes", o.outputSizeCount, o.outputSizes);
}

inline void readOptions(Reader &r, WNNReduceOptions &o) {
    o = WNN_REDUCE_OPTIONS_INIT;
    r.read("axes", o.axisCount, o.axes);
    r.read("keepDimensions", o.keepDimensions);
}

inline void readOptions(Reader &r, WNNResample2dOptions &o) {
    o = WNN_RESAMPLE2D_OPTIONS_INIT;
    r.read("mode", o.mode);
    r.read("scales", o.scaleCount, o.scales);
    r.read("sizes", o.sizeCount, o.sizes);
    r.read("axes", o.axisCount, o.axes);
}

inline void readOptions(Reader &r, WNNReverseOptions &o) {
    o = WNN_REVERSE_OPTIONS_INIT;
    r.read("axes", o.axisCount, o.axes);
}

inline void readOptions(Reader &r, WNNScatterOptions &o) {
    o = WNN_SCATTER_OPTIONS_INIT;
    r.read("axis", o.axis);
}

inline void readOptions(Reader &r, WNNSliceOptions &o) {
    o = WNN_SLICE_OPTIONS_INIT;
    r.read("strides", o.strideCount, o.strides);
}

inline void readOptions(Reader &r, WNNSplitOptions &o) {
    o = WNN_SPLIT_OPTIONS_INIT;
    r.read("axis", o.axis);
}

inline void readOptions(Reader &r, WNNTransposeOptions &o) {
    o = WNN_TRANSPOSE_OPTIONS_INIT;
    r.read("permutation", o.permutationCount, o.permutation);
}

inline void readOptions(Reader &r, WNNTriangularOptions &o) {
    o = WNN_TRIANGULAR_OPTIONS_INIT;
    r.read("upper", o.upper);
    r.read("diagonal", o.diagonal);
}

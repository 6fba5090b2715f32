// Generated from the sources in ffi/ by `make header`.

#pragma once

#include "reader.hpp"

// Each `readOptions` fills a struct of options: first with its defaults, then with the members that a case gives.

inline void readOptions(Reader &r, WNNOperatorOptions &o) {
    o = WNN_OPERATOR_OPTIONS_INIT;
    r.read("label", o.label);
}

inline void readOptions(Reader &r, WNNClampOptions &o) {
    o = WNN_CLAMP_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("minValue", o.minValue);
    r.read("maxValue", o.maxValue);
}

inline void readOptions(Reader &r, WNNEluOptions &o) {
    o = WNN_ELU_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("alpha", o.alpha);
}

inline void readOptions(Reader &r, WNNHardSigmoidOptions &o) {
    o = WNN_HARD_SIGMOID_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("alpha", o.alpha);
    r.read("beta", o.beta);
}

inline void readOptions(Reader &r, WNNLeakyReluOptions &o) {
    o = WNN_LEAKY_RELU_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("alpha", o.alpha);
}

inline void readOptions(Reader &r, WNNLinearOptions &o) {
    o = WNN_LINEAR_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("alpha", o.alpha);
    r.read("beta", o.beta);
}

inline void readOptions(Reader &r, WNNGemmOptions &o) {
    o = WNN_GEMM_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("c", o.c);
    r.read("alpha", o.alpha);
    r.read("beta", o.beta);
    r.read("aTranspose", o.aTranspose);
    r.read("bTranspose", o.bTranspose);
}

inline void readOptions(Reader &r, WNNConv2dOptions &o) {
    o = WNN_CONV2D_OPTIONS_INIT;
    r.read("label", o.label);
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
    r.read("label", o.label);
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

inline void readOptions(Reader &r, WNNPool2dOptions &o) {
    o = WNN_POOL2D_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("windowDimensions", o.windowDimensionCount, o.windowDimensions);
    r.read("padding", o.paddingCount, o.padding);
    r.read("strides", o.strideCount, o.strides);
    r.read("dilations", o.dilationCount, o.dilations);
    r.read("layout", o.layout);
    r.read("outputShapeRounding", o.outputShapeRounding);
    r.read("outputSizes", o.outputSizeCount, o.outputSizes);
}

inline void readOptions(Reader &r, WNNBatchNormalizationOptions &o) {
    o = WNN_BATCH_NORMALIZATION_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("scale", o.scale);
    r.read("bias", o.bias);
    r.read("axis", o.axis);
    r.read("epsilon", o.epsilon);
}

inline void readOptions(Reader &r, WNNInstanceNormalizationOptions &o) {
    o = WNN_INSTANCE_NORMALIZATION_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("scale", o.scale);
    r.read("bias", o.bias);
    r.read("epsilon", o.epsilon);
    r.read("layout", o.layout);
}

inline void readOptions(Reader &r, WNNLayerNormalizationOptions &o) {
    o = WNN_LAYER_NORMALIZATION_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("scale", o.scale);
    r.read("bias", o.bias);
    r.read("axes", o.axisCount, o.axes);
    r.read("epsilon", o.epsilon);
}

inline void readOptions(Reader &r, WNNGatherOptions &o) {
    o = WNN_GATHER_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("axis", o.axis);
}

inline void readOptions(Reader &r, WNNScatterOptions &o) {
    o = WNN_SCATTER_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("axis", o.axis);
}

inline void readOptions(Reader &r, WNNSplitOptions &o) {
    o = WNN_SPLIT_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("axis", o.axis);
}

inline void readOptions(Reader &r, WNNPadOptions &o) {
    o = WNN_PAD_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("mode", o.mode);
    r.read("value", o.value);
}

inline void readOptions(Reader &r, WNNResample2dOptions &o) {
    o = WNN_RESAMPLE2D_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("mode", o.mode);
    r.read("scales", o.scaleCount, o.scales);
    r.read("sizes", o.sizeCount, o.sizes);
    r.read("axes", o.axisCount, o.axes);
}

inline void readOptions(Reader &r, WNNReverseOptions &o) {
    o = WNN_REVERSE_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("axes", o.axisCount, o.axes);
}

inline void readOptions(Reader &r, WNNSliceOptions &o) {
    o = WNN_SLICE_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("strides", o.strideCount, o.strides);
}

inline void readOptions(Reader &r, WNNTransposeOptions &o) {
    o = WNN_TRANSPOSE_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("permutation", o.permutationCount, o.permutation);
}

inline void readOptions(Reader &r, WNNTriangularOptions &o) {
    o = WNN_TRIANGULAR_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("upper", o.upper);
    r.read("diagonal", o.diagonal);
}

inline void readOptions(Reader &r, WNNGruOptions &o) {
    o = WNN_GRU_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("bias", o.bias);
    r.read("recurrentBias", o.recurrentBias);
    r.read("initialHiddenState", o.initialHiddenState);
    r.read("resetAfter", o.resetAfter);
    r.read("returnSequence", o.returnSequence);
    r.read("direction", o.direction);
    r.read("layout", o.layout);
    r.read("activations", o.activationCount, o.activations);
}

inline void readOptions(Reader &r, WNNGruCellOptions &o) {
    o = WNN_GRU_CELL_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("bias", o.bias);
    r.read("recurrentBias", o.recurrentBias);
    r.read("resetAfter", o.resetAfter);
    r.read("layout", o.layout);
    r.read("activations", o.activationCount, o.activations);
}

inline void readOptions(Reader &r, WNNLstmOptions &o) {
    o = WNN_LSTM_OPTIONS_INIT;
    r.read("label", o.label);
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

inline void readOptions(Reader &r, WNNLstmCellOptions &o) {
    o = WNN_LSTM_CELL_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("bias", o.bias);
    r.read("recurrentBias", o.recurrentBias);
    r.read("peepholeWeight", o.peepholeWeight);
    r.read("layout", o.layout);
    r.read("activations", o.activationCount, o.activations);
}

inline void readOptions(Reader &r, WNNReduceOptions &o) {
    o = WNN_REDUCE_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("axes", o.axisCount, o.axes);
    r.read("keepDimensions", o.keepDimensions);
}

inline void readOptions(Reader &r, WNNArgMinMaxOptions &o) {
    o = WNN_ARG_MIN_MAX_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("keepDimensions", o.keepDimensions);
    r.read("outputDataType", o.outputDataType);
}

inline void readOptions(Reader &r, WNNCumulativeSumOptions &o) {
    o = WNN_CUMULATIVE_SUM_OPTIONS_INIT;
    r.read("label", o.label);
    r.read("exclusive", o.exclusive);
    r.read("reversed", o.reversed);
}

#define FOR_EACH_OPERATOR(ENTRY) \
    ENTRY("add", wnnGraphBuilderAdd) \
    ENTRY("sub", wnnGraphBuilderSub) \
    ENTRY("mul", wnnGraphBuilderMul) \
    ENTRY("div", wnnGraphBuilderDiv) \
    ENTRY("max", wnnGraphBuilderMax) \
    ENTRY("min", wnnGraphBuilderMin) \
    ENTRY("pow", wnnGraphBuilderPow) \
    ENTRY("equal", wnnGraphBuilderEqual) \
    ENTRY("notEqual", wnnGraphBuilderNotEqual) \
    ENTRY("greater", wnnGraphBuilderGreater) \
    ENTRY("greaterOrEqual", wnnGraphBuilderGreaterOrEqual) \
    ENTRY("lesser", wnnGraphBuilderLesser) \
    ENTRY("lesserOrEqual", wnnGraphBuilderLesserOrEqual) \
    ENTRY("logicalNot", wnnGraphBuilderLogicalNot) \
    ENTRY("logicalAnd", wnnGraphBuilderLogicalAnd) \
    ENTRY("logicalOr", wnnGraphBuilderLogicalOr) \
    ENTRY("logicalXor", wnnGraphBuilderLogicalXor) \
    ENTRY("isNaN", wnnGraphBuilderIsNaN) \
    ENTRY("isInfinite", wnnGraphBuilderIsInfinite) \
    ENTRY("where", wnnGraphBuilderWhere) \
    ENTRY("abs", wnnGraphBuilderAbs) \
    ENTRY("ceil", wnnGraphBuilderCeil) \
    ENTRY("cos", wnnGraphBuilderCos) \
    ENTRY("erf", wnnGraphBuilderErf) \
    ENTRY("exp", wnnGraphBuilderExp) \
    ENTRY("floor", wnnGraphBuilderFloor) \
    ENTRY("identity", wnnGraphBuilderIdentity) \
    ENTRY("log", wnnGraphBuilderLog) \
    ENTRY("neg", wnnGraphBuilderNeg) \
    ENTRY("reciprocal", wnnGraphBuilderReciprocal) \
    ENTRY("roundEven", wnnGraphBuilderRoundEven) \
    ENTRY("sign", wnnGraphBuilderSign) \
    ENTRY("sin", wnnGraphBuilderSin) \
    ENTRY("sqrt", wnnGraphBuilderSqrt) \
    ENTRY("tan", wnnGraphBuilderTan) \
    ENTRY("clamp", wnnGraphBuilderClamp) \
    ENTRY("elu", wnnGraphBuilderElu) \
    ENTRY("gelu", wnnGraphBuilderGelu) \
    ENTRY("hardSigmoid", wnnGraphBuilderHardSigmoid) \
    ENTRY("hardSwish", wnnGraphBuilderHardSwish) \
    ENTRY("leakyRelu", wnnGraphBuilderLeakyRelu) \
    ENTRY("linear", wnnGraphBuilderLinear) \
    ENTRY("prelu", wnnGraphBuilderPrelu) \
    ENTRY("relu", wnnGraphBuilderRelu) \
    ENTRY("sigmoid", wnnGraphBuilderSigmoid) \
    ENTRY("softplus", wnnGraphBuilderSoftplus) \
    ENTRY("softsign", wnnGraphBuilderSoftsign) \
    ENTRY("tanh", wnnGraphBuilderTanh) \
    ENTRY("cast", wnnGraphBuilderCast) \
    ENTRY("quantizeLinear", wnnGraphBuilderQuantizeLinear) \
    ENTRY("dequantizeLinear", wnnGraphBuilderDequantizeLinear) \
    ENTRY("matmul", wnnGraphBuilderMatmul) \
    ENTRY("gemm", wnnGraphBuilderGemm) \
    ENTRY("conv2d", wnnGraphBuilderConv2d) \
    ENTRY("convTranspose2d", wnnGraphBuilderConvTranspose2d) \
    ENTRY("averagePool2d", wnnGraphBuilderAveragePool2d) \
    ENTRY("l2Pool2d", wnnGraphBuilderL2Pool2d) \
    ENTRY("maxPool2d", wnnGraphBuilderMaxPool2d) \
    ENTRY("batchNormalization", wnnGraphBuilderBatchNormalization) \
    ENTRY("instanceNormalization", wnnGraphBuilderInstanceNormalization) \
    ENTRY("layerNormalization", wnnGraphBuilderLayerNormalization) \
    ENTRY("gather", wnnGraphBuilderGather) \
    ENTRY("gatherElements", wnnGraphBuilderGatherElements) \
    ENTRY("gatherND", wnnGraphBuilderGatherND) \
    ENTRY("scatterElements", wnnGraphBuilderScatterElements) \
    ENTRY("scatterND", wnnGraphBuilderScatterND) \
    ENTRY("resample2d", wnnGraphBuilderResample2d) \
    ENTRY("reverse", wnnGraphBuilderReverse) \
    ENTRY("transpose", wnnGraphBuilderTranspose) \
    ENTRY("triangular", wnnGraphBuilderTriangular) \
    ENTRY("reshape", wnnGraphBuilderReshape) \
    ENTRY("expand", wnnGraphBuilderExpand) \
    ENTRY("tile", wnnGraphBuilderTile) \
    ENTRY("slice", wnnGraphBuilderSlice) \
    ENTRY("pad", wnnGraphBuilderPad) \
    ENTRY("concat", wnnGraphBuilderConcat) \
    ENTRY("split", wnnGraphBuilderSplit) \
    ENTRY("gru", wnnGraphBuilderGru) \
    ENTRY("gruCell", wnnGraphBuilderGruCell) \
    ENTRY("lstm", wnnGraphBuilderLstm) \
    ENTRY("lstmCell", wnnGraphBuilderLstmCell) \
    ENTRY("reduceL1", wnnGraphBuilderReduceL1) \
    ENTRY("reduceL2", wnnGraphBuilderReduceL2) \
    ENTRY("reduceLogSum", wnnGraphBuilderReduceLogSum) \
    ENTRY("reduceLogSumExp", wnnGraphBuilderReduceLogSumExp) \
    ENTRY("reduceMax", wnnGraphBuilderReduceMax) \
    ENTRY("reduceMean", wnnGraphBuilderReduceMean) \
    ENTRY("reduceMin", wnnGraphBuilderReduceMin) \
    ENTRY("reduceProduct", wnnGraphBuilderReduceProduct) \
    ENTRY("reduceSum", wnnGraphBuilderReduceSum) \
    ENTRY("reduceSumSquare", wnnGraphBuilderReduceSumSquare) \
    ENTRY("argMin", wnnGraphBuilderArgMin) \
    ENTRY("argMax", wnnGraphBuilderArgMax) \
    ENTRY("cumulativeSum", wnnGraphBuilderCumulativeSum) \
    ENTRY("softmax", wnnGraphBuilderSoftmax)

// What `import "libwebnn/global"` declares.

import "./generated/global-types.js";
import type * as webnn from "./index.js";

declare global {
  interface Navigator {
    readonly ml: webnn.ML;
  }

  var navigator: Navigator;
  var ML: typeof webnn.ML;
  var MLContext: typeof webnn.MLContext;
  var MLGraph: typeof webnn.MLGraph;
  var MLGraphBuilder: typeof webnn.MLGraphBuilder;
  var MLOperand: typeof webnn.MLOperand;
  var MLTensor: typeof webnn.MLTensor;

  type ML = webnn.ML;
  type MLBatchNormalizationSupportLimits = webnn.MLBatchNormalizationSupportLimits;
  type MLBinarySupportLimits = webnn.MLBinarySupportLimits;
  type MLConcatSupportLimits = webnn.MLConcatSupportLimits;
  type MLContext = webnn.MLContext;
  type MLContextLostInfo = webnn.MLContextLostInfo;
  type MLContextOptions = webnn.MLContextOptions;
  type MLConv2dSupportLimits = webnn.MLConv2dSupportLimits;
  type MLDataTypeList = webnn.MLDataTypeList;
  type MLGatherSupportLimits = webnn.MLGatherSupportLimits;
  type MLGemmSupportLimits = webnn.MLGemmSupportLimits;
  type MLGraph = webnn.MLGraph;
  type MLGraphBuilder = webnn.MLGraphBuilder;
  type MLGruCellSupportLimits = webnn.MLGruCellSupportLimits;
  type MLGruSupportLimits = webnn.MLGruSupportLimits;
  type MLLogicalNotSupportLimits = webnn.MLLogicalNotSupportLimits;
  type MLLstmCellSupportLimits = webnn.MLLstmCellSupportLimits;
  type MLLstmSupportLimits = webnn.MLLstmSupportLimits;
  type MLNamedOperands = webnn.MLNamedOperands;
  type MLNamedTensors = webnn.MLNamedTensors;
  type MLNormalizationSupportLimits = webnn.MLNormalizationSupportLimits;
  type MLNumber = webnn.MLNumber;
  type MLOpSupportLimits = webnn.MLOpSupportLimits;
  type MLOperand = webnn.MLOperand;
  type MLOperandDescriptor = webnn.MLOperandDescriptor;
  type MLPreluSupportLimits = webnn.MLPreluSupportLimits;
  type MLQuantizeDequantizeLinearSupportLimits = webnn.MLQuantizeDequantizeLinearSupportLimits;
  type MLRankRange = webnn.MLRankRange;
  type MLScatterSupportLimits = webnn.MLScatterSupportLimits;
  type MLSingleInputSupportLimits = webnn.MLSingleInputSupportLimits;
  type MLSplitSupportLimits = webnn.MLSplitSupportLimits;
  type MLTensor = webnn.MLTensor;
  type MLTensorDescriptor = webnn.MLTensorDescriptor;
  type MLTensorLimits = webnn.MLTensorLimits;
  type MLWhereSupportLimits = webnn.MLWhereSupportLimits;
}

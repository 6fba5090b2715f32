// The dictionaries of opSupportLimits().

import type { MLInputOperandLayout, MLOperandDataType, MLOperatorLimits } from "./generated/types.js";

export interface MLRankRange {
  min: number;
  max: number;
}

export type MLDataTypeList = MLOperandDataType[];

export interface MLTensorLimits {
  dataTypes: MLDataTypeList;
  rankRange: MLRankRange;
}

type Limits<Operands extends string> = Record<Operands, MLTensorLimits>;
type Recurrent = "input" | "weight" | "recurrentWeight" | "bias" | "recurrentBias";

export type MLBatchNormalizationSupportLimits = MLNormalizationSupportLimits & Limits<"mean" | "variance">;
export type MLBinarySupportLimits = Limits<"a" | "b" | "output">;
export type MLConcatSupportLimits = Limits<"inputs" | "output">;
export type MLConv2dSupportLimits = Limits<"input" | "filter" | "bias" | "output">;
export type MLGatherSupportLimits = Limits<"input" | "indices" | "output">;
export type MLGemmSupportLimits = Limits<"a" | "b" | "c" | "output">;
export type MLGruCellSupportLimits = Limits<Recurrent | "hiddenState" | "output">;
export type MLGruSupportLimits = Limits<Recurrent | "initialHiddenState" | "output0" | "output1">;
export type MLLogicalNotSupportLimits = Limits<"a" | "output">;
export type MLLstmCellSupportLimits = Limits<
  Recurrent | "hiddenState" | "cellState" | "peepholeWeight" | "output0" | "output1"
>;
export type MLLstmSupportLimits = MLGruSupportLimits &
  Limits<"peepholeWeight" | "initialCellState" | "output2">;
export type MLNormalizationSupportLimits = Limits<"input" | "scale" | "bias" | "output">;
export type MLPreluSupportLimits = Limits<"input" | "slope" | "output">;
export type MLQuantizeDequantizeLinearSupportLimits = Limits<"input" | "scale" | "zeroPoint" | "output">;
export type MLScatterSupportLimits = Limits<"input" | "indices" | "updates" | "output">;
export type MLSingleInputSupportLimits = Limits<"input" | "output">;
export type MLSplitSupportLimits = Limits<"input" | "outputs">;
export type MLWhereSupportLimits = Limits<"condition" | "trueValue" | "falseValue" | "output">;

export interface MLOpSupportLimits extends MLOperatorLimits {
  preferredInputLayout: MLInputOperandLayout;
  maxTensorByteLength: number;
  input: MLTensorLimits;
  constant: MLTensorLimits;
  output: MLTensorLimits;
}

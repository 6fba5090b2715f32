// The specification's dictionaries and typedefs, apart from those of operators and their limits.

import type { MLOperandDataType, MLPowerPreference } from "./generated/types.js";
import type { MLOperand } from "./operand.js";
import type { MLTensor } from "./tensor.js";

export type AllowSharedBufferSource = ArrayBufferLike | ArrayBufferView;
export type MLNumber = number | bigint;
export type MLNamedOperands = Record<string, MLOperand>;
export type MLNamedTensors = Record<string, MLTensor>;

export interface MLContextOptions {
  /** Default: `"default"`. */
  powerPreference?: MLPowerPreference;
  /** Whether to prefer a GPU to a software driver. Default: `true`. */
  accelerated?: boolean;
}

export interface MLContextLostInfo {
  message: string;
}

export interface MLOperandDescriptor {
  dataType: MLOperandDataType;
  shape: readonly number[];
}

export interface MLTensorDescriptor extends MLOperandDescriptor {
  /** Whether `readTensor()` takes it. Default: `false`. */
  readable?: boolean;
  /** Whether `writeTensor()` takes it. Default: `false`. */
  writable?: boolean;
}

/** A `GPUDevice`, in terms that need no declarations of WebGPU. */
export interface GPUDeviceLike {
  readonly queue: object;
  readonly lost: Promise<unknown>;
  createBuffer(descriptor: never): object;
}

// The addon, whose source is in native/. No function of it waits for a device.

import { createRequire } from "node:module";

import type { Descriptor } from "./descriptor.js";
import type { MLInputOperandLayout, MLOperandDataType, MLPowerPreference } from "./generated/types.js";

/** An object of the addon's, which is freed when it is released or collected. */
export interface Handle<Kind extends string> {
  readonly kind: Kind;
}

/** What the addon throws. */
export interface Failure extends Error {
  /** A `WNNStatus`, spelled as in webnn.json. */
  readonly status: string;
}

/** Keeps the process alive until it is called. It is never called if the context is released first. */
export type Answer<T> = (failure: Failure | undefined, result: T) => void;

export interface NativeOperand extends Descriptor {
  readonly handle: Handle<"operand">;
}

export interface Port extends Descriptor {
  readonly name: string;
}

export interface NativeGraph {
  readonly handle: Handle<"graph">;
  readonly inputs: readonly Port[];
  readonly outputs: readonly Port[];
}

export interface NativeLimits {
  readonly preferredInputLayout: MLInputOperandLayout;
  readonly maxTensorByteLength: number;
  readonly operands: readonly {
    /** Empty for the graph's own `input`, `constant` and `output`. */
    readonly operator: string;
    readonly operand: string;
    readonly dataTypes: readonly MLOperandDataType[];
    readonly minRank: number;
    readonly maxRank: number;
  }[];
}

/** A method of `DeviceCommands`, and its arguments. */
export type Command = readonly [string, ...unknown[]];

export interface DeviceDescription {
  readonly execute: (batch: readonly Command[]) => void;
  readonly adapterName: string;
  readonly isSoftware: boolean;
  readonly hasFloat16: boolean;
  readonly hasSubgroups: boolean;
  readonly subgroupMinSize: number | undefined;
  readonly subgroupMaxSize: number | undefined;
  readonly maxStorageBufferBindingSize: number;
  readonly maxBufferSize: number;
  readonly minBufferOffsetAlignment: number;
  readonly maxStorageBuffersPerShaderStage: number;
  readonly maxComputeWorkgroupStorageSize: number;
  readonly maxComputeInvocationsPerWorkgroup: number;
}

type Builder = Handle<"builder">;
type Context = Handle<"context">;
type Tensor = Handle<"tensor">;
type Named<Kind extends string> = readonly (readonly [string, { readonly handle: Handle<Kind> }])[];

/** The addon holds it until the context is destroyed, so it must not hold the context. */
export type LossListener = (message: string) => void;

interface Addon {
  readonly builder: {
    create(context: Context): Builder;
    input(builder: Builder, name: string, descriptor: Descriptor): NativeOperand;
    constant(builder: Builder, descriptor: Descriptor, bytes: Uint8Array): NativeOperand;
    constantScalar(builder: Builder, dataType: MLOperandDataType, value: number | bigint): NativeOperand;
    constantTensor(builder: Builder, tensor: Tensor): NativeOperand;
    build(builder: Builder, outputs: Named<"operand">, answer: Answer<NativeGraph>): void;
  };
  readonly context: {
    create(
      options: { powerPreference: MLPowerPreference; accelerated: boolean },
      onLost: LossListener,
      answer: Answer<Context>,
    ): void;
    createOnDevice(device: DeviceDescription, onLost: LossListener, answer: Answer<Context>): void;
    limits(context: Context): NativeLimits;
    /** The bytes of device memory that tensors and weights hold. */
    memoryUsage(context: Context, answer: Answer<number>): void;
    /** A failure loses the context. */
    dispatch(graph: Handle<"graph">, inputs: Named<"tensor">, outputs: Named<"tensor">): void;
    /** Answers a command for a GPUDevice. */
    reply(request: Handle<"request">, failure: string | undefined): void;
    /** Copies the result of a `read` command, before its reply. */
    fill(request: Handle<"request">, bytes: Uint8Array): void;
  };
  readonly lifetime: {
    /** Releasing a context destroys it. */
    release(handle: Handle<string>): void;
  };
  /** Each takes the converted arguments of the method of its name. */
  readonly operators: Record<
    string,
    (builder: Builder, ...values: unknown[]) => NativeOperand | NativeOperand[]
  >;
  readonly tensor: {
    create(context: Context, descriptor: Descriptor, answer: Answer<Tensor>): void;
    createConstant(context: Context, descriptor: Descriptor, bytes: Uint8Array, answer: Answer<Tensor>): void;
    /** Copies `bytes` at once. A failure loses the context. */
    write(tensor: Tensor, bytes: Uint8Array): void;
    /** Another thread fills `target`, so no script may reach it before the answer. */
    read(tensor: Tensor, target: Uint8Array, answer: Answer<undefined>): void;
    destroy(tensor: Tensor): void;
  };
}

function load(): Addon {
  const platform = `${process.platform}-${process.arch}`;
  try {
    return createRequire(import.meta.url)(`./${platform}/webnn.node`) as Addon;
  } catch (cause) {
    const remedy = "Pack it on a system like this one, with `make node-pack` in a checkout of libwebnn.";
    throw new Error(`libwebnn has no addon that loads on this ${platform} system. ${remedy}`, { cause });
  }
}

export const native = load();

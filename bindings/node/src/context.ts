import * as convert from "./convert.js";
import { byteLength, fittingBytes, operandDescriptor, tensorDescriptor } from "./descriptor.js";
import { attempt, invalidState } from "./errors.js";
import { graphs, requireFit, type MLGraph } from "./graph.js";
import { illegalConstructor, Interface, promising } from "./interface.js";
import type { MLOpSupportLimits } from "./limit-types.js";
import { supportLimits } from "./limits.js";
import { native, type Answer, type Handle } from "./native.js";
import {
  requireUsable,
  tensors,
  wrapTensor,
  type MLTensor,
  type Tensor,
  type TensorTraits,
} from "./tensor.js";
import type { Timeline } from "./timeline.js";
import type {
  AllowSharedBufferSource,
  MLContextLostInfo,
  MLNamedTensors,
  MLOperandDescriptor,
  MLTensorDescriptor,
} from "./types.js";

const namedTensors = convert.record(tensors.convert);

/** One device, on which writes, dispatches and reads take effect in the order of their calls. */
export class MLContext {
  declare private readonly brand: "MLContext";

  private constructor() {
    throw illegalConstructor("MLContext");
  }

  /** Queues a run of the graph. If the device then fails, the context is lost. */
  dispatch(graph: MLGraph, inputs: MLNamedTensors, outputs: MLNamedTensors): void {
    const timeline = contexts.self(this);
    const built = graphs.convert(graph, "dispatch: graph");
    const from = namedTensors(inputs, "dispatch: inputs");
    const to = namedTensors(outputs, "dispatch: outputs");

    if (built.timeline !== timeline) throw new TypeError("dispatch: the graph belongs to another context.");
    timeline.requireAlive("dispatch");
    if (built.isDestroyed) throw invalidState("dispatch: the graph is destroyed.");
    const seen = new Set<Tensor>();
    for (const [name, tensor] of [...from, ...to]) {
      const where = `dispatch: the tensor for ${JSON.stringify(name)}`;
      if (seen.has(tensor)) throw new TypeError(`${where} is given twice.`);
      seen.add(tensor);
      requireUsable(tensor, timeline, where);
    }
    requireFit(built, "input", from);
    requireFit(built, "output", to);
    attempt(() => native.context.dispatch(built.handle, [...from], [...to]));
  }

  /** A tensor of zeros. */
  createTensor(descriptor: MLTensorDescriptor): Promise<MLTensor> {
    return promising(() => {
      const timeline = contexts.self(this);
      const traits = { ...tensorDescriptor(descriptor, "createTensor: descriptor"), constant: false };
      timeline.requireAlive("createTensor");
      return allocate(timeline, traits, (answer) => native.tensor.create(timeline.handle, traits, answer));
    });
  }

  /** A tensor for `MLGraphBuilder.constant()`, which the graphs that are built from it share. */
  createConstantTensor(
    descriptor: MLOperandDescriptor,
    inputData: AllowSharedBufferSource,
  ): Promise<MLTensor> {
    return promising(() => {
      const timeline = contexts.self(this);
      const described = operandDescriptor(descriptor, "createConstantTensor: descriptor");
      const buffer = convert.buffer(inputData, "createConstantTensor: inputData");
      timeline.requireAlive("createConstantTensor");
      const bytes = fittingBytes("createConstantTensor", buffer, described);
      return allocate(
        timeline,
        { ...described, readable: false, writable: false, constant: true },
        (answer) => native.tensor.createConstant(timeline.handle, described, bytes, answer),
      );
    });
  }

  /** The contents of the tensor after all earlier work. */
  readTensor(tensor: MLTensor): Promise<ArrayBuffer>;
  readTensor(tensor: MLTensor, outputData: AllowSharedBufferSource): Promise<undefined>;
  readTensor(tensor: MLTensor, ...rest: unknown[]): Promise<ArrayBuffer | undefined> {
    return promising<ArrayBuffer | undefined>(() => {
      const timeline = contexts.self(this);
      const source = tensors.convert(tensor, "readTensor: tensor");
      const buffer = rest.length > 0 ? convert.buffer(rest[0], "readTensor: outputData") : undefined;
      requireUsable(source, timeline, "readTensor: the tensor");
      if (!source.readable) throw new TypeError("readTensor: the tensor was not created readable.");
      if (!buffer) return read(source, (bytes) => bytes.buffer);

      // Beyond the specification: onnxruntime-web reads every type into an Int8Array between its partitions.
      const isRaw = buffer.viewType === "Int8Array";
      const target = fittingBytes("readTensor", isRaw ? { bytes: buffer.bytes } : buffer, source);
      return read(source, (bytes) => {
        if (target.length === 0) throw new TypeError("readTensor: outputData was detached during the read.");
        target.set(bytes);
        return undefined;
      });
    });
  }

  /** Copies `inputData` before it returns, and queues the write. */
  writeTensor(tensor: MLTensor, inputData: AllowSharedBufferSource): void {
    const timeline = contexts.self(this);
    const target = tensors.convert(tensor, "writeTensor: tensor");
    const buffer = convert.buffer(inputData, "writeTensor: inputData");
    requireUsable(target, timeline, "writeTensor: the tensor");
    if (!target.writable) throw new TypeError("writeTensor: the tensor was not created writable.");
    const bytes = fittingBytes("writeTensor", buffer, target);
    attempt(() => native.tensor.write(target.handle, bytes));
  }

  opSupportLimits(): MLOpSupportLimits {
    return supportLimits(contexts.self(this).limits);
  }

  /** Loses the context: its pending promises are rejected, and all of its memory is freed. */
  destroy(): void {
    contexts.self(this).lose("destroy() was called");
  }

  /** The option from `createContext()`. */
  get accelerated(): boolean {
    return contexts.self(this).accelerated;
  }

  /** It does not keep the process alive. */
  get lost(): Promise<MLContextLostInfo> {
    return promising(() => contexts.self(this).lost);
  }
}

export const contexts = new Interface<MLContext, Timeline>(MLContext);

function allocate(
  timeline: Timeline,
  traits: TensorTraits,
  start: (answer: Answer<Handle<"tensor">>) => void,
): Promise<MLTensor> {
  return timeline.request("UnknownError", start, (handle) => wrapTensor(timeline, handle, traits));
}

function read<T>(tensor: Tensor, finish: (bytes: Uint8Array<ArrayBuffer>) => T): Promise<T> {
  const bytes = new Uint8Array(byteLength(tensor));
  const start = (answer: Answer<undefined>): void => native.tensor.read(tensor.handle, bytes, answer);
  return tensor.timeline.request("UnknownError", start, () => finish(bytes), tensor.pendingReads);
}

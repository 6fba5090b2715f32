import type { Descriptor } from "./descriptor.js";
import { attempt } from "./errors.js";
import type { MLOperandDataType } from "./generated/types.js";
import { illegalConstructor, Interface } from "./interface.js";
import { native, type Handle } from "./native.js";
import { rejectAll, type Pending, type Timeline } from "./timeline.js";

export interface TensorTraits extends Descriptor {
  readonly readable: boolean;
  readonly writable: boolean;
  readonly constant: boolean;
}

export interface Tensor extends TensorTraits {
  readonly timeline: Timeline;
  readonly handle: Handle<"tensor">;
  readonly pendingReads: Pending;
  isDestroyed: boolean;
}

/** Memory on the device of a context. `destroy()` frees it at once, and the garbage collector in the end. */
export class MLTensor {
  declare private readonly brand: "MLTensor";

  private constructor() {
    throw illegalConstructor("MLTensor");
  }

  get dataType(): MLOperandDataType {
    return tensors.self(this).dataType;
  }

  get shape(): readonly number[] {
    return tensors.self(this).shape;
  }

  get readable(): boolean {
    return tensors.self(this).readable;
  }

  get writable(): boolean {
    return tensors.self(this).writable;
  }

  get constant(): boolean {
    return tensors.self(this).constant;
  }

  /** Rejects the pending reads. Work that was dispatched earlier still runs. */
  destroy(): void {
    const tensor = tensors.self(this);
    if (tensor.isDestroyed) return;
    tensor.isDestroyed = true;
    rejectAll(tensor.pendingReads, "readTensor: the tensor was destroyed before the read had finished.");
    attempt(() => native.tensor.destroy(tensor.handle));
  }
}

export const tensors = new Interface<MLTensor, Tensor>(MLTensor);

export function wrapTensor(timeline: Timeline, handle: Handle<"tensor">, traits: TensorTraits): MLTensor {
  Object.freeze(traits.shape);
  return tensors.wrap({ ...traits, timeline, handle, pendingReads: new Set(), isDestroyed: false });
}

/** The first steps of every method that takes a tensor. Losing a context destroys its tensors. */
export function requireUsable(tensor: Tensor, timeline: Timeline, where: string): void {
  if (tensor.timeline !== timeline) throw new TypeError(`${where} belongs to another context.`);
  if (timeline.isLost) throw new TypeError(`${where} was destroyed when its context was lost.`);
  if (tensor.isDestroyed) throw new TypeError(`${where} is destroyed.`);
}

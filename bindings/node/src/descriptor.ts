// Data types and shapes, and the buffers that fit them.

import * as convert from "./convert.js";
import { operandDataType } from "./generated/enums.js";
import type { MLOperandDataType } from "./generated/types.js";

export interface Descriptor {
  readonly dataType: MLOperandDataType;
  readonly shape: readonly number[];
}

export const operandDescriptor = convert.dictionary({
  dataType: convert.required(operandDataType),
  shape: convert.required(convert.sequence(convert.unsignedLong)),
});

export const tensorDescriptor = convert.dictionary(
  { readable: convert.optional(convert.boolean, false), writable: convert.optional(convert.boolean, false) },
  operandDescriptor,
);

/** A Uint8Array suits every type too. Uint16Array holds the bits of float16, as the specification allows. */
const ELEMENTS: Record<MLOperandDataType, { bits: number; views: readonly string[] }> = {
  float32: { bits: 32, views: ["Float32Array"] },
  float16: { bits: 16, views: ["Float16Array", "Uint16Array"] },
  int32: { bits: 32, views: ["Int32Array"] },
  uint32: { bits: 32, views: ["Uint32Array"] },
  int64: { bits: 64, views: ["BigInt64Array"] },
  uint64: { bits: 64, views: ["BigUint64Array"] },
  int8: { bits: 8, views: ["Int8Array"] },
  uint8: { bits: 8, views: [] },
  int4: { bits: 4, views: [] },
  uint4: { bits: 4, views: [] },
};

export function byteLength({ dataType, shape }: Descriptor): number {
  return Math.ceil(shape.reduce((bits, size) => bits * size, ELEMENTS[dataType].bits) / 8);
}

export function describe({ dataType, shape }: Descriptor): string {
  return `${dataType}[${shape.join(", ")}]`;
}

export function areEqual(a: Descriptor, b: Descriptor): boolean {
  const isSameRank = a.shape.length === b.shape.length;
  return a.dataType === b.dataType && isSameRank && a.shape.every((size, axis) => size === b.shape[axis]);
}

/** The specification's "validate buffer with descriptor". It gives the bytes. */
export function fittingBytes(
  method: string,
  buffer: convert.SourceBytes,
  descriptor: Descriptor,
): Uint8Array {
  const { bytes, viewType } = buffer;
  const needed = byteLength(descriptor);
  if (bytes.length !== needed) {
    const problem = `${describe(descriptor)} has ${needed} bytes, but the buffer has ${bytes.length}`;
    throw new TypeError(`${method}: ${problem}.`);
  }
  const views = [...ELEMENTS[descriptor.dataType].views, "Uint8Array"];
  if (viewType !== undefined && !views.includes(viewType)) {
    throw new TypeError(
      `${method}: a view of ${descriptor.dataType} is ${views.join(" or ")}, not ${viewType}.`,
    );
  }
  return bytes;
}

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";

import { MLGraphBuilder } from "libwebnn";

export const PACKAGE = fileURLToPath(new URL("..", import.meta.url));

export const float32 = (...shape) => ({ dataType: "float32", shape });
export const invalidState = { name: "InvalidStateError", constructor: DOMException };

export async function tensorOf(context, descriptor, data) {
  const tensor = await context.createTensor({ ...descriptor, readable: true, writable: true });
  if (data) context.writeTensor(tensor, data);
  return tensor;
}

/** Builds `y = define(builder, x)`, with a tensor for each of the two. */
export async function prepare(context, descriptor, define) {
  const builder = new MLGraphBuilder(context);
  const output = await define(builder, builder.input("x", descriptor));
  const graph = await builder.build({ y: output });
  const x = await tensorOf(context, descriptor);
  const y = await tensorOf(context, { dataType: output.dataType, shape: output.shape });
  return { graph, x, y, run: () => context.dispatch(graph, { x }, { y }) };
}

/** The bytes of `define(builder, x)` for one `x`. */
export async function compute(context, descriptor, data, define) {
  const { x, y, run } = await prepare(context, descriptor, define);
  context.writeTensor(x, data);
  run();
  return context.readTensor(y);
}

/** A chain of products with the identity, which keeps a device busy and gives back its input. */
export function prepareBusywork(context, size, products) {
  const identity = new Float32Array(size * size).map((_, index) => Number(index % (size + 1) === 0));
  return prepare(context, float32(size, size), (builder, x) => {
    const weights = builder.constant(float32(size, size), identity);
    return Array.from({ length: products }).reduce((y) => builder.matmul(y, weights), x);
  });
}

/** Runs a program to its end. The timeout only turns a hang into a failure. */
export function execute(file, args, options = {}) {
  return new Promise((resolve) => {
    const child = execFile(file, args, { cwd: PACKAGE, timeout: 300_000, ...options }, (_, stdout, stderr) =>
      resolve({ status: child.signalCode ?? child.exitCode, stdout, stderr }),
    );
  });
}

/** The output of a program that must succeed. */
export async function outputOf(file, args, options) {
  const { status, stdout, stderr } = await execute(file, args, options);
  assert.equal(status, 0, stdout + stderr);
  return stdout.trim();
}

/** Collects garbage and lets the finalizers run, until `isDone` or for at most 200 rounds. */
export async function collectUntil(isDone) {
  setFlagsFromString("--expose-gc");
  const collect = runInNewContext("gc");
  for (let round = 0; round < 200; round++) {
    // A WeakRef holds its target for the rest of the turn in which it was looked at.
    await setTimeout(5);
    collect();
    await setTimeout(5);
    if (await isDone()) return;
  }
  assert.fail("the garbage was not collected");
}

/** A device of npm's `webgpu`. The result holds the `GPU` too, without which Dawn would go. */
export async function openDevice(wanted = []) {
  const { create, globals } = await import("webgpu");
  const gpu = create([]);
  const adapter = await gpu.requestAdapter();
  assert.ok(adapter, "Dawn finds no adapter. It refuses old versions of lavapipe, so use `make node-test`.");
  const device = await adapter.requestDevice({
    requiredFeatures: wanted.filter((it) => adapter.features.has(it)),
  });
  return { gpu, device, globals };
}

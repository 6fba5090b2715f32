// createContext(gpuDevice), on Dawn.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { setTimeout } from "node:timers/promises";

import { ml } from "libwebnn";

import {
  collectUntil,
  compute,
  float32,
  invalidState,
  openDevice,
  outputOf,
  prepare,
  prepareBusywork,
  tensorOf,
} from "./helpers.js";

async function openShared(t, features) {
  const opened = await openDevice(features);
  t.after(() => opened.device.destroy());
  return { ...opened, context: await ml.createContext(opened.device) };
}

/** Replaces a method of `object` alone. */
function intercept(object, name, replacement) {
  const original = object[name].bind(object);
  Object.defineProperty(object, name, { value: (...values) => replacement(original, ...values) });
}

for (const features of [[], ["shader-f16", "subgroups"]]) {
  test(`a network gives the results of the library's own device, with features [${features}]`, async (t) => {
    const { device, context } = await openShared(t, features);
    let pipelines = 0;
    intercept(
      device,
      "createComputePipelineAsync",
      (create, descriptor) => (pipelines++, create(descriptor)),
    );
    const wave = (length) => Float32Array.from({ length }, (_, index) => Math.round(Math.sin(index) * 3));
    const network = (builder, x) => {
      const constant = (...shape) => builder.constant(float32(...shape), wave(shape.reduce((a, b) => a * b)));
      const image = builder.maxPool2d(
        builder.relu(builder.conv2d(x, constant(8, 3, 3, 3), { strides: [2, 2] })),
      );
      const half = builder.cast(builder.reshape(image, [1, 8]), "float16");
      return builder.matmul(builder.cast(half, "float32"), constant(8, 5));
    };
    const run = async (on) => new Float32Array(await compute(on, float32(1, 3, 9, 9), wave(243), network));
    const expected = await run(await ml.createContext());
    assert.ok(expected.some((value) => value !== 0));
    assert.deepEqual(await run(context), expected);
    assert.ok(pipelines > 0);
    assert.equal(context.accelerated, true);
    assert.equal(context.opSupportLimits().maxTensorByteLength, device.limits.maxStorageBufferBindingSize);
  });
}

test("sizes that are no multiple of four bytes, and more dispatches than the queue holds", async (t) => {
  const { context } = await openShared(t);
  const bytes = { dataType: "uint8", shape: [7] };
  const { x, y, run } = await prepare(context, bytes, (builder, x) => builder.add(x, x));
  const reads = Array.from({ length: 100 }, (_, round) => {
    context.writeTensor(x, new Uint8Array(7).fill(round));
    run();
    return context.readTensor(y);
  });
  for (const [round, result] of (await Promise.all(reads)).entries()) {
    assert.deepEqual(new Uint8Array(result), new Uint8Array(7).fill(2 * round));
  }
});

test("the program's errors stay its own while the library works", async (t) => {
  const { device, context } = await openShared(t);
  let isDone = false;
  const work = compute(context, float32(2), Float32Array.of(1, -2), (builder, x) => builder.abs(x));
  void work.finally(() => (isDone = true));
  do {
    device.pushErrorScope("validation");
    await new Promise(setImmediate);
    device.createBuffer({ size: 4, usage: 0 });
    assert.match((await device.popErrorScope()).message, /usage/i);
  } while (!isDone);
  assert.deepEqual(new Float32Array(await work), Float32Array.of(1, 2));
});

test("a shader that the device refuses fails only its build", async (t) => {
  const { device, context } = await openShared(t);
  let isBroken = true;
  intercept(device, "createShaderModule", (create, given) => create(isBroken ? { code: "nonsense" } : given));
  const negate = () => compute(context, float32(1), Float32Array.of(3), (builder, x) => builder.neg(x));
  await assert.rejects(negate(), { name: "OperationError", message: /nonsense/ });
  isBroken = false;
  assert.deepEqual(new Float32Array(await negate()), Float32Array.of(-3));
});

test("an exception from the device loses the context before a read can succeed", async (t) => {
  const { device, context } = await openShared(t);
  const tensor = await tensorOf(context, float32(1));
  intercept(device.queue, "writeBuffer", () => assert.fail("no room"));
  // WebGPU may settle its promises in any order.
  intercept(device, "popErrorScope", (pop) => pop().then((error) => setTimeout(100, error)));
  context.writeTensor(tensor, Float32Array.of(1));
  await assert.rejects(context.readTensor(tensor), { message: /no room/ });
  assert.match((await context.lost).message, /no room/);
});

test("destroying the device loses the context", async (t) => {
  const { device, context } = await openShared(t);
  const { y, run } = await prepareBusywork(context, 64, 2);
  run();
  const read = context.readTensor(y);
  device.destroy();
  await assert.rejects(read, invalidState);
  assert.match((await context.lost).message, /destroyed/);
  assert.match((await (await ml.createContext(device)).lost).message, /destroyed/);
});

test("the device's buffers are destroyed with their tensors, and it outlives its contexts", async (t) => {
  const { device, context } = await openShared(t);
  const live = new Set();
  intercept(device, "createBuffer", (create, descriptor) => {
    const buffer = create(descriptor);
    if (descriptor.size === 4000) live.add(buffer);
    intercept(buffer, "destroy", (destroy) => (live.delete(buffer), destroy()));
    return buffer;
  });
  const kept = [];
  for (let count = 0; count < 3; count++) kept.push(await context.createTensor(float32(1000)));
  assert.equal(live.size, 3);
  kept.pop();
  await collectUntil(() => live.size === 2);
  kept[1].destroy();
  await collectUntil(() => live.size === 1);
  context.destroy();
  await collectUntil(() => live.size === 0);
  assert.equal(kept.length, 2);

  const next = await ml.createContext(device);
  const tensor = await tensorOf(next, float32(1), Float32Array.of(5));
  assert.deepEqual(new Float32Array(await next.readTensor(tensor)), Float32Array.of(5));
});

test("the manual's context survives the garbage collector, and lets the process exit", async () => {
  const manual = readFileSync(new URL("../../../docs/node.md", import.meta.url), "utf8");
  const [, example] = /## On your WebGPU device.*?```js\n(.*?)```/s.exec(manual);
  // This runs once the module has ended, when only the variables that it names are left.
  const later = `setTimeout(async () => {
    const { collectUntil, float32, tensorOf } = await import("./tests/helpers.js");
    let rounds = 0;
    await collectUntil(() => ++rounds === 3);
    const tensor = await tensorOf(context, float32(1), Float32Array.of(5));
    console.log(new Float32Array(await context.readTensor(tensor)).join());
  });`;
  assert.equal(await outputOf(process.execPath, ["--input-type=module", "--eval", example + later]), "5");
});

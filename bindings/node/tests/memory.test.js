// The garbage collector frees what a program drops.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";

import { ml } from "libwebnn";

import { contexts } from "../dist/context.js";
import { native } from "../dist/native.js";
import { collectUntil, float32, prepareBusywork, tensorOf } from "./helpers.js";

const MIB = 2 ** 20;

function deviceBytes(context) {
  return new Promise((resolve) => {
    native.context.memoryUsage(contexts.self(context).handle, (_, bytes) => resolve(bytes));
  });
}

test("tensors and graphs that are dropped give back their device memory", async () => {
  const context = await ml.createContext();
  const kept = [await prepareBusywork(context, 512, 1)];
  kept[0].run();
  assert.ok((await deviceBytes(context)) >= 3 * MIB);
  kept.pop();
  await collectUntil(async () => (await deviceBytes(context)) === 0);
});

test("device memory itself sets the collector off", async () => {
  const context = await ml.createContext();
  let most = 0;
  for (let count = 0; count < 256; count++) {
    await context.createTensor(float32(2 * MIB));
    most = Math.max(most, await deviceBytes(context));
  }
  assert.ok(most < 1024 * MIB, `${most / MIB} of 2048 MiB were held at once`);
});

test("a pending read keeps its tensor and its context", async () => {
  const start = async () => {
    const context = await ml.createContext();
    const { x, y, run } = await prepareBusywork(context, 128, 8);
    context.writeTensor(x, new Float32Array(128 * 128).fill(2));
    for (let count = 0; count < 20; count++) run();
    return { reading: context.readTensor(y) };
  };
  const { reading } = await start();
  let result;
  void reading.then((bytes) => (result = bytes));
  await collectUntil(() => true);
  await reading;
  assert.ok(new Float32Array(result).every((value) => value === 2));
});

test("contexts that are dropped end their threads", { skip: process.platform !== "linux" }, async () => {
  const threads = () => readdirSync("/proc/self/task").length;
  let rounds = 0;
  await collectUntil(() => ++rounds === 20);
  const before = threads();
  const tensors = [];
  const open = async () => {
    const context = await ml.createContext();
    void context.lost;
    tensors.push(await tensorOf(context, float32(1)));
    await context.readTensor(tensors.at(-1));
  };
  for (let count = 0; count < 8; count++) await open();
  assert.ok(threads() >= before + 8);
  tensors.length = 0;
  await collectUntil(() => threads() <= before);
});

import assert from "node:assert/strict";
import { test } from "node:test";
import { runInNewContext } from "node:vm";

import { ml, MLGraphBuilder, MLTensor } from "libwebnn";

import { execute, float32, invalidState, prepare, prepareBusywork, tensorOf } from "./helpers.js";

const context = await ml.createContext();
const read = async (tensor) => [...new Float32Array(await context.readTensor(tensor))];
const double = (builder, x) => builder.add(x, x);

test("createContext() converts its options", async () => {
  assert.equal(context.accelerated, true);
  assert.equal((await ml.createContext({ accelerated: 0, deviceType: "unknown" })).accelerated, false);
  await assert.rejects(ml.createContext({ powerPreference: "auto" }), TypeError);
  await assert.rejects(ml.createContext("gpu"), TypeError);
});

test(
  "with no driver, createContext() says what to install",
  { skip: process.platform !== "linux" },
  async () => {
    const program = `import { ml } from "libwebnn"; await ml.createContext();`;
    const env = { ...process.env, VK_DRIVER_FILES: "/dev/null" };
    const { status, stderr } = await execute(process.execPath, ["--input-type=module", "--eval", program], {
      env,
    });
    assert.equal(status, 1);
    assert.match(stderr, /NotSupportedError.*install a Vulkan/);
  },
);

test("a new tensor has its descriptor and holds zeros", async () => {
  const tensor = await context.createTensor({ ...float32(2, 1), readable: true });
  const { dataType, shape, readable, writable, constant } = tensor;
  assert.ok(tensor instanceof MLTensor && Object.isFrozen(shape));
  assert.deepEqual([dataType, shape, readable, writable, constant], ["float32", [2, 1], true, false, false]);
  assert.deepEqual(await read(tensor), [0, 0]);
  const tooLarge = float32(context.opSupportLimits().maxTensorByteLength / 4 + 1);
  for (const descriptor of [undefined, { shape: [1] }, float32(0), float32(-1), tooLarge]) {
    await assert.rejects(context.createTensor(descriptor), TypeError);
  }
});

test("a message names the method, and not the library's C function", async () => {
  await assert.rejects(context.createTensor(float32(0)), { message: /^createTensor: / });
  await assert.rejects(context.createConstantTensor(float32(0), new Float32Array(0)), {
    message: /^createConstantTensor: /,
  });
});

test("writes, dispatches and reads keep their order, and a write copies at once", async () => {
  const { x, y, run } = await prepare(context, float32(1), double);
  const data = new Float32Array(1);
  const reads = Array.from({ length: 500 }, (_, round) => {
    data[0] = round;
    context.writeTensor(x, data);
    run();
    return read(y);
  });
  assert.deepEqual(
    await Promise.all(reads),
    reads.map((_, round) => [2 * round]),
  );
});

test("a buffer must have the tensor's size and type", async () => {
  const tensor = await tensorOf(context, float32(2));
  const detached = new ArrayBuffer(8);
  structuredClone(detached, { transfer: [detached] });
  const resizable = new ArrayBuffer(8, { maxByteLength: 16 });
  const misfits = [
    new Float32Array(1),
    new Float32Array(3),
    new Int32Array(2),
    new DataView(new ArrayBuffer(8)),
  ];
  for (const buffer of [...misfits, detached, resizable, [0, 0], undefined]) {
    assert.throws(() => context.writeTensor(tensor, buffer), TypeError);
    await assert.rejects(context.readTensor(tensor, buffer), TypeError);
    await assert.rejects(context.createConstantTensor(float32(2), buffer), TypeError);
  }
  context.writeTensor(tensor, runInNewContext("Float32Array.of(1, 2)"));
  const shared = new SharedArrayBuffer(16);
  assert.equal(await context.readTensor(tensor, new Uint8Array(shared, 4, 8)), undefined);
  assert.deepEqual([...new Float32Array(shared)], [0, 1, 2, 0]);
});

test("a view gives its own bytes, whatever its subclass says of them", async () => {
  class Shifted extends Float32Array {
    get byteOffset() {
      return 4;
    }
  }
  const memory = Float32Array.of(1, 2, 3);
  const view = new Shifted(memory.buffer, 0, 2);
  assert.deepEqual(await read(await tensorOf(context, float32(2), view)), [1, 2]);
  await context.readTensor(await tensorOf(context, float32(2)), view);
  assert.deepEqual([...memory], [0, 0, 3]);
});

test("a read fills an Int8Array whatever the type, as onnxruntime-web expects", async () => {
  const tensor = await tensorOf(context, float32(1), Float32Array.of(-2));
  const target = new Int8Array(4);
  await context.readTensor(tensor, target);
  assert.equal(new Float32Array(target.buffer)[0], -2);
});

test("a read's result can be transferred, and its target detached meanwhile", async () => {
  const tensor = await tensorOf(context, float32(1), Float32Array.of(9));
  const result = await context.readTensor(tensor);
  assert.equal(new Float32Array(structuredClone(result, { transfer: [result] }))[0], 9);
  assert.equal(result.byteLength, 0);

  const target = new ArrayBuffer(4);
  const reading = context.readTensor(tensor, target);
  const moved = structuredClone(target, { transfer: [target] });
  await assert.rejects(reading, { name: "TypeError", message: /detached/ });
  assert.equal(new Float32Array(moved)[0], 0);
});

test("a tensor is read and written only as it was created, and on its own context", async () => {
  const foreign = await tensorOf(await ml.createContext(), float32(1));
  for (const tensor of [await context.createTensor(float32(1)), foreign]) {
    assert.throws(() => context.writeTensor(tensor, new Float32Array(1)), TypeError);
    await assert.rejects(context.readTensor(tensor), TypeError);
  }
});

test("dispatch() refuses at once what does not fit the graph", async () => {
  const { graph, x, y, run } = await prepare(context, float32(1), double);
  const other = await prepare(await ml.createContext(), float32(1), double);
  const destroyed = await tensorOf(context, float32(1));
  destroyed.destroy();
  for (const [inputs, message] of [
    [{}, /has no tensor/],
    [{ x, z: await tensorOf(context, float32(1)) }, /not among/],
    [{ x: y }, /twice/],
    [{ x: other.x }, /another context/],
    [{ x: destroyed }, /destroyed/],
    [{ x: await tensorOf(context, float32(1, 1)) }, /float32\[1\], but its tensor is float32\[1, 1\]/],
    [{ x: await context.createConstantTensor(float32(1), new Float32Array(1)) }, /constant/],
  ]) {
    assert.throws(() => context.dispatch(graph, inputs, { y }), { name: "TypeError", message });
  }
  assert.throws(() => context.dispatch(other.graph, { x }, { y }), TypeError);

  context.writeTensor(x, Float32Array.of(4));
  run();
  graph.destroy();
  x.destroy();
  assert.throws(run, invalidState);
  assert.deepEqual(await read(y), [8]);
});

test("destroying a tensor rejects its pending reads alone", async () => {
  const tensors = [
    await tensorOf(context, float32(1)),
    await tensorOf(context, float32(1), Float32Array.of(1)),
  ];
  const reads = tensors.map(read);
  tensors[0].destroy();
  tensors[0].destroy();
  await assert.rejects(reads[0], invalidState);
  assert.deepEqual(await reads[1], [1]);
  await assert.rejects(read(tensors[0]), TypeError);
});

test("destroying a context rejects all that is pending, and what follows", async () => {
  const doomed = await ml.createContext();
  const { y, run } = await prepareBusywork(doomed, 64, 2);
  const builder = new MLGraphBuilder(doomed);
  run();
  const pending = [
    doomed.readTensor(y),
    doomed.createTensor(float32(1)),
    builder.build({ y: builder.erf(builder.input("x", float32(9))) }),
  ];
  doomed.destroy();
  doomed.destroy();
  await Promise.all(
    [...pending, doomed.createTensor(float32(1))].map((it) => assert.rejects(it, invalidState)),
  );
  assert.equal(doomed.lost, doomed.lost);
  assert.match((await doomed.lost).message, /destroy/);
  assert.throws(run, invalidState);
  assert.throws(() => new MLGraphBuilder(doomed), invalidState);
  y.destroy();
  assert.equal(doomed.opSupportLimits().preferredInputLayout, "nchw");
});

test("the event loop turns while the device works through more than its queue holds", async () => {
  const size = 128;
  const { x, y, run } = await prepareBusywork(context, size, 8);
  context.writeTensor(x, new Float32Array(size * size).fill(3));
  // Had a dispatch waited for room in the queue, nearly all of these reads would be done by the first turn.
  let finished = 0;
  const reads = Array.from({ length: 200 }, () => (run(), context.readTensor(y).finally(() => finished++)));
  const seen = new Set();
  while (finished < reads.length) {
    await new Promise(setImmediate);
    seen.add(finished);
  }
  assert.ok(seen.size > 10, `the loop saw only ${[...seen]}`);
  assert.ok(new Float32Array(await reads.at(-1)).every((value) => value === 3));
});

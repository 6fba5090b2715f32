import assert from "node:assert/strict";
import { test } from "node:test";

import { ml, MLGraphBuilder } from "libwebnn";

import { collectUntil, compute, float32, invalidState, tensorOf } from "./helpers.js";

const context = await ml.createContext();
const floats = async (descriptor, values, define) => [
  ...new Float32Array(await compute(context, descriptor, Float32Array.from(values), define)),
];

test("options of every kind reach the operators", async () => {
  const image = [1, 2, 3, 4, 5, 6, 7, 8, 9];
  const convolve = (builder, x) =>
    builder.conv2d(x, builder.constant(float32(2, 2, 1, 1), Float32Array.of(1, 0, 0, 1)), {
      bias: builder.constant(float32(1), Float32Array.of(100)),
      padding: Uint32Array.of(0, 1, 0, 1),
      strides: [2, 2].values(),
      inputLayout: "nhwc",
      filterLayout: "hwio",
    });
  assert.deepEqual(await floats(float32(1, 3, 3, 1), image, convolve), [106, 103, 107, 109]);
  const lower = (builder, x) => builder.triangular(x, { upper: false, diagonal: -1 });
  assert.deepEqual(await floats(float32(3, 3), image, lower), [0, 0, 0, 4, 0, 0, 7, 8, 0]);
  const line = (builder, x) => builder.linear(x, { alpha: 0.5, beta: "2" });
  assert.deepEqual(await floats(float32(2), [2, 6], line), [3, 5]);
  const enlarge = (builder, x) => builder.resample2d(x, { scales: [1, 2] });
  assert.deepEqual(await floats(float32(1, 1, 1, 2), [3, 4], enlarge), [3, 3, 4, 4]);
});

test("an empty sequence is not an absent one", () => {
  const builder = new MLGraphBuilder(context);
  const x = builder.input("x", float32(2, 3));
  assert.deepEqual(builder.reduceSum(x).shape, []);
  assert.deepEqual(builder.reduceSum(x, { axes: [] }).shape, [2, 3]);
  assert.throws(() => builder.split(x, []), TypeError);
});

test("split takes a count or sizes, and concat a list", async () => {
  const rotate = (splits) => (builder, x) => builder.concat(builder.split(x, splits).reverse(), 0);
  assert.deepEqual(await floats(float32(4), [1, 2, 3, 4], rotate(2)), [3, 4, 1, 2]);
  assert.deepEqual(await floats(float32(4), [1, 2, 3, 4], rotate([1, 3])), [2, 3, 4, 1]);
});

test("an MLNumber keeps all 64 bits, and is clamped beyond them", async () => {
  for (const [dataType, View, value, expected] of [
    ["int64", BigInt64Array, -(2n ** 63n) + 1n, -(2n ** 63n) + 1n],
    ["uint64", BigUint64Array, 2n ** 64n - 2n, 2n ** 64n - 2n],
    ["uint64", BigUint64Array, { valueOf: () => 2n ** 53n + 1n }, 2n ** 53n + 1n],
    ["uint64", BigUint64Array, 2n ** 64n + 5n, 2n ** 64n - 1n],
    ["int8", Int8Array, -(2n ** 2000n), -128],
    ["float32", Float32Array, 2n ** 100n, 2 ** 100],
  ]) {
    const add = (builder, x) => builder.add(x, builder.constant(dataType, value));
    assert.equal(new View(await compute(context, { dataType, shape: [] }, new View(1), add))[0], expected);
  }
});

test("a constant is a copy, of the viewed bytes alone", async () => {
  const memory = new Float32Array(new SharedArrayBuffer(16)).fill(7, 1, 3);
  const add = (builder, x) => {
    const constant = builder.constant(float32(2), memory.subarray(1, 3));
    memory.fill(0);
    return builder.add(x, constant);
  };
  assert.deepEqual(await floats(float32(2), [1, 2], add), [8, 9]);
});

test("int4 weights are packed two to a byte", async () => {
  const scale = (builder, x) => {
    const int4 = (shape, ...bytes) => builder.constant({ dataType: "int4", shape }, Uint8Array.from(bytes));
    return builder.dequantizeLinear(int4([3], 0xf1, 0x07), x, int4([1], 0));
  };
  assert.deepEqual(await floats(float32(1), [2], scale), [2, -2, 14]);
});

test("a constant tensor may be collected before the build, and destroyed as soon as that is called", async () => {
  const builder = new MLGraphBuilder(context);
  const create = (value) => context.createConstantTensor(float32(1), Float32Array.of(value));
  const tensor = await create(3);
  const [dropped, four] = await create(4).then((other) => [new WeakRef(other), builder.constant(other)]);
  const y = builder.mul(builder.constant(tensor), four);
  await collectUntil(() => !dropped.deref());
  const building = builder.build({ y });
  tensor.destroy();

  const output = await tensorOf(context, float32(1));
  context.dispatch(await building, {}, { y: output });
  assert.deepEqual(new Float32Array(await context.readTensor(output)), Float32Array.of(12));
  assert.throws(() => new MLGraphBuilder(context).constant(tensor), /destroyed/);
  assert.throws(() => new MLGraphBuilder(context).constant(output), /createConstantTensor/);
});

test("a refused call names its label, and leaves the builder usable", async () => {
  const builder = new MLGraphBuilder(context);
  const x = builder.input("x", float32(2));
  const other = new MLGraphBuilder(context);
  const foreign = other.relu(other.input("x", float32(2)));
  assert.throws(() => builder.reshape(x, [3], { label: "größe" }), {
    constructor: TypeError,
    message: /\[größe\]/,
  });
  assert.throws(() => builder.add(x, foreign), TypeError);
  assert.throws(() => builder.input("x", float32(2)), TypeError);
  assert.throws(() => builder.input("z", float32(0)), TypeError);
  assert.throws(() => builder.constant(float32(1), new Int32Array(1)), /Int32Array/);
  assert.throws(() => builder.constant(float32(1), undefined), TypeError);
  const y = builder.relu(x);
  for (const outputs of [undefined, {}, { "": y }, { x }, { foreign }, { y: 1 }, { [Symbol()]: y }]) {
    await assert.rejects(builder.build(outputs), TypeError);
  }

  const building = builder.build({ y });
  assert.throws(() => builder.relu(x), invalidState);
  assert.throws(() => builder.constant("int8", 1), invalidState);
  await assert.rejects(builder.build({ y }), invalidState);
  await building;
  assert.ok(Object.isFrozen(y.shape) && y.shape === y.shape);
});

test("a label's control characters are escaped in a message", () => {
  const builder = new MLGraphBuilder(context);
  const x = builder.input("x", float32(2));
  assert.throws(() => builder.reshape(x, [3], { label: "a\u202eb\u2066c\x1b[2J" }), {
    message: /\[a\\u\{202e\}b\\u\{2066\}c\\u\{1b\}\[2J\]/,
  });
});

test("names are any strings", async () => {
  const builder = new MLGraphBuilder(context);
  const graph = await builder.build({ ["__proto__"]: builder.neg(builder.input("a\0\ud800", float32(1))) });
  const [x, y] = [
    await tensorOf(context, float32(1), Float32Array.of(2)),
    await tensorOf(context, float32(1)),
  ];
  context.dispatch(graph, { "a\0\ufffd": x }, { ["__proto__"]: y });
  assert.deepEqual(new Float32Array(await context.readTensor(y)), Float32Array.of(-2));
});

test("a getter that destroys the context in the middle of a call is harmless", async () => {
  const doomed = await ml.createContext();
  const builder = new MLGraphBuilder(doomed);
  const x = builder.input("x", float32(1));
  const options = {
    get alpha() {
      doomed.destroy();
      return 1;
    },
  };
  assert.throws(() => builder.elu(x, options), invalidState);
});

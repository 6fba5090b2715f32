// onnxruntime-web, as npm has it, with its WebNN provider against its own WebAssembly kernels.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setFlagsFromString } from "node:v8";

import "libwebnn/global";
import * as ort from "onnxruntime-web/all";

// V8 would spend a minute on optimising ONNX Runtime's WebAssembly.
setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");
ort.env.wasm.numThreads = 1;
ort.env.logLevel = "error";

function load(name) {
  assert.ok(process.env.WEBNN_MODELS, "WEBNN_MODELS must name the folder that tools/models.py has filled");
  return readFileSync(join(process.env.WEBNN_MODELS, `${name}.onnx`));
}

async function runAll(model, provider, feeds, options) {
  const session = await ort.InferenceSession.create(model, { executionProviders: [provider], ...options });
  const outputs = [];
  for (const feed of feeds) outputs.push((await session.run(feed))[session.outputNames[0]]);
  await session.release();
  return outputs;
}

/** Gives the number of calls of each of `methods` that ONNX Runtime made of the builder. */
async function compare(t, name, feeds, methods, options) {
  const model = load(name);
  const spies = methods.map((method) => t.mock.method(MLGraphBuilder.prototype, method));
  const dispatch = t.mock.method(MLContext.prototype, "dispatch");
  const actual = await runAll(model, { name: "webnn", deviceType: "gpu" }, feeds, options);
  assert.equal(dispatch.mock.callCount(), feeds.length, "the model is one graph");

  const expected = await runAll(model, "wasm", feeds, options);
  for (const [run, { dims, data }] of expected.entries()) {
    assert.deepEqual(actual[run].dims, dims);
    const worst = data.reduce(
      (most, value, index) => Math.max(most, Math.abs(value - actual[run].data[index])),
      0,
    );
    t.diagnostic(`run ${run} differs by at most ${worst}`);
    assert.ok(worst < 1e-4, `run ${run} differs by ${worst}`);
  }
  return spies.map((spy) => spy.mock.callCount());
}

test("ResNet-18", async (t) => {
  const feeds = [0.37, 0.011].map((frequency) => {
    const pixels = Float32Array.from({ length: 3 * 224 * 224 }, (_, index) => Math.sin(index * frequency));
    return { input: new ort.Tensor(pixels, [1, 3, 224, 224]) };
  });
  assert.deepEqual(await compare(t, "resnet18", feeds, ["conv2d", "gemm"]), [20, 1]);
});

test("MiniLM", async (t) => {
  const length = 32;
  const row = (item) =>
    new ort.Tensor(
      BigInt64Array.from({ length }, (_, at) => BigInt(item(at))),
      [1, length],
    );
  const feeds = [length, 9].map((used) => ({
    input_ids: row((at) => (at < used ? 1000 + ((at * 7919) % 20000) : 0)),
    attention_mask: row((at) => at < used),
    token_type_ids: row(() => 0),
  }));
  const options = { freeDimensionOverrides: { batch_size: 1, sequence_length: length } };
  // Each of the six layers has six projections, and the two products of attention.
  assert.deepEqual(await compare(t, "minilm", feeds, ["gemm", "matmul"], options), [36, 12]);
});

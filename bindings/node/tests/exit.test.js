// However a process or a worker ends, and whatever its context is doing, it neither hangs nor crashes.

import assert from "node:assert/strict";
import { once } from "node:events";
import { describe, test } from "node:test";
import { Worker } from "node:worker_threads";

import { execute, outputOf } from "./helpers.js";

const STATUSES = { return: 0, exit: 7, throw: 1 };
const WORKER_STATUSES = {
  "worker-return": 0,
  "worker-exit": 0,
  "worker-terminate": 0,
  "worker-main-exit": 7,
};

function check(device, state, end, expected) {
  test(`${device} device, ${state}, ${end}`, async () => {
    const { status, stdout, stderr } = await execute(process.execPath, [
      "tests/programs/busy.js",
      device,
      state,
      end,
    ]);
    assert.deepEqual([status, stdout], [expected, "ready\n"], stderr);
  });
}

describe("ends", { concurrency: 2 }, () => {
  for (const state of ["idle", "opening", "building", "running"]) {
    for (const [end, status] of Object.entries({ ...STATUSES, ...WORKER_STATUSES }))
      check("own", state, end, status);
  }
  for (const state of ["idle", "building", "running"]) {
    for (const [end, status] of Object.entries(STATUSES)) check("shared", state, end, status);
  }
  check("own", "calling", "worker-terminate", 0);
});

test("pending promises keep a CommonJS program alive, with no timer", async () => {
  const program = `
    const { ml } = require("libwebnn");
    const { compute, float32 } = require("./tests/helpers.js");
    require("async_hooks").createHook({
      init(_, type) { if (/^(Timeout|Immediate)$/.test(type)) process.exitCode = 1; },
    }).enable();
    ml.createContext()
      .then((context) => compute(context, float32(1), Float32Array.of(16), (builder, x) => builder.sqrt(x)))
      .then((bytes) => console.log(new Float32Array(bytes)[0]));`;
  assert.equal(await outputOf(process.execPath, ["--input-type=commonjs", "--eval", program]), "4");
});

test("a listener for the exit may still start work", async () => {
  const program = `
    import { ml } from "libwebnn";
    import { prepareBusywork } from "./tests/helpers.js";
    const context = await ml.createContext();
    const { graph, y, run } = await prepareBusywork(context, 8, 1);
    process.on("exit", () => {
      run();
      for (const promise of [context.readTensor(y), ml.createContext()]) promise.catch(() => {});
      for (const object of [y, graph, context]) object.destroy();
      console.log("done");
    });`;
  assert.equal(await outputOf(process.execPath, ["--input-type=module", "--eval", program]), "done");
});

test("workers run side by side, and again after others have ended", async () => {
  const program = `
    const { parentPort, workerData } = require("node:worker_threads");
    (async () => {
      const { ml } = await import(workerData.library);
      const { compute, float32 } = await import(workerData.helpers);
      const input = Float32Array.of(workerData.value);
      const bytes = await compute(await ml.createContext(), float32(1), input, (builder, x) => builder.mul(x, x));
      parentPort.postMessage(new Float32Array(bytes)[0]);
    })();`;
  const modules = { library: import.meta.resolve("libwebnn"), helpers: import.meta.resolve("./helpers.js") };
  const square = async (value) => {
    const worker = new Worker(program, { eval: true, workerData: { ...modules, value } });
    const [[result]] = await Promise.all([once(worker, "message"), once(worker, "exit")]);
    return result;
  };
  assert.deepEqual(await Promise.all([1, 2, 3].map(square)), [1, 4, 9]);
  assert.deepEqual(await Promise.all([4, 5].map(square)), [16, 25]);
});

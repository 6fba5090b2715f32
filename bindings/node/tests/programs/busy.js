// busy.js DEVICE STATE END: gets a context into a state, prints "ready", and ends in the given way.

import { isMainThread, parentPort, Worker } from "node:worker_threads";

import { ml, MLGraphBuilder } from "libwebnn";

import { float32, openDevice, prepareBusywork } from "../helpers.js";

const [kind, state, end] = process.argv.slice(2);

const STATES = {
  async idle(context) {
    globalThis.kept = [context.lost, await prepareBusywork(context, 8, 1)];
  },

  opening() {
    for (let count = 0; count < 4; count++) void ml.createContext();
  },

  building(context) {
    for (const operator of ["erf", "gelu", "tanh"]) {
      const builder = new MLGraphBuilder(context);
      let y = builder.input("x", float32(20, 20));
      for (let layer = 0; layer < 10; layer++)
        y = builder.softmax(builder[operator](builder.matmul(y, y)), 1);
      void builder.build({ y });
    }
  },

  async running(context) {
    const { x, y, run } = await prepareBusywork(context, 64, 2);
    const round = () => (context.writeTensor(x, new Float32Array(64 * 64)), run(), context.readTensor(y));
    await Array.from({ length: 100 }, round)[0];
  },

  // A worker that is terminated now is most likely inside the addon.
  calling(context) {
    setImmediate(() => {
      for (;;) {
        const builder = new MLGraphBuilder(context);
        builder.split(builder.input("x", float32(64)), 64);
      }
    });
  },
};

const ENDS = {
  return() {},
  exit: () => process.exit(7),
  throw() {
    throw new Error("on purpose");
  },
};

if (isMainThread && end.startsWith("worker")) {
  const worker = new Worker(new URL(import.meta.url), { argv: [kind, state, end] });
  worker.once("message", () => {
    console.log("ready");
    if (end === "worker-terminate") void worker.terminate();
    if (end === "worker-main-exit") process.exit(7);
  });
} else {
  globalThis.webgpu = kind === "shared" ? await openDevice() : undefined;
  await STATES[state](await ml.createContext(globalThis.webgpu?.device));
  if (isMainThread) {
    console.log("ready");
    ENDS[end]();
  } else {
    parentPort.postMessage("ready");
    if (end === "worker-exit") process.exit();
  }
}

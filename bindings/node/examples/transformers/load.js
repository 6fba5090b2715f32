// Transformers.js, set up for WebNN in Node.

import { mkdir, readFile, rename, writeFile } from "node:fs/promises";
import { setFlagsFromString } from "node:v8";

import "libwebnn/global";

// V8 would spend a minute on optimising ONNX Runtime's WebAssembly, which has little to do here.
setFlagsFromString("--no-wasm-dynamic-tiering --no-wasm-tier-up");

// Only the web build has WebNN, and only while it does not recognise Node, which it checks as it loads.
const { release } = process;
Object.defineProperty(process, "release", { value: undefined });
const webBuild = new URL("transformers.web.js", import.meta.resolve("@huggingface/transformers"));
/** @type {typeof import("@huggingface/transformers")} */
export const transformers = await import(webBuild.href);
Object.defineProperty(process, "release", { value: release });

const { env } = transformers;
// ONNX Runtime then takes its WebAssembly from its own package, and not from a CDN.
Object.assign(env.backends.onnx.wasm ?? {}, { wasmPaths: undefined, numThreads: 1 });

// The web build has no file system, so it would download a model on every run.
const folder = new URL("node_modules/.cache/models/", import.meta.url);
const fileOf = (/** @type {string} */ url) => new URL(url.replace(/[^\w.-]/g, "_"), folder);
env.allowLocalModels = false;
env.useCustomCache = true;
env.customCache = {
  match: (url) =>
    readFile(fileOf(url)).then(
      (bytes) => new Response(bytes, { headers: { "content-length": String(bytes.length) } }),
      () => undefined,
    ),
  async put(url, response) {
    await mkdir(folder, { recursive: true });
    await writeFile(fileOf(`${url}.partial`), new Uint8Array(await response.arrayBuffer()));
    await rename(fileOf(`${url}.partial`), fileOf(url));
  },
};

// Installs `navigator.ml` and the `ML*` classes, as a browser has them.

import { availableParallelism } from "node:os";

import "./global-types.js";
import * as webnn from "./index.js";

function install(name: string, value: unknown): void {
  Object.defineProperty(globalThis, name, { value, writable: true, configurable: true });
}

/** Node has one from version 21. Libraries that find one take these two members for granted. */
function installNavigator(): void {
  class Navigator {
    get hardwareConcurrency(): number {
      return availableParallelism();
    }

    get userAgent(): string {
      return `Node.js/${parseInt(process.versions.node)}`;
    }
  }
  install("Navigator", Navigator);
  install("navigator", new Navigator());
}

function installAttribute(): void {
  const owner = navigator;
  const attribute = {
    get ml(): webnn.ML {
      if ((this as unknown) !== owner) throw new TypeError('"this" is not the navigator.');
      return webnn.ml;
    },
  };
  // A program may have put a plain object there, for `navigator.gpu`.
  const prototype = Object.getPrototypeOf(owner) as object | null;
  const holder = prototype === null || prototype === Object.prototype ? owner : prototype;
  Object.defineProperties(holder, Object.getOwnPropertyDescriptors(attribute));
}

const { ML, MLContext, MLGraph, MLGraphBuilder, MLOperand, MLTensor } = webnn;
for (const type of [ML, MLContext, MLGraph, MLGraphBuilder, MLOperand, MLTensor]) install(type.name, type);
if (typeof navigator === "undefined") installNavigator();
installAttribute();

// Where there is WebNN, libraries such as onnxruntime-web evaluate `x instanceof GPUDevice` unguarded.
// This class has no instances, and gives way to that of a real WebGPU.
if (!("GPUDevice" in globalThis)) {
  install("GPUDevice", function GPUDevice(): never {
    throw new TypeError("Illegal constructor: a GPUDevice comes from an implementation of WebGPU.");
  });
}

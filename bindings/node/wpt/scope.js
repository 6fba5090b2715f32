// Carries out one run, given as JSON, in what looks to the tests like a browser's global scope.
//
// The scripts are evaluated in the realm of the package, since they compare the constructors of its exceptions.

import { AsyncLocalStorage } from "node:async_hooks";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { runInThisContext } from "node:vm";
import { isMainThread, parentPort, Worker, workerData } from "node:worker_threads";

/**
 * @typedef {import("./plan.js").Run} Run
 * @typedef {{ name: string, failure?: string }} Result
 * @typedef {{ name: string, status: number, message: string | null, format_status(): string }} Outcome
 * @typedef {(this: unknown, ...values: unknown[]) => unknown} Body
 * @typedef {object} Harness The globals of testharness.js.
 * @property {(callback: (tests: Outcome[], harness: Outcome) => void) => void} add_completion_callback
 * @property {(body: Body, name: string, ...rest: unknown[]) => void} promise_test
 */

/** The name of a result that belongs to no test. */
const WHOLE_FILE = "(the file)";

/** @param {string} path */
function evaluate(path) {
  runInThisContext(readFileSync(path, "utf8"), { filename: path });
}

/** @param {Run} run */
function imitateBrowser({ checkout, file, scope, variant }) {
  Object.assign(globalThis, {
    self: globalThis,
    // A page needs this for SharedArrayBuffer, which Node always has.
    crossOriginIsolated: true,
    location: new URL(`https://web-platform.test/webnn/${file}${variant}`),
    GLOBAL: {
      isWindow: () => scope === "window",
      isWorker: () => scope === "worker",
      isShadowRealm: () => false,
    },
    /** @param {string} url */
    fetch: (url) => {
      const text = readFileSync(join(checkout, url), "utf8");
      return Promise.resolve({ ok: true, text: () => Promise.resolve(text) });
    },
  });
}

/**
 * idlharness.js learns its scope from these. testharness.js must not see them, or it would look for a page.
 * @param {Run} run
 */
function nameScope({ scope }) {
  const type = { [Symbol.hasInstance]: (/** @type {unknown} */ value) => value === globalThis };
  if (scope === "window") {
    Object.assign(globalThis, { Window: type, window: globalThis });
  } else {
    Object.assign(globalThis, { DedicatedWorkerGlobalScope: type, WorkerNavigator: navigator.constructor });
    Reflect.deleteProperty(globalThis, "Navigator");
  }
}

/**
 * Some tests do not await their assertions. A browser gives up the whole file if one fails. This blames the
 * test, and lets the others run.
 * @param {Harness} harness
 */
function collectStrayErrors(harness) {
  /** @type {Map<string, string>} */
  const errors = new Map();
  /** @type {AsyncLocalStorage<string>} */
  const current = new AsyncLocalStorage();
  const define = harness.promise_test;
  harness.promise_test = (body, name, ...rest) => {
    define((test) => current.run(name, () => body.call(test, test)), name, ...rest);
  };
  /** @param {{ message?: string } | undefined} error */
  const note = (error) => errors.set(current.getStore() ?? WHOLE_FILE, `uncaught: ${String(error?.message)}`);
  process.on("unhandledRejection", note).on("uncaughtException", note);
  return errors;
}

/**
 * @param {Run} run
 * @param {(results: Result[]) => void} report
 */
async function runHere(run, report) {
  // The tests use these, which Node 20 lacks.
  for (const feature of ["array-buffer/detached", "array-buffer/transfer", "set/difference"])
    await import(`core-js/actual/${feature}.js`);
  // Before Node 24. The tests only make one over a buffer, and never look at its elements.
  if (!("Float16Array" in globalThis)) Object.assign(globalThis, { Float16Array: Uint16Array });
  await import("libwebnn/global");
  imitateBrowser(run);
  evaluate(join(run.checkout, "resources/testharness.js"));
  nameScope(run);

  const harness = /** @type {Harness} */ (/** @type {unknown} */ (globalThis));
  const stray = collectStrayErrors(harness);
  /** @type {Outcome[] | undefined} */
  let outcomes;
  harness.add_completion_callback((tests, whole) => {
    outcomes = tests;
    if (whole.status !== 0) stray.set(WHOLE_FILE, `${whole.format_status()}: ${String(whole.message)}`);
  });
  // By then the stray assertions have run too.
  process.once("beforeExit", () => {
    const failure =
      stray.get(WHOLE_FILE) ?? (outcomes ? undefined : "a test waits for what will never happen");
    /** @type {Result[]} */
    const results = (outcomes ?? []).map((test) => ({
      name: test.name,
      // A test has no message if the file's setup failed.
      failure: test.status === 0 ? stray.get(test.name) : (test.message ?? failure ?? test.format_status()),
    }));
    const isUnreported = failure !== undefined && results.every((result) => result.failure !== failure);
    report(isUnreported ? [...results, { name: WHOLE_FILE, failure }] : results);
  });
  for (const script of run.scripts) evaluate(script);
}

/** @type {Run} */
const run = isMainThread ? JSON.parse(String(process.argv[2])) : workerData;
/** @param {Result[]} results */
const report = (results) => void (parentPort ? parentPort.postMessage(results) : process.send?.(results));

if (isMainThread && run.scope === "worker") {
  new Worker(new URL(import.meta.url), { workerData: run }).on("message", report);
} else {
  await runHere(run, report);
}

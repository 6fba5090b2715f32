// The command that runs WPT, on a checkout in miniature.

import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";

import { execute } from "./helpers.js";

const FILES = {
  "resources/testharness.js": `
    const outcomes = [];
    let queue = Promise.resolve();
    self.promise_test = (body, name) => {
      queue = queue.then(body).then(() => ({ status: 0 }), ({ message }) => ({ status: 1, message }));
      queue = queue.then((outcome) => outcomes.push({ name, ...outcome }));
    };
    self.add_completion_callback = (done) => queueMicrotask(() => queue.then(() => done(outcomes, { status: 0 })));`,
  "webnn/resources/helper.js": "const open = () => navigator.ml.createContext();",
  "webnn/folder/scopes.any.js": `// META: global=window,dedicatedworker
// META: variant=?one
// META: variant=?two
// META: script=../resources/helper.js
    promise_test(async () => new MLGraphBuilder(await open()), "builds");
    promise_test(() => { throw new Error(location.search + " " + GLOBAL.isWorker()); }, "tells");`,
  "webnn/validation_tests/known.window.js": `promise_test(async () => {
      const builder = new MLGraphBuilder(await navigator.ml.createContext());
      try {
        for (const size of [1, 2]) builder.input("x", { dataType: "int8", shape: [size] });
      } catch (error) {
        throw new Error(String(error));
      }
    }, "twice");`,
  "webnn/faults/stray.window.js": `promise_test(async () => void Promise.reject(new Error("late")), "careless");`,
  "webnn/faults/stuck.window.js": `promise_test(() => new Promise(() => {}), "waits");`,
  "webnn/faults/exit.window.js": "process.exit(3);",
};

const checkout = mkdtempSync(join(tmpdir(), "wpt"));
after(() => rmSync(checkout, { recursive: true }));
for (const [path, text] of Object.entries(FILES)) {
  mkdirSync(dirname(join(checkout, path)), { recursive: true });
  writeFileSync(join(checkout, path), text);
}
const run = (...options) => execute(process.execPath, ["wpt/run.js", ...options]);

test("a file runs in each scope with each variant", async () => {
  const { status, stdout } = await run(checkout, "--only", "scopes");
  assert.equal(status, 1);
  assert.deepEqual(stdout.match(/\?\w+ (true|false)/g).sort(), [
    "?one false",
    "?one true",
    "?two false",
    "?two true",
  ]);
  assert.match(stdout, /^4 passed, 4 failed$/m);
});

test("a failure with a known reason still counts, but is no error", async () => {
  const { status, stdout } = await run(checkout, "--only", "known");
  assert.equal(status, 0);
  assert.match(stdout, /1 {2}disagrees: two inputs.*\n.*\n0 passed, 1 failed$/m);
});

test("stray rejections, endless waits and early exits are failures", async () => {
  const { status, stdout } = await run(checkout, "--only", "faults");
  assert.equal(status, 1);
  for (const line of [
    /careless\s+uncaught: late/,
    /will never happen/,
    /ended with 3/,
    /^0 passed, 3 failed$/m,
  ]) {
    assert.match(stdout, line);
  }
});

test("a wrong command gets the usage", async () => {
  for (const options of [
    [],
    [tmpdir()],
    [checkout, "--only", "nothing"],
    [checkout, "--jobs", "0"],
    ["--what"],
  ]) {
    const { status, stderr } = await run(...options);
    assert.equal(status, 2);
    assert.match(stderr, /Usage/);
  }
});

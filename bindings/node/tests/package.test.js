// The file of `npm pack`, installed outside the checkout.

import assert from "node:assert/strict";
import { copyFileSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";

import { execute, outputOf, PACKAGE } from "./helpers.js";

const folder = realpathSync(mkdtempSync(join(tmpdir(), "libwebnn ")));
after(() => rmSync(folder, { recursive: true }));
const inFolder = { cwd: folder, env: { ...process.env, LD_LIBRARY_PATH: "" } };

const pack = ["pack", "--ignore-scripts", "--json", "--pack-destination", folder];
const [{ filename, version }] = JSON.parse(await outputOf("npm", pack));
writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module" }));
await outputOf("npm", ["install", "--prefer-offline", "--no-audit", filename], inFolder);
copyFileSync(join(PACKAGE, "examples/first.js"), join(folder, "first.js"));

test("it runs the first example, on the library that it carries", async () => {
  assert.equal(await outputOf(process.execPath, ["first.js"], inFolder), "13 0");
  const program = `await import("libwebnn"); console.log(process.report.getReport().sharedObjects.join("\\n"));`;
  const loaded = await outputOf(process.execPath, ["--input-type=module", "--eval", program], inFolder);
  const library = loaded.split("\n").find((path) => /libwebnn\.(so|\d)[^/]*$/.test(path));
  assert.ok(library.startsWith(folder), library);
});

test("it has the library's version", () => {
  assert.equal(version, JSON.parse(readFileSync(join(PACKAGE, "../../include/webnn.json"))).version);
});

test("the manual shows the first example", () => {
  const code = readFileSync(join(PACKAGE, "examples/first.js"), "utf8");
  assert.ok(
    readFileSync(join(PACKAGE, "../../docs/node.md"), "utf8").includes(code.slice(code.indexOf("import"))),
  );
});

test("TypeScript accepts the example, and refuses mistakes", async () => {
  const mistakes = ["builder.relu(input);", 'builder.cast(x, "float64");', "builder.softmax(x);"];
  const code = readFileSync(join(folder, "first.js"), "utf8");
  writeFileSync(join(folder, "typed.ts"), code + mistakes.join("\n"));
  const tsc = [
    join(PACKAGE, "node_modules/typescript/bin/tsc"),
    "--noEmit",
    "--strict",
    "--module",
    "nodenext",
  ];
  const { stdout } = await execute(process.execPath, [...tsc, "typed.ts"], inFolder);
  const lines = [...stdout.matchAll(/^(\S+)\((\d+),/gm)].map(([, file, line]) => `${file}:${line}`);
  assert.deepEqual(
    lines,
    mistakes.map((_, index) => `typed.ts:${code.split("\n").length + index}`),
    stdout,
  );
});

test("`libwebnn/global` adds to a navigator of the program's, and the main entry adds nothing", async () => {
  const program = `
    Object.defineProperty(globalThis, "navigator", { value: { gpu: 1 } });
    globalThis.GPUDevice = 2;
    const { ml } = await import("libwebnn");
    console.log(navigator.ml, typeof MLContext);
    await import("libwebnn/global");
    console.log(navigator.ml === ml, typeof MLContext, navigator.gpu, GPUDevice, {}.ml);`;
  const output = await outputOf(process.execPath, ["--input-type=module", "--eval", program], inFolder);
  assert.equal(output, "undefined undefined\ntrue function 1 2 undefined");
});

// Finds what a checkout of web-platform-tests asks to be run in its folder webnn/.

import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";

/**
 * One file in one global scope, with one of its variants.
 * @typedef {object} Run
 * @property {string} checkout
 * @property {string} file Its path below webnn/.
 * @property {"window" | "worker"} scope
 * @property {string} variant A query string, or nothing.
 * @property {string[]} scripts The files to evaluate after the harness, of which the test's own is the last.
 */

/** WPT's server has this file under another name. */
const REWRITES = new Map([["/resources/WebIDLParser.js", "/resources/webidl2/lib/webidl2.js"]]);

/**
 * @param {string} checkout
 * @param {string} file
 * @returns {Run[]}
 */
function runsOf(checkout, file) {
  const path = join(checkout, "webnn", file);
  const meta = [...readFileSync(path, "utf8").matchAll(/^\/\/ *META: *(\w+)=(.*)$/gm)];
  /** @param {string} key */
  const values = (key) => meta.filter(([, name]) => name === key).map(([, , value = ""]) => value.trim());

  const helpers = values("script").map((url) =>
    url.startsWith("/") ? join(checkout, REWRITES.get(url) ?? url) : join(dirname(path), url),
  );
  const globals = file.endsWith(".window.js") ? "window" : values("global").join() || "window,worker";
  // A worker thread stands for each kind of worker.
  const scopes = /** @type {const} */ (["window", "worker"]).filter((scope) => globals.includes(scope));
  const variants = values("variant").length > 0 ? values("variant") : [""];
  return scopes.flatMap((scope) =>
    variants.map((variant) => ({ checkout, file, scope, variant, scripts: [...helpers, path] })),
  );
}

/** @param {string} checkout */
export function plan(checkout) {
  const files = readdirSync(join(checkout, "webnn"), { recursive: true, encoding: "utf8" });
  const tests = files.filter((file) => /\.(any|window)\.js$/.test(file)).sort();
  return tests.flatMap((file) => runsOf(checkout, file));
}

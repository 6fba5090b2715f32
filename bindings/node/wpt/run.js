// Runs WebNN's Web Platform Tests, unmodified, on the package.

import { fork } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

import { plan } from "./plan.js";
import { reasonFor, REASONS } from "./reasons.js";

/**
 * @typedef {import("./plan.js").Run} Run
 * @typedef {import("./scope.js").Result} Result
 */

const USAGE = `Usage: npm run wpt -- CHECKOUT [OPTIONS]

Runs the folder webnn/ of CHECKOUT, which also needs resources/ and interfaces/ of web-platform-tests.
Each file runs once for each of its global scopes and variants. The exit status is 1 if a test
fails for no known reason.

  --only REGEX  the runs that match, by names such as "validation_tests/pad.https.any.js?gpu (window)"
  --jobs N      how many run at once (default: one for each core)
  --verbose     also print the failures that have a known reason`;

/** No file comes near it, even on a software driver. */
const TIMEOUT_MINUTES = 20;

/** @param {Run} run */
function nameOf({ file, variant, scope }) {
  return `${file}${variant} (${scope})`;
}

/**
 * Each run has a process of its own, as it has a page of its own in a browser.
 * @param {Run} run
 * @returns {Promise<Result[]>}
 */
async function execute(run) {
  const child = fork(new URL("scope.js", import.meta.url), [JSON.stringify(run)], {
    timeout: TIMEOUT_MINUTES * 60_000,
  });
  /** @type {Result[]} */
  const results = [];
  child.on("message", (message) => results.push(.../** @type {Result[]} */ (message)));
  await once(child, "close");
  if (child.exitCode !== 0 || results.length === 0) {
    results.push({
      name: "(the process)",
      failure: `it ended with ${String(child.signalCode ?? child.exitCode)}`,
    });
  }
  return results;
}

/**
 * @param {Run[]} runs
 * @param {{ jobs: number, verbose: boolean }} options
 * @returns {Promise<boolean>} Whether every failure has a known reason.
 */
async function executeAll(runs, { jobs, verbose }) {
  const explained = new Map(REASONS.map((reason) => [reason, 0]));
  const totals = { passed: 0, failed: 0, unexplained: 0 };
  const waiting = runs.values();
  const work = async () => {
    for (const run of waiting) {
      const results = await execute(run);
      const passed = results.filter(({ failure }) => failure === undefined).length;
      console.log(`${nameOf(run)}: ${passed} of ${results.length}`);
      totals.passed += passed;
      for (const { name, failure } of results) {
        if (failure === undefined) continue;
        const reason = reasonFor(run.file, name, failure);
        totals.failed++;
        if (reason) explained.set(reason, (explained.get(reason) ?? 0) + 1);
        else totals.unexplained++;
        if (verbose || !reason) console.log(`  ${reason ? "known" : "FAILED"}: ${name}\n    ${failure}`);
      }
    }
  };
  await Promise.all(Array.from({ length: jobs }, work));

  console.log(`\nFailures in ${runs.length} runs, by reason:`);
  for (const [{ summary }, count] of explained) {
    if (count > 0) console.log(`${String(count).padStart(6)}  ${summary}`);
  }
  console.log(`${String(totals.unexplained).padStart(6)}  for no known reason`);
  console.log(`${totals.passed} passed, ${totals.failed} failed`);
  return totals.unexplained === 0;
}

function parseCommand() {
  const { values, positionals } = parseArgs({
    allowPositionals: true,
    options: {
      only: { type: "string", default: "" },
      jobs: { type: "string", default: String(availableParallelism()) },
      verbose: { type: "boolean", default: false },
      help: { type: "boolean", default: false },
    },
  });
  if (values.help) return undefined;
  const [folder, extra] = positionals;
  if (folder === undefined || extra !== undefined) throw new Error("Name one checkout.");
  const jobs = Number(values.jobs);
  if (!Number.isInteger(jobs) || jobs < 1) throw new Error("--jobs takes a positive whole number.");

  // npm runs a script in the package's folder.
  const checkout = resolve(process.env.INIT_CWD ?? "", folder);
  for (const path of ["webnn", "resources/testharness.js"]) {
    if (!existsSync(join(checkout, path))) throw new Error(`${checkout} has no ${path}.`);
  }
  const only = new RegExp(values.only);
  const runs = plan(checkout).filter((run) => only.test(nameOf(run)));
  if (runs.length === 0) throw new Error("There is nothing to run.");
  return { runs, jobs, verbose: values.verbose };
}

let command;
try {
  command = parseCommand();
} catch (error) {
  console.error(`${/** @type {Error} */ (error).message}\n\n${USAGE}`);
  process.exit(2);
}
if (!command) console.log(USAGE);
else if (!(await executeAll(command.runs, command))) process.exitCode = 1;

// Compares a batch of fixes. It answers each as it starts and again as it ends, so that a crash costs only one.
"use strict";
const { readFileSync, readdirSync, existsSync, openSync, writeSync } = require("fs");
const { join } = require("path");
const { Comparison } = require("./comparison.cjs");
const { forgetCompiled } = require("./loader.cjs");
const { startWatchdog, limitEachCall } = require("./watchdog.cjs");
const { install, opened } = require("./world.cjs");

const request = JSON.parse(readFileSync(process.argv[2], "utf8"));
const answers = openSync(request.answers, "a");
const exit = process.reallyExit.bind(process);

/** Without repeats, and in an order that does not depend on which process of the checks wrote first. */
function linesIn(folder) {
  const files = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".jsonl")) : [];
  const lines = new Set(files.flatMap((name) => readFileSync(join(folder, name), "utf8").split("\n").slice(0, -1)));
  return [...lines]
    .sort((one, other) => one.length - other.length || (one < other ? -1 : 1))
    .map((line) => JSON.parse(line));
}

async function main() {
  const recordings = {
    texts: new Map(linesIn(request.calls)),
    of: (name) => opened(() => linesIn(join(request.calls, name))),
  };
  startWatchdog();
  install();
  Error.stackTraceLimit = 0; // Stacks are not compared, and take long to collect.
  for (const job of request.jobs) {
    const answer = (fields) => writeSync(answers, `${JSON.stringify({ id: job.id, ...fields })}\n`);
    answer({ started: true });
    limitEachCall(Boolean(job.hasHung));
    const failed = (error) => ({
      missing: `The versions could not be compared (${String(error).slice(0, 160)}), so it takes a person.`,
    });
    answer(await new Comparison(request, job, recordings).verdict().catch(failed));
    forgetCompiled();
  }
}

main().finally(() => exit(0));

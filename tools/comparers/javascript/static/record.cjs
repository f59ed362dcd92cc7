// Runs inside the project's tests, and writes down the calls that the hooks report.
"use strict";
const { createHash } = require("crypto");
const { openSync, writeSync, closeSync } = require("fs"); // Kept before a test can mock them.
const { join } = require("path");
const { threadId } = require("worker_threads");
const { Snapshot } = require("./snapshot.cjs");

const MOST_KEPT = 400;
const ALWAYS_LOOKED_AT = 1000;
const MOST_NODES_A_FUNCTION = 300000;
const { stringify } = JSON;
const texts = new Map();
const functions = new Map();
let busy = false;

function append(folder, line) {
  const file = openSync(join(folder, `${process.pid}-${threadId}.jsonl`), "a");
  writeSync(file, `${line}\n`);
  closeSync(file);
}

function recorder(folder) {
  function intern(text) {
    if (!texts.has(text)) {
      texts.set(text, createHash("sha256").update(text).digest("hex").slice(0, 12));
      append(folder, stringify([texts.get(text), text]));
    }
    return texts.get(text);
  }

  function record(file, key, self, given, made, outer) {
    const name = `${file} ${outer ? `inside ${outer.key}` : key}`;
    if (!functions.has(name)) functions.set(name, { calls: 0, nodes: 0, kept: new Set() });
    const seen = functions.get(name);
    const skipped = ++seen.calls > ALWAYS_LOOKED_AT && seen.calls % Math.ceil(seen.calls / 200) !== 0;
    if (skipped || seen.kept.size >= MOST_KEPT || seen.nodes > MOST_NODES_A_FUNCTION) return undefined;
    const snapshot = new Snapshot(intern);
    const args = Array.from(given);
    while (args.length && args[args.length - 1] === undefined) args.pop();
    try {
      const hasThis = !made && self !== undefined && self !== null && self.globalThis !== self;
      const call = { self: hasThis ? snapshot.take(self) : undefined, args: args.map((each) => snapshot.take(each)) };
      const whole = outer ? { ...outer, later: call } : { key, made, ...call };
      const line = stringify(whole);
      if (!seen.kept.has(line)) append(join(folder, file), line);
      seen.kept.add(line);
      return whole;
    } finally {
      seen.nodes += snapshot.nodes;
    }
  }

  // A closure has no key. Its call is kept together with the call that made it.
  return (file, key, self, given, made, outer) => {
    if (busy || !(key || outer)) return undefined;
    busy = true;
    try {
      return record(file, key, self, given, made, outer);
    } finally {
      busy = false;
    }
  };
}

module.exports = { recorder };

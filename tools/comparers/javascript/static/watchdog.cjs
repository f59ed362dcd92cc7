// Ends code that does not end by itself. The probes end a loop of the edited file, and this any other.
"use strict";
const vm = require("vm");
const { Worker } = require("worker_threads");
const { world } = require("./world.cjs");

const MILLISECONDS_A_CALL = 1000;
const MILLISECONDS_OF_SILENCE = 8000;
const beats = new Int32Array(new SharedArrayBuffer(4));
const timed = new vm.Script("action()");
const context = vm.createContext({});
let isCareful = false;

/** Another thread ends the process if no call has begun for a long time. */
function startWatchdog() {
  const code = `
    const beats = require("worker_threads").workerData;
    for (;;) {
      const last = Atomics.load(beats, 0);
      Atomics.wait(beats, 0, last, ${MILLISECONDS_OF_SILENCE});
      if (Atomics.load(beats, 0) === last) process.kill(process.pid, "SIGKILL");
    }`;
  new Worker(code, { eval: true, workerData: beats }).unref();
}

/** A time limit for each call costs a thread each, so only a fix that has already ended a process gets them. */
function limitEachCall(wanted) {
  isCareful = wanted;
}

function guard(action) {
  Atomics.add(beats, 0, 1);
  if (!isCareful) return action();
  context.action = action;
  try {
    return timed.runInContext(context, { timeout: MILLISECONDS_A_CALL });
  } catch (error) {
    if (error && error.code === "ERR_SCRIPT_EXECUTION_TIMEOUT") world.trouble = "takes too long";
    throw error;
  }
}

module.exports = { startWatchdog, limitEachCall, guard };

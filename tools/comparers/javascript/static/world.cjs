// Stands in for everything outside the code: the clock, chance, timers and the console. Files and the network are shut.
"use strict";
const fs = require("fs");
const Module = require("module");
const { brief } = require("./show.cjs");

const START = Date.UTC(2024, 1, 29, 12, 30, 45, 500);
/** Most servers keep UTC, where local time and universal time look alike. */
const ZONE = "America/St_Johns";
const MOST_TIMERS = 60;
const realImmediate = setImmediate;
const world = {
  /** What the running call has done, in order. A difference here is one of behaviour. */
  events: [],
  /** Likewise, but a difference may be harmless, such as one call fewer to a function that only computes. */
  notes: [],
  /** Why the call cannot be compared, if it cannot. */
  trouble: "",
  shut: false,
  now: 0,
  chance: 1,
  timers: [],
};

function begin() {
  Object.assign(world, { events: [], notes: [], trouble: "", now: 0, chance: 1, timers: [] });
}

function event(text) {
  note(text);
  if (world.events.length < 500) world.events.push(text);
}

function note(text) {
  if (world.notes.length < 5000) world.notes.push(text);
  else world.trouble = "does not end";
}

function later(delay, action, repeats) {
  const timer = { at: world.now + delay, action, every: repeats ? Math.max(delay, 1) : 0 };
  world.timers.push(timer);
  return timer;
}

/** Lets promises and timers run until nothing is left to do. `guard` runs code under a time limit. */
async function settle(guard) {
  for (let fired = 0; ; fired++) {
    await new Promise(realImmediate);
    if (!world.timers.length || fired === MOST_TIMERS) return;
    const timer = world.timers.reduce((first, each) => (each.at < first.at ? each : first));
    world.now = timer.at;
    if (timer.every) timer.at += timer.every;
    else world.timers.splice(world.timers.indexOf(timer), 1);
    try {
      guard(timer.action);
    } catch (error) {
      event(`a timer throws ${brief(error)}`);
    }
  }
}

function replaceTimers() {
  const handles = new WeakMap();
  const clear = (handle) => {
    note("clears a timer");
    world.timers = world.timers.filter((timer) => timer !== handles.get(Object(handle)));
  };
  const start = (name, delay, action, args) => {
    note(`${name}(${delay})`);
    const handle = Object.create({ ref: () => handle, unref: () => (note("unref()"), handle), hasRef: () => true });
    handles.set(
      handle,
      later(delay, () => action(...args), name === "setInterval"),
    );
    return handle;
  };
  for (const name of ["setTimeout", "setInterval"]) {
    globalThis[name] = (action, delay, ...args) => start(name, Math.max(Number(delay) || 0, 1), action, args);
  }
  globalThis.setImmediate = (action, ...args) => start("setImmediate", 0, action, args);
  const wait = (delay, value) => new Promise((resolve) => setTimeout(resolve, delay, value));
  setTimeout[require("util").promisify.custom] = wait;
  Object.assign(globalThis, { clearTimeout: clear, clearInterval: clear, clearImmediate: clear });
  if (Module.builtinModules.includes("timers/promises")) require("timers/promises").setTimeout = wait;
}

function replaceClockAndChance() {
  process.env.TZ = ZONE;
  const now = () => (note("reads the clock"), START + world.now++);
  const RealDate = Date;
  RealDate.now = now;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, made) => Reflect.construct(target, args.length ? args : [now()], made),
    apply: () => String(new RealDate(now())),
  });
  RealDate.prototype.constructor = Date;
  if (globalThis.performance) globalThis.performance.now = () => now() - START;
  Math.random = () => {
    note("draws a random number");
    world.chance = (world.chance * 48271 + 1234567891) % 2147483647;
    return world.chance / 2147483647;
  };
}

function replaceOutput() {
  const { format } = require("util");
  const shown = (each) => (typeof each === "object" || typeof each === "function" ? brief(each) : each);
  for (const name of Object.keys(console).filter(
    (each) => /^[a-z]/.test(each) && typeof console[each] === "function",
  )) {
    console[name] = (...args) => event(`console.${name}(${JSON.stringify(format(...args.map(shown)))})`);
  }
  for (const name of ["stdout", "stderr"]) process[name].write = (text) => (event(`${name}: ${brief(text)}`), true);
  process.emitWarning = (warning) => event(`warns ${brief(warning)}`);
  process.on("unhandledRejection", (error) => event(`an unhandled rejection, ${brief(error)}`));
  process.on("uncaughtException", (error) => event(`an uncaught ${brief(error)}`));
}

function shut(holder, label, names = Object.keys(holder)) {
  for (const name of names) {
    const { value: real, writable } = Object.getOwnPropertyDescriptor(holder, name) || {};
    if (typeof real !== "function" || !writable || /^[A-Z_]/.test(name)) continue;
    holder[name] = new Proxy(real, {
      apply(target, self, args) {
        if (!world.shut) return Reflect.apply(target, self, args);
        world.trouble = `uses ${label}${name}`;
        throw new Error(`${label}${name} is not available while versions are compared`);
      },
    });
  }
}

/** Runs something that has to read files, such as the loading of a package. */
function opened(action) {
  const was = world.shut;
  world.shut = false;
  try {
    return action();
  } finally {
    world.shut = was;
  }
}

function shutTheOutside() {
  shut(fs, "fs.");
  shut(fs.promises, "fs.promises.");
  for (const name of ["child_process", "dgram", "dns"]) shut(require(name), `${name}.`);
  shut(require("dns").promises, "dns.promises.");
  shut(require("net").Socket.prototype, "a socket's ", ["connect"]);
  shut(require("net").Server.prototype, "a server's ", ["listen"]);
  shut(process, "process.", ["exit", "reallyExit", "abort", "kill", "chdir", "umask"]);
  globalThis.fetch = () => {};
  shut(globalThis, "", ["fetch"]);
  const load = Module._load;
  Module._load = (...args) => opened(() => load.apply(Module, args));
}

function install() {
  replaceTimers();
  replaceClockAndChance();
  replaceOutput();
  shutTheOutside();
  world.shut = true;
}

module.exports = { world, install, begin, event, note, later, settle, opened };

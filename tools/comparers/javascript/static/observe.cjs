// Makes one call, twice, and writes down all that a caller could notice.
"use strict";
const { Builder } = require("./build.cjs");
const { View, brief, isWrongType } = require("./show.cjs");
const { guard } = require("./watchdog.cjs");
const { world, begin, settle } = require("./world.cjs");

const MOST_YIELDS = 40;
const MOST_CLOSURES = 8;

/** How a call ended: with a value or an error, at once or through a promise or an iterator. */
async function outcomeOf(action) {
  const outcome = { verb: "", yielded: null };
  const fail = (verb) => (error) => Object.assign(outcome, { verb, value: error, failed: true });
  try {
    outcome.value = guard(action);
  } catch (error) {
    fail("throws ")(error);
  }
  const { value } = outcome;
  const kind = !outcome.failed && Object.prototype.toString.call(value);
  const busy = world.timers.length > 0;
  world.events.push("returns");
  if (kind === "[object Promise]") {
    Object.assign(outcome, { verb: "a promise that stays pending: ", value: undefined });
    const fulfil = (result) => Object.assign(outcome, { verb: "a promise of ", value: result });
    value
      .then(fulfil, fail("a promise that rejects with "))
      .then(() => ((outcome.waited = world.now), busy && world.events.push("settles")));
  } else if (/Generator|Iterator/.test(kind)) {
    Object.assign(outcome, {
      verb: `${/Async/.test(kind) ? "an async" : "an"} iterator that ends with `,
      value: undefined,
      yielded: [],
      asYielded: [],
    });
    drain(value, outcome, /Async/.test(kind)).catch(fail("an iterator that throws "));
  }
  await settle(guard);
  return outcome;
}

async function drain(iterator, outcome, isAsync) {
  while (outcome.yielded.length < MOST_YIELDS) {
    const next = guard(() => iterator.next());
    const step = isAsync ? await next : next;
    if (step.done) return void (outcome.value = step.value);
    outcome.yielded.push(step.value);
    // The iterator may go on to change an item that its caller has already used.
    outcome.asYielded.push(brief(step.value));
    world.events.push("yields");
  }
  outcome.verb = "an iterator that goes on: ";
}

function written(outcome, view, path) {
  const yielded = outcome.yielded ? `${view.show(outcome.yielded, `${path}'s items`)} from ` : "";
  return yielded + outcome.verb + view.show(outcome.value, path);
}

/** The call as a function, with the values that it gets. */
function prepared(version, builder, file, input) {
  const entry = version.entry(file, input.key);
  if (!entry || (entry.kind !== "field" && typeof entry.function !== "function"))
    throw new Error(`${input.key} cannot be reached`);
  let self = input.self === undefined ? entry.owner : builder.build(input.self, "this");
  const args = input.args.map((each, index) => builder.build(each, `arguments[${index}]`));
  if (entry.kind === "field") {
    // The function belongs to the instance that made it, so the recorded state moves into a new instance.
    const state = input.self === undefined ? [] : Object.entries(self);
    self = guard(() => new entry.owner.constructor());
    Object.assign(
      self,
      Object.fromEntries(
        state.filter(([key, value]) => typeof value !== "function" || typeof self[key] !== "function"),
      ),
    );
    return { self, args, call: () => self[entry.name](...args) };
  }
  const constructs = input.made || entry.kind === "new";
  return {
    self,
    args,
    call: () => (constructs ? Reflect.construct(entry.function, args) : Reflect.apply(entry.function, self, args)),
  };
}

class Observation {
  constructor() {
    /** Each aspect of the call, by what it is called in a message. */
    this.facts = new Map();
    /** Likewise, where a difference may be harmless. */
    this.doubts = new Map();
    this.trouble = "";
    this.isOutsideDomain = false;
  }

  /** The first aspect in which the two differ. */
  against(other) {
    for (const kind of ["facts", "doubts"]) {
      for (const aspect of new Set([...this[kind].keys(), ...other[kind].keys()])) {
        const [before, after] = [this, other].map((each) => each[kind].get(aspect) || "nothing");
        if (before !== after) return { aspect, before, after, isSure: kind === "facts" };
      }
    }
    return null;
  }
}

async function observe(version, texts, file, input) {
  const seen = new Observation();
  try {
    begin();
    if (version.isStale) guard(() => version.load());
    begin();
    Object.assign(version, { hits: new Set(), trace: "", rounds: 0 });
    for (const earlier of input.after || [])
      await outcomeOf(prepared(version, new Builder(version, texts), file, earlier).call);
    await watch(seen, version, new Builder(version, texts), file, input);
    watchState(seen, version);
  } catch (error) {
    world.trouble = world.trouble || `fails with ${brief(error)}`;
  }
  seen.trouble = world.trouble;
  Object.assign(seen, { hits: version.hits, trace: version.trace });
  if (seen.trouble) version.isStale = true;
  return seen;
}

async function watch(seen, version, builder, file, input) {
  const { self, args, call } = prepared(version, builder, file, input);
  const origins = { get: (value) => builder.origins.get(value) || version.shared.get(value) };
  const outcomes = [];
  const look = (when) => {
    const view = new View(origins);
    const last = outcomes[outcomes.length - 1];
    const held = [["`this` is then", input.self === undefined ? "" : view.show(self, "this")]];
    held.push(["the arguments are then", args.map((each, index) => view.show(each, `arguments[${index}]`)).join(", ")]);
    if (outcomes.length > 1) held.push(["the first result is then", written(outcomes[0], view, "the first result")]);
    seen.facts.set(when, written(last, view, "the result"));
    if (last.yielded) held.push(["one at a time, it yields", last.asYielded.join(", ")]);
    for (const [aspect, text] of held) seen.facts.set(when + aspect, text);
    const events = world.events.splice(0);
    const told = events.some((each) => !/^(returns|settles|yields)$/.test(each));
    seen.facts.set(`${when}its steps are:`, told ? events.join("; ") : "");
    seen.doubts.set(`${when}its steps are:`, world.notes.splice(0).join("; "));
    seen.doubts.set(
      `${when}in detail,`,
      [...view.details, ...(last.waited ? [`it takes ${last.waited} ms`] : [])].join("; "),
    );
    if (view.isCut) world.trouble = "gives too large a value";
    return view;
  };
  outcomes.push(await outcomeOf(call));
  const first = outcomes[0];
  if (
    first.failed &&
    first.value instanceof RangeError &&
    /call stack|Invalid (string|array) length/.test(first.value.message)
  )
    world.trouble = "does not end";
  seen.isOutsideDomain = Boolean(first.failed) && isWrongType(first.value);
  const closures = [
    ...look("").functions,
    ...builder.handed.map((each, index) => [`function ${index + 1} that it hands out`, each]),
  ];
  if (world.trouble) return;
  const known = closures.length ? new Set(version.knownValues()) : null;
  for (const [path, closure] of closures.filter(([, each]) => !known.has(each)).slice(0, MOST_CLOSURES)) {
    await callClosure(seen, path, closure, first.value, builder, input.later || { args: [] }, origins);
  }
  outcomes.push(await outcomeOf(call));
  look("called again, ");
}

/** A function that the call made is called in turn, with what the checks gave to such a function. */
async function callClosure(seen, path, closure, holder, builder, later, origins) {
  builder.byId = new Map();
  const self = later.self === undefined ? holder : builder.build(later.self, "its `this`");
  const args = later.args.map((each, index) => builder.build(each, `later[${index}]`));
  const shown = args.map(brief).join(", ");
  for (const when of ["", "again "]) {
    const outcome = await outcomeOf(() => Reflect.apply(closure, self, args));
    const view = new View(origins);
    // Nothing says that these arguments were meant for this function.
    const text =
      outcome.failed && isWrongType(outcome.value) ? "throws TypeError" : `${written(outcome, view, "its result")}`;
    const after = args.map((each, index) => view.show(each, `later[${index}]`)).join(", ");
    const done = world.events.splice(0).filter((each) => each !== "returns" && each !== "yields");
    const whole = [text, ...(after === shown ? [] : [`leaves ${after}`]), ...done].join("; ");
    const aspect = `${path}, called ${when}with (${shown}), gives`;
    seen.doubts.set(aspect, whole);
    if (path === "the result" && !(outcome.failed && isWrongType(outcome.value))) seen.facts.set(aspect, whole);
  }
}

function watchState(seen, version) {
  const unshared = [];
  for (const [name, text] of version.state()) {
    if (version.loaded.get(name) === text) continue;
    version.isStale = true;
    if (version.job.sharedNames.has(name))
      seen.doubts.set(`\`${name.split("\0")[1]}\` in ${name.split("\0")[0]} is then`, text);
    else unshared.push(text);
  }
  seen.doubts.set("the module's other variables are then", unshared.sort().join(", "));
  seen.doubts.set("the process is left with", leftovers());
}

let globals;

/** New globals and an exit code, which are taken back. */
function leftovers() {
  const names = Object.keys(globalThis);
  globals = globals || new Set(names);
  const left = names
    .filter((name) => !globals.has(name))
    .map((name) => {
      const text = `${name} = ${brief(globalThis[name])}`;
      delete globalThis[name];
      return text;
    });
  if (process.exitCode) left.push(`exitCode = ${process.exitCode}`);
  process.exitCode = 0;
  return left.join(", ");
}

/** Loads a version afresh, and writes down what that does and leaves. */
async function observeLoading(version) {
  const seen = new Observation();
  begin();
  version.hits = new Set();
  try {
    guard(() => version.load());
    await settle(guard);
    globals = new Set(Object.keys(globalThis));
    seen.facts.set("its steps are:", world.events.join("; "));
    seen.doubts.set("its steps are:", world.notes.join("; "));
  } catch (error) {
    seen.error = brief(error instanceof Error ? `${error.name}: ${error.message.split("\n")[0]}` : error);
    version.isStale = true;
  }
  return Object.assign(seen, { hits: version.hits, trouble: world.trouble });
}

/** The input, written as a call. */
function asCall(version, texts, input) {
  const builder = new Builder(version, texts);
  const view = new View();
  const shown = (node, path) => view.show(builder.build(node, path), path);
  const [, prefix = "", name] = /^(get |set |new )?(?:module\.exports\.|exports\.)?(.*)$/.exec(input.key);
  const method = name.split(".").pop().replace("__private_", "#");
  const callee =
    input.self === undefined ? name.replace("__default", "default") : `(${shown(input.self, "this")}).${method}`;
  const args = input.args.map((each, index) => shown(each, `arguments[${index}]`)).join(", ");
  const call =
    prefix === "get "
      ? callee
      : prefix === "set "
        ? `${callee} = ${args}`
        : `${input.made || prefix ? "new " : ""}${callee}(${args})`;
  builder.byId = new Map();
  const later = input.later
    ? `, then what it made with (${input.later.args.map((each, index) => shown(each, `later[${index}]`)).join(", ")})`
    : "";
  return [
    ...(input.after || []).map((each) => asCall(version, texts, { ...each, later: undefined })),
    call + later,
  ].join("; ");
}

module.exports = { observe, observeLoading, asCall };

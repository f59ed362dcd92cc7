// The old or the new code, loaded: its functions, its state, and what its probes report.
"use strict";
const { Loader, original } = require("./loader.cjs");
const { View } = require("./show.cjs");
const { world, note } = require("./world.cjs");

const MOST_ROUNDS = 100000;
const ORDERINGS = { "<": (a, b) => a < b, "<=": (a, b) => a <= b, ">": (a, b) => a > b, ">=": (a, b) => a >= b };

function attempt(action) {
  try {
    return action();
  } catch (error) {
    return undefined; // Such as a variable that has not been set yet.
  }
}

/** Another value of the same type. */
function spoiled(value) {
  if (typeof value === "number") return Number.isFinite(value) ? value + 1 : 0;
  if (typeof value === "string") return `${value}~`;
  if (typeof value === "boolean") return !value;
  return value === undefined || value === null ? 1 : undefined;
}

class Version {
  constructor(request, job, side) {
    Object.assign(this, { request, job, side, probes: job.probes[side] });
    /** Each as the probe's number and what it saw. */
    this.hits = new Set();
    /** The values that passed through the changed code. */
    this.trace = "";
    this.mutant = null;
    this.rounds = 0;
    this.isStale = true;
  }

  load() {
    const { files } = this.job;
    const edited = new Map(files.map((file) => [file.path, { code: file[this.side].code, imports: file.imports }]));
    Object.assign(this, {
      variables: new Map(),
      owners: new Map(),
      isLoading: true,
      isStale: false,
      rounds: -10 * MOST_ROUNDS,
      known: null,
    });
    this.loader = new Loader(this.request, edited, (file) => this.probe(file));
    for (const file of files) this.loader.load(file.path);
    this.isLoading = false;
    const view = new View();
    this.loaded = this.state();
    for (const get of this.variables.values()) view.show(attempt(get), "a variable of the module");
    /** The objects that all calls share. */
    this.shared = new Map(
      [...view.seen.keys()].filter((each) => typeof each !== "function").map((each) => [each, "shared"]),
    );
  }

  probe(file) {
    const hit = (id, way, value) => {
      this.hits.add(`${id} ${way}`);
      if (this.probes[id].required && this.trace.length < 2000)
        this.trace += `${id} ${way} ${Object(value) === value ? typeof value : String(value)},`;
      return this.mutant !== null && this.mutant.id === id;
    };
    const replaced = (id, value) => (hit(id, "ran", value) ? spoiled(value) : value);
    return {
      expose: (variables, owners) => {
        for (const [name, get] of Object.entries(variables)) this.variables.set(`${file}\0${name}`, get);
        for (const [key, get] of Object.entries(owners)) this.owners.set(`${file}\0${key}`, get);
      },
      loading: () => this.isLoading,
      kept: () => {
        note("calls a closure that the module keeps");
        this.isStale = !this.isLoading;
      },
      round: () => {
        if (++this.rounds < MOST_ROUNDS) return;
        world.trouble = "does not end";
        throw new RangeError("too many rounds");
      },
      ran: (id) => hit(id, "ran"),
      effect: (id) => !hit(id, "ran"),
      value: replaced,
      literal: replaced,
      operand: (id, value) => (this.mutant !== null && this.mutant.id === id && (this.operand = value), value),
      // A call may change a literal and return it, as `Object.assign` and `sort` do, so the mutant needs it as it was.
      fresh: (id, value) => {
        if (this.mutant !== null && this.mutant.id === id)
          this.operand = Array.isArray(value) ? value.slice() : { ...value };
        return value;
      },
      result: (id, value) => (hit(id, "ran", value) ? this.operand : value),
      condition: (id, value) => (hit(id, Boolean(value), value) ? this.mutant.way : value),
      nullish: (id, value) => (hit(id, value === null || value === undefined, value), value),
      nothing: (id, value) => (hit(id, value === null ? "null" : typeof value), value),
      ordering: (id, left, operator, right) => {
        const arePlain = Object(left) !== left && Object(right) !== right;
        if (!arePlain || (left <= right && left >= right)) hit(id, "equal");
        hit(id, "ran", arePlain && `${String(left)} ${String(right)}`);
        return ORDERINGS[operator](left, right);
      },
    };
  }

  /** The text of each top-level variable, and of what the imported modules of the project hold. */
  state() {
    const texts = new Map();
    for (const [name, get] of this.variables) texts.set(name, new View().show(attempt(get), "it"));
    for (const file of [...this.loader.edited.keys(), ...this.loader.neighbours]) {
      texts.set(`${file}\0exports`, new View().show(this.exportsOf(file), "it"));
    }
    return texts;
  }

  exportsOf(file) {
    const { exports } = this.loader.modules.get(file);
    if (!exports || !exports.__esModule) return exports;
    return Object.fromEntries(
      Object.keys(exports)
        .sort()
        .map((name) => [name, attempt(() => exports[name])]),
    );
  }

  entry(file, key) {
    const entry = this.job.files.find((each) => each.path === file)[this.side].entries[key];
    const owner = entry && attempt(this.owners.get(`${file}\0${key}`));
    if (Object(owner) !== owner) return undefined;
    const { kind, member } = entry;
    if (!member) return { kind, function: owner };
    const name = member.startsWith("@@") ? Symbol[member.slice(2)] : member;
    const described = Object.getOwnPropertyDescriptor(owner, name) || {};
    return { kind, owner, name, function: kind === "get" || kind === "set" ? described[kind] : described.value };
  }

  /** The functions, classes and symbols that the loaded modules name, for inputs that refer to them. */
  knownValues() {
    if (!this.known) {
      const held = [...this.variables.values()].map(attempt);
      const exported = [...this.loader.modules.keys()].map((file) => this.exportsOf(file));
      const members = (value) =>
        Object(value) === value
          ? Object.keys(value)
              .slice(0, 300)
              .map((key) => attempt(() => value[key]))
          : [];
      const all = [...held, ...exported]
        .map(original)
        .flatMap((value) => [value, ...members(value)])
        .map(original);
      this.known = [...new Set(all.filter((value) => typeof value === "function" || typeof value === "symbol"))];
    }
    return this.known;
  }

  /** Each function that one of these variables holds, by its path. */
  heldFunctions(names) {
    return [...this.variables]
      .filter(([name]) => names.has(name))
      .flatMap(([name, get]) => {
        const view = new View();
        view.show(attempt(get), name);
        return view.functions;
      });
  }

  /** Each function that other modules can reach, by its path. */
  exportedFunctions() {
    const view = new View();
    for (const file of this.loader.edited.keys()) view.show(this.exportsOf(file), `${file}\0exports`);
    return new Map(view.functions);
  }
}

module.exports = { Version, attempt };

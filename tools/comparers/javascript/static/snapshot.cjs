// Turns a live value into JSON, from which `build.cjs` can make it again. It runs none of the value's own code.
"use strict";
const { types } = require("util");

const MOST_NODES = 1500;
const LONGEST_TEXT = 20000;
const sourceOf = (value) => Function.prototype.toString.call(value);

class Snapshot {
  /** `intern` stores a long, repeated part once, and gives a name for it. */
  constructor(intern) {
    this.intern = intern;
    this.ids = new Map();
    this.nodes = 0;
  }

  take(value) {
    if (++this.nodes > MOST_NODES || (typeof value === "string" && value.length > LONGEST_TEXT))
      throw new RangeError("too large");
    if (value === null || typeof value === "string" || typeof value === "boolean") return value;
    if (typeof value === "number") return Number.isFinite(value) ? value : { is: "number", text: String(value) };
    if (value === undefined) return { is: "undefined" };
    if (typeof value === "bigint") return { is: "bigint", text: String(value) };
    if (typeof value === "symbol")
      return { is: "symbol", text: value.description, shared: Symbol.keyFor(value) !== undefined };
    if (this.ids.has(value)) return { is: "same", id: this.ids.get(value) };
    const id = this.ids.size;
    this.ids.set(value, id);
    return { ...this.object(value), id };
  }

  object(value) {
    const all = (values) => Array.from(values, (each) => this.take(each));
    if (typeof value === "function") return this.function(value);
    if (Array.isArray(value)) {
      if (value.length > MOST_NODES) throw new RangeError("too large");
      const items = Array.from(value.keys(), (index) => (index in value ? this.take(value[index]) : { is: "hole" }));
      return { is: "array", items, props: this.props(value, (key) => key !== "length" && !/^\d+$/.test(String(key))) };
    }
    if (types.isDate(value)) return { is: "date", time: this.take(Date.prototype.getTime.call(value)) };
    if (types.isRegExp(value)) return { is: "regexp", text: value.source, flags: value.flags };
    if (types.isPromise(value)) return { is: "promise" };
    // What it holds cannot be read without using it up.
    if (types.isGeneratorObject(value) || types.isMapIterator(value) || types.isSetIterator(value))
      return { is: "iterator", items: [1, 2] };
    if (types.isBoxedPrimitive(value)) return { is: "boxed", value: this.take(value.valueOf()) };
    const prototype = Object.getPrototypeOf(value);
    const name = className(prototype);
    if (types.isTypedArray(value)) return { is: "bytes", name, items: all(value) };
    if (name === "URL" || name === "URLSearchParams") return { is: "url", name, text: String(value) };
    const props = this.props(value, (key) => key !== "stack" || !types.isNativeError(value));
    if (types.isSet(value)) return { is: "set", name, items: all(Set.prototype.values.call(value)), props };
    if (types.isMap(value)) {
      return { is: "map", name, pairs: Array.from(Map.prototype.entries.call(value), all), props };
    }
    if (prototype === null) return { is: "object", bare: true, props };
    if (name === "Object") return { is: "object", props };
    if (!name) return { is: "object", inherits: this.take(prototype), props };
    return { is: types.isNativeError(value) ? "error" : "object", name, methods: this.methods(prototype), props };
  }

  function(value) {
    const mocked = value._isMockFunction && value.getMockImplementation();
    const source = value._isMockFunction ? sourceOf(mocked || (() => {})) : sourceOf(value);
    return {
      is: "function",
      name: typeof value.name === "string" ? value.name : "",
      length: value.length,
      source: this.intern(source),
    };
  }

  props(value, wanted) {
    return Reflect.ownKeys(value)
      .filter(wanted)
      .map((key) => {
        const { value: held, get, enumerable } = Object.getOwnPropertyDescriptor(value, key);
        const taken = get ? { is: "getter", get: this.function(get) } : this.take(held);
        return enumerable ? [this.take(key), taken] : [this.take(key), taken, "hidden"];
      });
  }

  /** For a class that only a test defines. */
  methods(prototype) {
    if (!knownMethods.has(prototype)) {
      const found = new Map();
      for (let each = prototype; each && Object.getPrototypeOf(each); each = Object.getPrototypeOf(each)) {
        for (const [key, { value, get }] of Object.entries(Object.getOwnPropertyDescriptors(each))) {
          if (key === "constructor" || found.has(key)) continue;
          if (get) found.set(key, { is: "getter", get: this.function(get) });
          else if (typeof value === "function") found.set(key, this.function(value));
        }
      }
      knownMethods.set(prototype, this.intern(JSON.stringify([...found])));
    }
    return knownMethods.get(prototype);
  }
}

const knownMethods = new WeakMap();

function className(prototype) {
  const made = prototype && Object.getOwnPropertyDescriptor(prototype, "constructor");
  return made && typeof made.value === "function" ? String(made.value.name) : "";
}

module.exports = { Snapshot, className, sourceOf };

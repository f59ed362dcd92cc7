// Writes a value as text that is equal for two values only if a caller could not tell them apart.
"use strict";
const { types } = require("util");
const { className } = require("./snapshot.cjs");

const MOST_NODES = 20000;
/** Values that are written as a fixed text, such as the stand-ins for callbacks. */
const labels = new WeakMap();
/** The entries of each `WeakMap` and `WeakSet` that the compared code made. */
const weakContents = new WeakMap();
/** The engine's own messages quote the names of variables, so they change when nothing else does. */
const WRONG_TYPE = new RegExp(
  "is not (a function|a constructor|(async )?iterable|an object)|^Cannot (read|set|convert|destructure|use 'in'|create prop|mix Big)" +
    "|called on (null|non-object|incompatible)|^CreateListFromArrayLike|^Spread syntax|^Invalid value used|^Right-hand side of" +
    "|^Object prototype may only|^First argument to .* must not be",
);

function isWrongType(error) {
  return (
    types.isNativeError(error) &&
    error.name === "TypeError" &&
    (WRONG_TYPE.test(error.message) || error.code === "ERR_INVALID_ARG_TYPE")
  );
}

class View {
  /** `origins` names the objects that existed before the call, so that a copy is told from the object itself. */
  constructor(origins = new Map()) {
    this.origins = origins;
    this.seen = new Map();
    this.nodes = 0;
    /** Details that seldom matter, such as the number of a function's parameters. */
    this.details = [];
    this.functions = [];
    this.isCut = false;
  }

  show(value, path) {
    if (typeof value === "string") return JSON.stringify(value);
    if (typeof value === "bigint") return `${value}n`;
    if (Object.is(value, -0)) this.details.push(`${path} is -0`);
    if (value === null || (typeof value !== "object" && typeof value !== "function")) return String(value);
    if (labels.has(value)) return labels.get(value);
    if (value === globalThis) return "globalThis";
    if (this.seen.has(value)) return `<${this.seen.get(value)}>`;
    if (++this.nodes > MOST_NODES || path.length > 600) return ((this.isCut = true), "...");
    this.seen.set(value, path);
    const origin = this.origins.get(value);
    if (Object.isFrozen(value) && !types.isTypedArray(value)) this.details.push(`${path} is frozen`);
    return (origin && origin !== path ? `<${origin}> ` : "") + this.object(value, path);
  }

  object(value, path) {
    const list = (values, step) =>
      Array.from(values, (each, index) => this.show(each, `${path}${step}[${index}]`)).join(", ");
    if (typeof value === "function") return this.function(value, path);
    if (Array.isArray(value)) return this.array(value, path);
    const prototype = Object.getPrototypeOf(value);
    const name = className(prototype);
    if (types.isDate(value)) return `new Date(${value.getTime()})`;
    if (types.isRegExp(value)) return this.pattern(value) + (value.lastIndex ? ` at ${value.lastIndex}` : "");
    if (types.isBoxedPrimitive(value)) return `Object(${this.show(value.valueOf(), path)})`;
    if (types.isTypedArray(value)) return `${name} [${value.join(", ")}]`;
    if (types.isAnyArrayBuffer(value)) return `${name} [${new Uint8Array(value).join(", ")}]`;
    if (value instanceof URL || value instanceof URLSearchParams)
      return `new ${name}(${JSON.stringify(String(value))})`;
    if (weakContents.has(value)) return `${name} [${list(weakContents.get(value), "")}]`;
    const isError = value instanceof Error;
    const keys = Reflect.ownKeys(value).filter((key) => !isError || (key !== "stack" && key !== "message"));
    // The order in which a class sets its fields is its own affair.
    const props = this.props(value, name && name !== "Object" ? keys.sort(byText) : keys, path);
    const more = keys.length ? ` ${props}` : "";
    if (isError) return isWrongType(value) ? "TypeError" : `${name}(${this.show(value.message, path)})${more}`;
    if (types.isSet(value)) return `new ${name}([${list(Set.prototype.values.call(value), "")}])${more}`;
    if (types.isMap(value)) return `new ${name}([${list(Map.prototype.entries.call(value), "")}])${more}`;
    if (prototype === null) return `{ __proto__: null${keys.length ? "," : ""}${props.slice(1)}`;
    if (name === "Object") return props;
    if (name) return `${name} ${props}`;
    if (value[Symbol.toStringTag] && typeof value.next === "function") return `[${value[Symbol.toStringTag]}]`;
    return `{ __proto__: ${this.show(prototype, `${path}.__proto__`)}${keys.length ? "," : ""}${props.slice(1)}`;
  }

  pattern(value) {
    return require("./patterns.cjs").spelling(value);
  }

  function(value, path) {
    this.functions.push([path, value]);
    this.details.push(`${path} takes ${value.length}`);
    const keys = Object.keys(value);
    return `[Function]${keys.length ? ` ${this.props(value, keys, path)}` : ""}`;
  }

  array(value, path) {
    const keys = Reflect.ownKeys(value).filter((key) => key !== "length");
    const isIndex = (key) => typeof key === "string" && /^\d+$/.test(key);
    if (value.length > 5000 && keys.length < value.length)
      return `Array(${value.length}) ${this.props(value, keys, path)}`;
    const items = Array.from(value.keys(), (index) =>
      index in value ? this.show(value[index], `${path}[${index}]`) : "<empty>",
    );
    const others = keys.length && !isIndex(keys[keys.length - 1]) ? keys.filter((key) => !isIndex(key)) : [];
    return `[${items.join(", ")}]${others.length ? ` ${this.props(value, others, path)}` : ""}`;
  }

  props(value, keys, path) {
    const parts = keys.map((key) => {
      const { value: held, get, set, enumerable } = Object.getOwnPropertyDescriptor(value, key);
      const name =
        typeof key === "string" && !/^[\w$]+$/.test(key) ? JSON.stringify(key) : String(key).replace("__private_", "#");
      return `${enumerable ? name : `[${name}]`}: ${get || set ? this.accessor(value, get, `${path}.${name}`) : this.show(held, `${path}.${name}`)}`;
    });
    return parts.length ? `{ ${parts.join(", ")} }` : "{}";
  }

  accessor(holder, get, path) {
    if (get && !labels.has(get)) this.functions.push([path, get.bind(holder)]);
    return "[Getter]";
  }
}

const byText = (one, other) => (String(one) < String(other) ? -1 : 1);

function brief(value) {
  return new View().show(value, "it");
}

module.exports = { View, brief, labels, weakContents, isWrongType };

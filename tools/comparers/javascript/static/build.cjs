// Makes live values from a snapshot, for one version of the code. Both versions get values that are alike in every way.
"use strict";
const { brief, labels } = require("./show.cjs");
const { sourceOf } = require("./snapshot.cjs");
const { attempt } = require("./version.cjs");
const { event, note, later } = require("./world.cjs");

const HOOK = /mockRecord\(\s*["'](\w+)["'],\s*["']([^"']*)["']/;
const factories = new Map();

/** Stands for a variable of a test, which a recorded callback names. It takes any use and does nothing. */
const anything = new Proxy(function () {}, {
  get(target, key) {
    if (key === Symbol.toPrimitive) return () => 0;
    if (key === Symbol.iterator) return function* () {};
    return key === "then" || typeof key === "symbol" ? undefined : key === "prototype" ? target.prototype : anything;
  },
  set: () => true,
  apply: () => undefined,
});
labels.set(anything, "[a value of the test]");

function factoryFor(source) {
  if (!factories.has(source)) {
    const compile = (code) => attempt(() => new Function("scope", `with (scope) return ${code};`));
    const asMethod = `Object.values(Object.getOwnPropertyDescriptors({${source}\n})).map((each) => each.value || each.get)[0]`;
    factories.set(source, compile(`(${source}\n)`) || compile(asMethod) || (() => () => {}));
  }
  return factories.get(source);
}

class Builder {
  constructor(version, texts) {
    Object.assign(this, { version, texts });
    this.byId = new Map();
    /** Where in the input each object is. */
    this.origins = new Map();
    /** Functions that the code has handed to callbacks. */
    this.handed = [];
  }

  build(node, path) {
    if (node === null || typeof node !== "object") return node;
    switch (node.is) {
      case "undefined":
      case "hole":
        return undefined;
      case "number":
        return Number(node.text);
      case "bigint":
        return BigInt(node.text);
      case "symbol":
        return this.symbol(node);
      case "same":
        return this.byId.get(node.id);
    }
    const value = this.empty(node, path);
    if (node.id !== undefined) this.byId.set(node.id, value);
    if (typeof value !== "function") this.origins.set(value, path);
    this.fill(value, node, path);
    return value;
  }

  empty(node, path) {
    switch (node.is) {
      case "array":
        return new Array(node.items.length);
      case "date":
        return new Date(this.build(node.time));
      case "regexp":
        return new RegExp(node.text, node.flags);
      case "promise":
        return this.promise(node);
      case "iterator":
        return this.iterator(node, path);
      case "boxed":
        return Object(this.build(node.value));
      case "url":
        return new globalThis[node.name](node.text);
      case "bytes":
        return (globalThis[node.name] || Uint8Array).from(node.items.map((each) => this.build(each)));
      case "function":
        return this.function(node, path);
      case "amount":
        return this.amount(node);
      case "set":
        return Object.setPrototypeOf(new Set(), this.prototype(node, path, Set));
      case "map":
        return Object.setPrototypeOf(new Map(), this.prototype(node, path, Map));
      case "error":
        return Object.setPrototypeOf(new Error(), this.prototype(node, path, Error));
    }
    if (node.name === "WeakMap" || node.name === "WeakSet") return new globalThis[node.name]();
    if (node.inherits) return Object.create(Object(this.build(node.inherits, `${path}.__proto__`)));
    return Object.create(node.bare ? null : this.prototype(node, path, Object));
  }

  fill(value, node, path) {
    if (node.is === "array") {
      node.items.forEach((item, index) => {
        if (!item || item.is !== "hole") value[index] = this.build(item, `${path}[${index}]`);
      });
    }
    if (node.is === "set")
      node.items.forEach((item, index) => Set.prototype.add.call(value, this.build(item, `${path}[${index}]`)));
    (node.pairs || []).forEach((pair, index) => {
      Map.prototype.set.apply(
        value,
        pair.map((each, side) => this.build(each, `${path}[${index}][${side}]`)),
      );
    });
    for (const [written, held, hidden] of node.props || []) {
      const key = this.build(written);
      const inner = `${path}.${/^[\w$]+$/.test(String(key)) || typeof key !== "string" ? String(key).replace("__private_", "#") : JSON.stringify(key)}`;
      const content =
        held && held.is === "getter"
          ? { get: this.function(held.get, inner) }
          : { value: this.build(held, inner), writable: true };
      Object.defineProperty(value, key, { ...content, enumerable: !hidden, configurable: true });
    }
  }

  promise({ rejects, value }) {
    const promise = rejects ? Promise.reject(new Error("failed")) : Promise.resolve(value);
    promise.catch(() => {});
    labels.set(promise, rejects ? "Promise.reject(new Error())" : `Promise.resolve(${brief(value)})`);
    return promise;
  }

  iterator(node, path) {
    const items = node.items.map((each, index) => this.build(each, `${path}[${index}]`));
    const iterator = (function* () {
      for (const item of items) yield (note(`takes an item from ${path}`), item);
      return "end";
    })();
    labels.set(iterator, `<a generator of ${brief(items)} that returns "end">`);
    return iterator;
  }

  amount(node) {
    const value = { valueOf: () => node.value };
    labels.set(value, `{ valueOf: () => ${node.value} }`);
    return value;
  }

  symbol({ text, shared }) {
    if (shared) return Symbol.for(text);
    const known = this.version.knownValues().find((each) => typeof each === "symbol" && each.description === text);
    return known || (/^Symbol\./.test(text) && Symbol[text.slice(7)]) || Symbol(text);
  }

  named(name) {
    return this.version.knownValues().find((each) => typeof each === "function" && each.name === name);
  }

  prototype(node, path, Base) {
    if (!node.name) return Base.prototype;
    const Known = this.named(node.name) || (node.name === "EventEmitter" ? require("events") : globalThis[node.name]);
    if (Known && Known.prototype) return Known.prototype;
    const { [node.name]: Made } = { [node.name]: class extends Base {} };
    this.fill(
      Made.prototype,
      { props: JSON.parse(this.texts.get(node.methods) || "[]").map((each) => [...each, "hidden"]) },
      path,
    );
    return Made.prototype;
  }

  /** The project's own function, if it is one. Otherwise one that runs the recorded text, and tells of each call. */
  function(node, path) {
    const source = this.texts.get(node.source) || "";
    const own = !node.does && this.own(node, source);
    if (own) return own;
    const builder = this;
    const tell = /^(arguments|later)\[\d+\](\[\d+\])?$/.test(path) ? event : note;
    let body;
    let calls = 0;
    function callback(...args) {
      body = body || builder.evaluated(source);
      const receiver = builder.origins.get(this);
      tell(
        `${path.replace("arguments", "callback")}(${args.map(brief).join(", ")})${receiver && !path.startsWith(receiver) ? ` on ${receiver}` : ""}`,
      );
      builder.handed.push(...args.filter((each) => typeof each === "function" && !labels.has(each)));
      return builder.answer(
        node,
        ++calls,
        () => (new.target ? Reflect.construct(body, args) : body.apply(this, args)),
        path,
      );
    }
    Object.defineProperties(callback, { length: { value: node.length }, name: { value: node.name } });
    labels.set(callback, described(node, source, this));
    return callback;
  }

  own(node, source) {
    const [, file, key] = HOOK.exec(source) || [];
    const edited = this.version.job.files.find((each) => each.calls === file);
    const entry = edited && key && !source.startsWith("class") && this.version.entry(edited.path, key);
    if (entry && entry.function) return entry.function;
    if (source.includes("[native code]") && typeof globalThis[node.name] === "function") return globalThis[node.name];
    const known = node.name && this.named(node.name);
    return (
      known &&
      (key || source.startsWith("class") || known.length === node.length || sourceOf(known) === source) &&
      known
    );
  }

  answer(node, count, run, path) {
    const fails = count === (node.at || 1);
    if (node.does === "throws" && fails) throw new Error("failed");
    if (node.does === "returns") return this.build(node.value, `what ${path} returned`);
    if (node.does !== "rejects" && node.does !== "waits") return run();
    // Earlier calls take longer, so that waiting for each in turn looks different from waiting for all.
    return new Promise((resolve, reject) => {
      const end = () => (node.does === "rejects" && fails ? reject(new Error("failed")) : resolve(attempt(run)));
      later(
        Math.max(50 - 10 * count, 1),
        () => (event(`call ${count} of ${path.replace("arguments", "callback")} ends`), end()),
      );
    });
  }

  evaluated(source) {
    const assigned = new Map();
    const scope = new Proxy(
      {},
      {
        has: (target, name) => !(name in globalThis) && !name.startsWith("mock"),
        get: (target, name) =>
          typeof name === "symbol" ? undefined : assigned.has(name) ? assigned.get(name) : this.named(name) || anything,
        set: (target, name, value) => Boolean(assigned.set(name, value)),
      },
    );
    return attempt(() => factoryFor(source)(scope)) || (() => {});
  }
}

function described(node, source, builder) {
  const which = node.at ? ` on call ${node.at}` : "";
  if (node.does === "returns") return `() => ${brief(builder.build(node.value, "it"))}`;
  if (node.does) return `<a function that ${node.does}${which}>`;
  return source.length <= 60 && !source.includes("\n") ? source : "[Function]";
}

module.exports = { Builder };

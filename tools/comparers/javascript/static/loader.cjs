// Loads one version of the project's modules. Each version has its own copies, and packages are shared.
"use strict";
const Module = require("module");
const path = require("path");
const { pathToFileURL } = require("url");
const vm = require("vm");
const { brief, labels, weakContents } = require("./show.cjs");
const { note, opened } = require("./world.cjs");

const PARAMETERS = ["exports", "require", "module", "__filename", "__dirname", "__module", "__probe"];
const ONLY_COMPUTE = /^(node:)?(path|util|assert|url|querystring|buffer|events|string_decoder)(\/|$)/;
const compiled = new Map();
/** What each logging stand-in stands for. */
const originals = new WeakMap();
const original = (value) => originals.get(value) || value;

function compile(code, filename) {
  if (!compiled.has(code)) {
    const wrapped = `(function (WeakMap, WeakSet) { return function (${PARAMETERS}) {${code}\n}; })`;
    compiled.set(code, vm.runInThisContext(wrapped, { filename })(readable(WeakMap, Map), readable(WeakSet, Set)));
  }
  return compiled.get(code);
}

/** A weak collection whose entries can be shown, since they are state too. */
function readable(Weak, Strong) {
  return new Proxy(Weak, {
    construct(target, [entries], made) {
      const weak = Reflect.construct(target, [], made);
      const strong = new Strong(entries);
      weakContents.set(weak, strong);
      for (const name of ["get", "has", "set", "add", "delete"].filter((each) => each in strong)) {
        const method = (...args) => (weak.constructor.prototype[name].apply(weak, args), strong[name](...args));
        Object.defineProperty(weak, name, {
          value: (...args) => ((result) => (result === strong ? weak : result))(method(...args)),
        });
      }
      return weak;
    },
  });
}

/** The module as the edited file sees it: the same, but each call of one of its functions is noted. */
function logged(value, name, depth = 0) {
  if (Object(value) !== value) return value;
  const members = new Map();
  const standIn = new Proxy(value, {
    get(target, key) {
      const member = target[key];
      const own = Object.getOwnPropertyDescriptor(target, key);
      const isFixed = own && !own.configurable && own.writable === false;
      const wanted = typeof member === "function" ? own && key !== "constructor" : key === "default";
      if (!wanted || isFixed || depth > 1) return member;
      if (!members.has(member)) members.set(member, logged(member, key === "default" ? name : String(key), depth + 1));
      return members.get(member);
    },
    apply(target, self, args) {
      note(`${name}(${described(args)})`);
      return Reflect.apply(target, original(self), args);
    },
    construct(target, args, made) {
      note(`new ${name}(${described(args)})`);
      return Reflect.construct(target, args, original(made));
    },
  });
  originals.set(standIn, value);
  labels.set(standIn, `[${name}]`);
  return standIn;
}

function described(args) {
  return args.map((each) => brief(each) + (typeof each === "function" ? ` of ${each.length}` : "")).join(", ");
}

class Loader {
  /** `edited` has the code of the compared files, and `probeFor` gives each its `__probe`. */
  constructor(request, edited, probeFor) {
    Object.assign(this, { request, edited, probeFor });
    this.modules = new Map();
    /** The project's modules that the edited files import. */
    this.neighbours = new Set();
  }

  load(file) {
    if (!this.modules.has(file)) {
      const { code, imports } = this.edited.get(file) || this.request.modules[file];
      const filename = path.join(this.request.root, file);
      const module = { exports: {}, filename, id: filename };
      const native = Module.createRequire(filename);
      const require = Object.assign((specifier) => this.import(file, specifier, imports[specifier], native), native);
      this.modules.set(file, module);
      const given = [
        module.exports,
        require,
        module,
        filename,
        path.dirname(filename),
        links(module, require),
        this.probeFor(file),
      ];
      compile(code, filename).apply(module.exports, given);
    }
    return this.modules.get(file).exports;
  }

  import(from, specifier, file, native) {
    const isOwn = this.edited.has(file) || file in this.request.modules;
    const exported = isOwn ? this.load(file) : opened(() => native(specifier));
    if (!this.edited.has(from) || this.edited.has(file) || ONLY_COMPUTE.test(specifier) || specifier.endsWith(".json"))
      return exported;
    if (isOwn) this.neighbours.add(file);
    return logged(exported, path.basename(specifier).replace(/^node:|\.\w+$/g, ""));
  }
}

/** What `modules.py` turns `import` and `export` into. */
function links(module, require) {
  const imported = Object.create(null);
  const define = (holder, name, get) =>
    Object.defineProperty(holder, name, { get, enumerable: true, configurable: true });
  const link = (holder) => (specifier, names) => {
    const other = require(specifier);
    const isNamespace = () => other && (other.__esModule || other[Symbol.toStringTag] === "Module");
    for (const [local, name] of Object.entries(names)) {
      define(holder, local, () => (name === "*" || (name === "default" && !isNamespace()) ? other : other[name]));
    }
  };
  return {
    meta: {
      url: String(pathToFileURL(module.filename)),
      filename: module.filename,
      dirname: path.dirname(module.filename),
    },
    open: () => (Object.defineProperty(module.exports, "__esModule", { value: true }), imported),
    give: (name, get) => define(module.exports, name, get),
    take: link(imported),
    pass: link(module.exports),
    passAll(specifier) {
      const other = require(specifier);
      for (const name of Object.keys(other)) {
        if (name !== "default" && !(name in module.exports)) define(module.exports, name, () => other[name]);
      }
    },
  };
}

module.exports = { Loader, original, forgetCompiled: () => compiled.clear() };

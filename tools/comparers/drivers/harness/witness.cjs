// Runs a driver at the end of one of the project's files, and records what its calls do. `calls.py` gives the form.
"use strict";
const fs = require("fs");
const path = require("path");
const Module = require("module");
const { createHash } = require("crypto");
const { pathToFileURL } = require("url");
const { inspect } = require("util");

const RECORD = process.env.FIX_DRIVER_RECORD;
const RENAMED = new Set(process.env.FIX_DRIVER_RENAMED.split(" "));
const DEEPEST = 8;
const MOST_ITEMS = 500;
const COMPILED = [".ts", ".tsx", ".mts", ".cts", ".jsx"];
const ENGINE_ERROR = /^Cannot (read|set|destructure|convert|use 'in')|is not (a function|a constructor|iterable)/;
const sourceOf = Function.prototype.call.bind(Function.prototype.toString);
let driverSource = "";
let busy = false;

const note = (mark, text = "") => fs.appendFileSync(RECORD, `${mark}${text.replace(/\n/g, "\\n")}\n`);
const isObject = (value) => typeof value === "object" && value !== null;

// `known` gathers the objects, each with its text.
function show(value, known = new Map(), above = []) {
  if (typeof value === "function") return "[function]";
  if (!isObject(value)) return inspect(value, { maxStringLength: null, breakLength: Infinity });
  if (above.includes(value) || above.length > DEEPEST) return "...";
  const inner = (each) => show(each, known, [...above, value]);
  const prototype = Object.getPrototypeOf(value);
  const kind = prototype ? (prototype.constructor || {}).name || value[Symbol.toStringTag] : "null-prototype";
  const parts = [];
  if (value instanceof Error) parts.push(inner(value.message));
  else if (value instanceof Map || value instanceof Set) parts.push(...[...value].map((each) => inner(each)));
  else if (value instanceof Date || value instanceof RegExp) parts.push(inspect(value));
  else if (value instanceof ArrayBuffer) parts.push(Buffer.from(value).toString("hex"));
  else if (value instanceof URL || value instanceof URLSearchParams) parts.push(String(value));
  const isList = Array.isArray(value);
  const isRecord = !prototype || prototype === Object.prototype;
  for (const key of Reflect.ownKeys(value)) {
    if (value instanceof Error && (key === "stack" || key === "message")) continue;
    if ((isList && key === "length" && value.length === parts.length) || (!isRecord && RENAMED.has(key))) continue;
    const field = Object.getOwnPropertyDescriptor(value, key);
    const text = "value" in field ? inner(field.value) : "[accessor]";
    parts.push(isList && key === String(parts.length) ? text : `${String(key)}: ${text}`);
  }
  const name = kind === "Object" || kind === "Array" ? "" : `${kind} `;
  const text = isList ? `${name}[${parts.join(", ")}]` : `${name}{${parts.join(", ")}}`;
  known.set(value, { text, above });
  return text;
}

function capture() {
  const printed = [];
  const streams = [process.stdout, process.stderr];
  streams.forEach((stream, index) => (stream.write = (text) => printed.push((index ? "[stderr]" : "") + text) > 0));
  return () => {
    streams.forEach((stream) => delete stream.write);
    return printed.join("");
  };
}

function see(first, ...given) {
  const isMethod = typeof given[0] === "string" && first != null && typeof first[given[0]] === "function";
  const isMember = isMethod && (typeof first !== "function" || !(given[0] in Function.prototype));
  const owner = isMember ? first : undefined;
  const name = isMember ? given.shift() : (first || {}).name || "call";
  const callee = isMember ? owner[name] : first;
  if (typeof callee !== "function") throw new Error("`see` takes a function, or an object and a method's name");
  if (driverSource.includes(sourceOf(callee))) throw new Error("`see` takes no function that the driver defines");
  if (busy) throw new Error("each call of `see` must be awaited before the next");
  const isClass = /^class\b/.test(sourceOf(callee));
  const written = (known) => {
    const start = isMember ? `${typeof owner === "function" ? owner.name : show(owner, known)}.` : "";
    return `${start}${name}(${given.map((each) => show(each, known)).join(", ")})`;
  };
  const held = new Map();
  const before = written(held);
  note(">", `${isClass ? "constructor" : name.replace(/ /g, "-")} ${before}`);
  const release = capture();
  const steps = [];
  const end = (result, failed) => {
    const known = new Map();
    const [printed, after] = [release(), written(known)];
    const outcome = [failed || (known.has(result) ? "the caller's own " : "") + show(result)];
    if (steps.length) outcome.push(`(${steps.join(", ")})`);
    if (after !== before) outcome.push(`and leaves ${after}`);
    // The caller may still hold what the call took out of an argument.
    for (const [each, { text, above }] of held) {
      const now = known.has(each) ? text : show(each, new Map(), above);
      if (now !== text) outcome.push(`and changes ${text} to ${now}`);
    }
    if (printed) outcome.push(`and prints ${show(printed)}`);
    note("<", outcome.join(" "));
    busy = false;
    return result;
  };
  const fail = (error) => {
    const crashed = error instanceof TypeError && ENGINE_ERROR.test(error.message);
    return end(undefined, crashed ? "crashes with TypeError" : `throws ${show(error)}`);
  };
  busy = true;
  try {
    const result = isClass ? new callee(...given) : Reflect.apply(callee, owner, given);
    const isLater = isObject(result) && (typeof result.then === "function" || result[Symbol.asyncIterator]);
    return isLater ? settled(result, steps).then((value) => end(value), fail) : end(drained(result, steps));
  } catch (error) {
    return fail(error);
  }
}

function drained(result, steps) {
  if (!isObject(result) || typeof result.next !== "function" || !result[Symbol.iterator]) return result;
  const items = [];
  steps.push("an iterator");
  for (const item of result) {
    steps.push(`yields ${show(item)}`);
    if (items.push(item) === MOST_ITEMS) break;
  }
  return items;
}

async function settled(result, steps) {
  steps.push("when awaited");
  if (typeof result.then === "function") return result;
  const items = [];
  for await (const item of result) {
    steps.push(`yields ${show(item)}`);
    if (items.push(item) === MOST_ITEMS) break;
  }
  return items;
}

// With the project's own TypeScript, which turns each file into CommonJS.
function compiled(file, text) {
  const kept = path.join(path.dirname(RECORD), `${createHash("sha256").update(file + text).digest("hex")}.js`);
  if (!fs.existsSync(kept)) {
    const ts = Module.createRequire(file)("typescript");
    const config = ts.findConfigFile(path.dirname(file), ts.sys.fileExists);
    const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
    const own = ((config && ts.getParsedCommandLineOfConfigFile(config, {}, host)) || {}).options || {};
    const { useDefineForClassFields, experimentalDecorators, target = ts.ScriptTarget.ES2020 } = own;
    const compilerOptions = {
      useDefineForClassFields,
      experimentalDecorators,
      target: Math.max(target, ts.ScriptTarget.ES2018),
      module: ts.ModuleKind.CommonJS,
      jsx: ts.JsxEmit.React,
      esModuleInterop: true,
    };
    const fileName = file.replace(/\.[mc]ts$/, ".ts");
    const { outputText, diagnostics } = ts.transpileModule(text, { fileName, compilerOptions, reportDiagnostics: true });
    const error = diagnostics.find((each) => each.file);
    const broken = error && `throw new SyntaxError(${JSON.stringify(ts.flattenDiagnosticMessageText(error.messageText))})`;
    fs.writeFileSync(kept, broken || outputText);
  }
  return fs.readFileSync(kept, "utf8");
}

function textsOf(job) {
  const texts = new Map();
  for (const [file, text] of Object.entries(job.files)) {
    const driver = file === job.main ? `\n;globalThis.fixDriver = async (see) => {\n${job.driver}\n};\n` : "";
    texts.set(fs.realpathSync(file), Buffer.from(text, "latin1").toString() + driver);
  }
  return texts;
}

function hookCommonJs(texts) {
  const compile = Module.prototype._compile;
  Module.prototype._compile = function (text, file, ...rest) {
    const own = texts.has(file) ? texts.get(file) : text;
    return COMPILED.includes(path.extname(file))
      ? compile.call(this, compiled(file, own), file)
      : compile.call(this, own, file, ...rest);
  };
  for (const suffix of COMPILED) {
    Module._extensions[suffix] = (module, file) => module._compile(fs.readFileSync(file, "utf8"), file);
  }
  const resolve = Module._resolveFilename;
  Module._resolveFilename = function (request, ...rest) {
    try {
      return resolve.call(this, request, ...rest);
    } catch (error) {
      if (!/^\..*\.[mc]?jsx?$/.test(request)) throw error;
      return resolve.call(this, request.replace(/js(x?)$/, "ts$1"), ...rest);
    }
  };
}

async function load(main, texts) {
  hookCommonJs(texts);
  if (COMPILED.includes(path.extname(main)) || !/^\s*(import|export)\b[^(]/m.test(texts.get(main))) return require(main);
  const sources = Object.fromEntries([...texts].map(([file, text]) => [pathToFileURL(file).href, text]));
  const hooks = `let sources; export const initialize = (given) => { sources = given; };
    export const load = (url, context, next) =>
      url in sources ? { format: "module", source: sources[url], shortCircuit: true } : next(url, context);`;
  Module.register(`data:text/javascript,${encodeURIComponent(hooks)}`, { data: sources });
  return import(pathToFileURL(main).href);
}

async function main() {
  const file = process.argv.pop();
  const job = JSON.parse(fs.readFileSync(file, "utf8"));
  fs.unlinkSync(file);
  if (Array.isArray(job)) return job.forEach((each) => textsOf(each).forEach((text, name) => compiled(name, text)));
  try {
    await load(fs.realpathSync(job.main), textsOf(job));
    driverSource = sourceOf(globalThis.fixDriver);
    Function.prototype.toString = function toString() {
      return sourceOf(this).includes("[native code]") ? sourceOf(this) : "function () {}";
    };
    note("^");
    await globalThis.fixDriver(see);
    busy ? note("!", "the last call of `see` was not awaited") : note(".");
  } catch (error) {
    note("!", String(error));
  }
  process.exit(0);
}

main();

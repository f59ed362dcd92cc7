// Erases the types of TypeScript files, each by itself, with the compiler and the settings nearest to it.
"use strict";
const { spawnSync } = require("child_process");
const fs = require("fs");
const { createRequire } = require("module");
const path = require("path");

const request = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
const SHAPE_THE_OUTPUT = [
  "experimentalDecorators",
  "emitDecoratorMetadata",
  "useDefineForClassFields",
  "verbatimModuleSyntax",
  "preserveValueImports",
  "importsNotUsedAsValues",
  "jsx",
  "jsxFactory",
  "jsxFragmentFactory",
  "jsxImportSource",
];

function nearestSettings(file) {
  for (let folder = path.dirname(file); folder.startsWith(request.root); folder = path.dirname(folder)) {
    if (fs.existsSync(path.join(folder, "tsconfig.json"))) return path.join(folder, "tsconfig.json");
  }
  return "";
}

function withLibrary(ts, settings, files) {
  const host = { ...ts.sys, readDirectory: () => [], onUnRecoverableConfigFileDiagnostic() {} };
  const own = (settings && ts.getParsedCommandLineOfConfigFile(settings, {}, host).options) || {};
  const options = {
    useDefineForClassFields: own.target >= ts.ScriptTarget.ES2022,
    target: ts.ScriptTarget.ES2022 || ts.ScriptTarget.ESNext,
  };
  for (const name of SHAPE_THE_OUTPUT) if (own[name] !== undefined) options[name] = own[name];
  if (!options.jsx || options.jsx === ts.JsxEmit.Preserve) options.jsx = ts.JsxEmit.ReactJSX || ts.JsxEmit.React;
  for (const file of files) {
    const assigns = /^\s*(export\s*=|import\s+\w+\s*=\s*require)/m.test(file.code);
    const module = ts.ModuleKind.Preserve || (assigns ? ts.ModuleKind.CommonJS : ts.ModuleKind.ESNext);
    const asked = { fileName: plainName(file), compilerOptions: { ...options, module }, reportDiagnostics: true };
    const { outputText, diagnostics } = ts.transpileModule(file.code, asked);
    if (!diagnostics.some((each) => each.file)) fs.writeFileSync(file.target, outputText);
  }
}

// From version 7 on, TypeScript is a program and no library.
function withProgram(program, settings, files) {
  const tsc = (...words) =>
    spawnSync(process.execPath, [program, ...words], { encoding: "utf8", maxBuffer: 2 ** 28 }).stdout;
  const own = (settings && JSON.parse(tsc("--showConfig", "-p", settings)).compilerOptions) || {};
  const options = { useDefineForClassFields: !/^es(\d|201\d|202[01])$/i.test(own.target || "") };
  for (const name of SHAPE_THE_OUTPUT) if (own[name] !== undefined) options[name] = own[name];
  if (!options.jsx || options.jsx === "preserve") options.jsx = "react-jsx";
  Object.assign(options, {
    target: "es2022",
    module: "preserve",
    noCheck: true,
    noResolve: true,
    isolatedModules: true,
    types: [],
  });
  const folder = fs.mkdtempSync(path.join(request.scratch, "tsc-"));
  const names = files.map((file, index) => `${index}-${plainName(file)}`);
  files.forEach((file, index) => fs.writeFileSync(path.join(folder, names[index]), file.code));
  fs.writeFileSync(path.join(folder, "tsconfig.json"), JSON.stringify({ compilerOptions: options, files: names }));
  const complaints = tsc("-p", folder, "--pretty", "false");
  files.forEach((file, index) => {
    const emitted = path.join(folder, names[index].replace(/\.tsx?$/, ".js"));
    if (fs.existsSync(emitted) && !new RegExp(`\\b${names[index]}\\(`).test(complaints))
      fs.renameSync(emitted, file.target);
  });
  fs.rmSync(folder, { recursive: true });
}

// The compiler emits nothing for the name of a declaration file.
function plainName(file) {
  return file.path.endsWith("x") ? "file.tsx" : "file.ts";
}

const groups = new Map();
for (const file of request.files) {
  const settings = nearestSettings(path.join(request.root, file.path));
  groups.set(settings, [...(groups.get(settings) || []), file]);
}
for (const [settings, files] of groups) {
  try {
    const manifest = createRequire(path.join(request.root, files[0].path)).resolve("typescript/package.json");
    const { version, bin } = require(manifest);
    if (parseInt(version, 10) < 7) withLibrary(require(path.dirname(manifest)), settings, files);
    else withProgram(path.join(path.dirname(manifest), bin.tsc), settings, files);
  } catch (error) {
    console.error(error); // These files stay without output, which the caller reports.
  }
}

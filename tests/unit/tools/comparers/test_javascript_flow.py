import json
import random
import subprocess

import pytest

from sonarremedy.tools.comparers.javascript.flow.module import takes_same_steps
from sonarremedy.tools.comparers.javascript.syntax import tree_of
from support.random_programs import JAVASCRIPT_TRACES, javascript_pair

SEND = """\
export function send(orders, mail, { dry = false } = {}) {
  let sent = 0;
  for (const order of orders) {
    if (order.paid && order.address?.zip != null) {
      let label, weight;
      switch (order.kind) {
        case "letter": label = `L${order.id}`; weight = 0; break;
        default: label = mail.label(order); weight = order.weight;
      }
      if (weight > 10) throw new RangeError(label);
      try { mail.put({ label, items: order.items.filter((item) => item !== order) }); } finally { mail.close(); }
      sent++;
    }
  }
  return sent;
}
"""
SPLIT = """\
const HEAVY = 10;
const isReady = (order) => order.paid && order.address?.zip != null;
export function send(orders, mail, { dry = false } = {}) {
  let count = 0;
  for (const order of orders) {
    if (!isReady(order)) continue;
    const { label, weight } = weigh(order, mail);
    if (weight > HEAVY) throw new RangeError(label);
    post(mail, order, label);
    count++;
  }
  return count;
}
function weigh(order, mail) {
  if (order.kind === "letter") return { label: `L${order.id}`, weight: 0 };
  return { label: mail.label(order), weight: order.weight };
}
function post(mail, order, label) {
  try { mail.put({ label: label, items: order.items.filter((item) => item !== order) }); } finally { mail.close(); }
}
"""
METHOD = "export class Cart {{ total(a) {{ return {} + this.base; }} {} }}"
TAXED = METHOD.format("this.tax(a)", "")
DERIVED = "export class C extends B {{ {} }}"
WAITS = "async function f(a, b)"


def pair(old, new, helper="", head="function f(a, b)"):
    return f"export {head} {{ {old} }}", f"export {head} {{ {new} }}\n{helper}"


def with_constant(code):
    """The second version has a constant for each 'x'."""
    return code, "const X = 'x';\n" + code.replace("'x'", "X")


def heads(old, new):
    return tuple(f"export function f({each}) {{ return a; }}" for each in (old, new))


SAME = {
    "a constant in a table": with_constant("export const kinds = { a: 'x', b: ['x'] };"),
    "a constant in and beside a callback": with_constant("export const f = (a) => <p>{a('x', () => 'x')}</p>;"),
    "a constant after the directive": tuple(f"'use strict'; {each}" for each in with_constant("exports.a = ['x'];")),
    "a function that is split up": (SEND, SPLIT),
    "a private method": (TAXED, METHOD.format("this.#taxed(a)", "#taxed(a) { return this.tax(a); }")),
    "a method that is marked private": (TAXED, METHOD.format("this._taxed(a)", "_taxed(a) { return this.tax(a); }")),
    "a helper inside the function": pair("a.go(b);", "run(); function run() { a.go(b); }"),
    "a callback inside a wrapper": tuple(
        f"define(() => {{ let n = 0; return (a) => {{ {body} }}; }});"
        for body in ("if (a) { if (n) n++; }", "if (a && n) n++;")
    ),
    "a variable that a closure changes": pair(
        "let n = 0; a.forEach((x) => { n += x; }); if (n) return 1; else return 2;",
        "let n = 0; a.forEach((x) => { n += x; }); return n ? 1 : 2;",
    ),
}
SLIPS = {
    "another constant": ("= 10", "= 11"),
    "a constant of another type": ("= 10", "= '10'"),
    "a constant that is set too late": ("const HEAVY = 10;", "send([]); const HEAVY = 10;"),
    "a chain that is not cut short": ("?.zip", ".zip"),
    "a strict test for null": ("!= null", "!== null"),
    "a loose test of the kind": ('=== "letter"', '== "letter"'),
    "swapped arguments": ("weigh(order, mail);", "weigh(mail, order);"),
    "a missing argument": ("post(mail, order, label);", "post(mail, order);"),
    "an argument that is not passed on": ("order, label)", "order)"),
    "swapped results": ("{ label: mail.label(order), weight:", "{ weight: mail.label(order), label:"),
    "a result that may be missing": ("return { label: `L${order.id}`, weight: 0 }", "return"),
    "a break for a continue": ("continue", "break"),
    "another template": ("`L$", "`l$"),
    "another closure": ("!== order", "=== order"),
    "a lost cleanup": ("finally", "catch"),
    "a helper that is not awaited": ("function post", "async function post"),
    "a helper that is exported": ("function post", "export function post"),
    "a constant that is assigned": ("let count", "const count"),
    "another default": ("dry = false", "dry = true"),
}
OTHER = {name: (SEND, SPLIT.replace(*slip)) for name, slip in SLIPS.items()} | {
    "a public method": (TAXED, METHOD.format("this.taxed(a)", "taxed(a) { return this.tax(a); }")),
    "a helper that loses this": (TAXED, METHOD.format("taxed(a)", "") + "function taxed(a) { return this.tax(a); }"),
    "a method that did not need this": (
        "export class C { f(a) { return a.b; } }",
        "export class C { f(a) { return this.#g(a); } #g(a) { return a.b; } }",
    ),
    "a strict method's sloppy helper": (
        "exports.C = class { f(a) { a.b = 1; } }",
        "exports.C = class { f(a) { set(a); } }\nfunction set(a) { a.b = 1; }",
    ),
    "a script's new global": ("function f(a) { a.go(); }", "function f(a) { run(a); } function run(a) { a.go(); }"),
    "a method that loses its object": pair("return a.go(b);", "const go = a.go; return go(b);"),
    "a closure that saw a later value": pair(
        "let n = 1; a(() => n); n = 2;", "let n = 1; give(a, n); n = 2;", "function give(a, n) { a(() => n); }"
    ),
    "a variable that each round shared": pair("for (var x of b) a(() => x);", "for (const x of b) a(() => x);"),
    "an outer variable for a local": (
        "let n; export function f(a) { const n = a(); return a(n); }",
        "let n; export function f(a) { const n = a(); return give(a); } function give(a) { return a(n); }",
    ),
    "the helper's own arguments": pair(
        "return arguments[1];", "return second();", "function second() { return arguments[1]; }"
    ),
    "a pause that was not there": pair(
        "a(); b();", "await first(a); b();", "async function first(a) { a(); }", "async function f(a, b)"
    ),
    "a lost default": heads("a = {}", "a"),
    "another empty default": heads("a = []", "a = ''"),
    "a default of another sign": heads("a = 1", "a = -1"),
    "a rest parameter": heads("a", "...a"),
    "a parameter that is taken apart": heads("a, b", "{ a, b }"),
    "a constant before the directive": with_constant("'use strict'; exports.f = (a) => { a.b = 'x'; };"),
    "a helper before the directive": (
        "define(function () { 'use strict'; return (a) => { a.b = 1; }; });",
        "define(function () { function set(a) { a.b = 1; } 'use strict'; return (a) => { set(a); }; });",
    ),
    "a constant for the directive": with_constant("'x'; exports.a = 1;"),
    "a constant for a key": with_constant("export const kinds = { 'x': 1 };"),
    "a constant below its table": ("export const a = ['x'];", "export const a = [X]; const X = 'x';"),
    "a constant below a getter's use": (
        "const o = { get v() { return 'x'; } }; export const v = o.v;",
        "const o = { get v() { return X; } }; export const v = o.v; const X = 'x';",
    ),
    "a constant below a module that may call back": (
        "exports.f = f; require('./b'); function f() { return 'x'; }",
        "exports.f = f; require('./b'); const X = 'x'; function f() { return X; }",
    ),
    "a constant that the browser lacks": with_constant("export const f = (page) => page.evaluate(() => find('x'));"),
    "a constant that a worker lacks": with_constant("function f() { go('x'); } export const code = `(${f})()`;"),
    "a helper that the browser lacks": (
        "function f(a) { a.go(); } export const g = (page) => page.$eval('p', f);",
        "function f(a) { go(a); } export const g = (page) => page.$eval('p', f); function go(a) { a.go(); }",
    ),
    "a constant in a hoisted mock": with_constant("import 'a'; vi.mock('a', () => ({ b: 'x' }));"),
    "a module that a bundler cannot find": with_constant("export const f = () => import('x');"),
    "a setting that a bundler cannot find": pair("return process.env.A;", "const { A } = process.env; return A;"),
    "a file that a bundler cannot find": with_constant("export const a = [new URL('x', import.meta.url)];"),
    "an exported constant's name": ("const a = 'x'; export { a };", "const b = 'x'; export { b };"),
    "a constant's name as a tag": ("const a = 'p'; export default <a />;", "const A = 'p'; export default <A />;"),
    "a page's settings": with_constant("export const config = { matcher: ['x'] };"),
    "an await in a plain helper": pair("b(await a());", "run(a, b);", "function run(a, b) { b(await a()); }", WAITS),
    "a loop that waits in a plain helper": pair(
        "for await (const x of a) b(x);", "run(a, b);", "function run(a, b) { for await (const x of a) b(x); }", WAITS
    ),
    "a yield in a plain helper": pair("yield a;", "run(a);", "function run(a) { yield a; }", "function* f(a)"),
    "a name that is declared twice": pair("{ const x = a(); } const x = b();", "const x = a(); const x = b();"),
    "a parameter that is declared again": pair("if (a) { const b = a(); }", "if (!a) return; const b = a();"),
    "a var under a let": pair("let x = a(); { let y = b(); }", "{ let x = a(); { var x = b(); } }"),
    "a private method before super": (
        DERIVED.format("constructor(a) { super(a.b); this.c = 1; }"),
        DERIVED.format("constructor(a) { super(this.#g(a)); this.c = 1; } #g(a) { return a.b; }"),
    ),
    "a private method that the base's constructor may need": (
        DERIVED.format("init() { this.c = 1; }"),
        DERIVED.format("init() { this.#g(); } #g() { this.c = 1; }"),
    ),
    "a method that replaces the base's": (
        DERIVED.format("f() { this.push(1); }"),
        DERIVED.format("f() { this._flush(); } _flush() { this.push(1); }"),
    ),
    "a method that is found by its name": (
        "export class C { f(a) { this[`_${a}`]?.(); this.b(); } }",
        "export class C { f(a) { this[`_${a}`]?.(); this._g(); } _g() { this.b(); } }",
    ),
    "a method that needed only a callback's this": (
        "export class C { f(a) { a(function () { this.b(); }); } }",
        "export class C { f(a) { this.#g(); a(function () { this.b(); }); } #g() {} }",
    ),
    "a listener that gets another this": (
        "export class C { on(a) { a.on(this.f); } f() { this.value = 1; } }",
        "export class C { on(a) { a.on(this.f); } f() { this.#g(); } #g() { this.value = 1; } }",
    ),
    "a variable that another script may change": tuple(
        f"var n = 0; function f(a) {{ {each} }}" for each in ("a(); return n;", "const was = n; a(); return was;")
    ),
    "a template's digits": pair("return `${a}1.0`;", "return `${a}1`;"),
    "a hole": pair("return [a, , b];", "return [a, b];"),
    "the old value of a counter": pair("return a++;", "return ++a;"),
    "a value that is not a boolean": pair("if (a) return true; return false;", "return a;"),
    "a variable that is read too early": pair("var n = a(n); return n;", "let n = a(n); return n;"),
    "an import that a call may change": tuple(
        f"import {{ n }} from 'n';\n{each}" for each in pair("a(); return n;", "const was = n; a(); return was;")
    ),
    "a function's name": pair("const g = () => 1; return g;", "return () => 1;"),
    "a case that falls through": pair(
        "switch (a) { case 1: b(1); case 2: b(2); }", "if (a === 1) b(1); else if (a === 2) b(2);"
    ),
}


def alike(before, after):
    trees = (tree_of("a.js", each.encode()) for each in (before, after))
    return takes_same_steps(*trees, lambda name: name.startswith("_"))


@pytest.mark.parametrize("name", SAME)
def test_rearranged_code_takes_the_same_steps(name):
    assert alike(*SAME[name])


@pytest.mark.parametrize("name", OTHER)
def test_code_that_may_do_something_else_is_not_proven(name):
    assert OTHER[name][1] != SPLIT
    assert not alike(*OTHER[name])


@pytest.mark.slow
def test_random_programs_that_are_proven_alike_do_run_alike():
    pairs = [javascript_pair(random.Random(seed)) for seed in range(300)]
    ran = subprocess.run(["node", "-e", JAVASCRIPT_TRACES], input=json.dumps(pairs), capture_output=True, text=True)
    results = [(alike(*each), is_same, each) for each, is_same in zip(pairs, json.loads(ran.stdout), strict=True)]

    assert [each for is_proven, is_same, each in results if is_proven and not is_same] == []
    assert min(sum(is_proven for is_proven, _, _ in results), sum(not is_same for _, is_same, _ in results)) > 50
